"""Concurrent writers to one SQLite file share a commit, and so share its fsync.

A writer that finds nobody leading leads: it runs all the waiting jobs in one transaction. The lead
then passes down the queue. An owner whose job is done only hands it on, and the first whose job is
not commits for all who have come since. By then, most of the others are back with more.
"""

import sqlite3
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

import msgspec

from eventstore.errors import Busy, ConnectionLost, Error, UsageError
from eventstore.execution.executor import block
from eventstore.store import Transaction

from ..sql import failures, forks
from ..sql.connection import Connection

T = TypeVar("T")

_QUICK_SECONDS = 0.001
"""The most seconds that commits may take, on average, for one to be made on an event loop."""
_WOULD_WAIT = "The commit would have to wait."
_INTERRUPTED = "The thread that was committing was interrupted. Try again."


class _Connections(Protocol):
    """The file's pool."""

    async def borrow(self) -> Any: ...
    def borrow_idle(self) -> Any: ...
    def give_back(self, connection: Any) -> None: ...
    def set_waits(self, connection: Any, waits: bool) -> None: ...


class _Job(msgspec.Struct, eq=False):
    work: Callable[[Transaction], Awaitable[Any]]
    taken: bool = False
    """A leader has taken it on, so it has its outcome by the time that its owner is woken."""
    result: Any = None
    error: Exception | None = None
    wake: Any = None
    """A job that waits has a bare lock, which is the quickest way to wake one thread."""


class GroupCommit(forks.ForkHandler):
    def __init__(self, pool: _Connections, bind: Callable[[Connection], Transaction]) -> None:
        self._pool = pool
        self._bind = bind
        self._mean_seconds = 0.0
        self._start()
        forks.watch(self)

    def in_child(self) -> None:
        self._start()  # The threads that led and waited are the parent's.

    def _start(self) -> None:
        self._mutex = threading.Lock()
        self._waiting: list[_Job] = []
        """Jobs stay here until their owners hand the lead on, so that Ctrl-C can lose none."""
        self._leader: _Job | None = None
        self._leading_thread: int | None = None

    def submit(self, work: Callable[[Transaction], Awaitable[T]], at_once: bool = False) -> T:
        """With `at_once` it raises Busy rather than wait for another writer or a slow disk."""
        job = _Job(work)
        try:
            with self._mutex:
                if at_once and (self._leader or self._mean_seconds > _QUICK_SECONDS):
                    raise Busy(_WOULD_WAIT)
                if self._leader:
                    self._queue(job)
                else:
                    self._leader = job
            if job.wake is None:
                self._lead([job], at_once)
            elif job.wake.acquire() and not job.taken:
                self._lead(self._waiting.copy(), at_once)
            self._hand_over(job)
        except BaseException:
            self._withdraw(job)
            raise
        if job.error:
            raise job.error
        return job.result  # type: ignore[no-any-return]

    def _queue(self, job: _Job) -> None:
        if self._leading_thread == threading.get_ident():
            raise UsageError("The journal was called from inside a decision. Keep those pure.")
        job.wake = threading.Lock()
        job.wake.acquire()
        self._waiting.append(job)

    def _hand_over(self, job: _Job) -> None:
        """Python raises KeyboardInterrupt only around calls and as a loop turns. There is neither
        between the change of leader and its wake-up, so after Ctrl-C this can be run again.
        """
        with self._mutex:
            waiting, self._leading_thread = self._waiting, None
            if waiting and waiting[0] is job:
                del waiting[0]
            self._leader = waiting[0] if waiting else None
            if self._leader:
                self._leader.wake.release()

    def _withdraw(self, job: _Job) -> None:
        """An interrupt is one thread's own. If it led, the others settle their commits as lost."""
        with self._mutex:
            if job in self._waiting:
                self._waiting.remove(job)
            if self._leader is not job:
                return
            for other in self._waiting:
                if other.taken:
                    other.error = ConnectionLost(_INTERRUPTED)
        self._hand_over(job)

    def _lead(self, jobs: list[_Job], at_once: bool) -> None:
        self._leading_thread = threading.get_ident()
        for job in jobs:
            job.taken = True
        try:
            connection = self._pool.borrow_idle()
            if connection is None:
                if at_once:
                    raise Busy(_WOULD_WAIT)
                connection = block(self._pool.borrow())
            try:
                if connection.waits == at_once:
                    self._pool.set_waits(connection, not at_once)
                block(self._run(connection, jobs))
            finally:
                self._pool.give_back(connection)
        except (sqlite3.Error, Error) as error:
            for job in jobs:
                job.error = error if isinstance(error, Error) else failures.from_sqlite(error)

    async def _run(self, connection: Any, jobs: list[_Job]) -> None:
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
        self._mean_seconds += (time.perf_counter() - began - self._mean_seconds) / 32
