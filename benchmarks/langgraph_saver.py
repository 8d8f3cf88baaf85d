"""JournalSaver against LangGraph's own savers, on an agent loop whose tool returns 1 KB a turn.

Then the import of what those wrote, against reading it all with their own `list`.

uv run python -m benchmarks.langgraph_saver [TURNS]
"""

import gc
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psycopg
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph

import eventstore as es
from eventstore.adapters.langgraph import JournalSaver, import_threads
from tests import postgres

SHORT_THREADS = 300


def loop(turns):
    def model(state):
        turn = len(state["messages"]) // 2
        calls = [{"name": "lookup", "args": {"page": turn}, "id": f"call-{turn}"}]
        return {
            "messages": [AIMessage("", tool_calls=calls) if turn < turns else AIMessage("Done.")]
        }

    def tool(state):
        call_id = state["messages"][-1].tool_calls[0]["id"]
        return {"messages": [ToolMessage(os.urandom(410).hex(" ", 2)[:1024], tool_call_id=call_id)]}

    builder = StateGraph(MessagesState).add_node(model).add_node(tool)
    builder.add_edge(START, "model").add_edge("tool", "model")
    return builder.add_conditional_edges(
        "model", lambda state: "tool" if state["messages"][-1].tool_calls else END
    )


@contextmanager
def ours(location):
    with es.connect(location) as journal:
        yield JournalSaver(journal)


@contextmanager
def theirs(location):
    kind = PostgresSaver if "://" in location else SqliteSaver
    with kind.from_conn_string(location) as saver:
        saver.setup()
        yield saver


@contextmanager
def sqlite_file():
    with tempfile.TemporaryDirectory() as folder:
        yield f"{folder}/saver.db"


def megabytes(location):
    if "://" not in location:
        return sum(file.stat().st_size for file in Path(location).parent.iterdir()) / 1e6
    with psycopg.connect(location) as connection:
        query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return int(connection.execute(query).fetchone()[0]) / 1e6


def timed(work):
    gc.collect()  # Else it may pay for collecting what came before it.
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run(opened, location, threads, turns):
    with opened(location) as saver:
        graph = loop(turns).compile(checkpointer=saver)
        for id in range(threads):
            config = {"configurable": {"thread_id": str(id)}, "recursion_limit": 2 * turns + 10}
            graph.invoke({"messages": [("user", "Go.")]}, config)


def reads(opened, location):
    """The first after a restart, and the next."""
    with opened(location) as saver:
        saver.get({"configurable": {"thread_id": "to open a connection"}})
        return [timed(lambda: saver.get({"configurable": {"thread_id": "0"}})) for _ in range(2)]


def measure_import(place, source, threads):
    def copy(outcome):
        assert getattr(import_threads(journal, source), outcome) == threads

    with place() as target, es.connect(target) as journal:
        first, again = timed(lambda: copy("copied")), timed(lambda: copy("unchanged"))
    with theirs(source) as saver:
        listed = timed(lambda: sum(1 for _ in saver.list(None)))
    print(f"    import {first:.1f} s, again {again:.1f} s; their list {listed:.1f} s")


def measure(place, threads, turns):
    for name, opened in (("JournalSaver", ours), ("LangGraph's", theirs)):
        with place() as location:
            took = timed(lambda: run(opened, location, threads, turns))
            first, then = map(min, zip(*[reads(opened, location) for _ in range(9)], strict=True))
            print(
                f"  {name:<13} {megabytes(location):6.1f} MB  {took:5.1f} s  "
                f"first read {first * 1000:.1f} ms, then {then * 1000:.1f} ms"
            )
            if opened is theirs:
                measure_import(place, location, threads)


if __name__ == "__main__":
    turns = int(sys.argv[1]) if sys.argv[1:] else 500
    with postgres.server() as server:
        places = {"SQLite": sqlite_file, "Postgres": partial(postgres.database, server)}
        for database, place in places.items():
            for shape in ((1, turns), (SHORT_THREADS, 3)):
                print("{}, {} threads of {} turns".format(database, *shape))
                measure(place, *shape)
