"""`journal.budgets`."""

import builtins
import uuid
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar, Unpack

from msgspec.structs import asdict, replace

from ..entities import optimistic, reading
from ..entities.core import Unit
from ..entities.entity import stream_name
from ..entities.operations import Api, Mode, operation
from ..errors import Error, InvalidValue, Refused
from ..limits import check_count, check_name
from ..records import Listing, Record
from ..store import HeadQuery, RowQuery
from ..values import clock
from ..values.clock import Duration
from ..values.codec import Value
from . import events as e
from .amounts import Budget, Terms
from .arguments import (
    Names,
    Use,
    check_keywords,
    one_account,
    some_accounts,
    to_amount,
    to_settlement,
)
from .decisions import as_of
from .fold import BUDGET, NAMED, OF_RUN, Account, AccountDraft
from .ledger import HOLD_SECONDS, Ledger, named_account, not_found
from .totals import By, Total, add_up

T = TypeVar("T")


class BudgetExceeded(Error):
    """An account has too little left. Nothing was held or spent, and `block` says why."""

    def __init__(self, block: e.Block) -> None:
        super().__init__(block)
        self.block = block


class Hold(Value, frozen=True):
    """A reservation. It is plain data, so another process can settle it."""

    id: str
    accounts: tuple[str, ...]
    expires_at: datetime
    tenant: str = ""


class Budgets(Api[Mode]):
    """`journal.budgets`: accounts with limits, and what is held and spent in them.

    An account is given by its name, or as `run=` for the account of a run. Names cannot begin with
    `@`. Inside `within`, an account stays locked until you commit. Amounts take the same keywords
    as limits, apart from `total_tokens`. `usage=` and `cost=` stand for one model call.

    **How a model call is held.** A call holds its estimated input and its most output, at the
    dearest rates that could apply. Any of the input may turn out to be cached, and any of the
    output to be reasoning, so those limits must have room for all of it. The output is capped to
    what every account has left.

    With no `max_output_tokens` on the model, a call gets an eighth of the output that is left, so
    that parallel runs can share an account. It gets at least 4,096 tokens, or 32,768 if nothing
    else is held. If that covers the model's longest reply, no cap is sent. Where the catalog does
    not know that length, it is taken to be 128,000, and a smaller share is capped at 16,384. If
    other calls' holds would leave less than 1,024 tokens, the account is `busy`: the call may fit
    once they settle.

    A reply that the budget's cap cuts off is charged, and asked for again with all that is left,
    once other holds have settled. If no more is left than was too little, the budget is exhausted.
    Reasoning that no cap limits, such as xAI's, is held on top of the cap.

    **Events.** `budget.warning` and `budget.exceeded` each come once, until the period renews or
    the limit is raised clear of it. An expiry and a renewal are written with the account's next
    change, and `get` shows their effect at once.
    """

    @operation
    async def open(self, name: str, budget: Budget) -> Account:
        """Open a named account. It is safe at every start: a limit raised since stays raised.

        An account that exists keeps its spending and any later `update`. A budget that is neither
        the one it was opened with nor its present one is refused.
        """

        async def work(ledger: Ledger) -> Account:
            ledger.open(name, budget)
            account = _view(ledger.draft(name))
            if budget not in (account.budget, account.opened_with):
                raise Refused(
                    f"The budget {name!r} is open already, with other terms. "
                    "Change them with journal.budgets.update."
                )
            return account

        return await self._change([named_account(name)], work)

    @operation
    async def update(
        self, name: str | None = None, *, run: str | None = None, **terms: Unpack[Terms]
    ) -> Account:
        """Change some terms, such as `usd="20"`. None removes a limit. What was spent stays."""
        id = one_account(name, run)
        check_keywords(terms, Terms)

        async def work(ledger: Ledger) -> Account:
            draft = ledger.draft(id)
            budget = Budget(**{**asdict(draft.state.budget), **terms})
            if budget != draft.state.budget:
                draft.decide(e.Changed(ledger.now, budget))
            return _view(draft)

        return await self._change([id], work)

    @operation
    async def reserve(
        self,
        names: Names = (),
        *,
        run: str | None = None,
        ttl: Duration = HOLD_SECONDS,
        model: str | None = None,
        **use: Unpack[Use],
    ) -> Hold:
        """Hold an amount in all the accounts until `ttl` has passed, or raise BudgetExceeded.

        A hold that expires stops counting, and can still be settled, once. A hold that is open when
        a period renews counts in the new period, and is charged there. An account may have 10,000
        open holds, and each change takes time in proportion to their number.
        """
        ids, amount = some_accounts(names, run), to_amount(use)
        hold_id = uuid.uuid4().hex

        async def work(ledger: Ledger) -> Hold | e.Block:
            block = ledger.reserve(hold_id, amount, seconds=ttl, model=model)
            if block:
                return block
            return Hold(
                hold_id, ids, ledger.accounts[0].holds[hold_id].expires_at, self.core.tenant
            )

        outcome = await self._change(ids, work, run)
        if isinstance(outcome, e.Block):
            raise BudgetExceeded(outcome)
        return outcome

    @operation
    async def settle(self, hold: Hold, *, estimated: bool = False, **use: Unpack[Use]) -> bool:
        """Charge what was used, even late or past a limit. False if the hold was closed already.

        With no amount, the whole hold is charged as an estimate. So is money that was held and is
        not stated here. Calls that were held count unless they are stated.
        """
        ids = self._accounts_of(hold)
        if not use:
            return await self._change(ids, lambda ledger: ledger.settle_as_held(hold.id))
        used = to_settlement(use, estimated)
        return await self._change(ids, lambda ledger: ledger.settle(hold.id, used))

    @operation
    async def release(self, hold: Hold) -> bool:
        """Give a hold back unused, for good. False if it was closed already."""
        return await self._change(self._accounts_of(hold), lambda ledger: ledger.release(hold.id))

    @operation
    async def charge(
        self,
        names: Names = (),
        *,
        run: str | None = None,
        model: str | None = None,
        estimated: bool = False,
        overdraw: bool = False,
        **use: Unpack[Use],
    ) -> None:
        """Spend with no hold, or raise BudgetExceeded. `overdraw` is for what is owed already."""
        ids, amount = some_accounts(names, run), to_amount(use)

        async def work(ledger: Ledger) -> e.Block | None:
            spend = ledger.record if overdraw else ledger.charge
            return spend(amount, estimated=estimated, cost=use.get("cost"), model=model)

        if block := await self._change(ids, work, run):
            raise BudgetExceeded(block)

    @operation
    async def get(
        self, name: str | None = None, *, run: str | None = None, at: int | None = None
    ) -> Account:
        """An account as it is now, or as it was at a version of its stream."""
        draft = await self._require(one_account(name, run), at)
        return _view(draft, clock.to_time(await self.core.store.now()) if at is None else None)

    @operation
    async def history(
        self,
        name: str | None = None,
        *,
        run: str | None = None,
        after: int = 0,
        limit: int | None = None,
    ) -> builtins.list[Record]:
        """The account's records, after a version."""
        draft = await self._require(one_account(name, run))
        return await reading.read(self.core, draft.stream, after, limit=limit)

    @operation
    async def list(
        self,
        *,
        runs: bool = False,
        root_id: str | None = None,
        thread_id: str | None = None,
        limit: int | None = 100,
        after: str | None = None,
    ) -> Listing[Account]:
        """Named accounts, newest first. With `runs`, a root or a thread: the accounts of runs."""
        of_runs = runs or root_id is not None or thread_id is not None
        query = HeadQuery(
            names=(OF_RUN if of_runs else NAMED,), root_id=root_id, thread_id=thread_id, limit=limit
        )
        page = await reading.listing(self.core, BUDGET, query, after)
        now = clock.to_time(await self.core.store.now())
        return page.map(lambda draft: _view(draft, now))

    @operation
    async def totals(
        self,
        by: By | Sequence[By] = "model",
        *,
        run_id: str | None = None,
        root_id: str | None = None,
        thread_id: str | None = None,
        model: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> dict[Any, Total]:
        """What runs used, with or without a budget. With several in `by`, the keys are tuples.

        It adds up the model calls and tool fees in runs' own events, and leaves out what was
        charged to an account directly. Its memory grows with the groups and not with the calls.

        `by` is `run`, `root`, `thread`, `model`, `day` (UTC) or `tenant`. Each total has
        `reported`, `estimated`, `spent`, `usage` and `fees`. `spent.unpriced_calls` counts the
        calls whose cost is missing from `usd`.
        """
        query = RowQuery(
            stream=None if run_id is None else stream_name("run", run_id),
            root_id=None if root_id is None else check_name("root id", root_id),
            thread_id=None if thread_id is None else check_name("thread id", thread_id),
            since=clock.bound(since),
            until=clock.bound(until),
        )
        return await add_up(self.core, by, query, model)

    async def _change(
        self, ids: Sequence[str], work: Callable[[Ledger], Awaitable[T]], run: str | None = None
    ) -> T:
        async def work_on_ledger(unit: Unit) -> T:
            return await work(await Ledger.lock(unit, ids, run))

        return await optimistic.change(self.core, work_on_ledger)

    async def _require(self, id: str, at: int | None = None) -> AccountDraft:
        version = None if at is None else check_count("at", at, least=1)
        draft = await reading.load(self.core, BUDGET, id, version)
        if not draft.version:
            raise not_found(id)
        return draft

    def _accounts_of(self, hold: Hold) -> tuple[str, ...]:
        if not isinstance(hold, Hold):
            raise InvalidValue(f"Give the Hold that `reserve` returned, not {hold!r}.")
        if hold.tenant != self.core.tenant:
            raise InvalidValue("This hold is another tenant's. Use the journal that reserved it.")
        return hold.accounts


def _view(draft: AccountDraft, now: datetime | None = None) -> Account:
    """With `now`, holds that have run out and a period that has ended no longer count."""
    account = as_of(draft.state, now) if now else draft.state
    # The state itself may be cached, so the caller gets copies of what can be changed.
    account = replace(account, holds=dict(account.holds), expired=dict(account.expired))
    return replace(account, tenant=draft.tenant, version=draft.version)
