"""What becomes of a recorded run whose process has died, and of the tool that it had in flight."""

import sqlite3
from contextlib import closing

import anyio
import pytest
from msgspec.structs import replace

import eventstore as es
from eventstore.adapters.frameworks import leases
from eventstore.adapters.frameworks.recorder import RECORDED, FrameworkRecorder
from eventstore.adapters.frameworks.recording import Recording
from eventstore.adapters.frameworks.tracking import (
    CallInDoubt,
    FrameworkCall,
    OutgoingRequest,
    Resumption,
    RunStopped,
)
from eventstore.entities import reading
from eventstore.execution.executor import block
from eventstore.harness.testing import ScriptedModel, call
from eventstore.runs.claims import claim
from eventstore.runs.fold import RUN
from eventstore.runs.ownership import Owner
from eventstore.values.messages import ModelInfo, Setup

REQUEST = OutgoingRequest(Setup(ModelInfo("openai", "gpt-4o")), [es.Prompt("Hi")])


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(leases, "SECONDS_BETWEEN_LOOKS", 0)


async def look(journal, hours):
    """Look for the dead, so many hours from now by the store's clock."""

    class Later:
        def __getattr__(self, name):
            return getattr(journal.core.store, name)

        async def now(self):
            return await journal.core.store.now() + round(hours * 3600 * 10**6)

    await leases.end_abandoned(replace(journal.core, store=Later()))


def recording(journal, input="Hi", resumes=False, **options):
    resumption = Resumption(lambda awaited: {}) if resumes else None
    invocation = FrameworkCall("refunds", input, "t", resumption=resumption)
    return Recording(FrameworkRecorder(journal, "any", options), invocation)


def crashed_in_a_tool(journal):
    """Its recording is left as it is, which is all that the journal knows of a crash."""
    dead = recording(journal)
    block(dead.begin_tool("c1", "pay", {"order": 7}))
    leases.drop(dead)
    return dead


def test_a_run_whose_lease_ran_out_long_enough_ago_is_failed_and_charged(journal):
    journal.budgets.open("team", es.Budget(usd="1"))
    dead = recording(journal, budgets=["team"])
    below = dead.below(FrameworkCall("guard", "Hi"), None)
    block(below.begin_model(REQUEST))
    block(look(journal, 0.04))
    assert journal.budgets.get("team").holds
    block(look(journal, 0.06))
    child, run = journal.runs.list()
    team = journal.budgets.get("team")
    assert (child.error.kind, run.error.kind, team.holds) == ("abandoned", "abandoned", {})
    assert run.cost == child.cost == team.spent.usd > 0
    for refused in (journal.runs.retry, lambda id: journal.runs.fork(id, turn=0)):
        with pytest.raises(es.Refused, match="another framework"):
            refused(run.id)
    with pytest.raises(RunStopped):
        block(dead.begin_tool("", "pay", {}))
    assert journal.verify().ok
    assert journal.rebuild().changed == 0


@pytest.mark.anyio
@pytest.mark.parametrize("driver", ["sqlite", "psycopg", "asyncpg"])
async def test_a_silent_runs_lease_is_renewed(request, sqlite_url, driver, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.03)
    monkeypatch.setattr(leases, "_renewer", leases._Renewer())
    url = sqlite_url if driver == "sqlite" else request.getfixturevalue("postgres_url")
    if driver == "asyncpg":
        url = "postgresql+asyncpg://" + url.partition("://")[2]
    async with await es.aconnect(url) as whole:
        journal = whole.scoped(tenant="acme")
        silent = recording(journal)
        await silent.whole(silent.start())

        async def due():
            return (await silent.acall(reading.load(journal.core, RUN, silent.run.id))).due

        first = await due()
        with anyio.fail_after(30):
            while await due() == first:
                await anyio.sleep(0.01)
        await silent.whole(silent.end("Done."))
        assert (await journal.runs.get(silent.run.id)).output == "Done."
        assert (await journal.verify()).ok


def test_a_run_on_a_borrowed_connection_has_no_lease_to_lose(tmp_path):
    es.connect(tmp_path / "j.db").close()
    with closing(sqlite3.connect(tmp_path / "j.db")) as connection:
        journal = es.connect(connection)
        block((silent := recording(journal)).start())
        block(look(journal, 2))
        assert journal.runs.get(silent.run.id).status == "running"


def test_workers_leave_a_dead_run_alone_and_the_look_leaves_theirs(monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", -1)
    monkeypatch.setattr(leases, "keep", lambda *_: None)
    journal = es.connect(":memory:")
    block((dead := recording(journal)).start())
    assert block(claim(journal.core, ("refunds",), lambda run: Owner("w", 30), 10, (), print)) == []

    @es.tool(read_only=True)
    def wait() -> str:
        """Another framework's run looks for the dead while this run of our own is at work."""
        block(look(journal, 1))
        return "Waited."

    ours = es.Agent("refunds", model=ScriptedModel([call("wait"), "Done."]), tools=[wait])
    with pytest.raises(es.Refused, match="another framework"):
        ours.resume_sync(journal, dead.run.id)
    assert ours.run_sync(journal, "Go", labels=RECORDED).output == "Done."
    assert journal.runs.get(dead.run.id).error.kind == "abandoned"


@pytest.mark.parametrize("is_noticed", [False, True])
@pytest.mark.parametrize("resumes", [False, True])
@pytest.mark.parametrize(
    ("answer", "given"),
    [(es.Approve(), None), (es.Deny("No."), ("No.", True)), (es.Result(5), (5, False))],
)
def test_a_tool_in_flight_is_not_made_again_unasked(is_noticed, resumes, answer, given):
    """The framework goes on from its state, or is given the prompt again and makes a new call."""
    journal = es.connect(":memory:")
    crashed_in_a_tool(journal)
    block(look(journal, is_noticed))
    for _ in range(2):
        again = recording(journal, resumes=resumes)
        with pytest.raises(CallInDoubt) as raised:
            block(again.begin_tool("c1" if resumes else "c2", "pay", {"order": 7}))
        block(again.end(error=raised.value))
    [run] = journal.runs.list(status="paused")
    assert [one.id for one in run.pending] == [raised.value.pending.id]
    journal.runs.answer(run.id, run.pending[0].id, answer)

    last = recording(journal, resumes=resumes)
    assert block(last.begin_tool("c1" if resumes else "c3", "pay", {"order": 7})).given == given
    assert block(last.begin_tool("c4", "pay", {"order": 7})).given is None
    assert last.run.id == run.id


def test_another_call_and_a_repeatable_one_go_ahead_after_a_crash():
    journal = es.connect(":memory:")
    dead = crashed_in_a_tool(journal)
    again = recording(journal, resumes=True, repeatable=["p*"])
    assert block(again.begin_tool("c1", "pay", {"order": 7})).given is None
    assert block(recording(journal).begin_tool("c2", "pay", {"order": 8})).given is None
    with pytest.raises(RunStopped):
        block(dead.begin_tool("c3", "pay", {}))


def test_a_finished_call_is_answered_from_the_record_after_a_crash():
    journal = es.connect(":memory:")
    dead = recording(journal)
    block(dead.tool_ended(block(dead.begin_tool("c1", "pay", {})), {"paid": (1, 2)}, "Paid."))
    turn = block(recording(journal, resumes=True).begin_tool("c1", "pay", {}))
    assert turn.given.get() == {"paid": (1, 2)}
    assert journal.runs.list()[0].tool_calls == 1


def test_a_call_that_a_run_of_format_1_left_waiting_is_not_told_as_cut_short():
    @es.tool(payment=True)
    def pay() -> str:
        """The next run of the thread makes this call, as one that the framework resumes."""
        raise AssertionError

    journal = es.connect(":memory:")
    old = es.Agent("refunds", model=ScriptedModel([call("pay")]), tools=[pay])
    old.run_sync(journal, "Pay.", run_id="old", thread_id="t", labels=RECORDED)
    journal.runs.kill("old")
    new = recording(journal, input=None, resumes=True)
    block(new.tool_ended(block(new.begin_tool("c1", "pay", {})), "Paid.", "Paid."))
    assert [one.text for one in journal.threads.messages("t")] == ["Pay.", "", "Paid."]


@pytest.mark.parametrize("dropped", ["tool_arguments", "tool_results"])
def test_a_finished_call_that_is_not_whole_on_record_is_asked_about_and_not_given(dropped):
    journal = es.connect(":memory:", redaction=es.Redaction(**{dropped: "drop"}))
    dead = recording(journal)
    block(dead.tool_ended(block(dead.begin_tool("c1", "pay", {"order": 7})), "Paid 7.", "Paid 7."))
    leases.drop(dead)
    with pytest.raises(CallInDoubt):
        block(recording(journal).begin_tool("c2", "pay", {"order": 7}))
