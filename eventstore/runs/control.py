"""What any process can do to a run, with no Agent: answer, signal, steer and stop it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, get_args

from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core, Unit
from ..errors import ContentDropped, InvalidValue, NotFound, Refused
from ..limits import check_name
from ..records import to_records
from ..store import Head, HeadQuery, RowQuery
from ..tasks import drafts as task_drafts
from ..tasks import fold as tasks
from ..tasks.events import TaskCancelRequested, TaskKilled
from ..values import clock
from . import edits, ending, waits
from . import events as e
from .access import SteerCommand
from .fold import RUN
from .ownership import is_held
from .pending import AlreadyAnswered, Answer, Approve, Decision, Pending, decision_of
from .state import Run, RunDraft, RunStatus

INBOX = 1000

_DECIDED: dict[Decision, str] = {
    "approve": "approved",
    "edit": "approved with edited arguments",
    "deny": "denied",
    "result": "given a result",
}


def existing(unit: Unit, run_id: str, heads: Mapping[str, Head]) -> RunDraft:
    stream = RUN.stream(run_id)
    if stream not in heads:
        raise NotFound(f"There is no run {run_id!r}. Check the id, and the tenant.")
    return unit.draft(RUN, stream, heads[stream])


async def lock(unit: Unit, run_id: str) -> RunDraft:
    return existing(unit, run_id, await unit.heads(RUN.stream(run_id)))


def require_ours(run: Run, purpose: str) -> None:
    """Raise if another framework drives the run, for then only that can go on with it."""
    if run.is_driven:
        raise Refused(
            f"Run {run.id!r} records another framework's work, and cannot be {purpose} here. "
            "Go on with it in that framework."
        )


async def answer(core: Core, run_id: str, pending_id: str, given: Answer) -> RunDraft:
    """Answer the run that asked, and wake the parents that wait for it."""
    if not isinstance(given, Answer):
        raise InvalidValue("An answer is es.Approve(), es.Deny(why) or es.Result(value).")
    asker_id, _, own_id = check_name("pending id", pending_id).rpartition("/")
    asker = (await reading.require(core, RUN, asker_id or run_id)).state
    if run_id not in (asker.id, *asker.ancestors):
        raise NotFound(f"Run {run_id!r} is not waiting for {pending_id!r}. See its `pending`.")

    async def work(unit: Unit) -> RunDraft:
        family = (*asker.ancestors, asker.id)
        heads = await unit.heads(*map(RUN.stream, family))
        drafts = {id: existing(unit, id, heads) for id in family}
        now, checked = await _now(unit), given
        pending = await _require_pending(unit, drafts[asker.id], own_id, given, now)
        if isinstance(given, Approve) and given.arguments is not None:
            checked = await edits.check(unit, drafts[asker.id], pending, given)
        drafts[asker.id].decide(e.Answered(own_id, checked, now, core.actor))
        if checked is not given:
            _require_whole(drafts[asker.id], "these arguments")
        for child, parent in zip(family[::-1], asker.ancestors[::-1], strict=False):
            above, mirror = drafts[parent].state, f"{asker.id}/{own_id}"
            waits = drafts[child].state.attached or any(one.id == mirror for one in above.pending)
            if waits and above.active:
                drafts[parent].decide(e.RunWoken(mirror, now))
        return drafts[run_id]

    return await core.change(work)


async def send(unit: Unit, run_id: str, name: str, value: Any, id: str | None) -> RunDraft:
    """Keep a signal for the run, and queue the run if it has paused for that."""
    waits.check_signal(unit.core.redactor, name, value)
    draft = await lock(unit, run_id)
    if await reading.is_repeat(unit.transaction, draft, id):
        return draft
    run, now = draft.state, await _now(unit)
    if not run.active:
        raise Refused(f"Run {run.id!r} is {run.status}, so it would never receive {name!r}.")
    if len(run.signals) >= waits.SIGNALS:
        raise Refused(
            f"Run {run.id!r} has {waits.SIGNALS:,} signals that it has not received, which is the "
            "limit. Send this one again later."
        )
    draft.decide(e.SignalSent(name, run.signals_sent + 1, now, value, id, unit.core.actor))
    _require_whole(draft, f"the signal {name!r}")
    if run.status is RunStatus.PAUSED and any(one.signal == name for one in run.pending):
        draft.decide(e.RunWoken("", now))
    return draft


def steering_pauses(run: Run) -> list[Pending]:
    """The run's pauses by steering, without those of a child that it waits for."""
    return [one for one in run.pending if one.kind == "steering" and not one.watch]


async def steer(unit: Unit, draft: RunDraft, command: SteerCommand, value: Any) -> e.Steered:
    """Record a command and its immediate effects. The run's loop delivers any message later."""
    run, by = draft.state, unit.core.actor
    fields = _steering_fields(command, value)
    pauses = steering_pauses(run)
    reason = ""
    if not run.access.accepts(command):
        reason = f"This {run.access.run_class} run does not accept {command}."
    elif command == "resume" and not pauses:
        reason = "It was not paused by steering."
    elif command in ("inject", "redirect") and len(run.inbox) >= INBOX:
        reason = f"{INBOX:,} messages are waiting already."
    steered = e.Steered(command, not reason, by, reason=reason, **fields)
    draft.decide(steered)
    if reason:
        return steered
    if command == "pause" and not pauses:
        pause = Pending(f"pause-{draft.version}", "steering", "It was paused.")
        draft.decide(e.InputRequested(replace(pause, asked_at=await _now(unit))))
    elif command == "resume":
        draft.decide(e.Answered(pauses[0].id, Approve(), await _now(unit), by))
    elif command == "redirect" and run.status is RunStatus.PAUSED:
        draft.decide(e.RunWoken("", await _now(unit)))
    elif command == "cancel":
        await stop(unit, draft, value or "It was cancelled by steering.", at_once=False)
    return steered


async def stop(unit: Unit, draft: RunDraft, reason: str, at_once: bool) -> None:
    """A living owner is asked to stop, so that it can record the tools that are in flight."""
    now = await unit.transaction.now()
    run, held = draft.state, is_held(draft, now)
    if at_once or not held:
        await ending.end(unit, draft, e.RunCancelled(reason, clock.to_time(now), unit.core.actor))
    elif run.cancelling is None:
        draft.decide(e.CancelRequested(reason, unit.core.actor))


async def stop_descendants(
    core: Core, run: Run, at_once: bool, attached_only: bool = False
) -> None:
    """Cancellation goes down, to runs and to tasks. A stopped run can start no more of them."""
    reason = ending.reason_below(run)
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, root_id=run.root_id)
    tree = [RUN.state_of(head) for head in await core.store.find(query)]
    if any(one.id == run.id and one.retries > run.retries for one in tree):
        return  # It has been retried since, and its new owner has what is below it.
    stopped = {run.id}
    for one in sorted(tree, key=lambda one: one.depth):
        if one.parent_id in stopped and (one.attached or not attached_only):
            stopped.add(one.id)
            if one.active:
                # An attached run has no lease of its own, and its parent's owner may be gone.
                orphaned = one.attached and not run.active
                await stop_run(core, one.id, reason, at_once or orphaned)
    if attached_only:
        return
    query = replace(query, kind=tasks.TASK.kind, statuses=tasks.TRANSITIONS.select(active=True))
    for head in await core.store.find(query):
        if head.parent_id in stopped:
            await stop_task(core, tasks.TASK.state_of(head).id, reason, at_once)


async def stop_run(core: Core, run_id: str, reason: str, at_once: bool) -> Run:
    """Stop one run in a commit of its own, unless it has ended."""

    async def work(unit: Unit) -> Run:
        draft = await lock(unit, run_id)
        if draft.state.active:
            await stop(unit, draft, reason, at_once)
        return draft.state

    return await core.change(work)


async def stop_task(core: Core, task_id: str, reason: str, at_once: bool) -> None:
    kind = TaskKilled if at_once else TaskCancelRequested
    with suppress(Refused):  # It ended, or was asked to, a moment ago.
        await core.change(lambda unit: task_drafts.control(unit, task_id, kind, reason))


async def _require_pending(
    unit: Unit, draft: RunDraft, pending_id: str, given: Answer, now: datetime
) -> Pending:
    run = draft.state
    pending = next((one for one in run.pending if one.id == pending_id), None)
    if pending and not pending.takes_answer:
        raise Refused(f"{pending_id!r} takes no answer. {pending.reason}")
    if pending and pending.only_resumes and not isinstance(given, Approve):
        raise Refused(
            f"{pending_id!r} takes only es.Approve(), which lets the run go on. "
            "To stop the run, cancel it."
        )
    if pending and (objection := pending.objection_to(given)):
        raise Refused(objection)
    if pending and pending.expires_at and pending.has_expired(now):
        raise _too_late(pending_id, pending.expires_at)
    if pending:
        return pending
    answers = RowQuery(tenant=draft.tenant, stream=draft.stream, types=("run.answered",))
    for record in to_records(await unit.transaction.read(answers)):
        if isinstance(earlier := record.event, e.Answered) and earlier.pending_id == pending_id:
            if earlier.expired:
                raise _too_late(pending_id, earlier.at)
            outcome = _outcome(earlier, run.id)
            raise AlreadyAnswered(draft.stream, record.version - 1, record.version, outcome)
    waiting = ", ".join(repr(one.id) for one in run.pending) or "nothing"
    raise NotFound(f"Run {run.id!r} is {run.status} and waits for {waiting}, not {pending_id!r}.")


def _outcome(event: e.Answered, run_id: str) -> str:
    """Without the answer's content, for an error may be logged where erasure does not reach."""
    what = _DECIDED[decision_of(event.answer)]
    by = f" by {event.by}" if event.by else ""
    return f"{event.pending_id!r} of run {run_id!r} was {what}{by} at {waits.shown(event.at)}."


def _require_whole(draft: RunDraft, what: str) -> None:
    if any(payload.lossy for payload in draft.payloads):
        raise ContentDropped(
            f"The redaction policy drops some of {what}, which the run could then not read. "
            "Use 'mask' for what must be read again."
        )


def _too_late(pending_id: str, deadline: datetime) -> Refused:
    return Refused(f"{pending_id!r} expired at {waits.shown(deadline)}, so its call is denied.")


def _steering_fields(command: SteerCommand, value: Any) -> dict[str, Any]:
    if command not in get_args(SteerCommand):
        raise InvalidValue(f"{command!r} is not one of {', '.join(get_args(SteerCommand))}.")
    if command == "set_metadata":
        if not isinstance(value, dict):
            raise InvalidValue("set_metadata takes a dict.")
        return {"metadata": value}
    if command in ("inject", "redirect") and not (isinstance(value, str) and value):
        raise InvalidValue(f"{command} takes the text of a message.")
    return {"text": value or ""}


async def _now(unit: Unit) -> datetime:
    return clock.to_time(await unit.transaction.now())
