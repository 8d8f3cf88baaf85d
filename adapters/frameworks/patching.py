"""Wrapping a library's functions, where it has no hook that can change a call or answer it.

Each wrapper passes a call straight on unless it is made inside a recorded run or a replay.
"""

import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from typing import Any

_lock = threading.Lock()


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Have `wrapper(original, ...)` called in place of a function of `owner`. It is done once."""
    if _is_wrapped(getattr(owner, name), wrapper):
        return
    with _lock:
        original = getattr(owner, name)
        if not _is_wrapped(original, wrapper):
            setattr(owner, name, _wrapped(original, wrapper))


def subclasses(base: type) -> Iterator[type]:
    """Those that exist so far, each before its own subclasses."""
    direct: list[type] = base.__subclasses__()
    for one in direct:
        yield one
        yield from subclasses(one)


def _is_wrapped(function: Any, wrapper: Callable[..., Any]) -> bool:
    return getattr(function, "__eventstore_wrapper__", None) is wrapper


def _wrapped(original: Callable[..., Any], wrapper: Callable[..., Any]) -> Any:
    def call(*arguments: Any, **keywords: Any) -> Any:
        return wrapper(original, *arguments, **keywords)

    async def acall(*arguments: Any, **keywords: Any) -> Any:
        return await wrapper(original, *arguments, **keywords)

    made: Any = functools.wraps(original)(acall if inspect.iscoroutinefunction(wrapper) else call)
    made.__eventstore_wrapper__ = wrapper
    return made
