"""A graph's state: its keys, their types and their reducers."""

import dataclasses
import operator
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, NotRequired, Required

import msgspec

from eventstore.errors import InvalidValue, UsageError

from ..shapes import complaint
from .values import PLAIN, Codec, Lent, PydanticCodec, declared

Reducer = Callable[[Any, Any], Any]

_ADDS = (operator.add, operator.iadd, operator.concat)


class StateType:
    def __init__(self, kind: Any, reducers: Mapping[str, Reducer]) -> None:
        self.kind = kind
        self.reducers = dict(reducers)
        self._is_model = hasattr(kind, "model_fields")
        self._is_dict = kind is None or hasattr(kind, "__required_keys__")
        hints = {} if kind is None else self._hints()
        self._bare = {key: _bare(hint) for key, hint in hints.items()}
        for key, hint in hints.items():
            for extra in getattr(hint, "__metadata__", ()):
                if callable(extra) and not isinstance(extra, type):
                    self.reducers.setdefault(key, extra)
        codec = PydanticCodec if self._is_model else Codec
        self.fields = {key: codec(hint) for key, hint in hints.items()}
        for key, reducer in self.reducers.items():
            self._field(key)
            if not callable(reducer):
                raise UsageError(f"The reducer of {key!r} must be a function of (old, update).")
        self.added = tuple(key for key in self.reducers if self._is_added(key))
        self.reduced = tuple(key for key in self.reducers if key not in self.added)
        self._updates = {key: codec(*self._update_types(key)) for key in self.reducers}

    def has(self, key: str) -> bool:
        return self.kind is None or key in self.fields

    def store(self, values: Any, what: str, *, as_update: bool = False) -> dict[str, Any]:
        """Some keys, or a whole state, as JSON."""
        if not self._is_dict and isinstance(values, self.kind):
            values = {key: getattr(values, key) for key in self.fields}
        if not isinstance(values, (dict, Mapping)):  # A dict is far quicker to tell.
            raise InvalidValue(f"{what} must be a dict of the state's keys, not {_a(values)}.")
        codecs = self._updates if as_update else {}
        return {
            key: (codecs.get(key) or self._field(key)).store(value, f"{what}'s {key}")
            for key, value in values.items()
        }

    def load(self, state: dict[str, Any]) -> Any:
        """The state as a node gets it. Nothing that is done to that reaches `state`."""
        if self.kind is None:
            return Lent(state)
        values = {key: self.load_key(key, data) for key, data in state.items()}
        try:
            if self._is_model:
                names = {key: one.alias or key for key, one in self.kind.model_fields.items()}
                return self.kind(**{names[key]: value for key, value in values.items()})
            return self.kind(**values)
        except (TypeError, ValueError) as error:
            message = f"The state is no {self.kind.__name__}: {complaint(error)}."
            raise InvalidValue(message) from None

    def load_key(self, key: str, data: Any) -> Any:
        codec = self._field(key)
        try:
            return codec.load(data)
        except ValueError as error:
            raise InvalidValue(f"The state's {key} does not fit its type: {error}.") from None

    def load_updates(self, key: str, updates: Iterable[Any]) -> Iterator[Any]:
        return map(self._updates[key].load, updates)

    def filled(self, state: dict[str, Any]) -> dict[str, Any]:
        """With its defaults, which are made once so that every process sees the same."""
        return state if self._is_dict else self.store(self.load(state), "The state")

    def reduce(self, key: str, state: dict[str, Any], updates: Iterable[Any]) -> Any:
        """The key's value after these updates. With no value yet, it begins as the first."""
        values = self.load_updates(key, updates)
        kind = self._origin(key)
        if key in state:
            value = self.load_key(key, state[key])
        else:
            value = kind() if kind in (list, dict, set) else next(values)
        for update in values:
            value = self.reducers[key](value, update)
        return self._field(key).store(value, f"The reduced {key}")

    def _field(self, key: str) -> Codec:
        if not isinstance(key, str):
            raise InvalidValue(f"The state's keys are text, and {key!r} is not.")
        if not self.has(key):
            raise InvalidValue(
                f"{self.kind.__name__} has no field {key!r}. It has {', '.join(self.fields)}."
            )
        return self.fields.get(key, PLAIN)

    def _hints(self) -> dict[str, Any]:
        kind = self.kind
        if self._is_model:
            return {key: one.rebuild_annotation() for key, one in kind.model_fields.items()}
        if dataclasses.is_dataclass(kind):
            keys = [one.name for one in dataclasses.fields(kind) if one.init]
        elif isinstance(kind, msgspec.StructMeta):
            keys = list(kind.__struct_fields__)
        elif self._is_dict:
            keys = list(kind.__annotations__)
        else:
            raise UsageError("`state` is a dataclass, Struct, TypedDict or Pydantic model class.")
        hints = typing.get_type_hints(kind, include_extras=True)
        return {key: _unwrapped(hints[key], Required, NotRequired) for key in keys}

    def _origin(self, key: str) -> Any:
        bare = self._bare.get(key, Any)
        return typing.get_origin(bare) or bare

    def _is_added(self, key: str) -> bool:
        """Whether `+` on its JSON is `+` on its values, as it is not for a Decimal."""
        return self.reducers[key] in _ADDS and self._origin(key) in (Any, list, str, int, float)

    def _update_types(self, key: str) -> tuple[Any, ...]:
        """What the reducer says that it takes; else the key's type, or one of its items."""
        bare = self._bare.get(key, Any)
        if key in self.added:
            return (bare,)
        if (said := declared(self.reducers[key], 1)) not in (Any, list, dict):
            return (said,)
        items = typing.get_args(bare) if self._origin(key) in (list, set) else ()
        return (bare, *items, Any)


def _bare(hint: Any) -> Any:
    return _unwrapped(hint, Annotated)


def _unwrapped(hint: Any, *wrappers: Any) -> Any:
    return typing.get_args(hint)[0] if typing.get_origin(hint) in wrappers else hint


def _a(value: object) -> str:
    return "None" if value is None else f"a {type(value).__name__}"
