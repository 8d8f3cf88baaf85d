"""Drivers' errors as ours. Whatever part of a message can quote a stored value is left out."""

import sqlite3

from eventstore.errors import (
    Busy,
    ConnectionLost,
    Error,
    RetryTransaction,
    SchemaError,
    StoreError,
    Unavailable,
    UsageError,
)

from .connection import Duplicate, ReadOnly, Unreachable

RETRY = "Roll the transaction back and run it again."
_MIGRATE = "Run es.migrate on this database, or check the schema and the table prefix."
_BUSY = "Another writer held a lock past the timeout. Nothing was written; try again."


def from_sqlite(error: Exception) -> Error:
    code = getattr(error, "sqlite_errorcode", 0)
    message = "SQLite: " + str(error).partition(" with text ")[0].rstrip(".")
    if code == sqlite3.SQLITE_BUSY_SNAPSHOT:
        return RetryTransaction(f"Another writer committed after this transaction read. {RETRY}")
    match code & 0xFF:
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return Busy(f"{message}. {_BUSY}")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_NOMEM:
            return Unavailable(f"{message}.")
        case sqlite3.SQLITE_NOTADB:
            return SchemaError("The file is not a SQLite database. Check the path.")
        case sqlite3.SQLITE_READONLY:
            return StoreError(f"{message}. Check that the file and its folder are writable.")
    if "no such table" in message:
        return SchemaError(f"{message}. {_MIGRATE}")
    if isinstance(error, sqlite3.ProgrammingError):
        return UsageError(f"{message}. Pass an open connection that this thread may use.")
    return StoreError(f"{message}.")


def from_postgres(error: Exception, sqlstate: str | None, closed: bool) -> Error:
    if isinstance(error, UnicodeError):
        return StoreError("The connection's encoding cannot carry this text. Connect with UTF8.")
    message = f"Postgres: {_first_line(error)}"
    if closed or sqlstate in ("57P01", "57P02", "08003", "08006"):
        return ConnectionLost(f"{message}. The connection is gone; a commit may have happened.")
    match sqlstate:
        case "40001" | "40P01":
            return RetryTransaction(f"{message}. {RETRY}")
        case "55P03":
            return Busy(f"{message}. {_BUSY}")
        case "53000" | "53100" | "53200" | "58030":
            return Unavailable(f"{message}.")
        case "XX000" if "could not extend file" in message or "could not write" in message:
            return Unavailable(f"{message}.")  # A quota or a limit on size has no code of its own.
        case "57014":  # As by the statement_timeout that many hosts set.
            return Busy(f"{message}. Nothing was written; try again.")
        case "23505":
            return Duplicate(f"{message}.")
        case "25006":
            return ReadOnly(f"{message}. It may be a replica, or in the middle of a failover.")
        case "42501":
            advice = 'The manual has them under "Grants", and `eventstore doctor` checks them.'
            return StoreError(f"{message}. The role lacks grants. {advice}")
        case "42P01" | "3F000":
            return SchemaError(f"{message}. {_MIGRATE}")
        case "26000" | "42P05":
            return StoreError(f"{message}. Behind a pooler, turn the driver's statement cache off.")
        case str() if sqlstate.startswith(("22", "P0")):  # Bad data, or a trigger's own words.
            return StoreError(f"Postgres refused a value (SQLSTATE {sqlstate}). Its log says why.")
    return StoreError(f"{message}.")


def cannot_connect(error: BaseException) -> Error:
    return Unreachable(
        f"Cannot connect to the database: {_first_line(error)}. Check the URL and the server."
    )


def exhausted() -> Error:
    return Busy(
        "Every connection of the pool stayed in use past its timeout. Nothing was written; "
        "try again, or give the journal a larger pool."
    )


def closed(what: str) -> Error:
    return UsageError(f"The {what} is closed. Open it again, and connect anew.")


def forked(what: str) -> Error:
    return UsageError(
        f"This {what} was opened before the process forked, and belongs to the parent. "
        "Open another in this process, and connect to that."
    )


def other_loop(what: str) -> Error:
    return UsageError(
        f"This {what} uses asyncpg, and so belongs to the event loop that opened it. Open another "
        "on this loop, or do all the work in one asyncio.run."
    )


def _first_line(error: BaseException) -> str:
    """The lines after it are details, such as the row that broke a constraint."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
