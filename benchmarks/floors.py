"""What SQLite and the hash chain cost with none of our code around them. Times are for one unit.

uv run --group bench python -m benchmarks.floors

These write and read our tables, with our pragmas, through `sqlite3` alone. They keep no promise:
nothing is checked, scanned or retried. For a turn, a step or a message, the floor is to send the
very statements that our run sent.
"""

import sqlite3
import statistics
import uuid
from contextlib import closing
from functools import partial
from unittest.mock import patch

import msgspec
import psycopg

import eventstore as es
from eventstore.adapters.drivers.psycopg import Psycopg
from eventstore.entities import chain
from tests import postgres

from . import graphs, streams, turns
from .race import TEXT, sqlite_file, timed

COLUMNS = "tenant, stream, version, id, micros, type, schema_version, hash, data, salt"
DATA = msgspec.json.encode(streams.Noted(TEXT, 1)).decode()
ID, SALT, NOW = "evt_" + "0" * 24, "0" * 32, 1_800_000_000_000_000


class Bare:
    """It moves the head and inserts rows that are ready made."""

    def __init__(self, place):
        self.journal = es.connect(place)
        self.raw = sqlite3.connect(place, isolation_level=None, check_same_thread=False)
        self.raw.execute("PRAGMA wal_autocheckpoint = 500")

    def append(self, stream, version, count):
        if not version:
            self.journal.append(stream.hex, [streams.Noted(TEXT, n) for n in range(count)])
            return
        rows = self.rows(stream.hex, range(version + 1, version + count + 1))
        self.raw.execute("BEGIN IMMEDIATE")
        self.raw.execute(
            "UPDATE eventstore_heads SET version = ? WHERE tenant = '' AND stream = ?",
            (version + count, stream.hex),
        )
        self.raw.executemany(
            f"INSERT INTO eventstore_events ({COLUMNS}) VALUES (?{', ?' * 9})", rows
        )
        self.raw.execute("COMMIT")

    def rows(self, stream, versions):
        return [("", stream, n, ID, NOW, "bench.noted", 1, SALT * 2, DATA, SALT) for n in versions]

    def close(self):
        self.raw.close()
        self.journal.close()


class Chained(Bare):
    """It also encodes each event, and makes its two hashes."""

    def rows(self, stream, versions):
        rows, tip = [], ""
        for version in versions:
            data = msgspec.json.encode(streams.Noted(TEXT, version)).decode()
            envelope = ("", stream, version, ID, NOW, "bench.noted", 1)
            tip = chain.row_hash(tip, envelope, chain.digest(SALT, data, None))
            rows.append((*envelope, tip, data, SALT))
        return rows


def fetching(place, decode):
    def fetch():
        rows = raw.execute("SELECT * FROM eventstore_events WHERE stream = ?", [stream.hex])
        return [(row, load(row[14])) for row in rows] if decode else rows.fetchall()

    load = msgspec.json.Decoder(streams.Noted).decode
    with streams.opened(streams.Ours, place) as store, closing(sqlite3.connect(place)) as raw:
        streams.fill(store, stream := uuid.uuid4(), 20, 1000)
        return timed(fetch, 20_000)


def statements_of(ours):
    """All that one side sends to SQLite, once its tables are made."""
    sent = []

    class Noting(sqlite3.Connection):
        def execute(self, sql):
            sent.append((sql, None))
            return super().execute(sql)

        def executemany(self, sql, rows):
            sent.append((sql, rows))
            return super().executemany(sql, rows)

    with sqlite_file() as place:
        es.connect(place).close()
        with patch("sqlite3.connect", partial(sqlite3.connect, factory=Noting)):
            ours(place)
    return [(sql, rows) for sql, rows in sent if not sql.startswith("PRAGMA")]


def resending(place, statements, units):
    def send():
        for sql, rows in statements:
            raw.execute(sql) if rows is None else raw.executemany(sql, rows)

    with closing(Bare(place)) as bare:
        raw = bare.raw
        return timed(send, units)


def resent(ours, theirs, units):
    return [partial(resending, statements=statements_of(ours), units=units), ours, theirs]


def on_postgres(server):
    """The floor of an append is to send our one statement for it through psycopg."""
    sent, execute = [], Psycopg.execute

    def noting(connection, sql, parameters=()):
        sent.append((sql.encode(), parameters))
        return execute(connection, sql, parameters)

    def resend(url):
        es.connect(url).close()
        with psycopg.connect(url, autocommit=True, cursor_factory=psycopg.RawCursor) as raw:
            return timed(lambda: [raw.execute(*one) for one in sent], len(sent))

    ours, theirs = appends(commits=1000)[2:]
    with postgres.database(server) as url, patch.object(Psycopg, "execute", noting):
        ours(url)
    sent = [one for one in sent if one[0].startswith(b"WITH head")]
    return [resend, ours, theirs]


def appends(**shape):
    sides = (Bare, Chained, streams.Ours, streams.Theirs)
    return [partial(streams.appending, side, **shape) for side in sides]


WORK = {
    "One event to a commit": appends(commits=1000),
    "100 to a commit": appends(commits=100, size=100),
    "Read 20,000": [
        *(partial(fetching, decode=decode) for decode in (False, True)),
        *(partial(streams.reading, side) for side in (streams.Ours, streams.Theirs)),
    ],
}
RUNS = {
    "Agent turn, 20 turns": (
        partial(turns.ours, turns=20),
        partial(turns.langgraph, turns=20),
        turns.TURNS_TIMED,
    ),
    "Graph step, sync nodes": (
        partial(graphs.ours, lambda node: node, note=""),
        partial(graphs.theirs, note=""),
        graphs.SIZE,
    ),
    "Message to a graph's thread": (graphs.our_thread, graphs.their_thread, graphs.TURNS),
    "16 threads": (*appends(commits=100, threads=16)[2:], 16 * (100 + 10) + 10),
}


def once(place, contestant):
    with place() as given:
        return contestant(given)


def table(columns, rows, place=sqlite_file):
    print(f"| µs | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for name, contestants in rows.items():
        rounds = [[once(place, one) for one in contestants] for _ in range(7)]
        medians = [f"{statistics.median(one) * 1e6:,.1f}" for one in zip(*rounds, strict=True)]
        print(f"| {name} | {' | '.join(medians)} |", flush=True)


RESENT = ["Our writes alone", "Ours", "The peer"]

if __name__ == "__main__":
    table(["`sqlite3` alone", "And encoding and hashing, or decoding", "Ours", "The peer"], WORK)
    table(RESENT, {name: resent(*one) for name, one in RUNS.items()})
    with postgres.server() as server:
        row = {"Postgres: one event to a commit": on_postgres(server)}
        table(RESENT, row, partial(postgres.database, server))
