"""The one place that knows how a store may be called: on which thread, and under which lock.

A journal's logic is written once, as coroutines. Over a blocking store they suspend only to sleep.
`block` runs one with no event loop. `Executor.run` runs one from a loop: the whole operation in a
worker thread, and each sleep back on the loop.
"""

import logging
import math
import time
import types
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol, TypeVar

import anyio
import anyio.lowlevel

from ..errors import MidTransaction
from ..store import Traits
from .connection_lock import ConnectionLock
from .retries import OUTAGES, TRIES, Backoff
from .thread_pool import checkpoint_if_due, run_in_thread
from .wakeup import Wakeup

T = TypeVar("T")
Work = Coroutine[Any, Any, T]

EAGER_SIZE = 2**16
"""The most characters that a commit should have, for it to be made on an event loop."""
_THREADS = 32
"""For the journal alone, so that slow tools and handlers cannot keep it from writing."""

_thread_limit_of_loop = anyio.lowlevel.RunVar[anyio.Semaphore]("eventstore threads")
_is_eager = ContextVar("eventstore is eager", default=False)
is_eager = _is_eager.get
"""Whether this is the event loop's thread, on which a store must not wait."""


class _HasTraits(Protocol):
    @property
    def traits(self) -> Traits: ...


class Executor:
    """Runs a journal's logic, and user code, in the way that one store allows.

    A store on a single connection also has `connection_lock`, `in_transaction` and `roll_back`.
    """

    def __init__(self, store: _HasTraits) -> None:
        self.store: Any = store
        self._traits = traits = store.traits
        self.is_async = not traits.blocking
        """The store's logic runs on an event loop, so sync code cannot call it."""
        self.is_pinned = traits.pinned
        """The store works on one thread only."""
        self.is_joined = traits.joined
        """The store is inside the application's transaction, so nothing is durable yet."""
        self.is_local = traits.local
        """Only this host can open the store, and it has one writer at a time."""
        self.can_batch = traits.batches
        """Changes may share a commit, and that need not wait for another transaction's locks."""
        self.lock: ConnectionLock | None = getattr(store, "connection_lock", None)
        """The lock of the application's single connection, if the store is on one."""

    async def run(self, work: Work[T]) -> T:
        """From an event loop, run a journal's logic to its end."""
        if not self._traits.blocking:
            return await work
        try:
            while True:
                if self._traits.pinned:
                    await anyio.lowlevel.checkpoint()
                    done, value = _advance(work)
                else:
                    async with _thread_limit():
                        done, value = await run_in_thread(partial(_advance, work))
                if done:
                    return value  # type: ignore[no-any-return]
                await _sleep_on_loop(*value)
        except BaseException:
            with suppress(ValueError):  # Ctrl-C can get here while the thread is still at work.
                work.close()
            raise

    async def run_shielded(self, work: Work[T], eager: bool = False) -> T:
        """As `run`, for work that a cancel scope must not cut short.

        `eager` is for work that is little more than one small commit. If the store allows, that
        begins on the loop, which spares it the trip to a thread and back.
        """
        if eager and (results := self.begin_on_loop(work)):
            await checkpoint_if_due()
            return results[0]
        with anyio.CancelScope(shield=True):
            result = await self.run(work)
        return result  # noqa: RET504 - to a type checker, the scope might swallow a return

    def begin_on_loop(self, work: Work[T]) -> list[T]:
        """Run small work here if the store allows. It gives the result, unless more is to do."""
        if not self._traits.eager:
            return []
        token = _is_eager.set(True)
        try:
            done, value = _advance(work)
        finally:
            _is_eager.reset(token)
        return [value] if done else []

    async def run_in_transaction(self, work: Work[T]) -> T:
        """As `run_shielded`, but on none of the journal's threads, which may all await our lock."""
        with anyio.CancelScope(shield=True):
            if self._traits.blocking and not self._traits.pinned:
                result = await run_in_thread(partial(block, work))
            else:
                result = await self.run(work)
        return result

    async def compute(self, function: Callable[[], T]) -> T:
        """In a journal's logic: call a slow function where it holds up no event loop."""
        return function() if self._traits.blocking else await run_in_thread(function)

    async def sleep(self, seconds: float, wakeup: Wakeup | None = None) -> None:
        """In a journal's logic, and never inside a transaction: sleep as suits the caller."""
        await leave_loop()
        await (_suspend if self._traits.blocking else _sleep_on_loop)(seconds, wakeup)

    def retries(self, tries: int = TRIES, seconds: float = 0) -> Backoff:
        """The policy for a loop that tries again after the store's errors."""
        return Backoff(self._traits, tries, seconds)

    async def retry(self, work: Callable[[], Work[T]], timeout: float, eager: bool = False) -> T:
        """Try a few times, and through an outage for `timeout` seconds or until we are cancelled.

        No try is cut short, for then we could not know what was stored.
        """
        retries = None
        while True:
            try:
                return await self.run_shielded(work(), eager)
            except OUTAGES as error:
                retries = retries or self.retries(TRIES // 2, timeout)
                delay, tried_enough = retries.delay_after(error), retries.failures >= TRIES // 2
                cancelled = anyio.current_effective_deadline() == -math.inf
                if delay is None or (cancelled and tried_enough):
                    raise
                if retries.failures == TRIES and isinstance(error, MidTransaction):
                    logging.getLogger("eventstore").warning("Waiting to commit. %s", error)
            with anyio.CancelScope(shield=True):
                await anyio.sleep(delay)


def block(work: Work[T]) -> T:
    """Run a journal's logic to its end, with no event loop."""
    try:
        while True:
            seconds, wakeup = work.send(None)
            (wakeup.block if wakeup else time.sleep)(seconds)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    except BaseException:
        work.close()  # After Ctrl-C in a sleep, it must leave the queue that it waits in.
        raise


async def leave_loop() -> None:
    """An eager store calls this before anything that may take long. The rest runs in a thread."""
    if is_eager():
        await _suspend(0)


@types.coroutine
def _suspend(seconds: float, wakeup: Wakeup | None = None) -> Generator[object, None, None]:
    yield seconds, wakeup


async def _sleep_on_loop(seconds: float, wakeup: Wakeup | None) -> None:
    await (wakeup.sleep if wakeup else anyio.sleep)(seconds)


def _advance(work: Work[Any]) -> tuple[bool, Any]:
    """Run to the end, giving the result, or to the next sleep, giving its length and wake-up."""
    try:
        return False, work.send(None)
    except StopIteration as end:
        return True, end.value


def _thread_limit() -> anyio.Semaphore:
    limit = _thread_limit_of_loop.get(None)
    if limit is None:
        _thread_limit_of_loop.set(limit := anyio.Semaphore(_THREADS, fast_acquire=True))
    return limit
