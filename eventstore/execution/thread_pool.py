"""Calling a blocking function from an event loop.

`anyio.to_thread` goes round the loop five times for each call, which costs as much as a commit.
On asyncio this pool waits a moment for the thread instead, so a quick function needs no trip round
the loop at all. `benchmarks/shortcuts.py` measures the gain.
"""

import asyncio
import contextvars
import logging
import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

import anyio
import anyio.lowlevel
import anyio.to_thread
import sniffio
from anyio._core._eventloop import threadlocals as anyio_thread

from .wakeup import Wakeup

T = TypeVar("T")

_BLOCKING_SECONDS = 0.0002
"""How long the loop stands still for a thread, before it goes on to other tasks."""
_TIME_SLICE = 0.005
"""How long work that never suspends may keep the loop to itself. Python gives a thread as long."""
_IDLE_SECONDS = 10

_Inbox = SimpleQueue["_ThreadCall[Any]"]
_idle: list[_Inbox] = []
_slow_calls: set["_ThreadCall[Any]"] = set()
_cleanups: list[Callable[[], None]] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
    os.register_at_fork(after_in_child=_slow_calls.clear)


class _TimeSlice(threading.local):
    ends = 0.0


_time_slice = _TimeSlice()


async def run_in_thread(function: Callable[[], T], abandon: bool = False) -> T:
    """Call `function` in a thread. A cancellation waits for it, unless it may `abandon` it."""
    token = anyio.lowlevel.current_token()
    if not isinstance(token.native_token, asyncio.AbstractEventLoop):
        # Trio lets only its own threads call back into the loop with no token.
        call, unlimited = partial(_call_and_clean_up, function), anyio.CapacityLimiter(1)
        return await anyio.to_thread.run_sync(call, abandon_on_cancel=abandon, limiter=unlimited)
    one = _ThreadCall(function, token)
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _Inbox()
        threading.Thread(target=_serve, args=[inbox], name="eventstore", daemon=True).start()
    inbox.put(one)
    if not _slow_calls:  # Else the loop has other work, whose commits can be shared with this one.
        one.wakeup.block(_BLOCKING_SECONDS)
    if one.is_done:
        await checkpoint_if_due()
    else:
        _slow_calls.add(one)
        try:
            await (one.wakeup.sleep(math.inf) if abandon else one.wait_shielded())
        finally:
            _slow_calls.discard(one)
    return one.result()


def after_each_call(cleanup: Callable[[], None]) -> Callable[[], None]:
    """Have the threads call this after each function, to release what it left on the thread."""
    _cleanups.append(cleanup)
    return cleanup


def is_checkpoint_due() -> bool:
    """Whether the loop's other tasks have waited long enough for work that does not suspend."""
    return time.monotonic() > _time_slice.ends


async def checkpoint_if_due() -> None:
    if is_checkpoint_due():
        _time_slice.ends = time.monotonic() + _TIME_SLICE
        await anyio.lowlevel.cancel_shielded_checkpoint()


class _ThreadCall(Generic[T]):
    def __init__(self, function: Callable[[], T], token: anyio.lowlevel.EventLoopToken) -> None:
        self._function, self._token = function, token
        self._context = contextvars.copy_context()
        self._error: BaseException | None = None
        self.is_done = False
        self.wakeup = Wakeup()

    def run(self) -> None:
        self._context.run(sniffio.current_async_library_cvar.set, None)  # No loop runs here.
        # `anyio.from_thread` finds the loop by these, as it does in anyio's own threads.
        anyio_thread.current_token, anyio_thread.current_cancel_scope = self._token, None
        try:
            self._result = self._context.run(_call_and_clean_up, self._function)
        except BaseException as error:
            self._error = error
        del anyio_thread.current_token

    async def wait_shielded(self) -> None:
        with anyio.CancelScope(shield=True):
            try:
                await self.wakeup.sleep(math.inf)
            finally:
                while not self.is_done:  # asyncio's own cancellation passes a shield.
                    with suppress(asyncio.CancelledError):
                        await self.wakeup.sleep(math.inf)

    def result(self) -> T:
        if self._error is None:
            return self._result
        try:
            raise self._error
        finally:
            self._error = None  # Its traceback holds this object.


def _call_and_clean_up(function: Callable[[], T]) -> T:
    try:
        return function()
    finally:
        for cleanup in _cleanups:
            try:
                cleanup()
            except Exception:  # The function's outcome stands, and its caller is waiting for it.
                logging.getLogger("eventstore").exception("A thread could not be cleaned up.")


def _serve(inbox: _Inbox) -> None:
    while True:
        try:
            one = inbox.get(timeout=_IDLE_SECONDS)
        except Empty:
            with suppress(ValueError):  # If it is not there, a call is on its way to us.
                return _idle.remove(inbox)
            continue
        one.run()
        _idle.append(inbox)  # Before the caller goes on, so that its next call finds us.
        one.is_done = True
        one.wakeup.set()
        del one
