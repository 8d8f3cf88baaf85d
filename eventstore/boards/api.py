"""`journal.board(thread_id)`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar, Unpack

from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core
from ..entities.operations import Api, Mode, operation
from ..errors import InvalidValue, UsageError
from ..records import Record
from ..values.clock import Duration
from . import claims, files, markdown
from .approval import Approval, Author, Role
from .cards import Card, CardFields, CardStatus, parse_fields, parse_id, parse_status, parse_text
from .claims import CLAIMABLE, STALE_AFTER, TIME_LIMIT, CardClaim, ClaimRecord, ClaimRequest
from .decisions import Decision
from .events import ClaimOutcome
from .fold import BoardSaved
from .snapshots import BoardDraft
from .streams import BoardStream

T = TypeVar("T")

_HOST = Author()
_FILE = Author(Role.FILE)


class InRun(Protocol):
    """A Run, or a ToolContext."""

    @property
    def thread_id(self) -> str | None: ...
    @property
    def root_id(self) -> str: ...


class Board(Api[Mode]):
    """The host's side of a board. A model's side is the `todo` tool, which may do less.

    A change that is not allowed raises `Refused`, names the card's status and what it allows, and
    writes nothing. In JSON a card's fields are in camel case, such as `assignedAgent`. A status has
    a marker in Markdown, and may be given by an alias, in any letter case:

    - `todo`, `[ ]`: pending.
    - `awaiting_approval`, `[?]`: awaiting-approval.
    - `ready`, `[ ]`: approved.
    - `in_progress`, `[~]`: in-progress, inprogress, started.
    - `blocked`, `[!]`.
    - `done`, `[x]`: completed, complete.
    - `rejected`, `[-]`: denied.

    At most one card is in progress, across processes too. In Markdown each text is put on one line,
    and HTML and links are escaped.

    Reads and exports show placeholders for credentials unless given `reveal=True`. The tool's
    result and a claimed card hold the originals. A field that holds a placeholder can be passed
    back as it is, but is refused if it is changed, or comes from a file. So read with `reveal=True`
    to edit such a field, and export with it to move the board.

    A board holds 5,000 cards and 32 MB, and a card 1 MB. A change costs about the same at any size:
    from 16 KB on, the stream has a `board.saved` snapshot now and then, which comes to about 1 KB
    for each change and which `history` leaves out. Revealing a board that holds a secret reads its
    history.
    """

    def __init__(
        self, core: Core, mode: type[Mode], thread_id: str | None, root_id: str | None = None
    ) -> None:
        Api.__init__(self, core, mode)
        self.thread_id = thread_id
        self._stream = BoardStream(core, thread_id, root_id)
        self.stream = self._stream.name

    @staticmethod
    def of(journal: Api[Mode], run: InRun) -> "Board[Mode]":
        """The board that a run's `todo` tool uses: its thread's, or its tree's scratch board."""
        return Board(journal.core, journal._mode, run.thread_id, run.root_id)

    @operation
    async def cards(self, *, at: int | None = None, reveal: bool = False) -> list[Card]:
        """The cards in order, now or at a version of the board's history."""
        return (await self._stream.state(at, reveal)).listed()

    @operation
    async def get(self, card_id: str, *, at: int | None = None, reveal: bool = False) -> Card:
        """One card, now or at a version of the board's history."""
        return (await self._stream.state(at, reveal)).placed(card_id)

    @operation
    async def markdown(self, *, at: int | None = None, reveal: bool = False) -> str:
        """The board as a Markdown task list."""
        return markdown.render((await self._stream.state(at, reveal)).cards.values())

    @operation
    async def history(self, *, after: int = 0, reveal: bool = False) -> list[Record]:
        """The records of the board's changes, after a version. Snapshots are left out."""
        records = await reading.read(self.core, self.stream, after, reveal=reveal)
        return [record for record in records if not isinstance(record.event, BoardSaved)]

    @operation
    async def add(
        self,
        title: str,
        *,
        id: str | None = None,
        approval: Approval = None,
        **fields: Unpack[CardFields],
    ) -> Card:
        """Add a card at the end. `approval` gives the mode of one that names none.

        It is "required", "not_required", or a hook that takes the card and gives one. With no
        `approval`, a new card needs none unless it asks for it. The host can approve by setting
        `ready` too, and the statuses that it gives to `replace` and `import_` stand.
        """
        given = parse_fields({"title": title, **fields})
        id = None if id is None else parse_id(id)
        return await self._card(lambda it: it.add(id, given), Author(Role.HOST, approval))

    @operation
    async def edit(
        self, card_id: str, *, title: str | None = None, **fields: Unpack[CardFields]
    ) -> Card:
        """A field that is left out stays, an empty string clears, and a list is replaced whole."""
        given = parse_fields(fields if title is None else {"title": title, **fields})
        return await self._card(lambda it: it.edit(card_id, given))

    @operation
    async def update_status(self, card_id: str, status: str) -> Card:
        """Move a card to another status."""
        given = parse_fields({"status": status})
        return await self._card(lambda it: it.edit(card_id, given))

    @operation
    async def remove(self, card_id: str) -> None:
        """Take a card off the board. The history keeps it."""
        await self._stream.change(lambda it: it.remove(card_id), _HOST)

    @operation
    async def replace(self, cards: Sequence[Card | Mapping[str, Any]]) -> list[Card]:
        """Make the board hold just these, Cards or their JSON, with the statuses that they have."""
        entries = files.read_cards(cards)
        _, draft = await self._stream.change(lambda it: it.replace(entries), _FILE)
        return draft.state.listed()

    @operation
    async def clear(self) -> None:
        """Take every card off the board. The history keeps them."""
        await self._stream.change(lambda it: it.replace([]), _HOST)

    @operation
    async def decide_plan(self, card_id: str, approve: bool, *, reason: str | None = None) -> Card:
        """Move an awaiting card to ready or rejected. The reason is added to its notes."""
        if not isinstance(approve, bool):  # The text "no" is true.
            raise InvalidValue(f"approve must be True or False, not {approve!r}.")
        why = parse_text("reason", reason)
        return await self._card(lambda it: it.decide_plan(card_id, approve, why))

    @operation
    async def revise_plan(self, reason: str | None = None) -> list[Card]:
        """Reject every awaiting card, and return those."""
        why = parse_text("reason", reason)
        return await self._cards(lambda it: it.revise_plan(why))

    @operation
    async def claim(
        self,
        card_id: str,
        expected: str | Iterable[str] = CLAIMABLE,
        target: str = CardStatus.IN_PROGRESS,
        *,
        worker: str,
        stale_after: Duration = STALE_AFTER,
        time_limit: Duration = TIME_LIMIT,
    ) -> CardClaim:
        """Move the card to `target` if its status is an expected one, or raise Refused.

        It opens a claim in the same commit. Besides `complete`, `fail` and `release`, a claim ends
        in two ways:

        - After `stale_after` with no heartbeat, or `time_limit` in all, it is `reclaimed` by the
          next `claim`, `claim_next` or `reclaim`. The card goes back to `todo`, and the third time
          to `blocked` with the reason. Both times go by the database's clock.
        - If someone else moves or removes the card, it is `revoked`.

        If the card was made `done` or `blocked` meanwhile, as by the worker's own agent, it stays
        so, and the worker can still end the claim with its evidence. A heartbeat adds no event.
        """
        statuses = list(map(parse_status, [expected] if isinstance(expected, str) else expected))
        goal, request = parse_status(target), ClaimRequest(worker, stale_after, time_limit)
        id, draft = await self._stream.change(
            lambda it: claims.claim(it, card_id, statuses, goal, request), _HOST
        )
        return await self._claimed(draft, id, worker)

    @operation
    async def claim_next(
        self, *, worker: str, stale_after: Duration = STALE_AFTER, time_limit: Duration = TIME_LIMIT
    ) -> CardClaim | None:
        """Claim the most urgent card that may start. None if none may, or one is in progress.

        It takes the `todo` or `ready` card with the highest `sourceMetadata.urgency`, then the
        earliest. A card that lacks its approval is moved to `awaiting_approval` and passed over.
        """
        request = ClaimRequest(worker, stale_after, time_limit)
        id, draft = await self._stream.change(lambda it: claims.claim_next(it, request), _HOST)
        return None if id is None else await self._claimed(draft, id, worker)

    @operation
    async def heartbeat(self, claim: CardClaim) -> None:
        """Keep a claim from going stale. ClaimLost, or any Refused, tells the worker to stop."""
        self._check_ours(claim)
        await self._stream.change(lambda it: claims.heartbeat(it, claim), _HOST)

    @operation
    async def complete(self, claim: CardClaim, *, evidence: Sequence[str] = ()) -> Card:
        """End the claim, and make the card done. The evidence is added to the card's."""
        return await self._end(claim, ClaimOutcome.COMPLETED, None, evidence)

    @operation
    async def fail(self, claim: CardClaim, reason: str, *, evidence: Sequence[str] = ()) -> Card:
        """End the claim, and make the card blocked for this reason."""
        return await self._end(claim, ClaimOutcome.FAILED, reason, evidence)

    @operation
    async def release(self, claim: CardClaim, reason: str | None = None) -> Card:
        """End the claim, and return the card to todo."""
        return await self._end(claim, ClaimOutcome.RELEASED, reason, ())

    @operation
    async def reclaim(self) -> list[Card]:
        """End stale claims, as every claim does first, and return the cards that this moved."""
        return await self._cards(claims.reclaim)

    @operation
    async def claims(
        self, card_id: str | None = None, *, reveal: bool = False
    ) -> list[ClaimRecord]:
        """The record of every claim on the board, or on one card, oldest first."""
        draft = await self._stream.load()
        history = await reading.read(self.core, draft.stream, upto=draft.version, reveal=reveal)
        found = claims.records([record.event for record in history])
        if (lease := draft.state.lease) and draft.due:
            beat = lease.heartbeat_before(draft.due)
            found[lease.number] = replace(found[lease.number], heartbeat_at=beat)
        return [one for one in found.values() if card_id in (None, one.card_id)]

    @operation
    async def export(
        self, *, times: files.Times = "rfc3339", at: int | None = None, reveal: bool = False
    ) -> dict[str, Any]:
        """`{threadId, cards, updatedAt}`, ready for `json.dump`.

        For TinyAgents, pass `times="epoch_ms"`. Claims are not in the file.
        """
        board = await self._stream.state(at, reveal)
        return {
            "threadId": self.thread_id,
            "cards": [files.write_card(card, times) for card in board.listed()],
            "updatedAt": files.write_time(board.updated_at, times),
        }

    @operation
    async def import_(self, source: files.Source, *, replace: bool = False) -> list[Card]:
        """Load an export, as JSON text or parsed. A board with other cards needs `replace`.

        It keeps ids and times, which may be in RFC 3339 or epoch milliseconds. A bad file is
        refused whole, with the card and the cause. An unknown field is an error.
        """
        file = files.read_file(source)
        _, draft = await self._stream.change(
            lambda it: it.load(file.entries, file.updated_at, replace), _FILE
        )
        return draft.state.listed()

    async def _card(self, step: Callable[[Decision], str], author: Author = _HOST) -> Card:
        id, draft = await self._stream.change(step, author)
        return draft.state.placed(id)

    async def _cards(self, step: Callable[[Decision], list[str]]) -> list[Card]:
        ids, draft = await self._stream.change(step, _HOST)
        wanted = set(ids)
        return [card for card in draft.state.listed() if card.id in wanted]

    async def _claimed(self, draft: BoardDraft, card_id: str, worker: str) -> CardClaim:
        card = (await reading.reveal(self.core, draft)).placed(card_id)
        return CardClaim(card, worker, draft.state.last_claim, draft.stream, draft.tenant)

    async def _end(
        self, claim: CardClaim, outcome: ClaimOutcome, reason: str | None, evidence: Sequence[str]
    ) -> Card:
        self._check_ours(claim)
        why = parse_text("reason", reason)
        found = parse_fields({"evidence": evidence})["evidence"]
        return await self._card(lambda it: claims.end(it, claim, outcome, why, found))

    def _check_ours(self, claim: CardClaim) -> None:
        ours = (self.core.tenant, self.stream)
        if not isinstance(claim, CardClaim) or (claim.tenant, claim.stream) != ours:
            raise UsageError("Pass a claim that this board's `claim` or `claim_next` returned.")
