"""A SQLite file that we own: durable by default, with concurrent writers sharing commits."""

import os
import sqlite3
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from eventstore.errors import Busy, Error, StoreError, UsageError
from eventstore.execution.executor import Executor, Work, block, is_eager, leave_loop
from eventstore.migrations.names import Names
from eventstore.store import Traits, Transaction, Write

from ..drivers.sqlite3 import Sqlite3
from ..sql import forks, purging
from ..sql.connection import Parameters, Rows, WouldBlock
from ..sql.owned import SIZE, OwnedPool
from .group_commit import GroupCommit
from .sql import SqlStore

T = TypeVar("T")

_FORK_SECONDS = 5
_WORTH_A_REWRITE = 0.1
"""The share of its pages that must be free for compaction to rewrite a file."""
_open_at_fork: set[Path] = set()
"""In a child process: the files to which the parent had a connection in use as it forked."""


class FileConnection(Sqlite3):
    waits = True
    """Whether it waits for a lock, or raises Busy at once. It stays so between loans."""

    def commit(self) -> None:
        self.raw.execute("COMMIT")  # Unlike raw.commit(), this is prepared only once.


class FilePool(OwnedPool):
    def __init__(self, path: Path, create: bool, timeout: float) -> None:
        self._path = path.resolve()  # The working directory may change.
        if create:
            _create_private(self._path)
        super().__init__(Sqlite3.dialect, Traits(eager=True), timeout)

    async def borrow(self) -> FileConnection:
        connection: FileConnection = await super().borrow()  # type: ignore[assignment]
        if not connection.waits:
            self.set_waits(connection, True)
        return connection

    def set_waits(self, connection: FileConnection, waits: bool) -> None:
        pragma = f"PRAGMA busy_timeout = {int(self._timeout * 1000) if waits else 0}"
        connection.waits = waits
        connection.raw.execute(pragma)

    async def use_wal(self) -> None:
        """Changing the journal mode does not wait for other connections, so we do."""
        deadline = time.monotonic() + self._timeout
        while _is_writable(self._path):
            try:
                async with self.lend() as connection:
                    await connection.execute("PRAGMA journal_mode = WAL")
                return
            except Busy:
                if time.monotonic() > deadline:
                    raise
            await Executor(self).sleep(0.01)

    def before_fork(self) -> None:
        """Close every connection. A child inherits SQLite's record of its locks but not the locks,
        so with one left open, even the child's new connections could lose what they write.
        """
        deadline = time.monotonic() + _FORK_SECONDS
        self._places_held = 0
        with suppress(Busy):
            while self._places_held < SIZE:
                block(self._take_place(max(0, deadline - time.monotonic())))
                self._places_held += 1
        self._close_idle()

    def in_parent(self) -> None:
        for _ in range(self._places_held):
            self._places.put_nowait(None)

    def in_child(self) -> None:
        if self._places_held < SIZE:
            _open_at_fork.add(self._path)
        super().in_child()

    async def _open(self) -> FileConnection:
        if self._path in _open_at_fork:
            raise UsageError(
                f"The process forked while a thread was using {self._path}, so SQLite cannot lock "
                "it here. Start this process with the 'spawn' method."
            )
        if not (_is_writable(self._path) or _has_writer(self._path)):
            return _AtRest(self._path, self._timeout)
        connection = FileConnection(_connect(self._path, "mode=rw", self._timeout))
        try:
            # For a new file. A commit writes a few whole pages, so small ones make it quicker.
            await connection.execute("PRAGMA page_size = 2048")
            # A WAL is reused once it has this many pages. Syncing one that grows takes longer.
            await connection.execute("PRAGMA wal_autocheckpoint = 500")
            await connection.execute("PRAGMA synchronous = FULL")
            await connection.execute("PRAGMA fullfsync = ON")  # On macOS, fsync alone is not one.
        except Error:
            connection.close()
            raise
        return connection


class _AtRest(FileConnection):
    """Reads a file that we may not write, and that nobody has open.

    To take locks SQLite would have to make files beside it, which either fails or shuts out the
    file's owner. So we take none, and read again if the file changed meanwhile.
    """

    def __init__(self, path: Path, timeout: float) -> None:
        self._path, self._timeout = path, timeout
        self._modified = _modified(path)
        super().__init__(_connect(path, "mode=ro&immutable=1", timeout))

    async def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        try:
            return await super().execute(sql, parameters)
        finally:
            if _has_writer(self._path) or _modified(self._path) != self._modified:
                raise WouldBlock(f"{self._path} kept changing. Try again.", self._timeout)

    def is_idle(self) -> bool:
        return False  # It would go on trusting the pages that it has cached.


class SqliteFileStore(SqlStore):
    pool: FilePool

    def __init__(self, pool: FilePool, names: Names) -> None:
        super().__init__(pool, names)
        self._commits = GroupCommit(pool, partial(self.bind, locking=True))

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        if is_eager():
            try:
                return self._commits.submit(work, at_once=True)
            except Busy:
                await leave_loop()
        return self._commits.submit(work)

    def write(self, writes: Sequence[Write]) -> Work[None]:
        return self.transact(lambda transaction: transaction.write(writes))

    async def scrub(self) -> None:
        """Shrink the file if enough of it is free. Until then, new events reuse the free pages."""
        async with self.pool.lend() as connection:
            [(free, pages)] = await connection.execute(
                "SELECT * FROM pragma_freelist_count, pragma_page_count"
            )
        if free >= _WORTH_A_REWRITE * pages:
            await self._rewrite()

    async def purge(self) -> Sequence[str]:
        if not await self._rewrite():
            raise Busy("A reader kept old bytes in the WAL. Try again once it has finished.")
        return ()

    async def _rewrite(self) -> bool:
        """Write the file anew, which leaves no old bytes in it. Say if the WAL was emptied too."""
        async with self.pool.lend() as connection:
            await connection.execute("VACUUM")
            return await purging.empty_wal(connection, Executor(self))


def _create_private(path: Path) -> None:
    """SQLite gives the WAL the same permissions."""
    try:
        # Closing a file drops all of this process's locks on it, so no other thread may have any.
        with forks.lock, suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise StoreError(f"Cannot create {path}: {error.strerror}. Check its folder.") from None


def _connect(path: Path, options: str, timeout: float) -> sqlite3.Connection:
    try:
        return sqlite3.connect(
            f"{path.as_uri()}?{options}",
            timeout=timeout,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
    except sqlite3.Error as error:
        raise StoreError(f"Cannot open {path}: {error}. Check the path and its owner.") from None


def _is_writable(path: Path) -> bool:
    effective = os.access in os.supports_effective_ids
    return all(os.access(one, os.W_OK, effective_ids=effective) for one in (path, path.parent))


def _has_writer(path: Path) -> bool:
    return any(os.path.exists(f"{path}-{suffix}") for suffix in ("wal", "journal"))


def _modified(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
