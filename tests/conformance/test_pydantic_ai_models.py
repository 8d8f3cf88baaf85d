"""Pydantic AI's models as ours, through the vendors' real SDKs, to a server on loopback."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal
from functools import partial

import msgspec
import pytest
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel as CannedModel
from pydantic_ai.providers.openai import OpenAIProvider

import eventstore as es
from eventstore.adapters.pydantic_ai import PydanticAIModel
from eventstore.conformance.model import ModelTests, Staged, Turn
from eventstore.harness.testing import call

from ..harness.helpers import events, scripted
from ..marks import exhaustive_except
from ..wire import Server, document, stream
from .test_models import chat

pytest.importorskip("google.genai", reason="missing: google-genai. Run uv sync.")

from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*is deprecated by its provider"),
    pytest.mark.exhaustive,
]

KEY = "a-key-of-no-known-form"
WIRES = ["gemini-stream", "gemini-whole", "openai-stream", "openai-whole"]
GEMINI = "gemini-2.5-flash"
SIGNATURE = base64.b64encode(b"signed by the vendor").decode()


def gemini(server, name=GEMINI, **options):
    provider = GoogleProvider(api_key=KEY, base_url=server.url)
    return PydanticAIModel(GoogleModel(name, provider=provider), **options)


def openai(server, **options):
    provider = OpenAIProvider(api_key=KEY, base_url=server.url)
    return PydanticAIModel(OpenAIChatModel("gpt-4o", provider=provider), max_retries=0, **options)


def candidate(*parts, reason=None, **counts):
    one = {"content": {"role": "model", "parts": list(parts)}, "finishReason": reason}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5} | counts
    return {"candidates": [one], "usageMetadata": usage, "modelVersion": GEMINI}


def says(*parts, reason="STOP", **counts):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return stream(candidate(*parts, reason=reason, **counts))


def calls(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE}


def refusal(message, status=400):
    return document({"error": {"code": status, "message": message}}, status=status)


def on_gemini(turn, usage):
    parts = [{"text": turn.reasoning, "thought": True}] if turn.reasoning else []
    parts += [{"text": piece} for piece in (turn.text[:3], turn.text[3:]) if piece]
    parts += [calls(one.name, **json.loads(one.arguments)) for one in turn.calls]
    ending = {
        "reason": "MAX_TOKENS" if turn.fault == "cut_off" else "STOP",
        "promptTokenCount": usage.input_tokens,
        "cachedContentTokenCount": usage.cached_input_tokens,
        "candidatesTokenCount": usage.output_tokens,
    }
    chunks = [*map(candidate, parts[:-1]), candidate(parts[-1], **ending)]
    return candidate(*parts, **ending), chunks


def on_openai(turn, usage):
    """With the fields that OpenAI's SDK insists on."""
    body, chunks = chat(turn, usage)
    named = {"id": "r1", "model": "gpt-4o", "created": 1}
    [choice] = body["choices"]
    choice["index"], choice["message"]["role"] = 0, "assistant"
    for one in choice["message"]["tool_calls"]:
        one["type"] = "function"
    body["usage"]["total_tokens"] = usage.total_tokens
    chunks = [one if isinstance(one, str) else one | named for one in chunks]
    return body | named | {"object": "chat.completion"}, chunks


@contextmanager
def on_loopback(make, wire, streams, turns):
    def respond(turn):
        if turn.fault == "rejected":
            return refusal("No such model.")
        body, chunks = wire(turn, turn.usage or es.Usage(input_tokens=10, output_tokens=5))
        response = stream(*chunks) if streams else document(body)
        if turn.fault in ("dropped", "stalled"):
            response.cut_at, response.stall = len(response.body) // 3, turn.fault == "stalled"
        return response

    with Server(map(respond, turns)) as server:
        model = make(server, stream=streams)
        yield Staged(model, lambda: [request.body.decode() for request in server.requests])


class TestTheModelSuite(ModelTests):
    @pytest.fixture(params=exhaustive_except(["gemini-stream", "openai-whole"], WIRES))
    def factory(self, request):
        vendor, _, mode = request.param.partition("-")
        make, wire = (gemini, on_gemini) if vendor == "gemini" else (openai, on_openai)
        return partial(on_loopback, make, wire, mode == "stream")


@pytest.fixture
def journal():
    return es.connect(":memory:")


@es.tool(payment=True)
def refund(order: int) -> str:
    return f"refunded {order}"


def parts_sent(request):
    return [part for one in request.json["contents"] for part in one["parts"]]


def test_a_signature_goes_back_after_a_pause_and_the_run_replays(journal):
    thought = {"text": "It is broken.", "thought": True}
    with Server([says(thought, calls("refund", order=7)), says("Done.")]) as server:
        agent = es.Agent("shop", model=gemini(server), tools=[refund], instructions="Be brief.")
        run = agent.run_sync(journal, "Refund 7")
        journal.runs.answer(run.id, run.pending[0].id, es.Approve())
        assert agent.resume_sync(journal, run.id).output == "Done."
        assert agent.replay_sync(journal, run.id).ok
    _, idea, made, result = parts_sent(server.requests[1])
    assert (idea["text"], idea["thought"]) == ("It is broken.", True)
    assert (made["functionCall"]["args"], made["thoughtSignature"]) == ({"order": 7}, SIGNATURE)
    assert result["functionResponse"]["id"] == made["functionCall"]["id"]
    assert "refunded 7" in json.dumps(result)
    assert server.requests[1].json["systemInstruction"]["parts"] == [{"text": "Be brief."}]


def test_it_goes_on_from_another_models_turns_and_keeps_its_own_signatures_from_others(journal):
    lookup = es.tool(lambda: 1 / 0, name="lookup", read_only=True)
    scripted([[call("lookup"), call("no such")], "Sorry."], [lookup]).run_sync(
        journal, "One", thread_id="t"
    )
    with Server([says(calls("lookup")), says("No."), says("Still no.")]) as server:
        for name, text in (GEMINI, "Two"), ("gemini-2.5-pro", "Three"):
            agent = es.Agent("shop", model=gemini(server, name), tools=[lookup])
            assert agent.run_sync(journal, text, thread_id="t").status == "completed"
    sent = parts_sent(server.requests[2])
    made = [one["functionCall"] for one in sent if "functionCall" in one]
    results = [one["functionResponse"] for one in sent if "functionResponse" in one]
    assert [one["name"] for one in made] == ["lookup", "no_such", "lookup"]
    assert len({one["id"] for one in made}) == 3
    assert [one["id"] for one in results] == [one["id"] for one in made]
    assert all("error" in one["response"] for one in results)
    assert [SIGNATURE in one.body.decode() for one in server.requests] == [False, True, False]


@pytest.mark.parametrize(
    ("price", "usd"),
    [(None, "0.002942"), (es.Price(input="1", output="2"), "0.003200")],
)
def test_thinking_and_the_cache_are_counted_and_priced(journal, price, usd):
    counts = {"promptTokenCount": 1000, "cachedContentTokenCount": 400}
    counts |= {"candidatesTokenCount": 100, "thoughtsTokenCount": 1000}
    with Server([says("Hi.", **counts)]) as server:
        run = es.Agent("shop", model=gemini(server, price=price)).run_sync(journal, "?")
    assert run.usage == es.Usage(1000, 400, output_tokens=1100, reasoning_tokens=1000)
    # The list price is $0.30 for a million in, $0.03 from the cache and $2.50 out.
    assert run.cost == Decimal(usd)


def test_a_budget_caps_the_output_and_a_cap_that_is_too_high_is_halved(journal):
    too_high = refusal("It has a maxOutputTokens value that is outside the supported range.")
    with Server([too_high, says("Hi.")]) as server:
        agent = es.Agent("shop", model=gemini(server), budget=es.Budget(usd="0.01"))
        assert agent.run_sync(journal, "?").output == "Hi."
    first, second = [one.json["generationConfig"]["maxOutputTokens"] for one in server.requests]
    assert 3000 < first < 4000 and second == first // 2  # A cent buys 4,000, less the input.


def test_a_budget_never_raises_the_models_own_limit(journal):
    with Server([says("Hi.")]) as server:
        model = gemini(server, max_output_tokens=50, temperature=0.5)
        es.Agent("shop", model=model, budget=es.Budget(usd="5")).run_sync(journal, "?")
    config = server.requests[0].json["generationConfig"]
    assert (config["maxOutputTokens"], config["temperature"]) == (50, 0.5)


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (says("It is", reason="SAFETY"), "refused"),
        (says("It is", reason="OTHER"), "provider_error"),
        (says("It is", reason="A_NEW_REASON"), "provider_error"),
        (says("It is", reason=None), "connection"),
        (stream({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "refused"),
        (refusal("Slow down.", 429), "provider_error"),
    ],
)
@pytest.mark.filterwarnings("ignore:A_NEW_REASON")
def test_only_a_good_ending_is_an_answer(journal, response, kind):
    with Server([response]) as server:
        run = es.Agent("shop", model=gemini(server)).run_sync(journal, "?")
    assert (run.status, run.error.kind) == ("failed", kind)


@pytest.mark.parametrize("first", [says(""), says("", reason="MALFORMED_FUNCTION_CALL")])
def test_a_reply_with_nothing_in_it_is_asked_for_again(journal, first):
    with Server([first, says("Hi.")]) as server:
        assert es.Agent("shop", model=gemini(server)).run_sync(journal, "?").output == "Hi."


def test_a_chat_stream_that_ends_without_a_reason_is_not_an_answer(journal):
    _, chunks = on_openai(Turn("It is warm"), es.Usage())
    with Server([stream(*chunks[:-2])]) as server:
        run = es.Agent("shop", model=openai(server)).run_sync(journal, "?")
    assert (run.status, run.error.kind) == ("failed", "connection")


@pytest.mark.parametrize("make", [gemini, openai])
def test_keys_stay_out_of_the_record(journal, make):
    token = "another-thing-to-hide"
    with Server([refusal(f"Neither {KEY} nor {token} is valid.", 401)]) as server:
        model = make(server, extra_headers={"x-gateway": f"Bearer {token}"})
        run = es.Agent("shop", model=model).run_sync(journal, "?")
    assert "Neither [hidden] nor [hidden]" in run.error.message
    assert run.error.status == 401
    assert token not in repr(events(journal, run.id, "run.setup_changed"))


def test_pictures_and_documents_go_in_prompts_and_results(journal):
    invoice = es.tool(lambda: es.File("application/pdf", b"%PDF-2"), name="get", read_only=True)
    files = (es.File("application/pdf", b"%PDF-1"), es.File("text/csv", b"a,b", name="t.csv"))
    prompt = es.Prompt("Read these.", (es.Image("image/png", "cG5n"),), files)
    with Server([says(calls("get")), says("Read.")]) as server:
        run = es.Agent("shop", model=gemini(server), tools=[invoice]).run_sync(journal, prompt)
    assert run.output == "Read."
    sent = parts_sent(server.requests[1])
    attached = [base64.b64decode(one["inlineData"]["data"]) for one in sent if "inlineData" in one]
    assert attached == [b"png", b"%PDF-1", b"%PDF-2"]
    assert "a,b" in sent[2]["text"] and sent[3]["text"] == "Read these."


class Verdict(msgspec.Struct):
    cents: int


@pytest.mark.parametrize(
    ("tools", "refused", "asked"),
    [([], False, [True]), ([], True, [True, False]), ([refund], False, [False])],
)
def test_structured_output_is_used_where_the_model_has_it(journal, tools, refused, asked):
    first = [refusal("The response_json_schema has too many states.")] * refused
    with Server([*first, says('{"cents": 5}')]) as server:
        agent = es.Agent("shop", model=gemini(server), output=Verdict, tools=tools)
        assert agent.run_sync(journal, "?").output == Verdict(5)
    configs = [one.json["generationConfig"] for one in server.requests]
    assert ["responseJsonSchema" in one for one in configs] == asked


@pytest.mark.parametrize("given", ["name", "function", "model"])
def test_one_model_serves_runs_on_many_loops_at_once(journal, given, monkeypatch):
    _, chunks = on_openai(Turn("Hi."), es.Usage())
    with Server([stream(*chunks)] * 12) as server, ThreadPoolExecutor(3) as threads:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        make = partial(OpenAIChatModel, "gpt-4o")
        source = {"name": "openai-chat:gpt-4o", "function": make, "model": make()}[given]
        agent = es.Agent("shop", model=PydanticAIModel(source), limits=es.Limits(seconds=60))
        runs = list(threads.map(lambda _: agent.run_sync(journal, "?"), range(12)))
    assert [run.error or run.output for run in runs] == ["Hi."] * 12


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (FallbackModel(CannedModel(), CannedModel()), "FallbackChain"),
        ("nobody:nothing", "nobody"),
        ("google:gemini-2.5-flash", "GOOGLE_API_KEY"),
        (object(), "not <class 'object'>"),
    ],
)
def test_what_cannot_work_is_refused_at_once(model, words, monkeypatch):
    for name in ("GOOGLE_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(es.UsageError, match=words):
        PydanticAIModel(model)


def test_a_context_window_must_be_positive():
    with pytest.raises(es.InvalidValue, match="context_window"):
        PydanticAIModel("test", context_window=-1)
