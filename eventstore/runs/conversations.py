"""Reading the conversation that a run goes on from, as far back as its model will see it.

A trim says in which run it cut, so the runs before that one are not read. The rest are read
together. A process keeps the events of those that have ended and hold no secret, and uses them
again for as long as their heads, which it reads each time, are unchanged.
"""

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core
from ..store import Row, RowQuery
from . import events as e
from . import threads
from .state import Run, RunStatus
from .threads import THREAD, Thread

_MOST_ROWS = 20_000
_ROWS_PER_QUERY = 50
"""About how many rows can be read for the cost of one more query."""
_THREADS_NOTED = 10_000
_RUNS_KEPT, _CHARACTERS_KEPT = 10_000, 2**24
_SAY_NOTHING = (e.Delta, e.RunTaken, e.RunAwaited, e.RunPaused, e.RunWoken, e.RunCompleted)
"""The commonest events that have no bearing on a conversation."""

EventsOf = Callable[[Core, Run, Sequence[Row]], Awaitable[list[e.RunEvent]]]
"""Gives a run's events, from those of its rows that were read already if they are all."""


class Earlier(NamedTuple):
    """The events of the runs up to `follows`, without those in `omits`."""

    follows: str | None
    omits: tuple[str, ...]
    events: list[e.RunEvent]
    has_ended: bool
    erasures: int
    """How many of the thread's runs had been erased before it was read."""

    def is_final_for(self, run: Run) -> bool:
        """Whether it is all that the run goes on from, with nothing left to wait for."""
        return self.has_ended and (self.follows, self.omits) == (run.follows, run.omits)


async def before(
    core: Core, run: Run, events_of: EventsOf = threads.events_of, to_audit: bool = False
) -> Earlier:
    """The conversation that a stored run goes on from."""
    thread = await _thread_of(core, run) if run.follows and threads.has_joined(run) else None
    return await read(core, run.follows, run.omits, thread, events_of, to_audit)


async def read(
    core: Core,
    follows: str | None,
    omits: tuple[str, ...],
    thread: Thread | None,
    events_of: EventsOf = threads.events_of,
    to_audit: bool = False,
) -> Earlier:
    """`thread` is the one that the next run joins, if any, as it has just been read.

    A summary that is older than an erasure may repeat the erased run, so before a model is sent it,
    the runs behind it are read too. An audit sends nothing, and needs only what the run saw.
    """
    reader = _Reader(core, follows, omits, thread, uses_cache=not to_audit)
    erasures = thread.erasures if thread else 0
    runs: list[list[e.RunEvent]] = []  # Newest first.
    needed, has_ended = None, True
    while len(runs) != needed and (found := await reader.next(events_of)):
        run, events = found
        runs.append(events)
        # One that has not completed may yet be retried, unless a later run has begun.
        is_over = run.status is RunStatus.COMPLETED if len(runs) == 1 else not run.active
        has_ended = has_ended and is_over
        trims = [(one, one.cut) for one in events if isinstance(one, e.ContextTrimmed) and one.cut]
        if trims and needed is None and threads.has_joined(run):
            (trim, cut), thread = trims[-1], thread or await _thread_of(core, run)
            if to_audit or cut.erasures == thread.erasures:
                needed = len(runs) + cut.runs_back
    reader.note_reach(len(runs))
    events = [event for events in reversed(runs) for event in events]
    if len(runs) == needed:  # Earlier trims count messages that were not read.
        at = next(index for index, one in enumerate(events) if one is trim)
        untrimmed = [one for one in events[:at] if not isinstance(one, e.ContextTrimmed)]
        events[: at + 1] = [*untrimmed, replace(trim, dropped=cut.dropped)]
    return Earlier(follows, omits, events, has_ended, erasures)


async def _thread_of(core: Core, run: Run) -> Thread:
    return (await reading.load(core, THREAD, str(run.thread_id))).state


class _Reach(NamedTuple):
    """How many runs a read needed, and where the oldest began. A wrong one only costs queries."""

    runs: int = 15
    stream: str = ""
    position: int = 0


class _KeptRun(NamedTuple):
    run: Run
    events: list[e.RunEvent]


class _Reader:
    """Gives runs with their events, newest first. It fetches them in batches that grow."""

    def __init__(
        self,
        core: Core,
        follows: str | None,
        omits: tuple[str, ...],
        thread: Thread | None,
        uses_cache: bool,
    ) -> None:
        self._cache = (
            core.known.cache(_KeptRun, _RUNS_KEPT, _CHARACTERS_KEPT) if uses_cache else None
        )
        self._core, self._key = core, (core.tenant, thread.id if thread else "")
        self._reaches = core.known.cache(_Reach, _THREADS_NOTED)
        self._reach = self._reaches.get(self._key) or _Reach()
        self._size = self._reach.runs + 1
        last_of = thread.id if thread and thread.last_run_id == follows else None
        self._walk = threads.back_from(core, follows, omits, self._size, last_of)
        self._batch = deque[tuple[Run, bool]]()
        self._rows: dict[str, list[Row]] = {}
        self._oldest = "", 0

    async def next(self, events_of: EventsOf) -> tuple[Run, list[e.RunEvent]] | None:
        if not self._batch:
            await self._fetch()
        if not self._batch:
            return None
        run, saw_omitted = self._batch.popleft()
        rows = self._rows.pop(run.stream, [])[: run.version]
        self._oldest = run.stream, rows[0].position if rows else 0
        if (events := self._kept(run)) is None:
            found = await events_of(self._core, run, rows)
            events = [one for one in found if not isinstance(one, _SAY_NOTHING)]
            is_plain = len(rows) == run.version and not any(row.sealed for row in rows)
            if self._cache and is_plain and not run.active:
                size = sum(len(row.data or "") for row in rows)
                self._cache.put((run.tenant, run.stream), _KeptRun(run, events), size)
        if saw_omitted:  # Its trims count or repeat the omitted run's messages.
            events = [one for one in events if not isinstance(one, e.ContextTrimmed)]
        return run, events

    def _kept(self, run: Run) -> list[e.RunEvent] | None:
        kept = self._cache and self._cache.get((run.tenant, run.stream))
        return kept.events if kept and kept.run == run else None

    def note_reach(self, runs: int) -> None:
        if runs and self._key[1]:
            self._reaches.put(self._key, _Reach(runs, *self._oldest))

    async def _fetch(self) -> None:
        """The rows of the runs' sub-agents and tasks come too. If those use up the limit, the
        runs that are left are read one by one.
        """
        batch, limit = self._batch, 0
        while len(batch) < self._size and limit < _MOST_ROWS:
            if not (one := await anext(self._walk, None)):
                break
            batch.append(one)
            limit += one[0].version + _ROWS_PER_QUERY
        self._size, self._rows = self._size * 4, defaultdict(list)
        if not (unread := [run for run, _ in batch if self._kept(run) is None]):
            return
        if len(unread) > 1 and (oldest := unread[-1]).thread_id:
            after = await self._position(oldest) - 1 if oldest.follows else None
            query = RowQuery(tenant=oldest.tenant, thread_id=oldest.thread_id, after=after)
        else:
            query = RowQuery(tenant=unread[0].tenant, stream=unread[0].stream)
        for row in await self._core.store.read(replace(query, limit=min(limit, _MOST_ROWS))):
            self._rows[row.stream].append(row)

    async def _position(self, run: Run) -> int:
        if self._reach.position and self._reach.stream == run.stream:
            return self._reach.position
        rows = await self._core.store.read(RowQuery(tenant=run.tenant, stream=run.stream, limit=1))
        return rows[0].position if rows else 1
