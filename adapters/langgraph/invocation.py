"""What LangGraph does not tell a checkpointer or a callback of an invocation, read off the stack.

This and `durability` are all that the checkpointer uses of LangGraph's internals.
"""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

_BEGINNINGS = ("SyncPregelLoop.__enter__", "AsyncPregelLoop.__aenter__")
_DISPATCHERS = ("eventstore.", "langchain_core.callbacks.")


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


class StartingChain(NamedTuple):
    configurable: Mapping[str, Any]
    is_graph: bool
    has_lasting_state: bool
    """It is a graph with a checkpointer, and that is not a replay's."""


def starting_chain() -> StartingChain:
    """The graph or other chain whose start a callback is being told of."""
    frame = inspect.currentframe()
    while frame and frame.f_globals["__name__"].startswith(_DISPATCHERS):
        frame = frame.f_back
    names = frame.f_locals if frame else {}
    is_graph = bool(frame and frame.f_code.co_qualname in ("Pregel.stream", "Pregel.astream"))
    config, saver = names.get("config"), is_graph and names["checkpointer"]
    configurable = config.get("configurable", {}) if isinstance(config, dict) else {}
    return StartingChain(configurable, is_graph, bool(saver) and not hasattr(saver, "is_scratch"))
