"""The Agents SDK's items, requests and usage as ours."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from agents import Handoff, Model, ModelResponse, ModelSettings, Tool, ToolApprovalItem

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
from ..frameworks.tracking import OutgoingRequest, Question
from ..frameworks.wire import Reported

_CALLS = {
    "shell_call": "shell",
    "local_shell_call": "local_shell",
    "apply_patch_call": "apply_patch",
    "computer_call": "computer",
}
"""The tools that the application runs, though their calls do not name them."""
_OF_THE_SERVER = ("previous_response_id", "conversation_id", "prompt")


def request_of(model: Model, given: Mapping[str, Any]) -> OutgoingRequest:
    """`given` has the keywords of the model's `get_response`."""
    settings: ModelSettings = given["model_settings"]
    shown = {one.name: getattr(settings, one.name) for one in dataclasses.fields(settings)}
    for more in (shown.pop("extra_args"), shown.pop("extra_body")):
        shown |= more if isinstance(more, Mapping) else {}
    shown.pop("prompt_cache_key", None)  # The SDK makes one up for each run.
    shown |= {name: given.get(name) for name in _OF_THE_SERVER}
    name = getattr(model, "model", None)
    is_routed = any(
        kind.__name__ in ("LitellmModel", "AnyLLMModel") for kind in type(model).__mro__
    )
    info = describing.model_info(
        "litellm" if is_routed else "openai",
        name if isinstance(name, str) else type(model).__name__,
        shown,
    )
    schema = given["output_schema"]
    output = schema.json_schema() if schema and not schema.is_plain_text() else None
    tools = tuple(map(_schema, [*given["tools"], *given["handoffs"]]))
    setup = Setup(info, given["system_instructions"] or "", tools, output)
    return OutgoingRequest(setup, list(_messages(given["input"])), settings.max_tokens)


def reply_of(output: list[Any]) -> Reply:
    return Reply(tuple(_part(_fields(one)) for one in output))


def reported_of(used: Any, tier: object) -> Reported:
    """`tier` is the service tier that was asked for."""
    if used is None:
        return Reported()
    inputs = used.input_tokens_details
    usage = Usage(
        input_tokens=used.input_tokens,
        cached_input_tokens=inputs.cached_tokens or 0,
        cache_write_tokens=getattr(inputs, "cache_write_tokens", 0) or 0,
        output_tokens=used.output_tokens,
        reasoning_tokens=used.output_tokens_details.reasoning_tokens or 0,
    )
    return Reported(usage, terms={"service_tier": str(tier)} if tier else {})


def question_of(item: ToolApprovalItem) -> Question:
    part, name = _part(_fields(item.raw_item)), item.name or ""
    arguments = part.arguments if isinstance(part, ToolCall) else item.arguments or ""
    call = ToolCall(name, arguments, item.call_id or "")
    return Question(call.vendor_id, "approval", call, reason=f"{name} needs approval.")


def labels_of(responses: list[ModelResponse]) -> dict[str, str]:
    """A state has no id of its run. What it has from pause to pause is the run's first reply."""
    ids = [
        [first.request_id, *(_fields(one).get("call_id") for one in first.output)]
        for first in responses[:1]
    ]
    return {"first_reply": sha256(json.dumps(ids).encode()).hexdigest()[:32]}


def prompt_of(input: str | list[Any]) -> Any:
    """Of a whole conversation, what came after the model last spoke."""
    if isinstance(input, str):
        return input
    items = describing.plain(input)
    replies = [at for at, item in enumerate(items) if item.get("role") == "assistant"]
    new = items[replies[-1] + 1 :] if replies else items
    return new[0].get("content", new) if len(new) == 1 else new


def _fields(item: Any) -> Mapping[str, Any]:
    return item if isinstance(item, Mapping) else item.model_dump(exclude_unset=True)


def _messages(input: str | list[Any]) -> Iterator[Message]:
    """The items that a model wrote in a row make one reply."""
    parts: list[Part] = []
    names: dict[str, str] = {}
    for item in (
        [{"role": "user", "content": input}] if isinstance(input, str) else map(_fields, input)
    ):
        kind, role = item.get("type", "message"), item.get("role", "assistant")
        is_result = kind.endswith(("_output", "_response"))
        if role == "assistant" and not is_result:
            parts.append(part := _part(item))
            if isinstance(part, ToolCall):
                names[part.vendor_id] = part.name
            continue
        if parts:
            yield Reply(tuple(parts))
            parts = []
        if is_result:
            id = item.get("call_id") or item.get("approval_request_id") or ""
            output = item.get("output", {key: item[key] for key in item if key != "provider_data"})
            yield describing.result(id, names.get(id, ""), output, item.get("status") == "failed")
        else:
            yield describing.prompt(item.get("content", ""), role)
    if parts:
        yield Reply(tuple(parts))


def _part(item: Mapping[str, Any]) -> Part:
    match kind := item.get("type", "message"):
        case "message":
            said = item.get("content") or ""
            pieces = (
                [said]
                if isinstance(said, str)
                else [one.get("text") or one.get("refusal") or "" for one in said]
            )
            return Text("".join(pieces), None, item.get("phase") == "commentary")
        case "reasoning":
            ideas = [*(item.get("summary") or ()), *(item.get("content") or ())]
            return Reasoning("\n".join(one.get("text", "") for one in ideas))
        case "function_call" | "custom_tool_call":
            return ToolCall(
                item["name"], item.get("arguments") or item.get("input") or "", item["call_id"]
            )
    if kind in _CALLS:
        what: Any = next(
            filter(None, map(item.get, ("action", "actions", "operation", "operations"))), {}
        )
        return ToolCall(_CALLS[kind], describing.text(what), item.get("call_id", ""))
    return Opaque(
        describing.plain(
            {key: item[key] for key in item if key not in ("provider_data", "created_by")}
        )
    )


def _schema(tool: Tool | Handoff[Any, Any]) -> ToolSchema:
    if isinstance(tool, Handoff):
        return ToolSchema(
            tool.tool_name, tool.tool_description, describing.schema(tool.input_json_schema)
        )
    parameters = describing.schema(getattr(tool, "params_json_schema", {}))
    return ToolSchema(tool.name, getattr(tool, "description", None) or "", parameters)
