"""The journal: what applications hold. Its methods name logic that lives elsewhere."""

import copy
from collections.abc import AsyncIterator, Iterator, Sequence
from types import EllipsisType
from typing import Self, TypeVar, Unpack

import anyio
from msgspec.structs import replace

from . import stats
from .boards.api import Board
from .budgets.api import Budgets
from .entities import reading
from .entities.api import Entities
from .entities.core import Core
from .entities.entity import Entity
from .entities.operations import Async, Mode, Sync, operation
from .errors import UsageError
from .events import Event
from .evidence import rebuilding
from .evidence.api import EvidenceApi
from .execution.executor import Executor, block
from .limits import OnProgress, check_name
from .queues.api import Queues
from .records import Page, Record
from .retention.api import RetentionApi
from .runs import waking  # noqa: F401 - every commit must wake the runs that wait for it
from .runs.api import Runs
from .runs.checkpoints import Checkpoints
from .runs.threads import Threads
from .schedules.api import Schedules
from .shelves import SHELF  # noqa: F401 - an entity that `verify` must know
from .streams import appending, bookmarks
from .streams.appending import Append
from .streams.feed import Filters, Follower, Reader
from .tasks.api import Tasks

S = TypeVar("S")
C = TypeVar("C")


class BaseJournal(EvidenceApi[Mode], RetentionApi[Mode]):
    """All that the sync and the async journal share."""

    _owns_store: bool

    @operation
    async def append(
        self,
        stream: str,
        events: Sequence[Event],
        expected_version: int | None = None,
        *,
        ids: Sequence[str] | None = None,
        subject: str | None = None,
    ) -> int:
        """Add events to a stream and return its new version.

        Raises Conflict unless the stream is at `expected_version`: 0 for a new stream, None
        to skip the check. With `ids`, one for each event, the same append is safe to repeat.
        `subject` says whose data the stream holds, so that `erase` can find it.

        A repeat must have equal events: the same id with any other event raises `InvalidValue`.
        Names that start with `@` belong to entities, such as `@run/r1`, and can only be read.
        """
        return await appending.append(
            self.core, Append(stream, events, expected_version, ids, subject)
        )

    @operation
    async def append_many(self, appends: Sequence[Append]) -> list[int]:
        """Add to several streams, all or nothing, and return the new version of each."""
        return await appending.append_many(self.core, appends)

    @operation
    async def read(
        self,
        stream: str,
        after: int = 0,
        reveal: bool = False,
        *,
        limit: int | None = None,
        raw: bool = False,
    ) -> list[Record]:
        """A stream's records after a version.

        With `reveal`, what redaction masked is there again. With `raw`, each event is a RawEvent.
        """
        return await reading.read(self.core, stream, after, limit=limit, raw=raw, reveal=reveal)

    @operation
    async def feed(
        self,
        after: str | None = None,
        limit: int = 1000,
        *,
        raw: bool = False,
        reveal: bool = False,
        **filters: Unpack[Filters],
    ) -> Page:
        """The next records of all streams. Follow `cursor`, and you see each event once.

        The filters are those of `Filters`. A cursor is opaque text that is safe in a URL or a
        header. Each record has its own too. Use a cursor with the filters that gave it. One from
        another database, or from after the backup that this one was restored from, raises
        `InvalidCursor`.

        On Postgres, following one run, run tree or thread is never held back by an open
        transaction. It reads on, and its cursor notes how far it got in each stream. In a tree with
        too many streams for that, the cursor lists the positions that were uncommitted or rolled
        back when it passed them. It then grows by about 6 bytes for each such gap, whatever the
        tree's size, until the open transaction ends. To find the gaps, the reader goes through the
        keys of all events since that transaction's first.
        """
        return await Reader(self.core, after, filters, raw, reveal).page(limit)

    @operation
    async def catch_up(
        self,
        name: str,
        limit: int = 1000,
        *,
        raw: bool = False,
        reveal: bool = False,
        **filters: Unpack[Filters],
    ) -> list[Record]:
        """Inside `within`: the next records for a named projection.

        Its cursor moves past them in your transaction, so handle them all before you commit.
        """
        return await bookmarks.catch_up(self.core, name, limit, filters, raw, reveal)

    @operation
    async def stats(self) -> stats.Stats:
        """Counts by status, each queue's depth and oldest wait, and the open approvals."""
        return await stats.read(self.core)

    @operation
    async def rebuild(self, *, progress: OnProgress | None = None) -> rebuilding.Rebuilt:
        """Fold every head again from its events, and store those that differ.

        It takes one stream at a time, so other writers go on and an interruption does no harm. It
        mends heads and their labels. It leaves a stream whose events are damaged as it is, and
        lists it in `problems`. Only a head that follows a false snapshot is set back to what the
        events give.
        """
        return await rebuilding.rebuild(self.core, progress)

    @operation
    async def close(self) -> None:
        """Close what `connect` opened. On a journal from `scoped` or `within`, do nothing."""
        if self._owns_store:
            await self.core.store.close()

    @property
    def runs(self) -> Runs[Mode]:
        """Read, answer, steer, stop and fork runs."""
        return Runs(self.core, self._mode)

    @property
    def checkpoints(self) -> Checkpoints[Mode]:
        """Read and edit the state of graph runs."""
        return Checkpoints(self.core, self._mode)

    @property
    def threads(self) -> Threads[Mode]:
        """Read the conversations that span several runs."""
        return Threads(self.core, self._mode)

    @property
    def tasks(self) -> Tasks[Mode]:
        """Spawn, claim, end and read background tasks."""
        return Tasks(self.core, self._mode)

    @property
    def queues(self) -> Queues[Mode]:
        """Limit how many runs of an agent, or tasks of a kind, all workers take."""
        return Queues(self.core, self._mode)

    @property
    def schedules(self) -> Schedules[Mode]:
        """Start tasks and runs at the times of a cron expression."""
        return Schedules(self.core, self._mode)

    @property
    def budgets(self) -> Budgets[Mode]:
        """Open budgets, spend against them, and add up what runs used."""
        return Budgets(self.core, self._mode)

    def board(self, thread_id: str) -> Board[Mode]:
        """A thread's todo board."""
        return Board(self.core, self._mode, thread_id)

    def entities(self, entity: Entity[S, C]) -> Entities[Mode, S, C]:
        """The application's own entities of one kind."""
        return Entities(self.core, self._mode, entity)

    def within(self, connection: object) -> Self:
        """This journal inside the connection's transaction, which it never ends.

        It never commits, rolls back or closes. If no transaction has begun it begins one as the
        driver would, and it refuses a connection in autocommit. After a `Conflict` nothing is
        written, and a cancelled call writes all or nothing: either way you can go on. Nothing is
        tried again, so after `RetryTransaction`, roll back and run your transaction again.
        """
        store = self.core.store.within(connection)
        if self._mode is Sync and Executor(store).is_async:
            raise UsageError("This connection is async. Use it with a journal from es.aconnect.")
        return self._with(replace(self.core, store=store))

    def scoped(self, *, tenant: str | EllipsisType = ..., actor: str | None = None) -> Self:
        """This journal as one tenant, who sees no other, and one actor, whom events name."""
        core = self.core
        if actor is not None:
            core = replace(core, actor=self._checked("actor", actor))
        if tenant is not ...:  # Not None: a tenant that failed to load must not mean the default.
            if self._checked("tenant", tenant) != core.tenant:
                self._require_unconfined()
            core = replace(core, tenant=tenant, all_tenants=False)
        return self._with(core)

    def all_tenants(self) -> Self:
        """For workers and operators: feeds, listings and claims cover every tenant."""
        self._require_unconfined()
        return self._with(replace(self.core, all_tenants=True))

    def add_secret(self, value: str) -> None:
        """From now on, hide this value wherever it turns up, for every tenant.

        It must have 6 characters or more. Many values do not slow the scan, but each takes about 3
        kB, so give a short-lived one through `ctx.credential` instead.
        """
        self.core.redactor.add_secret(value)

    def _checked(self, what: str, name: str) -> str:
        self.core.redactor.refuse_credential(what, check_name(what, name))
        return name

    def _require_unconfined(self) -> None:
        if self.core.tenant:
            raise UsageError(
                f"This journal is confined to the tenant {self.core.tenant!r}. "
                "To reach another, start from the journal that `connect` gave."
            )

    def _with(self, core: Core) -> Self:
        other = copy.copy(self)
        other.core, other._owns_store = core, False
        return other


class Journal(BaseJournal[Sync]):
    """The sync journal, from `es.connect`. It is safe to share between threads."""

    def __init__(self, core: Core, owns_store: bool) -> None:
        super().__init__(core, Sync)
        self._owns_store = owns_store

    def follow(
        self,
        after: str | None = None,
        *,
        until_done: bool = False,
        raw: bool = False,
        reveal: bool = False,
        **filters: Unpack[Filters],
    ) -> Iterator[Record]:
        """The feed, live. With `until_done` it ends when the run, or the whole tree, has.

        A paused run has not ended, and neither has one that is yet to start. A follower holds one
        page of 1,000 records and no lock, so a slow one neither slows a writer nor grows.
        """
        with Follower(Reader(self.core, after, filters, raw, reveal), until_done) as follower:
            while records := block(follower.next()):
                yield from records

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncJournal(BaseJournal[Async]):
    """The async journal, from `es.aconnect`: the same methods, awaited."""

    _mode = Async

    def __init__(self, core: Core, owns_store: bool) -> None:
        super().__init__(core, Async)
        self._owns_store = owns_store

    async def follow(
        self,
        after: str | None = None,
        *,
        until_done: bool = False,
        raw: bool = False,
        reveal: bool = False,
        **filters: Unpack[Filters],
    ) -> AsyncIterator[Record]:
        """The feed, live. With `until_done` it ends when the run, or the whole tree, has."""
        with Follower(Reader(self.core, after, filters, raw, reveal), until_done) as follower:
            while records := await follower.next_on_loop():
                for record in records:
                    yield record

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        with anyio.CancelScope(shield=True):
            await self.close()


AnyJournal = Journal | AsyncJournal


def core_of(journal: AnyJournal) -> Core:
    if not isinstance(journal, BaseJournal):
        raise UsageError(
            f"Expected a journal, not a {type(journal).__name__}. "
            "Pass what es.connect(...) or `await es.aconnect(...)` gives."
        )
    return journal.core
