"""A run's cost, the totals and its budgets agree, however its calls end."""

import random
from contextlib import nullcontext, suppress
from decimal import Decimal

import anyio
import pytest

import eventstore as es
from eventstore.budgets.amounts import Amount
from eventstore.harness.models.model import Completion, Quote
from eventstore.harness.testing import call
from eventstore.runs import events as e
from eventstore.runs import metering
from eventstore.runs.events import Forecast
from eventstore.runs.metering import Meter
from eventstore.values import clock
from eventstore.values.messages import ModelInfo, Text

from ..harness.conftest import later  # noqa: F401
from ..harness.helpers import events, scripted, until

pytestmark = pytest.mark.anyio

PRICE = es.Price(input="2.5", output="10")
WORDS = "We are on it now."  # Five tokens, at four bytes each.


class Talker:
    """Streams WORDS, and then does what `then` does. Later calls answer at once."""

    info = ModelInfo("test", "talker")

    def __init__(self, then=anyio.sleep_forever, price=PRICE):
        self.then, self.price, self.calls = then, price, 0

    def open(self, setup):
        return nullcontext(self)

    async def quote(self, input_tokens):
        return Quote(self.price)

    async def complete(self, messages, channels, max_output_tokens=None):
        self.calls += 1
        channels.text(WORDS)
        if self.calls == 1 and (done := await self.then()):
            return done
        return Completion(es.Reply((Text(WORDS),)), es.Usage(20, output_tokens=5))


@pytest.fixture
def team(journal):
    journal.budgets.open("team", es.Budget(usd="50"))
    return ["team"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch, request):
    """A busy machine must not pass for a model that thinks."""
    if "margin" not in request.node.name:
        monkeypatch.setattr("eventstore.runs.metering.PAUSE_SECONDS", 1e9)


def assert_counted(journal):
    roots = [run for run in journal.runs.list(limit=None) if run.parent_id is None]
    totals = journal.budgets.totals(by="root")
    for run in roots:
        total = totals.get(run.id)
        assert run.cost == (total.spent.usd if total else 0)
        assert run.usage + run.estimated_usage == (total.usage if total else es.Usage())
    account = journal.budgets.get("team")
    assert account.holds == {}
    assert account.reported == sum([one.reported for one in totals.values()], Amount())
    assert account.estimated == sum([one.estimated for one in totals.values()], Amount())
    assert journal.rebuild().changed == 0


def assert_estimated(journal, run_id):
    [failed] = events(journal, run_id, "model.failed")
    assert (failed.estimated, failed.usage.output_tokens) == (True, 5)
    assert 0 < failed.usage.input_tokens < 40
    assert failed.cost.usd == PRICE.of(failed.usage)
    return failed


async def streamed(journal, run_id):
    await until(lambda: any(r.run_id == run_id for r in journal.feed(types=["model.text"]).records))


@pytest.mark.parametrize("how", ["cancel", "kill", "close", "leave", "erase"])
@pytest.mark.parametrize("budgets", [[], ["team"]])
async def test_a_stopped_call_is_charged_its_input_and_what_was_streamed(
    journal, team, how, budgets
):
    agent = es.Agent("desk", model=Talker())
    async with agent.stream(journal, "Hi", run_id="r", budgets=budgets) as records:
        await streamed(journal, "r")
        if how == "erase":
            journal.erase(run_id="r")
        elif how != "leave":
            getattr(journal.runs, how)("r")
            [_ async for _ in records]
    run = journal.runs.get("r")
    assert (run.status, run.cost) == ("cancelled", PRICE.of(run.estimated_usage))
    assert journal.budgets.totals(by="run")["r"].estimated.usd == run.cost > 0
    if how != "erase":
        assert_estimated(journal, "r")
        assert (await agent.replay(journal, "r")).ok
    if budgets:
        assert_counted(journal)


async def test_a_run_that_is_erased_while_its_sub_agent_talks_has_that_cost(journal, team):
    clerk = es.Agent("clerk", model=Talker())
    boss = scripted([call("clerk", input="Hi")], [clerk.as_tool("Talks.")], price=PRICE)
    async with boss.stream(journal, "Hi", run_id="r", budgets=team):
        await streamed(journal, "r.m1-t1")
        journal.erase(run_id="r")
    assert journal.runs.get("r").cost > journal.runs.get("r.m1-t1").cost > 0
    assert_counted(journal)
    assert journal.verify().ok


async def breaks():
    started = Completion(es.Reply((Text(WORDS),)), es.Usage(20, output_tokens=1))
    raise es.ModelError("The stream ended early.", "connection", 200, started)


async def is_overloaded():
    raise es.ModelError("Overloaded.", partial=Completion(usage=es.Usage(20, output_tokens=1)))


async def has_a_bug():
    raise KeyError("oops")


@pytest.mark.parametrize("then", [breaks, is_overloaded, has_a_bug])
async def test_a_broken_stream(journal, team, then):
    agent = es.Agent("desk", model=Talker(then), middleware=[es.Retries(delay=0)])
    await agent.run(journal, "Hi", run_id="r", budgets=team)
    assert_estimated(journal, "r")
    assert_counted(journal)


async def test_a_timeout(journal, team):
    class Hurry(es.Middleware):
        def before_model(self, call):
            call.timeout = 0.01

    agent = es.Agent("desk", model=Talker(), middleware=[Hurry()])
    await agent.run(journal, "Hi", run_id="r", budgets=team)
    assert assert_estimated(journal, "r").error.kind == "timeout"
    assert_counted(journal)


async def test_a_reply_with_no_usage_is_estimated_and_a_refused_request_is_free(journal, team):
    async def says_nothing_of_usage():
        return Completion(es.Reply((Text(WORDS),)))

    run = await es.Agent("desk", model=Talker(says_nothing_of_usage)).run(
        journal, "Hi", budgets=team
    )
    assert (run.estimated_usage.output_tokens, run.cost) == (5, PRICE.of(run.estimated_usage))
    refused = scripted([es.ModelError("No.", status=400)], price=PRICE)
    assert (await refused.run(journal, "Hi", budgets=team)).cost == 0
    assert_counted(journal)


async def test_an_interrupted_call_with_no_price_is_not_free(journal):
    async with es.Agent("desk", model=Talker(price=None)).stream(journal, "Hi", run_id="r"):
        await streamed(journal, "r")
    assert journal.runs.get("r").cost is None
    assert journal.budgets.totals(by="run")["r"].spent.unpriced_calls == 1


async def test_an_owner_that_was_replaced_charges_nothing_more(journal, team):
    may_answer = anyio.Event()
    agent = es.Agent("desk", model=Talker(may_answer.wait))

    async def first():
        with suppress(es.OwnershipLost):  # It may notice before the new owner has finished.
            await agent.run(journal, "Hi", run_id="r", budgets=team)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(first)
        await streamed(journal, "r")
        assert (await agent.resume(journal, "r", takeover=True)).output == WORDS
        may_answer.set()
    assert_estimated(journal, "r")
    assert_counted(journal)


async def test_a_reply_that_comes_just_as_a_kill_is_noticed():
    journal = es.connect(":memory:")
    journal.budgets.open("team", es.Budget(usd="50"))

    class Late(Talker):
        async def complete(self, messages, channels, max_output_tokens=None):
            await streaming.wait()
            journal.runs.kill("r")
            channels.text(WORDS)
            with anyio.CancelScope(shield=True):  # Storing that text finds the kill.
                while records.run.active:
                    await anyio.lowlevel.checkpoint()
            return Completion(es.Reply((Text(WORDS),)), es.Usage(20, output_tokens=5))

    agent, streaming = es.Agent("desk", model=Late()), anyio.Event()
    async with agent.stream(journal, "Hi", run_id="r", budgets=["team"]) as records:
        streaming.set()
        [_ async for _ in records]
    assert records.run.status == "cancelled"
    assert_counted(journal)


@pytest.mark.parametrize("then", ["resume", "cancel"])
@pytest.mark.parametrize("is_child", [False, True])
async def test_after_a_crash_the_margin_ends_with_the_lease(monkeypatch, then, is_child):
    journal = es.connect(":memory:")
    journal.budgets.open("team", es.Budget(usd="50"))

    async def dies():
        await streamed(journal, journal.runs.list()[0].id)
        raise es.ConnectionLost("Nothing more is written, as after a crash.")

    agent = es.Agent("desk", model=Talker(dies), lease=30)
    if is_child:
        agent = scripted([call("desk", input="Hi"), "Done."], [agent.as_tool("Ask.")], lease=30)
    with pytest.raises(es.ConnectionLost):
        await agent.run(journal, "Hi", run_id="r", budgets=["team"])
    now = clock.now
    monkeypatch.setattr(clock, "now", lambda: now() + 86_400 * 10**6)  # The hold expires too.
    if then == "resume":
        await agent.resume(journal, "r")
    else:
        journal.runs.cancel("r")
    assert 2000 < journal.runs.get("r").estimated_usage.output_tokens < 4000
    assert_counted(journal)


async def test_a_parent_that_pauses_right_after_a_takeover_frees_its_childs_hold():
    journal = es.connect(":memory:")
    journal.budgets.open("team", es.Budget(usd="50"))

    async def dies():
        await streamed(journal, "r.m1-t1")
        raise es.ConnectionLost("Nothing more is written, as after a crash.")

    child = es.Agent("desk", model=Talker(dies))
    agent = scripted([call("desk", input="Hi"), "Done."], [child.as_tool("Ask.")])
    with pytest.raises(es.ConnectionLost):
        await agent.run(journal, "Hi", run_id="r", budgets=["team"])
    asks = scripted([], [child.as_tool("Ask.", approval=True)])
    assert (await asks.resume(journal, "r", takeover=True)).status == "paused"
    assert (journal.runs.get("r.m1-t1").status, journal.budgets.get("team").holds) == ("queued", {})


def test_the_margin_is_for_silence_and_stays_within_the_cap():
    def output(pieces, end, cap=None):
        meter = Meter("m1", "v:m", e.Forecast(7, max_output_tokens=cap), 0)
        for when in pieces:
            meter.add("four", when)
        return meter.estimate(end, es.Usage()).output_tokens

    assert output([0.5, 1, 1.5], 2) == 3
    assert output([20, 20.5], 21) == 2002
    assert output([20, 20.5], 21, cap=500) == 500
    assert output([], 86_400) == 32_000


async def test_a_fee_is_owed_once_for_each_try_however_it_ends(journal, team):
    class Again(es.Middleware):
        def after_tool(self, call, outcome):
            return es.Retry() if call.attempt == 1 else None

    @es.tool(fee=Decimal("0.25"), idempotent=True)
    def search():
        raise ValueError("No results.")

    agent = scripted([call("search"), "None."], [search], middleware=[Again()])
    run = await agent.run(journal, "?", budgets=team)
    assert run.cost == Decimal("0.50")
    assert (await agent.replay(journal, run.id)).ok
    assert_counted(journal)


@pytest.mark.parametrize(
    ("usd", "status", "calls"),
    [("25", "completed", 1), ("1", "completed", 2), ("0.3", "failed", 1)],
)
async def test_a_long_reply_fails_for_a_budget_only_if_too_little_is_left(usd, status, calls):
    journal = es.connect(":memory:")
    journal.budgets.open("team", es.Budget(usd=usd))
    agent = scripted(["long " * 32_000], price=PRICE)  # 40,000 tokens, which cost $0.40.
    run = await agent.run(journal, "?", budgets=["team"])
    assert (run.status, run.model_calls) == (status, calls)
    assert run.cost <= Decimal(usd)
    assert run.error is None or run.error.kind == "budget"
    assert (await agent.replay(journal, run.id)).ok
    assert_counted(journal)


async def test_a_reply_that_another_limit_cut_off_is_not_asked_for_again():
    partial = Completion(usage=es.Usage(20, output_tokens=100))
    full = es.ModelError("The window is full.", "cut_off", partial=partial)
    agent = scripted([full], price=PRICE, budget=es.Budget(usd="1"))
    run = await agent.run(es.connect(":memory:"), "?")
    assert (run.error.kind, run.model_calls) == ("cut_off", 1)


@pytest.mark.parametrize("seed", range(12))
async def test_any_mix_of_children_stops_and_forks(seed):
    journal, dice = es.connect(":memory:"), random.Random(seed)
    journal.budgets.open("team", es.Budget(usd="50"))

    @es.tool(fee=Decimal("0.01"), read_only=True, approval=dice.random() < 0.5)
    async def look():
        await anyio.sleep(0.002)
        return "Seen."

    def nested(name, tool):
        first = call(tool.name) if tool is look else call(tool.name, input="Go.")
        return scripted([["Let me see.", first], WORDS], [tool], name, 0.002, PRICE)

    agent = nested("top", nested("middle", nested("low", look).as_tool("Ask.")).as_tool("Ask."))
    left = dice.randrange(2, 40)
    async with agent.stream(journal, "Hi", run_id="r", budgets=["team"]) as records:
        async for _ in records:
            if (left := left - 1) == 0:
                if (how := dice.choice(["cancel", "kill", "leave"])) == "leave":
                    break
                for run in dice.sample(active := journal.runs.list(active=True), bool(active)):
                    getattr(journal.runs, how)(run.id)
    fork = journal.runs.fork("r", at=dice.randint(1, journal.runs.get("r").version))
    await agent.resume(journal, fork.id)
    for run in journal.runs.list(active=True):
        if run.parent_id is None:
            journal.runs.cancel(run.id)
    assert_counted(journal)


@pytest.mark.parametrize("then", ["resume", "cancel"])
@pytest.mark.parametrize("hours", [-1, 1])
async def test_the_margin_is_the_same_if_the_hosts_clock_is_off(later, then, hours):  # noqa: F811
    journal = es.connect(":memory:")

    async def dies():
        await streamed(journal, "r")
        raise es.ConnectionLost("Nothing more is written, as after a crash.")

    later(hours * 3600)
    agent = es.Agent("desk", model=Talker(dies), lease=30)
    with pytest.raises(es.ConnectionLost):
        await agent.run(journal, "Hi", run_id="r")
    later(60)
    await agent.resume(journal, "r") if then == "resume" else journal.runs.cancel("r")
    assert 2000 < journal.runs.get("r").estimated_usage.output_tokens < 4000


@pytest.mark.parametrize(("size", "tokens"), [(200, 50), (500, 100), (2000, 500)])
def test_an_estimate_keeps_to_the_cap_unless_the_server_cannot_have(size, tokens):
    meter = metering.Meter("m1", "any", Forecast(10, max_output_tokens=100), began=0)
    meter.add("x" * size, now=0)
    assert meter.estimate(0, es.Usage()).output_tokens == tokens
