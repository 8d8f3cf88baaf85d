"""Budgets on a store: admission under races, holds that leak, and what survives a restart."""

from decimal import Decimal

import anyio

from eventstore.budgets.amounts import Amount, Budget
from eventstore.budgets.api import BudgetExceeded, Hold
from eventstore.budgets.fold import KEPT
from eventstore.errors import NotFound, Refused
from eventstore.journal import AsyncJournal

from .checks import equal, raises, together
from .rigs import Rig, rig
from .suite import Suite

SUITE = Suite("budgets", setup=rig)


async def _types(journal: AsyncJournal, name: str) -> list[str]:
    return [record.type.removeprefix("budget.") for record in await journal.budgets.history(name)]


async def _until_expired(journal: AsyncJournal, name: str) -> None:
    while (await journal.budgets.get(name)).holds:
        await anyio.sleep(0.005)


@SUITE.case("holds")
async def settling_charges_what_was_used_once(rig: Rig) -> None:
    budgets = rig.journal.budgets
    await budgets.open("team", Budget(usd="10"))
    hold = await budgets.reserve("team", usd="0.02")
    equal((await budgets.get("team")).left, {"usd": Decimal("9.98")}, "what is left while held")
    equal([await budgets.settle(hold, usd="0.013") for _ in range(2)], [True, False])
    team = await budgets.get("team")
    equal((team.spent, team.held), (Amount(Decimal("0.013")), Amount()), "spent and held")
    equal(await _types(rig.journal, "team"), ["opened", "reserved", "spent", "reconciled"])


@SUITE.case("holds")
async def a_hold_is_in_all_of_its_accounts_or_none(rig: Rig) -> None:
    budgets = rig.journal.budgets
    await budgets.open("large", Budget(usd="10"))
    await budgets.open("small", Budget(usd="1"))
    with raises(BudgetExceeded, "'small' has $1.00 left"):
        await budgets.reserve(["large", "small"], usd="2")
    with raises(NotFound, "'absent'"):
        await budgets.reserve(["large", "absent"], usd="2")
    equal(await _types(rig.journal, "large"), ["opened"], "the events of the account with room")
    equal(await _types(rig.journal, "small"), ["opened", "blocked"], "the events of the other")


@SUITE.case("holds")
async def an_expired_hold_frees_its_amount_and_late_usage_is_charged_once(rig: Rig) -> None:
    await rig.journal.budgets.open("team", Budget(usd="1"))
    leaked = await rig.journal.budgets.reserve("team", usd="1", ttl=0.01)
    budgets = (await rig.restart()).budgets
    await _until_expired(rig.journal, "team")
    await budgets.release(await budgets.reserve("team", usd="1"))
    charged = await together(*[budgets.settle(leaked, usd="0.4") for _ in range(3)])
    equal(sorted(charged), [False, False, True], "which of three late settlements charged")
    equal((await budgets.get("team")).spent.usd, Decimal("0.4"), "what is spent")


@SUITE.case("holds")
async def late_usage_is_charged_once_however_many_holds_leaked(rig: Rig) -> None:
    budgets = rig.journal.budgets
    await budgets.open("team", Budget())
    holds = [await budgets.reserve("team", usd=1, ttl=0.001) for _ in range(KEPT + 3)]
    await _until_expired(rig.journal, "team")
    for hold in holds:
        equal([await budgets.settle(hold, usd=2) for _ in range(2)], [True, False])
    team = await budgets.get("team")
    equal((team.spent.usd, team.expired, team.expired_earlier), (2 * len(holds), {}, 0))


@SUITE.case("limits")
async def each_alert_comes_once_until_the_limit_is_raised(rig: Rig) -> None:
    budgets = rig.journal.budgets
    await budgets.open("team", Budget(calls=4, warn_at=0.5))
    for _ in range(4):
        await budgets.charge("team", calls=1)
    await budgets.charge("team", calls=1, overdraw=True)
    with raises(BudgetExceeded, "0 calls left"):
        await budgets.charge("team", calls=1)
    await budgets.update("team", calls=12)
    await budgets.charge("team", calls=1)
    alerts = [one for one in await _types(rig.journal, "team") if one != "spent"]
    equal(alerts, ["opened", "warning", "exceeded", "blocked", "changed", "warning"])


@SUITE.case("limits")
async def opening_again_keeps_the_spending_and_a_raised_limit(rig: Rig) -> None:
    await rig.journal.budgets.open("team", Budget(usd="1"))
    await rig.journal.budgets.charge("team", usd="1")
    await rig.journal.budgets.update("team", usd="5")
    budgets = (await rig.restart()).budgets
    equal((await budgets.open("team", Budget(usd="1"))).left, {"usd": 4}, "what is left")
    with raises(Refused, "other terms"):
        await budgets.open("team", Budget(usd="2"))


@SUITE.case("history")
async def every_version_can_be_read_and_a_rebuild_changes_nothing(rig: Rig) -> None:
    budgets = rig.journal.budgets
    states = [await budgets.open("team", Budget(usd="10"))]
    hold = await budgets.reserve("team", usd="1", input_tokens=5)
    states.append(await budgets.get("team"))
    await budgets.settle(hold)
    states.append(await budgets.get("team"))
    equal([await budgets.get("team", at=one.version) for one in states], states, "the states")
    equal((await rig.journal.rebuild()).changed, 0, "the heads that a rebuild changed")


@SUITE.case("tenants")
async def tenants_do_not_share_an_account(rig: Rig) -> None:
    acme, other = [rig.journal.scoped(tenant=name).budgets for name in ("acme", "other")]
    await acme.open("team", Budget(usd="1"))
    with raises(NotFound):
        await other.reserve("team", usd="1")
    equal(await other.list(), [], "the other tenant's listing")


async def _try_to_hold(journal: AsyncJournal, names: list[str]) -> Hold | None:
    try:
        return await journal.budgets.reserve(names, usd="0.30")
    except BudgetExceeded:
        return None


async def _spend_all(journal: AsyncJournal, names: list[str]) -> int:
    admitted = 0
    while hold := await _try_to_hold(journal, names):
        admitted += await journal.budgets.settle(hold, usd="0.30")
    return admitted


@SUITE.case("races")
async def three_of_ten_are_admitted(rig: Rig) -> None:
    await rig.journal.budgets.open("root", Budget(usd="1"))
    holds = await together(*[_try_to_hold(rig.journal, ["root"]) for _ in range(10)])
    equal(sum(hold is not None for hold in holds), 3, "how many were admitted")


@SUITE.case("races", optional=True)
async def four_processes_overspend_by_nothing(rig: Rig) -> None:
    await rig.journal.budgets.open("a", Budget(usd="30.10"))
    await rig.journal.budgets.open("b", Budget(usd="100"))
    admitted = await rig.in_processes(_spend_all, [["a", "b"], ["b", "a"]] * 2)
    equal(sum(admitted), 100, "how many were admitted")
    for name in "ab":
        equal((await rig.journal.budgets.get(name)).spent.usd, 30, f"what {name} has spent")


@SUITE.case("within", optional=True)
async def a_charge_commits_or_rolls_back_with_the_application(rig: Rig) -> None:
    await rig.journal.budgets.open("team", Budget(usd="1"))
    for commit in (False, True):
        async with rig.transaction(commit) as joined:
            with raises(BudgetExceeded):
                await joined.budgets.charge("team", usd="2")
            await joined.budgets.charge("team", usd="0.25")
    equal((await rig.journal.budgets.get("team")).spent.usd, Decimal("0.25"), "what is spent")


BudgetTests = SUITE.pytest_class()
