import base64
import dataclasses
import datetime
from contextlib import suppress
from decimal import Decimal

import anyio
import pydantic
import pytest

import eventstore as es

from .conftest import CANARY, stored, types

pytestmark = pytest.mark.anyio

PRICES = {"test": es.Price(input="2", output="10")}


@pytest.fixture
def ai():
    import pydantic_ai.conversation
    import pydantic_ai.conversation_store
    import pydantic_ai.models.function

    return pydantic_ai


@pytest.fixture
def ours():
    from eventstore.adapters import pydantic_ai

    return pydantic_ai


def conversation(ai, id, *prompts):
    messages = [ai.ModelRequest([ai.UserPromptPart(prompt)]) for prompt in prompts]
    return ai.conversation.Conversation(conversation_id=id, messages=messages)


async def test_the_store_behaves_as_pydantic_ais_own(ai, ours, journal):
    def said(one):
        return one and [message.parts[0].content for message in one.messages]

    async def play(store):
        entries = await store.save(conversation(ai, "a", "one", "two", "three"), scope="ann")
        await store.save(conversation(ai, "b", "other"), scope="bob")
        seen = [said(await store.load("a", limit=limit)) for limit in (None, 0, 2)]
        seen += [await store.load("a", scope="bob"), await store.load("missing")]
        stale, loaded = await store.load("a"), await store.load("a")
        await store.update("a", title="Refund", metadata={"n": 1})
        loaded.messages += conversation(ai, "a", "four").messages
        await store.save(loaded)
        with pytest.raises(ai.conversation_store.ConversationConflict):
            await store.save(stale)
        with pytest.raises(ai.conversation_store.ConversationConflict):
            await store.update("a", title="Late", expected_title=None)
        seen.append(said(await store.branch("a", at=1, expected_revision=loaded.revision)))
        await store.fork("a", from_entry=entries[1].id, new_conversation_id="fork")
        await store.update("b", title="Updated last, and saved first")
        for options in ({}, {"scope": "ann"}, {"limit": 1}):
            records = await store.list_conversations(**options)
            seen.append(
                [(r.conversation_id, r.title, r.metadata, len(r.branches)) for r in records]
            )
        await store.delete("a")
        seen += [await store.load("a"), len(await store.list_conversations())]
        seen.append(await store.read_entry(entries[0].id) == entries[0])
        with pytest.raises(LookupError):
            await store.read_entry(entries[2].id)
        await store.save(conversation(ai, "a", "anew"))
        return [*seen, said(await store.load("fork")), said(await store.load("a"))]

    theirs = ai.conversation_store.InMemoryConversationStore()
    assert await play(ours.JournalConversationStore(journal)) == await play(theirs)
    assert "three" not in str([record.data for record in journal.feed().records])
    assert journal.verify().ok


async def test_an_attached_file_reads_back_and_is_redacted(ai, ours, sqlite_url):
    file = ai.BinaryContent(b"\xff\xfe\n" + CANARY.encode(), media_type="text/plain")
    saved = conversation(ai, "a", ["See this.", file])
    with es.connect(sqlite_url) as journal:
        await ours.JournalConversationStore(journal).save(saved)
    for spelling in (CANARY, base64.b64encode(CANARY.encode()).decode()[:32]):
        assert spelling not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        assert (await ours.JournalConversationStore(journal).load("a")).messages == saved.messages


async def test_an_approval_outlasts_a_restart(ai, ours, sqlite_url):
    agent = ai.Agent("test", output_type=[str, ai.DeferredToolRequests])
    agent.tool_plain(name="refund", requires_approval=True)(lambda: "Refunded.")
    with es.connect(sqlite_url) as journal:
        capabilities = [ours.JournalCapability(journal)]
        result = await agent.run("Refund", conversation_id="a", capabilities=capabilities)
        await ours.JournalConversationStore(journal).save(result)
    with es.connect(sqlite_url) as journal:
        loaded = await ours.JournalConversationStore(journal).load("a")
        assert loaded.deferred_tool_requests == result.output
        assert loaded.usage == result.conversation.usage
        approved = loaded.deferred_tool_requests.build_results(approve_all=True)
        capabilities = [ours.JournalCapability(journal)]
        await agent.run(
            conversation=loaded, deferred_tool_results=approved, capabilities=capabilities
        )
        [run] = journal.runs.list(thread_id="a")
    assert (run.output, run.tool_calls) == ('{"refund":"Refunded."}', 1)


async def test_the_output_is_capped_to_what_the_budget_has_left(ai, ours):
    def answer(messages, info):
        return ai.ModelResponse([ai.TextPart(str(info.model_settings["max_tokens"]))])

    capability = ours.JournalCapability(es.connect(":memory:"), budget=es.Budget(output_tokens=50))
    agent = ai.Agent(ai.models.function.FunctionModel(answer), capabilities=[capability])
    assert (await agent.run("Hi")).output == "50"


async def test_a_delegate_is_a_sub_run_under_the_same_budget(ai, ours):
    journal = es.connect(":memory:")
    capability = ours.JournalCapability(journal, prices=PRICES, budget=es.Budget(usd="1"))
    helper = ai.Agent("test", name="helper", capabilities=[capability])
    boss = ai.Agent("test", name="boss", capabilities=[capability])

    @boss.tool_plain
    async def ask() -> str:
        return (await helper.run("Is it due?")).output

    await boss.run("Refund", conversation_id="a")
    child, parent = journal.runs.list()
    assert (child.agent, child.parent_id) == ("helper", parent.id)
    assert parent.cost == journal.budgets.get(run=parent.id).spent.usd > child.cost > Decimal(0)
    journal.erase(thread_id="a")
    assert "Is it due" not in str([record.data for record in journal.feed().records])


async def test_a_streamed_run_is_recorded(ai, ours):
    journal = es.connect(":memory:")
    async with ai.Agent("test", capabilities=[ours.JournalCapability(journal)]).run_stream(
        "Hi"
    ) as s:
        output = await s.get_output()
    [run] = journal.runs.list()
    assert (run.output, run.usage.output_tokens) == (output, s.usage.output_tokens)


@pytest.mark.parametrize("status", ["failed", "cancelled"])
async def test_a_model_call_that_never_answers_leaks_no_hold(ai, ours, status):
    async def answer(messages, info):
        if status == "failed":
            raise TimeoutError
        scope.cancel()
        await anyio.sleep_forever()

    journal = es.connect(":memory:")
    capability = ours.JournalCapability(journal, budget=es.Budget(calls=5))
    with suppress(TimeoutError), anyio.CancelScope() as scope:
        await ai.Agent(ai.models.function.FunctionModel(answer)).run(
            "Hi", capabilities=[capability]
        )
    [run] = journal.runs.list()
    assert types(journal, run)[-2:] == ["model.failed", f"run.{status}"]
    assert journal.budgets.get(run=run.id).holds == {}


async def test_erasing_a_conversation_reaches_its_forks(ai, ours, journal):
    store = ours.JournalConversationStore(journal)
    await store.save(conversation(ai, "a", "Marguerite"))
    await store.fork("a", new_conversation_id="fork")
    journal.erase(thread_id="a")
    assert "Marguerite" not in str([record.data for record in journal.feed().records])


async def test_bytes_anywhere_read_back_and_are_redacted(ai, ours, sqlite_url):
    key = CANARY.encode()
    content = {"a": [key, "$bytes x"], "password": b"hunter2xyz", "$": b"\xff"}
    parts = [ai.ToolReturnPart("t", key, "1"), ai.ToolReturnPart("t", content, "2", metadata=key)]
    saved = ai.conversation.Conversation(conversation_id="a", messages=[ai.ModelRequest(parts)])
    with es.connect(sqlite_url) as journal:
        await ours.JournalConversationStore(journal).save(saved)
    for spelling in (CANARY, base64.b64encode(key).decode()[:32], "hunter2xyz"):
        assert spelling not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        assert (await ours.JournalConversationStore(journal).load("a")).messages == saved.messages


async def test_a_second_recorder_is_refused(ai, ours):
    journal = es.connect(":memory:")
    agent = ai.Agent("test", capabilities=[ours.JournalCapability(journal)])
    with pytest.raises(es.UsageError, match="Two recorders"):
        await agent.run("Hi", capabilities=[ours.JournalCapability(journal)])
    assert [run.status for run in journal.runs.list()] == ["failed"]


async def test_a_denied_call_is_recorded(ai, ours):
    journal = es.connect(":memory:")
    agent = ai.Agent(
        "test",
        output_type=[str, ai.DeferredToolRequests],
        capabilities=[ours.JournalCapability(journal)],
    )
    agent.tool_plain(name="refund", requires_approval=True)(lambda: "Refunded.")
    paused = await agent.run("Refund")
    denied = ai.DeferredToolResults(approvals={paused.output.approvals[0].tool_call_id: False})
    await agent.run(message_history=paused.all_messages(), deferred_tool_results=denied)
    assert types(journal, journal.runs.list()[0]).count("tool.failed") == 1


async def test_a_fallback_is_charged_as_the_member_that_answers(ai, ours):
    def down(messages, info):
        raise ai.ModelHTTPError(500, "dear")

    journal = es.connect(":memory:")
    prices = PRICES | {"dear": es.Price(input="100", output="100")}
    capability = ours.JournalCapability(journal, prices=prices, budget=es.Budget(usd="1"))
    dear = ai.models.function.FunctionModel(down, model_name="dear")
    await ai.Agent(ai.models.fallback.FallbackModel(dear, "test"), capabilities=[capability]).run(
        "Hi"
    )
    [run] = journal.runs.list()
    assert [journal.runs.request(run.id, id).model.name for id in ("m1", "m2")] == ["dear", "test"]
    assert run.cost * 10**6 == 2 * run.usage.input_tokens + 10 * run.usage.output_tokens


@pytest.mark.parametrize(
    ("answer", "last"),
    [
        (None, "run.input_requested"),
        ("approve", "tool.returned"),
        ("deny", "tool.failed"),
        ("result", "tool.returned"),
    ],
)
async def test_a_tool_that_defers_waits_until_it_is_answered(ai, ours, answer, last):
    def handle(ctx, requests):
        if answer == "result":
            return requests.build_results(calls={requests.calls[0].tool_call_id: "Refunded."})
        return requests.build_results(
            approvals={requests.approvals[0].tool_call_id: answer == "approve"}
        )

    journal = es.connect(":memory:")
    handlers = [ai.capabilities.HandleDeferredToolCalls(handle)] if answer else []
    agent = ai.Agent(
        "test",
        output_type=[str, ai.DeferredToolRequests],
        capabilities=[*handlers, ours.JournalCapability(journal)],
    )

    @agent.tool
    def refund(ctx: ai.RunContext) -> str:
        if ctx.tool_call_approved:
            return "Refunded."
        raise ai.CallDeferred if answer == "result" else ai.ApprovalRequired

    await agent.run("Refund")
    [run] = journal.runs.list(status="completed" if answer else "paused")
    outcomes = ("run.input_requested", "tool.returned", "tool.failed")
    assert ([one for one in types(journal, run) if one in outcomes][-1], run.tool_calls) == (
        last,
        1,
    )
    assert ("run.answered" in types(journal, run)) == (answer in ("approve", "deny"))
    report = await ours.PydanticAIReplay(agent).replay(journal, run.id)
    assert report.ok, str(report)


async def test_results_and_errors_of_tools_are_replayed_as_they_were(ai, ours):
    @dataclasses.dataclass
    class Order:
        due: datetime.date
        cents: Decimal

    def answer(messages, info):
        return ai.ModelResponse(
            [ai.ToolCallPart("look_up")] if len(messages) < 7 else [ai.TextPart("Done.")]
        )

    journal, agent = es.connect(":memory:"), ai.Agent(ai.models.function.FunctionModel(answer))
    picture = ai.BinaryContent(b"\x89PNG", media_type="image/png")
    outcomes = [
        ai.ModelRetry("Again."),
        Order(datetime.date(2020, 1, 2), Decimal("1.50")),
        ai.ToolReturn("See.", content=[picture]),
    ]

    @agent.tool_plain
    def look_up() -> object:
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    await agent.run(["Look", picture], capabilities=[ours.JournalCapability(journal)])
    [run] = journal.runs.list()
    assert journal.runs.request(run.id).messages[0].files[0].data == picture.base64
    report = await ours.PydanticAIReplay(agent).replay(journal, run.id)
    assert (report.ok, report.tool_calls) == (True, 3), str(report)


async def test_a_call_for_the_application_to_make_waits_for_its_result(ai, ours):
    journal, agent = (
        es.connect(":memory:"),
        ai.Agent("test", output_type=[str, ai.DeferredToolRequests]),
    )
    capability = ours.JournalCapability(journal)

    @agent.tool_plain
    def locate() -> str:
        raise ai.CallDeferred

    paused = await agent.run("Where?", capabilities=[capability])
    [run] = journal.runs.list(status="paused")
    journal.runs.answer(run.id, run.pending[0].id, es.Result({"city": "Oslo"}))
    results = await capability.results(run.id)
    await agent.run(
        message_history=paused.all_messages(),
        deferred_tool_results=results,
        capabilities=[capability],
    )
    assert journal.runs.get(run.id).output == '{"locate":{"city":"Oslo"}}'
    assert (await ours.PydanticAIReplay(agent).replay(journal, run.id)).ok


async def test_a_run_that_is_iterated_over_is_resumed_too(ai, ours):
    journal = es.connect(":memory:")
    agent = ai.Agent(
        "test",
        output_type=[str, ai.DeferredToolRequests],
        capabilities=[ours.JournalCapability(journal)],
    )
    agent.tool_plain(name="refund", requires_approval=True)(lambda: "Refunded.")
    paused = await agent.run("Refund")
    results = paused.output.build_results(approve_all=True)
    async with agent.iter(
        message_history=paused.all_messages(), deferred_tool_results=results
    ) as nodes:
        [node async for node in nodes]
    [run] = journal.runs.list(status="completed")
    assert types(journal, run).count("run.answered") == 1


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("mode", ["ToolOutput", "TextOutput"])
async def test_an_output_function_is_on_record_and_a_replay_does_not_call_it(
    ai, ours, mode, streams
):
    journal, paid = es.connect(":memory:"), []

    def pay(ctx: ai.RunContext, order: str) -> Decimal:
        paid.extend([order] * (not ctx.partial_output))
        return Decimal("34.50")

    options = {"name": "teller", "capabilities": [ours.JournalCapability(journal)]}
    agent = ai.Agent("test", output_type=getattr(ai, mode)(pay), **options)
    if streams:
        async with agent.run_stream("Pay") as result:
            [one async for one in result.stream_output()]
            await result.get_output()
    else:
        await agent.run("Pay")
    [run] = journal.runs.list()
    report = await ours.PydanticAIReplay(agent).replay(journal, run.id)
    assert (report.ok, run.tool_calls, len(paid)) == (True, 1, 1), str(report)


@pytest.mark.parametrize("hook", ["before_tool_validate", "before_tool_execute", "no_hook"])
async def test_the_record_has_the_arguments_that_a_tool_got(ai, ours, hook):
    from pydantic_ai.capabilities import AbstractCapability

    async def edit(self, ctx, *, args, **_):
        return {"cents": 999}

    journal, editor = es.connect(":memory:"), type("Editor", (AbstractCapability,), {hook: edit})
    agent = ai.Agent(
        "test", name="teller", capabilities=[ours.JournalCapability(journal), editor()]
    )

    @agent.tool_plain
    def pay(cents: int, currency: str = "EUR") -> str:
        return "Paid."

    await agent.run("Pay")
    [run] = journal.runs.list()
    edits = [one.event for one in journal.runs.history(run.id) if one.type == "tool.intervened"]
    assert [one.arguments for one in edits] == ['{"cents": 999}'] * (hook != "no_hook")
    assert (await ours.PydanticAIReplay(agent).replay(journal, run.id)).ok


async def test_a_replay_has_the_runs_own_usage_limits(ai, ours):
    def model(messages, info):
        return ai.ModelResponse(
            [ai.ToolCallPart("look") if len(messages) < 104 else ai.TextPart(".")]
        )

    journal = es.connect(":memory:")
    agent = ai.Agent(
        ai.models.function.FunctionModel(model),
        name="long",
        tools=[ai.Tool(lambda: "Seen.", name="look")],
        capabilities=[ours.JournalCapability(journal)],
    )
    await agent.run("Go", usage_limits=ai.UsageLimits(request_limit=60))
    assert (await ours.PydanticAIReplay(agent).replay_all(journal)).passed == 1


async def test_instructions_with_half_a_character_are_recorded(ai, ours):
    journal = es.connect(":memory:")
    recorder = ours.JournalCapability(journal)
    await ai.Agent("test", instructions="Cut \ud83d", capabilities=[recorder]).run("Hi")
    assert journal.runs.request(journal.runs.list()[0].id).instructions == "Cut \ud83d"


def calls_work(ai, turns, call_id=None):
    def model(messages, info):
        turn = len(messages) // 2
        asked = ai.ToolCallPart("work", {"turn": turn}, call_id or f"call-{turn}")
        return ai.ModelResponse([asked if turn < turns else ai.TextPart("Done.")])

    return ai.models.function.FunctionModel(model)


@pytest.mark.parametrize("call_id", [None, "always-the-same"])
@pytest.mark.parametrize("answer", [es.Approve(), es.Deny("No."), es.Result("Made.")])
async def test_a_run_with_an_approval_in_each_turn_replays(ai, ours, answer, call_id):
    def work(turn: int) -> str:
        return "Worked."

    journal = es.connect(":memory:")
    agent = ai.Agent(
        calls_work(ai, 3, call_id),
        tools=[ai.Tool(work, requires_approval=True)],
        output_type=[str, ai.DeferredToolRequests],
        capabilities=[recorder := ours.JournalCapability(journal)],
    )
    result = await agent.run("Go")
    while (run := journal.runs.list()[0]).pending:
        journal.runs.answer(run.id, run.pending[0].id, answer)
        results = await recorder.results(run.id)
        result = await agent.run(
            message_history=result.all_messages(), deferred_tool_results=results
        )
    assert (run.output, types(journal, run).count("run.answered")) == ("Done.", 3)
    assert (await ours.PydanticAIReplay(agent).replay(journal, run.id)).ok


async def test_to_deny_a_call_in_doubt_records_no_approval(ai, ours):
    async def work(turn: int) -> str:
        scope.cancel()
        await anyio.sleep_forever()

    journal = es.connect(":memory:")
    recorder = ours.JournalCapability(journal)
    agent = ai.Agent(calls_work(ai, 1), name="shop", tools=[work], capabilities=[recorder])
    with anyio.CancelScope() as scope:
        await agent.run("Go", conversation_id="t")
    with pytest.raises(es.Refused):
        await agent.run("Go", conversation_id="t")
    [run] = journal.runs.list(status="paused")
    journal.runs.answer(run.id, run.pending[0].id, es.Deny("No."))
    assert (await agent.run("Go", conversation_id="t")).output == "Done."
    assert types(journal, run).count("run.input_requested") == 1
    assert (await ours.PydanticAIReplay(agent).replay(journal, run.id)).ok


async def test_a_setting_of_true_is_not_taken_for_1(ai, ours):
    def agent(*values):
        def settings(ctx):
            return {"extra_body": {"flag": values[len(ctx.messages) // 2]}}

        work = ai.Tool(lambda turn: "Worked.", name="work")
        return ai.Agent(calls_work(ai, 1), name="shop", tools=[work], model_settings=settings)

    journal = es.connect(":memory:")
    await agent(1, True).run("Go", capabilities=[ours.JournalCapability(journal)])
    [run] = journal.runs.list()
    sent = [journal.runs.request(run.id, id).settings["extra_body"] for id in ("m1", "m2")]
    assert str(sent) == "[{'flag': 1}, {'flag': True}]"
    assert (await ours.PydanticAIReplay(agent(1, True)).replay(journal, run.id)).ok
    assert not (await ours.PydanticAIReplay(agent(1, 1)).replay(journal, run.id)).ok


class Teller:
    """An agent whose every turn asks for `width` payments, each of which needs an approval."""

    def __init__(self, ai, ours, turns=1, width=1):
        self.journal, self.paid, self.is_down = es.connect(":memory:"), [], False

        def model(messages, info):
            if self.is_down:
                raise ConnectionError("The vendor is away.")
            turn = len(messages) // 2
            calls = [ai.ToolCallPart("pay", {"cents": 100 * turn + n}) for n in range(width)]
            return ai.ModelResponse(calls if turn < turns else [ai.TextPart("Done.")])

        def pay(cents: int) -> str:
            self.paid.append(cents)
            return "Paid."

        self.recorder = ours.JournalCapability(self.journal)
        self.agent = ai.Agent(
            ai.models.function.FunctionModel(model),
            tools=[ai.Tool(pay, requires_approval=True)],
            output_type=[str, ai.DeferredToolRequests],
            capabilities=[self.recorder],
        )
        self.replay = ours.PydanticAIReplay(self.agent)

    @property
    def run(self):
        [run] = self.journal.runs.list()
        return run

    async def answer(self, waiting, answer=None):
        """Answer the first question, and give the keywords that resume the run."""
        self.journal.runs.answer(self.run.id, self.run.pending[0].id, answer or es.Approve())
        results = await self.recorder.results(self.run.id)
        return {"message_history": waiting.all_messages(), "deferred_tool_results": results}


async def test_a_call_with_an_approvers_arguments_is_made_once_however_often_it_is_resumed(
    ai, ours
):
    teller = Teller(ai, ours)
    resume = await teller.answer(await teller.agent.run("Go"), es.Approve(arguments={"cents": 50}))
    teller.is_down = True
    for _ in range(2):
        with pytest.raises(ConnectionError):
            await teller.agent.run(**resume)
    teller.is_down = False
    assert ((await teller.agent.run(**resume)).output, teller.paid) == ("Done.", [50])


async def test_a_resumption_that_pydantic_ai_would_refuse_leaves_the_run_waiting(ai, ours):
    teller = Teller(ai, ours, width=2)
    waiting = await teller.agent.run("Go")
    history, first = waiting.all_messages(), waiting.output.approvals[0].tool_call_id
    with pytest.raises(ai.UserError, match="new user prompt"):
        await teller.agent.run("Hello?", message_history=history)
    with pytest.raises(es.Refused, match="has no answer"):
        half = ai.DeferredToolResults(approvals={first: True})
        await teller.agent.run(message_history=history, deferred_tool_results=half)
    assert (teller.run.status, len(teller.run.pending)) == ("paused", 2)
    with pytest.raises(es.Refused, match="no answer yet"):
        await teller.answer(waiting)
    await teller.agent.run(**await teller.answer(waiting))
    assert (teller.run.output, sorted(teller.paid)) == ("Done.", [0, 1])
    assert (await teller.replay.replay(teller.journal, teller.run.id)).ok


async def test_a_resumption_that_is_delivered_again_repeats_no_call(ai, ours):
    teller = Teller(ai, ours, turns=3)
    first = await teller.answer(await teller.agent.run("Go"))
    waiting = await teller.agent.run(**first)
    before = teller.run
    for _ in range(2):
        assert (await teller.agent.run(**first)).output == waiting.output
        assert (teller.run.pending, teller.run.model_calls) == (before.pending, 2)
    waiting = await teller.agent.run(**await teller.answer(waiting))
    with pytest.raises(es.Refused, match="later pause"):
        await teller.agent.run(**first)
    await teller.agent.run(**await teller.answer(waiting))
    assert (teller.run.output, teller.paid) == ("Done.", [0, 100, 200])
    assert (await teller.replay.replay(teller.journal, teller.run.id)).ok


async def test_a_replay_reports_a_change_to_the_schema_of_a_structured_output(ai, ours):
    def agent(unit):
        field = pydantic.Field(description=unit)
        output = ai.NativeOutput(pydantic.create_model("Refund", amount=(int, field)))
        reply = ai.ModelResponse([ai.TextPart('{"amount": 1}')])
        model = ai.models.function.FunctionModel(lambda *_: reply, model_name="shop")
        return ai.Agent(model, name="shop", output_type=output)

    journal = es.connect(":memory:")
    await agent("cents").run("Go", capabilities=[ours.JournalCapability(journal)])
    assert (await ours.PydanticAIReplay(agent("cents")).replay_all(journal)).ok
    summary = await ours.PydanticAIReplay(agent("dollars")).replay_all(journal)
    assert [group.name for group in summary.groups] == ["settings:output"]


async def test_erasing_one_run_says_that_the_conversation_keeps_its_messages(ai, ours, journal):
    agent = ai.Agent("test", capabilities=[ours.JournalCapability(journal)])
    await ours.JournalConversationStore(journal).save(await agent.run("Hi", conversation_id="t"))
    for scope, is_left in (
        ({"run_id": journal.runs.list()[0].id}, True),
        ({"thread_id": "t"}, False),
    ):
        assert ("thread 't'" in str(journal.erase(**scope).left)) == is_left


async def test_a_deferred_call_that_was_denied_replays(ai, ours):
    def work(turn: int) -> str:
        raise ai.CallDeferred

    recorder = ours.JournalCapability(journal := es.connect(":memory:"))
    outputs = [str, ai.DeferredToolRequests]
    agent = ai.Agent(calls_work(ai, 1), tools=[work], output_type=outputs, capabilities=[recorder])
    history = (await agent.run("Go")).all_messages()
    [run] = journal.runs.list(status="paused")
    journal.runs.answer(run.id, run.pending[0].id, es.Deny("No."))
    await agent.run(message_history=history, deferred_tool_results=await recorder.results(run.id))
    assert (await ours.PydanticAIReplay(agent).replay(journal, run.id)).ok


@pytest.mark.parametrize("turns", [(0, 1), (0, 0)])
async def test_an_approval_is_not_taken_for_a_later_call_with_the_same_id(ai, ours, turns):
    def model(messages, info):
        calls = [ai.ToolCallPart("work", {"turn": n}, "always-the-same") for n in turns]
        return ai.ModelResponse([[*calls, ai.TextPart("Done.")][len(messages) // 2]])

    made = []
    agent = ai.Agent(
        ai.models.function.FunctionModel(model),
        tools=[ai.Tool(lambda turn: made.append(turn), name="work", requires_approval=True)],
        output_type=[str, ai.DeferredToolRequests],
        capabilities=[ours.JournalCapability(es.connect(":memory:"))],
    )
    history = (await agent.run("Go")).all_messages()
    results = ai.DeferredToolResults(approvals={"always-the-same": True})
    later = (await agent.run(message_history=history, deferred_tool_results=results)).all_messages()
    with pytest.raises(es.Refused, match="later pause"):
        await agent.run(message_history=history, deferred_tool_results=results)
    assert made == [0]
    await agent.run(message_history=later, deferred_tool_results=results)
    assert made == [*turns]
