"""The Agents SDK's model calls, tracked where they leave it: in the two methods of its `Model`."""

import dataclasses
import inspect
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, contextmanager
from contextvars import ContextVar
from typing import Any

from agents import Model, ModelBehaviorError, ModelResponse, Usage
from openai.types.responses import Response, ResponseCompletedEvent

from ..frameworks import patching
from ..frameworks.tracking import ModelTurn, OutgoingRequest, Tracker
from .items import reply_of, reported_of, request_of

tracker_of_models = ContextVar[Tracker | None]("the run that calls a model", default=None)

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


async def _get_response(original: Any, model: Model, *arguments: Any, **given: Any) -> Any:
    if not (tracker := tracker_of_models.get()):
        return await original(model, *arguments, **given)
    request, turn = await _begin(
        tracker, model, given := dict(zip(_POSITIONAL, arguments, strict=False)) | given
    )
    if turn.given:
        return ModelResponse(turn.given.get()["output"], Usage(), turn.given.get()["id"])
    try:
        with turn.tap.listening(), _untracked():
            response: ModelResponse = await original(model, **given)
    except BaseException as error:
        await tracker.whole(tracker.model_failed(turn, error))
        raise
    await _replied(tracker, request, turn, response.output, response.response_id, response.usage)
    return response


def _stream_response(original: Any, model: Model, *arguments: Any, **given: Any) -> Any:
    if not (tracker := tracker_of_models.get()):
        return original(model, *arguments, **given)
    return _events(
        tracker, original, model, dict(zip(_POSITIONAL, arguments, strict=False)) | given
    )


async def _events(
    tracker: Tracker, original: Any, model: Model, given: dict[str, Any]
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
        async with aclosing(turn.tap.astream(_each_untracked(original, model, given))) as events:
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


async def _each_untracked(original: Any, model: Model, given: dict[str, Any]) -> AsyncIterator[Any]:
    with _untracked():
        events = original(model, **given)
    async with aclosing(events):
        while True:
            with _untracked():
                event = await anext(events, None)
            if event is None:
                return
            yield event


@contextmanager
def _untracked() -> Iterator[None]:
    """A model may pass its call on to another, and that is still the one call."""
    token = tracker_of_models.set(None)
    try:
        yield
    finally:
        tracker_of_models.reset(token)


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
