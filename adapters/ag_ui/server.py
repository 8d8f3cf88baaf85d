"""A run as a stream of AG-UI events, and the ASGI app that serves it.

A client can leave and resume at any event, since the events are a pure function of the run's
records: those that it has had are translated again and not sent. An event's id says which those
were, and how many events of the last one it got.
"""

import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from ag_ui import core as ui
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route, Router

from eventstore import cursors
from eventstore.entities import reading
from eventstore.errors import InvalidCursor, InvalidValue, NotFound, UsageError
from eventstore.events import Dropped
from eventstore.journal import AnyJournal, AsyncJournal
from eventstore.records import Record
from eventstore.runs import state_chain, threads
from eventstore.runs.graph_events import Stepped
from eventstore.runs.state import Run
from eventstore.streams.feed import Filters, Reader

from ..asgi import JournalSource, allows, journal_for
from .runs import DescribeError, Translator, public_message

Batch = list[tuple[str, ui.BaseEvent]]

_QUIET_SECONDS = 1.0
"""How often a stream with no news says so, for its connection to be kept alive."""

# The feed's cursor, the record's position, its events so far, and the dropped records so far.
_ID = re.compile(r"(.+)~([0-9]{1,18})~([0-9]{1,9})~([0-9]{1,9})")
Authorize = Callable[[Request, Run], bool | Awaitable[bool]]

KEEP_ALIVE_SECONDS = 15


async def events(
    journal: AnyJournal,
    run_id: str,
    *,
    after: str | None = None,
    describe_error: DescribeError = public_message,
) -> AsyncIterator[tuple[str, ui.BaseEvent]]:
    """Each event with its id, which `after` takes, until the run has ended or is paused.

    What happens in the run becomes:

    - The prompt, and messages that were steered in: `TEXT_MESSAGE_*` with the role `user`.
    - A reply: `REASONING_*`, `TEXT_MESSAGE_*`, `TOOL_CALL_START`, `_ARGS` and `_END`.
    - A tool's result or error; its progress: `TOOL_CALL_RESULT`; `CUSTOM`, named `tool.progress`.
    - A sub-agent: `SUBAGENT_STARTED`, its own events with `subagentRunId`, then `SUBAGENT_FINISHED`
      or `_ERROR`.
    - A graph's nodes; its state: `STEP_STARTED` and `STEP_FINISHED`; `STATE_SNAPSHOT`, then a
      `STATE_DELTA` for each step.
    - A pause: `RUN_FINISHED` with interrupts. Each has the id that `journal.runs.answer` takes, and
      `expiresAt` if it has a time. One whose reason is `timer` or `signal` takes no answer.
    - Going on after a pause: `RUN_STARTED` as `<run id>:2`, and so on, with `parentRunId`.
    - Completed or cancelled; failed: `RUN_FINISHED` with that outcome; `RUN_ERROR`.
    - The partial text of a model call that failed, an answer of the wrong type, or a message that
      middleware or a review replaced: `MESSAGES_SNAPSHOT` without it.

    A snapshot replaces what the client shows, so it includes the thread's earlier runs, as far as
    `authorize` allows each. The TypeScript client goes on showing a failed call's reasoning if the
    snapshot has no other reasoning.
    """
    reader = AsyncJournal(journal.core, owns_store=False)
    stream = Stream(reader, await reader.runs.get(run_id), None, describe_error)
    async for batch in stream.batches(await stream.resume(after)):
        for one in batch:
            yield one


class Stream:
    """One client's place in a run's events."""

    def __init__(
        self,
        journal: AsyncJournal,
        run: Run,
        may_see: Callable[[Run], Awaitable[bool]] | None,
        describe_error: DescribeError,
    ) -> None:
        if journal.core.executor.is_joined:
            raise UsageError("A stream would keep your transaction open. Use it outside `within`.")
        self._core = replace(journal.core, all_tenants=False)
        self._run, self._may_see = run, may_see
        self._reader = self._read(None)
        self._dropped = 0
        self._earlier: list[ui.Message] | None = None
        self.translator = Translator(run, describe_error)

    async def resume(self, after: str | None) -> Batch:
        """Go to an event, and give those that its record gave after it."""
        if not after:
            return []
        if not (found := _ID.fullmatch(after)):
            raise InvalidCursor("That is not the id of an event. Start again without one.")
        cursor, position, sent, dropped = found[1], *map(int, found.groups()[1:])
        place = cursors.parse_feed(cursor)
        last = None
        async for record in self._records(self._reader):
            if record.position == position:
                last = record  # Sub-agents commit side by side, so others may follow it here.
            elif place.has_passed(record.stream, record.position):
                await self._translate(record)
        self._reader = self._read(cursor)
        await self._core.executor.run(
            self._read(cursor).page(1)
        )  # It refuses another database's cursor.
        batch = await self._events(last, cursor) if last else []
        if last is None or dropped != self._dropped:
            raise InvalidCursor(
                "That event is not in this run, or the run has been compacted or erased since. "
                "Start again without an id."
            )
        return batch[sent:]

    async def batches(self, first: Batch) -> AsyncIterator[Batch]:
        """An empty batch says that nothing is new."""
        yield first
        gave_any = bool(first)
        with self._reader.subscribe() as changes:
            while not self.translator.ended:
                records = (await self._core.executor.run(self._reader.page(reading.PAGE))).records
                batch = [one for each in records for one in await self._events(each, each.cursor)]
                yield batch
                gave_any = gave_any or bool(batch)
                if len(records) < reading.PAGE:
                    if self.translator.ended or (gave_any and not self.translator.is_open):
                        return
                    while not await changes.wait_on_loop(_QUIET_SECONDS):
                        yield []

    async def _events(self, record: Record, cursor: str) -> Batch:
        batch: Batch = []
        for count, event in enumerate(await self._translate(record), 1):
            event.timestamp = record.micros // 1000
            if isinstance(event, ui.MessagesSnapshotEvent):
                event.messages[:0] = await self._earlier_messages()
            batch.append((f"{cursor}~{record.position}~{count}~{self._dropped}", event))
        return batch

    async def _translate(self, record: Record) -> list[ui.BaseEvent]:
        self._dropped += isinstance(record.event, Dropped)
        if state_chain.needs_base(record.event):
            record = await self._core.executor.run(
                state_chain.presented(self._core, record, reveal=False)
            )
        return self.translator.add(record)

    async def _earlier_messages(self) -> list[ui.Message]:
        """A snapshot replaces all that the client shows, so it needs the rest of the thread."""
        if self._earlier is None:
            self._earlier = []
            for run in await self._core.executor.run(
                threads.chain(self._core, self._run.follows, self._run.omits)
            ):
                if self._may_see is None or await self._may_see(run):
                    translator = Translator(run, self.translator.describe_error)
                    reader = Reader(self._core, None, Filters(root_id=run.root_id))
                    async for record in self._records(reader):
                        if isinstance(record.event, Stepped):  # Its state is not shown here.
                            record = replace(record, event=replace(record.event, base=None))
                        translator.add(record)
                    self._earlier += translator.messages
        return self._earlier

    async def _records(self, reader: Reader) -> AsyncIterator[Record]:
        while records := (await self._core.executor.run(reader.page(reading.PAGE))).records:
            for record in records:
                yield record

    def _read(self, after: str | None) -> Reader:
        return Reader(self._core, after, Filters(root_id=self._run.root_id))


def app(
    journal: JournalSource, *, authorize: Authorize, describe_error: DescribeError = public_message
) -> Router:
    """An ASGI app that serves `/<run id>` as server-sent events, to whom `authorize` allows.

    `describe_error` gives the words that a client gets for a failure.

    By default they give only its kind, for an error's text can hold SQL, parameters or paths. The
    reason for a denial or a cancel is sent as it is.

    `authorize(request, run)` may be async. Whoever may see a run also sees the sub-agents that it
    waits for, and a run that is refused gets the same 404 as one that does not exist. For tenants,
    pass a function from the request to a journal in place of the journal. `POST` is served as `GET`
    is, for clients such as `HttpAgent`, and its body is ignored.

    Every event has an id. With `Last-Event-ID`, the response begins at the very next event, even in
    the middle of a message, so the two responses join into one valid stream. A client that has lost
    its state connects without the header.

    A response ends when the run has ended or is paused. A client that reconnects to a paused run is
    kept waiting until the run goes on. One that has had all of an ended run gets 204, which stops
    an `EventSource`. An id from another run, or from before a compaction, gets 400.
    """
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
        stream = Stream(reader, run, partial(allows, authorize, request), describe_error)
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
