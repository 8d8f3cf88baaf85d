"""Work for workers: how much of it waits, tasks, and schedules."""

from datetime import timedelta

from msgspec.structs import asdict

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.journal import AsyncJournal
from eventstore.runs.fold import RUN
from eventstore.tasks.fold import TASK

from .filters import PAGE, Query, filters
from .lookups import store_time

_OVERDUE_AFTER = timedelta(minutes=1)


async def health(journal: AsyncJournal, query: Query) -> object:
    return await journal.stats()


async def tasks(journal: AsyncJournal, query: Query) -> object:
    page = await journal.tasks.list(kind=query.get("kind"), **filters(query))
    listed = "id kind status error awaits worker created_at started_at ended_at"
    items = [{name: getattr(task, name) for name in listed.split()} for task in page]
    return {"items": items, "cursor": page.cursor}


async def task(journal: AsyncJournal, query: Query) -> object:
    found = await journal.tasks.get(query.get("id", ""))
    pages = await journal.core.executor.run(_pages(journal.core, [found.parent_id, found.root_id]))
    return {"task": found, "pages": pages, "controls": await journal.tasks.controls(found.id)}


async def schedules(journal: AsyncJournal, query: Query) -> object:
    core, page = journal.core, await journal.schedules.list(limit=PAGE, after=query.get("after"))
    pages = await core.executor.run(_pages(core, [one.last_id for one in page]))
    overdue = await store_time(core) - _OVERDUE_AFTER
    items = [
        asdict(one)
        | {
            "last_page": pages.get(one.last_id or ""),
            "is_overdue": one.next_at is not None and one.next_at < overdue,
        }
        for one in page
    ]
    return {"items": items, "cursor": page.cursor}


async def _pages(core: Core, ids: list[str | None]) -> dict[str, str]:
    """Whether each id is that of a run or of a task. One that is neither is left out."""
    named = {
        (core.tenant, entity.stream(id)): (id, entity.kind)
        for id in filter(None, ids)
        for entity in (RUN, TASK)
    }
    return dict(named[key] for key in await reading.heads_of(core.store, named))
