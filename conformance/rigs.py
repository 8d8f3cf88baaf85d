"""What the cases of a suite on a store are given: an empty journal, and more ways to its data."""

import secrets
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import anyio
import anyio.to_thread

from eventstore.entities.core import Core
from eventstore.entities.entity import RESERVED
from eventstore.execution.executor import Executor, Work
from eventstore.harness import concurrency
from eventstore.harness.cron import next_tick
from eventstore.harness.schemas.json_schemas import schema_fault
from eventstore.journal import AsyncJournal, BaseJournal
from eventstore.store import Head, HeadQuery, Row, RowQuery, Store, Transaction, Write

from . import processes
from .checks import Abort, CheckFailed, Unsupported
from .suite import enter

T = TypeVar("T")


@dataclass(frozen=True)
class Place:
    """Where one case keeps its data. A new place is empty, and an old one has what was written."""

    name: str
    """Lower-case letters, digits and underscores: fit for a table prefix or a file name."""
    folder: Path
    """A temporary folder, which is removed after the case."""


@dataclass(frozen=True)
class Backend:
    """A factory with more to say than a plain function can. Its functions may be async.

    A factory may be async, and may give a store, a journal, or a context manager of either. The
    store suite checks these capabilities:

    - order, clock: Versions and positions rise, whatever the clock does; the time is in UTC.
    - conflicts: A stale version or hash is refused, with rows or without.
    - atomicity, rollback: A refused, failed or cancelled commit leaves no row, head, label or drop.
    - payloads: NUL, lone surrogates, exact JSON text, large values, names that look alike.
    - heads, drops: Each field can change, with no rows too; a drop leaves the envelope and a
      digest.
    - sizes: Each limit of a commit: 100,000 events, 10,000 streams, 256 MiB in events of 32 MiB,
      names of 512 bytes. Such a commit is whole to a reader and after a refusal, and a query gives
      all of it, or 20,001 heads.
    - scrubbing: Nothing that can be read changes, even beside writers; a `purge` that names no
      remains leaves none in the place's folder.
    - tenants: Equal ids in two tenants do not meet.
    - feed, paging: Out-of-order commits, rollbacks and tied times lose and repeat nothing.
    - backlog: `due_heads`, `lines` and `tally`, or their defaults, against the heads themselves.
    - row queries, head queries: Each filter, alone and in seeded mixtures, against `matches` and
      `arrange`.
    - locks, threads, processes: No lost update, one winner to a version, a process that dies
      mid-transaction.
    - reopening, lost acknowledgements: Data outlives a restart; a commit that is sent twice is
      written once.
    - within: The application's commit or rollback decides; a conflict leaves its transaction
      usable.

    `sizes` writes about 1 GB. It needs 0.6 GB of memory on SQLite and 1.5 GB on Postgres, so while
    you work, name other capabilities with `--only`.
    """

    open: Callable[[Place], Any]
    """Give a Store, a journal, or a context manager of either. Other processes call it too."""
    begin: Callable[[Place], Any] | None = None
    """Give a context manager of a connection for `within`: it commits, or on an error does not."""
    discard: Callable[[Place], Any] | None = None
    """Remove what was made outside the place's folder."""
    volatile: bool = False
    """The data lives in one Store object, so it cannot be opened twice."""


class Rig:
    """One case's journal and store."""

    journal: AsyncJournal
    """Awaited on any store. On a blocking one, calls made `together` race in threads."""

    def __init__(self, backend: Backend, place: Place, stack: AsyncExitStack) -> None:
        self.backend = backend
        self.place = place
        self._stack = stack

    @property
    def store(self) -> Store:
        return self.journal.core.store

    async def call(self, work: Work[T]) -> T:
        """Await a coroutine of the store's own, such as `rig.store.now()`."""
        return await Executor(self.store).run(work)

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Do `work` in one transaction of the store's."""
        return await self.call(self.store.transact(work))

    async def write(self, *writes: Write) -> Head:
        """Commit to the store, and return the last write's head."""
        await self.call(self.store.write(writes))
        return writes[-1].after

    async def read(self, **filters: Any) -> list[Row]:
        """The store's rows for a RowQuery."""
        return list(await self.call(self.store.read(RowQuery(**filters))))

    async def find(self, **filters: Any) -> list[Head]:
        """The store's heads for a HeadQuery, without the journal's own, such as the key's."""
        heads = await self.call(self.store.find(HeadQuery(**filters)))
        return [head for head in heads if not head.stream.startswith(RESERVED)]

    async def reopen(self) -> AsyncJournal:
        """Another journal on the same data, which shares no cache with the first."""
        return _journal(self.store) if self.backend.volatile else await self._open()

    async def restart(self) -> AsyncJournal:
        """Close every journal, and replace `rig.journal` with a new one on the same data."""
        if not self.backend.volatile:
            await self._stack.aclose()
        self.journal = await self.reopen()
        return self.journal

    async def apart(self, function: Callable[[AsyncJournal], Awaitable[T]]) -> T:
        """Await `function(journal)` on another journal, which can block without stopping ours."""
        if self.backend.volatile or not self.store.traits.pinned:
            return await function(await self.reopen())

        async def on_this_thread() -> T:
            async with _opened(self.backend, self.place) as other:
                return await function(other.journal)

        return await anyio.to_thread.run_sync(anyio.run, on_this_thread, abandon_on_cancel=True)

    async def in_processes(
        self, function: Callable[..., Awaitable[T]], arguments: Iterable[Any]
    ) -> list[T]:
        """Await `function(journal, argument)` for each argument, at once, each in a process.

        The function must be at the top of a module, and the case optional.
        """
        if self.backend.volatile:
            raise Unsupported("The store is volatile, so no other process can open it.")
        calls = [(self.backend.open, self.place, function, one) for one in arguments]
        return await processes.run_all(_in_process, calls)

    @asynccontextmanager
    async def transaction(self, commit: bool = True) -> AsyncIterator[AsyncJournal]:
        """The journal within a transaction of the application's. The case must be optional."""
        if self.backend.begin is None:
            raise Unsupported("The factory has no `begin`, so `within` cannot be tried.")
        async with application_transaction(self.backend.begin(self.place), commit) as connection:
            yield self.journal.within(connection)

    async def _open(self) -> AsyncJournal:
        made = self.backend.open(self.place)
        if isinstance(made, Awaitable) and not isinstance(made, Store):
            made = await made
        if isinstance(made, Store):
            self._stack.push_async_callback(AsyncJournal(Core(made), owns_store=True).close)
        else:
            made = await enter(self._stack, made)
        store = made.core.store if isinstance(made, BaseJournal) else made
        if not isinstance(store, Store):
            lacks = [name for name in dir(Store) if name[0] != "_" and not hasattr(store, name)]
            raise CheckFailed(
                f"The factory gave a {type(store).__name__}, which is not a Store: "
                f"it lacks {', '.join(lacks)}."
            )
        return _journal(store)


@asynccontextmanager
async def rig(factory: Backend | Callable[[Place], Any]) -> AsyncIterator[Rig]:
    """The setup of every suite on a store."""
    backend = factory if isinstance(factory, Backend) else Backend(factory)
    with new_place() as place:
        try:
            async with _opened(backend, place) as ready:
                yield ready
        finally:
            if backend.discard:
                await concurrency.call(backend.discard, place)


@contextmanager
def new_place() -> Iterator[Place]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Place(f"conformance_{secrets.token_hex(6)}", Path(folder))


@asynccontextmanager
async def application_transaction(begun: Any, commit: bool) -> AsyncIterator[Any]:
    """The connection of what the application's `begin` gave. An error makes that roll back."""
    with suppress(Abort):
        async with AsyncExitStack() as stack:
            yield await enter(stack, begun)
            if not commit:
                raise Abort


@asynccontextmanager
async def _opened(backend: Backend, place: Place) -> AsyncIterator[Rig]:
    stack = AsyncExitStack()
    try:
        ready = Rig(backend, place, stack)
        ready.journal = await ready._open()
        yield ready
    finally:
        await stack.aclose()


async def _in_process(
    wait_for_others: Callable[[], object],
    open: Callable[[Place], Any],
    place: Place,
    function: Callable[..., Awaitable[T]],
    argument: Any,
) -> T:
    async with _opened(Backend(open), place) as ready:
        wait_for_others()
        return await function(ready.journal, argument)


def _journal(store: Store) -> AsyncJournal:
    core = Core(store, next_tick=next_tick, schema_fault=schema_fault)
    return AsyncJournal(core, owns_store=False)
