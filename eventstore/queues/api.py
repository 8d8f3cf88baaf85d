"""`journal.queues`."""

import builtins
from typing import Any

from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Unit
from ..entities.operations import Api, Mode, operation
from ..errors import InvalidValue, UsageError
from ..limits import check_count, check_name
from ..store import HeadQuery
from ..values import clock
from ..values.clock import Duration
from .events import QueueSet
from .fold import QUEUE, Queue


class Queues(Api[Mode]):
    """`journal.queues`: limits that hold for all workers. A queue's name is that of an agent, or
    a kind of task.

    A worker or a claim on `journal.all_tenants()` takes one run or task of each tenant that has
    work due, and then goes round again. Each journal keeps its own round in memory, and begins with
    the tenant that has waited longest. Behind a backlog, it finds a tenant with new work within a
    few claims. Among thousands of tenants that can take up to a second, for it spends at most a
    tenth of its time looking.

    In a tenant's turn, the highest priority of what is due goes first, and among equals the longest
    due. So a priority takes no turn from another tenant, but a steady stream of high ones does hold
    back the same tenant's lower ones. A priority lasts through pauses, retries and takeovers.
    Nothing that is running is interrupted for it, and the runs of a thread still go in their order.

    A journal that is confined to a tenant can neither set nor list limits.
    """

    @operation
    async def set(
        self,
        name: str,
        *,
        concurrency: int | None = None,
        per_tenant: int | None = None,
        starts: int | None = None,
        per: Duration | None = None,
    ) -> Queue:
        """Replace a queue's limits: so many at once, so many of each tenant's at once, and so many
        `starts` in any period `per`. With none given it has none. It is safe at every start.

        The next claim on any host obeys it, and lowering a limit stops nothing that is running.
        `concurrency=0` holds the whole queue. A retry, a takeover and a run that goes on after a
        pause each count as a start, and a start may count for 1% longer than `per`.

        - **A place** is held while a lease lasts. A paused run and an awaiting task hold none. A
          dead worker's place is free when its lease ends, and what it was working on is the first
          to get it.
        - **`run` and `resume`** execute in your own process at once. They take a place, but do not
          wait for one and are not counted in `starts`. A sub-agent that runs inside its parent
          takes no place of its own.
        - **An agent and a kind of task** with one name have the same limits, and are counted apart.
        - **A full queue** holds up no other. `claim` returns `None` for it, and `until_idle` does
          not wait for a later period.
        - **Workers that each serve one tenant** share `concurrency` and `starts` with no turns
          between them.

        Claims of a queue with limits take turns at a lock, and count what is running. One inside
        `within` keeps that lock until your transaction ends.
        """
        if self.core.tenant:
            raise UsageError(
                f"A queue's limits hold for all tenants, so {self.core.tenant!r} cannot set them. "
                "Use the journal that `connect` gave."
            )
        if (starts is None) != (per is None):
            raise InvalidValue("Give `starts` and `per` together, as in starts=100, per=60.")
        counts = {"concurrency": concurrency, "per_tenant": per_tenant, "starts": starts}
        limits: dict[str, Any] = {
            what: check_count(what, count) for what, count in counts.items() if count is not None
        }
        if per is not None:
            limits["per"] = float(clock.seconds("per", per))

        async def work(unit: Unit) -> Queue:
            draft = await unit.lock(QUEUE, name)
            draft.decide(QueueSet(clock.to_time(await unit.transaction.now()), name, **limits))
            return _view(name, draft.state)

        return await self.core.change(work)

    @operation
    async def get(self, name: str) -> Queue:
        """A queue's limits, which are all None unless they were set."""
        draft = await reading.load(replace(self.core, tenant=""), QUEUE, check_name("name", name))
        return _view(name, draft.state)

    @operation
    async def list(self) -> builtins.list[Queue]:
        """The queues that have limits, by name."""
        if self.core.tenant:
            raise UsageError(
                f"Queues belong to all tenants, so {self.core.tenant!r} cannot list them. "
                "Use the journal that `connect` gave."
            )
        query = HeadQuery(tenant="", kind=QUEUE.kind, statuses=("limited",))
        queues = map(QUEUE.state_of, await self.core.store.find(query))
        return sorted((_view(one.name, one) for one in queues), key=lambda one: one.name)


def _view(name: str, queue: Queue) -> Queue:
    return replace(queue, name=name, recent=())
