"""What agents and graphs share: how a run is started, taken up again and replayed."""

import functools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Generic, Self, Unpack

import anyio
import anyio.abc

from eventstore.errors import UsageError
from eventstore.execution.executor import block
from eventstore.journal import AnyJournal, core_of
from eventstore.records import Record
from eventstore.runs.state import OutputT, Run
from eventstore.streams.feed import Filters, Follower, Reader

from ..concurrency import isolated, run_sync, task_group
from ..recording.replay import ReplayReport
from . import launch
from .options import RunOptions, StartOptions
from .replaying import ReplayOptions
from .session import Program, Session


class LiveRun(Generic[OutputT]):
    """Iterate over it for the records of the run and its sub-agents, each once it is durable."""

    def __init__(self, session: Session, reveal: bool) -> None:
        self._session = session
        self._ended = False
        self._follower: Follower | None = None
        self._records = self._read(reveal)

    @property
    def run(self) -> Run[OutputT]:
        """The run as it stands, which after the last record is how it ended."""
        return self._session.run

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Record:
        return await anext(self._records)

    async def _execute(self) -> None:
        await self._session.execute()
        self._ended = True
        if self._follower:
            self._follower.end()

    async def _read(self, reveal: bool) -> AsyncIterator[Record]:
        """From the journal, so that a slow reader neither holds the run up nor fills memory."""
        recorder = self._session.recorder
        run = recorder.run
        filters = Filters(run_id=run.id) if run.parent_id else Filters(root_id=run.id)
        with Follower(Reader(recorder.core, None, filters, reveal=reveal)) as self._follower:
            if self._ended:
                self._follower.end()
            while records := await self._follower.next_on_loop():
                for record in records:
                    yield record


class Runnable(Program, Generic[OutputT]):
    """An agent or a graph."""

    async def run(
        self, journal: AnyJournal, input: Any, **options: Unpack[RunOptions]
    ) -> Run[OutputT]:
        """Run until the run ends or pauses, and return it. If it fails, `run.error` says why.

        The keywords are those of `RunOptions`. It raises only if the run could not begin, if the
        journal cannot be written, or with `OwnershipLost` if another owner took the run over.
        Cancelling the task that awaits it cancels the run.
        """
        core = launch.own_core(journal)

        async def work() -> Run:
            begun = await launch.begin(self, core, input, options)
            if isinstance(begun, Session):
                return await begun.execute()
            # The input was steered into a busy run, so see that one to its end.
            return await launch.resume(
                self, core, begun.id, False, options.get("deps"), only_orphaned=True
            )

        return await isolated(work)

    def run_sync(
        self, journal: AnyJournal, input: Any, **options: Unpack[RunOptions]
    ) -> Run[OutputT]:
        """`run`, for code that has no event loop."""
        return run_sync("run", functools.partial(self.run, journal, input, **options))

    @asynccontextmanager
    async def stream(
        self,
        journal: AnyJournal,
        input: Any,
        *,
        reveal: bool = False,
        **options: Unpack[RunOptions],
    ) -> AsyncIterator[LiveRun[OutputT]]:
        """Run, giving out the records as they are committed. Leaving early cancels the run.

        A model call gives these events. Each has its `model_call_id`, and its record has the run,
        parent, root and thread.

        - `TextDelta`, `ReasoningDelta`: a provider that does not stream gives each as one event.
        - `TextVoided`: drop the text of this call, and show this event's text in its place.
        - `ToolCallStarted`, `ToolArgumentsDelta`: the model is writing a tool call.
        - `ToolCallComplete`: the call is whole, and so is its reply.
        - `ProviderMetadata`: the response's id, the model that served it, and the finish reason.

        If a call fails or is interrupted, a `model.failed` event makes its deltas void.
        """
        if options.get("on_busy") == "steer":
            raise UsageError("A message that is steered in has no stream of its own. Use `run`.")

        async def work(task_status: anyio.abc.TaskStatus[LiveRun]) -> None:
            session = await launch.begin(self, launch.own_core(journal), input, options)
            assert isinstance(session, Session)
            task_status.started(live := LiveRun(session, reveal))
            await live._execute()

        async with task_group() as tasks:
            yield await tasks.start(work)
            tasks.cancel_scope.cancel()

    async def start(self, journal: AnyJournal, input: Any, **options: Unpack[StartOptions]) -> Run:
        """Queue a run for a worker. Inside `within`, it commits with your transaction."""
        return await journal.core.executor.run(launch.queue(self, core_of(journal), input, options))

    def start_sync(self, journal: AnyJournal, input: Any, **options: Unpack[StartOptions]) -> Run:
        """`start`, for a sync journal."""
        if core_of(journal).executor.is_async:
            raise UsageError("This journal's connection is async. Use `await start(...)`.")
        return block(launch.queue(self, journal.core, input, options))

    async def resume(
        self, journal: AnyJournal, run_id: str, *, takeover: bool = False, deps: object = None
    ) -> Run[OutputT]:
        """Go on with a run. If it has an owner, wait for its lease to end, or `takeover` now."""
        return await isolated(
            lambda: launch.resume(self, launch.own_core(journal), run_id, takeover, deps)
        )

    def resume_sync(
        self, journal: AnyJournal, run_id: str, *, takeover: bool = False, deps: object = None
    ) -> Run[OutputT]:
        """`resume`, for code that has no event loop."""
        return run_sync(
            "resume", lambda: self.resume(journal, run_id, takeover=takeover, deps=deps)
        )

    async def replay(
        self, journal: AnyJournal, run_id: str, **options: Unpack[ReplayOptions]
    ) -> ReplayReport:
        """Check that today's code would do what the run did. It calls no model and no tool.

        These are decided again, and compared: what the model is shown and which tools are hidden;
        whether each tool exists and its arguments fit; what needs approval; limits and the check of
        a typed output; middleware and the context hook.

        These are taken from the record: the model's replies; tools' results and checks of paths;
        answers, deadlines, signals and steered messages; budgets, time limits and cancellation;
        hooks with `replayable = False`, and what a summariser wrote.

        Whether the vendor was asked for structured output is not compared, but the output's schema
        is, as part of the instructions.

        Calls are matched by our own ids, so the order in which parallel tools finished does not
        matter. A run that is paused, cancelled or still going replays as far as its record goes. A
        sub-agent's result is a tool's result; `replay_all` replays the sub-agent's own run too. A
        run whose agent changed while it was paused matches no one version of the code, and diverges
        where the setups differ.

        A replay needs the whole record, with the earlier runs of its conversation back to the last
        trim, which a run's bundle carries. If any is missing or was dropped, it raises
        `es.ContentDropped`. It checks each event against the hash chain, and needs the key if the
        run has masked content.
        """
        return await super().replay(journal, run_id, **options)
