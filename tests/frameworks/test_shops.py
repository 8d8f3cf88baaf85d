"""Each framework on the vendors' own clients: its record against the server's log, and replays."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from decimal import Decimal

import pytest

import eventstore as es
from eventstore.harness.testing import ScriptedModel
from tests.cli import cli

from . import shops
from .conftest import CANARY, EXAMPLES, stored
from .vendor import Call, Vendor

PROMPT = "Refund 7 and 8 for bob@example.com"
FRAMEWORKS = ("langgraph", "openai_agents", "pydantic_ai")
CRASH = """
import sys, eventstore as es
from tests.frameworks import shops
database, run_id, *given = sys.argv[1:]
shop = shops.shop(*given, crashes=True)
shop.resume(es.connect(database).scoped(actor="bob"), run_id, reject=[8], budgets=["team"])
"""
exhaustive = pytest.mark.exhaustive
each_framework = pytest.mark.parametrize("framework", FRAMEWORKS)
each_wire = pytest.mark.parametrize(
    "wire", ["chat", *[pytest.param(one, marks=exhaustive) for one in ("responses", "anthropic")]]
)
streamed_too = pytest.mark.parametrize("streams", [False, pytest.param(True, marks=exhaustive)])


@pytest.fixture
def vendor():
    with Vendor(shops.script) as server:
        yield server


@pytest.fixture
def wire():
    return "chat"


@pytest.fixture
def streams():
    return False


@pytest.fixture
def shop(framework, wire, streams, vendor, tmp_path):
    return shops.shop(framework, vendor.url, wire, tmp_path, streams=streams)


def model_calls(journal):
    """All that are on record, in order, each with its usage."""
    outcomes = [
        one
        for one in journal.feed(limit=1000).records
        if one.type in ("model.replied", "model.failed")
    ]
    return [
        (
            Call.on_record(journal.runs.request(one.run_id, one.event.model_call_id, reveal=True)),
            one.event.usage,
        )
        for one in outcomes
    ]


def roots(journal):
    return journal.runs.list(agent="shop")[::-1]


def answer(journal, run, answers):
    for one in journal.runs.get(run.id).pending:
        if given := answers.get(one.arguments["order"]):
            journal.runs.answer(run.id, one.id, given)


def decisions(database):
    with closing(sqlite3.connect(database)) as connection:
        query = (
            "SELECT kind, tool, decision, answered_by FROM eventstore_answers ORDER BY answered_at"
        )
        return connection.execute(query).fetchall()


def differences(shop, journal, **changes):
    own, *below = replace(shop, **changes).replays()
    summary = own.replay_all_sync(journal, subagents=below or True)
    assert not summary.errors, str(summary)
    return {(one.agent, one.name) for one in summary.groups}


@each_framework
@each_wire
@streamed_too
def test_the_record_is_the_servers_log_across_approvals_and_a_crash(
    shop, framework, vendor, tmp_path
):
    journal = es.connect(database := tmp_path / "shop.db")
    journal.budgets.open("team", es.Budget(usd="50"))
    shop.ask(journal, PROMPT, budgets=["team"])
    [run] = journal.runs.list(status="paused")
    assert [(one.kind, one.tool, one.arguments) for one in run.pending] == [
        ("approval", "refund", {"order": order}) for order in (7, 8)
    ]
    answer(journal.scoped(actor="ana"), run, {7: es.Approve()})
    assert journal.runs.get(run.id).status == "paused"

    given = [database, run.id, framework, vendor.url, shop.wire, tmp_path]
    crashed = subprocess.run([sys.executable, "-c", CRASH, *given], cwd=EXAMPLES.parent)
    assert crashed.returncode == -signal.SIGKILL
    with suppress(es.Refused):  # LangGraph returns, as it does for any interrupt.
        shop.resume(journal, run.id, budgets=["team"])
    [doubt] = journal.runs.get(run.id).pending
    assert (doubt.kind, doubt.tool, shop.effects) == ("uncertain", "ship", ["refund 7", "ship 9"])
    journal.scoped(actor="cy").runs.answer(run.id, doubt.id, es.Result("It had left."))
    shop.resume(journal, run.id, budgets=["team"])
    shop.ask(journal, "Is that all?", budgets=["team"])

    first, second = roots(journal)
    assert (first.id, first.status, second.status) == (run.id, "completed", "completed")
    assert shop.effects == ["refund 7", "ship 9"]
    assert len(vendor.log) == 8
    assert model_calls(journal) == vendor.log
    assert first.usage + second.usage == sum((usage for _, usage in vendor.log), es.Usage())
    assert first.cost + second.cost == journal.budgets.get("team").spent.usd > 0
    assert decisions(database) == [
        ("approval", "refund", "approve", "ana"),
        ("approval", "refund", "deny", "bob"),
        ("uncertain", "ship", "result", "cy"),
    ]
    told = journal.threads.messages("t")
    assert not [one for one in told if "bob@" in one.text]
    results = [(one.call.name, one.is_error) for one in told if isinstance(one, es.ToolResult)]
    assert results == [("research", False), ("refund", False), ("refund", True), ("ship", False)]
    assert journal.verify().ok
    assert journal.rebuild().changed == 0

    own, *below = shop.replays()
    summary = own.replay_all_sync(journal, subagents=below or True)
    assert (summary.ok, summary.runs) == (True, 3), str(summary)
    report = own.replay_sync(journal, run.id)
    assert (report.model_calls, report.tool_calls) == (5, 3)
    assert differences(shop, journal, instructions="Be brief.") == {("shop", "instructions")}
    assert differences(shop, journal, refund_description="Pay.") == {("shop", "tools:refund")}
    assert (len(vendor.log), shop.effects) == (8, ["refund 7", "ship 9"])


@pytest.fixture
def done(shop, tmp_path):
    """A journal with one whole run, in which one refund is approved with an edit."""
    with es.connect(tmp_path / "shop.db") as journal:
        shop.ask(journal, f"{PROMPT} with {CANARY}")
        [run] = roots(journal)
        answer(journal, run, {7: es.Approve(arguments={"order": 70}), 8: es.Result("By hand.")})
        shop.resume(journal, run.id)
        yield journal


@each_framework
def test_edits_and_results_from_the_inbox_reach_the_framework_and_replay(
    shop, done, vendor, tmp_path
):
    [run] = roots(done)
    assert (run.status, shop.effects) == ("completed", ["refund 70", "ship 9"])
    assert "By hand." in str(vendor.log[-1][0].messages)
    assert model_calls(done) == vendor.log
    assert CANARY not in stored(f"sqlite:///{tmp_path}/shop.db")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        query = "SELECT tool, status, tries FROM eventstore_tool_calls ORDER BY call_id"
        assert connection.execute(query).fetchall() == [
            ("research", "returned", 1),
            ("refund", "returned", 1),
            ("refund", "returned", 0),
            ("ship", "returned", 1),
        ]
        [(count,)] = connection.execute("SELECT count(*) FROM eventstore_model_calls")
    assert count == len(vendor.log)
    assert done.runs.diff(run.id, run.id).same

    assert differences(shop, done) == set()
    assert differences(shop, done, redacts=False) == {("shop", "context")}
    assert differences(shop, done, guard_instructions="You guard. Well.") == {
        ("shop", "instructions")
    }
    assert differences(shop, done, research_instructions="Dig.") == {("researcher", "instructions")}
    assert ("shop", "approval:refund") in differences(shop, done, needs_approval=False)
    with pytest.raises(es.UsageError, match="adapter's replay"):
        es.Agent("shop", model=ScriptedModel([])).replay_sync(done, run.id)


@each_framework
def test_a_denial_is_final(shop):
    journal = es.connect(":memory:")
    shop.ask(journal, PROMPT)
    [run] = roots(journal)
    answer(journal, run, {8: es.Deny("No.")})
    with pytest.raises(es.Refused, match="another answer already"):
        shop.resume(journal, run.id, approve=[7, 8])
    assert (shop.effects, journal.runs.get(run.id).status) == ([], "paused")
    shop.resume(journal, run.id, reject=[8])
    assert shop.effects == ["refund 7", "ship 9"]


@each_framework
def test_a_run_that_was_cancelled_while_it_waited_is_not_resumed(shop):
    journal = es.connect(":memory:")
    shop.ask(journal, PROMPT)
    journal.runs.cancel(roots(journal)[0].id, "Too late.")
    with pytest.raises(es.Refused, match="Too late"):
        shop.resume(journal, roots(journal)[0].id, approve=[7, 8])
    assert shop.effects == []


@each_framework
@each_wire
@streamed_too
def test_a_budget_caps_a_reply_and_fails_the_run_if_that_cuts_it(shop, vendor):
    journal, vendor.output_tokens = es.connect(":memory:"), 300
    with pytest.raises(es.BudgetExceeded, match="left 200 tokens"):
        shop.ask(journal, "Well?", budget=es.Budget(output_tokens=500))
    [run] = roots(journal)
    assert [usage.output_tokens for _, usage in vendor.log] == [300, 200]
    assert (run.status, run.error.kind, run.usage.output_tokens) == ("failed", "budget", 500)
    assert journal.budgets.get(run=run.id).holds == {}


@each_framework
@each_wire
@streamed_too
def test_service_tiers_and_cache_writes_have_their_own_prices(shop, vendor):
    journal, vendor.tier, vendor.hour_writes = es.connect(":memory:"), "priority", 100_000
    shop.ask(journal, "Well?")
    used = sum((usage for _, usage in vendor.log), es.Usage())
    fresh = used.input_tokens - used.cached_input_tokens - used.cache_write_tokens
    counts = fresh, used.cached_input_tokens, 2 * 7, 2 * 100_000, used.output_tokens
    rates = (
        ("3", "0.3", "3.75", "6", "15")
        if shop.wire == "anthropic"
        else ("3.5", "0.875", 0, 0, "14")
    )
    assert roots(journal)[0].cost * 10**6 == sum(
        n * Decimal(r) for n, r in zip(counts, rates, strict=True)
    )


@each_framework
def test_the_command_replays_many_runs(shop, done, framework, vendor, tmp_path, monkeypatch):
    (tmp_path / f"{framework}_code.py").write_text(
        "from tests.frameworks import shops\n"
        f"given = {framework!r}, {vendor.url!r}, 'chat', '.'\n"
        "made = lambda **options: shops.shop(*given, **options).replays()[0]\n"
        "same, changed = made(), made(instructions='Be brief.')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    options = "--no-subagents", "--db", str(tmp_path / "shop.db")
    same = cli("replay", "--agent", f"{framework}_code:same", *options)
    assert (same.code, same.out) == (0, "1 of 1 runs replay as recorded.\n"), same.err
    changed = cli("replay", "--agent", f"{framework}_code:changed", *options)
    assert changed.code == 1
    assert '+instructions: "Be brief."' in changed.out


@pytest.mark.parametrize(
    "framework", [FRAMEWORKS[0], *[pytest.param(one, marks=exhaustive) for one in FRAMEWORKS[1:]]]
)
@pytest.mark.parametrize(
    ("category", "text"),
    [
        ("prompts", "Refund 7 and 8"),
        ("model_output", "Yes."),
        ("tool_results", "Did refund"),
        ("tool_arguments", "'order'"),
    ],
)
def test_a_masked_category_is_in_no_event(shop, category, text):
    journal = es.connect(":memory:", redaction=es.Redaction(**{category: "mask"}))
    shop.ask(journal, "Well?")
    shop.ask(journal, PROMPT)
    shop.resume(journal, roots(journal)[-1].id, reject=[8])
    shown = [
        one.data for one in journal.feed(limit=1000).records if one.type != "run.setup_changed"
    ]
    assert text not in str(shown).replace("\\", "").replace('"', "'")
    assert differences(shop, journal) == set()


@each_framework
def test_a_request_that_is_turned_away_is_on_record_and_its_failure_is_replayed(shop, vendor):
    journal = es.connect(":memory:")
    vendor.script = lambda call: "Fine." if call.instructions.endswith(shops.GUARD) else 429
    with pytest.raises(Exception, match="429"):
        shop.ask(journal, PROMPT)
    assert (roots(journal)[0].status, model_calls(journal)) == ("failed", vendor.log)
    assert differences(shop, journal) == set()


@each_framework
def test_a_run_is_shown_without_what_only_a_replay_needs(shop, tmp_path):
    with es.connect(database := tmp_path / "shop.db") as journal:
        shop.ask(journal, PROMPT)
        shown = cli("show", roots(journal)[0].id, "--db", str(database))
    assert "Refund 7 and 8 for [REDACTED_EMAIL]" in shown.out
    assert "values_kept" not in shown.out
    assert "your application resumes it" in shown.err


@each_framework
def test_it_waits_and_is_replayed_on_postgres_for_a_tenant(shop, postgres_url):
    with es.connect(postgres_url) as whole:
        journal = whole.scoped(tenant="acme")
        shop.ask(journal, PROMPT, budget=es.Budget(usd="5"))
        answer(journal, run := roots(journal)[0], {7: es.Approve(), 8: es.Deny()})
        shop.resume(journal, run.id)
        shop.ask(journal, "Well?")
        assert differences(shop, journal) == set()
        assert journal.runs.get(run.id).cost == journal.budgets.get(run=run.id).spent.usd
        assert journal.verify().ok


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["batched", "per_call"])
async def test_an_async_graph_is_approved_from_the_inbox_and_replayed(
    load_example, mode, sqlite_url, monkeypatch
):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langchain_core.tools import tool

    from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver, LangGraphReplay

    @tool
    async def refund(order: int) -> str:
        """Pay an order back."""
        return f"Refunded {order}."

    model = load_example("langgraph").StandIn()
    monkeypatch.setattr(type(model), "bind_tools", lambda self, tools, **_: self)
    asking = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=mode)
    async with await es.aconnect(sqlite_url.replace("sqlite:", "sqlite+aiosqlite:")) as journal:
        graph = create_agent(
            model, [refund], middleware=[asking], checkpointer=JournalSaver(journal)
        )
        config = {
            "configurable": {"thread_id": "t"},
            "callbacks": [callbacks := JournalCallbacks(journal)],
        }
        await graph.ainvoke({"messages": [("user", "Refund order 7")]}, config)
        [run] = await journal.runs.list(status="paused")
        await journal.runs.answer(run.id, run.pending[0].id, es.Approve(arguments={"order": 8}))
        state = await graph.ainvoke(await callbacks.acommand(run.id), config)
        assert state["messages"][-1].text.endswith("Refunded 8.")
        report = await LangGraphReplay(graph).replay(journal, run.id)
        assert (report.ok, report.tool_calls) == (True, 1), str(report)


@pytest.mark.parametrize("framework", ["langgraph"])
def test_an_answer_to_one_of_several_calls_is_given_to_no_other(shop, tmp_path):
    from langgraph.types import Command

    journal = es.connect(database := tmp_path / "shop.db")
    shop.ask(journal, PROMPT)
    [run] = roots(journal)
    answer(journal.scoped(actor="ana"), run, {8: es.Approve()})
    with pytest.raises(es.Refused, match="no answer yet"):
        shop.resume(journal, run.id)
    with pytest.raises(ValueError, match="does not match"):
        shop._invoke(journal, Command(resume={"decisions": [{"type": "approve"}]}), {})
    assert decisions(database) == [("approval", "refund", "approve", "ana")]


@pytest.mark.parametrize("framework", ["langgraph"])
def test_an_answer_that_the_middleware_does_not_allow_is_refused(shop):
    journal = es.connect(":memory:")
    shop.needs_approval = {"allowed_decisions": ["approve", "reject"]}
    shop.ask(journal, PROMPT)
    [run] = roots(journal)
    for refused in (es.Approve(arguments={"order": 70}), es.Result("By hand.")):
        with pytest.raises(es.Refused, match="does not allow"):
            answer(journal, run, {7: refused})
    answer(journal, run, {7: es.Approve(), 8: es.Deny()})
    shop.resume(journal, run.id)
    assert shop.effects == ["refund 7", "ship 9"]


@each_framework
def test_a_decision_on_a_question_from_before_the_recording_is_on_record(shop, framework, tmp_path):
    journal = es.connect(database := tmp_path / "shop.db")
    shop.ask(journal, PROMPT)
    journal.erase(run_id=roots(journal)[0].id)
    shop.resume(journal.scoped(actor="bob"), None, reject=[8])
    assert shop.effects == ["refund 7", "ship 9"]
    given = {(decision, by) for _, _, decision, by in decisions(database)}
    whole = {"result"} if framework == "langgraph" else {"approve", "deny"}
    assert given == {(decision, "bob") for decision in whole}
    with pytest.raises(es.ContentDropped, match="erasure"):
        shop.replays()[0].replay_sync(journal, roots(journal)[0].id)


@each_framework
def test_two_runs_are_compared_by_what_was_sent(shop):
    journal = es.connect(":memory:")
    for instructions in ("Be brief.", "Be kind."):
        replace(shop, instructions=instructions).ask(journal, "Is it open?")
    diff = journal.runs.diff(*[run.id for run in roots(journal)])
    assert not diff.same and "Be brief." in str(diff) and "Be kind." in str(diff)
