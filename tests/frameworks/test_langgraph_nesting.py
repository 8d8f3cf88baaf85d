"""A graph in a chain, and the models, agents and threads that its own code reaches."""

import time

import pytest

import eventstore as es

from .conftest import stored

CONFIG = {"configurable": {"thread_id": "t"}}
ASK = {"messages": [("user", "PRIVATE")]}


@pytest.fixture
def journal(sqlite_url):
    with es.connect(sqlite_url) as opened:
        yield opened


@pytest.fixture
def ours():
    from eventstore.adapters import langgraph

    return langgraph


def one_node(node, **options):
    from langgraph.graph import START, MessagesState, StateGraph

    builder = StateGraph(MessagesState).add_node("node", node).add_edge(START, "node")
    return builder.compile(**{"name": "outer"} | options)


def test_a_model_that_passes_its_call_on_makes_one_call(ours, journal):
    from langchain_core.language_models import FakeListChatModel

    class Router(FakeListChatModel):
        def _call(self, messages, *_, **__):
            return FakeListChatModel(responses=["Hello."]).invoke(messages).text

    graph = one_node(lambda state: {"messages": [Router(responses=[]).invoke(state["messages"])]})
    graph.invoke(ASK, {"callbacks": [ours.JournalCallbacks(journal)]})
    [run] = journal.runs.list()
    assert (run.model_calls, run.output) == (1, "Hello.")
    assert ours.LangGraphReplay(graph).replay_sync(journal, run.id).ok


@pytest.mark.anyio
@pytest.mark.parametrize("has_capability", [True, False])
async def test_another_frameworks_agent_in_a_node_is_a_run_below(ours, journal, has_capability):
    from pydantic_ai import Agent

    from eventstore.adapters.pydantic_ai import JournalCapability

    agent = Agent("test", name="inner", capabilities=[JournalCapability(journal)] * has_capability)

    async def node(state):
        return {"messages": [("ai", (await agent.run("Hi")).output)]}

    graph = one_node(node)
    await graph.ainvoke(ASK, {"callbacks": [ours.JournalCallbacks(journal)]})
    inner, outer = journal.runs.list()
    assert (inner.parent_id, inner.labels["framework"]) == (outer.id, "pydantic-ai")
    assert (await ours.LangGraphReplay(graph).replay(journal, outer.id)).model_calls == 1
    with pytest.raises(es.BudgetExceeded):
        broke = ours.JournalCallbacks(journal, budget=es.Budget(calls=0))
        await graph.ainvoke(ASK, {"callbacks": [broke]})


@pytest.mark.anyio
@pytest.mark.parametrize("is_async", [False, True])
async def test_a_thread_that_a_node_writes_to_is_erased_with_the_runs_subject(
    ours, journal, sqlite_url, is_async
):
    inner = one_node(lambda state: {}, checkpointer=ours.JournalSaver(journal), name="inner")
    own = {"configurable": {"thread_id": "its own"}}

    async def node(state):
        await inner.ainvoke(state, own)

    graph = one_node(node if is_async else lambda state: inner.invoke(state, own) and None)
    await graph.ainvoke(ASK, {"callbacks": [ours.JournalCallbacks(journal, subject="c-12")]})
    assert inner.get_state(own).values
    before = journal.feed(limit=1000).records
    with pytest.raises(es.Refused, match="inner would write to a checkpointer"):
        await ours.LangGraphReplay(graph).replay(journal, journal.runs.list()[0].id)
    assert journal.feed(limit=1000).records == before

    journal.erase(subject="c-12")
    assert "PRIVATE" not in stored(sqlite_url)


def test_a_chain_waits_while_its_graph_does(ours, journal):
    from langchain_core.runnables import RunnableLambda
    from langgraph.types import interrupt

    graph = one_node(
        lambda state: {"messages": [("ai", interrupt("Which?"))]},
        checkpointer=ours.JournalSaver(journal),
    )
    callbacks = ours.JournalCallbacks(journal)
    config = CONFIG | {"callbacks": [callbacks]}
    (RunnableLambda(lambda _: ASK) | graph | RunnableLambda(dict)).invoke("Hi", config)
    [run] = journal.runs.list(status="paused")
    journal.runs.answer(run.id, run.pending[0].id, es.Result("That."))
    graph.invoke(callbacks.command(run.id), config)
    assert [(one.id, one.output) for one in journal.runs.list()] == [(run.id, "That.")]


def test_a_tool_that_a_node_calls_before_its_interrupt_is_called_again(ours, journal):
    from langchain_core.tools import tool
    from langgraph.types import Command, interrupt

    balances = iter(["10", "0"])

    @tool
    def balance() -> str:
        """What is in the account now."""
        return next(balances)

    def node(state):
        seen = balance.invoke({})
        return {"messages": [("ai", interrupt("Go on?") and seen)]}

    graph = one_node(node, checkpointer=ours.JournalSaver(journal))
    config = CONFIG | {"callbacks": [ours.JournalCallbacks(journal)]}
    graph.invoke(ASK, config)
    assert graph.invoke(Command(resume=True), config)["messages"][-1].text == "0"
    assert ours.LangGraphReplay(graph).replay_all_sync(journal).passed == 1


@pytest.mark.parametrize("thread_id", [0, "t"])
def test_a_replay_has_each_runs_config_and_its_memory_as_it_was(ours, journal, thread_id):
    from langchain_core.language_models import FakeListChatModel

    def node(state, config, *, store):
        namespace, said = ("users", config["configurable"]["user_id"]), state["messages"][-1].text
        last = store.get(namespace, "last")
        store.put(namespace, said, {"kind": "note"})
        notes = [one.key for one in store.search(namespace, filter={"kind": "note"}, limit=2)]
        store.put(namespace, "last", {"text": said})
        return {"messages": [FakeListChatModel(responses=["Hi"]).invoke(str([last, notes]))]}

    graph = one_node(
        node, checkpointer=ours.JournalSaver(journal), store=ours.JournalStore(journal)
    )
    for user, text in ["a1", "b2", "a3", "a4", "b5"]:
        config = {"configurable": {"thread_id": thread_id, "user_id": user}}
        callbacks = {"callbacks": [ours.JournalCallbacks(journal)]}
        graph.invoke({"messages": [("user", text)]}, config | callbacks)
    summary = ours.LangGraphReplay(graph).replay_all_sync(journal, thread_id=str(thread_id))
    assert summary.passed == 5, str(summary)


def test_equal_requests_of_a_fan_out_get_their_own_replies_in_a_replay(ours, journal):
    from langchain_core.language_models import FakeListChatModel
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import Send

    model, delays = FakeListChatModel(responses=list("abcd")), [0.15, 0.1, 0.05, 0]

    def joke(number):
        time.sleep(delays[number])
        return {"messages": [model.invoke("A joke").text]}

    builder = StateGraph(MessagesState).add_node(joke)
    builder.add_conditional_edges(START, lambda _: [Send("joke", one) for one in range(4)])
    builder.compile().invoke(ASK, {"callbacks": [ours.JournalCallbacks(journal)]})
    delays.reverse()
    assert ours.LangGraphReplay(builder.compile()).replay_all_sync(journal).passed == 1
