"""One claimed task: its handler is called, its lease kept, and its outcome reported."""

from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256
from typing import Any, Generic

import anyio
from msgspec.structs import replace

from eventstore.entities.core import Core, Unit
from eventstore.errors import ClaimLost, Error, InvalidValue, RetryTransaction, UsageError
from eventstore.execution.retries import OUTAGES
from eventstore.execution.watcher import TICK
from eventstore.secrets.prescan import scan_ahead
from eventstore.store import Notice
from eventstore.tasks import claims
from eventstore.tasks.claims import Claim
from eventstore.values.codec import dumps

from ..concurrency import running_user_code, task_group
from ..failures import is_failure, leaves
from ..middleware.hooks import Pause
from ..running.awaitables import Awaitables
from ..running.run_context import DepsT
from ..tools import signatures
from ..tools.transactions import REPEATS, ToolTransaction
from .diagnostics import logger, trace

Handler = Callable[..., Any]
Report = Callable[[Unit], Awaitable[object]]

_HEARTBEAT_SECONDS = 1.0


class TaskStopped(Error):
    """The task was cancelled, has ended, or has passed to another worker."""


class TaskContext(Generic[DepsT]):
    """A handler's second argument, if it has one.

    A handler takes `(task)` or `(task, ctx)`. A parameter with a default gets the context only if
    it is named `ctx` or annotated as one, and so it is for a node. A sync handler runs in a thread.
    The worker renews the lease meanwhile.

    - If it returns a JSON value, the task completes with it. Any other value fails it, with no
      retry.
    - If it raises, the task is retried after its backoff if it has `attempts` left, and else fails.
    - If it returns `Pause(reason)`, the task awaits `tasks.resume`. The handler then runs again,
      with `task.answer`.
    - If it meets an outage in its transaction, it is tried again, and uses no attempt.
    - If it dies with its worker, the task passes to another when the lease ends.

    `deps` is the worker's, and `claim` its claim on the task. `journal` is an async journal, scoped
    to the task's tenant, and a handler that leaves one of its operations unawaited fails. A cancel
    stops an async handler, and sets `stopping`, which a sync one must `check`.
    """

    def __init__(self, core: Core, claim: Claim, deps: Any) -> None:
        self.claim = claim
        self.deps: DepsT = deps
        self._awaitables = Awaitables()
        self.journal = self._awaitables.journal(core)
        """Scoped to the task's tenant."""
        self.stopping = False
        self._transaction = ToolTransaction(core)

    @property
    def idempotency_key(self) -> str:
        """The same for every try of this task, and for no other task."""
        task = self.claim.task
        return sha256(dumps((task.tenant, task.id, task.created_at))).hexdigest()[:32]

    def transaction(self) -> ToolTransaction:
        """The application's connection, in a transaction that commits with the task's result."""
        return self._transaction

    def check(self) -> None:
        """Raise if the work should stop. A sync handler cannot be interrupted in any other way."""
        if self.stopping:
            raise TaskStopped(f"Task {self.claim.task.id!r} was told to stop. Let this error pass.")


def with_context(kind: str, handler: Handler) -> Handler:
    """The handler as a function of a task and its context."""
    if not callable(handler):
        raise UsageError(f"The handler for {kind!r} is not a function.")
    return signatures.with_context(handler, f"The handler for {kind!r}", "task")


class Handling:
    def __init__(self, core: Core, claim: Claim, handler: Handler, deps: object) -> None:
        self._core = claims.scope(core, claim)
        self._claim = claim = replace(claim, supervised=True)
        self._context = TaskContext(self._core, claim, deps)
        self._function = handler(claim.task, self._context)
        self._in_thread = not signatures.is_async(self._function)
        self._call = anyio.CancelScope()

    async def execute(self) -> None:
        report = None
        try:
            async with task_group() as tasks:
                tasks.start_soon(self._keep_alive)
                with self._call:
                    report = await self._outcome()
                tasks.cancel_scope.cancel()
        finally:
            if not self._context.transaction().committed:
                await self._send(report or self._interrupted())

    async def _outcome(self) -> Report:
        """Call the handler, and again after an outage in its transaction, which is no failure."""
        core, claim, context = self._core, self._claim, self._context
        name = f"The handler for {claim.task.kind!r}"
        retries = core.executor.retries(REPEATS + 1 if claim.task.takeovers else 1)
        while True:
            transaction = context._transaction
            try:
                async with running_user_code(core, name):
                    return await self._attempt(transaction)
            except BaseException as error:
                if not is_failure(error):
                    raise
                if isinstance(error, TaskStopped) and context.stopping:
                    return partial(claims.release, claim=claim)
                outage = transaction.outage
                delay = retries.delay_after(outage)
                # Repeated conflicts with other writers count as the handler's failure.
                if outage is None or (isinstance(outage, RetryTransaction) and delay is None):
                    cause = leaves(error)[0]  # A task group's own message says nothing.
                    logger.warning(
                        "The handler of task %r raised %s", claim.task.id, trace(cause, core)
                    )
                    return partial(claims.fail, claim=claim, error=cause)
            logger.warning("Task %r met an outage: %s", claim.task.id, trace(outage, core))
            if delay is None:
                break
            await anyio.sleep(delay)
            try:  # A commit that got no answer may have ended the task.
                renew = partial(core.change, partial(claims.heartbeat, claim=claim))
                beat = await core.executor.retry(renew, claim.lease.total_seconds())
            except ClaimLost:
                break
            if beat.cancel_requested:
                return partial(claims.release, claim=claim)
            context._transaction = ToolTransaction(core)
        return _leave_to_lease

    async def _attempt(self, transaction: ToolTransaction) -> Report:
        claim, results = self._claim, []

        async def finish(result: Any) -> Report:
            results.append(result)
            report: Report = partial(claims.complete, claim=claim, result=result)
            if isinstance(result, Pause):
                report = partial(claims.suspend, claim=claim, reason=result.reason)
            if transaction.is_open:
                await transaction.commit(report, result)
            return report

        threads = anyio.Semaphore(1) if self._in_thread else None
        function = self._context._awaitables.around(self._function)
        report = await transaction.call(function, finish, threads)
        await scan_ahead(results)  # Not in `finish`, which a sync handler's thread runs.
        return report

    def _interrupted(self) -> Report | None:
        """Release an interrupted task only if it may run again, or is sure to have stopped."""
        asked, self._context.stopping = self._context.stopping, True
        may_not = self._in_thread if asked else not self._claim.task.takeovers
        return None if may_not else partial(claims.release, claim=self._claim)

    async def _send(self, report: Report | None) -> None:
        if report is None:
            return
        core, claim = self._core, self._claim
        try:
            await core.executor.retry(partial(core.change, report), claim.lease.total_seconds())
        except ClaimLost as lost:
            logger.info("%s", lost)
        except InvalidValue as error:  # The result cannot be stored, and a retry would be the same.
            await self._send(partial(claims.fail, claim=claim, error=error, retry=False))

    async def _keep_alive(self) -> None:
        core, claim = self._core, self._claim
        heartbeat = partial(claims.heartbeat_unless_locked, claim=claim)

        def is_news(notice: Notice) -> bool:
            """Such as a request to cancel. An ending has no `due`, and may be the handler's own."""
            return notice.version > claim.task.version and notice.due is not None

        with core.subscribe(streams=[claim.task.stream], where=is_news) as changes:
            await anyio.sleep(TICK)  # A handler that is done by then is spared the cost of a wait.
            while True:
                await changes.wait_on_loop(min(_HEARTBEAT_SECONDS, claim.lease.total_seconds() / 4))
                try:
                    beat = await core.executor.run(core.change(heartbeat))
                except OUTAGES:
                    continue
                except ClaimLost:
                    self._context.stopping = True
                    return self._call.cancel()
                if beat and beat.cancel_requested:
                    self._context.stopping = True
                    if not self._in_thread:
                        self._call.cancel()


async def _leave_to_lease(unit: Unit) -> None:
    """As after a crash: unless its commit went through, the task is taken over."""
