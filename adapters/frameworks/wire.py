"""What a vendor bills for a call, read from its HTTP response as that reaches the framework.

Frameworks drop the service tier, how long a cache write is kept, and what compaction used. Our own
readers keep those for the wires of OpenAI and Anthropic. For any other wire, and for a model that
uses neither httpx nor httpx2, the framework's figures count.
"""

import sys
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NoReturn, TypeVar

from eventstore.harness.models.model import ModelError
from eventstore.values.usage import Usage

from ..providers.anthropic import AnthropicReader
from ..providers.chat import ChatReader
from ..providers.limits import Malformed
from ..providers.reader import Charge, ResponseReader
from ..providers.responses import ResponsesReader
from ..providers.sse import EventParser
from . import patching

T = TypeVar("T")

_READERS: dict[str, Callable[[], ResponseReader]] = {
    "completions": ChatReader,
    "responses": ResponsesReader,
    "messages": AnthropicReader,
}

current_tap = ContextVar["Tap | None"]("the tap of the model call under way", default=None)
"""While it is set, a model that calls another is passing on the one call."""
offline = ContextVar[Callable[[str], NoReturn] | None]("what refuses a request", default=None)
"""A replay sets it. It is called with the host, in place of sending a request."""


@dataclass
class Reported:
    """A framework's own figures for a call, in the shape of a reader's."""

    usage: Usage = field(default_factory=Usage)
    hour_writes: int = 0
    model: str = ""
    terms: dict[str, str] = field(default_factory=dict)
    finish_reason: str = ""
    reported_usd: Decimal | None = None

    def charges(self) -> list[Charge]:
        return [Charge(self.usage, self.hour_writes)]


class Tap:
    """Reads the responses that one model call gets. There are several if its client retries."""

    def __init__(self) -> None:
        self._readers: list[ResponseReader] = []

    @property
    def billed(self) -> list[ResponseReader]:
        """The responses that have reported usage."""
        return [one for one in self._readers if one.usage.total_tokens]

    @contextmanager
    def listening(self) -> Iterator[None]:
        """A response to a request that is sent in the block is read to its end, even after it."""
        watch_clients()
        token = current_tap.set(self)
        try:
            yield
        finally:
            current_tap.reset(token)

    def stream(self, items: Iterator[T]) -> Iterator[T]:
        """Listen while a generator runs, and not while its consumer does."""
        try:
            while True:
                with self.listening():
                    item = next(items, _END)
                if item is _END:
                    return
                yield item
        finally:
            getattr(items, "close", tuple)()

    async def astream(self, items: AsyncIterator[T]) -> AsyncGenerator[T]:
        """The same for an async generator."""
        try:
            while True:
                with self.listening():
                    item = await anext(items, _END)
                if item is _END:
                    return
                yield item
        finally:
            if close := getattr(items, "aclose", None):
                await close()

    def _take(self, response: Any) -> None:
        new_reader = _READERS.get(response.request.url.path.rpartition("/")[2])
        if not (new_reader and response.is_success):
            return
        self._readers.append(reader := new_reader())
        if response.is_closed:
            _Body(reader, response).finish(response.content)
            return
        body, read, aread = _Body(reader, response), response.iter_bytes, response.aiter_bytes

        def iter_bytes(*arguments: Any, **keywords: Any) -> Iterator[bytes]:
            for chunk in read(*arguments, **keywords):
                body.feed(chunk)
                yield chunk
            body.finish()

        async def aiter_bytes(*arguments: Any, **keywords: Any) -> AsyncIterator[bytes]:
            async for chunk in aread(*arguments, **keywords):
                body.feed(chunk)
                yield chunk
            body.finish()

        response.iter_bytes, response.aiter_bytes = iter_bytes, aiter_bytes


_END: Any = object()


class _Body:
    """Feeds a reader. What is wrong with a response is for the framework to find and report."""

    def __init__(self, reader: ResponseReader, response: Any) -> None:
        self._reader, self._whole = reader, bytearray()
        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        self._parser = EventParser() if is_stream else None

    def feed(self, chunk: bytes) -> None:
        if not self._parser:
            self._whole += chunk
            return
        with suppress(Malformed, ModelError):
            for name, data in self._parser.feed(chunk):
                self._reader.take_event(name, data)

    def finish(self, rest: bytes = b"") -> None:
        self.feed(rest)
        if self._whole and not self._reader.ended:
            with suppress(Malformed, ModelError):
                self._reader.take_body(self._whole.decode("utf-8-sig", errors="replace"))


def watch_clients() -> None:
    """Wrap `send` in the HTTP libraries that the program has imported."""
    for name in ("httpx", "httpx2"):
        if library := sys.modules.get(name):
            patching.wrap(library.Client, "send", _send)
            patching.wrap(library.AsyncClient, "send", _asend)


def _send(send: Any, client: Any, request: Any, **options: Any) -> Any:
    _check_online(request)
    return _tapped(send(client, request, **options))


async def _asend(send: Any, client: Any, request: Any, **options: Any) -> Any:
    _check_online(request)
    return _tapped(await send(client, request, **options))


def _check_online(request: Any) -> None:
    if refuse := offline.get():
        refuse(request.url.host)


def _tapped(response: T) -> T:
    if tap := current_tap.get():
        tap._take(response)
    return response
