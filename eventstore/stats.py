"""How much work there is, and how long it has waited. The store counts it, and writes nothing."""

from datetime import datetime
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from .backlog import tally
from .entities import reading
from .entities.core import Core
from .errors import UnreadableEvent
from .runs import fold as runs
from .runs.pending import Pending, PendingKind
from .store import HeadQuery
from .tasks import fold as tasks
from .values import clock

_ASKED = tuple(
    f'"kind":"{kind}"' for kind in get_args(PendingKind) if Pending("", kind).takes_answer
)
"""A run's state has one of these if it waits for a person."""


class QueueStats(msgspec.Struct, frozen=True):
    """The runs of one agent, or the tasks of one kind."""

    kind: Literal["run", "task"]
    name: str
    depth: int
    """How many are due, and so wait for a worker or for a place."""
    running: int
    oldest_wait: float
    """The seconds for which the longest due has been so, or 0."""


class Stats(msgspec.Struct, frozen=True):
    """What `journal.stats()` gives. Its figures are read one after another, and not at once.

    It writes nothing, so a replica can answer it. Counts cover the whole history, and sub-agents
    are runs too. Each of `queues` has `kind`, `name`, `depth`, `running` and `oldest_wait`. An
    approval past its deadline is not open.

    Waits are seconds by the database's clock. `depth` counts what a worker could take now if its
    queue had room: what is queued, a timer that has come, a lease that has ended. It leaves out
    sleeping runs and later tasks, so a growing `oldest_wait` means too few workers, or a limit. A
    task that has timed out keeps its status until a claim or a reader comes across it.

    The counts come from indexes, and take time in proportion to the number of runs and tasks. For
    open questions the database searches the states of the runs that have not ended.
    """

    at: datetime
    runs: dict[str, int]
    """By status. Every status is there."""
    tasks: dict[str, int]
    queues: list[QueueStats]
    """Those that have anything due or running, by kind and name."""
    approvals: int
    """How many are open."""
    oldest_approval: float
    """The seconds for which the oldest has been open, or 0."""
    questions: int
    """How many others a person must answer, such as reviews and interrupts."""

    @property
    def depth(self) -> int:
        """How many runs and tasks are due, in all queues."""
        return sum(queue.depth for queue in self.queues)

    @property
    def oldest_wait(self) -> float:
        """The seconds for which the longest due of them has been so, or 0."""
        return max((queue.oldest_wait for queue in self.queues), default=0.0)


async def read(core: Core) -> Stats:
    now = await core.store.now()
    asked = await _open_questions(core, clock.to_time(now))
    approvals = [clock.bound(one.asked_at) or now for one in asked if one.kind == "approval"]
    return Stats(
        at=clock.to_time(now),
        runs=await _by_status(core, runs.RUN.kind, [*runs.RunStatus]),
        tasks=await _by_status(core, tasks.TASK.kind, [*tasks.TaskStatus]),
        queues=[
            *await _queues(core, "run", runs.RUN.leased, now),
            *await _queues(core, "task", tasks.TASK.leased, now),
        ],
        approvals=len(approvals),
        oldest_approval=_seconds(min(approvals, default=None), now),
        questions=len(asked) - len(approvals),
    )


async def _by_status(core: Core, kind: str, statuses: list[str]) -> dict[str, int]:
    query = HeadQuery(tenant=core.visible, kind=kind, statuses=tuple(map(str, statuses)))
    found = await tally(core.store, query, "status")
    return dict.fromkeys(map(str, statuses), 0) | {key: one.heads for key, one in found.items()}


async def _queues(
    core: Core, kind: Literal["run", "task"], leased: tuple[str, ...], now: int
) -> list[QueueStats]:
    query = HeadQuery(tenant=core.visible, kind=kind)
    due = await tally(core.store, replace(query, due_by=now), "name")
    held = await tally(core.store, replace(query, statuses=leased), "name")
    return [
        QueueStats(
            kind,
            name,
            depth=due[name].heads if name in due else 0,
            running=held[name].heads if name in held else 0,
            oldest_wait=_seconds(due[name].due if name in due else None, now),
        )
        for name in sorted(due.keys() | held.keys())
    ]


async def _open_questions(core: Core, now: datetime) -> list[Pending]:
    """A sub-agent's is counted for the run that asked it, and not again for those above."""
    statuses = runs.TRANSITIONS.select(active=True)
    query = HeadQuery(tenant=core.visible, kind=runs.RUN.kind, statuses=statuses, state_has=_ASKED)
    asked: list[Pending] = []
    async for head in reading.scan_heads(core.store, query):
        try:
            run = runs.RUN.state_of(head)
        except UnreadableEvent:  # `verify` names it. It must not hide the figures of the rest.
            continue
        for one in run.pending:
            if one.takes_answer and one.id == one.own_id and not one.has_expired(now):
                # The first release did not record when it asked.
                asked.append(replace(one, asked_at=one.asked_at or clock.to_time(head.updated)))
    return asked


def _seconds(since: int | None, now: int) -> float:
    return 0.0 if since is None else max(now - since, 0) / 1e6
