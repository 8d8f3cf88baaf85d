"""What readers get: a stored row with its decoded event."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import astuple

from . import cursors, events
from .events import Dropped, Event
from .store import Mark, Row
from .values import clock

T = TypeVar("T")
U = TypeVar("U")

_DROPPED = Dropped()


class Record(Row, frozen=True, gc=False):
    """An event with its envelope.

    `event` is your class. It is a `RawEvent` if the program has no class for the tag, and `Dropped`
    if the payload was compacted or erased. Versions count from 1, with no gaps. `time` is by the
    writer's clock, and nothing is ordered by it. `type` and `schema_version` are the tag and the
    version of the class that wrote it. The four ids of lineage are set on the events of runs, tasks
    and boards.
    """

    event: Event
    _cursor: str | None = None

    @property
    def time(self) -> datetime:
        """When the event was written, in UTC."""
        return clock.to_time(self.micros)

    @property
    def cursor(self) -> str:
        """Pass it as `after`, with the same filters, to go on from here."""
        return self._cursor or cursors.of_feed(Mark(self.position, self.hash))

    def __eq__(self, other: object) -> bool:
        """Cursors are not compared: the same record has different ones in different feeds."""
        return isinstance(other, Record) and astuple(self)[:-1] == astuple(other)[:-1]

    def __repr__(self) -> str:
        return f"Record({self.stream!r}, version={self.version}, event={self.event!r})"


class Page(msgspec.Struct, frozen=True):
    """A stretch of the feed. `cursor` is where the next one starts, even if this one is empty."""

    records: list[Record]
    cursor: str


class Listing(list[T], Generic[T]):
    """One page of a listing, newest first."""

    cursor: str | None = None
    """Pass it as `after` for the next page. It is None on the last."""

    def map(self, convert: Callable[[T], U]) -> "Listing[U]":
        """The same page, with each item converted."""
        page = Listing(map(convert, self))
        page.cursor = self.cursor
        return page


def to_records(
    rows: Sequence[Row], raw: bool = False, reveal: Callable[[Row], str | None] | None = None
) -> list[Record]:
    records: list[Record] = []
    tag, version = None, None
    for row in rows:
        if row.type != tag or row.schema_version != version:
            tag, version = row.type, row.schema_version
            decode = events.decoder(tag, version, raw)
        data = reveal(row) if reveal else row.data
        try:
            event = _DROPPED if data is None else decode(data)
        except Exception as error:
            what = f"Event {row.version} of {row.stream!r}"
            raise events.unreadable(tag, version, error, what) from error
        records.append(Record(*astuple(row), event))  # type: ignore[call-arg]
    return records
