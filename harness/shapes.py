"""Types as JSON schemas, and plain data as those types.

msgspec handles dataclasses, Structs and the standard types. A Pydantic model, at any depth, is
asked for its own schema and does its own checking.
"""

from pathlib import PurePath
from typing import Any

import msgspec


def schema_of(shape: Any) -> dict[str, Any]:
    """With the outermost class written in place, as vendors require."""
    definitions: dict[str, Any] = {}

    def of_model(kind: Any) -> dict[str, Any]:
        if _is_path(kind):
            return {"type": "string", "format": "path"}
        if not hasattr(kind, "model_json_schema"):
            raise NotImplementedError
        schema: dict[str, Any] = kind.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        return schema

    schema = msgspec.json.schema(shape, schema_hook=of_model)
    definitions |= schema.pop("$defs", {})
    if reference := schema.get("$ref"):
        name = reference.rpartition("/")[2]
        is_recursive = reference.encode() + b'"' in msgspec.json.encode(definitions)
        schema = dict(definitions[name]) if is_recursive else definitions.pop(name)
    whole = {**schema, "$defs": definitions} if definitions else schema
    return msgspec.json.decode(msgspec.json.encode(whole))  # type: ignore[no-any-return]


def convert(data: object, shape: Any) -> Any:
    """Raises ValueError. It is not strict, for models often write 3 as "3"."""
    return msgspec.convert(data, shape, strict=False, str_keys=True, dec_hook=_to_model)


def complaint(error: Exception) -> str:
    """Pydantic's own text would quote the input, and add a link."""
    if not hasattr(error, "errors"):
        return str(error)
    return "; ".join(
        f"{'.'.join(map(str, one['loc']))}: {one['msg']}".removeprefix(": ")
        for one in error.errors()
    )


def _is_path(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, PurePath)


def _to_model(kind: Any, data: object) -> Any:
    if _is_path(kind):
        return kind(data)
    if not hasattr(kind, "model_validate"):
        raise NotImplementedError
    try:
        return kind.model_validate(data)
    except ValueError as error:
        raise ValueError(complaint(error)) from None
