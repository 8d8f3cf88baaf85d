"""What the SQL store needs from a database driver."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Literal, Protocol, TypeVar, runtime_checkable

import msgspec

from eventstore.errors import Busy, ConnectionLost, StoreError, UsageError
from eventstore.execution.connection_lock import ConnectionLock
from eventstore.store import Traits

T = TypeVar("T")
Parameters = Sequence[str | int | None]
Rows = Sequence[Sequence[Any]]


class Dialect(msgspec.Struct, frozen=True):
    name: Literal["sqlite", "postgresql"]
    paramstyle: Literal["qmark", "format", "numeric_dollar"]


@runtime_checkable
class Connection(Protocol):
    """One connection of some driver. Only text, whole numbers and NULL pass through it.

    On SQLite it also needs `execute_many(sql, rows)`, which returns the number of rows changed. A
    blocking driver's coroutines simply never suspend. `examples/driver.py` has a whole one.
    """

    @property
    def raw(self) -> object:
        """The driver's own connection. All calls on the same one take turns."""

    @property
    def dialect(self) -> Dialect:
        """The kind of database, and how the driver writes parameters."""

    @property
    def traits(self) -> Traits:
        """Whether it is `blocking`, and whether it is `pinned` to its thread."""

    async def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        """Run one statement and return its rows. Raise what `failures` makes of an error."""

    async def join(self) -> None:
        """See that the application's transaction is open, or raise NoTransaction."""

    def autocommit(self) -> AbstractAsyncContextManager[None]:
        """While this lasts, the driver opens no transaction. We send BEGIN when we want one.

        It raises MidTransaction if the application has one open.
        """


class SqliteConnection(Connection, Protocol):
    async def execute_many(self, sql: str, rows: Sequence[Parameters]) -> int:
        """Run one statement for each row, and return how many rows that changed."""


class Intercepting(ABC):
    """A Postgres connection whose driver lets us see the application's statements coming."""

    @abstractmethod
    def before_statements(self, check: Callable[[], None]) -> AbstractContextManager[None]:
        """While this lasts, `check` is called before each statement, and stops it by raising."""

    @abstractmethod
    def is_idle(self) -> bool:
        """Whether it is open, and has no transaction."""

    @abstractmethod
    def was_closed_by_client(self) -> bool:
        """Whether `close` was called on it, as opposed to its being lost.

        It is asked while `before_statements` lasts.
        """


class Hosted(ABC):
    """A blocking connection that lives on a thread of its own, behind an async front."""

    raw: object
    dialect: Dialect
    traits = Traits(blocking=False)

    @abstractmethod
    async def host(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        """Run all of `work` on that thread, with none of the application's statements between."""


Lent = Connection | Hosted


class Pool(Protocol):
    """Lends a connection for one operation, to one caller at a time."""

    @property
    def dialect(self) -> Dialect: ...

    @property
    def traits(self) -> Traits: ...

    def lend(self) -> AbstractAsyncContextManager[Any]:
        """Give a Connection. Only a pool of the application's may give a Hosted one instead."""

    async def close(self) -> None:
        """Close what was opened for us, and nothing that was borrowed."""


class SharedPool(Pool, Protocol):
    """A single connection, which the application uses too."""

    lock: ConnectionLock

    async def roll_back(self) -> None:
        """End the application's transaction."""


class WouldBlock(Busy):
    """Nothing was done, and the store is to try again between pauses, for `timeout` seconds.

    A pinned connection raises it rather than wait for a lock, lest it stall an event loop.
    """

    def __init__(self, message: str, timeout: float) -> None:
        super().__init__(message)
        self.timeout = timeout


class Unreachable(ConnectionLost):
    """No connection could be made, so nothing was sent."""


class NoTransaction(UsageError):
    def __str__(self) -> str:
        return (
            "This connection is in autocommit mode with no open transaction, so `within` has "
            "nothing to join. Begin one first, or use the journal without `within`."
        )


class Duplicate(StoreError):
    """A row with that key exists, so nothing was written."""


class ReadOnly(StoreError):
    """The connection may not write, so nothing was written."""


class OnReplica(UsageError):
    def __str__(self) -> str:
        return (
            "A replica cannot tell which events are still to commit. "
            "Read the feed from the primary."
        )
