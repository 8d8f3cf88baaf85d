"""A framework's live run as one of ours. The framework drives, and each step is one commit."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import datetime
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from eventstore.budgets.amounts import Amount
from eventstore.budgets.api import BudgetExceeded
from eventstore.budgets.events import Block
from eventstore.budgets.ledger import Ledger, streams
from eventstore.budgets.lines import PlaceInLine
from eventstore.entities import optimistic, reading
from eventstore.entities.core import Unit
from eventstore.errors import Conflict
from eventstore.execution.executor import EAGER_SIZE, Work, leave_loop
from eventstore.harness.agents.channels import with_ids
from eventstore.harness.failures import describe
from eventstore.runs import control, ending, metering, spans
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.runs.pending import Answer, Deny
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.store import Head
from eventstore.values import clock
from eventstore.values.codec import dumps
from eventstore.values.messages import Reply

from ..catalog.prices import is_loaded, load_catalog
from . import asking, leases, natives, opening, past
from .asking import Asker
from .billing import Allowance, Bill
from .gating import GateDecision, ToolGate
from .opening import BY_ITS_CALLER, TakenRun
from .past import HISTORY, PastModelCall
from .recorder import FrameworkRecorder, storable_messages
from .tracking import (
    Asked,
    CallInDoubt,
    FrameworkCall,
    ModelTurn,
    OutgoingRequest,
    Question,
    RunStopped,
    ToolTurn,
    Tracker,
    Waiting,
    caller,
)
from .wire import Reported

T = TypeVar("T")
Decision = Callable[[Run, Asker, Ledger | None], T]
"""It adds a commit's events to the asker's. It may be called again, so it does nothing else."""

_SHORTEST_WAIT, _LONGEST_WAIT = 0.02, 1.0
# How long a call waits for others' holds. Not for ever, for it may have a thread that they need.
_HOLD_WAIT_SECONDS = 60


def track(recorder: FrameworkRecorder, invocation: FrameworkCall) -> Tracker:
    """The tracker of an invocation, below the calling run if that is of the same journal."""
    if (above := caller()) and above.tracker.serves(recorder):
        return above.tracker.below(invocation, above.turn, recorder)
    return Recording(recorder, invocation)


class Recording(Tracker):
    """Records one invocation of a framework, and holds its calls against the budgets."""

    run: Run
    """As of its latest commit."""
    _draft: RunDraft
    """The same. The next commit guesses that the run has not moved since."""
    _opened: TakenRun
    _gate: ToolGate

    def __init__(
        self,
        recorder: FrameworkRecorder,
        invocation: FrameworkCall,
        parent: "Recording | None" = None,
        turn: ToolTurn | None = None,
    ) -> None:
        self.recorder = recorder
        self._core, self._invocation = recorder.core, invocation
        self._parent, self._turn = parent, turn
        self.depth = parent.depth + 1 if parent else 0
        self.subjects = [*(parent.subjects if parent else ()), *recorder.subjects]
        self._has_started = self._has_ended = False
        self._starting, self._folding = threading.Lock(), threading.Lock()
        self._id = ""
        self._children: list[Recording] = []
        self._child_ids: dict[str, Recording] = {}
        self._models: dict[ModelTurn, Bill] = {}
        self._tools: set[ToolTurn] = set()
        self._setup: tuple[int, bytes] | None = None
        """The latest model call's number and its setup, as JSON, in which 1 is not true."""
        self._repeats: list[PastModelCall] = []
        """The model calls whose replies may not have reached the framework's state."""
        self._awaited: list[Asked] = []
        self._refusal: BudgetExceeded | None = None
        """A budget has stopped the run, whatever the application made of that."""

    def call(self, work: Work[T]) -> T:
        return self.recorder.bridge.call(work)

    async def acall(self, work: Work[T]) -> T:
        done = self._core.executor.begin_on_loop(work)
        return done[0] if done else await self.recorder.bridge.acall(work)

    async def whole(self, work: Work[T]) -> T:
        done = self._core.executor.begin_on_loop(work)
        return done[0] if done else await self.recorder.bridge.whole(work)

    @property
    def has_ended(self) -> bool:
        return self._has_ended

    def serves(self, recorder: FrameworkRecorder) -> bool:
        return recorder.core.store is self._core.store and recorder.core.tenant == self._core.tenant

    def below(
        self,
        invocation: FrameworkCall,
        turn: ToolTurn | None,
        recorder: FrameworkRecorder | None = None,
    ) -> "Recording":
        self._children.append(child := Recording(recorder or self.recorder, invocation, self, turn))
        return child

    async def start(self) -> None:
        """Steps may come side by side. If each took the run, one would fence the other out."""
        while not self._has_started:
            if not self._starting.acquire(blocking=False):
                await self._core.executor.sleep(_SHORTEST_WAIT / 10)
                continue
            try:
                if not self._has_started:
                    await self._start()
            finally:
                self._starting.release()

    async def _start(self) -> None:
        await leave_loop()
        if self._core.executor.is_async:
            await load_catalog()
        if self._parent:
            opened = await self._parent._open_child(self)
        else:
            opened = await opening.open_root(self.recorder, self._invocation)
        self._opened, earlier = opened, opened.past
        self._note(opened.draft)
        self._gate = ToolGate(self.recorder, opened)
        self._repeats = [
            one
            for one in earlier.models.values()
            if one.kept and one.invocation in earlier.cut_short
        ]
        if last := earlier.models.get(f"m{self.run.model_calls}"):
            self._setup = self.run.model_calls, dumps(last.setup.setup)
        self._has_started = True
        leases.keep(self, self._core, self.run)
        if (resumption := self._invocation.resumption) and earlier.invocation == 1:
            for question, answer in resumption.decisions:
                await self.decided(question, answer)
        await self._apply_rulings()

    async def keep_history(self, items: Sequence[Any]) -> None:
        await self.start()
        if self._opened.past.invocation > 1 and not self._opened.starts_over:
            return
        await leave_loop()
        new, found = self._opened.history.spans(spans.keys_of(items), self.run.id, len(items))
        await self._add(self.recorder.kept(HISTORY, [items[at] for at in new], found))

    # Model calls.

    async def begin_model(self, request: OutgoingRequest) -> ModelTurn:
        await self.start()
        keys = spans.keys_of(messages := request.messages)
        if repeat := self._repeat_of(request, keys):
            return ModelTurn(repeat.given)
        replies = (at for at in reversed(range(len(keys))) if isinstance(messages[at], Reply))
        first_new = next(replies, -1) + 1
        new, found = self._opened.messages.spans(keys, self.run.id, first_new)
        if not is_loaded() or sum([len(keys[at]) for at in new]) > EAGER_SIZE:
            await leave_loop()
        bill = Bill(self.recorder.tariff(request.setup.model), request, keys)
        stored = storable_messages([messages[at] for at in new], self._core.redactor)
        under_way = {turn.id for turn in list(self._tools)}
        unmade = self._gate.unmade(stored[sum([at < first_new for at in new]) :], under_way)

        def admit(run: Run, asker: Asker, ledger: Ledger | None) -> tuple[int, Allowance] | Block:
            number = run.model_calls + 1
            id = f"m{number}"
            hold = bill.reserve(ledger, metering.hold_id(run.id, id)) if ledger else Allowance()
            if isinstance(hold, Block):
                return hold
            asker.events += unmade
            if self._setup != (number - 1, bill.setup):
                asker.events.append(e.SetupChanged(request.setup))
            asker.events.append(e.MessagesSent(id, stored, tuple(found), request.place))
            forecast = replace(bill.forecast, max_output_tokens=hold.cap or request.limit)
            asker.events.append(e.ModelRequested(id, forecast))
            return number, hold

        number, hold = await self._begin(admit)
        self._setup = number, bill.setup
        self._opened.messages.add((self.run.id, f"m{number}"), keys)
        if self._refusal and self._refusal.block.model:
            self._refusal = None  # The application has turned to a model that fits.
        self._models[turn := bill.begin(f"m{number}", hold)] = bill
        return turn

    async def model_replied(
        self, turn: ModelTurn, reply: Reply, original: Any, reported: Reported | None
    ) -> None:
        if not (turn.meter and (bill := self._models.pop(turn, None))):
            return
        id, kept = turn.meter.call_id, await self._kept(turn.meter.call_id, original)
        [stored] = storable_messages([reply], self._core.redactor)
        assert isinstance(stored, Reply)
        outcome, cut_off = bill.replied(turn, reply := with_ids(stored, id), reported)
        if cut_off:
            await self._add([outcome])
            raise self._refuse(cut_off)
        calls = [
            e.ToolCallComplete(id, one.id, one.name, one.arguments) for one in reply.tool_calls
        ]
        await self._add([*kept, outcome, *calls])

    async def model_failed(self, turn: ModelTurn, error: BaseException | None) -> None:
        if not (turn.meter and (bill := self._models.pop(turn, None))):
            return
        outcome, cut_off = bill.failed(turn, error)
        can_recur = isinstance(error, Exception) and not cut_off
        await self._add(
            [*(await self._kept(turn.meter.call_id, error) if can_recur else ()), outcome]
        )
        if cut_off:
            raise self._refuse(cut_off) from error

    def _repeat_of(self, request: OutgoingRequest, keys: list[bytes]) -> PastModelCall | None:
        """The recorded call that a resumed invocation makes again, if it is one."""
        for one in self._repeats:
            sent = self._opened.requests.get(one.sent.call_id)
            if (one.sent.place, one.setup.setup, sent) == (request.place, request.setup, keys):
                self._repeats.remove(one)
                self._opened.past.replies_again(one)
                return one
        return None

    # Tool calls.

    async def begin_tool(self, vendor_id: str, name: str, arguments: Any) -> ToolTurn:
        await self.start()
        text = None if arguments is None else self.recorder.text(arguments)

        def admit(run: Run, asker: Asker, ledger: Ledger | None) -> GateDecision | Block:
            decision = self._gate.decide(asker, vendor_id, name, text)
            doubt, pending = decision.doubt, [one.id for one in run.pending]
            if doubt and doubt.pending.id in self._opened.past.questions.keys() - pending:
                asker.events.append(e.InputRequested(doubt.pending))  # An end has cleared it.
            is_counted = any(
                isinstance(one, e.ToolStarted) and one.counted for one in decision.events
            )
            if ledger and is_counted and (block := ledger.charge(Amount(tool_calls=1))):
                asker.events.clear()
                return block
            asker.events += decision.events
            return decision

        decision = await self._begin(admit)
        self._gate.passed(decision)
        if decision.doubt:
            self._awaited.append(decision.doubt)
            await self._let_tools_finish()
            raise CallInDoubt(self.run.id, decision.doubt.pending)
        turn = ToolTurn(decision.id, decision.given, self._opened.past.tools[decision.id].edit)
        if not turn.given:
            self._tools.add(turn)
        return turn

    async def _let_tools_finish(self) -> None:
        """An error makes a framework cancel the calls beside it, which would put those in doubt."""
        deadline = time.monotonic() + _HOLD_WAIT_SECONDS
        await self._core.executor.sleep(_SHORTEST_WAIT)  # They may be about to begin.
        while self._tools and time.monotonic() < deadline:
            await self._core.executor.sleep(_SHORTEST_WAIT)

    async def tool_ended(
        self, turn: ToolTurn, original: Any, shown: Any, failure: e.Failure | None = None
    ) -> None:
        if turn not in self._tools:
            return
        self._tools.discard(turn)
        error = original if isinstance(original, BaseException) else None
        await self._end_children(turn, error)
        if not (type(shown) is str and len(shown) < EAGER_SIZE):
            await leave_loop()
        text, is_cut = self.recorder.text(shown), failure and failure.kind == "interrupted"
        is_as_shown = not failure and type(original) is str and original == text
        kept = [] if is_as_shown or is_cut else await self._kept(turn.id, original)
        outcome = (
            e.ToolFailed(turn.id, replace(failure, message=self.recorder.text(failure.message)))
            if failure
            else e.ToolReturned(turn.id, text)
        )
        await self._add([*kept, outcome])

    async def tool_waits(self, turn: ToolTurn, questions: Sequence[Question] = ()) -> None:
        self._tools.discard(turn)
        for child in [one for one in self._children if one._turn is turn]:
            await child.end(Waiting(questions))

    async def decided(self, question: Question, answer: Answer) -> None:
        await self.start()
        call = self._opened.past.by_vendor_id.get(question.key)
        if isinstance(answer, Deny) and call and call.tries and call.tries[-1].is_final:
            return  # The framework calls it denied, but the record has how it ended.

        def decide(run: Run, asker: Asker, ledger: Ledger | None) -> None:
            if not (asked := asker.ask(question)).answer:
                given = asking.storable(self.recorder, answer)
                asker.events.append(
                    e.Answered(asked.pending.id, given, asker.now, self._core.actor)
                )

        await self._commit(decide)
        await self._apply_rulings()

    async def _apply_rulings(self) -> None:
        """No framework calls the tool of a call that was denied or answered for, so end it here."""
        events = [
            event
            for call in list(self._opened.past.tools.values())
            if call.ruling and not (call.tries and call.tries[-1].is_final)
            for event in asking.outcome_of(self.recorder, call.id, call.ruling)
        ]
        await self._add(events)

    # The end of an invocation.

    async def end(self, output: Any = None, error: BaseException | None = None) -> None:
        if self._parent and not self._has_started and self in self._parent._children:
            self._parent._children.remove(self)
        if self._has_ended or not self._has_started:
            return
        self._has_ended = True
        try:
            if is_in_doubt := isinstance(error, CallInDoubt):
                output, error = Waiting(()), None
            for model in list(self._models):
                await self.model_failed(model, error)
            reason = describe(error) if error else "The run ended before this call did."
            for turn in list(self._tools):
                await self.tool_ended(turn, error, None, e.Failure("interrupted", reason))
            await self._end_children(None, error)
            if isinstance(output, Waiting) and error is None:
                await self._pause(output, is_in_doubt)
            else:
                await self._finish(self.recorder.plain(output), error)
        finally:
            leases.drop(self)
        if (parent := self._parent) and not self.run.active:
            await parent._add(parent._opened.past.children.rest_of(self.run))

    async def _end_children(self, turn: ToolTurn | None, error: BaseException | None) -> None:
        """Those of a tool's turn, or else all. Without an error, they may go on by themselves."""
        for child in list(self._children) if error else ():
            if turn in (None, child._turn):
                await child.end(error=error)

    async def _pause(self, waiting: Waiting, is_repeated: bool) -> None:
        """An invocation that `is_repeated` will need again the answers that it began with."""
        earlier = self._opened.past.awaited

        def decide(run: Run, asker: Asker, ledger: Ledger | None) -> list[Asked]:
            if run.cancelling is not None:
                asker.events.append(e.RunCancelled(run.cancelling, asker.now))
                return []
            awaited = list(self._awaited)
            for child in [one for one in self._children if one._awaited]:
                call_id = child._turn.id if child._turn else None
                awaited += [asker.mirror(one, child.run, call_id) for one in child._awaited]
            below = {one.key: one for one in (*earlier, *awaited) if one.pending.watch}
            keys = {one.key for one in waiting.questions}
            awaited = [
                one for one in awaited if one.pending.kind == "uncertain" and one.key not in keys
            ]
            awaited += [below.get(one.key) or asker.ask(one) for one in waiting.questions]
            awaited += [one for one in earlier if is_repeated and one.pending.kind != "uncertain"]
            if waiting.labels:
                asker.events.append(e.Labelled(dict(waiting.labels)))
            asker.pause(run, awaited)
            return awaited

        self._awaited = await self._commit(decide) or []

    async def _finish(self, output: Any, error: BaseException | None) -> None:
        self._awaited = []
        # After a crash or a pause, only the record tells what is still to count.
        is_simple = self._opened.past.invocation == 1

        async def work(unit: Unit) -> RunDraft:
            draft = await control.lock(unit, self.run.id)
            if self._is_ours(run := draft.state):
                now = clock.to_time(await unit.transaction.now())
                last = _ending(run, output, error, self._refusal, now)
                if is_simple and not run.model_call_id:
                    draft.decide(last)
                else:
                    await ending.end(unit, draft, last)
            return draft

        self._note(await optimistic.change(self._core, work, self._heads))
        if self.run.status is RunStatus.COMPLETED:
            for one in self._opened.children.values():
                if one.active and one.id not in self._child_ids:  # Its call was not made again.
                    await control.stop_run(self._core, one.id, "Its parent has completed.", True)

    # Commits.

    async def _open_child(self, child: "Recording") -> TakenRun:
        """A child's id names the call that runs it, so a resumed call finds its child again."""
        await self.start()
        invocation, call_id = child._invocation, child._turn.id if child._turn else "run"
        for paused in self._children if invocation.resumption else ():
            if paused._awaited and paused._invocation.name == invocation.name:
                paused._awaited, child._id = [], paused.run.id
                break
        for number in count(1):
            id = child._id or f"{self.run.id}.{call_id}" + f".{number}" * (number > 1)
            earlier = self._opened.children.get(id)
            fits = not earlier or (
                earlier.agent == invocation.name and earlier.status is not RunStatus.COMPLETED
            )
            if child._id or (fits and self._child_ids.setdefault(id, child) is child):
                break
        if earlier or child._id:
            run = view(await reading.require(self._core, RUN, id))
            return await opening.resume(
                child.recorder, invocation, await past.read(self._core, run)
            )
        try:
            # A run below one of the same recorder shares that run's budget, and gets no other.
            has_budget = child.recorder is not self.recorder
            return await opening.start(child.recorder, invocation, id, self.run, has_budget)
        except Conflict:  # An earlier try has started it.
            return opening.just_started(await reading.require(self._core, RUN, id))

    async def _kept(self, call_id: str, value: Any) -> list[e.RunEvent]:
        if len(dumps(packed := natives.pack(value))) > EAGER_SIZE:
            await leave_loop()
        return self.recorder.kept(call_id, [packed])

    def _refuse(self, error: BudgetExceeded) -> BudgetExceeded:
        """Note that a budget has stopped this run, and those above it that it also covers."""
        run: Recording | None = self
        while run and error.block.account in run.run.accounts:
            run._refusal, run = error, run._parent
        return error

    async def _begin(self, admit: Decision[T | Block]) -> T:
        """Commit an intent, once the budgets have room for it."""

        def decide(run: Run, asker: Asker, ledger: Ledger | None) -> T | Block | None:
            return admit(run, asker, ledger) if run.cancelling is None else None

        answer = await self._commit(decide)
        if isinstance(answer, Block) and answer.busy:
            deadline = time.monotonic() + _HOLD_WAIT_SECONDS
            with closing(PlaceInLine(self._core)) as place:
                while isinstance(answer, Block) and answer.busy and time.monotonic() < deadline:
                    place.wait_for(answer)
                    await self._wait_for_room(place)
                    answer = await self._commit(decide)
        if isinstance(answer, Block):
            raise self._refuse(BudgetExceeded(answer))
        if answer is None:
            run = self.run
            why = run.error or run.cancelling or "It has ended, or another invocation has it."
            raise RunStopped(f"Run {run.id!r} may make no more calls. {why}")
        return answer

    async def _wait_for_room(self, place: PlaceInLine) -> None:
        """For a moment at most, for neither a cancel nor a hold that expires wakes the call."""
        until = time.monotonic() + _LONGEST_WAIT
        while await place.changes.wait(max(0, until - time.monotonic())):
            now = clock.to_time(await self._core.store.now())
            if await place.has_room(now) or time.monotonic() > until:
                return

    async def _add(self, events: Sequence[e.RunEvent]) -> None:
        """Commit outcomes. If the run was ended from outside, its calls were charged then."""
        is_charged = any(isinstance(one, e.ModelReplied | e.ModelFailed) for one in events)
        if events:
            await self._commit(lambda run, asker, _: asker.events.extend(events), is_charged)

    async def _commit(self, decide: Decision[T], has_ledger: bool = True) -> T | None:
        """It is None if the run is no longer ours. With no ledger, it leaves the budgets out."""
        core, seen, earlier = self._core, self._draft, self._opened.past
        accounts = seen.state.accounts if has_ledger else ()

        async def add(
            draft: RunDraft, now: datetime, ledger: Ledger | None = None
        ) -> tuple[RunDraft, T | None, list[e.RunEvent]]:
            if not self._is_ours(draft.state):
                return draft, None, []
            asker = Asker(self.recorder, earlier, draft.version, now)
            result = decide(draft.state, asker, ledger)
            draft.add(asker.events)
            for event in asker.events:
                if ledger and isinstance(event, e.ModelReplied | e.ModelFailed):
                    await metering.charge(ledger, draft.id, event)
            leases.extend(draft, now)
            return draft, result, asker.events

        async def with_budgets(unit: Unit) -> tuple[RunDraft, T | None, list[e.RunEvent]]:
            heads = await unit.heads(seen.stream, *streams(accounts))
            ledger = await Ledger.on(unit, accounts, heads, seen.id)
            return await add(control.existing(unit, seen.id, heads), ledger.now, ledger)

        draft, result, events = await (
            optimistic.change(core, with_budgets, self._heads)
            if accounts
            else optimistic.change_one(core, seen, add)
        )
        self._note(draft)
        with self._folding:  # A framework's threads may commit side by side.
            for event in events:
                earlier.add(event)
        return result

    def _note(self, draft: RunDraft) -> None:
        self.run, self._draft = view(draft), draft

    @property
    def _heads(self) -> list[Head]:
        return [self._draft.head] if self._draft.head else []

    def _is_ours(self, run: Run) -> bool:
        return run.status is RunStatus.RUNNING and run.fence == self._opened.run.fence


def _ending(
    run: Run,
    output: Any,
    error: BaseException | None,
    refusal: BudgetExceeded | None,
    now: datetime,
) -> ending.Ending:
    if error is None and refusal is None:
        return e.RunCompleted(output, now)
    if run.cancelling is not None:
        return e.RunCancelled(run.cancelling, now)
    if isinstance(error, asyncio.CancelledError | KeyboardInterrupt | GeneratorExit):
        return e.RunCancelled(BY_ITS_CALLER, now)
    if refusal or isinstance(error, BudgetExceeded):
        return e.RunFailed(e.Failure("budget", str(refusal or error)), now)
    assert error
    return e.RunFailed(e.Failure("error", describe(error)), now)
