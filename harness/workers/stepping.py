"""A worker for tests, which moves a `Clock` from one due time to the next."""

import math
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec.structs import replace

from eventstore.entities.entity import ENTITIES
from eventstore.journal import AnyJournal
from eventstore.runs.fold import RUN
from eventstore.store import HeadQuery
from eventstore.tasks.fold import TASK
from eventstore.values.clock import Duration, seconds

from ..concurrency import run_sync
from ..running.runnable import Runnable
from ..testing import Clock
from .worker import Worker


class SteppingWorker(Worker):
    """A `Worker` that lives through days at once. It takes a worker's keywords.

        with Clock() as clock:
            await SteppingWorker(journal, clock, [agent]).advance(timedelta(days=3))

    Sleeps, deadlines, delayed starts, backoffs, schedules and a queue's starts come in their order,
    and a wait that begins on the way ends on the way too. With no duration, `advance` does only
    what is due now.
    """

    def __init__(
        self, journal: AnyJournal, clock: Clock, agents: Iterable[Runnable] = (), **options: Any
    ) -> None:
        super().__init__(journal, agents, **options)
        self._clock = clock

    async def advance(self, by: Duration = 0) -> None:
        """Do all that is due now, and all that falls due in that time, each thing at its time."""
        core, left = self.core, seconds("The time to advance by", by, may_be_zero=True)
        looked = await self._work()
        while left > 0:  # Only steps count, so a wait that began on the way is not cut short.
            step = min(left, await core.executor.run(self._until_next(looked, left)))
            self._clock.advance(step)
            left -= step
            looked = await self._work()

    def advance_sync(self, by: Duration = 0) -> None:
        """`advance`, for code that has no event loop."""
        run_sync("advance", partial(self.advance, by))

    async def _work(self) -> int:
        """Do what is due, and give a time by the store's clock up to which nothing is left."""
        began = await self.core.executor.run(self.core.store.now())
        await self.serve(until_idle=True)
        return began

    async def _until_next(self, looked: int, most: float) -> float:
        """The seconds until something falls due, within `most`, or until a full queue opens."""
        core, now = self.core, await self.core.store.now()
        query = HeadQuery(tenant=core.visible, due_by=now + math.ceil(most * 1e6))
        waits = [
            ((head.due or 0) - now) / 1e6
            for kind in list(ENTITIES)
            for head in await core.store.find(replace(query, kind=kind))
        ]
        if any((looked - now) / 1e6 < wait <= 0 for wait in waits):  # It fell due meanwhile.
            return 0
        if any(wait <= 0 for wait in waits):  # Its queue may be full.
            for kind, names in (RUN.kind, self.roster.names), (TASK.kind, tuple(self.handlers)):
                waits.append(core.known.turns(kind, names).opens_at - time.monotonic())
        return min([wait for wait in waits if wait > 0], default=math.inf)
