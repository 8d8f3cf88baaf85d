"""Importing from LangGraph's own savers, which write every source here."""

import operator
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eventstore as es
from tests.cli import cli, folder  # noqa: F401

from .conftest import CANARY, stored
from .test_langgraph_saver import CONFIG, Login, _values, graph, notes, put, saver


class Theirs(NamedTuple):
    saver: Any
    location: str


def sqlite_saver(path, **options):
    from langgraph.checkpoint.sqlite import SqliteSaver

    return SqliteSaver(sqlite3.connect(path, check_same_thread=False), **options)


@pytest.fixture
def sqlite_source(tmp_path):
    one = sqlite_saver(tmp_path / "their checkpoints?.db")
    with closing(one.conn):
        yield Theirs(one, str(tmp_path / "their checkpoints?.db"))


@pytest.fixture
def postgres_source(postgres_url):
    from langgraph.checkpoint.postgres import PostgresSaver

    with PostgresSaver.from_conn_string(postgres_url) as one:
        one.setup()
        yield Theirs(one, postgres_url)


@pytest.fixture(params=["sqlite", "postgres"])
def theirs(request):
    return request.getfixturevalue(f"{request.param}_source")


@pytest.fixture
def ours():
    return es.connect(":memory:")


def imported(journal, source, **options):
    """The counts that are not zero, and the problems."""
    from eventstore.adapters.langgraph import import_threads

    done = import_threads(journal, getattr(source, "location", source), **options)
    return {name: getattr(done, name) for name in done.__struct_fields__ if getattr(done, name)}


def thread(id, **more):
    return {"configurable": {"thread_id": id, **more}}


def say(one, text="go", config=CONFIG):
    return graph(one).invoke({"notes": [text]}, config)["notes"]


def everything(one):
    found = [checkpoint._asdict() for checkpoint in one.list(None)]
    return sorted(
        found, key=lambda checkpoint: sorted(checkpoint["config"]["configurable"].items())
    )


def busy(checkpointer, ran):
    """It has messages, a delta channel, parallel tasks, and a subgraph that asks twice."""
    from langgraph.channels import DeltaChannel
    from langgraph.graph import START, StateGraph, add_messages
    from langgraph.types import Send, interrupt

    log = DeltaChannel(lambda old, writes: sum(writes, old), snapshot_frequency=3)
    fields = {"messages": Annotated[list, add_messages], "log": Annotated[list, log], "who": Any}
    inner = graph(None, lambda _: {"notes": [interrupt("May I?"), interrupt("Really?")]})

    def work(number):
        ran.append(number)
        return {"log": [number], "who": Login("ann", "hunter2")} if number else {"log": [0]}

    def ask(state):
        return {"log": inner.invoke({"notes": []})["notes"], "messages": [("ai", CANARY)]}

    builder = StateGraph(TypedDict("Busy", fields)).add_node(work).add_node(ask)
    builder.add_conditional_edges(START, lambda _: [Send("work", 1), Send("work", 0), "ask"])
    return builder.compile(checkpointer=checkpointer)


class Reversed:
    """A cipher, as far as a test needs one."""

    def encrypt(self, plaintext):
        return "reversed", plaintext[::-1]

    def decrypt(self, ciphername, ciphertext):
        return ciphertext[::-1]


@pytest.mark.parametrize("is_encrypted", [False, True])
def test_interrupted_threads_read_the_same_and_resume_here(theirs, sqlite_url, is_encrypted):
    from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
    from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
    from langgraph.types import Command

    serde = JsonPlusSerializer(allowed_msgpack_modules=[Login])
    theirs.saver.serde = serde = EncryptedSerializer(Reversed(), serde) if is_encrypted else serde
    there, hello = busy(theirs.saver, []), {"messages": [("user", "Hello")], "log": ["in"]}
    for input in [hello, Command(resume="yes"), Command(resume="sure")] * 3 + [hello]:
        there.invoke(input, CONFIG | {"metadata": {"channel": "web"}})
    there.invoke(Command(resume="yes"), CONFIG)
    there.invoke(hello, thread(7))
    there.update_state(list(there.get_state_history(thread(7)))[-1].config, {"log": ["fork"]})
    with es.connect(sqlite_url) as journal:
        assert imported(journal, theirs) == {"copied": 2}
        assert imported(journal, theirs) == {"unchanged": 2}
    at_rest = stored(sqlite_url)
    assert not any(word in at_rest for word in (CANARY, "hunter2", "hunter2"[::-1]))
    with es.connect(sqlite_url) as journal:
        here = busy(saver(journal, serde=serde), ran := [])
        assert everything(here.checkpointer) == everything(theirs.saver)
        assert list(here.get_state_history(CONFIG)) == list(there.get_state_history(CONFIG))
        here.checkpointer.prune(["7"])
        assert here.get_state(thread(7)).values == there.get_state(thread(7)).values
        resumed = here.invoke(Command(resume="sure"), CONFIG)
        assert ran == []  # The tasks that had finished do not run again.
        assert imported(journal, theirs) == {"continued": 2}
        assert resumed["log"] == there.invoke(Command(resume="sure"), CONFIG)["log"]
        assert len(resumed["log"]) == 20
        assert journal.verify().ok
        assert journal.rebuild().changed == 0


@settings(max_examples=20)
@given(st.lists(_values, min_size=1, max_size=3))
def test_any_value_reads_back_as_the_source_gives_it(tmp_path_factory, values):
    path, journal = tmp_path_factory.mktemp("source") / "theirs.db", es.connect(":memory:")
    one, config = sqlite_saver(path), thread("t", checkpoint_ns="")
    for value in values:
        config = put(one, {"one": value, "all": values}, config)
        one.put_writes(config, [("one", value), ("all", values)], "task")
    assert imported(journal, path) == {"copied": 1}
    for mine, other in zip(saver(journal).list(CONFIG), one.list(CONFIG), strict=True):
        assert repr(mine.checkpoint["channel_values"]) == repr(other.checkpoint["channel_values"])
        assert repr(mine.pending_writes) == repr(other.pending_writes)
    one.conn.close()


def test_a_second_import_adds_only_what_is_new(theirs, ours):
    from langgraph.types import Command, interrupt

    asking = graph(theirs.saver, lambda _: {"notes": [interrupt("One?"), interrupt("Two?")]})
    asking.invoke({"notes": ["only once"]}, CONFIG)
    say(theirs.saver, config=thread("idle"))
    imported(ours, theirs)
    before = ours.feed()
    for answer in ("yes", "sure"):  # The first only replaces a pending write.
        asking.invoke(Command(resume=answer), CONFIG)
        assert imported(ours, theirs) == {"copied": 1, "unchanged": 1}
        assert everything(saver(ours)) == everything(theirs.saver)
    assert "only once" not in str([one.data for one in ours.feed(after=before.cursor).records])


def test_what_was_done_here_is_never_undone(sqlite_source, ours):
    ids = ["went on", "both", "deleted", "erased", "erased before", "taken"]
    for id in ids:
        say(sqlite_source.saver, "theirs", thread(id))
    say(saver(ours), "ours", thread("taken"))
    run_in(ours, "erased before")
    ours.erase(thread_id="erased before")
    assert imported(ours, sqlite_source).keys() == {"copied", "erased", "problems"}
    for id in ("went on", "both"):
        say(saver(ours), "ours", thread(id))
    say(sqlite_source.saver, "more", thread("both"))
    saver(ours).delete_thread("deleted")
    ours.erase(thread_id="erased")
    before, done = ours.feed().records, imported(ours, sqlite_source)
    assert ours.feed().records == before
    assert "both here and in the source" in done["problems"].pop("both")
    assert "of its own with this id" in done["problems"].pop("taken")
    assert done == {"continued": 2, "erased": 2, "problems": {}}

    again = ["both", "taken", "deleted", "erased", "mistyped"]
    done = imported(ours, sqlite_source, thread_ids=again, replace=True)
    assert done == {
        "copied": 3,
        "erased": 1,
        "problems": {"mistyped": "The source has no such thread."},
    }
    assert notes(ours, thread("both")) == ["theirs", "note 1", "more", "note 3"]
    assert imported(ours, sqlite_source) == {"unchanged": 3, "continued": 1, "erased": 2}
    assert ours.verify().ok


def run_in(journal, thread_id):
    from eventstore.harness.testing import ScriptedModel

    es.Agent("a", model=ScriptedModel(["Hello."])).run_sync(journal, "Hi", thread_id=thread_id)


def test_subjects_come_from_the_metadata_even_later(sqlite_source, ours):
    for id, user in (("t", 12), ("other", "c-13")):
        say(sqlite_source.saver, config=thread(id) | {"metadata": {"user_id": user}})
    imported(ours, sqlite_source)
    assert imported(ours, sqlite_source, subject_key="user_id") == {"unchanged": 2}
    ours.erase(subject="12")
    assert imported(ours, sqlite_source) == {"unchanged": 1, "erased": 1}
    assert notes(ours) is None


def test_the_check_notices_what_does_not_read_back(sqlite_source):
    import msgspec

    def rewrite(event):
        data = msgspec.json.encode(event).replace(b"pay 1", b"pay 9")
        return msgspec.json.decode(data, type=type(event))

    say(sqlite_source.saver, "pay 1")
    journal = es.connect(":memory:", redaction=es.Redaction(on_write=rewrite))
    for _ in range(2):
        assert "does not read back" in imported(journal, sqlite_source)["problems"]["t"]


def test_a_bad_thread_is_named_and_the_others_are_copied(sqlite_source, ours):
    for id in ("cut", "foreign", "x" * 600, CANARY, "t"):
        say(sqlite_source.saver, config=thread(id))
    with sqlite_source.saver.conn as connection:
        connection.execute("UPDATE checkpoints SET checkpoint = x'c1' WHERE thread_id = 'cut'")
        connection.execute("UPDATE writes SET type = 'yaml' WHERE thread_id = 'foreign'")
    done = imported(ours, sqlite_source)
    causes = ["malformed", "format 'yaml'", "not secret", "the limit is 512"]
    assert all(map(operator.contains, done["problems"].values(), causes)), done
    assert CANARY not in str(done)
    assert (done["copied"], len(done["problems"])) == (1, 4)
    assert {one.config["configurable"]["thread_id"] for one in saver(ours).list(None)} == {"t"}


def test_the_sqlite_file_is_not_written_even_if_its_tables_are_old(sqlite_source, ours):
    say(sqlite_source.saver)
    sqlite_source.saver.conn.execute("ALTER TABLE writes DROP COLUMN task_path")
    sqlite_source.saver.conn.close()
    before = sha256(Path(sqlite_source.location).read_bytes()).digest()
    assert imported(ours, sqlite_source) == {"copied": 1}
    assert sha256(Path(sqlite_source.location).read_bytes()).digest() == before


def test_a_read_only_role_a_schema_and_checkpoints_of_an_old_version(postgres_source, ours):
    from langgraph.checkpoint.base import empty_checkpoint
    from langgraph.types import Send

    one, old = postgres_source.saver, {"v": 3, "channel_versions": {"a": "01"}}
    config = one.put(thread("t", checkpoint_ns=""), empty_checkpoint() | old, {}, {})
    one.put_writes(config, [("__pregel_tasks", Send("work", n)) for n in range(2)], "task")
    one.put(config, empty_checkpoint() | old, {}, {})
    expected = everything(one)
    assert len(expected[1]["checkpoint"]["channel_values"]["__pregel_tasks"]) == 2
    with psycopg.connect(postgres_source.location) as admin:
        admin.execute('ALTER SCHEMA public RENAME TO "Their Agents"; CREATE SCHEMA public')
    with pytest.raises(es.InvalidValue, match="PostgresSaver's tables on its search path"):
        imported(ours, postgres_source)
    reader = f"{postgres_source.location}?options=-c%20role%3Dpg_read_all_data"
    assert imported(ours, reader, schema="Their Agents") == {"copied": 1}
    assert everything(saver(ours)) == expected


def test_into_the_database_that_the_saver_is_in(theirs):
    say(theirs.saver)
    es.migrate(theirs.location)
    with es.connect(theirs.location) as journal:
        assert imported(journal.scoped(tenant="acme"), theirs) == {"copied": 1}
        assert (notes(journal), notes(journal.scoped(tenant="acme"))) == (None, ["go", "note 1"])


def test_memory_holds_each_value_once_and_not_the_sources_copies(theirs, sqlite_url):
    from langgraph.checkpoint.base import empty_checkpoint

    config, page = thread("t", checkpoint_ns=""), [{"text": "word " * 10_000}]
    for step in range(400):  # 20 MB in the source.
        versions = {"page": str(step)}
        checkpoint = {"channel_values": {"page": page}, "channel_versions": versions}
        config = theirs.saver.put(config, empty_checkpoint() | checkpoint, {}, versions)
    with es.connect(sqlite_url) as journal:
        imported(journal, theirs, thread_ids=["to load the modules"])
        tracemalloc.start()
        assert imported(journal, theirs) == {"copied": 1}
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 8 * 2**20


def test_more_threads_than_one_page(theirs, ours, monkeypatch):
    monkeypatch.setattr("eventstore.adapters.langgraph.sources._THREADS_AT_ONCE", 2)
    for id in "aBcD":
        say(theirs.saver, config=thread(id))
    assert imported(ours, theirs) == {"copied": 4}


KILLED = """
import os, sys
import eventstore as es
from eventstore.adapters.langgraph import import_threads
from eventstore.adapters.sql.sqlite import SqliteTransaction as Transaction

write, calls = Transaction.write, []

async def dying(self, writes):
    await write(self, writes)
    calls.append(writes)
    if len(calls) == 2:
        os.kill(os.getpid(), 9)

journal = es.connect(sys.argv[1])
Transaction.write = dying
import_threads(journal, sys.argv[2])
"""


@pytest.mark.exhaustive
def test_a_kill_leaves_whole_threads_and_the_next_import_does_the_rest(theirs, sqlite_url):
    for id in "abc":
        say(theirs.saver, config=thread(id))
    command = [sys.executable, "-c", KILLED, sqlite_url, theirs.location]
    assert subprocess.run(command).returncode == -9
    with es.connect(sqlite_url) as journal:
        assert imported(journal, theirs) == {"copied": 2, "unchanged": 1}
        assert everything(saver(journal)) == everything(theirs.saver)


@pytest.mark.usefixtures("folder")
def test_the_command(sqlite_source):
    say(sqlite_source.saver)
    command = "import-langgraph", sqlite_source.location
    assert cli(*command).out == "Copied and checked 1 thread.\n"
    assert cli(*command, "--json").json["unchanged"] == 1
    missing = cli(*command, "--thread", "t", "--thread", "\x1b[2J")
    assert (missing.code, missing.err) == (1, "Thread '\\x1b[2J': The source has no such thread.\n")
    assert "name each thread" in cli(*command, "--replace").error


@pytest.mark.usefixtures("folder")
def test_a_bad_source_is_named_and_makes_no_database(postgres_url):
    Path("notes.txt").write_text("Not a database. " * 100)
    es.connect("journal.db").close()
    causes = {
        "missing.db": "There is no file",
        "notes.txt": "not a database",
        "journal.db": "tables of a SqliteSaver",
        "mysql://host/db": "not supported",
        postgres_url + "_missing": "does not exist",
    }
    for source, cause in causes.items():
        assert cause in cli("import-langgraph", source).error
    assert not Path("eventstore.db").exists() and not Path("missing.db").exists()
