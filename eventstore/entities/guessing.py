"""Deciding with no lock and no read, on heads that are guessed. The write then checks them all."""

from collections.abc import Sequence

from ..store import Head, HeadQuery, Row, RowQuery, StreamKey, Transaction, Write
from .known import Known


class NeedsLocks(Exception):
    """A guess will not do for this change."""

    def __init__(self, contended: frozenset[StreamKey] = frozenset()) -> None:
        self.contended = contended
        """If it has any, it would be enough to lock these."""


class Guess:
    """Stands in for a transaction, to one change after another. Each sees the writes so far."""

    def __init__(self, known: Known, source: Transaction, is_local: bool) -> None:
        """`source` is the store, or a transaction of it."""
        self._known, self._source, self._is_local = known, source, is_local
        self.writes: dict[StreamKey, Write] = {}
        self.stored: dict[StreamKey, Head | None] = {}
        """Heads that have just been read."""
        self._given: dict[StreamKey, Head] = {}
        self.used: dict[StreamKey, Head | None] = {}
        """The heads on which the present change rests."""

    def begin(self, heads: Sequence[Head]) -> None:
        """Go on to the next change, which has seen these heads itself."""
        self._given, self.used = {(one.tenant, one.stream): one for one in heads}, {}

    async def find(self, query: HeadQuery) -> Sequence[Head]:
        """A stream of which nothing is known is taken to be new."""
        if query.tenant is None or query.streams is None or query.skip_locked:
            raise NeedsLocks()
        keys = [(query.tenant, stream) for stream in query.streams]
        if contended := frozenset(filter(self._is_contended, keys)):
            raise NeedsLocks(contended)
        heads = {key: self._head(key) for key in keys}
        self.used |= heads
        return query.arrange([head for head in heads.values() if head and query.matches(head)])

    async def read(self, query: RowQuery) -> Sequence[Row]:
        raise NeedsLocks()

    async def now(self) -> int:
        return await self._known.guess_time(self._source, self._is_local)

    async def write(self, writes: Sequence[Write]) -> None:
        """A head that was only looked at is written as it is, so that it is checked too."""
        new = {(one.after.tenant, one.after.stream): one for one in writes}
        for key, head in self.used.items():
            if key not in new:
                if head is None:
                    raise NeedsLocks()
                new[key] = Write(head, head)
        for key, write in new.items():
            if (earlier := self.writes.get(key)) and earlier.after != write.before:
                raise NeedsLocks()
        for key, write in new.items():
            self.used[key] = write.before
            self.writes[key] = earlier.then(write) if (earlier := self.writes.get(key)) else write

    async def look_up_unknown(self) -> bool:
        """Read the heads that were taken to be new. It is True if that gives a better guess."""
        unknown = [key for key, head in self.used.items() if not (head or key in self.stored)]
        found = await self.fetch(unknown, lock=False)
        return bool(found) and all(head.due is None for head in found)

    async def fetch(self, keys: Sequence[StreamKey], lock: bool) -> list[Head]:
        found: list[Head] = []
        for tenant in sorted({tenant for tenant, _ in keys}):
            streams = tuple(stream for its, stream in keys if its == tenant)
            query = HeadQuery(tenant=tenant, streams=streams, unlocked=not lock)
            found += await self._source.find(query)
        self.stored |= dict.fromkeys(keys) | {(one.tenant, one.stream): one for one in found}
        for head in found:
            self._known.remember(head)
        return found

    def _is_contended(self, key: StreamKey) -> bool:
        return not (key in self._given or key in self.stored) and self._known.is_contended(key)

    def _head(self, key: StreamKey) -> Head | None:
        head = self._given.get(key) or self.stored.get(key) or self._known.heads.get(key)
        if write := self.writes.get(key):
            head = write.after
        if head and head.due is not None and head is not self._given.get(key):
            raise NeedsLocks()
        return head
