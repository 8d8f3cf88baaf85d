"""When a graph's invocation begins and ends, of which LangGraph does not tell its checkpointer.

This, `durability` and `thread_ids` are all that the checkpointer uses of LangGraph's internals.
"""

import inspect
from typing import Any, NamedTuple

_BEGINNINGS = ("SyncPregelLoop.__enter__", "AsyncPregelLoop.__aenter__")


class Invocation(NamedTuple):
    loop: Any
    ending: Any
    """An ExitStack, or an async one. What is pushed at the first read runs after the last save,
    and on the caller's thread."""

    @property
    def has_begun(self) -> bool:
        """One that fails to begin, as for want of input, never comes to its `ending`."""
        return getattr(self.loop, "status", "input") != "input"


def beginning() -> Invocation | None:
    """The invocation for whose first read we are called, if we are."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_qualname not in _BEGINNINGS:
        frame = frame.f_back
    loop = frame and frame.f_locals["self"]
    ending = getattr(loop, "stack", None)
    return Invocation(loop, ending) if ending else None
