"""A framework's questions as a run's pending items, and the answers that they get either way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from json import loads
from typing import Any

from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.errors import ContentDropped, Refused
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.runs.pending import Answer, Approve, Deny, Pending, Result, Watch
from eventstore.runs.state import Run, RunStatus, view
from eventstore.values.messages import ToolCall

from . import natives, past
from .past import Past
from .recorder import FrameworkRecorder
from .tracking import Asked, Question

DENIED = "The call was denied."


class Asker:
    """Works out the events of one commit that asks questions."""

    def __init__(
        self, recorder: FrameworkRecorder, past: Past, version: int, now: datetime
    ) -> None:
        self._recorder, self._past, self._version, self.now = recorder, past, version, now
        self._claimed: set[str] = set()
        self.events: list[e.RunEvent] = []

    def ask(self, question: Question) -> Asked:
        """The question on record. One that was asked before is not asked again."""
        call_id = self._call_id(question.call) if question.call else question.inside
        for known in reversed(self._past.questions.values()):
            is_own = not known.pending.watch and known.pending.kind == question.kind
            if is_own and (known.key, known.pending.call_id) == (question.key, call_id):
                return known
        recorder, call, kind = self._recorder, question.call, question.kind
        id = f"pause-{self._number}" if kind == "steering" else f"{call_id or 'run'}:{kind}"
        pending = Pending(
            f"{id}-{self._number}" if id in self._past.questions or id in self._claimed else id,
            kind,
            recorder.text(question.reason),
            call_id,
            call.name if call else None,
            recorder.plain(arguments_of(call)) if call else None,
            recorder.plain(question.payload),
            asked_at=self.now,
            refuses=question.refuses,
        )
        self._claimed.add(pending.id)
        self.events.append(e.InputRequested(pending, question.key))
        return Asked(pending, question.key)

    def ask_about(self, call: ToolCall) -> Asked:
        """Ask whether to make a call that may have been made before a crash."""
        pending = Pending(
            f"{call.id}:uncertain-{self._number}",
            "uncertain",
            f"A call of {call.name} was cut short, and may have had its effect.",
            call.id,
            call.name,
            arguments_of(call),
            asked_at=self.now,
        )
        self.events.append(e.InputRequested(pending))
        return Asked(pending, "")

    def mirror(self, asked: Asked, child: Run, call_id: str | None) -> Asked:
        """A question of a run below, so that it can be answered here."""
        id = asked.pending.id if asked.pending.watch else f"{child.id}/{asked.pending.id}"
        watch = Watch(child.stream, child.version, wakes_on="end")
        pending = replace(asked.pending, id=id, call_id=call_id, watch=watch)
        return Asked(pending, asked.key, asked.answer)

    def pause(self, run: Run, awaited: Sequence[Asked]) -> None:
        """Pause for these. If all have their answers already, the run is queued at once."""
        ids = tuple(dict.fromkeys([one.pending.id for one in awaited]))
        for one in awaited:
            if one.pending.watch and not one.answer:
                self.events.append(e.InputRequested(one.pending, one.key))
        stale = [one.id for one in run.pending if one.id not in ids]
        self.events += [e.RunWoken(id, self.now) for id in stale]
        self.events.append(e.RunPaused(self.now, awaits=ids))
        is_asking = any(isinstance(one, e.InputRequested) for one in self.events)
        if not is_asking and len(stale) == len(run.pending):
            self.events.append(e.RunWoken("", self.now))

    def new_call(self, call: ToolCall) -> str:
        """Record a call that no reply of this run has."""
        id, arguments = f"t{self._number}", self._recorder.text(call.arguments)
        self.events.append(e.ToolCallComplete("", id, call.name, arguments, call.vendor_id))
        return id

    @property
    def _number(self) -> int:
        """The version of the next event, which no other has."""
        return self._version + len(self.events) + 1

    def _call_id(self, call: ToolCall) -> str | None:
        if call.vendor_id:
            known = self._past.call_for(call.vendor_id, call.name, call.arguments)
            return known.id if known else self.new_call(call)
        for one in list(self._past.tools.values()):
            is_open = not (
                one.has_started or one.tries or one.is_settled or one.id in self._claimed
            )
            if is_open and one.asked.name == call.name and one.has_arguments(call.arguments):
                self._claimed.add(one.id)
                return one.id
        return None


def arguments_of(call: ToolCall) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(arguments := loads(call.arguments or "{}"), dict):
            return arguments
    return {"input": call.arguments}


def storable(recorder: FrameworkRecorder, answer: Answer) -> Answer:
    if isinstance(answer, Result):
        return Result(recorder.plain(answer.value))
    if isinstance(answer, Approve):
        return replace(answer, arguments=recorder.plain(answer.arguments))
    return answer


def new_answers(
    recorder: FrameworkRecorder, run_id: str, awaited: Sequence[Asked], given: Mapping[str, Answer]
) -> Iterator[tuple[Asked, Answer]]:
    """Of the answers that came through the framework, those that are not on record yet.

    A first answer stands. But a denial overrules any other, and an `interrupt` that was not denied
    may get another value, as after the application found fault with the first.
    """
    for asked in awaited:
        if asked.key not in given:
            continue
        old, new = asked.answer, storable(recorder, given[asked.key])
        if old and _agrees(old, new, asked.is_dropped):
            continue
        is_open = not (asked.pending.tool or isinstance(old, Deny))
        if old and not (is_open or isinstance(new, Deny)):
            raise Refused(
                f"{asked.pending.id!r} of run {run_id!r} has another answer already, and that "
                "stands. Resume with the answers on record."
            )
        yield asked, new


def _agrees(old: Answer, new: Answer, is_dropped: bool) -> bool:
    if isinstance(old, Approve) and isinstance(new, Approve) and not is_dropped:
        return old.arguments == new.arguments
    return type(old) is type(new) and (is_dropped or isinstance(old, Deny) or old == new)


def outcome_of(
    recorder: FrameworkRecorder, call_id: str, ruling: Deny | Result, denied: str = DENIED
) -> list[e.RunEvent]:
    """The events of a call that a person has denied, or has given a result for."""
    if isinstance(ruling, Deny):
        return [e.ToolFailed(call_id, e.Failure("denied", ruling.why or denied))]
    value = ruling.value
    kept = [] if isinstance(value, str) else recorder.kept(call_id, [natives.pack(value)])
    return [*kept, e.ToolReturned(call_id, recorder.text(value))]


async def answered(
    recorder: FrameworkRecorder, run_id: str, batch_of: Callable[[str], str] = str
) -> list[Asked]:
    """The questions that a run waits with and that have been answered, for resuming it.

    Those whose keys have the same `batch_of` can be given to the framework only together.
    """
    run = view(await reading.require(recorder.core, RUN, run_id))
    if run.driver != recorder.framework:
        raise Refused(f"Run {run_id!r} is not one that this adapter has paused.")
    if run.status is RunStatus.COMPLETED:
        raise Refused(f"Run {run_id!r} has completed, so there is nothing to resume.")
    awaited = (await past.read(recorder.core, run)).awaited
    unanswered = {batch_of(one.key) for one in awaited if one.key and not one.answer}
    found = [one for one in awaited if one.answer and batch_of(one.key) not in unanswered]
    if run.pending and not found:
        raise Refused(f"Run {run_id!r} has no answer yet for {run.pending[0].id!r}. Give one.")
    if dropped := [one.pending.id for one in found if one.is_dropped]:
        raise ContentDropped(
            f"The redaction policy dropped some of the answer to {dropped[0]!r}. "
            "Give it through the framework."
        )
    return found
