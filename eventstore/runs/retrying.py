"""A retry queues a failed run again, and its next owner goes on from the record as after a crash.

An attached sub-agent is not queued here. Its parent retries it on coming to the call that ran it.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core, Unit
from ..entities.entity import require_unerased
from ..errors import Refused
from ..records import to_records
from ..store import HeadQuery, RowQuery
from ..values import clock
from . import control
from . import events as e
from . import graph_events as g
from .fold import RUN, evolve
from .history import history
from .starting import CLOSED
from .state import Run, RunDraft, RunStatus
from .threads import THREAD, has_joined

_USES_CONVERSATION = (e.ModelRequested, e.ContextTrimmed, g.Stepped)


async def retry(core: Core, run_id: str) -> RunDraft:
    async def work(seen: RunDraft, before: Run, unit: Unit) -> RunDraft | None:
        run = seen.state
        thread = await unit.lock(THREAD, str(run.thread_id)) if has_joined(run) else None
        above = [] if run.parent_id is None else [run.parent_id]
        heads = await unit.heads(*map(RUN.stream, [*above, run_id]))
        draft = control.existing(unit, run_id, heads)
        if draft.version != seen.version:
            return None
        for id in above:
            _require_not_cancelled(control.existing(unit, id, heads).state, run)
        if thread:
            await _require_last(unit, run, thread.state.last_run_id, thread.state.excluded)
        await _require_no_follower(unit, run, run)
        draft.decide(retried(before, await unit.transaction.now(), core.actor))
        return draft

    while True:
        seen = await reading.require(core, RUN, run_id)
        require_unerased(seen.head)
        _require_retriable(seen.state)
        before = await before_its_end(core, seen)
        if draft := await core.change(partial(work, seen, before)):
            return draft


def retried(before: Run, now: int, by: str | None) -> e.RunRetried:
    return e.RunRetried(clock.to_time(now), by, before.nodes, before.inbox)


def is_final(run: Run) -> bool:
    """Whether a person has ended it for good, by a denial or by closing it."""
    is_denied = run.error is not None and run.error.kind == "denied"
    return is_denied or CLOSED.items() <= run.labels.items()


async def before_its_end(core: Core, ended: RunDraft) -> Run:
    """The run as it last was at work. It raises if the run could not go on from its record."""
    run = before = Run()
    for _, event in await history(core, ended.stream, ended.version, "retried"):
        run = evolve(run, event)
        before = run if run.active else before
    return before


def is_retriable(run: Run) -> bool:
    """Whether its own state allows a retry. Its thread or its parent may still refuse one."""
    try:
        _require_retriable(run)
    except Refused:
        return False
    return True


def _require_retriable(run: Run) -> None:
    control.require_ours(run, "retried")
    if run.status is not RunStatus.FAILED:
        advice = "" if run.active else " Fork it to do some of it again."
        raise Refused(f"Run {run.id!r} is {run.status}, and only a failed run is retried.{advice}")
    if run.attached:
        raise Refused(f"Run {run.id!r} is part of run {run.parent_id!r}. Retry that one.")
    if is_final(run):
        raise Refused(f"Run {run.id!r} was denied or closed, which is final. Start a new run.")
    if run.has_workspace:
        raise Refused(f"The workspace of run {run.id!r} is being cleaned up. Retry it after that.")


def _require_not_cancelled(parent: Run, run: Run) -> None:
    if parent.cancelling is not None or parent.status is RunStatus.CANCELLED:
        raise Refused(f"Run {parent.id!r}, above run {run.id!r}, was cancelled.")


async def _require_last(unit: Unit, run: Run, last_id: str | None, omitted: Sequence[str]) -> None:
    """The thread's later runs stay locked, so none begins before it can see the retry."""
    while last_id not in (run.id, None):
        later = (await unit.lock(RUN, str(last_id))).state
        await _require_not_begun(unit, later, run)
        last_id, omitted = later.follows, [*omitted, *later.omits]
    if last_id is None or run.id in omitted:
        raise Refused(f"Run {run.id!r} was left out of its thread. Send its message again.")


async def _require_no_follower(unit: Unit, followed: Run, run: Run) -> None:
    for id in await _followers(unit, followed):
        await _require_not_begun(unit, (await unit.lock(RUN, id)).state, run)


async def _followers(unit: Unit, run: Run) -> set[str]:
    """The ids of the runs outside its thread that go on from it."""
    source, tenant = unit.transaction, unit.core.tenant
    query = RowQuery(tenant=tenant, stream=run.stream, types=("run.followed", "run.taken"))
    events = [record.event for record in to_records(await source.read(query))]
    found = {one.run_id for one in events if isinstance(one, e.RunFollowed)}
    if any(isinstance(one, e.RunTaken) and one.until and not one.at for one in events):
        # The first release ran it, and that did not note them.
        newer = HeadQuery(tenant=tenant, kind=RUN.kind, since=clock.bound(run.started_at))
        async for head in reading.scan_heads(source, replace(newer, unlocked=True)):
            if (later := RUN.state_of(head)).follows == run.id and not has_joined(later):
                found.add(later.id)
    return found


async def _require_not_begun(unit: Unit, later: Run, run: Run) -> None:
    """A run that has used the conversation as it stands must read the same in a replay."""
    types = tuple(str(kind.__tag__) for kind in _USES_CONVERSATION)
    steps = RowQuery(tenant=unit.core.tenant, stream=later.stream, types=types, limit=1)
    is_under_way = later.status in (RunStatus.RUNNING, RunStatus.COMPLETED)
    if is_under_way or await unit.transaction.read(steps):
        raise Refused(
            f"Run {later.id!r} has gone on from where run {run.id!r} failed, so that can no longer "
            "change. Send its message again, or fork it."
        )
    await _require_no_follower(unit, later, run)
