import pickle
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

import eventstore as es
from eventstore import limits
from eventstore.errors import ClaimLost
from eventstore.execution.executor import block
from eventstore.runs.events import RunCompleted, RunStarted, RunTaken
from eventstore.runs.fold import RUN
from eventstore.store import HeadQuery
from eventstore.tasks import claims, spawning
from eventstore.tasks.spawning import TaskSpec

NOW = datetime(2027, 1, 2, tzinfo=UTC)
KEY, OTHER_KEY = ("sk-proj-" + letters * 8 for letters in ("aB3dE5", "Zy9xW7"))


@pytest.fixture
def tasks():
    with es.connect(":memory:") as journal:
        yield journal.tasks


def start_run(journal, id, **fields):
    journal.entities(RUN).execute(id, RunStarted(id, "shop", "hi", NOW, **fields))


def ids(listed):
    return [task.id for task in listed]


def test_a_task_inherits_from_its_parent_run_and_is_listed_by_it(journal):
    start_run(journal, "r2", root_id="r1", thread_id="th", labels={"subject": "ana", "a": "1"})
    child = journal.tasks.spawn("ship", id="child", parent_id="r2", labels={"b": "2"})
    assert (child.root_id, child.thread_id, child.subject) == ("r1", "th", "ana")
    assert child.labels == {"subject": "ana", "a": "1", "b": "2"}
    journal.tasks.spawn("mail", id="own", parent_id="r1", subject="bo")
    journal.tasks.spawn("mail", id="done", parent_id="r1")
    journal.tasks.cancel("done")

    listed = journal.tasks.list
    assert ids(listed(root_id="r1", active=True)) == ["own", "child"]
    assert ids(listed(parent_id="r2")) == ids(listed(thread_id="th")) == ["child"]
    assert ids(listed(kind="mail", labels={"subject": "bo"})) == ["own"]
    assert ids(listed(status="cancelled", since=child.created_at)) == ["done"]
    assert listed(until=child.created_at - timedelta(minutes=1)) == []
    with pytest.raises(es.InvalidValue, match="root of 'r2' is 'r1'"):
        journal.tasks.spawn("ship", parent_id="r2", root_id="r9")


def test_tasks_commit_with_a_runs_events_or_not_at_all(journal):
    start_run(journal, "r1", root_id="r1")
    journal.tasks.spawn("agent", id="t1")
    claim = journal.tasks.claim("w1")

    def finish(last_kind):
        async def work(unit):
            (await unit.lock(RUN, "r1")).add([RunTaken(1, "w1"), RunCompleted("ok", NOW)])
            await claims.complete(unit, claim, "ok")
            items = [TaskSpec("item", n, parent_id="r1") for n in range(999)]
            await spawning.spawn(unit, [*items, TaskSpec(last_kind)])

        block(journal.core.change(work))

    with pytest.raises(es.InvalidValue):
        finish("")
    assert journal.runs.get("r1").active
    assert [task.status for task in journal.tasks.list()] == ["running"]
    finish("item")
    assert journal.runs.get("r1").output == journal.tasks.get("t1").result == "ok"
    taken = journal.tasks.claim_many("w1", limit=5)
    assert [one.task.input for one in taken] == [0, 1, 2, 3, 4]


def test_large_values_stay_out_of_the_head(journal):
    tasks, large = journal.tasks, {"text": "x" * 100_000}
    tasks.spawn("ship", large, id="t1", metadata=large)
    tasks.suspend(tasks.claim("w1"))
    tasks.resume("t1", [large])
    claim = tasks.claim("w1")
    assert (claim.task.input, claim.task.metadata, claim.task.answer) == (large, large, [large])
    done = tasks.complete(claim, large)
    assert done == tasks.get("t1") == tasks.list()[0] == tasks.get("t1", reveal=True)
    assert done.result == large == tasks.get("t1", at=1).input
    [head] = block(journal.core.store.find(HeadQuery(kind="task")))
    assert len(head.state) < 1000


@pytest.mark.parametrize("padding", ["", " x" * 2000], ids=["small", "large"])
def test_a_credential_reaches_the_worker_and_no_stored_byte(tmp_path, padding):
    given = {"note": f"use {KEY}{padding}"}
    with es.connect(tmp_path / "j.db") as journal:
        tasks = journal.tasks
        assert tasks.spawn("ship", given, id="t1") == tasks.spawn("ship", given, id="t1")
        with pytest.raises(es.Refused, match="another input"):
            tasks.spawn("ship", {"note": f"use {OTHER_KEY}{padding}"}, id="t1")
        claim = tasks.claim("w1")
        assert claim.task.input == given
        done = tasks.complete(claim, given)
        assert KEY not in repr((claim, done, tasks.wait("t1"), tasks.list(), tasks.history("t1")))
        assert tasks.wait("t1", reveal=True).result == tasks.list(reveal=True)[0].input == given
        assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_a_worker_with_the_wrong_key_leaves_the_task_for_another(sqlite_url):
    with es.connect(sqlite_url) as right, es.connect(sqlite_url, key="other" * 8) as wrong:
        right.tasks.spawn("ship", KEY, takeovers=0)
        with pytest.raises(es.MissingKey):
            wrong.tasks.claim("w1")
        right.tasks.spawn("ship", "plain")
        assert [one.task.input for one in wrong.tasks.claim_many("w1", limit=5)] == ["plain"]
        assert right.tasks.claim("w2").task.input == KEY


@pytest.mark.parametrize("padding", ["", " x" * 2000], ids=["small", "large"])
def test_a_task_whose_input_was_dropped_fails_and_holds_up_no_other(padding):
    with es.connect(":memory:", redaction=es.Redaction(secrets="drop")) as journal:
        journal.tasks.spawn("ship", KEY + padding, id="t1", attempts=3)
        journal.tasks.spawn("ship", id="t2")
        assert journal.tasks.claim("w1").task.id == "t2"
        task = journal.tasks.get("t1")
        assert (task.status, task.error.kind) == ("failed", "ContentDropped")


def test_backoff_doubles_up_to_an_hour(tasks, store_clock):
    tasks.spawn("ship", id="t1", attempts=9, backoff=1000)
    claim = tasks.claim("w1")
    for seconds in (1000, 2000, 3600, 3600):
        assert tasks.fail(claim, OSError("down")).error.kind == "OSError"
        store_clock.advance(seconds - 1)
        assert tasks.claim("w1") is None
        store_clock.advance(1)
        claim = tasks.claim("w1")
    assert tasks.fail(claim, "bad address", retry=False).status == "failed"


def test_the_timeout_runs_from_not_before_and_no_heartbeat_extends_it(tasks, store_clock):
    task = tasks.spawn("ship", id="t1", not_before=100, timeout=10)
    store_clock.advance(109)
    claim = tasks.claim("w1")
    assert tasks.heartbeat(claim, lease=500).until == task.deadline
    store_clock.advance(50)
    with pytest.raises(ClaimLost, match="timed_out"):
        tasks.complete(claim)
    assert tasks.history("t1")[-1].type == "task.timed_out"
    assert tasks.get("t1").ended_at == task.deadline


def test_a_renewed_lease_lets_a_task_with_no_takeovers_complete(journal, store_clock):
    journal.tasks.spawn("ship", takeovers=0)
    claim = journal.tasks.claim("w1", lease=10)
    journal.tasks.heartbeat(claim, lease=60)
    store_clock.advance(30)
    assert journal.tasks.complete(claim).status == "completed"


def test_an_awaiting_task_wakes_at_its_time(tasks, store_clock):
    tasks.spawn("poll")
    assert tasks.suspend(tasks.claim("w1"), "the batch", until=60).awaits == "the batch"
    store_clock.advance(59)
    assert tasks.claim("w1") is None
    store_clock.advance(1)
    assert tasks.claim("w1").token == 2


def test_a_claim_gets_past_any_number_of_lapsed_tasks(tasks, store_clock):
    tasks.spawn_many([TaskSpec("ship", timeout=1) for _ in range(700)])
    store_clock.advance(2)
    tasks.spawn("ship", id="live")
    assert tasks.claim("w1").task.id == "live"


def test_pages_by_status_count_tasks_that_have_just_lapsed(journal, store_clock):
    for n in range(12):
        journal.tasks.spawn("ship", id=f"t{n:02}", timeout=1 if n % 3 else None)
    store_clock.advance(2)
    for status, numbers in (("timed_out", [11, 10, 8, 7, 5, 4, 2, 1]), ("pending", [9, 6, 3, 0])):
        found = page = journal.tasks.list(status=status, limit=3)
        assert len(page) == 3
        while page.cursor:
            page = journal.tasks.list(status=status, limit=3, after=page.cursor)
            found = [*found, *page]
        assert ids(found) == [f"t{n:02}" for n in numbers]


def test_a_reader_that_may_not_write_still_sees_a_timeout(postgres_url):
    with es.connect(postgres_url) as journal:
        journal.tasks.spawn("ship", id="t1", timeout=1e-6)
        read_only = postgres_url + "?options=-cdefault_transaction_read_only%3Don"
        with es.connect(read_only, migrate=False) as reader:
            assert reader.tasks.wait("t1", 5).status == "timed_out"
        assert len(journal.read("@task/t1")) == 1


def test_a_result_that_came_in_time_is_never_seen_as_a_timeout(postgres_url, store_clock):
    engine = sa.create_engine(postgres_url.replace(":", "+psycopg:", 1), poolclass=sa.NullPool)
    with es.connect(postgres_url) as journal:
        journal.tasks.spawn("ship", id="t1", timeout=5)
        claim = journal.tasks.claim("w1")
        with engine.begin() as connection:
            journal.within(connection).tasks.complete(claim)
            store_clock.advance(10)
            assert journal.tasks.get("t1").status == "running"
        assert journal.tasks.get("t1").status == "completed"


def test_a_survivor_finishes_what_a_dead_process_of_the_same_name_claimed(url):
    script = (
        "import os, pickle, sys, eventstore as es\n"
        "claim = es.connect(sys.argv[1]).tasks.claim('w1', lease=1e-6)\n"
        "os.write(1, pickle.dumps(claim)); os._exit(0)"
    )
    with es.connect(url) as journal:
        journal.tasks.spawn("ship", id="t1")
        dead = pickle.loads(subprocess.check_output([sys.executable, "-c", script, url]))
        claim = journal.tasks.claim("w1")
        with pytest.raises(ClaimLost):
            journal.tasks.fail(dead, "late")
        assert journal.tasks.complete(claim).lost_leases == 1


def test_a_tenant_cannot_use_anothers_claim(journal):
    acme, zeta = (journal.scoped(tenant=name).tasks for name in ("acme", "zeta"))
    for tasks in (acme, zeta):
        tasks.spawn("ship", id="t1")
    claim = acme.claim("w1")
    zeta.claim("w1")
    with pytest.raises(es.NotFound):
        zeta.complete(claim)
    assert claim.tenant == "acme"
    assert [task.status for task in journal.all_tenants().tasks.list()] == ["running"] * 2


def test_a_refusal_names_the_status_and_what_it_allows(tasks):
    tasks.spawn("ship", id="t1")
    claim = tasks.claim("w")
    with pytest.raises(es.Refused, match=r"'t1' is running, which allows .*task\.cancel_requested"):
        tasks.confirm_cancel(claim)
    assert tasks.get("t1").version == 2
    with pytest.raises(es.NotFound):
        tasks.kill("t2")


def test_an_id_may_repeat_in_one_batch(tasks):
    assert ids(tasks.spawn_many([TaskSpec("ship", id="t1")] * 2)) == ["t1", "t1"]
    with pytest.raises(es.Refused, match="another kind"):
        tasks.spawn_many([TaskSpec("ship", id="t2"), TaskSpec("mail", id="t2")])
    assert ids(tasks.list()) == ["t1"]


def test_an_oversized_result_leaves_the_claim_good(tasks, monkeypatch):
    monkeypatch.setattr(limits, "EVENT_BYTES", 10_000)
    with pytest.raises(es.TooLarge, match="limit is 10,000"):
        tasks.spawn("ship", "x" * 10_000)
    tasks.spawn("ship", "x" * 9000)
    claim = tasks.claim("w1")
    with pytest.raises(es.TooLarge, match="limit is 10,000"):
        tasks.complete(claim, "x" * 10_000)
    assert tasks.complete(claim, "x" * 9000).version == 3


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"id": ""}, "task id"),
        ({"id": KEY}, "not secret"),
        ({"input": float("nan")}, "input"),
        ({"metadata": [1]}, "metadata"),
        ({"labels": {"order": 7}}, "labels"),
        ({"labels": ["a"]}, "Labels"),
        ({"timeout": 0}, "timeout"),
        ({"timeout": "5"}, "timeout"),
        ({"timeout": float("inf")}, "timeout"),
        ({"not_before": datetime(2030, 1, 1)}, "time zone"),
        ({"not_before": datetime.max.replace(tzinfo=UTC)}, "100 years"),
        ({"attempts": 0}, "attempts"),
        ({"backoff": -1}, "backoff"),
        ({"thread_id": "a\x00"}, "NUL"),
    ],
)
def test_a_bad_spec_is_refused_with_its_cause(tasks, spec, cause):
    with pytest.raises(es.InvalidValue, match=cause):
        tasks.spawn("ship", **spec)
    assert tasks.list() == []


def test_misuse_is_explained(engine):
    journal = es.connect(engine)
    journal.tasks.spawn("ship", id="t1")
    assert journal.tasks.claim("w1", kinds=[]) is None
    with pytest.raises(es.InvalidValue, match="None when no task is due"):
        journal.tasks.complete(None)
    with pytest.raises(es.InvalidValue, match="lease"):
        journal.tasks.claim("w1", lease=0)
    with engine.begin() as connection, pytest.raises(es.UsageError, match="outside `within`"):
        journal.within(connection).tasks.wait("t1")


def test_an_early_answer_is_masked_and_a_second_one_needs_an_id(tasks):
    secret = "sk-" + "ant-api03-" + "Zq7x" * 12
    tasks.spawn("pay", id="t1")
    tasks.resume("t1", {"key": secret})
    with pytest.raises(es.Refused, match="give it an id"):
        tasks.resume("t1", "again")
    claim = tasks.claim("w")
    assert claim.task.answer is None
    assert secret not in str(task := tasks.suspend(claim, "webhook"))
    assert (task.status, tasks.claim("w").task.answer) == ("pending", {"key": secret})
