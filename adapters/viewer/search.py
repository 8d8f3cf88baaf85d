"""Lists of runs: those that a search finds, and those of a thread."""

from collections.abc import Sequence
from datetime import datetime

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.journal import AsyncJournal
from eventstore.retention.erasing import ERASURE
from eventstore.runs.fold import RUN, TRANSITIONS
from eventstore.runs.searching import Search
from eventstore.runs.state import Run, RunStatus
from eventstore.runs.threads import THREAD, has_joined
from eventstore.store import HeadQuery, StreamKey
from eventstore.values import clock

from .filters import Query, filters, number

SEARCHED = 2000
"""How many runs one request looks through for a tool, a budget or a word."""
THREAD_RUNS = 20

_LISTED = "id agent status parent_id thread_id labels started_at ended_at cost"


async def runs(journal: AsyncJournal, query: Query) -> object:
    return await journal.core.executor.run(_search(journal.core, query))


async def _search(core: Core, query: Query) -> object:
    given = filters(query)
    heads = HeadQuery(
        statuses=TRANSITIONS.select(given["status"], None),
        names=(query["agent"],) if "agent" in query else None,
        thread_id=given["thread_id"],
        labels=given["labels"],
        since=clock.bound(given["since"]),
        until=clock.bound(given["until"]),
        limit=given["limit"],
    )
    tool, budget, text = map(query.get, ("tool", "budget", "text"))
    search = Search(core, tool, budget, text, query.get("id", ""))
    page = await search.page(
        heads, given["after"], most=SEARCHED if tool or budget or text else None
    )
    items = await summaries(core, page)
    return {"items": items, "cursor": page.cursor, "searched": search.seen}


async def thread(journal: AsyncJournal, query: Query) -> object:
    """The last runs of a conversation, oldest first, without sub-agents and forks."""
    last = number(query, "last") or THREAD_RUNS
    return await journal.core.executor.run(_thread(journal.core, query.get("id", ""), last))


async def _thread(core: Core, thread_id: str, last: int) -> object:
    omitted = {*(await reading.load(core, THREAD, thread_id)).state.excluded}
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, thread_id=thread_id)
    found: list[tuple[Run, int]] = []
    async for head in reading.scan_heads(core.store, query):
        if has_joined(run := RUN.state_of(head)):
            found.append((run, head.version))
            omitted.update(run.omits)
        if len(found) > last:
            break
    shown = found[:last][::-1]
    listed = await summaries(core, [run for run, _ in shown])
    items = [
        one | {"version": version, "excluded": run.id in omitted}
        for one, (run, version) in zip(listed, shown, strict=True)
    ]
    return {"items": items, "more": len(found) > last}


def summary(run: Run) -> dict[str, object]:
    fields = {name: getattr(run, name) for name in _LISTED.split()}
    guessed = run.estimated_usage.total_tokens
    fields["erased"] = run.error == ERASURE
    return fields | {"tokens": run.usage.total_tokens + guessed, "estimated": bool(guessed)}


async def summaries(core: Core, some: Sequence[Run]) -> list[dict[str, object]]:
    lapses = await lapsed(core, some)
    return [summary(run) | {"lapsed": lapses.get(run.id)} for run in some]


def _lease_holders(core: Core, run: Run) -> list[StreamKey]:
    """A sub-agent has no lease: it lives by that of the nearest run above it that has one."""
    above = run.ancestors[::-1] if run.attached else ()
    return [(core.tenant, RUN.stream(id)) for id in (run.id, *above)]


async def lapsed(core: Core, some: Sequence[Run]) -> dict[str, datetime]:
    """For each running run whose owner has let its lease run out, when that was."""
    holders = {run.id: _lease_holders(core, run) for run in some if run.status is RunStatus.RUNNING}
    if not holders:
        return {}
    heads = await reading.heads_of(core.store, [key for keys in holders.values() for key in keys])
    now, found = await core.store.now(), {}
    for id, keys in holders.items():
        for head in filter(None, map(heads.get, keys)):
            if not RUN.state_of(head).attached:
                if head.due is not None and head.due <= now:
                    found[id] = clock.to_time(head.due)
                break
    return found
