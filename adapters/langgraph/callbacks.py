"""Recording each invocation of a graph as a run, through LangChain's callbacks."""

from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, Unpack
from uuid import UUID

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.outputs import ChatGeneration, Generation, LLMResult
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.callbacks import GraphCallbackHandler, GraphInterruptEvent
from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand
from langgraph.types import Command

from eventstore.journal import AnyJournal
from eventstore.runs.events import Failure

from ..frameworks import asking, describing, wire
from ..frameworks.recorder import FrameworkRecorder, RecordedTwice, RecordingOptions
from ..frameworks.recording import track
from ..frameworks.tracking import (
    WAITS_IN,
    Caller,
    CallInDoubt,
    FrameworkCall,
    ModelTurn,
    Question,
    Substitute,
    ToolTurn,
    Tracker,
    Waiting,
    caller_finders,
    failure_of,
)
from . import internals, questions
from .calls import chain_call, lone_call, placed_id
from .dispatch import Commits, Todo, callback
from .internals import ChatCalls, NotCalled
from .invocation import starting_chain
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
    calls: ChatCalls | None = None
    tool: ToolTurn | None = None
    below: Tracker | None = None
    """For a tool, the run of the models that it calls. That starts only with the first."""
    as_graph: "partial[Tracker] | None" = None
    """For a chain that a tool invokes, how to make it a run, should it prove to be a graph."""
    wrapper: "_Step | None" = None
    """For a chain in no graph's node, the outermost chain, which waits if a graph in it does."""
    graph_name: str = ""
    """That of the latest graph that such an outermost chain has invoked."""
    asking_tools: dict[str, str] = field(default_factory=dict)
    """By the id of each interrupt that a tool has raised, the id of its turn."""
    direct_calls: Counter[str] = field(default_factory=Counter)
    """How often each task has made each call that no model asked for."""


class JournalCallbacks(GraphCallbackHandler):
    """Journals model and tool calls, and enforces budgets. One serves any number of runs."""

    raise_error = True  # Else LangChain would log a budget's refusal, and make the call.
    run_inline = True

    def __init__(self, journal: AnyJournal, **options: Unpack[RecordingOptions]) -> None:
        self._recorder = FrameworkRecorder(journal, "langgraph", options)
        self._steps: dict[UUID, _Step] = {}
        internals.install()
        caller_finders.add(_calling_step)

    def command(self, run_id: str) -> Command[Any] | None:
        """The input that resumes a paused run with the answers given through `runs.answer`."""
        answered = asking.answered(self._recorder, run_id, questions.interrupt_of)
        return questions.command(self._recorder.bridge.call(answered))

    async def acommand(self, run_id: str) -> Command[Any] | None:
        """`command`, for async code."""
        answered = asking.answered(self._recorder, run_id, questions.interrupt_of)
        return questions.command(await self._recorder.bridge.acall(answered))

    @callback
    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> Todo:
        parent = self._steps.get(about.get("parent_run_id"))  # type: ignore[arg-type]
        if parent and parent.as_graph and any(map(_marks_a_node, about.get("tags") or ())):
            parent.tracker, parent.is_outermost, parent.as_graph = parent.as_graph(), True, None
        if not (step := self._enter(run_id, about, partial(chain_call, inputs, about))):
            return self._refuse_second(run_id)
        if parent and parent.tool:
            step.as_graph = partial(parent.tracker.below, chain_call(inputs, about), parent.tool)
        elif parent and "langgraph_node" not in (about.get("metadata") or ()):
            step.wrapper = parent.wrapper or parent
            if starting_chain().is_graph:
                step.wrapper.questions, step.wrapper.graph_name = None, about["name"]
        if step.tracker.is_replay and starting_chain().has_lasting_state:
            step.tracker.require_live(f"{about['name']} would write to a checkpointer of its own.")
        return self._todo(run_id, step.tracker.start()) if step.is_outermost else None

    @callback
    def on_interrupt(self, event: GraphInterruptEvent, **about: Any) -> None:
        if step := event.run_id and self._steps.get(event.run_id):
            asked = list(questions.of_interrupts(event.interrupts, step.asking_tools))
            stop = [] if event.interrupts else [questions.at_breakpoint(event.checkpoint_id)]
            waiting = step.wrapper or step
            waiting.questions = [*(waiting.questions or ()), *asked, *stop]

    @callback
    def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> Todo:
        return self._leave(run_id, outputs)

    @callback
    def on_chain_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> Todo:
        return self._leave(run_id, error=error)

    on_retriever_start, on_retriever_end = on_chain_start, on_chain_end
    on_retriever_error = on_chain_error

    @callback
    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **about: Any
    ) -> Todo:
        calls = internals.calls.get()
        is_its_own = calls and (serialized or {}).get("name") == calls.model.get_name()
        return self._model_starts(run_id, messages[0], calls if is_its_own else None, about)

    @callback
    def on_llm_start(
        self, serialized: Any, prompts: list[str], *, run_id: UUID, **about: Any
    ) -> Todo:
        return self._model_starts(run_id, [HumanMessage(prompts[0])], None, about)

    @callback
    def on_llm_new_token(self, token: Any, *, run_id: UUID, **about: Any) -> None:
        if (step := self._steps.get(run_id)) and step.model:
            step.model.streams(str(token))

    @callback
    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **about: Any) -> Todo:
        if not ((step := self._steps.get(run_id)) and step.model):
            return None
        first = next(chain(*response.generations), Generation(text=""))
        message = first.message if isinstance(first, ChatGeneration) else AIMessage(first.text)
        is_unmade = step.calls and step.calls.turns.pop(run_id, None)
        is_cached = is_unmade and "total_cost" in (getattr(message, "usage_metadata", None) or ())
        reported = None if is_cached else reported_of(message)
        work = step.tracker.model_replied(step.model, reply_of(message), message, reported)
        return self._last(run_id, work, message)

    @callback
    def on_llm_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> Todo:
        return self._model_fails(run_id, error)

    @callback
    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **about: Any) -> Todo:
        name, vendor_id = serialized["name"], about.get("tool_call_id") or ""
        arguments = input_str if about.get("inputs") is None else about["inputs"]
        if not (step := self._enter(run_id, about, partial(lone_call, name, arguments, about))):
            return self._refuse_second(run_id)
        call_id = vendor_id or placed_id(step.direct_calls, name, arguments, about)

        async def begin() -> NotCalled | None:
            try:
                turn = await step.tracker.begin_tool(call_id, name, arguments)
            except CallInDoubt as doubt:
                await _done(self._leave(run_id, error=doubt))
                stop = GraphInterrupt([questions.in_doubt(doubt, run_id.hex)])
                return NotCalled(Substitute(stop).get)
            if turn.given:
                await _done(self._leave(run_id))
                return NotCalled(partial(_output, turn.given, name, vendor_id))
            step.tool, step.below = turn, step.tracker.below(FrameworkCall(name, arguments), turn)
            return None

        return self._todo(run_id, begin(), may_cancel=not step.is_outermost)

    @callback
    def on_tool_end(self, output: Any, *, run_id: UUID, **about: Any) -> Todo:
        if not isinstance(output, ToolMessage):
            return self._tool_ends(run_id, output, output)
        failure = Failure("error", output.text) if output.status == "error" else None
        is_bare = isinstance(output.content, str) and not failure and output.artifact is None
        return self._tool_ends(
            run_id, output.content if is_bare else output, output.content, failure
        )

    @callback
    def on_tool_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> Todo:
        if isinstance(error, ParentCommand):  # A graph inside the tool hands its result up.
            return self._tool_ends(run_id, error, error.args[0])
        if not ((step := self._steps.get(run_id)) and step.tool):
            return None
        if isinstance(error, GraphBubbleUp):
            step.asking_tools.update({one.id: step.tool.id for one in _interrupts(error)})
            return self._last(run_id, step.tracker.tool_waits(step.tool), error=error)
        work = step.tracker.tool_ended(step.tool, error, None, failure_of(error))
        return self._last(run_id, work, error=error)

    def _model_starts(
        self,
        run_id: UUID,
        messages: list[BaseMessage],
        calls: ChatCalls | None,
        about: dict[str, Any],
    ) -> Todo:
        def alone() -> FrameworkCall:
            return lone_call("model", gist({"messages": messages}), about)

        if wire.current_tap.get():  # A model passes its call on, which is on record already.
            return None
        if not (step := self._enter(run_id, about, alone)):
            return self._refuse_second(run_id)
        params, facts = about.get("invocation_params") or {}, about.get("metadata") or {}
        request = request_of(messages, params, facts, can_cap=bool(calls and calls.limit))
        if calls:
            internals.prepare(calls.model)
        else:
            step.tracker.require_live(f"{request.setup.model.label} is not a chat model.")
            request = request._replace(place=run_id.hex)  # So no resume answers in its place.

        async def begin() -> None:
            step.model, step.calls = await step.tracker.begin_model(request), calls
            if calls:
                calls.turns[run_id] = step.model

        return self._todo(run_id, begin(), may_cancel=not step.is_outermost)

    def _model_fails(self, run_id: UUID, error: BaseException) -> Todo:
        if not ((step := self._steps.get(run_id)) and step.model):
            return self._leave(run_id, error=error)
        if step.calls:
            step.calls.turns.pop(run_id, None)
        return self._last(run_id, step.tracker.model_failed(step.model, error), error=error)

    def _tool_ends(
        self, run_id: UUID, original: Any, shown: Any, failure: Failure | None = None
    ) -> Todo:
        if not (
            (step := self._steps.get(run_id)) and (turn := step.tool) and (below := step.below)
        ):
            return None

        async def end() -> None:
            await below.end(shown)
            await step.tracker.tool_ended(turn, original, shown, failure)

        return self._last(run_id, end(), shown)

    def _enter(
        self, run_id: UUID, about: dict[str, Any], invocation: Callable[[], FrameworkCall]
    ) -> _Step | None:
        """It gives None if another handler has the step."""
        if self._recorder.claim(run_id, self) is not self:
            return None
        if parent := self._steps.get(about.get("parent_run_id")):  # type: ignore[arg-type]
            step = _Step(parent.below or parent.tracker)
            step.asking_tools, step.direct_calls = parent.asking_tools, parent.direct_calls
        else:
            step = _Step(track(self._recorder, invocation()), is_outermost=True)
        self._steps[run_id] = step
        return step

    def _refuse_second(self, run_id: UUID) -> Todo:
        """A replay adds a handler to any that the graph has, and there the first serves."""
        first = self._recorder.claim(run_id, self)
        if (tracker := first._steps[run_id].tracker).is_replay:
            return None

        async def refuse() -> None:
            await _done(first._model_fails(run_id, error := RecordedTwice()))
            raise error

        return Commits(tracker, refuse())

    def _todo(self, run_id: UUID, work: Coroutine[Any, Any, Any], may_cancel: bool = False) -> Todo:
        """LangChain tells no handler of an error in a callback, so the step is left here on one."""

        async def guarded() -> Any:
            try:
                return await work
            except Exception as error:
                await _done(self._leave(run_id, error=error))
                raise

        return Commits(self._steps[run_id].tracker, guarded(), may_cancel)

    def _last(
        self,
        run_id: UUID,
        work: Coroutine[Any, Any, Any],
        output: Any = None,
        error: BaseException | None = None,
    ) -> Todo:
        async def then_leave() -> None:
            await work
            await _done(self._leave(run_id, output, error))

        return self._todo(run_id, then_leave())

    def _leave(self, run_id: UUID, output: Any = None, error: BaseException | None = None) -> Todo:
        """LangGraph also raises to steer a graph, which is no failure."""
        if not (step := self._steps.pop(run_id, None)):
            return None
        self._recorder.let_go(run_id)
        if not step.is_outermost:
            return None
        if isinstance(error, ParentCommand):
            output, error = error.args[0], None
        elif isinstance(error, GraphBubbleUp):
            step.questions = list(questions.of_interrupts(_interrupts(error), step.asking_tools))
            error = None
        labels = {WAITS_IN: step.graph_name} if step.graph_name else {}
        output = gist(output) if step.questions is None else Waiting(step.questions, labels)
        return Commits(step.tracker, step.tracker.end(output, error))


async def _done(todo: Todo) -> None:
    if todo:
        await todo.coroutine


def _calling_step() -> Caller | None:
    """The recorded step whose code is running, by the config that LangChain keeps for that."""
    manager: Any = (var_child_runnable_config.get() or {}).get("callbacks")
    for handler in getattr(manager, "handlers", ()):
        steps = handler._steps if isinstance(handler, JournalCallbacks) else {}
        if step := steps.get(manager.parent_run_id):
            return Caller(step.tracker, step.tool)
    return None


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
