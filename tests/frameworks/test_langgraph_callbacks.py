import asyncio
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import eventstore as es

from .conftest import types

CONFIG = {"configurable": {"thread_id": "t"}}
PRICES = {"stand-in": es.Price(input="2", output="10")}
ASK = {"messages": [("user", "Refund order 7")]}


@pytest.fixture
def agent(load_example):
    """The example's graph, with another body for its tool."""
    from langchain_core.tools import StructuredTool
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver

    def make(journal, body=lambda: "Refunded.", model=None, **options):
        def refund(order: int) -> str:
            """Pay an order back."""
            return body()

        model = model or load_example("langgraph").StandIn()
        builder = StateGraph(MessagesState).add_edge(START, "model").add_edge("tools", "model")
        builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        builder.add_node("tools", ToolNode([StructuredTool.from_function(refund)]))
        builder.add_conditional_edges("model", tools_condition)
        callbacks = JournalCallbacks(journal, **{"prices": PRICES} | options)
        return builder.compile(JournalSaver(journal)).with_config(callbacks=[callbacks])

    return make


def test_a_tool_that_raises_fails_the_run(agent):
    journal = es.connect(":memory:")
    with pytest.raises(ZeroDivisionError):
        agent(journal, lambda: 1 / 0).invoke(ASK, CONFIG)
    [run] = journal.runs.list()
    assert run.error.message == "ZeroDivisionError: division by zero"
    assert types(journal, run)[-2:] == ["tool.failed", "run.failed"]


def test_a_model_that_raises_leaks_no_hold(agent, load_example):
    class Broken(load_example("langgraph").StandIn):
        def _generate(self, *_, **__):
            raise TimeoutError("No answer.")

    journal = es.connect(":memory:")
    with pytest.raises(TimeoutError):
        agent(journal, model=Broken(), budget=es.Budget(usd="1")).invoke(ASK, CONFIG)
    [run] = journal.runs.list(status="failed")
    account = journal.budgets.get(run=run.id)
    assert (account.holds, account.spent.calls) == ({}, 1)


def test_an_interrupt_ends_one_run_and_the_resume_is_the_next(agent):
    from langgraph.types import Command, interrupt

    journal = es.connect(":memory:")
    graph = agent(journal, lambda: interrupt("May I?"))
    graph.invoke(ASK, CONFIG)
    graph.invoke(Command(resume="Approved."), CONFIG)
    second, first = journal.runs.list(thread_id="t")
    assert first.output == {"waiting_for": ["May I?"]}
    assert (second.output, second.tool_calls) == ("Done. Approved.", 1)
    assert types(journal, first)[-3:] == ["tool.started", "run.input_requested", "run.completed"]
    assert first.pending == ()


def test_a_tool_that_waits_is_no_error_in_a_trace(agent):
    from langgraph.types import interrupt
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    from eventstore.adapters.otel import Exporter

    journal, received = es.connect(":memory:"), InMemorySpanExporter()
    agent(journal, lambda: interrupt("May I?")).invoke(ASK, CONFIG)
    assert Exporter(journal, received).catch_up() == 3
    assert all(span.status.is_ok for span in received.get_finished_spans())


def test_an_interrupt_fails_no_run_that_is_recorded_only_inside_the_graph():
    from langchain_core.tools import tool
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import interrupt

    from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver

    @tool
    def ask() -> str:
        """Ask a person."""
        return interrupt("May I?")

    journal = es.connect(":memory:")
    builder = StateGraph(MessagesState).add_edge(START, "node")
    builder.add_node("node", lambda _: ask.invoke({}, {"callbacks": [JournalCallbacks(journal)]}))
    builder.compile(JournalSaver(journal)).invoke(ASK, CONFIG)
    [run] = journal.runs.list()
    assert run.output == {"waiting_for": ["May I?"]}
    assert "tool.failed" not in types(journal, run)


def test_a_tool_whose_graph_sends_a_command_up_has_returned(agent):
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import Command

    inner = StateGraph(MessagesState).add_edge(START, "up")
    inner.add_node(
        "up", lambda _: Command(graph=Command.PARENT, update={"messages": [("ai", "Up.")]})
    )
    journal = es.connect(":memory:")
    agent(journal, lambda: inner.compile().invoke({"messages": []})).invoke(ASK, CONFIG)
    [run] = journal.runs.list(status="completed")
    assert [one for one in types(journal, run) if one in ("tool.returned", "tool.failed")] == [
        "tool.returned"
    ]


def test_a_tool_that_calls_a_model_is_a_sub_run_under_the_same_budget(agent, load_example):
    journal, helper = es.connect(":memory:"), load_example("langgraph").StandIn()
    agent(journal, lambda: helper.invoke("Is it due?").text, budget=es.Budget(usd="1")).invoke(
        ASK, CONFIG
    )
    child, parent = journal.runs.list(thread_id="t")
    assert (child.agent, child.parent_id, child.status) == ("refund", parent.id, "completed")
    assert parent.cost == journal.budgets.get(run=parent.id).spent.usd == Decimal("0.0009")
    assert journal.runs.transcript(parent.id)[2].text == "You asked: Is it due?"


def test_a_run_that_is_cancelled_from_outside_makes_no_more_calls(agent):
    journal = es.connect(":memory:")
    graph = agent(journal, lambda: journal.runs.cancel(journal.runs.list()[0].id, "Enough.").id)
    with pytest.raises(es.Refused, match="Enough"):
        graph.invoke(ASK, CONFIG)
    [run] = journal.runs.list(status="cancelled")
    assert run.model_calls == 1


def test_a_stream_that_is_dropped_ends_its_run(agent):
    journal = es.connect(":memory:")
    updates = agent(journal).stream(ASK, CONFIG)
    next(updates)
    updates.close()
    assert [run.status for run in journal.runs.list()] == ["cancelled"]


def test_a_model_with_no_price_cannot_spend_dollars(agent):
    graph = agent(es.connect(":memory:"), prices={}, budget=es.Budget(usd="1"))
    with pytest.raises(es.BudgetExceeded, match="stand-in"):
        graph.invoke(ASK, CONFIG)


def test_runs_side_by_side_share_one_budget(agent, journal):
    journal.budgets.open("team", es.Budget(calls=5))
    graph = agent(journal, budgets=["team"])
    with ThreadPoolExecutor(4) as pool:
        for number in range(4):
            pool.submit(graph.invoke, ASK, {"configurable": {"thread_id": number}})
    runs = journal.runs.list()
    assert sum(run.model_calls for run in runs) == journal.budgets.get("team").spent.calls == 5
    assert [run.active for run in runs] == [False] * 4


@pytest.mark.anyio
async def test_an_async_graph_on_an_async_connection(agent, postgres_url):
    import psycopg

    es.connect(postgres_url).close()
    async with await psycopg.AsyncConnection.connect(postgres_url) as connection:
        journal = await es.aconnect(connection)
        await agent(journal).ainvoke(ASK, CONFIG)
        assert [run.output for run in await journal.runs.list()] == ["Done. Refunded."]
        with pytest.raises(es.UsageError, match="within"):
            agent(journal.within(connection))


@pytest.mark.anyio
async def test_a_cancelled_graph_ends_the_run_below_its_tool(load_example):
    from langchain_core.runnables import RunnableLambda
    from langchain_core.tools import tool

    from eventstore.adapters.langgraph import JournalCallbacks

    @tool
    async def delegate() -> None:
        """Ask a model, and then wait for ever."""
        await load_example("langgraph").StandIn().ainvoke("Refund order 7")
        asked.set()
        await asyncio.Event().wait()

    async def node(_):
        await delegate.ainvoke({})

    journal, asked = es.connect(":memory:"), asyncio.Event()
    config = {"callbacks": [JournalCallbacks(journal, prices=PRICES)]}
    task = asyncio.create_task(RunnableLambda(node).ainvoke({}, config))
    await asked.wait()
    task.cancel()
    await asyncio.wait([task])
    child, parent = journal.runs.list()
    assert (child.status, parent.status) == ("cancelled", "cancelled")
    assert parent.cost == child.cost > 0


def test_a_state_that_refers_to_itself_is_recorded():
    from langchain_core.runnables import RunnableLambda

    from eventstore.adapters.langgraph import JournalCallbacks

    journal, tree = es.connect(":memory:"), {"children": []}
    tree["children"].append({"parent": tree})
    RunnableLambda(len).invoke(tree, {"callbacks": [JournalCallbacks(journal)]})
    [run] = journal.runs.list()
    assert journal.runs.history(run.id)[0].event.input == {"children": [{"parent": "..."}]}


def test_a_second_recorder_is_refused():
    from langchain_core.runnables import RunnableLambda

    from eventstore.adapters.langgraph import JournalCallbacks

    journal = es.connect(":memory:")
    with pytest.raises(es.UsageError, match="Two recorders"):
        RunnableLambda(str).invoke(1, {"callbacks": [JournalCallbacks(journal) for _ in "ab"]})
    assert [run.status for run in journal.runs.list()] == ["failed"]


def test_a_reply_with_no_generations_is_empty():
    from uuid import uuid4

    from langchain_core.outputs import LLMResult

    from eventstore.adapters.langgraph import JournalCallbacks

    journal, id = es.connect(":memory:"), uuid4()
    callbacks = JournalCallbacks(journal)
    callbacks.on_llm_start({}, ["Hi"], run_id=id)
    callbacks.on_llm_end(LLMResult(generations=[[]]), run_id=id)
    assert [run.status for run in journal.runs.list()] == ["completed"]
