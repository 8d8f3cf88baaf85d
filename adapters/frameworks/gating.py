"""Whether a framework's tool call may be made, given what its run has done and been told.

A call that has a ruling or has finished is answered from the record. One that was in flight at a
crash is put to a person. If the crash made the framework forget a call, a new one of the same tool
with the same arguments stands for it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from eventstore.runs import events as e
from eventstore.runs.pending import Approve, Deny, Result
from eventstore.values.messages import Message, ToolCall, ToolResult, as_text

from . import asking, files
from .asking import Asker
from .opening import TakenRun
from .past import PastToolCall, is_same_json
from .recorder import FrameworkRecorder
from .tracking import PLACED, Asked, Substitute

_NOT_REPEATED = "It was not made again after a crash, and may have had its effect."


class GateDecision(NamedTuple):
    """What becomes of a call. With neither `given` nor `doubt`, it is made."""

    id: str
    events: Sequence[e.RunEvent] = ()
    given: Substitute | None = None
    doubt: Asked | None = None
    settles: PastToolCall | None = None
    """The call from before a crash that it stands for."""


class ToolGate:
    """Decides for one invocation."""

    def __init__(self, recorder: FrameworkRecorder, opened: TakenRun) -> None:
        past, inherited = opened.past, opened.inherited
        self._recorder, self._past, self._lost = recorder, past, opened.lost
        self._denied = [one for one in inherited if isinstance(one.ruling, Deny)]
        asked = [one.pending for one in past.questions.values() if one.pending.kind == "uncertain"]
        known = [(one.tool, as_text(one.arguments)) for one in asked]
        self._doubts = [one for one in past.tools.values() if one.doubt or one.in_doubt] + [
            one
            for one in inherited
            if (one.doubt or one.in_doubt)
            and not any(
                name == one.asked.name and one.has_arguments(given) for name, given in known
            )
        ]

    def decide(
        self, asker: Asker, vendor_id: str, name: str, arguments: str | None
    ) -> GateDecision:
        """It changes nothing but `asker`, for its commit may be tried again."""
        past = self._past
        call = past.call_for(vendor_id, name, arguments) if vendor_id else None
        is_over = call and call.has_returned and call.invocation not in past.cut_short
        if is_over and vendor_id.startswith(PLACED):
            call = None  # Its node runs again after a pause, and wants a fresh result.
        if call and (given := self._recorded(call, arguments)):
            return GateDecision(call.id, given=given, settles=call)
        if call and call.invocation == past.invocation and call.has_returned:
            call = None  # It is made a second time, as middleware may do.
        if arguments is None:
            arguments = call.arguments if call else ""
        doubt = self._doubt_about(call, name, arguments)
        if not call and doubt and self._is_own(doubt):
            call = doubt
        asked = ToolCall(name, arguments, vendor_id)
        asked = replace(asked, id=call.id if call else asker.new_call(asked))
        if not (call and call.event.model_call_id) and (denial := self._denial(asked)):
            return self._ruled(asked.id, denial, asking.DENIED)
        lost = next((one for one in self._lost if one.is_like(name, arguments)), None)
        if (earlier := doubt or lost) and not self._recorder.is_repeatable(name):
            if lost and _can_answer(lost, arguments) and not (doubt and doubt is call):
                return self._recovered(asked.id, lost)
            return self._in_doubt(asker, asked, call, earlier)
        return GateDecision(asked.id, self._intents(asked, call), settles=doubt)

    def passed(self, decision: GateDecision) -> None:
        """Call it once the decision is stored. An answer lets only one call through."""
        for calls in (self._doubts, self._lost):
            if decision.settles in calls:
                calls.remove(decision.settles)

    def unmade(self, new_messages: Sequence[Message], under_way: set[str]) -> list[e.RunEvent]:
        """The outcomes of the calls for which a request has results, though no tool gave one."""
        events: list[e.RunEvent] = []
        for one in [one for one in new_messages if isinstance(one, ToolResult)]:
            call = self._past.by_vendor_id.get(one.call.vendor_id)
            if not call or call.tries or call.is_settled or call.id in under_way:
                continue
            if self._is_of_another_branch(call):
                continue
            if one.is_error:
                events.append(e.ToolFailed(call.id, e.Failure("error", one.text)))
            elif call.has_started:  # Its tool left the result to the application.
                events.append(e.ToolReturned(call.id, one.text))
            else:
                events.append(
                    e.ToolIntervened(call.id, "before", "framework", "replace", value=one.text)
                )
        return events

    def _is_of_another_branch(self, call: PastToolCall) -> bool:
        """Whether a result with its id may be that of a call which waited beside it."""
        waited = [self._past.tools.get(one.pending.call_id or "") for one in self._past.awaited]
        return sum(one.asked.vendor_id == call.asked.vendor_id for one in waited if one) > 1

    def _is_own(self, call: PastToolCall) -> bool:
        return self._past.tools.get(call.id) is call

    def _doubt_about(
        self, call: PastToolCall | None, name: str, arguments: str
    ) -> PastToolCall | None:
        if call and call.has_returned and not call.tries[-1].is_whole:
            return call  # The redaction policy dropped its result, so that cannot be given.
        alike = (one for one in self._doubts if one is call or one.is_like(name, arguments))
        return next(alike, None)

    def _in_doubt(
        self, asker: Asker, asked: ToolCall, call: PastToolCall | None, doubt: PastToolCall
    ) -> GateDecision:
        """The question is about the call in doubt, or about this one if that is another run's."""
        subject = doubt if self._is_own(doubt) else call
        subject_id = subject.id if subject else asked.id
        question = (subject and subject.doubt) or asker.ask_about(replace(asked, id=subject_id))
        if question.answer is None:
            return GateDecision(asked.id, doubt=question)
        if isinstance(question.answer, Approve):
            decision = GateDecision(asked.id, self._intents(asked, call))
        else:
            decision = self._ruled(asked.id, question.answer, _NOT_REPEATED)
        replaced = e.Failure("error", f"Call {asked.id} took its place after a crash.")
        is_open = subject_id != asked.id and not doubt.has_returned
        ended = [e.ToolFailed(subject_id, replaced)] if is_open else []
        return decision._replace(events=[*ended, *decision.events], settles=doubt)

    def _recovered(self, id: str, lost: PastToolCall) -> GateDecision:
        last = lost.tries[-1]
        reason = "A call like it had returned before a crash, and its result is given again."
        note = e.ToolIntervened(id, "before", "recovery", "replace", reason=reason)
        kept = [] if not last.kept else self._recorder.kept(id, files.unsealed(last.kept.new))
        events = [note, *kept, e.ToolReturned(id, lost.result)]
        return GateDecision(id, events, last.given, settles=lost)

    def _ruled(self, id: str, ruling: Deny | Result, denied: str) -> GateDecision:
        events = asking.outcome_of(self._recorder, id, ruling, denied)
        if isinstance(ruling, Deny):
            return GateDecision(id, events, Substitute(ruling.why or denied, is_denial=True))
        return GateDecision(id, events, Substitute(ruling.value))

    def _intents(self, asked: ToolCall, call: PastToolCall | None) -> list[e.RunEvent]:
        """The start of a call, after any change that middleware has made to it."""
        id, name, arguments = asked.id, asked.name, asked.arguments
        again, once = bool(call and call.has_started), not self._recorder.is_repeatable(name)
        started = e.ToolStarted(id, name, again, once)
        if not call or call.is_like(name, arguments):
            return [started]
        target = "" if name == call.asked.name else name
        changed = e.ToolIntervened(id, "before", "framework", "fallback", target)
        return [replace(changed, arguments=arguments), started]

    def _recorded(self, call: PastToolCall, arguments: str | None) -> Substitute | None:
        if not (call.tries and (last := call.tries[-1]).is_whole):
            if isinstance(ruling := call.ruling, Deny):
                return Substitute(asking.DENIED, is_denial=True)
            return Substitute(ruling.value) if ruling else None
        failure = getattr(last.outcome, "error", None)
        if call.ruling or (failure and failure.kind == "denied"):
            return last.given
        is_earlier = call.invocation < self._past.invocation
        is_final = not failure or call.invocation in self._past.cut_short
        is_same = arguments is None or call.has_arguments(arguments)
        return last.given if is_earlier and is_final and is_same else None

    def _denial(self, asked: ToolCall) -> Deny | None:
        """That of the same call in the run that this one forks from."""
        for one in self._denied:
            if one.asked.vendor_id == asked.vendor_id and one.is_like(asked.name, asked.arguments):
                return one.ruling if isinstance(one.ruling, Deny) else None
        return None


def _can_answer(lost: PastToolCall, arguments: str) -> bool:
    """It cannot if the redaction policy dropped its result, or the arguments that it had."""
    return lost.tries[-1].is_whole and is_same_json(lost.arguments, arguments)
