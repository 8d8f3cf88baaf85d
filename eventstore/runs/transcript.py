"""The conversation that a run's events add up to, and where its turn stands."""

from bisect import bisect_right
from collections import deque
from typing import Literal

import msgspec
from msgspec.structs import replace

from ..events import Event
from ..values.messages import Context, Message, Prompt, Reply, Text, ToolCall, ToolResult, as_text
from . import events as e
from .driven import DrivenMessages
from .pending import Answer, Approve, Deny, Pending, Result


class OpenCall(msgspec.Struct):
    """A tool call of the latest reply."""

    asked: ToolCall
    name: str
    arguments: str
    """`name` and `arguments` are what will be called. Middleware may have changed them."""
    starts: int = 0
    failures: int = 0
    retries: int = 0
    tried: tuple[str, ...] = ()
    """The name of the tool in each earlier attempt at this call."""
    in_flight: bool = False
    once: bool = False
    """Its latest start was not safe to repeat."""
    checked: bool = False
    """It has been started or put up for approval, so its tool and arguments fitted then."""
    deferred: e.ToolIntervened | None = None
    result: ToolResult | None = None
    edit: str = ""
    """What the model is told, ahead of the result, if an approver has changed the arguments."""

    @property
    def id(self) -> str:
        return self.asked.id


class Transcript:
    """Grows one event at a time, through one run or a thread of them. The loop reads it too."""

    def __init__(self) -> None:
        self._all: list[Message] = []
        self._context = Context()
        self._calls: dict[str, OpenCall] = {}
        self._filter = ContextFilter()
        self._prompts: list[int] = []
        """Where in the context each of the latest runs begins, if that has not been trimmed."""
        self._driven: DrivenMessages | None = None
        """Those of the latest run, if another framework drives that."""
        self._is_ours = True
        """It is not for a framework's run of format 1, whose open calls a later run may make."""
        self._begin_run()

    def _begin_run(self) -> None:
        self.setup: e.SetupChanged | None = None
        self.stop: e.Intervened | None = None
        """Middleware has ended the run with this."""
        self.rejected_outputs = 0
        self.correction = ""
        """What the model was told of the last reply that was rejected."""
        self.invalid_replies = 0
        """How many calls since the last reply have failed by a mistake of the model's."""
        self.was_retried = False
        """The run has been retried since the model was last called."""
        self.detours: list[e.ModelIntervened] = []
        """The retries and fallbacks of a turn whose next attempt is still to come."""
        self.fell_back_from: dict[str, e.ModelReplied | e.ModelFailed] = {}
        """By call, the outcomes after which middleware turned to another model."""
        self._outcome: e.ModelReplied | e.ModelFailed | None = None
        self._earlier_detours: list[e.ModelIntervened] = []
        self._latest: Reply | None = None
        self._continues = False
        self._steered: deque[str] = deque()
        self._reviews: dict[str, Pending] = {}
        self._context.earlier_turns += self._context.turn
        self._context.turn = 0

    @property
    def messages(self) -> list[Message]:
        """All that was said so far."""
        return self._all + (self._driven.messages() if self._driven else self._unsettled())

    @property
    def context(self) -> Context:
        """What the model is shown next. It is the same list each time, until it is trimmed."""
        self._settle()
        return self._context

    @property
    def open_calls(self) -> list[OpenCall]:
        return [call for call in self._calls.values() if call.result is None]

    @property
    def answer(self) -> Reply | None:
        """The latest reply, if it asks for nothing more."""
        return None if self._calls or self._continues else self._latest

    def to_withhold(self, failure: e.Failure) -> e.ContextWithheld | None:
        """What of earlier runs to try without, now that the provider has refused the request."""
        return self._filter.next_try(failure, self._context)

    def cut(self, dropped: int, erasures: int) -> e.Cut | None:
        """Where a trim of so many messages would cut, unless an earlier one cut in the same run."""
        before = bisect_right(self._prompts, dropped)
        if not before:
            return None
        place = len(self._prompts) - before, dropped - self._prompts[before - 1]
        return e.Cut(*place, erasures, self._context.earlier_turns)

    def add(self, event: Event) -> None:
        match event:
            case _ if self._driven and not isinstance(event, e.RunStarted):
                self._driven.add(event)
            case e.Delta() | e.ToolCallComplete():
                pass
            case e.ToolStarted() | e.ToolReturned() | e.ToolFailed():
                self._advance(event)
            case e.ModelRequested():
                self._settle()
                self.was_retried = False
            case e.ModelReplied():
                self._context.turn += 1
                self._outcome = event
                self._filter.accept()
                self._set_reply(event.reply, event.continues)
                self._earlier_detours, self.detours = self.detours, []
            case e.ModelFailed():
                self._context.turn += event.error.kind not in e.INTERRUPTIONS
                self._outcome = event
                self.invalid_replies += event.error.kind == "invalid_reply"
                self._earlier_detours, self.detours = self.detours, []
            case e.Intervened(outcome="stop" | "goto"):
                self._stop(event)
            case e.ToolIntervened():
                self._advance(event)
            case e.ModelIntervened():
                self._intervene(event)
            case e.RunStarted():
                for review in self._reviews.values():  # An unanswered review counts as denied.
                    self._review(review, Deny("The run ended before it was reviewed."))
                for text in self._steered:  # The run before this one ended without reading these.
                    self._say(Prompt(text))
                self._settle()
                self._show(self._filter.begin_run(self._context))
                self._prompts.append(len(self._context))
                self._is_ours = (event.labels or {}).get("driven_by") != "framework"
                if event.driver:
                    self._driven = DrivenMessages(event)
                else:
                    self._say(Prompt(as_text(event.input), event.images, event.files))
                self._begin_run()
            case e.RunRetried():
                self.was_retried, self.rejected_outputs, self.invalid_replies = True, 0, 0
            case e.SetupChanged():
                self.setup = event
            case e.Steered(accepted=True, command="inject" | "redirect"):
                self._steered.append(event.text)
            case e.SteeringLanded():
                for _ in range(min(event.count, len(self._steered))):
                    self._say(Prompt(self._steered.popleft()))
            case e.OutputRejected():
                self.rejected_outputs += not self.invalid_replies
                self.correction = event.message
                self._say(Prompt(event.message))
            case e.ContextWithheld():
                self._show(self._filter.withhold(event, self._context))
                self._context.turn -= 1  # The refused call does not count as the model's turn.
            case e.ContextTrimmed():
                self._trim(event)
            case e.InputRequested(pending=Pending(kind="review", watch=None)):
                self._reviews[event.pending.id] = event.pending
            case e.InputRequested(Pending(kind="approval", by=None)) if event.line in self._calls:
                self._calls[event.line].checked = True
            case e.Answered() if event.pending_id in self._reviews:
                self._review(self._reviews.pop(event.pending_id), event.answer)
            case e.Answered(answer=Approve(arguments=dict(arguments))):
                self._edit(event.pending_id.partition(":")[0], as_text(arguments))

    def _edit(self, call_id: str, arguments: str) -> None:
        if call := self._calls.get(call_id):
            call.arguments, call.checked = arguments, False
            call.edit = (
                f"[An approver changed the arguments from {call.asked.arguments or '{}'} "
                f"to {arguments}.]\n"
            )

    def _stop(self, event: e.Intervened) -> None:
        """If middleware stops several parallel calls, the first in the reply's order wins."""
        self._advance(event)
        order = [*self._calls, event.call_id, self.stop.call_id if self.stop else ""]
        self.stop = min(self.stop or event, event, key=lambda one: order.index(one.call_id))

    def _intervene(self, event: e.ModelIntervened) -> None:
        if event.stage == "after" and event.outcome in ("replace", "retry", "fallback"):
            self._set_reply(event.reply)
        if (event.stage, event.outcome) == ("after", "fallback") and self._outcome:
            self.fell_back_from[event.call_id] = self._outcome
        if event.outcome in ("retry", "fallback"):
            earlier = self._earlier_detours if event.stage == "after" else self.detours
            self.detours = [*earlier, event]

    def _set_reply(self, reply: Reply | None, continues: bool = False) -> None:
        self._latest, self._continues = reply, continues
        if reply:
            self.invalid_replies = 0
        calls = reply.tool_calls if reply else []
        self._calls = {call.id: OpenCall(call, call.name, call.arguments) for call in calls}

    def _advance(self, event: e.RunEvent) -> None:
        if not (call := self._calls.get(event.line)):
            return
        call.in_flight = isinstance(event, e.ToolStarted)
        match event:
            case e.ToolStarted():
                call.starts, call.checked, call.once = call.starts + 1, True, event.once
            case e.ToolReturned():
                call.result = ToolResult(call.asked, event.result, files=event.files)
            case e.ToolFailed():
                call.failures += 1
                call.result = ToolResult(call.asked, event.error.message, is_error=True)
            case e.ToolIntervened(outcome="replace"):
                call.result = ToolResult(call.asked, as_text(event.value), files=event.files)
            case e.ToolIntervened(outcome="retry" | "fallback"):
                if event.stage == "after":
                    call.retries, call.tried = call.retries + 1, (*call.tried, call.name)
                call.checked = call.checked and event.outcome == "retry"
                call.result, call.name = None, event.target or call.name
                call.arguments = call.arguments if event.arguments is None else event.arguments
            case e.ToolIntervened(outcome="defer"):
                call.result, call.deferred = None, event

    def _review(self, pending: Pending, answer: Answer) -> None:
        call = self._calls.get(pending.call_id or "")
        match answer:
            case Result(value) if call:
                call.result = ToolResult(call.asked, as_text(value))
            case Deny(why) if call:
                call.result = ToolResult(call.asked, f"The result was withheld. {why}", True)
            case Result(value):
                self._set_reply(Reply((Text(as_text(value)),)))
            case Deny(why):
                self._set_reply(None)
                self._say(Prompt(f"Your last reply was rejected in review. {why}"))

    def _trim(self, event: e.ContextTrimmed) -> None:
        before = self.context
        dropped, kept = before[: event.dropped], before[event.dropped :]
        if event.summary is not None:
            kept.insert(0, Prompt(event.summary))
        elif not (kept and isinstance(kept[0], Prompt)):  # A conversation opens with its user.
            kept[:0] = [one for one in dropped if isinstance(one, Prompt)][-1:]
        moved = len(before) - len(kept)
        self._prompts = [at - moved for at in self._prompts if at >= event.dropped]
        self._show(kept)
        if event.cut:  # The runs before the cut may not have been read.
            self._context.earlier_turns = event.cut.earlier_turns

    def _show(self, messages: list[Message]) -> None:
        if messages is not self._context:
            before, self._context = self._context, Context(messages)
            self._context.turn, self._context.earlier_turns = before.turn, before.earlier_turns

    def _say(self, message: Message) -> None:
        self._settle()
        self._all.append(message)
        self._context.append(message)
        self._filter.unanswered.append(message)

    def _unsettled(self) -> list[Message]:
        results = [
            replace(call.result, text=call.edit + call.result.text) if call.edit else call.result
            for call in self._calls.values()
            if call.result
        ]
        return [self._latest, *results] if self._latest else []

    def _settle(self) -> None:
        """Make the latest reply and its results final: middleware can no longer change them."""
        if driven := self._driven:
            self._all += driven.messages()
            self._context += driven.messages(unanswered=_CUT_SHORT)
            self._driven = None
        if not self._latest:
            return
        if not self._is_ours:
            self._all += self._unsettled()
        for call in self.open_calls:  # The run ended first, and no call may go without a result.
            call.result = ToolResult(call.asked, _CUT_SHORT, True)
        settled = self._unsettled()
        if self._is_ours:
            self._all += settled
        self._context += settled
        self._filter.unanswered += settled[1:]
        self._latest, self._calls = None, {}


_CUT_SHORT = "The run ended before this call did."
_BAD_REQUEST = (400, 413, 415, 422)
_MESSAGE_GAP = "[This message is left out, because the model's provider refused it.]"
_ATTACHMENT_GAP = "[What was attached is left out, because the model's provider refused it.]"


class ContextFilter:
    """Lets a conversation go on although the provider refuses something in it.

    An attachment that it cannot read, or a link that has expired, would fail every later run of the
    thread. So a run whose first request is refused tries without the earlier runs' unanswered
    messages, and then without their attachments. The model is told of each gap. What was left out
    stays out only if that helped.
    """

    def __init__(self) -> None:
        self.unanswered: list[Message] = []
        """The prompts and results since the last reply."""
        self._inherited: int | None = None
        """How many of those are of earlier runs. It is None once this run has had a reply."""
        self._originals: dict[int, tuple[Message, Message]] = {}
        """Each placeholder and its original, by the placeholder's `id`, until a reply comes."""

    def accept(self) -> None:
        self.unanswered, self._inherited, self._originals = [], None, {}

    def begin_run(self, context: list[Message]) -> list[Message]:
        """The context with messages restored that the last run left out to no avail."""
        self._inherited = len(self.unanswered)
        originals, self._originals = self._originals, {}
        if not originals:
            return context
        return [originals[id(one)][1] if id(one) in originals else one for one in context]

    def next_try(self, failure: e.Failure, context: list[Message]) -> e.ContextWithheld | None:
        is_bad_request = failure.kind == "provider_error" and failure.status in _BAD_REQUEST
        if (is_bad_request or failure.kind == "refused") and self._gaps("unanswered", context):
            return e.ContextWithheld("unanswered")
        if is_bad_request and self._gaps("attachments", context):
            return e.ContextWithheld("attachments")
        return None

    def withhold(self, event: e.ContextWithheld, context: list[Message]) -> list[Message]:
        shown = list(context)
        for index, gap in self._gaps(event.what, context).items():
            shown[index], self._originals[id(gap)] = gap, (gap, context[index])
        return shown

    def _gaps(
        self, what: Literal["unanswered", "attachments"], context: list[Message]
    ) -> dict[int, Message]:
        """By its place in the context, the stand-in for each message that is to be withheld."""
        if self._inherited is None:
            return {}
        earlier = {id(one) for one in self.unanswered[: self._inherited]}
        own = {id(one) for one in self.unanswered[self._inherited :]}
        gaps: dict[int, Message] = {}
        for index, one in enumerate(context):
            if isinstance(one, Reply) or id(one) in own:
                continue
            if what == "unanswered" and id(one) in earlier:
                gaps[index] = _plain(one, _MESSAGE_GAP)
            elif what == "attachments" and one != _plain(one, one.text):
                gaps[index] = _plain(one, f"{one.text}\n{_ATTACHMENT_GAP}")
        return gaps


def _plain(message: Prompt | ToolResult, text: str) -> Message:
    return Prompt(text) if isinstance(message, Prompt) else replace(message, text=text, files=())
