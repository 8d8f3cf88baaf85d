"""Making a graph store what it has done before it does more.

Left to its default, LangGraph saves in the background and goes on at once, so a kill can lose any
number of steps. A checkpointer has no say in that, so this replaces methods of one invocation's
loop. They are private, which is why the version of LangGraph is bounded.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from .invocation import Invocation

_CHOSEN = "__pregel_durability"  # LangGraph sets it only if the caller named a mode.


def save_each_step(invocation: Invocation, flush: Callable[[], object] | None = None) -> None:
    """From its first step on, a sync graph saves on the thread that did the work.

    `flush` is called before each step, on the caller's thread.
    """
    loop = invocation.loop
    if not _is_ours_to_set(loop, "match_cached_writes"):
        return

    def save_at_once() -> None:
        in_background = loop.submit
        for save in list(in_background.__self__.tasks):
            save.result()

        def at_once(save: Callable[..., Any], *args: Any, **kwargs: Any) -> Future[Any]:
            done = Future[Any]()
            try:
                done.set_result(save(*args, **kwargs))
            except Exception as error:
                done.set_exception(error)
                in_background(done.result)  # That is where LangGraph looks for errors.
            return done

        loop.submit = at_once

    def before_step() -> Any:
        if _is_langgraphs(loop.submit):
            save_at_once()
        if flush:
            flush()
        return type(loop).match_cached_writes(loop)

    loop.match_cached_writes = before_step
    invocation.ending.callback(_restore, loop, "match_cached_writes")


def await_each_step(invocation: Invocation) -> None:
    """An async graph waits for its saves before each step, and before each `@task`."""
    loop = invocation.loop
    if not _is_ours_to_set(loop, "amatch_cached_writes"):
        return
    saves = set[asyncio.Future[Any]]()

    def watch_saves() -> None:
        in_background = loop.submit
        saves.update(in_background.__self__.tasks)

        def watched(*args: Any, **kwargs: Any) -> Any:
            saves.add(save := in_background(*args, **kwargs))
            return save

        loop.submit = watched

    def after_saves(method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        async def waiting(*args: Any) -> Any:
            if _is_langgraphs(loop.submit):
                watch_saves()
            if begun := list(saves):
                await asyncio.wait(begun)  # Unlike `gather`, it cancels none if we are cancelled.
            for save in begun:
                save.result()
                saves.discard(save)
            return await method(*args)

        return waiting

    for name in ("amatch_cached_writes", "aaccept_push"):
        setattr(loop, name, after_saves(getattr(loop, name)))
        invocation.ending.callback(_restore, loop, name)


def _is_ours_to_set(loop: Any, method: str) -> bool:
    """An invocation may read twice as it begins, and only the first time counts."""
    return _CHOSEN not in loop.config["configurable"] and method not in vars(loop)


def _is_langgraphs(submit: object) -> bool:
    """Its own is a method of its executor, and is made only after the first read."""
    return inspect.ismethod(submit)


def _restore(loop: Any, method: str) -> None:
    """Our method refers to the loop, which would keep all its state until a full collection."""
    vars(loop).pop(method, None)
