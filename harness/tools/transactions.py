"""`ctx.transaction()`: writes to the application's database that commit with a call's result."""

import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from functools import partial
from typing import Any, TypeVar

import anyio
import anyio.lowlevel
from msgspec.structs import replace

from eventstore.core import Core, Unit
from eventstore.driving import Work, attend, block
from eventstore.errors import Busy, MidTransaction, UsageError
from eventstore.hops import hop

T = TypeVar("T")

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.005

# A blocking statement that waited for another task's lock would stop the loop, and that task too.
_loop_turn = anyio.lowlevel.RunVar[anyio.Semaphore]("eventstore transaction")


class ToolTransaction:
    """It opens at the first `with` or `async with`, and stays open until the call returns."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._stack: AsyncExitStack | None = None
        self._connection: Any = None
        self._turn: anyio.Semaphore | None = None
        self._awaited = self._has_work = self._lost_work = self._settled = False
        self._ending = threading.Lock()  # Taken for good by a commit or a timeout, if it is first.
        self.committed = False
        self.in_doubt = False
        """The commit was sent and raised, so it may or may not have happened."""

    def __enter__(self) -> Any:
        if self._awaited:
            raise UsageError("In an async function, write `async with ctx.transaction()`.")
        if not self._core.traits.blocking:
            raise UsageError(
                "This journal's connection is async. Use `async with` in an async function."
            )
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while self._stack is None and not block(self._open(self._begin(), give_up)):
            time.sleep(_POLL_SECONDS)
        return self._connection

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        block(self._leave(error))

    async def __aenter__(self) -> Any:
        if self._core.traits.blocking and not self._turn:
            if (turn := _loop_turn.get(None)) is None:
                _loop_turn.set(turn := anyio.Semaphore(1))
            await turn.acquire()
            self._turn = turn
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while self._stack is None and not await self._whole(self._open(self._begin(), give_up)):
            await anyio.sleep(_POLL_SECONDS)
        return self._connection

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        await self._whole(self._leave(error))

    @property
    def is_open(self) -> bool:
        return self._stack is not None or self._lost_work

    async def call(
        self,
        function: Callable[[], Any],
        finish: Callable[[Any], Work[T]],
        threads: anyio.Semaphore | None,
    ) -> T:
        """Call a sync or async function, then `finish` its result, which may `commit`.

        A sync function takes one of `threads`, and for an async one that is None.
        What is not committed by then is rolled back, and if we are cancelled it never will be.
        """

        async def finish_and_close(result: Any) -> T:
            try:
                return await finish(result)
            finally:
                await self._roll_back()

        def sync_part() -> tuple[bool, Any]:
            """A transaction ends on the thread that began it."""
            try:
                result = function()
            except BaseException:
                block(self._roll_back())
                raise
            is_done = not inspect.isawaitable(result)
            return is_done, block(finish_and_close(result)) if is_done else result

        try:
            # A pinned connection works only on this thread, and the function may well use it.
            if threads is None or self._core.traits.pinned:
                is_done, result = sync_part()
            else:
                async with threads:
                    is_done, result = await hop(sync_part, abandon=True)
            if is_done:
                return result  # type: ignore[no-any-return]
            self._awaited = True
            result = await result
            return await (self._whole(finish_and_close(result)) if self.is_open else finish(result))
        finally:
            await self._see_out()

    async def commit(self, record: Callable[[Unit], Awaitable[object]]) -> None:
        """Make a change to the journal in this transaction, and commit the two together."""
        try:
            if self._lost_work or self._stack is None or not self._ending.acquire(blocking=False):
                raise UsageError("An error rolled the transaction back, with its earlier blocks.")
            joined = replace(self._core, store=self._core.store.within(self._connection))
            await joined.change(record)
            stack, self._stack, self.in_doubt = self._stack, None, True
            await stack.aclose()
            self.committed, self.in_doubt = True, False
        finally:
            self._settled = True

    def _begin(self) -> AbstractAsyncContextManager[Any]:
        if self._core.begin is None:
            raise UsageError("ctx.transaction() needs a journal on SQLite or Postgres.")
        if self._ending.locked():
            raise UsageError("This call has ended or timed out, so it can commit nothing more.")
        return self._core.begin()

    async def _open(self, begin: AbstractAsyncContextManager[Any], give_up: float) -> bool:
        """It is False while another transaction is in the way."""
        stack = AsyncExitStack()
        try:
            self._connection = await stack.enter_async_context(begin)
        except (Busy, MidTransaction):
            if time.monotonic() > give_up:
                raise
            return False
        self._stack = stack
        return True

    async def _leave(self, error: BaseException | None) -> None:
        if error:
            self._lost_work |= self._has_work  # An earlier block's writes go with this one's.
            await self._roll_back()
        self._has_work = error is None

    async def _roll_back(self) -> None:
        stack, self._stack = self._stack, None
        if stack:
            await stack.__aexit__(_RolledBack, _RolledBack(), None)

    async def _see_out(self) -> None:
        try:
            if self._awaited and self._stack:
                await self._whole(self._roll_back())
        finally:
            if self._turn:
                self._turn.release()
        if not self._ending.acquire(blocking=False):
            with anyio.CancelScope(shield=True):
                while not self._settled:  # Its thread is committing as we give up.
                    await anyio.sleep(_POLL_SECONDS)

    async def _whole(self, work: Work[T]) -> T:
        """Not on one of the journal's threads, all of which may be waiting for our lock."""
        traits = self._core.traits
        with anyio.CancelScope(shield=True):
            if traits.blocking and not traits.pinned:
                result = await hop(partial(block, work))
            else:
                result = await attend(work, traits)
        return result


class _RolledBack(Exception):
    """What ends a driver's block when its work is not wanted."""
