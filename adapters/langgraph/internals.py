"""What LangChain's callbacks cannot do: cap a model's reply, and answer in place of a call.

All that we change in LangChain is here. It has no effect outside a recorded run or a replay.

A callback is not shown the model, and may be called in another thread. So when a model is about to
tell its callbacks of a call, it leaves a `ChatCalls` in its context. Our callback adds the call's
turn to that, and the methods that every chat model implements take it from there.
"""

from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import BaseTool

from ..frameworks import patching
from ..frameworks.tracking import ModelTurn
from .messages import LIMITS


@dataclass
class ChatCalls:
    """The calls that a chat model is about to make: one, or those of a batch."""

    model: BaseChatModel
    turns: dict[UUID, ModelTurn] = field(default_factory=dict)
    """By LangChain's run id. One that is left here was answered from LangChain's cache."""

    @property
    def limit(self) -> str | None:
        """The keyword with which the model takes a limit on output, if it is known to."""
        return next((one for one in LIMITS if one in type(self.model).model_fields), None)


class NotCalled(BaseException):
    """A callback raises it in place of a tool's call. LangChain would log an `Exception`."""

    def __init__(self, answer: Callable[[], Any]) -> None:
        self.answer = answer
        """It gives the tool's output, or raises."""


calls = ContextVar[ChatCalls | None]("the calls that a chat model is about to make", default=None)


def install() -> None:
    patching.wrap(BaseChatModel, "_get_invocation_params", _announce)
    patching.wrap(BaseTool, "run", _run)
    patching.wrap(BaseTool, "arun", _arun)


def prepare(model: BaseChatModel) -> None:
    """Wrap the methods that the model's class implements. LangChain looks at which those are."""
    for name, wrapper in _METHODS.items():
        if getattr(type(model), name, None) is not getattr(BaseChatModel, name, None):
            patching.wrap(type(model), name, wrapper)


def _announce(original: Any, model: BaseChatModel, *arguments: Any, **keywords: Any) -> Any:
    known = calls.get()
    if not (known and known.model is model and known.turns):  # A cache asks for these again.
        calls.set(ChatCalls(model))
    return original(model, *arguments, **keywords)


def _take(model: BaseChatModel, keywords: dict[str, Any]) -> ModelTurn | None:
    """The turn of the call that begins, once. Its cap is put in `keywords`."""
    known = calls.get()
    if not (known and known.model is model and known.turns):
        return None
    run_id = getattr(keywords.get("run_manager"), "run_id", None)
    turn = known.turns.pop(run_id if run_id in known.turns else next(iter(known.turns)))
    if turn.cap:
        names = [one for one in LIMITS if one in keywords] or [str(known.limit)]
        keywords.update(dict.fromkeys(names, turn.cap))
    return turn


def _generate(original: Any, model: BaseChatModel, *arguments: Any, **keywords: Any) -> Any:
    if not (turn := _take(model, keywords)):
        return original(model, *arguments, **keywords)
    if turn.given:
        return ChatResult(generations=[ChatGeneration(message=turn.given.get())])
    with turn.tap.listening():
        return original(model, *arguments, **keywords)


async def _agenerate(original: Any, model: BaseChatModel, *arguments: Any, **keywords: Any) -> Any:
    if not (turn := _take(model, keywords)):
        return await original(model, *arguments, **keywords)
    if turn.given:
        return ChatResult(generations=[ChatGeneration(message=turn.given.get())])
    with turn.tap.listening():
        return await original(model, *arguments, **keywords)


def _stream(original: Any, model: BaseChatModel, *arguments: Any, **keywords: Any) -> Any:
    if not (turn := _take(model, keywords)):
        return original(model, *arguments, **keywords)
    if turn.given:
        return iter([_chunk(turn.given.get())])
    return turn.tap.stream(iter(original(model, *arguments, **keywords)))


def _astream(original: Any, model: BaseChatModel, *arguments: Any, **keywords: Any) -> Any:
    async def given(message: AIMessage) -> AsyncIterator[ChatGenerationChunk]:
        yield _chunk(message)

    if not (turn := _take(model, keywords)):
        return original(model, *arguments, **keywords)
    if turn.given:
        return given(turn.given.get())
    return turn.tap.astream(original(model, *arguments, **keywords))


def _chunk(message: AIMessage) -> ChatGenerationChunk:
    fields: Any = {name: value for name, value in message if name != "type"}
    return ChatGenerationChunk(message=AIMessageChunk(**fields | {"chunk_position": "last"}))


def _run(original: Any, *arguments: Any, **keywords: Any) -> Any:
    try:
        return original(*arguments, **keywords)
    except NotCalled as answered:
        answer = answered.answer
    return answer()


async def _arun(original: Any, *arguments: Any, **keywords: Any) -> Any:
    try:
        return await original(*arguments, **keywords)
    except NotCalled as answered:
        answer = answered.answer
    return answer()


_METHODS: dict[str, Callable[..., Any]] = {
    "_generate": _generate,
    "_agenerate": _agenerate,
    "_stream": _stream,
    "_astream": _astream,
}
