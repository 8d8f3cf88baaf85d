"""Reading the tables of LangGraph's `SqliteSaver` and `PostgresSaver`, and never writing to them.

Their own `list` would not do: it drops each write's path and number, builds every object, and on
Postgres fetches a whole thread at once. Here objects stay packed, so none of their classes is
needed and no pickle is run.
"""

import json
import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec
import ormsgpack
from langgraph.checkpoint.serde.types import TASKS
from sqlalchemy import URL

from eventstore.errors import InvalidValue, NotFound, StoreError, UsageError

from ..opening import parse
from ..versions import require
from .thread import Key
from .trees import Packed

_THREADS_AT_ONCE = 1000
_ROWS_AT_ONCE = 16
_LANGGRAPHS_FORMATS = ("msgpack", "null", "bytes", "bytearray", "json", "pickle")


class Unopened(msgspec.Struct, frozen=True):
    """A value that only the graph's own serializer can open: it is pickled, encrypted or old."""

    format: str
    data: bytes


class ShallowSerializer:
    """LangGraph's formats, opened only as far as lists, dicts and scalars."""

    def dumps_typed(self, obj: Any) -> Packed:
        if isinstance(obj, Unopened):
            return obj.format, obj.data
        if obj is None:
            return "null", b""
        if isinstance(obj, bytes):
            return "bytes", obj
        return "msgpack", ormsgpack.packb(obj, option=ormsgpack.OPT_NON_STR_KEYS)

    def loads_typed(self, data: Packed) -> Any:
        format, body = data
        if str(format).partition("+")[0] not in _LANGGRAPHS_FORMATS:
            raise InvalidValue(
                f"It has a value in the format {format!r}, which is not LangGraph's."
            )
        if format == "msgpack":
            return ormsgpack.unpackb(
                body, ext_hook=ormsgpack.Ext, option=ormsgpack.OPT_NON_STR_KEYS
            )
        return None if format == "null" else body if format == "bytes" else Unopened(format, body)


_load = ShallowSerializer().loads_typed


class SourceCheckpoint(NamedTuple):
    key: Key
    parent_id: str | None
    body: dict[str, Any] | Unopened
    """If it is opaque, the values are inside it."""
    metadata: dict[str, Any]
    values: dict[str, Any]


class SourceWrite(NamedTuple):
    key: Key
    task_id: str
    number: int
    task_path: str
    channel: str
    value: Any


class _Tables(Protocol):
    """What differs between the two savers."""

    placeholder: str
    writes: str

    def snapshot(self) -> AbstractContextManager[object]:
        """A transaction in which the tables hold still."""

    def rows(self, query: str, parameters: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
        """They are fetched a few at a time."""

    def checkpoints(self, thread_id: str) -> Iterator[SourceCheckpoint]:
        """Parents come before their children."""


class Source:
    """Another saver's database."""

    def __init__(self, tables: _Tables) -> None:
        self._tables = tables

    def thread_ids(self) -> Iterator[str]:
        tables, after = self._tables, list[str]()
        while True:
            where = f"WHERE thread_id > {tables.placeholder}" if after else ""
            query = f"SELECT DISTINCT thread_id FROM checkpoints {where} ORDER BY thread_id"
            with tables.snapshot():
                rows = list(tables.rows(f"{query} LIMIT {_THREADS_AT_ONCE}", after))
            yield from (ids := [row["thread_id"] for row in rows])
            if len(ids) < _THREADS_AT_ONCE:
                return
            after = ids[-1:]

    def thread(self, thread_id: str) -> Generator[SourceCheckpoint | SourceWrite, None, None]:
        """All of a thread as it was at one moment, though its saver may still be in use."""
        tables = self._tables
        with tables.snapshot():
            yield from tables.checkpoints(thread_id)
            query = f"SELECT * FROM {tables.writes} WHERE thread_id = {tables.placeholder}"
            for row in tables.rows(query, [thread_id]):
                value = _load((row["type"], row["blob" if "blob" in row else "value"]))
                path = row.get("task_path", "")  # Older tables lack it.
                yield SourceWrite(
                    _key(row), row["task_id"], row["idx"], path, row["channel"], value
                )


@contextmanager
def open_source(location: str | os.PathLike[str], schema: str | None) -> Iterator[Source]:
    """The saver's tables at a path or a URL."""
    url = parse(location)
    if url.get_backend_name() == "postgresql":
        opened = _postgres(url, schema)
    elif schema is not None:
        raise UsageError("A SQLite file has no schemas. Leave the source's schema out.")
    else:
        opened = _sqlite(Path(url.database or "").expanduser())
    with opened as tables:
        yield Source(tables)


@contextmanager
def _sqlite(path: Path) -> Iterator[_Tables]:
    if not path.is_file():
        raise NotFound(f"There is no file {str(path)!r} to import from.")
    try:
        with closing(
            sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
        ) as connection:
            query = "SELECT count(*) FROM sqlite_master WHERE name IN ('checkpoints', 'writes')"
            if connection.execute(query).fetchone() != (2,):
                raise InvalidValue(f"{str(path)!r} does not have the tables of a SqliteSaver.")
            connection.row_factory = sqlite3.Row
            yield _SqliteTables(connection)
    except sqlite3.Error as error:
        raise StoreError(f"The source {str(path)!r} cannot be read: {error}.") from error


@contextmanager
def _postgres(url: URL, schema: str | None) -> Iterator[_Tables]:
    require("psycopg", ">=3.2", "postgres")
    import psycopg
    from psycopg.rows import dict_row

    url = url.set(drivername="postgresql+psycopg")
    _, arguments = url.get_dialect()().create_connect_args(url)
    try:
        with psycopg.connect(
            **arguments, row_factory=dict_row, prepare_threshold=None
        ) as connection:
            connection.read_only = True
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            tables = _PostgresTables(connection, schema)
            with tables.snapshot():
                [found] = tables.rows("SELECT to_regclass('checkpoint_blobs') AS blobs")
            if not found["blobs"]:
                where = "on its search path" if schema is None else f"in the schema {schema!r}"
                raise InvalidValue(f"The source does not have a PostgresSaver's tables {where}.")
            yield tables
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise StoreError(f"The source cannot be read: {cause}.") from error


class _SqliteTables:
    placeholder, writes = "?", "writes"

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def snapshot(self) -> AbstractContextManager[object]:
        self._connection.execute("BEGIN")
        return self._connection

    def rows(self, query: str, parameters: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
        with closing(self._connection.execute(query, parameters)) as cursor:
            yield from map(dict, cursor)

    def checkpoints(self, thread_id: str) -> Iterator[SourceCheckpoint]:
        query = (
            "SELECT * FROM checkpoints WHERE thread_id = ? ORDER BY checkpoint_ns, checkpoint_id"
        )
        for row in self.rows(query, [thread_id]):
            body, metadata = _load((row["type"], row["checkpoint"])), row["metadata"] or "{}"
            values = {} if isinstance(body, Unopened) else body.pop("channel_values")
            parent_id = row["parent_checkpoint_id"]
            yield SourceCheckpoint(_key(row), parent_id, body, json.loads(metadata), values)


class _PostgresTables:
    placeholder, writes = "%s", "checkpoint_writes"

    # Before version 4, a checkpoint's pending sends were kept only as its parent's writes.
    _CHECKPOINTS = """
        SELECT c.*,
            ARRAY(
                SELECT ARRAY[convert_to(b.channel, 'UTF8'), convert_to(b.type, 'UTF8'), b.blob]
                FROM jsonb_each_text(c.checkpoint -> 'channel_versions') v
                JOIN checkpoint_blobs b ON (b.thread_id, b.checkpoint_ns, b.channel, b.version)
                    = (c.thread_id, c.checkpoint_ns, v.key, v.value)
                WHERE b.type <> 'empty'
            ) AS blobs,
            ARRAY(
                SELECT ARRAY[convert_to(w.type, 'UTF8'), w.blob] FROM checkpoint_writes w
                WHERE (c.checkpoint ->> 'v')::int < 4
                    AND (w.thread_id, w.checkpoint_ns, w.checkpoint_id, w.channel)
                    = (c.thread_id, c.checkpoint_ns, c.parent_checkpoint_id, %s)
                ORDER BY to_jsonb(w) ->> 'task_path', w.task_id, w.idx
            ) AS sends
        FROM checkpoints c WHERE c.thread_id = %s ORDER BY c.checkpoint_ns, c.checkpoint_id
    """

    def __init__(self, connection: Any, schema: str | None) -> None:
        self._connection, self._schema = connection, schema

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._connection.transaction():
            if self._schema is not None:
                query = "SELECT set_config('search_path', quote_ident(%s), true)"
                self._connection.execute(query, [self._schema])
            yield

    def rows(self, query: str, parameters: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
        with self._connection.cursor("eventstore_import", binary=True) as cursor:
            cursor.itersize = _ROWS_AT_ONCE
            yield from cursor.execute(query, parameters)

    def checkpoints(self, thread_id: str) -> Iterator[SourceCheckpoint]:
        for row in self.rows(self._CHECKPOINTS, [TASKS, thread_id]):
            body = row["checkpoint"]
            values = body.pop("channel_values", None) or {}
            for channel, format, data in sorted(row["blobs"]):
                values[channel.decode()] = _load((format.decode(), data))
            if sends := [_load((format.decode(), data)) for format, data in row["sends"]]:
                if any(isinstance(one, Unopened) for one in sends):
                    raise InvalidValue(
                        "It has sends from before LangGraph 0.5 that are not msgpack."
                    )
                versions = body["channel_versions"]
                values[TASKS], versions[TASKS] = sends, max(versions.values(), default=1)
            parent_id = row["parent_checkpoint_id"]
            yield SourceCheckpoint(_key(row), parent_id, body, row["metadata"], values)


def _key(row: dict[str, Any]) -> Key:
    return row["checkpoint_ns"], row["checkpoint_id"]
