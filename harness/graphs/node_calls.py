"""One call of a node: `NodeCalls` applies middleware, retries and approvals to it, and
`NodeInvoker` runs the node's code for each try.
"""

import inspect
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
import anyio.lowlevel
from msgspec.structs import replace

from eventstore.errors import InvalidValue, TooLarge
from eventstore.execution.user_code import call_in_thread
from eventstore.runs import events as e
from eventstore.runs import graph_events as g
from eventstore.runs.pending import Answer, Pending, PendingKind, Result
from eventstore.runs.progress import OpenNode
from eventstore.runs.starting import DepthExceeded
from eventstore.secrets.prescan import scan_ahead
from eventstore.values.clock import doubled

from ..concurrency import running_user_code, time_limit
from ..failures import describe, is_failure, leaves
from ..middleware import hooks as m
from ..middleware.interpreter import ATTEMPTS, Interpreter, Verdict
from ..recording.gate import digest
from ..recording.recorder import BATCH_SECONDS
from ..running import children
from ..running.awaitables import NotAwaited
from ..running.run_context import retried
from ..running.session import Suspended
from ..running.waiting import Interrupted
from ..schemas.shapes import TypeShape
from ..tools.policy import is_worth_retrying
from .definition import ChildFailed, Command
from .graph_session import GraphSession
from .node_context import NodeContext, StepRefused
from .updates import Given, shown

_LONGEST_BACKOFF = 60
_CUT_SHORT = object()


class NodeInvoker:
    """Runs one try of a node's code, and turns what it returns or raises into an event."""

    def __init__(self, shared: GraphSession) -> None:
        self._shared, self._graph, self._recorder = shared, shared.graph, shared.session.recorder
        self._running: dict[NodeContext, anyio.CancelScope] = {}
        self._abandoned: list[NodeContext] = []

    def note(self, event: e.RunEvent) -> None:
        """A cancel stops async nodes. A thread cannot be stopped, and a child stops by itself."""
        if type(event) is e.CancelRequested:
            for context, scope in self._running.items():
                if not context._children_running:
                    scope.cancel()

    async def call(self, call: OpenNode, timeout: float | None) -> g.NodeOutcome | None:
        """The try's outcome. None means that it waits, or that the run is being stopped."""
        while self._abandoned and self._is_full():
            await self._shared.sleep(BATCH_SECONDS)
            if self._recorder.winding_down:
                return None
        context = NodeContext(self._shared, call)
        outcome = await self._call(call, context, timeout)
        context._pauses.record(self._shared.session, call.id)
        if outcome and outcome.error and context._has_delegated:
            await context.cancel_children()
        await scan_ahead(outcome)
        return outcome

    def _is_full(self) -> bool:
        """A try that timed out keeps its place until its threads have ended."""
        self._abandoned = [one for one in self._abandoned if one._threads]
        return self._shared.tries.count + len(self._abandoned) >= self._graph.max_concurrency

    async def _call(
        self, call: OpenNode, context: NodeContext, timeout: float | None
    ) -> g.NodeOutcome | None:
        self._shared.tries.begin()
        self._shared.session.calls_under_way[call.id] = timeout
        returned = _CUT_SHORT
        core, is_sync = self._recorder.core, not self._graph.nodes[call.runs].is_async
        name = f"The node {call.runs!r}"
        try:
            async with running_user_code(core, name, in_thread=is_sync, exclusive=is_sync):
                with time_limit(timeout):
                    returned = await self._invoke(call, context)
        except BaseException as error:
            return self._raised(call, context, error)
        finally:
            context._is_over = True
            self._shared.tries.end(call.id)
            self._shared.session.calls_under_way.pop(call.id, None)
            if context._threads:
                self._abandoned.append(context)
                context._stop_awaiting()
            self._running.pop(context, None)
        if context._pauses.raised:  # The node caught one, and what it waited for is still owed.
            return None
        if returned is not _CUT_SHORT:
            return self.finished(call, returned, context._given)
        if self._recorder.run.cancelling is not None:
            return None
        return failed(call, "timeout", f"It took more than {timeout} s.")

    async def await_task(self, call: OpenNode) -> g.NodeOutcome | None:
        """The outcome of a call that middleware deferred to a task, or None while that runs."""
        assert call.deferred
        message = ""
        for retry in range(call.deferred_at, call.retries + 1):  # An earlier one may have done it.
            suffix = retried(call.id, retry).removeprefix(call.id)
            task = await children.deferred_task(self._recorder, call.id, call.deferred, suffix)
            if task is None:
                return None
            if not task.error:
                return self.finished(call, task.result)
            message = task.error.message
        return failed(call, "task_failed", message)

    def finished(self, call: OpenNode, returned: Any, given: Given | None = None) -> g.NodeOutcome:
        """The event for what a node returned, or for why that cannot be stored."""
        try:
            return self._graph.finished(call, returned, self._shared.progress, given)
        except InvalidValue as error:
            return failed(call, "invalid_result", str(error))

    async def _invoke(self, call: OpenNode, context: NodeContext) -> Any:
        node = self._graph.nodes[call.runs]
        input = self._graph.input_of(call, self._shared.progress)
        if not context._was_sent:
            context._note_given(input)
        if node.is_async:
            result = node(input, context)
        else:
            result = await call_in_thread(
                self._recorder.core.executor, partial(node, input, context), context._threads
            )
        if not (node.is_async or inspect.isawaitable(result)):
            context._awaitables.check()
            return result
        with anyio.CancelScope() as self._running[context]:
            result = await context._await_node(result)
        return _CUT_SHORT if self._running[context].cancelled_caught else result

    def _raised(
        self, call: OpenNode, context: NodeContext, error: BaseException
    ) -> g.NodeFailed | None:
        if self._recorder.failure:
            raise self._recorder.failure
        causes = leaves(error)  # A node may have a task group of its own.
        if not all(isinstance(one, Interrupted | Suspended) or is_failure(one) for one in causes):
            raise error
        for cause in filter(is_failure, causes):
            if self._recorder.run.cancelling is not None or context._pauses.raised:
                return None
            if isinstance(cause, StepRefused | NotAwaited):
                return failed(call, "step", str(cause))
            if isinstance(cause, ChildFailed):
                return failed(call, cause.kind, str(cause))
            return failed(
                call, "depth" if type(cause) is DepthExceeded else "raised", describe(cause)
            )
        return None


def failed(call: OpenNode, kind: str, message: str) -> g.NodeFailed:
    """The event for a call's failure."""
    return g.NodeFailed(call.id, call.node, e.Failure(kind, message))


def schema_digest(kind: Any) -> str | None:
    """Of a node's input type. It is None if there is none, or one that JSON cannot describe."""
    with suppress(TypeError):
        if kind not in (None, Any):
            return digest(TypeShape(kind).schema())
    return None


class NodeCalls(Interpreter[OpenNode, m.NodeCall, g.NodeOutcome]):
    """Takes each call through its middleware, approvals and retries to a final outcome."""

    kind, denied = "node", "It was denied."

    def __init__(self, shared: GraphSession, invoker: NodeInvoker) -> None:
        self._shared, self._invoker, self._graph = shared, invoker, shared.graph
        super().__init__(shared.graph.middleware, shared.session.recorder)

    async def settle(self, call: OpenNode) -> None:
        """Go on until the call has an outcome, or waits, or the run is to stop."""
        while await self._try(call) and not (call.outcome or self._shared.progress.stop):
            if self._log.winding_down:
                return

    async def _try(self, call: OpenNode) -> bool:
        """Make one attempt. False means that there is nothing more to do for the call now."""
        await anyio.lowlevel.checkpoint_if_cancelled()
        invoker, timeout = self._invoker, self._graph.nodes[call.runs].timeout
        if call.verdict:
            await self._reviewed(call, call.verdict)
            return False
        if ruling := self._log.gate.ruling(call.id):
            await self.obey(call, ruling)
            return False
        deferral = None
        if self._middleware and not call.deferred:
            if not (passed := await self.before(call)):
                return False
            view, deferral = passed
            timeout = view.timeout
        if call.asked and not (call.deferred or self._still_approved(call)):
            return False
        if deferral:
            await self._apply(call, deferral)
            return True
        outcome = await (invoker.await_task(call) if call.deferred else invoker.call(call, timeout))
        if outcome is None:
            return False
        if outcome.error or self._middleware:
            await self._record(call, outcome)
        else:
            self._add(call, outcome)
        return True

    async def _record(self, call: OpenNode, outcome: g.NodeOutcome) -> None:
        """Add the outcome, and follow the node's own retries or else the `after_node` hooks."""
        node, verdicts = self._graph.nodes[call.runs], []
        may_repeat = call.retries + 1 < ATTEMPTS
        try:
            if is_worth_retrying(outcome) and call.own_failures < node.retries:
                retry = m.Retry(doubled(node.backoff, call.own_failures, _LONGEST_BACKOFF))
                verdicts, may_repeat = [Verdict("after", "policy", retry)], True
            elif self._middleware:
                void = (m.Defer,) if call.deferred else ()  # A task's result is not deferred again.
                verdicts = await self.after(call, shown(outcome, self._graph.state_type), void)
        finally:
            self._add(call, outcome)
        if (delay := await self.follow(call, verdicts, may_repeat)) is not None:
            await self._shared.sleep(delay)

    async def _reviewed(self, call: OpenNode, answer: Answer) -> None:
        """A person has denied or replaced the outcome that was held for their review."""
        if not isinstance(answer, Result):
            why = getattr(answer, "why", "")
            return await self._fail(call, "denied", f"{self.denied} {why}".strip())
        new = self._invoker.finished(call, answer.value)
        if isinstance(call.held, g.NodeFinished) and not new.error:
            new = replace(new, goto=call.held.goto)
        return self._add(call, new)

    def _add(self, call: OpenNode, outcome: g.NodeOutcome) -> None:
        try:
            self._log.add(outcome)
        except TooLarge as error:
            self._log.add(failed(call, "invalid_result", str(error)))

    def _still_approved(self, call: OpenNode) -> bool:
        def renewal(reason: str) -> Pending:
            id, schema = f"{call.id}:changed", self._schema(call)
            return Pending(id, "mismatch", reason, call.id, schema=schema)

        return self._log.gate.still_approves(call.id, renewal)

    def _schema(self, call: OpenNode) -> str | None:
        return schema_digest(self._graph.input_type(call))

    # The rest is what the interpreter of middleware needs to know about nodes.

    def _view(self, call: OpenNode) -> m.NodeCall:
        return m.NodeCall(
            id=call.id,
            run=self._log.run_for_hooks(),
            attempt=call.retries + 1,
            deps=self._shared.session.deps,
            timeout=self._graph.nodes[call.runs].timeout,
            name=call.runs,
            read=lambda: self._graph.input_of(call, self._shared.progress),
        )

    def _replacement(self, call: OpenNode, result: g.NodeOutcome, value: Any) -> g.NodeOutcome:
        return shown(self._invoker.finished(call, value), self._graph.state_type)

    def _question(self, call: OpenNode, kind: PendingKind, key: str) -> Pending:
        id = f"{call.id}:{kind}-{key}" + (f"-{call.runs}" if call.runs != call.node else "")
        schema = self._schema(call) if kind == "approval" else None
        return Pending(id, kind, call_id=call.id, schema=schema)

    async def _fail(self, call: OpenNode, kind: str, message: str) -> None:
        self._add(call, failed(call, kind, message))

    async def _apply(self, call: OpenNode, verdict: Verdict) -> None:
        decided = verdict.outcome
        if isinstance(decided, m.Fallback):
            self._graph.require_node(decided.to, f"The fallback of {verdict.by}")
        elif isinstance(decided, m.Replace | m.Goto):  # The outcome that follows holds the value.
            empty = m.Replace(None) if isinstance(decided, m.Replace) else m.Goto(decided.node)
            verdict = verdict._replace(outcome=empty)
        self._log.add(g.NodeIntervened(call.id, **self._fields(verdict)))
        if isinstance(decided, m.Replace | m.Goto):
            self._add(call, self._replaced(call, decided))

    def _replaced(self, call: OpenNode, decided: m.Replace | m.Goto) -> g.NodeOutcome:
        """The node's own `goto` or update stands, unless it is what is replaced."""
        old = call.outcome if isinstance(call.outcome, g.NodeFinished) else None
        if isinstance(decided, m.Replace):
            new = self._invoker.finished(call, decided.value)
            keeps = old and isinstance(new, g.NodeFinished) and new.goto is None
            return replace(new, goto=old.goto) if old and keeps else new
        new = self._invoker.finished(call, Command(update=decided.output, goto=decided.node))
        if old and decided.output is None and isinstance(new, g.NodeFinished):
            return replace(old, goto=new.goto)
        return new
