"""Lists that repeat most of an earlier list, as the requests of a conversation do.

An event has only its new items, and a `ListSpan` for each stretch that an earlier list has too.
That one may be of an earlier run of the thread. No item is looked for more than `REACH` runs back:
it is stored anew instead, so that neither a writer nor a reader goes through a whole long thread.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..entities import reading
from ..entities.core import Core
from ..errors import ContentDropped
from ..values import clock
from ..values.codec import dumps
from . import events as e
from .fold import RUN
from .state import Run, view

REACH = 32

Listed = e.MessagesSent | e.ValuesKept
Address = tuple[str, str]
"""The ids of a run and of one of its calls."""
_GONE: Any = object()


class Lists(dict[Address, list[Any]]):
    """The whole list of each event that was added, with a gap for each item that none has."""

    def add(self, run_id: str, event: Listed) -> None:
        """Add an event after those that it refers to."""
        items: list[Any] = []
        new = list(event.new)[::-1]
        for span in event.spans:
            items += [new.pop() for _ in range(span.at - len(items))]
            source = self.get((span.run_id, span.call_id))
            items += (
                source[span.start : span.start + span.count] if source else [_GONE] * span.count
            )
        self[run_id, event.call_id] = items + new[::-1]


class _Place(NamedTuple):
    address: Address
    keys: Sequence[bytes]
    position: int


class Index:
    """Where each item was last stored."""

    def __init__(self) -> None:
        self._places: dict[bytes, _Place] = {}

    def add(self, address: Address, keys: Sequence[bytes]) -> None:
        """Call it once the list is stored."""
        for position in reversed(range(len(keys))):
            self._places[keys[position]] = _Place(address, keys, position)

    def spans(
        self, keys: Sequence[bytes], run_id: str, news: int
    ) -> tuple[list[int], list[e.ListSpan]]:
        """The positions of the new items, and spans for the others.

        An item from `news` on counts as new, unless this run had it after the same item before.
        """
        new: list[int] = []
        spans: list[e.ListSpan] = []
        at = 0
        while at < len(keys):
            place, count = self._places.get(keys[at]), 0
            if place and (at < news or at == place.position == 0):
                end = len(keys) if place.address[0] == run_id else news
                most = min(end - at, len(place.keys) - place.position)
                while count < most and keys[at + count] == place.keys[place.position + count]:
                    count += 1
            if place and count:
                spans.append(e.ListSpan(at, count, *place.address, place.position))
            else:
                new.append(at)
            at += count or 1
        return new, spans


def keys_of(items: Iterable[Any]) -> list[bytes]:
    """What an `Index` knows items by."""
    return [b"" if one is _GONE else dumps(one) for one in items]


async def gather(
    core: Core,
    run: Run,
    events: Sequence[e.RunEvent],
    kind: type[Listed],
    read: Callable[[Run], Awaitable[Sequence[e.RunEvent]]],
) -> dict[str, list[Any]]:
    """By call, the whole lists of a run's events of one kind. `read` reads an earlier run."""
    own = [one for one in events if isinstance(one, kind)]
    runs, tried = [(run, own)], {run.id}
    error = f"Run {run.id!r} repeats messages of a run that is not in this database or bundle."
    for _ in range(REACH + 1):
        lists = Lists()
        for one, listed in sorted(runs, key=lambda pair: clock.bound(pair[0].started_at) or 0):
            for event in listed:
                lists.add(one.id, event)
        found = {event.call_id: lists[run.id, event.call_id] for event in own}
        if not any(item is _GONE for items in found.values() for item in items):
            return found
        named = {span.run_id for _, listed in runs for event in listed for span in event.spans}
        for id in named - tried:
            tried.add(id)
            if (draft := await reading.load(core, RUN, id)).version:
                try:
                    earlier = await read(view(draft))
                except ContentDropped as dropped:  # It may have nothing that is needed.
                    error = str(dropped)
                else:
                    runs.append((draft.state, [one for one in earlier if isinstance(one, kind)]))
    raise ContentDropped(error)
