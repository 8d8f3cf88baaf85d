"""Pydantic AI's conversation store. A conversation is a shelf of its entries and its records.

Each commit ends with the record as it then stands, so a listing reads only that.
"""

import dataclasses
import functools
import json
from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from hashlib import sha256
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter
from pydantic_ai.conversation_store import (
    ConversationConflict,
    ConversationDetails,
    ConversationEntry,
    ConversationRecord,
    ConversationStore,
)
from pydantic_ai.messages import ModelMessagesTypeAdapter

from eventstore.errors import NotFound
from eventstore.journal import AnyJournal, core_of
from eventstore.shelves import ShelfListed

from ..frameworks.bridge import Bridge
from ..frameworks.shelf_store import Change, Shelves
from ..frameworks.subjects import Subject, SubjectRule, of_calling_run

T = TypeVar("T")
Item = dict[str, Any]

# Pydantic AI asks for entries by their ids alone, right after it has read their record.
_last_read = ContextVar[str | None]("the conversation that was read last", default=None)


class ConversationLog:
    def __init__(self) -> None:
        self.record: Item | None = None
        self.entries: dict[str, Item] = {}

    def append(self, item: Item) -> None:
        if "record" in item:
            self.record = item["record"]
        else:
            self.entries[item["id"]] = item

    def history(self, head_id: str | None, limit: int | None) -> list[Item] | None:
        """None if that entry is not here."""
        if head_id not in self.entries:
            return None
        found: list[Item] = []
        while head_id is not None and len(found) != limit:
            found.append(self.entries[head_id])
            head_id = found[-1]["parent_id"]
        return found[::-1]

    def require(self, conversation_id: str, revision: str | None) -> None:
        if (self.record and self.record["revision"]) != revision:
            raise ConversationConflict(conversation_id)


class JournalConversationStore(ConversationStore):
    """A conversation's id is the journal's thread id.

    A fork gets its own copy of the history, so `delete` drops all of a conversation's messages.
    `subject` says whose data a conversation is, for `journal.erase(subject=...)`. It is a name,
    or a function that gives one, or None, for a conversation's record.
    """

    def __init__(self, journal: AnyJournal, *, subject: Subject[ConversationRecord] = None) -> None:
        self._subject = SubjectRule(subject)
        self._shelves = Shelves(core_of(journal), "pydantic-ai", ConversationLog)
        self._bridge = Bridge(journal.core.executor)

    async def read_record(self, conversation_id: str) -> ConversationRecord | None:
        _last_read.set(conversation_id)
        stored = await self._look(conversation_id, lambda log: log.record)
        return _record(stored) if stored else None

    async def read_records(
        self, *, scope: str | None = None, limit: int | None = None
    ) -> Sequence[ConversationRecord]:
        async def work() -> list[ConversationRecord]:
            found = await self._shelves.find(_group(scope))
            saved = [(shelf.saved_at, head) for shelf, head in found if shelf.saved_at]
            saved.sort(key=lambda one: one[0], reverse=True)
            logs = [await self._shelves.last_added(head) for _, head in saved[:limit]]
            return [_record(log.record) for log in logs if log.record]

        return await self._bridge.acall(work())

    async def read_entry(self, entry_id: str) -> ConversationEntry:
        return (await self.read_history(entry_id, limit=1))[0]

    async def read_history(
        self, head_id: str | None, *, limit: int | None = None
    ) -> list[ConversationEntry]:
        if head_id is None:
            return []
        _, items = await self._history(head_id, limit, _last_read.get())
        messages = _load(ModelMessagesTypeAdapter, [one["message"] for one in items])
        return [
            ConversationEntry(id=item["id"], parent_id=item["parent_id"], message=message)
            for item, message in zip(items, messages, strict=True)
        ]

    async def write_record(
        self,
        record: ConversationRecord,
        *,
        new_entries: Sequence[ConversationEntry] = (),
        expected_revision: str | None,
    ) -> None:
        id = record.conversation_id
        messages = _dump(ModelMessagesTypeAdapter, [one.message for one in new_entries])
        entries = [
            {"id": entry.id, "parent_id": entry.parent_id, "message": message}
            for entry, message in zip(new_entries, messages, strict=True)
        ]
        start = new_entries[0].parent_id if new_entries else record.head_id
        copy, subjects = Change(), [*self._subject.of(record), *of_calling_run()]
        if expected_revision is None and start is not None:  # A new fork.
            try:
                source_id, earlier = await self._history(start, None, record.forked_from)
            except NotFound:
                raise ConversationConflict(id) from None
            entries = earlier + entries
            copy = await self._bridge.acall(self._shelves.copied_from(source_id))

        def decide(log: ConversationLog) -> Change:
            log.require(id, expected_revision)
            if log.record and start is not None and start not in log.entries:
                raise ConversationConflict(id)
            details = (
                {name: log.record[name] for name in ("title", "metadata")} if log.record else {}
            )
            listed = ShelfListed(_group(record.scope), record.updated_at)
            items = [*entries, {"record": _item(record) | details}]
            return Change([*copy.events, listed], items, subjects=[*copy.subjects, *subjects])

        await self._change(id, decide)

    async def write_details(
        self,
        conversation_id: str,
        details: ConversationDetails,
        *,
        expected_revision: str,
        expected: ConversationDetails | None = None,
    ) -> ConversationRecord:
        written: list[Item] = []

        def decide(log: ConversationLog) -> Change:
            log.require(conversation_id, expected_revision)
            record = _record(log.record)
            if any(getattr(record, name) != value for name, value in (expected or {}).items()):
                raise ConversationConflict(conversation_id)
            written[:] = [_item(record := dataclasses.replace(record, **details))]
            return Change(items=[{"record": written[0]}], subjects=self._subject.of(record))

        await self._change(conversation_id, decide)
        return _record(written[0])

    async def delete_record(self, conversation_id: str, *, expected_revision: str) -> None:
        def decide(log: ConversationLog) -> Change:
            log.require(conversation_id, expected_revision)
            return Change(forget=True)

        await self._change(conversation_id, decide)

    async def _history(
        self, head_id: str, limit: int | None, hint: str | None
    ) -> tuple[str, list[Item]]:
        """With the conversation that it is from: `hint` if that has the entry, else any."""

        def at(log: ConversationLog) -> list[Item] | None:
            return log.history(head_id, limit)

        if hint and (found := await self._look(hint, at)) is not None:
            return hint, found
        for id in await self._bridge.acall(self._shelves.thread_ids()):
            if (found := await self._look(id, at)) is not None:
                return id, found
        raise NotFound(f"No conversation has the entry {head_id!r}. It may have been deleted.")

    async def _look(self, conversation_id: str, at: Callable[[ConversationLog], T]) -> T:
        return await self._bridge.acall(self._shelves.look(conversation_id, at), conversation_id)

    async def _change(
        self, conversation_id: str, decide: Callable[[ConversationLog], Change]
    ) -> None:
        await self._bridge.acall(self._shelves.change(conversation_id, decide), conversation_id)


def _group(scope: str | None) -> str | None:
    """A digest, for a scope may be any text and a label may not."""
    return None if scope is None else sha256(json.dumps(scope).encode()).hexdigest()[:32]


@functools.cache
def _records() -> TypeAdapter[list[ConversationRecord]]:
    config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    return TypeAdapter(list[ConversationRecord], config=config)


def _item(record: ConversationRecord) -> Item:
    [item] = _dump(_records(), [record])
    return dict(item)


def _record(item: Item | None) -> ConversationRecord:
    return _load(_records(), [item])[0]


def _dump(adapter: TypeAdapter[T], value: T) -> Any:
    """Pydantic's JSON, with bytes as marked text that redaction can read, and not as base64."""
    return _marked(json.loads(adapter.dump_json(value)), adapter.dump_python(value))


def _load(adapter: TypeAdapter[T], data: Any) -> T:
    return adapter.validate_python(_unmarked(data))


def _marked(dumped: Any, original: Any) -> Any:
    """`dumped` is the JSON, and `original` the same value with its bytes still as bytes."""
    if isinstance(original, bytes | bytearray):
        return f"$bytes {original.decode(errors='surrogateescape')}"
    if isinstance(dumped, str):
        return f"$text {dumped}" if dumped.startswith("$") else dumped
    if isinstance(dumped, dict):
        fields = original if isinstance(original, dict) else {}
        if len(fields) == len(dumped) and not all(isinstance(key, str) for key in fields):
            pairs = zip(dumped.items(), fields.items(), strict=True)
            return {_marked(k, key): _marked(v, value) for (k, v), (key, value) in pairs}
        return {_marked(key, key): _marked(item, fields.get(key)) for key, item in dumped.items()}
    if isinstance(dumped, list):
        alike = isinstance(original, Collection) and len(original) == len(dumped)
        return list(map(_marked, dumped, original if alike else dumped))
    return dumped


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {_unmarked(key): _unmarked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unmarked, value))
    if isinstance(value, str) and value.startswith("$"):
        mark, _, text = value.partition(" ")
        return text.encode(errors="surrogateescape") if mark == "$bytes" else text
    return value
