"""A session executes one run in this process, until the run ends, pauses or is released."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import anyio
from msgspec.structs import replace

from eventstore.budgets.amounts import Budget
from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.errors import (
    ContentDropped,
    IntegrityError,
    MissingKey,
    UnreadableEvent,
    UsageError,
)
from eventstore.execution import user_code
from eventstore.execution.executor import Work
from eventstore.execution.retries import OUTAGES
from eventstore.limits import check_name
from eventstore.runs import control, conversations, threads
from eventstore.runs import events as e
from eventstore.runs.access import Access, SteerCommand
from eventstore.runs.ending import counted_by
from eventstore.runs.fold import RUN
from eventstore.runs.history import history
from eventstore.runs.ownership import Owner, OwnershipLost, is_held
from eventstore.runs.pending import Pending, Watch
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.values import clock
from eventstore.values.files import File
from eventstore.values.messages import Image

from ..concurrency import task_group, time_limit
from ..failures import describe, is_failure
from ..recording.gate import digest
from ..recording.recorder import Recorder, never
from . import children, workspaces
from .options import Limits, commands, patterns
from .replaying import Replayable
from .spending import Spending
from .waiting import Linger, Wait, forever, lingering
from .workspaces import Workspace, Workspaces

T = TypeVar("T")


class Suspended(BaseException):
    """A child run paused or was released. A tool's `except Exception` does not catch it."""

    def __init__(self, child: Run, runs_it: bool = True) -> None:
        self.child = child
        self.runs_it = runs_it
        """Whether the parent can go on with the child, and so is due whenever that is."""


class Program(Replayable):
    """What a session executes: the settings and the logic of an agent or a graph.

    Users inherit all of it through `Runnable`, so what only the harness calls has an underscore.
    """

    _converses = False
    """Whether its runs read the conversation of those that they follow."""
    _delegates = False
    """Whether it runs children, which then share its limits on calls."""

    def __init__(
        self,
        name: str,
        limits: Limits,
        *,
        budget: Budget | None = None,
        workspaces: Workspaces | None = None,
        allow_tools: Iterable[str] | None = None,
        deny_tools: Iterable[str] = (),
        steering: Iterable[SteerCommand] | None = None,
        lease: clock.Duration = 30,
    ) -> None:
        self.name = check_name("name", name)
        self.limits = limits
        self.budget = budget
        self.workspaces = workspaces
        self.lease = clock.seconds("lease", lease)
        self.access = Access(
            allow=() if allow_tools is None else (patterns("allow_tools", allow_tools),),
            deny=patterns("deny_tools", deny_tools),
            steering=None if steering is None else commands(steering),
            max_depth=limits.depth,
        )

    @abstractmethod
    async def _drive(self, session: "Session") -> None:
        """Call `session.load()`, then go on until the run is no longer running."""

    @abstractmethod
    def _stored_input(self, input: Any) -> tuple[Any, tuple[Image | File, ...]]:
        """The input as it is stored, and what is attached to it."""

    @abstractmethod
    def _interface(self) -> object:
        """As JSON, the parts of its code that a run's record must fit."""

    @abstractmethod
    async def _check_setup(self) -> None:
        """Raise what would stop any run, such as a missing API key, before one is recorded."""

    async def _check_earlier(self, core: Core, follows: str, omits: tuple[str, ...]) -> None:
        """Raise if a run could not read what it takes over from the runs that it follows."""
        if self._converses:
            await threads.check_readable(core, follows, omits)

    @property
    def children(self) -> tuple["Program", ...]:
        """The agents and graphs that its tools or nodes are known to run."""
        return ()

    def _typed_output(self, output: Any) -> Any:
        """A stored output as the type that was declared for it."""
        return output

    def _with_output(self, run: Run, output: Any) -> Run:
        return (
            replace(run, result=self._typed_output(output), output_patch=None)
            if run.status is RunStatus.COMPLETED
            else run
        )

    def _require_own(self, run: Run) -> None:
        if run.agent != self.name:
            raise UsageError(f"Run {run.id!r} belongs to {run.agent!r}, not to {self.name!r}.")


def family(program: Program) -> list[Program]:
    """The program and all that it is known to run, each once, the nearest first."""
    found = [program]
    for one in found:
        found += [child for child in one.children if child not in found]
    return found


def code_digest(program: Program, core: Core) -> str:
    """It differs between two processes if one may be able to go on with a run and the other not."""
    keys = sorted({key.id for key in core.redactor.keyring.known()})
    return digest([keys, *[(one.name, one._interface()) for one in family(program)]])


class Session:
    def __init__(
        self,
        runnable: Program,
        core: Core,
        draft: RunDraft,
        owner: Owner,
        deps: object = None,
        draining: Callable[[], bool] | None = None,
    ) -> None:
        """`draft` is a run that `owner` has just taken.

        A worker passes `draining`. The run is then released for another worker once that is true,
        or if the session's task is cancelled. Without it, cancelling the task cancels the run.
        """
        redactor = core.redactor.for_run(runnable._sensitive)
        self.core = replace(core, tenant=draft.tenant, all_tenants=False, redactor=redactor)
        self.runnable = runnable
        self.deps: Any = deps
        self.access = draft.state.access.narrowed(runnable.access)
        """What the run was allowed when it started, less what today's code denies."""
        self.recorder = Recorder(self.core, draft, owner, draining or never)
        self.recorder.code_digest = partial(code_digest, runnable, core)
        self.linger: Linger = forever
        """A worker sets this, so that the run parks rather than keep its place while it waits."""
        self.spending = Spending(self.recorder, lambda: self.linger())
        self.workspace: Workspace | None = None
        self.calls_under_way: dict[str, float | None] = {}
        """The timeout of each call whose tool or node is running now, by its id."""
        self.first: e.RunStarted | None = None
        """For a new run, its first event, which then need not be read back."""
        self.earlier: conversations.Earlier | None = None
        """What the run goes on from. A new run is given it, if it had ended by the start."""
        self._may_have_children = False
        self._gives_back = draining is not None

    @property
    def run(self) -> Run:
        """The run as it stands, with its output unredacted and of the declared type."""
        run = view(self.recorder.draft)
        return self.runnable._with_output(run, self.recorder.output)

    async def load(self) -> None:
        """Read the run's history into the log. A program first adds its own observers to that."""
        recorder, run = self.recorder, self.recorder.run
        try:
            if run.follows and self.runnable._converses:
                self.earlier = self.earlier or await self._in_store(
                    conversations.before(self.core, run)
                )
                for event in self.earlier.events:
                    recorder.transcript.add(event)
            events = [self.first] if self.first else await self._events()
        except (ContentDropped, IntegrityError, MissingKey, UnreadableEvent) as error:
            raise _UnreadableRun(error) from None
        for event in events:
            recorder.observe(event)
        self._withdraw_misfits()
        if run.retries:
            recorder.gate.resume_reviews()
            await self.spending.renew_tree_limits(self.runnable.limits.for_tree())
        if self.runnable._delegates:  # Only the history tells which are counted already.
            self._settle_before_end()
            if run.takeovers:
                await children.release_orphans(recorder)

    def _withdraw_misfits(self) -> None:
        """What other code had to ask, this code may not. If it must, it asks anew."""
        for one in self.recorder.run.pending:
            if one.is_misfit and not one.has_expired(now := self.recorder.now()):
                self.recorder.add(e.RunWoken(one.id, now))

    def wait_for(self, call_id: str | None, suspended: Suspended) -> None:
        """Copy a paused child's questions to this run, so that they can be answered here."""
        child = suspended.child
        for one in child.pending if child.status is RunStatus.PAUSED else ():
            own = "/" not in one.id
            mirror = replace(one, id=f"{child.id}/{one.id}" if own else one.id, call_id=call_id)
            if any(o.id == mirror.id and o.call_id != call_id for o in self.recorder.run.pending):
                # Another call waits for the same child. The question is listed once, under that.
                reason = f"It waits for run {child.id!r}."
                mirror = Pending(f"{mirror.id}-for-{call_id}", "task", reason, call_id)
            until, parked = (
                (one.watch.until, one.watch.parked) if one.watch else (one.expires_at, False)
            )
            until = until if suspended.runs_it else None
            if not child.attached:  # It receives only the signals that are sent to it.
                mirror = replace(mirror, signal=None)
            watch = Watch(child.stream, child.version, until, "change", parked=parked)
            self.recorder.add(e.InputRequested(replace(mirror, watch=watch)))

    async def execute(self) -> Run:
        """Execute the run. Call it in a task that anyio started, or through `isolated`."""
        async with user_code.waiting(self.core.executor):  # A tool or a node may be the caller.
            return await self._execute()

    async def _execute(self) -> Run:
        recorder = self.recorder
        try:
            if recorder.run.active:  # Else it was taken only to be tidied up.
                await self._work()
        except _UnreadableRun as unreadable:
            await self._give_up(unreadable.error)
            if not recorder.run.attached:  # Else its parent waits with it.
                raise unreadable.error from None
        except OwnershipLost:
            if recorder.run.active:
                raise
        except BaseException as error:
            if recorder.failure or isinstance(error, OUTAGES):
                raise  # The run is not at fault. Once its lease ends, another owner goes on.
            if not is_failure(error):
                stopped = e.RunCancelled("Its caller stopped it.", recorder.now())
                await self._end(e.RunReleased(recorder.now()) if self._gives_back else stopped)
                raise
            await self._end(e.RunFailed(e.Failure("error", describe(error)), recorder.now()))
        finally:
            self.core.redactor.end_run()
            with anyio.CancelScope(shield=True):
                await self._tidy_up()
        return self.run

    async def _work(self) -> None:
        recorder = self.recorder
        seconds = clock.optional_seconds("seconds", self.runnable.limits.seconds)
        async with task_group() as recorder.tasks:
            recorder.tasks.start_soon(recorder.keep_alive)
            if await self._wait_for_thread():
                with time_limit(seconds):
                    if provider := self.runnable.workspaces:
                        self.workspace = await workspaces.prepare(recorder, provider, self.run)
                    await self.runnable._drive(self)
            recorder.tasks.cancel_scope.cancel()
        if recorder.run.status is RunStatus.RUNNING:  # Only the time limit leaves it so.
            message = f"The run took more than its limit of {seconds} s. Raise Limits(seconds=...)."
            await self._end(e.RunFailed(e.Failure("seconds", message), recorder.now()))

    async def _end(self, ending: e.RunEvent) -> None:
        """Commit this ending, unless the run has ended already."""
        recorder = self.recorder
        with anyio.CancelScope(shield=True), suppress(OwnershipLost):
            if recorder.run.status is RunStatus.RUNNING:
                recorder.close_deltas()
                await self.spending.abandon("The run stopped before the reply came.")
            while recorder.run.status is RunStatus.RUNNING:
                await recorder.commit(ending)

    async def _give_up(self, error: Exception) -> None:
        """This process cannot read the run, or the conversation that it goes on from.

        A run pauses for a process that can, unless there can be none. One that has not begun has
        nothing to lose by failing, whereas its pause would hold up its thread.
        """
        recorder, run = self.recorder, self.recorder.run
        holds_up_thread = run.follows and not run.model_calls and run.step is None
        if isinstance(error, ContentDropped) or (
            holds_up_thread and not isinstance(error, UnreadableEvent)
        ):
            await self._end(e.RunFailed(e.Failure(threads.UNREADABLE, str(error)), recorder.now()))
        else:
            self._withdraw_misfits()
            pending = Pending(f"mismatch-{recorder.draft.version}", "mismatch", str(error))
            recorder.add(e.InputRequested(pending))
            await recorder.may_go_on()

    async def _wait_for_thread(self) -> bool:
        """Wait while the run before this one is at work. If it is not, pause until it has ended.

        A worker's run pauses at once, for it has done nothing that would have to be done again.
        """
        recorder, follows = self.recorder, self.recorder.run.follows
        if follows is None or self.earlier:
            return True
        wait, load = Wait(recorder, lingering(self.linger)), partial(reading.load, self.core, RUN)
        waits_here = recorder.run.attached or not self._gives_back
        with self.core.subscribe(streams=[RUN.stream(follows)]) as changes:
            while earlier := await self._in_store(threads.unfinished(follows, load)):
                if earlier.id != follows:  # Those in between have ended, so watch this one.
                    follows = earlier.id
                    changes.add("stream", [earlier.stream])
                    continue
                now = await self._in_store(self.core.store.now()) if waits_here else 0
                at_work = waits_here and (earlier.state.parked or is_held(earlier, now))
                if at_work and not wait.should_park:
                    await wait.for_news(changes, earlier.due)
                else:
                    assert earlier.head
                    recorder.add(e.InputRequested(threads.waiting_for(earlier.head, at_work)))
                if not await recorder.may_go_on():
                    return False
        return True

    async def _tidy_up(self) -> None:
        """After a run's end, stop the children that depend on it and clean up its workspace."""
        recorder, run, provider = self.recorder, self.recorder.run, self.runnable.workspaces
        if run.active or not isinstance(recorder.failure, OwnershipLost | None):
            return
        recorder.failure = None
        if run.status is not RunStatus.COMPLETED or self._may_have_children:
            attached_only = run.status is not RunStatus.CANCELLED
            await self._in_store(control.stop_descendants(self.core, run, False, attached_only))
        if run.has_workspace or (provider and self.workspace):
            recorder.add(await workspaces.clean_up(provider, self.run, self.workspace))
        await recorder.commit()

    def track_children(self) -> None:
        """From now on, settle the accounts of the run's children before it ends."""
        self._may_have_children = True
        self._settle_before_end()

    def _settle_before_end(self) -> None:
        if self._settle_children not in self.recorder.before_end:
            self.recorder.before_end.append(self._settle_children)

    async def _settle_children(self, ending: e.RunEvent) -> None:
        if await children.settle(self.recorder, ending):
            self._may_have_children = True

    async def _events(self) -> list[e.RunEvent]:
        draft = self.recorder.draft
        past = await self._in_store(history(self.core, draft.stream, draft.version, "resumed"))
        if (first := past[0][0].version) > 1:  # A snapshot does not say which children it counts.
            counted = counted_by(self.core.store, draft, first)
            self.recorder.children_ended = await self._in_store(counted)
        return [event for _, event in past]

    async def _in_store(self, work: Work[T]) -> T:
        return await self.core.executor.run(work)


class _UnreadableRun(Exception):
    """This process cannot read the run."""

    def __init__(self, error: Exception) -> None:
        self.error = error
