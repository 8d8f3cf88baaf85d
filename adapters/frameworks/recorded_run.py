"""A run that a framework drives. It has an owner but no lease, so no worker ever claims it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, TypeVar
from weakref import WeakValueDictionary

from msgspec.structs import replace

from eventstore import clock, reading
from eventstore.budgets.amounts import Budget
from eventstore.budgets.api import BudgetExceeded
from eventstore.budgets.events import Block
from eventstore.budgets.ledger import Ledger
from eventstore.core import Core, Unit
from eventstore.driving import pause
from eventstore.entity import SUBJECT
from eventstore.errors import Conflict, InvalidValue, NotFound, Refused, UsageError
from eventstore.harness.running.session import describe
from eventstore.harness.tools.exposure import patterns
from eventstore.journal import AnyJournal, core_of
from eventstore.runs import events as e
from eventstore.runs import starting
from eventstore.runs.access import Access
from eventstore.runs.api import new_id
from eventstore.runs.fold import RUN
from eventstore.runs.state import Run, RunDraft, RunStatus
from eventstore.usage import Cost, Price, Usage

from ..catalog.prices import cost_of, list_price
from . import abandoned, describing

T = TypeVar("T")

_BUSY_SECONDS = 0.05
_PATIENCE_SECONDS = 60  # For others' holds. A call that waits may take a thread that they need.
_ACCESS = Access(steering=("cancel", "set_metadata"), max_depth=50)  # The framework sets limits.

_recorders = WeakValueDictionary[Hashable, Any]()


class Options(TypedDict, total=False):
    budget: Budget | None
    """For each run."""
    budgets: Sequence[str]
    prices: Mapping[str, Price]
    """By "vendor:name" or by name, in place of the catalog's."""
    labels: Mapping[str, str]
    subject: str | None


class RunStopped(Refused):
    """The run was cancelled, killed or erased from outside, so it may make no more calls."""


class RecordedTwice(UsageError):
    def __init__(self) -> None:
        super().__init__(
            "Two recorders of one journal are on this invocation, and each would count every "
            "call. Keep one, and give it the options of both."
        )


class Recordings:
    """What the runs of one adapter share."""

    def __init__(self, journal: AnyJournal, framework: str, options: Options) -> None:
        if core_of(journal).traits.joined:
            raise UsageError(
                "A run cannot be recorded inside `within`, where a rollback would undo what it "
                "has spent. Pass the journal itself."
            )
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise UsageError(f"There is no option {min(unknown)!r}. Try {known}.")
        self.core: Core = replace(journal.core, all_tenants=False)
        self.budget = options.get("budget")
        self.budgets = patterns("budgets", options.get("budgets", ()))
        self.labels = {**options.get("labels", {}), "framework": framework, **abandoned.RECORDED}
        if (subject := options.get("subject")) is not None:
            self.labels[SUBJECT] = subject
        self._prices = options.get("prices", {})
        if not all(isinstance(price, Price) for price in self._prices.values()):
            raise InvalidValue('Give prices as {"name": es.Price(input="2", output="8")}.')

    def claim(self, invocation: Hashable, recorder: T) -> T:
        """The first recorder of this journal to ask for it, until that one lets go."""
        first: T = _recorders.setdefault(self._key(invocation), recorder)
        return first

    def let_go(self, invocation: Hashable) -> None:
        _recorders.pop(self._key(invocation), None)

    def _key(self, invocation: Hashable) -> Hashable:
        return id(self.core.store), self.core.tenant, invocation

    def cost(self, model: str, usage: Usage) -> Cost | None:
        price = self._prices.get(model) or self._prices.get(model.partition(":")[2])
        try:
            return cost_of(model, usage, price)
        except NotFound:
            return None


class RecordedRun:
    """Its start, its commits and its end."""

    def __init__(
        self,
        shared: Recordings,
        name: str,
        input: Any,
        thread_id: str | None = None,
        parent: "RecordedRun | None" = None,
    ) -> None:
        self.shared = shared
        self.id = new_id()
        self.run: Run | None = None
        self._parent = parent
        self._first = e.RunStarted(
            self.id,
            name,
            describing.plain(input),
            clock.utcnow(),
            root_id=self.id,
            parent_id=parent.id if parent else None,
            thread_id=thread_id,
            labels=shared.labels,
            access=_ACCESS,
        )

    async def start(self) -> Run:
        """If this is not called, the first step does it."""
        if self.run:
            return self.run
        shared, core = self.shared, self.shared.core
        if self._parent:
            await self._parent.start()
        else:
            await abandoned.end_the_dead(core)
        if not core.traits.blocking:
            await list_price("", "", Usage())  # So that the catalog loads off the event loop.
        budget = None if self._parent and self._parent.shared is shared else shared.budget
        plan = starting.Start(self._first, budget, budgets=shared.budgets)

        async def work(unit: Unit) -> Run:
            draft = await starting.start(unit, plan)
            draft.decide(e.RunTaken(1, abandoned.this_process()))
            return draft.state

        try:
            self.run = await core.change(work)
        except Conflict:  # A step beside this one has started it.
            self.run = (await reading.require(core, RUN, self.id)).state
        return self.run

    async def _finish(self, output: Any, error: BaseException | None) -> None:
        async def finish(draft: RunDraft, books: Ledger) -> None:
            await abandoned.settle_holds(books)
            if draft.state.active:
                draft.decide(_ending(draft.state, output, error, books.now))

        await self._step(finish)
        if self._parent and self.run:
            await self._parent._report([e.ChildEnded(self.id, self.run.usage, self.run.cost)])

    async def _begin(self, admit: Callable[[RunDraft, Ledger], T | Block]) -> T:
        """Commit an intent, once the budgets have room for it."""

        async def work(draft: RunDraft, books: Ledger) -> T | Block:
            run = draft.state
            if run.status is not RunStatus.RUNNING or run.cancelling is not None:
                why = run.error or run.cancelling or "It has ended."
                raise RunStopped(f"Run {run.id!r} may make no more calls. {why}")
            return admit(draft, books)

        deadline = time.monotonic() + _PATIENCE_SECONDS
        while isinstance(answer := await self._step(work), Block):
            if not answer.busy or time.monotonic() > deadline:
                raise BudgetExceeded(answer)
            await pause(_BUSY_SECONDS, self.shared.core.traits)
        return answer

    async def _report(
        self,
        events: Sequence[e.Step],
        charge: Callable[[Ledger], Awaitable[object]] | None = None,
    ) -> None:
        """Commit outcomes. What was used is owed even if the run has been ended from outside."""

        async def work(draft: RunDraft, books: Ledger) -> None:
            if charge:
                await charge(books)
            if draft.state.active:
                draft.add(events)

        await self._step(work)

    async def _step(self, decide: Callable[[RunDraft, Ledger], Awaitable[T]]) -> T:
        accounts = (await self.start()).accounts

        async def work(unit: Unit) -> tuple[T, Run]:
            draft, books = await abandoned.lock(unit, self.id, accounts)
            return await decide(draft, books), draft.state

        result, self.run = await self.shared.core.change(work)
        return result


def _ending(run: Run, output: Any, error: BaseException | None, now: datetime) -> e.RunEvent:
    if error is None:
        return e.RunCompleted(describing.plain(output), now)
    if run.cancelling is not None:
        return e.RunCancelled(run.cancelling, now)
    if isinstance(error, asyncio.CancelledError | KeyboardInterrupt | GeneratorExit):
        return e.RunCancelled("Its caller stopped it.", now)
    if isinstance(error, BudgetExceeded):
        return e.RunFailed(e.Failure("budget", str(error)), now)
    return e.RunFailed(e.Failure("error", describe(error)), now)
