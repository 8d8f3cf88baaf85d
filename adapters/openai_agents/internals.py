"""What the Agents SDK's hooks are not told: of an agent that runs as a tool, and of a tool's error.

All that we change in the SDK is here. It has no effect outside a recorded run.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol

from agents import Agent, Tool
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner
from agents.tool_context import ToolContext


class Listener(Protocol):
    def agent_called(self, call: ToolContext[Any], agent: Agent[Any], options: Any) -> "Listener":
        """It may change `options`. It gives the listener of that agent's run."""

    def tool_raised(self, key: str, error: Exception) -> None: ...


_listener = ContextVar[Listener | None]("the listener of the current run", default=None)


@contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    """For the run that starts inside the block."""
    if not isinstance(runner := get_default_agent_runner(), _TellingRunner):
        set_default_agent_runner(_TellingRunner(runner))
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tell_of_errors(tool: Tool) -> None:
    """The SDK turns a tool's error into text for the model, and gives hooks only that."""
    invoker: Any = getattr(tool, "on_invoke_tool", None)
    report = getattr(invoker, "_on_handled_error", None)
    if report and not isinstance(report, _TellingReport):
        invoker._on_handled_error = _TellingReport(report)


class _TellingReport(NamedTuple):
    report: Callable[..., None]

    def __call__(self, tool: Tool, error: Exception, input: str, context: Any) -> None:
        if listener := _listener.get():
            listener.tool_raised(getattr(context, "tool_call_id", tool.name), error)
        self.report(tool, error, input, context)


class _TellingRunner(AgentRunner):
    def __init__(self, runner: AgentRunner) -> None:
        self._runner = runner

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        with _told(starting_agent, options):
            return await self._runner.run(starting_agent, input, **options)

    def run_streamed(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        with _told(starting_agent, options):
            return self._runner.run_streamed(starting_agent, input, **options)

    def run_sync(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        return self._runner.run_sync(starting_agent, input, **options)


def _told(agent: Agent[Any], options: dict[str, Any]) -> AbstractContextManager[None]:
    listener, call = _listener.get(), options.get("context")
    if listener and isinstance(call, ToolContext):
        return heard_by(listener.agent_called(call, agent, options))
    return nullcontext()
