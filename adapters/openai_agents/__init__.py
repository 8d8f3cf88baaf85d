"""The OpenAI Agents SDK on a journal: a session, and a runner that records and enforces budgets."""

# ruff: noqa: E402
from ..versions import require

require("openai-agents", ">=0.30,<1", "openai-agents")

import asyncio
import copy
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Unpack

from agents import Agent, Runner, RunResult, RunResultStreaming, RunState
from agents.items import TResponseInputItem
from agents.memory import SessionSettings
from agents.memory.session_settings import resolve_session_limit

from eventstore.codec import to_plain
from eventstore.harness.concurrency import require_no_loop
from eventstore.journal import AnyJournal, core_of
from eventstore.limits import check_name
from eventstore.shelves import ItemPopped, ShelfCleared

from ..frameworks import describing
from ..frameworks.bridge import Bridge
from ..frameworks.recorded_run import Options, Recordings
from ..frameworks.recording import Recording
from ..frameworks.shelving import Change, Shelves
from .hooks import JournalHooks, config_of, unwrapped
from .internals import heard_by

Input = str | list[TResponseInputItem] | RunState[Any]

_threads = threading.local()


class JournalSession:
    """The SDK's `Session`. Its id is the journal's thread id."""

    def __init__(
        self, session_id: str, journal: AnyJournal, session_settings: SessionSettings | None = None
    ) -> None:
        self.session_id = check_name("session id", session_id)
        self.session_settings = session_settings
        self._shelves = Shelves[list[Any]](core_of(journal), "openai-agents", list)
        self._bridge = Bridge(journal.core.traits)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        limit = resolve_session_limit(limit, self.session_settings)

        def latest(items: list[Any]) -> list[Any]:
            first = 0 if limit is None or limit < 0 else max(0, len(items) - limit)
            return copy.deepcopy(items[first:])

        return await self._bridge.acall(self._shelves.look(self.session_id, latest))

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        plain = to_plain(items)
        await self._bridge.whole(self._shelves.add(self.session_id, lambda _: plain))

    async def pop_item(self) -> TResponseInputItem | None:
        last: list[TResponseInputItem] = []

        def pop(items: list[Any]) -> Change:
            last[:] = copy.deepcopy(items[-1:])
            return Change([ItemPopped()] if last else [])

        await self._bridge.whole(self._shelves.change(self.session_id, pop))
        return last[0] if last else None

    async def clear_session(self) -> None:
        """The items stay in the journal's history. `journal.erase` removes them for good."""

        def clear(items: list[Any]) -> Change:
            return Change([ShelfCleared()] if items else [])

        await self._bridge.whole(self._shelves.change(self.session_id, clear))


class JournalRunner:
    """In place of the SDK's `Runner`, whose keywords it takes.

    It adds run hooks to yours. Hooks alone would not hear of a run's error or interruption, nor
    of the model in its RunConfig.
    """

    def __init__(self, journal: AnyJournal, **options: Unpack[Options]) -> None:
        self._shared = Recordings(journal, "openai-agents", options)
        self._bridge = Bridge(journal.core.traits)

    async def run(self, starting_agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        async with self._recorded(starting_agent, input, options) as results:
            with heard_by(options["hooks"]):
                results.append(result := await Runner.run(starting_agent, input, **options))
        return result

    def run_sync(self, starting_agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        require_no_loop("run")
        # As in the SDK, the loop outlives the call: its shared HTTP client is bound to it.
        if not hasattr(_threads, "loop"):
            _threads.loop = asyncio.Runner()
        result: RunResult = _threads.loop.run(self.run(starting_agent, input, **options))
        return result

    @asynccontextmanager
    async def run_streamed(
        self, starting_agent: Agent[Any], input: Input, **options: Any
    ) -> AsyncIterator[RunResultStreaming]:
        """Read `stream_events()` inside the block. Leaving before their end cancels the run."""
        async with self._recorded(starting_agent, input, options) as results:
            with heard_by(options["hooks"]):
                result = Runner.run_streamed(starting_agent, input, **options)
            try:
                yield result
            finally:
                if not result.is_complete:
                    result.cancel()
            async for _ in result.stream_events():  # It raises the run's error, if there was one.
                pass
            if result.final_output is not None or result.interruptions:
                results.append(result)

    @asynccontextmanager
    async def _recorded(
        self, agent: Agent[Any], input: Input, options: dict[str, Any]
    ) -> AsyncIterator[list[RunResult | RunResultStreaming]]:
        """It puts our hooks into `options`. A block that leaves no result was cancelled."""
        config = config_of(options)
        thread_id = getattr(options.get("session"), "session_id", None)
        thread_id = thread_id or options.get("conversation_id") or config.group_id
        recording = Recording(self._shared, agent.name, _prompt(input), thread_id)
        hooks = JournalHooks(recording, self._bridge, config, options.get("hooks"))
        options["hooks"] = hooks
        results: list[RunResult | RunResultStreaming] = []
        try:
            await self._bridge.whole(recording.start())
            if isinstance(input, RunState):
                await hooks.resumes(input)
            yield results
        except BaseException as error:
            await hooks.end(error=error)
            if (ours := unwrapped(error)) is error:
                raise
            raise ours from None
        stopped = None if results else asyncio.CancelledError()
        await hooks.end(results and _output(results[0]), stopped)


def _prompt(input: Input) -> Any:
    """Of a whole conversation, what came after the model last spoke."""
    if not isinstance(input, list):
        return input if isinstance(input, str) else "It resumes an interrupted run."
    items = describing.plain(input)
    replies = [at for at, item in enumerate(items) if item.get("role") == "assistant"]
    new = items[replies[-1] + 1 :] if replies else items
    return new[0].get("content", new) if len(new) == 1 else new


def _output(result: RunResult | RunResultStreaming) -> Any:
    waiting = [{"tool": one.name, "arguments": one.arguments} for one in result.interruptions]
    return {"waiting_for": waiting} if waiting else result.final_output
