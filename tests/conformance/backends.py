"""Our own stores, as factories for any suite on a store."""

from contextlib import contextmanager
from functools import partial

import pytest
import sqlalchemy as sa

import eventstore as es
from eventstore.adapters.stores.jsonl import JsonlStore
from eventstore.conformance import Backend


def open_memory(place):
    return es.MemoryStore()


def open_jsonl(place):
    return JsonlStore(place.folder / "journal.jsonl")


def open_sqlite(place):
    return es.connect(place.folder / "journal.db")


def open_postgres(url, place):
    return es.connect(url, prefix=f"{place.name}_")


@contextmanager
def begin(url):
    engine = sa.create_engine(url, poolclass=sa.NullPool)
    with engine.begin() as connection:
        yield connection


MEMORY = Backend(open_memory, volatile=True)
SQLITE = Backend(open_sqlite, begin=lambda place: begin(f"sqlite:///{place.folder}/journal.db"))


def postgres(url):
    with_driver = url.replace("postgresql:", "postgresql+psycopg:")
    return Backend(partial(open_postgres, url), begin=lambda place: begin(with_driver))


class OnEveryStore:
    """Mix into a suite's pytest class: `class TestTasks(OnEveryStore, TaskTests)`."""

    @pytest.fixture(params=["memory", "sqlite", "postgres"])
    def factory(self, request):
        if request.param == "postgres":
            return postgres(request.getfixturevalue("postgres_url"))
        return {"memory": MEMORY, "sqlite": SQLITE}[request.param]
