"""Detached sub-agents: runs of their own below the caller's, which any worker may take.

A caller that waits for a queued sub-agent runs it itself. So a supervisor needs no worker, and
cannot fill a worker's places with runs that wait for each other.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Unpack

import anyio
from msgspec.structs import replace

from eventstore.entities.core import Unit
from eventstore.errors import Conflict, NotFound, Refused, UsageError
from eventstore.records import to_records
from eventstore.runs import control, ownership
from eventstore.runs import events as e
from eventstore.runs.access import SteerCommand
from eventstore.runs.ownership import Owner
from eventstore.runs.pending import Pending, Watch
from eventstore.runs.starting import CLOSED
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.store import RowQuery
from eventstore.values import clock

from ..concurrency import task_group
from ..running import launch
from ..running.awaitables import must_be_awaited
from ..running.children import roll_up
from ..running.options import StartOptions
from ..running.roster import Roster
from ..running.run_context import RunContext
from ..running.runnable import Runnable
from ..running.session import Program, Session, Suspended
from ..running.waiting import SECONDS_PER_CALL, Linger, Wait, forever, lingering
from ..tools.tool import Handler, Tool, tool


class Delegate(Tool):
    """A tool that runs other agents. It lists them, so that workers and registries find them."""

    def __init__(self, handler: Handler, agents: Iterable[Runnable], **options: Any) -> None:
        # It is idempotent because a second call finds the child that the first one started.
        policy: dict[str, Any] = {"idempotent": True, "delegates": True, "cancellable": False}
        vars(self).update(vars(tool(handler, **policy | options)))
        self.agents = tuple(agents)


class Subagents:
    """What a tool or a node can do with the runs below its own, and with no others.

        team = es.Subagents(ctx)
        child = await team.spawn(clerk, "Find the price of A1.")
        [done] = await team.wait(child.id)

    Each method is safe to repeat. `agents` are those that `wait` may run here, besides the ones
    that this object has spawned.

    It works in an async tool or node. After a crash or a pause that runs again from its top, and
    finds the same children by `key`. What it does to them is recorded with its call as the actor,
    such as `r2/m3-t1`.
    """

    def __init__(self, ctx: RunContext, agents: Iterable[Runnable] = ()) -> None:
        self._ctx, self._session, self._awaitables = ctx, ctx._session, ctx._awaitables
        self._agents = {agent.name: agent for agent in agents}
        self._actor = f"{ctx.run_id}/{ctx._child_name('')}"
        self._runs = ctx.journal.scoped(actor=self._actor).runs

    @must_be_awaited
    async def spawn(
        self, agent: Runnable, input: Any, *, key: str = "", **options: Unpack[StartOptions]
    ) -> Run:
        """Queue a child. `key` tells apart several of one call; `follows` reuses a conversation."""
        ctx, follows = self._ctx, options.get("follows")
        if taken := options.keys() & {"run_id", "parent_id"}:
            raise UsageError(f"A sub-agent's {min(taken)} comes from its parent. Use key=.")
        if follows is not None and (await self.get(follows)).active:
            raise Refused(f"Run {follows!r} has not ended. Wait for it first, or steer it.")
        await ctx._pauses.check()
        self._agents[agent.name] = agent
        run_id = f"{ctx.run_id}.{self._ctx._child_name(key)}"
        placed: StartOptions = {**options, "run_id": run_id, "parent_id": ctx.run_id}
        with suppress(Conflict):
            core, access = self._session.core, self._session.access
            return await core.executor.run(launch.queue(agent, core, input, placed, access))
        if (run := await self.get(run_id)).agent != agent.name or run.attached:
            raise UsageError(f"This call has started {run_id!r} already. Give each child a key=.")
        return run

    async def get(self, run_id: str) -> Run:
        """A descendant as it is now, with its output unredacted."""
        run = await self._runs.get((await self._descendant(run_id)).id, reveal=True)
        self._roll_up(run)
        agent = self._agent_of(run)
        return agent._with_output(run, run.result) if agent else run

    async def children(self) -> list[Run]:
        """Those that this run has spawned and not closed, oldest first."""
        runs = await self._runs.list(parent_id=self._ctx.run_id, limit=None)
        spawned = [run for run in reversed(runs) if not run.attached]
        for run in spawned:
            self._roll_up(run)
        return [run for run in spawned if not CLOSED.items() <= run.labels.items()]

    @must_be_awaited
    async def wait(self, *run_ids: str, timeout: clock.Duration | None = None) -> list[Run]:
        """The runs once each has ended, or been paused by steering.

        If one waits for a person, or for a worker, this run pauses too and the caller later runs
        again from its top. With a `timeout` it does not: they are returned as they then are.

        What it does depends on where the child is:

        - Queued or orphaned, and the waiter has its agent: it runs here, with the waiter's `deps`.
        - Queued, and the waiter lacks its agent: the supervisor pauses until the child has news.
        - Running elsewhere: it is waited for.
        - Paused by steering: it is returned, so that the supervisor can resume it.
        - Waiting for a person or a budget: the supervisor pauses, with the child's question.

        So a supervisor needs no worker, and a worker with one slot does not deadlock. With a
        timeout, `wait` never pauses; a child that it is running is given back at its next loop
        boundary.
        """
        seconds = clock.optional_seconds("timeout", timeout, may_be_zero=True)
        deadline = math.inf if seconds is None else anyio.current_time() + seconds
        runs = {run_id: await self._descendant(run_id) for run_id in run_ids}

        def is_late() -> bool:
            return anyio.current_time() >= deadline or self._session.recorder.draining()

        time_is_up = self._session.recorder.draining if timeout is None else is_late
        own = lingering(self._ctx._linger) if timeout is None else forever

        def linger() -> float:
            return own() + SECONDS_PER_CALL * len(runs)

        async def settle(run_id: str) -> None:
            runs[run_id] = await self._settle(runs[run_id], time_is_up, linger)

        async with task_group() as group:
            for run_id in runs:
                group.start_soon(settle, run_id)
        stuck = [run for run in runs.values() if run.active and not _is_held_back(run)]
        if stuck and (timeout is None or self._session.recorder.draining()):
            pauses = [self._suspension(run) for run in stuck]
            self._ctx._pauses.raised += pauses
            raise pauses[0]
        return [await self.get(run_id) for run_id in run_ids]

    @must_be_awaited
    async def steer(
        self, run_id: str, command: SteerCommand, value: Any = None, *, key: str = ""
    ) -> e.Steered:
        """As `runs.steer`. One call sends the same command and value once for each `key`."""
        stream = (await self._descendant(run_id)).stream
        core = replace(self._runs.core, actor=f"{self._actor}.{key}" if key else self._actor)

        async def work(unit: Unit) -> e.Steered:
            draft = await control.lock(unit, run_id)
            query = RowQuery(tenant=core.tenant, stream=stream, types=("run.steered",))
            ours = [row for row in await unit.transaction.read(query) if row.actor == core.actor]
            for record in to_records(ours, reveal=core.redactor.reveal):
                if isinstance(sent := record.event, e.Steered) and _is_same(sent, command, value):
                    return sent
            return await control.steer(unit, draft, command, value)

        steered = await core.executor.run_shielded(core.change(work))
        if steered.accepted and command == "cancel":
            await self.cancel(run_id)
        return steered

    @must_be_awaited
    async def resume(self, run_id: str, *, key: str = "") -> e.Steered:
        """Let a run that steering paused go on. It gives no approval: that is for people."""
        return await self.steer(run_id, "resume", key=key)

    @must_be_awaited
    async def cancel(self, run_id: str, reason: str = "Its supervisor cancelled it.") -> Run:
        """Ask a run and all below it to stop. One that has ended stays as it is."""
        await self._descendant(run_id)
        with suppress(Refused):
            await self._runs.cancel(run_id, reason)
        return await self.get(run_id)

    @must_be_awaited
    async def kill(self, run_id: str, reason: str = "Its supervisor killed it.") -> Run:
        """As `cancel`, without waiting for its owner to record the tools in flight."""
        await self._descendant(run_id)
        with suppress(Refused):
            await self._runs.kill(run_id, reason)
        return await self.get(run_id)

    @must_be_awaited
    async def close(self, run_id: str) -> Run:
        """Cancel a run if need be, wait for that, and let no other follow its conversation."""
        await self._descendant(run_id)
        await self._runs.close(run_id)
        return (await self.wait(run_id))[0]

    async def _descendant(self, run_id: str) -> Run:
        """The run, or NotFound if it is not below this one, whether or not it exists."""
        with suppress(NotFound):
            if self._ctx.run_id in (run := await self._runs.get(run_id)).ancestors:
                return run
        raise NotFound(f"There is no run {run_id!r} below {self._ctx.run_id!r}. Check the id.")

    async def _settle(self, run: Run, time_is_up: Callable[[], bool], linger: Linger) -> Run:
        """The run once nobody is at work on it, having done here what could be done."""
        parent, agent = self._session, None if run.attached else self._agent_of(run)
        core, owner = parent.core, Owner(parent.recorder.owner.name, agent.lease if agent else 0)

        async def look(unit: Unit) -> tuple[RunDraft, bool, bool]:
            draft, now = await control.lock(unit, run.id), await unit.transaction.now()
            held = ownership.is_held(draft, now)
            ready = draft.state.active and not (held or ownership.is_asleep(draft, now))
            if taken := ready and agent is not None:
                ownership.take(draft, owner, now)
            return draft, held or draft.state.parked, taken

        wait = Wait(parent.recorder, linger, time_is_up)
        with core.subscribe(streams=[run.stream]) as changes:
            while run.active and not time_is_up():
                draft, at_work, taken = await core.executor.run_shielded(core.change(look))
                if agent and taken:
                    session = Session(agent, core, draft, owner, parent.deps, time_is_up)
                    session.access = session.access.narrowed(parent.access)
                    session.linger = linger
                    await session.execute()
                    return await self._runs.get(run.id)
                run = view(draft)
                if not (at_work and await wait.for_news(changes, draft.due)):
                    break
        return run

    def _suspension(self, run: Run) -> Suspended:
        """The parent waits for what the child does, and in any case for news of the child."""
        pending: Sequence[Pending] = run.pending if run.status is RunStatus.PAUSED else ()
        if all(one.watch for one in pending):
            reason = f"It waits for run {run.id!r}, of {run.agent!r}, which is {run.status}."
            parked = run.parked or run.status is RunStatus.RUNNING
            starts_at = None if run.fence else run.not_before
            watch = Watch(run.stream, run.version, starts_at, parked=parked)
            pending = [*pending, Pending("end", "task", reason, watch=watch)]
        paused = replace(run, status=RunStatus.PAUSED, pending=tuple(pending))
        return Suspended(paused, runs_it=self._agent_of(run) is not None)

    def _agent_of(self, run: Run) -> Program | None:
        """A descendant's agent, if it is one of ours and not just named like one."""
        if run.parent_id == self._ctx.run_id:
            return self._agents.get(run.agent)
        between = run.callers[len(self._session.recorder.run.callers) + 1 :]
        return Roster(self._agents.values()).find(between, run.agent)

    def _roll_up(self, run: Run) -> None:
        """Add an ended child's usage to this run's. A grandchild's is in its parent's."""
        recorder = self._session.recorder
        if run.parent_id == recorder.run.id and not run.active:
            roll_up(recorder, run)


def _is_held_back(run: Run) -> bool:
    """Whether steering paused it. Only its supervisor can resume it, so that must not wait."""
    return run.status is RunStatus.PAUSED and bool(control.steering_pauses(run))


def _is_same(sent: e.Steered, command: SteerCommand, value: Any) -> bool:
    return sent.command == command and (sent.metadata or sent.text or None) == (value or None)
