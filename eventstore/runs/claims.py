"""How a worker finds runs: those that are queued, orphaned, or paused until a time that has come.

It also finds those that have ended and left a workspace behind.
"""

from collections.abc import Callable, Collection
from functools import partial
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from ..entities.core import Core, Unit
from ..entities.leases import ClockWatch
from ..errors import UnreadableEvent
from ..queues.picking import Picker
from ..store import Head, HeadQuery, StreamKey, Write
from ..values import clock
from . import waking
from .events import InputRequested, RunPaused
from .fold import RUN, TRANSITIONS
from .ownership import Owner, take, take_to_tidy
from .state import Run, RunDraft, RunStatus
from .threads import waiting_for

Hold = tuple[str, str, int]
"""A run's tenant and id, and the fence with which it was taken."""

_PUT_OFF = 60_000_000
"""Microseconds for which a run that cannot be read is left alone."""
_LOOKS_PER_COMMIT = 200


async def claim(
    core: Core,
    names: tuple[str, ...],
    owner_for: Callable[[Run], Owner | None],
    limit: int,
    held: Collection[Hold],
    report: Callable[[UnreadableEvent], None],
    watch: ClockWatch | None = None,
) -> list[RunDraft]:
    """Take up to `limit` runs of agents with these names, in the order that `Picker` gives.

    One for which there is no owner has the name of another's agent, and is left as it is.
    The caller is still at work on those in `held`, so a lease of theirs that ran out is renewed.
    A run whose head cannot be read is reported and put off, so that it holds up no other.
    """
    picker = Picker(core, RUN, names)

    async def work(look_at: int, unit: Unit) -> tuple[list[RunDraft], int, int]:
        source = unit.transaction
        now = await source.now()
        heads = await picker.pick(unit, watch.trusted(now) if watch else now, look_at)
        drafts: list[tuple[Head, RunDraft]] = []
        for head in heads:
            try:
                drafts.append((head, unit.draft(RUN, head.stream, head)))
            except UnreadableEvent as error:
                unit.stage(Write(head, replace(head, due=now + _PUT_OFF)))
                report(error)
        awaited = await _still_ahead(unit, [draft for _, draft in drafts])
        taken: list[RunDraft] = []
        foreign = 0
        for head, draft in drafts:
            run, owner = draft.state, owner_for(draft.state)
            if owner is None or run.driver:
                foreign += 1
            elif run.status is RunStatus.RUNNING and hold_of(draft) in held:
                draft.due = owner.until(now)
                picker.keep(head)
            elif run.status is RunStatus.PAUSED and not await waking.may_go_on(source, head, now):
                draft.due = None
            elif earlier := awaited.get(draft):
                _pause_behind(earlier, draft, owner, now)
            elif len(taken) < limit and (not run.active or picker.admit(head)):
                if run.active:
                    take(draft, owner, now)
                else:
                    take_to_tidy(draft, now)
                taken.append(draft)
        picker.record(unit)
        return taken, len(heads), foreign

    look_at = limit
    while True:
        taken, found, foreign = await core.change(partial(work, look_at))
        if taken or found < look_at:
            return taken
        look_at = 2 * foreign + max(limit, min(look_at * 8, _LOOKS_PER_COMMIT))


async def _still_ahead(unit: Unit, drafts: list[RunDraft]) -> dict[RunDraft, Head]:
    """For each run that has not begun, the run that it follows, if that has not ended.

    One that another transaction holds is left out, for a claim must not wait.
    """
    behind = {
        draft: (draft.tenant, RUN.stream(draft.state.follows))
        for draft in drafts
        if draft.state.follows and not draft.state.fence
    }
    active = HeadQuery(statuses=TRANSITIONS.select(active=True), skip_locked=True)
    heads: dict[StreamKey, Head] = {}
    for tenant, keys in groupby(sorted(behind.values()), itemgetter(0)):
        query = replace(active, tenant=tenant, streams=tuple(stream for _, stream in keys))
        heads |= {(tenant, one.stream): one for one in await unit.transaction.find(query)}
    return {draft: heads[key] for draft, key in behind.items() if key in heads}


def _pause_behind(earlier: Head, draft: RunDraft, owner: Owner, now: int) -> None:
    """The run would do this first of all. Here a thread's whole backlog shares one commit."""
    take(draft, owner, now)
    at = clock.to_time(now)
    draft.decide(InputRequested(replace(waiting_for(earlier), asked_at=at)))
    draft.decide(RunPaused(at))


def hold_of(draft: RunDraft) -> Hold:
    return draft.tenant, draft.id, draft.state.fence
