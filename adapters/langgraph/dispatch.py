"""Callbacks that are sync for `invoke` and async for `ainvoke`, each written once.

LangChain would call a sync callback in a thread for `ainvoke`, and an async one in an event loop of
its own for `invoke`, where it logs a budget's refusal and goes on. So a callback here looks at
which of LangChain's two dispatchers is asking for it.
"""

import sys
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from langchain_core.callbacks.manager import _ahandle_event_for_handler

from ..frameworks.tracking import Tracker

IS_SYNC = "is_sync"
"""The keyword with which a callback is told which of the two it is."""


class Commits(NamedTuple):
    """The part of a callback that waits for the journal. An error that it gives is raised."""

    tracker: Tracker
    coroutine: Coroutine[Any, Any, Any]
    may_cancel: bool = False


Todo = Commits | None


def callback(logic: Callable[..., Todo]) -> Any:
    """Make a handler's method of a function that does what it can at once, and gives the rest."""

    def call(handler: Any, *arguments: Any, **about: Any) -> None:
        todo = logic(handler, *arguments, **about, is_sync=True)
        if todo and (error := todo.tracker.call(todo.coroutine)):
            raise error

    async def acall(handler: Any, *arguments: Any, **about: Any) -> None:
        if todo := logic(handler, *arguments, **about, is_sync=False):
            run = todo.tracker.acall if todo.may_cancel else todo.tracker.whole
            if error := await run(todo.coroutine):
                raise error

    def choose(handler: Any) -> Any:
        is_async = sys._getframe(1).f_code is _ahandle_event_for_handler.__code__
        return (acall if is_async else call).__get__(handler)

    return property(choose, doc=logic.__doc__)
