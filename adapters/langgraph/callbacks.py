"""Recording each invocation of a graph as a run, through LangChain's callbacks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, Unpack
from uuid import UUID

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.outputs import ChatGeneration, Generation, LLMResult
from langgraph.callbacks import GraphCallbackHandler, GraphInterruptEvent
from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand
from langgraph.types import Command

from eventstore.execution.executor import Work
from eventstore.harness.failures import describe
from eventstore.journal import AnyJournal
from eventstore.runs.events import Failure
from eventstore.values import clock

from ..frameworks import asking, describing
from ..frameworks.recorder import FrameworkRecorder, RecordedTwice, RecordingOptions
from ..frameworks.recording import track
from ..frameworks.tracking import (
    CallInDoubt,
    FrameworkCall,
    ModelTurn,
    Question,
    Resumption,
    Substitute,
    ToolTurn,
    Tracker,
    Waiting,
)
from . import internals, questions
from .messages import gist, reply_of, reported_of, request_of


@dataclass
class _Step:
    """One of LangChain's runs: a chain, a model call or a tool call."""

    tracker: Tracker
    """The run that it is a step of."""
    is_outermost: bool = False
    """That run ends with it."""
    questions: list[Question] | None = None
    model: ModelTurn | None = None
    calls: internals.ChatCalls | None = None
    tool: ToolTurn | None = None
    below: Tracker | None = None
    """For a tool, the run of the models that it calls. That starts only with the first."""
    as_graph: "partial[Tracker] | None" = None
    """For a chain that a tool invokes, how to make it a run, should it prove to be a graph."""
    asking_tools: dict[str, str] = field(default_factory=dict)
    """By the id of each interrupt that a tool has raised, the id of its turn."""


class JournalCallbacks(GraphCallbackHandler):
    """Journals model and tool calls, and enforces budgets. One serves any number of runs."""

    raise_error = True  # Else LangChain would log a budget's refusal, and make the call.

    def __init__(self, journal: AnyJournal, **options: Unpack[RecordingOptions]) -> None:
        self._recorder = FrameworkRecorder(journal, "langgraph", options)
        self._steps: dict[UUID, _Step] = {}
        internals.install()

    def command(self, run_id: str) -> Command[Any] | None:
        """The input that resumes a paused run with the answers given through `runs.answer`."""
        return questions.command(
            self._recorder.bridge.call(asking.answered(self._recorder, run_id))
        )

    async def acommand(self, run_id: str) -> Command[Any] | None:
        """`command`, for async code."""
        answered = await self._recorder.bridge.acall(asking.answered(self._recorder, run_id))
        return questions.command(answered)

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        parent = self._steps.get(about.get("parent_run_id"))  # type: ignore[arg-type]
        if parent and parent.as_graph and any(map(_marks_a_node, about.get("tags") or ())):
            parent.tracker, parent.is_outermost, parent.as_graph = parent.as_graph(), True, None
        with self._entering(run_id, about, lambda: _of_chain(inputs, about)) as step:
            if step and parent and parent.tool:
                step.as_graph = partial(parent.tracker.below, _of_chain(inputs, about), parent.tool)

    def on_interrupt(self, event: GraphInterruptEvent) -> None:
        if step := event.run_id and self._steps.get(event.run_id):
            asked = list(questions.of_interrupts(event.interrupts, step.asking_tools))
            stop = [] if event.interrupts else [questions.at_breakpoint(event.checkpoint_id)]
            step.questions = [*(step.questions or ()), *asked, *stop]

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> None:
        self._leave(run_id, outputs)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        self._leave(run_id, error=error)

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **about: Any
    ) -> None:
        calls = internals.calls.get()
        is_its_own = calls and (serialized or {}).get("name") == calls.model.get_name()
        self._model_starts(run_id, messages[0], calls if is_its_own else None, about)

    def on_llm_start(
        self, serialized: Any, prompts: list[str], *, run_id: UUID, **about: Any
    ) -> None:
        self._model_starts(run_id, [HumanMessage(prompts[0])], None, about)

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **about: Any) -> None:
        if (step := self._steps.get(run_id)) and step.model:
            step.model.streams(str(token))

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **about: Any) -> None:
        if (step := self._steps.get(run_id)) and step.model:
            first = next(chain(*response.generations), Generation(text=""))
            message = first.message if isinstance(first, ChatGeneration) else AIMessage(first.text)
            is_unmade = step.calls and step.calls.turns.pop(run_id, None)
            is_cached = is_unmade and "total_cost" in (
                getattr(message, "usage_metadata", None) or ()
            )
            reported = None if is_cached else reported_of(message)
            self._report(
                run_id, step.tracker.model_replied(step.model, reply_of(message), message, reported)
            )
            self._leave(run_id, message)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        if (step := self._steps.get(run_id)) and step.model:
            if step.calls:
                step.calls.turns.pop(run_id, None)
            self._report(run_id, step.tracker.model_failed(step.model, error))
        self._leave(run_id, error=error)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **about: Any) -> None:
        name, vendor_id = serialized["name"], about.get("tool_call_id") or ""
        arguments = input_str if about.get("inputs") is None else about["inputs"]
        try:
            with self._entering(run_id, about, lambda: _part(name, arguments, about)) as step:
                if not step:
                    return
                turn = step.tracker.call(step.tracker.begin_tool(vendor_id, name, arguments))
        except CallInDoubt as doubt:
            stop = GraphInterrupt([questions.in_doubt(doubt, run_id.hex)])
            raise internals.NotCalled(Substitute(stop).get) from None
        if turn.given:
            self._leave(run_id)
            raise internals.NotCalled(partial(_output, turn.given, name, vendor_id))
        step.tool, step.below = turn, step.tracker.below(FrameworkCall(name, arguments), turn)

    def on_tool_end(self, output: Any, *, run_id: UUID, **about: Any) -> None:
        is_message = isinstance(output, ToolMessage)
        shown = output.content if is_message else output
        failure = Failure("error", output.text) if is_message and output.status == "error" else None
        is_bare = (
            is_message and isinstance(shown, str) and not (failure or output.artifact is not None)
        )
        self._tool_ends(run_id, shown if is_bare else output, shown, failure)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        step = self._steps.get(run_id)
        if isinstance(error, ParentCommand):  # A graph inside the tool hands its result up.
            return self._tool_ends(run_id, error, error.args[0])
        if step and step.tool and isinstance(error, GraphBubbleUp):
            step.asking_tools.update({one.id: step.tool.id for one in _interrupts(error)})
            step.tracker.call(step.tracker.tool_waits(step.tool))
        elif step and step.tool:
            kind = "error" if isinstance(error, Exception) else "interrupted"
            step.tracker.call(
                step.tracker.tool_ended(step.tool, error, None, Failure(kind, describe(error)))
            )
        return self._leave(run_id, error=error)

    def on_retriever_start(
        self, serialized: Any, query: str, *, run_id: UUID, **about: Any
    ) -> None:
        self.on_chain_start(serialized, query, run_id=run_id, **about)

    def on_retriever_end(self, documents: Any, *, run_id: UUID, **about: Any) -> None:
        self.on_chain_end(documents, run_id=run_id)

    on_retriever_error = on_chain_error

    def _model_starts(
        self,
        run_id: UUID,
        messages: list[BaseMessage],
        calls: internals.ChatCalls | None,
        about: dict[str, Any],
    ) -> None:
        params, facts = about.get("invocation_params") or {}, about.get("metadata") or {}
        with self._entering(
            run_id, about, lambda: _part("model", gist({"messages": messages}), about)
        ) as step:
            if not step:
                return
            request = request_of(messages, params, facts, can_cap=bool(calls and calls.limit))
            if not calls:
                step.tracker.require_live(f"{request.setup.model.label} is not a chat model.")
                request = request._replace(place=run_id.hex)  # So no resume answers in its place.
            step.model, step.calls = step.tracker.call(step.tracker.begin_model(request)), calls
            if calls:
                internals.prepare(calls.model)
                calls.turns[run_id] = step.model

    def _tool_ends(
        self, run_id: UUID, original: Any, shown: Any, failure: Failure | None = None
    ) -> None:
        if (step := self._steps.get(run_id)) and step.tool and step.below:
            step.below.call(step.below.end(shown))
            step.tracker.call(step.tracker.tool_ended(step.tool, original, shown, failure))
        self._leave(run_id, shown)

    def _report(self, run_id: UUID, work: Work[None]) -> None:
        try:
            self._steps[run_id].tracker.call(work)
        except BaseException as error:
            self._leave(run_id, error=error)
            raise

    @contextmanager
    def _entering(
        self, run_id: UUID, about: dict[str, Any], invocation: Callable[[], FrameworkCall]
    ) -> Iterator[_Step | None]:
        """LangChain tells no handler of an error in a start, so the step is left here on one.

        It gives None if another handler has the step, as happens in a replay.
        """
        if (first := self._recorder.claim(run_id, self)) is not self:
            if not first._steps[run_id].tracker.is_replay:
                first.on_llm_error(error := RecordedTwice(), run_id=run_id)
                raise error
            yield None
            return
        try:
            if parent := self._steps.get(about.get("parent_run_id")):  # type: ignore[arg-type]
                step = _Step(parent.below or parent.tracker, asking_tools=parent.asking_tools)
                self._steps[run_id] = step
            else:
                step = self._steps[run_id] = _Step(track(self._recorder, invocation()), True)
                step.tracker.call(step.tracker.start())
            yield step
        except BaseException as error:
            self._leave(run_id, error=error)
            raise

    def _leave(self, run_id: UUID, output: Any = None, error: BaseException | None = None) -> None:
        """LangGraph also raises to steer a graph, which is no failure."""
        self._recorder.let_go(run_id)
        if not ((step := self._steps.pop(run_id, None)) and step.is_outermost):
            return
        if isinstance(error, ParentCommand):
            output, error = error.args[0], None
        elif isinstance(error, GraphBubbleUp):
            step.questions = list(questions.of_interrupts(_interrupts(error), step.asking_tools))
            error = None
        output = gist(output) if step.questions is None else Waiting(step.questions)
        step.tracker.call(step.tracker.end(output, error))


def _of_chain(input: Any, about: dict[str, Any]) -> FrameworkCall:
    facts, name = about.get("metadata") or {}, about.get("name") or "graph"
    thread_id = _thread_of(about)
    is_whole = thread_id is not None and "langgraph_node" not in facts
    if is_whole and isinstance(input, Command | None):
        resumption = Resumption(
            partial(questions.answers_in, input), extra=questions.extra_of(input)
        )
        return FrameworkCall(name, None, thread_id, None, resumption, ends_waiting=True)
    original = {
        "input": input,
        "metadata": {
            k: v
            for k, v in facts.items()
            if isinstance(v, str | int) and not k.startswith(_ITS_OWN)
        },
        "at": clock.utcnow() if is_whole else None,
        "is_sync": internals.is_called_sync(),
    }
    return FrameworkCall(name, gist(input), thread_id, original, ends_waiting=is_whole)


_ITS_OWN = ("langgraph_", "ls_", "lc_", "checkpoint_ns")


def _part(name: str, input: Any, about: dict[str, Any]) -> FrameworkCall:
    """A lone call of a model or a tool."""
    return FrameworkCall(about.get("name") or name, input, _thread_of(about))


def _thread_of(about: dict[str, Any]) -> str | None:
    thread_id = (about.get("metadata") or {}).get("thread_id")
    return None if thread_id is None else str(thread_id)


def _marks_a_node(tag: str) -> bool:
    return tag.startswith("graph:step:")


def _interrupts(error: GraphBubbleUp) -> Any:
    return error.args[0] if isinstance(error, GraphInterrupt) else ()


def _output(given: Substitute, name: str, vendor_id: str) -> Any:
    """As the tool would have returned it."""
    value = given.get()
    if isinstance(value, ToolMessage):
        return value.model_copy(update={"tool_call_id": vendor_id, "id": None})
    is_formed = isinstance(
        value[0] if isinstance(value, list) and value else value, ToolOutputMixin
    )
    if is_formed or not vendor_id:
        return value
    status = "error" if given.is_denial else "success"
    return ToolMessage(describing.text(value), name=name, tool_call_id=vendor_id, status=status)
