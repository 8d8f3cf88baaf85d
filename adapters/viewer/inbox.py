"""All that waits for a person: the questions of runs, spent budgets, and plans."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import get_args

from msgspec.structs import replace

from eventstore.entities.core import Core
from eventstore.entities.draft import Draft
from eventstore.errors import UnreadableEvent
from eventstore.journal import AsyncJournal
from eventstore.runs.fold import RUN, TRANSITIONS
from eventstore.runs.pending import Pending, PendingKind
from eventstore.runs.state import Run, view
from eventstore.store import Head, HeadQuery

from . import boards, questions
from .filters import Query, filters
from .lookups import store_time

MOST = 200
"""Of each of the three, so that a flood of one does not hide the others."""

_ASKED = [kind for kind in get_args(PendingKind) if Pending("", kind).takes_answer]


async def inbox(journal: AsyncJournal, query: Query) -> object:
    core, now = journal.core, await store_time(journal.core)
    groups = [
        await core.executor.run(_waiting(core, _ASKED, now, query)),
        await core.executor.run(_plans(core, query)),
        await core.executor.run(_waiting(core, ["budget"], now, query)),
    ]
    items = [one for group in groups for one in group[:MOST]]
    return {"items": items, "partial": any(len(group) > MOST for group in groups)}


async def _plans(core: Core, search: Query) -> list[dict[str, object]]:
    """A plan belongs to a thread, and not to any run's agent, tool or labels."""
    if search.keys() & {"agent", "tool", "label"}:
        return []
    return await boards.all_plans(core, MOST, search.get("thread"))


async def _waiting(
    core: Core, kinds: list[str], now: datetime, search: Query
) -> list[dict[str, object]]:
    """Oldest first, for those are nearest their deadlines, and what is new displaces none.

    A run that is at work, or queued by one answer, may wait for another.
    """
    query = HeadQuery(
        tenant=core.tenant,
        kind=RUN.kind,
        statuses=TRANSITIONS.select(active=True),
        names=(search["agent"],) if "agent" in search else None,
        thread_id=search.get("thread"),
        labels=filters(search)["labels"],
        state_has=tuple(f'"kind":"{kind}"' for kind in kinds),
        oldest_first=True,
    )
    limit = 2 * MOST
    while True:  # Some heads have no open question of their own, so more may be needed.
        heads = await core.store.find(replace(query, limit=limit))
        opened = _open_in(heads, kinds, now)
        wanted = ((run, one) for run, one in opened if search.get("tool") in (None, one.tool))
        found = [*islice(wanted, MOST + 1)]
        if len(found) > MOST or len(heads) < limit:
            return [await questions.present(core, *one) for one in found]
        limit *= 4


def _open_in(
    heads: Sequence[Head], kinds: list[str], now: datetime
) -> Iterator[tuple[Run, Pending]]:
    for head in heads:
        with suppress(UnreadableEvent):  # `verify` names it. It must not hide the other runs.
            run = view(Draft(RUN, head.tenant, head.stream, head))
            for one in run.pending:
                # A sub-agent's is listed under its own run.
                if one.kind in kinds and one.id == one.own_id and questions.is_open(one, now):
                    yield run, one
