"""Group commit: the changes of one event loop share their commits.

A change that finds no commit under way leads one at once. Those that come meanwhile are queued, and
the first of them leads the next for all. So a lone change never waits, and a batch grows with the
load. It waits for no lock that another transaction has: a change whose own head has moved or is
held leaves the batch, and goes on alone. Those that need a head which other processes keep
changing, such as a budget's, have a queue of their own, whose leader locks that head once for all.
"""

import os
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from typing import Any, TypeVar

import anyio
import anyio.lowlevel

from ..execution.thread_pool import is_checkpoint_due
from ..store import Head, StreamKey, Write
from . import optimistic
from .core import Core, Unit
from .optimistic import Proposal

T = TypeVar("T")

_BATCH = 64
"""The most changes in one commit. More would leave the loop with nothing to do meanwhile."""
_OVERDUE = 1.0
"""Seconds after which the next batch stops waiting, for this one's connection may be dead."""

_queues_of_loop = anyio.lowlevel.RunVar[dict[object, "_CommitQueue"]]("eventstore commits")
_queues_in_use: set["_CommitQueue"] = set()
"""Those of all loops, for it is quicker to see that there are none than to find the loop."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_queues_in_use.clear)


def write_alone(core: Core, write: Write) -> bool:
    """From an event loop: commit a small write that is made already, if nothing has to wait.

    If it is False, commit it by `change`. Only a local file is written so, which loses no answer.
    """
    if _queues_in_use or is_checkpoint_due():
        return False
    with closing(core.swap([write])) as work:
        return core.executor.begin_on_loop(work) == [True]


async def change(
    core: Core,
    work: Callable[[Unit], Awaitable[T]],
    heads: Sequence[Head] = (),
    is_small: bool = True,
) -> T:
    """From an event loop: `optimistic.change`. A cancel scope does not cut it short."""
    executor = core.executor
    if not (is_small and executor.can_batch):
        return await executor.run_shielded(optimistic.change(core, work, heads), is_small)
    one = Proposal(core, work, heads)
    await _commit_in_batch(one, frozenset())
    if one.contended:
        await _commit_in_batch(one, one.contended)
    if one.unanswered:
        one.is_settled = await executor.run_shielded(core.swap(one.unanswered, uncertain=True))
    if one.is_settled:
        return one.outcome()
    if one.may_block_others:
        # Its own head may be held for long. Wait for that first, or it would wait with a budget
        # locked, and hold up every run under that budget.
        streams = [head.stream for head in heads]
        await executor.run_shielded(core.change(lambda unit: unit.heads(*streams)))
    return await executor.run_shielded(core.change(work), eager=True)


async def _commit_in_batch(change: Proposal[Any], locks: frozenset[StreamKey]) -> None:
    if (queues := _queues_of_loop.get(None)) is None:
        _queues_of_loop.set(queues := {})
    key, entry = (id(change.core.store), locks), _QueuedChange(change)
    queue = queues.get(key) or queues.setdefault(key, _CommitQueue())
    _queues_in_use.add(queue)
    try:
        if queue.leader:
            await queue.wait(entry)
        if not entry.is_taken:
            await queue.lead(entry, locks)
    finally:
        queue.leave(entry)
        if not queue.leader and queues.get(key) is queue:
            del queues[key]
            _queues_in_use.discard(queue)


class _QueuedChange:
    woken: anyio.Event
    is_taken = False
    """Another leads the batch that it is in."""

    def __init__(self, change: Proposal[Any]) -> None:
        self.change = change


class _CommitQueue:
    def __init__(self) -> None:
        self.leader: _QueuedChange | None = None
        self._waiting: deque[_QueuedChange] = deque()
        self._led_at = 0.0

    async def wait(self, entry: _QueuedChange) -> None:
        """Until its batch is over, or it is to lead one."""
        entry.woken = woken = anyio.Event()
        self._waiting.append(entry)
        try:
            while not woken.is_set():
                with anyio.move_on_after(_OVERDUE, shield=True):
                    await woken.wait()
                if not entry.is_taken and time.monotonic() > self._led_at + _OVERDUE:
                    return
        finally:  # asyncio's own cancellation passes a shield.
            if not (entry.is_taken or woken.is_set()):
                self._waiting.remove(entry)
            while entry.is_taken and not woken.is_set():
                with anyio.CancelScope(shield=True), suppress(anyio.get_cancelled_exc_class()):
                    await woken.wait()

    async def lead(self, entry: _QueuedChange, locks: frozenset[StreamKey]) -> None:
        self.leader, self._led_at = entry, time.monotonic()
        others = [self._waiting.popleft() for _ in range(min(len(self._waiting), _BATCH - 1))]
        for other in others:
            other.is_taken = True
        core, changes = entry.change.core, [one.change for one in (entry, *others)]
        try:
            await core.executor.run_shielded(optimistic.commit(changes, locks), eager=not others)
        finally:
            self.leave(entry)  # The next batch goes first, to be written while these runs go on.
            for other in others:
                other.woken.set()

    def leave(self, entry: _QueuedChange) -> None:
        if self.leader is entry:
            self.leader = self._waiting.popleft() if self._waiting else None
            if self.leader:
                self._led_at = time.monotonic()
                self.leader.woken.set()
