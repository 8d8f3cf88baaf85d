"""Approvals of calls that are made side by side, in agents of the `langchain` package."""

import pytest

import eventstore as es

from .test_langgraph_nesting import ASK, CONFIG, one_node


@pytest.fixture
def ours():
    from eventstore.adapters import langgraph

    return langgraph


def teller(paid, *calls, **options):
    """An agent that asks, in one turn, for these payments. Each has an id and an amount."""
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class Model(FakeListChatModel):
        def bind_tools(self, tools, **_):
            return self

        def _generate(self, messages, *_, **__):
            asked = [{"name": "pay", "args": {"cents": n}, "id": id} for id, n in calls]
            reply = AIMessage("", tool_calls=asked) if len(messages) == 1 else AIMessage("Done.")
            return ChatResult(generations=[ChatGeneration(message=reply)])

    def pay(cents: int) -> str:
        """Pay."""
        paid.append(cents)
        return "Paid."

    asking = HumanInTheLoopMiddleware({"pay": True})
    return create_agent(Model(responses=[]), [pay], middleware=[asking], **options)


@pytest.mark.anyio
async def test_the_parallel_calls_of_a_graph_in_a_tool_resume_its_run_once(ours, journal):
    from langchain_core.tools import tool

    inner = teller(paid := [], *[(f"call-{n}", n) for n in range(4)], name="inner")

    @tool
    async def delegate() -> str:
        """Have it done."""
        return (await inner.ainvoke(ASK))["messages"][-1].text

    async def node(state):
        return {"messages": [("ai", await delegate.ainvoke({}))]}

    graph = one_node(node, checkpointer=ours.JournalSaver(journal))
    config = CONFIG | {"callbacks": [callbacks := ours.JournalCallbacks(journal)]}
    await graph.ainvoke(ASK, config)
    run = journal.runs.list()[-1]
    for one in run.pending:
        journal.runs.answer(run.id, one.id, es.Approve())
    await graph.ainvoke(await callbacks.acommand(run.id), config)
    assert sorted(paid) == [0, 1, 2, 3]
    assert [one.status for one in journal.runs.list()] == ["completed"] * 2


def test_branches_whose_calls_share_an_id_each_get_their_own_answer(ours, journal):
    from langgraph.graph import START, MessagesState, StateGraph

    answers = {1: es.Approve(), 2: es.Result("Made."), 3: es.Approve(arguments={"cents": 30})}
    builder, paid = StateGraph(MessagesState), []
    for cents in answers:
        builder.add_node(f"n{cents}", teller(paid, ("same", cents))).add_edge(START, f"n{cents}")
    graph = builder.compile(ours.JournalSaver(journal))
    config = CONFIG | {"callbacks": [callbacks := ours.JournalCallbacks(journal)]}
    graph.invoke(ASK, config)
    [run] = journal.runs.list()
    assert {one.call_id for one in run.pending} == {"m1-t1", "m2-t1", "m3-t1"}
    for one in run.pending:
        journal.runs.answer(run.id, one.id, answers[one.arguments["cents"]])
    graph.invoke(callbacks.command(run.id), config)
    assert sorted(paid) == [1, 30]
    assert [one.type for one in journal.runs.history(run.id)].count("tool.returned") == 3
