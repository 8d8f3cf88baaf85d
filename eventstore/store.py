"""What a backend implements. It keeps rows and heads, and knows nothing of agents.

Every method is a coroutine. Those of a blocking store never suspend, so the same code
serves the sync journal, which has no event loop.
"""

from collections.abc import Awaitable, Callable, Sequence
from operator import attrgetter
from typing import Protocol, TypeVar, runtime_checkable

import msgspec

from .errors import Error

T = TypeVar("T")
Spans = Sequence[tuple[int, int]]
"""Ranges of positions, in order. Each is `(after, upto)`."""
StreamKey = tuple[str, str]
"""A stream's tenant and name."""

LAST_POSITION = 2**63 - 1


class Row(msgspec.Struct, frozen=True, gc=False):
    """A stored event. A store gives every field back as it came, and sets only `position`."""

    position: int
    """Unique in the store, and rising with the version in each stream. It may have gaps."""
    tenant: str
    stream: str
    version: int
    id: str
    micros: int
    type: str
    schema_version: int
    actor: str | None
    run_id: str | None
    parent_id: str | None
    root_id: str | None
    thread_id: str | None
    hash: str
    data: str | None
    """JSON text. It is None once the payload is dropped, as are the next two."""
    salt: str | None
    sealed: str | None
    """What redaction took out of `data`, encrypted."""
    digest: str | None
    """The hash of a dropped payload, kept so that the chain still verifies."""


class Head(msgspec.Struct, frozen=True, gc=False):
    """The tip of a stream: its lock, its small state, and what listings filter on."""

    tenant: str
    stream: str
    version: int = 0
    hash: str = ""
    created: int = 0
    updated: int = 0
    kind: str | None = None
    """The entity that the stream belongs to. A plain stream has none, and is never listed."""
    state: str | None = None
    name: str | None = None
    status: str | None = None
    run_id: str | None = None
    parent_id: str | None = None
    root_id: str | None = None
    thread_id: str | None = None
    due: int | None = None
    """When the stream next needs a worker, by the store's clock."""
    labels: dict[str, str] | None = None


class Write(msgspec.Struct, frozen=True, gc=False):
    """Add `rows`, which may be none, and replace the head `before` with `after`.

    It may add rows, drop earlier payloads, or do neither. To drop a payload is to set its row's
    `data`, `salt` and `sealed` to None, and its `digest` to the one given.
    """

    before: Head | None
    after: Head
    rows: Sequence[Row] = ()
    drops: dict[int, str] | None = None
    """Earlier versions of the stream whose payloads go, each with the digest to keep."""
    skip_locked: bool = False
    """For a store that `batches`: if another transaction holds the head, it counts as moved."""

    def then(self, later: "Write") -> "Write":
        """This write and the stream's next, as one."""
        return msgspec.structs.replace(self, after=later.after, rows=[*self.rows, *later.rows])

    @property
    def relabels(self) -> bool:
        return (self.before and self.before.labels) != self.after.labels


class HeadMoved(Error):
    """A stored head does not have the version and hash of `before`, or exists when it is None.

    Its arguments are the names of such streams, as far as the store can tell.
    """


class Mark(msgspec.Struct, frozen=True, gc=False):
    """A place in the feed: an event's position, and its hash or the start of it."""

    position: int = 0
    hash: str = ""


class Notice(msgspec.Struct, frozen=True, gc=False):
    """That a stream has moved: a row's keys with no payload, and the `due` of its head."""

    position: int
    tenant: str
    stream: str
    version: int
    run_id: str | None
    root_id: str | None
    thread_id: str | None
    due: int | None

    @classmethod
    def of(cls, part: Row | Head) -> "Notice":
        """A head has no position. A row does not know its `due`, so it counts as due now."""
        position, due = (part.position, 0) if isinstance(part, Row) else (0, part.due)
        lineage = part.run_id, part.root_id, part.thread_id
        return cls(position, part.tenant, part.stream, part.version, *lineage, due)


class RowQuery(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """Rows in order of position. A field that is None does not filter.

    An empty tuple matches nothing, and "" is the default tenant. Names are case-sensitive and sort
    by code point. The same holds for `HeadQuery`.
    """

    tenant: str | None = None
    stream: str | None = None
    after_version: int | None = None
    upto_version: int | None = None
    after: int | None = None
    upto: int | None = None
    seen: dict[str, int] | None = None
    """For some streams, a position up to which their rows are not wanted."""
    ids: tuple[str, ...] | None = None
    types: tuple[str, ...] | None = None
    run_id: str | None = None
    root_id: str | None = None
    thread_id: str | None = None
    since: int | None = None
    until: int | None = None
    limit: int | None = None

    def matches(self, row: Row) -> bool:
        return (
            self.tenant in (None, row.tenant)
            and self.stream in (None, row.stream)
            and self.run_id in (None, row.run_id)
            and self.root_id in (None, row.root_id)
            and self.thread_id in (None, row.thread_id)
            and (self.after_version is None or row.version > self.after_version)
            and (self.upto_version is None or row.version <= self.upto_version)
            and (self.after is None or row.position > self.after)
            and (self.upto is None or row.position <= self.upto)
            and (self.seen is None or row.position > self.seen.get(row.stream, 0))
            and (self.ids is None or row.id in self.ids)
            and (self.types is None or row.type in self.types)
            and (self.since is None or row.micros >= self.since)
            and (self.until is None or row.micros < self.until)
        )


class HeadQuery(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """Heads, in the order that `arrange` gives. A field that is None does not filter."""

    tenant: str | None = None
    streams: tuple[str, ...] | None = None
    kind: str | None = None
    names: tuple[str, ...] | None = None
    statuses: tuple[str, ...] | None = None
    parent_id: str | None = None
    root_id: str | None = None
    thread_id: str | None = None
    labels: dict[str, str] | None = None
    since: int | None = None
    until: int | None = None
    due_by: int | None = None
    before: tuple[int, str, str] | None = None
    """The (created, tenant, stream) of the last head on the page before."""
    limit: int | None = None
    skip_locked: bool = False
    """In a transaction: pass over heads that another one holds, rather than wait for them."""
    unlocked: bool = False
    """In a transaction: what is found need not be locked."""
    oldest_first: bool = False
    """In place of newest first. It serves fairness only, so a store may ignore it."""
    state_has: tuple[str, ...] | None = None
    """Heads whose state has none of these texts are of no use. A store may give them anyway."""

    def matches(self, head: Head) -> bool:
        return (
            self.tenant in (None, head.tenant)
            and self.kind in (None, head.kind)
            and self.parent_id in (None, head.parent_id)
            and self.root_id in (None, head.root_id)
            and self.thread_id in (None, head.thread_id)
            and (self.streams is None or head.stream in self.streams)
            and (self.names is None or head.name in self.names)
            and (self.statuses is None or head.status in self.statuses)
            and (self.labels is None or self.labels.items() <= (head.labels or {}).items())
            and (self.since is None or head.created >= self.since)
            and (self.until is None or head.created < self.until)
            and (self.due_by is None or (head.due is not None and head.due <= self.due_by))
            and (self.before is None or (head.created, head.tenant, head.stream) < self.before)
        )

    def arrange(self, heads: list[Head]) -> list[Head]:
        """By name if streams are named, else longest due first if `due_by`, else newest first."""
        if self.streams is not None:
            heads.sort(key=lambda head: (head.tenant, head.stream))
        elif self.due_by is not None:
            heads.sort(key=lambda head: head.due or 0)
        else:
            place = attrgetter("created", "tenant", "stream")
            heads.sort(key=place, reverse=not self.oldest_first)
        return heads[: self.limit]


class Traits(msgspec.Struct, frozen=True, kw_only=True):
    """How a store may be called."""

    blocking: bool = True
    """Its coroutines block rather than suspend."""
    pinned: bool = False
    """It cannot be sent to a worker thread."""
    eager: bool = False
    """It may be called on an event loop, and then calls `executor.leave_loop` rather than wait."""
    shared: bool = False
    """It is one connection, which the application uses too and which cannot be replaced."""
    joined: bool = False
    """It works inside the application's transaction, so nothing is durable yet."""
    local: bool = False
    """Only this host can open it, so a key that is kept on this host will do."""
    batches: bool = False
    """Unrelated changes may share a write, for it honours `Write.skip_locked` or locks no heads."""


class Transaction(Protocol):
    async def read(self, query: RowQuery) -> Sequence[Row]:
        """The rows that match, in order of position."""

    async def find(self, query: HeadQuery) -> Sequence[Head]:
        """In a transaction this locks what it finds, in order, until the transaction ends."""

    async def write(self, writes: Sequence[Write]) -> None:
        """Apply every write, or none and raise HeadMoved. They come sorted, one to a stream."""

    async def now(self) -> int:
        """The store's clock, which all hosts share."""


@runtime_checkable
class Store(Transaction, Protocol):
    """Each method of Transaction stands alone here: it commits, and keeps no lock.

    These optional methods make a store faster or more thorough:

    - `purge()` follows an erasure. It removes every old copy that it can, and gives a sentence for
      each place where some may remain. Without it, `scrub` is called and the receipt promises
      nothing.
    - `notices(spans, limit)` serves followers and workers. It gives a `Notice` for each of the
      first rows whose position is in one of the `(after, upto)` spans, in order and from one
      snapshot. Without it, `read` is called for each span.
    - `due_heads(query)` and `lines(kind, tenant)`, on a transaction too, serve claims.
      `eventstore.backlog` describes them. Without them, `find` reads more heads.
    - `tally(query, by)` serves `stats`. It counts the heads that match, by name or by status.
      Without it, they are all read.

    With `Traits(batches=True)`, the runs of one event loop share their writes. A `Write` may then
    have `skip_locked`: if another transaction holds its head, raise `HeadMoved` with that stream's
    name rather than wait.

    What a method raises tells the journal what to do:

    - `HeadMoved`, if a head is not as `before` says: the journal locks it and decides again.
    - `RetryTransaction`, for a deadlock or a stale snapshot: it runs the work again.
    - `ConnectionLost`, if a commit may or may not have happened: it finds out, and never writes
      twice.
    - `Busy`, if a lock was held past your timeout: it passes that on.
    """

    @property
    def traits(self) -> Traits:
        """How this store may be called."""

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Commit what `work` writes, or nothing if it raises. `work` is safe to run again.

        A cancellation rolls it back too. The simplest way to lock is for transactions to take
        turns. If yours run side by side, lock heads in the order given, and with `skip_locked` pass
        over those that are held. Three fields are hints, which you may ignore: with `unlocked` no
        lock is needed, `oldest_first` reverses the order, so that waiting runs take fair turns, and
        `state_has` says which heads are of use.
        """

    async def horizon(self) -> Mark:
        """The newest row before which no other row can still appear."""

    async def scrub(self) -> None:
        """Free what dropped payloads and replaced heads left behind, as far as the store can."""

    def within(self, connection: object) -> "Store":
        """This store inside the application's transaction, or a UsageError."""

    async def close(self) -> None:
        """Release what the store opened."""


@runtime_checkable
class Purging(Protocol):
    """A store may have this too. Without it, erasure calls `scrub` and promises nothing."""

    async def purge(self) -> Sequence[str]:
        """Remove every copy of what was dropped or replaced, as far as the store can.

        Give a sentence for each place where old bytes may remain, with what removes them.
        """


async def notices(store: Store, spans: Spans, limit: int) -> Sequence[Notice]:
    """The first rows in the spans, in order. The last span always reaches to LAST_POSITION.

    A store may have a method of this name, which answers in one query and reads no payloads.
    """
    if method := getattr(store, "notices", None):
        return await method(spans, limit)  # type: ignore[no-any-return]
    found: list[Notice] = []
    for after, upto in reversed(spans):  # So no row is found without its stream's earlier ones.
        rows = await store.read(RowQuery(after=after, upto=upto, limit=limit))
        found = [*map(Notice.of, rows), *found][:limit]
    return found


async def purge(store: Store) -> list[str]:
    """Remove old copies after an erasure. Returns the places where old bytes may remain."""
    if isinstance(store, Purging):
        return list(await store.purge())
    await store.scrub()
    return ["The store's files may hold old bytes: it has no `purge` that says what it removed."]
