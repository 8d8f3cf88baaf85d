import asyncio
import threading
import time
from decimal import Decimal

import pytest

import eventstore as es
from eventstore.adapters.stores.jsonl import JsonlStore
from eventstore.budgets.amounts import Budget
from eventstore.entities.entity import ENTITIES
from eventstore.entities.trimming import Erased
from eventstore.execution.executor import block
from eventstore.harness.testing import ScriptedModel, call
from eventstore.retention import erasing
from eventstore.store import Write
from eventstore.values import clock

from ..evidence.support import ask, bundle, everything, heads_of, load, rows_of, soon
from ..samples import Note, texts

CANARY, NAME = "zebra-canary", "ada-lovelace"


def fill(journal):
    """The canary, by every way that a subject's content can come; and a stranger's beside it."""
    ask(journal, "r1", CANARY, thread_id="t1", labels={"subject": NAME, "note": CANARY})
    ask(journal, "child", CANARY, parent_id="r1")
    ask(journal, "alone", CANARY, labels={"subject": NAME})
    journal.tasks.spawn("ship", CANARY * 500, id="k1", parent_id="child", metadata={CANARY: 1})
    journal.tasks.spawn("mail", CANARY, id="k2", subject=NAME)
    journal.board("t1").add(CANARY)
    journal.append("profile", [Note(CANARY)], subject=NAME)
    ask(journal, "r2", "stranger", thread_id="t2", labels={"subject": "bob"})
    ask(journal.scoped(tenant="acme"), "r1", "foreigner", thread_id="t1")
    return journal


def test_a_subject_is_gone_and_stays_gone(anywhere):
    journal = fill(anywhere)
    older, signed = bundle(journal), journal.attest()
    stranger, before = journal.runs.get("r2"), everything(journal)
    plan = journal.erase(subject=NAME, dry_run=True)
    assert everything(journal) == before

    receipt = journal.erase(subject=NAME)
    assert (receipt.events, receipt.kinds) == (plan.events, plan.kinds)
    assert (receipt.kinds["run"], receipt.kinds["task"], receipt.kinds["stream"]) == (3, 2, 1)
    assert receipt.streams["profile"] == journal.read("profile")[-1].hash
    assert journal.rebuild().changed == 0
    assert load(journal, older).added == 0
    stored = everything(journal) + repr(receipt)
    assert (CANARY in stored, NAME in stored, "foreigner" in stored) == (False, False, True)
    assert journal.runs.get("r2") == stranger
    assert journal.runs.list(labels={"subject": NAME}) == []
    with pytest.raises(es.ContentDropped, match="erased"):
        _ = journal.runs.get("r1", reveal=True).output
    assert (journal.tasks.get("k1", reveal=True).input, journal.board("t1").cards()) == (None, [])
    report = journal.verify(signed)
    assert (report.problems, report.dropped) == ([], receipt.events)
    assert journal.erase(subject=NAME).streams == {}


@pytest.mark.parametrize("name", ["journal.db", "journal.jsonl"])
def test_the_bytes_leave_our_files(tmp_path, name):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.iterdir())

    path = tmp_path / name
    with es.connect(JsonlStore(path) if path.suffix == ".jsonl" else path) as journal:
        fill(journal).compact(soon(), keep="state")
        assert CANARY.encode() in stored()
        journal.erase(subject=NAME)
        assert CANARY.encode() not in stored() and NAME.encode() not in stored()


def test_late_writes_are_refused(journal):
    fill(journal)
    claim = journal.tasks.claim("w", "ship")
    journal.erase(subject=NAME)
    assert journal.tasks.claim("w") is None
    assert [journal.tasks.get(id).status for id in ("k1", "k2")] == ["abandoned", "cancelled"]
    for write in (
        lambda: journal.append("profile", [Note(CANARY)]),
        lambda: journal.append("profile", [Note(CANARY)], 0),
        lambda: journal.append("profile", [Note(CANARY)], 2, ids=["a"]),
        lambda: journal.board("t1").add(CANARY),
        lambda: ask(journal, "r3", CANARY, thread_id="t1"),
        lambda: journal.runs.label("r1", note=CANARY),
        lambda: ask(journal, "r4", CANARY, parent_id="alone"),
        lambda: journal.tasks.spawn("late", CANARY, parent_id="alone"),
        lambda: journal.tasks.complete(claim, CANARY),
        lambda: journal.tasks.heartbeat(claim),
    ):
        with pytest.raises(es.Refused, match=r"erased|abandoned"):
            write()
    assert CANARY not in everything(journal)


def test_a_run_is_erased_while_it_runs(journal):
    @es.tool(read_only=True)
    def slow() -> str:
        """Returns only after its run was erased."""
        journal.erase(thread_id="t1")
        return CANARY

    agent = es.Agent("a", model=ScriptedModel([call("slow"), CANARY]), tools=[slow])
    run = agent.run_sync(journal, CANARY, run_id="r1", thread_id="t1")
    assert (run.status, run.error.kind) == ("cancelled", "erased")
    assert [head.due for head in heads_of(journal).values() if head.due] == []
    with pytest.raises(es.Refused, match="erased"):
        journal.board("t1").add(CANARY)
    assert CANARY not in everything(journal)
    assert journal.verify().ok


def test_forks_and_queued_runs_go_too(journal):
    ask(journal, "r1", CANARY)
    journal.runs.fork("r1", id="f1", turn=1)
    journal.runs.fork("f1", id="f2", turn=1)
    journal.runs.label("r1", subject=NAME)
    with pytest.raises(es.Refused, match="subject of '@run/r1' cannot change"):
        journal.runs.label("r1", subject="bob")
    assert journal.erase(subject=NAME).kinds["run"] == 3
    assert CANARY not in everything(journal)
    assert journal.runs.list(active=True) == []
    assert [head.due for head in heads_of(journal).values() if head.due] == []
    with pytest.raises(es.ContentDropped):
        journal.runs.fork("r1", id="f3", turn=1)
    assert journal.verify().ok


def test_spending_stays(journal, monkeypatch):
    journal.budgets.open("team", Budget(usd="10"))
    journal.budgets.settle(journal.budgets.reserve("team", usd="2"), usd="1")
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: 10**15)
        ask(journal, "old", thread_id="t1")
    middle = fill(journal).runs.history("r1")[-4].time

    def figures():
        by = ["day", "model", "run", "root", "thread"]
        windows = [{}, {"since": middle}, {"until": middle}, {"run_id": "r1"}]
        runs = [(run.id, run.cost, run.usage) for run in journal.runs.list()]
        return [journal.budgets.totals(by, **one) for one in windows], runs

    before = figures()
    assert all(before[0])
    for step in (
        lambda: journal.compact(soon()),
        lambda: journal.erase(run_id="alone"),
        lambda: journal.compact(soon(), keep="state"),
        lambda: journal.erase(thread_id="t1"),
    ):
        assert step().events
        assert figures() == before
    assert journal.budgets.get("team").spent.usd == Decimal(1)
    assert journal.verify().ok


def test_a_tenant_is_erased_alone(journal):
    acme = journal.scoped(tenant="acme")
    fill(journal)
    acme.append("notes", [Note("foreigner")])
    acme.budgets.open("team", Budget(usd="10"))
    with pytest.raises(es.UsageError, match="confined"):
        journal.scoped(tenant="other").erase(tenant="acme")
    with pytest.raises(es.UsageError, match="same ids"):
        journal.all_tenants().erase(thread_id="t1")
    for what in ({}, {"thread_id": "t1", "subject": NAME}, {"tenant": ""}, {"subject": ""}):
        with pytest.raises(es.InvalidValue):
            journal.erase(**what)
    journal.erase(tenant="acme")
    assert "foreigner" not in everything(journal)
    assert CANARY in journal.runs.get("r1").output
    assert acme.budgets.reserve("team", usd="1")
    with pytest.raises(es.Refused, match="erased"):
        acme.append("notes", [Note("again")])


def test_an_erasure_can_stop_anywhere_and_be_run_again():
    for stop in range(1, len(fill(es.connect(":memory:")).erase(subject=NAME).streams)):
        journal = fill(es.connect(":memory:"))
        with pytest.raises(ZeroDivisionError):
            journal.erase(subject=NAME, progress=lambda done: 1 / (done - stop))  # noqa: B023
        assert journal.verify().ok
        journal.erase(subject=NAME)
        assert CANARY not in everything(journal)


def test_what_begins_during_an_erasure_is_erased_too():
    journal = fill(es.connect(":memory:"))

    def spawn(done):
        if done == 1:  # The thread is closed by now, and its runs are not.
            journal.tasks.spawn("late", CANARY, parent_id="child")

    journal.erase(subject=NAME, progress=spawn)
    assert CANARY not in everything(journal)


def test_a_bundle_cannot_add_to_an_erased_thread():
    source, target = fill(es.connect(":memory:")), es.connect(":memory:")
    load(target, bundle(source, run_id="child"))
    target.erase(thread_id="t1")
    with pytest.raises(es.Refused, match="erased here"):
        load(target, bundle(source, run_id="r1"))
    assert CANARY not in everything(target)


def test_content_that_was_put_back_fails_verification():
    journal, forged = es.connect(":memory:"), es.connect(":memory:")
    journal.append("profile", [Note(CANARY)], subject=NAME)
    first = rows_of(journal)[-1]
    journal.erase(subject=NAME)
    last = next(row for row in rows_of(journal)[::-1] if row.stream == "profile")
    block(forged.core.store.write([Write(None, heads_of(journal)["", "profile"], [first, last])]))
    assert "put back" in str(*forged.verify().problems)


def test_a_subject_leaves_versions_alone_and_outlasts_a_rebuild(engine):
    journal = es.connect(engine)
    assert journal.append("p", [Note("a")], 0) == 1
    assert journal.append("p", [Note("b")], 1, subject=NAME) == 2
    assert journal.append("p", [Note("c")], 2, subject=NAME) == 3
    with pytest.raises(es.Refused, match="another subject"):
        journal.append("p", [Note("d")], subject="bob")
    with pytest.raises(es.InvalidValue, match="Only compact and erase"):
        journal.append("p", [Erased()])
    assert texts(journal.read("p")) == ["a", "b", "c"]
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM eventstore_heads")
        connection.exec_driver_sql("DELETE FROM eventstore_labels")
    journal.rebuild()
    with engine.connect() as connection:  # It is rolled back, and the erasure with it.
        assert journal.within(connection).erase(subject=NAME).events == 4
    assert journal.erase(subject=NAME).events == 4
    assert journal.read("p")[0].event == es.Dropped()


@pytest.mark.parametrize(
    ("erase", "left"), [(None, {}), (lambda state: {"count": state["count"]}, {"count": 1})]
)
def test_an_entity_says_what_stays_of_it(journal, erase, left, monkeypatch):
    customer = es.Entity(
        "customer",
        initial={},
        decide=lambda state, text: [Note(text)],
        evolve=lambda state, note: {"text": note.text, "count": state.get("count", 0) + 1},
        summarise=lambda state: es.Summary(name=state.get("text"), labels={"subject": NAME}),
        erase=erase,
    )
    customers = journal.entities(customer)
    customers.execute("c", CANARY)
    with monkeypatch.context() as patch:
        patch.delitem(ENTITIES, "customer")
        with pytest.raises(es.UsageError, match="does not define"):
            journal.erase(subject=NAME)
    journal.erase(subject=NAME)
    assert customers.get("c").state == customers.get("c", at=2).state == left
    with pytest.raises(es.ContentDropped):
        customers.get("c", at=1)
    with pytest.raises(es.Refused, match="erased"):
        customers.execute("c", CANARY)
    assert CANARY not in everything(journal)
    assert journal.verify().ok and not journal.rebuild().changed


def test_no_one_else_can_mark_a_stream_as_erased():
    with pytest.raises(es.InvalidValue, match="reserved"):
        es.connect(":memory:").tasks.spawn("ship", labels={"@erased": "true"})


@pytest.mark.anyio
async def test_a_call_that_begins_during_an_erasure_is_charged(journal, monkeypatch):
    tool_began, may_return = threading.Event(), threading.Event()

    @es.tool(read_only=True)
    def look() -> str:
        """Look."""
        tool_began.set()
        may_return.wait(30)
        return "Seen."

    async def after_the_next_call_began(core, heads):
        may_return.set()
        while journal.runs.get("r1").model_calls < 2:
            time.sleep(0.005)

    journal.budgets.open("team", Budget(usd="100"))
    model = ScriptedModel([call("look"), "Done."], delay=0.3, price=es.Price(input="2", output="8"))
    agent = es.Agent("shop", model=model, tools=[look])
    running = asyncio.create_task(agent.run(journal, "?", run_id="r1", budgets=["team"]))
    await asyncio.to_thread(tool_began.wait, 30)
    cost_before = journal.runs.get("r1").cost
    monkeypatch.setattr(erasing, "_hand_down", after_the_next_call_began)
    await asyncio.to_thread(journal.erase, run_id="r1")
    await asyncio.gather(running, return_exceptions=True)
    budget = journal.budgets.get("team")
    assert not budget.holds
    assert budget.spent.usd == journal.runs.get("r1").cost > cost_before
