"""Values that come back as they went in, or are refused with the name of the field.

msgspec alone would write NaN as null, write a wrongly typed field that it cannot read, and
skip a stored field that a class no longer has.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec
import msgspec.inspect

from . import limits
from .codec import dumps, loader, loads
from .errors import InvalidValue, TooLarge

T = TypeVar("T")

_SEQUENCES = (list, tuple, set, frozenset)
_SQUARE = bytes.maketrans(b"{}", b"[]")
_PLAIN = bytes(set(range(256)) - set(b'[]{}"'))
_CODEC_ERRORS = (msgspec.MsgspecError, TypeError, ValueError, OverflowError, RecursionError)


def freeze(value: T, shape: type[T]) -> str:
    """The JSON text of `value`, checked to decode to an equal value."""
    try:
        data = dumps(value)
    except _CODEC_ERRORS as error:
        _check_nesting(value)
        raise _refusal(value, _unencodable(value), str(error)) from None
    if len(data) > 2 * limits.NESTING:
        limits.check_size(type(value).__name__, len(data), limits.EVENT_BYTES)
        if not _is_shallow(data):
            _check_nesting(value)
    text = data.decode()
    try:
        again = loader(shape)(text)  # type: ignore[arg-type]
    except _CODEC_ERRORS as error:
        raise _refusal(value, "", str(error)) from None
    if again != value and (difference := _difference(value, again)):
        raise _refusal(value, *difference)
    return text


def thaw(text: str, shape: type[T]) -> T:
    """Decode stored text, or raise ValueError if the type does not hold all of it."""
    return thawer(shape)(text)  # type: ignore[no-any-return, arg-type]


@functools.lru_cache(maxsize=4096)
def thawer(shape: Any) -> Callable[[str], Any]:
    """`thaw` for one type."""
    load = loader(shape)

    def checked(text: str) -> Any:
        value = load(text)
        if path := _skipped(loads(text, object), value):
            raise ValueError(f"Object contains unknown field `${path}`")
        return value

    return checked if _skips_fields(shape) else load


def _skips_fields(shape: Any) -> bool:
    """Whether msgspec would pass over an unknown field somewhere inside this type."""
    todo: list[object] = [msgspec.inspect.type_info(shape)]
    seen: set[int] = set()
    while todo:
        info = todo.pop()
        if id(info) in seen:
            continue
        seen.add(id(info))
        if isinstance(info, msgspec.inspect.DataclassType | msgspec.inspect.TypedDictType):
            return True
        if isinstance(info, msgspec.inspect.StructType) and not info.forbid_unknown_fields:
            return True
        if isinstance(info, tuple):
            todo.extend(info)
        elif isinstance(info, msgspec.inspect.Type | msgspec.inspect.Field):
            todo.extend(msgspec.structs.astuple(info))
    return False


def _children(value: object) -> Mapping[Any, object]:
    if isinstance(value, msgspec.Struct):
        return dict(
            zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True)
        )
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return value
    return dict(enumerate(value)) if isinstance(value, _SEQUENCES) else {}


def _step(key: object) -> str:
    return f".{key}" if isinstance(key, str) else f"[{key!r}]"


def _is_shallow(data: bytes) -> bool:
    """Whether JSON is within the limit, told from its brackets, for a walk is ten times slower."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = data.translate(_SQUARE, _PLAIN).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    for _ in range(limits.NESTING):
        if len(brackets) <= 2:
            return True
        brackets = brackets.replace(b"[]", b"")  # The innermost level goes.
    return False


def _check_nesting(value: object) -> None:
    level: Iterable[object] = [value]
    for _ in range(limits.NESTING + 1):
        # By identity, so that a value which holds itself twice does not double at each level.
        level = {id(child): child for item in level for child in _children(item).values()}.values()
        if not level:
            return
    raise TooLarge(
        f"{type(value).__name__} is nested more than {limits.NESTING} levels deep. Flatten it."
    )


def _unencodable(value: object) -> str:
    for key, child in _children(value).items():
        try:
            dumps(child)
        except _CODEC_ERRORS:
            return _step(key) + _unencodable(child)
    return ""


def _difference(value: object, again: object) -> tuple[str, str] | None:
    """Where two values first differ, and how."""
    if value == again:
        return None
    # In the hour when clocks change, Python calls a time unequal to itself in another tzinfo.
    if isinstance(value, datetime) and isinstance(again, datetime) and str(value) == str(again):
        return None
    ours, theirs = _children(value), _children(again)
    if ours and type(value) is type(again) and ours.keys() == theirs.keys():
        for key, child in ours.items():
            if found := _difference(child, theirs[key]):
                return _step(key) + found[0], found[1]
        return None  # The class compares by identity, and every field came back.
    # Only the types are named, for the values may be secret.
    what = repr(value) if isinstance(value, float) else f"this {type(value).__name__}"
    return "", f"{what} would read back as a different {type(again).__name__}"


def _skipped(stored: object, value: object) -> str:
    """The path of a field that is in the stored JSON but not in the value made from it."""
    kept = _children(value)
    if isinstance(value, Mapping) and len(kept) == len(_children(stored)):
        kept = dict(zip(_children(stored), kept.values(), strict=True))  # Keys may change type.
    elif isinstance(value, set | frozenset):
        kept = dict.fromkeys(_children(stored), next(iter(value), None))  # The order is lost.
    elif isinstance(value, msgspec.Struct):
        if value.__struct_config__.array_like:
            return ""
        kept = {value.__struct_config__.tag_field: None, **kept}
    for key, child in _children(stored).items() if kept or isinstance(value, Mapping) else ():
        if key not in kept:
            return _step(key)
        if path := _skipped(child, kept[key]):
            return _step(key) + path
    return ""


def _refusal(value: object, path: str, cause: str) -> InvalidValue:
    cause, _, where = cause.partition(" - at `$")
    name = type(value).__name__ + path + where.rstrip("`")
    return InvalidValue(
        f"{name} cannot be stored exactly: {cause}. "
        "Give it a value of its declared type that JSON can hold."
    )
