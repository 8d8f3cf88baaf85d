"""A model API on loopback that speaks all three wires, and misbehaves when it is told to.

Like a real model it has no state, keeps to a cap, and calls a tool again if that has failed.
"""

import json
import queue
import re
import threading
import time
import uuid
from dataclasses import replace

from tests.providers.support import block_events, chunk, events
from tests.wire import Server, document, stream

_THINKING_SECONDS = 0.03
_WIRES = {"completions": "chat", "responses": "responses", "messages": "anthropic"}
_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_CUT_OFF = {"chat": "length", "responses": "max_output_tokens", "anthropic": "max_tokens"}
_LONGEST_REPLY = 30
"""In tokens. A budget that has less left sets a lower cap."""
_SHOP_TURNS = (("lookup", "reserve", "notify", "clerk"), ("refund", "ship", "scribe"))


class Vendor(Server):
    def __init__(self):
        super().__init__(iter(self._respond, None))
        self.requests = _OwnRequest()
        self._armed = queue.SimpleQueue()

    def spoil(self, how):
        """Pass the next response through `how`. The event tells that it was done."""
        done = threading.Event()
        self._armed.put((how, done))
        return done

    def _respond(self):
        response = stream(*_reply(self.requests.request))
        time.sleep(_THINKING_SECONDS)
        try:
            how, done = self._armed.get_nowait()
        except queue.Empty:
            return response
        done.set()
        return how(response)


class _OwnRequest(threading.local):
    """Each connection has a thread, which needs only the request that it is answering."""

    def append(self, request):
        self.request = request


def cut_short(response, share, stall):
    return replace(response, cut_at=int(len(response.body) * share), stall=stall)


def rate_limit(seconds):
    error = {"error": {"type": "rate_limit_error", "message": "Slow down."}}
    return document(error, status=429, headers={"retry-after-ms": str(int(seconds * 1000))})


def _reply(request):
    def left(names):
        return [name for name in names if f"{name} done".encode() not in request.body]

    wire = _WIRES[request.path.rpartition("/")[2]]
    if (cap := next(filter(None, map(request.json.get, _CAPS)))) < _LONGEST_REPLY:
        return _cut_off(wire, cap)
    if wire == "responses":
        return events("responses", ["scribe", " done"])
    if wire == "anthropic":
        return _anthropic_call("audit") if left(["audit"]) else _anthropic_text()
    names = next(filter(None, map(left, _SHOP_TURNS)), None)
    return _chat_calls(names) if names else events("chat", ["shop", " done"])


def _cut_off(wire, cap):
    text = json.dumps(events(wire, ["."], _CUT_OFF[wire]))
    return json.loads(re.sub(r'("(?:output|completion)_tokens": )5', rf"\g<1>{cap}", text))


def _chat_calls(names):
    *text, last, end = events("chat", ["One ", "moment."], "tool_calls")
    calls = []
    for index, name in enumerate(names):
        function = {"name": name, "arguments": '{"input": "Go on."}'}
        call = {"index": index, "id": uuid.uuid4().hex, "type": "function", "function": function}
        calls.append(chunk(tool_calls=[call]))
    return [*text, *calls, last, end]


def _anthropic_text():
    return events("anthropic", ["clerk", " done"])


def _anthropic_call(name):
    *text, last, end = events("anthropic", ["One ", "moment."], "tool_use")
    block = {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": {}}
    arguments = {"type": "input_json_delta", "partial_json": '{"input": "Go on."}'}
    return [*text, *block_events(1, block, arguments), last, end]
