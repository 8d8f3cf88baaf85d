"""No call that has finished is made again, however each framework is invoked after a crash."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import eventstore as es

from . import shops
from .conftest import EXAMPLES
from .vendor import Vendor

CRASH = """
import asyncio, sys, eventstore as es
from tests.frameworks.test_recovery import Teller
asyncio.run(Teller(*sys.argv[1:], last="crashes").invoke())
"""
QUICK, OTHERS = ["node", "session"], ["graph", "graph, prompted again", "conversation"]


class Teller:
    """It pays orders 1 and 2. The first has finished by the time that the second is paid."""

    def __init__(self, way, url, folder, last="returns"):
        self.way, self.last, self.log = way, last, Path(folder) / "effects"
        self.journal = es.connect(Path(folder) / "shop.db")
        framework = {"session": "openai_agents", "conversation": "pydantic_ai"}
        self.model = shops.shop(framework.get(way, "langgraph"), url, "chat", folder).model

    @property
    def effects(self):
        return sorted(self.log.read_text()) if self.log.exists() else []

    def pay(self, order: int) -> str:
        """Pay an order."""
        while order == 2 and not any(
            one.type == "tool.returned" for one in self.journal.feed(limit=1000).records
        ):
            time.sleep(0.01)
        with self.log.open("a") as log:
            log.write(str(order))
        if order == 2 and self.last == "crashes":
            os.kill(os.getpid(), signal.SIGKILL)
        while order == 2 and self.last == "hangs":
            time.sleep(0.01)
        return f"Paid {order}."

    async def invoke(self):
        """It gives the replay of its code."""
        run, replay = getattr(self, self.way.partition(",")[0])()
        with suppress(es.Refused):  # LangGraph returns, as it does for any interrupt.
            await run()
        return replay

    def graph(self):
        from langchain.agents import create_agent

        return self._invoked(
            lambda saver: create_agent(self.model(), [self.pay], checkpointer=saver)
        )

    def node(self):
        from langchain_core.tools import tool
        from langgraph.graph import START, MessagesState, StateGraph

        def both(state):
            return {"messages": [("ai", tool(self.pay).invoke({"order": one})) for one in (1, 2)]}

        return self._invoked(
            StateGraph(MessagesState).add_node(both).add_edge(START, "both").compile
        )

    def _invoked(self, compile):
        from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver, LangGraphReplay

        graph = compile(JournalSaver(self.journal))
        config = {"configurable": {"thread_id": "t"}, "callbacks": [JournalCallbacks(self.journal)]}
        is_prompted = self.way.endswith("again") or not self.effects
        input = {"messages": [("user", "Pay.")]} if is_prompted else None
        return lambda: graph.ainvoke(input, config), LangGraphReplay(graph)

    def session(self):
        from agents import Agent, function_tool

        from eventstore.adapters.openai_agents import AgentsReplay, JournalRunner, JournalSession

        agent = Agent("teller", model=self.model(), tools=[function_tool(self.pay)])
        runner, session = JournalRunner(self.journal), JournalSession("t", self.journal)
        return lambda: runner.run(agent, "Pay.", session=session), AgentsReplay(agent)

    def conversation(self):
        from pydantic_ai import Agent

        from eventstore.adapters.pydantic_ai import JournalCapability, PydanticAIReplay

        recorder = JournalCapability(self.journal)
        agent = Agent(self.model(), name="teller", tools=[self.pay], capabilities=[recorder])
        return lambda: agent.run("Pay.", conversation_id="t"), PydanticAIReplay(agent)


@pytest.fixture
def vendor():
    def script(call):
        orders = [("pay", {"order": 1}), ("pay", {"order": 2})]
        return "Done." if call.messages[-1][0] == "result" else orders

    with Vendor(script) as server:
        yield server


async def recover(teller):
    for _ in range(2):  # To be invoked again with no answer changes nothing.
        await teller.invoke()
        [run] = teller.journal.runs.list(status="paused")
        assert [(one.kind, one.arguments) for one in run.pending] == [("uncertain", {"order": 2})]
    teller.journal.runs.answer(run.id, run.pending[0].id, es.Result("It was paid."))
    replay = await teller.invoke()
    assert (teller.journal.runs.get(run.id).status, teller.effects) == ("completed", ["1", "2"])
    report = await replay.replay(teller.journal, run.id)
    assert report.ok, str(report)
    assert teller.journal.verify().ok


@pytest.mark.anyio
@pytest.mark.parametrize(
    "way", [*QUICK, *[pytest.param(one, marks=pytest.mark.exhaustive) for one in OTHERS]]
)
async def test_after_a_kill_each_order_is_paid_once(way, vendor, tmp_path):
    command = [sys.executable, "-c", CRASH, way, vendor.url, tmp_path]
    assert subprocess.run(command, cwd=EXAMPLES.parent).returncode == -signal.SIGKILL
    await recover(Teller(way, vendor.url, tmp_path))


@pytest.mark.anyio
@pytest.mark.parametrize("way", [*QUICK, *OTHERS])
async def test_after_a_cancellation_each_order_is_paid_once(way, vendor, tmp_path):
    teller = Teller(way, vendor.url, tmp_path, last="hangs")
    task = asyncio.create_task(teller.invoke())
    while len(teller.effects) < 2:
        assert not task.done(), task.result()
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.wait([task], timeout=2)
    teller.last = "returns"
    await asyncio.wait([task])
    await recover(teller)


@pytest.mark.anyio
async def test_a_run_that_is_at_work_in_this_process_has_not_crashed(vendor, tmp_path):
    first = Teller("conversation", vendor.url, tmp_path, last="hangs")
    task = asyncio.create_task(first.invoke())
    while len(first.effects) < 2:
        await asyncio.sleep(0.01)
    await Teller("conversation", vendor.url, tmp_path).invoke()
    first.last = "returns"
    await task
    assert [run.status for run in first.journal.runs.list()] == ["completed"] * 2
    assert first.effects == ["1", "1", "2", "2"]
