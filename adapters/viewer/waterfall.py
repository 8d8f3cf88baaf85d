"""The calls of a run and of all below it, as bars on one line of time."""

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.journal import AsyncJournal
from eventstore.runs.fold import RUN
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.store import HeadQuery

from ..timeline import TYPES, Interval, Timeline, caller
from .filters import Query
from .lookups import input_excerpt, records


async def waterfall(journal: AsyncJournal, query: Query) -> object:
    top = await journal.runs.get(query.get("id", ""))
    return await journal.core.executor.run(_waterfall(journal.core, top))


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
        asked = await input_excerpt(core, run) if depth else ""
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
