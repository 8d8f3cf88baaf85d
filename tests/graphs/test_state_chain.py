"""A thread's runs store what they change, and still read, fork, erase and export as whole ones."""

import functools
import io
import operator
import random
from datetime import UTC, datetime

import anyio
import pytest

import eventstore as es
from eventstore.harness.graphs import step_loop
from eventstore.runs import forking, patches, state_chain

from .helpers import answered, chain

SECRET = "sk-ant-api03-" + "Zq8xV3mN7kLp2Rt9" * 4


def said(turn):
    return f"Message {turn}. " + "lorem ipsum " * 80


def reply(state, ctx):
    return {"log": [ctx.interrupt() if state["log"][-1] == "ask" else f"Reply {len(state['log'])}"]}


def chat(reducer=operator.add, **settings):
    return chain(reply, reducers={"log": reducer}, **settings)


def talk(journal, turns, graph=None, first=0):
    graph = graph or chat()
    return [
        graph.run_sync(journal, {"log": [said(turn)]}, thread_id="t", run_id=f"r{turn}")
        for turn in range(first, first + turns)
    ]


def log_after(turns):
    return {"log": [one for n in range(turns) for one in (said(n), f"Reply {2 * n + 1}")]}


def size(journal, run_id):
    return sum(len(record.data) for record in journal.runs.history(run_id))


def test_a_run_stores_what_is_new_and_reads_back_whole(journal):
    runs = talk(journal, 30)
    assert size(journal, "r29") < 1.05 * size(journal, "r9") < 6000
    outputs = [log_after(turns) for turns in range(1, 31)]
    assert [run.output for run in runs] == outputs
    assert [run.output for run in journal.threads.runs("t")] == outputs
    assert [run.output for run in journal.runs.list()] == outputs[::-1]
    last = outputs[-1]
    assert journal.runs.get("r29") == runs[-1]
    assert journal.runs.get("r29", at=runs[-1].version, reveal=True).output == last
    assert journal.runs.wait("r29").output == journal.runs.label("r29", a="b").output == last
    assert chat().resume_sync(journal, "r29").output == journal.checkpoints.get("r29").state == last
    assert [one.state for one in journal.checkpoints.list("r29")] == [
        {"log": last["log"][:-1]},
        last,
    ]
    assert chat().replay_sync(journal, "r29").ok
    assert not chat(lambda old, new: new + old).replay_sync(journal, "r29").ok


def test_a_changed_output_changes_no_other(journal):
    graph = chat()
    talk(journal, 6, graph)[-1].output["log"].clear()
    newest, *older = journal.runs.list()
    older[0].output["log"].clear()
    assert newest.output == log_after(6)
    assert talk(journal, 1, graph, first=6)[0].output == log_after(7)


@pytest.mark.parametrize("in_a_new_process", [False, True])
def test_a_message_takes_no_more_queries_in_a_long_thread(journal, monkeypatch, in_a_new_process):
    graph, store, queries = chat(), type(journal.core.store), []
    for name in ("find", "read"):
        method = getattr(store, name)
        monkeypatch.setattr(store, name, lambda *a, m=method: queries.append(a) or m(*a))

    def count(turn):
        queries.clear()
        talk(journal, 1, chat() if in_a_new_process else graph, first=turn)
        return len(queries)

    counts = list(map(count, range(40)))
    assert 0 < counts[39] == counts[8] < 20


def test_a_chain_ends_once_it_is_much_longer_than_its_state(journal):
    runs = talk(journal, 60, chat(lambda old, new: (old + new)[-12:]))
    assert 5 < max(run.base.depth for run in runs[9:]) < 25
    assert [run.output for run in journal.threads.runs("t")] == [run.output for run in runs]


def test_runs_that_stored_their_whole_state_are_built_on(journal, monkeypatch):
    with monkeypatch.context() as first_release:
        first_release.setattr(state_chain, "SMALLEST_BASE", 10**9)
        talk(journal, 6)
        paused = chat().run_sync(journal, {"log": ["ask"]}, thread_id="t")
    assert answered(chat(), journal, paused, es.Result("b")).base is None
    run = talk(journal, 1, first=6)[0]
    assert (run.base.run_id, run.output["log"][:-4]) == (paused.id, log_after(6)["log"])
    assert all(chat().replay_sync(journal, one.id).ok for one in journal.threads.runs("t"))


def test_a_run_is_paused_edited_and_forked(journal):
    graph = chat()
    talk(journal, 8)
    run = graph.run_sync(journal, {"log": ["ask"]}, thread_id="t")
    journal.checkpoints.edit(run.id, {"mood": "good"})
    run = answered(chat(), journal, run, es.Result("yes"))
    assert run.output == {"log": [*log_after(8)["log"], "ask", "yes"], "mood": "good"}
    assert journal.runs.get(run.id).output == run.output and size(journal, run.id) < 3000
    fork = graph.resume_sync(journal, journal.runs.fork("r7", turn=0).id)
    assert (fork.output, fork.base) == (log_after(8), None)
    follower = graph.run_sync(journal, {"log": [said(8)]}, follows="r7")
    assert (follower.output, follower.base) == (log_after(9), None)


def test_failed_stopped_and_excluded_runs_are_passed_over_as_ever(journal):
    class Stops(es.Middleware):
        def before_node(self, call):
            return es.Stop("stopped")

    talk(journal, 6)
    chain(lambda state: 1 / 0).run_sync(journal, {}, thread_id="t")
    chain(lambda state: None, name="other").run_sync(journal, {"log": []}, thread_id="t")
    journal.threads.exclude("t", chat().run_sync(journal, {"log": ["no"]}, thread_id="t").id)
    assert talk(journal, 2, first=6)[-1].output == journal.runs.get("r7").output == log_after(8)
    stopped = chat(middleware=[Stops()]).run_sync(journal, {"log": ["a"]}, thread_id="t")
    assert journal.runs.get(stopped.id).output == "stopped"
    assert talk(journal, 1, first=8)[0].output["log"][:-2] == [*log_after(8)["log"], "a"]


def test_snapshots_of_such_a_run_resume_and_verify(journal, monkeypatch):
    monkeypatch.setattr(step_loop, "SNAPSHOT_EVENTS", 1)
    monkeypatch.setattr(step_loop, "_SNAPSHOT_BYTES_PER_EVENT", 10**6)
    talk(journal, 6)
    run = chat().run_sync(journal, {"log": ["ask"]}, thread_id="t")
    assert answered(chat(), journal, run, es.Result("b")).output["log"][:-2] == log_after(6)["log"]
    assert journal.verify().ok
    journal.erase(thread_id="t")
    assert journal.verify().ok


def test_compaction_leaves_the_outputs_and_the_thread(journal):
    talk(journal, 8)
    assert journal.compact(before=datetime.now(UTC), keep="state").streams == 8
    assert journal.runs.get("r7").output == log_after(8)
    assert talk(journal, 1, first=8)[0].output == log_after(9)


def test_what_later_runs_took_from_an_erased_one_stays_theirs(journal):
    graph = chat()
    talk(journal, 8, graph)
    paused = graph.run_sync(journal, {"log": ["ask"]}, thread_id="t")
    for run_id in ("r4", "r5", "r7"):
        journal.erase(run_id=run_id)
        assert journal.runs.get("r6").output == log_after(7)
    assert [one.state for one in journal.checkpoints.list("r6")][-1] == log_after(7)
    run = answered(graph, journal, paused, es.Result("b"))
    assert journal.runs.get(run.id).output == {"log": [*log_after(8)["log"], "ask", "b"]}
    assert not journal.verify().unproven
    journal.erase(thread_id="t")
    assert not any("lorem" in (one.data or "") for one in journal.feed(limit=1000).records)


@pytest.mark.parametrize("runs", [2, 8])
def test_a_thread_whose_last_run_was_erased_goes_on_only_without_it(journal, runs):
    graph, last = chat(), f"r{runs - 1}"
    talk(journal, runs, graph)
    journal.erase(run_id=last)
    with pytest.raises(es.ContentDropped, match=rf"erased.*exclude\('t', '{last}'\)"):
        talk(journal, 1, graph, first=runs)
    journal.threads.exclude("t", last)
    [run] = talk(journal, 1, graph, first=runs)
    assert run.output["log"][:-2] == log_after(runs - 1)["log"]

    journal.erase(run_id=f"r{runs - 2}")
    with pytest.raises(es.ContentDropped, match="erased"):
        graph.replay_sync(journal, run.id)


def test_a_thread_that_has_aged_out_starts_afresh(journal):
    talk(journal, 8)
    journal.erase(before=datetime.now(UTC))
    assert talk(journal, 1, first=9)[0].output == {"log": [said(9), "Reply 1"]}


def test_a_copy_that_no_key_signed_is_unproven():
    with es.connect(":memory:") as journal:
        talk(journal, 6)

        async def forge(unit):
            run = await unit.lock(state_chain.RUN, "r5")
            run.decide(state_chain.g.BaseCopied({"log": ["forged"]}))

        anyio.run(journal.core.change, forge)
        assert "copy of an erased run's state" in str(journal.verify().unproven)


def test_a_run_whose_base_is_gone_says_so(journal, monkeypatch):
    talk(journal, 8)
    monkeypatch.setattr("eventstore.retention.erasing._hand_down", _nothing)
    journal.erase(run_id="r5")
    for read in (lambda: journal.runs.get("r7").output, lambda: journal.checkpoints.get("r7")):
        with pytest.raises(es.ContentDropped, match="erased or is not in this database"):
            read()
    with pytest.raises(es.ContentDropped, match=r"threads\.exclude"):
        talk(journal, 1, first=8)


async def _nothing(*_):
    """As when a run begins just as its base is being erased."""


def test_the_export_of_one_run_brings_its_bases(journal):
    talk(journal, 8)
    exported = journal.export(bundle := io.BytesIO(), run_id="r6")
    with es.connect(":memory:") as other:
        other.import_(io.BytesIO(bundle.getvalue()), public_key=exported.public_key)
        assert other.runs.get("r6").output == log_after(7) and other.verify().ok
        assert "r7" not in [run.id for run in other.runs.list()]


def test_a_secret_stays_masked_and_the_thread_stays_small(journal):
    graph = chat()
    talk(journal, 20, graph)
    graph.run_sync(journal, {"log": [SECRET]}, thread_id="t", run_id="told")
    last = talk(journal, 20, graph, first=20)[-1]
    journal.erase(run_id="told")
    assert SECRET in last.output["log"] and size(journal, last.id) < 6000
    assert journal.runs.get(last.id, reveal=True).output == last.output
    assert journal.checkpoints.get(last.id, reveal=True).state == last.output
    shown = journal.runs.get(last.id).output
    assert shown == journal.checkpoints.get(last.id).state and len(shown["log"]) == 82
    assert SECRET not in repr([shown, [one.data for one in journal.feed(limit=1000).records]])


@pytest.mark.parametrize("by", ["input", "node", "reducer"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Authorization: Bearer ", "Authorization: Bearer hT7kq2Zp9XwL4m8r"),
        ({"name": "password", "value": ""}, {"name": "password", "value": "hT7kq2Zp9XwL4m8r"}),
    ],
)
def test_a_patch_does_not_part_a_secret_from_what_marks_it(journal, by, before, after):
    reducers = {"note": lambda old, new: new} if by == "reducer" else {}
    graph = chain(
        lambda s: {"note": after} if s["turn"] and by != "input" else None, reducers=reducers
    )
    graph.run_sync(journal, {"turn": 0, "pad": said(0) * 9, "note": before}, thread_id="t")
    input = {"turn": 1} | ({"note": after} if by == "input" else {})
    run = graph.run_sync(journal, input, thread_id="t")
    assert journal.runs.get(run.id, reveal=True).output["note"] == after
    assert "hT7kq2Zp9XwL4m8r" not in repr([one.data for one in journal.feed().records])


def test_odd_and_deep_values_come_through_a_chain(journal):
    graph = chain(lambda state: None)
    for turn in range(4):
        deep = functools.reduce(lambda inner, _: {"in": inner}, range(150), turn)
        input = {
            "pad": said(0) * 9,
            "deep": deep,
            "odd": f"a\x00b \ud83d {turn}",
            "n": 2**70 + turn,
        }
        run = graph.run_sync(journal, input, thread_id="t")
    assert run.base.depth == 3 and journal.runs.get(run.id).output == input


def test_a_policy_that_masks_the_state_holds_through_an_erasure_without_it(tmp_path):
    path = str(tmp_path / "a.db")
    with es.connect(path) as journal:
        talk(journal, 40)
    with es.connect(path, redaction=es.Redaction(prompts="mask")) as journal:
        assert talk(journal, 3, first=40)[-1].output == log_after(43)
        assert "Message" not in repr(journal.runs.get("r42").output)
    with es.connect(path) as journal:
        journal.erase(run_id="r40")
        assert journal.runs.get("r42", reveal=True).output == log_after(43)
        assert "Message 40" not in repr([one.data for one in journal.feed(limit=1000).records])
        assert journal.verify().ok and not journal.verify().unproven


def test_hooks_see_the_whole_state():
    seen = []
    hooks = es.Redaction(on_read=lambda record: seen.append(record.event) or record)
    with es.connect(":memory:", redaction=hooks) as journal:
        talk(journal, 6)
        journal.checkpoints.get("r5")
        assert "Message 0" in repr(seen)
    with es.connect(":memory:", redaction=es.Redaction(on_write=lambda event: event)) as journal:
        assert talk(journal, 6)[-1].base is None


@pytest.mark.parametrize(
    "window",
    [
        lambda old, new: (old + new)[-20:],
        lambda old, new: (new + old)[:20],
        lambda old, new: old[:1] + (old[1:] + new)[-19:],
    ],
)
def test_a_step_of_a_sliding_window_stores_only_what_is_new(journal, window):
    graph = chain(lambda state: {"log": [said("new")]}, reducers={"log": window})
    run = graph.run_sync(journal, {"log": list(map(said, range(20)))})
    assert journal.checkpoints.get(run.id).state == run.output
    assert run.output["log"] == window(list(map(said, range(20))), [said("new")])
    assert len(journal.runs.history(run.id)[-2].data) < 1200


@pytest.mark.parametrize("seed", range(5))
def test_a_patch_gives_the_very_list_that_it_was_made_for(seed):
    chance = random.Random(seed)

    def some():
        return [
            chance.choice([0, 1, True, 1.0, "a" * 40, {"b": "c" * 40}])
            for _ in range(chance.randrange(6))
        ]

    for _ in range(1000):
        first, middle = some(), some()
        old, new = (
            {"key": first + some() + middle},
            {"key": chance.choice([first, some()]) + middle + some()},
        )
        assert repr(patches.apply(old, patches.diff(old, new))) == repr(new)


def test_a_fork_larger_than_one_write_is_whole_or_absent(url, monkeypatch):
    fan = es.FanOut("fan", lambda n: n)
    with es.connect(url) as journal:
        run = fan.run_sync(journal, range(60))
        monkeypatch.setattr("eventstore.limits.COMMIT_EVENTS", 50)
        monkeypatch.setattr(forking, "_EVENTS_PER_WRITE", 40)
        with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
            broken.setattr(forking.e, "RunReleased", lambda at: 1 / 0)
            journal.runs.fork(run.id, at=run.version - 1, id="fork")
        assert [one.id for one in journal.runs.list()] == [run.id]
        journal.runs.fork(run.id, at=run.version - 1, id="fork")
        assert fan.resume_sync(journal, "fork").output == run.output and journal.verify().ok
