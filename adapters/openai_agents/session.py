"""The Agents SDK's session, as a shelf of its items."""

import copy
from typing import Any

from agents.items import TResponseInputItem
from agents.memory import SessionSettings, resolve_session_limit

from eventstore.journal import AnyJournal, core_of
from eventstore.limits import check_name
from eventstore.shelves import ItemPopped, ShelfCleared
from eventstore.values.codec import to_plain

from ..frameworks.bridge import Bridge
from ..frameworks.shelf_store import Change, Shelves
from ..frameworks.subjects import of_calling_run


class JournalSession:
    """The SDK's `Session`. Its id is the journal's thread id.

    `subject` says whose data it holds, for `journal.erase(subject=...)`.
    """

    def __init__(
        self,
        session_id: str,
        journal: AnyJournal,
        session_settings: SessionSettings | None = None,
        *,
        subject: str | None = None,
    ) -> None:
        self.session_id = check_name("session id", session_id)
        self.session_settings = session_settings
        self._subjects = [] if subject is None else [check_name("subject", subject)]
        self._shelves = Shelves[list[Any]](core_of(journal), "openai-agents", list)
        self._bridge = Bridge(journal.core.executor)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The session's items, oldest first. With `limit`, only the latest."""
        limit = resolve_session_limit(limit, self.session_settings)

        def latest(items: list[Any]) -> list[Any]:
            first = 0 if limit is None or limit < 0 else max(0, len(items) - limit)
            return copy.deepcopy(items[first:])

        return await self._bridge.acall(self._shelves.look(self.session_id, latest))

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Append items to the session, in one commit."""
        subjects = [*self._subjects, *of_calling_run()]
        change = Change(items=to_plain(items), subjects=subjects if items else ())
        await self._bridge.whole(self._shelves.add(self.session_id, lambda _: change))

    async def pop_item(self) -> TResponseInputItem | None:
        """Remove and return the latest item, or None if there is none."""
        last: list[TResponseInputItem] = []

        def pop(items: list[Any]) -> Change:
            last[:] = copy.deepcopy(items[-1:])
            return Change([ItemPopped()] if last else [])

        await self._bridge.whole(self._shelves.change(self.session_id, pop))
        return last[0] if last else None

    async def clear_session(self) -> None:
        """The items stay in the journal's history. `journal.erase` removes them for good."""

        def clear(items: list[Any]) -> Change:
            return Change([ShelfCleared()] if items else [])

        await self._bridge.whole(self._shelves.change(self.session_id, clear))
