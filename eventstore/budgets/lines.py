"""The calls of one process that wait for other calls' holds, in a line for each account.

If every change of the account woke them all, the work would grow with the square of their number.
So it wakes only the first, which asks again if there is room for it, and otherwise wakes the next
for which there is.
"""

import os
from datetime import datetime
from weakref import WeakValueDictionary

from ..entities import reading
from ..entities.core import Core
from .decisions import as_of, is_lifted, next_chance
from .events import Block
from .fold import BUDGET


class _WaitingLine(list["PlaceInLine"]):
    """It lasts for as long as a place refers to it."""


_lines = WeakValueDictionary[object, _WaitingLine]()


class PlaceInLine:
    """A call's place in line. Close it once the call has been admitted, or has given up."""

    def __init__(self, core: Core, group: object = None) -> None:
        """Each `group` has lines of its own, so that a stalled event loop holds up no other."""
        self._core, self._group = core, group
        self._line = _WaitingLine([self])
        self.changes = core.subscribe(where=lambda _: self._line[:1] == [self])
        """It wakes the call when `has_room` is worth asking."""
        self.next_chance: datetime | None = None
        """When time alone may make room, as `has_room` last saw."""

    def wait_for(self, block: Block) -> None:
        """Join the line of the account that has turned the call away, or stay in it."""
        core, self._block = self._core, block
        key = os.getpid(), core.watcher, core.tenant, block.account, self._group
        if (line := _lines.setdefault(key, _WaitingLine())) is not self._line:
            self._leave()
            self.changes.add("stream", [BUDGET.stream(block.account)])
            self._line = line
            line.append(self)
        self._wake_first()  # The account may have changed since.

    async def has_room(self, now: datetime) -> bool:
        """Whether to ask again. If not, it passes the turn on."""
        account = as_of((await reading.load(self._core, BUDGET, self._block.account)).state, now)
        self.next_chance = next_chance(account, self._block)
        too_much = set()  # Most calls ask for the same as others.
        for place in [self, *self._line]:
            if (need := (place._block.limit, place._block.needed)) in too_much:
                continue
            if is_lifted(account, place._block, ignore_holds=False):
                if place is not self:
                    place.changes.wake()
                return place is self
            too_much.add(need)
        return False

    def close(self) -> None:
        with self.changes:
            self._leave()

    def _leave(self) -> None:
        self._line.remove(self)
        self._wake_first()

    def _wake_first(self) -> None:
        for first in self._line[:1]:
            first.changes.wake()
