"""Sending the runs that have ended, going on from where the last export stopped."""

import base64
import os
from contextlib import suppress
from typing import Any, cast

from msgspec.structs import replace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult

from eventstore.entities import reading
from eventstore.entities.operations import Api, Async, Mode, Sync, operation
from eventstore.errors import Busy, ConnectionLost, Error, UsageError
from eventstore.journal import AnyJournal, BaseJournal, Journal, core_of
from eventstore.limits import check_name
from eventstore.store import Head, HeadMoved, Write
from eventstore.streams import bookmarks
from eventstore.streams.feed import Filters, Reader
from eventstore.values import clock

from .spans import ENDINGS, size_of, spans_of, without_long_texts

RUNS_PER_STEP = 100
BATCH_SPANS = 512
BATCH_BYTES = 900_000  # nginx refuses a request of more than 1 MB, unless it is told otherwise.
SMALL_BYTES = 64_000
"""A request that is no larger than this was not refused for its size."""


class ExportFailed(Error):
    """The receiver did not take a batch of spans. The cursor has not moved past them."""


class Exporter(Api[Mode]):
    """Sync or async, as its journal is. Each `name` has a cursor of its own in the database.

    The service's name comes from `OTEL_SERVICE_NAME`, or from `resource`. A run and its sub-agents
    are one trace, and the thread is `gen_ai.conversation.id`. Spans have the times at which their
    events were committed:

    - `invoke_agent <agent>` and `invoke_workflow <graph>`, below the tool call or run that started
      it, with `eventstore.run.status` and the labels other than the subject.
    - `node <node>`, with the call's id.
    - `chat <model>`, with the provider, the model, `gen_ai.usage.*` tokens, and `gen_ai.usage.cost`
      in US dollars.
    - `execute_tool <tool>`, with the tool's name and call id. Each retry is a span.

    A failure sets the span's status and `error.type`. Usage is only on `chat` spans, so sums count
    it once. A fork has no spans for the steps that it copied, and an erased run has none at all.

    By default no prompt, reply, argument, result or error message is sent. With `content=True` they
    are sent as the journal shows them, with secrets masked, and each text cut at 32,000 characters.
    A `chat` span's input is what the model was told since its last reply, so a trace grows with the
    run and not with its square. Erasing a run does not reach what a receiver already has.

    The cursor moves only after the receiver has taken the spans. If it refuses, `catch_up` raises
    `ExportFailed`. After that or a crash, some spans are sent again with the same trace and span
    ids. The exporter holds one page of events and one batch of spans.

    A batch has at most 512 spans and 900 kB. One of more than 64 kB that is refused is sent again
    in halves, so a receiver's limit on size holds nothing up. A single span that large which is
    still refused goes without its long attributes, and `eventstore.dropped_attributes` names them.
    """

    def __init__(
        self,
        journal: BaseJournal[Mode],
        to: SpanExporter | None = None,
        *,
        name: str = "otel",
        content: bool = False,
        resource: Resource | None = None,
    ) -> None:
        """Without `to`, spans go over OTLP to where the OTEL_EXPORTER_OTLP_* variables say."""
        if to is not None and not hasattr(to, "export"):
            raise UsageError("`to` is a SpanExporter, such as OTLPSpanExporter(endpoint=...).")
        core = core_of(cast(AnyJournal, journal))
        if core.executor.is_joined:
            raise UsageError(
                "An export would keep your transaction open. Make it outside `within`."
            )
        super().__init__(core, cast(Any, Sync if isinstance(journal, Journal) else Async))
        # Apart from the application's projections, whose cursors an export must not move.
        projection = f"eventstore.otel/{check_name('name', name)}"
        self._bookmark = bookmarks.stream_of(self.core, projection)
        self._to = to or OTLPSpanExporter()
        self._content = content
        self._resource = resource or Resource.create()

    @operation
    async def catch_up(self) -> int:
        """Send the runs that have ended since the last time, and return the number of spans."""
        return await self._catch_up()

    @operation
    async def serve(self, every: clock.Duration = 2) -> None:
        """Catch up every so many seconds, for ever. It waits out a receiver that is down."""
        seconds = clock.seconds("every", every, may_be_zero=True)
        while True:
            with suppress(ExportFailed, Busy, ConnectionLost):  # The SDK logs a failed export.
                await self._catch_up()
            await self.core.executor.sleep(seconds)

    async def _catch_up(self) -> int:
        core, sent = self.core, 0
        while True:
            found = await reading.head_of(core.store, core.tenant, self._bookmark)
            before = found or Head(core.tenant, self._bookmark, created=clock.now())
            page = await Reader(core, before.hash, Filters(types=ENDINGS)).page(RUNS_PER_STEP)
            batch: list[ReadableSpan] = []
            size = 0
            for ending in page.records:
                async for span in spans_of(core, ending, self._resource, self._content):
                    added = size_of(span)
                    if len(batch) == BATCH_SPANS or size + added > BATCH_BYTES:
                        sent += await self._send(batch)
                        batch, size = [], 0
                    batch.append(span)
                    size += added
            sent += await self._send(batch)
            if page.cursor != before.hash:
                after = replace(before, hash=page.cursor, updated=clock.now())
                with suppress(HeadMoved):  # Another replica sent the same spans, with the same ids.
                    await core.store.write([Write(found, after)])
            if len(page.records) < RUNS_PER_STEP:
                return sent

    async def _send(self, batch: list[ReadableSpan]) -> int:
        """The SDK does not say why a request failed, so a large one is tried again in halves."""
        if not batch or await self._export(batch):
            return len(batch)
        if sum(map(size_of, batch)) > SMALL_BYTES:
            if half := len(batch) // 2:
                return await self._send(batch[:half]) + await self._send(batch[half:])
            if await self._export([without_long_texts(batch[0])]):
                return 1
        raise ExportFailed(
            "The receiver did not take the spans. Check its address and credentials; "
            "the next `catch_up` sends them again."
        )

    async def _export(self, batch: list[ReadableSpan]) -> bool:
        result = await self.core.executor.compute(lambda: self._to.export(batch))
        return result is SpanExportResult.SUCCESS


def langfuse(
    public_key: str | None = None, secret_key: str | None = None, base_url: str | None = None
) -> SpanExporter:
    """Where to send spans for Langfuse. The defaults are those of its own SDK.

    Those are `LANGFUSE_PUBLIC_KEY`, `LANGFUSE_SECRET_KEY` and `LANGFUSE_BASE_URL`. It is tested
    against an OTLP receiver, not against Langfuse itself.
    """
    public_key = public_key or os.environ.get("LANGFUSE_PUBLIC_KEY")
    secret_key = secret_key or os.environ.get("LANGFUSE_SECRET_KEY")
    if not (public_key and secret_key):
        raise UsageError("Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, or pass both keys.")
    base_url = (
        base_url
        or os.environ.get("LANGFUSE_BASE_URL")
        or os.environ.get("LANGFUSE_HOST")
        or "https://cloud.langfuse.com"
    )
    login = base64.b64encode(f"{public_key.strip()}:{secret_key.strip()}".encode()).decode()
    return OTLPSpanExporter(
        endpoint=f"{base_url.strip().rstrip('/')}/api/public/otel/v1/traces",
        headers={"Authorization": f"Basic {login}", "x-langfuse-ingestion-version": "4"},
    )
