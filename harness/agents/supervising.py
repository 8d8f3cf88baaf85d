"""The tools with which a model supervises detached sub-agents."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack

from eventstore.errors import InvalidValue, UsageError
from eventstore.runs.events import Steered
from eventstore.runs.state import Run, RunStatus

from ..running.roster import by_name
from ..running.runnable import Runnable
from ..tools.policy import PolicyOptions
from ..tools.tool import Handler, Tool
from ..tools.tool_context import ToolContext
from .subagents import Delegate, Subagents

Report = dict[str, Any]


def subagent_tools(agents: Mapping[Runnable, str], **policy: Unpack[PolicyOptions]) -> list[Tool]:
    """Tools for these agents, each given with what the model is told that it is for.

    The keywords are the ToolPolicy of `spawn_agent`, such as `approval=True`.

    Each tool calls a method of `Subagents`, and reaches only the runs below the supervisor's own:

    - `spawn_agent` queues a child. With `follows`, it goes on from the conversation of one that has
      ended.
    - `wait_agents` gives the runs once they have ended, or as they are after a timeout.
    - `list_agents` gives the children that are not closed.
    - `steer_agent` injects a message, redirects or pauses.
    - `resume_agent` ends a pause that steering made. It cannot give an approval.
    - `cancel_agent` and `kill_agent` stop a run and all below it.
    - `close_agent` cancels a run if need be. No run can follow it afterwards.
    """
    if not (isinstance(agents, Mapping) and agents):
        raise UsageError('Say what each agent is for: subagent_tools({clerk: "Finds prices."}).')
    named = by_name(agents)

    async def spawn_agent(
        agent: str, input: str, ctx: ToolContext, follows: str | None = None
    ) -> Report:
        """
        Args:
            input: What it is to do. It sees nothing else of this conversation.
            follows: The id of a sub-agent that has ended, whose conversation it goes on from.
        """
        if agent not in named:
            raise InvalidValue(f"There is no agent {agent!r}. Choose from {', '.join(named)}.")
        return _report(await Subagents(ctx).spawn(named[agent], input, follows=follows or None))

    async def wait_agents(
        ids: list[str], ctx: ToolContext, seconds: float | None = None
    ) -> list[Report]:
        """Wait for sub-agents to end, and get their outputs.

        Args:
            seconds: Stop waiting after this long. They go on.
        """
        return [_report(run) for run in await Subagents(ctx, agents).wait(*ids, timeout=seconds)]

    async def list_agents(ctx: ToolContext) -> list[Report]:
        """The sub-agents that you have started and not closed, and the status of each."""
        return [_status(run) for run in await Subagents(ctx).children()]

    async def steer_agent(
        id: str,
        command: Literal["inject", "redirect", "pause"],
        ctx: ToolContext,
        message: str = "",
    ) -> Report:
        """Send a working sub-agent a message, or pause it.

        Args:
            command: inject adds the message. redirect also drops the tool calls not yet begun.
        """
        return _receipt(await Subagents(ctx).steer(id, command, message))

    async def resume_agent(id: str, ctx: ToolContext) -> Report:
        """Let a sub-agent that you paused go on."""
        return _receipt(await Subagents(ctx).resume(id))

    async def cancel_agent(id: str, ctx: ToolContext) -> Report:
        """Ask a sub-agent to stop, with all that it has started."""
        return _report(await Subagents(ctx).cancel(id))

    async def kill_agent(id: str, ctx: ToolContext) -> Report:
        """Stop a sub-agent at once, if it did not heed cancel_agent."""
        return _report(await Subagents(ctx).kill(id))

    async def close_agent(id: str, ctx: ToolContext) -> Report:
        """Be done with a sub-agent for good. It is cancelled if it has not ended."""
        return _status(await Subagents(ctx, agents).close(id))

    choices = "".join(f"\n- {agent.name}: {purpose}" for agent, purpose in agents.items())
    about = f"Start a sub-agent and get its id, without waiting for it. The agents are:{choices}"
    others: tuple[Handler, ...] = (
        wait_agents,
        list_agents,
        steer_agent,
        resume_agent,
        cancel_agent,
        kill_agent,
        close_agent,
    )
    return [
        Delegate(spawn_agent, agents, description=about, **policy),
        *[Delegate(handler, ()) for handler in others],
    ]


def _status(run: Run) -> Report:
    status = run.status if run.cancelling is None else "cancelling"
    return {"id": run.id, "agent": run.agent, "status": str(status)}


def _report(run: Run) -> Report:
    if run.status is RunStatus.COMPLETED:
        return _status(run) | {"output": run.result}
    if run.error:
        return _status(run) | {"error": run.error.message}
    return _status(run) | (
        {"waits_for": [one.reason for one in run.pending]} if run.pending else {}
    )


def _receipt(steered: Steered) -> Report:
    return {"accepted": steered.accepted} | ({"reason": steered.reason} if steered.reason else {})
