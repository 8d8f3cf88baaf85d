"""Middleware: hooks around model calls, tool calls and graph nodes, and what they may return."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any, NoReturn

import msgspec

from eventstore.errors import UsageError
from eventstore.runs import events as e
from eventstore.runs.graph_events import NodeOutcome
from eventstore.runs.state import Run
from eventstore.values.clock import Duration
from eventstore.values.messages import Message, Setup

from ..models.model import Model
from ..tools.tool import Tool


class Continue(msgspec.Struct, frozen=True):
    """Go on as if this hook were not there. Returning None does the same."""


class Replace(msgspec.Struct, frozen=True):
    """Use this value in place of the call, or of its result. For a model it is text or a Reply."""

    value: Any


class Retry(msgspec.Struct, frozen=True):
    """After a call: discard its result, and make the call again after `delay`.

    A tool that is not safe to repeat first waits for approval. Before a call, it is an error.
    """

    delay: Duration = 0


class Fallback(msgspec.Struct, frozen=True):
    """Make the call to another model, or to the tool or node of this name."""

    to: Any
    arguments: dict[str, Any] | None = None
    reason: str = ""


class Pause(msgspec.Struct, frozen=True):
    """Wait for a person's answer: Approve continues, Result replaces, and Deny refuses."""

    reason: str = ""
    payload: Any = None


class Stop(msgspec.Struct, frozen=True):
    """Complete the run with this output."""

    output: Any = None


class Goto(msgspec.Struct, frozen=True):
    """Go to a node of the graph. An agent that is a node completes with `output` first."""

    node: str
    output: Any = None


class Defer(msgspec.Struct, frozen=True):
    """Spawn a task in place of a tool or node, and take its result. The run pauses meanwhile."""

    kind: str
    input: Any = None
    id: str | None = None
    """The task's id, for whoever is to answer it. By default it is made of the call's."""
    timeout: Duration | None = None
    attempts: int = 1


Outcome = Continue | Replace | Retry | Fallback | Pause | Stop | Goto | Defer
Decision = Outcome | None | Awaitable[Outcome | None]
"""What a hook returns."""
ModelOutcome = e.ModelReplied | e.ModelFailed
ToolOutcome = e.ToolReturned | e.ToolFailed


class Call(msgspec.Struct, kw_only=True):
    """What every hook is told about the call. A hook may set only its `timeout`."""

    id: str
    run: Run
    attempt: int
    """From 1. It counts retries and fallbacks, and not restarts after a crash."""
    deps: Any = None
    timeout: float | None = None
    """Seconds for this attempt. A `before` hook may set it."""

    def __repr__(self) -> str:
        """Hooks log their calls, and the deps and the messages may hold credentials."""
        return f"<{type(self).__name__} {self.id} of run {self.run.id!r}, attempt {self.attempt}>"


def _refuse_change(*_: object, **__: object) -> NoReturn:
    raise UsageError(
        "A hook cannot change the messages, for the record would not have what the model was sent. "
        "Return an es.Trim from a context hook, or add a message with runs.steer."
    )


class ReadOnlyMessages(list[Message]):
    """The messages as a hook gets them."""

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse_change
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # A copy is the hook's own to change.


class ModelCall(Call, kw_only=True):
    """The `call` of `before_model` and `after_model`."""

    model: Model
    setup: Setup
    messages: Sequence[Message]
    """What the model is sent. A hook that tries to change it fails the run."""


class ToolUse(Call, kw_only=True):
    """The `call` of `before_tool` and `after_tool`."""

    name: str
    arguments: str
    """JSON text, as the model wrote it or middleware repaired it."""
    tool: Tool | None
    """None if the run has no such tool."""


class NodeCall(Call, kw_only=True):
    """The `call` of `before_node` and `after_node`."""

    name: str
    read: Callable[[], Any]

    @property
    def input(self) -> Any:
        """A copy of what the node is given: the state, or the item that it was sent."""
        return self.read()


class Middleware:
    """Hooks around each model call, tool call and node. Override those you need, sync or async.

        class ReviewRefunds(es.Middleware):
            def before_tool(self, call: es.ToolUse) -> es.Pause | None:
                return es.Pause("A refund.") if call.name == "refund" else None

        agent = es.Agent("desk", model=model, tools=[refund], middleware=[ReviewRefunds()])

    A hook returns None to go on, or an outcome such as `Replace`, `Retry`, `Pause` or `Stop`.

    A hook that raises fails the run. A model's or a tool's `result` is its event: it has `reply`,
    `usage` and `cost`, or `result`, and an `error` only if the call failed. A node's has `update`
    or `error`. So `getattr(result, "error", None)` tells success from failure in any hook.

    Hooks are asked in this order:

    1. `before` hooks run first to last, and `after` hooks last to first.
    2. The first outcome other than `Continue` ends the stage, with the exceptions below.
    3. A `Replace` after a call is handed on to the hooks still to run.
    4. After a `Fallback` before a model call, the later hooks still run. Before a tool call or a
       node, all run again, and a `Fallback` to where the call goes already counts as `Continue`.
       After a `Defer` before a call the later hooks still run too, and the task is spawned only if
       none of them objects.
    5. A reply that a `before_model` hook gave goes through the `after_model` hooks. A result that a
       `before_tool` hook gave does not go through `after_tool`. That of a task does.
    6. A tool's exposure, arguments, paths and approval are checked after the `before` hooks, so no
       repair and no `Defer` gets past them. Its policy's `retries` are used up before any `after`
       hook is asked.
    7. No hook is asked about a call that a person has denied, or has given a result for.
    8. A tool call that is deferred counts towards limits and budgets, and pays its tool's `fee`.
       The `id`, `timeout` and `attempts` are its task's. An `id` that another call has used fails
       this one.

    Nothing gets past an `after` hook that raises or is cut short:

    - A reply then counts as interrupted. If the run goes on, the model is called again.
    - A tool's result stays in the journal. The run's next owner asks the hooks about it, so after a
      crash or a shutdown `after_tool` may see a result twice. If the owner ends the run first, the
      result is withheld from the conversation.

    For a node, its own retries come first, and the outcomes mean:

    - `Replace(update)`: In place of the node, or of its update.
    - `Retry(delay)`, `Fallback(node)`: Runs it again, or another node's code, with steps and
      children of its own. The edges stay.
    - `Goto(node)`: Leads there, in place of its edges. An agent's middleware can do this too.
    - `Pause(reason)`: `Approve` goes on, `Result` replaces, and `Deny` fails the run.
    - `Defer(kind, input)`: A task's result is the update. The run pauses meanwhile.
    - `Stop(output)`: Completes the run with this output.

    For a key with a reducer, a node's update may hold an `Overwrite` or `Updates`.
    """

    replayable = True
    """Whether a replay asks it again. Set it to False if it keeps state or reaches outside."""

    def __init_subclass__(cls) -> None:
        """A guard whose hook is misspelt would let everything through."""
        hooks = [name for name in vars(Middleware) if name.startswith(("before_", "after_"))]
        for name, value in vars(cls).items():
            is_public = callable(value) and not name.startswith("_") and name not in hooks
            if is_public and get_close_matches(name, hooks, 1, 0.8):
                raise UsageError(f"{cls.__name__}.{name} is no hook. They are {', '.join(hooks)}.")

    @property
    def name(self) -> str:
        """The name under which its decisions are recorded."""
        return type(self).__name__

    def before_model(self, call: ModelCall) -> Decision:
        """Called before each request to a model."""

    def after_model(self, call: ModelCall, result: ModelOutcome) -> Decision:
        """Called with the model's reply or failure, before anything acts on it."""

    def before_tool(self, call: ToolUse) -> Decision:
        """Called before a tool call's arguments, paths and approval are checked."""

    def after_tool(self, call: ToolUse, result: ToolOutcome) -> Decision:
        """Called with the tool's result or failure, before the model sees it."""

    def before_node(self, call: NodeCall) -> Decision:
        """Called before each call of a graph's node."""

    def after_node(self, call: NodeCall, result: NodeOutcome) -> Decision:
        """Called with the node's update or failure, before it is merged into the state."""


def check_middleware(given: Iterable[Middleware]) -> tuple[Middleware, ...]:
    listed = tuple(given) if isinstance(given, Iterable) else (None,)
    if not all(isinstance(one, Middleware) for one in listed):
        raise UsageError(
            "`middleware` takes a list of es.Middleware objects, as in [es.Retries()]."
        )
    return listed
