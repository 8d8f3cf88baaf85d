"""A worker's runs and its tasks have places of their own, for a run may be waiting for a task."""

import math
import time
from collections.abc import Awaitable, Callable, Iterable

from eventstore.entities.core import Core
from eventstore.entities.entity import RESERVED
from eventstore.entities.leases import ClockWatch
from eventstore.entities.turns import Turns
from eventstore.errors import MidTransaction, UsageError
from eventstore.store import HeadQuery, Notice
from eventstore.values import clock

from .diagnostics import logger, trace

Job = Callable[[], Awaitable[object]]
Take = Callable[[int, ClockWatch], Awaitable[dict[str, Job]]]
"""Claims up to so many, and gives the job for each by its label."""

_LONGEST_REST = 1.0
"""No commit tells of a step of the clock, so a lane looks at least this often."""
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.1, 5.0
_FIRST_REST_AFTER_MISS = 0.01
_CLAIMS_PER_COMMIT = 100


class Lane:
    """Claims what is due of one kind, and knows how long it may then rest."""

    def __init__(self, core: Core, kind: str, names: Iterable[str], take: Take) -> None:
        self._core, self._take = core, take
        self.kind, self.names = kind, tuple(names)
        self.busy = 0
        """How many of its jobs have not ended."""
        self._watch = ClockWatch()
        self._prefix = f"{RESERVED}{kind}/"
        self._took_all = True
        """The last claim left nothing, so a read should show that another is worth its locks."""
        self._has_heard = False
        """A commit has made something due, though perhaps for a worker with other names."""
        self._has_taken = False
        """The last claim got work. Then a commit that makes more due is reason enough to claim."""
        self._backoff = self._rest_after_miss = self._rests_until = 0.0
        self._next_due = math.inf
        """By the store's clock. What is due later need not end the rest."""

    def is_news(self, notice: Notice) -> bool:
        """Whether a commit makes something due before the rest ends, or may free a place."""
        is_blocked = bool(self._rest_after_miss and self._turns.limited)
        is_sooner = is_blocked if notice.due is None else notice.due < self._next_due
        if not (is_sooner and notice.stream.startswith(self._prefix)):
            return False
        self._has_heard |= notice.due is not None and notice.due <= clock.now()
        return True

    def wake(self) -> None:
        """End the rest, unless an error began it."""
        if not self._backoff:
            self._rests_until = 0

    @property
    def _turns(self) -> Turns:
        return self._core.known.turns(self.kind, self.names)

    @property
    def rest(self) -> float:
        """The seconds until it next has reason to ask the store."""
        return self._rests_until - time.monotonic()

    async def claim(self, room: int, strict: bool) -> dict[str, Job]:
        """What is due. After an error it rests a while, unless `strict` makes that the caller's."""
        if not room:
            self._next_due = 0  # Nothing is news until a job ends.
        if not room or (self.rest > 0 and not strict):
            return {}
        reads_first = self._took_all and not (self._has_heard and self._has_taken)
        limit, self._has_heard = min(room, _CLAIMS_PER_COMMIT), False
        try:
            is_due = not reads_first or await self._core.executor.run(self._is_due())
            claimed = await self._take(limit, self._watch) if is_due else {}
        except Exception as error:
            is_misuse = isinstance(error, UsageError) and not isinstance(error, MidTransaction)
            if strict or is_misuse:
                raise
            self._backoff = min(2 * self._backoff or _FIRST_BACKOFF, _LONGEST_BACKOFF)
            self._rests_until = time.monotonic() + self._backoff
            cause = trace(error, self._core)
            logger.warning(
                "Cannot claim a %s. Next try in %g s. %s", self.kind, self._backoff, cause
            )
            return {}
        self._backoff, self._took_all = 0, len(claimed) < limit
        if is_due:
            self._has_taken = bool(claimed)
        if not (claimed or reads_first):  # A step of the clock may hide what is due.
            return await self.claim(room, strict)
        if is_due and not claimed:  # It is locked, or another's to take, or its queue is full.
            rest = min(2 * self._rest_after_miss or _FIRST_REST_AFTER_MISS, _LONGEST_REST)
            self._rest_after_miss = rest
            self._rests_until = min(time.monotonic() + rest, self._turns.opens_at)
        else:
            self._rest_after_miss = 0
        self.busy += len(claimed)
        return claimed

    async def _is_due(self) -> bool:
        """Only a read, so that an idle worker keeps off SQLite's write lock."""
        self._next_due = math.inf
        now, asked = await self._watch.check(self._core), time.monotonic()
        soon = now + int(_LONGEST_REST * 1e6)
        query = HeadQuery(
            tenant=self._core.visible, kind=self.kind, names=self.names, due_by=soon, limit=1
        )
        due = min((head.due or 0 for head in await self._core.store.find(query)), default=soon)
        self._next_due = due if due > now else soon
        self._rests_until = asked + (due - now) / 1e6
        return due <= now
