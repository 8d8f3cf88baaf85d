"""A cache with bounds on its entries and on their total size."""

import math
from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Cache(Generic[K, V]):
    """When it is full, it drops what was put longest ago.

    Any thread may use it. It has no lock, which a forked process could find held, so a race may
    cost an entry.
    """

    def __init__(self, max_entries: int, max_size: float = math.inf) -> None:
        self._max_entries, self._max_size = max_entries, max_size
        self._entries = OrderedDict[K, tuple[V, int]]()
        self._size = 0

    def get(self, key: K) -> V | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: K, value: V, size: int = 0) -> None:
        self.discard(key)
        self._entries[key] = value, size
        self._size += size
        while len(self._entries) > self._max_entries or self._size > self._max_size:
            try:
                _, (_, dropped) = self._entries.popitem(last=False)
                self._size -= dropped
            except KeyError:  # It is empty, so a race has left the count too high.
                self._size = 0

    def discard(self, key: K) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry[1]
