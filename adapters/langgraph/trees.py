"""LangGraph's binary values as JSON, so that redaction sees their text and their field names.

What JSON lacks is marked with `$`. Bytes stay text, which a field's name can mark as a credential.
"""

import json
import math
from typing import Any, NamedTuple

import msgspec
import ormsgpack

Packed = tuple[str, bytes]
"""A value as LangGraph's serializer gives it: a format and the data."""

_OPTIONS = ormsgpack.OPT_NON_STR_KEYS
_encode = msgspec.json.Encoder().encode
_SECRET_TYPES = ("SecretStr", "SecretBytes", "Secret")


class _Extension(NamedTuple):
    """How LangGraph packs an object: as msgpack again, mostly of [module, class, arguments]."""

    code: int
    data: bytes


def to_tree(packed: Packed) -> Any:
    format, data = packed
    if format == "msgpack":
        return _opened(_unpack(data))
    if format in ("null", "bytes", "bytearray"):
        return {"$format": format, "$data": _opened(bytes(data))}
    # We cannot look inside a pickle, so the field's name has all of it masked.
    return {"$format": format, "$secret": _opened(data)}


def to_packed(tree: Any) -> Packed:
    if isinstance(tree, dict) and "$format" in tree:
        return tree["$format"], _closed(tree.get("$data") or tree["$secret"])
    return "msgpack", _pack(tree)


def named(name: str, tree: Any) -> dict[str, Any]:
    """A value under its channel's name, which may be all that tells that it is a credential."""
    if isinstance(tree, dict) and tree.get("$format") in ("bytes", "bytearray"):
        return {"format": tree["$format"], "value": {name: tree["$data"]}}
    return {"value": {name: tree}}


def unnamed(item: dict[str, Any]) -> tuple[str, Any]:
    [(name, tree)] = item["value"].items()
    return name, {"$format": item["format"], "$data": tree} if "format" in item else tree


def _unpack(data: bytes) -> Any:
    return ormsgpack.unpackb(data, ext_hook=_Extension, option=_OPTIONS)


def _pack(tree: Any) -> bytes:
    return ormsgpack.packb(_closed(tree), option=_OPTIONS)


def _pack_object(tree: Any) -> bytes:
    """Most objects, such as messages, have no mark inside. To look is quicker than to walk."""
    try:
        if b'"$' not in _encode(tree):
            return ormsgpack.packb(tree)
    except UnicodeEncodeError:  # Marked bytes can hold lone surrogates.
        pass
    return _pack(tree)


def _opened(value: Any) -> Any:
    if isinstance(value, str):
        return f"$text {value}" if value.startswith("$") else value
    if isinstance(value, dict):
        return {_opened_key(key): _opened(item) for key, item in value.items()}
    if isinstance(value, _Extension):
        inner = _unpack(value.data)
        if isinstance(inner, list) and len(inner) == 3 and inner[1] in _SECRET_TYPES:
            return {"$object": value.code, "$secret": _opened(value.data)}
        return {"$object": value.code, "$of": _opened(inner)}
    if isinstance(value, list | tuple):
        return [_opened(item) for item in value]
    if isinstance(value, bytes):
        return f"$bytes {value.decode(errors='surrogateescape')}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"$float {value}"
    return value


def _opened_key(key: Any) -> Any:
    tree = _opened(key)
    return tree if isinstance(tree, str) else f"$key {json.dumps(tree, ensure_ascii=False)}"


def _closed(tree: Any) -> Any:
    if isinstance(tree, str):
        if not tree.startswith("$"):
            return tree
        mark, _, text = tree.partition(" ")
        return _READERS[mark](text)
    if isinstance(tree, dict):
        if "$object" in tree:
            data = _pack_object(tree["$of"]) if "$of" in tree else _closed(tree["$secret"])
            return ormsgpack.Ext(tree["$object"], data)
        return {
            _closed(key) if key[:1] == "$" else key: _closed(item) if item else item
            for key, item in tree.items()
        }
    # Tuples, because a key must be hashable. They pack as lists do.
    return tuple([_closed(item) for item in tree]) if isinstance(tree, list) else tree


_READERS: dict[str, Any] = {
    "$text": str,
    "$bytes": lambda text: text.encode(errors="surrogateescape"),
    "$float": float,
    "$key": lambda text: _closed(json.loads(text)),
}
