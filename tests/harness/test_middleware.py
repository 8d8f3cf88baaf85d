"""The outcomes of middleware, and their precedence."""

import anyio
import pytest

import eventstore as es
from eventstore.harness.testing import ScriptedModel, call

from ..samples import lookup
from .helpers import assert_sound, counted, echo, events, scripted

SCRIPT = [call("refund", order=7), echo, "second try"]
SPARE = ScriptedModel(["spare", "spare"], name="spare")


def on(hook, outcome, name="Hook", seen=None, replayable=True):
    """Middleware that gives an outcome on the first attempt of the first call."""

    async def decide(self, call, *result):
        if seen is not None:
            seen.append((name, *[one.result for one in result]))
        first = call.id.startswith("m1") and call.attempt == 1
        return outcome if first and getattr(call, "name", "refund") == "refund" else None

    return type(name, (es.Middleware,), {hook: decide, "replayable": replayable})()


@pytest.mark.parametrize("replayable", [True, False])
@pytest.mark.parametrize(
    ("hook", "outcome", "output", "made"),
    [
        ("before_model", es.Continue(), "refund 7", [7]),
        ("before_model", es.Replace("cached"), "cached", []),
        ("before_model", es.Replace(es.Reply((call("refund", order=9),))), "refund 9", [9]),
        ("before_model", es.Fallback(SPARE), "spare", []),
        ("before_model", es.Stop({"early": 1}), {"early": 1}, []),
        ("after_model", es.Replace("edited"), "edited", []),
        ("after_model", es.Retry(), "?", []),
        ("after_model", es.Fallback(SPARE), "spare", []),
        ("after_model", es.Goto("review", "why"), "why", []),
        ("before_tool", es.Replace({"a": 1}), '{"a": 1}', []),
        ("before_tool", es.Fallback("lookup", {"sku": "B"}), "B costs 4", []),
        ("before_tool", es.Stop("no"), "no", []),
        ("after_tool", es.Replace("edited"), "edited", [7]),
        ("after_tool", es.Retry(), "refund 7", [7, 7]),
        ("after_tool", es.Fallback(lookup, {"sku": "B"}), "B costs 4", [7]),
        ("after_tool", es.Stop("enough"), "enough", [7]),
    ],
)
def test_each_outcome_is_recorded_and_replays(memory, hook, outcome, output, made, replayable):
    refund, calls = counted(idempotent=True)
    agent = scripted(
        SCRIPT, [refund, lookup], middleware=[on(hook, outcome, replayable=replayable)]
    )
    run = agent.run_sync(memory, "?")
    assert (run.output, calls) == (output, made)
    assert run.goto == getattr(outcome, "node", None)
    assert_sound(agent, memory, run.id)
    without = scripted(SCRIPT, [refund, lookup]).replay_sync(memory, run.id)
    assert without.ok == isinstance(outcome, es.Continue)


@pytest.mark.parametrize("replayable", [True, False])
@pytest.mark.parametrize(
    ("hook", "answer", "output"),
    [
        ("before_model", es.Approve(), "refund 7"),
        ("before_model", es.Result("mine"), "mine"),
        ("before_model", es.Deny(), None),
        ("after_model", es.Approve(), "refund 7"),
        ("after_model", es.Result("mine"), "mine"),
        ("after_model", es.Deny("Rude."), "? | Your last reply was rejected in review. Rude."),
        ("before_tool", es.Approve(), "refund 7"),
        ("before_tool", es.Result("mine"), "mine"),
        ("before_tool", es.Deny(), "The call was denied."),
        ("after_tool", es.Approve(), "refund 7"),
        ("after_tool", es.Result("mine"), "mine"),
        ("after_tool", es.Deny("Private."), "The result was withheld. Private."),
    ],
)
def test_a_pause_is_answered_after_a_restart(memory, hook, answer, output, replayable):
    refund, calls = counted(external_service=True)
    pause = on(hook, es.Pause("Look.", {"risk": 9}), replayable=replayable)
    agent = scripted(SCRIPT, [refund], middleware=[pause])
    [pending] = agent.run_sync(memory, "?", run_id="r").pending
    assert (pending.reason, pending.payload, len(calls)) == (
        "Look.",
        {"risk": 9},
        hook == "after_tool",
    )
    memory.runs.answer("r", pending.id, answer)
    run = agent.resume_sync(memory, "r")
    assert (run.result, run.status) == (output, "completed" if output else "failed")
    assert len(calls) <= 1
    assert_sound(agent, memory, "r")


def test_a_deferred_call_waits_for_its_task(journal):
    refund, calls = counted(idempotent=True)
    agent = scripted(SCRIPT, [refund], middleware=[on("before_tool", es.Defer("refunds"))])
    [pending] = agent.run_sync(journal, "?", run_id="r").pending
    with pytest.raises(es.Refused, match="takes no answer"):
        journal.runs.answer("r", pending.id, es.Approve())
    assert agent.resume_sync(journal, "r").status == "paused"
    claim = journal.tasks.claim("w", ["refunds"])
    assert (claim.task.input, claim.task.root_id, len(journal.tasks.list())) == (
        {"order": 7},
        "r",
        1,
    )
    journal.tasks.complete(claim, "by a worker")
    assert (agent.resume_sync(journal, "r").output, calls) == ("by a worker", [])
    assert_sound(agent, journal, "r")


@pytest.mark.parametrize("replayable", [True, False])
@pytest.mark.parametrize("inner", [None, es.Retry(), es.Defer("again")])
def test_the_result_of_a_task_goes_through_the_after_hooks(memory, inner, replayable):
    stack = [
        on("after_tool", es.Replace("[censored]"), "Censor", replayable=replayable),
        on("after_tool", inner, "Inner"),
        on("before_tool", es.Defer("refunds")),
    ]
    agent = scripted(SCRIPT, [counted(idempotent=True)[0]], middleware=stack)
    agent.start_sync(memory, "?", run_id="r")
    es.Worker(memory, [agent], tasks={"refunds": lambda task: "salary"}).serve_sync(until_idle=True)
    assert memory.runs.get("r").output == "[censored]"
    assert_sound(agent, memory, "r")


def test_precedence(memory):
    refund, _ = counted(idempotent=True)

    def run(hook, *outcomes):
        seen = []
        stack = [
            on(hook, outcome, name, seen) for name, outcome in zip("ABC", outcomes, strict=True)
        ]
        return scripted(SCRIPT, [refund], middleware=stack).run_sync(memory, "?").output, seen

    assert run("before_tool", None, es.Replace("b"), es.Stop("c")) == ("b", [("A",), ("B",)])
    assert run("after_tool", es.Replace("a"), None, es.Replace("c")) == (
        "a",
        [("C", "refund 7"), ("B", "c"), ("A", "c")],
    )
    assert run("after_tool", es.Replace("a"), es.Stop("b"), None)[0] == "b"


def test_a_repair_cannot_get_past_approval(memory):
    class Repairs(es.Middleware):
        def before_tool(self, call):
            return None if call.tool else es.Fallback(call.name.lower())

    refund, calls = counted(payment=True)
    agent = scripted([call("REFUND", order=7)], [refund], middleware=[Repairs()])
    assert (agent.run_sync(memory, "?").pending[0].tool, calls) == ("refund", [])


def test_a_hook_that_raises_fails_the_run_but_loses_no_result(memory):
    class Broken(es.Middleware):
        def after_tool(self, call, result):
            raise KeyError("oops")

    refund, _ = counted(idempotent=True)
    run = scripted(SCRIPT, [refund], middleware=[Broken()]).run_sync(memory, "?")
    assert (run.error.message, events(memory, run.id, "tool.returned")[0].result) == (
        "KeyError: 'oops'",
        "refund 7",
    )
    misplaced = scripted(SCRIPT, [refund], middleware=[on("before_tool", es.Retry())])
    assert "Hook.before_tool gave Retry" in misplaced.run_sync(memory, "?").error.message


@pytest.mark.parametrize("outcome", [es.Retry(), es.Fallback("refund")])
@pytest.mark.parametrize("effect", ["payment", "external_service"])
def test_middleware_cannot_repeat_an_unsafe_tool_unasked(memory, effect, outcome):
    refund, calls = counted(**{effect: True})
    agent = scripted(SCRIPT, [refund], middleware=[on("after_tool", outcome)])
    run = agent.run_sync(memory, "?", run_id="r")
    for made in [[], [7]] if effect == "payment" else [[7]]:
        assert (run.status, calls) == ("paused", made)
        memory.runs.answer("r", run.pending[0].id, es.Approve())
        run = agent.resume_sync(memory, "r")
    assert (run.output, calls) == ("refund 7", [7, 7])
    assert_sound(agent, memory, "r")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda _: on("before_tool_call", None), "no hook. They are before_model"),
        (lambda _: scripted([], middleware=[es.Retries]), r"\[es.Retries\(\)\]"),
        (lambda _: scripted([], deny_tools=[lookup]), "takes names"),
        (lambda _: scripted([]).run_sync("runs.db", "?"), "Expected a journal, not a str"),
        (lambda memory: scripted([]).run_sync(memory, "?", run_class="bg"), "'background'"),
        (lambda memory: es.Worker(memory, tasks=[print]), "maps each kind"),
    ],
)
def test_mistakes_of_set_up_are_refused_at_once(memory, mistake, cause):
    with pytest.raises(es.Error, match=cause):
        mistake(memory)
    assert memory.runs.list() == []


def test_of_two_parallel_stops_the_first_call_wins(memory):
    @es.tool(read_only=True)
    async def wait(seconds: float):
        await anyio.sleep(seconds)
        return seconds

    class Stops(es.Middleware):
        def after_tool(self, call, result):
            return es.Stop(result.result)

    calls = [call("wait", seconds=0.05), call("wait", seconds=0)]
    agent = scripted([calls], [wait], middleware=[Stops()])
    assert agent.run_sync(memory, "?", run_id="r").output == "0.05"
    assert_sound(agent, memory, "r")
