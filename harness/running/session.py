"""One owner's time with a run: from taking it until it ends, pauses or is given back."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio
import anyio.to_thread
from msgspec.structs import replace

from eventstore import reading
from eventstore.core import Core
from eventstore.driving import Work, attend
from eventstore.errors import ContentDropped, IntegrityError, MissingKey, UnreadableEvent
from eventstore.runs import control, threads
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.runs.history import history
from eventstore.runs.ownership import Owner, OwnershipLost, is_held
from eventstore.runs.pending import Pending, Watch
from eventstore.runs.state import Run, RunDraft, RunStatus, view

from ..concurrency import task_group
from ..tools.workspace import Workspace
from . import children
from .outages import OUTAGES
from .recorder import Recorder
from .spending import Spending

if TYPE_CHECKING:
    from .runnable import Runnable, RunOptions

_THREAD_POLL_SECONDS = 0.05


class Suspended(BaseException):
    """A child run has paused, or was given back. It passes a tool's own `except Exception`."""

    def __init__(self, child: Run) -> None:
        self.child = child


class Session:
    def __init__(
        self,
        runnable: "Runnable",
        core: Core,
        draft: RunDraft,
        owner: Owner,
        deps: object = None,
        draining: Callable[[], bool] | None = None,
    ) -> None:
        """`draft` is a run that `owner` has just taken.

        A worker passes `draining`. The run is then given back at the first boundary at which that
        is true, and also if the session is cancelled. Otherwise that cancels the run.
        """
        redactor = (
            core.redactor.with_arguments(runnable.sensitive)
            if runnable.sensitive
            else core.redactor
        )
        self.core = replace(core, tenant=draft.tenant, all_tenants=False, redactor=redactor)
        self.runnable = runnable
        self.deps = deps
        self.recorder = Recorder(self.core, draft, owner, draining or (lambda: False))
        self.spending = Spending(self.recorder)
        self.workspace: Workspace | None = None
        self.first: e.RunStarted | None = None
        """For a new run, its first event, which then need not be read back."""
        self._minds_children = False
        self._gives_back = draining is not None
        self._output: Any = None

    @property
    def run(self) -> Run:
        """As it stands. Its output is the original, and of the type that was asked for."""
        run = view(self.recorder.draft)
        return self.runnable.with_output(run, self._output)

    async def load(self) -> None:
        """Give the log's observers all that has happened. A runnable first adds its own."""
        recorder, run = self.recorder, self.recorder.run
        recorder.observers.append(self._note_output)
        converses = run.follows and recorder.transcript.add in recorder.observers
        try:
            for earlier in (
                await self.attend(threads.chain(self.core, run.follows)) if converses else ()
            ):
                for _, event in await self._history(earlier.stream, earlier.version, "continued"):
                    recorder.transcript.add(event)
            events = (
                [self.first]
                if self.first
                else [
                    event
                    for _, event in await self._history(
                        run.stream, recorder.draft.version, "resumed"
                    )
                ]
            )
        except (ContentDropped, IntegrityError, MissingKey, UnreadableEvent) as error:
            raise _Unfit(error) from None
        for event in events:
            recorder.observe(event)
        if self.runnable.delegates:  # Not before, when we could not tell which are counted.
            self._mind_children()

    async def attend(self, work: Work[Any]) -> Any:
        return await attend(work, self.core.traits)

    async def run_child(
        self, child: "Runnable", input: Any, name: str, options: "RunOptions"
    ) -> Run:
        recorder = self.recorder
        self._mind_children()
        try:
            run = await child.run_attached(self, input, f"{recorder.run.id}.{name}", options)
        except OUTAGES as error:
            recorder.failure = recorder.failure or error  # It is not the child's outcome.
            raise
        if run.active:
            raise Suspended(run)
        children.roll_up(recorder, run)
        return run

    def wait_for(self, call_id: str | None, suspended: Suspended) -> None:
        """What the child waits for, this run waits for too."""
        child = suspended.child
        for one in child.pending if child.status is RunStatus.PAUSED else ():
            own = "/" not in one.id
            mirror = replace(one, id=f"{child.id}/{one.id}" if own else one.id, call_id=call_id)
            watch = one.watch or Watch(child.stream, child.version)
            self.recorder.add(e.InputRequested(replace(mirror, watch=watch)))

    async def execute(self) -> Run:
        """Call it in a task that anyio started, or through `concurrency.isolated`."""
        recorder = self.recorder
        try:
            await self._work()
        except _Unfit as unfit:
            pending = Pending(f"mismatch-{recorder.draft.version}", "mismatch", str(unfit.error))
            recorder.add(e.InputRequested(pending))
            await recorder.may_go_on()
            if not recorder.run.attached:  # Else its parent waits with it.
                raise unfit.error from None
        except OwnershipLost:
            if recorder.run.active:
                raise
            self.spending.abandon()
        except BaseException as error:
            if recorder.failure or isinstance(error, OUTAGES):
                raise  # The run is not at fault. Once its lease ends, another owner goes on.
            if not is_failure(error):
                stopped = e.RunCancelled("Its caller stopped it.", recorder.now())
                await self._end(e.RunReleased(recorder.now()) if self._gives_back else stopped)
                raise
            await self._end(e.RunFailed(e.Failure("error", describe(error)), recorder.now()))
        finally:
            with anyio.CancelScope(shield=True):
                await self._tidy_up()
        return self.run

    async def _work(self) -> None:
        recorder, seconds = self.recorder, self.runnable.limits.seconds
        async with task_group() as recorder.tasks:
            recorder.tasks.start_soon(recorder.keep_alive)
            if await self._wait_for_thread():
                with anyio.move_on_after(seconds):
                    await self._prepare_workspace()
                    await self.runnable.drive(self)
            recorder.tasks.cancel_scope.cancel()
        message = f"The run took more than its limit of {seconds} s. Raise Limits(seconds=...)."
        await self._end(e.RunFailed(e.Failure("seconds", message), recorder.now()))

    async def _end(self, ending: e.RunEvent) -> None:
        """End the run so, unless it has ended."""
        recorder = self.recorder
        with anyio.CancelScope(shield=True), suppress(OwnershipLost):
            if recorder.run.status is RunStatus.RUNNING:
                recorder.close_deltas()
                self.spending.abandon()
            while recorder.run.status is RunStatus.RUNNING:
                await recorder.commit(ending)

    async def _wait_for_thread(self) -> bool:
        """Wait while the run before this one is at work. If it is not, pause until it has ended.

        A worker always pauses, or one busy thread could take all its places.
        """
        recorder, follows = self.recorder, self.recorder.run.follows
        while follows and not recorder.run.forked_from:
            load = partial(reading.load, self.core, RUN)
            if not (earlier := await self.attend(threads.unfinished(follows, load))):
                break
            waits_here = recorder.run.attached or not self._gives_back
            if waits_here and is_held(earlier, await self.attend(self.core.store.now())):
                await anyio.sleep(_THREAD_POLL_SECONDS)
            else:
                reason = f"It waits for run {earlier.id!r}, which is before it in its thread."
                watch = Watch(earlier.stream, earlier.version)
                recorder.add(e.InputRequested(Pending("thread", "thread", reason, watch=watch)))
            if not await recorder.may_go_on():
                return False
        return True

    async def _prepare_workspace(self) -> None:
        recorder, provider = self.recorder, self.runnable.workspaces
        if provider is None:
            return
        try:
            self.workspace = await anyio.to_thread.run_sync(provider.prepare, self.run)
        except Exception as error:
            recorder.add(e.WorkspaceChanged("failed", reason=describe(error)))
            raise
        recorder.add(e.WorkspaceChanged("prepared", str(self.workspace.root)))

    async def _tidy_up(self) -> None:
        """After a run's end: nothing below it goes on unattended, and its workspace goes."""
        recorder, run, provider = self.recorder, self.recorder.run, self.runnable.workspaces
        if run.active or not isinstance(recorder.failure, OwnershipLost | None):
            return
        recorder.failure = None
        if run.status is not RunStatus.COMPLETED or self._minds_children:
            attached_only = run.status is not RunStatus.CANCELLED
            await self.attend(control.stop_descendants(self.core, run, False, attached_only))
        if provider and self.workspace:
            root = str(self.workspace.root)
            try:
                kept = await anyio.to_thread.run_sync(provider.cleanup, self.run, self.workspace)
                recorder.add(e.WorkspaceChanged("kept" if kept else "cleaned", root, kept or ""))
            except Exception as error:
                recorder.add(e.WorkspaceChanged("failed", root, describe(error)))
        await recorder.commit()

    def _mind_children(self) -> None:
        if not self._minds_children:
            self._minds_children = True
            self.recorder.before_end.append(partial(children.settle, self.recorder))

    async def _history(self, stream: str, upto: int, purpose: str) -> Any:
        return await self.attend(history(self.core, stream, upto, purpose))

    def _note_output(self, event: e.RunEvent) -> None:
        if type(event) is e.RunCompleted:
            self._output = event.output


class _Unfit(Exception):
    """This process cannot read the run. Another may, so the run pauses rather than fails."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def is_failure(error: BaseException) -> bool:
    """Whether the application's code went wrong, as opposed to being told to stop.

    A `sys.exit()` in it, or its awaiting of something that was cancelled, must not end a worker.
    """
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return not (task and task.cancelling())
    return isinstance(error, Exception | SystemExit)
