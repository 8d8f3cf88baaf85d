"""What each shortcut gains: the same work with it and without it, in many short alternating rounds.

uv run --group bench python -m benchmarks.shortcuts [--rounds 100]

A shortcut that gains under 5% everywhere is not worth its code. SQLite's file is in TMPDIR.
"""

import argparse
import asyncio
import statistics
import time
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from unittest.mock import patch

import anyio.to_thread

import eventstore as es
from eventstore.entities import batching, optimistic
from eventstore.execution import user_code
from eventstore.execution.executor import Executor
from eventstore.streams import appending
from tests import postgres

from . import crowd, graphs, turns
from .race import TEXT, sqlite_file


class Said(es.Event, tag="benchmarks.shortcuts.said"):
    text: str


def turn(journal, agent=turns.agent(5)):  # noqa: B008
    agent.run_sync(journal, "?")


def step(journal, graph=graphs.our_graph(10, "", lambda node: node)):  # noqa: B008
    graph.run_sync(journal, {"n": 0, "notes": []})


def long_graph(journal, graph=graphs.our_graph(100, "", graphs.as_async)):  # noqa: B008
    graph.run_sync(journal, {"n": 0, "notes": []})


def many_runs(journal, agent=crowd.agent(2)):  # noqa: B008
    async def at_once():
        await asyncio.gather(*[agent.run(journal, "?") for _ in range(20)])

    asyncio.run(at_once())


def append(journal):
    for _ in range(10):
        journal.append("s", [Said(TEXT)])


def task(journal):
    for _ in range(3):
        journal.tasks.spawn("kind")
        journal.tasks.complete(journal.tasks.claim(worker="w"), 1)


def by_anyio(function, abandon=False):
    return anyio.to_thread.run_sync(function, abandon_on_cancel=abandon)


async def not_guessing(changes, locks=frozenset()):
    """A change that is left unsettled is then made under locks."""


def one_by_one(core, work, heads=(), is_small=True):
    return core.executor.run_shielded(optimistic.change(core, work, heads), is_small)


ALWAYS_QUEUED = batching, "write_alone", lambda core, write: False

# Each has the work that it speeds up, and the attributes and values that switch it off.
SHORTCUTS = [
    ("Our own thread pool, for user code", [turn, step], (user_code, "run_in_thread", by_anyio)),
    ("Small commits on the loop", [turn, step], (Executor, "begin_on_loop", lambda *_: [])),
    ("A lone run's commit with no queue", [long_graph], ALWAYS_QUEUED),
    ("Guessing heads", [turn, task], (optimistic, "commit", not_guessing), ALWAYS_QUEUED),
    ("Sharing commits", [many_runs], (batching, "change", one_by_one)),
    ("An append with no lock", [append], (appending._Batch, "guess", lambda batch: None)),
]


@contextmanager
def patched(switches):
    with ExitStack() as patches:
        for switch in switches:
            patches.enter_context(patch.object(*switch))
        yield


def slowdown(work, switched_off, rounds):
    """The median ratios of time without the shortcut to time with it: by the clock, and of CPU."""
    ratios = []
    for round in range(rounds + 1):
        seconds = {}
        for off in (round % 2, 1 - round % 2):
            with switched_off() if off else nullcontext():
                wall, cpu = time.perf_counter(), time.process_time()
                work()
                seconds[off] = time.perf_counter() - wall, time.process_time() - cpu
        ratios.append(
            [without / with_it for with_it, without in zip(seconds[0], seconds[1], strict=True)]
        )
    return [statistics.median(column) for column in zip(*ratios[1:], strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    rounds = parser.parse_args().rounds
    print("| Without | Work | SQLite: time, CPU | Postgres: time, CPU |\n" + "|---" * 4 + "|")
    with (
        postgres.server() as server,
        postgres.database(server) as url,
        sqlite_file() as path,
        es.connect(path) as on_sqlite,
        es.connect(url) as on_postgres,
    ):
        for name, works, *switches in SHORTCUTS:
            for work in works:
                off = partial(patched, switches)
                both = [
                    slowdown(partial(work, one), off, rounds) for one in (on_sqlite, on_postgres)
                ]
                cells = " | ".join(f"{wall:.2f}x, {cpu:.2f}x" for wall, cpu in both)
                print(f"| {name} | {work.__name__} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
