"""Asking a server which models it serves."""

from typing import Any

import httpx

from eventstore.harness.models.model import Capabilities, ModelError

from .chat import OpenAIChat
from .conversation import CONNECTION_ERRORS, ERROR_LENGTH, read_text
from .documents import Object, parse
from .endpoint import Endpoint
from .limits import Malformed
from .options import CONNECT_SECONDS

_OLLAMA_CAPABILITIES = {"tools": "tools", "vision": "vision", "thinking": "reasoning"}
# What vLLM, OpenRouter and Groq call it. OpenAI's own list has no such field.
_WINDOWS = ("max_model_len", "context_length", "context_window")
# Together's other types of model.
_NOT_FOR_CHAT = (
    "language",
    "embedding",
    "rerank",
    "moderation",
    "image",
    "audio",
    "video",
    "transcribe",
)


async def served_models(vendor: str = "ollama", **options: Any) -> list[OpenAIChat]:
    """The chat models that a server lists, with what it says of them. Options are OpenAIChat's.

    It gives an `OpenAIChat` for each model at `/models`. Ollama is also asked for each one's
    capabilities and window. That window is the most that the model was built for, and Ollama may be
    set to less. Other servers give at most a window.
    """
    probe = OpenAIChat("any", vendor=vendor, **options)
    endpoint = probe.endpoint("/models")
    models = []
    listed = (await _ask(endpoint, endpoint.url)).get("data", False)
    if not isinstance(listed, list | None):  # Ollama says null when it has none.
        raise ModelError(f"{endpoint.host} gave no list of models. Check the base URL.")
    for one in listed or ():
        if not (isinstance(one, dict) and isinstance(one.get("id"), str) and one["id"]):
            raise ModelError(f"{endpoint.host} lists a model with no id. Check the base URL.")
        if one.get("type") in _NOT_FOR_CHAT:
            continue
        facts: Object | None = _window([one.get(name) for name in _WINDOWS])
        if vendor == "ollama":
            root = endpoint.url.path.removesuffix("/models").removesuffix("/v1")
            url = endpoint.url.copy_with(path=f"{root}/api/show")
            facts = _ollama_facts(await _ask(endpoint, url, {"model": one["id"]}))
        if facts is not None:
            models.append(OpenAIChat(one["id"], vendor=vendor, **facts | options))
    return models


def _ollama_facts(shown: Object) -> Object | None:
    """None for a model that cannot chat, such as one for embeddings."""
    info, said = shown.get("model_info"), shown.get("capabilities")
    info = info if isinstance(info, dict) else {}
    facts = _window([info.get(f"{info.get('general.architecture')}.context_length")])
    if not isinstance(said, list):  # An older server.
        return facts
    has = {ours for theirs, ours in _OLLAMA_CAPABILITIES.items() if theirs in said}
    capabilities = Capabilities(has, set(_OLLAMA_CAPABILITIES.values()) - has)
    return facts | {"capabilities": capabilities} if "completion" in said else None


def _window(values: list[Any]) -> Object:
    sizes = [value for value in values if type(value) is int and value > 0]
    return {"context_window": sizes[0]} if sizes else {}


async def _ask(endpoint: Endpoint, url: httpx.URL, body: Object | None = None) -> Object:
    """The error is raised outside the handler, so that it is not chained to a secret."""
    try:
        method = "POST" if body else "GET"
        async with endpoint.request(method, url, json=body, timeout=CONNECT_SECONDS) as response:
            if response.is_success:
                text = await read_text(response)
                # Together gives the bare list.
                return parse(f'{{"data":{text}}}' if text.lstrip().startswith("[") else text)
            problem = f"HTTP {response.status_code}"
    except (Malformed, *CONNECTION_ERRORS) as error:
        problem = endpoint.hide_secrets(str(error) or type(error).__name__)[:ERROR_LENGTH]
    raise ModelError(
        f"{endpoint.host} did not say what it serves ({problem}). "
        "Check that it is running, and the base URL and key."
    )
