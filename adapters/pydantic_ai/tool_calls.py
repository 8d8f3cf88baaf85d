"""Pydantic AI's calls of tools and of output functions, tracked where they begin.

Its wrapping hooks run before other capabilities edit or skip a call, and its `before_` hooks cannot
see how a call ends. So a call begins in the one, and `TrackedCall.around` ends it in the other.
"""

from collections.abc import Awaitable
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any

from pydantic_ai import ToolDenied
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ToolFailed
from pydantic_ai.messages import ToolReturn

from ..frameworks.tracking import CallInDoubt, ToolTurn, Tracker, calling_from, failure_of


class _Answered(Exception):
    """It leaves a call whose outcome is on record."""


class TrackedCall:
    """One call, from its wrapping hook's start to its end."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._inside = tracker, ExitStack()
        self._turn: ToolTurn | None = None

    async def around(self, lifecycle: Awaitable[Any]) -> Any:
        """Await the other capabilities' hooks and the call itself, and record the outcome."""
        tracker = self._tracker
        try:
            with self._inside:
                self._inside.callback(current.reset, current.set(self))
                result = await lifecycle
        except _Answered:
            assert self._turn
            given = self._turn.given
            assert given
            if given.is_denial and self._turn.was_deferred:
                raise ToolFailed(given.value) from None
            return ToolDenied(given.value) if given.is_denial else given.get()
        except BaseException as error:
            if turn := self._turn:
                waits = isinstance(error, ApprovalRequired | CallDeferred | CallInDoubt)
                await tracker.whole(
                    tracker.tool_waits(turn)
                    if waits
                    else tracker.tool_ended(turn, error, None, failure_of(error))
                )
            raise
        if self._turn:
            shown = result.return_value if isinstance(result, ToolReturn) else result
            await tracker.whole(tracker.tool_ended(self._turn, result, shown))
        return result

    async def begin(self, vendor_id: str, name: str, arguments: Any) -> None:
        """Call it last before the function is called, with the arguments that it will get."""
        tracker = self._tracker
        self._turn = await tracker.acall(tracker.begin_tool(vendor_id, name, arguments))
        if self._turn.given:
            raise _Answered
        self._inside.enter_context(calling_from(tracker, self._turn))


current = ContextVar[TrackedCall]("the call whose hooks are running")
