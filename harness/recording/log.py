"""The log to which a loop adds a run's events. It keeps the run's state and transcript in memory.

`add` takes a fact, such as a tool's result, and buffers it for the next commit. `commit` takes
intents, such as ToolStarted, which must be stored before their effect begins. It refuses them if
someone else has written to the run meanwhile, so that the loop decides again on the new state.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from datetime import datetime

from msgspec.structs import replace

from eventstore.runs import events as e
from eventstore.runs.ending import Counted
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.runs.transcript import Transcript
from eventstore.values import clock

from .gate import Gate


class Log(ABC):
    def __init__(self, draft: RunDraft) -> None:
        self.draft = draft
        self.transcript = Transcript()
        self.observers: list[Callable[[e.RunEvent], None]] = [self.transcript.add]
        """Each is called with every event of the run, unredacted and in order."""
        self.children_ended = Counted()
        self.children_to_retry: dict[str, int] = {}
        """Those that had ended when this run was last retried, with their own retries by then."""
        self.output: object = None
        """The run's output, unredacted."""
        self.code_digest: Callable[[], str | None] = lambda: None
        """Tells the version of the code that is at work on the run."""
        self.gate = Gate(self.add, lambda: self.run.pending)

    @property
    def run(self) -> Run:
        return self.draft.state

    def run_for_hooks(self) -> Run:
        """A copy of the run's state, so that a hook cannot change it without an event."""
        run = view(self.draft)
        if not (run.labels or run.metadata or run.pending):
            return replace(run, labels={}, metadata={})
        shared = {"labels": run.labels, "metadata": run.metadata, "pending": run.pending}
        return replace(run, **deepcopy(shared))

    @abstractmethod
    def add(self, event: e.RunEvent) -> None: ...

    @abstractmethod
    async def commit(self, *intents: e.RunEvent) -> bool:
        """Store the buffered facts and the intents. False means that the intents were refused."""

    def now(self) -> datetime:
        return clock.utcnow()

    def observe(self, event: e.RunEvent) -> None:
        if not isinstance(event, e.Step):
            self.gate.observe(event)
        if type(event) is e.ChildEnded:
            self.children_ended.add(event)
        elif type(event) is e.RunRetried:
            self.children_to_retry = {id: one.retries for id, one in self.children_ended.items()}
        elif type(event) is e.RunCompleted:
            self.output = event.output
        for observer in self.observers:
            observer(event)

    def is_waiting(self, call_id: str) -> bool:
        pending = self.run.pending
        return bool(pending) and any(one.call_id == call_id for one in pending)

    @property
    def winding_down(self) -> bool:
        """Whether the run stops at the next `may_go_on`, so that no more work should begin."""
        return self._ending() is not None

    async def may_go_on(self) -> bool:
        """Called between steps. A cancel, a pause or a worker's shutdown takes effect here."""
        while self.run.status is RunStatus.RUNNING:
            if ending := self._ending():
                await self.commit(ending)
            else:
                return True
        return False

    async def pause(self) -> None:
        await self.commit(self._paused())

    async def fail(self, failure: e.Failure) -> None:
        """Fail the run. Unlike other intents, this is repeated if its commit is refused."""
        known = self.run.cancelling
        while self.run.status is RunStatus.RUNNING:
            # A cancel that is news may have caused the failure, by reaching a task below first.
            cancel = self._ending() if self.run.cancelling != known else None
            await self.commit(cancel or e.RunFailed(failure, self.now()))

    def _ending(self) -> e.RunEvent | None:
        run = self.run
        if run.cancelling is not None:
            return e.RunCancelled(run.cancelling, self.now())
        if run.pending and any(one.stops_run for one in run.pending):
            return self._paused()
        return None

    def _paused(self) -> e.RunPaused:
        is_misfit = any(one.is_misfit for one in self.run.pending)
        return e.RunPaused(self.now(), self.code_digest() if is_misfit else None)
