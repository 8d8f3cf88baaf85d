"""What was said in a run: its story, its pictures, a request, and how another run differs."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.trimming import Compacted, Trimmed, is_disposable
from eventstore.errors import NotFound
from eventstore.journal import AsyncJournal
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.store import Row, RowQuery
from eventstore.values.files import File
from eventstore.values.messages import Image, Reply

from ..timeline import caller
from . import markdown
from .filters import Query, number
from .search import summary

STORY = 300


async def story(journal: AsyncJournal, query: Query) -> object:
    """The records after a version, or else the last few hundred up to one."""
    core, run_id = journal.core, query.get("id", "")
    if (after := number(query, "after")) is not None:
        records = await journal.read(RUN.stream(run_id), after, limit=reading.PAGE)
    else:
        rows = await core.executor.run(_latest(core, run_id, number(query, "upto") or 0))
        records = reading.present(core, rows)
    has_snapshot = any(isinstance(one.event, Compacted) and one.event.state for one in records)
    result = (await journal.runs.get(run_id)).result if has_snapshot else None
    return {"records": await run_in_threadpool(_told, records, result)}


async def image(journal: AsyncJournal, query: Query) -> object:
    """One attachment of an event, or of a message of a request, by its place among them."""
    run_id, place = query.get("id", ""), number(query, "place") or 0
    holders: Sequence[object]
    if (message := number(query, "message")) is not None:
        sent = await journal.runs.request(run_id, query.get("call"))
        holders = sent.messages[message : message + 1]
    else:
        after = (number(query, "at") or 1) - 1
        holders = [one.event for one in await journal.read(RUN.stream(run_id), after, limit=1)]
    for holder in holders:
        for one in _attachments(holder)[place : place + 1]:
            return {"media_type": one.media_type, "data": one.data}
    raise NotFound("There is no such image. It may have been erased.")


async def request(journal: AsyncJournal, query: Query) -> object:
    found = await journal.runs.request(query.get("id", ""), query.get("call"))
    messages: Any = [_without_bytes(one) for one in found.messages]
    return replace(found, messages=messages)


async def compare(journal: AsyncJournal, query: Query) -> object:
    found = await journal.runs.diff(query.get("id", ""), query.get("with", ""))
    runs = [summary(found.left), summary(found.right)]
    return {"runs": runs, "steps": found.steps, "masked": found.masked}


async def _latest(core: Core, run_id: str, upto: int) -> Sequence[Row]:
    """The last STORY steps, and up to as many more to reach the start of their first turn."""
    kept: list[Row] = []
    steps, is_in_turn = 0, False
    async for row in _backwards(core, run_id, upto):
        kept.append(row)
        steps += not is_disposable(row.type)
        if row.type.startswith(("model.", "tool.")):
            is_in_turn = row.type != "model.requested"
        if steps >= (2 * STORY if is_in_turn else STORY):
            break
    return kept[::-1]


async def _backwards(core: Core, run_id: str, upto: int) -> AsyncIterator[Row]:
    """Deltas are left out once a reply has them all."""
    draft = await reading.require(core, RUN, run_id)
    query, replied = RowQuery(tenant=core.tenant, stream=draft.stream), False
    for last in range(min(upto, draft.version), 0, -reading.PAGE):
        page = replace(query, after_version=max(0, last - reading.PAGE), upto_version=last)
        for row in reversed(await core.store.read(page)):
            replied = replied or row.type in ("model.replied", "model.failed")
            if not (replied and is_disposable(row.type)):
                yield row


def _told(records: Sequence[Record], result: object) -> list[dict[str, object]]:
    """`result` is the run's, which a compaction's snapshot stands for."""
    told, renderer = [], markdown.Renderer()
    for record in reversed(records):
        one = _brief(record, result)
        if isinstance(text := _prose(record.event, result), str):
            one["markdown"] = renderer.tree(text)
        told.append(one)
    return told[::-1]


def _brief(record: Record, result: object) -> dict[str, object]:
    event: object = record.event
    if isinstance(event, Trimmed):
        event = {"output": result, "has_snapshot": event.state is not None}
    elif isinstance(event, e.ChildEnded):
        event = {"run_id": event.run_id, "call_id": caller(event.run_id, record.run_id or "")[0]}
    place = {"version": record.version, "time": record.micros / 1000, "actor": record.actor}
    shown = None if record.data is None else _without_bytes(event)
    return place | {"type": record.type, "event": shown}


def _prose(event: object, result: object) -> object:
    match event:
        case e.ModelReplied(reply=reply) | e.ModelIntervened(reply=Reply() as reply):
            return reply.text
        case e.RunCompleted():
            return event.output
        case Compacted(state=str()):
            return result
    return None


def _attachments(value: object) -> list[Image | File]:
    return [*getattr(value, "images", ()), *getattr(value, "files", ())]


def _without_bytes(value: Any) -> object:
    """Attachments are large, so they are only named. The page asks for an image when it is seen."""
    if not (attached := _attachments(value)):
        return value
    named = [
        {"name": getattr(one, "name", ""), "media_type": one.media_type, "url": one.url}
        for one in attached
    ]
    return replace(value, files=named, **({"images": ()} if hasattr(value, "images") else {}))
