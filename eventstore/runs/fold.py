"""A run's transitions, and the fold from its events."""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from ..backlog import with_priority
from ..entities.entity import Entity, Summary, Transitions
from ..errors import Refused
from ..store import Head
from ..values import clock
from ..values.messages import as_text
from ..values.usage import Usage, add_costs
from . import events as e
from . import graph_events as g
from .pending import Approve, Pending, Result, Signal
from .state import Run as Run
from .state import RunStatus as RunStatus

QUEUED, RUNNING, PAUSED = RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.PAUSED

TIDYING = timedelta(minutes=5)
"""How long a run's last owner has to clean up its workspace, before another may."""
WAITS = "@waits"
"""The head of a paused run has a label of this value for each stream that it watches."""
MISFIT = {"@misfit": "@code"}
"""The label on the head of a run that has paused because its last owner's code does not fit it."""

_FROM_OUTSIDE = (e.Steered, e.InputRequested, e.Answered, e.RunWoken, e.SignalSent, g.StateEdited)
_AT_ANY_TIME = (e.Labelled, e.WorkspaceChanged, e.RunAwaited, e.RunFollowed, g.BaseCopied)

# Steps need an owner, and only a running run has one. An answer queues a paused run. No step
# follows the end, so a late result cannot revive a run. Only a retry can: of a failed run, or of a
# sub-agent that was cancelled as its parent failed. A fork copies its original's while it runs.
TRANSITIONS = Transitions[RunStatus](
    "run",
    {
        None: {e.RunStarted: QUEUED},
        QUEUED: {
            **dict.fromkeys(_FROM_OUTSIDE, QUEUED),
            e.RunTaken: RUNNING,
            e.RunCancelled: RunStatus.CANCELLED,
        },
        RUNNING: {
            **dict.fromkeys((*_FROM_OUTSIDE, e.CancelRequested, e.RunTaken, e.WaitEnded), RUNNING),
            e.RunRetried: RUNNING,
            e.RunReleased: QUEUED,
            e.RunPaused: PAUSED,
            e.RunCompleted: RunStatus.COMPLETED,
            e.RunFailed: RunStatus.FAILED,
            e.RunCancelled: RunStatus.CANCELLED,
        },
        PAUSED: {
            **dict.fromkeys((e.Steered, e.InputRequested, e.SignalSent, g.StateEdited), PAUSED),
            **dict.fromkeys((e.Answered, e.RunWoken), QUEUED),
            e.RunTaken: RUNNING,
            e.RunCancelled: RunStatus.CANCELLED,
        },
        RunStatus.FAILED: {e.RunRetried: QUEUED},
        RunStatus.CANCELLED: {e.RunRetried: QUEUED},
    },
    ended=(RunStatus.FAILED, RunStatus.CANCELLED),
)

_MAY_VOID = frozenset(
    [e.ModelFailed, e.ModelIntervened, e.OutputRejected, e.Answered, e.RunFailed, e.RunCancelled]
)
"""The events that can retract text which readers were given. Others skip `with_notices`."""


def evolve(run: Run, event: e.RunEvent) -> Run:
    if isinstance(event, e.Step):
        if (run.takeovers or run.misfits) and _is_outcome(event):
            run = replace(run, takeovers=0, misfits=())
        step = _STEPS.get(type(event))
        return step(run, event) if step else run
    if isinstance(event, _AT_ANY_TIME):
        return replace(run, **_changes(run, event))
    status = TRANSITIONS.after(run.status if run.id else None, event, run.id)
    after = replace(run, status=status, **_changes(run, event))
    # No worker will pause another framework's run again, so it waits for its last answer.
    still_waits = run.driver and run.status is PAUSED and status is QUEUED and after.pending
    return replace(after, status=PAUSED) if still_waits else after


def _changes(run: Run, event: e.RunEvent) -> dict[str, Any]:
    match event:
        case e.RunStarted():
            kept = {name: getattr(event, name) for name in _KEPT_FROM_START}
            times = {"started_at": event.at, "due": event.not_before or event.at}
            return {"id": event.run_id, "labels": event.labels or {}, **kept, **times}
        case e.RunTaken():
            return {
                "owner": event.owner,
                "fence": event.fence,
                "due": event.until,
                "takeovers": run.takeovers + 1 if run.status is RUNNING else 0,
                # The new owner looks at these again, and asks anew for those that still hold.
                "pending": tuple(one for one in run.pending if one.watch is None),
            }
        case e.RunReleased():
            return {"owner": None, "due": event.at}
        case e.RunPaused():
            ends = [one.until if one.wakes_on else event.at for one in run.watches]
            due = min(filter(None, [*ends, run.next_expiry]), default=None)
            misfits = tuple(dict.fromkeys([*run.misfits, event.misfit])) if event.misfit else ()
            return {"owner": None, "due": due, "misfits": misfits}
        case e.RunAwaited():
            return {"awaited": True}
        case e.InputRequested():
            mid_step = run.mid_step or bool(run.nodes and event.line)
            pending = (*_without(run, event.pending.id), event.pending)
            return {"pending": pending, "mid_step": mid_step}
        case g.StateEdited(next=tuple(targets)):
            return {"nodes": _nodes(targets)}
        case g.BaseCopied() if run.base:
            return {"base": replace(run.base, state=event.state)}
        case e.Answered() | e.RunWoken():
            due = event.at if run.status is PAUSED else run.due
            return {"pending": _without(run, event.pending_id), "due": due}
        case e.SignalSent():
            signal = Signal(event.name, event.number, event.at)
            return {"signals": (*run.signals, signal), "signals_sent": event.number}
        case e.WaitEnded():
            signals = tuple(one for one in run.signals if one.number != event.signal)
            return {"pending": _without(run, event.pending_id), "signals": signals}
        case e.Steered(accepted=True, command="inject" | "redirect"):
            return {"inbox": (*run.inbox, event.command)}
        case e.Steered(accepted=True, command="set_metadata"):
            return {"metadata": run.metadata | (event.metadata or {})}
        case e.CancelRequested():
            return {"cancelling": event.reason}
        case e.Labelled():
            return {"labels": run.labels | event.labels}
        case e.WorkspaceChanged(change="prepared"):
            return {"has_workspace": True}
        case e.WorkspaceChanged() if not run.active:
            return {"has_workspace": False, "due": None}
        case e.RunCompleted():
            return _ended(
                run, event.at, result=event.output, output_patch=event.patch, goto=event.goto
            )
        case e.RunFailed():
            return _ended(run, event.at, error=event.error)
        case e.RunCancelled():
            return _ended(run, event.at, error=e.Failure("cancelled", event.reason))
        case e.RunRetried():
            restored = {"nodes": event.nodes, "inbox": event.inbox, "retries": run.retries + 1}
            return {"error": None, "ended_at": None, "due": event.at, **restored}
    return {}


def _model_requested(run: Run, event: e.ModelRequested) -> Run:
    return replace(run, model_call_id=event.model_call_id, model_calls=run.model_calls + 1)


def _model_ended(run: Run, event: e.ModelReplied | e.ModelFailed) -> Run:
    run = replace(run, model_call_id=None, cost=add_costs(run.cost, call_cost(event)))
    if event.estimated:
        return replace(run, estimated_usage=run.estimated_usage + event.usage)
    return replace(run, usage=run.usage + event.usage)


def _tool_started(run: Run, event: e.ToolStarted) -> Run:
    ids = (*_other_calls(run, event.tool_call_id), event.tool_call_id)
    cost = add_costs(run.cost, event.fee) if event.fee else run.cost
    return replace(run, tool_call_ids=ids, tool_calls=run.tool_calls + event.counted, cost=cost)


def _tool_intervened(run: Run, event: e.ToolIntervened) -> Run:
    cost = add_costs(run.cost, event.fee) if event.fee else run.cost
    return replace(run, tool_calls=run.tool_calls + event.counted, cost=cost)


def _tool_ended(run: Run, event: e.ToolReturned | e.ToolFailed) -> Run:
    id, fee = event.tool_call_id, getattr(event, "fee", None)
    return replace(
        run,
        tool_call_ids=_other_calls(run, id),
        pending=run.pending and _of_other_calls(run, id),
        cost=add_costs(run.cost, fee) if fee else run.cost,
    )


def _child_ended(run: Run, event: e.ChildEnded) -> Run:
    if event.estimated_usage != Usage():  # Else it stays out of the head, as in format 1.
        run = replace(run, estimated_usage=run.estimated_usage + event.estimated_usage)
    return replace(run, usage=run.usage + event.usage, cost=add_costs(run.cost, event.cost))


def _stepped(run: Run, event: g.Stepped) -> Run:
    base = event.base or run.base
    return replace(run, step=event.step, nodes=_nodes(event.next), mid_step=False, base=base)


def _node_acted(run: Run, event: e.Step) -> Run:
    return run if run.mid_step else replace(run, mid_step=True)


def _node_ended(run: Run, event: g.NodeOutcome) -> Run:
    return replace(run, pending=run.pending and _of_other_calls(run, event.call_id), mid_step=True)


# A step that is not here, such as a delta, leaves the run as it is.
_STEPS: dict[type[e.Step], Callable[[Run, Any], Run]] = {
    e.SetupChanged: lambda run, event: replace(run, model=event.setup.model.label),
    e.SteeringLanded: lambda run, event: replace(run, inbox=run.inbox[event.count :]),
    e.ModelRequested: _model_requested,
    e.ModelReplied: _model_ended,
    e.ModelFailed: _model_ended,
    e.ToolStarted: _tool_started,
    e.ToolIntervened: _tool_intervened,
    e.ToolReturned: _tool_ended,
    e.ToolFailed: _tool_ended,
    e.ChildEnded: _child_ended,
    g.Stepped: _stepped,
    g.NodeStarted: _node_acted,
    g.NodeIntervened: _node_acted,
    g.EffectRecorded: _node_acted,
    g.NodeFinished: _node_ended,
    g.NodeFailed: _node_ended,
}

_KEPT_FROM_START = [
    name
    for name in e.RunStarted.__struct_fields__
    if name in Run.__struct_fields__ and name != "labels"
]


def _is_outcome(event: e.Step) -> bool:
    """Whether the event shows finished work. A notice of an interrupted call does not."""
    begun = e.ModelRequested | e.ToolStarted | g.NodeStarted | g.ShapeChanged
    return not isinstance(event, e.Delta | e.ModelFailed | begun)


def _nodes(targets: tuple[g.Target, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(g.node_of, targets)))


def _without(run: Run, pending_id: str) -> tuple[Pending, ...]:
    return tuple(one for one in run.pending if one.id != pending_id)


def _of_other_calls(run: Run, call_id: str) -> tuple[Pending, ...]:
    return tuple(one for one in run.pending if one.call_id != call_id)


def _other_calls(run: Run, call_id: str) -> tuple[str, ...]:
    return tuple(filter(call_id.__ne__, run.tool_call_ids))


def call_cost(call: e.ModelReplied | e.ModelFailed) -> Decimal | None:
    if isinstance(call, e.ModelFailed):
        turned_away = not (call.cost or call.usage.total_tokens or call.partial.parts)
        # The first release guessed only an interrupted call's input, and left it out of the cost.
        only_input = call.estimated and not (call.cost or call.usage.output_tokens)
        if turned_away or (only_input and call.error.kind == "interrupted"):
            return Decimal(0)
    return call.cost.usd if call.cost else None


def _ended(run: Run, at: datetime, **outcome: Any) -> dict[str, Any]:
    """While it has a workspace it stays due, so that a worker cleans up if no owner does."""
    due = (at + TIDYING if run.status is RUNNING else at) if run.has_workspace else None
    idle = {"model_call_id": None, "tool_call_ids": (), "nodes": (), "pending": (), "inbox": ()}
    return {**idle, "owner": None, "due": due, "cancelling": None, "ended_at": at, **outcome}


def decide(run: Run, event: e.RunEvent) -> list[e.RunEvent]:
    """A run's commands are events, which are refused unless its status allows them."""
    if isinstance(event, e.Step):
        if run.status is not RUNNING:
            raise Refused(f"Run {run.id!r} is {run.status}, and only a running one takes steps.")
    elif not (run.id and isinstance(event, _AT_ANY_TIME)):
        TRANSITIONS.after(run.status if run.id else None, event, run.id)
    return with_notices(run, event) if type(event) in _MAY_VOID else [event]


def summarise(run: Run) -> Summary:
    watches = run.watches if run.status is PAUSED else ()
    labels = run.labels | {one.stream: WAITS for one in watches if one.wakes_on}
    if run.misfits and run.status is PAUSED and not run.attached:
        labels |= MISFIT
    is_for_no_worker = run.status is not RUNNING if run.driver else run.attached and run.active
    return Summary(
        name=run.agent,
        status=run.status,
        run_id=run.id,
        parent_id=run.parent_id,
        root_id=run.root_id,
        thread_id=run.thread_id,
        labels=with_priority(labels, run.priority) if run.active else labels,
        due=None if is_for_no_worker else clock.bound(run.due),
    )


RUN = Entity("run", initial=Run(), decide=decide, evolve=evolve, summarise=summarise)
RUN.steady = (e.Step,)
RUN.leased = (RUNNING.value,)


def run_of(head: Head) -> Run:
    return replace(RUN.state_of(head), tenant=head.tenant, version=head.version)


def with_notices(run: Run, event: e.RunEvent) -> list[e.RunEvent]:
    """The event, and the notice that it makes a model call's text void if it does."""
    match event:
        # With an estimate and no parts, its owner died, and may have streamed text before that.
        case e.ModelFailed() if event.partial.text or (event.estimated and not event.partial.parts):
            return [event, e.TextVoided(event.model_call_id, "")]
        case e.ModelIntervened(stage="after", outcome="replace") if event.reply:
            return [event, e.TextVoided(event.call_id, event.reply.text)]
        case e.OutputRejected():
            return [event, e.TextVoided(f"m{run.model_calls}", "")]
        case e.Answered(answer=answer) if not isinstance(answer, Approve):
            text = as_text(answer.value) if isinstance(answer, Result) else ""
            return [event, *_of_reviews([p for p in run.pending if p.id == event.pending_id], text)]
        case e.RunFailed() | e.RunCancelled():
            return [*_of_reviews(list(run.pending), ""), event]
    return [event]


def _of_reviews(pending: list[Pending], text: str) -> list[e.TextVoided]:
    """A review that names no tool call or node, and is not a sub-agent's, is of a reply."""
    own = [one for one in pending if one.kind == "review" and not (one.call_id or one.watch)]
    return [e.TextVoided(one.id.partition(":")[0], text) for one in own]
