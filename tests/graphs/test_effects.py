"""What `ctx.step` promises, and what a run must not do in silence."""

import threading
import time

import anyio
import pytest

import eventstore as es

from ..harness.helpers import until
from .helpers import answered, chain


def test_steps_in_another_order_get_their_own_results(journal):
    orders, ran = ["ab", "ba"], []

    def fetch(key):
        ran.append(key)
        return key.upper()

    def node(state, ctx):
        found = {key: ctx.step("fetch", fetch, key) for key in orders.pop(0)}
        ctx.interrupt()
        return found

    graph = chain(node)
    run = answered(graph, journal, graph.run_sync(journal, {}), es.Approve())
    assert (run.output, ran) == ({"a": "A", "b": "B"}, ["a", "b"])


def test_a_step_with_other_arguments_neither_repeats_nor_gets_the_old_result(journal):
    ran = []
    graph = chain(lambda state, ctx: ctx.step("pay", ran.append, state["n"]) or ctx.interrupt())
    run = graph.run_sync(journal, {"n": 1})
    journal.checkpoints.edit(run.id, {"n": 50})
    run = answered(graph, journal, run, es.Approve())
    assert (run.error.kind, ran) == ("step", [1]) and "other arguments" in run.error.message


def test_a_step_whose_result_is_refused_runs_once(journal):
    ran = []
    graph = es.Graph("pay", start="a")
    graph.node(lambda _, ctx: ctx.step("pay", lambda: ran.append(1) or (1, 2)), name="a", retries=2)
    run = graph.run_sync(journal, {})
    again = graph.resume_sync(journal, journal.runs.fork(run.id, at=run.version).id)
    assert (run.error.kind, again.error.kind, ran) == ("step", "step", [1])


@pytest.mark.parametrize("is_async", [False, True])
def test_each_step_has_its_own_key_in_every_try(journal, is_async):
    keys = []

    def steps(ctx):
        def send(key=None):
            keys.append(key or ctx.idempotency_key)
            raise OSError

        return [("a", send), ("a", send), ("b", send), ("c", send, ctx.idempotency_key)]

    def plain(state, ctx):
        for step in steps(ctx):
            with pytest.raises(OSError):
                ctx.step(*step)
        keys.append(ctx.idempotency_key)
        raise OSError

    async def awaiting(state, ctx):
        for step in steps(ctx):
            with pytest.raises(OSError):
                await ctx.step(*step)
        keys.append(ctx.idempotency_key)
        raise OSError

    graph = es.Graph("keys", start="a")
    graph.node(awaiting if is_async else plain, name="a", retries=1, backoff=0)
    graph.run_sync(journal, {})
    assert keys[:5] == keys[5:] and len(set(keys)) == 5


def test_a_join_that_is_never_met_fails_the_run(journal):
    graph = es.Graph("join", start="a")
    for name in "abc":
        graph.node(lambda state: None, name=name)
    graph.edge(["a", "b"], "c")
    run = graph.run_sync(journal, {})
    assert run.error.kind == "routing" and "waits for 'b'" in run.error.message


def test_threads_that_timed_out_count_as_running(journal):
    places, had_one = threading.Semaphore(2), []

    def slow(item):
        had_one.append(places.acquire(blocking=False))
        time.sleep(0.3)
        places.release()

    fan = es.FanOut("slow", slow, policy="best_effort", max_concurrency=2, item_timeout=0.1)
    fan.run_sync(journal, range(5))
    assert had_one and all(had_one)


def test_a_reduce_that_raises_is_named(journal):
    fan = es.FanOut("sum", lambda item: item, reduce=sum)
    run = fan.run_sync(journal, [1])
    assert run.error.kind == "reducer" and fan.replay_sync(journal, run.id).ok


@pytest.mark.anyio
async def test_a_timeout_stops_what_a_sync_node_awaits_in_a_step(journal):
    stopped = []

    async def slow():
        try:
            await anyio.sleep_forever()
        finally:
            stopped.append(True)

    graph = es.Graph("slow", start="a")
    graph.node(lambda _, ctx: ctx.step("wait", slow), name="a", timeout=0.2)
    assert (await graph.run(journal, {})).error.kind == "timeout"
    await until(lambda: stopped)


def test_a_cancel_that_comes_with_a_failure_does_not_wait_out_the_backoff(journal):
    def fail(state, ctx):
        journal.runs.cancel(ctx.run_id)
        raise OSError

    limits = es.Limits(seconds=30)
    graph = es.Graph("slow", start="a", limits=limits, lease=600)
    graph.node(fail, name="a", retries=1, backoff=60)
    assert graph.run_sync(journal, {}).status == "cancelled"


@pytest.mark.parametrize(
    ("key_of", "charged"),
    [
        (lambda ctx, cents: ctx.idempotency_key, [100, 200]),
        (lambda ctx, cents: f"{ctx.idempotency_key}-{cents}", [100, 200]),
        (lambda ctx, cents: f"pay-{ctx.idempotency_key}", [100]),
        (lambda ctx, cents: (ctx.idempotency_key,), [100]),
    ],
)
def test_two_steps_cannot_share_the_key_of_their_node_unnoticed(journal, key_of, charged):
    by_key = {}

    def pay(state, ctx):
        for cents in (100, 200):
            ctx.step("charge", lambda key, n: by_key.setdefault(key, n), key_of(ctx, cents), cents)

    run = chain(pay).run_sync(journal, {})
    assert list(by_key.values()) == charged
    assert ("same idempotency key" in str(run.error)) == (len(charged) == 1)
