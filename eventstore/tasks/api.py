"""`journal.tasks`."""

import builtins
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from functools import partial
from typing import Any

from ..entities import reading
from ..entities.core import Unit
from ..entities.operations import Api, Mode, operation
from ..records import Listing, Record
from ..store import HeadQuery
from ..values import clock
from ..values.clock import Duration, Moment
from ..values.failure import Failure
from . import claims, drafts, queries, spawning
from .claims import Claim, Heartbeat
from .drafts import TaskDraft
from .events import ControlEvent, TaskCancelRequested, TaskKilled
from .fold import TASK, TRANSITIONS, Control, Task, TaskStatus, TaskStatusName, to_control
from .spawning import TaskSpec


class Tasks(Api[Mode]):
    """`journal.tasks`: a durable queue of background work.

    Credentials are stored masked. A claim has the originals; `get`, `list`, `wait` and `history`
    show placeholders unless given `reveal=True`. A worker that lacks the key gives the task back.

    What you pass to `spawn` is taken as it is, placeholders too. So to queue a task's input again,
    read it with `reveal=True`.
    """

    @operation
    async def spawn(
        self,
        kind: str,
        input: Any = None,
        *,
        id: str | None = None,
        metadata: dict[str, Any] | None = None,
        parent_id: str | None = None,
        root_id: str | None = None,
        thread_id: str | None = None,
        subject: str | None = None,
        labels: dict[str, str] | None = None,
        timeout: Duration | None = None,
        not_before: Moment | None = None,
        attempts: int = 1,
        backoff: Duration = 1,
        takeovers: int = 5,
        priority: int | None = None,
    ) -> Task:
        """Queue a task; TaskSpec explains the fields. With an `id`, this is safe to repeat."""
        spec = TaskSpec(
            kind,
            input,
            id=id,
            metadata=metadata,
            parent_id=parent_id,
            root_id=root_id,
            thread_id=thread_id,
            subject=subject,
            labels=labels,
            timeout=timeout,
            not_before=not_before,
            attempts=attempts,
            backoff=backoff,
            takeovers=takeovers,
            priority=priority,
        )
        return (await self._spawn([spec]))[0]

    @operation
    async def spawn_many(self, specs: Iterable[TaskSpec]) -> builtins.list[Task]:
        """Queue tasks in one commit, all or none. They are claimed in this order.

        It takes up to 10,000.
        """
        return await self._spawn(builtins.list(specs))

    @operation
    async def claim(
        self, worker: str, kinds: str | Iterable[str] | None = None, *, lease: Duration = 30
    ) -> Claim | None:
        """Take the next task, or return None at once if none is due or its queue is full.

        It covers the journal's tenant. From `journal.all_tenants()` it covers all, and
        `claim.tenant` says whose the task is.

        When a lease expires, the next `claim` takes the task over with a higher `claim.token`. From
        then on, or once the task has ended, the old claim raises `es.ClaimLost` and writes nothing.
        """
        return next(iter(await claims.claim(self.core, worker, kinds, lease, 1)), None)

    @operation
    async def claim_many(
        self,
        worker: str,
        kinds: str | Iterable[str] | None = None,
        *,
        limit: int,
        lease: Duration = 30,
    ) -> builtins.list[Claim]:
        """Take up to `limit` tasks in one commit."""
        return await claims.claim(self.core, worker, kinds, lease, limit)

    @operation
    async def heartbeat(self, claim: Claim, *, lease: Duration | None = None) -> Heartbeat:
        """Renew the lease, and learn whether the task was asked to stop.

        It writes no event, and returns `until` and `cancel_requested`.
        """
        core = claims.scope(self.core, claim)
        return await core.change(lambda unit: claims.heartbeat(unit, claim, lease))

    @operation
    async def complete(self, claim: Claim, result: Any = None) -> Task:
        """End the task with its result. Like all that takes a claim, it may raise ClaimLost.

        The result is any JSON value, of up to 32 MiB.
        """
        core = claims.scope(self.core, claim)
        return await queries.present(core, await claims.commit_result(core, claim, result))

    @operation
    async def fail(
        self, claim: Claim, error: str | BaseException | Failure, *, retry: bool = True
    ) -> Task:
        """End this attempt. The task is tried again, after its backoff, if it has more.

        The error is a string or an exception.
        """
        return await self._report(lambda unit: claims.fail(unit, claim, error, retry), claim)

    @operation
    async def suspend(self, claim: Claim, reason: str = "", *, until: Moment | None = None) -> Task:
        """Let the task await `resume`, or the time `until`, with no worker."""
        return await self._report(lambda unit: claims.suspend(unit, claim, reason, until), claim)

    @operation
    async def release(self, claim: Claim) -> Task:
        """Give the task back to the queue, at no cost to its attempts or takeovers."""
        return await self._report(lambda unit: claims.release(unit, claim), claim)

    @operation
    async def confirm_cancel(self, claim: Claim) -> Task:
        """Say that the work has stopped, as `cancel` asked."""
        return await self._report(lambda unit: claims.confirm_cancel(unit, claim), claim)

    @operation
    async def resume(
        self, task_id: str, answer: Any = None, *, reason: str = "", id: str | None = None
    ) -> Task:
        """Queue an awaiting task with an answer. An early one is kept, and an `id` counts once.

        A webhook may come before the handler has returned `es.Pause`. So `resume` on a task that is
        pending or running keeps the answer, and the task's next `suspend` queues it again at once
        with that answer. Up to 1,000 are kept, in order. An answer with an `id=` counts once. One
        without is kept only if it is the task's first, for a second may be the first sent twice.
        """
        work = partial(drafts.resume, task_id=task_id, answer=answer, reason=reason, id=id)
        return await queries.present(self.core, await self.core.change(work))

    @operation
    async def cancel(self, task_id: str, reason: str = "") -> Task:
        """Ask the worker to stop. A task that no worker holds is cancelled at once.

        The worker learns of it from its next heartbeat. It may still complete or fail, but the task
        is not retried.
        """
        return await self._control(task_id, TaskCancelRequested, reason)

    @operation
    async def kill(self, task_id: str, reason: str = "") -> Task:
        """End the task at once, as abandoned. Its worker can write nothing more.

        It cannot stop that worker's code.
        """
        return await self._control(task_id, TaskKilled, reason)

    @operation
    async def get(self, task_id: str, *, at: int | None = None, reveal: bool = False) -> Task:
        """A task as it is now, or as it was at a version of its stream."""
        if at is None:
            draft = await queries.current(self.core, task_id)
        else:
            draft = await reading.require(self.core, TASK, task_id, at)
        return await queries.present(self.core, draft, reveal)

    @operation
    async def wait(
        self, task_id: str, timeout: Duration | None = None, *, reveal: bool = False
    ) -> Task:
        """The task once it has ended, in whatever way and in whatever process; or WaitTimeout."""
        draft = await queries.wait(self.core, task_id, timeout)
        return await queries.present(self.core, draft, reveal)

    @operation
    async def history(
        self, task_id: str, *, after: int = 0, reveal: bool = False
    ) -> builtins.list[Record]:
        """The task's records, after a version."""
        task = await queries.current(self.core, task_id)
        return await reading.read(self.core, task.stream, after, reveal=reveal)

    @operation
    async def controls(self, task_id: str) -> builtins.list[Control]:
        """Every cancel, kill and resume, oldest first, with who decided it."""
        task = await queries.current(self.core, task_id)
        events = [record.event for record in await reading.read(self.core, task.stream)]
        return [to_control(event) for event in events if isinstance(event, ControlEvent)]

    @operation
    async def list(
        self,
        *,
        status: TaskStatus | TaskStatusName | Iterable[TaskStatus | TaskStatusName] | None = None,
        active: bool | None = None,
        kind: str | Iterable[str] | None = None,
        parent_id: str | None = None,
        root_id: str | None = None,
        thread_id: str | None = None,
        labels: dict[str, str] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int | None = 100,
        after: str | None = None,
        reveal: bool = False,
    ) -> Listing[Task]:
        """One page of tasks, newest first. `limit=None` gives them all.

        Every task carries its root, so `root_id` finds those at any depth below a run in one query.
        """
        query = HeadQuery(
            statuses=TRANSITIONS.select(status, active),
            names=queries.kind_names(kind),
            parent_id=parent_id,
            root_id=root_id,
            thread_id=thread_id,
            labels=labels,
            since=clock.bound(since),
            until=clock.bound(until),
            limit=limit,
        )
        found = await queries.listing(self.core, query, after)
        page = Listing([await queries.present(self.core, draft, reveal) for draft in found])
        page.cursor = found.cursor
        return page

    async def _spawn(self, specs: builtins.list[TaskSpec]) -> builtins.list[Task]:
        spawned = await spawning.commit(self.core, specs)
        return [await queries.present(self.core, draft) for draft in spawned]

    async def _report(self, work: Callable[[Unit], Awaitable[TaskDraft]], claim: Claim) -> Task:
        core = claims.scope(self.core, claim)
        return await queries.present(core, await core.change(work))

    async def _control(self, id: str, kind: type[ControlEvent], reason: str) -> Task:
        work = partial(drafts.control, task_id=id, kind=kind, reason=reason)
        return await queries.present(self.core, await self.core.change(work))
