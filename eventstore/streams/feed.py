"""The feed: every committed event once, each stream in order, from any cursor.

On Postgres events can commit out of position order, so a reader's mark never passes the
store's horizon. The whole feed also stops there. A reader of one run tree or thread reads on
past it, so that no other transaction can hold it back. It notes how far it got in each stream or,
when those are too many for a cursor, the gaps that it passed.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Self, TypedDict

from msgspec.structs import replace

from .. import cursors
from ..cursors import FeedPlace
from ..entities import reading
from ..entities.core import Core
from ..errors import InvalidCursor, InvalidValue, UsageError
from ..execution.executor import Work
from ..execution.polling import Unread, subtract
from ..execution.watcher import Subscription
from ..limits import check_count, check_name
from ..records import Page, Record
from ..runs.fold import RUN, TRANSITIONS
from ..store import HeadQuery, Mark, Row, RowQuery, Transaction
from ..values import clock
from . import views

_SEEN_CHARACTERS = 600
"""How much of a cursor the names of streams may take."""

_Read = tuple[Sequence[Row], dict[int, str], FeedPlace]
"""Rows, the cursors of those that need more than their position, and the place after them."""


class Filters(TypedDict, total=False):
    """What `feed`, `follow` and `catch_up` can be narrowed by. All that are given must hold.

    `run_id`, `root_id` and `thread_id` use an index.
    """

    run_id: str | None
    root_id: str | None
    thread_id: str | None
    types: views.Types | None
    """Event classes, or their tags."""
    view: str | None
    """A named set of our own types: text, tools, cost, graph, tasks or errors."""
    since: datetime | None
    """From this time up to but not including `until`. Both need a time zone."""
    until: datetime | None


class Reader:
    """A place in the feed, which moves as pages are read."""

    def __init__(
        self,
        core: Core,
        after: str | None,
        filters: Filters,
        raw: bool = False,
        reveal: bool = False,
    ) -> None:
        if unknown := filters.keys() - Filters.__annotations__.keys():
            known = ", ".join(Filters.__annotations__)
            raise InvalidValue(f"There is no filter {min(unknown)!r}. Choose from {known}.")
        self.core, self.filters = core, filters
        self._raw, self._reveal = raw, reveal
        self._place = cursors.parse_feed(after)
        self._checked = False
        self._query = RowQuery(
            tenant=core.visible,
            run_id=_id("run id", filters.get("run_id")),
            root_id=_id("root id", filters.get("root_id")),
            thread_id=_id("thread id", filters.get("thread_id")),
            types=views.tags(filters.get("types"), filters.get("view")),
            since=clock.bound(filters.get("since")),
            until=clock.bound(filters.get("until")),
        )
        lineage = self._query.run_id or self._query.root_id or self._query.thread_id
        self.reads_ahead = bool(lineage) and not core.all_tenants

    async def page(self, limit: int) -> Page:
        check_count("limit", limit, least=1)
        store = self.core.store
        horizon = await store.horizon()
        await self._check_cursor(store)
        query = replace(await self._rest(), limit=limit)
        read = await self._read_by_stream(query, horizon) or await self._read_by_gap(query, horizon)
        rows, cursors_ahead, place = read
        records = reading.present(self.core, rows, self._raw, self._reveal)
        for index, cursor in cursors_ahead.items():
            records[index] = replace(records[index], _cursor=cursor)
        self._place = place if len(rows) == limit else _settle(place, horizon)
        return Page(records, self._place.cursor)

    def subscribe(self) -> Subscription:
        """Hear of the commits that may bring records."""
        for field in ("run_id", "root_id", "thread_id"):
            if value := getattr(self._query, field):
                return self.core.subscribe(**{field: value})
        return self.core.subscribe(everything=True)

    async def held_at(self) -> int | None:
        """After a short page: the position that the horizon must pass, if records lie beyond it."""
        beyond = await self.core.store.read(replace(await self._rest(), limit=1))
        return self._place.mark.position if beyond else None

    async def _read_by_stream(self, query: RowQuery, horizon: Mark) -> _Read | None:
        """One query, which is all that it takes unless the cursor would name too many streams."""
        place, cursors_ahead = self._place, {}
        if len(place.unread) > 1:
            return None
        upto = None if self.reads_ahead else horizon.position
        rows = await self.core.store.read(replace(query, upto=upto))
        if rows and rows[-1].position <= horizon.position and place == FeedPlace.at(place.mark):
            return rows, {}, FeedPlace.at(Mark(rows[-1].position, rows[-1].hash))
        for index, row in enumerate(rows):
            if row.position <= horizon.position:
                place = _settle(place, Mark(row.position, row.hash))
            else:
                place = replace(place, seen=place.seen | {row.stream: row.position})
                if sum(map(len, place.seen)) > _SEEN_CHARACTERS:
                    return None
            cursors_ahead[index] = place.cursor
        return rows, cursors_ahead, place

    async def _read_by_gap(self, query: RowQuery, horizon: Mark) -> _Read:
        """Learn which spans have no gap, from the keys of all rows, and read those alone."""
        store, place, limit = self.core.store, self._place, query.limit or 0
        rows: list[Row] = []
        cursors_ahead, is_complete = {}, False
        while not is_complete:
            ahead = Unread(place.unread, 0).without([], horizon.position)
            found, is_complete = await ahead.read(store)
            for after, upto in subtract(place.unread, ahead.without(found, None).spans):
                span = replace(query, after=after, upto=upto, limit=limit - len(rows))
                for row in await store.read(span):
                    place = _pass(place, after, row.position)
                    if row.position <= horizon.position:
                        place = _settle(place, Mark(row.position, row.hash))
                    cursors_ahead[len(rows)] = place.cursor
                    rows.append(row)
                if len(rows) == limit:
                    return rows, cursors_ahead, place
                place = _pass(place, after, upto)
        return rows, cursors_ahead, place

    async def _rest(self) -> RowQuery:
        """The query for all that has not been read."""
        query = self._query
        if self.reads_ahead and query.run_id and not query.root_id:
            # Stores index events by their root. A run that has not begun has no events yet.
            root_id = (await reading.load(self.core, RUN, query.run_id)).state.root_id
            if root_id:
                self._query = replace(query, root_id=root_id)
            query = replace(query, root_id=root_id or query.run_id)
        return replace(query, after=self._place.unread[0][0], seen=self._place.seen or None)

    async def _check_cursor(self, store: Transaction) -> None:
        position = self._place.mark.position
        if position and not self._checked:
            rows = await store.read(RowQuery(after=position - 1, upto=position))
            if not (rows and rows[0].hash.startswith(self._place.mark.hash)):
                raise InvalidCursor(
                    "The cursor's event is not in this database: it comes from another one, or "
                    "this one was restored from an older backup. Start again with after=None."
                )
        self._checked = True


class Follower:
    """Catches up, then waits for more. It holds one page, and nothing that a writer needs."""

    def __init__(self, reader: Reader, until_done: bool = False) -> None:
        if reader.core.executor.is_joined:
            raise UsageError("`follow` would keep your transaction open. Call it outside `within`.")
        self._reader = reader
        self._run_id, self._root_id = reader.filters.get("run_id"), reader.filters.get("root_id")
        if until_done and (reader.core.all_tenants or not (self._run_id or self._root_id)):
            raise InvalidValue("until_done needs a run_id or a root_id, and a single tenant.")
        self._until_done = until_done
        self._caught_up = self._ended = self._is_ending = False
        self._changes = reader.subscribe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._changes.__exit__()

    def end(self) -> None:
        """End once all that is committed by now has been given. Any thread may call this."""
        self._is_ending = True
        self._changes.wake()

    def next(self) -> Work[list[Record]]:
        """In a journal's logic: wait for the next records. There are none only at the end."""
        return self._next(lambda work: work, self._changes.wait)

    def next_on_loop(self) -> Work[list[Record]]:
        """As `next`, for code on an event loop. Only its reads go to a thread."""
        return self._next(self._reader.core.executor.run, self._changes.wait_on_loop)

    async def _next(
        self, run: Callable[[Work[Any]], Work[Any]], wait: Callable[..., Work[bool]]
    ) -> list[Record]:
        reader = self._reader
        while not self._ended:
            if self._caught_up and not self._is_ending:
                if self._until_done and await run(self._is_done()):
                    self._is_ending = True
                else:
                    await wait(past=None if reader.reads_ahead else await run(reader.held_at()))
            is_last = self._is_ending  # Noted before the read, which then has all that was written.
            records: list[Record] = (await run(reader.page(reading.PAGE))).records
            self._caught_up = len(records) < reading.PAGE
            self._ended = is_last and self._caught_up
            if records:
                return records
        return []

    async def _is_done(self) -> bool:
        core = self._reader.core
        run = await reading.load(core, RUN, self._run_id or self._root_id or "")
        if not run.version or run.state.active:
            return False
        tree = HeadQuery(
            tenant=core.tenant,
            kind=RUN.kind,
            root_id=self._root_id,
            statuses=TRANSITIONS.select(active=True),
            limit=1,
        )
        return bool(self._run_id) or not await core.store.find(tree)


def _pass(place: FeedPlace, after: int, upto: int) -> FeedPlace:
    return replace(place, unread=subtract(place.unread, [(after, upto)]))


def _settle(place: FeedPlace, mark: Mark) -> FeedPlace:
    """Move the mark on, once all that lies before it is settled and has been read."""
    if mark.position <= place.mark.position:
        return place
    seen = {stream: at for stream, at in place.seen.items() if at > mark.position}
    return FeedPlace(mark, subtract(place.unread, [(0, mark.position)]), seen)


def _id(what: str, id: str | None) -> str | None:
    return None if id is None else check_name(what, id)
