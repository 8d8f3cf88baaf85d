"""Context hooks: showing the model less than the whole conversation."""

from collections.abc import Awaitable, Callable, Sequence

import msgspec

from eventstore.errors import InvalidValue
from eventstore.limits import check_count
from eventstore.runs.events import ContextTrimmed
from eventstore.values.messages import Message, Prompt, Reply, ToolResult

from ..running.runnable import Runnable

CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1000


class Trim(msgspec.Struct, frozen=True):
    """From now on, show only the last `keep` messages, after the summary if there is one.

    A context hook returns it. The trim is one event, which a resume reads and a replay compares,
    and the transcript keeps everything. More messages stay rather than part a call from its result.
    Without a summary, the last prompt that would go stays too.
    """

    keep: int
    summary: str | Runnable | None = None
    """The text, or an agent that is given the messages that go, and writes it."""


ContextHook = Callable[[Sequence[Message]], Trim | Awaitable[Trim | None] | None]


class KeepLast:
    """Shows the model at most so many messages, or about so many tokens, or both.

    Each trim costs the vendor's prompt cache. With `down_to=0.5` it cuts to half the limits, and
    so happens seldom.

    Tokens are estimated, at four characters each.
    """

    def __init__(
        self, messages: int | None = None, *, tokens: int | None = None, down_to: float = 1
    ) -> None:
        if messages is None and tokens is None:
            raise InvalidValue("Say how much to keep: KeepLast(40), or KeepLast(tokens=50_000).")
        if not 0 < down_to <= 1:
            raise InvalidValue(f"down_to is a share above 0 and at most 1, not {down_to!r}.")
        self._messages = None if messages is None else check_count("messages", messages, least=1)
        self._tokens = None if tokens is None else check_count("tokens", tokens, least=1)
        self._down_to = down_to

    def __call__(self, messages: Sequence[Message]) -> Trim | None:
        if self._fitting(messages, 1) >= len(messages):
            return None
        return Trim(self._fitting(messages, self._down_to))

    def _fitting(self, messages: Sequence[Message], share: float) -> int:
        count = fitting(messages, self._tokens * share) if self._tokens else len(messages)
        return min(count, max(1, int(self._messages * share))) if self._messages else count


def tokens_in(message: Message) -> int:
    """An estimate, for no vendor's tokenizer is at hand."""
    characters = len(message.text)
    if isinstance(message, Reply):
        characters += sum(len(call.name) + len(call.arguments) for call in message.tool_calls)
        return 1 + characters // CHARACTERS_PER_TOKEN
    images = len(message.images) if isinstance(message, Prompt) else 0
    attached = images * _TOKENS_PER_IMAGE + sum(file.tokens for file in message.files)
    return 1 + characters // CHARACTERS_PER_TOKEN + attached


def fitting(messages: Sequence[Message], tokens: float) -> int:
    """How many of the last messages fit in so many tokens. The very last always does."""
    for count, message in enumerate(reversed(messages)):
        tokens -= tokens_in(message)
        if tokens < 0:
            return max(1, count)
    return len(messages)


def cut_for(messages: Sequence[Message], keep: int) -> int:
    """How many messages to drop. More than `keep` stay if a result would lose its call."""
    cut = max(0, len(messages) - check_count("keep", keep))
    while 0 < cut < len(messages) and isinstance(messages[cut], ToolResult):
        cut -= 1
    return cut


def event_for(cut: int, summary: str | None, messages: Sequence[Message]) -> ContextTrimmed | None:
    # A conversation must begin with a prompt, so dropping only the first would change nothing.
    only_the_opening = cut == 1 and not (len(messages) > 1 and isinstance(messages[1], Prompt))
    return None if only_the_opening and summary is None else ContextTrimmed(cut, summary)


def summariser_name(model_call: int, cut: int) -> str:
    """What follows the parent's id in the id of a summariser's run."""
    return f"m{model_call}-summary{cut}"


def written_out(messages: Sequence[Message]) -> str:
    """The messages as one text, for a summariser that has none of the tools."""
    lines = []
    for one in messages:
        if isinstance(one, Prompt):
            files = "".join(f" [File: {file.label}]" for file in one.files)
            lines.append(f"User: {one.text}" + " [image]" * len(one.images) + files)
        elif isinstance(one, ToolResult):
            verb = "failed" if one.is_error else "gave"
            lines.append(f"The call {one.call.name}({one.call.arguments}) {verb}: {one.text}")
        elif one.text:
            lines.append(f"Assistant: {one.text}")
    return "\n\n".join(lines)
