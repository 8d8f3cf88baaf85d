"""Tasks, boards, budgets, and what waits for an answer."""

from collections import Counter
from typing import Any

from eventstore.boards import snapshots
from eventstore.boards.cards import CardStatus
from eventstore.boards.fold import BOARD, BoardState
from eventstore.budgets import events as e
from eventstore.budgets.fold import BUDGET, Account, evolve
from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.draft import Draft
from eventstore.journal import AsyncJournal
from eventstore.records import Listing, to_records
from eventstore.runs.state import RunStatus
from eventstore.store import HeadQuery, RowQuery
from eventstore.values import clock

from .filters import PAGE, Query, filters
from .search import summary

INBOX_ITEMS = 200
INBOX_SCAN = 5000

ACCOUNTS = 12
POINTS = 300

_TYPES = tuple(str(kind.__tag__) for kind in (e.Opened, e.Changed, e.Renewed, e.Spent))


async def tasks(journal: AsyncJournal, query: Query) -> object:
    page = await journal.tasks.list(kind=query.get("kind"), **filters(query))
    return {"items": page, "cursor": page.cursor}


async def boards(journal: AsyncJournal, query: Query) -> object:
    page = await _boards(journal, PAGE, query.get("after"))
    items = [
        {
            "id": one.id,
            "updated_at": one.state.updated_at,
            "counts": Counter([card.status for card in one.state.cards.values()]),
        }
        for one in page
    ]
    return {"items": items, "cursor": page.cursor}


async def board(journal: AsyncJournal, query: Query) -> object:
    return {"columns": list(CardStatus), "cards": await journal.board(query.get("id", "")).cards()}


async def inbox(journal: AsyncJournal, query: Query) -> object:
    """A run that is at work, or queued by one answer, may still be waiting for another."""
    items: list[object] = []
    partial = False
    for status in ([RunStatus.PAUSED], [RunStatus.RUNNING, RunStatus.QUEUED]):
        page = await journal.runs.list(status=status, limit=INBOX_SCAN)
        partial |= page.cursor is not None
        items += [
            {"run": summary(run), "pending": one}
            for run in page
            for one in run.pending
            if one.takes_answer and "/" not in one.id  # A sub-agent's is listed under its own run.
        ]
    found = await _boards(journal, INBOX_ITEMS, None)
    cards = [
        {"board": one.id, "card": card}
        for one in found
        for card in one.state.cards.values()
        if card.status is CardStatus.AWAITING_APPROVAL
    ]
    partial |= found.cursor is not None or max(len(items), len(cards)) > INBOX_ITEMS
    return {"items": items[:INBOX_ITEMS], "cards": cards[:INBOX_ITEMS], "partial": partial}


async def _boards(
    journal: AsyncJournal, limit: int, after: str | None
) -> Listing[Draft[BoardState, Any]]:
    core = journal.core
    page = await core.executor.run(reading.listing(core, BOARD, HeadQuery(limit=limit), after))
    for draft in page:
        if draft.state.saved:
            await core.executor.run(snapshots.fill(core, core.store, draft))
    return page


async def budgets(journal: AsyncJournal, query: Query) -> object:
    of_runs = query.get("of") == "runs"
    page = await journal.budgets.list(runs=of_runs, limit=ACCOUNTS, after=query.get("after"))
    items = [
        {"id": one.id, "run_id": one.run_id, "period": one.budget.period, "meters": _meters(one)}
        for one in page
    ]
    return {"items": items, "cursor": page.cursor}


async def spending(journal: AsyncJournal, query: Query) -> object:
    return await journal.core.executor.run(_points(journal.core, query.get("id", "")))


async def _points(core: Core, account_id: str) -> list[object]:
    """However long the history, a few hundred points, and the peak of every period."""
    draft = await reading.require(core, BUDGET, account_id)
    assert draft.head
    step = max(1, (draft.head.updated - draft.head.created) // POINTS)
    query = RowQuery(tenant=draft.tenant, stream=draft.stream, types=_TYPES)
    account, stretch = Account(), 0
    # Of the spending in one step of time, only the last is kept. Any other event, such as a
    # renewal, begins a new stretch, so the point before it is never replaced.
    points: dict[tuple[int, int, bool], tuple[int, Account]] = {}
    async for rows in reading.scan(core.store, query):
        for record in to_records(rows):
            if isinstance(event := record.event, e.BudgetEvent):
                account, micros = evolve(account, event), clock.to_micros(event.at)
                is_spending = isinstance(event, e.Spent)
                stretch += not is_spending
                points[stretch, micros // step, is_spending] = micros, account
    return [{"time": micros / 1000, "meters": _meters(one)} for micros, one in points.values()]


def _meters(account: Account) -> dict[str, object]:
    limits, spent, held = account.budget.limits, account.spent, account.held
    return {
        name: {
            "spent": getattr(spent, name),
            "held": getattr(held, name),
            "limit": limits.get(name),
        }
        for name in limits or ["usd"]
    }
