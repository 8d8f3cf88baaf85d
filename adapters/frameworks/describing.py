"""Any value that a framework hands over, as something that a run's events can hold."""

import dataclasses
import math
import mimetypes
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

import msgspec

from eventstore.values.files import File
from eventstore.values.messages import ModelInfo, Prompt, ToolCall, ToolResult, as_text

from ..providers.endpoint import public_settings

_DEPTH = 50
_VENDORS = {"together_ai": "together", "fireworks_ai": "fireworks"}
_TRANSPORT = {
    *("stream", "streaming", "stream_options", "include_usage", "preserve_raw_usage"),
    *("timeout", "default_request_timeout", "request_timeout", "max_retries", "retry"),
    *("extra_headers", "default_headers", "extra_query", "base_url", "api_base"),
}
_HOLDERS = ("image_url", "source", "file", "input_audio")
_DATA = ("base64", "data", "file_data")
_URLS = ("url", "image_url", "file_url")
_MEDIA_TYPE = re.compile(r"[a-z]+/[\w.+-]+", re.ASCII)
_DATA_URL = re.compile(r"data:([^;,]*)[^,]*;base64,(?=.)")


def plain(value: Any, above: tuple[int, ...] = ()) -> Any:
    """JSON for people to read. It is never read back, so what JSON lacks becomes text.

    `above` has the ids of the values that hold this one, which may refer back to them.
    """
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, Enum):
        return plain(value.value, above)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, bytes | bytearray):
        return f"<{len(value):,} bytes>"
    if len(above) >= _DEPTH or id(value) in above:
        return "..."
    above = (*above, id(value))
    if isinstance(value, Mapping):
        return {str(key): plain(item, above) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item, above) for item in value]
    if not isinstance(value, type) and hasattr(value, "model_dump"):
        return plain(value.model_dump(), above)
    if not isinstance(value, type) and dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name), above) for f in dataclasses.fields(value)}
    return str(value)


def schema(value: Any) -> Any:
    """As `plain`, and many times as fast, for the JSON that is sent again with every request."""
    with suppress(msgspec.MsgspecError, TypeError, ValueError, RecursionError):
        if (copy := msgspec.json.decode(msgspec.json.encode(value))) == value:
            return copy
    return plain(value)


def text(value: Any) -> str:
    return as_text(plain(value))


def model_info(vendor: str, name: str, settings: Mapping[str, Any]) -> ModelInfo:
    """Without the settings that are not set, nor those that only say how the vendor is reached."""
    if vendor == "litellm":  # Its names begin with the vendor, unless that goes without saying.
        known = "anthropic" if name.startswith("claude") else "openai"
        vendor, name = name.split("/", 1) if "/" in name else (known, name)
    given = {k: v for k, v in settings.items() if k not in _TRANSPORT and v not in (None, {}, [])}
    return ModelInfo(_VENDORS.get(vendor, vendor), name, settings=public_settings(plain(given)))


def content(blocks: Any) -> tuple[str, tuple[File, ...]]:
    """The text and the files of a message's content, as OpenAI, Anthropic or LangChain spell it."""
    if isinstance(blocks, str):
        return blocks, ()
    texts, attached = [], []
    for block in blocks if isinstance(blocks, list) else [blocks]:
        if isinstance(block, dict) and str(block.get("type")).endswith("text") and "text" in block:
            texts.append(str(block["text"]))
        elif isinstance(block, dict) and (found := _file_in(block)):
            attached.append(found)
        else:
            texts.append(text(block))
    return "\n".join(texts), tuple(attached)


def file(media_type: str | None, data: str = "", url: str = "", name: str = "") -> File:
    """`data` is base64. It is not decoded, for that would be done again for each request."""
    if inline := _DATA_URL.match(url):
        media_type, data, url = inline[1], url[inline.end() :], ""
    media_type = media_type or mimetypes.guess_type(name or url)[0] or ""
    media_type = media_type if _MEDIA_TYPE.fullmatch(media_type) else "application/octet-stream"
    return File(media_type, data, "" if data else url, name, size=(len(data) * 3 + 3) // 4)


def _file_in(block: dict[str, Any]) -> File | None:
    inner = [block[key] for key in _HOLDERS if isinstance(block.get(key), dict)]
    fields = {k: v for one in (block, *inner) for k, v in one.items() if isinstance(v, str) and v}
    data, url = (next(filter(None, map(fields.get, keys)), "") for keys in (_DATA, _URLS))
    if not (data or url) or fields.get("type") == "text":
        return None
    if data.startswith("data:"):
        data, url = "", data
    media_type = fields.get("mime_type") or fields.get("media_type")
    return file(media_type, data, url, fields.get("filename", ""))


def result(vendor_id: str, name: str, blocks: Any, is_error: bool = False) -> ToolResult:
    said, attached = content(blocks)
    return ToolResult(ToolCall(name, "", vendor_id), said, is_error, attached)


def prompt(blocks: Any, role: str = "user") -> Prompt:
    """Our messages have no other roles, so the text names one."""
    said, attached = content(blocks)
    return Prompt(said if role == "user" else f"[{role}] {said}", files=attached)
