"""A memory: one item of another framework's long-term store, with all the values that it has had.

As with shelves, its events and its fold are here so that any program can verify and erase it.
"""

from datetime import datetime
from typing import Any

from msgspec.structs import replace

from .entities.entity import Entity, Summary
from .events import Event
from .shelves import SENSITIVE_ITEMS, SubjectAdded, subject_labels
from .values.codec import Value, dumps

_IN_HEAD_BYTES = 4096


class MemoryPut(Event, tag="memory_item.put", sensitive=SENSITIVE_ITEMS):
    """The item's new value, with its namespace and its key."""

    items: dict[str, list[Any]]
    """It has one item, under the redaction category that it is stored as."""
    prefixes: tuple[str, ...]
    """A digest of each start of its namespace, the empty one first."""
    at: datetime
    thread_id: str | None = None
    """The thread whose work this was."""


class MemoryDeleted(Event, tag="memory_item.deleted"):
    thread_id: str | None = None


class Memory(Value, frozen=True):
    prefixes: tuple[str, ...] = ()
    """Empty once it is deleted."""
    items: dict[str, list[Any]] | None = None
    """Those of its last event, if they are small. Then a read needs only the head."""
    created_at: datetime | None = None
    updated_at: datetime | None = None
    subjects: tuple[str, ...] = ()


def evolve(memory: Memory, event: Event) -> Memory:
    match event:
        case MemoryPut(items, prefixes, at):
            small = items if len(dumps(items)) <= _IN_HEAD_BYTES else None
            return Memory(prefixes, small, memory.created_at or at, at, memory.subjects)
        case MemoryDeleted():
            return Memory(subjects=memory.subjects)
        case SubjectAdded():
            return replace(memory, subjects=(*memory.subjects, event.subject))
    return memory


def prefix_label(depth: int) -> str:
    """The label that has the digest of a namespace's first `depth` parts."""
    return f"namespace {depth}"


def summarise(memory: Memory) -> Summary:
    labels = {prefix_label(depth): digest for depth, digest in enumerate(memory.prefixes)}
    return Summary(labels=labels | subject_labels(memory.subjects))


MEMORY = Entity[Memory, Event](
    "memory-item",
    initial=Memory(),
    decide=lambda memory, event: [event],
    evolve=evolve,
    summarise=summarise,
)
