"""Whether a framework's tool call may be made, given what its run has done and been told.

A call that has a ruling or has finished is answered from the record. One that was in flight at a
crash is put to a person, and so is a new call of the same tool with the same arguments.
"""

from collections.abc import Sequence
from typing import NamedTuple

from eventstore.runs import events as e
from eventstore.runs.pending import Approve, Deny
from eventstore.values.messages import ToolCall, as_text

from . import asking
from .asking import Asker
from .past import Past, PastToolCall, is_same_json
from .recorder import FrameworkRecorder
from .tracking import Asked, Substitute

_NOT_REPEATED = "It was not made again after a crash, and may have had its effect."


class GateDecision(NamedTuple):
    """What becomes of a call. With neither `given` nor `doubt`, it is made."""

    id: str
    events: Sequence[e.RunEvent] = ()
    given: Substitute | None = None
    doubt: Asked | None = None
    settles: PastToolCall | None = None
    """The call in doubt that it stands for, if that has its answer."""


class ToolGate:
    def __init__(
        self, recorder: FrameworkRecorder, past: Past, inherited: Sequence[PastToolCall]
    ) -> None:
        self._recorder, self._past = recorder, past
        self._denied = [one for one in inherited if isinstance(one.ruling, Deny)]
        asked = [one.pending for one in past.questions.values() if one.pending.kind == "uncertain"]
        known = [(one.tool, as_text(one.arguments)) for one in asked]
        self._doubts = [one for one in past.tools.values() if one.doubt or one.in_doubt] + [
            one
            for one in inherited
            if (one.doubt or (one.in_doubt and not one.tries))
            and not any(
                name == one.asked.name and one.has_arguments(given) for name, given in known
            )
        ]

    def decide(
        self, asker: Asker, vendor_id: str, name: str, arguments: str | None
    ) -> GateDecision:
        """It changes nothing but `asker`, for its commit may be tried again."""
        past = self._past
        call = past.by_vendor_id.get(vendor_id) if vendor_id else None
        if call and (given := self._recorded(call, arguments)):
            return GateDecision(call.id, given=given)
        if (
            call
            and call.has_started
            and call.invocation == past.invocation
            and not _may_retry(call)
        ):
            call = None  # It is made a second time, as middleware may do.
        arguments = arguments if arguments is not None else call.arguments if call else ""
        doubt = next(
            (one for one in self._doubts if one is call or _is_like(one, name, arguments)), None
        )
        if call and call.tries and not call.tries[-1].is_whole and not _may_retry(call):
            doubt = call  # It has finished, but the redaction policy dropped its result.
        is_own = doubt is not None and past.tools.get(doubt.id) is doubt
        call = call or (doubt if is_own else None)
        id = call.id if call else asker.new_call(ToolCall(name, arguments, vendor_id))
        if not (call and call.asked.id.startswith("m")) and (
            denial := self._denial(vendor_id, name, arguments)
        ):
            failed = e.ToolFailed(id, e.Failure("denied", denial.why or asking.DENIED))
            return GateDecision(id, [failed], Substitute(failed.error.message, is_denial=True))

        events: list[e.RunEvent] = []
        if doubt and not self._recorder.is_repeatable(name):
            holder = doubt if is_own else call
            asked = (holder and holder.doubt) or asker.ask_about(
                holder.id if holder else id, name, arguments
            )
            if asked.answer is None:
                return GateDecision(id, doubt=asked)
            if holder and holder.id != id:
                events.append(
                    e.ToolFailed(
                        holder.id, e.Failure("error", f"Call {id} took its place after a crash.")
                    )
                )
            if not isinstance(ruling := asked.answer, Approve):
                events += asking.outcome_of(self._recorder, id, ruling, _NOT_REPEATED)
                given = (
                    Substitute(ruling.why or _NOT_REPEATED, True)
                    if isinstance(ruling, Deny)
                    else Substitute(ruling.value)
                )
                return GateDecision(id, events, given, settles=doubt)
        if call and not _is_as_expected(call, name, arguments):
            target = "" if name == call.asked.name else name
            events.append(
                e.ToolIntervened(id, "before", "framework", "fallback", target, arguments=arguments)
            )
        again, once = bool(call and call.has_started), not self._recorder.is_repeatable(name)
        return GateDecision(id, [*events, e.ToolStarted(id, name, again, once)], settles=doubt)

    def passed(self, decision: GateDecision) -> None:
        """Call it once the decision is stored. An answer lets only one call through."""
        if decision.settles in self._doubts:
            self._doubts.remove(decision.settles)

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

    def _denial(self, vendor_id: str, name: str, arguments: str) -> Deny | None:
        """That of the same call in the run that this one forks from."""
        for one in self._denied:
            if one.asked.vendor_id == vendor_id and _is_like(one, name, arguments):
                return one.ruling if isinstance(one.ruling, Deny) else None
        return None


def _may_retry(call: PastToolCall) -> bool:
    """Whether its last try failed, or stopped to ask."""
    return isinstance(call.tries[-1].outcome, e.ToolFailed) if call.tries else True


def _is_like(call: PastToolCall, name: str, arguments: str) -> bool:
    return call.asked.name == name and call.has_arguments(arguments)


def _is_as_expected(call: PastToolCall, name: str, arguments: str) -> bool:
    expected = call.arguments if call.edit is None else as_text(call.edit)
    return name == call.asked.name and (
        is_same_json(expected, arguments) or call.has_arguments(arguments)
    )
