"""Middleware: hooks around model calls, tool calls and graph nodes, with one vocabulary.

`before` hooks run first to last and `after` hooks last to first. The first outcome other than
Continue ends the stage, except that a Replace after a call is handed on to the hooks still to run.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from eventstore.codec import to_plain
from eventstore.errors import UsageError
from eventstore.messages import Message, Setup
from eventstore.runs import events as e
from eventstore.runs.graph_events import NodeOutcome
from eventstore.runs.pending import Answer, Approve, Deny, Result
from eventstore.runs.state import Run

from ..models.model import Model

if TYPE_CHECKING:
    from ..tools.tool import Tool

R = TypeVar("R")
ModelOutcome = e.ModelReplied | e.ModelFailed
ToolOutcome = e.ToolReturned | e.ToolFailed


class Continue(msgspec.Struct, frozen=True):
    """Go on as if this hook were not there. Returning None does the same."""


class Replace(msgspec.Struct, frozen=True):
    """Use this in place of the call, or of its result. For a model it is text or a Reply."""

    value: Any


class Retry(msgspec.Struct, frozen=True):
    """After a call: discard its result, and make it again in so many seconds."""

    delay: float = 0


class Fallback(msgspec.Struct, frozen=True):
    """Make the call to another model, or to the tool or node of this name."""

    to: Any
    arguments: dict[str, Any] | None = None
    reason: str = ""


class Pause(msgspec.Struct, frozen=True):
    """Wait for an answer: Approve continues, Result replaces, and Deny refuses."""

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


Outcome = Continue | Replace | Retry | Fallback | Pause | Stop | Goto | Defer


class Call(msgspec.Struct, kw_only=True):
    """What a hook is asked about."""

    id: str
    run: Run
    attempt: int
    """From 1. It counts retries and fallbacks, and not starts after a crash."""
    deps: Any = None
    timeout: float | None = None
    """A `before` hook may set this."""


class ModelCall(Call, kw_only=True):
    model: Model
    setup: Setup
    messages: Sequence[Message]
    """The loop's own list. Do not change it."""


class ToolUse(Call, kw_only=True):
    name: str
    arguments: str
    tool: "Tool | None"
    """None if the run has no such tool."""


class NodeCall(Call, kw_only=True):
    name: str
    read: Callable[[], Any]

    @property
    def input(self) -> Any:
        """A copy of what the node is given: the state, or the item that it was sent."""
        return self.read()


class Middleware:
    """Override the hooks that you need. They may be sync or async."""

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
        return type(self).__name__

    def before_model(self, call: ModelCall) -> "Decision":
        return None

    def after_model(self, call: ModelCall, result: ModelOutcome) -> "Decision":
        return None

    def before_tool(self, call: ToolUse) -> "Decision":
        return None

    def after_tool(self, call: ToolUse, result: ToolOutcome) -> "Decision":
        return None

    def before_node(self, call: NodeCall) -> "Decision":
        return None

    def after_node(self, call: NodeCall, result: NodeOutcome) -> "Decision":
        return None


Decision = Outcome | None | Awaitable[Outcome | None]
Consult = Callable[..., Awaitable[Outcome | None]]
"""Asks one middleware: (middleware, name of the hook, call, and for `after` the result)."""


def stack_of(given: Iterable[Middleware]) -> tuple[Middleware, ...]:
    stack = tuple(given) if isinstance(given, Iterable) else (None,)
    if not all(isinstance(one, Middleware) for one in stack):
        raise UsageError(
            "`middleware` takes a list of es.Middleware objects, as in [es.Retries()]."
        )
    return stack


class Verdict(NamedTuple):
    by: str
    outcome: Outcome | Deny


async def before(
    stack: Sequence[Middleware],
    hook: str,
    call: Call,
    consult: Consult,
    ask: Callable[[str, Pause], Answer | None],
) -> Verdict | None:
    """The verdict is a Pause only while nobody has answered it."""
    for one in stack:
        outcome: Any = await consult(one, hook, call)
        if isinstance(outcome, Pause):
            match ask(one.name, outcome):
                case Approve():
                    continue
                case Result(value):
                    outcome = Replace(value)
                case Deny() as denial:
                    outcome = denial
        if not (outcome is None or isinstance(outcome, Continue)):
            return Verdict(one.name, outcome)
    return None


async def after(
    stack: Sequence[Middleware],
    hook: str,
    call: Call,
    consult: Consult,
    result: R,
    replaced: Callable[[Any], R],
) -> list[Verdict]:
    """Any replacements, and then at most one other verdict."""
    verdicts = []
    for one in reversed(stack):
        outcome = await consult(one, hook, call, result)
        if outcome is None or isinstance(outcome, Continue):
            continue
        verdicts.append(Verdict(one.name, outcome))
        if not isinstance(outcome, Replace):
            break
        result = replaced(outcome.value)
    return verdicts


def as_fields(verdict: Verdict, hook: str) -> dict[str, Any]:
    """What an Intervened event says of a verdict."""
    fields: dict[str, Any] = {"stage": hook.partition("_")[0], "by": verdict.by}
    match verdict.outcome:
        case Retry() if fields["stage"] == "after":
            return fields | {"outcome": "retry"}
        case Replace(value):
            return fields | {"outcome": "replace", "value": to_plain(value)}
        case Fallback(to, _, reason):
            target = to.info.label if hasattr(to, "info") else getattr(to, "name", to)
            return fields | {"outcome": "fallback", "target": target, "reason": reason}
        case Stop(output):
            return fields | {"outcome": "stop", "value": to_plain(output)}
        case Goto(node, output):
            return fields | {"outcome": "goto", "target": node, "value": to_plain(output)}
        case Defer(kind, input) if not hook.endswith("model"):
            return fields | {"outcome": "defer", "target": kind, "value": to_plain(input)}
    raise misplaced(verdict, hook)


def from_event(event: e.Intervened) -> Outcome:
    outcomes: dict[str, Outcome] = {
        "retry": Retry(),
        "replace": Replace(event.value),
        "fallback": Fallback(event.target, reason=event.reason),
        "stop": Stop(event.value),
        "goto": Goto(event.target, event.value),
        "defer": Defer(event.target, event.value),
    }
    return outcomes[event.outcome]


def misplaced(verdict: Verdict, hook: str) -> UsageError:
    return UsageError(
        f"{verdict.by}.{hook} gave {type(verdict.outcome).__name__}, which has no meaning there. "
        "See the table of outcomes in the manual."
    )
