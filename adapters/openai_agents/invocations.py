"""One invocation of the Agents SDK's runner as a tracked run, and those that are made from it.

A guardrail or a tool may call `Runner.run` itself. So the first recorded run wraps the SDK's
default runner, which goes on as before for any run that no tracked one is calling.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from agents import Agent, RunConfig, RunResult, RunResultStreaming, RunState, ToolApprovalItem
from agents.items import TResponseInputItem
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner

from eventstore.errors import Refused
from eventstore.runs.pending import Answer, Approve, Deny

from ..frameworks.tracking import (
    Asked,
    FrameworkCall,
    Resumption,
    Tracker,
    Waiting,
    caller,
    calling_from,
)
from . import items, tools
from .hooks import JournalHooks

Input = str | list[TResponseInputItem] | RunState[Any]

FRAMEWORK = "openai-agents"

_REPEATED = ("conversation_id", "previous_response_id", "auto_previous_response_id", "max_turns")
"""The options that a replay is given again."""


def invocation_of(agent: Agent[Any], input: Input, options: dict[str, Any]) -> FrameworkCall:
    config = options.get("run_config") or {}
    group_id = config.group_id if isinstance(config, RunConfig) else config.get("group_id")
    thread_id = getattr(options.get("session"), "session_id", None)
    thread_id = thread_id or options.get("conversation_id") or group_id
    if isinstance(input, RunState):
        asked, given = input.get_interruptions(), _answers_in(input, ())
        resumption = Resumption(
            partial(_answers_in, input),
            [call for one in asked if (call := items.question_of(one).call)],
            labels=items.labels_of(input._model_responses),
            extra=[one.call_id for one in asked if _is_for_always(input, one)] or None,
            decisions=[
                (items.question_of(one), given[one.call_id])
                for one in asked
                if one.call_id in given
            ],
        )
        return FrameworkCall(agent.name, None, thread_id, None, resumption, framework=FRAMEWORK)
    original = {"input": input} | {name: options[name] for name in _REPEATED if name in options}
    return FrameworkCall(
        agent.name, items.prompt_of(input), thread_id, original, framework=FRAMEWORK
    )


def answer(
    state: RunState[Any], answered: Sequence[Asked], always: Sequence[str] | None = None
) -> RunState[Any]:
    """The SDK knows only yes and no. An edit or a given result is applied at the call.

    `always` has the calls whose answers hold for the later calls of their tools too.
    """
    answers = {one.key: one.answer for one in answered}
    for item in state.get_interruptions():
        is_for_always = item.call_id in (always or ())
        if isinstance(given := answers.get(item.call_id or ""), Deny):
            state.reject(item, is_for_always, rejection_message=given.why or None)
        elif given:
            state.approve(item, is_for_always)
    return state


class TrackedRun:
    """Call the SDK's runner in `calling`, and then `end`."""

    def __init__(self, tracker: Tracker, options: dict[str, Any]) -> None:
        """It puts our hooks into `options`."""
        self.tracker, self._calls = tracker, tools.TrackedTools(tracker)
        has_session = options.get("session") is not None
        options["hooks"] = JournalHooks(self._calls, options.get("hooks"), has_session)
        tools.install()
        if not isinstance(runner := get_default_agent_runner(), _TrackingRunner):
            set_default_agent_runner(_TrackingRunner(runner))

    @contextmanager
    def calling(self) -> Iterator[None]:
        calls = tools.current.set(self._calls)
        try:
            with calling_from(self.tracker):
                yield
        finally:
            tools.current.reset(calls)

    async def run(self, call: Callable[[], Awaitable[RunResult]]) -> RunResult:
        try:
            await self.tracker.whole(self.tracker.start())
            with self.calling():
                result = await call()
        except BaseException as error:
            await self.fail(error)
            raise
        await self.end(result)
        return result

    async def fail(self, error: BaseException) -> None:
        """End the run. If the SDK has wrapped an error of ours, that is raised."""
        ours = tools.unwrapped(error)
        await self.tracker.whole(self.tracker.end(error=ours))
        if ours is not error:
            raise ours from None

    async def end(self, result: RunResult | RunResultStreaming) -> None:
        await self.tracker.whole(self.tracker.end(*_outcome(result)))


def _outcome(result: RunResult | RunResultStreaming) -> tuple[Any, BaseException | None]:
    """A streamed run that has neither an output nor a question was cancelled."""
    if result.interruptions:
        questions = list(map(items.question_of, result.interruptions))
        return Waiting(questions, items.labels_of(result.raw_responses)), None
    is_cancelled = result.final_output is None and isinstance(result, RunResultStreaming)
    return result.final_output, asyncio.CancelledError() if is_cancelled else None


class _TrackingRunner(AgentRunner):
    def __init__(self, runner: AgentRunner) -> None:
        self._runner = runner
        self._endings: set[asyncio.Task[bool]] = set()

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        if not (tracked := _below(starting_agent, input, options)):
            return await self._runner.run(starting_agent, input, **options)
        result = await tracked.run(partial(self._runner.run, starting_agent, input, **options))
        (ended := asyncio.get_running_loop().create_future()).set_result(bool(result.interruptions))
        _tell_tool(ended)
        return result

    def run_streamed(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        if not (tracked := _below(starting_agent, input, options)):
            return self._runner.run_streamed(starting_agent, input, **options)
        with tracked.calling():
            result = self._runner.run_streamed(starting_agent, input, **options)
        self._endings.add(ending := asyncio.create_task(_see_out(tracked, result)))
        ending.add_done_callback(self._endings.discard)
        _tell_tool(ending)
        return result

    def run_sync(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        if not (tracked := _below(starting_agent, input, options)):
            return self._runner.run_sync(starting_agent, input, **options)
        tracker = tracked.tracker
        try:
            with tracked.calling():
                result = self._runner.run_sync(starting_agent, input, **options)
        except BaseException as error:
            tracker.call(tracker.end(error=tools.unwrapped(error)))
            raise
        tracker.call(tracker.end(*_outcome(result)))
        return result


def _below(agent: Agent[Any], input: Input, options: dict[str, Any]) -> TrackedRun | None:
    """For a run that a tracked one is making, unless a `JournalRunner` has it already."""
    if isinstance(options.get("hooks"), JournalHooks):
        return None
    if not (above := caller()):
        tools.current.set(None)  # This task may have outlived the run that began it.
        return None
    return TrackedRun(
        above.tracker.below(invocation_of(agent, input, options), above.turn), options
    )


def _tell_tool(ended: Awaitable[bool]) -> None:
    above, calls = caller(), tools.current.get()
    if above and above.turn and calls:
        calls.below.setdefault(above.turn, []).append(ended)


async def _see_out(tracked: TrackedRun, result: RunResultStreaming) -> bool:
    """End a streamed run when the SDK's task for it does, and tell whether it waits."""
    assert result.run_loop_task
    await asyncio.wait([result.run_loop_task])
    if not result.run_loop_task.cancelled() and (error := result.run_loop_exception):
        await tracked.tracker.whole(tracked.tracker.end(error=tools.unwrapped(error)))
    else:
        await tracked.end(result)
    return bool(result.interruptions)


def _answers_in(state: RunState[Any], awaited: Sequence[Asked]) -> dict[str, Answer]:
    known = {one.key: one.answer for one in awaited}
    answers: dict[str, Answer] = {}
    for item in state.get_interruptions():
        id, (is_approved, why) = item.call_id or "", _decision(state, item)
        if is_approved:
            answers[id] = (
                given if (given := known.get(id)) and not isinstance(given, Deny) else Approve()
            )
        elif is_approved is not None:
            answers[id] = Deny(why or "")
    keys = {one.call_id for one in state.get_interruptions()}
    if keys and any(known) and keys.isdisjoint(known) and not answers:
        # It would only ask again what has been settled, and withdraw the present questions.
        raise Refused("This state is from an earlier pause. Resume the run with its latest state.")
    return answers


def _is_for_always(state: RunState[Any], item: ToolApprovalItem) -> bool:
    records = state._context._approvals.values() if state._context else ()
    return any(
        one.default_decision is not None and item.call_id in (*one.approved, *one.rejected)
        for one in records
    )


def _decision(state: RunState[Any], item: ToolApprovalItem) -> tuple[bool | None, str | None]:
    """The decision on a call of an agent that runs as a tool is in that agent's own state."""
    if nested := state._find_nested_approval_state(item):
        return _decision(*nested)
    context, name, id = state._context, item.name or "", item.call_id or ""
    assert context
    status = context.get_approval_status(name, id, existing_pending=item)
    return status, context.get_rejection_message(name, id, existing_pending=item)
