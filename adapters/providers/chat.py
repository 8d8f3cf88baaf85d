"""OpenAI Chat Completions, and the vendors that are compatible with it."""

import re
from typing import Any

from eventstore.errors import UsageError
from eventstore.values.files import PDF, File
from eventstore.values.messages import (
    Image,
    Message,
    Part,
    Reasoning,
    Reply,
    Setup,
    Text,
    ToolCall,
    ToolResult,
)
from eventstore.values.usage import Usage

from . import limits
from .documents import (
    Object,
    get_count,
    get_object,
    get_objects,
    get_text,
    joined,
    lift_text,
    restore_text,
    text_key,
    to_bytes,
    to_text,
)
from .endings import error_in
from .endpoint import base_of, owner_of
from .model import HttpModel
from .reader import PartDraft, ResponseReader, media_tokens, reported_usd
from .schemas import function_of
from .vendors import CHAT_VENDORS, OPENAI, Vendor, needs_responses
from .writer import EMPTY, RequestWriter, url_of

# Gemini 3 refuses a call that it did not sign, unless it carries this.
_UNSIGNED = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}
_CHECKS_SIGNATURES = re.compile(r"((models|google)/)?gemini-(?![12]\b)")
_OPENAI_MODEL = re.compile(r"(ft:)?(gpt-\d|o\d|chatgpt-)")
_USER = b'{"role":"user"'
# Where Gemini signs its reasoning, on a message or on a tool call.
_SIGNATURES = ("extra_content", "thought_signature")
_REASONING_FIELDS = {"reasoning", "reasoning_content", "reasoning_details", *_SIGNATURES}


class OpenAIChat(HttpModel):
    """A model on Chat Completions. `vendor` picks a preset; `HttpModel` has the other options."""

    path = "/chat/completions"
    format_field = ("response_format", None)

    def __init__(self, name: str, *, vendor: str = "openai", **options: Any) -> None:
        if vendor not in CHAT_VENDORS:
            raise UsageError(
                f"There is no preset for {vendor!r}. Use one of {', '.join(CHAT_VENDORS)}, "
                "or give the server's base_url= instead."
            )
        self.vendor = CHAT_VENDORS[vendor]
        # Vendors refuse each other's reasoning fields, so each dialect counts as a wire.
        self.wire = "chat" if self.vendor is OPENAI else f"chat:{vendor}"
        super().__init__(name, **options)

    @property
    def dialect(self) -> Vendor:
        """The quirks of the server that the base URL leads to."""
        if self.vendor is not OPENAI:
            return self.vendor
        base = base_of(self.vendor, self._base_url)
        is_openai = _OPENAI_MODEL.match(self.name) or base.host.endswith(".openai.azure.com")
        # Many other servers ignore OpenAI's newer name for the limit, and then write without one.
        return owner_of(base) or (
            OPENAI if is_openai else OPENAI._replace(output_limit="max_tokens")
        )

    def takes_format(self, has_tools: bool) -> bool:
        when = self.dialect.formats
        if when == "never" or (has_tools and when != "always"):
            return False
        if self.stream and when == "without_tools_or_stream":
            return False
        # Ollama's server holds any model to a schema, but its cloud does not.
        return super().takes_format(has_tools) or (self.vendor.name == "ollama" and self.local)

    def output_format(self, schema: Object) -> Object:
        named = {"name": "answer", "strict": True, "schema": schema}
        return {"type": "json_schema", "json_schema": named}

    def new_writer(self, setup: Setup) -> RequestWriter:
        return _ChatWriter(self, setup)

    def new_reader(self) -> ResponseReader:
        return ChatReader()


class _ChatWriter(RequestWriter):
    def __init__(self, model: OpenAIChat, setup: Setup) -> None:
        self._vendor = vendor = model.dialect
        self._checks_signatures = model.vendor is OPENAI and _CHECKS_SIGNATURES.match(model.name)
        self._refuses_tools = (
            setup.tools
            and model.host == "api.openai.com"
            and needs_responses(model.name, model.settings)
        )
        defaults: Object = {vendor.output_limit: model.max_output_tokens}
        if model.stream and vendor.usage_on_request:
            defaults["stream_options"] = {"include_usage": True}
        tools = [{"type": "function", "function": function_of(tool)} for tool in setup.tools]
        system = [{"role": "system", "content": setup.instructions}] if setup.instructions else []
        limit_fields = (vendor.output_limit, "max_tokens", "max_completion_tokens")
        fields = model.request_fields(defaults, tools)
        super().__init__(model, fields, "messages", limit_fields, system)

    def obstacle(self) -> str | None:
        if self._refuses_tools:
            return "OpenAI takes no tools for it on Chat Completions. Use es.OpenAIResponses."
        return super().obstacle()

    def adapt(self, rejection: str) -> bool:
        """Behind a gateway, a name of any kind may stand for one of OpenAI's reasoning models."""
        newer = "max_completion_tokens"
        if newer in self._limit_fields or not re.search(f"[Uu]se .?{newer}", rejection):
            return False
        self._limit_fields = [newer]
        self.set_fields({newer if k == "max_tokens" else k: v for k, v in self._fields.items()})
        return True

    def restart(self) -> None:
        super().restart()
        self._held_files: list[bytes] = []
        self._after_result = False

    def append(self, message: Message, entry: bytes) -> None:
        """A tool's files go in a user's message, and none may come between a reply's results."""
        if isinstance(message, ToolResult) and entry.startswith(_USER):
            self._held_files.append(entry)
        else:
            self._append(message, entry)
        while self._held_files and not self._unanswered:
            self._append(message, self._held_files.pop(0))

    def _append(self, message: Message, entry: bytes) -> None:
        is_users = entry.startswith(_USER)
        if is_users and self._after_result and self._vendor.needs_reply_after_results:
            super().append(message, to_bytes({"role": "assistant", "content": EMPTY}))
        self._after_result = isinstance(message, ToolResult) and not is_users
        super().append(message, entry)

    def text_part(self, text: str) -> Object:
        return {"type": "text", "text": text}

    def image_part(self, image: Image | File) -> Object:
        return {"type": "image_url", "image_url": {"url": url_of(image)}}

    def document_part(self, file: File) -> Object | None:
        form = self._vendor.pdfs
        if file.media_type != PDF or form is None or (file.url and form == "data"):
            return None
        if form == "document_url":
            return {"type": "document_url", "document_url": url_of(file)}
        return {"type": "file", "file": {"filename": file.filename, "file_data": url_of(file)}}

    def prompt_entries(self, text: str, attached: list[Object]) -> list[Object]:
        parts = [*attached, self.text_part(text)] if text else attached
        if all(part["type"] == "text" for part in parts):  # Some servers take only a string.
            return [{"role": "user", "content": "\n\n".join([part["text"] for part in parts])}]
        return [{"role": "user", "content": parts}]

    def reply_entries(self, reply: Reply) -> list[Object]:
        calls = [_tool_call(call) for call in reply.tool_calls]
        message: Object = {"role": "assistant", "content": reply.text or (None if calls else EMPTY)}
        if calls:
            message["tool_calls"] = calls
            if self._vendor.needs_reasoning:
                message["reasoning_content"] = ""
            if self._checks_signatures and not any(part.extra for part in reply.parts):
                calls[0] |= _UNSIGNED
        for part in reply.parts:
            if isinstance(part, Reasoning) and part.extra:
                message.update(_reasoning_fields(part.text, part.extra, reply.text))
        return [message]

    def result_entries(
        self, call_id: str, result: ToolResult, attached: list[Object]
    ) -> list[Object]:
        texts = [part["text"] for part in attached if part["type"] == "text"]
        content = "\n\n".join([result.text, *texts])
        entries: list[Object] = [{"role": "tool", "tool_call_id": call_id, "content": content}]
        if others := [part for part in attached if part["type"] != "text"]:
            source = self.text_part(f"The tool call {call_id} returned these files:")
            entries.append({"role": "user", "content": [source, *others]})
        return entries


def _tool_call(call: ToolCall) -> Object:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.vendor_id, "type": "function", "function": function, **(call.extra or {})}


def _reasoning_fields(reasoning: str, extra: Object, text: str) -> Object:
    """Reasoning goes back in the fields that it came in."""
    fields = _signatures_in(extra)
    if "details" in extra:
        fields["reasoning_details"], _ = restore_text(reasoning, extra["details"])
    if extra.get("field") == "content":
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": reasoning}]}
        fields["content"] = [thinking, {"type": "text", "text": text}] if text else [thinking]
    elif "field" in extra:
        fields[extra["field"]] = reasoning
    return fields


def _signatures_in(source: Object) -> Object:
    return {key: source[key] for key in _SIGNATURES if source.get(key)}


class ChatReader(ResponseReader):
    """A whole message is read like one large delta."""

    def __init__(self) -> None:
        super().__init__()
        self._has_choice = False
        self._only: dict[type[Part], PartDraft] = {}
        self._details = _Details()
        self._calls_by_id: dict[tuple[int | None, str], PartDraft] = {}
        self._latest_call: dict[int | None, PartDraft] = {}

    def read_whole(self, body: Object) -> None:
        self._read(body, is_stream=False)
        self.ended = self._has_choice

    def read_event(self, event: Object) -> None:
        self._read(event, is_stream=True)

    def on_done(self) -> None:
        self.ended = self._has_choice

    def on_close(self) -> None:
        # Some servers send no [DONE] and others no finish reason. Either one will do.
        self.ended = self.ended or bool(self.finish_reason)

    def parts(self) -> tuple[Part, ...]:
        if self._details.entries:
            reasoning = self._draft(Reasoning)
            reasoning.extra["details"] = self._details.stored_beside(joined(reasoning.pieces))
        return super().parts()

    def _read(self, data: Object, is_stream: bool) -> None:
        self.identify(data)
        if usage := get_object(data, "usage") or get_object(get_object(data, "x_groq"), "usage"):
            self.usage = _usage(usage)
            lifetimes = get_object(
                get_object(usage, "prompt_tokens_details"), "cache_creation_token_details"
            )
            self.hour_writes = get_count(lifetimes, "ephemeral_1h_input_tokens")
            self.reported_usd = reported_usd(usage)
        for choice in get_objects(data, "choices"):
            if choice.get("index"):
                continue  # With n > 1, the first choice is the reply.
            self.finish_reason = get_text(choice, "finish_reason") or self.finish_reason
            key = "delta" if is_stream and "delta" in choice else "message"
            if message := get_object(choice, key):
                self._has_choice = True
                self._read_message(message, is_whole=key == "message")
            if choice.get("error"):
                raise error_in(choice)

    def _read_message(self, message: Object, is_whole: bool) -> None:
        if not _REASONING_FIELDS.isdisjoint(message):  # Most deltas have only text.
            self._read_reasoning(message)
        if isinstance(message.get("content"), list):
            self._read_typed_content(get_objects(message, "content"))
        else:
            self._add_text(get_text(message, "content"))
        if refusal := get_text(message, "refusal"):
            self.refusal.append(refusal)
        for position, fragment in enumerate(get_objects(message, "tool_calls")):
            index = None if fragment.get("index") is None else get_count(fragment, "index")
            self._read_call(fragment, position if is_whole else index)

    def _read_reasoning(self, message: Object) -> None:
        field = "reasoning_content" if message.get("reasoning_content") else "reasoning"
        text = get_text(message, field)
        self._add_reasoning(text, field)
        for entry in get_objects(message, "reasoning_details"):
            draft = self._draft(Reasoning)
            piece = self._details.add(entry)
            if "field" not in draft.extra:  # Otherwise the details repeat that field's text.
                self.add(draft, piece)
        if signatures := _signatures_in(message):
            self._draft(Reasoning).extra.update(signatures)

    def _read_typed_content(self, entries: list[Object]) -> None:
        """Mistral's content is a list, with its reasoning inside."""
        for entry in entries:
            for thought in get_objects(entry, "thinking"):
                self._add_reasoning(get_text(thought, "text"), "content")
            self._add_text(get_text(entry, "text"))

    def _read_call(self, fragment: Object, index: int | None) -> None:
        function = get_object(fragment, "function")
        call_id, name = get_text(fragment, "id"), get_text(function, "name")
        if isinstance(function.get("arguments"), dict):
            arguments = to_text(function["arguments"])
        else:
            arguments = get_text(function, "arguments")

        # `index` may be missing or always 0, so an id that is new also starts a call.
        call = self._calls_by_id.get((index, call_id)) if call_id else self._latest_call.get(index)
        if call is None or _starts_another(call, name, arguments):
            call = self._calls_by_id[index, call_id] = self.begin(ToolCall, name, call_id)
        self._latest_call[index] = self._latest_call[None] = call
        call.name = call.name or name
        call.extra.update(_signatures_in(fragment))
        self.add(call, arguments)

    def _add_text(self, text: str) -> None:
        if text:
            self.add(self._draft(Text), text)

    def _add_reasoning(self, text: str, field: str) -> None:
        if text:
            draft = self._draft(Reasoning)
            draft.extra["field"] = field
            self.add(draft, text)

    def _draft(self, kind: type[Part]) -> PartDraft:
        """A message has one text and one reasoning, however their pieces interleave."""
        if kind not in self._only:
            self._only[kind] = self.begin(kind)
        return self._only[kind]


def _starts_another(call: PartDraft, name: str, arguments: str) -> bool:
    """Tells two calls apart when neither index nor id does. Some servers repeat the name."""
    if not (name and call.name):
        return False
    if name != call.name:
        return True
    return arguments.startswith("{") and "".join(call.pieces[-1:]).rstrip().endswith("}")


class _Details:
    """OpenRouter's `reasoning_details`. A stream sends each entry in fragments."""

    def __init__(self) -> None:
        self.entries: list[tuple[Object, list[str]]] = []

    def add(self, fragment: Object) -> str:
        """Returns the fragment's readable text."""
        piece = get_text(fragment, text_key(fragment))
        if self.entries and _continues(self.entries[-1][0], fragment):
            entry, pieces = self.entries[-1]
            entry.update({key: value for key, value in fragment.items() if value})
            pieces.append(piece)
        else:
            limits.check(len(self.entries) + 1, limits.PARTS, "parts")
            self.entries.append((fragment, [piece]))
        return piece

    def stored_beside(self, reasoning: str) -> list[Object]:
        whole = [
            {**entry, text_key(entry): joined(pieces)} if any(pieces) else entry
            for entry, pieces in self.entries
        ]
        text, outline = lift_text(whole)
        return outline if text == reasoning else whole


def _continues(entry: Object, fragment: Object) -> bool:
    return (
        fragment.get("type") in ("reasoning.text", "reasoning.summary")
        and all(entry.get(key) == fragment.get(key) for key in ("type", "index"))
        and not (entry.get("signature") and fragment.get("text"))  # A signature ends an entry.
    )


def _usage(usage: Object) -> Usage:
    inputs = get_object(usage, "prompt_tokens_details")
    outputs = get_object(usage, "completion_tokens_details")
    prompt, completion = get_count(usage, "prompt_tokens"), get_count(usage, "completion_tokens")
    reasoning = get_count(outputs, "reasoning_tokens") or get_count(usage, "reasoning_tokens")
    cached = (
        get_count(inputs, "cached_tokens")
        or get_count(usage, "num_cached_tokens")
        or get_count(usage, "prompt_cache_hit_tokens")
        or get_count(usage, "cached_tokens")
        or get_count(usage, "cache_read_input_tokens")
    )
    written = (
        get_count(inputs, "cache_write_tokens")
        or get_count(inputs, "cache_creation_tokens")
        or get_count(usage, "cache_creation_input_tokens")
    )
    if cached + written > prompt:  # Some gateways count the cache beside the prompt.
        prompt += written if cached <= prompt else cached + written
    # xAI and Gemini leave reasoning out of the completion, and Gemini has it only in the total.
    if prompt and (unlisted := get_count(usage, "total_tokens") - prompt - completion) > 0:
        completion, reasoning = completion + unlisted, reasoning or unlisted
    return Usage(
        input_tokens=prompt,
        cached_input_tokens=cached,
        cache_write_tokens=written,
        output_tokens=completion,
        reasoning_tokens=reasoning,
        **media_tokens(inputs, outputs),
    )
