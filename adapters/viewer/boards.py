"""Todo boards, and the plans on them that await approval."""

from collections import Counter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from eventstore.boards import snapshots
from eventstore.boards.approval import Author
from eventstore.boards.cards import Card, CardStatus, parse_text
from eventstore.boards.decisions import Decision
from eventstore.boards.events import CardChanged, CardRemoved, PlanDecided
from eventstore.boards.fold import BOARD
from eventstore.boards.snapshots import BoardDraft
from eventstore.boards.streams import BoardStream
from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.draft import Draft
from eventstore.errors import InvalidValue, Refused
from eventstore.journal import AsyncJournal
from eventstore.store import Head, HeadQuery

from .filters import PAGE, Query, number
from .questions import Choice, key_of

_CHOICES = ["accept", "reject"]
# A large board keeps its cards out of its head, which then says only that it was saved.
_MAY_HAVE_PLANS = (f'"{CardStatus.AWAITING_APPROVAL}"', '"saved":')
_BOARDS_KEPT = 10_000


class _Plans(NamedTuple):
    """Those of a board at one hash, so that a large board is not read at every look."""

    hash: str
    found: list[dict[str, object]]


async def boards(journal: AsyncJournal, query: Query) -> object:
    return await journal.core.executor.run(_page(journal.core, query.get("after")))


async def _page(core: Core, after: str | None) -> object:
    page, items = await reading.listing(core, BOARD, HeadQuery(limit=PAGE), after), []
    for draft in page:
        await snapshots.fill(core, core.store, draft)
        counts = Counter([card.status for card in draft.state.cards.values()])
        items.append({"id": draft.id, "updated_at": draft.state.updated_at, "counts": counts})
    return {"items": items, "cursor": page.cursor}


async def board(journal: AsyncJournal, query: Query) -> object:
    draft = await _load(journal, query)
    return {"columns": list(CardStatus), "cards": draft.state.listed(), "plans": _plans(draft)}


async def _load(journal: AsyncJournal, query: Query) -> BoardDraft:
    return await journal.core.executor.run(BoardStream(journal.core, query.get("id", "")).load())


async def all_plans(core: Core, enough: int, thread_id: str | None) -> list[dict[str, object]]:
    """Those of one board, or of all until there are more than enough. Old boards are first."""
    if thread_id is not None:
        return _plans(await BoardStream(core, thread_id).load())
    found: list[dict[str, object]] = []
    query = HeadQuery(tenant=core.tenant, kind=BOARD.kind, state_has=_MAY_HAVE_PLANS)
    async for head in reading.scan_heads(core.store, query):
        found[:0] = await _plans_at(core, head)
        if len(found) > enough:
            break
    return found


async def _plans_at(core: Core, head: Head) -> list[dict[str, object]]:
    kept, key = core.known.cache(_Plans, _BOARDS_KEPT), (head.tenant, head.stream)
    if not (plans := kept.get(key)) or plans.hash != head.hash:
        draft = Draft(BOARD, head.tenant, head.stream, head)
        await snapshots.fill(core, core.store, draft)
        kept.put(key, plans := _Plans(head.hash, _plans(draft)))
    return plans.found


def _plans(draft: BoardDraft) -> list[dict[str, object]]:
    return [
        {
            "id": draft.id,
            "subject": card.id,
            "key": _key(draft.id, card),
            "version": draft.version,
            "kind": "plan",
            "title": card.title,
            "asked_at": card.updated_at,
            "card": card,
            "choices": _CHOICES,
        }
        for card in draft.state.cards.values()
        if card.status is CardStatus.AWAITING_APPROVAL
    ]


def _key(board_id: str, card: Card | None) -> str:
    return key_of(board_id, card and replace(card, order=0))


async def decide(journal: AsyncJournal, body: bytes) -> object:
    chosen = msgspec.json.decode(body, type=Choice)
    if chosen.choice not in _CHOICES:
        raise InvalidValue(f"{chosen.choice[:40]!r} is no decision on a plan.")

    def step(decision: Decision) -> None:
        """Under the board's lock, for the host may reword a plan while someone reads it."""
        if _key(chosen.id, decision.board.cards.get(chosen.subject)) != chosen.key:
            raise Refused(f"Card {chosen.subject!r} has changed since it was shown.")
        reason = parse_text("reason", chosen.text)
        decision.decide_plan(chosen.subject, chosen.choice == "accept", reason)

    await journal.core.executor.run(BoardStream(journal.core, chosen.id).change(step, Author()))
    return {}


async def outcome(journal: AsyncJournal, query: Query) -> object:
    """What became of a plan that was shown at a version, or None if it stands as it was."""
    draft, card_id = await _load(journal, query), query.get("subject", "")
    if _key(draft.id, draft.state.cards.get(card_id)) == query.get("key"):
        return None
    for record in await journal.read(draft.stream, number(query, "version") or 0):
        match record.event:
            case PlanDecided(at, by, id, approved, reason) if id == card_id:
                what = "Approved" if approved else "Rejected"
                return {"what": what, "by": by, "at": at, "note": reason}
            case CardChanged(at, by, id) if id == card_id:
                return {"what": "Changed", "by": by, "at": at}
            case CardRemoved(at, by, id) if id == card_id:
                return {"what": "Removed", "by": by, "at": at}
    return {"what": "No longer on the board"}
