"""The OpenAI Responses API. Every request holds the whole conversation."""

import re

from eventstore.values.files import PDF, File
from eventstore.values.messages import (
    Image,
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
    lift_text,
    restore_text,
    without,
)
from .endings import error_in
from .model import HttpModel
from .reader import PartDraft, ResponseReader, media_tokens, reported_usd
from .schemas import function_of
from .vendors import OPENAI
from .writer import RequestWriter, url_of

# These models may refuse a request that asks for encrypted reasoning.
_NO_REASONING = re.compile(r"(ft:)?(gpt-[34]|chatgpt-|gpt-5-chat)")

_OFFICE_TYPES = (
    *("application/msword", "application/rtf", "application/vnd.ms-excel"),
    *("application/vnd.ms-powerpoint", "application/vnd.oasis.opendocument.text"),
    "application/vnd.openxmlformats-officedocument.",
)

_KINDS: dict[str, type[Part]] = {"message": Text, "reasoning": Reasoning, "function_call": ToolCall}
_DELTAS: dict[str, type[Part]] = {
    "response.output_text.delta": Text,
    "response.reasoning_text.delta": Reasoning,
    "response.reasoning_summary_text.delta": Reasoning,
    "response.function_call_arguments.delta": ToolCall,
}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_TEXT_LISTS = ("summary", "content")


class OpenAIResponses(HttpModel):
    """A model on the Responses API. `HttpModel` has the options.

    It also takes `reasoning_effort`, `verbosity` and `max_completion_tokens`.

    On Chat Completions, OpenAI refuses tools while GPT-5.4 or later reasons, which from GPT-5.6 is
    the default, and does not serve its `pro`, `codex` and `deep-research` models. For those, the
    name `openai:MODEL` picks this class with `store` off, unless a setting such as
    `response_format` exists only on Chat Completions.
    """

    vendor = OPENAI
    wire = "responses"
    path = "/responses"
    format_field = ("text", "format")
    store: bool | None = None
    """Whether OpenAI keeps a copy of each response. None leaves that to its default."""

    def output_format(self, schema: Object) -> Object:
        return {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}

    def new_writer(self, setup: Setup) -> RequestWriter:
        return _ResponsesWriter(self, setup)

    def new_reader(self) -> ResponseReader:
        return ResponsesReader()


class _ResponsesWriter(RequestWriter):
    least_output = 16

    def __init__(self, model: OpenAIResponses, setup: Setup) -> None:
        defaults = {
            "instructions": setup.instructions or None,
            "max_output_tokens": model.max_output_tokens,
            "store": model.store,
            "include": None if _NO_REASONING.match(model.name) else ["reasoning.encrypted_content"],
        }
        # Strict mode would make optional parameters required.
        tools = [{"type": "function", **function_of(tool), "strict": False} for tool in setup.tools]
        fields = model.request_fields(defaults, tools)
        # These settings of Chat Completions are spelled another way here.
        if effort := fields.pop("reasoning_effort", None):
            fields["reasoning"] = {"effort": effort, **fields.get("reasoning", {})}
        if verbosity := fields.pop("verbosity", None):
            fields["text"] = {"verbosity": verbosity, **fields.get("text", {})}
        if limit := fields.pop("max_completion_tokens", None):
            fields["max_output_tokens"] = limit
        super().__init__(model, fields, "input", ["max_output_tokens"])

    def text_part(self, text: str) -> Object:
        return {"type": "input_text", "text": text}

    def image_part(self, image: Image | File) -> Object:
        return {"type": "input_image", "image_url": url_of(image), "detail": "auto"}

    def document_part(self, file: File) -> Object | None:
        if not file.media_type.startswith((PDF, "text/", *_OFFICE_TYPES)):
            return None
        if file.url:
            return {"type": "input_file", "file_url": file.url}
        return {"type": "input_file", "filename": file.filename, "file_data": url_of(file)}

    def prompt_entries(self, text: str, attached: list[Object]) -> list[Object]:
        said = [self.text_part(text)] if text else []
        return [{"role": "user", "content": [*attached, *said] if attached else text}]

    def reply_entries(self, reply: Reply) -> list[Object]:
        items: list[Object] = []
        for part in reply.parts:
            if isinstance(part, ToolCall):
                call = {"call_id": part.vendor_id, "name": part.name, "arguments": part.arguments}
                items.append({"type": "function_call", **(part.extra or {}), **call})
            elif isinstance(part, Opaque):
                items.append(part.extra)
            elif part.extra:
                items.append(_item(part.text, part.extra))
            elif isinstance(part, Text) and part.text:
                items.append({"role": "assistant", "content": part.text})
        return items

    def result_entries(
        self, call_id: str, result: ToolResult, attached: list[Object]
    ) -> list[Object]:
        output = [self.text_part(result.text), *attached] if attached else result.text
        return [{"type": "function_call_output", "call_id": call_id, "output": output}]


def _outline(item: Object) -> tuple[str, Object]:
    """The text of a message or of a reasoning item, and the item without it."""
    text, outline = "", dict(item)
    for key in _TEXT_LISTS:
        if entries := get_objects(item, key):
            lifted, outline[key] = lift_text(entries)
            text += lifted
    return text, outline


def _item(text: str, outline: Object) -> Object:
    item = dict(outline)
    for key in _TEXT_LISTS:
        if outline.get(key):
            item[key], text = restore_text(text, outline[key])
    return item


class ResponsesReader(ResponseReader):
    """Deltas feed the channels. What is kept is each item as it stands when it is done."""

    def __init__(self) -> None:
        super().__init__()
        self._by_index: dict[int, PartDraft] = {}
        self._by_id: dict[str, PartDraft] = {}
        self._done: set[PartDraft] = set()

    def read_whole(self, body: Object) -> None:
        self._read_response(body)
        self.ended = body.get("output") is not None

    def read_event(self, event: Object) -> None:
        name, index = get_text(event, "type"), get_count(event, "output_index")
        if kind := _DELTAS.get(name):
            draft = self._by_index.get(index)
            if draft is None or draft.kind is not kind:
                draft = self._by_index[index] = self.begin(kind)
            self.add(draft, get_text(event, "delta"))
        elif name == "response.output_item.added":
            self._begin_item(index, get_object(event, "item"))
        elif name == "response.output_item.done":
            self._finish_item(index, get_object(event, "item"))
        elif name == "response.created":
            self.identify(get_object(event, "response"))
        elif name in _LAST_EVENTS:
            self.finish_reason = name.removeprefix("response.")
            self._read_response(get_object(event, "response"))
            self.ended = True

    def _read_response(self, response: Object) -> None:
        self.identify(response)
        usage = get_object(response, "usage")
        self.usage = _usage(usage, get_objects(response, "output"))
        self.reported_usd = reported_usd(usage)
        self.finish_reason = get_text(response, "status") or self.finish_reason
        reason = get_text(get_object(response, "incomplete_details"), "reason")
        if reason in ("max_output_tokens", "content_filter"):
            self.finish_reason = reason
        for index, item in enumerate(get_objects(response, "output")):
            self._finish_item(index, item)
        if response.get("error"):
            raise error_in(response)

    def _begin_item(self, index: int, item: Object) -> PartDraft:
        draft = self.begin(_kind(item), get_text(item, "name"), get_text(item, "call_id"))
        self._by_index[index] = draft
        if item_id := get_text(item, "id"):
            self._by_id[item_id] = draft
        return draft

    def _find_item(self, index: int, item: Object) -> PartDraft | None:
        """Some servers change an item's id as they go, and others its index."""
        kind, call_id = _kind(item), get_text(item, "call_id")
        for draft in self._by_index.get(index), self._by_id.get(get_text(item, "id")):
            if draft is not None and draft.kind is kind and draft.vendor_id in ("", call_id):
                return draft
        return None

    def _finish_item(self, index: int, item: Object) -> None:
        draft = self._find_item(index, item) or self._begin_item(index, item)
        if draft in self._done:
            return  # The last event repeats every item.
        self._done.add(draft)
        if draft.kind is Opaque:
            draft.extra = item
            return
        if draft.kind is ToolCall:
            draft.name, draft.vendor_id = get_text(item, "name"), get_text(item, "call_id")
            text = get_text(item, "arguments")
            draft.extra = without(item, "type", "status", "name", "call_id", "arguments")
        else:
            text, draft.extra = _outline(item)
            for entry in get_objects(item, "content"):
                if entry.get("type") == "refusal":
                    self.refusal.append(get_text(entry, "refusal") or "refusal")
        if not draft.pieces:
            self.add(draft, text)
        elif text:
            draft.pieces = [text]


def _kind(item: Object) -> type[Part]:
    return _KINDS.get(get_text(item, "type"), Opaque)


def _usage(usage: Object, output: list[Object]) -> Usage:
    inputs = get_object(usage, "input_tokens_details")
    outputs = get_object(usage, "output_tokens_details")
    # Opening a page and finding in one are web search calls too, but only a search has a fee.
    searches = [
        item.get("type")
        for item in output
        if item.get("type") in ("web_search_call", "file_search_call")
        and get_object(item, "action").get("type", "search") == "search"
    ]
    return Usage(
        input_tokens=get_count(usage, "input_tokens"),
        cached_input_tokens=get_count(inputs, "cached_tokens"),
        cache_write_tokens=get_count(inputs, "cache_write_tokens"),
        output_tokens=get_count(usage, "output_tokens"),
        reasoning_tokens=get_count(outputs, "reasoning_tokens"),
        web_searches=searches.count("web_search_call"),
        file_searches=searches.count("file_search_call"),
        **media_tokens(inputs, outputs),
    )
