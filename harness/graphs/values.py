"""A graph's values as JSON and back. They return equal, or are refused by name."""

import inspect
import typing
from collections.abc import Callable
from typing import Any

import msgspec

from eventstore.codec import loads, to_plain
from eventstore.errors import InvalidValue, TooLarge
from eventstore.exact import freeze

from .. import shapes

copy: Callable[[Any], Any] = msgspec.to_builtins
"""A deep copy of JSON data, which shares only its strings."""

_SCALARS = frozenset([str, int, float, bool, type(None)])


class Codec:
    """For one type. Of several, the first that stored data fits is its type."""

    def __init__(self, *types: Any) -> None:
        self.types = types or (Any,)
        self._is_plain = self.types[0] in (Any, object)

    def store(self, value: Any, what: str) -> Any:
        """JSON data that shares nothing with `value`. `what` names it in a refusal."""
        if self._is_plain and type(value) in (int, bool, str):
            return value
        try:
            data = value if self._is_plain else self._checked(value)
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidValue(f"{what} does not fit its type: {error}.") from None
        try:
            return loads(freeze(data, object), object)
        except InvalidValue as error:
            problem = str(error).removeprefix(type(data).__name__).partition(" Give it")[0]
            advice = "" if isinstance(error, TooLarge) else " Use JSON's types, or declare its own."
            raise type(error)(f"{what}{problem}{advice}") from None

    def load(self, data: Any) -> Any:
        """A value that shares nothing with `data`, or a ValueError."""
        if self._is_plain:
            return copy(data)
        for one in self.types[:-1]:
            try:
                return self._convert(copy(data), one)
            except ValueError:
                continue
        return self._convert(copy(data), self.types[-1])

    def _convert(self, data: Any, kind: Any) -> Any:
        return shapes.convert(data, kind)

    def _dump(self, value: Any) -> Any:
        return to_plain(value)

    def _checked(self, value: Any) -> Any:
        data = self._dump(value)
        again = self.load(data)
        if again == value:
            return data
        if data == value:  # It was given as JSON. Defaults are filled in once, here.
            whole = self._dump(again)
            if _keeps(whole, data) and self.load(whole) == again:
                return whole
        raise ValueError(
            f"this {type(value).__name__} would read back as a different {type(again).__name__}"
        )


class PydanticCodec(Codec):
    """For a field of a Pydantic model, whose type may be one that only Pydantic knows."""

    def __init__(self, *types: Any) -> None:
        from pydantic import TypeAdapter

        super().__init__(*types)
        self._adapters = {id(one): TypeAdapter(one) for one in types}

    def _convert(self, data: Any, kind: Any) -> Any:
        try:
            return self._adapters[id(kind)].validate_python(data, strict=False)
        except ValueError as error:
            raise ValueError(shapes.complaint(error)) from None

    def _dump(self, value: Any) -> Any:
        adapter = self._adapters[id(self.types[0])]
        return adapter.dump_python(value, mode="json", by_alias=True, warnings=False)


PLAIN = Codec()


class Lent(dict[str, Any]):
    """A node's own copy of the state. A key is copied when first used, so the rest cost nothing."""

    __slots__ = ("_shared",)

    def __init__(self, state: dict[str, Any]) -> None:
        super().__init__(state)
        self._shared = state

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        if type(value) not in _SCALARS and value is self._shared.get(key):
            value = self[key] = copy(value)
        return value

    def __iter__(self) -> Any:
        return super().__iter__()  # That it is overridden sends `{**state}` through __getitem__.

    def __reduce__(self) -> Any:
        return dict, (dict(self),)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`

    def setdefault(self, key: str, default: Any = None) -> Any:
        super().setdefault(key, default)
        return self[key]

    def pop(self, key: str, *default: Any) -> Any:
        self.get(key)
        return super().pop(key, *default)

    def popitem(self) -> Any:
        return dict.popitem(self._whole())

    def items(self) -> Any:
        return dict.items(self._whole())

    def values(self) -> Any:
        return dict.values(self._whole())

    def _whole(self) -> "Lent":
        for key in self:
            self.get(key)
        return self


def declared(function: Callable[..., Any], place: int | None) -> Any:
    """The type of the parameter at this place, or with None of the result. Any if it has none."""
    try:
        signature = inspect.signature(function)
        name = "return" if place is None else list(signature.parameters)[place]
        return typing.get_type_hints(function).get(name, Any)
    except (IndexError, NameError, TypeError, ValueError):  # A builtin, or a name out of reach.
        return Any


def _keeps(whole: Any, given: Any) -> bool:
    """Whether all that was given is there. Text may be respelled, as a date is."""
    if isinstance(given, dict) and isinstance(whole, dict):
        return all(key in whole and _keeps(whole[key], value) for key, value in given.items())
    if isinstance(given, list) and isinstance(whole, list):
        in_order = len(whole) == len(given) and all(map(_keeps, whole, given))
        return in_order or sorted(map(repr, whole)) == sorted(map(repr, given))  # A set has none.
    return whole == given or (isinstance(whole, str) and isinstance(given, str))
