"""What the agent loop needs from a model provider, and what a model is known to be able to do."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, Protocol

import msgspec

from eventstore.errors import Error, InvalidValue
from eventstore.values.messages import Message, ModelInfo, Reply, Setup
from eventstore.values.usage import Cost, Price, Usage

FailureKind = Literal["provider_error", "connection", "cut_off", "refused", "invalid_reply"]
"""An `invalid_reply` is a mistake that the model can correct once it is told."""


class Completion(msgspec.Struct, frozen=True):
    """What one model call produced."""

    reply: Reply = Reply()
    usage: Usage = Usage()
    cost: Cost | None = None
    """None when the model has no known price."""
    continues: bool = False
    """The vendor paused a long turn, and wants the reply sent back so that it can go on."""
    may_be_empty: bool = False
    """An empty reply is intended, so the model is not asked again."""


class Quote(msgspec.Struct, frozen=True):
    price: Price | None = None
    max_output_tokens: int | None = None
    """The model's own setting, if it has one."""
    uncapped_tokens: int = 0
    """An allowance for output that no cap limits, such as some vendors' reasoning."""
    longest_reply: int | None = None
    """The most tokens that the model can write, if that is known."""


class ModelError(Error):
    """A model call gave no complete answer. `partial` has what arrived, and what it used.

    Its `kind` is one of:

    - `cut_off`: The reply reached the output limit or the context window.
    - `refused`: The model refused, or a content filter stopped it.
    - `invalid_reply`: The reply had no text and no call, or the vendor rejected the model's call,
      as Groq does with `tool_use_failed`.
    - `connection`: No connection, a timeout, or a stream that ended early.
    - `provider_error`: An HTTP error, an error inside a stream, an unusable response, or a finish
      reason that is not known to be good.

    After an `invalid_reply` from any model, the agent tells it so and asks again, up to
    `output_retries` (2) times in a row. Then the run fails. A model of your own can mean to say
    nothing, with `Completion(may_be_empty=True)`, as a `ScriptedModel` does where one of its
    functions returns `""`.
    """

    def __init__(
        self,
        message: str,
        kind: FailureKind = "provider_error",
        status: int | None = None,
        partial: Completion | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.partial = partial or Completion()


class Channels(Protocol):
    """Where a provider sends the pieces of a reply as they arrive.

    `index` counts the reply's tool calls from 0. A provider that does not stream sends only
    metadata, and the loop gives out the reasoning and the text as one piece each.
    """

    def text(self, text: str) -> None: ...
    def reasoning(self, text: str) -> None: ...
    def tool_call(self, index: int, name: str) -> None: ...
    def arguments(self, index: int, fragment: str) -> None: ...
    def metadata(self, values: dict[str, Any]) -> None: ...


class Conversation(Protocol):
    """A model's side of one run."""

    async def complete(
        self, messages: Sequence[Message], channels: Channels, max_output_tokens: int | None = None
    ) -> Completion:
        """Answer, or raise ModelError.

        A list that was passed before has only grown since, so the work done on it can be kept.
        """

    async def quote(self, input_tokens: int) -> Quote:
        """What a call of this size would be charged at, before it is made. It may be left out."""


class Model(Protocol):
    """What an agent needs of a model provider.

    For routing, it may also have `capabilities`, `context_window`, `local` and `host`.

    If it has structured output, `output_schema(schema, has_tools)` gives the form of an output's
    schema that it would send, or None. That comes back to it as `Setup.output`.
    """

    @property
    def info(self) -> ModelInfo:
        """Its provider, name and settings, as they are recorded."""

    def open(self, setup: Setup) -> AbstractAsyncContextManager[Conversation]:
        """Prepare for one run. A fault of set-up, such as a missing key, is raised here."""


class Capabilities(frozenset[str]):
    """What a model is known to have, and to lack. What is unknown does not count as lacking.

    A model that gives a plain set lacks all the rest.
    """

    lacks: frozenset[str]

    def __new__(cls, has: Iterable[str] = (), lacks: Iterable[str] = ()) -> "Capabilities":
        self = super().__new__(cls, has)
        self.lacks = frozenset(lacks)
        return self


def names(what: str, given: Iterable[str]) -> frozenset[str]:
    if isinstance(given, str):
        raise InvalidValue(f'{what} takes a list of names, even of one, such as ["tools"].')
    return given if isinstance(given, frozenset) else frozenset(given)


def lacking(capabilities: Collection[str] | None, needs: Iterable[str]) -> list[str]:
    """Those of the needs that are known not to be met."""
    if isinstance(capabilities, Capabilities):
        return sorted(capabilities.lacks.intersection(needs))
    return [] if capabilities is None else sorted(set(needs).difference(capabilities))
