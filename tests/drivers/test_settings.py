"""What the application has set on its connection changes nothing for us, and stays as it was."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import aiosqlite
import anyio
import asyncpg
import psycopg
import psycopg2.extras
import pytest
import sqlalchemy as sa
from django.db import connections, transaction
from django.utils.connection import ConnectionProxy
from psycopg.adapt import Dumper, Loader
from psycopg.rows import dict_row
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session, scoped_session, sessionmaker

import eventstore as es
from eventstore.conformance.checks import together
from eventstore.harness.testing import ScriptedModel, call

from .. import postgres
from ..samples import ACCOUNT, Note, lookup, texts
from .kinds import SQLITE, URLS, connected, django_alias, make_engine

pytestmark = pytest.mark.anyio


async def works(target, url, prefix):
    """A journal on `target` writes and reads what one of our own does."""
    await es.amigrate(target, prefix=prefix)
    journal = await es.aconnect(target, prefix=prefix)
    await journal.append("é", [Note("é")], 0)
    await journal.entities(ACCOUNT).execute("a", 1)
    await journal.entities(ACCOUNT).execute("a", 2)
    with es.connect(url, prefix=prefix) as own:
        assert texts(own.read("é")) == ["é"]
        assert (await journal.feed()).records == own.feed().records
        assert await journal.entities(ACCOUNT).list() == own.entities(ACCOUNT).list()
        assert own.entities(ACCOUNT).get("a").state.amount == 3


async def test_sqlite3_converters(tmp_path, prefix, monkeypatch):
    for declared in ("TEXT", "BIGINT", "INTEGER", "VARCHAR"):
        monkeypatch.setitem(sqlite3.converters, declared, lambda value: "converted")
    detect = sqlite3.PARSE_DECLTYPES | sqlite3.PARSE_COLNAMES
    with closing(sqlite3.connect(tmp_path / "app.db", detect_types=detect)) as raw:
        await works(raw, tmp_path / "app.db", prefix)
        assert raw.execute(f"SELECT id FROM {prefix}events").fetchone() == ("converted",)


async def test_aiosqlite_factories(tmp_path, prefix):
    async with aiosqlite.connect(tmp_path / "app.db") as raw:
        raw.row_factory, raw.text_factory = (lambda cursor, row: {"row": row}), bytes
        await works(raw, tmp_path / "app.db", prefix)
        assert await raw.execute_fetchall("SELECT 'a'") == [{"row": (b"a",)}]


async def test_other_tasks_on_an_aiosqlite_connection_cannot_split_our_transaction(sqlite_url):
    async with connected("aiosqlite", sqlite_url) as (app, journal):

        async def roll_back_all_the_time():
            for _ in range(200):
                await app.target.rollback()

        appends = [journal.append("s", [Note("a")]) for _ in range(20)]
        await together(roll_back_all_the_time(), *appends)
        assert [record.version for record in await journal.read("s")] == [*range(1, 21)]


async def test_psycopg_adapters(shared_url, prefix):
    class Loud(Loader):
        def load(self, data):
            return "loaded"

    class Mute(Dumper):
        def dump(self, value):
            return b"0"

    options = {"row_factory": dict_row, "cursor_factory": psycopg.ClientCursor}
    with psycopg.connect(shared_url, options="-c TimeZone=Asia/Kathmandu", **options) as raw:
        raw.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
        for name in ("text", "int4", "int8"):
            raw.adapters.register_loader(name, Loud)
        for kind in (str, int):
            raw.adapters.register_dumper(kind, Mute)
        await works(raw, shared_url, prefix)
        assert raw.execute("SELECT 1 AS one").fetchone() == {"one": "loaded"}
        assert (raw.autocommit, raw.isolation_level.name) == (False, "SERIALIZABLE")


async def test_psycopg2_typecasters(shared_url, prefix):
    factory = psycopg2.extras.RealDictConnection
    with closing(psycopg2.connect(shared_url, connection_factory=factory)) as raw:
        caster = psycopg2.extensions.new_type((20, 23, 25), "LOUD", lambda *_: "cast")
        psycopg2.extensions.register_type(caster, raw)
        await works(raw, shared_url, prefix)
        (cursor := raw.cursor()).execute("SELECT 1 AS one")
        assert (cursor.fetchone(), raw.autocommit) == ({"one": "cast"}, False)


async def test_asyncpg_codecs(shared_url, prefix):
    class Backwards(asyncpg.Record):
        def __iter__(self):
            return reversed([*self.values()])

    raw = await asyncpg.connect(shared_url, record_class=Backwards)
    for name in ("text", "int8", "json", "jsonb"):
        coders = {"encoder": lambda _: "0", "decoder": lambda _: "decoded"}
        await raw.set_type_codec(name, schema="pg_catalog", **coders)
    await works(raw, shared_url, prefix)
    assert await raw.fetchval("SELECT 1::int8") == "decoded"
    await raw.close()


async def test_a_database_with_no_encoding(postgres_server, prefix):
    options = "ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0"
    with postgres.database(postgres_server, options) as url, psycopg.connect(url) as raw:
        await works(raw, url, prefix)


@pytest.mark.parametrize("encoding", ["UTF8", "SQL_ASCII"])
@pytest.mark.parametrize("kind", URLS)
async def test_postgres_gives_back_any_text(postgres_server, encoding, kind):
    """Rows travel as lines of JSON, which are split, parsed and cast on the server."""
    odd = "\n\r\t\x01\x7f\x85\u2028\ufeff\U0001f600 \\ \\n \\u0000 \" ' %s $1 {a,b}"
    sent = [odd, "\0\ud800", "", "null", odd * 50_000]
    options = f"ENCODING {encoding} LOCALE 'C' TEMPLATE template0"
    with postgres.database(postgres_server, options) as url:
        async with connected(kind, url) as (_, journal):
            for name in (odd, "null", "NULL", "1e3"):
                scoped, notes = journal.scoped(tenant=name, actor=name), list(map(Note, sent))
                await scoped.append(name, notes, ids=[name, *"abcd"][: len(sent)])
                records = await scoped.read(name)
                assert texts(records) == sent
                assert (records[0].id, records[0].actor) == (name, name)
                sent = sent[:4]
            assert (await journal.all_tenants().verify()).ok


def test_text_that_the_encoding_lacks_is_refused(shared_url, prefix):
    es.migrate(shared_url, prefix=prefix)
    with (
        psycopg.connect(shared_url, client_encoding="latin1") as raw,
        pytest.raises(es.StoreError, match="UTF8"),
    ):
        es.connect(raw, prefix=prefix).append("s", [Note("\U0001f600")])


def test_a_pipeline_is_refused(shared_url, prefix):
    with es.connect(shared_url, prefix=prefix) as journal, psycopg.connect(shared_url) as raw:
        with raw.pipeline(), pytest.raises(es.UsageError, match="pipeline"):
            journal.within(raw).read("s")
        assert journal.within(raw).read("s") == []


def test_a_psycopg2_block_is_a_transaction_before_its_first_statement(shared_url, prefix):
    es.migrate(shared_url, prefix=prefix)
    with closing(psycopg2.connect(shared_url)) as raw:
        journal = es.connect(raw, prefix=prefix)
        with raw, pytest.raises(es.MidTransaction):
            journal.append("s", [Note("a")], 0)


def test_a_sqlalchemy_connection_brings_its_search_path(postgres_url):
    engine = make_engine(postgres_url, "psycopg")
    with engine.connect() as connection:
        connection.exec_driver_sql("CREATE SCHEMA mine; SET search_path = mine")
        connection.commit()
        es.migrate(connection)
        es.connect(connection).append("s", [Note("a")])
        assert texts(es.connect(Session(connection)).read("s")) == ["a"]
    with es.connect(postgres_url, schema="mine", migrate=False) as journal:
        assert texts(journal.read("s")) == ["a"]
    engine.dispose()


def test_a_checkout_hook_may_set_the_search_path(postgres_url):
    es.migrate(postgres_url, schema="mine")
    engine = make_engine(postgres_url, "psycopg")
    sa.event.listen(engine, "checkout", lambda raw, *_: raw.execute("SET search_path = mine"))
    assert es.connect(engine).append("s", [Note("a")]) == 1
    engine.dispose()


@pytest.mark.parametrize("pool", [sa.SingletonThreadPool, sa.StaticPool])
def test_an_engine_in_memory(pool):
    engine = sa.create_engine("sqlite://", poolclass=pool)
    es.migrate(engine)
    journal = es.connect(engine)
    agent = es.Agent("shop", model=ScriptedModel([call("lookup", sku="A"), "4"]), tools=[lookup])
    assert agent.run_sync(journal, "How much?").output == "4"
    with scoped_session(sessionmaker(engine))() as session:
        journal.within(session).append("s", [Note("a")])
        with pytest.raises(es.MidTransaction):
            journal.read("s")
        session.commit()
    assert texts(journal.read("s")) == ["a"]
    engine.dispose()


async def test_an_async_engine_in_memory():
    engine = create_async_engine("sqlite+aiosqlite://")
    await es.amigrate(engine)
    journal = await es.aconnect(engine)
    async with AsyncSession(engine) as session, session.begin():
        await journal.within(session).append("s", [Note("a")])
    assert texts(await journal.read("s")) == ["a"]
    async with engine.connect() as connection:
        with pytest.raises(es.UsageError, match="amigrate"):
            await connection.run_sync(es.migrate)
    await engine.dispose()


def test_a_scoped_session(engine):
    session = scoped_session(sessionmaker(engine))
    journal = es.connect(session)
    journal.within(session).append("s", [Note("lost")])
    session.remove()
    assert journal.append("s", [Note("a")]) == 1


def test_django_as_it_is_used(url):
    with django_alias(url) as alias, ThreadPoolExecutor(4) as threads:
        connection = ConnectionProxy(connections, alias)  # As django.db.connection is.
        es.migrate(connection)
        journal = es.connect(connection)

        def view(number):
            with transaction.atomic(alias):
                journal.within(connection).append("s", [Note("kept")])
                with transaction.atomic(alias):
                    journal.within(connection).append("s", [Note("lost")])
                    transaction.set_rollback(True, alias)
            journal.append("s", [Note("kept")])

        list(threads.map(view, range(8)))
        assert texts(journal.read("s")) == ["kept"] * 16
        with transaction.atomic(alias):
            with pytest.raises(es.MidTransaction):
                journal.read("s")
            inside = journal.within(connection)
            assert "thread" in str(threads.submit(inside.read, "s").exception())


def test_threads_take_turns_in_one_transaction(url):
    engine = make_engine(url, "pysqlite" if "sqlite" in url else "psycopg")
    with es.connect(url) as journal, Session(engine) as session, ThreadPoolExecutor(4) as threads:
        calls = [
            threads.submit(journal.within(session).append, "s", [Note("a")], 99 if n % 2 else None)
            for n in range(40)
        ]
        assert [type(one.exception()) for one in calls] == [type(None), es.Conflict] * 20
        session.commit()
        assert len(journal.read("s")) == 20
    engine.dispose()


@pytest.mark.parametrize("kind", ["aiosqlite", "asyncpg", "sqlalchemy-engine-psycopg_async"])
async def test_an_agent_runs_on_an_async_driver(kind, request, prefix):
    url = request.getfixturevalue("sqlite_url" if kind in SQLITE else "shared_url")
    agent = es.Agent("shop", model=ScriptedModel([call("lookup", sku="A"), "4"]), tools=[lookup])
    async with connected(kind, url, prefix) as (app, journal):
        assert (await agent.run(journal, "How much?")).output == "4"
        with pytest.raises(es.UsageError, match="aconnect"):
            es.connect(app.target)


def test_a_blocking_driver_serves_trio(sqlite_url):
    async def main():
        async with await es.aconnect(sqlite_url) as journal:
            return await journal.append("s", [Note("a")])

    assert anyio.run(main, backend="trio") == 1


@pytest.mark.skipif(sys.version_info < (3, 12), reason="`autocommit` came with Python 3.12")
def test_sqlite3_keeps_autocommit_off(tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db", autocommit=False)) as raw:
        es.migrate(raw)
        es.connect(raw).append("s", [Note("a")])
        assert (raw.autocommit, raw.in_transaction) == (False, True)


def test_what_cannot_be_joined_says_so(engine):
    journal = es.connect(engine)
    for target, advice in [
        (engine, "session"),
        ("runs.db", "es.Connection"),
        (Session(), "engine"),
    ]:
        with pytest.raises(es.UsageError, match=advice):
            journal.within(target)
