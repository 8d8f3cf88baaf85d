"""Which runs did this, and who approved what."""

import csv
import io
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

import eventstore as es
from eventstore.harness.testing import call

from ..cli import cli
from ..cli import folder as folder
from ..harness.helpers import counted, scripted
from .test_views import decide, shop

SECRET = "sk-proj-" + "a1B2c3D4" * 6


def ids(runs):
    return [run.id for run in runs]


def test_runs_are_found_by_tool_budget_and_text(journal):
    journal.budgets.open("team", es.Budget(calls=100))
    lookup, _ = counted("lookup", read_only=True)
    say = es.tool(lambda said: "Heard.", name="say", read_only=True)
    scripted(["A TEAPOT."]).run_sync(journal, f"Hi {SECRET}", run_id="reply", budgets=["team"])
    scripted([call("lookup", order=4711), "Ok."], [lookup]).run_sync(journal, "?", run_id="tool")
    escaped = es.ToolCall("say", r'{"said": "Caf\u00e9"}')
    scripted([escaped, "Ok."], [say]).run_sync(journal, "Teapots?", run_id="escaped")
    graph = es.Graph("g", start="n")
    graph.node(lambda state: {"found": ["Straße"]}, name="n")
    graph.run_sync(journal, {}, run_id="graph")
    find = journal.runs.list

    assert ids(find(tool="lookup")) == ids(find(text="4711")) == ["tool"]
    assert ids(find(budget="team")) == ids(find(text="teapot", budget="team")) == ["reply"]
    with pytest.raises(es.NotFound, match="taem"):
        find(budget="taem")
    assert ids(find(text="teapot")) == ["escaped", "reply"]
    assert ids(find(text="CAFE\u0301")) == ["escaped"] and ids(find(text="strasse")) == ["graph"]
    assert find(tool="look") == find(text=SECRET) == find(text="parts") == []
    assert journal.scoped(tenant="other").runs.list(text="teapot") == []
    journal.compact(before=datetime.now(UTC) + timedelta(1), keep="state")
    assert ids(find(text="teapot")) == ["reply"]


def test_a_search_is_paged_and_reports_progress(journal, monkeypatch):
    monkeypatch.setattr("eventstore.runs.searching._RUNS_PER_QUERY", 3)
    for number in range(10):
        scripted(["odd" if number % 2 else "even"]).run_sync(journal, "?", run_id=f"r{number}")
    pages, after, seen = [], None, []
    while not pages or after:
        page = journal.runs.list(text="even", limit=2, after=after, progress=seen.append)
        pages.append(ids(page))
        after = page.cursor
    assert pages == [["r8", "r6"], ["r4", "r2"], ["r0"]] and len(seen) == 10


@pytest.mark.parametrize("wrong", [{"text": " "}, {"text": 7}, {"tool": ""}, {"budget": ["a"]}])
def test_a_wrong_filter_is_refused(wrong):
    with pytest.raises(es.InvalidValue, match=next(iter(wrong))):
        es.connect(":memory:").runs.list(**wrong)


def test_the_approvals_command(folder):
    with es.connect("eventstore.db") as journal:
        answers = es.Deny("=SUM(A1)\n\x1b[2J"), es.Approve(arguments={"order": 80})
        decide(shop(7, 8), journal, "r", *answers)
        journal.runs.fork("r", turn=2)
        decide(shop(9), journal, "gone", es.Approve(), subject="c")
        journal.erase(subject="c")

    denied, edited, gone = cli("approvals", "--json").json["approvals"]
    assert (denied["tool"], denied["arguments"]) == ("refund", {"order": 7})
    assert (denied["decision"], denied["answered_by"]) == ("deny", "ana")
    assert 0 <= denied["waited_seconds"] < 60 and edited["edited_arguments"] == {"order": 80}
    assert (gone["run_id"], gone["answered_by"], gone["arguments"]) == ("gone", "ana", None)
    assert "approve, edited" in cli("approvals", "--tool", "refund").out
    assert cli("approvals", "--by", "bo").err == "No decisions match.\n"

    table = list(csv.DictReader(io.StringIO(cli("approvals", "--csv", "--since", "1d").out)))
    assert [row["decision"] for row in table] == ["deny", "approve", ""]
    with closing(sqlite3.connect("eventstore.db")) as db:
        view = db.execute("SELECT * FROM eventstore_answers WHERE decision = 'deny'")
        [row] = view.fetchall()
    shown = dict(zip([column[0] for column in view.description], row, strict=True))
    assert list(table[0]) == list(denied) == list(shown)
    assert all(denied[name] == shown[name] for name in ("root_id", "thread_id", "call_id"))
    assert table[0]["note"] == r"'=SUM(A1)\n\x1b[2J"
    assert [run["id"] for run in cli("runs", "--text", "=sum", "--json").json["runs"]][-1] == "r"
