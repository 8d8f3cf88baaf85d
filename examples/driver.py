"""A connection adapter for `sqlite3` in autocommit, and a factory for its conformance suite.

eventstore conformance examples.driver:factory --suite connection
"""

import sqlite3
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext

import eventstore as es
from eventstore.adapters.sql import failures
from eventstore.adapters.sql.connection import Dialect, NoTransaction
from eventstore.conformance.connection import Application
from eventstore.store import Traits


class Mine:
    dialect = Dialect("sqlite", "qmark")
    traits = Traits(blocking=True, pinned=True)  # It must stay on its thread.

    def __init__(self, raw):
        self.raw = raw

    async def execute(self, sql, parameters=()):
        try:
            return self.raw.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise failures.from_sqlite(error) from None

    async def execute_many(self, sql, rows):
        try:
            return self.raw.executemany(sql, rows).rowcount
        except sqlite3.Error as error:
            raise failures.from_sqlite(error) from None

    async def join(self):
        if not self.raw.in_transaction:
            raise NoTransaction()

    @asynccontextmanager
    async def autocommit(self):
        if self.raw.in_transaction:
            raise es.MidTransaction()
        yield


@asynccontextmanager
async def factory(place):
    path = place.folder / "app.db"

    @contextmanager
    def begin():
        with raw:
            raw.execute("BEGIN")
            yield Mine(raw)

    async with await es.aconnect(path, prefix=place.name) as observer:
        with closing(sqlite3.connect(path, isolation_level=None)) as raw:
            yield Application(
                journal=await es.aconnect(Mine(raw), prefix=place.name),
                observer=observer,
                begin=begin,
                execute=lambda mine, sql: mine.raw.execute(sql).fetchall(),
                autocommit=lambda: nullcontext(Mine(raw)),
            )
