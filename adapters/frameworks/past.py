"""What a framework's run has done so far, folded from its events, to resume or to replay it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from typing import Any, NamedTuple

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs.ending import Counted
from eventstore.runs.fold import RUN
from eventstore.runs.history import every_page
from eventstore.runs.pending import Approve, Deny, Result
from eventstore.runs.state import Run, RunStatus, view
from eventstore.scanner.scanning import has_placeholder
from eventstore.secrets.redactor import is_lossy
from eventstore.values.messages import ToolCall, as_text

from . import files, natives
from .tracking import Asked, Substitute

ABANDONED = "abandoned"
"""The kind of failure of a run whose process died."""
INPUT, HISTORY = "input", "history"
"""In place of a call's id, for the values that a run began with."""


@dataclass(eq=False)
class PastModelCall:
    """A request, and its outcome if it had one that can be given again."""

    sent: e.MessagesSent
    setup: e.SetupChanged
    invocation: int
    kept: e.ValuesKept | None = None

    @property
    def given(self) -> Substitute | None:
        return Substitute(value_of(self.kept)) if self.kept else None


class Try(NamedTuple):
    """How one try of a tool call ended."""

    outcome: e.ToolReturned | e.ToolFailed
    kept: e.ValuesKept | None
    is_whole: bool
    """It is not if it was interrupted, or if the redaction policy dropped some of it."""

    @property
    def is_final(self) -> bool:
        """Whether the call has returned or was denied."""
        return isinstance(self.outcome, e.ToolReturned) or self.outcome.error.kind == "denied"

    @property
    def given(self) -> Substitute:
        if self.kept:
            return Substitute(value_of(self.kept))
        if isinstance(self.outcome, e.ToolReturned):
            return Substitute(self.outcome.result)
        return Substitute(self.outcome.error.message, is_denial=True)


@dataclass(eq=False)
class PastToolCall:
    """A call that a model asked for, or that the framework made by itself."""

    asked: ToolCall
    event: e.ToolCallComplete
    arguments: str
    """Those that it was last called with."""
    invocation: int
    """The latest in which it was asked for or started."""
    name: str
    """That of the tool that was last called for it."""
    has_started: bool = False
    asks_inside: bool = False
    """Its tool has begun, and then asked a question."""
    in_doubt: bool = False
    """It has started, and nothing tells what became of it."""
    tries: list[Try] = field(default_factory=list)
    """Those of that invocation."""
    is_settled: bool = False
    """The framework has told the model of it without calling the tool."""
    approval: Asked | None = None
    doubt: Asked | None = None
    """The question whether to make it again, until that is acted on."""

    @property
    def id(self) -> str:
        return self.asked.id

    @property
    def has_returned(self) -> bool:
        return bool(self.tries) and isinstance(self.tries[-1].outcome, e.ToolReturned)

    @property
    def result(self) -> str:
        """The text that it has returned."""
        outcome = self.tries[-1].outcome
        assert isinstance(outcome, e.ToolReturned)
        return outcome.result

    @property
    def ruling(self) -> Deny | Result | None:
        """A denial, or a result in its place. Either is final."""
        answer = self.approval and self.approval.answer
        return answer if isinstance(answer, Deny | Result) else None

    @property
    def edit(self) -> dict[str, Any] | None:
        answer = self.approval and self.approval.answer
        return answer.arguments if isinstance(answer, Approve) else None

    def is_like(self, name: str, arguments: str) -> bool:
        """Whether a call of that tool with those arguments would repeat it."""
        return self.asked.name == name and self.has_arguments(arguments)

    def has_arguments(self, arguments: str) -> bool:
        """They may be an approver's. Those that the policy dropped may have been any."""
        known = [self.arguments] if self.edit is None else [self.arguments, as_text(self.edit)]
        return any(is_same_json(one, arguments) or has_placeholder(one) for one in known)


class Past:
    """Grows one event at a time. An invocation begins each time that the run is taken."""

    def __init__(self, run: Run) -> None:
        self.run = run
        """As it was when it was read."""
        self.records: dict[int, Record] = {}
        """By the `id` of each event that was read."""
        self.input: Any = None
        self.ending: e.RunCompleted | e.RunFailed | e.RunCancelled | None = None
        self.invocation = 0
        self.cut_short: set[int] = set()
        """The invocations that a crash ended, or that left a call in doubt."""
        self.retried: set[int] = set()
        """The invocations that failed, and were followed by another."""
        self.models: dict[str, PastModelCall] = {}
        self.tools: dict[str, PastToolCall] = {}
        self.by_vendor_id: dict[str, PastToolCall] = {}
        """The latest with each, for a vendor may use an id again."""
        self.questions: dict[str, Asked] = {}
        self.awaits: tuple[str, ...] = ()
        self._paused_for: set[str] = set()
        self.kept: dict[str, e.ValuesKept] = {}
        """Those that are not a call's."""
        self.children = Counted()
        self._setup: e.SetupChanged | None = None
        self._value: tuple[e.ValuesKept | None, bool] = None, False
        """That of the next outcome of a tool, and whether some of it was dropped."""
        self._vendor_ids: dict[str, str] = {}

    @property
    def awaited(self) -> list[Asked]:
        """The questions with which it last paused."""
        return [self.questions[id] for id in self.awaits]

    def finished_unseen(self) -> list[PastToolCall]:
        """The calls that returned since the last invocation that ended by itself."""
        first = self.invocation if self.run.status is RunStatus.RUNNING else self.invocation + 1
        while first - 1 in self.cut_short:
            first -= 1
        return [one for one in self.tools.values() if one.invocation >= first and one.has_returned]

    def call_for(self, vendor_id: str, name: str, arguments: str | None) -> PastToolCall | None:
        """The latest call with this id, unless the arguments are those of one in another branch."""
        latest = self.by_vendor_id.get(vendor_id)
        if latest and arguments is not None and not latest.is_like(name, arguments):
            for one in self._alike(ToolCall(name, arguments, vendor_id)):
                if not one.tries or (one.approval and one.approval.pending.id in self.awaits):
                    return one
        return latest

    def has_gone_past(self, open_calls: Sequence[ToolCall], replied_at: datetime | None) -> bool:
        """Whether it has paused for a call of a later reply than theirs, and then made that.

        The same goes if a later call has the id of one, for it would get the earlier one's answer.
        Where the arguments are equal too, only the time of their reply tells which is meant.
        """
        calls = self._recorded(open_calls)
        asked_since = [
            one
            for call in open_calls
            for one in self._alike(call)
            if replied_at and one.approval and (at := one.approval.pending.asked_at)
            if at >= replied_at and self.by_vendor_id[call.vendor_id].approval
        ]
        if any(one is not self.by_vendor_id[one.asked.vendor_id] for one in calls + asked_since):
            return True
        replies = {one.event.model_call_id for one in calls}
        newest_first = reversed(self.tools.values()) if calls else ()
        return any(
            one.has_started and one.approval and one.approval.pending.id in self._paused_for
            for one in takewhile(lambda one: one.event.model_call_id not in replies, newest_first)
        )

    def go_back_to(self, open_calls: Sequence[ToolCall]) -> None:
        """If the state with these calls is from before the last pause, it saw nothing since.

        As after a crash, what the run did meanwhile is then given again from the record.
        """
        calls, ids = self._recorded(open_calls), {one.vendor_id for one in open_calls}
        reply = self.models.get(calls[0].event.model_call_id) if calls else None
        if reply and self.awaits and not any(one.key in ids for one in self.awaited):
            self.cut_short.update(range(reply.invocation + 1, self.invocation))

    def _recorded(self, calls: Sequence[ToolCall]) -> list[PastToolCall]:
        """Middleware may have edited one, and then its id is all that tells."""
        known = [one for one in calls if one.vendor_id in self.by_vendor_id]
        return [next(self._alike(one), self.by_vendor_id[one.vendor_id]) for one in known]

    def _alike(self, call: ToolCall) -> Iterator[PastToolCall]:
        """Those with its id, tool and arguments, the latest first."""
        for one in reversed(list(self.tools.values())):
            if one.asked.vendor_id == call.vendor_id and one.is_like(call.name, call.arguments):
                yield one

    def replies_again(self, call: PastModelCall) -> None:
        """Its reply is given once more, so its vendor's ids stand for its tool calls again."""
        for one in self.tools.values():
            if one.event.model_call_id == call.sent.call_id:
                self.by_vendor_id[one.asked.vendor_id] = one

    def add_record(self, record: Record) -> None:
        self.records[id(record.event)] = record
        self.add(record.event, is_lossy(record))

    def add(self, event: object, is_dropped: bool = False) -> None:
        match event:
            case e.SetupChanged():
                self._setup = event
            case e.MessagesSent() if self._setup:
                self.models[event.call_id] = PastModelCall(event, self._setup, self.invocation)
            case e.ValuesKept(id) if id in self.models:
                self.models[id].kept = None if is_dropped else event
            case e.ValuesKept(id) if id in self.tools:
                self._value = event, is_dropped
            case e.ValuesKept(id) if not is_dropped:
                self.kept[id] = event
            case e.ModelReplied(_, reply):
                self._vendor_ids = {one.id: one.vendor_id for one in reply.tool_calls}
            case e.ToolCallComplete(_, id, name, arguments, vendor_id):
                vendor_id = self._vendor_ids.get(id, vendor_id)
                asked = ToolCall(name, arguments, vendor_id, id)
                self.tools[id] = PastToolCall(asked, event, arguments, self.invocation, name)
                self.by_vendor_id[vendor_id] = self.tools[id]
            case e.ChildEnded():
                self.children.add(event)
            case e.InputRequested(pending, key):
                self._ask(self.questions.setdefault(pending.id, Asked(pending, key, event=event)))
            case e.Answered(id, answer) if id in self.questions:
                self.questions[id].answer, self.questions[id].is_dropped = answer, is_dropped
            case e.RunEvent() if event.line in self.tools:
                self._advance(self.tools[event.line], event, is_dropped)
            case _:
                self._add_transition(event)

    def _add_transition(self, event: object) -> None:
        match event:
            case e.RunStarted():
                self.input = event.input
            case e.RunCompleted():
                self.ending = event
            case e.RunCancelled():
                self.ending = event
                if any(one.in_doubt for one in self.tools.values()):
                    self.cut_short.add(self.invocation)
            case e.RunTaken():
                self.ending = None
                self.invocation += 1
            case e.RunFailed(error):
                self.ending = event
                if error.kind == ABANDONED:
                    self.cut_short.add(self.invocation)
            case e.RunRetried():
                self.retried.add(self.invocation)
            case e.RunPaused():
                self.awaits = event.awaits
                self._paused_for.update(event.awaits)
                if any(one.pending.kind == "uncertain" for one in self.awaited):
                    self.cut_short.add(self.invocation)
                for one in self.tools.values():  # Those that began have stopped to ask.
                    one.in_doubt &= one.invocation != self.invocation or bool(one.tries)

    def _ask(self, asked: Asked) -> None:
        pending = asked.pending
        if not (call := self.tools.get(pending.call_id or "")) or pending.watch:
            return
        if pending.kind == "uncertain":
            call.doubt = asked
        elif asked.answer is None:
            call.asks_inside |= call.has_started
            call.approval = asked if pending.tool else call.approval

    def _advance(self, call: PastToolCall, event: e.RunEvent, is_dropped: bool) -> None:
        match event:
            case e.ToolIntervened(arguments=str(arguments)):
                call.arguments = arguments
            case e.ToolIntervened():
                call.is_settled = True
            case e.ToolStarted():
                if call.invocation != self.invocation:
                    call.tries, call.invocation = [], self.invocation
                call.has_started, call.in_doubt, call.doubt = True, True, None
                call.name = event.name
            case e.ToolReturned() | e.ToolFailed():
                (kept, lacks_value), self._value = self._value, (None, False)
                is_cut = isinstance(event, e.ToolFailed) and event.error.kind == "interrupted"
                call.in_doubt, call.doubt = is_cut and call.has_started, None
                call.invocation = call.invocation if call.has_started else self.invocation
                call.tries.append(Try(event, kept, not (is_dropped or lacks_value or is_cut)))


async def read(core: Core, run: Run, known: Past | None = None) -> Past:
    """A run's past, as far as the redaction policy has kept it, with the answers that it awaits.

    `known` is what an earlier call gave, and is brought up to date.
    """
    past, after = known or Past(run), known.run.version if known else 0
    past.run = run
    async for rows in every_page(core, run.stream, run.version, after):
        for record in await reading.to_originals(core, rows):
            past.add_record(record)
    below: dict[str, Past] = {}
    for asked in past.awaited:
        asker, _, own_id = asked.pending.id.rpartition("/")
        if asker:
            if asker not in below:
                below[asker] = await read(core, view(await reading.require(core, RUN, asker)))
            original = below[asker].questions[own_id]
            asked.answer, asked.is_dropped = original.answer, original.is_dropped
    return past


def value_of(kept: e.ValuesKept) -> Any:
    """The one value of a call, an input or a resumption."""
    return natives.unpack(files.unsealed(kept.new)[0])


def is_same_json(one: str, other: str) -> bool:
    try:
        return one == other or bool(json.loads(one or "{}") == json.loads(other or "{}"))
    except ValueError:
        return False
