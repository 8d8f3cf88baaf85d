"""Pydantic AI's model calls, tracked where they leave it: in a wrapper around the model."""

import copy
import pickle
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, NamedTuple, cast

import msgspec
from msgspec.structs import replace
from pydantic_ai import RunContext
from pydantic_ai import messages as pai
from pydantic_ai.models import (
    CompletedStreamedResponse,
    Model,
    ModelRequestContext,
    ModelRequestParameters,
    StreamedResponse,
)
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from eventstore.runs.pending import Deny
from eventstore.values.files import File
from eventstore.values.messages import (
    Message,
    Prompt,
    Reply,
    Setup,
    ToolCall,
    ToolResult,
    ToolSchema,
)

from ..frameworks import describing
from ..frameworks.tracking import ModelTurn, OutgoingRequest, Question, Substitute, Tracker
from ..frameworks.wire import Reported
from ..providers.endpoint import public_settings
from .messages import arguments_of, part_of, usage_of

_FLAGS_ERRORS = ("anthropic", "bedrock", "google", "google-cloud")
"""The vendors that have a flag for a failed result. Others are sent its text inside JSON."""
_KEPT = (
    *("parts", "model_name", "provider_name", "canonical_system", "provider_details"),
    *("provider_response_id", "finish_reason", "metadata", "state"),
)
"""Of a response, what bears on the rest of a run."""


class _Prepared(NamedTuple):
    model: Model
    given: bytes
    """The settings and the parameters that it was made of."""
    parameters: ModelRequestParameters
    setup: Setup
    limit: int | None


class Preparer:
    """Keeps a run's latest setup, which spares rewriting every tool's schema at each call."""

    _latest: _Prepared | None = None

    def prepare(
        self, model: Model, settings: ModelSettings | None, parameters: ModelRequestParameters
    ) -> _Prepared:
        # Bytes are compared, for `==` would take 1 for True and overlook the order of keys.
        given = pickle.dumps(msgspec.to_builtins((settings, parameters), enc_hook=repr))
        latest = self._latest
        if not (latest and latest.model is model and latest.given == given):
            self._latest = latest = _Prepared(model, given, *_prepare(model, settings, parameters))
        return latest


def tracked(model: Model, tracker: Tracker, preparer: Preparer) -> Model:
    """Each member of a `FallbackModel` makes calls of its own."""
    if not isinstance(model, FallbackModel):
        return TrackedModel(model, tracker, preparer)
    chain = copy.copy(model)
    chain.models = [tracked(one, tracker, preparer) for one in model.models]
    return chain


class TrackedModel(WrapperModel):
    """Asks a tracker before each request."""

    def __init__(self, wrapped: Model, tracker: Tracker, preparer: Preparer) -> None:
        super().__init__(wrapped)
        self._tracker, self._preparer = tracker, preparer

    async def request(
        self,
        messages: list[pai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> pai.ModelResponse:
        turn, settings = await self._begin(messages, model_settings, model_request_parameters)
        return await self._whole(
            turn, lambda: self.wrapped.request(messages, settings, model_request_parameters)
        )

    async def compact_messages(
        self, request_context: ModelRequestContext, *, instructions: str | None = None
    ) -> pai.ModelResponse:
        given = request_context
        turn, _ = await self._begin(
            given.messages, given.model_settings, given.model_request_parameters, False
        )
        return await self._whole(
            turn, lambda: self.wrapped.compact_messages(given, instructions=instructions)
        )

    async def count_tokens(self, *arguments: Any, **keywords: Any) -> RequestUsage:
        if self._tracker.is_replay:
            return RequestUsage()
        return await self.wrapped.count_tokens(*arguments, **keywords)

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[pai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncIterator[StreamedResponse]:
        tracker, parameters = self._tracker, model_request_parameters
        turn, settings = await self._begin(messages, model_settings, parameters)
        if turn.given:
            yield CompletedStreamedResponse(
                _response(turn.given), model_request_parameters=parameters, replay_events=True
            )
            return
        stream: StreamedResponse | None = None
        try:
            async with AsyncExitStack() as opened:
                with turn.tap.listening():
                    opening = self.wrapped.request_stream(
                        messages, settings, parameters, run_context
                    )
                    stream = await opened.enter_async_context(opening)
                yield stream
        except BaseException as error:
            turn.streams((stream and stream.get().text) or "")
            await tracker.whole(tracker.model_failed(turn, error))
            raise
        await self._replied(turn, stream.get())

    async def _begin(
        self,
        messages: list[pai.ModelMessage],
        settings: ModelSettings | None,
        parameters: ModelRequestParameters,
        can_cap: bool = True,
    ) -> tuple[ModelTurn, ModelSettings | None]:
        tracker = self._tracker
        for call, why in _denials(messages):
            await tracker.whole(tracker.decided(approval_of(call), Deny(why)))
        request = _request(self.wrapped, messages, settings, parameters, self._preparer)
        turn = await tracker.acall(tracker.begin_model(request._replace(can_cap=can_cap)))
        if turn.cap:
            settings = cast(ModelSettings, {**(settings or {}), "max_tokens": turn.cap})
        return turn, settings

    async def _whole(
        self, turn: ModelTurn, send: Callable[[], Awaitable[pai.ModelResponse]]
    ) -> pai.ModelResponse:
        if turn.given:
            return _response(turn.given)
        try:
            with turn.tap.listening():
                response = await send()
        except BaseException as error:
            await self._tracker.whole(self._tracker.model_failed(turn, error))
            raise
        await self._replied(turn, response)
        return response

    async def _replied(self, turn: ModelTurn, response: pai.ModelResponse) -> None:
        used, tier = response.usage, (response.provider_details or {}).get("service_tier")
        reported = Reported(
            usage_of(used),
            used.cache_write_1h_tokens,
            terms={"service_tier": str(tier)} if tier else {},
            finish_reason=response.finish_reason or "",
        )
        reply = Reply(tuple(map(part_of, response.parts)))
        kept = {name: value for name in _KEPT if (value := getattr(response, name))}
        kept["usage"] = [used.input_tokens, used.output_tokens]
        await self._tracker.whole(self._tracker.model_replied(turn, reply, kept, reported))


def _response(given: Substitute) -> pai.ModelResponse:
    fields = {"parts": []} | given.get()
    read, written = fields.pop("usage")
    return pai.ModelResponse(**fields, usage=RequestUsage(input_tokens=read, output_tokens=written))


def approval_of(call: pai.ToolCallPart) -> Question:
    asked = ToolCall(call.tool_name, arguments_of(call), call.tool_call_id)
    return Question(
        call.tool_call_id, "approval", asked, reason=f"{call.tool_name} needs approval."
    )


def _denials(messages: Sequence[pai.ModelMessage]) -> Iterator[tuple[pai.ToolCallPart, str]]:
    """Of the last reply's calls. No hook hears of one that a handler has denied on the spot."""
    denied: dict[str, str] = {}
    for message in reversed(messages):
        if isinstance(message, pai.ModelResponse):
            yield from (
                (one, denied[one.tool_call_id])
                for one in message.tool_calls
                if one.tool_call_id in denied
            )
            return
        for part in message.parts:
            if isinstance(part, pai.ToolReturnPart) and part.outcome == "denied":
                denied[part.tool_call_id] = describing.text(part.content)


def _request(
    model: Model,
    messages: list[pai.ModelMessage],
    settings: ModelSettings | None,
    parameters: ModelRequestParameters,
    preparer: Preparer,
) -> OutgoingRequest:
    _, _, parameters, setup, limit = preparer.prepare(model, settings, parameters)
    wraps_errors = model.system not in _FLAGS_ERRORS
    said = [one for message in messages for one in _messages(message, wraps_errors)]
    first = messages[0].parts if messages else ()
    leading = [part.content for part in first if isinstance(part, pai.SystemPromptPart)]
    parts = model._get_instruction_parts(messages, parameters)  # It may add some of its own.
    instructions = "\n\n".join([*leading, *(part.content for part in parts or ())])
    return OutgoingRequest(replace(setup, instructions=instructions), said[len(leading) :], limit)


def _prepare(
    model: Model, given: ModelSettings | None, parameters: ModelRequestParameters
) -> tuple[ModelRequestParameters, Setup, int | None]:
    """As the model will send it, which settles the mode of output and drops some settings."""
    given, parameters = model.prepare_request(given, parameters)
    settings: dict[str, Any] = {**(given or {}), "thinking": parameters.thinking}
    settings["service_tier"] = settings.get("openai_service_tier") or settings.get("service_tier")
    tools = [
        ToolSchema(one.name, one.description or "", describing.schema(one.parameters_json_schema))
        for one in (*parameters.function_tools, *parameters.output_tools)
    ]
    tools += [
        ToolSchema(one.kind, "", public_settings(describing.plain(one)))
        for one in parameters.native_tools
    ]
    output = describing.plain(getattr(parameters.output_object, "json_schema", None))
    info = describing.model_info(model.system, model.model_name, settings)
    setup = Setup(info, "", tuple(tools), output)
    return parameters, setup, settings.get("max_tokens")


def _messages(message: pai.ModelMessage, wraps_errors: bool) -> Iterator[Message]:
    if isinstance(message, pai.ModelResponse):
        yield Reply(tuple(map(part_of, message.parts)))
        return
    parts: Sequence[Any] = sorted(
        message.parts, key=lambda one: not isinstance(one, pai.SystemPromptPart)
    )
    for part in parts:
        if isinstance(part, pai.ToolReturnPart):
            call, is_error = (
                ToolCall(part.tool_name, "", part.tool_call_id),
                part.outcome != "success",
            )
            yield ToolResult(
                call,
                part.model_response_str(wrap_if_error=wraps_errors),
                is_error,
                tuple(map(_file, part.files)),
            )
        elif isinstance(part, pai.UserPromptPart):
            yield _prompt(part.content)
        elif isinstance(part, pai.SystemPromptPart):
            yield describing.prompt(part.content, "system")
        elif content := getattr(part, "content", None):
            yield describing.prompt(describing.text(content), part.part_kind)


def _prompt(content: str | Sequence[Any]) -> Prompt:
    pieces = [content] if isinstance(content, str) else content
    texts = [
        one if isinstance(one, str) else one.content
        for one in pieces
        if isinstance(one, str | pai.TextContent)
    ]
    attached = [
        one for one in pieces if isinstance(one, pai.BinaryContent | pai.FileUrl | pai.UploadedFile)
    ]
    return Prompt("\n".join(texts), files=tuple(map(_file, attached)))


def _file(file: Any) -> File:
    if isinstance(file, pai.BinaryContent):
        return describing.file(file.media_type, file.base64)
    return describing.file(None, url=getattr(file, "url", None) or file.file_id)
