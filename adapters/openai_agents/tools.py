"""The Agents SDK's tool calls, tracked where it makes them. Its hooks cannot answer in their place.

The SDK turns a tool's error into text for the model, so the wrappers here also see to it that an
error is recorded as one. None of them has any effect outside a recorded run or a replay.
"""

import inspect
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from agents import (
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    LocalShellTool,
    ShellTool,
    Tool,
    ToolTimeoutError,
)
from agents.agent_tool_state import drop_agent_tool_run_result, get_agent_tool_state_scope
from agents.run_internal import tool_actions, tool_execution
from agents.tool import (
    _FunctionToolInvocationResult,
    default_tool_error_function,
    resolve_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext

from eventstore.errors import Error, UsageError
from eventstore.harness.failures import describe
from eventstore.runs.events import Failure
from eventstore.runs.pending import Approve, Deny

from ..frameworks import describing, patching
from ..frameworks.tracking import (
    CallInDoubt,
    Substitute,
    ToolTurn,
    Tracker,
    calling_from,
    failure_of,
)
from . import items


@dataclass
class TrackedTools:
    """Those of one invocation."""

    tracker: Tracker
    below: dict[ToolTurn, list[Awaitable[bool]]] = field(default_factory=dict)
    """For each, the agents that it has run. Each tells, at its end, whether it waits."""
    errors: dict[str, Exception] = field(default_factory=dict)
    """By call, what the SDK has turned into text."""
    refusal: Error | None = None
    """Our own error in a tool that is no function, for the next hook to raise again."""
    _parts: Counter[str] = field(default_factory=Counter)

    async def function(
        self, invoke: Any, tool: FunctionTool, context: ToolContext[Any], arguments: str
    ) -> Any:
        tracker, id = self.tracker, context.tool_call_id
        turn = await tracker.acall(tracker.begin_tool(id, tool.name, arguments))
        if turn.given:
            if tool._is_agent_tool and context.tool_call:  # Else its last questions would stand.
                scope = get_agent_tool_state_scope(context)
                drop_agent_tool_run_result(context.tool_call, scope_id=scope)
            return _FunctionToolInvocationResult(turn.given.get(), turn.given.is_denial)
        _report_errors(tool)
        result = await self._run(
            turn,
            partial(invoke, arguments=arguments if turn.edit is None else json.dumps(turn.edit)),
        )
        waits = [await one for one in self.below.pop(turn, ())]
        error = self.errors.pop(id, None)
        if doubt := next(
            (one for one in (error, error and error.__cause__) if isinstance(one, CallInDoubt)),
            None,
        ):
            await tracker.whole(tracker.tool_waits(turn))
            raise doubt
        if any(waits) and tool._is_agent_tool:
            await tracker.whole(tracker.tool_waits(turn))
            return result
        if not error and result.is_sdk_generated_error:
            seconds = tool.timeout_seconds
            error = ToolTimeoutError(tool.name, seconds) if seconds else RuntimeError(result.output)
        await tracker.whole(
            tracker.tool_ended(
                turn, result.output, result.output, _failure(error) if error else None
            )
        )
        return result

    async def other(
        self, name: str, id: str, arguments: Any, invoke: Callable[[], Any], is_patch: bool = False
    ) -> Any:
        """A patch has a call for each of its operations, and a shell or a custom tool has one."""
        tracker, self._parts[id] = self.tracker, self._parts[id] + is_patch
        part = f"{id}#{self._parts[id]}" if self._parts[id] > 1 else id
        try:
            turn = await tracker.acall(
                tracker.begin_tool(part, name, arguments if part != id else None)
            )
        except Error as error:
            self.refusal = error
            raise
        if turn.edit is not None and not turn.given:  # The SDK has already parsed the model's.
            invoke = Substitute(
                UsageError(f"{name} was approved with an edit, which it cannot take.")
            ).get
        if turn.given:
            if turn.given.is_denial:
                raise RuntimeError(turn.given.value)
            return turn.given.get()
        result = await self._run(turn, invoke)
        status = (
            result.get("status") if isinstance(result, dict) else getattr(result, "status", None)
        )
        shown = result.output if isinstance(result, ApplyPatchResult) else result
        failure = (
            Failure("error", describing.text(shown)) if is_patch and status == "failed" else None
        )
        await tracker.whole(tracker.tool_ended(turn, result, shown, failure))
        return result

    async def _run(self, turn: ToolTurn, invoke: Callable[[], Any]) -> Any:
        try:
            with calling_from(self.tracker, turn):
                result = invoke()
                return await result if inspect.isawaitable(result) else result
        except BaseException as error:
            if isinstance(unwrapped(error), CallInDoubt):
                await self.tracker.whole(self.tracker.tool_waits(turn))
            else:
                await self.tracker.whole(
                    self.tracker.tool_ended(turn, error, None, _failure(error))
                )
            raise


current = ContextVar[TrackedTools | None]("the tool calls of the current run", default=None)


def install() -> None:
    patching.wrap(tool_execution, "_invoke_function_tool_with_metadata", _invoke_function)
    patching.wrap(tool_actions, "resolve_approval_status", _resolve_approval)


def prepare(tool: Tool) -> None:
    """Wrap the code of a tool that is no function. The SDK calls that right after its hooks."""
    name = tool.name
    if isinstance(tool, ShellTool | LocalShellTool) and tool.executor:
        if not isinstance(tool.executor, _Tracked):
            tool.executor = _Tracked(tool.executor, name, lambda request: request.data.call_id)
    elif isinstance(tool, CustomTool):
        if not isinstance(tool.on_invoke_tool, _Tracked):
            tool.on_invoke_tool = _Tracked(
                tool.on_invoke_tool, name, lambda context, _: context.tool_call_id
            )
    elif isinstance(tool, ApplyPatchTool) and not isinstance(tool.editor, _TrackedEditor):
        tool.editor = _TrackedEditor(tool.editor, name)


def unwrapped(error: BaseException) -> BaseException:
    """The SDK wraps what is raised around a tool, as if the tool had raised it."""
    return (
        error.__cause__
        if isinstance(error.__cause__, Error) and not isinstance(error, Error)
        else error
    )


async def _invoke_function(original: Any, **given: Any) -> Any:
    if not (calls := current.get()):
        return await original(**given)
    return await calls.function(
        partial(original, **given), given["function_tool"], given["context"], given["arguments"]
    )


async def _resolve_approval(original: Any, **given: Any) -> Any:
    """A tool that is no function may have an `on_approval` callback, which decides on the spot."""
    is_approved, item = resolved = await original(**given)
    if is_approved is not None and (calls := current.get()):
        context, tracker = given["context_wrapper"], calls.tracker
        why = context.get_rejection_message(item.name, item.call_id, existing_pending=item)
        answer = Approve() if is_approved else Deny(why or "")
        await tracker.whole(tracker.decided(items.question_of(item), answer))
    return resolved


def _failure(error: BaseException) -> Failure:
    if isinstance(error, ToolTimeoutError):
        return Failure("timeout", describe(error))
    return failure_of(unwrapped(error))


@dataclass
class _Tracked:
    function: Callable[..., Any]
    name: str
    id_of: Callable[..., str]

    def __call__(self, *arguments: Any) -> Any:
        invoke = partial(self.function, *arguments)
        calls = current.get()
        return calls.other(self.name, self.id_of(*arguments), None, invoke) if calls else invoke()


class _TrackedEditor:
    def __init__(self, editor: Any, name: str) -> None:
        self._editor, self._name = editor, name

    def __getattr__(self, method: str) -> Any:
        found = getattr(self._editor, method)
        is_edit = method in ("create_file", "update_file", "delete_file")
        return partial(self._edit, found) if is_edit else found

    def _edit(self, method: Callable[..., Any], operation: Any) -> Any:
        invoke, calls = partial(method, operation), current.get()
        shown = {name: getattr(operation, name) for name in ("type", "path", "diff", "move_to")}
        return (
            calls.other(self._name, operation.call_id, shown, invoke, True) if calls else invoke()
        )


def _report_errors(tool: FunctionTool) -> None:
    """Listen to the application's own functions for an error's text.

    None is set where it has none, for the SDK treats its default texts differently.
    """
    if tool.timeout_error_function:
        tool.timeout_error_function = _ErrorReporter.around(tool.timeout_error_function)
    on_failure = resolve_function_tool_failure_error_function(tool)
    if on_failure and on_failure is not default_tool_error_function:
        set_function_tool_failure_error_function(tool, _ErrorReporter.around(on_failure))
    # The default text hides the error, and only this private hook has it.
    invoker: Any = tool.on_invoke_tool
    if report := getattr(invoker, "_on_handled_error", None):
        invoker._on_handled_error = _ErrorReporter.around(report)


@dataclass
class _ErrorReporter:
    """Wraps one of the SDK's error callbacks, to note the error first."""

    callback: Callable[..., Any]

    @classmethod
    def around(cls, callback: Callable[..., Any]) -> Callable[..., Any]:
        return callback if isinstance(callback, cls) else cls(callback)

    def __call__(self, *arguments: Any) -> Any:
        # They are (context, error), or for the private hook (tool, error, input, context).
        context = next((one for one in arguments if isinstance(one, ToolContext)), None)
        if (calls := current.get()) and context:
            calls.errors[context.tool_call_id] = arguments[1]
        return self.callback(*arguments)
