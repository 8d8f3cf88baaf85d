"""One model call on any wire: send, retry, read, price."""

import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import anyio
import httpx

from eventstore.harness.failures import describe
from eventstore.harness.models.model import Channels, Completion, ModelError, Quote
from eventstore.limits import check_count
from eventstore.values.messages import Message, Reply
from eventstore.values.usage import Cost, Usage

from ..catalog.prices import load_catalog
from . import limits, retries
from .documents import parse
from .endings import HALVINGS, error_in, is_about_the_cap
from .endpoint import Endpoint
from .limits import Malformed
from .options import ModelOptions
from .reader import ResponseReader
from .sse import EventParser
from .tariffs import LABEL_LENGTH, Tariff, total
from .writer import RequestWriter

ERROR_LENGTH = 2000
DRAIN_SECONDS = 0.25

CONNECTION_ERRORS = (httpx.RequestError, ssl.SSLError)
_PACKINGS = ("gzip", "deflate", "br", "zstd")


@dataclass
class _Attempt:
    reader: ResponseReader
    response: httpx.Response | None = None
    error: ModelError | None = None
    earlier: Sequence[ResponseReader] = ()
    """The tries before it that reported usage, which is billed though they failed."""
    timed_out: bool = False

    @property
    def rejection(self) -> str:
        """The vendor's words, if it found fault with the request."""
        rejected = self.response is not None and self.response.status_code in (400, 404, 422)
        return str(self.error) if rejected else ""

    def retry_delay(self, retries_made: int) -> float | None:
        if self.error is None or self.reader.has_streamed:
            return None
        if self.response is not None and not self.response.is_success:
            return retries.delay(retries_made, self.response)
        return retries.delay(retries_made) if self.error.kind == "connection" else None


@dataclass(repr=False)
class HttpConversation:
    """One run's calls to a model."""

    model: ModelOptions
    endpoint: Endpoint
    writer: RequestWriter
    new_reader: Callable[[], ResponseReader]
    _input_tokens: int = 0
    """The size of the call that was last quoted."""
    _longest: int | None = None
    """The cap that the model took, after it had refused a higher one."""

    async def quote(self, input_tokens: int) -> Quote:
        settings, self._input_tokens = self.model.info.settings, input_tokens
        if self.model.price is None:
            await load_catalog()
        price = self._tariff.quote(input_tokens, settings, self.model.hour_cache)
        return Quote(
            price, self.writer.output_limit, self.model.uncapped_tokens, self.model.longest_reply
        )

    async def complete(
        self, messages: Sequence[Message], channels: Channels, max_output_tokens: int | None = None
    ) -> Completion:
        self.writer.catch_up(messages)
        if obstacle := self.writer.obstacle():
            attempt = _Attempt(self.new_reader(), error=ModelError(obstacle))
        elif max_output_tokens is None:
            attempt = await self._send(None, channels)
        else:
            attempt = await self._send_capped(max_output_tokens, channels)

        reader, error = attempt.reader, attempt.error
        if metadata := self._metadata(attempt):
            channels.metadata(metadata)
        reply = Reply(reader.parts(), self.model.origin)
        usage, cost = reader.usage, await self._cost(reader)
        for one in attempt.earlier if usage.total_tokens or error else ():
            more = await self._cost(one)
            usage, cost = usage + one.usage, total([cost, more]) if usage.total_tokens else more
        if attempt.timed_out and not usage.total_tokens:
            usage = Usage(self._input_tokens)  # The vendor has the request, and may bill it.
        completion = Completion(reply, usage, cost, reader.continues)
        if error is None:
            return completion
        status = None if attempt.response is None else attempt.response.status_code
        words = self._public(str(error), ERROR_LENGTH)
        raise ModelError(f"{self.model.info.label}: {words}", error.kind, status, completion)

    async def _send_capped(self, cap: int, channels: Channels) -> _Attempt:
        """Send with a budget's cap on output, halving it if the model rejects it as too high."""
        least = self.writer.least_output
        if check_count("max_output_tokens", cap) < least:
            message = f"Only {cap} tokens of output are allowed, and the least it takes is {least}."
            return _Attempt(self.new_reader(), error=ModelError(message, "cut_off"))
        cap = min(cap, self._longest or cap)
        attempt = await self._send(cap, channels)
        for _ in range(HALVINGS if self.writer.output_limit is None else 0):
            if not is_about_the_cap(attempt.rejection) or cap // 2 < least:
                break
            cap //= 2
            attempt = await self._send(cap, channels)
            if attempt.error is None:
                self._longest = cap
        return attempt

    async def _send(self, cap: int | None, channels: Channels) -> _Attempt:
        while True:
            attempt = await self._retried(self.writer.body(cap), channels)
            words = attempt.rejection
            if not (words and (self.writer.adapt(words) or self.writer.drop_format(words))):
                break
        if self.writer.format_refused:  # The setup has a schema that this request did not.
            channels.metadata({"structured_output": "refused"})
        return attempt

    async def _retried(self, body: bytes, channels: Channels) -> _Attempt:
        attempt = await self._attempt(body, channels)
        for retries_made in range(self.model.max_retries):
            if (delay := attempt.retry_delay(retries_made)) is None:
                break
            await anyio.sleep(delay)
            tries = [*attempt.earlier, attempt.reader]
            attempt = await self._attempt(body, channels)
            attempt.earlier = [one for one in tries if one.usage.total_tokens]
        return attempt

    async def _attempt(self, body: bytes, channels: Channels) -> _Attempt:
        """Errors are returned, so that the one the caller sees is not chained to a secret."""
        attempt = _Attempt(self.new_reader())
        try:
            async with self.endpoint.request(
                "POST",
                self.endpoint.url,
                self.writer.headers,
                content=body,
                timeout=self.model.timeout,
            ) as attempt.response:
                await self._read(attempt.response, attempt.reader, channels)
            attempt.reader.check_complete()
        except ModelError as error:
            attempt.error = error
        except Malformed as error:
            attempt.error = ModelError(
                f"The response from {self.endpoint.host} is unusable: {error}"
            )
        except CONNECTION_ERRORS as error:
            message = f"The connection to {self.endpoint.host} failed ({describe(error)})."
            attempt.error = ModelError(message, "connection")
            attempt.timed_out = isinstance(error, httpx.ReadTimeout)
        return attempt

    async def _read(
        self, response: httpx.Response, reader: ResponseReader, channels: Channels
    ) -> None:
        if not response.is_success:
            words, prefix = await read_text(response), f"HTTP {response.status_code}: "
            with suppress(Malformed):
                # Gemini puts its error in a list.
                raise error_in(parse(words.strip().removeprefix("[").removesuffix("]")), prefix)
            raise ModelError(prefix + (words or response.reason_phrase))
        # Some servers stream when asked not to, or the reverse. Others do not label a stream.
        label = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if label == "text/event-stream" or (self.model.stream and label in ("", "text/plain")):
            reader.channels = channels if self.model.stream else None
            await _read_events(_chunks(response), reader)
        else:
            reader.take_body(await read_text(response))

    async def _cost(self, reader: ResponseReader) -> Cost | None:
        if self.model.price is None:
            await load_catalog()
        return self._tariff.cost(reader)

    @property
    def _tariff(self) -> Tariff:
        return Tariff(
            self.model.info.vendor, self.model.info.name, self.model.price, self.model.local
        )

    def _metadata(self, attempt: _Attempt) -> dict[str, str]:
        headers = httpx.Headers() if attempt.response is None else attempt.response.headers
        values = {
            "response_id": attempt.reader.response_id,
            "model": attempt.reader.model,
            "finish_reason": attempt.reader.finish_reason,
            "request_id": headers.get("x-request-id") or headers.get("request-id"),
        }
        return {name: self._public(value, LABEL_LENGTH) for name, value in values.items() if value}

    def _public(self, text: str, length: int) -> str:
        # Hide first: a cut through a secret would leave its start in the clear.
        return self.endpoint.hide_secrets(text)[:length]


def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    """httpx unpacks a chunk whole, and only a single gzip bounds how large that makes it."""
    encodings = response.headers.get_list("content-encoding", split_commas=True)
    packed = [name for name in map(str.lower, encodings) if name in _PACKINGS]
    if packed not in ([], ["gzip"]):
        raise Malformed(f"its encoding is {', '.join(packed)}, and only gzip was asked for")
    return response.aiter_bytes()


async def read_text(response: httpx.Response) -> str:
    body = bytearray()
    async for chunk in _chunks(response):
        body += chunk
        limits.check(len(body), limits.DOCUMENT_BYTES, "bytes in a body")
    return body.decode("utf-8-sig", errors="replace")


async def _read_events(chunks: AsyncIterator[bytes], reader: ResponseReader) -> None:
    parser = EventParser()
    async for chunk in chunks:
        for name, data in parser.feed(chunk):
            reader.take_event(name, data)
            if reader.ended:
                await _drain(chunks)
                return
    try:
        for name, data in parser.finish():
            reader.take_event(name, data)
    except Malformed as error:
        raise ModelError(f"The stream ended inside an event: {error}", "connection") from None
    reader.on_close()


async def _drain(chunks: AsyncIterator[bytes]) -> None:
    """A connection can be used again only if its response was read to the end."""
    with anyio.move_on_after(DRAIN_SECONDS), suppress(*CONNECTION_ERRORS):
        async for _ in chunks:
            pass
