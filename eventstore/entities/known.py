"""What this process last saw of a store: some heads, the time, whose turn it is, and other caches.

All of it may be out of date. Whoever uses it checks it against the store, or can bear an error.
"""

import math
import time
from collections.abc import Iterable
from typing import Any, TypeVar

from ..store import Head, StreamKey, Transaction
from ..values import clock
from ..values.cache import Cache
from .turns import Turns

V = TypeVar("V")

_HEADS_KEPT = 10_000
_CHARACTERS_KEPT = 2**24
_TURNS_KEPT = 1000
_CONTENDED_SECONDS = 0.25
_READING_SECONDS = 1.0
"""For how long our own clock may stand in for the store's."""


class Known:
    """Any thread may use it. A race can only make a guess wrong."""

    def __init__(self) -> None:
        self.heads = Cache[StreamKey, Head](_HEADS_KEPT, _CHARACTERS_KEPT)
        self._turns = Cache[object, Turns](_TURNS_KEPT)
        self._contended_until = Cache[StreamKey, float](_HEADS_KEPT)
        self._caches: dict[type, Cache[StreamKey, Any]] = {}
        self._reading: tuple[int, int, float] | None = None
        """The store's time, with ours and `time.monotonic` when the answer came."""

    def remember(self, head: Head) -> None:
        """A head that has a `due` is not kept: that changes with no event, so no swap checks it."""
        if head.due is None:
            self.heads.put((head.tenant, head.stream), head, len(head.state or ""))
        else:
            self.heads.discard((head.tenant, head.stream))

    def cache(
        self, of: type[V], max_entries: int, max_size: float = math.inf
    ) -> Cache[StreamKey, V]:
        """This store's cache for values of one type. The first call sets its bounds."""
        return self._caches.get(of) or self._caches.setdefault(of, Cache(max_entries, max_size))

    def note_conflict(self, keys: Iterable[StreamKey]) -> None:
        """Others write these too, so for a while it is cheaper to lock them than to guess."""
        for key in keys:
            self.heads.discard(key)
            self._contended_until.put(key, time.monotonic() + _CONTENDED_SECONDS)

    def is_contended(self, key: StreamKey) -> bool:
        return (self._contended_until.get(key) or 0) > time.monotonic()

    def turns(self, kind: str, names: tuple[str, ...] | None) -> Turns:
        if not (turns := self._turns.get((kind, names))):
            self._turns.put((kind, names), turns := Turns())
        return turns

    async def read_clock(self, store: Transaction) -> int:
        """Ask the store for the time, and keep the answer for `estimate_time`."""
        asked = time.monotonic()
        now, last = await store.now(), self._reading
        if last is None or now > last[0] or asked >= last[2]:  # Else a later answer overtook it.
            self._reading = now, clock.now(), time.monotonic()
        return now

    async def guess_time(self, store: Transaction, is_local: bool) -> int:
        """The store's time, mostly with no round trip."""
        if is_local:  # It costs nothing to ask.
            return await store.now()
        return self.estimate_time() or await self.read_clock(store)

    def estimate_time(self, recent: float | None = None) -> int | None:
        """The store's time by a recent reading. It is behind by the answer's delay at most."""
        if self._reading is None:
            return None
        theirs, ours, read_at = self._reading
        passed = clock.now() - ours
        is_recent = max(passed / 1e6, time.monotonic() - read_at) < (recent or _READING_SECONDS)
        return theirs + passed if is_recent and passed >= 0 else None
