"""Tools: what the model is shown, and the function behind it."""

import copy
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, Unpack, overload

import msgspec

from eventstore.errors import UsageError
from eventstore.values.clock import optional_seconds
from eventstore.values.messages import ToolSchema

from . import arguments, docstrings, signatures
from .policy import DURATIONS, PolicyOptions, ToolPolicy
from .tool_context import ToolContext

Handler = Callable[..., Any]


class Tool:
    """A function that a model may call. Make one with `@es.tool` or `Tool.from_schema`.

    Calling it calls the plain function.

    A call that fails is shown to the model, and the run goes on. The `error.kind` of its
    `tool.failed` event tells whether the tool ran:

    - `not_found`, `hidden`, `invalid_arguments`, `denied`, `redirected`: No.
    - `outside_workspace`: No, unless it was its own `ctx.path` that refused.
    - `raised`, `timeout`, `cancelled`: It began.
    - `invalid_result`: Yes, but its result has no form as JSON, or is too large.
    - `task_failed`: It was deferred to a task, which failed.

    The event `tool.call_complete` keeps the id, name and arguments as the model gave them.
    """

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
        self.__doc__ = schema.description
        self.schema = schema
        self.handler = handler
        self.policy = policy
        entry = signatures.entry(handler)
        if inspect.isgeneratorfunction(entry) or inspect.isasyncgenfunction(entry):
            raise UsageError(
                f"The tool {schema.name!r} yields, and a tool has one result. Return that, "
                "and send what comes before it with ctx.progress()."
            )
        self.is_async = signatures.is_async(handler)
        self.is_unbound = signatures.is_unbound(handler)
        """It was made of a method, and can be used only as an attribute of an instance."""
        self._check = check
        self._context_names = signatures.context_names(handler)

    @classmethod
    def from_schema(
        cls,
        name: str,
        description: str,
        parameters: dict[str, Any],
        handler: Handler,
        **policy: Unpack[PolicyOptions],
    ) -> "Tool":
        """A tool whose arguments are checked against a JSON schema, then passed as keywords."""
        check = arguments.from_schema(name, parameters)
        schema = ToolSchema(name, description, msgspec.json.decode(msgspec.json.encode(parameters)))
        return cls(schema, handler, check, _policy(name, policy))

    def parse(self, text: str) -> dict[str, Any]:
        """The handler's keywords for a model's arguments, or a ValueError."""
        return self._check(arguments.parse(text))

    def bind(self, keywords: dict[str, Any], context: Callable[[], ToolContext]) -> Handler:
        """The handler with its arguments. `context` is called only if the handler takes one."""
        if not self._context_names:
            return functools.partial(self.handler, **keywords)
        contexts = dict.fromkeys(self._context_names, ctx := context())
        bound = functools.partial(self.handler, **keywords | contexts)
        return ctx._around(bound)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.handler(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        """The tool of a method is bound to its instance, as the method would be."""
        if not self.is_unbound:
            return self
        bound = copy.copy(self)
        bound.handler = self.handler.__get__(instance, owner)
        bound.is_unbound = signatures.is_unbound(bound.handler)
        return bound

    @property
    def __wrapped__(self) -> Handler:
        return self.handler

    def __repr__(self) -> str:
        return f"Tool({self.name!r})"


class ToolOptions(PolicyOptions, total=False):
    name: str | None
    description: str | None


@overload
def tool(function: Handler, /, **options: Unpack[ToolOptions]) -> Tool: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Handler], Tool]: ...
def tool(function: Handler | None = None, /, **options: Any) -> Tool | Callable[[Handler], Tool]:
    """Make a tool of a typed function, sync or async.

        @es.tool(read_only=True)
        def price(sku: str) -> int:
            "The price of one item, in cents."

    The model is shown its name, its parameters and its docstring, or else `name` and
    `description`. The other keywords are the fields of ToolPolicy.

    How a signature becomes a schema:

    - Standard types, enums, unions, dataclasses, TypedDicts, msgspec Structs and Pydantic's types,
      at any depth: The argument arrives as that type. `"3"` is taken for an `int`, and an unknown
      argument is refused.
    - `Annotated[int, Field(le=5000)]`, `annotated_types`, validators, `msgspec.Meta`: The limit is
      checked before the call, and shown if a schema can say it.
    - `limit: int = Field(10, le=50)`: The same, with the `Field`'s default, alias and description.
    - `Annotated[int, "Per cent off."]`: The parameter's description.
    - A `SecretStr`, or a type that holds one: The argument is `sensitive`.
    - A `Path`: It is kept inside the workspace.
    - A docstring in Google, NumPy or Sphinx style: The model sees all but what the function returns
      and raises.
    - A `functools.partial`: The model can neither see nor change the bound arguments.
    - `@es.tool` on a method: `stock.count` is a tool that is bound to `stock`.
    - A callable object, or a function under `functools.wraps`: It is read as the function that it
      calls.

    The schema accepts exactly what the tool does, with three exceptions:

    - The tool also takes another spelling of a right value, such as `"3"` for `3`, a timestamp for
      a `datetime`, or a `set` with an item twice.
    - The schema does not spell out the form of a text that is parsed: a `datetime`, `time`,
      `timedelta`, `Decimal`, `bytes` or URL, or a dict's key that is not a string, as in
      `dict[int, str]`. At most it names a `format`, and a `datetime` or `time` may have none, since
      JSON Schema's would demand a zone. A malformed one is refused before the call, and the model
      is told why. Give the form in the parameter's description to save that turn.
    - No schema shows what a validator or a `__post_init__` checks.

    What could not be checked is a `UsageError` when the tool is defined: a constraint of Pydantic's
    in a Struct, one of msgspec's in a type that needs Pydantic, or a parameter's type that is
    imported only under `TYPE_CHECKING`. So is a function that yields.

    A result that is not text is sent as JSON. It may hold models, a database's rows, arrays and
    iterators. An instance of SQLAlchemy's or Django's ORM is shown with all the columns and
    relations that it has loaded, and nothing more is queried. To keep a column from the model,
    `defer` it. An instance that a commit has expired has no values, and is an `invalid_result`.

    A sync tool runs in a worker thread, with your context variables.
    """
    name, description = options.pop("name", None), options.pop("description", None)

    def make(handler: Handler) -> Tool:
        if not (callable(handler) or isinstance(handler, classmethod)):
            raise UsageError(f"{handler!r} is not a function. To name a tool, use name=.")
        title = name or signatures.name_of(handler)
        text, notes = docstrings.read(signatures.docstrings(handler))
        declared = _policy(title, options)
        parameters, check, paths = arguments.from_signature(title, handler, notes, declared.paths)
        schema = ToolSchema(title, text if description is None else description, parameters)
        sensitive = tuple(dict.fromkeys([*declared.sensitive, *arguments.secret_names(parameters)]))
        whole = msgspec.structs.replace(declared, paths=paths, sensitive=sensitive)
        return Tool(schema, handler, check, whole)

    return make if function is None else make(function)


def _policy(name: str, keywords: Mapping[str, Any]) -> ToolPolicy:
    seconds = {
        one: optional_seconds(f"The {one} of {name!r}", keywords.get(one)) for one in DURATIONS
    }
    try:
        return msgspec.convert({**keywords, **seconds}, ToolPolicy)
    except msgspec.ValidationError as error:
        known = ", ".join(ToolPolicy.__struct_fields__)
        raise UsageError(f"The tool {name!r}: {error}. A policy can have {known}.") from None
