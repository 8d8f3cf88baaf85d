"""What is particular to SQLite, where writers take turns and so commit in position order."""

import functools
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from types import NoneType
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy.sql.operators import custom_op

from eventstore.backlog import DueQuery, due_heads_by_find
from eventstore.errors import Busy, RetryTransaction, SchemaError
from eventstore.store import Head, HeadMoved, Row, Write
from eventstore.values import clock

from . import failures
from .compiling import Statement
from .connection import Parameters, SqliteConnection
from .statements import Statements
from .transaction import SqlTransaction

_PLUS: custom_op[Any] = custom_op("+")
_Pick = Callable[[Row], tuple[Any, ...]]
_OPTIONAL = ("actor", "run_id", "parent_id", "root_id", "thread_id", "sealed", "digest")
_optional_of = attrgetter(*_OPTIONAL)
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

    @functools.cache  # noqa: B019 - there is one instance for each prefix, and it lives for good
    def insert(self, optional: tuple[type, ...], rows: int) -> tuple[str, _Pick]:
        """For so many rows, whose optional fields have these types; and what to bind of each.

        Columns that are NULL are left out, for sqlite3 is slow to bind a None.
        """
        null = {name for name, kind in zip(_OPTIONAL, optional, strict=True) if kind is NoneType}
        names = [name for name in Row.__struct_fields__[1:] if name not in null]
        values = [  # SQLite picks the positions.
            {"position": sa.null(), **{name: sa.bindparam(f"{name}{row}") for name in names}}
            for row in range(rows)
        ]
        insert = self.tables.events.insert().values(values).inline()
        return self.compile(insert).sql, attrgetter(*names)

    def relabel(self, write: Write) -> list[tuple[str, Parameters]]:
        """What brings the index of labels in line with a head."""
        head = write.after
        key = {"tenant": head.tenant, "stream": head.stream, "created": head.created}
        return [self._unlabel.bind(key)] + [
            self._label.bind({**key, "key": name, "value": value})
            for name, value in (head.labels or {}).items()
        ]

    @functools.cached_property
    def _unlabel(self) -> Statement:
        labels = self.tables.labels
        same = [labels.c[name] == sa.bindparam(name) for name in ("tenant", "stream")]
        return self.compile(labels.delete().where(*same))

    @functools.cached_property
    def _label(self) -> Statement:
        return self.compile(self.tables.labels.insert().inline())

    @functools.cached_property
    def drop(self) -> str:
        """It takes the digest, the tenant, the stream and the version.

        Setting the row id makes SQLite insert the row anew, and free the pages that this empties.
        A row that shrinks in place leaves room in its page that no later event can use.
        """
        drop = self.drop_clause(sa.bindparam("old"), sa.bindparam("kept"))
        return self.compile(drop.values(position=self.tables.events.c.position)).sql

    @functools.cached_property
    def take_write_lock(self) -> str:
        return self.compile(self.tables.heads.delete().where(sa.false())).sql


class SqliteTransaction(SqlTransaction[SqliteStatements]):
    BEGIN = "BEGIN IMMEDIATE"
    statements_type = SqliteStatements
    connection: SqliteConnection

    @staticmethod
    def is_one_statement(writes: Sequence[Write], joined: bool) -> bool:
        return False

    @staticmethod
    async def now() -> int:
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

    async def _swap(self, writes: Sequence[Write]) -> None:
        for write in writes:
            await self._write_stream(write)
            for statement in self.statements.relabel(write) if write.relabels else ():
                await self.connection.execute(*statement)

    async def _due_heads(self, query: DueQuery) -> Sequence[Head]:
        statement = self.statements.due_heads(query, lock=False)
        found = await due_heads_by_find(self, replace(query, lines=()))
        values = {"kind": query.kind, "due_by": query.due_by, "depth": query.depth}
        for tenant, name in query.lines:
            found += await self._heads(*statement.bind(values | {"tenant": tenant, "name": name}))
        return found

    async def _drop(self, head: Head, digests: dict[int, str]) -> None:
        """Freed pages are zeroed, for no VACUUM can follow in the application's transaction."""
        rows = [(kept, head.tenant, head.stream, version) for version, kept in digests.items()]
        [(before,)] = await self.connection.execute("PRAGMA secure_delete")
        await self.connection.execute("PRAGMA secure_delete = ON")
        try:
            await self.connection.execute_many(self.statements.drop, rows)
        finally:
            await self.connection.execute(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[before]}")

    async def _write_stream(self, write: Write) -> None:
        execute_many = self.connection.execute_many
        sql, parameters = self.statements.swap(write)
        if not await execute_many(sql, (parameters,)):
            raise HeadMoved(write.after.stream)
        for optional, alike in groupby(write.rows, _optional_of):
            types = tuple(map(type, optional))
            sql, pick = self.statements.insert(types, 1)
            rows = list(map(pick, alike))
            if bundled := len(rows) - len(rows) % _BUNDLE:
                bundles = [sum(rows[at : at + _BUNDLE], ()) for at in range(0, bundled, _BUNDLE)]
                await execute_many(self.statements.insert(types, _BUNDLE)[0], bundles)
            if bundled < len(rows):
                await execute_many(sql, rows[bundled:])

    async def _settled_position(self, joined: bool) -> int:
        return 2**63 - 1
