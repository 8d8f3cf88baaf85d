"""A loopback server on the wires of OpenAI and Anthropic, with a log of what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import eventstore as es

MODELS = {"chat": "gpt-4.1", "responses": "gpt-4.1", "anthropic": "claude-sonnet-4-6"}


class Call(NamedTuple):
    """A request in no vendor's form. A message is a role and its text, a call or a result."""

    model: str
    instructions: str
    messages: list
    tools: dict
    top_p: float | None

    @classmethod
    def on_record(cls, request):
        messages = []
        for one in request.messages:
            if isinstance(one, es.Prompt):
                messages.append(("user", one.text))
            elif isinstance(one, es.ToolResult):
                messages.append(("result", one.call.vendor_id, one.text))
            else:
                messages += [("assistant", one.text)] * bool(one.text)
                messages += [_call(c.vendor_id, c.name, c.arguments) for c in one.tool_calls]
        tools = {one.name: (one.description, _fields(one.parameters)) for one in request.tools}
        return cls(
            request.model.name,
            request.instructions,
            _paired(messages),
            tools,
            request.settings.get("top_p"),
        )


class Vendor(ThreadingHTTPServer):
    """`script` takes a `Call`. It gives a text, a list of (tool, arguments), or an HTTP status."""

    daemon_threads = True

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.url = script, f"http://127.0.0.1:{self.server_port}"
        self.log, self.bodies = [], []
        """Each `Call` with the usage that was reported for it, and each request as it came."""
        self.tier, self.hour_writes, self.output_tokens = "default", 0, 40
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        vendor = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        read, write = _WIRES[self.path.partition("?")[0].rpartition("/")[2]]
        vendor.bodies.append(body)
        said, number = vendor.script(call := read(body)), len(vendor.bodies)
        if isinstance(said, int):
            vendor.log.append((call, es.Usage()))
            return self._send(said, "application/json", '{"error": {"message": "No."}}')
        limit = next(filter(None, map(body.get, _LIMITS)), 10**9)
        written = vendor.hour_writes + 7 if read is _read_anthropic else 0
        usage = es.Usage(
            500 + number + written, 100 + number, written, min(vendor.output_tokens, limit)
        )
        vendor.log.append((call, usage))
        calls = (
            []
            if isinstance(said, str)
            else [(f"call_{number}_{n}", *one) for n, one in enumerate(said)]
        )
        head = {"id": f"reply_{number}", "model": body["model"]}
        whole, events = write(
            head, "" if calls else said, calls, usage, vendor.output_tokens > limit, vendor
        )
        if not body.get("stream"):
            return self._send(200, "application/json", json.dumps(whole))
        lines = [
            f"event: {one.get('type')}\n" * ("type" in one) + f"data: {json.dumps(one)}\n\n"
            for one in events
        ]
        return self._send(
            200, "text/event-stream", "".join(lines) + "data: [DONE]\n\n" * (read is _read_chat)
        )

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


def _text(content, between=""):
    return (
        content
        if isinstance(content, str)
        else between.join(one.get("text", "") for one in content or ())
    )


def _call(id, name, arguments):
    return "call", id, name, json.loads(arguments) if isinstance(arguments, str) else arguments


def _paired(messages):
    """Each result right after its call, where the Agents SDK moves it for LiteLLM."""
    results = {one[1]: [one] for one in messages if one[0] == "result"}
    rest = [one for one in messages if one[0] != "result"]
    paired = [each for one in rest for each in (one, *results.get(one[1], ()))]
    assert len(paired) == len(messages)
    return paired


def _fields(schema):
    """Clients add to a schema what a vendor's strict mode needs."""
    return {name: one.get("type") for name, one in schema.get("properties", {}).items()}


def _request(body, instructions, messages):
    tools = [one.get("function", one) for one in body.get("tools") or ()]
    shown = {
        t["name"]: (t.get("description") or "", _fields(t.get("parameters") or t["input_schema"]))
        for t in tools
    }
    instructions += "".join(one[1] for one in messages if one[0] in ("system", "developer"))
    said = [one for one in messages if one[0] not in ("system", "developer") and one[1]]
    return Call(body["model"], instructions, _paired(said), shown, body.get("top_p"))


def _read_chat(body):
    messages = []
    for one in body["messages"]:
        if one["role"] == "tool":
            messages.append(("result", one["tool_call_id"], _text(one["content"])))
        else:
            messages.append((one["role"], _text(one.get("content"))))
            messages += [
                _call(call["id"], **call["function"]) for call in one.get("tool_calls") or ()
            ]
    return _request(body, "", messages)


def _read_responses(body):
    messages = []
    for one in body["input"]:
        if one.get("type") == "function_call":
            messages.append(_call(one["call_id"], one["name"], one["arguments"]))
        elif one.get("type") == "function_call_output":
            messages.append(("result", one["call_id"], _text(one["output"])))
        else:
            messages.append((one["role"], _text(one["content"])))
    return _request(body, body.get("instructions") or "", messages)


def _read_anthropic(body):
    messages = []
    for one in body["messages"]:
        content = one["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_use":
                messages.append(_call(block["id"], block["name"], block["input"]))
            elif block["type"] == "tool_result":
                messages.append(("result", block["tool_use_id"], _text(block["content"])))
            else:
                messages.append((one["role"], block.get("text")))
    return _request(body, _text(body.get("system"), "\n\n"), messages)


def _write_chat(head, text, calls, usage, is_cut, vendor):
    message = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {
                "index": n,
                "id": id,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(given)},
            }
            for n, (id, name, given) in enumerate(calls)
        ]
    used = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total_tokens,
        "prompt_tokens_details": {"cached_tokens": usage.cached_input_tokens},
    }
    head = head | {"created": 1, "service_tier": vendor.tier, "object": "chat.completion"}
    ending = {
        "index": 0,
        "finish_reason": "length" if is_cut else "tool_calls" if calls else "stop",
    }
    chunks = [
        {"choices": [{"index": 0, "delta": message}]},
        {"choices": [ending | {"delta": {}}]},
        {"choices": [], "usage": used},
    ]
    whole = head | {"choices": [ending | {"message": message}], "usage": used}
    return whole, [head | {"object": "chat.completion.chunk"} | one for one in chunks]


def _write_responses(head, text, calls, usage, is_cut, vendor):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    output = [
        {
            "type": "function_call",
            "id": f"fc_{id}",
            "call_id": id,
            "name": name,
            "arguments": json.dumps(given),
        }
        for id, name, given in calls
    ] or [
        {
            "type": "message",
            "id": f"msg_{head['id']}",
            "role": "assistant",
            "status": "completed",
            "content": content,
        }
    ]
    used = {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "total_tokens": usage.total_tokens,
        "input_tokens_details": {"cached_tokens": usage.cached_input_tokens},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    head = head | {"object": "response", "created_at": 1, "service_tier": vendor.tier, "output": []}
    status = "incomplete" if is_cut else "completed"
    whole = head | {"output": output, "usage": used, "status": status}
    whole |= {"incomplete_details": {"reason": "max_output_tokens"}} if is_cut else {}
    events = [{"type": "response.created", "response": head}]
    for index, item in enumerate(output):
        at = {"output_index": index, "item_id": item["id"], "content_index": 0}
        kind, delta, empty = (
            ("function_call_arguments", item["arguments"], {"arguments": ""})
            if calls
            else ("output_text", text, {"content": []})
        )
        events.append(at | {"type": "response.output_item.added", "item": item | empty})
        events.append(at | {"type": f"response.{kind}.delta", "delta": delta})
        events.append(at | {"type": "response.output_item.done", "item": item})
    events.append({"type": f"response.{status}", "response": whole})
    return whole, [one | {"sequence_number": n} for n, one in enumerate(events)]


def _write_anthropic(head, text, calls, usage, is_cut, vendor):
    blocks = [
        {"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls
    ]
    blocks = blocks or [{"type": "text", "text": text}]
    written = usage.cache_write_tokens
    used = {
        "input_tokens": usage.input_tokens - usage.cached_input_tokens - written,
        "output_tokens": usage.output_tokens,
        "cache_read_input_tokens": usage.cached_input_tokens,
        "cache_creation_input_tokens": written,
        "cache_creation": {
            "ephemeral_5m_input_tokens": written - vendor.hour_writes,
            "ephemeral_1h_input_tokens": vendor.hour_writes,
        },
    }
    head = head | {"type": "message", "role": "assistant", "content": [], "usage": used}
    ending = {"stop_reason": "max_tokens" if is_cut else "tool_use" if calls else "end_turn"}
    events = [{"type": "message_start", "message": head | {"usage": used | {"output_tokens": 1}}}]
    for index, block in enumerate(blocks):
        empty = block | ({"input": {}} if calls else {"text": ""})
        delta = (
            {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            if calls
            else {"type": "text_delta", "text": text}
        )
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    events.append(
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage.output_tokens}}
    )
    return head | ending | {"content": blocks}, [*events, {"type": "message_stop"}]


_WIRES = {
    "completions": (_read_chat, _write_chat),
    "responses": (_read_responses, _write_responses),
    "messages": (_read_anthropic, _write_anthropic),
}
