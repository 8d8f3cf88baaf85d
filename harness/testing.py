"""For tests and demos: a model that follows a script, and a clock that can be moved."""

import json
import math
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime
from decimal import Decimal
from typing import Any, Self

import anyio

from eventstore.errors import UsageError
from eventstore.execution.watcher import wake_all
from eventstore.values import clock
from eventstore.values.clock import Duration, optional_seconds, seconds
from eventstore.values.messages import (
    Context,
    Message,
    ModelInfo,
    Part,
    Reasoning,
    Reply,
    Setup,
    Text,
    ToolCall,
)
from eventstore.values.usage import Cost, Price, Usage

from .models.model import Channels, Completion, Conversation, ModelError, Quote

Turn = str | Part | Sequence[str | Part] | Exception
Entry = Turn | Callable[[Sequence[Message]], Turn]

_FREE = Price(Decimal(0), Decimal(0))


class Clock:
    """Moves the time of this process and of its journals, until its block ends.

        with Clock() as clock:
            clock.advance(timedelta(days=3))

    The clock runs as the real one does, and goes back when its block ends, so use it only on a
    database that you then throw away.

    It moves the times of new events, and the database's time as this process reads it, on SQLite,
    Postgres, JSONL and in memory. So it moves timers, deadlines, schedules, budgets' periods, and
    the leases of owners that have died.

    It does not move other processes, your own `datetime.now()` and SQL, or a backend that has its
    own clock. Nor does it move `timeout=` on a tool or node, `Limits(seconds=...)`, or the backoff
    of a tool, node or model call.
    """

    def __init__(self) -> None:
        self._before: int | None = None

    def __enter__(self) -> Self:
        if self._before is not None:
            raise UsageError("This clock is in use already. Make another.")
        self._before = clock.ahead
        return self

    def __exit__(self, *error: object) -> None:
        clock.ahead, self._before = self._before or 0, None

    @property
    def now(self) -> datetime:
        """The time that it shows. It runs on as the real one does."""
        return clock.utcnow()

    def advance(self, by: Duration) -> None:
        """Jump ahead. Workers that are serving look at once for what has fallen due."""
        if self._before is None:
            raise UsageError("Use the clock in a `with` block, which puts the time back.")
        clock.ahead += math.ceil(seconds("The time to advance by", by, may_be_zero=True) * 1e6)
        wake_all()


def call(name: str, /, **arguments: Any) -> ToolCall:
    """A script's entry that calls a tool: `call("price", sku="A1")`."""
    return ToolCall(name, json.dumps(arguments))


def think(text: str) -> Reasoning:
    """A script's entry for reasoning."""
    return Reasoning(text)


class ScriptedModel:
    """Answers with the entry whose index is the number of model turns that the run has had.

    An entry is text, a `call`, a `think`, a list of those, an exception to raise, or a function
    from the messages to one of these. With `delay`, it streams a word every so many seconds.
    It reports a token for every four characters. With `across_runs`, the turns of the earlier runs
    of the conversation count too.
    """

    def __init__(
        self,
        script: Sequence[Entry],
        *,
        name: str = "script",
        price: Price = _FREE,
        delay: Duration | None = None,
        across_runs: bool = False,
    ) -> None:
        self.script = script
        self.across_runs = across_runs
        self.info = ModelInfo("scripted", name)
        self.price = price
        self.delay = optional_seconds("delay", delay, may_be_zero=True)

    def open(self, setup: Setup) -> AbstractAsyncContextManager[Conversation]:
        return nullcontext(_ScriptedConversation(self, setup))


class _ScriptedConversation:
    def __init__(self, model: ScriptedModel, setup: Setup) -> None:
        self._model = model
        self._instructions = len(setup.instructions)
        self._messages: Sequence[Message] = ()
        self._counted = self._characters = 0

    async def quote(self, input_tokens: int) -> Quote:
        return Quote(self._model.price)

    async def complete(
        self, messages: Sequence[Message], channels: Channels, max_output_tokens: int | None = None
    ) -> Completion:
        model = self._model
        if messages is not self._messages:
            self._messages, self._counted, self._characters = messages, 0, self._instructions
        self._characters += sum([len(message.text) for message in messages[self._counted :]])
        self._counted = len(messages)
        if isinstance(messages, Context):
            index = messages.turn + messages.earlier_turns * model.across_runs
        else:
            index = sum(isinstance(message, Reply) for message in messages)
        if index >= len(model.script):
            raise ModelError(f"The script has no entry for turn {index + 1}. Add one.")
        entry = model.script[index]
        turn = entry(messages) if callable(entry) else entry
        if isinstance(turn, Exception):
            raise turn
        said = [turn] if isinstance(turn, str | Part) else turn
        reply = Reply(tuple([Text(one) if isinstance(one, str) else one for one in said]))
        if model.delay is not None:
            await _stream(reply, channels, model.delay)
        written = reply.text + "".join([one.name + one.arguments for one in reply.tool_calls])
        thought = _tokens(len(reply.reasoning))
        usage = Usage(
            input_tokens=_tokens(self._characters),
            output_tokens=_tokens(len(written)) + thought,
            reasoning_tokens=thought,
        )
        if max_output_tokens is not None and usage.output_tokens > max_output_tokens:
            usage = Usage(usage.input_tokens, output_tokens=max_output_tokens)
            partial = Completion(Reply(), usage, Cost(model.price.of(usage), "override"))
            raise ModelError("The reply was cut off at its limit.", "cut_off", partial=partial)
        cost = Cost(model.price.of(usage), "override")
        # A function that repeats a tool's empty result must still complete the run.
        return Completion(reply, usage, cost, may_be_empty=callable(entry) and turn == "")


async def _stream(reply: Reply, channels: Channels, delay: float) -> None:
    for text, send in ((reply.reasoning, channels.reasoning), (reply.text, channels.text)):
        for word in re.findall(r"\S+\s*|\s+", text):
            send(word)
            await anyio.sleep(delay)
    for index, one in enumerate(reply.tool_calls):
        channels.tool_call(index, one.name)
        channels.arguments(index, one.arguments)


def _tokens(characters: int) -> int:
    return -(-characters // 4)
