"""asyncpg's connections and pools."""

import asyncio
import os
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from urllib.parse import urlencode

import asyncpg

from eventstore.errors import Busy, ConnectionLost, MidTransaction
from eventstore.store import Traits
from eventstore.values.cache import Cache

from ..sql import failures
from ..sql.cancelling import interruptible
from ..sql.connection import (
    Connection,
    Dialect,
    Intercepting,
    NoTransaction,
    Parameters,
    Pool,
    Rows,
)
from ..sql.pools import Single
from . import has_no_transaction, unsupported

DIALECT = Dialect("postgresql", "numeric_dollar")
ERRORS = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError)

# An asyncpg pool has no timeout of its own.
POOL_SECONDS = 30.0
_STATEMENTS_KEPT = 200

# libpq's options for its socket, under the names that this platform may have for them.
_TCP_OPTIONS = {
    "keepalives_idle": ("TCP_KEEPIDLE", "TCP_KEEPALIVE"),
    "keepalives_interval": ("TCP_KEEPINTVL",),
    "keepalives_count": ("TCP_KEEPCNT",),
    "tcp_user_timeout": ("TCP_USER_TIMEOUT",),
}


class Asyncpg(Intercepting):
    dialect = DIALECT
    traits = Traits(blocking=False)

    def __init__(self, raw: Any) -> None:
        self.raw = raw
        self._checked: _CheckedProtocol | None = None

    async def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        if self._is_closed():
            raise ConnectionLost("The connection is closed, or back in its pool. Take another.")
        if self.raw._loop is not asyncio.get_running_loop():
            raise failures.other_loop("connection")
        try:
            return await self._fetch(sql, parameters)
        except TimeoutError:
            raise Busy("Postgres did not answer within asyncpg's command_timeout.") from None
        except ERRORS as error:
            closed = isinstance(error, OSError) or self._is_closed()
            raise failures.from_postgres(error, getattr(error, "sqlstate", None), closed) from None

    async def _fetch(self, sql: str, parameters: Parameters) -> Rows:
        # This is `fetch`, which has no public way to pass over the application's codecs.
        rows: Rows = await self.raw._execute(
            sql, parameters, 0, None, ignore_custom_codec=True, record_class=asyncpg.Record
        )
        return rows

    async def join(self) -> None:
        if self.is_idle():
            raise NoTransaction()

    @asynccontextmanager
    async def autocommit(self) -> AsyncIterator[None]:
        if not (self.is_idle() or self._is_closed()):
            raise MidTransaction()
        yield

    @contextmanager
    def before_statements(self, check: Callable[[], None]) -> Iterator[None]:
        """Connections, prepared statements and cursors all send through the protocol object."""
        raw = getattr(self.raw, "_con", self.raw)  # A pool lends a proxy.
        protocol = raw._protocol
        raw._protocol = self._checked = _CheckedProtocol(protocol, check)
        try:
            yield
        finally:
            raw._protocol, self._checked = protocol, None

    def is_idle(self) -> bool:
        return not (self._is_closed() or self.raw.is_in_transaction())

    def was_closed_by_client(self) -> bool:
        return self._checked is not None and self._checked.was_asked_to_close

    def backend_pid(self) -> int:
        return int(self.raw.get_server_pid())

    def close(self) -> None:
        with suppress(RuntimeError):  # Its loop is closed, and the socket goes with the object.
            self.raw.terminate()

    def _is_closed(self) -> bool:
        try:
            return bool(self.raw.is_closed())
        except asyncpg.InterfaceError:  # A pool has taken it back.
            return True


class _BehindPooler(Asyncpg):
    """A connection of ours on which the server keeps no statement.

    asyncpg would ask for a statement's types each time, in a round trip of its own. A statement
    with no name keeps them on our side, and its text is sent again together with its values.
    """

    def __init__(self, raw: Any) -> None:
        super().__init__(raw)
        self._statements = Cache[str, Any](_STATEMENTS_KEPT)

    async def _fetch(self, sql: str, parameters: Parameters) -> Rows:
        if (statement := self._statements.get(sql)) is None:
            self._statements.put(sql, statement := await self.raw.prepare(sql, name=""))
        try:
            rows: Rows = await statement.fetch(*parameters)
        except ERRORS:
            self._statements.discard(sql)  # A migration may have changed its types.
            raise
        return rows


class _CheckedProtocol:
    _SENDING = ("query", "prepare", "bind_execute", "bind_execute_many", "copy_in", "copy_out")

    def __init__(self, protocol: object, check: Callable[[], None]) -> None:
        self._protocol, self._check = protocol, check
        self.was_asked_to_close = False

    def __getattr__(self, name: str) -> Any:
        if name in self._SENDING:
            self._check()
        self.was_asked_to_close |= name == "close"
        return getattr(self._protocol, name)


class AsyncpgPool:
    dialect = DIALECT
    traits = Asyncpg.traits

    def __init__(self, pool: "asyncpg.Pool[Any]") -> None:
        self._pool = pool
        self._process = os.getpid()

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Connection]:
        if self._process != os.getpid():
            raise failures.forked("pool")
        if self._pool._loop is not asyncio.get_running_loop():  # type: ignore[attr-defined, unused-ignore]
            raise failures.other_loop("pool")
        try:
            with interruptible():
                raw = await self._pool.acquire(timeout=POOL_SECONDS)
        except TimeoutError:
            raise failures.exhausted() from None
        except ERRORS as error:
            closing = self._pool.is_closing()
            raise (failures.closed("pool") if closing else failures.cannot_connect(error)) from None
        try:
            yield Asyncpg(raw)
        finally:
            with suppress(*ERRORS):  # The pool drops one that it cannot reset. Our work stands.
                await self._pool.release(raw)

    async def close(self) -> None:
        pass


def pool(target: object, joined: bool) -> Pool:
    if isinstance(target, asyncpg.Connection):  # So is a pool's proxy.
        return Single.of(Asyncpg(target), joined)
    if not isinstance(target, asyncpg.Pool):
        raise unsupported(target)
    if joined:
        raise has_no_transaction("A pool")
    return AsyncpgPool(target)


async def connect(options: dict[str, Any]) -> Asyncpg:
    """Behind a pooler prepared statements get lost, so we cache them only once we see none."""
    connection = await _connect(options, statement_cache_size=0)
    try:
        [(pid,)] = await connection.execute("SELECT pg_backend_pid()")
    except BaseException:
        connection.close()
        raise
    if pid != connection.backend_pid():
        return _BehindPooler(connection.raw)
    connection.close()
    return await _connect(options)


async def _connect(options: dict[str, Any], **more: Any) -> Asyncpg:
    """`options` are libpq's. Those that asyncpg would send to the server are taken out first."""
    options = dict(options)
    if name := options.pop("fallback_application_name", None):
        options.setdefault("application_name", name)
    try:
        more["timeout"] = float(options.pop("connect_timeout")) or None  # 0 means for ever.
        keepalives = int(options.pop("keepalives", 1))
        tcp = {name: int(options.pop(name, 0)) for name in _TCP_OPTIONS}
        if options.get("sslrootcert") == "system":
            more["ssl"] = context = ssl.create_default_context()
            if certificate := options.get("sslcert"):
                context.load_cert_chain(
                    certificate, options.get("sslkey"), options.get("sslpassword")
                )
        with interruptible():
            dsn = f"postgresql://?{urlencode(options)}"
            raw: Any = await asyncpg.connect(dsn, **more)
    except (*ERRORS, ValueError) as error:
        raise failures.cannot_connect(error) from None
    try:
        _tune(raw._transport.get_extra_info("socket"), keepalives, tcp)
    except (OSError, OverflowError, TypeError) as error:
        raw.terminate()
        raise failures.cannot_connect(error) from None
    return Asyncpg(raw)


def _tune(connection: socket.socket, keepalives: int, tcp: dict[str, int]) -> None:
    """As libpq does, so that a server which vanishes is noticed."""
    if connection.family not in (socket.AF_INET, socket.AF_INET6) or not keepalives:
        return
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in tcp.items():
        known = [getattr(socket, name) for name in _TCP_OPTIONS[option] if hasattr(socket, name)]
        if value and known:
            connection.setsockopt(socket.IPPROTO_TCP, known[0], value)
