"""What a release stored opens, whole, in every later one."""

import shutil
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest

import eventstore as es
from eventstore.scanner import scanning

from . import frameworks
from .make import CHAT, INVOICE, KEY, ORDER, PACK, PRICED, PROMPT, SHOP

FIXTURES = sorted(Path(__file__).parent.glob("[0-9]*/*"))
FORMAT_2_ON = [path for path in FIXTURES if path.parent.name != "1"]


def _name(path):
    return f"{path.parent.name}/{path.name}"


@pytest.fixture(params=FIXTURES, ids=_name)
def stored(request, tmp_path):
    fixture, location = request.param, tmp_path / "imported.db"
    if fixture.name == "postgres.sql":
        location = request.getfixturevalue("postgres_url")
        with psycopg.connect(location) as connection:
            connection.execute(fixture.read_text())
    elif fixture.name != "bundle.jsonl":
        location = shutil.copy(fixture, tmp_path)
    with es.connect(location, key=KEY) as journal:
        if fixture.name == "bundle.jsonl":
            with fixture.open("rb") as bundle:
                journal.import_(bundle)
        yield journal


@pytest.mark.parametrize("number", ["1", "2"])
def test_each_format_has_a_fixture_for_each_store(number):
    names = [path.name for path in FIXTURES if path.parent.name == number]
    assert names == ["bundle.jsonl", "journal.jsonl", "journal.sqlite", "postgres.sql"]


def test_it_verifies_replays_and_resumes(stored):
    assert stored.verify().problems == []
    finished, paused = stored.runs.get("finished"), stored.runs.get("paused")
    assert (finished.output, paused.status) == ("Order 7 is refunded.", "paused")
    assert stored.runs.list(labels={"order": "7"}) == [paused, finished]
    assert stored.runs.transcript("finished", reveal=True)[0].text == PROMPT
    assert SHOP.replay_all_sync(stored).passed == 2
    assert stored.runs.request("finished", reveal=True).messages[0].text == PROMPT
    assert stored.runs.diff("finished", "paused").steps[2].same
    assert stored.budgets.get("team").spent.usd == finished.cost + paused.cost > Decimal(0)
    assert [card.title for card in stored.board("paused").cards()] == ["Write the report"]
    assert stored.tasks.claim("w1", "ship").task.input == {"order": 7}

    stored.runs.answer("paused", paused.pending[0].id, es.Approve())
    assert SHOP.resume_sync(stored, "paused").output == "Order 7 is refunded."
    assert stored.verify().problems == []


def test_an_approval_that_was_waiting_takes_an_edit(stored):
    [pending] = stored.runs.get("paused").pending
    with pytest.raises(es.InvalidValue, match="order"):
        stored.runs.answer("paused", pending.id, es.Approve(arguments={"order": "eight"}))
    stored.runs.answer("paused", pending.id, es.Approve(arguments={"order": 8}))
    assert SHOP.resume_sync(stored, "paused").output.endswith("Order 8 is refunded.")
    assert SHOP.replay_sync(stored, "paused").ok


@pytest.mark.parametrize("rules", ["as they are", "hiding more", "hiding less"])
def test_masked_runs_replay_and_resume_whatever_the_rules_hide_today(stored, rules, monkeypatch):
    if rules == "hiding more":
        stored.add_secret("Refund order")
        stored.add_secret("is refunded")
    elif rules == "hiding less":
        monkeypatch.setattr(scanning, "_scan", lambda text: [])
    masked = "Refund order 7. My password is [redacted:password]"
    assert stored.runs.transcript("paused")[0].text == masked

    stored.runs.answer("paused", stored.runs.get("paused").pending[0].id, es.Approve())
    assert SHOP.resume_sync(stored, "paused").output == "Order 7 is refunded."

    shown = "Order 7 [redacted:secret]." if rules == "hiding more" else "Order 7 is refunded."
    assert stored.runs.get("paused").output == shown
    for id in ("finished", "paused"):
        assert stored.runs.transcript(id, reveal=True)[0].text == PROMPT
        assert SHOP.replay_sync(stored, id).ok
    assert stored.verify().problems == []


@pytest.mark.parametrize("stored", FORMAT_2_ON, ids=_name, indirect=True)
def test_files_exclusions_and_signed_erasures_are_read(stored):
    assert stored.verify().unproven == []
    assert stored.runs.transcript("kept")[0].files == (INVOICE,)
    assert CHAT.run_sync(stored, "More.", thread_id="chat").output == "I have read 3."


@pytest.mark.parametrize("stored", FORMAT_2_ON, ids=_name, indirect=True)
def test_trimmed_threads_and_large_boards_are_read(stored):
    assert CHAT.run_sync(stored, "More.", thread_id="trimmed").output == "I have read 5."
    assert [len(card.notes or "") for card in stored.board("large").cards()] == [17_999, 0]


@pytest.mark.parametrize("stored", FORMAT_2_ON, ids=_name, indirect=True)
def test_priorities_queues_schedules_and_retries_are_read(stored):
    assert stored.tasks.claim("w1").task.kind == "mail"
    assert stored.queues.get("mail").concurrency == 2
    assert stored.schedules.get("nightly").status == "paused"
    assert stored.runs.get("retried").status == "queued"


@pytest.mark.parametrize("stored", FORMAT_2_ON, ids=_name, indirect=True)
@pytest.mark.anyio
async def test_runs_that_wait_for_a_signal_a_budget_or_a_task_go_on(stored):
    stored.runs.send("signalled", "paid", {"cents": 1}, id="evt_81")
    stored.runs.send("signalled", "delivered", {"by": "van"})
    stored.budgets.update("empty", calls=1)
    stored.tasks.complete(stored.tasks.claim("w1", "parcel"), "P7")
    await es.Worker(stored, [ORDER, PRICED, PACK]).serve(until_idle=True)
    assert stored.runs.get("signalled").output == {"cents": 3450, "by": "van"}
    assert stored.runs.get("broke").output == "Paid for."
    assert [item["result"] for item in stored.runs.get("packing").output] == ["P7"]
    assert stored.tasks.claim("w1", "ask").task.answer == "Yes."


@pytest.mark.parametrize("stored", FORMAT_2_ON, ids=_name, indirect=True)
def test_a_run_of_langgraph_goes_on_replays_and_is_erased(stored):
    pytest.importorskip("langgraph")
    from eventstore.adapters.langgraph import LangGraphReplay

    graph, callbacks = frameworks.graph(stored)
    graph.invoke(callbacks.command(id := frameworks.approve(stored, "graph")), frameworks.THREAD)
    assert stored.runs.get(id).output == "Order 7 is refunded."
    assert stored.runs.request(id).messages[0].text == "Refund order 7."
    assert LangGraphReplay(graph).replay_sync(stored, id).ok
    assert graph.store.get(("users", "c-12"), "drink").value == {"text": "Green tea"}
    stored.erase(subject="c-12")
    assert graph.get_state(frameworks.THREAD).values == {} and graph.store.search(()) == []


@pytest.mark.parametrize("stored", FORMAT_2_ON, ids=_name, indirect=True)
def test_a_run_of_pydantic_ai_replays_and_takes_its_answer(stored):
    pytest.importorskip("pydantic_ai")
    from eventstore.adapters.pydantic_ai import PydanticAIReplay

    teller, capability = frameworks.teller(stored)
    id = frameworks.approve(stored, "teller")
    assert [*capability.results_sync(id).approvals] == ["pyd_ai_tool_call_id__refund"]
    report = PydanticAIReplay(teller).replay_sync(stored, id)
    assert (report.ok, report.model_calls) == (True, 1)
