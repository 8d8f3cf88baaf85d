"""One commit of a live run, over as many tries as it takes.

Mostly it guesses the heads of the run and of its budgets, and shares a write with other runs. When
one has moved, it locks them, takes in what others wrote, and checks that the run is still ours.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from eventstore.budgets import ledger
from eventstore.budgets.ledger import Ledger
from eventstore.entities import batching
from eventstore.entities.core import Core, Unit
from eventstore.entities.draft import Draft
from eventstore.execution.executor import EAGER_SIZE
from eventstore.execution.retries import OUTAGES
from eventstore.records import to_records
from eventstore.runs import metering
from eventstore.runs.events import ModelFailed, ModelReplied, RunEvent
from eventstore.runs.fold import RUN
from eventstore.runs.state import RunDraft, RunStatus
from eventstore.store import Head, Row, RowQuery

Fact = tuple[RunEvent, str]
"""An event, and for a delta the text that it follows."""
Admit = Callable[[Ledger], bool]


class Commit:
    """Sends buffered facts and new intents, and keeps what it learned of the stored run."""

    def __init__(
        self,
        core: Core,
        draft: RunDraft,
        facts: Sequence[Fact],
        intents: Sequence[RunEvent],
        admit: Admit | None,
    ) -> None:
        """`draft` has the facts in it already, and goes on taking more while we wait."""
        assert draft.head is not None
        self._core = core
        self._base: Head = draft.head
        self._facts, self._intents, self._admit = facts, intents, admit
        self._run = draft.state
        # A call is charged in the commit that records its outcome, so neither is ever alone.
        self._charges = [
            event
            for event, _ in (facts if draft.state.accounts else ())
            if isinstance(event, ModelReplied | ModelFailed)
        ]
        is_plain = not (self._charges or admit)
        for intent in intents if is_plain else ():
            draft.decide(intent)
        self._is_small = sum([len(one.data) for one in draft.payloads]) < EAGER_SIZE
        self._sent = draft.write(core.actor) if is_plain and draft.changed else None
        self._with_facts = None if is_plain else draft.copy()

        self.accepted = True
        self.lost = False
        self.news: list[RunEvent] = []
        """What others wrote."""
        self.stored: RunDraft | None = None
        """The run as it is now, unless that is what the draft has."""

    async def send(self, timeout: float) -> None:
        core = self._core
        if self._sent or self._with_facts:
            # Only the first try guesses. A later one must find out what became of the earlier.
            with suppress(*OUTAGES):
                if not (self._sent and self._is_small and batching.write_alone(core, self._sent)):
                    await batching.change(core, self._decide, [self._base], self._is_small)
                return
        await core.executor.retry(partial(core.change, self._decide), timeout, self._is_small)

    async def _decide(self, unit: Unit) -> None:
        if unit.is_guess and self._sent and not self._with_facts:
            unit.stage(self._sent)
            return
        core, base = self._core, self._base
        accounts = self._run.accounts if self._charges or self._admit else ()
        heads = await unit.heads(base.stream, *ledger.streams(accounts))
        head = heads[base.stream]
        facts: Sequence[Fact]
        if self._with_facts and head == base:  # This spares encoding the facts again.
            draft, facts = self._with_facts.copy(), ()
        else:
            draft, facts = Draft(RUN, base.tenant, base.stream, head, core.redactor), self._facts
        self.stored = draft
        rows = await self._rows_after(unit, head)
        ours = {row.hash for row in self._sent.rows} if self._sent else set()
        others = to_records(
            [row for row in rows if row.hash not in ours], reveal=core.redactor.reveal
        )
        self.news = [one.event for one in others if isinstance(one.event, RunEvent)]
        taken_over = draft.state.fence != self._run.fence
        stopped = draft.state.status is not RunStatus.RUNNING
        if self._sent and len(others) < len(rows):
            # An earlier try went through, though no answer came. Much may have happened since.
            self.lost = taken_over or (stopped and self._sent.after.status == RunStatus.RUNNING)
            return

        was_ours = self._run.status is RunStatus.RUNNING
        self.lost = was_ours and (taken_over or stopped)
        if self.lost:  # Whoever took or ended the run has the call in flight to charge.
            return
        books = await Ledger.on(unit, accounts, heads, self._run.id) if accounts else None
        if books:
            for outcome in self._charges:
                await metering.charge(books, self._run.id, outcome)
        for event, before in facts:
            draft.add(draft.entity.decide(draft.state, event), before)
        self.accepted = not others and not (books and self._admit and not self._admit(books))
        for intent in self._intents if self.accepted else ():
            draft.decide(intent)
        if draft.changed:
            unit.stage(sent := draft.write(core.actor))
            self._sent = sent

    async def _rows_after(self, unit: Unit, head: Head) -> Sequence[Row]:
        if head.hash == self._base.hash:
            return ()
        query = RowQuery(tenant=head.tenant, stream=head.stream, after_version=self._base.version)
        return await unit.transaction.read(query)
