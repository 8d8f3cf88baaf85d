"""A model call with the details that the built-in middleware needs."""

from collections.abc import Sequence
from hashlib import sha256
from typing import cast

from eventstore.runs.events import ModelIntervened
from eventstore.values.codec import dumps
from eventstore.values.messages import Message, Prompt, Reply

from ..models.model import Model
from ..recording.log import Log
from .hooks import ModelCall
from .trimming import CHARACTERS_PER_TOKEN, tokens_in


class RollingDigest:
    """The hash of a growing list of messages. Each is hashed once, and only on demand."""

    def __init__(self) -> None:
        self._messages: Sequence[Message] = ()
        self._length = 0
        self._hash = sha256()

    def of(self, messages: Sequence[Message]) -> bytes:
        if messages is not self._messages:
            self._messages, self._length, self._hash = messages, 0, sha256()
        for message in messages[self._length :]:
            self._hash.update(dumps(message))
        self._length = len(messages)
        return self._hash.digest()


class Request(ModelCall, kw_only=True):
    context: Sequence[Message]
    """The loop's own list, which grows from turn to turn. Hooks get a copy, as `messages`."""
    log: Log
    digest: RollingDigest
    first_choice: Model
    tried: tuple[Model, ...]
    """The model of each earlier attempt at this turn."""
    tool_needs: frozenset[str]
    was_sent: bool = False
    """Whether the request went to the model, rather than being answered by middleware."""
    verdicts: list[ModelIntervened] = []  # noqa: RUF012
    """What the `before` hooks decided, which is committed with the request."""
    notes: list[str] = []  # noqa: RUF012 - msgspec copies the default
    """Sentences to add to the call's failure."""

    @property
    def needs(self) -> frozenset[str]:
        """The capabilities that a model must have to take this call."""
        shows = any(map(_has_picture, self.messages))
        return self.tool_needs | {"vision"} if shows else self.tool_needs

    @property
    def tokens(self) -> int:
        """An estimate of the input."""
        return len(dumps(self.setup)) // CHARACTERS_PER_TOKEN + sum(map(tokens_in, self.messages))


def _has_picture(message: Message) -> bool:
    if isinstance(message, Prompt) and message.images:
        return True
    files = () if isinstance(message, Reply) else message.files
    return any(file.is_image and not file.optional for file in files)


def request_of(call: ModelCall) -> Request:
    return cast(Request, call)
