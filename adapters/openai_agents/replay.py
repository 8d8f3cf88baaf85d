"""Replaying an agent of the Agents SDK."""

import dataclasses
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from agents import Agent, RunConfig, SQLiteSession

from eventstore.errors import UsageError
from eventstore.harness.recording.replay import ReplayLog
from eventstore.journal import Journal

from ..frameworks.playback import Playback
from ..frameworks.replaying import FrameworkReplay
from .invocations import FRAMEWORK, answer
from .runner import JournalRunner


class AgentsReplay(FrameworkReplay):
    """Checks an agent against the runs that `JournalRunner` recorded.

        report = await AgentsReplay(agent).replay(journal, run.id)

    Its keywords are as for `Runner.run`, but for `session`. A replay's `deps=` is the `context`.
    """

    _framework = FRAMEWORK

    def __init__(self, agent: Agent[Any], **options: Any) -> None:
        if not isinstance(agent, Agent):
            raise UsageError(f"Give an agent of the Agents SDK, not a {type(agent).__name__}.")
        if "session" in options:
            raise UsageError("A replay takes no session: it has the conversation on record.")
        self.name = agent.name
        self._agent, self._options = agent, options

    @property
    def children(self) -> Sequence["AgentsReplay"]:
        """The agents that it, or any that it hands off to, has as tools."""
        agents = [self._agent]
        for one in agents:
            agents += [to for to in one.handoffs if isinstance(to, Agent) and to not in agents]
        below = [getattr(tool, "_agent_instance", None) for one in agents for tool in one.tools]
        config = {"run_config": self._options.get("run_config")}
        return [
            AgentsReplay(one, **config) for one in {id(one): one for one in below if one}.values()
        ]

    async def _drive(self, playback: Playback, log: ReplayLog) -> None:
        options = (
            playback.input | self._options | ({} if log.deps is None else {"context": log.deps})
        )
        input, config = options.pop("input"), options.get("run_config") or {}
        config = config if isinstance(config, RunConfig) else RunConfig(**config)
        options["run_config"] = config = dataclasses.replace(config, tracing_disabled=True)
        runner = JournalRunner(Journal(log.core, owns_store=False))
        with closing(SQLiteSession("replay")) as session:
            if (history := playback.history) is not None:  # It has the new input too.
                config.session_input_callback, options["session"] = lambda *_: history, session
            while True:
                with playback.invoking():
                    result = await runner.run(self._agent, input, **options)
                if not (answers := playback.answers()):
                    return
                input = answer(result.to_state(), *answers)
