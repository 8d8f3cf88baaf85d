"""A paused run is woken by the commit that it waits for, and costs nothing until then."""

import io
import runpy
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import anyio
import psycopg
import pytest

import eventstore as es
from eventstore.entities.core import Core
from eventstore.execution.executor import block
from eventstore.harness.testing import call
from eventstore.store import HeadQuery
from eventstore.values import clock

from ..formats import waiting
from ..formats.waiting import BOSS, CHAT, CLERK
from ..graphs.helpers import chain
from .helpers import counted, echo, events, scripted, until

pytestmark = pytest.mark.anyio
EXHAUSTED = es.Budget(calls=0, on_exhausted="pause")


def due(journal, run_id):
    [head] = block(journal.core.store.find(HeadQuery(tenant="", streams=(f"@run/{run_id}",))))
    return head.due


def statuses(journal):
    return Counter(str(run.status) for run in journal.runs.list(limit=None))


def work(journal, *agents, **options):
    es.Worker(journal, agents or [BOSS, CHAT, CLERK], **options).serve_sync(until_idle=True)


def finish_task(journal):
    journal.tasks.complete(journal.tasks.claim("worker"), "found")


def assert_sound(journal):
    assert (journal.verify().problems, journal.rebuild().changed) == ([], 0)


@asynccontextmanager
async def serving(journal, *agents, **options):
    worker = es.Worker(journal, agents, **options)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(worker.serve)
        try:
            yield
        finally:
            worker.stop()


def lapse(journal, id):
    journal.tasks.claim("worker", lease=0.001)
    journal.tasks.cancel(id)
    journal.tasks.wait(id, timeout=20)


ENDINGS = {
    "complete": lambda journal, id: finish_task(journal),
    "fail": lambda journal, id: journal.tasks.fail(journal.tasks.claim("worker"), "no"),
    "cancel": lambda journal, id: journal.tasks.cancel(id),
    "kill": lambda journal, id: journal.tasks.kill(id),
    "lapse": lapse,
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_tasks_end_wakes_its_run_and_the_runs_above(journal, ending):
    assert BOSS.run_sync(journal, "Go.", run_id="r").status == "paused"
    assert due(journal, "r") is None
    ENDINGS[ending](journal, "r.m1-t1.m1-t1")
    assert statuses(journal) == {"queued": 2}
    work(journal)
    assert statuses(journal) == {"completed": 2}
    assert BOSS.replay_sync(journal, "r").ok
    assert_sound(journal)


def test_a_task_that_was_claimed_before_the_pause_wakes_it(journal):
    """The claim's copy of the head does not have the mark, and must not be swapped in."""
    claims = []

    async def claiming(state):
        await until(lambda: journal.tasks.list())
        claims.append(journal.tasks.claim("worker"))

    class Defer(es.Middleware):
        def before_node(self, call):
            return es.Defer("look") if call.name == "b" else None

    graph = es.Graph("g", start="a", middleware=[Defer()])
    graph.node(lambda state: es.Command(goto=["b", "c"]), name="a")
    graph.node(lambda state: None, name="b")
    graph.node(claiming, name="c")
    assert graph.run_sync(journal, {}, run_id="r").status == "paused"
    journal.tasks.complete(claims[0], {})
    assert journal.runs.get("r").status == "queued"


@pytest.mark.parametrize("ending", ["cancel", "kill", "erase"])
def test_the_next_of_a_thread_is_woken_and_no_other(journal, ending):
    CLERK.run_sync(journal, "Go.", run_id="r1")
    CHAT.run_sync(journal, "Two.", run_id="r2", follows="r1")
    CHAT.run_sync(journal, "Three.", run_id="r3", follows="r2")
    journal.runs.label("r1", seen="yes")
    assert statuses(journal) == {"paused": 3}
    if ending == "erase":
        journal.erase(run_id="r1")
    else:
        getattr(journal.runs, ending)("r1")
    assert journal.runs.get("r2").status != "paused"
    work(journal)
    assert not journal.runs.list(active=True)
    assert_sound(journal)


def test_a_fork_waits_for_a_task_of_its_own(journal):
    version = CLERK.run_sync(journal, "Go.", run_id="r").version
    journal.runs.fork("r", at=version, id="fork")
    work(journal)
    finish_task(journal)
    assert [journal.runs.get(id).status for id in ("r", "fork")] == ["queued", "paused"]
    finish_task(journal)
    assert journal.runs.get("fork").status == "queued"


def test_a_budget_raised_by_a_little_wakes_few_and_the_oldest(memory):
    memory.budgets.open("team", EXHAUSTED)
    for n in range(200):
        CHAT.run_sync(memory, "Hi.", run_id=f"r{n}", budgets=["team"])
    memory.budgets.update("team", calls=3)
    assert {run.id for run in memory.runs.list(status="queued")} == {"r0", "r1", "r2"}
    work(memory)
    assert statuses(memory) == {"completed": 3, "paused": 197}
    # A worker takes ten at a time, and may do so before the first of them has spent anything.
    taken = {run.id for run in memory.runs.list(limit=None) if run.fence > 1}
    assert taken <= {f"r{n}" for n in range(3 + 20)}
    memory.budgets.update("team", calls=None)
    work(memory)
    assert statuses(memory) == {"completed": 200}
    assert memory.budgets.get("team").awaited == ()
    assert_sound(memory)


def test_the_turn_passes_a_cancelled_run_a_dear_one_and_an_agent_with_no_worker(journal):
    journal.budgets.open("team", es.Budget(input_tokens=0, on_exhausted="pause"))
    for n in range(20):
        CLERK.run_sync(journal, "Hi.", budgets=["team"])
        CHAT.run_sync(journal, "Long. " * 5000, run_id=f"dear{n}", budgets=["team"])
    for n in range(20):
        CHAT.run_sync(journal, "Hi.", run_id=f"r{n}", budgets=["team"])
    journal.budgets.update("team", input_tokens=5000)
    woken = journal.runs.list(status="queued", agent="chat")
    for run in woken:
        journal.runs.cancel(run.id)
    work(journal, CHAT)
    assert statuses(journal)["completed"] == 20 - len(woken) > 0
    assert {journal.runs.get(f"dear{n}").fence for n in range(20)} == {1}


def test_a_budget_that_is_to_stop_its_runs_wakes_them_all(memory):
    memory.budgets.open("team", EXHAUSTED)
    for _ in range(40):
        CHAT.run_sync(memory, "Hi.", budgets=["team"])
    memory.budgets.update("team", on_exhausted="stop")
    work(memory)
    assert statuses(memory) == {"failed": 40}


def test_a_new_period_runs_only_those_that_fit(memory, monkeypatch):
    memory.budgets.open("team", es.Budget(calls=2, period="day", on_exhausted="pause"))
    for _ in range(50):
        CHAT.run_sync(memory, "Hi.", budgets=["team"])
    now = clock.now
    for day in (1, 2):
        monkeypatch.setattr(clock, "now", lambda day=day: now() + day * 86_400_000_000)
        work(memory, concurrency=1)
        assert statuses(memory) == {"completed": 2 + 2 * day, "paused": 48 - 2 * day}
        paused = memory.runs.list(status="paused")
        assert sum(run.fence > 1 for run in paused) <= 5 * day
        assert clock.to_time(due(memory, paused[0].id)) > datetime.now(UTC) + timedelta(day)


def test_a_run_in_a_worker_parks_for_a_budgets_holds(journal):
    journal.budgets.open("team", es.Budget(calls=1))
    hold = journal.budgets.reserve("team", calls=1)
    CHAT.start_sync(journal, "Hi.", run_id="r", budgets=["team"])
    work(journal, concurrency=1)
    assert journal.runs.get("r").parked
    journal.budgets.release(hold)
    work(journal)
    assert journal.runs.get("r").output == "Hi."


@pytest.mark.parametrize("ending", ["settle", "release"])
@pytest.mark.exhaustive
def test_a_budgets_last_hold_wakes_an_agent_that_is_far_back_in_line(journal, ending):
    journal.budgets.open("team", es.Budget(calls=1))
    hold = journal.budgets.reserve("team", calls=1)
    last = es.Agent("last", model=CHAT.model)
    for agent in [CHAT] * 25 + [last]:
        run = agent.start_sync(journal, "Hi.", budgets=["team"])
    work(journal, CHAT, last, concurrency=1)
    assert statuses(journal) == {"paused": 26}
    getattr(journal.budgets, ending)(hold)
    work(journal, last)  # Those ahead of it have no worker yet.
    assert journal.runs.get(run.id).status == {"settle": "failed", "release": "completed"}[ending]
    work(journal)
    assert journal.runs.list(active=True) == []
    assert_sound(journal)


def asking(name="asking"):
    async def ask(state, ctx):
        return {"found": await ctx.task("look")}

    return chain(ask, name=name)


async def test_graphs_that_wait_for_tasks_hold_no_place(journal):
    graph = asking()
    for n in range(4):
        await graph.start(journal, {}, run_id=f"g{n}")
    await CHAT.start(journal, "Hi.", run_id="quick")
    async with serving(journal, graph, CHAT, concurrency=2):
        await until(lambda: statuses(journal) == {"completed": 1, "paused": 4})
        with pytest.raises(es.WaitTimeout):
            journal.runs.wait("g0", timeout=0)
        for _ in range(4):
            finish_task(journal)
        await until(lambda: statuses(journal) == {"completed": 5})
    assert journal.runs.get("g0").output == {"found": "found"}
    assert (await graph.replay(journal, "g0")).ok


@pytest.mark.parametrize(("command", "status"), [("cancel", "cancelled"), ("pause", "paused")])
async def test_outside_a_worker_a_wait_sleeps_until_there_is_news(
    journal, monkeypatch, command, status
):
    monkeypatch.setattr("eventstore.harness.running.waiting._LONGEST_SLEEP", 1000)
    with anyio.fail_after(60):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(lambda: asking().run(journal, {}, run_id="r"))
            await until(lambda: journal.tasks.list())
            await anyio.sleep(0.1)
            journal.runs.cancel("r") if command == "cancel" else journal.runs.steer("r", command)
    assert journal.runs.get("r").status == status


async def test_a_node_with_a_timeout_stays_to_see_it_pass(memory):
    async def ask(state, ctx):
        await ctx.task("look")

    graph = es.Graph("g", start="ask")
    graph.node(ask, timeout=0.3)
    await graph.start(memory, {}, run_id="r")
    await es.Worker(memory, [graph], concurrency=1).serve(until_idle=True)
    assert memory.runs.get("r").error.kind == "timeout"


async def test_a_caller_gets_the_finished_run_though_the_one_before_it_is_parked(memory):
    graph, finished = asking(), []
    await graph.start(memory, {}, run_id="r1", thread_id="t")

    async def second():
        finished.append(await graph.run(memory, {}, run_id="r2", thread_id="t"))

    async with serving(memory, graph, concurrency=1), anyio.create_task_group() as tasks:
        await until(lambda: memory.runs.get("r1").status == "paused")
        tasks.start_soon(second)
        await until(lambda: len(memory.runs.list()) == 2)
        for _ in range(2):
            await until(lambda: memory.tasks.list(status="pending"))
            finish_task(memory)
    assert finished[0].status == "completed"
    assert not events(memory, "r2", "run.paused")


@pytest.mark.parametrize("work_of", [lambda: es.TaskSpec("look"), asking], ids=["task", "graph"])
def test_a_parked_fan_out_keeps_its_concurrency(memory, work_of):
    fan = es.FanOut("fan", work_of(), max_concurrency=2)
    fan.start_sync(memory, [{}] * 5, run_id="r")
    for left in range(5, 0, -1):
        work(memory, fan, concurrency=1)
        assert memory.runs.get("r").parked
        assert len(memory.tasks.list(active=True)) == min(2, left)
        finish_task(memory)
    work(memory, fan)
    assert len(memory.runs.get("r").output) == 5


async def test_a_subgraph_does_not_park_beside_a_node_at_work(memory):
    """The node at work ends only after the subgraph has."""
    done, inner = anyio.Event(), asking()

    async def waits(state, ctx):
        await ctx.run(inner, {})
        done.set()

    async def works(state):
        await until(lambda: memory.tasks.list())
        await anyio.sleep(0.5)
        finish_task(memory)
        with anyio.fail_after(20):
            await done.wait()

    graph = es.Graph("outer", start="split")
    graph.node(lambda state: es.Command(goto=["waits", "works"]), name="split")
    graph.node(waits)
    graph.node(works)
    await graph.start(memory, {}, run_id="r")
    await es.Worker(memory, [graph], concurrency=1).serve(until_idle=True)
    assert memory.runs.get("r").status == "completed"


async def test_a_fan_out_is_not_resumed_for_each_task(memory):
    fan = es.FanOut("fan", es.TaskSpec("look"))
    await fan.start(memory, range(200), run_id="r")
    worker = es.Worker(memory, [fan], tasks={"look": lambda task: 1}, concurrency=1)
    await worker.serve(until_idle=True)
    run = memory.runs.get("r")
    assert (len(run.output), run.fence) == (200, 1)


@pytest.mark.parametrize("repeatable", [True, False])
async def test_a_supervisor_parks_for_a_child_at_work_elsewhere(memory, repeatable):
    began, go, looked = anyio.Event(), anyio.Event(), anyio.Event()

    @es.tool(read_only=True)
    async def slow():
        began.set()
        await go.wait()

    child = scripted([call("slow"), "done"], [slow], name="child")

    @es.tool(network=True, idempotent=repeatable, delegates=True)
    async def supervise(ctx: es.ToolContext):
        run = await es.Subagents(ctx).spawn(child, "Go.")
        await began.wait()
        looked.set()
        return (await es.Subagents(ctx).wait(run.id))[0].output

    boss = scripted([call("supervise"), echo], [supervise], name="boss")
    await boss.start(memory, "Go.", run_id="r")
    async with serving(memory, boss, concurrency=1), anyio.create_task_group() as tasks:
        await until(lambda: len(memory.runs.list()) == 2)
        tasks.start_soon(child.resume, memory, "r.m1-t1")
        await looked.wait()
        if repeatable:
            await until(lambda: memory.runs.get("r").status == "paused")
        else:
            await anyio.sleep(0.2)
        go.set()
        await until(lambda: not memory.runs.get("r").active)
    assert memory.runs.get("r").output == "done"
    assert len(events(memory, "r", "run.paused")) == repeatable


def test_queries_for_a_message_do_not_grow_with_its_thread(memory, monkeypatch):
    counts, store = [], memory.core.store
    for name in ("read", "find"):
        method = getattr(store, name)
        monkeypatch.setattr(
            store, name, lambda query, method=method: counts.append(1) or method(query)
        )

    def queries():
        counts.clear()
        assert CHAT.run_sync(memory, "Hi.", thread_id="t").status == "completed"
        return len(counts)

    asked = [queries() for _ in range(40)]
    assert asked[-1] <= asked[4] + 2


def test_an_imported_run_is_woken_by_a_budget_that_did_not_come_with_it(memory):
    memory.budgets.open("team", EXHAUSTED)
    CHAT.run_sync(memory, "Hi.", run_id="r", budgets=["team"])
    memory.export(bundle := io.BytesIO(), run_id="r")
    bundle.seek(0)
    with es.connect(":memory:") as other:
        other.budgets.open("team", EXHAUSTED)
        other.import_(bundle)
        work(other)
        assert (other.runs.get("r").fence, due(other, "r")) == (1, None)
        other.budgets.update("team", calls=1)
        assert other.runs.get("r").status == "queued"
        assert_sound(other)


def test_runs_that_the_first_release_left_paused_are_taken_up(tmp_path):
    path = shutil.copy(Path(waiting.__file__).with_name("journal.sqlite"), tmp_path)
    with es.connect(path, key=waiting.KEY) as journal:
        assert_sound(journal)
        work(journal)
        assert journal.runs.get("overdue").output == "found"
        assert [due(journal, run.id) for run in journal.runs.list(active=True)] == [None] * 5
        finish_task(journal), finish_task(journal)
        journal.budgets.update("team", calls=1)
        work(journal)
        assert statuses(journal) == {"completed": 6}
        assert_sound(journal)


def test_a_backend_from_the_manual_wakes_runs(tmp_path):
    backend = runpy.run_path(str(Path(__file__).parents[2] / "examples/backend.py"))
    with es.connect(backend["DocumentStore"](tmp_path / "documents.db")) as journal:
        journal.budgets.open("team", EXHAUSTED)
        BOSS.run_sync(journal, "Go.", budgets=["team"])
        journal.budgets.update("team", calls=None)
        work(journal)
        finish_task(journal)
        work(journal)
        assert statuses(journal) == {"completed": 2}


@pytest.mark.parametrize("commits", [True, False])
def test_a_wake_up_commits_with_the_applications_transaction(engine, commits):
    with es.connect(engine) as journal:
        CLERK.run_sync(journal, "Go.", run_id="r")
        with engine.connect() as connection, connection.begin() as transaction:
            journal.within(connection).tasks.cancel("r.m1-t1")
            if not commits:
                transaction.rollback()
        assert journal.runs.get("r").status == ("queued" if commits else "paused")


def test_a_snapshot_from_before_the_pause_cannot_miss_it(postgres_url):
    with es.connect(postgres_url) as journal, psycopg.connect(postgres_url) as connection:
        CLERK.run_sync(journal, "Go.", run_id="task")
        CHAT.run_sync(journal, "Hi.", run_id="r1", follows="task")
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        CHAT.start_sync(journal, "Hi.", run_id="r2", follows="task")
        connection.execute("SELECT 1 FROM eventstore_heads")
        CHAT.resume_sync(journal, "r2")
        with pytest.raises(es.RetryTransaction):
            journal.within(connection).runs.kill("task")


def test_a_waker_gives_way_to_whoever_holds_the_waiter(postgres_url):
    """The application has the run, and goes on to the task. The waker came the other way."""
    with es.connect(postgres_url) as journal, psycopg.connect(postgres_url) as connection:
        CLERK.run_sync(journal, "Go.", run_id="r")
        journal.within(connection).runs.label("r", held="yes")
        with ThreadPoolExecutor() as pool, psycopg.connect(postgres_url, autocommit=True) as admin:
            finishing = pool.submit(finish_task, journal)
            waits = "SELECT 1 FROM pg_locks WHERE NOT granted"
            anyio.run(until, lambda: admin.execute(waits).fetchall())
            connection.execute(
                "SELECT 1 FROM eventstore_heads WHERE kind = 'task' FOR UPDATE NOWAIT"
            )
            connection.commit()
            finishing.result()
        assert journal.runs.get("r").status == "queued"


@pytest.fixture
def no_retries(monkeypatch):
    """A deadlock would be retried, and so go unnoticed."""
    retried, back_off = [], Core._back_off

    def noting(self, error, attempt):
        retried.extend([error] if isinstance(error, es.RetryTransaction) else [])
        return back_off(self, error, attempt)

    monkeypatch.setattr(Core, "_back_off", noting)
    yield
    assert retried == []


def race(*sides):
    barrier = threading.Barrier(len(sides))
    with ThreadPoolExecutor(len(sides)) as pool:
        for future in [pool.submit(lambda one=one: (barrier.wait(), one())) for one in sides]:
            future.result()


def test_no_wake_up_is_lost_between_the_look_and_the_pause(url, no_retries):
    with es.connect(url) as one, es.connect(url) as other:

        def end_task():
            while not (claim := other.tasks.claim("worker")):
                pass
            other.tasks.complete(claim)

        for n in range(10):
            one.budgets.open(f"b{n}", EXHAUSTED)
            CHAT.start_sync(one, "Hi.", run_id=f"first{n}", thread_id=f"t{n}")
            race(lambda: BOSS.run_sync(one, "Go."), end_task)
            race(
                lambda n=n: CHAT.run_sync(one, "Hi.", budgets=[f"b{n}"]),
                lambda n=n: other.budgets.update(f"b{n}", calls=1),
            )
            race(
                lambda n=n: CHAT.run_sync(one, "Hi.", thread_id=f"t{n}"),
                lambda n=n: other.runs.cancel(f"first{n}"),
            )
        assert "paused" not in statuses(one)
        assert_sound(one)


def test_a_cancel_from_above_and_a_wake_up_from_below_do_not_deadlock(url, no_retries):
    refund, _ = counted(payment=True)
    payer = scripted([call("refund", order=1), echo], [refund], name="payer")
    boss = scripted([call("payer", input="Pay."), echo], [payer.as_tool("Pays.")])

    def unless_refused(action, *arguments):
        with suppress(es.Refused, es.NotFound, es.ClaimLost):
            action(*arguments)

    with es.connect(url) as one, es.connect(url) as other:
        for n in range(10):
            BOSS.run_sync(one, "Go.", run_id=f"r{n}")
            claim = other.tasks.claim("worker")
            race(
                lambda n=n: one.runs.kill(f"r{n}"),
                lambda claim=claim: unless_refused(other.tasks.complete, claim),
            )
            run = boss.run_sync(one, "Go.")
            race(
                lambda run=run: unless_refused(
                    one.runs.answer, run.id, run.pending[0].id, es.Deny()
                ),
                lambda run=run: other.runs.kill(f"{run.id}.m1-t1"),
            )
        assert "paused" not in statuses(one)
