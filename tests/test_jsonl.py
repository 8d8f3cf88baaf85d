import codecs
import errno
import json
import multiprocessing
import os
import stat
import threading
from contextlib import contextmanager

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eventstore as es
from eventstore.adapters.stores.jsonl import JsonlStore
from eventstore.adapters.stores.jsonl_format import Damaged
from eventstore.adapters.stores.memory import Contents
from eventstore.execution.executor import block
from eventstore.store import HeadQuery, Write


class Said(es.Event, tag="test.jsonl.said"):
    text: str


def connect(path, create=True, timeout=10):
    return es.connect(JsonlStore(path, create, timeout))


def texts(journal):
    return [getattr(record.event, "text", None) for record in journal.feed().records]


@pytest.fixture
def path(tmp_path):
    """A header, a commit on lines 2 and 3, and one to two streams on lines 4 to 7."""
    path = tmp_path / "journal.jsonl"
    journal = connect(path)
    journal.append("a", [Said("one")])
    journal.append_many([es.Append("a", [Said("twö")]), es.Append("b", [Said("three")])])
    return path


ALL = ["one", "twö", "three"]


@pytest.fixture
def no_fsync(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def drop_first(journal):
    store = journal.core.store
    [head] = block(store.find(HeadQuery(tenant="", streams=("a",))))
    block(store.write([Write(head, head, drops={1: "digest"})]))


@contextmanager
def held(journal):
    """Another thread is in the middle of a transaction."""
    inside, release = threading.Event(), threading.Event()

    async def work(transaction):
        inside.set()
        release.wait()

    thread = threading.Thread(target=lambda: block(journal.core.store.transact(work)))
    thread.start()
    inside.wait()
    try:
        yield
    finally:
        release.set()
        thread.join()


def test_the_file_is_private_json_lines_that_only_grow(path):
    before = path.read_bytes()
    connect(path).append("a", [Said("four")])
    assert path.read_bytes().startswith(before)
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert [line["event"]["position"] for line in lines if "event" in line] == [1, 2, 3, 4]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.exhaustive
def test_a_write_torn_at_any_byte_is_all_or_nothing_and_is_recovered(path, no_fsync):
    whole = path.read_bytes()
    first = len(b"".join(whole.splitlines(keepends=True)[:3]))
    for size in range(len(whole)):
        torn = whole[:size] + b"\0" * (size % 3)
        path.write_bytes(torn)
        expected = ALL if size >= len(whole) - 1 else ALL[:1] if size >= first - 1 else []
        journal, watcher = connect(path), connect(path)
        assert texts(journal) == expected
        assert path.read_bytes() == torn, "a reader changed the file"
        journal.append("a", [Said("next")])
        assert texts(watcher) == texts(connect(path)) == [*expected, "next"]


def test_any_flipped_byte_is_an_error_with_its_line(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        line = whole.count(b"\n", 0, at) + 1
        with pytest.raises(es.StoreError, match=rf"line {line}\b"):
            connect(path)


@pytest.mark.parametrize("line", range(2, 7))
@pytest.mark.parametrize("how", ["deleted", "swapped", "repeated", "zeroed"])
def test_a_line_out_of_place_is_an_error_with_its_line(path, how, line):
    lines = path.read_bytes().splitlines(keepends=True)
    previous, this, following = lines[line - 2 : line + 1]
    lines[line - 1 : line + 1] = {
        "deleted": [following],
        "swapped": [following, this],
        "repeated": [previous, this, following],
        "zeroed": [b"\0" * len(this), following],
    }[how]
    path.write_bytes(b"".join(lines))
    with pytest.raises(Damaged, match=f"at line {line}:"):
        connect(path)


def test_an_open_journal_does_not_write_over_damage(path):
    journal = connect(path)
    path.write_bytes(damaged := path.read_bytes() + b"<<<<<<< HEAD\n")
    with pytest.raises(Damaged, match="at line 8:"):
        journal.append("a", [Said("four")])
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r\n")[:-1],
        lambda text: codecs.BOM_UTF8 + text,
        lambda text: b"\n" + text.replace(b"\n", b" \n\n"),
        bytes.rstrip,
    ],
)
def test_a_file_as_editors_save_it_loads_and_grows(path, save):
    already_open = connect(path)
    path.write_bytes(save(path.read_bytes()))
    connect(path).append("a", [Said("four")])
    already_open.append("a", [Said("five")])
    assert texts(connect(path)) == [*ALL, "four", "five"]


@pytest.mark.parametrize(
    "content",
    [b'{"role":"user"}\n', b'{"role":"us', b"notes", "{}\n".encode("utf-16"), b"[" * 9999],
)
def test_another_kind_of_file_is_refused_and_left_alone(path, content):
    path.write_bytes(content)
    with pytest.raises(es.SchemaError, match="not a journal"):
        connect(path)
    assert path.read_bytes() == content


def test_a_newer_format_is_refused(path):
    path.write_bytes(b'{"eventstore":2,"event":"anything"}\n')
    with pytest.raises(es.SchemaError, match="Upgrade"):
        connect(path)


def test_a_missing_file_is_not_made_unasked_nor_made_again(path):
    journal = connect(path)
    path.unlink()
    for attempt in (lambda: connect(path, create=False), lambda: journal.append("a", [Said("x")])):
        with pytest.raises(es.NotFound, match="Check the path"):
            attempt()
    assert not path.exists()


def test_the_folder_and_each_commit_are_synced(tmp_path, monkeypatch):
    path, synced = tmp_path / "new.jsonl", []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    connect(path).append("a", [Said("one")])
    assert [one.st_ino for one in synced] == [tmp_path.stat().st_ino, path.stat().st_ino]
    assert synced[-1].st_size == path.stat().st_size


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), es.StoreError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_commit_or_scrub_leaves_nothing(path, monkeypatch, failure, seen):
    def fail(descriptor):
        raise failure

    journal, before = connect(path), path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        with pytest.raises(seen):
            journal.append("a", [Said("lost")])
        with pytest.raises(seen):
            block(journal.core.store.scrub())
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    journal.append("a", [Said("four")])
    assert texts(journal) == texts(connect(path)) == [*ALL, "four"]


def test_a_lock_held_past_the_timeout_is_busy(path):
    holder, other = connect(path, timeout=0.05), connect(path, timeout=0.05)
    with held(holder):
        for journal in (holder, other):
            with pytest.raises(es.Busy, match="raise `timeout`"):
                journal.append("a", [Said("late")])
        assert texts(other) == ALL


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_in_the_middle_of_a_transaction_can_write(path):
    journal = connect(path)
    child = multiprocessing.get_context("fork").Process(
        target=journal.append, args=("a", [Said("child")])
    )
    with held(journal):
        child.start()
    child.join()
    assert (child.exitcode, texts(journal)) == (0, [*ALL, "child"])


def test_scrub_removes_old_bytes_and_other_journals_notice(path, tmp_path):
    (link := tmp_path / "link.jsonl").symlink_to(path)
    path.chmod(0o640)
    journal, other = connect(link), connect(path)
    drop_first(journal)
    assert b"one" in path.read_bytes()
    before = journal.feed()
    block(journal.core.store.scrub())
    assert b"one" not in path.read_bytes()
    assert path.read_bytes().count(b'{"head"') == 2
    assert link.is_symlink() and stat.S_IMODE(path.stat().st_mode) == 0o640
    assert other.feed() == before
    other.append("b", [Said("four")])
    assert texts(journal) == [None, "twö", "three", "four"]


def test_a_scrubbed_file_that_was_cut_is_not_taken_for_a_torn_one(path):
    block(JsonlStore(path).scrub())
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(Damaged, match="at line 6: the rest is missing"):
        connect(path)


def test_appends_survive_scrubs_that_race_them(path, no_fsync):
    def append():
        journal = connect(path)
        for number in range(60):
            journal.append("race", [Said(str(number))])

    writer = threading.Thread(target=append)
    writer.start()
    for _ in range(30):
        block(JsonlStore(path).scrub())
    writer.join()
    assert texts(connect(path)) == [*ALL, *map(str, range(60))]


@given(st.lists(st.tuples(st.integers(0, 1), st.none() | st.text()), max_size=8))
def test_two_journals_and_a_new_one_agree(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("jsonl") / "journal.jsonl"
    journals = [connect(path), connect(path)]
    for who, text in steps:
        if text is None:
            block(journals[who].core.store.scrub())
        else:
            journals[who].append("a", [Said(text)])
    for journal in (*journals, connect(path)):
        assert texts(journal) == [text for _, text in steps if text is not None]


@pytest.mark.parametrize("name", ["journal.jsonl", "bundle.jsonl"])
def test_aconnect_reads_no_file_on_the_event_loop(tmp_path, monkeypatch, name):
    with es.connect(tmp_path / "journal.jsonl") as journal:
        journal.append("a", [Said("one")])
        with open(tmp_path / "bundle.jsonl", "wb") as file:
            journal.export(file)
    threads, add = set(), Contents.add

    def watched(contents, row):
        threads.add(threading.current_thread())
        return add(contents, row)

    async def connect():
        await (await es.aconnect(tmp_path / name)).close()

    monkeypatch.setattr(Contents, "add", watched)
    anyio.run(connect)
    assert threads and threading.current_thread() not in threads
