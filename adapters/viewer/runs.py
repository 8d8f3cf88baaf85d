"""One run: its state, its events and its waterfall, and the changes that can be made to it."""

from collections.abc import AsyncIterator

import msgspec

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.evidence.verifying import verify_run
from eventstore.journal import AsyncJournal
from eventstore.records import Listing, Record
from eventstore.runs.events import RunStarted
from eventstore.runs.fold import RUN
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.store import HeadQuery, RowQuery
from eventstore.values.messages import as_text

from ..timeline import TYPES, Interval, Timeline, caller
from .filters import Query, number
from .search import lapsed, summaries

EVENTS = 200
CHILDREN = 50
EXCERPT = 120


async def run(journal: AsyncJournal, query: Query) -> object:
    state = await journal.runs.get(query.get("id", ""), at=number(query, "at"))
    return await journal.core.executor.run(_with_children(journal.core, state, "at" not in query))


async def inputs(journal: AsyncJournal, query: Query) -> object:
    """What each child was asked, by which those of one name can be told apart."""
    return await journal.core.executor.run(_inputs(journal.core, query.get("id", "")))


async def events(journal: AsyncJournal, query: Query) -> object:
    stream = RUN.stream(query.get("id", ""))
    return await journal.read(stream, number(query, "after") or 0, limit=EVENTS, raw=True)


async def waterfall(journal: AsyncJournal, query: Query) -> object:
    top = await journal.runs.get(query.get("id", ""))
    return await journal.core.executor.run(_waterfall(journal.core, top))


async def verify(journal: AsyncJournal, query: Query) -> object:
    top = await journal.runs.get(query.get("id", ""))
    found = await journal.core.executor.run(verify_run(journal.core, top.tenant, top.id))
    problems, unproven = (list(map(str, some)) for some in (found.problems, found.unproven))
    counts = {"events": found.events, "dropped": found.dropped}
    return counts | {"problems": problems, "unproven": unproven}


async def _with_children(core: Core, run: Run, is_latest: bool) -> object:
    children = await _children(core, run.id)
    return {
        "run": run,
        "lapsed": (await lapsed(core, [run])).get(run.id) if is_latest else None,
        "children": await summaries(core, children[::-1]),
        "more": bool(children.cursor),
    }


async def _children(core: Core, run_id: str) -> Listing[Run]:
    query = HeadQuery(parent_id=run_id, limit=CHILDREN)
    return (await reading.listing(core, RUN, query, None)).map(view)


async def _inputs(core: Core, run_id: str) -> dict[str, str]:
    return {one.id: await _asked(core, one) for one in await _children(core, run_id)}


async def _asked(core: Core, run: Run) -> str:
    """The start of a run's input, or nothing if that is gone."""
    first = [one.event for one in await reading.read(core, run.stream, upto=1)]
    return "".join(as_text(one.input)[:EXCERPT] for one in first if isinstance(one, RunStarted))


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
        asked = await _asked(core, run) if depth else ""
        error = None if run.status is RunStatus.COMPLETED else run.error  # Erasure leaves one.
        rows.append(place | {"kind": "run", "name": run.agent, "asked": asked, "error": error})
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
        "unfinished": bool(run_end and not last),
        "version": (last or interval.first).version,
    }


class _Which(msgspec.Struct):
    id: str


async def retry(journal: AsyncJournal, body: bytes) -> object:
    return await journal.runs.retry(msgspec.json.decode(body, type=_Which).id)


async def cancel(journal: AsyncJournal, body: bytes) -> object:
    run_id = msgspec.json.decode(body, type=_Which).id
    return await journal.runs.cancel(run_id, "It was cancelled in the viewer.")


async def records(core: Core, run: Run, types: tuple[str, ...]) -> AsyncIterator[Record]:
    """A run's records of some types, up to its version."""
    query = RowQuery(tenant=run.tenant, stream=run.stream, upto_version=run.version, types=types)
    async for rows in reading.scan(core.store, query):
        for record in reading.present(core, rows):
            yield record
