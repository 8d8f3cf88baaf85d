"""A fork is a new run that begins with a copy of another's steps, so it stands alone.

It copies the steps up to a turn or a version, but never half a decision. A result comes with what
middleware made of it, and a call that had no outcome yet must pass the fork's own gate.
"""

from collections import defaultdict
from decimal import Decimal

from msgspec.structs import replace

from ..budgets import ledger
from ..budgets.fold import BUDGET
from ..entities import reading
from ..entities.core import Core, Unit
from ..errors import InvalidValue
from ..limits import COMMIT_EVENTS, check_count
from ..records import to_records
from ..values.usage import UNBILLED, Usage
from . import control, starting
from . import events as e
from . import graph_events as g
from .fold import RUN
from .history import history
from .pending import Pending
from .state import Run, RunDraft

_EVENTS_PER_WRITE = COMMIT_EVENTS - 100  # The rest is for the fork's start and its budgets.


async def fork(core: Core, run_id: str, new_id: str, turn: int | None, at: int | None) -> RunDraft:
    if (turn is None) == (at is None):
        raise InvalidValue("Say where to fork: after a `turn`, or `at` a version of the run.")
    source = await reading.require(core, RUN, run_id, at)
    control.require_ours(source.state, "forked")
    first, *rest = await _copied_events(core, source, turn)
    assert isinstance(first, e.RunStarted)
    plan = await _plan(core, source.state, first, new_id)

    async def work(unit: Unit) -> RunDraft:
        draft = await starting.start(unit, plan)
        queued_at = draft.state.due or first.at
        draft.decide(e.RunTaken(1, "fork"))
        for start in range(0, len(rest), _EVENTS_PER_WRITE):
            if start:
                await unit.write_now(draft)
            draft.add(map(_unbilled, rest[start : start + _EVENTS_PER_WRITE]))
        draft.decide(e.RunReleased(queued_at))
        return draft

    return await core.change(work)


async def _plan(core: Core, run: Run, first: e.RunStarted, new_id: str) -> starting.Start:
    """The fork shares the original's named budgets, and gets fresh copies of its own."""
    own, limits = [
        draft.state.budget if draft.version else None
        for draft in [
            await reading.load(core, BUDGET, id)
            for id in (ledger.run_account(run.id), starting.limits_account(run.id))
        ]
    ]
    event = e.RunStarted(
        new_id,
        first.agent,
        first.input,
        first.at,
        root_id=new_id,
        labels=first.labels,
        images=first.images,
        files=first.files,
        callers=first.callers,
        follows=first.follows,
        omits=first.omits,
        forked_from=run.id,
        access=first.access,
        priority=first.priority,
    )
    named = tuple(id for id in run.accounts if not id.startswith("@"))
    return starting.Start(event, own, limits, named)


def _unbilled(event: e.RunEvent) -> e.RunEvent:
    """The event without its cost, which stays with the original run."""
    if isinstance(event, e.ModelReplied | e.ModelFailed):
        return replace(event, usage=Usage(), cost=UNBILLED, estimated=False)
    if isinstance(event, e.ChildEnded):
        return e.ChildEnded(event.run_id, Usage(), Decimal(0))
    if isinstance(event, e.ModelRequested):
        return replace(event, forecast=None)
    if isinstance(event, e.ToolStarted):
        return replace(event, fee=None, copied=True)
    if isinstance(event, e.ToolIntervened):
        return replace(event, fee=None, counted=False)
    return replace(event, fee=None) if isinstance(event, e.ToolReturned) else event


_COPIED = (
    e.RunStarted
    | e.Step
    | e.Steered
    | e.Labelled
    | e.SignalSent
    | e.WaitEnded
    | e.RunRetried
    | g.StateEdited
)
_FOLLOWS_A_DECISION = (
    e.ModelRequested
    | e.ModelReplied
    | e.ToolStarted
    | e.ToolReturned
    | e.ToolFailed
    | e.ToolIntervened
    | g.NodeOutcome
)


async def _copied_events(core: Core, source: RunDraft, turn: int | None) -> list[e.RunEvent]:
    """Up to a turn, or else up to the draft's version."""
    if turn is None:
        events = _without_failures(await _read(core, source, await _with_verdicts(core, source)))
    else:
        events = _first_turns(source, await _read(core, source, source.version), turn)
    undecided = _undecided(events)
    events = [event for event in events if id(event) not in undecided]
    questions = [event.pending for event in events if isinstance(event, e.InputRequested)]
    asked = {question.id for question in questions if _is_copied(question, source)}
    return [one for one in events if isinstance(one, _COPIED) or _pending_id(one) in asked]


async def _read(core: Core, source: RunDraft, upto: int) -> list[e.RunEvent]:
    return [event for _, event in await history(core, source.stream, upto, "forked")]


def _first_turns(source: RunDraft, events: list[e.RunEvent], turn: int) -> list[e.RunEvent]:
    check_count("turn", turn)
    turns = 0
    for index, event in enumerate(events):
        turns += event.begins_turn
        if turns > turn:
            return events[:index]
        if isinstance(event, g.Stepped):  # A graph's turns are its steps.
            turns = event.step
            if turns == turn:
                return events[: index + 1]
    if turns < turn:
        raise InvalidValue(f"Run {source.id!r} has had {turns} turns, so there is no turn {turn}.")
    return _without_failures(events)


async def _with_verdicts(core: Core, source: RunDraft) -> int:
    """The draft's version, or that of the last verdict that follows right after it."""
    version, previous = source.version - 1, None
    async for rows in reading.pages(core.store, core.tenant, source.stream, after=version):
        for record in to_records(rows):
            if record.version > source.version and not _goes_with(record.event, previous):
                return version
            version, previous = record.version, record.event
    return version


def _goes_with(event: object, previous: object) -> bool:
    match event:
        case e.ToolCallComplete() | e.TextVoided() | e.Intervened(stage="after"):
            return True
        case e.InputRequested(Pending(kind="review", watch=None)):
            return True
        case e.ContextWithheld() | e.OutputRejected():
            return isinstance(previous, e.ModelFailed)
    # A node's replacement is in the outcome that follows the verdict.
    return isinstance(previous, g.NodeIntervened) and previous.outcome in ("replace", "goto")


def _without_failures(events: list[e.RunEvent]) -> list[e.RunEvent]:
    """The nodes that failed in a step that was never merged are tried anew."""
    failed: set[str] = set()
    for event in events:
        if isinstance(event, g.NodeFailed):
            failed.add(event.call_id)
        elif isinstance(event, g.NodeFinished):
            failed.discard(event.call_id)
        elif isinstance(event, g.Stepped):
            failed.clear()
    kept = g.EffectRecorded | e.InputRequested
    return [event for event in events if event.line not in failed or isinstance(event, kept)]


def _undecided(events: list[e.RunEvent]) -> set[int]:
    """The `id`s of the events that lead up to a call, where the copy ends before the call."""
    verdicts = [one for one in events if isinstance(one, e.ModelIntervened | e.ToolIntervened)]
    if any(one.outcome in ("stop", "goto") for one in verdicts):
        return set()  # The fork completes at once, and makes no call.
    leading: dict[str, list[e.RunEvent]] = defaultdict(list)
    for event in events:
        if _leads_up(event, leading[event.line]):
            leading[event.line].append(event)
        elif isinstance(event, _FOLLOWS_A_DECISION):
            del leading[event.line]
    return {id(event) for line in leading.values() for event in line}


def _leads_up(event: e.RunEvent, earlier: list[e.RunEvent]) -> bool:
    match event:
        case e.InputRequested(question):
            return question.gates_call
        case e.SetupChanged() | e.Intervened(stage="before", outcome="defer"):
            return True
        case e.ModelIntervened(stage="before", outcome="replace" | "fallback"):
            return True
        case e.ModelRequested():  # One that middleware answers is never sent.
            return any(getattr(one, "outcome", "") == "replace" for one in earlier)
    return False


def _pending_id(event: e.RunEvent) -> str | None:
    if isinstance(event, e.InputRequested):
        return event.pending.id
    return event.pending_id if isinstance(event, e.Answered | e.RunWoken) else None


def _is_copied(question: Pending, source: RunDraft) -> bool:
    """Whether a fork copies this question. Approvals are only for replay, and permit no call."""
    if question.gates_call:
        return source.state.step is None
    return question.watch is None and (question.is_wait or question.kind in ("review", "interrupt"))
