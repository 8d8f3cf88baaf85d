"""Approvals, answers, resuming, and who owns a run."""

import anyio
import pytest
from sqlalchemy.orm import Session

import eventstore as es
from eventstore.harness.testing import call

from ..samples import lookup
from .helpers import assert_sound, counted, crashed, echo, events, failures, scripted, until

REFUND = [call("refund", order=7), echo]


@pytest.mark.parametrize(
    ("answer", "output", "made"),
    [
        (es.Approve(), "refund 7", [7]),
        (es.Deny("Too late."), "The call was denied. Too late.", []),
        (es.Result({"by": "hand"}), '{"by": "hand"}', []),
    ],
)
def test_a_payment_waits_for_its_answer(journal, answer, output, made):
    refund, calls = counted(payment=True)
    agent = scripted(REFUND, [refund])
    run = agent.run_sync(journal, "?", run_id="r")
    [pending] = run.pending
    assert (run.status, run.phase, run.owner, calls) == ("paused", "waiting", None, [])
    assert (pending.kind, pending.tool, pending.arguments) == ("approval", "refund", {"order": 7})
    assert agent.resume_sync(journal, "r") == run == journal.runs.get("r")
    with pytest.raises(es.RunNotCompleted, match="paused: refund needs approval"):
        _ = run.output

    assert journal.scoped(actor="ann").runs.answer("r", pending.id, answer).status == "queued"
    what = {es.Approve: "approved", es.Deny: "denied", es.Result: "given a result"}[type(answer)]
    with pytest.raises(es.Conflict, match=f"of run 'r' was {what} by ann at 2"):
        journal.runs.answer("r", pending.id, es.Approve())
    with pytest.raises(es.NotFound, match="waits for nothing"):
        journal.runs.answer("r", "typo", es.Approve())
    assert (
        agent.resume_sync(journal, "r").output == agent.resume_sync(journal, "r").output == output
    )
    assert (calls, events(journal, "r", "run.answered")[0].by) == (made, "ann")
    assert_sound(agent, journal, "r")


def test_each_answer_advances_only_its_own_call(memory):
    refund, calls = counted(destructive=True)
    same = call("refund", order=7)
    agent = scripted([[same, call("lookup", sku="A"), same, same], echo], [refund, lookup])
    first, second, third = agent.run_sync(memory, "?", run_id="r").pending
    memory.runs.answer("r", second.id, es.Approve())
    assert (agent.resume_sync(memory, "r").pending, calls) == ((first, third), [7])
    for one in (third, first):
        memory.runs.answer("r", one.id, es.Deny())
    denied = "The call was denied."
    assert agent.resume_sync(memory, "r").output == f"{denied} | A costs 4 | refund 7 | {denied}"
    assert_sound(agent, memory, "r")


def test_starting_and_answering_share_the_applications_transaction(engine):
    journal, (refund, _) = es.connect(engine), counted(payment=True)
    agent = scripted(REFUND, [refund])
    with Session(engine) as session:
        agent.start_sync(journal.within(session), "?", run_id="lost")
        session.rollback()
        assert agent.start_sync(journal.within(session), "?", run_id="r").status == "queued"
        session.commit()
        [pending] = agent.resume_sync(journal, "r").pending
        journal.within(session).runs.answer("r", pending.id, es.Approve())
    assert [(run.id, run.pending) for run in journal.runs.list()] == [("r", (pending,))]


def test_an_approval_binds_to_the_exact_arguments(memory):
    class Rounds(es.Middleware):
        def before_tool(self, call):
            return es.Fallback("refund", {"order": 8}) if "7" in call.arguments else None

    refund, calls = counted(payment=True)
    [first] = scripted(REFUND, [refund]).run_sync(memory, "?", run_id="r").pending
    memory.runs.answer("r", first.id, es.Approve())
    [second] = scripted(REFUND, [refund], middleware=[Rounds()]).resume_sync(memory, "r").pending
    assert (second.arguments, second.id != first.id, calls) == ({"order": 8}, True, [])


def test_what_no_longer_fits_pauses_the_run(memory):
    refund, calls = counted(payment=True)
    [approval] = scripted(REFUND, [refund]).run_sync(memory, "?", run_id="r").pending
    memory.runs.answer("r", approval.id, es.Approve())
    [mismatch] = scripted(REFUND, []).resume_sync(memory, "r").pending
    assert (mismatch.kind, "no tool 'refund'" in mismatch.reason) == ("mismatch", True)
    memory.runs.answer("r", mismatch.id, es.Approve())
    mended = scripted(REFUND, [refund], instructions="New rules.")
    assert (mended.resume_sync(memory, "r").output, calls) == ("refund 7", [7])
    setups = events(memory, "r", "run.setup_changed")
    assert [one.setup.instructions for one in setups] == ["", "New rules."]


@pytest.mark.parametrize("after", ["model.requested", "tool.started", "tool.returned"])
def test_a_repeatable_tool_resumes_to_the_same_result(memory, after):
    refund, calls = counted(idempotent=True)
    agent = scripted(REFUND, [refund])
    copy = crashed(memory, agent.run_sync(memory, "?").id, after)
    calls.clear()
    run = agent.resume_sync(memory, copy)
    assert (run.output, run.tool_calls) == ("refund 7", 1)
    assert calls == ([] if after == "tool.returned" else [7])
    void = [one.error.kind for one in events(memory, copy, "model.failed")]
    assert void == ["interrupted"] * (after == "model.requested")
    assert_sound(agent, memory, copy)


@pytest.mark.parametrize(("answer", "made"), [(es.Approve(), [7]), (es.Result("refund 7"), [])])
def test_an_unsafe_tool_that_was_in_flight_pauses(memory, answer, made):
    refund, calls = counted(external_service=True)
    agent = scripted(REFUND, [refund])
    copy = crashed(memory, agent.run_sync(memory, "?").id, "tool.started")
    calls.clear()
    [pending] = agent.resume_sync(memory, copy).pending
    assert (pending.kind, calls) == ("uncertain", [])
    memory.runs.answer(copy, pending.id, answer)
    assert (agent.resume_sync(memory, copy).output, calls) == ("refund 7", made)
    assert_sound(agent, memory, copy)


def test_a_fork_runs_only_what_is_left_and_leaves_the_original(journal):
    step, calls = counted("step", idempotent=True)
    agent = scripted([*(call("step", order=n) for n in (1, 2, 3, 4)), "Done."], [step])
    original = agent.run_sync(journal, "?", run_id="r")
    fork = journal.runs.fork("r", turn=2)
    calls.clear()
    done = agent.resume_sync(journal, fork.id)
    assert (done.output, done.forked_from, calls) == ("Done.", "r", [3, 4])
    assert done.usage.output_tokens < original.usage.output_tokens
    assert journal.runs.get("r") == original
    with pytest.raises(es.InvalidValue, match="no turn 9"):
        journal.runs.fork("r", turn=9)


@pytest.mark.anyio
async def test_an_owner_that_was_taken_over_cannot_commit(journal):
    keys, release = [], anyio.Event()

    @es.tool(idempotent=True)
    async def slow(ctx: es.ToolContext):
        keys.append(ctx.idempotency_key)
        if len(keys) == 1:
            await release.wait()
            return "stale"
        return "fresh"

    agent = scripted([call("slow"), echo], [slow])

    async def old_owner():
        with pytest.raises(es.OwnershipLost):
            await agent.run(journal, "?", run_id="r")

    @es.tool(name="slow", idempotent=True)
    async def overtaking(ctx: es.ToolContext):
        release.set()
        await anyio.sleep(0.2)
        return await slow(ctx)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(old_owner)
        await until(lambda: keys)
        new = scripted([call("slow"), echo], [overtaking])
        run = await new.resume(journal, "r", takeover=True)
    assert (run.output, run.fence, keys[0]) == ("fresh", 2, keys[1])
    assert [one.result for one in events(journal, "r", "tool.returned")] == ["fresh"]


@pytest.mark.anyio
async def test_a_living_owner_keeps_its_lease_and_resume_waits_for_it(journal):
    @es.tool(external_service=True)
    async def slow():
        await anyio.sleep(2.5)

    agent = scripted([call("slow"), "Done."], [slow], lease=1)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(lambda: agent.run(journal, "?", run_id="r"))
        await until(journal.runs.list)
        run = await agent.resume(journal, "r")
    assert (run.output, run.fence, failures(journal, "r")) == ("Done.", 1, [])


def test_another_agents_run_is_refused(memory):
    scripted([]).start_sync(memory, "?", run_id="r")
    with pytest.raises(es.UsageError, match="belongs to 'shop'"):
        scripted([], name="other").resume_sync(memory, "r")
