"""A tool's parameters: the JSON schema that the model sees, and the check of what it sends."""

import inspect
import json
import math
import typing
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

import msgspec

from eventstore.errors import UsageError

from .. import shapes

Check = Callable[[dict[str, Any]], dict[str, Any]]
"""Gives the keyword arguments for the handler, or raises ValueError with what is wrong."""

_PATH_FORMATS = ("path", "file-path", "directory-path")


def parse_json(text: str) -> Any:
    """Models write raw line breaks inside strings, which is let pass."""
    try:
        return _decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None


def parse(text: str) -> dict[str, Any]:
    """Some models send nothing for no arguments."""
    arguments = parse_json(text.strip() or "{}")
    if not isinstance(arguments, dict):
        raise ValueError("they must be a JSON object")
    return arguments


def from_signature(
    name: str, parameters: Sequence[inspect.Parameter], notes: dict[str, str]
) -> tuple[dict[str, Any], Check]:
    try:
        shape = msgspec.defstruct(
            "Arguments", map(_field, parameters), kw_only=True, forbid_unknown_fields=True
        )
        schema = shapes.schema_of(shape)
    except TypeError as error:
        raise UsageError(f"The parameters of the tool {name!r} have no schema: {error}") from None
    del schema["title"]
    for key, field in schema["properties"].items():
        if notes.get(key):
            field.setdefault("description", notes[key])
    return schema, lambda arguments: msgspec.structs.asdict(shapes.convert(arguments, shape))


def path_names(name: str, schema: dict[str, Any]) -> list[str]:
    """The parameters of a signature's schema that are a Path, or a list of them."""
    found = [key for key, field in schema["properties"].items() if _holds_path(field)]
    maps = [key for key in found if "additionalProperties" in json.dumps(schema["properties"][key])]
    if maps or _holds_path(schema.get("$defs")):
        raise UsageError(
            f"The tool {name!r} has a Path inside a class or a dict, where it would go unchecked. "
            "Make it a parameter, or make it a str and pass it through ctx.path()."
        )
    return found


def _holds_path(schema: object) -> bool:
    if isinstance(schema, dict):
        return schema.get("format") in _PATH_FORMATS or any(map(_holds_path, schema.values()))
    return isinstance(schema, list) and any(map(_holds_path, schema))


def from_schema(name: str, schema: dict[str, Any]) -> Check:
    import jsonschema  # Slow to import, and typed functions do without it.
    import referencing

    kind = jsonschema.validators.validator_for(schema)
    try:
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise UsageError(f"The schema of the tool {name!r} is wrong: {error.message}") from None
    # An empty registry, so that a `$ref` to a URL is never fetched.
    validator = kind(schema, registry=referencing.Registry())

    def check(arguments: dict[str, Any]) -> dict[str, Any]:
        if error := jsonschema.exceptions.best_match(validator.iter_errors(arguments)):
            raise ValueError(f"{error.message} - at `{error.json_path}`")
        return arguments

    return check


def typed_parameters(name: str, function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The function's parameters, with string annotations resolved."""
    try:
        return list(inspect.signature(function, eval_str=True).parameters.values())
    except NameError as error:
        raise UsageError(
            f"An annotation of the tool {name!r} cannot be resolved: {error}. "
            "Define or import that type at module level."
        ) from None


def _field(parameter: inspect.Parameter) -> tuple[str, Any, Any]:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise TypeError(f"`{parameter}` is {parameter.kind.description}, not one that has a name")
    kind = typing.Any if parameter.annotation is parameter.empty else parameter.annotation
    default = parameter.default
    if default is parameter.empty:
        return parameter.name, kind, msgspec.NODEFAULT
    if isinstance(default, list | dict | set):
        return parameter.name, kind, msgspec.field(default_factory=default.copy)
    if isinstance(default, PurePath):  # The schema cannot hold it.
        return parameter.name, kind, msgspec.field(default_factory=lambda: default)
    return parameter.name, kind, default


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a number that JSON can hold")
    return number


_decode = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite).decode
