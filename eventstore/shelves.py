"""A shelf: the list of items that another framework keeps for one thread.

Its events and its fold are here, and not beside the adapters, so that a program which has no
such framework can still verify, rebuild and erase it.
"""

from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from .entities.entity import SUBJECT, Entity, Summary
from .events import CATEGORIES, Event
from .secrets.policy import Redaction
from .values.codec import Value

_CONTENT = [name for name in CATEGORIES if name not in ("secrets", "personal_data")]
SENSITIVE_ITEMS = {f"items.{name}": name for name in _CONTENT}


class ShelfOpened(Event, tag="shelf.opened"):
    framework: str
    thread_id: str


class ItemsAdded(Event, tag="shelf.added", sensitive=SENSITIVE_ITEMS):
    items: dict[str, list[Any]]
    """It has one key: the redaction category that the items are stored under."""


class ItemPopped(Event, tag="shelf.popped"):
    pass


class ShelfCleared(Event, tag="shelf.cleared"):
    pass


class ShelfCopied(Event, tag="shelf.copied"):
    """It holds items of these threads, so erasing one of them erases this thread too."""

    sources: tuple[str, ...]


class ShelfListed(Event, tag="shelf.listed"):
    """For a framework that lists its threads: by group, and the last saved first."""

    group: str | None
    saved_at: datetime


class SubjectAdded(Event, tag="shelf.subject_added"):
    """It holds this subject's data, so erasing the subject erases it."""

    subject: str


class ShelfImported(Event, tag="shelf.imported"):
    """It now has all that another database had of the thread, which had this digest."""

    digest: str


def subject_labels(subjects: Iterable[str]) -> dict[str, str]:
    """A label for each, since several people may take part in a thread."""
    return {f"{SUBJECT} {sha256(one.encode()).hexdigest()[:32]}": one for one in subjects}


def category(policy: Redaction) -> str:
    """The category that the policy hides most. Items go under it, as they may hold anything."""
    return max(_CONTENT, key=lambda name: ("keep", "mask", "drop").index(getattr(policy, name)))


class Shelf(Value, frozen=True):
    framework: str | None = None
    thread_id: str | None = None
    group: str | None = None
    saved_at: datetime | None = None
    sources: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    imported: str | None = None
    """The digest of what was last imported."""
    is_as_imported: bool = False


def evolve(shelf: Shelf, event: Event) -> Shelf:
    match event:
        case ShelfOpened():
            return Shelf(event.framework, event.thread_id)
        case ShelfListed():
            return replace(shelf, group=event.group, saved_at=event.saved_at)
        case ShelfCopied():
            return replace(shelf, sources=tuple(sorted({*shelf.sources, *event.sources})))
        case SubjectAdded():
            return replace(shelf, subjects=(*shelf.subjects, event.subject))
        case ShelfImported():
            return replace(shelf, imported=event.digest, is_as_imported=True)
        case ItemsAdded() if shelf.is_as_imported:
            return replace(shelf, is_as_imported=False)
        case ShelfCleared():  # Its history may still hold the subjects' data.
            return replace(shelf, group=None, saved_at=None, sources=(), is_as_imported=False)
    return shelf


def summarise(shelf: Shelf) -> Summary:
    labels = subject_labels(shelf.subjects) | ({"group": shelf.group} if shelf.group else {})
    return Summary(name=shelf.framework, thread_id=shelf.thread_id, labels=labels or None)


SHELF = Entity[Shelf, Event](
    "shelf",
    initial=Shelf(),
    decide=lambda shelf, event: [event],
    evolve=evolve,
    summarise=summarise,
)
