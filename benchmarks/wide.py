"""Ten times the usual size, and how Postgres scales with workers.

uv run python -m benchmarks.wide [name of a measurement ...]
"""

import asyncio
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import eventstore as es
from eventstore.harness.testing import ScriptedModel, call
from tests import postgres
from tests.wire import Server, document

from .race import TEXT, sqlite_file, timed

NO_LIMITS = es.Limits(model_calls=None, tool_calls=None)


def shop(turns, size=1024, model=None, **options):
    result = (TEXT * (size // len(TEXT) + 1))[:size]
    lookup = es.tool(name="lookup", read_only=True)(lambda sku: result)
    script = [call("lookup", sku=f"A{n}") for n in range(turns)]
    script.append(lambda said: "Done." if said[-1].text == result else "Wrong.")
    model = model or ScriptedModel(script)
    return es.Agent("shop", model=model, tools=[lookup], limits=NO_LIMITS, **options)


def run(agent, journal, **options):
    done = agent.run_sync(journal, "?", **options)
    assert done.output == "Done."
    return done


def each_store(server):
    for name, place in (("SQLite", sqlite_file()), ("Postgres", postgres.database(server))):
        with (
            place as location,
            es.connect(location, key="a key for this benchmark alone!!") as journal,
        ):
            run(shop(20), journal)
            yield name, journal


def long_runs(server):
    for name, journal in each_store(server):
        short, long = shop(20), shop(4000)
        at_20 = timed(lambda: [run(short, journal) for _ in range(50)], 1000)
        at_4000 = timed(lambda: run(long, journal, run_id="long"), 4000)
        replay = timed(lambda: long.replay_sync(journal, "long"), 4000)
        budgeted = timed(lambda: run(shop(400, budget=es.Budget(usd="1")), journal), 400)
        yield (
            f"{name}: a turn, {at_20 * 1e3:.2f} ms at 20 turns, {at_4000 * 1e3:.2f} at 4,000, "
            f"{budgeted * 1e3:.2f} under a budget, and {replay * 1e3:.2f} to replay"
        )


def disk(server):
    for turns in (20, 4000):
        with sqlite_file() as path:
            with es.connect(path) as journal:
                for _ in range(4000 // turns):
                    run(shop(turns), journal)
            size = Path(path).stat().st_size / 4000
        yield f"SQLite: a turn takes {size:,.0f} bytes at {turns:,} turns"


def large_result(server):
    for name, journal in each_store(server):
        agent = shop(1, 10 * 2**20)
        seconds = timed(lambda: run(agent, journal), 1)
        yield f"{name}: a run with a 10 MB result takes {seconds:.2f} s"


def concurrent_runs(server):
    async def together(journal):
        runs = await asyncio.gather(*[agent.run(journal, "?") for _ in range(1000)])
        assert {one.output for one in runs} == {"Done."}

    agent = shop(5)
    for name, journal in each_store(server):
        seconds = timed(lambda: asyncio.run(together(journal)), 1)
        yield f"{name}: 1,000 runs of 5 turns at once take {seconds:.1f} s"


def provider(server):
    asking = {
        "tool_calls": [{"id": "c", "function": {"name": "lookup", "arguments": '{"sku":"A"}'}}]
    }
    replies = [
        document({"choices": [{"message": one, "finish_reason": "stop"}]})
        for one in (asking, {"content": "Done."})
    ]
    for name, journal in each_store(server):
        with Server(([replies[0]] * 100 + [replies[1]]) * 2) as loopback:
            agent = shop(
                0,
                model=es.OpenAIChat("gpt-4o", base_url=loopback.url, api_key="none", stream=False),
            )
            run(agent, journal)
            seconds = timed(lambda: run(agent, journal), 100)
        yield f"{name}: a turn through OpenAIChat on loopback takes {seconds * 1e3:.2f} ms"


def redaction(server):
    class Noted(es.Event, tag="bench.wide"):
        text: str

    batch, seconds = [Noted(TEXT)] * 100, {"mask": [], "keep": []}
    for _ in range(7):
        for action in seconds:
            with (
                sqlite_file() as path,
                es.connect(path, redaction=es.Redaction(secrets=action)) as journal,
            ):
                seconds[action].append(
                    timed(lambda: [journal.append("s", batch) for _ in range(100)], 1)
                )
    share = min(seconds["mask"]) / min(seconds["keep"]) - 1
    yield f"SQLite: default redaction adds {share:.0%} to a batch append of ordinary text"


def command(server):
    with sqlite_file() as path:
        with es.connect(path) as journal:
            run(shop(20), journal, run_id="short")
            run(shop(4000), journal, run_id="long")
        program = str(Path(sys.executable).with_name("eventstore"))
        # As in an installed copy, bytecode is cached.
        cache = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{path}.cache"}
        start = partial(subprocess.check_output, env=os.environ | cache)
        for words in ("--help", "runs", "show short", "show long", "verify"):
            line = [program, "--db", path, *words.split()]
            seconds = min(timed(lambda: start(line), 1) for _ in range(3))
            yield f"eventstore {words}: {seconds:.2f} s"


def serve(url, ready):
    with es.connect(url) as journal:
        worker = es.Worker(journal, [shop(10)], concurrency=8)
        ready.wait()
        worker.serve_sync(until_idle=True)


def workers(server):
    spawn = multiprocessing.get_context("spawn")
    for count in (1, 2, 4):
        with postgres.database(server) as url, es.connect(url) as journal:
            for _ in range(600):
                shop(10).start_sync(journal, "?")
            ready = spawn.Barrier(count + 1)
            processes = [spawn.Process(target=serve, args=(url, ready)) for _ in range(count)]
            for process in processes:
                process.start()
            ready.wait()
            began, used = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            for process in processes:
                process.join()
            seconds, now = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu = now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime
            assert len(journal.runs.list(status="completed", limit=None)) == 600
        yield (
            f"Postgres, worker processes {count}: {6000 / seconds:,.0f} turns a second, "
            f"on {cpu / seconds:.1f} cores of Python"
        )


MEASUREMENTS = [
    long_runs,
    disk,
    large_result,
    concurrent_runs,
    provider,
    redaction,
    command,
    workers,
]

if __name__ == "__main__":
    with postgres.server() as url:
        for measure in MEASUREMENTS:
            if measure.__name__ in sys.argv or len(sys.argv) == 1:
                for line in measure(url):
                    print(line, flush=True)
