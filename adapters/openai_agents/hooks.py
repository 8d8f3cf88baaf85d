"""The run hooks of a tracked run of the Agents SDK, for what only hooks are told."""

from typing import Any
from uuid import uuid4

from agents import Agent, ComputerTool, Handoff, ModelResponse, RunContextWrapper, RunHooks, Tool
from agents.run_context import AgentHookContext

from eventstore.values.messages import ToolCall

from ..frameworks import describing
from ..frameworks.tracking import RunStopped, ToolTurn
from . import models, tools
from .items import reply_of

Context = RunContextWrapper[Any]


class JournalHooks(RunHooks[Any]):
    """Forwards each step to the application's own hooks."""

    def __init__(
        self, calls: tools.TrackedTools, own: RunHooks[Any] | None, has_session: bool
    ) -> None:
        self._calls, self._tracker = calls, calls.tracker
        self._own = own or RunHooks()
        self._lacks_history = has_session
        self._asked: list[ToolCall] = []
        self._on_screen: ToolTurn | None = None

    async def on_agent_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        if self._lacks_history:
            self._lacks_history = False
            await self._tracker.whole(
                self._tracker.keep_history(describing.plain(context.turn_input))
            )
        await self._own.on_agent_start(context, agent)

    async def on_agent_end(
        self, context: AgentHookContext[Any], agent: Agent[Any], output: Any
    ) -> None:
        await self._own.on_agent_end(context, agent, output)

    async def on_llm_start(
        self, context: Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        models.install()
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: Context, agent: Agent[Any], response: ModelResponse
    ) -> None:
        # A state finds its run by this, for some vendors number their calls alike in every run.
        response.request_id = response.request_id or f"eventstore-{uuid4().hex}"
        self._asked = reply_of(response.output).tool_calls
        await self._own.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Context, agent: Agent[Any], tool: Tool) -> None:
        tools.prepare(tool)
        if isinstance(tool, ComputerTool):
            tracker = self._tracker
            tracker.require_live("it has a computer tool, for which no record can stand in.")
            id = self._next_call({"computer"})
            self._on_screen = await tracker.acall(
                tracker.begin_tool((id and id.vendor_id) or "", "computer", None)
            )
            if self._on_screen.given:
                raise RunStopped(
                    "A computer's action has its outcome already, and cannot be given that."
                )
        await self._own.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: Context, agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        if self._calls.refusal:
            raise self._calls.refusal
        if isinstance(tool, ComputerTool) and self._on_screen:
            shown = "A screenshot."  # The next request has it.
            await self._tracker.whole(self._tracker.tool_ended(self._on_screen, shown, shown))
        await self._own.on_tool_end(context, agent, tool, result)

    async def on_handoff(
        self, context: Context, from_agent: Agent[Any], to_agent: Agent[Any]
    ) -> None:
        """To the model a handoff is a tool call, so it gets a result."""
        names = {
            getattr(one, "tool_name", None) or Handoff.default_tool_name(to_agent)
            for one in from_agent.handoffs
            if to_agent.name in (getattr(one, "agent_name", None), getattr(one, "name", None))
        }
        if call := self._next_call(names):
            tracker, shown = self._tracker, f"Handed off to {to_agent.name}."
            turn = await tracker.acall(tracker.begin_tool(call.vendor_id, call.name, None))
            await tracker.whole(tracker.tool_ended(turn, shown, shown))
        await self._own.on_handoff(context, from_agent, to_agent)

    def _next_call(self, names: set[str]) -> ToolCall | None:
        """Of the latest reply, for these hooks are not told which call they are for."""
        call = next((one for one in self._asked if one.name in names), None)
        if call:
            self._asked.remove(call)
        return call
