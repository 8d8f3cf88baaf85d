"""Replaying an agent of Pydantic AI."""

import json
from typing import Any

from pydantic_ai.agent import AbstractAgent
from pydantic_ai.messages import ModelMessagesTypeAdapter

from eventstore.errors import UsageError
from eventstore.harness.recording.replay import ReplayLog
from eventstore.journal import Journal

from ..frameworks.playback import Playback
from ..frameworks.replaying import FrameworkReplay
from .capability import FRAMEWORK, JournalCapability, results_of


class PydanticAIReplay(FrameworkReplay):
    """Checks an agent against the runs that `JournalCapability` recorded.

        report = await PydanticAIReplay(agent).replay(journal, run.id)

    Its keywords are as for `agent.run`. The prompt and the conversation are those on record.
    """

    _framework = FRAMEWORK

    def __init__(self, agent: AbstractAgent[Any, Any], **options: Any) -> None:
        if not isinstance(agent, AbstractAgent):
            raise UsageError(f"Give an agent of Pydantic AI, not a {type(agent).__name__}.")
        self.name = agent.name or "agent"
        self._agent, self._options = agent, options

    async def _drive(self, playback: Playback, log: ReplayLog) -> None:
        options: dict[str, Any] = self._options | ({} if log.deps is None else {"deps": log.deps})
        options["capabilities"] = [
            *options.get("capabilities", ()),
            JournalCapability(Journal(log.core, owns_store=False)),
        ]
        options |= {"conversation_id": log.stored.thread_id, "infer_name": False}
        options.setdefault("usage_limits", playback.input["usage_limits"])
        prompt, results = playback.input["prompt"], None
        history = ModelMessagesTypeAdapter.validate_json(json.dumps(playback.history or []))
        while True:
            with playback.invoking():
                result = await self._agent.run(
                    prompt, message_history=history, deferred_tool_results=results, **options
                )
            if not (answers := playback.answers()):
                return
            history, results, prompt = result.all_messages(), results_of(answers[0]), answers[1]
