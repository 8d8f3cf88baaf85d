"""What is particular to SQLite, where writers take turns and so commit in position order."""

import functools
from collections.abc import Sequence
from itertools import compress
from typing import Any

import sqlalchemy as sa
from msgspec.structs import astuple
from sqlalchemy.sql.operators import custom_op

from eventstore import clock
from eventstore.errors import Busy, RetryTransaction, SchemaError
from eventstore.store import HeadMoved, Row, Write

from . import failures
from .compiling import Statement
from .connection import Parameters, SqliteConnection
from .statements import Statements
from .transaction import SqlTransaction

_PLUS: custom_op[Any] = custom_op("+")
_BUNDLE = 10
"""Rows go in by so many to a statement, which takes a third off their time."""


class SqliteStatements(Statements):
    def compile(self, clause: sa.ClauseElement) -> Statement:
        if isinstance(clause, sa.Select):
            # To sqlite3 `+column` has no declared type, so no converter is applied to it.
            plain: list[Any] = [
                sa.UnaryExpression(one, operator=_PLUS) for one in clause.selected_columns
            ]
            clause = clause.with_only_columns(*plain)
        return super().compile(clause)

    def insert(self, rows: Sequence[Row], bundle: int) -> tuple[str, Sequence[Parameters]]:
        """Columns that are NULL in every row are left out, for sqlite3 is slow to bind a None."""
        _, *columns = zip(*map(astuple, rows))  # noqa: B905 - SQLite picks the positions.
        used = tuple(map(((None,) * len(rows)).__ne__, columns))
        # One iterator for each column, taken `bundle` times over, gives that many rows at a time.
        return self._insert(used, bundle), [*zip(*[*map(iter, compress(columns, used))] * bundle)]  # noqa: B905

    @functools.cache  # noqa: B019 - there is one instance for each prefix, and it lives for good
    def _insert(self, used: tuple[bool, ...], rows: int) -> str:
        names = list(compress(Row.__struct_fields__[1:], used))
        values = [
            {"position": sa.null(), **{name: sa.bindparam(f"{name}{row}") for name in names}}
            for row in range(rows)
        ]
        return self.compile(self.tables.events.insert().values(values).inline()).sql

    @functools.cached_property
    def take_write_lock(self) -> str:
        return self.compile(self.tables.heads.delete().where(sa.false())).sql


class SqliteTransaction(SqlTransaction[SqliteStatements]):
    BEGIN = "BEGIN IMMEDIATE"
    statements_type = SqliteStatements
    connection: SqliteConnection

    @staticmethod
    def is_one_statement(writes: Sequence[Write]) -> bool:
        return False

    async def now(self) -> int:
        return clock.now()  # The file is on this host.

    async def join(self) -> None:
        await self.connection.join()
        # SQLite waits for the write lock only in a transaction that has not read, so ask first.
        try:
            await self.connection.execute(self.statements.take_write_lock)
        except SchemaError:
            return  # A migration is about to make the table.
        except Busy:
            raise RetryTransaction(f"Another writer has the database. {failures.RETRY}") from None

    async def _write_stream(self, write: Write) -> None:
        connection = self.connection
        sql, parameters = self.statements.swap(write)
        if not await connection.execute_many(sql, [parameters]):
            raise HeadMoved(write.after.stream)
        rows = write.rows
        if bundled := len(rows) - len(rows) % _BUNDLE:
            await connection.execute_many(*self.statements.insert(rows[:bundled], _BUNDLE))
        if bundled < len(rows):
            await connection.execute_many(*self.statements.insert(rows[bundled:], 1))

    async def _settled_position(self, joined: bool) -> int:
        return 2**63 - 1
