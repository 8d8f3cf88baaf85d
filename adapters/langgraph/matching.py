"""Which of a store's items pass a filter, and which namespaces fit a pattern."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from langgraph.store.base import MatchCondition

from eventstore.errors import InvalidValue

Test = Callable[[Any], bool]

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def value_test(filter: Mapping[str, Any]) -> Test:
    """Whether a dict has these fields. A bad filter is refused now, even if nothing is stored."""
    if not isinstance(filter, Mapping):
        raise InvalidValue(f"A filter is a dict of fields, not a {type(filter).__name__}.")
    tests = {name: _field_test(wanted) for name, wanted in filter.items()}
    return lambda value: (
        isinstance(value, dict) and all(test(value.get(name)) for name, test in tests.items())
    )


def namespace_test(condition: MatchCondition) -> Test:
    """Whether a namespace begins or ends with a path, in which `*` stands for any one part."""
    if condition.match_type not in ("prefix", "suffix"):
        raise InvalidValue(f"A match is of a 'prefix' or a 'suffix', not {condition.match_type!r}.")
    step, path = 1 if condition.match_type == "prefix" else -1, condition.path
    return lambda namespace: (
        len(namespace) >= len(path)
        and all(
            wanted in ("*", part)
            for wanted, part in zip(path[::step], namespace[::step], strict=False)
        )
    )


def _field_test(wanted: Any) -> Test:
    if isinstance(wanted, dict) and any(str(name).startswith("$") for name in wanted):
        tests = [_comparison(name, operand) for name, operand in wanted.items()]
        return lambda value: all(test(value) for test in tests)
    if isinstance(wanted, dict):
        return value_test(wanted)
    if isinstance(wanted, list | tuple):
        tests = list(map(_field_test, wanted))
        return lambda value: (
            isinstance(value, list)
            and len(value) == len(tests)
            and all(map(operator.call, tests, value))
        )
    return partial(operator.eq, wanted)


def _comparison(name: str, operand: Any) -> Test:
    if name in _EQUALITIES:
        return partial(_EQUALITIES[name], operand)
    if name not in _ORDERS:
        raise InvalidValue(
            f"A filter has no operator {name!r}. Use {', '.join([*_EQUALITIES, *_ORDERS])}."
        )

    def in_order(value: Any) -> bool:
        try:
            return bool(_ORDERS[name](_number_or_same(value), bound))
        except TypeError:  # The field is missing, or of another kind. SQL passes over those too.
            return False

    bound = _number_or_same(operand)
    return in_order


def _number_or_same(value: Any) -> Any:
    """LangGraph's stores order "10" after "9"."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value
