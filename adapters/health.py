"""Probes of stores and providers. They change nothing, spend no tokens and make no key."""

import os
from collections.abc import AsyncIterator
from typing import Literal

import httpx
import msgspec

from eventstore.entities.core import Core
from eventstore.errors import Error
from eventstore.harness.models.model import Model
from eventstore.harness.registry.registry import Registry
from eventstore.journal import AnyJournal
from eventstore.migrations.names import HEAD
from eventstore.store import HeadQuery, RowQuery
from eventstore.values.messages import Setup

from . import keys
from .providers.anthropic import Anthropic
from .providers.conversation import CONNECTION_ERRORS
from .providers.model import HttpModel
from .providers.options import CONNECT_SECONDS
from .sql.connection import Rows
from .stores import sql_schema
from .stores.sql import SqlStore

Status = Literal["ok", "warn", "fail"]

HELD_SECONDS = 5
OVERDUE_SECONDS = 60
_SAMPLE = 1000

# Every open transaction that has appended holds this lock: see sql/postgres.py.
_HOLDERS = """
    SELECT DISTINCT l.pid, a.application_name, a.state,
        extract(epoch FROM clock_timestamp() - a.xact_start)::bigint
    FROM pg_locks l LEFT JOIN pg_stat_activity a ON a.pid = l.pid
    WHERE l.locktype = 'advisory' AND l.mode = 'ShareLock' AND l.objsubid = 1
      AND l.classid = '{positions}'::regclass::oid
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
    ORDER BY 4 DESC
"""

_ROWS = ("SELECT", "INSERT", "UPDATE", "DELETE")
_GRANTS = [
    *(("table", name, _ROWS) for name in ("events", "heads", "labels")),
    ("sequence", "positions", ("USAGE", "SELECT", "UPDATE")),
]


class Check(msgspec.Struct, frozen=True):
    """What one probe found."""

    subject: str
    name: str
    status: Status
    message: str
    """Unless all is well, it says what to do."""


async def check_health(
    registry: Registry, *, offline: bool = False, versions: bool = False
) -> list[Check]:
    """Probe each store and each model of a registry. `offline` asks no provider anything.

    `versions` also warns of known bugs in what is installed, which a health endpoint cannot mend.

    These are the checks of `eventstore doctor`:

    - `open`, `schema`: fail if the database is missing, unreachable, not migrated or from a later
      release.
    - `grants`: warns if a Postgres role lacks a grant, and gives the statements.
    - `sqlite`, with `versions`: warns if the file is in WAL mode and this SQLite has the WAL-reset
      bug, which 3.51.3, 3.50.7 and 3.44.6 fix.
    - `key`: fails if the key is not the database's, a server database has none, or one of the last
      1,000 events is sealed with a key that is missing.
    - `feed`: on Postgres, fails if a transaction that has appended has been open for 5 s, and gives
      its pid, application and age. It also fails on a replica, and if the sequence of positions is
      behind the events. It warns if the role may not see that transaction's age.
    - `work`: warns if runs or tasks have been due for 60 s.
    - `provider`: fails if the API key is missing or refused, or the server is down, and warns if
      the server does not list its models. It makes one request, which uses no tokens.

    The command also fails for a duplicate or a dangling name in the registry, and warns of a
    shadowed one or of a tool that is hidden by default.
    """
    checks = []
    for id, journal in registry.all("store").items():
        checks += await check_store(journal, id, versions)
    for id, model in registry.all("model").items():
        checks.append(Check(id, "provider", *await _provider(model, offline)))
    return checks


async def check_store(journal: AnyJournal, subject: str, versions: bool = False) -> list[Check]:
    core, checks = journal.core, []

    async def probe_all() -> None:
        for name, probe in (_PROBES | {"sqlite": _sqlite} if versions else _PROBES).items():
            try:
                checks.extend([Check(subject, name, *found) async for found in probe(core)])
            except Error as error:
                checks.append(Check(subject, name, "fail", str(error)))

    await core.executor.run(probe_all())
    return checks


async def _schema(core: Core) -> AsyncIterator[tuple[Status, str]]:
    if isinstance(store := core.store, SqlStore):
        revision = await sql_schema.check(store)
        found = f"It is {store.pool.dialect.name}, at revision {revision}."
        if revision == HEAD:
            yield "ok", found
        else:
            yield "warn", f"{found} Run `eventstore migrate`, for the indexes of {HEAD}."


async def _grants(core: Core) -> AsyncIterator[tuple[Status, str]]:
    store, missing = core.store, []
    if not (isinstance(store, SqlStore) and store.pool.dialect.name == "postgresql"):
        return
    for kind, name, needed in _GRANTS:
        quoted = store.names.quoted(name)
        tests = ", ".join(f"has_{kind}_privilege('{quoted}', '{one}')::int" for one in needed)
        [(role, *held)] = await _query(store, f"SELECT quote_ident(current_user), {tests}")
        if lacks := [one for one, has in zip(needed, held, strict=True) if not has]:
            missing.append(f"GRANT {', '.join(lacks)} ON {kind.upper()} {quoted} TO {role};")
    if missing:
        yield "warn", f"Unless this role is only to read, run: {' '.join(missing)}"


async def _sqlite(core: Core) -> AsyncIterator[tuple[Status, str]]:
    store = core.store
    if not (isinstance(store, SqlStore) and store.pool.dialect.name == "sqlite"):
        return
    [(version, mode)] = await _query(store, "SELECT sqlite_version(), * FROM pragma_journal_mode")
    if mode == "wal" and _has_wal_reset_bug(version):
        yield (
            "warn",
            f"SQLite {version} has the WAL-reset bug, which in rare cases corrupts a file that two "
            "connections write to at once. Unless your system has patched it, use a Python with "
            "SQLite 3.51.3 or later, or 3.50.7 or 3.44.6.",
        )


def _has_wal_reset_bug(version: str) -> bool:
    """See section 11 of sqlite.org/wal.html. The fix was also made in two earlier series."""
    number = tuple(map(int, version.split(".")))
    return number < (3, 51, 3) and not (
        (3, 50, 7) <= number < (3, 51) or (3, 44, 6) <= number < (3, 45)
    )


async def _query(store: SqlStore, sql: str) -> Rows:
    return await store.use(lambda transaction: transaction.connection.execute(sql))


async def _key(core: Core) -> AsyncIterator[tuple[Status, str]]:
    if core.wrong_key:
        yield "fail", core.wrong_key
        return
    newest = (await core.store.horizon()).position
    for row in await core.store.read(RowQuery(after=max(0, newest - _SAMPLE), limit=_SAMPLE)):
        core.redactor.reveal(row)  # It raises if the key that sealed it is missing.
    if given := core.redactor.keyring.keys:
        yield "ok", f"It seals with {given[0].id}, and has {len(given) - 1} earlier key(s)."
    elif isinstance(files := core.redactor.keyring.files, keys.LocalKeyFiles):
        if os.path.exists(files.path):
            yield "ok", f"It seals with the key in {files.path}. Back that file up."
        else:
            yield "ok", f"There is none yet. One is made on first need, at {files.path}."


async def _feed(core: Core) -> AsyncIterator[tuple[Status, str]]:
    store, holders = core.store, []
    position = (await store.horizon()).position
    if isinstance(store, SqlStore) and store.pool.dialect.name == "postgresql":
        sql = _HOLDERS.format(positions=store.names.quoted("positions"))
        found = await _query(store, sql)
        holders = [row for row in found if row[3] is None or row[3] >= HELD_SECONDS]
    for pid, application, state, age in holders:
        held = f"holds the feed at position {position:,}"
        if pid is None:
            yield "fail", f"A prepared transaction {held}. End it: see pg_prepared_xacts."
        elif age is None:
            yield "warn", f"Pid {pid} {held}. To see for how long, use a role with pg_monitor."
        else:
            who = f"The transaction of pid {pid} ({application or 'no name'}, {state})"
            advice = f"Commit or roll it back, or run SELECT pg_terminate_backend({pid})."
            yield "fail", f"{who} has been open for {age:,} s, and {held}. {advice}"
    if not holders:
        yield "ok", f"It is settled up to position {position:,}."


async def _work(core: Core) -> AsyncIterator[tuple[Status, str]]:
    due_by = await core.store.now() - OVERDUE_SECONDS * 1_000_000
    for kind in ("run", "task", "schedule"):
        query = HeadQuery(tenant=core.tenant or None, kind=kind, due_by=due_by, limit=_SAMPLE)
        if heads := await core.store.find(query):
            names = ", ".join(sorted({head.name or "" for head in heads}))
            count = f"{len(heads):,}{' or more' * (len(heads) == _SAMPLE)} {kind}(s)"
            listed = "schedules" if kind == "schedule" else "queues"
            advice = (
                f"Start a worker for {names}. If one is at work, see `eventstore {listed} list`."
            )
            yield "warn", f"{count} have been due for over {OVERDUE_SECONDS} s. {advice}"


_PROBES = {
    "schema": _schema,
    "grants": _grants,
    "key": _key,
    "feed": _feed,
    "work": _work,
}


async def _provider(model: Model, offline: bool) -> tuple[Status, str]:
    try:
        async with model.open(Setup(model.info)):
            pass
    except Error as error:
        return "fail", str(error)
    if offline or not isinstance(model, HttpModel):
        return "ok", "It is set up. No server was asked."
    return await _list_models(model)


async def _list_models(model: HttpModel) -> tuple[Status, str]:
    """The one request that every wire answers for free."""
    endpoint = model.endpoint("/v1/models" if isinstance(model, Anthropic) else "/models")
    try:
        async with endpoint.request("GET", endpoint.url, timeout=CONNECT_SECONDS) as response:
            status = response.status_code
    except CONNECTION_ERRORS as error:
        cause = endpoint.hide_secrets(str(error) or type(error).__name__)
        return "fail", f"{endpoint.host} cannot be reached ({cause}). Check that and the base URL."
    said = f"{endpoint.host} answers a request for its models with HTTP {status}."
    if httpx.codes.is_success(status):
        return "ok", said
    if status == 401:
        return "fail", f"{said} Check the API key ({model.vendor.key_variable} or api_key=)."
    if status >= 500:
        return "fail", f"{said} Try again later, and look at the provider's status."
    return "warn", f"{said} If calls fail too, check the base URL and what the key may do."
