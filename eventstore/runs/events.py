"""What can happen in a run: to the run as a whole, then the steps of its work.

Calls have ids of our own: the second model call is `m2`, and its first tool call `m2-t1`.
"""

from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, Literal

from ..events import Event
from ..shelves import SENSITIVE_ITEMS
from ..values.codec import Value
from ..values.failure import Failure as Failure
from ..values.files import File
from ..values.messages import Image, Message, ModelInfo, Reply, Setup
from ..values.usage import Cost, Price, Usage
from .access import Access, SteerCommand
from .pending import Answer, Pending


class RunEvent(Event, omit_defaults=True):
    """The base of a run's events. Defaults are not stored, so they must never change."""

    begins_turn: ClassVar[bool] = False

    @property
    def line(self) -> str:
        """The id of the tool call or node that this belongs to, or "". Those run in parallel."""
        return getattr(self, "tool_call_id", "")

    def restarts(self, previous: object) -> bool:
        """Whether this repeats the start in `previous`, the last event of the same call."""
        return False


def _in_files(category: str) -> dict[str, str]:
    return {f"files.{field}": category for field in ("data", "url", "name", "text")}


# The run as a whole. Times are by the store's clock where a lease or a worker depends on them.


class RunStarted(
    RunEvent,
    tag="run.started",
    sensitive={
        "input": "prompts",
        "images.data": "prompts",
        "images.url": "prompts",
        **_in_files("prompts"),
    },
):
    run_id: str
    agent: str
    input: Any
    at: datetime
    root_id: str
    parent_id: str | None = None
    thread_id: str | None = None
    labels: dict[str, str] | None = None
    images: tuple[Image, ...] = ()
    ancestors: tuple[str, ...] = ()
    callers: tuple[str, ...] = ()
    """The names of the ancestors' agents, by which a worker finds the code of a sub-agent."""
    attached: bool = False
    """Its parent runs it and waits for it, so no worker takes it."""
    follows: str | None = None
    """The run whose conversation it goes on from."""
    omits: tuple[str, ...] = ()
    """The runs of that conversation that are left out from this run on."""
    forked_from: str | None = None
    access: Access = Access()
    accounts: tuple[str, ...] = ()
    """The budgets that its calls are held against."""
    own_accounts: tuple[str, ...] = ()
    """The budgets among `accounts` that do not cover its children."""
    files: tuple[File, ...] = ()
    not_before: datetime | None = None
    priority: int = 0
    driver: str = ""
    """The other framework that drives it, if one does. No worker takes such a run."""


class RunTaken(RunEvent, tag="run.taken"):
    """From here only the owner with this fence can add steps. Renewing its lease is no event."""

    fence: int
    owner: str
    until: datetime | None = None
    lapsed: datetime | None = None
    """If the run was taken from another owner, when that one's lease ran out or was cut short."""
    at: datetime | None = None
    """By the store's clock, whereas a row's time is by its writer's. An attached run has none."""


class RunReleased(RunEvent, tag="run.released"):
    at: datetime


class InputRequested(
    RunEvent,
    tag="run.input_requested",
    sensitive={"pending.arguments": "tool_arguments", "pending.payload": "tool_results"},
):
    pending: Pending
    key: str = ""
    """What another framework calls the question."""

    @property
    def line(self) -> str:
        return self.pending.call_id or ""


class RunPaused(RunEvent, tag="run.paused"):
    at: datetime
    misfit: str | None = None
    """A digest of the owner's code, if the run pauses because that does not fit its record."""
    awaits: tuple[str, ...] = ()
    """The ids of the questions whose answers another framework needs to go on."""


class Answered(
    RunEvent,
    tag="run.answered",
    sensitive={"answer.value": "tool_results", "answer.arguments": "tool_arguments"},
):
    pending_id: str
    answer: Answer
    at: datetime
    by: str | None = None
    expired: bool = False
    """Nobody answered in time, so this is a denial. `at` is the deadline."""


class SignalSent(RunEvent, tag="run.signal_sent", sensitive={"value": "tool_results"}):
    """It is kept until a `ctx.receive` of that name takes it."""

    name: str
    number: int
    """Its place among the run's signals, from 1."""
    at: datetime
    value: Any = None
    id: str | None = None
    by: str | None = None

    @property
    def __once__(self) -> str | None:  # type: ignore[override]
        return self.id


class WaitEnded(RunEvent, tag="run.wait_ended"):
    """A `ctx.sleep` or `ctx.receive` is over, and gives the same whenever it is run again."""

    pending_id: str
    at: datetime
    signal: int | None = None
    """The number of the signal that it took. If there is none, its time had come."""


class RunWoken(RunEvent, tag="run.woken"):
    """What the run waited for may have happened: an answer below it, a time, a signal or news."""

    pending_id: str
    at: datetime
    stream: str = ""


class RunAwaited(RunEvent, tag="run.awaited"):
    """Another run has paused for this one, whose news wakes it from here on."""


class RunFollowed(RunEvent, tag="run.followed"):
    """A run outside its thread goes on from this one. Once that has begun, a retry is refused."""

    run_id: str


class Steered(RunEvent, tag="run.steered", sensitive={"text": "prompts"}):
    command: SteerCommand
    accepted: bool
    by: str | None = None
    text: str = ""
    metadata: dict[str, Any] | None = None
    reason: str = ""
    """Why it was rejected."""


class CancelRequested(RunEvent, tag="run.cancel_requested"):
    reason: str
    by: str | None = None


class Labelled(RunEvent, tag="run.labelled"):
    labels: dict[str, str]


class WorkspaceChanged(RunEvent, tag="run.workspace"):
    change: Literal["prepared", "cleaned", "kept", "failed"]
    root: str = ""
    reason: str = ""


class StateBase(Value, frozen=True):
    """The earlier run of a thread on whose output a graph's state builds: see `state_chain`."""

    run_id: str
    depth: int
    """How many runs had to be read for that output."""
    state: dict[str, Any] | None = None
    """A copy of the output, once that run has been erased."""


class RunCompleted(RunEvent, tag="run.completed", sensitive={"output": "model_output"}):
    output: Any
    at: datetime
    goto: str | None = None
    """The node that middleware sent the enclosing graph to."""
    is_state: bool = False
    """The output is a graph's state, which may hold the input. Redaction must know that."""
    patch: dict[str, Any] | None = None
    """In place of `output`, how a graph's state differs from that of its base."""


class RunFailed(RunEvent, tag="run.failed"):
    error: Failure
    at: datetime


class RunRetried(RunEvent, tag="run.retried"):
    """The run goes on from where it ended. `nodes` and `inbox` are what its end had cleared."""

    at: datetime
    by: str | None = None
    nodes: tuple[str, ...] = ()
    inbox: tuple[str, ...] = ()


class RunCancelled(RunEvent, tag="run.cancelled"):
    reason: str
    at: datetime
    by: str | None = None


# Steps.


class Step(RunEvent):
    """Part of the work. Only a running run's owner adds these."""


class SetupChanged(Step, tag="run.setup_changed", sensitive={"setup.instructions": "prompts"}):
    """What the model is shown from here on, and why it is not shown the other tools."""

    setup: Setup
    hidden: dict[str, str] | None = None


class SteeringLanded(Step, tag="run.steering_landed"):
    """The next `count` messages that were sent by steering join the conversation here."""

    count: int


class Cut(Value, frozen=True):
    """Where a trim cuts, counted from the prompt of the last run that began before that place."""

    runs_back: int
    """How many runs that one is before the run that trims."""
    dropped: int
    erasures: int = 0
    """How many of the thread's runs had been erased when the run that trims read it."""
    earlier_turns: int = 0
    """How many turns the model had had before the run that trims."""


class ContextTrimmed(Step, tag="run.context_trimmed", sensitive={"summary": "model_output"}):
    """From here the model does not see the first `dropped` messages of what it saw."""

    dropped: int
    summary: str | None = None
    cut: Cut | None = None
    """With this, a later run need not read the runs before the cut."""


class ContextWithheld(Step, tag="run.context_withheld"):
    """The provider refused the request, so it is sent again without `what` from earlier runs."""

    what: Literal["unanswered", "attachments"]


class OutputRejected(Step, tag="run.output_rejected", sensitive={"message": "model_output"}):
    """The reply is unusable, or lacks the type that was asked for. The model is told so."""

    message: str


class ChildEnded(Step, tag="run.child_ended"):
    """What a sub-agent used rolls up into its parent. After a retry, only what it used since."""

    run_id: str
    usage: Usage
    cost: Decimal | None
    estimated_usage: Usage = Usage()
    retries: int = 0
    """How often the sub-agent had been retried."""


class Forecast(Value, frozen=True):
    """What is known of a model call beforehand, to estimate its cost if it reports no usage."""

    input_tokens: int
    cached_input_tokens: int = 0
    max_output_tokens: int | None = None
    price: Price | None = None


class ModelRequested(Step, tag="model.requested"):
    begins_turn: ClassVar[bool] = True

    model_call_id: str
    forecast: Forecast | None = None


class Delta(Step):
    """A piece of a call that is still going on. No fold reads these: its outcome has it all."""

    __disposable__ = True

    model_call_id: str


class TextDelta(Delta, tag="model.text", sensitive={"text": "model_output"}):
    """A piece of the model's text, as it streams."""

    text: str


class TextVoided(Delta, tag="model.text_voided", sensitive={"text": "model_output"}):
    """Drop the call's text so far. `text` takes its place, and is empty unless it was replaced.

    It comes when the call failed, was interrupted or lost its process, when middleware or a review
    rejected or replaced the reply, or when the answer had the wrong type. It may name a call that
    had said nothing.
    """

    text: str


class ReasoningDelta(Delta, tag="model.reasoning", sensitive={"text": "reasoning"}):
    """A piece of the model's reasoning, as it streams."""

    text: str


class ProviderMetadata(Delta, tag="model.metadata", sensitive={"values": "provider_payloads"}):
    """What the provider said about a call, such as its request id."""

    values: dict[str, Any]


class ToolCallStarted(Delta, tag="tool.call_started"):
    """The model has begun to write a tool call."""

    tool_call_id: str
    name: str


class ToolArgumentsDelta(Delta, tag="tool.arguments", sensitive={"text": "tool_arguments"}):
    """A piece of a tool call's arguments, as they stream."""

    tool_call_id: str
    text: str


class ToolProgress(Delta, tag="tool.progress", sensitive={"text": "tool_results"}):
    tool_call_id: str
    text: str


class ToolCallComplete(Step, tag="tool.call_complete", sensitive={"arguments": "tool_arguments"}):
    """The model has written a whole tool call, in a reply that is itself complete."""

    model_call_id: str
    tool_call_id: str
    name: str
    arguments: str
    vendor_id: str = ""
    """Only if another framework makes a call that no reply of this run has."""


def _in_reply(field: str) -> dict[str, str]:
    return {
        f"{field}.parts:text.text": "model_output",
        f"{field}.parts:reasoning.text": "reasoning",
        f"{field}.parts:reasoning.extra": "reasoning",
        f"{field}.parts:tool_call.arguments": "tool_arguments",
        f"{field}.parts.extra": "provider_payloads",
    }


class ListSpan(Value, frozen=True):
    """Items of a list that an earlier list has too, and that are not stored again."""

    at: int
    count: int
    run_id: str
    call_id: str
    start: int
    """Where they begin in the list of that call. `at` is where they begin in this one."""


class MessagesSent(
    Step,
    tag="model.messages",
    sensitive={
        **{f"new:prompt.{path}": "prompts" for path in ("text", "images.data", "images.url")},
        **{f"new:prompt.{path}": name for path, name in _in_files("prompts").items()},
        **_in_reply("new:reply"),
        "new:tool_result.text": "tool_results",
        **{f"new:tool_result.{path}": name for path, name in _in_files("tool_results").items()},
    },
):
    """The messages of a request that another framework built: `new`, with `spans` among them."""

    call_id: str
    new: tuple[Message, ...] = ()
    spans: tuple[ListSpan, ...] = ()
    place: str = ""
    """Where in the framework's program the call is made, such as a task of a node."""


class ValuesKept(Step, tag="run.values_kept", sensitive=SENSITIVE_ITEMS):
    """An input, a reply or a result in another framework's own types, for giving back to it."""

    call_id: str
    items: dict[str, list[Any]]
    """It has one key: the redaction category that they are stored under."""
    spans: tuple[ListSpan, ...] = ()

    @property
    def new(self) -> list[Any]:
        """The values that no span stands for."""
        return next(iter(self.items.values()))


class ModelReplied(Step, tag="model.replied", sensitive=_in_reply("reply")):
    model_call_id: str
    reply: Reply
    usage: Usage
    cost: Cost | None = None
    continues: bool = False
    """The vendor paused a long turn, so the model is called again though it called no tool."""
    model: str = ""
    estimated: bool = False
    """The provider reported no usage, so this is our own count."""


class ModelFailed(Step, tag="model.failed", sensitive=_in_reply("partial")):
    """The call gave no complete answer, so its deltas are void. What it used still counts."""

    model_call_id: str
    error: Failure
    partial: Reply
    usage: Usage
    cost: Cost | None = None
    model: str = ""
    estimated: bool = False


INTERRUPTIONS = ("interrupted", "out_of_budget")
"""Kinds of ModelFailed that are no fault of the model's, after which it is called again."""


class ToolStarted(Step, tag="tool.started"):
    """It is committed before the tool begins, so that a crash cannot hide that it may have run."""

    tool_call_id: str
    name: str
    again: bool = False
    once: bool = False
    """The tool was not safe to repeat when it began. That holds even if later code says it is."""
    fee: Decimal | None = None
    """The tool's fee, which is charged however the call ends."""
    copied: bool = False
    """True in a fork's copy of the event. The call is counted only in the original run."""

    @property
    def counted(self) -> bool:
        """Whether it adds to the run's number of tool calls."""
        return not self.again

    def restarts(self, previous: object) -> bool:
        return isinstance(previous, ToolStarted)


class ToolReturned(
    Step, tag="tool.returned", sensitive={"result": "tool_results", **_in_files("tool_results")}
):
    tool_call_id: str
    result: str
    fee: Decimal | None = None
    """Only in runs that the first release recorded. See `ToolStarted.fee`."""
    files: tuple[File, ...] = ()


class ToolFailed(Step, tag="tool.failed", sensitive={"error.message": "tool_results"}):
    tool_call_id: str
    error: Failure


class TaskTerms(Value, frozen=True):
    """What `Defer` says of its task, besides the kind and the input."""

    id: str | None = None
    timeout: float | None = None
    attempts: int = 1


class Intervened(Step):
    """Middleware, or a tool's policy, decided something other than to continue."""

    call_id: str
    stage: Literal["before", "after"]
    by: str
    outcome: Literal["replace", "retry", "fallback", "stop", "goto", "defer"]
    target: str = ""
    """The model, tool, node or kind of task that it turns to."""
    value: Any = None
    reason: str = ""
    task: TaskTerms | None = None


class ModelIntervened(
    Intervened, tag="model.intervened", sensitive={"value": "model_output", **_in_reply("reply")}
):
    reply: Reply | None = None
    model: ModelInfo | None = None


class ToolIntervened(
    Intervened,
    tag="tool.intervened",
    sensitive={"value": "tool_results", "arguments": "tool_arguments", **_in_files("tool_results")},
):
    arguments: str | None = None
    files: tuple[File, ...] = ()
    """The files of a replacement result. `value` is then the text that mentions them."""
    counted: bool = False
    """A task takes the place of a tool that never began, and counts as its call."""
    fee: Decimal | None = None
    """The tool's fee, which is owed for that task."""

    @property
    def line(self) -> str:
        return self.call_id


ToolIntent = ToolStarted | ToolIntervened
"""What is stored before a call has its effect: by its tool, or by a task in its place."""
