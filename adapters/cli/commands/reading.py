"""`runs`, `show` and `tail`: listing runs, telling what one did, and following the events."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from eventstore import cursors
from eventstore.errors import ContentDropped, IntegrityError, NotFound, UsageError
from eventstore.evidence.verifying import verify_run
from eventstore.execution.executor import block
from eventstore.journal import Journal
from eventstore.records import Listing, Record
from eventstore.runs.events import TextDelta, TextVoided
from eventstore.runs.state import Run, RunStatusName
from eventstore.streams.views import VIEWS
from eventstore.values.messages import Message

from ...notation import when
from .. import output
from ..narrator import labels as as_text
from ..options import Options, subcommand
from ..parameters import (
    label_option,
    paging_options,
    resolve,
    resolve_runs,
    reveal_option,
    run_filters,
)
from ..reporting import advise, note_unproven
from ..request_text import request_lines
from ..story import Story
from ..tenants import all_tenants_option, read_for

# With none of these, it starts from now.
_STARTS = ("run_id", "root_id", "thread_id", "since", "until")


@subcommand(example="eventstore runs --status failed --since 7d\neventstore runs --label order=7")
@click.option("--agent", metavar="NAME", help="Only this agent's runs.")
@run_filters
@paging_options
@all_tenants_option
def runs(
    options: Options, status: tuple[RunStatusName, ...], all_tenants: bool, **filters: Any
) -> None:
    """List runs, newest first."""

    def read(journal: Journal) -> Listing[Run]:
        whole = resolve_runs(journal, filters)
        with output.progress("Searching", "run") as progress:
            return journal.runs.list(status=status or None, progress=progress, **whole)

    found, hint = read_for(options, all_tenants, read)
    if options.json:
        output.data({"runs": found, "cursor": found.cursor})
    else:
        output.listing(
            ["RUN", "AGENT", "STATUS", "STARTED", "TOKENS", "COST"],
            [[r.id, r.agent, r.status, r.started_at, *_spent(r)] for r in found],
            found.cursor,
            "No runs match. Check the filters, --db and --tenant.",
            [one.tenant for one in found] if all_tenants else None,
        )
    output.notes(hint)


def _spent(run: Run) -> tuple[int, str]:
    """A ~ marks a cost that has an estimate in it."""
    guessed = run.estimated_usage.total_tokens
    mark = "~" if guessed and run.cost else ""
    return run.usage.total_tokens + guessed, mark + output.dollars(run.cost)


@subcommand(
    example="eventstore show 3f9a\neventstore show --label order=7\n"
    "eventstore show 3f9a --at 12 --events\neventstore show 3f9a --request m2"
)
@click.argument("run_id", metavar="[RUN]", required=False)
@label_option("In place of RUN: each run tree in which a run has these labels.")
@click.option("--at", type=int, metavar="VERSION", help="As it stood after this event.")
@click.option("--events", is_flag=True, help="Every event as it is stored, one to a line.")
@click.option("--request", metavar="CALL", help="What the model was sent in this call, such as m2.")
@reveal_option
def show(
    options: Options,
    run_id: str | None,
    labels: dict[str, str],
    at: int | None,
    events: bool,
    request: str | None,
    reveal: bool,
) -> None:
    """Tell what a run was asked, thought and did, who approved it, and what it cost.

    RUN is its id, or the start of it. Times are in UTC. If the stored events do not verify, it
    says so at the end and exits with 1.

    A snapshot that is unproven gets only a warning. --json gives `run`, `transcript` and `answers`,
    or with --events `run` and `records`. With --label it gives a list of those, as `runs`, and with
    --request the request, with the bytes of its attachments.
    """
    if (run_id is None) != bool(labels) or (labels and at is not None):
        raise UsageError("Name a run, with --at if you like; or else give --label KEY=VALUE.")
    if request is not None and (labels or events or at is not None):
        raise UsageError("--request is for one call of one run. Drop --label, --at and --events.")
    documents: list[object] = []
    problems, unproven = [], []
    with options.open() as journal:
        ids = _roots(journal, labels) if run_id is None else [resolve(journal, "run", run_id)]
        for index, id in enumerate(ids):
            run = journal.runs.get(id, at=at, reveal=reveal)
            found = block(verify_run(journal.core, run.tenant, run.id))
            problems += found.problems
            unproven += found.unproven
            if request is not None:
                documents.append(sent := journal.runs.request(id, request, reveal=reveal))
                output.lines(() if options.json else request_lines(sent))
            elif options.json:
                documents.append(_document(journal, run, at is not None, events, reveal))
            elif events:
                output.lines(map(output.record_line, _records(journal, run, reveal)))
            else:
                if index:
                    output.line()
                Story(journal, run, reveal, past=at is not None).print()
                if at is None and run.pending:
                    output.note("")
                    advise(options, run)
    if options.json:
        output.data({"runs": documents} if labels else documents[0])
    note_unproven(unproven)
    if problems:
        raise IntegrityError(f"Do not trust this: {problems[0]} Run `eventstore verify` for more.")


def _roots(journal: Journal, labels: dict[str, str]) -> list[str]:
    """Why a sub-agent acted is told above it, so the whole tree is shown. Oldest first."""
    found = journal.runs.list(labels=labels, limit=None)
    if not found:
        raise NotFound(f"No run is labelled {as_text(labels)}. Check it, --db and --tenant.")
    # A bundle of one sub-agent lacks its root.
    trees = {run.root_id: journal.runs.list(root_id=run.root_id, limit=None) for run in found[::-1]}
    return [min(tree, key=lambda run: run.depth).id for tree in trees.values()]


def _document(
    journal: Journal, run: Run, past: bool, events: bool, reveal: bool
) -> dict[str, object]:
    if events:
        return {"run": run, "records": _records(journal, run, reveal)}
    return {
        "run": run,
        "transcript": _transcript(journal, run, past, reveal),
        "answers": Story(journal, run, reveal, past).answers,
    }


def _records(journal: Journal, run: Run, reveal: bool) -> list[Record]:
    return journal.read(run.stream, reveal=reveal, limit=run.version, raw=True)


def _transcript(journal: Journal, run: Run, past: bool, reveal: bool) -> list[Message] | None:
    """None if it was compacted or erased. The rest of the run can still be shown."""
    at = run.version if past or run.active else None  # To name a version costs a fold of the run.
    try:
        return journal.runs.transcript(run.id, at=at, reveal=reveal)
    except ContentDropped:
        return None


@subcommand(
    example="eventstore tail --view errors\neventstore tail --root 3f9a --view text\n"
    "eventstore tail --since 1h --no-follow --json"
)
@click.option("--view", type=click.Choice(list(VIEWS), case_sensitive=False), help="Only these.")
@click.option("--type", "types", metavar="TAG", multiple=True, help="May be repeated.")
@click.option("--run", "run_id", metavar="RUN", help="One run, from its start to its end.")
@click.option("--root", "root_id", metavar="RUN", help="The same, with all the runs below it.")
@click.option("--thread", "thread_id", metavar="ID", help="One thread, from its start.")
@click.option("--since", type=when, help="Start at this time: 2027-01-02, 7d, yesterday.")
@click.option("--until", type=when, help="Only what happened before this. It does not wait.")
@click.option("--after", metavar="CURSOR", help="Start after this record. 0 is the very start.")
@click.option("--no-follow", is_flag=True, help="Print what is there, and do not wait for more.")
def tail(options: Options, after: str | None, no_follow: bool, **filters: Any) -> None:
    """Print events as they are committed.

    It starts from now, unless an option says otherwise. With --json, each line is one record,
    with the cursor to go on from.
    """
    as_text = filters["view"] == "text" and not options.json
    filters["types"] = filters["types"] or None
    with options.open() as journal:
        filters = resolve_runs(journal, filters)
        filters["raw"] = not as_text
        if no_follow or filters["until"]:
            records = _stored(journal, after, filters)
        else:
            if after is None and all(filters[name] is None for name in _STARTS):
                after = cursors.of_feed(block(journal.core.store.horizon()))
                output.note("Waiting for new events. Ctrl-C stops; --after 0 shows the old too.")
            until_done = bool(filters["run_id"] or filters["root_id"])
            records = journal.follow(after, until_done=until_done, **filters)
        if as_text:
            _print_text(records)
            return
        for record in records:
            if options.json:
                output.data(record)
            else:
                output.line(output.record_line(record))


def _stored(journal: Journal, after: str | None, filters: dict[str, Any]) -> Iterator[Record]:
    while (page := journal.feed(after, **filters)).records:
        yield from page.records
        after = page.cursor


def _print_text(records: Iterable[Record]) -> None:
    """As prose, under a heading whenever another model call begins to speak."""
    text, speaker = output.TextStream(gutter=True), None
    for record in records:
        if isinstance(event := record.event, TextDelta | TextVoided):
            heading = f"Run {record.run_id}, model call {event.model_call_id}"
            if isinstance(event, TextVoided):
                heading += ": its text is " + ("replaced by this" if event.text else "void")
            if heading != speaker:
                speaker = heading
                text.end_line()
                output.line(heading, bold=True)
            text.write(event.text)
    text.end_line()
