"""LangChain's messages, requests and usage as ours."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.utils.function_calling import convert_to_json_schema
from langgraph.types import Command

from eventstore.values.messages import (
    Message,
    Opaque,
    Part,
    Reasoning,
    Reply,
    Setup,
    Text,
    ToolCall,
    ToolSchema,
)
from eventstore.values.usage import Usage

from ..frameworks import describing
from ..frameworks.tracking import OutgoingRequest
from ..frameworks.wire import Reported
from ..providers.endpoint import public_settings

LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_NOT_SETTINGS = ("model", "model_name", "_type", "tools", "response_format", "responses")
_TOLD_APART = ("text", "reasoning", "tool_call", "tool_call_chunk", "invalid_tool_call")
_TIERS = ("flex", "priority")


def request_of(
    messages: Sequence[BaseMessage],
    params: Mapping[str, Any],
    facts: Mapping[str, Any],
    can_cap: bool,
) -> OutgoingRequest:
    """`params` and `facts` are what LangChain tells callbacks of the model and of the call."""
    name = facts.get("ls_model_name") or params.get("model") or params.get("_type")
    settings = {key: value for key, value in params.items() if key not in _NOT_SETTINGS}
    model = describing.model_info(
        facts.get("ls_provider") or "unknown", name or "unknown", settings
    )
    leading = next((at for at, one in enumerate(messages) if one.type != "system"), len(messages))
    instructions = "\n".join(describing.content(one.content)[0] for one in messages[:leading])
    tools = tuple(map(_schema, params.get("tools") or ()))
    output = params.get("response_format")
    output = (
        convert_to_json_schema(output) if isinstance(output, type) else describing.plain(output)
    )
    return OutgoingRequest(
        Setup(model, instructions, tools, output),
        list(map(_message, messages[leading:])),
        next(filter(None, map(params.get, LIMITS)), facts.get("ls_max_tokens")),
        can_cap,
        _place(facts),
    )


def _place(facts: Mapping[str, Any]) -> str:
    """The task. Those that `Send` made of one node have their number after a `#`."""
    task, path = facts.get("langgraph_checkpoint_ns", ""), facts.get("langgraph_path", ())
    return f"{task}#{path[1]}" if len(path) > 1 and isinstance(path[1], int) else str(task)


def reply_of(message: BaseMessage) -> Reply:
    has_blocks = not isinstance(message.content, str) or any(message.additional_kwargs.values())
    blocks: Sequence[Any] = message.content_blocks if has_blocks else ()
    parts: list[Part] = [
        Reasoning(b.get("reasoning", "")) for b in blocks if b["type"] == "reasoning"
    ]
    parts += [Opaque(describing.plain(one)) for one in blocks if one["type"] not in _TOLD_APART]
    parts += [Text(str(text))] if (text := message.text) else []
    if isinstance(message, AIMessage):
        for call in (*message.tool_calls, *message.invalid_tool_calls):
            parts.append(
                ToolCall(call["name"] or "", describing.text(call["args"]), call["id"] or "")
            )
    return Reply(tuple(parts))


def reported_of(message: BaseMessage) -> Reported:
    """LangChain names a count after its service tier, and cache writes after how long they last."""
    used, about = getattr(message, "usage_metadata", None) or {}, message.response_metadata
    given, made = used.get("input_token_details", {}), used.get("output_token_details", {})
    tier = next((one for one in _TIERS if one in given), about.get("service_tier"))

    def count(details: Mapping[str, int], name: str) -> int:
        return details.get(name) or details.get(f"{tier}_{name}") or 0

    brief, hour = (count(given, f"ephemeral_{time}_input_tokens") for time in ("5m", "1h"))
    usage = Usage(
        input_tokens=used.get("input_tokens", 0),
        cached_input_tokens=count(given, "cache_read"),
        cache_write_tokens=brief + hour or count(given, "cache_creation"),
        output_tokens=used.get("output_tokens", 0),
        reasoning_tokens=count(made, "reasoning"),
        input_audio_tokens=count(given, "audio"),
        output_audio_tokens=count(made, "audio"),
    )
    reason = about.get("finish_reason") or about.get("stop_reason") or about.get("stopReason")
    terms = {"service_tier": str(tier)} if tier else {}
    return Reported(usage, hour, terms=terms, finish_reason=str(reason or ""))


def gist(state: Any) -> Any:
    """The state with only its last message, for the checkpoints have the whole conversation."""
    if isinstance(state, Command):
        return {name: value for name, value in describing.plain(state).items() if value}
    if isinstance(state, BaseMessage):
        return state.text
    if not isinstance(state, dict):
        return state
    short = {key: _last_text(value, key == "messages") for key, value in state.items()}
    if all(short[key] is value for key, value in state.items()):
        return state
    return (
        short["messages"]
        if list(short) == ["messages"] and isinstance(short["messages"], str)
        else short
    )


def _last_text(value: Any, has_messages: bool) -> Any:
    last = value[-1] if isinstance(value, list) and value else value
    if not (isinstance(last, BaseMessage) or (has_messages and value)):
        return value
    try:
        return str(convert_to_messages([last])[0].text)
    except (ValueError, NotImplementedError):  # The application's own kind of message.
        return value


def _message(message: BaseMessage) -> Message:
    if isinstance(message, AIMessage):
        return reply_of(message)
    if isinstance(message, ToolMessage):
        is_error = message.status == "error"
        return describing.result(
            message.tool_call_id, message.name or "", message.content, is_error
        )
    role = "user" if message.type == "human" else getattr(message, "role", message.type)
    return describing.prompt(message.content, role)


def _schema(tool: Any) -> ToolSchema:
    """It is in the vendor's own form by now. One of the vendor's own tools has only settings."""
    given = describing.schema(tool)
    given = given.get("function", given) if isinstance(given, dict) else {"name": str(given)}
    rest = {key: value for key, value in given.items() if key not in ("name", "description")}
    parameters = rest.get("parameters") or rest.get("input_schema") or public_settings(rest)
    return ToolSchema(
        given.get("name") or given.get("type", ""), given.get("description") or "", parameters
    )
