"""What `doctor` says of the database itself."""

import re
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import anyio
import psycopg
import pytest
import sqlalchemy as sa

import eventstore as es
from eventstore.adapters.health import check_store

from ..harness.helpers import scripted
from ..samples import Note


def faults(journal, versions=False):
    checks = anyio.run(check_store, journal, "db", versions)
    return {one.name: (one.status, one.message) for one in checks if one.status != "ok"}


@pytest.fixture
def admin(postgres_url):
    es.migrate(postgres_url)
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        yield admin


@pytest.fixture
def role(admin, postgres_url):
    """A role with no grants: its name, and its URL."""
    name = f"app_{uuid.uuid4().hex}"
    admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'app'")
    url = sa.make_url(postgres_url).set(username=name, password="app")
    yield name, url.render_as_string(hide_password=False)
    admin.execute(f"DROP OWNED BY {name}; DROP ROLE {name}")


def test_the_grants_in_the_manual_are_enough(admin, role):
    manual = (Path(__file__).parents[2] / "docs" / "production.md").read_text()
    for grant in re.findall(r"^GRANT .* TO app;$", manual, re.MULTILINE):
        admin.execute(grant.replace("TO app", f"TO {role[0]}"))
    with es.connect(role[1]) as journal:
        run = scripted(["hi"]).run_sync(journal, "?", labels={"team": "a"})
        admin.execute("ALTER SEQUENCE eventstore_positions RESTART")
        journal.append("s", [Note("a")])
        assert journal.feed().records[-1].event == Note("a")
        journal.erase(run_id=run.id)
        assert journal.verify().ok
        assert faults(journal) == {}


def test_it_gives_the_grants_that_are_missing(admin, role, postgres_url):
    es.connect(postgres_url).close()
    admin.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role[0]}")
    admin.execute(f"GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO {role[0]}")
    with es.connect(role[1]) as journal:
        with pytest.raises(es.StoreError, match=r"permission denied.*doctor"):
            journal.append("s", [Note("a")])
        [(name, (status, message))] = faults(journal).items()
        assert (name, status) == ("grants", "warn")
        admin.execute(message.partition("run: ")[2])
        assert (journal.append("s", [Note("a")]), faults(journal)) == (1, {})


def test_a_sequence_that_is_behind_the_events_fails(admin, postgres_url):
    with es.connect(postgres_url) as journal:
        journal.append("s", [Note("a")])
        admin.execute("ALTER SEQUENCE eventstore_positions RESTART")
        status, message = faults(journal)["feed"]
    assert status == "fail" and "SELECT setval" in message


@pytest.mark.parametrize(
    ("version", "mode", "warns"),
    [
        *[(one, "wal", True) for one in ("3.40.1", "3.44.5", "3.45.0", "3.50.6", "3.51.2")],
        *[(one, "wal", False) for one in ("3.44.6", "3.50.7", "3.51.3", "3.53.0")],
        ("3.40.1", "delete", False),
    ],
)
def test_a_sqlite_with_the_wal_reset_bug_is_named(tmp_path, version, mode, warns):
    with closing(sqlite3.connect(tmp_path / "app.db")) as raw:
        raw.execute(f"PRAGMA journal_mode = {mode}")
        raw.create_function("sqlite_version", 0, lambda: version)
        es.migrate(raw)
        found = faults(es.connect(raw), versions=True)
    said = {name: (status, text.partition(",")[0]) for name, (status, text) in found.items()}
    assert said == (
        {"sqlite": ("warn", f"SQLite {version} has the WAL-reset bug")} if warns else {}
    )
