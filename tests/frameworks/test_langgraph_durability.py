"""What a kill would leave: each step looks at what another connection can read."""

import asyncio
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import eventstore as es

from .test_langgraph_saver import CONFIG, graph, notes, saver

EMPTY = {"notes": []}


@pytest.fixture
def slow(sqlite_url):
    """A saver whose writes take so long that a graph which does not wait gets ahead of them."""
    from eventstore.adapters.langgraph import JournalSaver

    class Slow(JournalSaver):
        def put_writes(self, *args):
            time.sleep(0.01)
            super().put_writes(*args)

        async def aput_writes(self, *args):
            await asyncio.sleep(0.01)
            await super().aput_writes(*args)

    with es.connect(sqlite_url) as journal:
        yield Slow(journal)


@pytest.fixture
def outside(sqlite_url):
    with es.connect(sqlite_url) as journal:
        yield journal


@pytest.fixture(params=["sync", "async"])
def invoke(request):
    if request.param == "sync":
        return lambda graph, *args, **options: graph.invoke(*args, **options)
    return lambda graph, *args, **options: asyncio.run(graph.ainvoke(*args, **options))


def written(journal):
    return [value for one in saver(journal).list(CONFIG) for _, _, value in one.pending_writes]


def test_the_input_and_each_step_are_stored_before_the_next(slow, outside, invoke):
    def step(state):
        assert notes(outside) == state["notes"]
        assert [state["notes"][-1]] in written(outside)
        return {"notes": [f"note {len(state['notes'])}"]}

    def inner_step(state):
        assert ["inner"] in written(outside)

    inner = graph(None, lambda _: {"notes": ["inner"]}, inner_step)
    assert invoke(graph(slow, step, step, step, inner), {"notes": ["go"]}, CONFIG)


def test_an_answer_is_stored_before_it_is_acted_on(slow, outside, invoke):
    from langgraph.types import Command, interrupt

    asking = graph(slow, lambda _: {"notes": [interrupt("May I?") in written(outside)]})
    invoke(asking, EMPTY, CONFIG)
    assert invoke(asking, Command(resume="yes"), CONFIG)["notes"] == [True]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_tasks_result_is_stored_before_the_next_task(slow, outside, is_async):
    from langgraph.func import entrypoint, task

    def count(number):
        return f"{number} of {len([one for one in written(outside) if ' of ' in one])}"

    async def acount(number):
        return count(number)

    def flow(_):
        return [task(count)(number).result() for number in range(3)]

    async def aflow(_):
        return [await task(acount)(number) for number in range(3)]

    if is_async:
        found = asyncio.run(entrypoint(slow)(aflow).ainvoke(0, CONFIG))
    else:
        found = entrypoint(slow)(flow).invoke(0, CONFIG)
    assert found == ["0 of 0", "1 of 1", "2 of 2"]


def test_a_mode_that_the_caller_names_stands(slow, outside, invoke):
    looking = graph(slow, lambda _: {"notes": [notes(outside)]})
    assert invoke(looking, EMPTY, CONFIG, durability="exit")["notes"] == [None]


def test_no_step_runs_after_a_save_has_failed(invoke):
    journal, ran = es.connect(":memory:"), []
    erasing = graph(saver(journal), lambda _: journal.erase(thread_id="t") and None, ran.append)
    with pytest.raises(es.Refused, match="erased"):
        invoke(erasing, EMPTY, CONFIG)
    assert ran == []


def test_parallel_steps_with_one_worker(slow, invoke):
    from langgraph.graph import START, StateGraph
    from langgraph.types import Send

    from .test_langgraph_saver import State

    builder = StateGraph(State).add_node("one", lambda number: {"notes": [number]})
    builder.add_conditional_edges(START, lambda _: [Send("one", n) for n in range(4)])
    state = invoke(builder.compile(checkpointer=slow), EMPTY, CONFIG | {"max_concurrency": 1})
    assert state["notes"] == [0, 1, 2, 3]


KILLED = """
import os, sys
import eventstore as es
from tests.frameworks.test_langgraph_saver import CONFIG, graph, saver

steps = [lambda state: {"notes": ["done"]}] * 5 + [lambda state: os.kill(os.getpid(), 9)]
graph(saver(es.connect(sys.argv[1])), *steps).invoke({"notes": []}, CONFIG)
"""


@pytest.mark.exhaustive
def test_a_kill_loses_no_step(url):
    assert subprocess.run([sys.executable, "-c", KILLED, url]).returncode == -signal.SIGKILL
    with es.connect(url) as journal:
        assert notes(journal) == ["done"] * 5


def test_a_connection_that_is_bound_to_its_thread_is_written_between_steps(tmp_path):
    path, seen = tmp_path / "j.db", []
    with es.connect(path) as outside, closing(sqlite3.connect(path)) as connection:

        def step(statement):
            def node(state):
                seen.append(notes(outside))
                connection.execute(statement)
                return {"notes": [statement]}

            return node

        steps = map(step, ["SELECT 1", "BEGIN", "COMMIT", "SELECT 2"])
        graph(saver(es.connect(connection)), *steps).invoke(EMPTY, CONFIG)
    assert list(map(len, seen)) == [0, 1, 1, 3]
