"""Calls that wait for other calls' holds take turns, and none is forgotten."""

import asyncio

import anyio
import pytest

import eventstore as es
from eventstore.budgets.lines import PlaceInLine
from eventstore.harness.testing import ScriptedModel

from ..harness.helpers import until

pytestmark = pytest.mark.anyio

ONE_AT_A_TIME = es.Budget(output_tokens=1500)


@pytest.fixture
def looks(monkeypatch):
    """An item for each time that a waiting call reads its account."""
    seen, has_room = [], PlaceInLine.has_room
    monkeypatch.setattr(PlaceInLine, "has_room", lambda *given: seen.append(1) or has_room(*given))
    return seen


def blocked(journal):
    return [one for one in journal.budgets.history("team") if one.type == "budget.blocked"]


async def test_a_crowd_costs_a_few_looks_for_each_call(journal, looks):
    journal.budgets.open("team", ONE_AT_A_TIME)
    agent = es.Agent("a", model=ScriptedModel(["Yes."], delay=0.002))
    runs = await asyncio.gather(*(agent.run(journal, "?", budgets=["team"]) for _ in range(40)))
    assert [run.output for run in runs] == ["Yes."] * 40
    assert 0 < len(looks) < 6 * 40


async def test_so_it_does_under_another_framework(looks):
    from pydantic_ai import Agent, ModelResponse, TextPart
    from pydantic_ai.models.function import FunctionModel

    from eventstore.adapters.pydantic_ai import JournalCapability

    async def reply(*_):
        await anyio.sleep(0.002)
        return ModelResponse([TextPart("Yes.")])

    journal = es.connect(":memory:")
    journal.budgets.open("team", ONE_AT_A_TIME)
    agent = Agent(FunctionModel(reply), capabilities=[JournalCapability(journal, budgets=["team"])])
    results = await asyncio.gather(*(agent.run("?") for _ in range(20)))
    assert [result.output for result in results] == ["Yes."] * 20
    assert 0 < len(looks) < 6 * 20


@pytest.mark.parametrize("first", ["is cancelled", "needs more"])
async def test_the_first_in_line_holds_up_no_other(memory, first):
    memory.budgets.open("team", es.Budget(input_tokens=3000))
    large = memory.budgets.reserve("team", input_tokens=2000)
    small = memory.budgets.reserve("team", input_tokens=1000)
    agent, waiting = es.Agent("a", model=ScriptedModel(["Yes."])), []
    for id, text in [("first", "?" * 6000 if first == "needs more" else "?"), ("second", "?")]:
        waiting.append(asyncio.create_task(agent.run(memory, text, run_id=id, budgets=["team"])))
        await until(lambda: len(blocked(memory)) == len(waiting))
    if first == "is cancelled":
        memory.runs.cancel("first")
    memory.budgets.release(small)
    with anyio.fail_after(20):
        assert (await waiting[1]).output == "Yes."
        memory.budgets.release(large)
        assert (await waiting[0]).status == ("completed" if first == "needs more" else "cancelled")
