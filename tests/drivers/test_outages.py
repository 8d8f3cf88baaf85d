"""Connections that break, servers that restart or refuse, locks, and pools that run dry."""

import asyncio
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import anyio
import asyncpg
import psycopg
import pytest
import sqlalchemy as sa

import eventstore as es
from eventstore.adapters.drivers import asyncpg as asyncpg_driver
from eventstore.adapters.stores import sql as sql_store
from eventstore.conformance.checks import together

from .. import postgres
from ..proxy import Proxy
from ..samples import ACCOUNT, Note, texts
from .kinds import KINDS, URLS, connected

pytestmark = [pytest.mark.anyio, pytest.mark.exhaustive]

POOLS = [
    *URLS,
    "psycopg-pool",
    "psycopg-async-pool",
    "asyncpg-pool",
    "sqlalchemy-engine-psycopg2",
    "sqlalchemy-engine-asyncpg",
    "django-postgres",
    "django-pool",
]
SINGLES = ["psycopg", "psycopg-async", "psycopg2", "asyncpg", "sqlalchemy-connection-psycopg"]


async def until_one_waits(url):
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = %s"
    with psycopg.connect(url, autocommit=True) as admin:
        while not admin.execute(waiting, [admin.info.dbname]).fetchone():
            await anyio.sleep(0.005)


@pytest.mark.parametrize("kind", POOLS)
async def test_a_commit_whose_answer_is_lost_lands_once(kind, shared_url, prefix):
    with Proxy(shared_url) as proxy:
        async with connected(kind, proxy.url, prefix) as (_, journal):
            proxy.lose_answer_to(b"in one statement")
            assert await journal.append("s", [Note("in one statement")], 0) == 1
            proxy.lose_answer_to(b"test.deposited")
            await journal.entities(ACCOUNT).execute("a", 5)
            assert (len((await journal.feed()).records), proxy.lost) == (2, 2)


@pytest.mark.parametrize("kind", SINGLES)
async def test_a_borrowed_connection_that_breaks_is_never_replaced(kind, shared_url, prefix):
    with Proxy(shared_url) as proxy:
        async with connected(kind, proxy.url, prefix) as (app, journal):
            proxy.lose_answer_to(b"uncertain")
            with pytest.raises(es.ConnectionLost):
                await journal.append("s", [Note("uncertain")], ids=["mine"])
            with pytest.raises(es.ConnectionLost):
                await journal.read("s")
            assert (proxy.accepted, proxy.lost) == (1, 1)
            if "sqlalchemy" in kind:
                app.target.invalidate()
    with es.connect(shared_url, prefix=prefix) as other:
        assert other.append("s", [Note("uncertain")], ids=["mine"]) == 1
        assert texts(other.read("s")) == ["uncertain"]


async def test_a_restart_is_survived(cluster, monkeypatch):
    monkeypatch.setattr(sql_store, "OUTAGE_SECONDS", 60)  # A busy machine is slow to restart it.
    async with AsyncExitStack() as stack:
        journals = [(await stack.enter_async_context(connected(k, cluster.url)))[1] for k in POOLS]
        for journal in journals:  # So that each pool has several connections to go stale.
            await together(*[journal.read("s") for _ in range(12)])
        await anyio.to_thread.run_sync(cluster.control, "stop", "-m", "fast")
        await together(
            anyio.to_thread.run_sync(cluster.control, "start"),
            *[journal.read("s") for journal in journals],
            *[journal.append("s", [Note("a")]) for journal in journals],
        )
        assert len(await journals[0].read("s")) == len(POOLS)


@pytest.mark.parametrize("kind", POOLS)
async def test_connections_to_a_read_only_server_are_replaced_after_a_failover(
    kind, postgres_url, monkeypatch
):
    es.connect(postgres_url).close()
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        database = f"ALTER DATABASE {admin.info.dbname}"
        admin.execute(f"{database} SET default_transaction_read_only = on")
        async with KINDS[kind](postgres_url) as app, await es.aconnect(app.target) as journal:
            with pytest.raises(es.ConnectionLost, match="read-only"):
                await journal.append("s", [Note("during")])
            await together(*[journal.read("s") for _ in range(4)])
            admin.execute(f"{database} RESET default_transaction_read_only")
            await journal.append("s", [Note("after")])
            assert texts(await journal.read("s")) == ["after"]


def test_a_read_only_connection_of_the_applications_is_left_open(shared_url, prefix):
    es.connect(shared_url, prefix=prefix).close()
    with psycopg.connect(shared_url, options="-c default_transaction_read_only=on") as raw:
        journal = es.connect(raw, prefix=prefix)
        with pytest.raises(es.StoreError, match="read-only"):
            journal.append("s", [Note("a")])
        assert journal.read("s") == []


def test_the_feed_leaves_a_replica_for_the_primary(cluster):
    with postgres.database(cluster.url) as url:
        with es.connect(url) as journal:
            journal.append("s", [Note("a")])
        with postgres.Cluster(replica_of=cluster) as replica:
            ports = [replica.port]  # As a host name that a failover points elsewhere.
            engine = sa.create_engine(
                "postgresql+psycopg://", creator=lambda: psycopg.connect(url, port=ports[-1])
            )
            journal = es.connect(engine)
            ports.append(cluster.port)
            assert texts(journal.feed().records) == ["a"]
            engine.dispose()


def test_a_server_that_stays_away_is_an_error(shared_url, prefix, monkeypatch):
    monkeypatch.setattr(sql_store, "OUTAGE_SECONDS", 0.1)
    with Proxy(shared_url) as proxy:
        journal = es.connect(proxy.url, prefix=prefix)
    proxy.lose_answer_to(b"SELECT")
    with journal, pytest.raises(es.ConnectionLost, match="Cannot connect"):
        journal.read("s")


@pytest.mark.parametrize("kind", [*URLS, "sqlalchemy-engine-psycopg", "sqlalchemy-engine-asyncpg"])
async def test_a_wrong_password_is_one_error_that_does_not_quote_it(kind, cluster):
    rules = cluster.folder / "data" / "pg_hba.conf"
    if "stranger" not in (text := rules.read_text()):
        rules.write_text(f"host all stranger 127.0.0.1/32 scram-sha-256\n{text}")
        cluster.control("restart")
    secret = "hunter" + "2"
    with (
        Proxy(cluster.url.replace("postgres@", f"stranger:{secret}@")) as proxy,
        pytest.raises(es.ConnectionLost, match="password authentication failed") as caught,
    ):
        async with connected(kind, proxy.url):
            pass
    assert secret not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None
    assert proxy.accepted <= 2  # asyncpg tries with TLS and without.


@pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "asyncpg"])
async def test_a_server_that_is_not_there(driver, shared_url):
    with Proxy(shared_url) as proxy:
        pass
    with pytest.raises(es.ConnectionLost, match="Check the URL and the server"):
        await es.aconnect(proxy.url.replace("postgresql:", f"postgresql+{driver}:"))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("psycopg-pool", {"max_size": 1, "timeout": 0.5}),
        ("psycopg-async-pool", {"max_size": 1, "timeout": 0.5}),
        ("asyncpg-pool", {"max_size": 1}),
        ("sqlalchemy-engine-asyncpg", {"pool_size": 1, "max_overflow": 0, "pool_timeout": 0.5}),
    ],
)
async def test_a_pool_that_runs_dry_is_busy(kind, options, shared_url, prefix, monkeypatch):
    monkeypatch.setattr(asyncpg_driver, "POOL_SECONDS", 0.5)
    async with connected(kind, shared_url, prefix, **options) as (app, journal):
        async with app.transaction() as connection:
            await app.execute(connection, "SELECT 1")
            with pytest.raises(es.Busy, match="pool"):
                await journal.append("s", [Note("a")])
        assert await journal.append("s", [Note("a")]) == 1


def test_a_wait_that_the_servers_statement_timeout_ends_is_busy(shared_url, prefix):
    with (
        es.connect(shared_url, prefix=prefix) as journal,
        psycopg.connect(shared_url) as holder,
        psycopg.connect(shared_url, autocommit=True) as hosted,
    ):
        impatient = es.connect(hosted, prefix=prefix)
        hosted.execute("SET statement_timeout = 200")
        journal.within(holder).append("s", [Note("a")])
        with pytest.raises(es.Busy, match="statement timeout"):
            impatient.append("s", [Note("b")], 0)


def test_a_lock_that_is_held_past_the_timeout(shared_url, prefix):
    with (
        es.connect(shared_url, prefix=prefix, timeout=0.05) as journal,
        psycopg.connect(shared_url) as holder,
        psycopg.connect(shared_url, options="-c lock_timeout=50") as app,
    ):
        journal.within(holder).append("s", [Note("a")])
        with pytest.raises(es.Busy):
            journal.append("s", [Note("b")], 0)
        with pytest.raises(es.RetryTransaction):
            journal.within(app).append("s", [Note("b")], 0)


@pytest.mark.parametrize("kind", ["psycopg-async", "asyncpg", "sqlalchemy-session-asyncpg"])
@pytest.mark.parametrize("by", ["anyio", "asyncio"])
async def test_a_wait_for_a_lock_can_be_cancelled(kind, by, shared_url, prefix):
    async def cancel_once_it_waits(call):
        if by == "asyncio":
            task = asyncio.create_task(call)
            await until_one_waits(shared_url)
            task.cancel()
            await asyncio.wait([task])
            assert task.cancelled()
            return
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: call)
            await until_one_waits(shared_url)
            group.cancel_scope.cancel()

    async with connected(kind, shared_url, prefix) as (app, journal):
        with psycopg.connect(shared_url) as holder:
            await journal.within(holder).append("held", [Note("holder")])
            await cancel_once_it_waits(journal.append("held", [Note("lost")]))
            async with app.transaction() as connection:
                inside = journal.within(connection)
                await inside.append("free", [Note("kept")])
                await cancel_once_it_waits(inside.append("held", [Note("lost")], 0))
        assert texts((await journal.feed()).records) == ["holder", "kept"]


@pytest.mark.parametrize("joined", [False, True])
async def test_a_deadlock_is_retried_unless_the_transaction_is_the_applications(
    joined, shared_url, prefix
):
    # Whoever has the shorter deadlock_timeout finds the deadlock, and is its victim.
    with (
        psycopg.connect(shared_url, options="-c deadlock_timeout=500") as victim,
        psycopg.connect(shared_url, options="-c deadlock_timeout=60000") as rival,
        es.connect(shared_url, prefix=prefix) as journal,
        ThreadPoolExecutor() as threads,
    ):
        both = [es.Append("a", [Note("victim")]), es.Append("b", [Note("victim")])]
        journal.append_many([es.Append("a", [Note("first")]), es.Append("b", [Note("first")])])
        journal.within(rival).append("b", [Note("rival")])
        ours = journal.within(victim) if joined else es.connect(victim, prefix=prefix)
        attempt = threads.submit(ours.append_many, both)
        await until_one_waits(shared_url)
        journal.within(rival).append("a", [Note("rival")])
        rival.commit()
        if joined:
            assert isinstance(attempt.exception(), es.RetryTransaction)
        else:
            assert attempt.result() == [3, 3]


@pytest.mark.parametrize("kind", [*URLS, "psycopg", "asyncpg", "sqlalchemy-engine-psycopg"])
async def test_eight_clients_behind_pgbouncer(kind, pooled_url, prefix):
    async def client(number):
        async with connected(kind, pooled_url, prefix) as (_, journal):
            for _ in range(8):  # More than psycopg runs a statement before it prepares it.
                await journal.append(f"own-{number}", [Note("a")])
                await journal.entities(ACCOUNT).execute("shared", 1)

    await together(*map(client, range(8)))
    with es.connect(pooled_url, prefix=prefix) as journal:
        assert len(journal.feed().records) == 128


async def test_behind_pgbouncer_asyncpg_asks_only_once_for_a_statements_types(
    pooled_url, prefix, monkeypatch
):
    described, describe = [], asyncpg.Connection._get_statement

    def counted(connection, query, *arguments, **options):
        described.append(query)
        return describe(connection, query, *arguments, **options)

    url = pooled_url.replace("postgresql:", "postgresql+asyncpg:")
    async with await es.aconnect(url, prefix=prefix) as journal:
        monkeypatch.setattr(asyncpg.Connection, "_get_statement", counted)
        for number in range(10):
            await journal.append("notes", [Note(str(number))])
            assert texts(await journal.read("notes"))[-1] == str(number)
    assert 0 < len(described) == len(set(described))
