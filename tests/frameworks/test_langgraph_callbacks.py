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


@pytest.mark.parametrize("through", ["inbox", "graph"])
def test_an_interrupt_in_a_tool_pauses_the_run_until_it_is_resumed(agent, journal, through):
    from langgraph.types import Command, interrupt

    from eventstore.adapters.langgraph import JournalCallbacks, LangGraphReplay

    graph = agent(journal.scoped(actor="ana"), lambda: interrupt("May I?"))
    graph.invoke(ASK, CONFIG)
    [run] = journal.runs.list(status="paused")
    [asked] = run.pending
    assert (asked.kind, asked.payload, asked.call_id) == ("interrupt", "May I?", "m1-t1")
    with pytest.raises(es.Refused, match="no answer yet"):
        JournalCallbacks(journal).command(run.id)
    if through == "inbox":
        journal.scoped(actor="ana").runs.answer(run.id, asked.id, es.Result("Approved."))
        graph.invoke(JournalCallbacks(journal).command(run.id), CONFIG)
    else:
        graph.invoke(Command(resume="Approved."), CONFIG)
    [run] = journal.runs.list()
    assert (run.output, run.tool_calls) == ("Done. Approved.", 1)
    [answered] = [one.event for one in journal.runs.history(run.id) if one.type == "run.answered"]
    assert (answered.answer, answered.by) == (es.Result("Approved."), "ana")
    assert LangGraphReplay(graph).replay_sync(journal, run.id).ok


def test_a_tool_that_waits_is_no_error_in_a_trace(agent):
    from langgraph.types import Command, interrupt
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    from eventstore.adapters.otel import Exporter

    journal, received = es.connect(":memory:"), InMemorySpanExporter()
    for input in (ASK, Command(resume="Yes.")):
        agent(journal, lambda: interrupt("May I?")).invoke(input, CONFIG)
    assert Exporter(journal, received).catch_up() == 4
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
    assert [one.payload for one in run.pending] == ["May I?"]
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


def graph_of(journal, *nodes, saver=None, is_parallel=False, **options):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph

    from eventstore.adapters.langgraph import JournalCallbacks

    builder, last = StateGraph(MessagesState), START
    for number, node in enumerate(nodes):
        builder.add_node(f"n{number}", node).add_edge(last, f"n{number}")
        last = START if is_parallel else f"n{number}"
    graph = builder.compile(saver or InMemorySaver(), **options)
    return graph.with_config(callbacks=[JournalCallbacks(journal, prices=PRICES)])


@pytest.fixture
def model(load_example):
    return load_example("langgraph").StandIn()


def replayed(graph, journal):
    from eventstore.adapters.langgraph import LangGraphReplay

    summary = LangGraphReplay(graph).replay_all_sync(journal)
    return [one.name for one in (*summary.groups, *summary.errors)] or summary.passed


def test_a_request_has_what_earlier_nodes_added_and_each_message_is_stored_about_once(model):
    journal = es.connect(":memory:")
    graph = graph_of(
        journal,
        lambda state: {"messages": [("user", f"Note {len(state['messages'])}")]},
        lambda state: {"messages": [model.invoke([("system", "Be brief."), *state["messages"]])]},
    )
    for turn in range(40):
        state = graph.invoke({"messages": [("user", "Yes")]}, CONFIG)
        request = journal.runs.request(journal.runs.list(limit=1)[0].id) if turn % 13 == 0 else None
        if request:
            assert [one.text for one in request.messages] == [
                one.text for one in state["messages"][:-1]
            ]
            assert request.instructions == "Be brief."
    assert [one.text for one in journal.threads.messages("t")] == [
        one.text for one in state["messages"]
    ]
    sent = [one.event for one in journal.feed(limit=1000).records if one.type == "model.messages"]
    assert len(sent) == 40
    assert sum(len(one.new) for one in sent) < 150
    assert replayed(graph, journal) == 40


def test_erasing_a_run_takes_its_messages_from_later_requests_and_stops_no_new_one(model):
    journal = es.connect(":memory:")
    graph = graph_of(journal, lambda state: {"messages": [model.invoke(state["messages"])]})
    for text in ("Marguerite", "Two"):
        graph.invoke({"messages": [("user", text)]}, CONFIG)
    second, first = journal.runs.list()
    journal.erase(run_id=first.id)
    with pytest.raises(es.ContentDropped):
        journal.runs.request(second.id)
    graph.invoke({"messages": [("user", "Three")]}, CONFIG)
    assert len(journal.runs.request(journal.runs.list()[0].id).messages) == 5


def test_parallel_nodes_are_replayed_in_any_order_and_may_each_wait(model):
    from langgraph.types import interrupt

    from eventstore.adapters.langgraph import JournalCallbacks

    def node(question):
        return lambda _: {"messages": [model.invoke(f"{question} {interrupt(question)}")]}

    journal = es.connect(":memory:")
    graph = graph_of(journal, node("A?"), node("B?"), is_parallel=True)
    graph.invoke(ASK, CONFIG)
    for left, answer in ((2, es.Deny()), (1, es.Approve())):
        [run] = journal.runs.list(status="paused")
        assert len(run.pending) == left
        journal.runs.answer(run.id, min(run.pending, key=lambda one: one.payload).id, answer)
        state = graph.invoke(JournalCallbacks(journal).command(run.id), CONFIG)
    assert [one.text for one in state["messages"][1:]] == [
        "You asked: A? False",
        "You asked: B? True",
    ]
    assert replayed(graph, journal) == 1
    assert replayed(graph_of(journal, node("A?"), node("C?"), is_parallel=True), journal) == [
        "approval",
        "context",
    ]


def test_a_breakpoint_pauses_and_a_new_message_ends_the_wait(model):
    journal = es.connect(":memory:")
    graph = graph_of(
        journal, lambda _: {}, lambda _: {"messages": [model.invoke("Hi")]}, interrupt_before=["n1"]
    )
    for input in (ASK, None, ASK, ASK):
        graph.invoke(input, CONFIG)
    assert [run.status for run in journal.runs.list()] == ["paused", "cancelled", "completed"]
    assert replayed(graph, journal) == 3


def test_a_failed_run_goes_on_where_its_graph_does(model):
    failures = [OSError("Busy.")]

    def flaky(state):
        reply = model.invoke(state["messages"])
        if failures:
            raise failures.pop()
        return {"messages": [reply]}

    graph = graph_of(journal := es.connect(":memory:"), flaky)
    with pytest.raises(OSError, match="Busy"):
        graph.invoke({"messages": [("user", "Hi")]}, CONFIG)
    graph.invoke(None, CONFIG)
    [run] = journal.runs.list()
    assert (run.output, run.model_calls, run.retries) == ("You asked: Hi", 2, 1)
    assert replayed(graph, journal) == 1


def test_a_replay_reports_a_call_too_many_or_too_few_and_sends_nothing(model):
    import httpx

    journal = es.connect(":memory:")

    def asking(times):
        return graph_of(journal, lambda _: {"messages": [model.invoke("Hi") for _ in range(times)]})

    asking(2).invoke(ASK, CONFIG)
    assert [replayed(asking(times), journal) for times in (1, 2, 3)] == [["step"], 1, ["step"]]
    sent = []
    client = httpx.Client(transport=httpx.MockTransport(sent.append))
    assert replayed(graph_of(journal, lambda _: client.get("http://127.0.0.1/")), journal) == [
        "Refused"
    ]
    assert sent == []


def test_a_replay_writes_to_no_checkpointer_and_no_store(model):
    from langgraph.config import get_store
    from langgraph.store.memory import InMemoryStore

    from eventstore.adapters.langgraph import JournalSaver

    def note(state):
        get_store().put(("notes",), "last", {"n": len(writes)})
        return {"messages": [model.invoke(state["messages"])]}

    journal, store, writes = es.connect(":memory:"), InMemoryStore(), []
    graph = graph_of(journal, note, saver=JournalSaver(journal), store=store)
    for _ in range(2):
        graph.invoke({"messages": [("user", "Hi")]}, CONFIG)
    writes.append(journal.feed(limit=1000).cursor)
    assert replayed(graph, journal) == 2
    assert (journal.feed(limit=1000).cursor, store.get(("notes",), "last").value) == (
        writes[0],
        {"n": 0},
    )


def test_a_graph_in_a_tool_is_a_run_below_that_can_wait(agent, model):
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import Command, interrupt

    inner = StateGraph(MessagesState).add_edge(START, "greet").add_edge("greet", "ask")
    inner.add_node("greet", lambda _: {"messages": [model.invoke("Hi")]})
    inner.add_node("ask", lambda _: {"messages": [model.invoke(interrupt("Which?"))]})
    checker, journal = inner.compile(name="checker"), es.connect(":memory:")
    graph = agent(journal, lambda: checker.invoke({"messages": []})["messages"][-1].text)
    graph.invoke(ASK, CONFIG)
    child, run = journal.runs.list(status="paused")
    assert (child.agent, run.pending[0].id) == ("checker", f"{child.id}/{child.pending[0].id}")
    graph.invoke(Command(resume="Seven"), CONFIG)
    child, run = journal.runs.list(status="completed")
    assert (run.output, run.cost) == ("Done. You asked: Seven", Decimal("0.0012"))


def test_a_reply_from_langchains_cache_is_free(model):
    from langchain_core.caches import InMemoryCache

    model.cache, journal = InMemoryCache(), es.connect(":memory:")
    graph = graph_of(journal, lambda _: {"messages": [model.invoke("Hi") for _ in range(2)]})
    graph.invoke(ASK, CONFIG)
    assert journal.runs.list()[0].cost == Decimal("0.0003")
    assert replayed(graph, journal) == 1


@pytest.mark.parametrize(
    ("label", "details", "usd"),
    [
        (
            "anthropic:claude-sonnet-4-6",
            {"cache_creation": 0, "ephemeral_5m_input_tokens": 100_000},
            "0.375",
        ),
        (
            "anthropic:claude-sonnet-4-6",
            {"cache_creation": 0, "ephemeral_1h_input_tokens": 100_000},
            "0.6",
        ),
        ("openai:gpt-5", {"flex_cache_read": 100_000, "flex": 0}, "0.00625"),
        ("openai:gpt-5", {"priority_cache_read": 0, "priority": 100_000}, "0.25"),
    ],
)
def test_langchains_own_figures_are_priced_if_no_response_is_seen(label, details, usd):
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from eventstore.adapters.langgraph import JournalCallbacks

    class Named(GenericFakeChatModel):
        def _get_ls_params(self, **_):
            return dict(zip(("ls_provider", "ls_model_name"), label.split(":"), strict=True))

    used = {
        "input_tokens": 100_000,
        "output_tokens": 0,
        "total_tokens": 100_000,
        "input_token_details": details,
    }
    model, journal = (
        Named(messages=iter([AIMessage("", usage_metadata=used)])),
        es.connect(":memory:"),
    )
    model.invoke("Hi", {"callbacks": [JournalCallbacks(journal)]})
    assert journal.runs.list()[0].cost == Decimal(usd)


@pytest.mark.parametrize("category", ["prompts", "model_output", "tool_arguments", "tool_results"])
def test_a_policy_that_drops_content_stops_a_replay_and_no_run(model, category):
    from langchain_core.tools import tool
    from langgraph.prebuilt import ToolNode
    from langgraph.types import Command, interrupt

    @tool
    def refund(order: int) -> str:
        """Pay an order back."""
        return "Marguerite" if category == "tool_results" else "Paid."

    def ask(state):
        reply = model.invoke(state["messages"])
        reply.tool_calls = (
            reply.tool_calls
            if category != "tool_arguments"
            else [reply.tool_calls[0] | {"args": {"order": 7, "for": "Marguerite"}}]
        )
        return {"messages": [reply]}

    journal = es.connect(":memory:", redaction=es.Redaction(**{category: "drop"}))
    graph = graph_of(
        journal,
        ask,
        lambda _: interrupt("May I?") and {},
        ToolNode([refund]),
        ask if category != "tool_arguments" else lambda _: {},
    )
    graph.invoke(
        {"messages": [("user", "Refund order 7" + " Marguerite" * (category == "prompts"))]}, CONFIG
    )
    graph.invoke(Command(resume=True), CONFIG)
    assert [run.status for run in journal.runs.list()] == ["completed"]
    sent = [
        one.data
        for one in journal.feed().records
        if one.type not in ("model.replied", "run.completed")
    ]
    assert "Marguerite" not in str(sent)
    assert replayed(graph, journal) == ["ContentDropped"]


def test_a_run_whose_checkpoint_is_gone_says_so(model):
    journal, nodes = es.connect(":memory:"), [lambda s: {"messages": [model.invoke(s["messages"])]}]
    graph = graph_of(journal, *nodes)
    for text in ("One", "Two"):
        graph.invoke({"messages": [("user", text)]}, CONFIG)
    assert replayed(graph_of(journal, *nodes), journal) == ["Refused"]
    assert replayed(graph.copy({"checkpointer": None}), journal) == ["Refused"]


def test_a_run_of_format_1_cannot_be_replayed_and_is_resumed_as_a_new_one(model):
    from langgraph.types import Command, interrupt

    from eventstore.adapters.langgraph import LangGraphReplay
    from eventstore.harness.testing import ScriptedModel

    graph = graph_of(
        journal := es.connect(":memory:"),
        lambda _: {"messages": [model.invoke(interrupt("Which?"))]},
    )
    graph.copy({"config": None}).invoke(ASK, CONFIG)
    ours = es.Agent("LangGraph", model=ScriptedModel(["It waits."]))
    old = ours.run_sync(journal, "Hi", thread_id="t", labels={"driven_by": "framework"})
    graph.invoke(Command(resume="Seven"), CONFIG)
    assert [one.text for one in journal.threads.messages("t")][2:] == ["Seven", "You asked: Seven"]
    for code in (ours, LangGraphReplay(graph)):
        with pytest.raises(es.Refused, match=r"cannot be replayed.*format 1"):
            code.replay_sync(journal, old.id)


def test_a_models_own_stream_and_batch_are_recorded_and_replayed():
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.messages import HumanMessage

    def node(_, config):
        model = FakeListChatModel(responses=["Hello."])
        said = ["".join(chunk.text for chunk in model.stream("Hi"))]
        said += [
            one.text
            for [one] in model.generate(
                [[HumanMessage(t)] for t in "ab"], callbacks=config["callbacks"]
            ).generations
        ]
        return {"messages": [("ai", " ".join(said))]}

    graph = graph_of(journal := es.connect(":memory:"), node)
    graph.invoke(ASK, CONFIG)
    [run] = journal.runs.list()
    assert (run.output, run.model_calls, replayed(graph, journal)) == ("Hello. Hello. Hello.", 3, 1)
