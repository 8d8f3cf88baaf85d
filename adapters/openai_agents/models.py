"""The Agents SDK's model calls, tracked where they leave it: in the two methods of its `Model`."""

import dataclasses
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Any

from agents import Model, ModelBehaviorError, ModelResponse, Usage
from openai.types.responses import Response, ResponseCompletedEvent

from ..frameworks import patching, wire
from ..frameworks.tracking import ModelTurn, OutgoingRequest, Tracker
from . import tools
from .items import reply_of, reported_of, request_of

_POSITIONAL = (
    "system_instructions",
    "input",
    "model_settings",
    "tools",
    "output_schema",
    "handoffs",
    "tracing",
)


def install() -> None:
    """Wrap the classes of model that exist so far. The SDK imports some only when it needs them."""
    for kind in patching.subclasses(Model):
        if not inspect.isabstract(kind):
            patching.wrap(kind, "get_response", _get_response)
            patching.wrap(kind, "stream_response", _stream_response)


def _tracker() -> Tracker | None:
    calls = tools.current.get()
    return calls.tracker if calls and not wire.current_tap.get() else None


def _bound(
    original: Any, model: Model, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[dict[str, Any], Callable[[], Any]]:
    """The arguments by name, and their call. A model may have other names for those by position."""
    given = dict(zip(_POSITIONAL, arguments, strict=False)) | keywords

    def call() -> Any:
        by_position = [given[name] for name in _POSITIONAL[: len(arguments)]]
        return original(model, *by_position, **{name: given[name] for name in keywords})

    return given, call


async def _get_response(original: Any, model: Model, *arguments: Any, **keywords: Any) -> Any:
    if not (tracker := _tracker()):
        return await original(model, *arguments, **keywords)
    given, call = _bound(original, model, arguments, keywords)
    request, turn = await _begin(tracker, model, given)
    if turn.given:
        return ModelResponse(turn.given.get()["output"], Usage(), turn.given.get()["id"])
    try:
        with turn.tap.listening():
            response: ModelResponse = await call()
    except BaseException as error:
        await tracker.whole(tracker.model_failed(turn, error))
        raise
    await _replied(tracker, request, turn, response.output, response.response_id, response.usage)
    return response


def _stream_response(original: Any, model: Model, *arguments: Any, **keywords: Any) -> Any:
    if not (tracker := _tracker()):
        return original(model, *arguments, **keywords)
    return _events(tracker, model, *_bound(original, model, arguments, keywords))


async def _events(
    tracker: Tracker, model: Model, given: dict[str, Any], call: Callable[[], Any]
) -> AsyncIterator[Any]:
    request, turn = await _begin(tracker, model, given)
    if turn.given:
        recorded = turn.given.get()
        response = Response.model_construct(
            id=recorded["id"] or "__fake_id__", output=recorded["output"]
        )
        yield ResponseCompletedEvent.model_construct(
            type="response.completed", response=response, sequence_number=0
        )
        return
    done: list[Any] = []
    try:
        with turn.tap.listening():
            stream = call()
        async with aclosing(turn.tap.astream(stream)) as events:
            async for event in events:
                if isinstance(piece := getattr(event, "delta", None), str):
                    turn.streams(piece)
                elif event.type == "response.output_item.done":
                    done.append(event.item)
                elif event.type == "response.completed":
                    whole = event.response
                    await _replied(
                        tracker, request, turn, whole.output or done, whole.id, whole.usage
                    )
                elif event.type in ("response.incomplete", "response.failed"):
                    await tracker.whole(tracker.model_failed(turn, ModelBehaviorError(event.type)))
                yield event
    except BaseException as error:
        await tracker.whole(tracker.model_failed(turn, error))
        raise


async def _begin(
    tracker: Tracker, model: Model, given: dict[str, Any]
) -> tuple[OutgoingRequest, ModelTurn]:
    """A budget's cap is put in `given`."""
    turn = await tracker.acall(tracker.begin_model(request := request_of(model, given)))
    if turn.cap:
        given["model_settings"] = dataclasses.replace(given["model_settings"], max_tokens=turn.cap)
    return request, turn


async def _replied(
    tracker: Tracker,
    request: OutgoingRequest,
    turn: ModelTurn,
    output: list[Any],
    id: str | None,
    used: Any,
) -> None:
    reported = reported_of(used, request.setup.model.settings.get("service_tier"))
    original = {"output": output, "id": id}
    await tracker.whole(tracker.model_replied(turn, reply_of(output), original, reported))
