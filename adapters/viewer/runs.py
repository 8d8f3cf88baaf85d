"""One run: its state and its events, and the changes that can be made to it."""

import msgspec

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.evidence.verifying import verify_run
from eventstore.journal import AsyncJournal
from eventstore.records import Listing
from eventstore.runs.fold import RUN
from eventstore.runs.retrying import is_retriable
from eventstore.runs.state import Run, view
from eventstore.store import HeadQuery

from .filters import Query, number
from .lookups import input_excerpt, store_time
from .search import lapsed, summaries

EVENTS = 200
CHILDREN = 50


async def run(journal: AsyncJournal, query: Query) -> object:
    state = await journal.runs.get(query.get("id", ""), at=number(query, "at"))
    core, is_latest = journal.core, "at" not in query
    found = await core.executor.run(_with_children(core, state, is_latest))
    now = await store_time(core) if is_latest and state.pending else None
    expired = [one for one in state.pending if one.takes_answer and now and one.has_expired(now)]
    return found | {
        "asks": any(one.takes_answer and one not in expired for one in state.pending),
        "waits": [one for one in state.pending if not one.takes_answer],
        "expired": expired,
        "is_driven": state.is_driven,
        "is_retriable": is_retriable(state),
    }


async def inputs(journal: AsyncJournal, query: Query) -> object:
    """What each child was asked, by which those of one name can be told apart."""
    return await journal.core.executor.run(_inputs(journal.core, query.get("id", "")))


async def events(journal: AsyncJournal, query: Query) -> object:
    stream = RUN.stream(query.get("id", ""))
    limit = min(number(query, "limit") or EVENTS, EVENTS)
    return await journal.read(stream, number(query, "after") or 0, limit=limit, raw=True)


async def verify(journal: AsyncJournal, query: Query) -> object:
    top = await journal.runs.get(query.get("id", ""))
    found = await journal.core.executor.run(verify_run(journal.core, top.tenant, top.id))
    problems, unproven = (list(map(str, some)) for some in (found.problems, found.unproven))
    counts = {"events": found.events, "dropped": found.dropped}
    return counts | {"problems": problems, "unproven": unproven}


async def _with_children(core: Core, run: Run, is_latest: bool) -> dict[str, object]:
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
    return {one.id: await input_excerpt(core, one) for one in await _children(core, run_id)}


class _Which(msgspec.Struct):
    id: str


async def retry(journal: AsyncJournal, body: bytes) -> object:
    return await journal.runs.retry(msgspec.json.decode(body, type=_Which).id)


async def cancel(journal: AsyncJournal, body: bytes) -> object:
    run_id = msgspec.json.decode(body, type=_Which).id
    return await journal.runs.cancel(run_id, "It was cancelled in the viewer.")
