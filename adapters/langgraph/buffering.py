"""Buffering a graph's checkpoints, on a connection that its nodes use or that is bound to a thread.

LangGraph saves from the background while nodes run. On such a connection a write could land inside
a node's savepoint and be rolled back with it, so all are written when the invocation ends, or
between its steps if no transaction is open.
"""

import threading
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from eventstore.entities.core import Core
from eventstore.errors import RetryTransaction
from eventstore.store import Write

from ..frameworks.shelf_store import CachedShelf, Change, Shelves
from .invocation import Invocation
from .thread import SavedThread

T = TypeVar("T")


class _BufferedThread(NamedTuple):
    by: Invocation
    copy: CachedShelf[SavedThread]
    writes: list[Write]


class BufferingShelves(Shelves[SavedThread]):
    """Between `hold` and `release`, a thread is read and added to without the connection."""

    def __init__(self, core: Core) -> None:
        super().__init__(core, "langgraph", SavedThread)
        self._held: dict[str, _BufferedThread] = {}
        self._lock = threading.Lock()

    async def hold(self, thread_id: str, by: Invocation | None) -> bool:
        """Called before each read. True if `by` now holds the thread, and so must release it."""
        if (held := self._held.get(thread_id)) and held.by != by and not held.by.has_begun:
            await self.release(thread_id)
        if by is None or thread_id in self._held:  # A subgraph leaves it to its parent.
            return False
        self._held[thread_id] = _BufferedThread(by, await self._current(thread_id), [])
        return True

    async def release(self, thread_id: str) -> None:
        if not (held := self._held.pop(thread_id, None)):
            return
        _, copy, writes = held
        if rows := [row for write in writes for row in write.rows]:
            whole = replace(writes[0], after=writes[-1].after, rows=rows)
            if not await self.core.swap([whole]):
                raise RetryTransaction(
                    "Another writer changed the thread while the graph ran, so nothing was "
                    "saved. Roll back, and run it again."
                )
        self._copies.keep(self._key(thread_id), copy)

    async def flush(self, thread_id: str, by: Invocation) -> None:
        """Between two steps, write what is held, unless a node has left a transaction open."""
        if not await self.core.executor.store.in_transaction():
            await self.release(thread_id)
            await self.hold(thread_id, by)

    async def look(self, thread_id: str, at: Callable[[SavedThread], T]) -> T:
        if not (held := self._held.get(thread_id)):
            return await super().look(thread_id, at)
        with self._lock:
            return at(held.copy.contents)

    async def add(self, thread_id: str, decide: Callable[[SavedThread], Change]) -> None:
        if not (held := self._held.get(thread_id)):
            return await super().add(thread_id, decide)
        _, copy, writes = held
        with self._lock:
            write = self._write(thread_id, copy.head, decide(copy.contents))
            if write.rows:
                writes.append(write)
            self._after(copy, write)
        return None

    async def change(self, thread_id: str, decide: Callable[[SavedThread], Change]) -> None:
        await self.release(thread_id)
        await super().change(thread_id, decide)

    async def thread_ids(self) -> list[str]:
        return list(dict.fromkeys([*self._held, *await super().thread_ids()]))
