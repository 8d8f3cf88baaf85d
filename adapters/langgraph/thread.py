"""A thread's checkpoints as items on a shelf, where each value is stored once.

There are four kinds of item, and they refer to each other by their places on the shelf:
a value; a list, as the start of an earlier list and some more values; a checkpoint; a write.
"""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from typing import Any

from langgraph.checkpoint.base import writes_sort_key
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from .trees import Packed, named, to_packed, to_tree, unnamed

Stored = Packed | list[Packed]
"""A channel's value: whole, or element by element."""
Key = tuple[str, str]
"""A checkpoint's namespace and id."""

_RESOLVED_LISTS = 32  # How many lists to cache. The next step's lists extend them.


# A long thread has thousands of these three, which the garbage collector need not look through.


class Saved(Struct, frozen=True, gc=False):
    key: Key
    parent_id: str | None
    body: str
    """The checkpoint without its channels' values. As one text, it is quicker to scan."""
    metadata: Any
    channels: dict[str, int]


class TaskWrite(Struct, frozen=True, gc=False):
    task_id: str
    number: int
    task_path: str
    channel: str
    place: int


class _List(Struct, frozen=True, gc=False):
    """The first `kept` elements of the list at `base`, and then `more`."""

    base: int | None
    kept: int
    more: list[int]


class SavedThread:
    def __init__(self) -> None:
        self.length = 0
        self.checkpoints: dict[Key, Saved] = {}
        self.latest: dict[str, str] = {}
        self.written: dict[Key, dict[tuple[str, int], TaskWrite]] = {}
        self.places: dict[str, dict[Packed, int]] = {}
        """For each channel, where its values are."""
        self.twins: dict[Packed, Any] = {}
        """Private unpacked copies of messages, to detect a node's in-place change to one."""
        self._values: dict[int, Packed] = {}
        self._lists: dict[int, _List] = {}
        self._resolved: dict[int | None, list[int]] = {}

    def append(self, item: dict[str, Any]) -> None:
        place, self.length = self.length, self.length + 1
        if "list" in item:
            self._lists[place] = _List(*item["list"])
        elif "write" in item:
            one = TaskWrite(*item["write"])
            self.written.setdefault(tuple(item["of"]), {})[one.task_id, one.number] = one
        elif "value" in item:
            channel, tree = unnamed(item)
            self._values[place] = packed = to_packed(tree)
            self.places.setdefault(channel, {})[packed] = place
        else:
            namespace, id = key = tuple(item["checkpoint"])
            self.checkpoints[key] = Saved(
                key, item["parent_id"], item["body"], item["metadata"], item["channels"]
            )
            self.latest[namespace] = max(id, self.latest.get(namespace, id))

    def find(self, namespace: str, id: str | None) -> Saved | None:
        return self.checkpoints.get((namespace, id or self.latest.get(namespace, "")))

    def ancestors(self, saved: Saved) -> Iterator[Saved]:
        namespace, seen = saved.key[0], {saved.key}
        while parent := self.checkpoints.get((namespace, saved.parent_id or "")):
            if parent.key in seen:
                return
            seen.add(parent.key)
            yield (saved := parent)

    def writes(self, key: Key) -> list[TaskWrite]:
        found = self.written.get(key, {}).values()
        return sorted(found, key=lambda w: writes_sort_key(w.task_path, w.task_id, w.number))

    def value(self, place: int) -> Stored:
        return self._values.get(place) or [self._values[one] for one in self.elements(place)]

    def elements(self, place: int | None) -> list[int]:
        """The places of a list's elements, or nothing if there is no list at that place."""
        links, at, resolved = [], place, dict(self._resolved)  # Another thread may be using it.
        while at is not None and at not in resolved and (link := self._lists.get(at)):
            links.append(link)
            at = link.base
        elements = list(resolved.pop(at, ()))
        for link in reversed(links):
            elements[link.kept :] = link.more
        self._resolved = (resolved if len(resolved) < _RESOLVED_LISTS else {}) | {place: elements}
        return elements


class Additions:
    """The items to add to a thread, which stays as it is until they are committed."""

    def __init__(self, thread: SavedThread) -> None:
        self.items: list[dict[str, Any]] = []
        self.size = 0
        """About how many bytes the new values and checkpoints have."""
        self._thread = thread
        self._places: dict[tuple[str, Packed], int] = {}
        self._lists: dict[int | None, list[int]] = {}

    def value(self, channel: str, value: Stored, base: int | None = None) -> int:
        """Its place. `base` is that of an earlier value, with which a list may begin."""
        known = self._thread.places.get(channel, {})
        if not isinstance(value, list):
            return known[value] if value in known else self._new(channel, value)
        places = [known[one] if one in known else self._new(channel, one) for one in value]
        before = self._lists.get(base) or self._thread.elements(base)
        kept = len(before)
        if places[:kept] != before:
            pairs = enumerate(zip(places, before, strict=False))
            kept = next((at for at, (ours, theirs) in pairs if ours != theirs), len(places))
        place = self._add({"list": [base if kept else None, kept, places[kept:]]})
        self._lists.pop(base, None)  # The next list goes on from this one.
        self._lists[place] = places
        return place

    def checkpoint(self, saved: Saved) -> None:
        fields, self.size = asdict(saved), self.size + len(saved.body)
        self._add({"checkpoint": list(fields.pop("key")), **fields})

    def write(self, key: Key, one: TaskWrite) -> None:
        self._add({"write": list(astuple(one)), "of": list(key)})

    def copy(self, source: SavedThread, keys: Collection[Key]) -> None:
        """Some checkpoints of a thread, with their writes and all that they refer to."""
        moved: dict[int, int] = {}
        last: dict[tuple[str, str], int] = {}
        for key in sorted(keys):
            if saved := source.checkpoints.get(key):
                for channel, place in saved.channels.items():
                    if place not in moved:
                        base = last.get((key[0], channel))
                        moved[place] = self.value(channel, source.value(place), base)
                    last[key[0], channel] = moved[place]
                channels = {channel: moved[place] for channel, place in saved.channels.items()}
                self.checkpoint(replace(saved, channels=channels))
            for one in source.writes(key):
                place = self.value(one.channel, source.value(one.place))
                self.write(key, replace(one, place=place))

    def _new(self, channel: str, packed: Packed) -> int:
        if (channel, packed) not in self._places:
            self.size += len(packed[1])
            self._places[channel, packed] = self._add(named(channel, to_tree(packed)))
        return self._places[channel, packed]

    def _add(self, item: dict[str, Any]) -> int:
        self.items.append(item)
        return self._thread.length + len(self.items) - 1


def back_to_values(
    thread: SavedThread,
    saved: Saved,
    channels: Iterable[str],
    held: Callable[[Saved], Container[str]],
) -> Mapping[str, list[Saved]]:
    """For each delta channel, the ancestors as far back as the first that holds its value."""
    paths: dict[str, list[Saved]] = {channel: [] for channel in channels}
    for channel, path in paths.items():
        for ancestor in thread.ancestors(saved):
            path.append(ancestor)
            if channel in held(ancestor):
                break
    return paths
