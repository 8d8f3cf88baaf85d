"""The list of runs."""

from eventstore.errors import NotFound
from eventstore.journal import AsyncJournal
from eventstore.runs.state import Run

from .filters import Query, filters

_LISTED = "id agent status parent_id thread_id labels started_at ended_at cost"


async def runs(journal: AsyncJournal, query: Query) -> object:
    if "id" in query:
        try:
            return {"items": [summary(await journal.runs.get(query["id"]))]}
        except NotFound:
            return {"items": []}
    page = await journal.runs.list(agent=query.get("agent"), **filters(query))
    return {"items": page.map(summary), "cursor": page.cursor}


def summary(run: Run) -> dict[str, object]:
    fields = {name: getattr(run, name) for name in _LISTED.split()}
    guessed = run.estimated_usage.total_tokens
    return fields | {"tokens": run.usage.total_tokens + guessed, "estimated": bool(guessed)}
