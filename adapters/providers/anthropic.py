"""The Anthropic Messages API."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, ClassVar, Literal

from eventstore.errors import UsageError
from eventstore.values.files import PDF, File
from eventstore.values.messages import (
    Image,
    Message,
    Opaque,
    Part,
    Reasoning,
    Reply,
    Setup,
    Text,
    ToolCall,
    ToolResult,
)
from eventstore.values.usage import Usage

from .documents import (
    Object,
    get_count,
    get_object,
    get_objects,
    get_text,
    joined,
    parse,
    to_bytes,
    to_text,
    without,
)
from .limits import Malformed
from .model import HttpModel
from .reader import Charge, PartDraft, ResponseReader
from .schemas import STRICTEST, function_of
from .vendors import ANTHROPIC
from .writer import EMPTY, RequestWriter

DEFAULT_OUTPUT_TOKENS = 8192
"""The API requires a limit. A thinking budget is added to this one."""
THINKING_OUTPUT_TOKENS = 64_000
"""For a model that decides for itself how long to think, as all do from Claude 5 on."""
LEAST_THINKING = 1024

_THINKS_BY_DEFAULT = re.compile(r"claude-[a-z]+-([5-9]|\d\d)\b")
_RUNS_CODE = re.compile(r"code_execution_|web_(search|fetch)_(?!2025)")
_STALE_THINKING = "bound to a different conversation"
_BINDING_BETA = "thinking-binding-controls-2026-08-01"
CONTAINER = "container"
"""The type of a part of our own making, which keeps the id of a reply's container."""
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_KINDS: dict[str, type[Part]] = {
    "text": Text,
    "thinking": Reasoning,
    "redacted_thinking": Reasoning,
    "tool_use": ToolCall,
}
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "input_json_delta": "partial_json",
}


class Anthropic(HttpModel):
    """A model on the Messages API. `HttpModel` has the other options.

    `cache` is how long prompts stay cached, and None sets no breakpoints.

    The four breakpoints go on the tools, the instructions and the last two user turns, for "5m" or
    "1h". If your settings have a `cache_control`, none are added.

    The API needs a limit on output. The default is 64,000 tokens with adaptive thinking, as from
    Claude 5 on, or else 8,192 plus the thinking budget.

    Current Claude models bind each thinking block to the instructions, tools and messages before
    it, and reject the request once a trim or a deploy has changed those. The request is then sent
    again, asking the API to drop the stale blocks, or without them if thinking is not adaptive.
    That takes one more round trip in each run of such a thread. A `block_binding` in your own
    `thinking` setting is left as it is.

    Anthropic's `container` goes back while the request has a tool that runs code, unless you set
    its id. If it has expired, the request is sent again without it.
    """

    vendor = ANTHROPIC
    wire = "anthropic"
    path = "/v1/messages"
    format_field = ("output_config", "format")
    grammar = STRICTEST
    key_header = "x-api-key"
    # Later versions have no `temperature`. `headers=` can name another.
    wire_headers: ClassVar[Mapping[str, str]] = {"anthropic-version": "2023-06-01"}

    def __init__(
        self, name: str, *, cache: Literal["5m", "1h"] | None = "5m", **options: Any
    ) -> None:
        if cache not in ("5m", "1h", None):
            raise UsageError(f'cache= takes "5m", "1h" or None, not {cache!r}.')
        super().__init__(name, **options)
        self.hour_cache = cache == "1h" or '"ttl":"1h"' in to_text(self.settings)
        self.breakpoint: Object | None = None
        # A request may have four breakpoints. If the settings place any, ours could pass that.
        if cache and '"cache_control":' not in to_text(self.settings):
            self.breakpoint = {"type": "ephemeral"} | ({"ttl": cache} if cache == "1h" else {})

    @property
    def origin(self) -> str:
        """Claude's blocks hold on every platform, and the API drops those a model cannot read."""
        return f"{self.wire}@claude" if "claude" in self.name else super().origin

    def output_format(self, schema: Object) -> Object:
        return {"type": "json_schema", "schema": schema}

    def new_writer(self, setup: Setup) -> RequestWriter:
        return _AnthropicWriter(self, setup)

    def new_reader(self) -> ResponseReader:
        return AnthropicReader()


class _AnthropicWriter(RequestWriter):
    """The history's last turn stays open, because the results of one reply share a turn.

    Breakpoints go on the tools, the instructions and the last two user turns. The newest one
    writes the cache. The one before reads it, however many blocks have come between them.
    """

    def __init__(self, model: Anthropic, setup: Setup) -> None:
        tools = [function_of(tool, "input_schema") for tool in setup.tools]
        system: list[Object] = [_text(setup.instructions)] if setup.instructions.strip() else []
        self._breakpoint = b""
        if model.breakpoint:
            self._breakpoint = b',"cache_control":' + to_bytes(model.breakpoint)
            for block in tools[-1:] + system:
                block["cache_control"] = model.breakpoint
        defaults = {"max_tokens": _output_limit(model), "system": system or None}
        fields = model.request_fields(defaults, tools)
        self._betas = model.endpoint(model.path).headers.get("anthropic-beta", "")
        self._container_setting = fields.get("container", {})
        # The API refuses a container in a request that can run no code.
        self._follows_container = any(map(_runs_code, fields.get("tools", ()))) and (
            isinstance(self._container_setting, dict) and "id" not in self._container_setting
        )
        self._lost_containers: list[object] = []
        self._container: object = None
        super().__init__(model, fields, "messages", ["max_tokens"])

    def adapt(self, rejection: str) -> bool:
        if _STALE_THINKING in rejection:
            return self._drop_stale_thinking()
        if self._container and re.search("container.*(not found|expired)", rejection.lower()):
            self._lost_containers.append(self._container)
            self._use_container(None)
            return True
        return False

    def _drop_stale_thinking(self) -> bool:
        """A thinking block is bound to all before it, which a trim or a deploy may have changed."""
        thinking = {"type": "adaptive", **self._fields.get("thinking", {})}
        if "block_binding" in thinking:
            return False
        if thinking["type"] == "adaptive":
            thinking["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
            self.headers["anthropic-beta"] = ",".join(filter(None, [self._betas, _BINDING_BETA]))
            self.set_fields(self._fields | {"thinking": thinking})
            return True
        # The API drops blocks only beside adaptive thinking. Otherwise they must be left out.
        return self.forget_reasoning()

    def note(self, message: Message) -> None:
        super().note(message)
        if self._follows_container and isinstance(message, Reply) and self.is_ours(message):
            for part in message.parts:
                if isinstance(part, Opaque) and part.extra.get("type") == CONTAINER:
                    id = part.extra.get("id")
                    self._use_container(None if id in self._lost_containers else id)

    def _use_container(self, id: object) -> None:
        self._container, setting = id, self._container_setting
        container = (setting | {"id": id} if setting else id) if id else setting
        self.set_fields(
            without(self._fields, "container") | ({"container": container} if container else {})
        )

    def restart(self) -> None:
        super().restart()
        self._role = b""
        self._user_turn_ends: deque[int] = deque(maxlen=2)

    def text_part(self, text: str) -> Object:
        return _text(text)

    def image_part(self, image: Image | File) -> Object:
        return {"type": "image", "source": _source(image)}

    def document_part(self, file: File) -> Object | None:
        return _document(file, _source(file)) if file.media_type == PDF else None

    def text_file_part(self, file: File) -> Object:
        return _document(file, {"type": "text", "media_type": "text/plain", "data": file.text})

    def prompt_entries(self, text: str, attached: list[Object]) -> list[Object]:
        return [*attached, _text(text)] if text.strip() else attached or [_text(EMPTY)]

    def reply_entries(self, reply: Reply) -> list[Object]:
        return [block for part in reply.parts if (block := _block(part))]

    def result_entries(
        self, call_id: str, result: ToolResult, attached: list[Object]
    ) -> list[Object]:
        needs_text = result.is_error or attached
        text = EMPTY if needs_text and not result.text.strip() else result.text
        content = [_text(text), *attached] if attached else text
        block = {"tool_use_id": call_id, "content": content, "is_error": result.is_error}
        return [{"type": "tool_result", **block}]

    def append(self, message: Message, entry: bytes) -> None:
        role = b"assistant" if isinstance(message, Reply) else b"user"
        if role == self._role:
            super().append(message, entry)
        else:
            self.history += b"]}," if self._role else b""
            self.history += b'{"role":"%s","content":[%s' % (role, entry)
        if role == b"user":
            if role == self._role:
                self._user_turn_ends.pop()
            self._user_turn_ends.append(len(self.history) - 1)  # The block's closing brace.
        self._role = role

    def capped(self, fields: Object, cap: int) -> Object:
        """Thinking must fit below the cap, and should leave room for an answer."""
        fields = super().capped(fields, cap)
        match fields:
            case {"thinking": {"budget_tokens": int(budget)} as thinking} if budget >= cap:
                fields["thinking"] = {**thinking, "budget_tokens": max(LEAST_THINKING, cap // 2)}
                if cap <= LEAST_THINKING:
                    fields["thinking"] = {"type": "disabled"}
        return fields

    def closed_history(self) -> list[bytes | bytearray | memoryview]:
        history = memoryview(self.history)
        cuts = [0, *self._user_turn_ends]
        pieces: list[bytes | memoryview] = []
        for start, end in pairwise(cuts):
            pieces += [history[start:end], self._breakpoint]
        return [*pieces, history[cuts[-1] :], b"]}" if self._role else b""]


def _output_limit(model: Anthropic) -> int:
    if model.max_output_tokens is not None:
        return model.max_output_tokens
    match model.settings:
        case {"thinking": {"budget_tokens": int(budget)}}:
            return DEFAULT_OUTPUT_TOKENS + budget
        case {"thinking": {"type": kind}}:
            thinks = kind == "adaptive"
        case _:
            thinks = bool(_THINKS_BY_DEFAULT.search(model.name))
    return THINKING_OUTPUT_TOKENS if thinks else DEFAULT_OUTPUT_TOKENS


def _runs_code(tool: Object) -> bool:
    if "allowed_callers" in tool and not str(tool.get("type")).startswith("code_execution"):
        return bool(tool["allowed_callers"] != ["direct"])
    return bool(_RUNS_CODE.match(str(tool.get("type"))))


def _text(text: str) -> Object:
    return {"type": "text", "text": text}


def _source(file: Image | File) -> Object:
    """OpenAI takes the bytes in a `data:` URL, and Anthropic takes a URL only to fetch it."""
    data = file.data or (file.url.partition(";base64,")[2] if file.url.startswith("data:") else "")
    inline = {"type": "base64", "media_type": file.media_type, "data": data}
    return inline if data else {"type": "url", "url": file.url}


def _document(file: File, source: Object) -> Object:
    return {"type": "document", "source": source} | ({"title": file.name} if file.name else {})


def _block(part: Part) -> Object | None:
    """None for what the API refuses: blank text, and reasoning that it did not write."""
    extra = part.extra or {}
    if isinstance(part, Text):
        return _text(part.text) | extra if part.text.strip() else None
    if isinstance(part, ToolCall):
        call = {"id": part.vendor_id, "name": part.name, "input": parse(part.arguments)}
        return {"type": "tool_use", **call, **extra}
    if isinstance(part, Reasoning) and extra.get("type") == "thinking":
        return {**extra, "thinking": part.text}
    return None if extra.get("type") == CONTAINER else extra or None


class AnthropicReader(ResponseReader):
    def __init__(self) -> None:
        super().__init__()
        self._open: dict[int, PartDraft] = {}
        self._signatures: defaultdict[PartDraft, list[str]] = defaultdict(list)
        self._counts: Object = {}
        self._charges = [Charge(Usage())]
        self._container = ""

    def parts(self) -> tuple[Part, ...]:
        kept = [Opaque({"type": CONTAINER, "id": self._container})] if self._container else []
        return (*super().parts(), *kept)

    def charges(self) -> list[Charge]:
        return self._charges

    def read_whole(self, body: Object) -> None:
        self._read_message(body)
        self.ended = body.get("content") is not None

    def read_event(self, event: Object) -> None:
        match event.get("type"):
            case "content_block_delta":
                self._read_delta(self._open_block(event), get_object(event, "delta"))
            case "content_block_start":
                block = get_object(event, "content_block")
                self._open[get_count(event, "index")] = self._begin_block(block)
            case "content_block_stop":
                self._end_block(self._open_block(event))
                del self._open[get_count(event, "index")]
            case "message_start":
                self._read_message(get_object(event, "message"))
            case "message_delta":
                self._read_outcome(get_object(event, "delta"), get_object(event, "usage"))
            case "message_stop":
                for draft in self._open.values():
                    self._end_block(draft)
                self.ended = bool(self.drafts or self.finish_reason)

    def _read_message(self, message: Object) -> None:
        self.identify(message)
        self._read_outcome(message, get_object(message, "usage"))
        for block in get_objects(message, "content"):
            self._begin_block(block)
        self._count()

    def _read_outcome(self, message: Object, usage: Object) -> None:
        self.finish_reason = get_text(message, "stop_reason") or self.finish_reason
        if self.finish_reason == "refusal":
            self.refusal.append(get_text(get_object(message, "stop_details"), "explanation"))
        # Counts are totals so far: a later one replaces an earlier one.
        self._counts.update({key: value for key, value in usage.items() if value is not None})
        self._container = get_text(get_object(message, "container"), "id") or self._container
        self.note_terms(usage)
        self._count()

    def _count(self) -> None:
        """The totals leave out compaction, advisors and models that declined, which are billed."""
        steps = get_objects(self._counts, "iterations")
        turns = [one for one in steps if one.get("type") in ("message", "fallback_message")]
        if turns and turns[-1]["type"] == "fallback_message":
            self.model = get_text(turns[-1], "model") or self.model
        self._charges = [_charge(self._counts)]
        for step in steps:
            if step in turns:
                ran, answered = step.get("model"), turns[-1].get("model")
                declined = ran and answered and ran != answered
                if not (declined and (step.get("output_tokens") or self._refusal_is_billed())):
                    continue
            self._charges.append(_charge(step, get_text(step, "model")))
        self.usage = sum((charge.usage for charge in self._charges), Usage())

    def _refusal_is_billed(self) -> bool:
        """A model that declines before it writes anything is billed only for some reasons."""
        hops = [draft.extra for draft in self.drafts if draft.extra.get("type") == "fallback"]
        reasons = [get_object(hop, "trigger").get("category") for hop in hops]
        return any(reason in _BILLED_REFUSALS for reason in reasons)

    def _begin_block(self, block: Object) -> PartDraft:
        kind = _KINDS.get(get_text(block, "type"), Opaque)
        if kind is ToolCall:
            draft = self.begin(kind, get_text(block, "name"), get_text(block, "id"))
            draft.extra = without(block, "type", "id", "name", "input")
            if arguments := block.get("input"):  # In a stream it is empty, and deltas follow.
                self.add(draft, to_text(arguments))
            return draft
        draft = self.begin(kind)
        if kind is Text:
            citations = get_objects(block, "citations")
            draft.extra = {"citations": citations} if citations else {}
            self.add(draft, get_text(block, "text"))
        elif kind is Reasoning:
            draft.extra = without(block, "thinking")
            self.add(draft, get_text(block, "thinking"))
        else:
            draft.extra = block
        return draft

    def _open_block(self, event: Object) -> PartDraft:
        index = get_count(event, "index")
        if index not in self._open:
            raise Malformed(f"block {index} is not open")
        return self._open[index]

    def _read_delta(self, draft: PartDraft, delta: Object) -> None:
        name = get_text(delta, "type")
        if name in _DELTA_FIELDS:
            self.add(draft, get_text(delta, _DELTA_FIELDS[name]))
        elif name == "signature_delta":
            self._signatures[draft].append(get_text(delta, "signature"))
        elif name == "citations_delta" and draft.kind is Text:
            draft.extra.setdefault("citations", []).append(get_object(delta, "citation"))
        elif name == "compaction_delta" and draft.kind is Opaque:
            draft.extra.update(without(delta, "type"))

    def _end_block(self, draft: PartDraft) -> None:
        if draft in self._signatures:
            draft.extra["signature"] = "".join(self._signatures[draft])
        if draft.kind is Opaque and draft.pieces:
            # A server-side tool's input. If it was cut off, the stop reason will say so.
            with suppress(Malformed):
                draft.extra["input"] = parse(joined(draft.pieces))


def _charge(counts: Object, model: str = "") -> Charge:
    hour_writes = get_count(get_object(counts, "cache_creation"), "ephemeral_1h_input_tokens")
    return Charge(_usage(counts), hour_writes, model)


def _usage(counts: Object) -> Usage:
    read = get_count(counts, "cache_read_input_tokens")
    written = get_count(counts, "cache_creation_input_tokens")
    return Usage(
        input_tokens=get_count(counts, "input_tokens") + read + written,
        cached_input_tokens=read,
        cache_write_tokens=written,
        output_tokens=get_count(counts, "output_tokens"),
        reasoning_tokens=get_count(get_object(counts, "output_tokens_details"), "thinking_tokens"),
        web_searches=get_count(get_object(counts, "server_tool_use"), "web_search_requests"),
    )
