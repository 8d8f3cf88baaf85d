"""The published suites on every driver."""

import os
from contextlib import asynccontextmanager
from functools import partial

import pytest

import eventstore as es
from eventstore.adapters.drivers.sqlite3 import Sqlite3
from eventstore.conformance import Backend, connection, queues, store

from ..marks import exhaustive_except
from .kinds import KINDS, POSTGRES, SQLITE, URLS, connected, on_each

pytestmark = pytest.mark.exhaustive

# One of each adapter that tests/conformance does not run. The other kinds differ from them only
# in how they come by their connection. EVENTSTORE_TEST_THOROUGH=1 gives them the whole suite too.
ADAPTERS = ["aiosqlite", "psycopg-async", "url-psycopg2", "asyncpg-pool"]
# What can go wrong in lending a connection. The rest of the suite tries the SQL.
LENDING = ["rollback", "within"]
POOLED = ["psycopg", "psycopg-async-pool", "psycopg2", "asyncpg-pool", "sqlalchemy-engine-psycopg"]


def url_at(place, postgres_url):
    return postgres_url or f"sqlite:///{place.folder / 'app.db'}"


@asynccontextmanager
async def application(kind, postgres_url, place):
    url = url_at(place, postgres_url)
    async with (
        await es.aconnect(url, prefix=place.name) as observer,
        connected(kind, url, place.name) as (app, journal),
    ):
        yield connection.Application(journal, observer, app.begin, app.execute, app.autocommit)


@asynccontextmanager
async def journal_at(kind, postgres_url, place):
    url = url_at(place, postgres_url)
    await es.amigrate(url, prefix=place.name)  # A file is then in WAL mode.
    async with connected(kind, url, place.name) as (_, journal):
        yield journal


@asynccontextmanager
async def transaction_at(kind, postgres_url, place):
    opened = KINDS["psycopg" if kind in URLS else kind](url_at(place, postgres_url))
    async with opened as app, app.transaction() as inside:
        yield inside


def check_store(kind, postgres_url, only):
    backend = Backend(
        partial(journal_at, kind, postgres_url), partial(transaction_at, kind, postgres_url)
    )
    report = store.SUITE.run(backend, only=only)
    assert report.ok, str(report)


def check_connection(kind, postgres_url):
    report = connection.SUITE.run(partial(application, kind, postgres_url), timeout=20)
    assert report.ok, str(report)


@pytest.fixture
def postgres_url(request, kind):
    return None if kind in SQLITE else request.getfixturevalue("shared_url")


@on_each(SQLITE | POSTGRES)
def test_the_connection_suite(kind, postgres_url):
    check_connection(kind, postgres_url)


@pytest.mark.parametrize("kind", exhaustive_except([*ADAPTERS, "django-sqlite"], KINDS))
def test_the_store_suite_on_lending(kind, postgres_url):
    check_store(kind, postgres_url, LENDING)


@pytest.mark.parametrize("kind", KINDS if os.environ.get("EVENTSTORE_TEST_THOROUGH") else ADAPTERS)
def test_the_rest_of_the_store_suite(kind, postgres_url):
    rest = {*store.SUITE.capabilities} - {*LENDING, "processes", "scrubbing"}
    check_store(kind, postgres_url, rest)


@pytest.mark.parametrize("kind", exhaustive_except(["psycopg"], POOLED))
def test_the_connection_suite_behind_pgbouncer(kind, pooled_url):
    check_connection(kind, pooled_url)


@pytest.mark.parametrize("kind", ["url-psycopg", "url-asyncpg"])
def test_the_store_suite_behind_pgbouncer(kind, pooled_url):
    check_store(kind, pooled_url, only=())


class CommitsByItself(Sqlite3):
    async def join(self):
        pass


class IgnoresTheApplicationsTransaction(Sqlite3):
    def autocommit(self):
        self.raw.commit()
        return super().autocommit()


class LetsErrorsThrough(Sqlite3):
    async def execute(self, sql, parameters=()):
        return self.raw.execute(sql, parameters).fetchall()


@pytest.mark.parametrize(
    ("broken", "capability"),
    [
        (CommitsByItself, "within"),
        (IgnoresTheApplicationsTransaction, "connect"),
        (LetsErrorsThrough, "errors"),
    ],
)
def test_the_connection_suite_catches_a_broken_adapter(broken, capability, monkeypatch):
    def passes():
        return connection.SUITE.run(partial(application, "sqlite3", None), only=[capability]).ok

    assert passes()
    monkeypatch.setattr("eventstore.adapters.drivers.sqlite3.Sqlite3", broken)
    assert not passes()


@pytest.mark.parametrize("kind", exhaustive_except([*ADAPTERS, "django-sqlite"], KINDS))
def test_the_statements_of_claims_and_counts(kind, postgres_url):
    backend = Backend(partial(journal_at, kind, postgres_url))
    report = queues.SUITE.run(backend, only=["turns", "priorities"])
    assert report.ok, str(report)
    check_store(kind, postgres_url, ["backlog"])
