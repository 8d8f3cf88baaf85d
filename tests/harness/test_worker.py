"""Workers and runs."""

import asyncio
import logging
import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import timedelta

import anyio
import pytest
from msgspec.structs import replace

import eventstore as es
from eventstore.execution.executor import block
from eventstore.harness.graphs.graph import Graph
from eventstore.harness.testing import call
from eventstore.harness.workers.worker import Worker
from eventstore.runs import claims
from eventstore.runs.ownership import Owner
from eventstore.store import HeadQuery, Write
from eventstore.values import clock

from .. import postgres
from ..samples import lookup
from .helpers import assert_sound, counted, echo, events, scripted, until

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def serving(*workers):
    async with anyio.create_task_group() as tasks:
        for worker in workers:
            tasks.start_soon(worker.serve)
        yield
        for worker in workers:
            worker.stop()


async def reaches(journal, run_id, status):
    await until(lambda: journal.runs.get(run_id).status == status)
    return journal.runs.get(run_id)


def gated(**policy):
    """A tool that waits, the event that lets it go on, and the list of its calls."""
    gate, calls = anyio.Event(), []

    @es.tool(**policy)
    async def slow(ctx: es.ToolContext):
        calls.append(ctx.run_id)
        await gate.wait()
        return "late"

    return slow, gate, calls


class Flaky(es.MemoryStore):
    """A store that can be away, or lose the answer to a commit."""

    away, refusals, after_write = False, 0, None

    def _check(self):
        if self.away:
            self.refusals += 1
            raise es.Busy("It is away.")

    async def read(self, query):
        self._check()
        return await super().read(query)

    async def find(self, query):
        self._check()
        return await super().find(query)

    async def transact(self, work):
        self._check()
        return await super().transact(work)

    async def write(self, writes):
        self._check()
        await super().write(writes)
        if self.after_write:
            self.after_write([row.type for write in writes for row in write.rows])


def test_queued_and_answered_runs_are_run_with_the_workers_deps(journal):
    @es.tool(payment=True)
    def refund(ctx: es.ToolContext):
        return ctx.deps

    agent = scripted([call("refund"), echo], [refund])
    agent.start_sync(journal, "?", run_id="r")
    scripted([], name="other").start_sync(journal, "?", run_id="not ours")
    worker = Worker(journal, [agent], deps="paid", name="w1")
    worker.serve_sync(until_idle=True)
    [pending] = journal.runs.get("r").pending
    journal.runs.answer("r", pending.id, es.Approve())
    worker.serve_sync(until_idle=True)
    assert (journal.runs.get("r").output, journal.runs.get("not ours").status) == ("paid", "queued")
    assert [one.owner for one in events(journal, "r", "run.taken")] == ["w1", "w1"]
    assert_sound(agent, journal, "r")


async def test_two_workers_with_one_name_run_each_run_once_and_within_their_limit(url):
    at_once, most, calls = [], [], []

    @es.tool(external_service=True)
    async def step(ctx: es.ToolContext):
        calls.append(ctx.run_id)
        at_once.append(ctx.deps)
        most.append(at_once.count(ctx.deps))
        await anyio.sleep(0.02)
        at_once.remove(ctx.deps)

    agent = scripted([call("step"), "Done."], [step])
    with es.connect(url) as one, es.connect(url) as other:
        ids = [(await agent.start(one, "?")).id for _ in range(20)]
        async with anyio.create_task_group() as tasks:
            for journal in (one, other):
                worker = Worker(journal, [agent], name="w", concurrency=3, deps=id(journal))
                tasks.start_soon(lambda worker: worker.serve(until_idle=True), worker)
        assert {(run.status, run.fence) for run in one.runs.list()} == {("completed", 1)}
    assert (sorted(calls), 1 < max(most) <= 3) == (sorted(ids), True)


async def test_one_survivor_finishes_what_a_dead_namesake_had_claimed(journal):
    refund, calls = counted(external_service=True)
    agent = scripted([call("refund", order=7), echo], [refund])
    await agent.start(journal, "?", run_id="r")
    assert block(claims.claim(journal.core, ("shop",), lambda run: Owner("w", 0.3), 1, (), print))
    async with serving(*[Worker(journal, [agent], name="w") for _ in range(2)]):
        run = await reaches(journal, "r", "completed")
    dead, survivor = [r for r in journal.runs.history("r") if r.type == "run.taken"]
    assert (run.fence, calls, survivor.time >= dead.event.until) == (2, [7], True)


def test_a_graph_is_run_too(memory):
    graph = Graph("count", start="step")

    @graph.node
    def step(state, ctx):
        return {"n": state["n"] + ctx.deps}

    graph.start_sync(memory, {"n": 1}, run_id="r")
    Worker(memory, [graph], deps=2).serve_sync(until_idle=True)
    assert memory.runs.get("r").output == {"n": 3}


def test_a_worker_keeps_to_its_tenant(journal):
    whose = es.tool(name="whose", read_only=True)(tenant_of)
    agent = scripted([call("whose"), echo], [whose])
    tenants = [journal, journal.scoped(tenant="a"), journal.scoped(tenant="b")]
    for one in tenants:
        agent.start_sync(one, "?", run_id="r")
        one.tasks.spawn("note", id="t")

    def results_after(scope):
        handlers = {"note": lambda task, ctx: f"in {ctx.journal.core.tenant}"}
        Worker(scope, [agent], tasks=handlers).serve_sync(until_idle=True)
        results = [one.tasks.get("t").result for one in tenants]
        assert [one.runs.get("r").result for one in tenants] == results
        return results

    assert results_after(journal) == ["in ", None, None]
    assert results_after(tenants[1]) == ["in ", "in a", None]
    assert results_after(journal.all_tenants()) == ["in ", "in a", "in b"]


def tenant_of(ctx: es.ToolContext):
    return f"in {ctx.tenant}"


class Defers(es.Middleware):
    def before_tool(self, call):
        return es.Defer("price")


def test_a_run_goes_on_after_its_task_and_a_thread_takes_turns(journal):
    agent = scripted([call("lookup", sku="A"), echo], [lookup], middleware=[Defers()])
    for number in range(3):
        agent.start_sync(journal, "?", run_id=f"r{number}", thread_id="t")
    handlers = {"price": lambda task: f"{task.input['sku']} costs 5"}
    Worker(journal, [agent], tasks=handlers, concurrency=1).serve_sync(until_idle=True)
    runs = journal.threads.runs("t")
    assert [run.output for run in runs] == ["A costs 5"] * 3
    assert sorted(runs, key=lambda run: run.ended_at) == runs


def test_a_threads_backlog_is_paused_by_the_claim_that_takes_its_first_run(journal):
    agent = scripted(["Done."] * 5)
    for number in range(5):
        agent.start_sync(journal, "?", run_id=f"r{number}", thread_id="t")
    claim = claims.claim(journal.core, (agent.name,), lambda _: Owner("w", 0.01), 10, (), print)
    assert [one.id for one in block(claim)] == ["r0"]
    waits = [(one.status, one.pending[0].watch.stream) for one in journal.threads.runs("t")[1:]]
    assert waits == [("paused", f"@run/r{number}") for number in range(4)]

    journal.runs.cancel("r2")
    agent.resume_sync(journal, "r0")
    Worker(journal, [agent]).serve_sync(until_idle=True)
    runs = journal.threads.runs("t")
    assert [run.result for run in runs] == ["Done.", "Done.", None, "Done.", "Done."]
    assert runs[1].ended_at <= runs[3].ended_at <= runs[4].ended_at
    assert journal.verify().ok and agent.replay_sync(journal, "r4").ok


async def test_a_busy_thread_does_not_take_a_workers_places(memory):
    slow, gate, calls = gated(read_only=True)
    agent = scripted([call("slow"), "Done."], [slow])
    for id, thread in (("a1", "a"), ("a2", "a"), ("a3", "a"), ("b1", "b")):
        await agent.start(memory, "?", run_id=id, thread_id=thread)
    async with serving(Worker(memory, [agent], concurrency=2)):
        await until(lambda: sorted(calls) == ["a1", "b1"])
        gate.set()
        await reaches(memory, "a3", "completed")


async def test_runs_sleep_on_a_budget_until_it_is_raised_or_renewed(memory, monkeypatch):
    memory.budgets.open("team", es.Budget(calls=1, period="month", on_exhausted="pause"))
    agent = scripted(["Done."])
    worker = Worker(memory, [agent], concurrency=1)
    for _ in range(3):
        await agent.start(memory, "?", budgets=["team"])
    await worker.serve(until_idle=True)
    assert [run.fence for run in memory.runs.list(status="paused")] == [1, 1]
    async with serving(worker):
        memory.budgets.update("team", calls=2)
        await until(lambda: len(memory.runs.list(status="completed")) == 2)
        await until(lambda: [run.fence for run in memory.runs.list(status="paused")] == [2])
    later = clock.to_micros(clock.utcnow() + timedelta(days=31))
    monkeypatch.setattr(clock, "now", lambda: later)
    await worker.serve(until_idle=True)
    assert memory.runs.list(active=True) == []


async def test_draining_gives_a_run_back_at_its_next_boundary(journal):
    slow, gate, calls = gated(external_service=True)
    agent = scripted([call("slow"), echo], [slow])
    await agent.start(journal, "?", run_id="r")
    worker = Worker(journal, [agent], concurrency=1)  # So no claim is under way at the stop.
    async with serving(worker):
        await until(lambda: calls)
        worker.stop()
        await agent.start(journal, "?", run_id="after")
        gate.set()
        await reaches(journal, "r", "queued")
    assert [r.type for r in journal.runs.history("r")][-2:] == ["tool.returned", "run.released"]
    assert journal.runs.get("after").fence == 0
    assert ((await agent.resume(journal, "r")).output, calls) == ("late", ["r"])


@pytest.mark.parametrize("how", ["grace", "cancel"])
@pytest.mark.parametrize("anyio_backend", ["asyncio", "trio"])
async def test_what_outlasts_the_grace_is_given_back(memory, how):
    slow, _, calls = gated(external_service=True)
    clerk = scripted([call("slow")], [slow], name="clerk")
    boss = scripted([call("clerk", input="?")], [clerk.as_tool("Ask.")], name="boss")
    talker = scripted(["word " * 999], name="talker", delay=0.05, budget=es.Budget(calls=9))
    await boss.start(memory, "?", run_id="r")
    await talker.start(memory, "?", run_id="talk")
    worker = Worker(memory, [boss, talker], grace=0.05)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(worker.serve)
        await until(lambda: calls and memory.feed(view="text").records)
        worker.stop() if how == "grace" else tasks.cancel_scope.cancel()
    assert [run.status for run in memory.runs.list()] == ["queued"] * 3
    assert memory.budgets.get(run="talk").holds == {}
    assert [one.kind for one in (await boss.resume(memory, "r")).pending] == ["uncertain"]


async def test_an_outage_loses_no_result_and_stops_no_worker(caplog):
    store, (slow, gate, calls) = Flaky(), gated(external_service=True)
    journal, agent = es.connect(store), scripted([call("slow"), echo], [slow])
    await agent.start(journal, "?", run_id="r")
    async with serving(Worker(journal, [agent])):
        await until(lambda: calls)
        store.away = True
        gate.set()
        await until(lambda: "Next try in 1.6 s" in caplog.text)
        store.away = False
        run = await reaches(journal, "r", "completed")
        await reaches(journal, (await agent.start(journal, "?")).id, "completed")
    assert (run.output, run.fence, store.refusals < 50) == ("late", 1, True)


@pytest.mark.skipif(not postgres.binaries(), reason="missing: Postgres. Install it.")
@pytest.mark.exhaustive
async def test_a_worker_outlives_a_restart_of_postgres(caplog):
    slow, gate, calls = gated(external_service=True)
    agent = scripted([call("slow"), echo], [slow], lease=120)
    with postgres.Cluster(fsync="off") as cluster:
        url = cluster.url.replace("postgres@", "postgres:hunter2@")
        with es.connect(url) as journal:
            await agent.start(journal, "?", run_id="r")
            async with serving(Worker(journal, [agent])):
                await until(lambda: calls)
                cluster.control("stop", "-m", "fast")
                gate.set()
                await until(lambda: "Cannot claim" in caplog.text)
                cluster.control("start")
                run = await reaches(journal, "r", "completed")
                await reaches(journal, (await agent.start(journal, "?")).id, "completed")
    assert (run.output, run.fence, "hunter2" in caplog.text) == ("late", 1, False)


async def test_an_outage_is_not_a_sub_agents_outcome():
    journal = es.connect(store := Flaky())
    clerk = scripted(["Here."], name="clerk")

    @es.tool(idempotent=True)
    async def ask(ctx: es.ToolContext):
        store.away = not store.refusals
        try:
            return (await ctx.run(clerk, "?")).output
        finally:
            store.away = False

    boss = scripted([call("ask"), echo], [ask], name="boss")
    with pytest.raises(es.Busy):
        await boss.run(journal, "?", run_id="r")
    assert (await boss.resume(journal, "r", takeover=True)).output == "Here."


async def test_an_owner_whose_commit_went_unanswered_does_not_adopt_its_successor():
    journal, (refund, calls) = es.connect(store := Flaky()), counted(external_service=True)

    def lose_answer_and_run(types):
        if "tool.started" in types:
            store.after_write = None
            [head] = block(store.find(HeadQuery(kind="run")))
            block(store.write([Write(head, replace(head, due=0))]))
            assert block(
                claims.claim(journal.core, ("shop",), lambda run: Owner("next", 30), 1, (), print)
            )
            raise es.StoreError("No answer came.")

    store.after_write = lose_answer_and_run
    with pytest.raises(es.OwnershipLost):
        await scripted([call("refund", order=7), echo], [refund]).run(journal, "?", run_id="r")
    assert (calls, journal.runs.history("r")[-1].type) == ([], "run.taken")


async def test_a_worker_does_not_take_a_run_from_itself(memory):
    slow, gate, calls = gated(external_service=True)
    agent = scripted([call("slow"), echo], [slow])
    await agent.start(memory, "?", run_id="r")
    store = memory.core.store
    async with serving(Worker(memory, [agent])):
        await until(lambda: calls)
        [head] = block(store.find(HeadQuery(kind="run")))
        block(store.write([Write(head, replace(head, due=1))]))
        await until(lambda: not block(store.find(HeadQuery(kind="run", due_by=1))))
        gate.set()
        assert (await reaches(memory, "r", "completed")).fence == 1


async def test_bad_runs_hold_up_no_other(memory, caplog):
    @es.tool(read_only=True)
    async def stray():
        (future := asyncio.Future()).cancel()
        await future

    def exits(*_):
        raise SystemExit(2)

    tools = [stray, es.tool(name="exits", read_only=True)(lambda: exits())]
    agent = scripted([[call("stray"), call("exits")], echo], tools)
    broken = scripted([exits], name="broken")
    await agent.start(memory, "?", run_id="garbled")
    [head] = block(memory.core.store.find(HeadQuery(kind="run")))
    block(memory.core.store.write([Write(head, replace(head, state="[]"))]))
    await broken.start(memory, "?", run_id="broken")
    await agent.start(memory, "?", run_id="r")
    with caplog.at_level(logging.ERROR):
        await Worker(memory, [agent, broken], concurrency=1).serve(until_idle=True)
    assert memory.runs.get("r").output == "CancelledError | SystemExit: 2"
    assert memory.runs.get("broken").error.message == "SystemExit: 2"
    [logged] = caplog.messages
    assert "@run/garbled" in logged


async def test_a_worker_without_the_key_pauses_the_run(sqlite_url, caplog):
    agent, secret = scripted(["Done."]), "postgresql://ann:hunter2hunter2@db/shop"
    with es.connect(sqlite_url, key="k" * 32) as journal:
        await agent.start(journal, secret, run_id="r")
    with es.connect(sqlite_url) as journal:
        await Worker(journal, [agent]).serve(until_idle=True)
        assert [one.kind for one in journal.runs.get("r").pending] == ["mismatch"]
    assert "MissingKey" in caplog.text


def test_a_worker_can_share_the_applications_only_connection(tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db")) as db:
        es.migrate(db)
        journal, agent = es.connect(db), scripted([call("lookup", sku="A"), echo], [lookup])
        for _ in range(3):
            agent.start_sync(journal, "?")
            journal.tasks.spawn("count")
        handlers = {"count": lambda task: db.execute("SELECT 1").fetchone()[0]}
        Worker(journal, [agent], tasks=handlers).serve_sync(until_idle=True)
        assert [run.output for run in journal.runs.list()] == ["A costs 4"] * 3
        assert [task.result for task in journal.tasks.list()] == [1] * 3
        with pytest.raises(es.UsageError, match="inside `within`"):
            Worker(journal.within(db), [agent])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": []}, "needs an agent"),
        ({"agents": ["shop"]}, "not an agent"),
        ({"agents": [scripted([]), scripted([])]}, "Two agents"),
        ({"tasks": {"ship": lambda: None}}, r"must take \(task\)"),
        ({"tasks": {"ship": None}}, "not a function"),
        ({"concurrency": 0}, "concurrency"),
        ({"lease": 0}, "lease"),
        ({"grace": -1}, "grace"),
    ],
)
def test_bad_settings_are_refused(memory, options, message):
    with pytest.raises(es.Error, match=message):
        Worker(memory, **{"agents": [scripted([])], **options})


async def test_a_worker_stops_taking_locks_for_the_runs_of_other_agents(memory, monkeypatch):
    """After work of its own it claims on a notice alone, but only until a claim gets nothing."""
    ours, theirs = scripted(["Hi."], name="ours"), scripted(["Hi."])
    tries, claim = [], claims.claim
    monkeypatch.setattr(claims, "claim", lambda *given: tries.append(1) or claim(*given))
    async with serving(Worker(memory, [ours])):
        await reaches(memory, (await ours.start(memory, "?")).id, "completed")
        tries.clear()
        for _ in range(10):
            await theirs.start(memory, "?")
            await anyio.sleep(0.01)
        assert len(tries) <= 1
        await reaches(memory, (await ours.start(memory, "?")).id, "completed")
