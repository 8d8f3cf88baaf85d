"""A run as a stream of AG-UI events, which a client can leave and take up at any event.

The events are a pure function of the run's records. So to resume, the records that the client
has had are translated again and not sent. An event's id says which those were, and how many
events of the last one it got.
"""

import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

import anyio
from msgspec.structs import replace

from eventstore import cursors, reading
from eventstore.driving import Work, attend
from eventstore.errors import InvalidCursor, InvalidValue, NotFound, UsageError
from eventstore.events import Dropped
from eventstore.feed import Filters, Reader
from eventstore.journal import AnyJournal, AsyncJournal
from eventstore.records import Record
from eventstore.runs import threads
from eventstore.runs.state import Run

from ..versions import require

require("ag-ui-protocol", ">=1.0,<2", "ag-ui")
require("starlette", ">=1.0,<2", "ag-ui")

from ag_ui import core as ui  # noqa: E402
from starlette.requests import Request  # noqa: E402
from starlette.responses import PlainTextResponse, Response, StreamingResponse  # noqa: E402
from starlette.routing import Route, Router  # noqa: E402

from ..asgi import JournalSource, allows, journal_for  # noqa: E402
from .runs import Translator  # noqa: E402

T = TypeVar("T")
Authorize = Callable[[Request, Run], bool | Awaitable[bool]]
Batch = list[tuple[str, ui.BaseEvent]]

POLL_SECONDS = 0.05
KEEP_ALIVE_SECONDS = 15

_ID = re.compile(r"(.+)~([0-9]{1,18})~([0-9]{1,9})~([0-9]{1,9})")


async def events(
    journal: AnyJournal, run_id: str, *, after: str | None = None
) -> AsyncIterator[tuple[str, ui.BaseEvent]]:
    """Each event with its id, which `after` takes, until the run has ended or is paused."""
    reader = AsyncJournal(journal.core, owns_store=False)
    stream = _Stream(reader, await reader.runs.get(run_id), None)
    async for batch in stream.batches(await stream.resume(after)):
        for one in batch:
            yield one


def app(journal: JournalSource, *, authorize: Authorize) -> Router:
    """An ASGI app that serves `/<run id>` as server-sent events, to whom `authorize` allows."""
    if not callable(authorize):
        raise UsageError("`authorize` is a function of the request and the run that gives a bool.")

    async def endpoint(request: Request) -> Response:
        reader = await journal_for(journal, request)
        try:
            run = await reader.runs.get(request.path_params["run_id"]) if reader else None
        except (NotFound, InvalidValue):
            run = None
        if not (reader and run and await allows(authorize, request, run)):
            return PlainTextResponse("There is no such run.", 404)  # The same either way.
        stream = _Stream(reader, run, lambda earlier: allows(authorize, request, earlier))
        try:
            rest = await stream.resume(request.headers.get("last-event-id"))
        except InvalidCursor as error:
            return PlainTextResponse(str(error), 400)
        if stream.translator.ended and not rest:
            return Response(status_code=204)  # This tells an EventSource to stop reconnecting.
        headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
        return StreamingResponse(_frames(stream.batches(rest)), 200, headers, "text/event-stream")

    return Router([Route("/{run_id:path}", endpoint, methods=["GET", "POST"])])


async def _frames(batches: AsyncIterator[Batch]) -> AsyncIterator[str]:
    last = time.monotonic()
    async for batch in batches:
        if batch or time.monotonic() - last > KEEP_ALIVE_SECONDS:
            last = time.monotonic()
            yield "".join([_frame(id, event) for id, event in batch]) or ":\n\n"


def _frame(id: str, event: ui.BaseEvent) -> str:
    # The package's own encoder refuses a lone surrogate, which a tool may well return.
    return f"id: {id}\ndata: {json.dumps(event.model_dump(by_alias=True))}\n\n"


class _Stream:
    def __init__(
        self, journal: AsyncJournal, run: Run, may_see: Callable[[Run], Awaitable[bool]] | None
    ) -> None:
        if journal.core.traits.joined:
            raise UsageError("A stream would keep your transaction open. Use it outside `within`.")
        self._core = replace(journal.core, all_tenants=False)
        self._run, self._may_see = run, may_see
        self._reader = self._read(None)
        self._dropped = 0
        self._earlier: list[ui.Message] | None = None
        self.translator = Translator(run)

    async def resume(self, after: str | None) -> Batch:
        """Go to an event, and give those that its record gave after it."""
        if not after:
            return []
        if not (found := _ID.fullmatch(after)):
            raise InvalidCursor("That is not the id of an event. Start again without one.")
        cursor, position, sent, dropped = found[1], *map(int, found.groups()[1:])
        mark, seen = cursors.parse_feed(cursor)
        last = None
        async for record in self._records(self._reader):
            if record.position == position:
                last = record  # Sub-agents commit side by side, so others may follow it here.
            elif record.position <= max(mark.position, seen.get(record.stream, 0)):
                self._translate(record)
        self._reader = self._read(cursor)
        await self._attend(self._read(cursor).page(1))  # It refuses another database's cursor.
        batch = await self._batch([replace(last, _cursor=cursor)] if last else [])
        if last is None or dropped != self._dropped:
            raise InvalidCursor(
                "That event is not in this run, or the run has been compacted or erased since. "
                "Start again without an id."
            )
        return batch[int(sent) :]

    async def batches(self, first: Batch) -> AsyncIterator[Batch]:
        """An empty batch says that nothing is new."""
        yield first
        gave_any = bool(first)
        while not self.translator.ended:
            records = (await self._attend(self._reader.page(reading.PAGE))).records
            yield (batch := await self._batch(records))
            gave_any = gave_any or bool(batch)
            if len(records) < reading.PAGE:
                if self.translator.ended or (gave_any and not self.translator.is_open):
                    return
                while not await self._attend(self._reader.has_news()):
                    yield []
                    await anyio.sleep(POLL_SECONDS)

    async def _batch(self, records: list[Record]) -> Batch:
        batch: Batch = []
        for record in records:
            for count, event in enumerate(self._translate(record), 1):
                event.timestamp = record.micros // 1000
                if isinstance(event, ui.MessagesSnapshotEvent):
                    event.messages[:0] = await self._earlier_messages()
                batch.append((f"{record.cursor}~{record.position}~{count}~{self._dropped}", event))
        return batch

    def _translate(self, record: Record) -> list[ui.BaseEvent]:
        self._dropped += isinstance(record.event, Dropped)
        return self.translator.add(record)

    async def _earlier_messages(self) -> list[ui.Message]:
        """A snapshot replaces all that the client shows, so it needs the rest of the thread."""
        if self._earlier is None:
            self._earlier = []
            for run in await self._attend(threads.chain(self._core, self._run.follows)):
                if self._may_see is None or await self._may_see(run):
                    translator = Translator(run)
                    reader = Reader(self._core, None, Filters(root_id=run.root_id))
                    async for record in self._records(reader):
                        translator.add(record)
                    self._earlier += translator.messages
        return self._earlier

    async def _records(self, reader: Reader) -> AsyncIterator[Record]:
        while records := (await self._attend(reader.page(reading.PAGE))).records:
            for record in records:
                yield record

    def _read(self, after: str | None) -> Reader:
        return Reader(self._core, after, Filters(root_id=self._run.root_id))

    async def _attend(self, work: Work[T]) -> T:
        return await attend(work, self._core.traits)
