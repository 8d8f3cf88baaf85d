"""Any Pydantic AI model as a model of our agents."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from typing import Any, cast

import httpx
import httpx2
from pydantic_ai import direct, exceptions, models
from pydantic_ai import messages as pai
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_jsonable_python

from eventstore.errors import UsageError
from eventstore.harness.models.model import (
    Capabilities,
    Channels,
    Completion,
    Conversation,
    FailureKind,
    ModelError,
    Quote,
    names,
)
from eventstore.limits import check_count
from eventstore.values.messages import Message, ModelInfo, Reply, Setup
from eventstore.values.usage import Cost, Price, Usage

from ..catalog.models import look_up
from ..catalog.prices import list_price
from ..providers.conversation import ERROR_LENGTH
from ..providers.endings import (
    HALVINGS,
    check_ending,
    error_in,
    is_about_the_cap,
    is_about_the_format,
)
from ..providers.endpoint import HIDDEN, is_local, public_settings
from ..providers.schemas import STRICTEST, narrowed, sendable
from ..providers.tariffs import LABEL_LENGTH
from .messages import arguments_of, history, reply_of, usage_of
from .sharing import Models, Source

_BROKEN = (exceptions.ModelConnectionError, exceptions.ModelRequestTimeout, httpx2.TransportError)


class PydanticAIModel:
    """A Pydantic AI model, its name or a function that makes it, as an `es.Model`.

        agent = es.Agent("shop", model=PydanticAIModel("google:gemini-3.8-flash", thinking="low"))

    `price` overrides all other prices. `capabilities`, `context_window` and `structured_output`
    override the model's profile. Any other keyword is one of Pydantic AI's `ModelSettings`.
    """

    def __init__(
        self,
        model: Source,
        *,
        stream: bool = True,
        price: Price | None = None,
        max_output_tokens: int | None = None,
        capabilities: Iterable[str] | None = None,
        context_window: int | None = None,
        structured_output: bool | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(price, Price | None):
            raise UsageError(f"price= takes an eventstore.Price, not {type(price)}.")
        self.models = Models(model)
        model = self.models.first
        self.stream, self.price, self._structured_output = stream, price, structured_output
        self.settings: dict[str, Any] = {**(model.settings or {}), **settings}
        if max_output_tokens is not None:
            self.settings["max_tokens"] = check_count("max_output_tokens", max_output_tokens, 1)
        if self.settings.get("openai_background"):
            raise UsageError("A reply that must be polled for is not supported: openai_background.")

        self.capabilities = (
            _capabilities(model) if capabilities is None else names("capabilities", capabilities)
        )
        if context_window is not None:
            check_count("context_window", context_window, least=1)
        self.context_window = context_window or model.context_window
        url = httpx.URL(model.base_url or "")
        self.host, self.local = url.netloc.decode(), bool(url.host) and is_local(url.host)
        shown = to_jsonable_python(self.settings, fallback=lambda value: type(value).__name__)
        self.info = ModelInfo(model.system, model.model_name, "pydantic-ai", public_settings(shown))
        source = f"{self.host}/{self.info.label}"
        self.origin = f"pydantic-ai@{sha256(source.encode()).hexdigest()[:8]}"
        """Marks its replies. Reasoning, signatures and ids go back only to where they came from."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.info.label}>"

    def output_schema(self, schema: dict[str, Any], has_tools: bool) -> dict[str, Any] | None:
        """An output's schema as it would be sent for structured output, or None if it would not."""
        wanted, profile = self._structured_output, self.models.first.profile
        if wanted is None:  # Beside a schema, many models cannot call a tool.
            with_tools = self.info.vendor in ("openai", "anthropic") or bool(
                profile.get("google_supports_tool_combination")
            )
            wanted = profile.get("supports_json_schema_output") and (with_tools or not has_tools)
        return narrowed(schema, STRICTEST) if wanted else None

    @asynccontextmanager
    async def open(self, setup: Setup) -> AsyncIterator[Conversation]:
        """Begin a conversation with the wrapped model."""
        async with self.models.for_run():
            yield _PydanticConversation(self, setup)


class _PydanticConversation:
    def __init__(self, owner: PydanticAIModel, setup: Setup) -> None:
        self._owner, self._setup = owner, setup
        self._tools = [
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=sendable(tool.parameters),
            )
            for tool in setup.tools
        ]
        self._format = setup.output
        self._own_limit: int | None = owner.settings.get("max_tokens")

    async def quote(self, input_tokens: int) -> Quote:
        info, tier = self._owner.info, self._owner.settings.get("service_tier")
        price = self._owner.price or await list_price(
            info.vendor, info.name, Usage(input_tokens), terms=tier and {"service_tier": tier}
        )
        known = look_up(info.vendor, info.name)
        return Quote(
            price, self._own_limit, longest_reply=known.max_output_tokens if known else None
        )

    async def complete(
        self, messages: Sequence[Message], channels: Channels, max_output_tokens: int | None = None
    ) -> Completion:
        sent = history(messages, self._owner.origin, "vision" in self._owner.capabilities)
        cap = min((n for n in (max_output_tokens, self._own_limit) if n is not None), default=None)
        halvings = 0 if self._own_limit else HALVINGS
        while True:
            response, error = await self._request(sent, cap, channels)
            is_rejected = isinstance(error, exceptions.ModelHTTPError) and error.status_code == 400
            words = str(error) if is_rejected and response is None else ""
            if cap and cap > 1 and halvings and is_about_the_cap(words):
                cap, halvings = cap // 2, halvings - 1
            elif self._format and is_about_the_format(words):
                self._format = None  # The instructions have the schema too.
            else:
                break
        if self._setup.output and not self._format:
            channels.metadata({"structured_output": "refused"})
        completion = Completion(Reply())
        if response is not None:
            channels.metadata(_metadata(response))
            reply, usage = reply_of(response, self._owner.origin), usage_of(response.usage)
            cost = self._cost(response, usage)
            completion = Completion(reply, usage, cost, response.state == "suspended")
            error = error or _bad_ending(response, self._owner.stream)
        if error is None:
            return completion
        words = str(error) if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
        words = f"{self._owner.info.label}: {self._hide_secrets(words)[:ERROR_LENGTH]}"
        raise ModelError(words, _kind(error), getattr(error, "status_code", None), completion)

    async def _request(
        self, sent: list[pai.ModelMessage], cap: int | None, channels: Channels
    ) -> tuple[pai.ModelResponse | None, Exception | None]:
        """Errors are returned, so that the one the caller sees is not chained to a secret."""
        instructions = self._setup.instructions
        parameters = models.ModelRequestParameters(
            function_tools=self._tools,
            instruction_parts=[pai.InstructionPart(instructions)] if instructions else [],
        )
        if self._format:
            parameters.output_mode = "native"
            parameters.output_object = OutputObjectDefinition(self._format, "answer", strict=True)
        settings = self._owner.settings | ({} if cap is None else {"max_tokens": cap})
        options: dict[str, Any] = {
            "model_settings": cast(ModelSettings, settings),
            "model_request_parameters": parameters,
        }
        stream, relay = None, _StreamForwarder(channels)
        try:
            async with self._owner.models.for_call() as model:
                if not self._owner.stream:
                    return await direct.model_request(model, sent, **options), None
                async with direct.model_request_stream(model, sent, **options) as stream:
                    async for event in stream:
                        relay.take(event)
        except Exception as error:  # Each vendor's SDK has errors of its own.
            return None if stream is None else stream.get(), error
        response = stream.get()
        relay.finish(response)
        return response, None

    def _cost(self, response: pai.ModelResponse, usage: Usage) -> Cost | None:
        if (price := self._owner.price) and usage.total_tokens:
            return Cost(price.of(usage), "override", price)
        if response.usage.cost is not None:
            return Cost(response.usage.cost, "provider")
        if usage.total_tokens:  # If the server reported none, that does not make the call free.
            with suppress(LookupError, ValueError):
                return Cost(response.cost().total_price, "catalog")
        return None

    def _hide_secrets(self, text: str) -> str:
        """Servers quote keys in their errors, and errors are journaled."""
        client = getattr(self._owner.models.first.provider, "client", None)
        client = getattr(client, "_api_client", client)  # Google's SDK keeps its key there.
        secrets = [getattr(client, name, None) for name in ("api_key", "auth_token")]
        for secret in (*secrets, *self._owner.settings.get("extra_headers", {}).values()):
            if isinstance(secret, str) and len(secret) >= 8:
                text = text.replace(secret.rpartition(" ")[2] or secret, HIDDEN)
        return text


class _StreamForwarder:
    """Passes a stream's events on to the channels."""

    def __init__(self, channels: Channels) -> None:
        self._channels = channels
        self._calls: dict[int, int] = {}
        """From a part's place among all parts to its place among the tool calls."""
        self._streamed: set[int] = set()

    def take(self, event: pai.ModelResponseStreamEvent) -> None:
        if not isinstance(event, pai.PartStartEvent | pai.PartDeltaEvent):
            return
        match event.part if isinstance(event, pai.PartStartEvent) else event.delta:
            case pai.TextPart(content=text) | pai.TextPartDelta(content_delta=text) if text:
                self._channels.text(text)
            case pai.ThinkingPart(content=idea) | pai.ThinkingPartDelta(content_delta=idea) if idea:
                self._channels.reasoning(idea)
            case pai.ToolCallPart(tool_name=name, args=piece) if event.index not in self._calls:
                self._calls[event.index] = len(self._calls)
                self._channels.tool_call(self._calls[event.index], name)
                self._arguments(event.index, piece)
            case pai.ToolCallPartDelta(args_delta=piece) if event.index in self._calls:
                self._arguments(event.index, piece)

    def finish(self, response: pai.ModelResponse) -> None:
        """Some vendors give arguments as objects, which are not pieces of a text."""
        for number, call in enumerate(response.tool_calls[: len(self._calls)]):
            if number not in self._streamed:
                self._channels.arguments(number, arguments_of(call))

    def _arguments(self, index: int, piece: object) -> None:
        if piece and isinstance(piece, str):
            self._streamed.add(self._calls[index])
            self._channels.arguments(self._calls[index], piece)


def _capabilities(model: models.Model[Any]) -> Capabilities:
    """Of a model that it does not know, a profile assumes the best. So only its "no" is sure."""
    flags = {"tools": "supports_tools", "vision": "supports_image_input"}
    profile: Any = model.profile
    return Capabilities((), [name for name, flag in flags.items() if profile.get(flag) is False])


def _metadata(response: pai.ModelResponse) -> dict[str, str]:
    values = {
        "response_id": response.provider_response_id,
        "model": response.model_name,
        "finish_reason": _vendors_reason(response) or response.finish_reason,
    }
    return {name: value[:LABEL_LENGTH] for name, value in values.items() if value}


def _vendors_reason(response: pai.ModelResponse) -> str:
    return str((response.provider_details or {}).get("finish_reason") or "")


def _bad_ending(response: pai.ModelResponse, streamed: bool) -> ModelError | None:
    # Pydantic AI says "stop" of a chat stream that just closes. One that ended gives a sign of it.
    has_sign = _vendors_reason(response) or response.usage.total_tokens
    is_unsure = streamed and response.finish_reason in ("stop", "tool_call") and not has_sign
    if is_unsure or response.state in ("incomplete", "interrupted"):
        return ModelError("The stream ended before the reply did.", "connection")
    reason: str | None = response.finish_reason
    has_calls = bool(response.tool_calls)
    try:
        if reason in (None, "error"):  # The vendor's own word says more.
            check_ending(_vendors_reason(response), "", has_calls)
        check_ending(reason or "", "", has_calls)
    except ModelError as error:
        return error
    return None


def _kind(error: Exception) -> FailureKind:
    if isinstance(error, ModelError):
        return error.kind
    if isinstance(error, _BROKEN):
        return "connection"
    if isinstance(error, exceptions.ContentFilterError):
        return "refused"
    if isinstance(error, exceptions.OutputTokenLimitExceeded):
        return "cut_off"
    body = getattr(error, "body", None)
    return error_in(body).kind if isinstance(body, dict) else "provider_error"
