"""Updates into the state, in the order of their calls and never of their finishing."""

from collections.abc import Iterable
from typing import Any

from eventstore.errors import InvalidValue
from eventstore.runs import patches
from eventstore.runs.events import Failure
from eventstore.runs.graph_events import Shape
from eventstore.runs.progress import Progress

from ..failures import describe
from .state import StateType


def merge(kind: StateType, progress: Progress) -> tuple[dict[str, Any], patches.Patch] | Failure:
    """The state after the step, and the patch that tells a reader what the reducers did."""
    old, writes = progress.state, progress.writes()
    for key, given in writes.items():
        if len(given) > 1 and key not in kind.reducers:
            return Failure(
                "conflict",
                f"{given[0][0].id} and {given[1][0].id} both wrote {key!r} in one step. "
                f"Give it a reducer, as in reducers={{{key!r}: operator.add}}, or use two keys.",
            )
    reduced = {}
    try:
        for key in filter(kind.reducers.__contains__, writes):
            updates = [value for _, value in writes[key]]
            if key in kind.reduced:
                reduced[key] = _reduce(kind, key, old, updates)
            elif not _adds_up([*updates, old.get(key, updates[0])]):
                _reduce(kind, key, old, updates)  # Only to see what goes wrong.
    except InvalidValue as error:
        return Failure("reducer", str(error))
    patch = reduced and patches.diff({key: old[key] for key in reduced if key in old}, reduced)
    return progress.merged(Shape(added=kind.added, reduced=kind.reduced), patch), patch


def opened(kind: StateType, earlier: dict[str, Any], input: dict[str, Any]) -> dict[str, Any]:
    """The first state. In a thread, the input is an update to the state of the run before."""
    reduced = {
        key: _reduce(kind, key, earlier, [value])
        for key, value in input.items()
        if key in earlier and key in kind.reducers
    }
    return earlier | input | reduced


def _adds_up(values: list[Any]) -> bool:
    """Whether `+` is sure to give JSON."""
    return set(map(type, values)) in ({list}, {str}, {int})


def _reduce(kind: StateType, key: str, state: dict[str, Any], updates: Iterable[Any]) -> Any:
    try:
        return kind.reduce(key, state, updates)
    except InvalidValue:
        raise
    except Exception as error:
        raise InvalidValue(f"The reducer of {key!r} raised {describe(error)}") from error
