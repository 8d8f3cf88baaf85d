"""Reads that several pages share."""

from collections.abc import AsyncIterator
from datetime import datetime

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.evidence.verifying import Signed
from eventstore.records import Record
from eventstore.runs.events import RunStarted
from eventstore.runs.state import Run
from eventstore.store import RowQuery
from eventstore.values import clock
from eventstore.values.messages import as_text

EXCERPT = 120


def exported_at(core: Core) -> datetime | None:
    """When the bundle was made, if the journal is one."""
    return core.store.attestation.time if isinstance(core.store, Signed) else None


async def store_time(core: Core) -> datetime:
    return clock.to_time(await core.executor.run(core.store.now()))


async def records(core: Core, run: Run, types: tuple[str, ...]) -> AsyncIterator[Record]:
    """A run's records of some types, up to its version."""
    query = RowQuery(tenant=run.tenant, stream=run.stream, upto_version=run.version, types=types)
    async for rows in reading.scan(core.store, query):
        for record in reading.present(core, rows):
            yield record


async def input_excerpt(core: Core, run: Run) -> str:
    """The start of a run's input, or nothing if that is gone."""
    first = [one.event for one in await reading.read(core, run.stream, upto=1)]
    return "".join(as_text(one.input)[:EXCERPT] for one in first if isinstance(one, RunStarted))
