"""The capability that records each run of a Pydantic AI agent."""

import copy
from collections.abc import Sequence
from datetime import UTC
from typing import Any, Self, Unpack

from pydantic_ai import (
    Agent,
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
    WrapOutputProcessHandler,
    WrapRunHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.exceptions import ModelRetry, ToolFailed
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelResponse,
    ToolCallPart,
    ToolReturn,
)
from pydantic_ai.models import Model
from pydantic_ai.output import OutputContext

from eventstore.errors import Refused
from eventstore.execution.executor import Work
from eventstore.journal import AnyJournal
from eventstore.runs.pending import Answer, Approve, Deny, Result
from eventstore.values.messages import ToolCall

from ..frameworks import asking, describing, patching
from ..frameworks.recorder import FrameworkRecorder, RecordedTwice, RecordingOptions
from ..frameworks.recording import track
from ..frameworks.tracking import (
    Asked,
    Caller,
    FrameworkCall,
    Resumption,
    Tracker,
    Waiting,
    caller,
    calling_from,
)
from . import tool_calls
from .messages import arguments_of
from .requests import Preparer, approval_of, tracked
from .tool_calls import TrackedCall

FRAMEWORK = "pydantic-ai"

Context = RunContext[Any]
RawArguments = str | dict[str, Any]


class JournalCapability(AbstractCapability[Any]):
    """Journals each run's model and tool calls, and enforces budgets.

    The conversation's id is the journal's thread id.
    """

    _tracker: Tracker | None = None
    """A run's own copy has one, unless another capability has the run in a replay."""
    _results: DeferredToolResults | None = None
    _history: list[Any] | None = None
    """The conversation that the run goes on from, until the run has started."""
    _preparer: Preparer
    _arguments: dict[str, tuple[RawArguments | None, Any]]
    """By call, as written and as validated. Filling in a default is no edit by middleware."""

    def __init__(self, journal: AnyJournal, **options: Unpack[RecordingOptions]) -> None:
        super().__init__()
        self._recorder = FrameworkRecorder(journal, FRAMEWORK, options)
        patching.wrap(Agent, "iter", _iter)

    async def results(self, run_id: str) -> DeferredToolResults:
        """What resumes a paused run with the answers given through `runs.answer`."""
        return results_of(await self._recorder.bridge.acall(self._answered(run_id)))

    def results_sync(self, run_id: str) -> DeferredToolResults:
        """`results`, for code with no event loop."""
        return results_of(self._recorder.bridge.call(self._answered(run_id)))

    def _answered(self, run_id: str) -> Work[list[Asked]]:
        """Pydantic AI takes all of a pause's answers at once."""
        return asking.answered(self._recorder, run_id, batch_of=lambda key: "")

    @classmethod
    def get_serialization_name(cls) -> None:
        """A journal cannot be written in an agent's spec."""

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")  # To see each call as it is really made.

    async def for_run(self, ctx: Context) -> Self:
        own = copy.copy(self)
        own._arguments, own._preparer = {}, Preparer()
        return own

    async def wrap_run(self, ctx: Context, *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        if (first := self._recorder.claim(ctx.run_id, self)) is not self:
            assert first._tracker
            if first._tracker.is_replay:
                return await handler()
            await first._tracker.whole(first._tracker.start())
            raise RecordedTwice
        try:
            return await self._run(track(self._recorder, self._invocation(ctx)), handler)
        finally:
            self._recorder.let_go(ctx.run_id)

    async def _run(self, tracker: Tracker, handler: WrapRunHandler) -> AgentRunResult[Any]:
        self._tracker = tracker
        try:
            with calling_from(tracker):
                result = await handler()
        except BaseException as error:
            await tracker.whole(tracker.end(error=error))
            raise
        await tracker.whole(tracker.end(_output(result.output)))
        return result

    async def before_node_run(self, ctx: Context, *, node: Any) -> Any:
        """The run starts here, for only its first node has the answers that it is resumed with.

        That node may refuse a resumption, which must leave a paused run as it is. So a resumption
        starts at the second.
        """
        if not (tracker := self._tracker):
            return node
        if isinstance(node, UserPromptNode):
            self._results = node.deferred_tool_results
            self._history = ModelMessagesTypeAdapter.dump_python(ctx.messages, mode="json")
            if _open_calls(ctx.messages):
                return node
        if (history := self._history) is not None:
            self._history = None
            await tracker.whole(tracker.keep_history(history) if history else tracker.start())
        return node

    def get_wrapper_model(self, model: Model) -> Model | None:
        return tracked(model, self._tracker, self._preparer) if self._tracker else None

    async def before_tool_validate(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: RawArguments
    ) -> RawArguments:
        self._arguments[call.tool_call_id] = args, None
        return args

    async def after_tool_validate(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        written, _ = self._arguments.get(call.tool_call_id, (call.args, None))
        self._arguments[call.tool_call_id] = written, describing.plain(args)
        return args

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
        return await TrackedCall(tracker).around(handler(args))

    async def before_tool_execute(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        if self._tracker:
            written, validated = self._arguments.get(call.tool_call_id, (call.args, None))
            final = describing.plain(args)
            arguments = (written or {}) if validated in (None, final) else final
            await tool_calls.current.get().begin(call.tool_call_id, call.tool_name, arguments)
        return args

    async def wrap_output_process(
        self,
        ctx: Context,
        *,
        output_context: OutputContext,
        output: Any,
        handler: WrapOutputProcessHandler,
    ) -> Any:
        if not (self._tracker and _calls_function(ctx, output_context)):
            return await handler(output)
        return await TrackedCall(self._tracker).around(handler(output))

    async def before_output_process(
        self, ctx: Context, *, output_context: OutputContext, output: Any
    ) -> Any:
        """An output function may have effects, so it is recorded as a tool is."""
        if self._tracker and _calls_function(ctx, output_context):
            begin = tool_calls.current.get().begin
            if call := output_context.tool_call:
                await begin(call.tool_call_id, call.tool_name, arguments_of(call))
            else:
                await begin("", output_context.function_name or "output", {"output": output})
        return output

    def _invocation(self, ctx: Context) -> FrameworkCall:
        name, calls = (ctx.agent and ctx.agent.name) or "agent", _open_calls(ctx.messages)
        resumption = None
        if calls:
            reply = next(one for one in reversed(ctx.messages) if isinstance(one, ModelResponse))
            at = reply.timestamp.astimezone(UTC)
            resumption = Resumption(self._answers, calls, extra=ctx.prompt, replied_at=at)
        original = None if calls else {"prompt": ctx.prompt, "usage_limits": ctx.usage_limits}
        return FrameworkCall(
            name, ctx.prompt, ctx.conversation_id, original, resumption, framework=FRAMEWORK
        )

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
        missing = [one for one in awaited if one.key and one.key not in answers]
        if missing and any(one.key in answers for one in awaited):
            raise Refused(
                f"{missing[0].pending.id!r} has no answer, and Pydantic AI takes all of a pause's "
                "answers at once. The run still waits."
            )
        return answers


class _Delegated(JournalCapability):
    """For an agent that has no capability of ours, and is run by the code of a recorded run."""

    def __init__(self, above: Caller) -> None:
        AbstractCapability.__init__(self)
        self._above = above

    async def wrap_run(self, ctx: Context, *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        tracker, turn = self._above
        return await self._run(tracker.below(self._invocation(ctx), turn), handler)


def _iter(original: Any, agent: Agent[Any, Any], *arguments: Any, **options: Any) -> Any:
    """Every way to run an agent goes through its `iter`."""
    if above := caller():
        given, found = list(options.get("capabilities") or ()), list[object]()
        for one in [agent.root_capability, *given]:
            if isinstance(one, AbstractCapability):
                one.apply(found.append)
        if not any(isinstance(one, JournalCapability) for one in found):
            options["capabilities"] = [*given, _Delegated(above)]
    return original(agent, *arguments, **options)


def _calls_function(ctx: Context, output: OutputContext) -> bool:
    return output.has_function and not ctx.partial_output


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


def _open_calls(messages: Sequence[ModelMessage]) -> list[ToolCall]:
    """The last reply's calls that have no result."""
    answered: set[str] = set()
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            return [
                ToolCall(one.tool_name, arguments_of(one), one.tool_call_id)
                for one in message.tool_calls
                if one.tool_call_id not in answered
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
