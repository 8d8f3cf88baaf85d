"""A failed run goes on from where it failed."""

import operator
import shutil
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import anyio
import pytest

import eventstore as es
from eventstore.harness.running import launch
from eventstore.harness.testing import call

from ..formats import failed
from .helpers import assert_sound, counted, echo, events, scripted

DOWN = es.ModelError("Down.", status=503)
PRICE = es.Price(Decimal(2), Decimal(10))


def again(runnable, journal, run_id="r"):
    assert journal.runs.retry(run_id).status == "queued"
    es.Worker(journal, [runnable]).serve_sync(until_idle=True)
    assert journal.verify().problems == [] and journal.rebuild().changed == 0
    return journal.runs.get(run_id)


def hanging(name="pay", **policy):
    """A tool whose first call never returns, and the idempotency key of each call."""
    keys = []

    @es.tool(name=name, external_service=True, **policy)
    async def tool(ctx: es.ToolContext):
        keys.append(ctx.idempotency_key)
        if len(keys) == 1:
            await anyio.sleep_forever()
        return "paid"

    return tool, keys


def fail_in_flight(runnable, journal, keys, input="Go."):
    """Fail run `r` by its time limit, at the moment at which the hanging tool has begun."""

    async def work():
        scope = anyio.CancelScope()

        async def time_is_up():
            while not keys:
                await anyio.sleep(0.005)
            scope.cancel()

        real = anyio.move_on_after
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(anyio, "move_on_after", lambda s: scope if s == 1234 else real(s))
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(time_is_up)
                return await runnable.run(journal, input, run_id="r")

    assert anyio.run(work).error.kind == "seconds"


TIMED = es.Limits(seconds=1234)


def flaky(graph, name, failures=1, **options):
    """Add a node that raises so many times, and give the list of its tries' keys."""
    keys = []

    def node(state, ctx):
        keys.append(ctx.idempotency_key)
        if len(keys) <= failures:
            raise ValueError("Not yet.")
        return {name: ctx.attempt}

    graph.node(node, name=name, backoff=0, **options)
    return keys


def test_it_keeps_its_id_thread_and_finished_calls(journal):
    look, calls = counted("look", read_only=True)
    agent = scripted([call("look", order=7), DOWN, echo], [look], price=PRICE)
    journal.budgets.open("team", es.Budget(usd="1"))
    first = agent.run_sync(journal, "Where?", run_id="r", thread_id="t", budgets=["team"])
    assert journal.runs.list(active=False) == [first]
    queued = journal.scoped(actor="ana").runs.retry("r")
    assert (queued.error, queued.ended_at, queued.retries) == (None, None, 1)
    assert journal.runs.list(active=True) == [queued]
    assert events(journal, "r", "run.retried")[0].by == "ana"
    run = agent.resume_sync(journal, "r")
    assert (run.output, calls, run.started_at) == ("look 7", [7], first.started_at)
    assert [one.text for one in journal.threads.messages("t")] == ["Where?", "", *["look 7"] * 2]
    assert journal.budgets.get("team").spent.usd == run.cost > first.cost
    assert journal.runs.get("r", at=first.version) == first
    assert_sound(agent, journal, "r")
    fork = journal.runs.fork("r", at=queued.version)
    assert agent.resume_sync(journal, fork.id).output == "look 7"
    assert_sound(agent, journal, fork.id)


def test_it_commits_with_the_applications_transaction(engine):
    journal = es.connect(engine)
    scripted([DOWN]).run_sync(journal, "Go.", run_id="r")
    with engine.connect() as connection:
        connection.exec_driver_sql("INSERT INTO orders VALUES (1)")
        assert journal.within(connection).runs.retry("r").status == "queued"
        connection.rollback()
    assert journal.runs.get("r").status == "failed"
    journal.runs.retry("r")
    with engine.connect() as connection:
        row = connection.exec_driver_sql("SELECT * FROM eventstore_runs").one()
    assert (row.status, row.retries, row.error_kind, row.ended_at) == ("queued", 1, None, None)


def test_a_safe_call_that_was_cut_short_keeps_its_key(memory):
    pay, keys = hanging(idempotent=True)
    agent = scripted([call("pay"), echo], [pay], limits=TIMED)
    fail_in_flight(agent, memory, keys)
    assert again(agent, memory).output == "paid"
    assert keys == [keys[0]] * 2
    assert_sound(agent, memory, "r")


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_an_unsafe_call_in_doubt_asks_even_in_a_sub_agent(journal, depth):
    (pay, keys), (look, calls) = hanging(), counted("look", read_only=True)
    script, tools = [call("look", order=1), call("pay"), echo], [pay, look]
    for level in range(depth):
        tools = [scripted(script, tools, name=f"a{level}", price=PRICE).as_tool("Helps.")]
        script = [call(f"a{level}", input="Go."), echo]
    agent = scripted(script, tools, limits=TIMED, price=PRICE)
    fail_in_flight(agent, journal, keys)
    [doubt] = again(agent, journal).pending
    assert doubt.kind == "uncertain"
    journal.runs.answer("r", doubt.id, es.Result("It was paid."))
    run = agent.resume_sync(journal, "r")
    assert (run.output, calls, len(keys)) == ("It was paid.", [1], 1)
    assert len(journal.runs.list()) == depth + 1
    assert run.cost == journal.budgets.totals("root")["r"].spent.usd
    assert agent.replay_all_sync(journal).passed == depth + 1


def test_an_open_question_is_asked_again_and_an_answered_one_is_not(memory):
    (pay, keys), (refund, calls) = hanging(idempotent=True), counted(payment=True)
    script = [[call("refund", order=1), call("pay")], DOWN, echo]
    agent = scripted(script, [pay, refund], limits=TIMED)
    fail_in_flight(agent, memory, keys)
    [asked] = again(agent, memory).pending
    assert (asked.id, calls) == ("m1-t1:approval", [])
    memory.runs.answer("r", asked.id, es.Approve())
    assert agent.resume_sync(memory, "r").status == "failed"
    assert (again(agent, memory).output, calls) == ("refund 1 | paid", [1])
    assert_sound(agent, memory, "r")


def test_a_result_under_review_stays_held_back(memory):
    class Review(es.Middleware):
        def after_tool(self, call, result):
            return es.Pause("Right?") if call.name == "look" else None

    (pay, keys), (look, calls) = hanging(idempotent=True), counted("look", read_only=True)
    script = [[call("look", order=1), call("pay")], echo]
    agent = scripted(script, [pay, look], limits=TIMED, middleware=[Review()])

    class Reviewed:
        def __bool__(self):
            return bool(keys and memory.runs.get("r").pending)

    fail_in_flight(agent, memory, Reviewed())
    [review] = again(agent, memory).pending
    memory.runs.answer("r", review.id, es.Result("Other."))
    assert (agent.resume_sync(memory, "r").output, calls) == ("Other. | paid", [1])
    assert_sound(agent, memory, "r")


def test_a_message_that_had_not_landed_is_not_lost(memory):
    def down(messages):
        memory.runs.steer("r", "inject", "In French.")
        return DOWN

    agent = scripted([down, echo])
    agent.run_sync(memory, "Go.", run_id="r")
    assert again(agent, memory).output == "Go. | In French."
    assert_sound(agent, memory, "r")


@pytest.mark.parametrize("retries", [0, 1])
def test_a_wrong_answer_gets_another_chance(memory, retries):
    agent = scripted([*["no"] * (retries + 1), "7"], output=int, output_retries=retries)
    assert agent.run_sync(memory, "Go.", run_id="r").error.kind == "invalid_output"
    assert again(agent, memory).output == 7
    assert_sound(agent, memory, "r")


@pytest.mark.parametrize("delegates", [False, True])
def test_it_goes_by_the_limits_of_todays_code(memory, delegates):
    look, _ = counted("look", read_only=True)
    tool = scripted(["Fine."], name="look").as_tool("Looks.") if delegates else look
    script = [call("look", **{"input": "?"} if delegates else {"order": 1}), "Done."]
    tight, wide = [scripted(script, [tool], limits=es.Limits(model_calls=n)) for n in (1, 9)]
    kind = tight.run_sync(memory, "Go.", run_id="r").error.kind
    assert again(tight, memory).error.kind == kind
    assert_sound(tight, memory, "r")
    assert again(wide, memory).output == "Done."
    assert_sound(wide, memory, "r")


def test_a_budget_still_holds_until_it_is_raised(memory):
    agent = scripted(["Done."], budget=es.Budget(calls=0))
    agent.run_sync(memory, "Go.", run_id="r")
    assert again(agent, memory).error.kind == "budget"
    memory.budgets.update(run="r", calls=1)
    assert again(agent, memory).output == "Done."
    assert_sound(agent, memory, "r")


def test_a_graph_runs_only_the_nodes_that_had_not_finished(journal):
    graph, done = es.Graph("g", start=["a", "b", "c"], max_concurrency=1), []
    graph.node(lambda state: done.append("a"), name="a")
    keys = flaky(graph, "b", failures=3, retries=1)
    graph.node(lambda state: done.append("c"), name="c")
    assert graph.run_sync(journal, {}, run_id="r").status == "failed"
    assert again(graph, journal).status == "failed"
    assert journal.runs.retry("r").nodes == ("a", "b", "c")
    assert graph.resume_sync(journal, "r").output == {"b": 4}
    assert (done, keys) == (["a", "c"], [keys[0]] * 4)
    assert graph.replay_sync(journal, "r").ok


def test_a_node_keeps_its_steps_signals_and_its_failed_agents_work(memory):
    look, calls = counted("look", read_only=True)
    clerk = scripted([call("look", order=1), DOWN, echo], [look], price=PRICE)
    graph, steps = es.Graph("g", start="work"), []

    @graph.node(retries=1, backoff=0)
    async def work(state, ctx):
        await ctx.step("once", steps.append, "step")
        return {"paid": await ctx.receive("paid"), "said": (await ctx.run(clerk, "Go.")).output}

    graph.start_sync(memory, {}, run_id="r")
    memory.runs.send("r", "paid", 5)
    assert graph.resume_sync(memory, "r").status == "failed"
    assert calls == [1, 1]  # The node's own retry starts a new child.
    run = again(graph, memory)
    assert (run.output, calls, steps) == ({"paid": 5, "said": "look 1"}, [1, 1], ["step"])
    children = memory.runs.descendants("r")
    assert [(one.status, one.retries) for one in children] == [("failed", 0), ("completed", 1)]
    assert run.cost == sum(one.cost for one in children)
    assert run.usage == children[0].usage + children[1].usage


def test_a_question_of_a_node_that_was_given_up_is_asked_again(memory):
    graph = es.Graph("g", start=["ask", "b"], max_concurrency=1)
    graph.node(lambda state, ctx: {"said": ctx.interrupt("Sure?")}, name="ask")
    flaky(graph, "b")
    assert graph.run_sync(memory, {}, run_id="r").status == "failed"
    [asked] = again(graph, memory).pending
    memory.runs.answer("r", asked.id, es.Approve())
    assert graph.resume_sync(memory, "r").output == {"said": True, "b": 2}


def test_a_nodes_new_outcome_is_reviewed_anew(memory):
    class Review(es.Middleware):
        def after_node(self, call, result):
            return es.Pause("Right?")

    graph = es.Graph("g", start="a", middleware=[Review()])
    flaky(graph, "a")
    memory.runs.answer("r", graph.run_sync(memory, {}, run_id="r").pending[0].id, es.Approve())
    assert graph.resume_sync(memory, "r").status == "failed"
    assert [one.kind for one in again(graph, memory).pending] == ["review"]


@pytest.mark.parametrize("deferred", [False, True])
def test_a_failed_task_is_spawned_anew_and_a_finished_one_is_not(memory, deferred):
    class Elsewhere(es.Middleware):
        def before_node(self, call):
            return es.Defer("job", call.name)

    graph = es.Graph("g", start=["a", "b"], middleware=[Elsewhere()] * deferred)
    for name in "ab":

        async def node(state, ctx):
            return await ctx.task("job", ctx.node)

        graph.node(node, name=name)
    done = []

    def job(task):
        done.append(task.input)
        if done == ["a", "b"] or done == ["b", "a"]:
            raise ValueError("Not yet.")
        return {task.input: 1}

    worker = es.Worker(memory, [graph], tasks={"job": job}, concurrency=1)
    graph.start_sync(memory, {}, run_id="r")
    worker.serve_sync(until_idle=True)
    memory.runs.retry("r")
    worker.serve_sync(until_idle=True)
    assert (memory.runs.get("r").output, done[2:]) == ({"a": 1, "b": 1}, done[1:2])


def test_a_mended_router_goes_on_and_replays(memory):
    def graph_with(router):
        graph = es.Graph("g", start="a", reducers={"seen": operator.add})
        graph.node(lambda state: {"seen": ["a"]}, name="a")
        graph.branch("a", router)
        return graph

    assert graph_with(lambda state: 1 / 0).run_sync(memory, {}, run_id="r").status == "failed"
    mended = graph_with(lambda state: es.END)
    assert again(mended, memory).output == {"seen": ["a"]}
    assert mended.replay_sync(memory, "r").ok


def test_a_later_message_that_has_not_begun_waits_and_sees_the_answer(journal):
    agent = scripted([DOWN, "Monday."])
    agent.run_sync(journal, "When?", run_id="r", thread_id="t")
    later = scripted([lambda seen: " ".join(one.text for one in seen)], name="later")
    later.start_sync(journal, "Sure?", run_id="next", thread_id="t")
    journal.runs.retry("r")
    assert later.resume_sync(journal, "next").pending[0].kind == "thread"
    es.Worker(journal, [agent, later]).serve_sync(until_idle=True)
    assert journal.runs.get("next").output == "When? Monday. Sure?"


def test_a_retry_between_a_messages_read_and_its_start_is_seen(memory, monkeypatch):
    scripted([DOWN]).run_sync(memory, "When?", run_id="r", thread_id="t")
    read = launch._check_earlier

    async def read_then_retry(*arguments):
        found = await read(*arguments)
        memory.runs.retry("r")
        return found

    monkeypatch.setattr(launch, "_check_earlier", read_then_retry)
    assert scripted(["No."]).run_sync(memory, "Sure?", thread_id="t").status == "paused"


def follow_in_thread(journal):
    scripted(["Hi."]).run_sync(journal, "Next.", thread_id="t")


def follow_past_a_cancelled_one(journal):
    between = scripted([]).start_sync(journal, "Next.", thread_id="t")
    journal.runs.cancel(between.id)
    scripted([DOWN]).run_sync(journal, "Next.", follows=between.id)


@pytest.mark.parametrize(
    ("meanwhile", "error", "words"),
    [
        (follow_in_thread, es.Refused, "has gone on from"),
        (follow_past_a_cancelled_one, es.Refused, "has gone on from"),
        (lambda j: scripted(["Hi."]).run_sync(j, "?", follows="r"), es.Refused, "has gone on"),
        (lambda j: j.threads.exclude("t", "r"), es.Refused, "left out"),
        (lambda j: j.runs.close("r"), es.Refused, "final"),
        (lambda j: j.runs.retry("r"), es.Refused, "is queued"),
        (lambda j: j.runs.cancel(j.runs.retry("r").id), es.Refused, "is cancelled"),
        (lambda j: j.erase(run_id="r"), es.Error, "erased"),
        (lambda j: j.compact(before=datetime.now(UTC), keep="state"), es.ContentDropped, "retried"),
    ],
)
def test_what_is_refused_writes_nothing(journal, meanwhile, error, words):
    scripted([DOWN]).run_sync(journal, "Go.", run_id="r", thread_id="t")
    meanwhile(journal)
    before = journal.feed().records
    with pytest.raises(error, match=words):
        journal.runs.retry("r")
    assert journal.feed().records == before


def test_a_denial_and_a_sub_agent_are_refused(memory):
    class Ask(es.Middleware):
        def before_model(self, call):
            return es.Pause("Sure?")

    agent = scripted([], middleware=[Ask()])
    memory.runs.answer("r", agent.run_sync(memory, "Go.", run_id="r").pending[0].id, es.Deny())
    agent.resume_sync(memory, "r")
    with pytest.raises(es.Refused, match="final"):
        memory.runs.retry("r")
    clerk = scripted([DOWN], name="clerk").as_tool("Helps.")
    scripted([call("clerk", input="?"), DOWN], [clerk]).run_sync(memory, "Go.", run_id="p")
    with pytest.raises(es.Refused, match="part of run 'p'"):
        memory.runs.retry("p.m1-t1")


def test_compacting_its_deltas_does_not_stand_in_the_way(memory):
    look, _ = counted("look", read_only=True)
    agent = scripted([["One moment.", call("look", order=1)], DOWN, echo], [look], delay=0)
    agent.run_sync(memory, "Go.", run_id="r")
    assert memory.compact(before=datetime.now(UTC), keep="history").streams == 1
    assert again(agent, memory).output == "look 1"
    assert memory.compact(before=datetime.now(UTC), keep="state").streams == 1
    assert memory.verify().problems == []


def test_runs_that_failed_in_the_first_release(tmp_path):
    copy = shutil.copy(Path(failed.__file__).with_name("journal.sqlite"), tmp_path)
    with es.connect(copy, key=failed.KEY) as journal:
        assert journal.rebuild().changed == 0
        assert again(failed.CLERK, journal, "agent").output == "found"
        run = again(failed.FLOW, journal, "graph")
        assert run.output == {"said": "found"}
        assert run.cost == journal.runs.get("agent").cost
        assert (failed.LOOKS, failed.CLERK.replay_all_sync(journal).passed) == ([], 4)
        with pytest.raises(es.Refused, match="has gone on from"):
            journal.runs.retry("followed")


def test_children_from_before_a_snapshot_are_counted_once(memory, monkeypatch):
    monkeypatch.setattr("eventstore.harness.graphs.step_loop.SNAPSHOT_EVENTS", 1)
    monkeypatch.setattr("eventstore.harness.graphs.step_loop._SNAPSHOT_BYTES_PER_EVENT", 10**6)
    graph = es.Graph("g", start="clerk")
    graph.node(scripted(["Hi."], name="clerk", price=PRICE), input=lambda s: "Go.", output="said")
    flaky(graph, "b")
    graph.edge("clerk", "b")
    cost = graph.run_sync(memory, {}, run_id="r").cost
    assert len(events(memory, "r", "graph.snapshot")) == 2
    assert again(graph, memory).cost == cost
