"""The runner that records a run of the Agents SDK."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, Unpack

from agents import Agent, Runner, RunResult, RunResultStreaming, RunState

from eventstore.harness.concurrency import require_no_loop
from eventstore.journal import AnyJournal

from ..frameworks import asking
from ..frameworks.recorder import FrameworkRecorder, RecordingOptions
from ..frameworks.recording import track
from .invocations import FRAMEWORK, Input, TrackedRun, answer, invocation_of

_threads = threading.local()


class JournalRunner:
    """In place of the SDK's `Runner`, whose keywords it takes. Your own hooks are still called."""

    def __init__(self, journal: AnyJournal, **options: Unpack[RecordingOptions]) -> None:
        self._recorder = FrameworkRecorder(journal, FRAMEWORK, options)

    async def run(self, starting_agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        """As the SDK's `Runner.run`, recorded and held to the budgets."""
        tracked = self._track(starting_agent, input, options)
        return await tracked.run(partial(Runner.run, starting_agent, input, **options))

    def run_sync(self, starting_agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        """As `run`, for code with no event loop."""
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
        tracked = self._track(starting_agent, input, options)
        try:
            await tracked.tracker.whole(tracked.tracker.start())
            with tracked.calling():
                result = Runner.run_streamed(starting_agent, input, **options)
            try:
                yield result
            finally:
                if not result.is_complete:
                    result.cancel()
            async for _ in result.stream_events():  # It raises the run's error, if there was one.
                pass
        except BaseException as error:
            await tracked.fail(error)
            raise
        await tracked.end(result)

    async def answered(self, run_id: str, state: RunState[Any]) -> RunState[Any]:
        """Put into a paused run's state the answers given through `runs.answer`, and return it."""
        return answer(
            state, await self._recorder.bridge.acall(asking.answered(self._recorder, run_id))
        )

    def answered_sync(self, run_id: str, state: RunState[Any]) -> RunState[Any]:
        """`answered`, for code with no event loop."""
        return answer(state, self._recorder.bridge.call(asking.answered(self._recorder, run_id)))

    def _track(self, agent: Agent[Any], input: Input, options: dict[str, Any]) -> TrackedRun:
        return TrackedRun(track(self._recorder, invocation_of(agent, input, options)), options)
