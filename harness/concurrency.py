"""Small helpers over anyio."""

import asyncio
import inspect
import math
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    nullcontext,
)
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

import anyio
import anyio.abc
import anyio.from_thread
import anyio.lowlevel

from eventstore.entities.core import Core
from eventstore.entities.leases import give_back
from eventstore.errors import UsageError
from eventstore.execution import user_code
from eventstore.execution.executor import Work

T = TypeVar("T")

_NO_LIMIT = nullcontext()

in_run_sync = ContextVar("in_run_sync", default=False)
"""The event loop was made for this one call, and other threads may each have another."""


@asynccontextmanager
async def task_group() -> AsyncIterator[anyio.abc.TaskGroup]:
    """A task group that raises what went wrong, not a group around it."""
    try:
        async with anyio.create_task_group() as group:
            yield group
        return
    except BaseExceptionGroup as errors:
        first = errors.exceptions[0]  # The others came of cancelling what was left.
    raise first


def time_limit(seconds: float | None) -> AbstractContextManager[object]:
    """As `move_on_after`, but with no limit it makes no scope, for each check walks them all."""
    return _NO_LIMIT if seconds is None else anyio.move_on_after(seconds)


def running_user_code(
    core: Core, name: str, *, in_thread: bool = False, exclusive: bool = True
) -> AbstractAsyncContextManager[None]:
    """Around a tool, node, step or handler. See `user_code.running`."""
    return user_code.running(
        core.executor, name, partial(_extend_leases, core), in_thread=in_thread, exclusive=exclusive
    )


def _extend_leases(core: Core, seconds: float) -> Work[None]:
    """Nobody could renew one while user code had the journal's only connection."""
    return core.change(partial(give_back, lost=round(seconds * 1e6)))


def require_no_loop(method: str) -> None:
    try:
        anyio.lowlevel.current_token()
    except anyio.NoEventLoopError:
        return
    raise UsageError(
        f"An event loop is running here. Use `await {method}(...)`, not {method}_sync."
    )


def run_sync(method: str, work: Callable[[], Awaitable[T]]) -> T:
    """Run the async `method` on an event loop of its own."""
    results: list[T] = []

    async def main() -> None:
        in_run_sync.set(True)
        results.append(await work())  # asyncio would make a repr of a result, however large.

    require_no_loop(method)
    anyio.run(main)
    return results[0]


async def isolated(work: Callable[[], Awaitable[T]]) -> T:
    """Run in a task of its own, which asyncio's cancellation can reach only as anyio's.

    That respects a shield, so a commit is never cut in two.
    """
    results: list[T] = []

    async def run() -> None:
        results.append(await work())

    async with task_group() as group:
        group.start_soon(run)
    await anyio.lowlevel.checkpoint_if_cancelled()
    return results[0]


async def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a hook that may be sync or async."""
    result = function(*arguments)
    return await await_user_code(result) if inspect.isawaitable(result) else result


async def await_user_code(work: Awaitable[T]) -> T:
    """Await the application's code, and take back the cancellations that it leaves on this task.

    Before Python 3.13, an `asyncio.TaskGroup` whose child fails leaves one. Every cancel scope
    around it would then let its own cancellation through, and so stop the run.
    """
    try:
        task = asyncio.current_task()
    except RuntimeError:  # It is trio.
        task = None
    if task is None:
        return await work
    before, is_cancelled = task.cancelling(), False
    try:
        return await work
    except asyncio.CancelledError:
        is_cancelled = True
        raise
    finally:
        if task.cancelling() > before:
            is_cancelled |= anyio.current_effective_deadline() == -math.inf
            while task.cancelling() > before + is_cancelled:
                task.uncancel()


class Relay:
    """Calls back into the event loop that made it, from there or from any thread."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._token = anyio.lowlevel.current_token()

    @property
    def is_home(self) -> bool:
        return threading.get_ident() == self._thread

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        if self.is_home:
            return function(*arguments)
        return anyio.from_thread.run_sync(function, *arguments, token=self._token)

    def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """From another thread, await something in the loop."""

        async def awaited() -> T:
            return await work()

        return anyio.from_thread.run(awaited, token=self._token)
