"""How a worker finds runs: those that are queued, orphaned, or paused until a time that has come.

It also finds those that have ended and left a workspace behind.
"""

from collections.abc import Callable, Collection
from functools import partial

from msgspec.structs import replace

from ..entities.core import Core, Unit
from ..entities.leases import ClockWatch
from ..errors import UnreadableEvent
from ..queues.picking import Picker
from ..store import Write
from . import waking
from .fold import RUN
from .ownership import Owner, take, take_to_tidy
from .state import Run, RunDraft, RunStatus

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
        taken: list[RunDraft] = []
        foreign = 0
        for head in heads:
            try:
                draft = unit.draft(RUN, head.stream, head)
            except UnreadableEvent as error:
                unit.stage(Write(head, replace(head, due=now + _PUT_OFF)))
                report(error)
                continue
            run, owner = draft.state, owner_for(draft.state)
            if owner is None or run.driver:
                foreign += 1
            elif run.status is RunStatus.RUNNING and hold_of(draft) in held:
                draft.due = owner.until(now)
                picker.keep(head)
            elif run.status is RunStatus.PAUSED and not await waking.may_go_on(source, head, now):
                draft.due = None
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


def hold_of(draft: RunDraft) -> Hold:
    return draft.tenant, draft.id, draft.state.fence
