"""Pydantic's JSON, with bytes as marked text that redaction can read, and not as base64."""

import json
from collections.abc import Collection
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def dump(adapter: TypeAdapter[T], value: T) -> Any:
    return _marked(json.loads(adapter.dump_json(value)), adapter.dump_python(value))


def load(adapter: TypeAdapter[T], data: Any) -> T:
    return adapter.validate_python(_unmarked(data))


def _marked(dumped: Any, original: Any) -> Any:
    """`dumped` is the JSON, and `original` the same value with its bytes still as bytes."""
    if isinstance(original, bytes | bytearray):
        return f"$bytes {original.decode(errors='surrogateescape')}"
    if isinstance(dumped, str):
        return f"$text {dumped}" if dumped.startswith("$") else dumped
    if isinstance(dumped, dict):
        fields = original if isinstance(original, dict) else {}
        if len(fields) == len(dumped) and not all(isinstance(key, str) for key in fields):
            pairs = zip(dumped.items(), fields.items(), strict=True)
            return {_marked(k, key): _marked(v, value) for (k, v), (key, value) in pairs}
        return {_marked(key, key): _marked(item, fields.get(key)) for key, item in dumped.items()}
    if isinstance(dumped, list):
        alike = isinstance(original, Collection) and len(original) == len(dumped)
        return list(map(_marked, dumped, original if alike else dumped))
    return dumped


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {_unmarked(key): _unmarked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unmarked, value))
    if isinstance(value, str) and value.startswith("$"):
        mark, _, text = value.partition(" ")
        return text.encode(errors="surrogateescape") if mark == "$bytes" else text
    return value
