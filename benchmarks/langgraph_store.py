"""JournalStore against LangGraph's own stores, with 100 users who each have 100 small items.

uv run python -m benchmarks.langgraph_store
"""

import statistics
import time
from contextlib import contextmanager
from functools import partial

from langgraph.store.base import PutOp
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore

import eventstore as es
from eventstore.adapters.langgraph import JournalStore
from tests import postgres

from .langgraph_saver import sqlite_file

USERS = ITEMS = 100
TEXT = "Likes green tea, and wants to be told before an order ships. " * 3
CALLS = {
    "put a new key": lambda store, n: store.put(("new", str(n)), "k", {"text": TEXT}),
    "put again": lambda store, n: store.put(("new", "0"), "k", {"text": TEXT, "n": n}),
    "get": lambda store, n: store.get(("users", str(n)), "7"),
    "10 of a user's": lambda store, n: store.search(("users", str(n))),
    "10 of all": lambda store, n: store.search(("users",)),
    "1 of a user's, by filter": lambda store, n: store.search(("users", str(n)), filter={"n": 7}),
    "a user's namespaces": lambda store, n: store.list_namespaces(prefix=("users", str(n))),
    "all namespaces": lambda store, n: store.list_namespaces(),
}


@contextmanager
def ours(location):
    with es.connect(location) as journal:
        yield JournalStore(journal)


@contextmanager
def theirs(location):
    with (PostgresStore if "://" in location else SqliteStore).from_conn_string(location) as store:
        store.setup()
        yield store


def median_ms(call, store):
    times = []
    for number in range(31):
        began = time.perf_counter()
        call(store, number)
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def measure(place, opened):
    with place() as location, opened(location) as store:
        for user in range(USERS):
            namespace = ("users", str(user))
            store.batch([PutOp(namespace, str(n), {"text": TEXT, "n": n}) for n in range(ITEMS)])
        return [median_ms(call, store) for call in CALLS.values()]


if __name__ == "__main__":
    with postgres.server() as server:
        places = sqlite_file, partial(postgres.database, server)
        columns = [measure(place, opened) for place in places for opened in (ours, theirs)]
    print(f"{'Median, in ms':<26}    SQLite  LangGraph's   Postgres  LangGraph's")
    for name, *times in zip(CALLS, *columns, strict=True):
        print(f"{name:<24}", *(f"{one:11.2f}" for one in times))
