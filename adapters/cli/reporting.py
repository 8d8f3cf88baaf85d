"""Telling the user how a run goes, what it waits for, and what to type next."""

import sys
from collections.abc import Callable, Sequence

from eventstore.evidence.refolding import Problem
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs.pending import Pending
from eventstore.runs.state import Run, RunStatus

from . import exits, output
from .narrator import question, used
from .options import Options
from .output import hide_passwords

_UNPROVEN_SHOWN = 10


class Reporter:
    """For a run in this process. The model's text goes to stdout, and all else to stderr."""

    def __init__(self, options: Options, agent: str | None) -> None:
        self._options, self._agent = options, agent
        self._text = output.TextStream(gutter=sys.stdout.isatty())
        self._has_spoken = False

    def add(self, record: Record) -> None:
        if self._options.json:
            return
        match record.event:
            case e.TextDelta(text=piece):
                self._has_spoken = True
                self._text.write(piece)
            case e.TextVoided(text=piece) if self._has_spoken or piece:
                self._text.end_line()
                output.note("That reply is replaced by this:" if piece else "That reply is void.")
                self._has_spoken = bool(piece)
                self._text.write(piece)
            case e.Delta():
                pass
            case e.ToolCallComplete(name=name, arguments=arguments):
                output.note(f"Tool {name} {output.shorten(arguments, 200)}")
            case e.ToolFailed(error=error):
                output.note(f"Tool failed: {output.shorten(error.message, 200)}")
            case _:
                self._text.end_line()

    def conclude(self, run: Run) -> None:
        """Pass the run as it is stored, so that its secrets stay masked."""
        completed = run.status is RunStatus.COMPLETED
        if self._options.json:
            output.data(run)
        else:
            if completed and not self._has_spoken:
                self._text.write(f"{output.cell(run.result)}\n")
            spent = f"{used(run)}, cost {output.dollars(run.cost)}"
            output.note(f"Run {run.id}: {run.status}, {spent}")
        advise(self._options, run, self._agent)
        if run.error:
            output.note(f"Error: {hide_passwords(run.error.message)}")
        if not completed:
            exits.leave(exits.FAILED)


def advise(options: Options, run: Run, agent: str | None = None) -> None:
    """Say on stderr what a run waits for, and what to type next.

    `agent` is the --agent that the user gave, if any.
    """
    for pending in run.pending:
        output.note(f"It waits for {pending.id} ({pending.kind}):")
        for _, text in question(pending):
            output.lines(output.quoted(text), err=True)
        if pending.takes_answer:
            output.note(f"  To answer: {_how_to_answer(options, run, pending)}")
        elif pending.signal:
            send = options.command("send", run.id, pending.signal, "JSON")
            output.note(f"  To send it: {send}")
    if run.driver and run.status in (RunStatus.QUEUED, RunStatus.PAUSED):
        output.note(f"It goes on when your application resumes it in {run.driver}.")
    elif run.status in (RunStatus.QUEUED, RunStatus.PAUSED):
        top = run.root_id if run.attached else run.id
        resume = options.command("resume", top, "--agent", agent or "MODULE:OBJECT")
        when = "Then a" if run.status is RunStatus.PAUSED else "A"
        output.note(f"{when} worker takes it up, or: {resume}")


def _how_to_answer(options: Options, run: Run, pending: Pending) -> str:
    if pending.kind == "interrupt":
        return options.command("answer", run.id, pending.id, "--result", "JSON")
    approve = options.command("answer", run.id, pending.id, "--approve")
    return approve if pending.only_resumes else f"{approve}  (or --deny)"


def note_unproven(unproven: Sequence[Problem], say: Callable[[str], None] = output.note) -> None:
    for one in unproven[:_UNPROVEN_SHOWN]:
        say(f"Unproven: {one}")
    if len(unproven) > _UNPROVEN_SHOWN:
        say(f"{len(unproven):,} are unproven in all. `eventstore verify --json` lists them.")
