"""The same refund agent in each framework: see examples/."""

import subprocess
import sys
from decimal import Decimal

import pytest

import eventstore as es
from tests.cli import cli, cli_process

from .conftest import CANARY, stored

REQUEST = f"Refund order 7 for Marguerite, with the key {CANARY}"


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


@pytest.mark.exhaustive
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
