"""Replaying a framework's run: today's code is run, and each call is answered from the record.

Calls may come in any order, as those of parallel nodes do, so each is matched with the recorded
one that is most like it. What only the record has is a difference too, unless a crash or a retry
made the framework do it over.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, zip_longest
from typing import Any, NoReturn, TypeVar

from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.errors import Refused
from eventstore.execution.executor import Work, block
from eventstore.harness.failures import describe, leaves
from eventstore.harness.recording.replay import EndOfReplay, ReplayLog
from eventstore.runs import events as e
from eventstore.runs import spans
from eventstore.runs.fold import RUN
from eventstore.runs.history import history
from eventstore.runs.pending import Answer, Approve, Pending
from eventstore.runs.state import Run, view
from eventstore.store import HeadQuery, RowQuery
from eventstore.values.messages import Message, Reply, ToolResult, as_text

from . import asking, describing, files, wire
from .past import HISTORY, INPUT, Past, PastModelCall, PastToolCall, is_same_json, value_of
from .recorder import FrameworkRecorder, storable_messages
from .tracking import (
    Asked,
    FrameworkCall,
    ModelTurn,
    OutgoingRequest,
    Question,
    ToolTurn,
    Tracker,
    Waiting,
    calling_from,
)

T = TypeVar("T")

_CANCEL_SECONDS = 2


class Playback(Tracker):
    """Answers one run's calls from its record, and notes in the log where they differ from it."""

    is_replay = True

    def __init__(self, log: ReplayLog, past: Past, parent: "Playback | None" = None) -> None:
        self.past = past
        self.history: list[Any] | None = None
        self.waiting: Waiting | None = None
        """What the latest invocation stopped for."""
        self.comparable: Callable[[Any], Any] = lambda output: output
        """Leaves out of an output what depends on how the code was invoked."""
        self.obstacle: Exception | None = None
        """Why the replay could not go on, if it is not that the code differs."""
        self._log = log
        self._root: Playback = parent._root if parent else self
        self.depth = parent.depth + 1 if parent else 0
        self._has_stopped = self._has_ended = self._is_on_loop = False
        self._awaits_invocation = False
        """The next invocation is the one that is replayed, and not one below it."""
        self._sent: dict[str, list[Message]] = {}
        self._models: list[PastModelCall] = []
        self._tools = [one for one in past.tools.values() if one.has_started or one.tries]
        self._tries = {one.id: [t for t in one.tries if t.is_whole] for one in self._tools}
        self._questions = [one for one in past.questions.values() if _is_its_own(one, past)]
        self._resumed_with: set[str] = set()
        """The keys of the questions that paused the run since its latest model call."""
        self._children: list[Playback] = []
        """Those that no tool ran, such as a guardrail's. Today's code will run them again."""
        self._name = past.run.agent

    @classmethod
    async def load(cls, log: ReplayLog, run: Run, parent: "Playback | None" = None) -> "Playback":
        core, past = log.core, Past(run)

        async def read(one: Run) -> list[e.RunEvent]:
            found = await history(core, one.stream, one.version, "replayed")
            for record, _ in found if one is run else ():
                past.add_record(record)
            return [event for _, event in found]

        events, made = await read(run), cls(log, past, parent)
        sent = await spans.gather(core, run, events, e.MessagesSent, read)
        made._sent = {id: _in_order(messages) for id, messages in sent.items()}
        if kept := past.kept.get(HISTORY):
            lists = await spans.gather(core, run, [kept], e.ValuesKept, read)
            made.history = files.unsealed(lists[HISTORY])
        made._models = made._not_done_over()
        heads = await reading.listing(core, RUN, HeadQuery(parent_id=run.id), None)
        for child in reversed(heads.map(view)):
            if child.driver and child.id.removeprefix(run.id).startswith(".run"):
                made._children.append(await cls.load(log, child, made))
                log.covered.add(child.id)
            elif child.driver and not await _has_input(core, child):
                log.covered.add(child.id)  # It has only the model calls of a tool's own code.
        return made

    @property
    def input(self) -> Any:
        """What the run was first invoked with."""
        return value_of(self.past.kept[INPUT])

    def has_earlier_messages(self) -> bool:
        """Whether the run's requests show that it went on from an earlier run of its thread."""
        found = [span for call in self.past.models.values() for span in call.sent.spans]
        return any(span.run_id != self.past.run.id for span in found)

    @contextmanager
    def invoking(self) -> Iterator[None]:
        """The block invokes today's code, once. What that raises is compared with the record."""
        self.waiting, self._awaits_invocation, self._has_ended = None, True, False
        wire.watch_clients()
        token = wire.offline.set(
            lambda host: self.require_live(
                f"its code sends a request to {host}, outside any model or tool."
            )
        )
        try:
            with calling_from(self):
                yield
        except BaseException as error:
            if not all(isinstance(one, Exception | EndOfReplay) for one in leaves(error)):
                raise
            if not (self._has_stopped or self._has_ended):
                raise  # The code could not even be started.
            self.waiting = None
        finally:
            wire.offline.reset(token)

    def answers(self) -> tuple[list[Asked], Any] | None:
        """The recorded answers to today's questions, and what else the run was resumed with.

        It is None if the replay is over.
        """
        try:
            found = [self._answer(one) for one in self.waiting.questions] if self.waiting else []
        except EndOfReplay:
            return None
        if not found:
            return None
        self._resumed_with.update(one.key for one in found)
        extras = [
            self.past.kept[one.pending.id] for one in found if one.pending.id in self.past.kept
        ]
        return found, value_of(extras[0]) if extras else None

    def call(self, work: Work[T]) -> T:
        self._is_on_loop = False
        return block(work)

    async def acall(self, work: Work[T]) -> T:
        self._is_on_loop = True
        return await work

    whole = acall

    def serves(self, recorder: FrameworkRecorder) -> bool:
        return True

    def below(
        self,
        invocation: FrameworkCall,
        turn: ToolTurn | None,
        recorder: FrameworkRecorder | None = None,
    ) -> "Playback":
        if self is self._root and self._awaits_invocation:
            self._awaits_invocation = False
            return self
        named = [one for one in self._children if one._name == invocation.name]
        if not named:
            self._diverge(
                e.RunStarted("", invocation.name, None, self._first.time, ""), invocation.name
            )
        input = self._plain(invocation.input)
        child = max(named, key=lambda one: one.past.input == input)
        self._children.remove(child)
        return child

    async def start(self) -> None:
        pass

    async def keep_history(self, items: Sequence[Any]) -> None:
        pass

    async def begin_model(self, request: OutgoingRequest) -> ModelTurn:
        self._check()
        self._resumed_with.clear()  # A vendor may use a call's id again in its next reply.
        if not self._models:
            if isinstance(self.past.ending, e.RunFailed):
                await self._wait_to_be_cancelled()
            self._diverge(e.ModelRequested(f"m{len(self.past.models) + 1}"))
        messages = _in_order(storable_messages(request.messages, self._log.core.redactor))

        def likeness(one: PastModelCall) -> tuple[bool, ...]:
            is_here = _node(one.sent.place) == _node(request.place)
            return (
                is_here,
                self._sent[one.sent.call_id] == messages,
                one.setup.setup == request.setup,
                one.sent.place.partition("#")[2] == request.place.partition("#")[2],
            )

        self._models.remove(call := max(self._models, key=likeness))
        self._log.differ_in_setup(self.past.records[id(call.setup)], e.SetupChanged(request.setup))
        for was, now in zip_longest(self._sent[call.sent.call_id], messages):
            if was != now:
                recorded, today = (
                    e.MessagesSent(call.sent.call_id, (one,) if one else ()) for one in (was, now)
                )
                self._log.differ(
                    self.past.records[id(call.sent)], today, "context", recorded=recorded
                )
                break
        self._log.has_compared = True
        if not call.kept:
            await self._wait_to_be_cancelled()
            if self._is_whole:
                self.require_live(f"the record has no outcome of its call {call.sent.call_id}.")
            self._stop()
        self._count(model_calls=1)
        return ModelTurn(call.given)

    async def begin_tool(self, vendor_id: str, name: str, arguments: Any) -> ToolTurn:
        self._check()
        text = None if arguments is None else as_text(self._plain(arguments))
        today = e.ToolCallComplete("", "", name, text or "")

        def likeness(one: PastToolCall) -> tuple[bool, ...]:
            return one.asked.vendor_id == vendor_id, text is None or _expects(one, text)

        named = [one for one in self._tools if one.name == name and self._tries[one.id]]
        if not named:
            self._diverge(today, name)
        call = max(named, key=likeness)
        record = self.past.records[id(call.event)]
        if not likeness(call)[1]:
            was = e.ToolCallComplete("", "", name, call.arguments)
            self._log.differ(record, today, "step", name, recorded=was)
            self._stop()
        if (asked := call.approval) in self._questions and asked and asked.event:
            self._questions.remove(asked)
            self._log.differ(self.past.records[id(asked.event)], today, "approval", name)
        self._count(tool_calls=1)
        was_deferred = asked is not None and asked.pending.kind == "interrupt"
        return ToolTurn(call.id, self._tries[call.id].pop(0).given, was_deferred=was_deferred)

    async def model_replied(self, turn: ModelTurn, reply: Reply, *_: Any) -> None:
        pass

    async def model_failed(self, turn: ModelTurn, error: BaseException) -> None:
        pass

    async def tool_ended(self, *_: Any, **__: Any) -> None:
        pass

    async def tool_waits(self, turn: ToolTurn, questions: Sequence[Question] = ()) -> None:
        pass

    async def decided(self, question: Question, answer: Answer) -> None:
        """A framework also tells of the answers that it was resumed with, which are used up."""
        same = [one for one in self._questions if one.key == question.key]
        if same and question.key not in self._resumed_with:
            self._take(same[0])

    async def end(self, output: Any = None, error: BaseException | None = None) -> None:
        self.waiting = output if isinstance(output, Waiting) and error is None else None
        ending, self._has_ended = self.past.ending, True
        if self._root._has_stopped or self.waiting or not isinstance(error, Exception | None):
            return
        at = self._first.time
        today = (
            e.RunFailed(e.Failure("error", describe(error)), at)
            if error
            else e.RunCompleted(self._plain(output), at)
        )
        fails_alike = isinstance(ending, e.RunFailed) and ending.error == getattr(
            today, "error", None
        )
        if not fails_alike and (left := self._left()):
            self._log.differ(left, today)
        elif isinstance(ending, e.RunCompleted) and isinstance(today, e.RunCompleted):
            if self.comparable(ending.output) != self.comparable(today.output):
                self._log.differ(self.past.records[id(ending)], today, "state")
        elif ending and self._is_whole and not _ends_alike(ending, today):
            self._log.differ(self.past.records[id(ending)], today)
        elif error and not self._is_whole:
            self._root.obstacle = error
        self._log.has_compared = True

    def require_live(self, why: str) -> NoReturn:
        self._root.obstacle = Refused(f"Run {self.past.run.id!r} cannot be replayed: {why}")
        self._stop()

    @property
    def _first(self) -> Any:
        return next(iter(self.past.records.values()))

    @property
    def _is_whole(self) -> bool:
        """Whether the run ended by its own logic, so that its record has all that it would do."""
        ending = self.past.ending
        is_failure = isinstance(ending, e.RunFailed) and ending.error.kind == "error"
        return is_failure or isinstance(ending, e.RunCompleted)

    async def _wait_to_be_cancelled(self) -> None:
        """A guardrail that runs beside a model call may have ended the run before its reply."""
        if self._is_on_loop and self._is_whole:
            await asyncio.sleep(_CANCEL_SECONDS)

    def _is_redone(self, invocation: int) -> bool:
        return invocation in self.past.cut_short or invocation in self.past.retried

    def _not_done_over(self) -> list[PastModelCall]:
        """The model calls, but for those that a later invocation has made again."""
        every = self.past.models.values()
        calls = [one for one in every if one.kept or not self._is_redone(one.invocation)]
        return [
            one
            for one in calls
            if not self._is_redone(one.invocation)
            or not any(
                later.invocation > one.invocation
                and later.setup.setup == one.setup.setup
                and self._sent[later.sent.call_id] == self._sent[one.sent.call_id]
                for later in calls
            )
        ]

    def _left(self) -> Any:
        """The first record of a call that today's code has not come to."""
        events: list[object] = [
            one.sent for one in self._models if one.kept and not self._is_redone(one.invocation)
        ]
        for one in self._tools:
            if (
                one.has_started
                and self._tries[one.id]
                and not (one.ruling or self._is_redone(one.invocation))
            ):
                events.append(one.event)
        events += [
            one.event for one in self._questions if not (self.past.retried or one.pending.tool)
        ]
        records = [self.past.records[id(one)] for one in events]
        if not (self.past.retried or self.past.cut_short):
            records += [one._first for one in self._children if one._is_whole]
        return min(records, key=lambda one: one.position, default=None)

    def _question_like(self, question: Question) -> Asked | None:
        call, payload = question.call, self._plain(question.payload)
        arguments = call and self._plain(asking.arguments_of(call))
        found = [
            one
            for one in self._questions
            if (one.pending.kind, one.pending.tool) == (question.kind, call and call.name)
        ]
        return max(
            found,
            key=lambda one: (one.pending.arguments == arguments, one.pending.payload == payload),
            default=None,
        )

    def _answer(self, question: Question) -> Asked:
        call, asked = question.call, self._question_like(question)
        today = Pending(
            "",
            question.kind,
            tool=call.name if call else None,
            payload=self._plain(question.payload),
        )
        if not asked:
            if question.kind == "interrupt" or not self._is_whole:
                self._diverge(e.InputRequested(today), today.tool or "")
            was = self._left() or self.past.records[id(self.past.ending)]
            self._log.differ(was, e.InputRequested(today), "approval", today.tool or "")
            return Asked(today, question.key, Approve())  # The recorded call went ahead.
        if asked.pending.payload != today.payload:
            now = e.InputRequested(replace(asked.pending, payload=today.payload), asked.key)
            self._log.differ(self.past.records[id(asked.event)], now, "approval", today.tool or "")
        self._take(asked)
        if asked.answer is None:  # The record ends here.
            self._stop()
        return Asked(asked.pending, question.key, asked.answer)

    def _take(self, asked: Asked) -> None:
        self._questions.remove(asked)
        self._log.has_compared = True

    def _count(self, model_calls: int = 0, tool_calls: int = 0) -> None:
        log, run = self._log, self._log.run
        log.has_compared = True
        log.draft.state = replace(
            run, model_calls=run.model_calls + model_calls, tool_calls=run.tool_calls + tool_calls
        )

    def _plain(self, value: Any) -> Any:
        return files.left_out(describing.plain(value), self._log.core.redactor)

    def _diverge(self, today: e.RunEvent, subject: str = "") -> NoReturn:
        """Today's code does what the record has not. That is no news if the run was cut short."""
        if self._is_whole:
            was = self._left() or self.past.records[id(self.past.ending)]
            self._log.differ(was, today, "step", subject)
        self._stop()

    def _check(self) -> None:
        if self._root._has_stopped:
            raise EndOfReplay

    def _stop(self) -> NoReturn:
        self._root._has_stopped = True
        raise EndOfReplay


async def _has_input(core: Core, run: Run) -> bool:
    query = RowQuery(tenant=run.tenant, stream=run.stream, after_version=2, limit=1)
    return any(row.type == e.ValuesKept.__tag__ for row in await core.store.read(query))


def _in_order(messages: Sequence[Message]) -> list[Message]:
    """Results come as their tools end, and in a replay no tool has to wait for an approval."""
    ordered: list[Message] = []
    for _, alike in groupby(messages, type):
        ordered += sorted(
            alike, key=lambda m: m.call.vendor_id if isinstance(m, ToolResult) else ""
        )
    return ordered


def _ends_alike(was: e.RunEvent, now: e.RunEvent) -> bool:
    """An error's text may have an address or a time in it, and its class may not be imported."""
    if not (isinstance(was, e.RunFailed) and isinstance(now, e.RunFailed)):
        return type(was) is type(now)
    old, new = (one.error.message.partition(": ") for one in (was, now))
    return old[0] == new[0] or old[2] == new[2]


def _is_its_own(asked: Asked, past: Past) -> bool:
    """Whether the framework asks it again. A replay runs no tool, so no tool asks anything."""
    pending = asked.pending
    call = past.tools.get(pending.call_id or "")
    is_inside = call is not None and call.asks_inside
    return not (pending.watch or is_inside or pending.kind == "uncertain")


def _expects(call: PastToolCall, arguments: str) -> bool:
    """An approver's edit is made by some frameworks, and for others after this."""
    given = [call.arguments] + ([as_text(call.edit), call.asked.arguments] if call.edit else [])
    return any(is_same_json(one, arguments) for one in given)


def _node(place: str) -> list[str]:
    """A place without the ids of its tasks, which differ from run to run."""
    return [part.partition(":")[0] for part in place.split("|")]
