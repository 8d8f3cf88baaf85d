"""An outage inside `ctx.transaction()` is nobody's failure, and open ones starve no lease."""

import sqlite3
import threading
import time

import anyio
import psycopg
import pytest

import eventstore as es
from eventstore.execution.executor import block
from eventstore.harness.testing import call
from eventstore.store import HeadQuery

from ..drivers import kinds
from ..samples import Note
from .helpers import assert_sound, echo, failures, scripted, until
from .tables import Table, execute
from .test_leases import Slow, serving

pytestmark = [pytest.mark.anyio, pytest.mark.exhaustive]

CUT = "SELECT pg_terminate_backend(pg_backend_pid())"
REPLACEABLE = [
    kind
    for kind in kinds.POSTGRES | kinds.URLS
    if any(word in kind for word in ("url", "pool", "engine", "session", "django"))
]


def raising(sqlstate):
    return f"DO $$ BEGIN RAISE EXCEPTION 'trouble' USING ERRCODE = '{sqlstate}'; END $$"


@pytest.fixture
def table(shared_url):
    return Table(shared_url)


@pytest.fixture
def journal(table):
    with es.connect(table.url, prefix=f"{table.name}_") as journal:
        yield journal


@kinds.on_each(REPLACEABLE)
async def test_a_cut_connection_uses_no_retry_and_no_attempt(kind, table):
    """The first try lets the driver's error pass, the second wraps it, and the third hides it."""
    tries = []

    def handle(error):
        if len(tries) % 4 == 1:
            raise error
        if len(tries) % 4 == 2:
            raise RuntimeError("Could not refund.") from None

    def sync(ctx):
        tries.append(True)
        with ctx.transaction() as db:
            table.insert(db, len(tries))
            try:
                execute(db, CUT if len(tries) % 4 else "SELECT 1")
            except Exception as error:
                handle(error)

    async def coroutine(ctx):
        tries.append(True)
        async with ctx.transaction() as db:
            await table.insert(db, len(tries))
            try:
                await execute(db, CUT if len(tries) % 4 else "SELECT 1")
            except Exception as error:
                handle(error)

    async def handler(task, ctx):
        await coroutine(ctx)

    sync.__annotations__ = coroutine.__annotations__ = {"ctx": es.ToolContext}
    async with kinds.connected(kind, table.url, f"{table.name}_") as (_, journal):
        blocking = journal.core.store.traits.blocking
        add = es.tool(name="add", transactional=True)(sync if blocking else coroutine)
        run = await scripted([call("add"), "Done."], [add]).run(journal, "?")
        await journal.tasks.spawn("add", id="t")
        tasks = {"add": (lambda task, ctx: sync(ctx)) if blocking else handler}
        await es.Worker(journal, tasks=tasks).serve(until_idle=True)
        types = [one.type for one in await journal.runs.history(run.id)]
        task = await journal.tasks.get("t")
    assert ("tool.failed" in types, table.ids) == (False, [4, 8])
    assert (task.status, task.failures, task.lost_leases, task.token) == ("completed", 0, 0, 1)


def troubled(table, statement, times, **policy):
    tries = []

    @es.tool(**policy)
    def add(ctx: es.ToolContext):
        tries.append(True)
        with ctx.transaction() as db:
            table.insert(db, len(tries))
            db.execute(statement if len(tries) <= times else "SELECT 1")
        return "added"

    return scripted([call("add"), echo], [add]), tries


OVER_QUOTA = (
    "DO $$ BEGIN RAISE 'could not extend file: Disk quota exceeded' USING ERRCODE = 'XX000'; END $$"
)


@pytest.mark.parametrize(
    "statement", [*map(raising, ["40001", "40P01", "55P03", "53100"]), OVER_QUOTA]
)
def test_a_conflict_or_a_full_disk_has_the_tool_called_again(journal, table, statement):
    agent, _ = troubled(table, statement, 1, transactional=True)
    run = agent.run_sync(journal, "?", run_id="r")
    assert (run.output, table.ids, failures(journal, "r")) == ("added", [2], [])
    assert_sound(agent, journal, "r")


@pytest.mark.parametrize("statement", ["SELECT 1/0", raising("23505"), raising("57014")])
def test_a_statements_own_error_is_the_tools(journal, table, statement):
    agent, tries = troubled(table, statement, 1, transactional=True)
    run = agent.run_sync(journal, "?")
    assert (failures(journal, run.id), len(tries), table.ids) == (["raised"], 1, [])


def test_a_tool_can_catch_its_drivers_error(journal):
    @es.tool(transactional=True)
    def book(ctx: es.ToolContext):
        try:
            with ctx.transaction() as db:
                db.execute(raising("55P03"))
        except psycopg.errors.LockNotAvailable:
            return "taken"

    assert scripted([call("book"), echo], [book]).run_sync(journal, "?").output == "taken"


def test_a_tool_with_other_effects_is_uncertain_after_an_outage(journal, table):
    agent, tries = troubled(table, CUT, 1, external_service=True)
    run = agent.run_sync(journal, "?", run_id="r")
    assert ([one.kind for one in run.pending], len(tries)) == (["uncertain"], 1)
    journal.runs.answer("r", run.pending[0].id, es.Approve())
    assert (agent.resume_sync(journal, "r").output, table.ids) == ("added", [2])
    assert failures(journal, "r") == []
    assert agent.replay_sync(journal, "r").ok


def test_an_outage_that_lasts_leaves_the_run_to_its_next_owner(journal, table, monkeypatch):
    monkeypatch.setattr("eventstore.harness.agents.live_tools.REPEATS", 1)
    agent, _ = troubled(table, CUT, 2, transactional=True)
    with pytest.raises(es.ConnectionLost):
        agent.run_sync(journal, "?", run_id="r")
    assert agent.resume_sync(journal, "r", takeover=True).output == "added"
    assert (table.ids, failures(journal, "r")) == ([3], [])


def test_a_task_that_must_not_run_twice_is_not_repeated(journal):
    tries = []

    def cut(task, ctx):
        tries.append(True)
        with ctx.transaction() as db:
            db.execute(CUT)

    journal.tasks.spawn("cut", id="t", takeovers=0)
    es.Worker(journal, tasks={"cut": cut}).serve_sync(until_idle=True)
    task = journal.tasks.get("t")
    assert (len(tries), task.status, task.failures) == (1, "running", 0)


def test_a_full_sqlite_file_is_an_outage(sqlite_url):
    table, errors = Table(sqlite_url), []

    @es.tool(transactional=True)
    def add(ctx: es.ToolContext):
        with ctx.transaction() as db:
            db.execute(f"PRAGMA max_page_count = {10**6 if errors else 1}")
            try:
                table.insert(db, "zeroblob(1000000)")
            except sqlite3.OperationalError as error:
                errors.append(str(error))
                if db.in_transaction:
                    db.execute("PRAGMA max_page_count = 1000000")
                raise

    with es.connect(sqlite_url) as journal:
        run = scripted([call("add"), "Done."], [add]).run_sync(journal, "?")
        assert (errors, failures(journal, run.id)) == (["database or disk is full"], [])
    assert len(table.ids) == 1


@pytest.mark.parametrize(
    ("kind", "room"),
    [
        ("url-psycopg", 16),
        ("url-asyncpg", 16),
        ("psycopg-pool", 3),
        ("asyncpg-pool", 3),
        ("sqlalchemy-engine-psycopg", 14),
    ],
)
async def test_open_transactions_leave_a_connection_for_leases(kind, room, table, journal):
    """Each also locks its own task's head, by spawning a child of it."""
    slow, opened, gate = Slow(lease=6), [], threading.Event()

    def sync(task, ctx):
        with ctx.transaction() as db:
            journal.within(db).tasks.spawn("child", parent_id=task.id)
            opened.append(True)
            gate.wait(30)

    async def coroutine(task, ctx):
        async with ctx.transaction() as db:
            await ctx.journal.within(db).tasks.spawn("child", parent_id=task.id)
            opened.append(True)
            await until(gate.is_set)

    async with kinds.connected(kind, table.url, f"{table.name}_") as (_, crowded):
        await slow.queue(journal)
        for _ in range(room + 2):
            journal.tasks.spawn("hold")
        tasks = {"hold": sync if crowded.core.store.traits.blocking else coroutine}
        async with serving(slow.worker(crowded), es.Worker(crowded, tasks=tasks, concurrency=20)):
            await until(lambda: (len(opened), len(slow.starts)) == (room, 3))
            await anyio.sleep(1)  # Each holder's heartbeat comes due.
            for stream in ("@run/r", "@task/t"):
                due = due_of(journal, stream)
                await until(lambda stream=stream, due=due: due_of(journal, stream) > due)
            assert len(opened) == room
            gate.set()
            await until(lambda: len(journal.tasks.list(kind="hold", status="completed")) > room + 1)
            await slow.finish(journal)


def due_of(journal, stream):
    return block(journal.core.store.find(HeadQuery(tenant="", streams=(stream,))))[0].due


@pytest.mark.parametrize("fails", [False, True])
def test_sqlites_write_lock_does_not_count_against_leases(sqlite_url, fails):
    def hold(task, ctx):
        journal.tasks.claim("elsewhere", "other", lease=0.5)
        with ctx.transaction():
            before.append(journal.tasks.get("other").due_at)
            time.sleep(0.6)
            assert not fails

    with es.connect(sqlite_url) as journal:
        before = []
        journal.tasks.spawn("other", id="other")
        journal.tasks.spawn("hold")
        es.Worker(journal, tasks={"hold": hold}).serve_sync(until_idle=True)
        assert (journal.tasks.get("other").due_at - before[0]).total_seconds() >= 0.6


def test_on_sqlite_the_journals_writers_go_before_the_next_transaction(sqlite_url):
    seen, writer = [], threading.Thread(target=lambda: journal.append("s", [Note("a")]))

    def hold(task, ctx):
        with ctx.transaction() as db:
            seen.append(len(journal.within(db).read("s")))
            if len(seen) == 1:
                writer.start()
                while not journal.core.store._commits._leader:
                    time.sleep(0.005)
                time.sleep(0.3)  # By then SQLite lets the writer try only ten times a second.

    with es.connect(sqlite_url) as journal:
        journal.tasks.spawn_many([es.TaskSpec("hold"), es.TaskSpec("hold")])
        es.Worker(journal, tasks={"hold": hold}).serve_sync(until_idle=True)
        writer.join()
    assert seen == [0, 1]


@pytest.mark.parametrize("kind", ["url-psycopg", "url-psycopg2", "sqlalchemy-engine-psycopg"])
async def test_a_transaction_waits_for_a_connection_that_can_write(kind, table):
    """As after a failover, when the connections that are open lead to a replica."""
    async with kinds.connected(kind, table.url, f"{table.name}_") as (_, journal):

        @es.tool(external_service=True)
        def add(ctx: es.ToolContext):
            block(demote(journal.core.store.pool))
            with ctx.transaction() as db:
                table.insert(db, 1)
            return "added"

        async def demote(pool):
            async with pool.lend() as connection, connection.autocommit():
                await connection.execute("SET default_transaction_read_only = on")

        run = await scripted([call("add"), echo], [add]).run(journal, "?")
    assert (run.output, table.ids) == ("added", [1])
