"""A run as a story: what it was asked, thought and did, who let it, and what that cost.

`narrator` turns one event into a `Passage`. Here the passages of a whole run tree are put in order,
with its sub-agents, its tasks and its budgets' alerts at the places where they came in.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from eventstore.budgets.events import RUN_PREFIX, Changed, describe
from eventstore.budgets.fold import BUDGET
from eventstore.entities.reading import present
from eventstore.errors import NotFound
from eventstore.execution.executor import block
from eventstore.journal import Journal
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs.starting import limits_account
from eventstore.runs.state import Run
from eventstore.store import RowQuery
from eventstore.tasks.fold import Task

from . import output
from .narrator import Narrator, Passage, labels, used
from .output import dollars

_INDENT = 6
_BUDGET_NEWS = ("budget.warning", "budget.exceeded", "budget.blocked", "budget.changed")


class Entry(NamedTuple):
    depth: int
    step: Passage
    record: Record | None = None
    """The run's own event that it tells, if it tells one."""


class Story:
    """A run tree's story, read from the journal and ready to print."""

    def __init__(self, journal: Journal, run: Run, reveal: bool = False, past: bool = False):
        """With `past`, `run` is an earlier version, and nothing that came after it is told."""
        self._journal, self._run, self._reveal = journal, run, reveal
        self._below: dict[str | None, list[Run | Task]] = {}
        for one in journal.runs.descendants(run.id):
            self._below.setdefault(one.parent_id, []).append(one)
        [last] = journal.read(run.stream, run.version - 1, limit=1, raw=True)
        self._upto = last.position if past else None
        self.answers: list[dict[str, object]] = []
        """Who approved, denied or answered what, in the run and below it."""
        self._verdicts: list[str] = []
        self._entries = list(self._of_run(run, 0))

    def print(self) -> None:
        output.fields(self._facts())
        output.lines(output.styled(verdict, bold=True) for verdict in self._verdicts)
        output.lines(self._lines())

    def _facts(self) -> dict[str, object]:
        journal, run = self._journal, self._run
        shown = _facts_of(run)
        if self._upto is None:  # These two are known only as they stand now.
            if self._below and not run.parent_id:
                shown["Whole tree"] = _tree_cost(journal, run)
            shown["Budgets"] = "; ".join(_budgets(journal, run)) or None
        return shown

    def _lines(self) -> Iterator[str]:
        """The date and the actor are given only where they change."""
        actor, day = None, self._run.started_at.date() if self._run.started_at else None
        for depth, step, record in self._entries:
            margin, by = depth * _INDENT, f"  by {step.by}" if step.by else ""
            place = " " * _INDENT
            if record:
                time = record.time
                when = f"{time.time():%H:%M:%S}" if time.date() == day else output.cell(time)
                place, day = f"{record.version:>4}  {when}  ", time.date()
                if record.actor not in (None, actor) and not by:
                    by, actor = f"  (actor: {record.actor})", record.actor
            yield ""
            yield output.styled(f"{' ' * margin}{place}{step.title}{by}", bold=True, fg=step.colour)
            for caption, text in step.quotes:
                if caption:
                    yield output.styled(" " * (margin + _INDENT) + caption, dim=True)
                yield from output.quoted(text, margin + _INDENT)

    def _of_run(self, run: Run, depth: int) -> Iterator[Entry]:
        narrator = Narrator()
        records = self._journal.read(run.stream, reveal=self._reveal, limit=run.version)
        beside = [(self._first(one).position, one) for one in self._below.get(run.id, ())]
        own = [(record.position, record) for record in (*records, *self._budget_news(run))]
        for position, one in sorted([*own, *beside], key=lambda pair: pair[0]):
            if self._upto is not None and position > self._upto:
                break
            if isinstance(one, Task):
                yield Entry(depth, self._task(one))
            elif isinstance(one, Run):
                how = "" if one.attached or one.driver else ", detached"
                after = f", going on from {one.follows}" if one.follows else ""
                yield Entry(
                    depth, Passage(f"Sub-run {one.id} of {one.agent}{how}{after}", (), "cyan")
                )
                yield from self._of_run(one, depth + 1)
            elif (step := narrator.tell(one)) and one.stream != run.stream:
                account = describe(one.stream.removeprefix("@budget/"))
                title = f"The {account} {step.title}"
                by = one.actor if isinstance(one.event, Changed) else None
                yield Entry(depth, step._replace(title=title, by=by))
            elif step:
                self._note_answer(one, step, narrator)
                yield Entry(depth, step, one)
        yield from (Entry(depth, step) for step in narrator.loose_ends())

    def _note_answer(self, record: Record, step: Passage, narrator: Narrator) -> None:
        if not isinstance(event := record.event, e.Answered):
            return
        pending = narrator.asked.get(event.pending_id)
        given = {"answer": event.answer, "by": event.by, "at": event.at}
        self.answers.append({"run_id": record.run_id, "pending": pending, **given})
        if pending and pending.kind != "steering":
            arguments = "" if pending.arguments is None else f" {output.cell(pending.arguments)}"
            what = f"{step.title}{output.shorten(arguments, 200)}"
            if (edited := getattr(event.answer, "arguments", None)) is not None:
                what += f", changed to {output.shorten(output.cell(edited), 200)},"
            self._verdicts.append(f"{what} by {step.by} at {output.cell(event.at)}")

    def _first(self, one: Run | Task) -> Record:
        return self._journal.read(one.stream, limit=1, raw=True)[0]

    def _task(self, task: Task) -> Passage:
        if self._upto is not None:
            return Passage(f"Task {task.id} of the kind {task.kind}", colour="cyan")
        task = self._journal.tasks.get(task.id, reveal=True) if self._reveal else task
        values = {
            "Input": task.input,
            "Result": task.result,
            "Error": task.error and str(task.error),
        }
        quotes = [(name, output.cell(value)) for name, value in values.items() if value is not None]
        return Passage(
            f"Task {task.id} of the kind {task.kind}: {task.status}", tuple(quotes), "cyan"
        )

    def _budget_news(self, run: Run) -> Iterator[Record]:
        """What the run brought about in its accounts, and changes to its own."""
        core = self._journal.core
        for account in run.accounts:
            query = RowQuery(tenant=core.tenant, stream=BUDGET.stream(account), types=_BUDGET_NEWS)
            for record in present(core, block(core.store.read(query))):
                if getattr(record.event, "run_id", record.run_id) == run.id:
                    yield record


def _facts_of(run: Run) -> dict[str, object]:
    took = run.started_at and run.ended_at and (run.ended_at - run.started_at).total_seconds()
    return {
        "Run": run.id,
        "Agent": run.agent,
        "Status": f"{run.status} ({run.phase})" if run.active else run.status,
        "Version": run.version,
        "Model": run.model,
        "Thread": run.thread_id,
        "Parent": run.parent_id,
        "Follows": run.follows,
        "Fork of": run.forked_from,
        "Labels": labels(run.labels) or None,
        "Metadata": run.metadata or None,
        "Started": run.started_at,
        "Took": None if took is None else f"{took:,.2f} s",
        "Calls": f"{run.model_calls} to the model, {run.tool_calls} to tools",
        "Usage": used(run),
        "Cost": dollars(run.cost),
    }


def _tree_cost(journal: Journal, run: Run) -> str:
    """It has the detached sub-agents that nobody waited for, which the run's own cost lacks."""
    spent = [total.spent for total in journal.budgets.totals(root_id=run.id).values()]
    unknown = " + unknown" if any(one.unpriced_calls for one in spent) else ""
    cost = dollars(Decimal(sum([one.usd for one in spent])))
    return f"{cost}{unknown}, in {sum(one.calls for one in spent)} model calls"


def _budgets(journal: Journal, run: Run) -> Iterator[str]:
    """How much is spent of each limit. The accounts that only count for `Limits` are left out."""
    counters = {limits_account(id) for id in (*run.ancestors, run.id)}
    for id in [id for id in run.accounts if id not in counters]:
        try:
            run_id = id.removeprefix(RUN_PREFIX)
            account = journal.budgets.get(id) if run_id == id else journal.budgets.get(run=run_id)
        except NotFound:  # A bundle has no budget that other runs share.
            continue
        for name, allowed in account.budget.limits.items():
            spent = getattr(account.spent, name)
            share = f"{spent:,} of {allowed:,} {name}"
            if name == "usd":
                share = f"{dollars(spent)} of {dollars(Decimal(allowed))}"
            yield f"{share} spent of the {describe(id)}"
