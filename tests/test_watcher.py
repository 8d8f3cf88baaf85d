"""The watcher: who is woken, by what, and for how many queries."""

import os
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import anyio
import psycopg
import pytest

import eventstore as es
from eventstore.adapters.stores.memory import MemoryStore
from eventstore.execution import polling
from eventstore.execution.executor import block
from eventstore.execution.watcher import TICK
from eventstore.harness.testing import ScriptedModel
from eventstore.harness.workers import handlers, lanes
from eventstore.store import HeadQuery, Notice

from . import postgres

PATIENCE = 30


class Noted(es.Event, tag="watcher.noted"):
    pass


def counted(journal):
    """Calls of the store's reading methods, by name."""
    calls, store = Counter(), journal.core.store

    def count(name, method):
        def call(*arguments):
            calls[name] += 1
            return method(*arguments)

        return call

    for name in ("read", "find", "now", "horizon", "notices"):
        if hasattr(store, name):
            setattr(store, name, count(name, getattr(store, name)))
    return calls


def until(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.005)


def settle(changes):
    """The first poll wakes everybody, for it cannot know what came before it."""
    assert block(changes.wait(PATIENCE))
    while block(changes.wait(3 * TICK)):
        pass


async def wait_for(journal, stream):
    with journal.core.subscribe(streams=[stream]) as changes:
        while not await journal.core.store.find(HeadQuery(streams=(stream,))):
            assert await changes.wait(PATIENCE)
    return True


def test_a_local_commit_wakes_only_those_it_concerns_with_no_query(journal):
    other, calls = journal.scoped(tenant="other"), counted(journal)
    with ExitStack() as stack:
        subscriptions = {
            "stream": journal.core.subscribe(streams=["a", "b"]),
            "everything": journal.core.subscribe(everything=True),
            "all tenants": journal.all_tenants().core.subscribe(streams=["a"]),
            "other stream": journal.core.subscribe(streams=["c"]),
            "other tenant": other.core.subscribe(streams=["a"], everything=True),
            "tasks": journal.core.subscribe(kind="task"),
            "later": journal.core.subscribe(streams=["a"], where=lambda one: one.version > 1),
        }
        for one in subscriptions.values():
            stack.enter_context(one)
        journal.append("a", [Noted()], 0)
        woken = {name for name, one in subscriptions.items() if block(one.wait(0))}
        assert woken == {"stream", "everything", "all tenants"}
        assert not calls
        journal.tasks.spawn("ship")
        woken = {name for name, one in subscriptions.items() if block(one.wait(0))}
        assert woken == {"everything", "tasks"}
    assert not journal.core.watcher._subscriptions


def test_a_poll_does_not_tell_of_a_local_commit_again(journal):
    with journal.core.subscribe(streams=["a"]) as changes:
        settle(changes)
        journal.append("a", [Noted(), Noted()])
        assert block(changes.wait(0))
        assert not block(changes.wait(3 * TICK))


def test_idle_followers_and_waiters_ask_nothing_themselves(journal):
    agent = es.Agent("a", model=ScriptedModel(["Done."]))
    agent.start_sync(journal, "Go.", run_id="r")
    journal.tasks.spawn("ship", id="t", timeout=600)
    with ThreadPoolExecutor(4) as pool:
        waits = [
            pool.submit(list, journal.follow(root_id="r", until_done=True)),
            pool.submit(next, journal.follow(types=[Noted])),
            pool.submit(journal.runs.wait, "r"),
            pool.submit(journal.tasks.wait, "t"),
        ]
        calls, watcher = counted(journal), journal.core.watcher

        def is_quiet():
            before, polled = calls.copy(), watcher._next_poll
            until(lambda: watcher._next_poll > polled + 5 * TICK)
            made = calls - before
            return not made["find"] and not (made["notices"] and made["read"])

        try:
            until(is_quiet)
        finally:
            es.Worker(journal, [agent], tasks={"ship": lambda task: 1}).serve_sync(until_idle=True)
            journal.append("a", [Noted()])
        assert all(wait.result(PATIENCE) for wait in waits)


def test_an_idle_worker_rests_until_a_commit_a_timer_or_a_stop(url, monkeypatch):
    monkeypatch.setattr(lanes, "_LONGEST_REST", 600)

    def flaky(task):
        assert task.failures, "The first try fails, and the second is due a little later."

    with es.connect(url) as journal, es.connect(url) as other, ThreadPoolExecutor(1) as pool:
        worker, calls = es.Worker(journal, tasks={"flaky": flaky}), counted(journal)
        serving = pool.submit(worker.serve_sync)
        try:
            until(lambda: calls["notices"] > 3)
            looks, polls = calls["find"], calls["notices"]
            other.append("not a task", [Noted()])
            until(lambda: calls["notices"] > polls + 5)
            assert calls["find"] == looks
            for spawner in (journal, other):
                task = spawner.tasks.spawn("flaky", attempts=2, backoff=0.1)
                assert other.tasks.wait(task.id, PATIENCE).status == "completed"
        finally:
            worker.stop()
        serving.result(PATIENCE)


@pytest.mark.anyio
async def test_the_grace_ends_though_a_handler_holds_the_only_connection(tmp_path):
    async def endless(task):
        await anyio.sleep(5 * TICK)  # The worker's poll is now waiting for the connection.
        worker.stop()
        await anyio.sleep_forever()

    with closing(sqlite3.connect(tmp_path / "app.db")) as connection:
        es.migrate(connection)
        journal = es.connect(connection)
        journal.tasks.spawn("endless", id="t")
        worker = es.Worker(journal, tasks={"endless": endless}, grace=0.05)
        with anyio.fail_after(PATIENCE):
            await worker.serve()
        assert journal.tasks.get("t").status == "pending"


@pytest.mark.anyio
async def test_a_cancel_reaches_a_handler_before_its_next_heartbeat(url, monkeypatch):
    monkeypatch.setattr(handlers, "_HEARTBEAT_SECONDS", 600)

    async def endless(task):
        await anyio.sleep(3 * TICK)
        other.tasks.cancel("t")
        await anyio.sleep_forever()

    with es.connect(url) as journal, es.connect(url) as other, anyio.fail_after(PATIENCE):
        journal.tasks.spawn("endless", id="t")
        await es.Worker(journal, tasks={"endless": endless}, lease=600).serve(until_idle=True)
        assert journal.tasks.get("t").status == "cancelled"


def test_a_commit_in_a_handlers_transaction_is_told_at_once(url):
    def ship(task, ctx):
        with ctx.transaction():
            pass

    with es.connect(url) as journal:
        task = journal.tasks.spawn("ship")
        heard = []
        with journal.core.subscribe(streams=[task.stream], where=heard.append):
            es.Worker(journal, tasks={"ship": ship}).serve_sync(until_idle=True)
        unpolled = [notice.version for notice in heard if not notice.position]
        assert journal.tasks.get(task.id).version in unpolled


def test_many_threads_share_each_poll_and_hand_it_on(url):
    with es.connect(url) as journal, es.connect(url) as writer, ThreadPoolExecutor(30) as pool:
        calls, began = counted(journal), time.monotonic()
        waits = [pool.submit(block, wait_for(journal, f"s{n}")) for n in range(30)]
        until(lambda: len(journal.core.watcher._waiters) == 30 and calls["notices"] > 5)
        for n, wait in enumerate(waits):
            writer.append(f"s{n}", [Noted()])
            assert wait.result()
        assert calls["notices"] <= 1 + (time.monotonic() - began) / TICK
        assert calls["find"] <= 30 * 4  # At the start, after the first poll, and at the end.
        assert not journal.core.watcher._waiters


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_tasks_on_several_loops_share_a_watcher(url, backend):
    async def some(journal, first):
        async def one(stream):
            assert await journal.core.executor.run(wait_for(journal, stream))

        async with anyio.create_task_group() as tasks:
            for n in range(first, first + 5):
                tasks.start_soon(one, f"s{n}")

    with es.connect(url) as journal, es.connect(url) as writer, ThreadPoolExecutor(2) as pool:
        calls = counted(journal)
        loops = [pool.submit(anyio.run, some, journal, n, backend=backend) for n in (0, 5)]
        until(lambda: len(journal.core.watcher._waiters) == 10 and calls["notices"])
        for n in range(10):
            (writer if n % 2 else journal).append(f"s{n}", [Noted()])
        for loop in loops:
            loop.result()


@pytest.mark.anyio
async def test_a_poller_whose_loop_is_blocked_is_relieved(sqlite_url):
    with es.connect(sqlite_url) as journal, es.connect(sqlite_url) as writer:
        calls = counted(journal)
        with journal.core.subscribe(streams=["never"]) as idle:

            async def poll():
                while True:
                    await idle.wait_on_loop()

            async with anyio.create_task_group() as tasks:
                tasks.start_soon(poll)
                while not calls["notices"]:
                    await anyio.sleep(TICK)
                with journal.core.subscribe(streams=["a"]) as changes:
                    writer.append("a", [Noted()])
                    assert block(changes.wait(PATIENCE))
                tasks.cancel_scope.cancel()
        assert not journal.core.watcher._waiters


def test_an_open_transaction_delays_nobody_and_its_own_commit_is_found(postgres_url):
    with (
        es.connect(postgres_url) as journal,
        es.connect(postgres_url) as writer,
        psycopg.connect(postgres_url) as slow,
        psycopg.connect(postgres_url) as undone,
        journal.core.subscribe(streams=["early"]) as early,
        journal.core.subscribe(streams=["late"]) as late,
    ):
        settle(early)
        journal.within(slow).append("early", [Noted()])
        writer.append("late", [Noted()])
        journal.within(undone).append("undone", [Noted()])
        writer.append("late", [Noted()])
        settle(late)
        until(lambda: block(late.wait(TICK)) or len(journal.core.watcher._unread.spans) == 3)
        assert not block(early.wait(3 * TICK))
        undone.rollback()
        slow.commit()
        assert block(early.wait(PATIENCE))
        until(lambda: not block(late.wait(TICK)) and len(journal.core.watcher._unread.spans) == 1)


def test_no_wake_up_is_lost_among_racing_commits_and_rollbacks(postgres_url):
    def take_turns(writer):
        chance = random.Random(writer)
        with (
            psycopg.connect(postgres_url) as app,
            journal.core.subscribe(streams=[f"s{writer}"]) as changes,
        ):
            for _ in range(15):
                block(changes.wait(0))
                journal.within(app).append(f"s{writer}", [Noted()] * chance.randint(1, 3))
                time.sleep(chance.uniform(0, 2 * TICK))
                if chance.random() < 0.3:
                    app.rollback()
                else:
                    app.commit()
                    assert block(changes.wait(PATIENCE))

    with es.connect(postgres_url) as journal, ThreadPoolExecutor(8) as pool:
        list(pool.map(take_turns, range(8)))


@pytest.mark.exhaustive
def test_a_wait_outlives_a_restart_and_works_on_a_replica():
    if not postgres.binaries():
        pytest.skip("missing: Postgres's programs.")
    with postgres.Cluster() as primary, es.connect(primary.url) as journal:
        journal.tasks.spawn("ship", id="t")
        with (
            postgres.Cluster(replica_of=primary) as replica,
            es.connect(replica.url) as reader,
            ThreadPoolExecutor(2) as pool,
        ):
            calls = counted(journal)
            waits = [pool.submit(one.tasks.wait, "t", 2 * PATIENCE) for one in (journal, reader)]
            until(lambda: calls["notices"] and reader.core.watcher._refused_until)
            primary.control("restart")
            with es.connect(primary.url) as writer:
                writer.tasks.cancel("t")
            assert [wait.result().status for wait in waits] == ["cancelled"] * 2


def test_a_burst_wakes_everybody_and_is_not_read(url, monkeypatch):
    monkeypatch.setattr(polling, "_NOTICES_PER_POLL", 5)
    with es.connect(url) as journal, es.connect(url) as writer:
        with journal.core.subscribe(streams=["z"]) as changes:
            settle(changes)
            writer.append_many([es.Append("a", [Noted()] * 99), es.Append("z", [Noted()])])
            assert block(changes.wait(PATIENCE))
            assert not block(changes.wait(3 * TICK))
        assert journal.core.watcher._unread.spans[0][0] == 100


def test_a_store_with_no_notices_of_its_own_and_an_outage():
    store = MemoryStore()
    journal, writer = es.connect(store), es.connect(store)
    with journal.core.subscribe(streams=["a"]) as changes:
        settle(changes)
        writer.append("a", [Noted()])
        assert block(changes.wait(PATIENCE))
        assert not block(changes.wait(3 * TICK))

        async def down(query):
            raise es.ConnectionLost("It is down.")

        store.read = down
        assert block(changes.wait(PATIENCE))  # The waiter's own read would raise.
        del store.read
        writer.append("a", [Noted()])
        assert block(changes.wait(PATIENCE))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_polls_for_itself(url):
    with es.connect(url) as journal:
        calls = counted(journal)
        thread = threading.Thread(target=block, args=[wait_for(journal, "child")])
        thread.start()
        until(lambda: calls["notices"])
        if not (child := os.fork()):
            try:
                if not journal.core.watcher._waiters and block(wait_for(journal, "parent")):
                    journal.append("child", [Noted()])
                    os._exit(0)
            finally:
                os._exit(1)
        journal.append("parent", [Noted()])
        assert os.waitpid(child, 0)[1] == 0
        thread.join()


@pytest.mark.parametrize("seed", range(20))
def test_each_position_is_found_once_in_whatever_order_they_commit(seed):
    chance = random.Random(seed)
    unread, visible, found = polling.Unread.after(0), set(), []
    to_come = sorted(range(1, 200), key=lambda position: position + chance.uniform(0, 40))
    while to_come:
        some = chance.randint(1, 9)
        visible |= {position for position in to_come[:some] if chance.random() < 0.8}
        del to_come[:some]
        horizon = min(to_come, default=200) - 1 if chance.random() < 0.3 else None
        new = sorted(at for at in visible for after, upto in unread.spans if after < at <= upto)
        found += new
        unread = unread.without([Notice(at, "", "", 1, *[None] * 4) for at in new], horizon)
    assert sorted(found) == sorted(visible)
    assert len(unread.without([], 199).spans) == 1
