import asyncio
from decimal import Decimal

import pytest

import eventstore as es

from .conftest import CANARY, types

pytestmark = pytest.mark.anyio

PRICES = {"ScriptedModel": es.Price(input="2", output="10")}


@pytest.fixture
def sdk():
    import agents.testing

    return agents


@pytest.fixture
def ours():
    from eventstore.adapters import openai_agents

    return openai_agents


def agent(sdk, *steps, name="refunds", **options):
    """A step is a text, an error, or the name of a tool with its arguments."""

    def step(one):
        if isinstance(one, tuple):
            return [sdk.testing.function_call(*one, call_id=f"call-{one[0]}")]
        return [sdk.testing.assistant_message(one)] if isinstance(one, str) else one

    usage = sdk.Usage(requests=1, input_tokens=100, output_tokens=10, total_tokens=110)
    model = sdk.testing.ScriptedModel(map(step, steps), default_usage=usage)
    return sdk.Agent(name, model=model, **options)


def failures(journal):
    """Of the tools in the newest run that has none above it."""
    run = next(one for one in journal.runs.list() if not one.parent_id)
    failed = [one.event.error for one in journal.runs.history(run.id) if one.type == "tool.failed"]
    return [(error.kind, error.message) for error in failed]


async def test_a_session_behaves_as_the_sdks_own(sdk, ours, journal):
    items = [{"role": "user", "content": text} for text in ("a\x00b", "x\ud83d", CANARY, "last")]

    async def play(session):
        seen = [await session.pop_item(), await session.clear_session()]
        await session.add_items(items)
        await session.add_items([])
        seen += [await session.get_items(limit) for limit in (None, 0, 2, 9, -1)]
        (await session.get_items())[0]["content"] = "changed by the caller"
        seen += [await session.pop_item(), await session.get_items(), await session.clear_session()]
        await session.add_items(items[:1])
        return [*seen, await session.get_items()]

    settings = sdk.SessionSettings(limit=3)
    session = ours.JournalSession("s", journal, settings)
    assert isinstance(session, sdk.Session)
    assert await play(session) == await play(sdk.SQLiteSession("s", session_settings=settings))
    events = [record.type.removeprefix("shelf.") for record in journal.feed(thread_id="s").records]
    assert events == ["opened", "added", "popped", "cleared", "added"]


async def test_each_item_is_popped_once(ours, url):
    with es.connect(url) as one, es.connect(url) as other:
        sessions = [ours.JournalSession("s", journal) for journal in (one, other)] * 5
        await asyncio.gather(*(s.add_items([{"n": n}]) for n, s in enumerate(sessions)))
        popped = await asyncio.gather(*(session.pop_item() for session in sessions))
    assert sorted(item["n"] for item in popped) == list(range(10))


async def test_the_model_of_the_run_config_is_the_one_that_is_priced(sdk, ours):
    model = agent(sdk, "Hello.").model
    model.model = "gpt-4o"
    journal = es.connect(":memory:")
    await ours.JournalRunner(journal).run(
        sdk.Agent("a", model="gpt-4o-mini"), "Hi", run_config=sdk.RunConfig(model=model)
    )
    [run] = journal.runs.list()
    assert (run.model, run.cost) == ("openai:gpt-4o", Decimal("0.00035"))


async def test_a_stated_output_limit_is_lowered_to_what_the_budget_has_left(sdk, ours):
    runner = ours.JournalRunner(es.connect(":memory:"), budget=es.Budget(output_tokens=100))
    for limit, sent in ((50, 50), (101, 100)):
        asking = agent(sdk, "Fits.", model_settings=sdk.ModelSettings(max_tokens=limit))
        await runner.run(asking, "Hi")
        assert asking.model.calls[0].model_settings.max_tokens == sent


async def test_a_request_that_was_turned_away_is_free(sdk, ours):
    class Limited(Exception):
        status_code = 429

    journal = es.connect(":memory:")
    with pytest.raises(Limited):
        runner = ours.JournalRunner(journal, prices=PRICES, budget=es.Budget(usd="1"))
        await runner.run(agent(sdk, Limited()), "Hi")
    [run] = journal.runs.list(status="failed")
    account = journal.budgets.get(run=run.id)
    assert (account.holds, account.spent.usd, run.cost) == ({}, 0, 0)


async def test_an_approval_pauses_the_run_until_it_is_resumed(sdk, ours):
    journal = es.connect(":memory:")
    tool = sdk.function_tool(lambda: "Refunded.", name_override="refund", needs_approval=True)
    asking = agent(sdk, ("refund", {}), "Done.", tools=[tool])
    runner, session = ours.JournalRunner(journal), ours.JournalSession("s", journal)
    paused = await runner.run(asking, "Refund", session=session)
    state = paused.to_state()
    state.approve(paused.interruptions[0])
    await runner.run(asking, state, session=session)
    [run] = journal.runs.list(thread_id="s")
    assert (run.output, run.tool_calls) == ("Done.", 1)
    assert [one.text for one in journal.runs.transcript(run.id)] == [
        "Refund",
        "",
        "Refunded.",
        "Done.",
    ]


async def test_handoffs_agents_as_tools_and_the_applications_own_hooks(sdk, ours):
    heard = []

    class Own(sdk.RunHooks):
        async def on_handoff(self, context, from_agent, to_agent):
            heard.append(to_agent.name)

    checker = agent(sdk, "It is due.", name="checker").as_tool("check", "Checks.")
    billing = agent(sdk, ("check", {"input": "7"}), "Done.", name="billing", tools=[checker])
    triage = agent(sdk, ("transfer_to_billing", {}), handoffs=[billing])
    journal = es.connect(":memory:")
    runner = ours.JournalRunner(journal, prices=PRICES, budget=es.Budget(usd="1"))
    await runner.run(triage, "Refund", hooks=Own())
    child, run = journal.runs.list()
    assert (child.agent, child.output, heard) == ("checker", "It is due.", ["billing"])
    assert run.cost == journal.budgets.get(run=run.id).spent.usd == Decimal("0.0012")
    said = [message.text for message in journal.runs.transcript(run.id) if message.text]
    assert said == ["Refund", '{"assistant": "billing"}', "It is due.", "Done."]


async def test_a_streamed_run_ends_however_it_is_left(sdk, ours):
    async def forever() -> str:
        await asyncio.Event().wait()

    journal = es.connect(":memory:")
    runner = ours.JournalRunner(journal, prices=PRICES, budget=es.Budget(usd="1"))
    async with runner.run_streamed(agent(sdk, "Hello."), "Hi") as result:
        assert [event async for event in result.stream_events()]
    stuck = agent(sdk, ("forever", {}), tools=[sdk.function_tool(forever)])
    async with runner.run_streamed(stuck, "Hi") as result:
        await anext(result.stream_events())
    left, read = journal.runs.list()
    assert (read.output, left.status) == ("Hello.", "cancelled")
    assert journal.budgets.get(run=left.id).holds == {}


async def test_a_cancelled_task_cancels_its_run(sdk, ours):
    async def stop() -> str:
        task.cancel()
        await asyncio.Event().wait()

    journal = es.connect(":memory:")
    stuck = agent(sdk, ("stop", {}), tools=[sdk.function_tool(stop)])
    task = asyncio.create_task(ours.JournalRunner(journal).run(stuck, "Hi"))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert types(journal, journal.runs.list()[0])[-2:] == ["tool.failed", "run.cancelled"]


@pytest.mark.parametrize("on_stream", [None, lambda event: None])
async def test_an_agent_that_runs_as_a_tool_is_held_to_the_budget(sdk, ours, on_stream):
    paid = []
    pay = sdk.function_tool(lambda: paid.append(1), name_override="pay")
    inner = agent(sdk, ("pay", {}), "Paid.", name="inner", tools=[pay])
    tool = inner.as_tool("ask", "Asks.", on_stream=on_stream)
    journal = es.connect(":memory:")
    with pytest.raises(es.BudgetExceeded):
        runner = ours.JournalRunner(journal, budget=es.Budget(calls=2, tool_calls=1))
        await runner.run(agent(sdk, ("ask", {"input": "7"}), "Done.", tools=[tool]), "Hi")
    child, run = journal.runs.list()
    assert (paid, child.error.kind, child.model_calls) == ([], "budget", 1)
    assert "tool.failed" in types(journal, run)


async def test_a_tool_that_raises_has_failed_and_a_history_is_no_prompt(sdk, ours):
    journal = es.connect(":memory:")
    tool = sdk.function_tool(lambda: 1 / 0, name_override="divide")
    runner = ours.JournalRunner(journal)
    result = await runner.run(agent(sdk, ("divide", {}), "Sorry.", tools=[tool]), "Hi")
    await runner.run(
        agent(sdk, "Yes."), [*result.to_input_list(), {"role": "user", "content": "So?"}]
    )
    second, first = journal.runs.list()
    assert "tool.failed" in types(journal, first)
    assert journal.runs.transcript(second.id)[0].text == "So?"


async def test_a_rejected_call_is_recorded(sdk, ours):
    journal = es.connect(":memory:")
    tool = sdk.function_tool(lambda: "Refunded.", name_override="refund", needs_approval=True)
    asking, runner = agent(sdk, ("refund", {}), "No.", tools=[tool]), ours.JournalRunner(journal)
    state = (await runner.run(asking, "Refund")).to_state()
    state.reject(state.get_interruptions()[0])
    await runner.run(asking, state)
    assert "tool.failed" in types(journal, journal.runs.list()[0])


async def test_a_call_that_is_rejected_while_another_still_waits_is_recorded(sdk, ours):
    journal = es.connect(":memory:")
    tool = sdk.function_tool(lambda: "Refunded.", name_override="refund", needs_approval=True)
    calls = [sdk.testing.function_call("refund", {}, call_id=id) for id in "ab"]
    asking, runner = agent(sdk, calls, tools=[tool]), ours.JournalRunner(journal)
    state = (await runner.run(asking, "Refund")).to_state()
    state.reject(state.get_interruptions()[0], rejection_message="Too late.")
    await runner.run(asking, state)
    assert failures(journal) == [("denied", "Too late.")]


@pytest.mark.parametrize("own_text", [False, True])
async def test_a_timeout_that_the_model_is_told_of_is_a_failure(sdk, ours, own_text):
    async def slow() -> str:
        await asyncio.Event().wait()

    options = {"timeout_error_function": lambda *_: "Try later."} if own_text else {}
    tool = sdk.function_tool(slow, timeout=0.01, **options)
    journal = es.connect(":memory:")
    for _ in range(2):
        waiting = agent(sdk, ("slow", {}), "Sorry.", tools=[tool])
        result = await ours.JournalRunner(journal).run(waiting, "Hi")
        assert [kind for kind, _ in failures(journal)] == ["timeout"]
    told = "Try later." if own_text else "Tool 'slow' timed out after 0.01 seconds."
    assert result.new_items[1].output == told


@pytest.mark.parametrize("own_text", [False, True])
async def test_a_tool_whose_work_is_cancelled_has_failed(sdk, ours, own_text):
    async def fetch() -> str:
        raise asyncio.CancelledError

    options = {"failure_error_function": lambda *_: "Try later."} if own_text else {}
    fetching = agent(sdk, ("fetch", {}), "Sorry.", tools=[sdk.function_tool(fetch, **options)])
    journal = es.connect(":memory:")
    await ours.JournalRunner(journal).run(fetching, "Hi")
    assert [kind for kind, _ in failures(journal)] == ["error"]


@pytest.mark.parametrize("through", ["inbox", "state"])
async def test_a_tool_whose_agent_needs_an_approval_waits(sdk, ours, through):
    pay = sdk.function_tool(lambda: "Paid.", name_override="pay", needs_approval=True)
    inner = agent(sdk, ("pay", {}), "Paid.", name="inner", tools=[pay]).as_tool("ask", "Asks.")
    outer = agent(sdk, ("ask", {"input": "7"}), "Done.", tools=[inner])
    runner = ours.JournalRunner(journal := es.connect(":memory:"), prices=PRICES)
    state = (await runner.run(outer, "Hi")).to_state()
    child, run = journal.runs.list(status="paused")
    assert [(one.id, one.tool) for one in run.pending] == [(f"{child.id}/m1-t1:approval", "pay")]
    if through == "inbox":
        assert journal.runs.answer(run.id, run.pending[0].id, es.Approve()).status == "queued"
        await runner.answered(run.id, state)
    else:
        state.approve(state.get_interruptions()[0])
    await runner.run(outer, state)
    child, run = journal.runs.list()
    assert (child.output, run.output, run.cost) == ("Paid.", "Done.", Decimal("0.0012"))
    assert (child.tool_calls, run.tool_calls, failures(journal)) == (1, 1, [])
    assert "run.answered" in types(journal, child)
    summary = await ours.AgentsReplay(outer).replay_all(journal)
    assert (summary.ok, summary.runs) == (True, 2), str(summary)


@pytest.mark.parametrize("caller", ["guardrail", "tool", "sync tool"])
async def test_a_plain_runner_inside_a_recorded_run_is_held_to_its_budget(sdk, ours, caller):
    helper = agent(sdk, *["Fine."] * 5, name="helper")

    async def ask(*_):
        for _ in range(5):
            await sdk.Runner.run(helper, "Is it fine?")

    def ask_sync() -> None:
        for _ in range(5):
            sdk.Runner.run_sync(helper, "Is it fine?")

    async def research() -> None:
        await ask()

    if caller == "guardrail":
        options = {"input_guardrails": [sdk.InputGuardrail(ask, run_in_parallel=False)]}
    else:
        body = research if caller == "tool" else ask_sync
        options = {"tools": [sdk.function_tool(body, name_override="research")]}
    journal, outer = es.connect(":memory:"), agent(sdk, ("research", {}), "Done.", **options)
    with pytest.raises(es.BudgetExceeded):
        await ours.JournalRunner(journal, prices=PRICES, budget=es.Budget(calls=3)).run(outer, "Hi")
    *_, run = runs = journal.runs.list()
    assert (
        len(outer.model.calls) + len(helper.model.calls)
        == sum(one.model_calls for one in runs)
        == 3
    )
    assert (run.error.kind, run.cost) == ("budget", Decimal("0.0009"))
    await sdk.Runner.run(helper, "And outside?")
    assert len(journal.runs.list()) == len(runs)


async def test_a_run_that_ends_well_after_a_budget_refused_a_call_has_failed(sdk, ours):
    async def research() -> str:
        return (await sdk.Runner.run(agent(sdk, "Fine."), "Is it fine?")).final_output

    tools = {"tools": [sdk.function_tool(research)], "tool_use_behavior": "stop_on_first_tool"}
    runner = ours.JournalRunner(journal := es.connect(":memory:"), budget=es.Budget(calls=1))
    await runner.run(agent(sdk, ("research", {}), **tools), "Hi")
    assert [run.error.kind for run in journal.runs.list()] == ["budget", "budget"]


@pytest.mark.parametrize("kind", ["shell", "patch", "failed patch", "custom"])
async def test_errors_of_other_kinds_of_tool_are_errors_and_are_replayed(sdk, ours, kind):
    from openai.types import responses

    made = []

    def fail(*_):
        made.append(kind)
        if kind == "failed patch":
            return sdk.ApplyPatchResult("failed", "OSError: No room.")
        raise OSError("No room.")

    class Editor:
        create_file = update_file = delete_file = fail

    ids = {"id": "i", "call_id": "c", "status": "completed"}
    if kind == "shell":
        tool = sdk.ShellTool(executor=fail)
        call = responses.ResponseFunctionShellToolCall(
            type="shell_call", action={"commands": ["ls"]}, **ids
        )
    elif kind == "custom":
        tool = sdk.CustomTool("write", "Writes.", fail)
        call = responses.ResponseCustomToolCall(
            type="custom_tool_call", name="write", input="x", **ids
        )
    else:
        tool, operation = sdk.ApplyPatchTool(Editor()), {"type": "delete_file", "path": "a"}
        call = responses.ResponseApplyPatchToolCall(
            type="apply_patch_call", operation=operation, **ids
        )
    journal, acting = es.connect(":memory:"), agent(sdk, [call], "Sorry.", tools=[tool])
    await ours.JournalRunner(journal).run(acting, "Hi")
    assert failures(journal) == [("error", "OSError: No room.")]
    summary = await ours.AgentsReplay(acting).replay_all(journal)
    assert (summary.ok, made) == (True, [kind]), str(summary)


@pytest.mark.parametrize("is_approved", [True, False])
async def test_what_a_callback_decides_on_the_spot_is_an_answer(sdk, ours, is_approved):
    from openai.types import responses

    made, journal = [], es.connect(":memory:")
    tool = sdk.ShellTool(
        executor=lambda _: made.append("ls") or "a.txt",
        needs_approval=True,
        on_approval=lambda *_: {"approve": is_approved, "reason": "Not today."},
    )
    call = responses.ResponseFunctionShellToolCall(
        type="shell_call", action={"commands": ["ls"]}, id="i", call_id="c", status="completed"
    )
    acting = agent(sdk, [call], "Done.", tools=[tool])
    await ours.JournalRunner(journal.scoped(actor="ana")).run(acting, "Hi")

    [run] = journal.runs.list()
    [answered] = [one for one in journal.runs.history(run.id) if one.type == "run.answered"]
    expected = es.Approve() if is_approved else es.Deny("Not today.")
    assert (answered.event.answer, answered.actor, run.status) == (expected, "ana", "completed")
    assert [kind for kind, _ in failures(journal)] == ([] if is_approved else ["denied"])
    summary = await ours.AgentsReplay(acting).replay_all(journal)
    assert (summary.ok, made) == (True, ["ls"] * is_approved), str(summary)


def paying(sdk, paid):
    def refund(order: int) -> str:
        paid.append(order)
        return "Paid."

    return [sdk.function_tool(refund, needs_approval=True)]


@pytest.mark.parametrize("answer", [es.Deny(), es.Result("By hand."), es.Approve()])
async def test_a_state_is_resumed_to_its_end_only_once(sdk, ours, answer):
    paid, runner = [], ours.JournalRunner(journal := es.connect(":memory:"))
    asking = agent(sdk, ("refund", {"order": 7}), "Done.", "Done.", tools=paying(sdk, paid))
    saved = (await runner.run(asking, "Refund")).to_state().to_string()
    [run] = journal.runs.list()
    journal.runs.answer(run.id, run.pending[0].id, answer)
    first, second = [await sdk.RunState.from_string(asking, saved) for _ in "12"]
    await runner.run(asking, await runner.answered(run.id, first))
    second.approve(second.get_interruptions()[0])
    with pytest.raises(es.Refused, match="has completed"):
        await runner.run(asking, second)
    assert paid == [7] * isinstance(answer, es.Approve)


@pytest.mark.parametrize("streams", [False, True])
async def test_a_state_finds_its_own_run_among_those_with_the_same_calls(sdk, ours, streams):
    paid, runner = [], ours.JournalRunner(journal := es.connect(":memory:"))
    asking = agent(sdk, *[("refund", {"order": 7})] * 2, "Done.", tools=paying(sdk, paid))

    async def saved(prompt):
        if not streams:
            return (await runner.run(asking, prompt)).to_state().to_string()
        async with runner.run_streamed(asking, prompt) as result:
            [event async for event in result.stream_events()]
            return result.to_state().to_string()

    first, _ = [await sdk.RunState.from_string(asking, await saved(one)) for one in "AB"]
    first.approve(first.get_interruptions()[0])
    await runner.run(asking, first)
    assert [run.status for run in journal.runs.list()] == ["paused", "completed"]


async def test_an_approval_for_always_is_replayed(sdk, ours):
    paid, runner = [], ours.JournalRunner(journal := es.connect(":memory:"))
    again = [sdk.testing.function_call("refund", {"order": 8}, call_id="second")]
    asking = agent(sdk, ("refund", {"order": 7}), again, "Done.", tools=paying(sdk, paid))
    state = (await runner.run(asking, "Refund")).to_state()
    state.approve(state.get_interruptions()[0], always_approve=True)
    await runner.run(asking, state)
    assert ((await ours.AgentsReplay(asking).replay_all(journal)).passed, paid) == (1, [7, 8])


async def test_a_task_that_outlives_its_run_is_no_part_of_it(sdk, ours):
    journal, tasks, ended = es.connect(":memory:"), [], asyncio.Event()

    async def later():
        await ended.wait()
        return (await sdk.Runner.run(agent(sdk, "Later."), "Another's prompt")).final_output

    @sdk.function_tool
    async def begin() -> None:
        tasks.append(asyncio.create_task(later()))

    runner = ours.JournalRunner(journal, budget=es.Budget(calls=2))
    await runner.run(agent(sdk, ("begin", {}), "Done.", tools=[begin]), "Go")
    ended.set()
    assert (await tasks[0], len(journal.runs.list())) == ("Later.", 1)


async def test_a_model_may_rename_its_parameters_and_pass_its_call_on(sdk, ours):
    journal, inner = es.connect(":memory:"), agent(sdk, "Done.").model

    class Own(sdk.Model):
        async def get_response(self, *_, **__):
            raise NotImplementedError

        def stream_response(self, instructions, *rest, **more):
            return inner.stream_response(instructions, *rest, **more)

    async with ours.JournalRunner(journal).run_streamed(sdk.Agent("a", model=Own()), "Go") as run:
        [event async for event in run.stream_events()]
    assert [(one.output, one.model_calls) for one in journal.runs.list()] == [("Done.", 1)]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("groq/openai/gpt-oss-120b", "groq:openai/gpt-oss-120b"),
        (
            "together_ai/meta-llama/Llama-3.3-70B-Instruct-Turbo",
            "together:meta-llama/Llama-3.3-70B-Instruct-Turbo",
        ),
        ("claude-sonnet-4-6", "anthropic:claude-sonnet-4-6"),
    ],
)
async def test_litellms_names_are_priced_as_those_of_their_vendors(sdk, ours, name, label):
    class LitellmModel(sdk.testing.ScriptedModel):
        model = name

    used = sdk.Usage(requests=1, input_tokens=100, output_tokens=10, total_tokens=110)
    model = LitellmModel([[sdk.testing.assistant_message("Hi.")]], default_usage=used)
    await ours.JournalRunner(journal := es.connect(":memory:")).run(
        sdk.Agent("a", model=model), "Hi"
    )
    [run] = journal.runs.list()
    assert (run.model, run.cost) == (label, es.cost_of(label, run.usage).usd)


async def test_a_guardrail_that_trips_beside_the_model_call_is_replayed(sdk, ours):
    class Slow(sdk.testing.ScriptedModel):
        async def get_response(self, *_, **__):
            called.set()
            await asyncio.Event().wait()

    async def guard(*_):
        await called.wait()
        said = (await sdk.Runner.run(agent(sdk, "Spam.", name="guard"), "Is it?")).final_output
        return sdk.GuardrailFunctionOutput(None, said == "Spam.")

    journal, called = es.connect(":memory:"), asyncio.Event()
    guarded = sdk.Agent("a", model=Slow([]), input_guardrails=[sdk.InputGuardrail(guard)])
    with pytest.raises(sdk.InputGuardrailTripwireTriggered):
        await ours.JournalRunner(journal).run(guarded, "Hi")
    assert [(run.status, run.model_calls) for run in journal.runs.list()] == [
        ("completed", 1),
        ("failed", 1),
    ]
    summary = await ours.AgentsReplay(guarded).replay_all(journal)
    assert (summary.ok, summary.runs) == (True, 1), str(summary)


async def test_a_turn_replays_though_its_first_tool_waited_and_so_ended_last(sdk, ours):
    def outer():
        pay = sdk.function_tool(lambda: "Paid.", name_override="pay", needs_approval=True)
        ask = agent(sdk, ("pay", {}), "Paid.", name="inner", tools=[pay]).as_tool("ask", "Asks.")
        look = sdk.function_tool(lambda: "Seen.", name_override="look")
        calls = [("ask", {"input": "Pay"}), ("look", {})]
        turn = [sdk.testing.function_call(*one, call_id=f"call-{one[0]}") for one in calls]
        return agent(sdk, turn, "Done.", tools=[ask, look])

    journal = es.connect(":memory:")
    runner, first = ours.JournalRunner(journal), outer()
    waiting = await runner.run(first, "Go")
    [run] = [one for one in journal.runs.list() if not one.parent_id]
    journal.runs.answer(run.id, run.pending[0].id, es.Approve())
    await runner.run(first, await runner.answered(run.id, waiting.to_state()))
    results = journal.runs.request(run.id, "m2").messages[-2:]
    assert [one.call.name for one in results] == ["look", "ask"]
    assert (await ours.AgentsReplay(outer()).replay(journal, run.id)).ok


async def test_an_earlier_state_does_not_ask_again_what_was_settled(sdk, ours):
    tools = [sdk.function_tool(lambda: "Done.", name_override=n, needs_approval=True) for n in "ab"]
    inner = agent(sdk, ("a", {}), ("b", {}), "Done.", name="inner", tools=tools)
    outer = agent(sdk, ("ask", {"input": "7"}), "Done.", tools=[inner.as_tool("ask", "Asks.")])
    runner = ours.JournalRunner(journal := es.connect(":memory:"))
    state = (await runner.run(outer, "Hi")).to_state()
    saved, run = state.to_string(), journal.runs.list()[-1]
    state.approve(state.get_interruptions()[0])
    await runner.run(outer, state)
    with pytest.raises(es.Refused, match="earlier pause"):
        await runner.run(outer, await sdk.RunState.from_string(outer, saved))
    assert [one.tool for one in journal.runs.get(run.id).pending] == ["b"]


async def test_a_result_for_an_agent_that_was_cut_short_ends_its_questions(sdk, ours):
    async def pay():
        resuming.cancel()
        await asyncio.Event().wait()

    tool = sdk.function_tool(pay, needs_approval=True)
    inner = agent(sdk, ("pay", {}), name="inner", tools=[tool]).as_tool("ask", "Asks.")
    outer = agent(sdk, ("ask", {"input": "7"}), "Done.", tools=[inner])
    runner = ours.JournalRunner(journal := es.connect(":memory:"))
    state = (await runner.run(outer, "Hi")).to_state()
    state.approve(state.get_interruptions()[0])
    saved = state.to_string()

    async def resume():
        return await runner.run(outer, await sdk.RunState.from_string(outer, saved))

    await asyncio.wait([resuming := asyncio.create_task(resume())])
    with pytest.raises(es.Refused, match="cut short"):
        await resume()
    run = journal.runs.list()[-1]
    journal.runs.answer(run.id, run.pending[0].id, es.Result("Paid."))
    assert (await resume()).final_output == "Done."
