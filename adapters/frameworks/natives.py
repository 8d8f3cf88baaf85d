"""A framework's values as JSON, from which a replay or a resume makes them again.

Pydantic models, dataclasses and exceptions are stored field by field, so redaction sees their
names. They are made again without calling their code, and only if the program has imported their
class. Any other object comes back as one that prints the same.
"""

import base64
import dataclasses
import math
import sys
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cache, reduce
from pathlib import PurePath
from typing import Any, cast, get_args
from uuid import UUID

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError
from pydantic_core.core_schema import ErrorType

_DEPTH = 40
_SCALARS = (date, time, timedelta, Decimal, Enum, PurePath, UUID)
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def pack(value: Any, above: tuple[int, ...] = ()) -> Any:
    """`above` has the ids of the values that hold this one, which may refer back to them."""
    kind: Any = type(value)
    if value is None or kind in (str, bool, int) or (kind is float and math.isfinite(value)):
        return value
    if len(above) >= _DEPTH or id(value) in above:
        return "..."
    above = (*above, id(value))
    if isinstance(value, _SCALARS):
        return _scalar(value)
    if isinstance(value, list):
        return [pack(one, above) for one in value]
    if isinstance(value, dict):
        if "$" not in value and all(type(key) is str for key in value):
            return {key: pack(one, above) for key, one in value.items()}
        return {"$": "dict", "of": [[pack(k, above), pack(v, above)] for k, v in value.items()]}
    if kind in (tuple, set, frozenset):
        return {"$": kind.__name__, "of": [pack(one, above) for one in value]}
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes | bytearray):
        return {"$": "bytes", "of": base64.b64encode(value).decode()}
    if kind is float:
        return {"$": "float", "of": str(value)}
    if (fields := _fields(value)) is None:
        return {"$": "other"} | _printed(value)
    packed = {"$": "object", "class": _name(kind), "of": pack(fields, above)}
    if isinstance(value, BaseException):
        return packed | {"$": "error", "str": _printed(value)["str"]}
    return packed | _printed(value) if "<locals>" in kind.__qualname__ else packed


def _scalar(value: Any) -> dict[str, Any]:
    """A subclass that Pydantic does not know, such as pandas' `Timestamp`, goes as its base."""
    bases: Any = [one for one in type(value).__mro__ if issubclass(one, _SCALARS)]
    for kind in bases:
        with suppress(Exception):
            plain = _adapter(kind).dump_python(value, mode="json", warnings="error")
            return {"$": "scalar", "class": _name(kind), "of": plain}
    return {"$": "other"} | _printed(value)


def _printed(value: Any) -> dict[str, str]:
    """A tool has had its effect by now, so a value that cannot be printed must not fail it."""
    try:
        return {"str": str(value), "repr": repr(value)}
    except Exception:
        return dict.fromkeys(("str", "repr"), f"<{type(value).__name__}>")


def unpack(data: Any) -> Any:
    """The value that `pack` was given, or one that stands in for it."""
    if isinstance(data, list):
        return [unpack(one) for one in data]
    if not isinstance(data, dict):
        return data
    if "$" not in data:
        return {key: unpack(one) for key, one in data.items()}
    inner, kind = unpack(data.get("of")), _imported(data.get("class", ""))
    match data["$"]:
        case "dict":
            return dict(inner)
        case "bytes":
            return base64.b64decode(inner)
        case "float":
            return float(inner)
        case "scalar":
            is_known = kind and issubclass(kind, _SCALARS)
            return _adapter(kind).validate_python(inner) if is_known else inner
        case "error":
            return _error(kind, inner, data["str"])
        case "object":
            return _object(kind, inner, data)
        case "other":
            return _Printable(data)
    return _COLLECTIONS[data["$"]](inner)


class _Printable:
    def __init__(self, data: dict[str, Any]) -> None:
        self._str, self._repr = str(data.get("str")), str(data.get("repr"))

    def __str__(self) -> str:
        return self._str

    def __repr__(self) -> str:
        return self._repr


class _PrintableFields(_Printable, dict[str, Any]):
    """The fields of an object whose class is not at hand."""


def _fields(value: Any) -> dict[str, Any] | None:
    """Those that differ from their defaults. It is None for an object of another kind."""
    if isinstance(value, BaseModel):
        declared, given = type(value).model_fields, value.model_fields_set
        return {
            name: one
            for name, one in value
            if name not in declared
            or not (
                declared[name].exclude
                or (name not in given and _is_default(one, declared[name].default))
            )
        }
    if isinstance(value, ValidationError):  # It keeps its state in C.
        hides = "input_value=" not in str(value)
        errors = value.errors(include_url=False, include_input=not hides)
        return {"title": value.title, "errors": errors, "hides_input": hides}
    if isinstance(value, BaseException):
        # Others, such as a vendor's error's request, can have credentials in their text.
        kept = {k: v for k, v in vars(value).items() if _is_data(v) and not k.startswith("__")}
        return kept | {"args": value.args}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        found = [(one, getattr(value, one.name, None)) for one in dataclasses.fields(value)]
        return {one.name: got for one, got in found if not _is_default(got, one.default)}
    return None


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (type(value) is type(default) in (str, int) and value == default)


def _is_data(value: Any) -> bool:
    return isinstance(value, str | int | float | list | dict | None) or dataclasses.is_dataclass(
        value
    )


def _object(kind: Any, fields: dict[str, Any], data: dict[str, Any]) -> Any:
    if kind and issubclass(kind, BaseModel):
        return kind.model_construct(**fields)
    if not (kind and dataclasses.is_dataclass(kind)):
        printable = _PrintableFields(data)
        printable.update(fields)
        return printable if "str" in data else fields
    made: Any = object.__new__(cast(type, kind))
    for one in dataclasses.fields(kind):
        make = one.default_factory
        default = one.default if make is dataclasses.MISSING else make()
        object.__setattr__(made, one.name, fields.get(one.name, default))
    return made


def _error(kind: Any, fields: dict[str, Any], text: str) -> BaseException:
    if not (kind and issubclass(kind, Exception)):
        return RuntimeError(text)
    try:
        if kind is ValidationError:
            return _validation_error(**fields)
        if issubclass(kind, UnicodeError) and kind.__module__ == "builtins":
            return kind(*fields["args"])  # type: ignore[no-any-return]
        made: BaseException = kind.__new__(kind)
        for name, value in fields.items():
            object.__setattr__(made, name, value)
        if str(made) == text:
            return made
        return kind(text)  # type: ignore[no-any-return]
    except (TypeError, AttributeError):  # It keeps its state in C.
        return RuntimeError(text)


def _validation_error(title: str, errors: list[Any], hides_input: bool) -> ValidationError:
    for one in errors:
        one.setdefault("input", None)
        if one["type"] not in get_args(ErrorType):
            one["type"] = PydanticCustomError(one["type"], one["msg"])
    return ValidationError.from_exception_data(title, errors, hide_input=hides_input)


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _imported(name: str) -> Any:
    module, _, path = name.partition(":")
    found = reduce(
        lambda at, part: getattr(at, part, None), path.split("."), sys.modules.get(module)
    )
    return found if isinstance(found, type) else None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
