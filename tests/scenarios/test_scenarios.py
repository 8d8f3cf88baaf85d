"""A few scenarios on each store, and proof that their checks can fail."""

import pytest

from eventstore.harness.agents.tool_checks import ToolChecks
from eventstore.harness.recording.gate import Gate
from eventstore.queues.capacity import Capacity
from eventstore.runs import metering

from ..marks import exhaustive_except
from .world import play

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("first", exhaustive_except([0, 20], range(0, 200, 20)))
async def test_the_invariants_hold_in_memory(first):
    for seed in range(first, first + 20):
        assert (seed, (await play(seed)).watch.faults) == (seed, [])


@pytest.mark.parametrize("seed", [5573, 7532, 7794, 8568, 9161, 9443, 10753, 12734, 14222, 19918])
async def test_the_invariants_hold_where_they_once_did_not(seed):
    """Crashes, redirects, forks and stops that meet in ways which few seeds reach."""
    assert (await play(seed)).watch.faults == []


@pytest.mark.parametrize("seed", exhaustive_except([*range(1000, 1004), 1005], range(1000, 1008)))
async def test_the_invariants_hold_in_a_database(url, seed):
    assert (await play(seed, url)).watch.faults == []


async def charge_nothing(books, run_id, outcome):
    await books.release(metering.hold_id(run_id, outcome.model_call_id))


@pytest.mark.parametrize(
    ("owner", "name", "broken", "fault"),
    [
        (Gate, "approves_or_asks", lambda gate, question: True, "gated: unapproved"),
        (ToolChecks, "_may_restart", lambda checks, call: True, "durable: repeated"),
        (metering, "charge", charge_nothing, "counted: budget"),
        (Capacity, "is_open", lambda self, name, tenant=None: True, "live: limit passed"),
    ],
)
@pytest.mark.exhaustive
async def test_a_broken_product_is_caught(monkeypatch, owner, name, broken, fault):
    monkeypatch.setattr(owner, name, broken)
    for seed in range(200):
        if fault in dict((await play(seed)).watch.faults):
            return
    pytest.fail(f"No scenario found {fault!r}.")
