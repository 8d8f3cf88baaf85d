"""Budgets, and what all runs have spent.

Both are sums over a long history. Each sum is kept with how far it has come, so that the next
request reads only what is new, even if this one's reader has given up.
"""

from datetime import datetime, timedelta
from heapq import nlargest
from operator import itemgetter
from typing import Any, NamedTuple

from eventstore.budgets import events as e
from eventstore.budgets.amounts import Amount
from eventstore.budgets.fold import BUDGET, Account, evolve
from eventstore.budgets.totals import Total, add_up
from eventstore.entities.core import Core
from eventstore.journal import AsyncJournal
from eventstore.records import to_records
from eventstore.store import RowQuery
from eventstore.values import clock

from .filters import Query
from .lookups import store_time

ACCOUNTS = 12
POINTS = 300
SPENDERS = 10
DAYS = 30

_SUMS_KEPT = 100
_SPENDERS_KEPT = 1_000_000
_EVENTS_PER_STEP = 5000
_TYPES = tuple(str(kind.__tag__) for kind in (e.Opened, e.Changed, e.Renewed, e.Spent))


class _Point(NamedTuple):
    at: datetime
    account: Account


class _History(NamedTuple):
    """An account up to a version: its chart, and what each run spent in the last period."""

    version: int
    points: list[_Point]
    by_run: dict[str | None, Amount]


class _Totals(NamedTuple):
    """A tenant's spending up to a position, by day and model."""

    position: int
    sums: dict[tuple[str, str | None], Total]


async def budgets(journal: AsyncJournal, query: Query) -> object:
    if "id" in query:
        return {"items": [_summary(await _account(journal, query["id"]))]}
    of_runs = query.get("of") == "runs"
    page = await journal.budgets.list(runs=of_runs, limit=ACCOUNTS, after=query.get("after"))
    return {"items": page.map(_summary), "cursor": page.cursor}


async def _account(journal: AsyncJournal, id: str) -> Account:
    if id.startswith(e.RUN_PREFIX):
        return await journal.budgets.get(run=id.removeprefix(e.RUN_PREFIX))
    return await journal.budgets.get(id)


def _summary(account: Account) -> dict[str, object]:
    return {
        "id": account.id,
        "run_id": account.run_id,
        "period": account.budget.period,
        "renews_at": _period_end(account),
        "meters": _meters(account),
    }


def _period_end(account: Account) -> datetime | None:
    length = timedelta(days=1 if account.budget.period == "day" else 31)
    return account.period_start and account.budget.period_start(account.period_start + length)


def _meters(account: Account) -> dict[str, object]:
    limits, spent, held, left = account.budget.limits, account.spent, account.held, account.left
    return {
        name: {
            "spent": getattr(spent, name),
            "held": getattr(held, name),
            "limit": limits.get(name),
            "left": left.get(name),
        }
        for name in limits or ["usd"]
    }


async def spending(journal: AsyncJournal, query: Query) -> object:
    """An account's chart, which ends at its present figures, and the runs that spent the most."""
    core, account = journal.core, await _account(journal, query.get("id", ""))
    _, points, by_run = await core.executor.run(_history(core, account))
    last = points[-1].account
    # A renewal is recorded only with the account's next change.
    if (end := _period_end(last)) and account.period_start and end <= account.period_start:
        points, by_run = [*points, _Point(end, account)], {}
    if not account.run_id:
        points = [*points, _Point(max(points[-1].at, await store_time(core)), account)]
    return {
        "points": [{"time": at.timestamp() * 1000, "meters": _meters(one)} for at, one in points],
        "spenders": {name: _spenders(by_run, name) for name in _meters(account)},
    }


def _spenders(by_run: dict[str | None, Amount], limit: str) -> object:
    shares = [(id, share) for id, amount in by_run.items() if (share := getattr(amount, limit))]
    most = nlargest(SPENDERS, shares, key=itemgetter(1))
    return {"most": most, "others": len(shares) - len(most)}


async def _history(core: Core, account: Account) -> _History:
    kept = core.known.cache(_History, _SUMS_KEPT, _SPENDERS_KEPT)
    history = kept.get(key := (core.tenant, BUDGET.stream(account.id))) or _History(0, [], {})
    while history.version < account.version:
        upto = min(history.version + _EVENTS_PER_STEP, account.version)
        query = RowQuery(
            tenant=key[0],
            stream=key[1],
            types=_TYPES,
            after_version=history.version,
            upto_version=upto,
        )
        events: list[Any] = [one.event for one in to_records(await core.store.read(query))]
        history = _extended(history, events, upto)
        kept.put(key, history, len(history.by_run))
    return history


def _extended(history: _History, events: list[e.BudgetEvent], version: int) -> _History:
    points, by_run = [*history.points], dict(history.by_run)
    account = points[-1].account if points else Account()
    for event in events:
        at = event.at
        if isinstance(event, e.Renewed):
            at, by_run = _period_end(account) or at, {}
        elif isinstance(event, e.Spent):
            by_run[event.run_id] = by_run.get(event.run_id, Amount()) + event.amount
        points.append(_Point(at, account := evolve(account, event)))
    return _History(version, _thinned(points), by_run)


def _thinned(points: list[_Point]) -> list[_Point]:
    """A few hundred, with the first and the last of each period, so that every peak is there."""
    step = (points[-1].at - points[0].at) / POINTS or timedelta.resolution
    slots = [(account.period_start, (at - points[0].at) // step) for at, account in points]
    return [
        point
        for index, (point, slot) in enumerate(zip(points, slots, strict=True))
        if index in (0, len(points) - 1)
        or slot != slots[index + 1]
        or slot[0] != slots[index - 1][0]
    ]


async def totals(journal: AsyncJournal, query: Query) -> object:
    """What runs spent on each of the last days in UTC, and on each model in that time."""
    core = journal.core
    today = (await store_time(core)).replace(hour=0, minute=0, second=0, microsecond=0)
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    by_day = {day.date().isoformat(): Total() for day in days}
    by_model: dict[str | None, Total] = {}
    for (day, model), total in (await core.executor.run(_totals(core, days[0]))).sums.items():
        if day in by_day:
            by_day[day] += total
            by_model[model] = by_model.get(model, Total()) + total
    models = sorted(by_model.items(), key=lambda pair: -pair[1].spent.usd)
    return {
        "days": [_figures(*pair) for pair in by_day.items()],
        "models": [_figures(*pair) for pair in models if pair[0] or pair[1].fees],
        "all": _figures(None, sum(by_day.values(), Total())),
    }


def _figures(name: str | None, total: Total) -> dict[str, object]:
    spent = total.spent
    counts = {"calls": spent.calls, "unpriced": spent.unpriced_calls, "tokens": spent.total_tokens}
    return counts | {"name": name, "usd": spent.usd, "estimated": bool(total.estimated.calls)}


async def _totals(core: Core, since: datetime) -> _Totals:
    kept, key = core.known.cache(_Totals, _SUMS_KEPT), (core.tenant, "")
    known, horizon = kept.get(key) or _Totals(0, {}), (await core.store.horizon()).position
    while known.position < horizon:
        upto = min(known.position + _EVENTS_PER_STEP, horizon)
        query = RowQuery(after=known.position, upto=upto, since=clock.to_micros(since))
        sums = dict(known.sums)
        for group, total in (await add_up(core, ("day", "model"), query, None)).items():
            sums[group] = sums.get(group, Total()) + total
        kept.put(key, known := _Totals(upto, sums))
    return known
