"""An agent's turn on SQLite: an instant model, one tool and a result of 1 KB. Times are per turn.

Every side makes each model call and each tool call durable before it goes on.
"""

import asyncio
from functools import partial
from typing import Annotated, TypedDict

from dbos import DBOS
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, StateGraph

import eventstore as es
from eventstore.harness.testing import ScriptedModel, call

from .race import TEXT, Row, sqlite_file, timed

RESULT = (TEXT * 4)[:1024]
TURNS_TIMED = 400


@es.tool(read_only=True)
def lookup(sku: str) -> str:
    """Price of one item."""
    return RESULT


def agent(turns):
    calls = [call("lookup", sku=f"A{n}") for n in range(turns)]
    model = ScriptedModel([*calls, lambda said: "Done." if said[-1].text == RESULT else "Wrong."])
    return es.Agent(
        "shop", model=model, tools=[lookup], limits=es.Limits(model_calls=None, tool_calls=None)
    )


def check(run, turns):
    assert (run.tool_calls, run.output) == (turns, "Done.")


def each_turn(run, turns):
    """Short runs are repeated, so that every row times as many turns."""
    runs = max(1, TURNS_TIMED // turns)
    return timed(lambda: [run(str(n)) for n in range(runs)], runs * turns)


def ours(place, turns):
    def run(id):
        check(shop.run_sync(journal, "?", run_id=id), turns)

    shop = agent(turns)
    with es.connect(place) as journal:
        return each_turn(run, turns)


def ours_async(place, turns):
    def run(id):
        check(loop.run(shop.run(journal, "?", run_id=id)), turns)

    shop = agent(turns)
    with asyncio.Runner() as loop:
        journal = loop.run(es.aconnect(place))
        seconds = each_turn(run, turns)
        loop.run(journal.close())
    return seconds


def extend(messages, writes):
    return messages + [message for write in writes for message in write]


class State(TypedDict):
    messages: Annotated[list, DeltaChannel(extend)]


def langgraph(place, turns):
    def model(state):
        n = len(state["messages"]) // 2
        calls = [{"name": "lookup", "args": {"sku": f"A{n}"}, "id": f"c{n}"}] * (n < turns)
        return {"messages": [AIMessage("" if calls else "Done.", tool_calls=calls)]}

    def tools(state):
        [asked] = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(lookup(**asked["args"]), tool_call_id=asked["id"])]}

    def run(id):
        config = {"configurable": {"thread_id": id}, "recursion_limit": 3 * turns}
        state = graph.invoke({"messages": [HumanMessage("?")]}, config, durability="sync")
        assert len(state["messages"]) == 2 * turns + 2

    builder = StateGraph(State).add_node(model).add_node(tools).add_edge("tools", "model")
    builder.add_conditional_edges(
        "model", lambda s: "tools" if s["messages"][-1].tool_calls else END
    )
    with SqliteSaver.from_conn_string(place) as saver:
        saver.setup()
        graph = builder.set_entry_point("model").compile(saver)
        return each_turn(run, turns)


def dbos(place, turns):
    DBOS(
        config={"name": "bench", "system_database_url": f"sqlite:///{place}", "log_level": "ERROR"}
    )
    messages = []

    @DBOS.step()
    def model():
        n = len(messages) // 2
        return {"name": "lookup", "args": {"sku": f"A{n}"}} if n < turns else None

    @DBOS.step()
    def tool(asked):
        return lookup(**asked["args"])

    @DBOS.workflow()
    def run(id):
        messages[:] = ["?"]
        while asked := model():
            messages.extend([asked, tool(asked)])
        assert len(messages) == 2 * turns + 1

    DBOS.launch()
    try:
        return each_turn(run, turns)
    finally:
        DBOS.destroy(destroy_registry=True)


def rows():
    return [
        Row(
            f"Agent turn, {turns} turns, {name}",
            sqlite_file,
            partial(side, turns=turns),
            {"LangGraph": partial(langgraph, turns=turns), "DBOS": partial(dbos, turns=turns)},
            2,
            3,
        )
        for turns in (20, 400)
        for name, side in (("sync", ours), ("async", ours_async))
    ]
