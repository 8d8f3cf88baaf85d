"""The capability that records each run of a Pydantic AI agent."""

import copy
from collections.abc import Sequence
from typing import Any, Self, Unpack

from pydantic_ai import (
    AgentRunResult,
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    ToolApproved,
    ToolDefinition,
    ToolDenied,
    UserPromptNode,
)
from pydantic_ai.capabilities import (
    AbstractCapability,
    CapabilityOrdering,
    WrapRunHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ModelRetry, ToolFailed
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelResponse,
    ToolCallPart,
    ToolReturn,
)
from pydantic_ai.models import Model

from eventstore.harness.failures import describe, is_failure
from eventstore.journal import AnyJournal
from eventstore.runs.events import Failure
from eventstore.runs.pending import Answer, Approve, Deny, Result

from ..frameworks import asking
from ..frameworks.recorder import FrameworkRecorder, RecordedTwice, RecordingOptions
from ..frameworks.recording import track
from ..frameworks.tracking import (
    Asked,
    CallInDoubt,
    FrameworkCall,
    Resumption,
    Tracker,
    Waiting,
    calling_from,
)
from .messages import arguments_of
from .requests import approval_of, tracked

Context = RunContext[Any]


class JournalCapability(AbstractCapability[Any]):
    """Journals each run's model and tool calls, and enforces budgets.

    The conversation's id is the journal's thread id.
    """

    _tracker: Tracker | None = None
    """A run's own copy has one, unless another capability has the run in a replay."""
    _results: DeferredToolResults | None = None

    def __init__(self, journal: AnyJournal, **options: Unpack[RecordingOptions]) -> None:
        super().__init__()
        self._recorder = FrameworkRecorder(journal, "pydantic-ai", options)

    async def results(self, run_id: str) -> DeferredToolResults:
        """What resumes a paused run with the answers given through `runs.answer`."""
        return results_of(
            await self._recorder.bridge.acall(asking.answered(self._recorder, run_id))
        )

    def results_sync(self, run_id: str) -> DeferredToolResults:
        """`results`, for code with no event loop."""
        return results_of(self._recorder.bridge.call(asking.answered(self._recorder, run_id)))

    @classmethod
    def get_serialization_name(cls) -> None:
        """A journal cannot be written in an agent's spec."""

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")  # To see each call as it is really made.

    async def for_run(self, ctx: Context) -> Self:
        return copy.copy(self)

    async def wrap_run(self, ctx: Context, *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        if (first := self._recorder.claim(ctx.run_id, self)) is not self:
            assert first._tracker
            if first._tracker.is_replay:
                return await handler()
            await first._tracker.whole(first._tracker.start())
            raise RecordedTwice
        tracker = self._tracker = track(self._recorder, self._invocation(ctx))
        try:
            with calling_from(tracker):
                result = await handler()
        except BaseException as error:
            await tracker.whole(tracker.end(error=error))
            raise
        finally:
            self._recorder.let_go(ctx.run_id)
        await tracker.whole(tracker.end(_output(result.output)))
        return result

    async def before_node_run(self, ctx: Context, *, node: Any) -> Any:
        """The run starts here, for only its first node has the answers that it is resumed with."""
        if (tracker := self._tracker) and isinstance(node, UserPromptNode):
            self._results = node.deferred_tool_results
            await tracker.whole(tracker.start())
            if ctx.messages:
                history = ModelMessagesTypeAdapter.dump_python(ctx.messages, mode="json")
                await tracker.whole(tracker.keep_history(history))
        return node

    def get_wrapper_model(self, model: Model) -> Model | None:
        return tracked(model, self._tracker) if self._tracker else None

    async def wrap_tool_execute(
        self,
        ctx: Context,
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        if not (tracker := self._tracker):
            return await handler(args)
        if ctx.tool_call_approved:  # By a handler, unless it is on record already.
            await tracker.whole(tracker.decided(approval_of(call), Approve()))
        turn = await tracker.acall(
            tracker.begin_tool(call.tool_call_id, call.tool_name, arguments_of(call))
        )
        if turn.given:
            return ToolDenied(turn.given.value) if turn.given.is_denial else turn.given.get()
        try:
            with calling_from(tracker, turn):
                result = await handler(args)
        except (ApprovalRequired, CallDeferred, CallInDoubt):
            await tracker.whole(tracker.tool_waits(turn))
            raise
        except BaseException as error:
            failure = Failure("error" if is_failure(error) else "interrupted", describe(error))
            await tracker.whole(tracker.tool_ended(turn, error, None, failure))
            raise
        shown = result.return_value if isinstance(result, ToolReturn) else result
        await tracker.whole(tracker.tool_ended(turn, result, shown))
        return result

    def _invocation(self, ctx: Context) -> FrameworkCall:
        name, ids = (ctx.agent and ctx.agent.name) or "agent", _open_calls(ctx.messages)
        resumption = Resumption(self._answers, ids, extra=ctx.prompt) if ids else None
        original = None if ids else {"prompt": ctx.prompt}
        return FrameworkCall(name, ctx.prompt, ctx.conversation_id, original, resumption)

    def _answers(self, awaited: Sequence[Asked]) -> dict[str, Answer]:
        results, known = (
            self._results or DeferredToolResults(),
            {one.key: one.answer for one in awaited},
        )
        answers = {id: _of_result(value) for id, value in results.calls.items()}
        for id, given in results.approvals.items():
            if given is False or isinstance(given, ToolDenied):
                answers[id] = Deny(given.message if given else "")
            else:  # A result in the call's place goes as an approval, and is applied at the call.
                edit = given.override_args if isinstance(given, ToolApproved) else None
                answers[id] = (
                    result
                    if isinstance(result := known.get(id), Result)
                    else Approve(arguments=edit)
                )
        return answers


def results_of(answered: Sequence[Asked]) -> DeferredToolResults:
    results = DeferredToolResults()
    for one in answered:
        match one.pending.kind, one.answer:
            case "approval", Deny(why):
                results.approvals[one.key] = ToolDenied(why) if why else False
            case "approval", answer:
                results.approvals[one.key] = ToolApproved(
                    override_args=getattr(answer, "arguments", None)
                )
            case "interrupt", Deny(why):
                results.calls[one.key] = ToolFailed(why or asking.DENIED)
            case "interrupt", answer:
                results.calls[one.key] = answer.value if isinstance(answer, Result) else True
    return results


def _of_result(value: Any) -> Answer:
    if isinstance(value, ModelRetry | ToolFailed):
        return Deny(value.message)
    return Result(value.return_value if isinstance(value, ToolReturn) else value)


def _open_calls(messages: Sequence[ModelMessage]) -> list[str]:
    """The ids of the last reply's calls that have no result."""
    answered: set[str] = set()
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            return [
                one.tool_call_id for one in message.tool_calls if one.tool_call_id not in answered
            ]
        answered.update(getattr(part, "tool_call_id", "") for part in message.parts)
    return []


def _output(output: Any) -> Any:
    if not isinstance(output, DeferredToolRequests):
        return output
    outside = [
        approval_of(one)._replace(kind="interrupt", reason=f"{one.tool_name} waits for its result.")
        for one in output.calls
    ]
    return Waiting([*map(approval_of, output.approvals), *outside])
