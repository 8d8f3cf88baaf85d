"""A worker takes what is due, runs and tasks alike. Any number can share a database."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import anyio
import anyio.abc

from eventstore.entities.leases import ClockWatch
from eventstore.errors import MissingKey, UsageError
from eventstore.execution.wakeup import Wakeup
from eventstore.execution.watcher import Subscription
from eventstore.journal import AnyJournal, core_of
from eventstore.limits import check_count, check_name
from eventstore.runs import claims as run_claims
from eventstore.runs.fold import RUN
from eventstore.runs.ownership import Owner
from eventstore.runs.state import Run, RunDraft
from eventstore.store import Notice
from eventstore.tasks import claims as task_claims
from eventstore.tasks.fold import TASK
from eventstore.values.clock import Duration, seconds

from ..concurrency import isolated, run_sync, task_group
from ..running.launch import process_name
from ..running.roster import Roster
from ..running.runnable import Runnable
from ..running.session import Session
from .diagnostics import logger, trace
from .handlers import Handler, Handling, with_context
from .lanes import Job, Lane
from .misfits import Misfits
from .ticker import Ticker

_TASK_LEASE = 30.0
_listeners: list[Callable[[], None]] = []
"""What SIGTERM calls: the `stop` of each worker that is serving in this process."""


class Worker:
    """Executes queued runs and tasks, and takes over those whose process has died.

        await agent.start(journal, "How much is A1?")
        await es.Worker(journal, [agent], tasks={"ship": ship}).serve()

    It works on up to `concurrency` runs at once, and as many tasks. By default a run has its
    agent's lease, and a task 30 seconds. `grace` is how long running work gets after `stop`.

    - `journal`: sync or async. The worker serves its tenant only, so pass `journal.all_tenants()`
      for all.
    - `agents`: agents and graphs, which runs find by name. Those that run inside a parent need not
      be listed: each is found through its parent, so two parents may have sub-agents of one name.
    - `tasks`: a handler for each kind of task. See `TaskContext`.
    - `deps`: what tools, nodes and handlers get as `ctx.deps`.
    - `name`: what `run.owner` and `task.worker` show. The default is `host:pid`.

    An idle worker waits until a commit makes something due, or until the earliest time at which
    something is. It also looks once a second, to notice a step of the database's clock. Paused runs
    and later tasks cost it nothing. Of the runs that wait for a budget, only those for which there
    is room are woken, oldest first.

    A run that waits in `ctx.task`, for a sub-agent elsewhere or for a budget's holds first keeps
    its place for a second, or for 20 ms if the worker is full, plus 10 ms for each call that it
    would have to go over again. Then it pauses, and its node or tool later runs again from the top,
    as after an `interrupt`. It keeps its place only where a pause would change the outcome: under a
    timeout, while another of its calls is at work, and while an `es.Dispatcher` holds a card.

    When something goes wrong:

    - The database is away: It keeps results in memory and tries to store them for the length of a
      lease. It tries to claim at growing intervals, up to 5 s. With `until_idle`, a failed claim
      raises.
    - A tool, model or handler raises or calls `sys.exit`: It records the failure and goes on.
    - It cannot read a run, for lack of a key or a class: It pauses the run with a `mismatch`, but
      fails a new message that lacks a key, so that its thread is not held up.
    - A run's content was dropped: It fails the run as `unreadable`.
    - A run kills its process, over and over: After 10 takeovers with no progress, the run pauses as
      `crashed`.

    The logger is `eventstore.worker`. It gives ids, statuses and where an error was raised. It
    leaves out inputs, results and your exceptions' messages, which are in the journal, redacted.
    """

    def __init__(
        self,
        journal: AnyJournal,
        agents: Iterable[Runnable] = (),
        *,
        tasks: Mapping[str, Handler] | None = None,
        concurrency: int = 10,
        name: str | None = None,
        deps: object = None,
        lease: Duration | None = None,
        grace: Duration = 20,
    ) -> None:
        if not isinstance(tasks, Mapping | None):
            raise UsageError('`tasks` maps each kind to its handler, as in {"ship": ship}.')
        if core_of(journal).executor.is_joined:
            raise UsageError("A worker cannot work inside `within`. Pass the journal itself.")
        self.core = journal.core
        self.roster = Roster([agents] if isinstance(agents, Runnable) else agents)
        self.handlers = {
            check_name("task kind", kind): with_context(kind, handler)
            for kind, handler in (tasks or {}).items()
        }
        if not (self.roster.names or self.handlers):
            raise UsageError("A worker needs an agent, a graph or tasks={kind: handler}.")
        check_count("concurrency", concurrency, least=1)
        self._concurrency = concurrency
        self.given_name = None if name is None else check_name("worker's name", name)
        self._deps = deps
        self._lease = None if lease is None else seconds("lease", lease)
        self._grace = seconds("grace", grace, may_be_zero=True)
        self._held: set[run_claims.Hold] = set()
        self._stop_by: float | None = None
        self._stop_called = Wakeup()
        self._serving = False
        self._changes: Subscription | None = None

    @property
    def name(self) -> str:
        """For people. Ownership goes by fence, so two workers may share one."""
        return self.given_name or process_name()

    async def serve(self, *, until_idle: bool = False) -> None:
        """Work until `stop` or SIGTERM, or with `until_idle` until nothing is due.

        If this is cancelled, what it holds is given back at once.

        `until_idle` suits tests and cron. It does not wait for a retry's backoff, another owner's
        lease or a queue's next period, and it deals with schedules once, as it begins.
        """
        if self._serving:
            raise UsageError("This worker is serving already. Make another, or raise concurrency.")
        if self.core.wrong_key:
            raise MissingKey(self.core.wrong_key)
        self._serving = True
        try:
            for agent in self.roster.members:
                await agent._check_setup()
            with _on_sigterm(self.stop):
                await isolated(partial(self._serve, until_idle))
        finally:
            self._serving, self._stop_by = False, None

    def serve_sync(self, *, until_idle: bool = False) -> None:
        """`serve`, for code that has no event loop."""
        run_sync("serve", partial(self.serve, until_idle=until_idle))

    def stop(self) -> None:
        """Drain, and let `serve` return. A second call ends the grace. Any thread may call it."""
        self._stop_by = time.monotonic() + (self._grace if self._stop_by is None else 0)
        self._stop_called.set()
        self._wake()

    async def _serve(self, until_idle: bool) -> None:
        runs = Lane(self.core, RUN.kind, self.roster.names, self._claim_runs)
        tasks = Lane(self.core, TASK.kind, self.handlers, self._claim_tasks)
        lanes = [lane for lane in (runs, tasks) if lane.names]
        logger.info("%s serves %s.", self.name, ", ".join([*runs.names, *tasks.names]))
        self._misfits = Misfits(self.core, self.roster)

        def is_news(notice: Notice) -> bool:
            self._misfits.note(notice)
            return runs.is_news(notice) or tasks.is_news(notice)

        self._changes = changes = self.core.subscribe(where=is_news)
        with changes:
            changes.add("kind", [lane.kind for lane in lanes])
            async with task_group() as jobs:
                jobs.start_soon(self._cancel_after_grace, jobs.cancel_scope)
                await self._follow_schedules(jobs, until_idle)
                await self._claim_until_stopped(lanes, changes, jobs, until_idle)
                if runs.busy or tasks.busy:
                    logger.info("%s is draining.", self.name)
                while runs.busy or tasks.busy:
                    await changes.wakeup.sleep(math.inf)
                jobs.cancel_scope.cancel()
        logger.info("%s has stopped.", self.name)

    async def _follow_schedules(self, jobs: anyio.abc.TaskGroup, until_idle: bool) -> None:
        """With `until_idle` only once, or work that outlasts its period would have no end."""
        ticker = Ticker(self.core, self.roster, self.handlers)
        if until_idle:
            await ticker.catch_up(self._is_stopping)
        else:
            jobs.start_soon(ticker.serve, self._is_stopping)

    def _is_stopping(self) -> bool:
        return self._stop_by is not None

    async def _cancel_after_grace(self, scope: anyio.CancelScope) -> None:
        """A task of its own, for a claim may be waiting for a connection that a job holds."""
        while (left := (self._stop_by or math.inf) - time.monotonic()) > 0:
            await self._stop_called.sleep(left)
        scope.cancel()

    async def _claim_until_stopped(
        self, lanes: list[Lane], changes: Subscription, jobs: anyio.abc.TaskGroup, until_idle: bool
    ) -> None:
        while self._stop_by is None:
            is_last_look, started = until_idle and not any(lane.busy for lane in lanes), 0
            for lane in lanes:
                started += await self._fill(lane, self._concurrency - lane.busy, jobs, is_last_look)
            lanes.reverse()
            if is_last_look and not started:
                return
            # After a claim, a rest of 0 uses up the wake-ups so far, which the next look serves.
            rests = (
                [0.0] if started else [one.rest for one in lanes if one.busy < self._concurrency]
            )
            if not rests:  # It could claim nothing, so it need not hear of commits.
                await changes.wakeup.sleep(math.inf)
            elif await changes.wait_on_loop(min(rests)):
                for lane in lanes:
                    lane.wake()

    async def _fill(self, lane: Lane, room: int, jobs: anyio.abc.TaskGroup, strict: bool) -> int:
        if lane.kind == RUN.kind:
            await self._misfits.wake(room)
        claimed = await lane.claim(room, strict)
        for label, job in claimed.items():
            jobs.start_soon(self._do, lane, label, job)
        return len(claimed)

    async def _claim_runs(self, limit: int, watch: ClockWatch) -> dict[str, Job]:
        core = self.core

        def report(error: Exception) -> None:
            logger.error("%s", trace(error, core))

        names, held = self.roster.names, frozenset(self._held)
        claim = run_claims.claim(core, names, self._owner_for, limit, held, report, watch)
        drafts = await core.executor.run_shielded(claim)
        self._held.update(map(run_claims.hold_of, drafts))
        return {_label(one.id, one.tenant): partial(self._execute, one) for one in drafts}

    def _owner_for(self, run: Run) -> Owner | None:
        agent = self.roster.find(run.callers, run.agent)
        return Owner(self.name, self._lease or agent.lease) if agent else None

    async def _claim_tasks(self, limit: int, watch: ClockWatch) -> dict[str, Job]:
        core, handlers, lease = self.core, self.handlers, self._lease or _TASK_LEASE
        claim = task_claims.claim(core, self.name, handlers, lease, limit, watch)
        return {
            _label(one.task.id, one.tenant): Handling(
                core, one, handlers[one.task.kind], self._deps
            ).execute
            for one in await core.executor.run_shielded(claim)
        }

    async def _execute(self, draft: RunDraft) -> None:
        run, hold = draft.state, run_claims.hold_of(draft)
        agent, owner = self.roster.find(run.callers, run.agent), self._owner_for(run)
        assert agent and owner
        try:
            session = Session(agent, self.core, draft, owner, self._deps, self._is_stopping)
            session.linger = self._linger
            for caller in self.roster.above(run.callers):
                session.access = session.access.narrowed(caller.access)
            run = await session.execute()
        finally:
            self._held.discard(hold)
        logger.info("Run %s is %s.", _label(run.id, run.tenant), run.status)

    async def _do(self, lane: Lane, label: str, job: Job) -> None:
        """What a job cannot record is left to its lease, which keeps it from coming right back."""
        try:
            await job()
        except Exception as error:
            logger.error("Let go of %s %s: %s", lane.kind, label, trace(error, self.core))
        finally:
            lane.busy -= 1
            self._wake()

    def _linger(self) -> float:
        """How long a run may keep its place while it waits: hardly at all if none is free."""
        return 0.02 if len(self._held) >= self._concurrency else 1.0

    def _wake(self) -> None:
        if self._changes:
            self._changes.wake()


def _label(id: str, tenant: str) -> str:
    return f"{id!r} of {tenant!r}" if tenant else repr(id)


@contextmanager
def _on_sigterm(listener: Callable[[], None]) -> Iterator[None]:
    """A handler that the application or its server has set stays, and then decides by itself."""
    may_set = threading.current_thread() is threading.main_thread()
    if may_set and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _tell_all)
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
        if may_set and not _listeners and signal.getsignal(signal.SIGTERM) is _tell_all:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _tell_all(*_: object) -> None:
    for listener in [*_listeners]:
        listener()
