"""`connect` and `migrate`: from what the application has to a journal."""

import os
import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypedDict, TypeVar, Unpack

from eventstore.entities.core import Core
from eventstore.errors import InvalidValue, MidTransaction, StoreError, UsageError
from eventstore.execution.executor import Executor, Work, block
from eventstore.execution.thread_pool import run_in_thread
from eventstore.journal import AsyncJournal, Journal
from eventstore.migrations.names import HEAD, PREFIX, Names
from eventstore.secrets.agreement import Agreement
from eventstore.secrets.keys import Keyring
from eventstore.secrets.policy import Redaction
from eventstore.secrets.redactor import Redactor
from eventstore.store import Store
from eventstore.values.clock import Duration

from . import drivers, keys, transactions
from .opening import open_store
from .stores import sql_schema as sql_schema
from .stores.sql import SqlStore
from .stores.sqlite_file import FilePool

T = TypeVar("T")


class ConnectOptions(TypedDict, total=False):
    """The keywords of `connect` and `aconnect`."""

    schema: str | None
    """A Postgres schema for our tables, made if missing. By default the search path decides."""
    prefix: str
    """In place of `eventstore_`: up to 40 lower-case letters, digits and underscores."""
    migrate: bool
    """False opens a path or URL as it is: nothing is created or changed."""
    timeout: Duration
    """How long a call waits for another writer's lock or for a free connection, before `Busy`.

    The default is 30 seconds. Behind a pooler, or where the server sets `lock_timeout`, the
    server's setting governs locks.
    """
    key: str | Sequence[str] | None
    """The key that seals what is masked. In a list, earlier keys follow it."""
    signing_key: str | None
    """Signs attestations, bundles and receipts. By default it is derived from `key`."""
    redaction: Redaction | None
    """What to mask or drop. By default, credentials are masked and all else is kept."""


def connect(target: object, **options: Unpack[ConnectOptions]) -> Journal:
    """Open a journal on a path, a URL, the application's connection or engine, or a Store.

    A path or URL is created and migrated. Anything else must have been through `es.migrate`.

    The keywords are those of `ConnectOptions`. The journal may be shared between threads and tasks.

    **Paths and URLs** close with the journal. Each opens up to 16 connections as it needs them, and
    on Postgres up to 16 more for `ctx.transaction()`. SQLite is opened in WAL mode with
    `synchronous=FULL`, and a new file has mode 0600. A SQLite file or folder that you may only read
    opens with `migrate=False`. Nothing is made beside it. Connections that we open directly to
    Postgres set `plan_cache_mode` to `force_generic_plan`, which holds for a tool's own prepared
    statements in `ctx.transaction()` too.

    A Postgres URL may be used as your host gives it, on any of the three drivers:

    - libpq's options, such as `sslmode`, `sslrootcert=system`, `options` and `keepalives_idle`: As
      in libpq.
    - `ssl=true`, `ssl=false`, `sslmode=no-verify`: `sslmode=require`, `disable` and `require`.
    - `pgbouncer`, `supa`, `connection_limit`, `pool_timeout`, `uselibpqcompat`,
      `statement_cache_size`, `prepared_statement_cache_size`: Nothing: they are for other clients.
    - What asyncpg cannot do, such as `channel_binding=require`: psycopg serves the URL, and
      `ctx.transaction()` gives its connection. Without psycopg, the URL is refused.

    **Your own connection** keeps its pragmas, isolation level and search path. Its row factory,
    converters, codecs and time zone make no difference to the journal. Our statements go straight
    to the driver, so SQLAlchemy's `echo` and Django's query log do not show them.

    With Django's `"pool"` option, a connection that the journal, a tool or a node takes on one of
    our threads goes back to the pool when that call ends. A view that holds a connection while it
    runs an agent needs a second one, so make `max_size` larger than the number of request threads.

    **A single connection** is shared with your code through one lock. A tool, a task handler, a
    sync node and the function of a `ctx.step` each hold that lock while they run, and their own
    journal calls pass through it. They give it up while they wait for a sub-agent, a task or a
    step's record. The wait for the lock does not count towards a tool's or a sync node's `timeout`.
    Code that ends with a transaction open fails half a second later, and that transaction is rolled
    back. While such code has the lock:

    - Another run's commit, or an async journal call: It waits, and after 30 seconds logs who has
      the lock. A cancel of the run waits too.
    - A sync journal call in another thread: It waits for 30 seconds, then raises `es.Busy`. A
      thread that a tool starts is the tool's own if it runs in `contextvars.copy_context()`.
    - A sync journal call on an event loop: It cannot wait, so it goes ahead, or raises
      `es.MidTransaction` if a transaction is open.
    - A lease: It cannot be renewed, and is extended afterwards. A worker on another connection may
      take over meanwhile.

    A `sqlite3` connection works only on the thread that made it, unless you pass it
    `check_same_thread=False`. Sync tools and handlers then run on that thread, and no timeout can
    interrupt them.

    **Retries** all follow one policy: the delay starts at 20 ms and doubles up to half a second,
    less a random part. Each try may also wait for a lock or a free connection, for `timeout`.

    - A journal call is tried 8 times, and for 5 seconds while a server is away. It waits up to
      about 10 seconds in all.
    - A run's commit, a task's report and a lease's renewal repeat that call 4 times and for the
      length of the lease. They wait up to the lease and about 20 seconds.
    - A tool or handler in `ctx.transaction()` gets 8 more tries, which take up to about 6 minutes.

    Errors leave out the database's detail lines and the driver's exception, which can quote stored
    values.

    **After a fork,** a journal on a path, a URL or a Postgres engine opens new connections in the
    child. Any other raises `UsageError` there: open another, and for an engine call
    `engine.dispose(close=False)`. SQLite cannot lock a file in a child that inherited a connection
    to it. So a fork waits up to 5 seconds for the journal's calls to end, and closes its
    connections. Close your own connections to that file before you fork.
    """
    opening = _Opening(target, True, **options)
    return Journal(opening.block(opening.connect, "await es.aconnect"), opening.owns_store)


async def aconnect(target: object, **options: Unpack[ConnectOptions]) -> AsyncJournal:
    """As `connect`, for a journal whose methods are awaited. It takes sync targets too."""
    opening = await _off_the_loop(target, **options)
    return AsyncJournal(await Executor(opening.store).run(opening.connect()), opening.owns_store)


def migrate(
    target: object, *, schema: str | None = None, prefix: str = PREFIX, revision: str = HEAD
) -> None:
    """Create or upgrade our tables. In an open transaction, that one decides if it stands."""
    opening = _Opening(target, True, schema, prefix)
    opening.block(lambda: opening.migrate(revision), "await es.amigrate")


async def amigrate(
    target: object, *, schema: str | None = None, prefix: str = PREFIX, revision: str = HEAD
) -> None:
    """As `migrate`, for async engines and connections."""
    opening = await _off_the_loop(target, schema=schema, prefix=prefix)
    await Executor(opening.store).run(opening.migrate(revision))


async def _off_the_loop(target: object, **options: Any) -> "_Opening":
    """A JSONL journal or a bundle is read whole as it is opened, and may wait for a lock."""
    make = partial(_Opening, target, False, **options)
    if isinstance(target, str | os.PathLike):
        return await run_in_thread(make)
    return make()  # A borrowed connection may be tied to this thread.


class _Opening:
    """A store that has not yet touched its database."""

    store: Store

    def __init__(
        self,
        target: object,
        blocking: bool,
        schema: str | None = None,
        prefix: str = PREFIX,
        migrate: bool = True,
        timeout: Duration = 30.0,
        key: str | Sequence[str] | None = None,
        signing_key: str | None = None,
        redaction: Redaction | None = None,
    ) -> None:
        if not isinstance(redaction, Redaction | None):
            raise InvalidValue('`redaction` takes a policy, such as es.Redaction(prompts="mask").')
        self.owns_store = not isinstance(target, Store)
        """The store is ours to close, which leaves a borrowed connection beneath it open."""
        self._is_location = isinstance(target, str | os.PathLike)
        self._target = target
        self._may_write = migrate
        self._key, self._signing_key, self._redaction = key, signing_key, redaction
        names = Names(schema, prefix)
        if isinstance(target, str | os.PathLike):
            self.store = open_store(target, names, migrate, timeout, blocking)
        elif isinstance(target, Store):
            self.store = target
        else:
            self.store = SqlStore(drivers.borrowed(target), names)

    def block(self, step: Callable[[], Work[T]], otherwise: str) -> T:
        if Executor(self.store).is_async:
            raise UsageError(f"This target is async. Use {otherwise}(...) instead.")
        return block(step())

    async def connect(self) -> Core:
        try:
            return await self._even_mid_transaction(self._connect)
        except BaseException:
            await self._close()
            raise

    async def migrate(self, revision: str) -> None:
        try:
            await self._even_mid_transaction(lambda store: _upgrade(store, revision))
        finally:
            await self._close()

    async def _connect(self, store: Store) -> Core:
        given = keys.secrets(self._key)
        keyring = keys.keyring(given, self._signing_key, await keys.files_of(store))
        redactor = Redactor(self._redaction, keyring)
        if isinstance(store, SqlStore) and isinstance(self.store, SqlStore):
            self.store.is_indexed = await self._prepare(store) == HEAD
        return Core(
            self.store,
            redactor=redactor,
            agreement=None if Executor(store).is_local else await self._agree(store, keyring),
            next_tick=_on_first_use("cron:next_tick"),
            begin=transactions.opener(self._target, self.store),
            schema_fault=_on_first_use("schemas.json_schemas:schema_fault"),
        )

    async def _prepare(self, store: SqlStore) -> str | None:
        """The database's revision, after migrating it if it is ours to migrate."""
        if not (self._is_location and self._may_write):
            return await sql_schema.check(store)
        revision = await sql_schema.migrate_if_possible(store)
        await _use_wal(store)
        return revision

    async def _agree(self, store: Store, keyring: Keyring) -> Agreement | None:
        """What is left for the first write to settle or to refuse."""
        agreement = Agreement(self.store, keyring, os.environ.get("EVENTSTORE_LOST_KEY"))
        await agreement.look(store)
        if self._may_write and not Executor(store).is_joined:
            with suppress(StoreError):  # A replica, or a role that may only read, is welcome too.
                await agreement.reach(store)
        return None if agreement.is_reached else agreement

    async def _even_mid_transaction(self, step: Callable[[Store], Work[T]]) -> T:
        try:
            return await step(self.store)
        except MidTransaction:
            return await step(self.store.within(self._target))

    async def _close(self) -> None:
        if self._is_location:
            await self.store.close()


def _on_first_use(name: str) -> Callable[..., Any]:
    """A function of the harness, which a program that only reads never has to load."""
    return lambda *arguments: pkgutil.resolve_name(f"eventstore.harness.{name}")(*arguments)


async def _upgrade(store: Store, revision: str) -> None:
    if isinstance(store, SqlStore):  # Other stores have no schema of ours.
        await sql_schema.migrate(store, revision)
        await _use_wal(store)


async def _use_wal(store: SqlStore) -> None:
    if isinstance(store.pool, FilePool):
        await store.pool.use_wal()
