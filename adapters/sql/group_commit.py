"""Concurrent writers to one SQLite file share a commit, and so share its fsync.

A writer that finds nobody leading leads: it runs all the waiting jobs in one transaction,
wakes their owners, and hands the lead to the first who came meanwhile.
"""

import sqlite3
import threading
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from eventstore.driving import block
from eventstore.errors import Busy, ConnectionLost, StoreError, UsageError
from eventstore.store import Transaction

from . import failures, forks
from .connection import Connection

if TYPE_CHECKING:
    from .sqlite_file import FileConnection, FilePool

T = TypeVar("T")

_QUICK = 0.001
"""The most seconds that commits may take, on average, for one to be made on an event loop."""


class _Job(msgspec.Struct, eq=False):
    work: Callable[[Transaction], Awaitable[Any]]
    done: bool = False
    result: Any = None
    error: Exception | None = None
    wake: Any = None
    """A job that waits has a bare lock, which is the quickest way to wake one thread."""


class GroupCommit(forks.Watcher):
    def __init__(self, pool: "FilePool", bind: Callable[[Connection], Transaction]) -> None:
        self._pool = pool
        self._bind = bind
        self._seconds = 0.0
        self._start()
        forks.watch(self)

    def in_child(self) -> None:
        self._start()  # The threads that led and waited are the parent's.

    def _start(self) -> None:
        self._mutex = threading.Lock()
        self._waiting: list[_Job] = []
        self._leader: _Job | None = None
        self._leading_thread: int | None = None

    def submit(self, work: Callable[[Transaction], Awaitable[T]], at_once: bool = False) -> T:
        """With `at_once` it raises Busy rather than wait for another writer or a slow disk."""
        job = _Job(work)
        try:
            with self._mutex:
                if at_once and (self._leader or self._seconds > _QUICK):
                    raise Busy("The commit would have to wait.")
                if self._leader:
                    self._queue(job)
                else:
                    self._leader = job
            if job.wake is None:
                self._lead([job], at_once)
            elif job.wake.acquire() and not job.done:
                self._lead(self._take_waiting(), at_once)
        finally:
            if self._leader is job or not job.done:
                self._leave(job)
        if job.error:
            raise job.error
        return job.result  # type: ignore[no-any-return]

    def _queue(self, job: _Job) -> None:
        if self._leading_thread == threading.get_ident():
            raise UsageError("The journal was called from inside a decision. Keep those pure.")
        job.wake = threading.Lock()
        job.wake.acquire()
        self._waiting.append(job)

    def _leave(self, job: _Job) -> None:
        """Also after Ctrl-C, which must not leave the others without a leader."""
        with self._mutex:
            if job in self._waiting:
                self._waiting.remove(job)
            if self._leader is job:
                self._leader = self._waiting[0] if self._waiting else None
                if self._leader:
                    self._leader.wake.release()

    def _take_waiting(self) -> list[_Job]:
        with self._mutex:
            jobs, self._waiting = self._waiting, []
        return jobs

    def _lead(self, jobs: list[_Job], at_once: bool) -> None:
        self._leading_thread = threading.get_ident()
        try:
            connection = self._connection(at_once)
            try:
                block(self._run(connection, jobs))
            finally:
                self._pool.give_back(connection)
        except sqlite3.Error as error:
            for job in jobs:
                job.error = failures.from_sqlite(error)
        except BaseException as error:
            # An interrupt is the leader's own. The others settle their commits as lost ones.
            lost = ConnectionLost("The thread that was committing was interrupted. Try again.")
            for job in jobs:
                job.error = error if isinstance(error, StoreError | UsageError) else lost
            raise
        finally:
            self._leading_thread = None
            for job in jobs:
                job.done = True
                if job is not self._leader:
                    job.wake.release()

    def _connection(self, at_once: bool) -> "FileConnection":
        connection: FileConnection | None = self._pool.borrow_idle()
        if connection is None and at_once:
            raise Busy("The commit would have to wait.")
        connection = connection or block(self._pool.borrow())
        if connection.patient == at_once:
            self._pool.set_patient(connection, not at_once)
        return connection

    async def _run(self, connection: "FileConnection", jobs: list[_Job]) -> None:
        """A job that fails mostly fails before it writes, so none gets a savepoint."""
        raw, transaction = connection.raw, self._bind(connection)
        raw.execute("BEGIN IMMEDIATE")
        for job in jobs:
            changes = raw.total_changes
            try:
                job.error = None
                job.result = await job.work(transaction)
            except Exception as error:
                job.error = error
                if raw.total_changes != changes or connection.is_idle():
                    raw.rollback()
                    if others := [one for one in jobs if one is not job]:
                        await self._run(connection, others)
                    return
        began = time.perf_counter()
        connection.commit()
        self._seconds += (time.perf_counter() - began - self._seconds) / 32
