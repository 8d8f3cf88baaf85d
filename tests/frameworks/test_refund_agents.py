"""The same refund agent in each framework: see examples/."""

import os
import signal
import socket
import subprocess
import sys
from decimal import Decimal

import anyio
import pytest

import eventstore as es
from eventstore.adapters.frameworks import abandoned
from eventstore.adapters.frameworks.recorded_run import Recordings, RunStopped
from eventstore.adapters.frameworks.recording import Recording
from eventstore.driving import block
from eventstore.harness.testing import ScriptedModel, call
from eventstore.runs.claims import claim
from eventstore.runs.ownership import Owner
from tests.cli import cli, cli_process

from .conftest import CANARY, EXAMPLES, stored

REQUEST = f"Refund order 7 for Marguerite, with the key {CANARY}"
KILLED_AT_THE_REPLY = """
import os, runpy, sys
from eventstore.adapters.recording import Recording
Recording.model_replied = lambda *_: os.kill(os.getpid(), 9)
import eventstore as es
runpy.run_path(sys.argv[1])["ask"](es.connect(sys.argv[2]), "Refund order 7", budgets=["team"])
"""


def test_it_is_recorded_continued_shown_verified_and_erased(example, url):
    with es.connect(url) as journal:
        assert example.ask(journal, REQUEST) == "Done. Order 7 is refunded."
    with es.connect(url) as journal:  # It shares nothing with the first but the database.
        assert example.ask(journal, "What did I ask first?") == f"You asked: {REQUEST}"
        second, first = journal.runs.list(thread_id="customer-1")
        assert (first.agent, first.status, second.status) == ("refunds", "completed", "completed")
        assert (first.model_calls, first.tool_calls, first.cost) == (2, 1, Decimal("0.0006"))
        story = cli("show", first.id, "--db", url).out
        for line in (
            "for Marguerite, with the key [redacted:api_key]",
            "Calls refund [m1-t1]",
            "Tool refund [m1-t1] returned",
            "Completed, with that reply as its output",
        ):
            assert line in story
        assert journal.verify().ok
        assert journal.rebuild().changed == 0
        assert "Marguerite" in stored(url)
        assert CANARY not in stored(url)

        journal.erase(thread_id="customer-1")
        assert "Marguerite" not in stored(url)
        assert journal.verify().ok
        with pytest.raises(es.Refused, match="erased"):
            example.ask(journal, "What did I ask first?")


def test_the_example_goes_on_in_a_new_process(example, sqlite_url):
    with es.connect(sqlite_url) as journal:
        example.ask(journal, REQUEST)
    command = [sys.executable, example.__file__, sqlite_url, "What did I ask first?"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == f"You asked: {REQUEST}\n", done.stderr


def test_the_command_needs_no_adapter(load_example, sqlite_url):
    with es.connect(sqlite_url) as journal:
        load_example("langgraph").ask(journal, REQUEST)
    assert cli_process("rebuild", "--db", sqlite_url, "--json").json["unknown_kinds"] == []
    erased = cli_process("erase", "--thread", "customer-1", "--yes", "--db", sqlite_url)
    assert erased.code == 0, erased.err
    assert "Marguerite" not in stored(sqlite_url)


@pytest.mark.parametrize(
    ("category", "text"), [("prompts", "Marguerite"), ("tool_results", '"Order 7 is refunded')]
)
def test_a_masked_category_is_masked_in_what_the_framework_stores(
    example, sqlite_url, category, text
):
    with es.connect(sqlite_url, redaction=es.Redaction(**{category: "mask"})) as journal:
        example.ask(journal, REQUEST)
        assert text not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        assert example.ask(journal, "And?") == f"You asked: {REQUEST}"


def test_a_policy_that_drops_what_must_be_read_back_is_refused(example):
    journal = es.connect(":memory:", redaction=es.Redaction(secrets="drop"))
    with pytest.raises(es.UsageError, match="Use 'mask'"):
        example.ask(journal, REQUEST)


@pytest.mark.parametrize(
    ("budget", "calls"),
    [(es.Budget(calls=1), (1, 1)), (es.Budget(tool_calls=0), (1, 0)), (es.Budget(usd="0"), (0, 0))],
)
def test_a_budget_stops_the_run_before_the_call(example, budget, calls):
    journal = es.connect(":memory:")
    journal.budgets.open("team", budget)
    with pytest.raises(es.BudgetExceeded):
        example.ask(journal, REQUEST, budgets=["team"])
    [run], team = journal.runs.list(), journal.budgets.get("team")
    assert (run.status, run.error.kind) == ("failed", "budget")
    assert (run.model_calls, run.tool_calls) == (team.spent.calls, team.spent.tool_calls) == calls
    assert (team.spent.usd, team.holds) == (run.cost, {})


def test_erasing_a_subject_reaches_what_the_framework_stored(example, sqlite_url):
    with es.connect(sqlite_url) as journal:
        example.ask(journal.scoped(tenant="acme"), REQUEST, subject="user-1")
        assert example.ask(journal.scoped(tenant="other"), "Hello") == "You asked: Hello"
        journal.scoped(tenant="acme").erase(subject="user-1")
    assert "Marguerite" not in stored(sqlite_url)


@pytest.mark.skipif(os.name != "posix", reason="It needs SIGKILL.")
def test_any_next_run_ends_one_whose_process_died(sqlite_url):
    with es.connect(sqlite_url) as journal:
        journal.budgets.open("team", es.Budget(usd="1"))
        program = ["-c", KILLED_AT_THE_REPLY, EXAMPLES / "langgraph_refunds.py", sqlite_url]
        assert subprocess.run([sys.executable, *program]).returncode == -signal.SIGKILL
        [dead] = journal.runs.list(status="running")
        assert journal.budgets.get("team").holds

        block(Recording(Recordings(journal, "any", {}), "other", "Hi").start())
        assert journal.runs.get(dead.id).error.kind == "abandoned"
        team = journal.budgets.get("team")
        assert (team.holds, team.spent.calls) == ({}, 1)


def test_a_run_in_another_container_of_this_host_is_not_taken_for_dead(monkeypatch):
    monkeypatch.setattr(abandoned, "SECONDS_BETWEEN_LOOKS", 0)
    journal = es.connect(":memory:")
    shared = Recordings(journal, "any", {})
    with monkeypatch.context() as elsewhere:  # No process here has that id.
        elsewhere.setattr(abandoned, "this_process", lambda: f"{socket.gethostname()}/1:{2**30}")
        alive = block(Recording(shared, "refunds", "Hi", "t").start())
    block(Recording(shared, "refunds", "Hi", "t").start())
    assert journal.runs.get(alive.id).status == "running"


def test_a_silent_run_is_left_by_workers_and_ended_by_any_later_run(monkeypatch):
    monkeypatch.setattr(abandoned, "SECONDS_BETWEEN_LOOKS", 0)
    journal = es.connect(":memory:")
    shared = Recordings(journal, "any", {})
    silent = Recording(shared, "refunds", "Hi")
    block(silent.start())
    assert block(claim(journal.core, {"refunds": Owner("w", 30)}, 10, (), print)) == []
    block(Recording(shared, "refunds", "Hi").start())
    assert journal.runs.get(silent.id).status == "running"

    @es.tool(read_only=True)
    async def wait() -> str:
        """Another framework run starts while this run of our own is at work."""
        monkeypatch.setattr(abandoned, "SILENT_SECONDS", -1)
        await anyio.to_thread.run_sync(block, Recording(shared, "refunds", "Hi").start())
        return "Waited."

    ours = es.Agent("own", model=ScriptedModel([call("wait"), "Done."]), tools=[wait])
    assert ours.run_sync(journal, "Go").output == "Done."
    assert journal.runs.get(silent.id).error.kind == "abandoned"
    with pytest.raises(RunStopped):
        block(silent.tool_starts("k", "", "refund", {}))
