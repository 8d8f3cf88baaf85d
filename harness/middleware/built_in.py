"""Built-in middleware that keeps no state: retries, timeouts and early exit."""

import random
from collections.abc import Callable, Iterable
from typing import Any

from eventstore.errors import InvalidValue
from eventstore.limits import check_count
from eventstore.runs import events as e
from eventstore.runs.graph_events import NodeOutcome
from eventstore.values.clock import Duration, doubled, optional_seconds, seconds

from .. import concurrency
from ..models.model import names
from ..tools import arguments
from ..tools.policy import is_worth_retrying
from . import hooks as m
from .requests import request_of
from .routing import is_temporary


class Retries(m.Middleware):
    """Makes a call up to `attempts` times, where that can help and is safe.

    A tool's policy says whether it is safe to repeat. A node has none, so name those that are.
    The wait begins at `delay` seconds and doubles, up to `longest`.

    It repeats a model call after a broken connection or reply, a timeout, or the status 408, 409,
    429 or 5xx. A provider's own `max_retries` come first, within each attempt. It repeats a tool
    that raised or timed out. Put it after a `FallbackChain`, and each model gets its attempts
    before the next is tried.
    """

    def __init__(
        self,
        attempts: int = 3,
        *,
        delay: Duration = 0.5,
        longest: Duration = 30,
        nodes: Iterable[str] = (),
    ) -> None:
        self._attempts = check_count("attempts", attempts, least=1)
        self._delay = seconds("delay", delay, may_be_zero=True)
        self._longest = seconds("longest", longest, may_be_zero=True)
        self._nodes = names("nodes", nodes)

    def after_model(self, call: m.ModelCall, result: m.ModelOutcome) -> m.Retry | None:
        if isinstance(result, e.ModelFailed) and is_temporary(result.error):
            # A model that was fallen back to gets attempts of its own.
            return self._again(1 + sum(one is call.model for one in request_of(call).tried))
        return None

    def after_tool(self, call: m.ToolUse, result: m.ToolOutcome) -> m.Retry | None:
        is_safe = call.tool is not None and call.tool.policy.repeatable
        return self._again(call.attempt) if is_safe and is_worth_retrying(result) else None

    def after_node(self, call: m.NodeCall, result: NodeOutcome) -> m.Retry | None:
        is_safe = call.name in self._nodes
        return self._again(call.attempt) if is_safe and is_worth_retrying(result) else None

    def _again(self, made: int) -> m.Retry | None:
        if made >= self._attempts:
            return None
        wait = doubled(self._delay, made - 1, self._longest)
        return m.Retry(wait * random.uniform(0.75, 1))  # Jitter spreads out a burst.


class Timeouts(m.Middleware):
    """The seconds that each attempt at a call may take, unless it has a timeout of its own.

    Tools that run sub-agents are exempt.
    """

    def __init__(
        self,
        *,
        model: Duration | None = None,
        tool: Duration | None = None,
        node: Duration | None = None,
    ) -> None:
        self._model = optional_seconds("The model's timeout", model)
        self._tool = optional_seconds("The tool's timeout", tool)
        self._node = optional_seconds("The node's timeout", node)

    def before_model(self, call: m.ModelCall) -> None:
        call.timeout = call.timeout or self._model

    def before_tool(self, call: m.ToolUse) -> None:
        if not (call.tool and call.tool.policy.delegates):  # A sub-agent is many calls.
            call.timeout = call.timeout or self._tool

    def before_node(self, call: m.NodeCall) -> None:
        call.timeout = call.timeout or self._node


class EarlyExit(m.Middleware):
    """Completes the run once one of the tools or nodes named in `after` has succeeded.

    `payload(call, result)` gives the output, or None to go on. With no names, it is asked about
    every call that succeeds, the model's too.

    By default the output has the tool's name, arguments and result, as `tool`, `arguments` and
    `result`, or the node's name.
    """

    def __init__(
        self, after: Iterable[str] = (), *, payload: Callable[[Any, Any], Any] | None = None
    ) -> None:
        self._names = names("after", after)
        if not (self._names or payload):
            raise InvalidValue('Say when to exit: EarlyExit(["submit"]), or payload=a function.')
        self._payload = payload or _described

    async def _decide(self, call: Any, result: Any) -> m.Stop | None:
        """Stop the run, if this call is the one that ends it."""
        is_ours = not self._names or getattr(call, "name", None) in self._names
        if not is_ours or getattr(result, "error", None):
            return None
        output = await concurrency.call(self._payload, call, result)
        return None if output is None else m.Stop(output)

    after_model = after_tool = after_node = _decide


def _described(call: Any, result: Any) -> dict[str, Any]:
    if not isinstance(call, m.ToolUse):
        return {"node": call.name}
    given = arguments.parse(call.arguments)
    return {"tool": call.name, "arguments": given, "result": result.result}
