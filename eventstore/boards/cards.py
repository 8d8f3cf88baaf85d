"""A card, and the one place where the fields that callers give it are cleaned and checked."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, TypedDict

import msgspec
from msgspec import UNSET, UnsetType

from ..errors import InvalidValue
from ..limits import check_name
from ..scanner.scanning import masked
from ..values.codec import Value

MAX_CARDS = 5_000
CARD_BYTES = 2**20

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)")


class CardStatus(StrEnum):
    """The columns of a board. At most one card is in progress."""

    TODO = "todo"
    AWAITING_APPROVAL = "awaiting_approval"
    READY = "ready"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    DONE = "done"
    REJECTED = "rejected"


class ApprovalMode(StrEnum):
    REQUIRED = "required"
    NOT_REQUIRED = "not_required"


class Card(Value, frozen=True, gc=False, rename="camel"):
    """One piece of work. A field that is not set is None, or an empty tuple."""

    id: str
    title: str = ""
    status: CardStatus = CardStatus.TODO
    objective: str | None = None
    plan: tuple[str, ...] = ()
    assigned_agent: str | None = None
    allowed_tools: tuple[str, ...] = ()
    approval_mode: ApprovalMode | None = None
    acceptance_criteria: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    notes: str | None = None
    blocker: str | None = None
    session_thread_id: str | None = None
    source_metadata: Any = None
    """Any JSON. Its `urgency` orders the cards that `claim_next` takes."""
    order: int = 0
    """Its place on the board, from 0. It is set when the card is read."""
    updated_at: datetime | None = None
    # These two are the board's own record. No caller sets them, and no file holds them.
    approved: bool = False
    """The host has approved the plan as it now reads."""
    reclaims: int = 0

    @property
    def urgency(self) -> float:
        """The number in `sourceMetadata.urgency`, even if it is written as text, or else 0."""
        metadata = self.source_metadata
        urgency = metadata.get("urgency") if isinstance(metadata, dict) else None
        if isinstance(urgency, str) and _NUMBER.fullmatch(urgency.strip()):
            return float(urgency)
        return urgency if isinstance(urgency, int | float) else 0


class Changes(Value, frozen=True):
    """The fields that one command gave new values. An event holds no others."""

    title: str | UnsetType = UNSET
    status: CardStatus | UnsetType = UNSET
    objective: str | UnsetType | None = UNSET
    plan: tuple[str, ...] | UnsetType = UNSET
    assigned_agent: str | UnsetType | None = UNSET
    allowed_tools: tuple[str, ...] | UnsetType = UNSET
    approval_mode: ApprovalMode | UnsetType | None = UNSET
    acceptance_criteria: tuple[str, ...] | UnsetType = UNSET
    evidence: tuple[str, ...] | UnsetType = UNSET
    notes: str | UnsetType | None = UNSET
    blocker: str | UnsetType | None = UNSET
    session_thread_id: str | UnsetType | None = UNSET
    source_metadata: Any = UNSET
    updated_at: datetime | UnsetType = UNSET
    approved: bool | UnsetType = UNSET

    def given(self) -> dict[str, Any]:
        fields = msgspec.structs.asdict(self)
        return {name: value for name, value in fields.items() if value is not UNSET}


class CardFields(TypedDict, total=False):
    """What `add` and `edit` take. An empty string, an empty list or None clears a field."""

    status: str
    objective: str | None
    plan: Sequence[str] | None
    assigned_agent: str | None
    allowed_tools: Sequence[str] | None
    approval_mode: str | None
    acceptance_criteria: Sequence[str] | None
    evidence: Sequence[str] | None
    notes: str | None
    blocker: str | None
    session_thread_id: str | None
    source_metadata: Any


FIELDS = ("title", *CardFields.__annotations__)
LISTS = ("plan", "allowed_tools", "acceptance_criteria", "evidence")

_ALIASES = {
    "pending": CardStatus.TODO,
    "approved": CardStatus.READY,
    "inprogress": CardStatus.IN_PROGRESS,
    "started": CardStatus.IN_PROGRESS,
    "completed": CardStatus.DONE,
    "complete": CardStatus.DONE,
    "denied": CardStatus.REJECTED,
}


def parse_status(text: object) -> CardStatus:
    word = _word(text)
    try:
        return _ALIASES.get(word) or CardStatus(word)
    except ValueError:
        raise InvalidValue(
            f"{quoted(text)} is not a status. Use {', '.join(CardStatus)}."
        ) from None


def parse_mode(text: object) -> ApprovalMode | None:
    word = "" if text is None else _word(text)
    try:
        return ApprovalMode(word) if word else None
    except ValueError:
        choices = " or ".join(ApprovalMode)
        raise InvalidValue(f"{quoted(text)} is not an approval mode. Use {choices}.") from None


def parse_id(text: str) -> str:
    id = check_name("card id", text.strip() if isinstance(text, str) else text)
    if not id.isprintable() or "`" in id:
        raise InvalidValue(
            f"The card id {quoted(id)} has a backtick or a control character. Remove it."
        )
    return id


def parse_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The same fields, trimmed, and with the types that a Card has."""
    return {name: _parse(name, value) for name, value in fields.items()}


def _parse(name: str, value: Any) -> Any:
    if name not in FIELDS:
        raise InvalidValue(f"A card has no field {name!r}. It has {', '.join(FIELDS)}.")
    if name == "status":
        return parse_status(value)
    if name == "approval_mode":
        return parse_mode(value)
    if name == "source_metadata":
        return None if value == "" else value
    if name in LISTS:
        items = () if value in (None, "") else value
        if not isinstance(items, list | tuple) or not all(isinstance(one, str) for one in items):
            raise InvalidValue(f"{name} must be a list of strings, not {kind_of(value)}.")
        return tuple([one.strip() for one in items if one.strip()])
    return parse_text(name, value)


def parse_text(name: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise InvalidValue(f"{name} must be a string, not {kind_of(value)}.")
    return (value or "").strip() or None


def kind_of(value: object) -> str:
    """For a message, which must not quote what may be a secret."""
    if isinstance(value, list | tuple):
        return f"a list of {', '.join(sorted({type(one).__name__ for one in value})) or 'nothing'}"
    return f"a value of type {type(value).__name__}"


def quoted(value: object) -> str:
    return f"{masked(repr(value)):.80}"


def _word(text: object) -> str:
    return re.sub(r"[-\s]", "_", str(text).strip().lower())
