"""What is sent, where to, and with which key."""

import json
import re

import httpx
import pytest

from eventstore.adapters.providers import model_named, writer
from eventstore.adapters.providers.chat import OpenAIChat
from eventstore.errors import UsageError
from eventstore.harness.models.model import ModelError
from eventstore.values.messages import (
    Opaque,
    Prompt,
    Reasoning,
    Reply,
    Setup,
    Text,
    ToolCall,
    ToolSchema,
)
from tests.wire import Server, document, stream

from .support import (
    PROVIDERS,
    Heard,
    answered,
    ask,
    every_wire,
    failure,
    mock_client,
    request_for,
    whole,
)

pytestmark = pytest.mark.anyio

KEY = "sk-test-0123456789abcdef"
TOOLS = (ToolSchema("time", "The time.", {"type": "object"}),)
DESTINATIONS = {
    "openai": ("OPENAI", "https://api.openai.com/v1/chat/completions"),
    "openai-responses": ("OPENAI", "https://api.openai.com/v1/responses"),
    "anthropic": ("ANTHROPIC", "https://api.anthropic.com/v1/messages"),
    "deepseek": ("DEEPSEEK", "https://api.deepseek.com/chat/completions"),
    "groq": ("GROQ", "https://api.groq.com/openai/v1/chat/completions"),
    "mistral": ("MISTRAL", "https://api.mistral.ai/v1/chat/completions"),
    "ollama": ("OLLAMA", "http://localhost:11434/v1/chat/completions"),
    "openrouter": ("OPENROUTER", "https://openrouter.ai/api/v1/chat/completions"),
    "together": ("TOGETHER", "https://api.together.xyz/v1/chat/completions"),
    "xai": ("XAI", "https://api.x.ai/v1/chat/completions"),
}


async def mock_request(vendor, **options):
    wire = model_named(f"{vendor}:m").info.wire.partition(":")[0]
    requests = []
    client = mock_client(whole(wire), requests)
    await ask(model_named(f"{vendor}:m", client=client, **options))
    assert not client.is_closed
    return requests[0]


def key_of(request):
    return request.headers.get("x-api-key") or request.headers.get("authorization")


@pytest.mark.parametrize("vendor", DESTINATIONS)
async def test_each_vendor_gets_its_own_url_and_key(vendor, monkeypatch):
    for prefix, _ in DESTINATIONS.values():
        monkeypatch.setenv(f"{prefix}_API_KEY", f"key-of-{prefix}\n")
    prefix, url = DESTINATIONS[vendor]
    request = await mock_request(vendor)
    assert request.url == url
    assert key_of(request) == ("" if vendor == "anthropic" else "Bearer ") + f"key-of-{prefix}"


@pytest.mark.parametrize("vendor", [vendor for vendor in DESTINATIONS if vendor != "ollama"])
async def test_a_missing_key_is_named(vendor):
    with pytest.raises(UsageError, match=f"Set {DESTINATIONS[vendor][0]}_API_KEY"):
        await mock_request(vendor)


async def test_a_key_does_not_follow_base_url_to_another_vendor(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(UsageError, match="DEEPSEEK_API_KEY"):
        await mock_request("openai", base_url="https://api.deepseek.com/v1")
    assert key_of(await mock_request("ollama")) is None


async def test_the_environments_key_goes_to_no_host_that_it_was_not_meant_for(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    other = "https://models.example/v1"
    with pytest.raises(UsageError, match=r"OPENAI_API_KEY is for openai.*models\.example"):
        await mock_request("openai", base_url=other)
    assert key_of(await mock_request("openai", base_url=other, api_key="")) is None
    own = await mock_request("openai", base_url=other, headers={"Authorization": "Bearer own"})
    assert KEY not in str(own.headers.raw)
    assert KEY in key_of(await mock_request("openai", base_url="http://localhost:8000/v1"))
    monkeypatch.setenv("OPENAI_BASE_URL", other)
    assert KEY in key_of(await mock_request("openai", base_url=other))


async def test_a_base_url_from_the_environment_needs_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://gateway.test/a%2Fb/?api-version=1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://gateway.test")
    request = await mock_request("openai")
    assert request.url == "http://gateway.test/a%2Fb/chat/completions?api-version=1"
    request = await mock_request("anthropic")
    assert request.url == "http://gateway.test/v1/messages"
    assert request.headers["anthropic-version"] == "2023-06-01"
    request = await mock_request("anthropic", headers={"Anthropic-Version": "2026-10-21"})
    assert request.headers["anthropic-version"] == "2026-10-21"


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": f"{KEY}\n{KEY}"},
        {"api_key": f"{KEY}\u200b"},
        {"api_key": "k", "headers": {"x-token": f"a\r\n{KEY}"}},
        {"base_url": f"gateway.test/{KEY}"},
        {"base_url": f"http://gateway.test:{KEY}"},
        {"base_url": "http://gateway.test:99999"},
    ],
)
async def test_a_bad_key_or_url_is_refused_without_quoting_it(options):
    with pytest.raises(UsageError) as caught:
        await mock_request("openai", **options)
    assert KEY not in str(caught.value)
    assert caught.value.__context__ is None


@every_wire
async def test_a_key_that_the_server_quotes_is_hidden(wire):
    error = {"error": {"message": f"Bad key {KEY}."}}
    for response in [
        document(error, status=401, headers={"x-request-id": KEY}),
        stream(error),
        document(["x" * 1900, *[KEY] * 9]),
    ]:
        heard = Heard()
        raised = await failure(wire, response, api_key=KEY, heard=heard)
        assert "[hidden]" in str(raised) or "[redacted:" in str(raised)
        assert "sk-" not in repr((raised, raised.__context__, heard.notes))


async def test_credentials_in_urls_and_headers_are_hidden():
    secrets = ["password1", "query-secret", "a-long-secret-in-the-path", "client-token"]
    client = mock_client(document({"message": " ".join(secrets)}, status=403))
    client.headers["authorization"] = "Bearer client-token"
    url = f"http://me:{secrets[0]}@gateway.test/{secrets[2]}?key={secrets[1]}"
    with pytest.raises(ModelError, match=r"HTTP 403:( \[hidden\]){4}$"):
        await ask(OpenAIChat("m", base_url=url, client=client))


@every_wire
async def test_info_has_the_settings_and_nothing_of_the_connection(wire):
    settings = {"temperature": 0.5, "max_output_tokens": 9}
    settings["mcp_servers"] = [{"name": "docs", "authorization_token": KEY}]
    model = PROVIDERS[wire]("m", base_url="http://a.test", api_key=KEY, stream=False, **settings)
    assert model.info == PROVIDERS[wire]("m", **settings).info
    assert model.info.settings.keys() == settings.keys()
    assert KEY not in repr((model, model.info))

    request = await request_for(wire, **settings)
    assert (request["temperature"], request["mcp_servers"]) == (0.5, settings["mcp_servers"])
    limit = {"responses": "max_output_tokens"}
    assert request[limit.get(wire, "max_tokens")] == 9
    assert "tools" not in request


@pytest.mark.parametrize(
    ("spec", "options", "words"),
    [
        ("gpt-4o", {}, "vendor:name"),
        ("openai:", {}, "vendor:name"),
        ("acme:m", {}, "anthropic, deepseek"),
        ("openai:m", {"messages": []}, "not a setting"),
        ("openai:m", {"temperature": float("nan")}, "JSON data"),
        ("openai:m", {"tools": "web"}, "a list"),
        ("openai:m", {"client": httpx.Client}, "AsyncClient"),
        ("anthropic:m", {"cache": "1d"}, "5m"),
    ],
)
def test_a_model_that_cannot_work_is_refused(spec, options, words):
    with pytest.raises(UsageError, match=words):
        model_named(spec, **options)


def test_a_model_name_may_have_colons():
    assert model_named("ollama:qwen3:8b").info.name == "qwen3:8b"


@every_wire
async def test_server_side_tools_join_the_agents_tools(wire):
    with Server([whole(wire)]) as server:
        model = PROVIDERS[wire]("m", base_url=server.url, tools=[{"type": "web_search"}])
        await ask(model, tools=TOOLS)
    search, ours = server.requests[0].json["tools"]
    assert search == {"type": "web_search"}
    assert ours.get("function", ours)["name"] == "time"


async def test_presets_have_their_quirks():
    history = answered(Reply((ToolCall("time", ""),)), ["Noon"])
    assert (await request_for("chat"))["stream_options"] == {"include_usage": True}
    assert "stream_options" not in await request_for("chat", stream=False)
    assert "stream_options" not in await request_for("chat", vendor="mistral")
    request = await request_for("chat", history, vendor="deepseek", max_output_tokens=9)
    assert (request["messages"][0]["reasoning_content"], request["max_tokens"]) == ("", 9)


@every_wire
async def test_any_character_is_sent(wire):
    request = await request_for(wire, [Prompt("a\ud800b\x00\u2028\udc00")], "c\udfff")
    text = json.dumps(request)
    assert json.dumps("a\ufffdb\x00\u2028\ufffd") in text
    assert json.dumps("c\ufffd") in text


@every_wire
@pytest.mark.parametrize("origin", ["", "chat:deepseek"])
async def test_a_reply_from_elsewhere_keeps_only_its_text_and_calls(wire, origin):
    foreign = {"field": "foreign"}
    call = ToolCall("time", "{}", "foreign.0", extra=foreign)
    parts = (Reasoning("foreign", foreign), Opaque(foreign), Text("Wait.", foreign), call)
    text = json.dumps(await request_for(wire, answered(Reply(parts, origin), ["Noon"])))
    assert "foreign" not in text
    assert all(word in text for word in ["Wait.", "time", "Noon"])


@every_wire
async def test_empty_and_repeated_ids_are_replaced(wire):
    def turn(*ids):
        return answered(Reply(tuple(ToolCall("time", "{}", id) for id in ids), wire), "xy")

    request = await request_for(wire, [*turn("c00000001", ""), *turn("c00000001", "")])
    ids = re.findall(r'"(?:id|call_id|tool_call_id|tool_use_id)": "(\w{9})"', json.dumps(request))
    a, b, c, d = dict.fromkeys(ids)
    assert a == "c00000001"
    assert ids == [a, b, a, b, c, d, c, d]


@every_wire
@pytest.mark.parametrize("arguments", ['{"city": "Os', "[1]", "[" * 100_000], ids=len)
async def test_invalid_arguments_are_sent_back_inside_an_object(wire, arguments):
    request = await request_for(wire, answered(Reply((ToolCall("time", arguments),), wire), [""]))
    match request:
        case {"input": [{"arguments": text}, _]}:
            sent = json.loads(text)
        case {"messages": [{"tool_calls": [call]}, _]}:
            sent = json.loads(call["function"]["arguments"])
        case {"messages": [{"content": [block]}, _]}:
            sent = block["input"]
    assert sent == {"invalid_json": arguments}


async def test_anthropic_is_sent_no_blank_text():
    history = [Prompt(""), Reply((Text(" \n"),), "anthropic"), Prompt("Well?")]
    request = await request_for("anthropic", history, " ", cache=None)
    texts = [{"type": "text", "text": text} for text in ["(empty)", "Well?"]]
    assert request["messages"] == [{"role": "user", "content": texts}]
    assert "system" not in request


async def test_anthropic_leaves_room_to_answer_after_thinking():
    request = await request_for("anthropic", thinking={"type": "enabled", "budget_tokens": 20_000})
    assert request["max_tokens"] > 20_000


@pytest.mark.parametrize("cache", ["5m", "1h"])
async def test_anthropic_breakpoints_move_with_the_conversation(cache):
    thinking = Reasoning("Hm.", {"type": "thinking", "signature": "c2ln"})
    reply = Reply((thinking, ToolCall("time", "{}"), ToolCall("time", "{}")), "anthropic")
    messages = [Prompt("Hi")]
    with Server([whole("anthropic")] * 4) as server:
        model = model_named("anthropic:m", base_url=server.url, cache=cache)
        async with model.open(Setup(model.info, "Be brief.", TOOLS)) as conversation:
            for _ in range(4):
                await conversation.complete(messages, Heard())
                messages += answered(reply, "ab")

    assert [request.body.count(b"cache_control") for request in server.requests] == [3, 4, 4, 4]
    last = server.requests[-1].json
    turns = [message["content"] for message in last["messages"]]
    for blocks in [last["tools"], last["system"], turns[-3], turns[-1]]:
        assert blocks[-1]["cache_control"].get("ttl", "5m") == cache


async def test_anthropic_breakpoints_give_way_to_the_callers():
    request = await request_for("anthropic", None, "Be brief.", cache_control={"type": "ephemeral"})
    assert json.dumps(request).count("cache_control") == 1


@every_wire
async def test_each_message_and_tool_is_encoded_once(wire, monkeypatch):
    encoded, encode = [], writer.to_bytes
    for module in ("writer", "anthropic"):
        monkeypatch.setattr(
            f"eventstore.adapters.providers.{module}.to_bytes",
            lambda value: encoded.append(repr(value)) or encode(value),
        )
    messages = [Prompt("First.")]
    with Server([whole(wire)] * 3) as server:
        model = PROVIDERS[wire]("m", base_url=server.url)
        async with model.open(Setup(model.info, "Be brief.", TOOLS)) as conversation:
            for _ in range(3):
                messages += [(await conversation.complete(messages, Heard())).reply, Prompt("On.")]
    for word in ["First.", "Be brief.", "The time."]:
        assert "".join(encoded).count(word) == 1
        assert word.encode() in server.requests[-1].body


@pytest.mark.parametrize("name", ["Authorization", "apiKey", "x-api-key", "authorizationToken"])
def test_a_credential_in_a_setting_is_hidden_however_it_is_spelled(name):
    assert "canary" not in repr(PROVIDERS["chat"]("m", gateway={name: "canary"}).info)


@pytest.mark.parametrize("name", ["extra_body", "default_headers", "auth_token"])
def test_an_option_of_a_vendors_sdk_is_not_taken_for_a_setting(name):
    with pytest.raises(UsageError, match="vendor's SDK"):
        PROVIDERS["anthropic"]("m", **{name: "canary"})
