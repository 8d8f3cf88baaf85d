"""The cancel scopes of a run's calls, so that a cancel of the run stops those under way."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import anyio

from ..concurrency import time_limit


class CallScopes:
    """The scopes of the calls that have begun since the loop's last boundary."""

    def __init__(self, is_cancelled: Callable[[], bool]) -> None:
        self._is_cancelled = is_cancelled
        self._scopes: list[anyio.CancelScope] = []
        self.clear = self._scopes.clear

    def open(self, timeout: float | None, by_cancel: bool) -> AbstractContextManager[object]:
        """A scope for one call. If it was cut short, `run.cancelling` tells by which."""
        if by_cancel:
            return self._cancellable(timeout)
        return time_limit(timeout)

    async def sleep(self, seconds: float) -> None:
        """A cancel cuts it short."""
        with self._cancellable(None) as scope:
            await anyio.sleep(seconds)
        self._scopes.remove(scope)  # One step of a graph may sleep any number of times.

    def cancel(self) -> None:
        """Stop the calls. To cancel a scope that has ended does nothing."""
        for scope in self._scopes:
            scope.cancel()

    def _cancellable(self, timeout: float | None) -> anyio.CancelScope:
        scope = anyio.CancelScope() if timeout is None else anyio.move_on_after(timeout)
        self._scopes.append(scope)
        if self._is_cancelled():
            scope.cancel()
        return scope
