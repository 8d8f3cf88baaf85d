"""What an adapter tells of a framework's run, and what it is told to do in return.

An adapter asks a `Tracker` before each model or tool call, and gets a turn. If the turn has a
`given` outcome, the adapter hands that to the framework. Otherwise it makes the call and reports
how it went. `Recording` tracks a live run, and `Playback` a replay.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from eventstore.errors import Refused
from eventstore.execution.executor import Work
from eventstore.harness.failures import describe, is_failure
from eventstore.runs import events as e
from eventstore.runs.metering import Meter
from eventstore.runs.pending import Answer, Decision, Pending, PendingKind
from eventstore.values.messages import Message, Reply, Setup, ToolCall

from .recorder import FrameworkRecorder
from .wire import Reported, Tap, current_tap

T = TypeVar("T")

WAITS_IN = "waits_in"
"""The label with the name of what a run is resumed through, if that is not what it began with."""
PLACED = "@"
"""It begins the id of a call that no model asked for, which says where the code makes it."""


class RunStopped(Refused):
    """The run was cancelled, killed or taken over from outside, so it may make no more calls."""


class CallInDoubt(Refused):
    """A tool call may have had its effect before a crash. Its run is paused for an answer."""

    def __init__(self, run_id: str, pending: Pending) -> None:
        super().__init__(
            f"{pending.reason} Run {run_id!r} is paused. Answer {pending.id!r} with "
            "journal.runs.answer, and then invoke it again as you did now."
        )
        self.run_id, self.pending = run_id, pending


class Question(NamedTuple):
    """Something for which the framework has stopped."""

    key: str
    """What the framework calls it."""
    kind: PendingKind = "approval"
    call: ToolCall | None = None
    """The call that the answer lets run, or stands in for."""
    payload: Any = None
    reason: str = ""
    inside: str | None = None
    """The id of the turn of the tool that asks, if one does."""
    refuses: tuple[Decision, ...] = ()


@dataclass
class Asked:
    """A question on record, with its answer if it has one."""

    pending: Pending
    key: str
    answer: Answer | None = None
    is_dropped: bool = False
    """The redaction policy dropped some of the answer."""
    event: e.InputRequested | None = None


class Waiting(NamedTuple):
    """In place of the output of an invocation that has stopped to ask."""

    questions: Sequence[Question]
    labels: Mapping[str, str] = {}
    """What a `Resumption` will find the run by, if not by its thread."""


class Resumption(NamedTuple):
    """Marks an invocation as going on from an earlier one."""

    answers: Callable[[Sequence[Asked]], Mapping[str, Answer]]
    """By key, those that it brings for the questions that the run waits with."""
    calls: Sequence[ToolCall] = ()
    """Those that are open in its state. They tell the run from others, and a pause from later."""
    labels: Mapping[str, str] = {}
    extra: Any = None
    """What it brings besides answers, for a replay to bring again."""
    keeps_steps: bool = False
    """Whether its state is saved at each step, and not only when an invocation ends."""
    decisions: Sequence[tuple[Question, Answer]] = ()
    """Those to record if no recorded run has asked for them, as when a thread was imported."""
    replied_at: datetime | None = None
    """When the reply with its `calls` came, if the state tells."""


class FrameworkCall(NamedTuple):
    """One call of a graph or an agent."""

    name: str
    input: Any
    """For people to read."""
    thread_id: str | None = None
    original: Any = None
    """What a replay starts from. A run with none is replayed only as a part of its parent."""
    resumption: Resumption | None = None
    ends_waiting: bool = False
    """Whether a run that waits in the thread can no longer be resumed once this one starts."""
    framework: str = ""
    """If it may be another than its recorder's, as for an agent that another's node runs."""


class OutgoingRequest(NamedTuple):
    """A model call, as it is about to leave."""

    setup: Setup
    messages: list[Message]
    limit: int | None = None
    """The application's own limit on output."""
    can_cap: bool = True
    place: str = ""


class Substitute(NamedTuple):
    """The outcome of a call that is not made."""

    value: Any
    is_denial: bool = False
    """If so, `value` is the text for the model."""

    def get(self) -> Any:
        """The value. It is raised if it is an exception."""
        if isinstance(self.value, BaseException):
            raise self.value
        return self.value


@dataclass(eq=False)
class ModelTurn:
    """One model call."""

    given: Substitute | None = None
    cap: int | None = None
    """The limit on output to send in place of the application's."""
    tap: Tap = field(default_factory=Tap)
    meter: Meter | None = None

    def streams(self, text: str) -> None:
        """Count a piece of the reply, in case the call is interrupted."""
        if self.meter:
            self.meter.add(text, time.monotonic())


@dataclass(eq=False)
class ToolTurn:
    """One try of a tool call."""

    id: str
    given: Substitute | None = None
    edit: dict[str, Any] | None = None
    """The arguments that an approver has given in place of the model's."""
    was_deferred: bool = False
    """In a replay: the tool left the call to the application, whose answer is `given`."""


class Tracker(ABC):
    """Follows one run. Its coroutines are run through `call`, `acall` or `whole`."""

    is_replay = False
    depth = 0
    """How many runs are above it."""
    subjects: Sequence[str] = ()
    """Those that it and the runs above it name."""

    @property
    def has_ended(self) -> bool:
        """A task that its code began may outlive it, and is then no part of it."""
        return False

    def require_live(self, why: str) -> None:  # noqa: B027 - only a replay has to refuse
        """Call it before a call that no record can stand in for."""

    @abstractmethod
    def call(self, work: Work[T]) -> T:
        """From sync code."""

    @abstractmethod
    async def acall(self, work: Work[T]) -> T:
        """From async code."""

    @abstractmethod
    async def whole(self, work: Work[T]) -> T:
        """From async code, for work that a cancellation must not cut short."""

    @abstractmethod
    def serves(self, recorder: FrameworkRecorder) -> bool:
        """Whether that recorder's invocations belong below this run, if they are made from it."""

    @abstractmethod
    def below(
        self,
        invocation: FrameworkCall,
        turn: ToolTurn | None,
        recorder: FrameworkRecorder | None = None,
    ) -> "Tracker":
        """The tracker of an invocation that is made from this run, perhaps by a tool's turn."""

    @abstractmethod
    async def start(self) -> object:
        """Start or resume the run, once. Its first call does this if nobody has."""

    @abstractmethod
    async def keep_history(self, items: Sequence[Any]) -> None:
        """Keep for a replay the conversation that the run goes on from, given as JSON."""

    @abstractmethod
    async def begin_model(self, request: OutgoingRequest) -> ModelTurn:
        """It raises if a budget has no room for the call."""

    @abstractmethod
    async def model_replied(
        self, turn: ModelTurn, reply: Reply, original: Any, reported: Reported | None
    ) -> None:
        """`reported` is None if nothing was sent. It raises if a budget's cap cut the reply off."""

    @abstractmethod
    async def model_failed(self, turn: ModelTurn, error: BaseException) -> None:
        """It raises too if a budget's cap was the cause."""

    @abstractmethod
    async def begin_tool(self, vendor_id: str, name: str, arguments: Any) -> ToolTurn:
        """With no `arguments`, they are the model's. It raises if the call may not be made."""

    @abstractmethod
    async def tool_ended(
        self, turn: ToolTurn, original: Any, shown: Any, failure: e.Failure | None = None
    ) -> None:
        """`original` is what the tool returned or raised, and `shown` what people read of it."""

    @abstractmethod
    async def tool_waits(self, turn: ToolTurn, questions: Sequence[Question] = ()) -> None:
        """The tool has stopped to ask, and will be called again. So have the runs below it."""

    @abstractmethod
    async def decided(self, question: Question, answer: Answer) -> None:
        """The application has answered on the spot, with no pause."""

    @abstractmethod
    async def end(self, output: Any = None, error: BaseException | None = None) -> None:
        """End the invocation, and the run too unless `output` is `Waiting`."""


def failure_of(error: BaseException) -> e.Failure:
    """Of a tool that has raised. One that was interrupted may have had its effect."""
    return e.Failure("error" if is_failure(error) else "interrupted", describe(error))


class Caller(NamedTuple):
    """The run, and perhaps its tool call, that an invocation is made from."""

    tracker: Tracker
    turn: ToolTurn | None = None


_caller = ContextVar[Caller | None]("the run that is calling", default=None)
caller_finders: set[Callable[[], Caller | None]] = {_caller.get}
"""An adapter that cannot put its framework's code inside `calling_from` adds one."""


def caller() -> Caller | None:
    """The innermost live run whose code this is."""
    found = [one for find in caller_finders if (one := find()) and not one.tracker.has_ended]
    return max(found, key=lambda one: (one.tracker.depth, bool(one.turn)), default=None)


@contextmanager
def calling_from(tracker: Tracker, turn: ToolTurn | None = None) -> Iterator[None]:
    """Make the runs that start in the block children of this one."""
    above, tap = _caller.set(Caller(tracker, turn)), current_tap.set(None)
    try:
        yield
    finally:
        current_tap.reset(tap)
        _caller.reset(above)
