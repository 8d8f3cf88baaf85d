"""Finding runs by what no index has: a tool, a budget, a word, or the start of their id."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from .. import cursors
from ..budgets import ledger
from ..budgets.fold import BUDGET
from ..entities import reading
from ..entities.core import Core
from ..errors import InvalidValue
from ..limits import check_count, check_name
from ..records import Listing
from ..store import HeadQuery, RowQuery
from ..values.messages import Reply
from . import events as e
from . import graph_events as g
from .fold import RUN
from .state import Run, view

_RUNS_PER_QUERY = 200
_ESCAPED = re.compile(r'["\\\x00-\x1f]')
_TOOL_FIELDS: dict[type, tuple[str, ...]] = {
    e.ToolCallComplete: ("name",),
    e.ToolStarted: ("name",),  # Middleware may have turned to another tool.
}
_TEXT_FIELDS: dict[type, tuple[str, ...]] = {
    e.RunStarted: ("input",),
    e.Steered: ("text",),
    e.ModelReplied: ("reply",),
    e.ModelIntervened: ("reply",),
    e.ToolReturned: ("result",),
    e.ToolFailed: ("error",),
    e.ToolIntervened: ("value", "arguments"),
    e.Answered: ("answer",),
    e.SignalSent: ("value",),
    e.RunCompleted: ("output",),
    g.NodeFinished: ("update", "value", "several"),
}


class Search:
    """It reads what the application may read, so a masked secret is never found."""

    def __init__(
        self, core: Core, tool: str | None, budget: str | None, text: str | None, id_start: str = ""
    ) -> None:
        if text is not None and not (isinstance(text, str) and text.strip()):
            raise InvalidValue(f"text is what to look for, such as 'teapot', and not {text!r}.")
        self._core = core
        self._tool = tool if tool is None else check_name("tool", tool)
        self._budget = budget if budget is None else check_name("budget", budget)
        self._text = text and _folded(text.strip())
        self._id_start = id_start and check_name("id", id_start)
        self.seen = 0
        """How many runs have been looked at."""

    async def page(
        self,
        query: HeadQuery,
        after: str | None,
        progress: Callable[[int], object] | None = None,
        most: int | None = None,
    ) -> Listing[Run]:
        """Those of the query's runs that match. The page after a full one may be empty.

        The page ends early, with a cursor, once the `most` runs have been looked at.
        """
        limit = query.limit if query.limit is None else check_count("limit", query.limit, least=1)
        found, query = Listing[Run](), replace(query, limit=_RUNS_PER_QUERY)
        if self._id_start:  # The store passes over most others. The hint stops at any escape.
            query = replace(query, state_has=('"id":"' + _ESCAPED.split(self._id_start)[0],))
        while True:
            drafts = await reading.listing(self._core, RUN, query, after)
            for draft in drafts:
                if await self._matches(run := view(draft)):
                    found.append(run)
                self.seen += 1
                if progress:
                    progress(self.seen)
                if len(found) == limit or self.seen == most:
                    if draft.head and (drafts.cursor or draft is not drafts[-1]):
                        found.cursor = cursors.of_listing(draft.head)
                    return found
            if not (after := drafts.cursor):
                if self._budget and not (found or self._core.all_tenants):
                    await self._require_budget(self._budget)
                return found

    async def _require_budget(self, name: str) -> None:
        """A misspelt name must not pass for a budget that no run has spent from."""
        if not (await reading.load(self._core, BUDGET, name)).version:
            raise ledger.not_found(name)

    async def _matches(self, run: Run) -> bool:
        if not run.id.startswith(self._id_start):
            return False
        if self._budget and self._budget not in run.accounts:
            return False
        if self._tool and not await self._has(run, _TOOL_FIELDS, self._tool.__eq__):
            return False
        # Compaction may have left only the output.
        return (
            not self._text
            or self._says(run.result)
            or await self._has(run, _TEXT_FIELDS, self._says)
        )

    async def _has(
        self, run: Run, fields: dict[type, tuple[str, ...]], test: Callable[[object], object]
    ) -> bool:
        tags = tuple(str(kind.__tag__) for kind in fields)  # type: ignore[attr-defined]
        query = RowQuery(tenant=run.tenant, stream=run.stream, types=tags, limit=reading.PAGE)
        while rows := await self._core.store.read(query):
            for record in reading.present(self._core, rows):
                names = fields.get(type(record.event), ())
                if any(test(getattr(record.event, name)) is True for name in names):
                    return True
            if len(rows) < reading.PAGE:
                break
            query = replace(query, after_version=rows[-1].version)
        return False

    def _says(self, value: object) -> bool:
        return any(str(self._text) in _folded(text) for text in _texts(value))


def _texts(value: object) -> Iterator[str]:
    """The text and the numbers in a value, without the names of its fields."""
    match value:
        case str():
            yield value
            if "\\" in value:  # A tool's arguments or result may be JSON, with words in escapes.
                with suppress(ValueError, RecursionError):
                    yield from _texts(msgspec.json.decode(value))
        case int() | float() if not isinstance(value, bool):
            yield str(value)
        case Reply():
            yield from _texts([value.text, *[call.arguments for call in value.tool_calls]])
        case msgspec.Struct():
            yield from _texts(msgspec.structs.astuple(value))
        case dict():
            yield from _texts(list(value.values()))
        case list() | tuple():
            for item in value:
                yield from _texts(item)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
