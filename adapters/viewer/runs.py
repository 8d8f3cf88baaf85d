"""One run: reading it a stretch at a time, answering it and cancelling it."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.trimming import is_disposable
from eventstore.errors import InvalidValue
from eventstore.evidence.verifying import verify_run
from eventstore.journal import AsyncJournal
from eventstore.records import Record
from eventstore.runs.fold import RUN
from eventstore.runs.pending import Answer, Approve, Deny, Result
from eventstore.runs.state import Run, RunDraft, view
from eventstore.store import HeadQuery, Row, RowQuery

from ..notation import json_or_text
from ..timeline import TYPES, Interval, Timeline, caller
from .filters import Query
from .search import summary

STORY = 300
EVENTS = 200
CHILDREN = 50


async def run(journal: AsyncJournal, query: Query) -> object:
    state = await journal.runs.get(query.get("id", ""), at=version(query, "at"))
    children = await journal.runs.list(parent_id=state.id, limit=CHILDREN)
    return {"run": state, "children": children.map(summary)[::-1], "more": bool(children.cursor)}


async def story(journal: AsyncJournal, query: Query) -> object:
    """The records after a version, or else the last few hundred up to one."""
    core, run_id = journal.core, query.get("id", "")
    if (after := version(query, "after")) is not None:
        news = await journal.read(RUN.stream(run_id), after, limit=reading.PAGE)
        return {"records": list(map(_brief, news))}
    rows = await core.executor.run(_latest(core, run_id, version(query, "upto") or 0))
    return {"records": list(map(_brief, reading.present(core, rows)))}


async def events(journal: AsyncJournal, query: Query) -> object:
    stream = RUN.stream(query.get("id", ""))
    return await journal.read(stream, version(query, "after") or 0, limit=EVENTS, raw=True)


async def waterfall(journal: AsyncJournal, query: Query) -> object:
    top = await journal.runs.get(query.get("id", ""))
    return await journal.core.executor.run(_waterfall(journal.core, top))


async def verify(journal: AsyncJournal, query: Query) -> object:
    top = await journal.runs.get(query.get("id", ""))
    found = await journal.core.executor.run(verify_run(journal.core, top.tenant, top.id))
    problems, unproven = (list(map(str, some)) for some in (found.problems, found.unproven))
    return {"events": found.events, "problems": problems, "unproven": unproven}


def _brief(record: Record) -> dict[str, object]:
    event: Any = None if record.data is None else record.event
    if files := getattr(event, "files", None):  # The story only names them, and they are large.
        named = [{"name": file.name, "media_type": file.media_type} for file in files]
        event = replace(event, files=named)
    place = {"version": record.version, "time": record.micros / 1000, "actor": record.actor}
    return place | {"type": record.type, "event": event}


async def _latest(core: Core, run_id: str, upto: int) -> Sequence[Row]:
    """The last STORY steps. Deltas are no steps, and are left out once a reply has them all."""
    draft = await reading.require(core, RUN, run_id)
    stream, upto = draft.stream, min(upto, draft.version)
    kept: list[Row] = []
    steps, replied = 0, False
    while upto > 0 and steps < STORY:
        after = max(0, upto - reading.PAGE)
        query = RowQuery(tenant=core.tenant, stream=stream, after_version=after, upto_version=upto)
        for row in reversed(await core.store.read(query)):
            replied = replied or row.type in ("model.replied", "model.failed")
            is_delta = is_disposable(row.type)
            if steps < STORY and not (replied and is_delta):
                kept.append(row)
                steps += not is_delta
        upto = after
    return kept[::-1]


async def _tree(core: Core, top: Run) -> list[RunDraft]:
    """The drafts of a run and all below it, oldest first."""
    family = await reading.listing(core, RUN, HeadQuery(root_id=top.root_id), None)
    return [one for one in reversed(family) if top.id in (one.id, *one.state.ancestors)]


async def _waterfall(core: Core, top: Run) -> list[object]:
    """Rows in the order in which they are drawn: each sub-agent below the call that ran it."""
    below: dict[tuple[str, str], list[Run]] = {}
    for one in map(view, await _tree(core, top)):
        key = caller(one.id, one.parent_id)[1] if one.parent_id and one.attached else ""
        below.setdefault((one.parent_id or "", key), []).append(one)
    rows: list[object] = []

    async def draw(run: Run, depth: int) -> None:
        start, end = [
            at.timestamp() * 1000 if at else None for at in (run.started_at, run.ended_at)
        ]
        place = {"run": run.id, "depth": depth, "start": start, "end": end}
        intervals = await _intervals(core, run)
        if end and intervals and (last := intervals[-1].last):
            # `ended_at` is taken just before the commit that also ends the last call.
            place["end"] = max(end, last.micros / 1000)
        rows.append(place | {"kind": "run", "name": run.agent, "error": run.error})
        for interval in intervals:
            rows.append(_bar(interval, run, depth + 1, end))
            for child in below.pop((run.id, interval.key), []):
                await draw(child, depth + 2)
        for key in [key for key in below if key[0] == run.id]:
            for child in below.pop(key):
                await draw(child, depth + 1)

    await draw(top, 0)
    return rows


async def _intervals(core: Core, run: Run) -> list[Interval]:
    timeline = Timeline()
    ended: list[Interval] = []
    async for record in records(core, run, TYPES):
        if interval := timeline.add(record):
            ended.append(interval)
    return sorted([*ended, *timeline.open.values()], key=lambda one: one.first.version)


def _bar(interval: Interval, run: Run, depth: int, run_end: float | None) -> dict[str, object]:
    last = interval.last
    return {
        "run": run.id,
        "depth": depth,
        "start": interval.first.micros / 1000,
        "end": last.micros / 1000 if last else run_end,
        "kind": interval.kind,
        "name": interval.name,
        "error": interval.error,
        "version": (last or interval.first).version,
    }


class _Answer(msgspec.Struct):
    id: str
    pending_id: str
    kind: Literal["approve", "deny", "result"]
    text: str = ""


class _Cancel(msgspec.Struct):
    id: str


async def answer(journal: AsyncJournal, body: bytes) -> object:
    asked = msgspec.json.decode(body, type=_Answer)
    match asked.kind:
        case "approve":
            given: Answer = Approve(asked.text)
        case "deny":
            given = Deny(asked.text)
        case "result":
            given = Result(json_or_text(asked.text))
    return await journal.runs.answer(asked.id, asked.pending_id, given)


async def cancel(journal: AsyncJournal, body: bytes) -> object:
    run_id = msgspec.json.decode(body, type=_Cancel).id
    return await journal.runs.cancel(run_id, "It was cancelled in the viewer.")


def version(query: Query, name: str) -> int | None:
    """The number of an event that the request gives under this name, if it gives one."""
    text = query.get(name)
    if text is not None and not (text.isdecimal() and len(text) < 10):
        raise InvalidValue(f"{name} must be the number of an event, not {text[:40]!r}.")
    return None if text is None else int(text)


async def records(core: Core, run: Run, types: tuple[str, ...]) -> AsyncIterator[Record]:
    """A run's records of some types, up to its version."""
    query = RowQuery(tenant=run.tenant, stream=run.stream, upto_version=run.version, types=types)
    async for rows in reading.scan(core.store, query):
        for record in reading.present(core, rows):
            yield record
