"""`journal.entities(kind)`: the application's own entities."""

from typing import Generic, TypeVar

import msgspec

from ..errors import Conflict
from ..limits import check_count
from ..records import Listing, Record
from ..store import HeadQuery
from . import reading
from .core import Core, Unit
from .draft import Draft
from .entity import Entity
from .operations import Api, Mode, operation

S = TypeVar("S")
C = TypeVar("C")


class Snapshot(msgspec.Struct, Generic[S], frozen=True):
    """An entity at one version. One that has no events yet is at 0, in its initial state."""

    id: str
    tenant: str
    version: int
    state: S


class Entities(Api[Mode], Generic[Mode, S, C]):
    """`journal.entities(kind)`: commands on, and reads of, the entities of one kind."""

    def __init__(self, core: Core, mode: type[Mode], entity: Entity[S, C]) -> None:
        Api.__init__(self, core, mode)
        self._entity = entity

    @operation
    async def execute(
        self, id: str, command: C, *, expected_version: int | None = None
    ) -> Snapshot[S]:
        """Lock the entity, decide, and commit. If `decide` raises, nothing is written.

        Commands on one entity take turns. With `expected_version`, a later one raises `Conflict`
        instead.
        """
        if expected_version is not None:
            check_count("expected_version", expected_version)

        async def work(unit: Unit) -> Snapshot[S]:
            draft = await unit.lock(self._entity, id)
            if expected_version is not None and expected_version != draft.version:
                raise Conflict(draft.stream, expected_version, draft.version)
            draft.decide(command)
            return _snapshot(draft)

        return await self.core.change(work)

    @operation
    async def get(self, id: str, *, at: int | None = None, reveal: bool = False) -> Snapshot[S]:
        """The entity now, or at an earlier version."""
        draft = await reading.load(self.core, self._entity, id, at)
        if reveal:
            draft.state = await reading.reveal(self.core, draft)
        return _snapshot(draft)

    @operation
    async def history(self, id: str, *, after: int = 0, reveal: bool = False) -> list[Record]:
        """The entity's records, after a version."""
        return await reading.read(self.core, self._entity.stream(id), after, reveal=reveal)

    @operation
    async def list(
        self,
        *,
        status: str | None = None,
        labels: dict[str, str] | None = None,
        limit: int | None = 100,
        after: str | None = None,
    ) -> Listing[Snapshot[S]]:
        """Newest first, filtered by what the entity's `summarise` gives."""
        statuses = None if status is None else (str(status),)
        query = HeadQuery(statuses=statuses, labels=labels, limit=limit)
        return (await reading.listing(self.core, self._entity, query, after)).map(_snapshot)


def _snapshot(draft: Draft[S, C]) -> Snapshot[S]:
    return Snapshot(draft.id, draft.tenant, draft.version, draft.state)
