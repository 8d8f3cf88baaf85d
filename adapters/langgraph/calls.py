"""What LangChain tells a callback of a call that begins, in a tracker's terms."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from typing import Any
from uuid import UUID

from langgraph.types import Command

from eventstore.values import clock

from ..frameworks import describing
from ..frameworks.tracking import PLACED, FrameworkCall, Resumption
from . import questions
from .dispatch import IS_SYNC
from .invocation import starting_chain
from .messages import gist

_ITS_OWN = ("langgraph_", "ls_", "lc_", "checkpoint_ns", "__")


def chain_call(input: Any, about: dict[str, Any]) -> FrameworkCall:
    """The invocation of a graph or another chain. Call it while its callback is on the stack."""
    facts, name = about.get("metadata") or {}, about.get("name") or "graph"
    starting = starting_chain()
    # The metadata lacks most of `configurable`, such as the thread of a chain, or the thread 0.
    configurable = _scalars(starting.configurable)
    thread_id = _thread_of(configurable | facts)
    is_whole = thread_id is not None and "langgraph_node" not in facts
    if is_whole and isinstance(input, Command | None):
        resumption = Resumption(
            partial(questions.answers_in, input),
            extra=questions.extra_of(input),
            keeps_steps=True,
            decisions=questions.unasked_in(input),
        )
        return FrameworkCall(name, None, thread_id, None, resumption, ends_waiting=True)
    original = {
        "input": input,
        "metadata": _scalars(facts),
        "configurable": configurable,
        "at": clock.utcnow(),
        "has_checkpointer": is_whole and starting.has_lasting_state,
        "is_sync": about[IS_SYNC],
    }
    return FrameworkCall(name, gist(input), thread_id, original, ends_waiting=is_whole)


def _scalars(config: Mapping[str, Any]) -> dict[str, Any]:
    """The application's own plain values, which LangGraph also stores with each checkpoint."""
    return {
        key: value
        for key, value in config.items()
        if isinstance(value, str | int | float | UUID) and not key.startswith(_ITS_OWN)
    }


def placed_id(made: Counter[str], name: str, arguments: Any, about: dict[str, Any]) -> str:
    """An id for a call that a node makes itself. A task is named the same after a crash."""
    if not (task := (about.get("metadata") or {}).get("langgraph_checkpoint_ns")):
        return ""
    call = sha256(ascii([task, name, describing.text(arguments)]).encode()).hexdigest()[:16]
    made[call] += 1
    return f"{PLACED}{call}-{made[call]}"


def lone_call(name: str, input: Any, about: dict[str, Any]) -> FrameworkCall:
    """A lone call of a model or a tool."""
    return FrameworkCall(about.get("name") or name, input, _thread_of(about.get("metadata") or {}))


def _thread_of(facts: Mapping[str, Any]) -> str | None:
    thread_id = facts.get("thread_id")
    return None if thread_id is None else str(thread_id)
