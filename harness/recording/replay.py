"""Replay: today's loop runs again, and each event that it adds is compared with the record.

The record is split into lines: one for each tool call, and the line "" for all other events.
Within a line the order is fixed, and each decision is compared with the next event in it. So the
order in which parallel calls happened to finish does not matter.

After a difference the replay follows the record where it can, so that one change hides no other.
"""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NoReturn, TypeGuard, TypeVar

import msgspec

from eventstore.entities.core import Core
from eventstore.entities.draft import Draft
from eventstore.errors import Refused, UsageError
from eventstore.events import Event
from eventstore.records import Record
from eventstore.runs import conversations, threads
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.runs.history import history
from eventstore.runs.pending import Approve, Pending
from eventstore.runs.state import Run
from eventstore.store import Row

from .divergence import Divergence, Mask, is_same, of_setups, of_steps
from .log import Log

E = TypeVar("E", bound=e.RunEvent)

# Ends that came from outside the loop, which no replay can bring about.
_INTERRUPTIONS = ("seconds", "error", "budget", "tree_limit", threads.UNREADABLE)
# Questions that a crash or a change of code raised, and so no replay does.
_OUT_OF_BAND = ("uncertain", "mismatch")


class ReplayReport(msgspec.Struct, frozen=True):
    """Whether today's code does what a run did, and if not, where it differs.

    After a difference, a replay goes on with what was recorded, so one change does not hide
    another. A divergence has a `kind`, and some have a `subject`:

    - `instructions`, `model`, `settings`: that part of what the model is shown differs.
    - `tools`: a tool is new, gone, or has another schema or description. The subject is the tool,
      or none if only their order differs.
    - `context`: the context hook trims otherwise.
    - `approval`: a call of the tool that is the subject has gained or lost an approval, or asks for
      it in other words.
    - `state`: a graph's reducers make another value for the key that is the subject.
    - `route`: a graph goes elsewhere. The subject has the nodes that only one side goes to.
    - `step`: anything else, such as a limit or a middleware's verdict. The replay stops here, so
      this kind cannot be accepted. The subject is the tool, if there is one.

    What the journal's redaction would mask is masked in them, unless you pass `reveal=True`.
    """

    run_id: str
    model_calls: int
    tool_calls: int
    """These two count the calls that were replayed."""
    divergence: Divergence | None = None
    """The first of `divergences`."""
    divergences: tuple[Divergence, ...] = ()
    """Each way in which it differs, where that first shows."""
    accepted: tuple[Divergence, ...] = ()
    """The differences that `accept=` passed over."""

    @property
    def ok(self) -> bool:
        """Whether nothing differed, apart from what was accepted."""
        return self.divergence is None

    def __str__(self) -> str:
        if self.divergence:
            return f"Run {self.run_id} diverges. " + "\n".join(map(str, self.divergences))
        but = ", ".join(dict.fromkeys([one.name for one in self.accepted]))
        return (
            f"Run {self.run_id} replays as recorded{but and f', apart from {but}'} "
            f"(model calls: {self.model_calls}, tool calls: {self.tool_calls})."
        )


class EndOfReplay(BaseException):
    """The code diverged, or the record ran out. Users' `except Exception` does not catch it."""


class ReplayLog(Log):
    """A replay's log. It compares each event with the record, and writes nothing."""

    def __init__(self, core: Core, stored: Run, deps: object, reveal: bool) -> None:
        super().__init__(Draft(RUN, stored.tenant, stored.stream, None))
        self.core = core
        self.deps = deps
        self.stored = stored
        self.has_compared = False
        self.summarisers: list[Any] = []
        """The agents that the context hook named, whose own runs are below this one."""
        self.recorded_children: list[str] = []
        self.covered: set[str] = set()
        """The runs below that need no replay of their own."""
        self._mask: Mask = (lambda event: event) if reveal else core.redactor.masked
        self._divergences: dict[object, Divergence] = {}
        self._setups: dict[str, Record] = {}
        """What each model call was shown."""
        self._compared_setups: set[tuple[int, int]] = set()
        self._questions: set[str] = set()
        self._ran_out: set[str] = set()
        """The open tool calls whose record has ended."""
        self._lines: dict[str, deque[Record]] = {}
        self._unmatched = OrderedDict[int, str]()
        """The line of each event that is left, by version. A dict is slow to give its first."""
        self._recorded_answers: dict[str, tuple[int, e.Answered]] = {}
        self._handed_out: dict[int, e.RunEvent] = {}
        self._latest: e.RunEvent | None = None
        self._copied: set[int] = set()
        """The `id`s of the failures that a fork copied, and went on from."""
        self._retries: deque[tuple[int, e.RunRetried]] = deque()
        """Those that are still to come, each with its version."""
        self._stopping: set[str] = set()
        self.ruled: set[str] = set()
        """The calls whose last outcome a person gave, after a crash or a change of code."""

    def require_driver(self, driver: str) -> None:
        """Raise unless this framework drove the run, or with "" our own runtime."""
        run = self.stored
        if run.is_driven and not run.driver:
            raise Refused(
                f"Run {run.id!r} cannot be replayed: another framework drove it, and format 1 did "
                "not record what that sent."
            )
        if run.driver != driver:
            code = f"{run.driver} adapter's replay" if run.driver else "es.Agent or es.Graph"
            raise UsageError(f"Run {run.id!r} cannot be replayed with this code. Use its {code}.")

    async def load(self) -> None:
        core, stored = self.core, self.stored
        self.require_driver("")

        async def read() -> tuple[list[e.RunEvent], list[tuple[Record, e.RunEvent]]]:
            earlier = await conversations.before(core, stored, _events_of, to_audit=True)
            return earlier.events, await history(core, stored.stream, stored.version, "replayed")

        earlier, past = await core.executor.run(read())
        for event in earlier:
            self.transcript.add(event)
        if stored.forked_from:
            end = next(n for n, (_, one) in enumerate(past) if isinstance(one, e.RunReleased))
            self._copied = {id(one) for _, one in past[:end] if isinstance(one, e.ModelFailed)}
        self._retries += [
            (one.version, event) for one, event in past if type(event) is e.RunRetried
        ]
        retried = self._retries[-1][0] if self._retries else 0
        answered = {one.pending_id for _, one in past if type(one) is e.Answered}
        setup, asked = None, dict[str, Pending]()
        for record, event in past:
            if isinstance(event, e.ModelRequested) and setup:
                self._setups[event.model_call_id] = setup
            if isinstance(event, e.SetupChanged):
                setup = record
            elif isinstance(event, e.ChildEnded):
                self.recorded_children.append(event.run_id)
            elif isinstance(event, e.RunStarted):
                self._apply(event)
                self._apply(e.RunTaken(1, "replay"))
            elif isinstance(event, e.Steered):
                self.observe(event)  # Its text is held until the record says that it landed.
            elif isinstance(event, e.Answered):
                self._recorded_answers[event.pending_id] = record.version, event
                question = asked.get(event.pending_id)
                if question and not isinstance(event.answer, Approve):
                    self.ruled.add(question.subject)
            elif isinstance(event, e.InputRequested) and self._is_out_of_band(event):
                asked[event.pending.id] = event.pending
            elif isinstance(event, e.InputRequested) and event.pending.id in self._questions:
                pass  # It was asked again after a retry.
            elif type(event) is e.InputRequested and _was_withdrawn(event.pending, answered):
                pass
            elif isinstance(event, e.RunFailed) and record.version < retried:
                pass  # The code may have been mended before the retry, so it need not fail here.
            elif _is_compared(event) and not event.restarts(self._last(event.line)):
                self._lines.setdefault(event.line, deque()).append(record)
                self._unmatched[record.version] = event.line
                if _stops_after_a_call(event):
                    self._stopping.add(event.line)
                elif isinstance(event, e.InputRequested):
                    self._questions.add(event.pending.id)

    def report(self, accept: frozenset[str]) -> ReplayReport:
        """Call it at the end. It is a difference if some of the record was never reached."""
        has_stopped = any(one.kind == "step" for one in self._divergences.values())
        if self._unmatched and not has_stopped:
            first = self._lines[next(iter(self._unmatched.values()))][0]
            self.differ(first, e.RunPaused(first.time))
        found = self._divergences.values()
        accepted = tuple([one for one in found if one.kind in accept or one.name in accept])
        others = tuple([one for one in found if one not in accepted])
        calls = self.run.model_calls, self.run.tool_calls
        return ReplayReport(self.stored.id, *calls, next(iter(others), None), others, accepted)

    def differ(
        self,
        record: Record,
        today: Event,
        kind: str = "step",
        subject: str = "",
        recorded: Event | None = None,
    ) -> None:
        """Note a difference, unless the run has shown the like already.

        `recorded` is shown in place of the record's event, to leave out what does not differ.
        """
        name = f"{kind}:{subject}" if subject else kind
        if (name, record.event.__tag__, today.__tag__) not in self._divergences:
            found = of_steps(
                record.version, recorded or record.event, today, kind, subject, self._mask
            )
            self._divergences[found.cause] = found

    def differ_in_setup(self, record: Any, today: e.SetupChanged) -> None:
        """Note each part of what a model is shown that differs."""
        is_driven = bool(self.stored.driver)
        for found in of_setups(record.version, record.event, today, self._mask, is_driven):
            self._divergences.setdefault(found.cause, found)

    def add(self, event: e.RunEvent) -> None:
        if self._handed_out.pop(id(event), None) is None and _is_compared(event):
            is_last_turn = event.line and "" not in self._lines
            if (is_last_turn and self.has_run_out(event.line)) or self._is_new_approval(event):
                return
            self._compare(event)
        self._apply(event)

    async def commit(self, *intents: e.RunEvent) -> bool:
        if [intent for intent in intents if self._had_approval(intent)]:
            return False
        for intent in intents:
            self.add(intent)
        return True

    async def fail(self, failure: e.Failure) -> None:
        following = self.next_record("")
        was_retried = self._pass_retries(following.version if following else inf)
        if id(self._latest) in self._copied:
            self._copied.remove(id(self._latest))
        elif not was_retried:
            await super().fail(failure)

    async def may_go_on(self) -> bool:
        """Apply each recorded answer once all the events before it have been replayed."""
        if self._retries:
            self._pass_retries(next(iter(self._unmatched), inf))
        if self.run.pending:
            self._answer(next(iter(self._unmatched), inf))
            if self.winding_down:
                self._answer(inf)
        return await super().may_go_on()

    async def pause(self) -> None:
        if not self._answer(inf):
            await super().pause()

    def is_waiting(self, call_id: str) -> bool:
        """Also hold back a call after which middleware stopped the run, until its siblings end.

        A sibling with no more recorded events is held back too, as the stop came before its turn.
        """
        if call_id in self._ran_out:
            return True
        open_ids = {call.id for call in self.transcript.open_calls} if self._stopping else set()
        if not open_ids.isdisjoint(self._stopping):
            others = open_ids.intersection(self._lines) - self._stopping
            if call_id not in (others or self._stopping):
                return True
        return super().is_waiting(call_id)

    def has_run_out(self, call_id: str) -> bool:
        """Whether the record ends in this call. It then waits, while its siblings are replayed."""
        if call_id not in self._lines:
            self._ran_out.add(call_id)
        return call_id in self._ran_out

    def next_record(self, line: str) -> Record | None:
        return self._lines[line][0] if line in self._lines else None

    def peek(self, line: str) -> Any:
        return self._lines[line][0].event if line in self._lines else None

    def take(self, line: str, *kinds: type[E]) -> E | None:
        """Pop the line's next event if it is of these kinds. `add` will not compare it again."""
        if not isinstance(event := self.peek(line), kinds):
            return None
        self._pop(line)
        self._handed_out[id(event)] = event
        return event

    def upcoming(self, line: str) -> Iterator[Any]:
        return (record.event for record in self._lines.get(line, ()))

    def _compare(self, event: e.RunEvent) -> None:
        line = event.line
        if not line or line not in self._lines:
            # The run's own line follows all calls, so what is left of those comes first.
            line = next(iter(self._unmatched.values()), line)
        if line not in self._lines:
            raise EndOfReplay
        record, self.has_compared = self._pop(line), True
        if not is_same(record.event, event):
            was = record.event
            if not (
                _is_approval(was) and _is_approval(event) and was.pending.id == event.pending.id
            ):
                self._stop(record, event)
            self.differ(record, event, "approval", self._tool_of(line))
        elif isinstance(event, e.ModelRequested):
            self._compare_setups(self._setups[event.model_call_id], self.transcript.setup)

    def _compare_setups(self, record: Any, today: Any) -> None:
        if (pair := (record.version, id(today))) not in self._compared_setups:
            self._compared_setups.add(pair)
            self.differ_in_setup(record, today)

    def _stop(self, record: Record, today: e.RunEvent) -> NoReturn:
        self.differ(record, today, "step", self._tool_of(today.line))
        raise EndOfReplay

    def _is_new_approval(self, event: e.RunEvent) -> bool:
        """If only today's code asks, note that and say yes, for the recorded call went ahead."""
        if not _is_approval(event) or event.pending.id in self._questions:
            return False
        if not (record := self.next_record(event.line)):
            return False
        self.differ(record, event, "approval", self._tool_of(event.line))
        self._apply(event)
        self._apply(e.Answered(event.pending.id, Approve(), record.time))
        return True

    def _had_approval(self, intent: e.RunEvent) -> bool:
        """If only the record asks before this call, note that, and wait for the recorded answer."""
        if not (intent.line and _is_approval(asked := self.peek(intent.line))):
            return False
        self.differ(self._pop(intent.line), intent, "approval", self._tool_of(intent.line))
        self._apply(asked)
        return True

    def _tool_of(self, line: str) -> str:
        return next((call.name for call in self.transcript.open_calls if call.id == line), "")

    def _answer(self, before: float) -> bool:
        """Give the open questions the answers that were recorded before a version, if any."""
        recorded = filter(None, [self._recorded_answers.get(one.id) for one in self.run.pending])
        answers = [answer for version, answer in recorded if version < before]
        for answer in answers:
            self._apply(answer)
        return bool(answers)

    def _pass_retries(self, before: float) -> bool:
        """Take in the retries that were recorded before a version, if there are any."""
        count = len(self._retries)
        while self._retries and self._retries[0][0] < before:
            self.observe(self._retries.popleft()[1])
        return len(self._retries) < count

    def _is_out_of_band(self, asked: e.InputRequested) -> bool:
        """A call that has begun is put up for approval again only by a fork or a deploy."""
        has_begun = isinstance(self._last(asked.line), e.ToolStarted)
        return asked.pending.kind in _OUT_OF_BAND or (has_begun and asked.pending.gates_call)

    def _last(self, line: str) -> object:
        return self._lines[line][-1].event if line in self._lines else None

    def _pop(self, line: str) -> Record:
        record = self._lines[line].popleft()
        if not line:
            self._pass_retries(record.version)
        del self._unmatched[record.version]
        if not self._lines[line]:
            del self._lines[line]
        return record

    def _apply(self, event: e.RunEvent) -> None:
        self._latest = event
        self.draft.state = RUN.evolve(self.draft.state, event)
        self.observe(event)


def _is_approval(event: object) -> TypeGuard[e.InputRequested]:
    return isinstance(event, e.InputRequested) and event.pending.kind == "approval"


def _was_withdrawn(question: Pending, answered: set[str]) -> bool:
    """Whether only another version of the code asked it, to no effect."""
    return question.outdated and question.id not in answered


def _stops_after_a_call(event: e.RunEvent) -> bool:
    match event:
        case e.ToolIntervened(stage="after", outcome="stop" | "goto"):
            return True
    return False


def _is_compared(event: e.RunEvent) -> bool:
    """Whether a replay reproduces it. Leases, deltas and other writers' events are skipped."""
    if isinstance(event, e.InputRequested):
        is_own = event.pending.watch is None
        return is_own and event.pending.kind in ("approval", "review", "interrupt")
    if isinstance(event, e.RunFailed):
        return event.error.kind not in _INTERRUPTIONS
    is_step = isinstance(event, e.Step | e.RunCompleted)
    return is_step and not isinstance(event, e.Delta | e.ChildEnded | e.SetupChanged)


async def _events_of(core: Core, run: Run, at_hand: Sequence[Row]) -> list[e.RunEvent]:
    """Those of an earlier run. To exclude it from its thread would not help a replay."""
    return [event for _, event in await history(core, run.stream, run.version, "replayed", at_hand)]
