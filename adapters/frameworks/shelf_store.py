"""Reading and changing shelves (see `eventstore.shelves`), with their items unmasked.

A process keeps what it has read, and checks that against the head's hash before each use. So a
step reads and writes only what is new, and a rollback or another writer is noticed.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from eventstore.entities import chain, reading
from eventstore.entities.core import Core, Unit
from eventstore.entities.draft import Draft
from eventstore.entities.entity import is_erased
from eventstore.entities.trimming import Compacted
from eventstore.errors import IntegrityError, UsageError
from eventstore.events import Dropped, Event
from eventstore.evidence.checking import Checker
from eventstore.limits import check_name
from eventstore.records import Record, to_records
from eventstore.retention.dropping import PayloadDrop, stand_in
from eventstore.secrets.keys import Keyring
from eventstore.secrets.redactor import Redactor, is_lossy
from eventstore.shelves import (
    SHELF,
    ItemPopped,
    ItemsAdded,
    Shelf,
    ShelfCleared,
    ShelfCopied,
    ShelfOpened,
    SubjectAdded,
    category,
)
from eventstore.store import Head, HeadQuery, Row, RowQuery, Transaction, Write

from . import files
from .subjects import new_subjects

KEPT_BYTES = 64 * 2**20
_EMPTY_BYTES = 1000
# Rows are decoded a few at a time. Many would live long enough to set off a full collection.
_ROWS_AT_ONCE = 16

_EVENT_SIZE = 2**18  # Items share an event up to about this many characters.


T = TypeVar("T")


class ShelfContents(Protocol):
    """What an adapter makes of a shelf's items. A list will do."""

    def append(self, item: Any, /) -> None: ...


C = TypeVar("C", bound=ShelfContents)


class CachedShelf(Generic[C]):
    """A shelf's items in memory, as of one head. Only one caller has it at a time."""

    def __init__(self, empty: Callable[[], C]) -> None:
        self._empty = empty
        self.contents = empty()
        self.head: Head | None = None
        self.size = _EMPTY_BYTES
        self.has_gap = False
        """A payload was dropped, and the shelf has not been cleared since."""

    def take_in(self, rows: Sequence[Row], redactor: Redactor) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            self._apply(to_records(rows[start : start + _ROWS_AT_ONCE], reveal=redactor.reveal))

    def _apply(self, records: Sequence[Record]) -> None:
        for record in records:
            match record.event:
                case ItemsAdded(items):
                    self.size += len(record.data or "") + len(record.sealed or "")
                    [added] = items.values()
                    for item in files.unsealed(added):
                        self.contents.append(item)
                case ItemPopped() if not self.has_gap:
                    cast(list[Any], self.contents).pop()
                case ShelfCleared():
                    self.contents, self.size, self.has_gap = self._empty(), _EMPTY_BYTES, False
                case Dropped():
                    self.has_gap = True


class ShelfCache:
    """A size-bounded LRU cache of the shelves that no caller is using."""

    def __init__(self) -> None:
        self._copies = OrderedDict[tuple[str, str], CachedShelf[Any]]()
        self._size = 0
        self._lock = threading.Lock()

    def take(self, key: tuple[str, str]) -> CachedShelf[Any] | None:
        with self._lock:
            return self._remove(key)

    def keep(self, key: tuple[str, str], copy: CachedShelf[Any]) -> None:
        with self._lock:
            self._remove(key)
            while self._copies and self._size + copy.size > KEPT_BYTES:
                self._remove(next(iter(self._copies)))
            self._copies[key] = copy
            self._size += copy.size

    def _remove(self, key: tuple[str, str]) -> CachedShelf[Any] | None:
        if copy := self._copies.pop(key, None):
            self._size -= copy.size
        return copy


# Keyed by keyring, which identifies one `connect` with all its `within` and `scoped` journals.
_COPIES = WeakKeyDictionary[Keyring, ShelfCache]()


def _cache_of(redactor: Redactor) -> ShelfCache:
    return _COPIES.setdefault(redactor.keyring, ShelfCache())


class Change(NamedTuple):
    events: Sequence[Event] = ()
    items: Sequence[Any] = ()
    """They are added after the events."""
    forget: bool = False
    """First clear the shelf, and drop the payloads of all that it held."""
    subjects: Sequence[str] = ()
    """Whose data the items are."""
    closing: Sequence[Event] = ()
    """They come after the items."""


class Shelves(Generic[C]):
    """One framework's shelves in a journal, one for each thread."""

    def __init__(self, core: Core, framework: str, empty: Callable[[], C]) -> None:
        self.core = replace(core, all_tenants=False)
        self._framework = framework
        self._empty = empty
        self._copies = _cache_of(core.redactor)

    async def look(self, thread_id: str, at: Callable[[C], T]) -> T:
        """What `at` finds on the shelf as it is now."""
        copy = await self._current(thread_id)
        try:
            return at(copy.contents)
        finally:
            self._copies.keep(self._key(thread_id), copy)

    async def add(self, thread_id: str, decide: Callable[[C], Change]) -> None:
        """As `change`, but it first tries with no read, for mostly our copy is up to date."""
        key = self._key(thread_id)
        if copy := self._copies.take(key):
            write = self._write(thread_id, copy.head, decide(copy.contents))
            done = write.rows and await self.core.swap([write])
            self._copies.keep(key, self._after(copy, write) if done else copy)
            if done:
                return
        await self.change(thread_id, decide)

    async def change(self, thread_id: str, decide: Callable[[C], Change]) -> None:
        """Lock the shelf, decide and commit. `decide` may be called again."""

        async def work(unit: Unit) -> tuple[CachedShelf[C], Write]:
            copy = await self._current(thread_id, unit.transaction)
            change, head = decide(copy.contents), copy.head
            if change.forget and head and not is_erased(head):
                write = await self._forget(unit, thread_id, head, change)
            else:
                write = self._write(thread_id, head, change)
            if write.rows:
                unit.stage(write)
            return copy, write

        copy, write = await self.core.change(work)
        self._copies.keep(self._key(thread_id), self._after(copy, write))

    async def find(self, group: str | None = None) -> list[tuple[Shelf, Head]]:
        query = HeadQuery(
            tenant=self.core.tenant,
            kind=SHELF.kind,
            names=(self._framework,),
            labels={"group": group} if group else None,
        )
        heads = reading.scan_heads(self.core.store, query)
        return [(SHELF.state_of(head), head) async for head in heads]

    async def thread_ids(self) -> list[str]:
        return [str(shelf.thread_id) for shelf, _ in await self.find()]

    async def copied_from(self, thread_id: str) -> Change:
        """What marks a copy. It has the thread's sources and subjects, for it may outlast it."""
        shelf = SHELF.state_of(await reading.head_of(self.core.store, *self._key(thread_id)))
        return Change([ShelfCopied((thread_id, *shelf.sources))], subjects=shelf.subjects)

    async def last_added(self, head: Head) -> C:
        """Only the items of a shelf's last event."""
        copy = CachedShelf(self._empty)
        query = RowQuery(tenant=head.tenant, stream=head.stream, upto_version=head.version)
        before, last = await self.core.store.read(replace(query, after_version=head.version - 2))
        if not chain.follows(last, before.hash):
            raise _damaged(head)
        copy.take_in([last], self.core.redactor)
        return copy.contents

    def _key(self, thread_id: str) -> tuple[str, str]:
        id = f"{self._framework}/{check_name('thread id', thread_id)}"
        return self.core.tenant, SHELF.stream(id)

    async def _current(self, thread_id: str, source: Transaction | None = None) -> CachedShelf[C]:
        source, key = source or self.core.store, self._key(thread_id)
        head = await reading.head_of(source, *key)
        kept = self._copies.take(key)
        if kept and await self._catch_up(source, kept, head):
            return kept
        while not await self._catch_up(source, copy := CachedShelf(self._empty), head):
            tried, head = head, await reading.head_of(source, *key)  # Was it cleared meanwhile?
            if head and head == tried:
                raise _damaged(head)
        return copy

    async def _catch_up(self, source: Transaction, copy: CachedShelf[C], head: Head | None) -> bool:
        """False if no unbroken chain leads from the copy to the head."""
        if head is None or is_erased(head):
            is_new, copy.head = copy.head is None, head
            return is_new
        version, tip = (copy.head.version, copy.head.hash) if copy.head else (0, "")
        query = RowQuery(tenant=head.tenant, stream=head.stream, limit=reading.PAGE)
        query = replace(query, upto_version=head.version)
        while version < head.version:
            if not (rows := await source.read(replace(query, after_version=version))):
                return False
            for row in rows:
                if not chain.follows(row, tip):
                    return False
                version, tip = row.version, row.hash
            copy.take_in(rows, self.core.redactor)
        copy.head = head
        return tip == head.hash and not copy.has_gap

    def _write(self, thread_id: str, head: Head | None, change: Change) -> Write:
        redactor = self.core.redactor
        draft = Draft(SHELF, *self._key(thread_id), head, redactor)
        items = [files.sealed(item, redactor) for item in change.items]
        named = map(SubjectAdded, new_subjects(change.subjects, draft.state.subjects, redactor))
        added = _added(category(redactor.policy), items)
        events = [*named, *change.events, *added, *change.closing]
        if not events:
            return Write(head, head or Head(*self._key(thread_id)))
        draft.add(events if head else [ShelfOpened(self._framework, thread_id), *events])
        return require_whole(draft.write(self.core.actor), self._framework)

    async def _forget(self, unit: Unit, thread_id: str, head: Head, change: Change) -> Write:
        """The write that drops every payload so far, clears the shelf and makes the change."""
        trim = PayloadDrop(lambda row: True)
        async for rows in reading.pages(unit.transaction, head.tenant, head.stream):
            trim.add(rows)
        sign = await Checker(self.core, unit.transaction).is_proven(head)
        snapshot = trim.event(Compacted, head.state)
        dropping = stand_in(self.core, head, head, snapshot, trim.drops, sign=sign)
        sources = SHELF.state_of(head).sources
        still_a_copy = [ShelfCopied(sources)] if sources and change.items else []
        cleared = change._replace(events=[ShelfCleared(), *still_a_copy, *change.events])
        rest = self._write(thread_id, dropping.after, cleared)
        return replace(dropping, after=rest.after, rows=[*dropping.rows, *rest.rows])

    def _after(self, copy: CachedShelf[C], write: Write) -> CachedShelf[C]:
        if write.rows:
            copy.take_in(write.rows, self.core.redactor)
            copy.head = write.after
        return copy


def require_whole(write: Write, framework: str) -> Write:
    """The write, unless redaction has dropped some of it."""
    if any(map(is_lossy, write.rows)):
        raise UsageError(
            f"The redaction policy would drop part of what {framework} must read back, "
            "so nothing was stored. Use 'mask' in place of 'drop'."
        )
    return write


def _added(category: str, items: Sequence[Any]) -> Iterable[ItemsAdded]:
    batch: list[Any] = []
    size = 0
    for item in items:
        length = len(repr(item))
        if batch and size + length > _EVENT_SIZE:
            yield ItemsAdded({category: batch})
            batch, size = [], 0
        batch.append(item)
        size += length
    if batch:
        yield ItemsAdded({category: batch})


def _damaged(head: Head) -> IntegrityError:
    return IntegrityError(f"{head.stream!r} is not what was written. Run verify.")
