"""A paused run is woken by the commit that it waits for, so nobody has to look at it meanwhile.

This is for waits on another stream: a task, a run or a budget. A person's answer is an event of
the run itself, which `fold.py` turns into a queued run.

The commit that pauses a run locks the streams that it watches. If what it waits for has happened,
the run is woken there and then. Otherwise each stream is marked as awaited, by an event, which a
writer that holds no lock notices too. A commit that brings news to a marked stream finds the
waiters by a label on their heads, and queues them with `RunWoken`. That is news in turn, for their
own waiters. A stream that was never marked pays for none of this.

A budget wakes only some of the waiters that it has room for. Each of those wakes the next as it is
taken, for as long as there is room.
"""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from ..budgets import decisions as budgets
from ..budgets.events import Awaited, Block
from ..budgets.fold import BUDGET, Account
from ..entities.core import TRIGGERS, Trigger, Unit
from ..entities.draft import Draft
from ..entities.entity import ENTITIES, is_erased
from ..errors import UnreadableEvent
from ..events import Event
from ..store import Head, HeadQuery, Transaction, Write
from ..tasks.events import TaskAwaited
from ..tasks.fold import TASK, TRANSITIONS
from ..values import clock
from . import events as e
from .fold import PAUSED, QUEUED, RUN, RUNNING, WAITS
from .pending import Watch

_WOKEN_AT_ONCE = 16
"""How many runs of each agent a change of a budget's terms wakes."""
_ACTIVE = {RUN.kind: (QUEUED, RUNNING, PAUSED), TASK.kind: TRANSITIONS.select(active=True) or ()}


async def may_go_on(source: Transaction, head: Head, now: int) -> bool:
    """Whether a paused run that is due is worth taking. If not, clear its `due`.

    That commit then puts it to sleep as a pause does.
    """
    expiry, watches = _next_expiry(head), _watches(head)
    if expiry and expiry <= clock.to_time(now):
        return True
    query = HeadQuery(tenant=head.tenant, streams=_streams(watches), unlocked=True)
    heads = {one.stream: one for one in await source.find(query)}
    return any(_is_over(one, heads.get(one.stream), clock.to_time(now)) for one in watches)


def _is_over(watch: Watch, head: Head | None, now: datetime) -> bool:
    if watch.wakes_on is None or head is None or is_erased(head):
        return True
    if block := watch.block:
        account = budgets.as_of(BUDGET.state_of(head), now)
        needs_new_time = watch.until and not budgets.next_chance(account, block)
        return bool(needs_new_time) or budgets.is_lifted(account, block, ignore_holds=True)
    if not _is_active(head) or (watch.until and watch.until <= now):
        return True
    return watch.wakes_on == "change" and head.version > watch.version and head.status != RUNNING


def _fires(write: Write) -> bool:
    before, after = write.before, write.after
    if not (before and after.kind) or before.status == after.status == RUNNING:
        return False  # As for most writes: a new or plain stream, or work that goes on.
    return bool(_falls_asleep(write) or _has_news(write) or _budgets_left(write))


def _falls_asleep(write: Write) -> bool:
    before, after = write.before, write.after
    if not (before and after.status == PAUSED and after.kind == RUN.kind):
        return False
    was_awake = before.status != PAUSED or (before.due is not None and after.due is None)
    return was_awake and WAITS in (after.labels or {}).values()


def _has_news(write: Write) -> bool:
    """Whether a run may be waiting for this. The states are read last, as most writes are not."""
    before, after = write.before, write.after
    if not (before and write.rows):
        return False
    if after.kind == BUDGET.kind:
        if not (old := BUDGET.state_of(before)).awaited:
            return False
        new = BUDGET.state_of(after)
        closes_hold = not old.holds.keys() <= new.holds.keys()
        return _has_new_terms(old, new) or (closes_hold and _has_room(new))
    if after.kind not in _ACTIVE or not _is_active(before):
        return False
    is_news = not _is_active(after) or (
        after.kind == RUN.kind and (before.status == PAUSED or after.status != RUNNING)
    )
    return is_news and bool(ENTITIES[after.kind].state_of(before).awaited)


def _budgets_left(write: Write) -> tuple[str, ...]:
    """The budgets that a run waited for until this write took it or ended it."""
    before, after = write.before, write.after
    idle = (QUEUED, PAUSED)
    if not (before and before.kind == RUN.kind and before.status in idle and write.rows):
        return ()
    watches = () if after.status in idle else _watches(before)
    return _streams([one for one in watches if one.block])


class _Waking:
    """The writes of one commit, with those that follow from them."""

    def __init__(self, unit: Unit, writes: Sequence[Write]) -> None:
        self._unit = unit
        self._writes = {(one.after.tenant, one.after.stream): one for one in writes}
        self._todo = deque(writes)
        self._time: datetime | None = None

    async def finish(self) -> list[Write]:
        while self._todo:
            write = self._todo.popleft()
            if _falls_asleep(write):
                await self._put_to_sleep(write.after)
            if write.before and _has_news(write):
                if write.after.kind == BUDGET.kind:
                    await self._share_budget(write.before, self._latest(write.after))
                else:
                    await self._wake(write.after, await self._waiters(write.after))
            for stream in _budgets_left(write):
                await self._pass_turn(write.after, stream)
        return list(self._writes.values())

    async def _put_to_sleep(self, run: Head) -> None:
        watches = _watches(run)
        heads, now = await self._lock(run.tenant, _streams(watches)), await self._now()
        if (run := self._latest(run)).status != PAUSED:
            return
        if over := [one for one in watches if _is_over(one, heads.get(one.stream), now)]:
            self._add(run, e.RunWoken("", now, over[0].stream))
            return
        times = [self._mark(self._latest(heads[one.stream]), one, now) for one in watches]
        due = clock.bound(min(filter(None, [*times, _next_expiry(run)]), default=None))
        if not RUN.state_of(run).attached:  # Else its parent is due in its place.
            self._stage(Write(run, replace(run, due=due)))

    def _mark(self, head: Head, watch: Watch, now: datetime) -> datetime | None:
        """Mark a stream as awaited, and tell when time alone may end the wait."""
        # Even a head that has the mark is written. A transaction whose snapshot is too old to show
        # this waiter then fails to change the stream, rather than miss the waiter.
        self._stage(Write(head, head))
        state = ENTITIES[head.kind or ""].state_of(head)
        if watch.block:
            least = budgets.least_blocks([*state.awaited, watch.block])
            if least != state.awaited:
                self._add(head, Awaited(now, least))
            return budgets.next_chance(budgets.as_of(state, now), watch.block)
        if not state.awaited:
            self._add(head, TaskAwaited(now) if head.kind == TASK.kind else e.RunAwaited())
        return watch.until

    async def _share_budget(self, before: Head, budget: Head) -> None:
        old, new = BUDGET.state_of(before), BUDGET.state_of(budget)
        if not _has_new_terms(old, new):
            # After the last hold no other will close, so no agent's turn can be left till then.
            waiters, chosen = await self._next_in_line(budget, new, of_all=not new.holds)
        elif is_erased(budget) or old.budget.period != new.budget.period:
            # Their times of waking are wrong now, which no test of the room would show.
            waiters = await self._waiters(budget)
            chosen = waiters[:_WOKEN_AT_ONCE]
        else:
            waiters = await self._waiters(budget)
            chosen = _fitting(waiters, budget.stream, new, _WOKEN_AT_ONCE, ignore_holds=True)
        await self._wake(budget, chosen)
        if not (chosen or is_erased(budget)):  # All were seen, so we know the least that helps.
            least = budgets.least_blocks([block for _, block in _blocks(waiters, budget.stream)])
            if least != new.awaited:
                self._add(budget, Awaited(await self._now(), least))

    async def _pass_turn(self, run: Head, stream: str) -> None:
        """To a run of the same agent, for another's may have no worker and would keep the turn."""
        query = HeadQuery(tenant=run.tenant, streams=(stream,), unlocked=True)
        for budget in map(self._latest, await self._unit.transaction.find(query)):
            if _has_room(account := BUDGET.state_of(budget)):
                _, chosen = await self._next_in_line(budget, account, names=(run.name,))
                await self._wake(budget, chosen)

    async def _next_in_line(
        self, budget: Head, account: Account, of_all: bool = False, **filters: Any
    ) -> tuple[list[Head], list[Head]]:
        """The waiters that were looked at, and of each agent the first for which there is room."""
        # This commit may have taken or woken some already, which the store does not show yet.
        for limit in (None,) if of_all else (_WOKEN_AT_ONCE + len(self._writes), None):
            waiters = await self._waiters(budget, limit=limit, **filters)
            if chosen := _fitting(waiters, budget.stream, account, 1, ignore_holds=False):
                break
        return waiters, chosen

    async def _waiters(self, watched: Head, **filters: Any) -> list[Head]:
        """Oldest first. They are not locked yet, for that might be out of order."""
        query = HeadQuery(tenant=watched.tenant, kind=RUN.kind, labels={watched.stream: WAITS})
        query = replace(query, unlocked=True, oldest_first=True, **filters)
        found = map(self._latest, await self._unit.transaction.find(query))
        return [head for head in found if head.status == PAUSED]

    async def _wake(self, watched: Head, waiters: Sequence[Head]) -> None:
        def is_waiting(head: Head) -> bool:
            return head.status == PAUSED and any(
                one.stream == watched.stream and (one.wakes_on != "end" or not _is_active(watched))
                for one in _watches(head)
            )

        streams = [head.stream for head in waiters if is_waiting(head)]
        for head in filter(is_waiting, (await self._lock(watched.tenant, streams)).values()):
            self._add(head, e.RunWoken("", await self._now(), watched.stream))

    async def _lock(self, tenant: str, streams: Collection[str]) -> dict[str, Head]:
        ours = {one: write.after for one in streams if (write := self._writes.get((tenant, one)))}
        others = [one for one in streams if one not in ours]
        return ours | await self._unit.lock_late(tenant, others, holding=self._writes)

    def _latest(self, head: Head) -> Head:
        write = self._writes.get((head.tenant, head.stream))
        return write.after if write else head

    def _add(self, head: Head, event: Event) -> None:
        core = self._unit.core
        draft = Draft(ENTITIES[head.kind or ""], head.tenant, head.stream, head, core.redactor)
        draft.decide(event)
        self._stage(write := draft.write(core.actor))
        self._todo.append(write)

    def _stage(self, write: Write) -> None:
        key = write.after.tenant, write.after.stream
        self._writes[key] = earlier.then(write) if (earlier := self._writes.get(key)) else write

    async def _now(self) -> datetime:
        self._time = self._time or clock.to_time(await self._unit.transaction.now())
        return self._time


def _fitting(
    waiters: Sequence[Head], stream: str, account: Account, most: int, ignore_holds: bool
) -> list[Head]:
    """Of each agent's runs, the first `most` for which the account has room together."""
    chosen: list[Head] = []
    counts, promised = Counter[str | None](), dict[tuple[str | None, str], Any]()
    for head, block in _blocks((one for one in waiters if counts[one.name] < most), stream):
        needed = promised.get((head.name, block.limit), 0) + (block.needed or 0)
        if budgets.is_lifted(account, replace(block, needed=needed), ignore_holds):
            chosen.append(head)
            counts[head.name] += 1
            promised[head.name, block.limit] = needed
    return chosen


def _blocks(waiters: Iterable[Head], stream: str) -> Iterator[tuple[Head, Block]]:
    for head in waiters:
        for watch in _watches(head):
            if watch.block and watch.stream == stream:
                yield head, watch.block


def _has_new_terms(old: Account, new: Account) -> bool:
    return (old.budget, old.period_start) != (new.budget, new.period_start) or not new.id


def _has_room(account: Account) -> bool:
    return any(budgets.is_lifted(account, block, ignore_holds=False) for block in account.awaited)


def _watches(run: Head) -> list[Watch]:
    """A run whose head cannot be read must not fail the commits that it waits for."""
    try:
        return RUN.state_of(run).watches
    except UnreadableEvent:
        return []


def _next_expiry(run: Head) -> datetime | None:
    try:
        return RUN.state_of(run).next_expiry
    except UnreadableEvent:
        return None


def _is_active(head: Head) -> bool:
    return head.status in _ACTIVE.get(head.kind or "", ()) and not is_erased(head)


def _streams(watches: Sequence[Watch]) -> tuple[str, ...]:
    return tuple({one.stream: None for one in watches})


TRIGGERS.append(Trigger(_fires, lambda unit, writes: _Waking(unit, writes).finish()))
