"""Tools: what the model is shown, and the function behind it."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, overload

import docstring_parser
import msgspec

from eventstore.errors import UsageError
from eventstore.messages import ToolSchema

from . import arguments
from .context import ToolContext
from .policy import ToolPolicy

Handler = Callable[..., Any]


class Tool:
    """Make one with `@es.tool` or `Tool.from_schema`. Calling it calls the plain function."""

    def __init__(
        self, schema: ToolSchema, handler: Handler, check: arguments.Check, policy: ToolPolicy
    ) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", schema.name):
            raise UsageError(
                f"Providers refuse the tool name {schema.name!r}. "
                "Use up to 64 ASCII letters, digits, _ and -."
            )
        properties = schema.parameters.get("properties")
        for name in (*policy.paths, *policy.sensitive):
            if properties is not None and name not in properties:
                raise UsageError(f"The policy of {schema.name!r} names {name!r}, which it lacks.")
        self.name = schema.name
        self.schema = schema
        self.handler = handler
        self.policy = policy
        self.is_async = inspect.iscoroutinefunction(handler)
        self._check = check
        self._context_names = [one.name for one in _parameters(handler) if _is_context(one)]

    @classmethod
    def from_schema(
        cls,
        name: str,
        description: str,
        parameters: dict[str, Any],
        handler: Handler,
        **policy: Any,
    ) -> "Tool":
        """A tool whose arguments are checked against a JSON schema, then passed as keywords."""
        check = arguments.from_schema(name, parameters)
        schema = ToolSchema(name, description, msgspec.json.decode(msgspec.json.encode(parameters)))
        return cls(schema, handler, check, _policy(name, policy))

    def parse(self, text: str) -> dict[str, Any]:
        """The handler's keywords for a model's arguments, or a ValueError."""
        return self._check(arguments.parse(text))

    def bind(self, keywords: dict[str, Any], context: Callable[[], ToolContext]) -> Handler:
        return functools.partial(
            self.handler, **keywords | {name: context() for name in self._context_names}
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.handler(*args, **kwargs)

    def __repr__(self) -> str:
        return f"Tool({self.name!r})"


@overload
def tool(function: Handler, /, **options: Any) -> Tool: ...
@overload
def tool(
    *, name: str | None = None, description: str | None = None, **policy: Any
) -> Callable[[Handler], Tool]: ...
def tool(
    function: Handler | None = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    **policy: Any,
) -> Tool | Callable[[Handler], Tool]:
    """Make a tool of a typed function, sync or async. The other keywords are ToolPolicy's."""

    def make(handler: Handler) -> Tool:
        title = name or getattr(handler, "__name__", "")
        doc = docstring_parser.parse(inspect.getdoc(handler) or "")
        parameters, check = arguments.from_signature(
            title,
            [one for one in arguments.typed_parameters(title, handler) if not _is_context(one)],
            {note.arg_name: note.description or "" for note in doc.params},
        )
        text = (doc.description or "").strip() if description is None else description
        declared = _policy(title, policy)
        paths = tuple(dict.fromkeys([*declared.paths, *arguments.path_names(title, parameters)]))
        schema = ToolSchema(title, text, parameters)
        return Tool(schema, handler, check, msgspec.structs.replace(declared, paths=paths))

    return make(function) if function else make


def _policy(name: str, keywords: dict[str, Any]) -> ToolPolicy:
    try:
        return msgspec.convert(keywords, ToolPolicy)
    except msgspec.ValidationError as error:
        known = ", ".join(ToolPolicy.__struct_fields__)
        raise UsageError(f"The tool {name!r}: {error}. A policy can have {known}.") from None


def _parameters(handler: Handler) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(handler).parameters.values())
    except ValueError:  # Some built-in functions have no signature.
        return []


def _is_context(parameter: inspect.Parameter) -> bool:
    written = parameter.annotation
    return written is ToolContext or (isinstance(written, str) and written.endswith("ToolContext"))
