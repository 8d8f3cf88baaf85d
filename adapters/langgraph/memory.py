"""What a long-term store does, written once for its sync and its async methods.

Each item is a stream (see `eventstore.memories`), named by a digest of its namespace and key. Its
head has a label for each start of the namespace, so a search walks one index.
"""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import datetime
from hashlib import sha256
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar, cast

from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.store.base import (
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)
from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core, Unit
from eventstore.entities.draft import Draft
from eventstore.entities.entity import is_erased
from eventstore.errors import InvalidValue, UsageError
from eventstore.events import Event
from eventstore.limits import COMMIT_STREAMS, check_count, check_size
from eventstore.memories import MEMORY, Memory, MemoryDeleted, MemoryPut, prefix_label
from eventstore.records import Record
from eventstore.scanner.scanning import has_placeholder
from eventstore.shelves import SubjectAdded, category
from eventstore.store import Head, HeadQuery, RowQuery, Transaction
from eventstore.values import clock

from ..frameworks import files
from ..frameworks.shelf_store import require_whole
from ..frameworks.subjects import SubjectRule, new_subjects
from .matching import namespace_test, value_test
from .trees import named, to_packed, to_tree, unnamed

Namespace = tuple[str, ...]
Found = TypeVar("Found", Item, SearchItem)

MAX_DEPTH = 32
_FIRST_FILTERED_PAGE = 50


class Revision(NamedTuple):
    """One change to an item of a store."""

    value: dict[str, Any] | None
    """None for a deletion."""
    time: datetime
    actor: str | None
    thread_id: str | None
    """The thread of the graph that made the change, if one did."""


class Memories:
    """One tenant's items."""

    def __init__(
        self, core: Core, serde: SerializerProtocol, subject: SubjectRule[Namespace]
    ) -> None:
        self._core = replace(core, all_tenants=False)
        self._serde, self._subject = serde, subject

    async def batch(self, ops: Sequence[Op], thread_id: str | None) -> list[Result]:
        """As in LangGraph's stores, reads see none of the batch's puts, and the last put stands."""
        results: list[Result] = []
        puts: dict[str, PutOp] = {}
        for op in ops:
            validate_op_namespace(op)
            match op:
                case GetOp():
                    results.append(await self._get(op))
                case SearchOp():
                    results.append(await self._search(op))
                case ListNamespacesOp():
                    results.append(await self._namespaces(op))
                case PutOp():
                    puts[_id(op.namespace, op.key)] = _supported(op)
                    results.append(None)
                case _:
                    raise InvalidValue(f"A {type(op).__name__} is no operation of a store.")
        if puts:
            await self._put(puts, thread_id)
        return results

    async def history(self, namespace: Namespace, key: str) -> list[Revision]:
        revisions: list[Revision] = []
        if head := await self._head(namespace, key):
            async for records in reading.originals(self._core, head.tenant, head.stream):
                for record in records:
                    if isinstance(event := record.event, MemoryPut | MemoryDeleted):
                        revisions.append(self._revision(record, event))
        return revisions

    def _revision(self, record: Record, event: MemoryPut | MemoryDeleted) -> Revision:
        if isinstance(event, MemoryDeleted):
            return Revision(None, record.time, record.actor, event.thread_id)
        return Revision(self._value(_only(event.items)), event.at, record.actor, event.thread_id)

    async def _get(self, op: GetOp) -> Item | None:
        head = await self._head(op.namespace, op.key)
        return await self._item(Item, head) if head else None

    async def _search(self, op: SearchOp) -> list[SearchItem]:
        if op.query:
            raise UsageError(
                "This store has no vector search, so it cannot rank by `query`. "
                "Search by namespace and `filter`."
            )
        passes = value_test(op.filter or {})
        to_skip, limit = check_count("offset", op.offset), check_count("limit", op.limit)
        page = max(to_skip + limit, _FIRST_FILTERED_PAGE if op.filter else 0)
        found: list[SearchItem] = []
        async for head in self._under(tuple(op.namespace_prefix), page if limit else 0):
            if to_skip and not op.filter:
                to_skip -= 1
            elif (item := await self._item(SearchItem, head)) and passes(item.value):
                if to_skip:
                    to_skip -= 1
                    continue
                found.append(item)
                if len(found) == limit:
                    break
        return found

    async def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        tests = list(map(namespace_test, conditions))
        offset, limit = check_count("offset", op.offset), check_count("limit", op.limit)
        depth = None if op.max_depth is None else check_count("max_depth", op.max_depth)
        paths = [one.path for one in conditions if one.match_type == "prefix"]
        prefix = tuple(takewhile(lambda part: part != "*", paths[0] if paths else ()))
        names: dict[str, Namespace] = {}
        async for head in self._under(prefix, reading.PAGE):
            digest = (memory := MEMORY.state_of(head)).prefixes[-1]
            if digest not in names and (stored := await self._stored(head, memory)):
                names[digest] = tuple(stored["namespace"])
        found = {name[:depth] for name in names.values() if all(test(name) for test in tests)}
        return sorted(found)[offset : offset + limit]

    async def _put(self, puts: Mapping[str, PutOp], thread_id: str | None) -> None:
        check_size("The batch", len(puts), COMMIT_STREAMS, "puts")
        changes = {id: self._event(op, thread_id) for id, op in puts.items()}
        subjects = {id: self._subject.of(tuple(op.namespace)) for id, op in puts.items()}

        async def work(unit: Unit) -> None:
            for id, (stream, head) in (await self._locate(unit.transaction, list(puts))).items():
                draft = Draft(MEMORY, self._core.tenant, stream, head, self._core.redactor)
                if draft.state.prefixes or isinstance(changes[id], MemoryPut):
                    new = new_subjects(subjects[id], draft.state.subjects, draft.redactor)
                    draft.add([*map(SubjectAdded, new), changes[id]])
                    unit.stage(require_whole(draft.write(self._core.actor), "langgraph"))

        await self._core.change(work)

    def _event(self, op: PutOp, thread_id: str | None) -> Event:
        if op.value is None:
            return MemoryDeleted(thread_id)
        try:
            packed = self._serde.dumps_typed(dict(op.value))
        except TypeError as error:
            raise InvalidValue(f"The value cannot be stored: {error}.") from None
        # The key names the value, for it may be all that tells that the value is a credential.
        item = {"namespace": list(op.namespace), **named(op.key, to_tree(packed))}
        redactor = self._core.redactor
        prefixes = tuple(_digest(op.namespace[:end]) for end in range(len(op.namespace) + 1))
        items = {category(redactor.policy): [files.sealed(item, redactor)]}
        return MemoryPut(items, prefixes, clock.utcnow(), thread_id)

    async def _head(self, namespace: Namespace, key: str) -> Head | None:
        [(_, head)] = (await self._locate(self._core.store, [_id(namespace, key)])).values()
        return head

    async def _locate(
        self, source: Transaction, ids: list[str]
    ) -> dict[str, tuple[str, Head | None]]:
        """Each item's stream and head. Erasure closes a stream, so the key then gets the next."""
        tenant, found, erasures = self._core.tenant, dict[str, tuple[str, Head | None]](), 0
        while ids:
            streams = {id: MEMORY.stream(f"{id}-{erasures}") for id in ids}
            heads = await reading.heads_of(source, [(tenant, one) for one in streams.values()])
            found |= {id: (one, heads.get((tenant, one))) for id, one in streams.items()}
            ids, erasures = [id for id in ids if is_erased(found[id][1])], erasures + 1
        return found

    async def _under(self, prefix: Namespace, page: int) -> AsyncIterator[Head]:
        """The items whose namespace begins so, newest first, in pages that grow from this size."""
        labels = {prefix_label(len(prefix)): _digest(prefix)}
        query = HeadQuery(tenant=self._core.tenant, kind=MEMORY.kind, labels=labels)
        while page := min(page, reading.PAGE):
            heads = await self._core.store.find(replace(query, limit=page))
            for head in heads:
                yield head
            if len(heads) < page:
                return
            query, page = replace(query, before=(head.created, head.tenant, head.stream)), page * 4

    async def _item(self, kind: type[Found], head: Head) -> Found | None:
        if not (stored := await self._stored(head, memory := MEMORY.state_of(head))):
            return None
        return kind(
            namespace=tuple(stored["namespace"]),
            key=unnamed(stored)[0],
            value=self._value(stored),
            created_at=cast(datetime, memory.created_at),
            updated_at=cast(datetime, memory.updated_at),
        )

    async def _stored(self, head: Head, memory: Memory) -> Any:
        """The item as it was written. None if it is deleted, or has just been erased."""
        if not memory.prefixes:
            return None
        if memory.items and not has_placeholder(head.state or ""):
            return _only(memory.items)
        last = RowQuery(
            tenant=head.tenant, stream=head.stream, after_version=head.version - 1, limit=1
        )
        [record] = await reading.to_originals(self._core, await self._core.store.read(last))
        return _only(record.event.items) if isinstance(record.event, MemoryPut) else None

    def _value(self, stored: Any) -> Any:
        return self._serde.loads_typed(to_packed(unnamed(stored)[1]))


def _supported(op: PutOp) -> PutOp:
    if op.ttl is not None:
        raise UsageError("This store's items do not expire. Leave `ttl` out, and delete them.")
    if op.index:
        raise UsageError("This store has no vector search. Leave `index` out.")
    if not isinstance(op.value, Mapping | None):
        raise InvalidValue(f"A value is a dict, not a {type(op.value).__name__}.")
    check_size("The namespace", len(op.namespace), MAX_DEPTH, "parts")
    return op


def _only(items: dict[str, list[Any]]) -> Any:
    [added] = items.values()
    return files.unsealed(added)[0]


def _id(namespace: Namespace, key: str) -> str:
    if not isinstance(key, str):
        raise InvalidValue(f"A key is a string, not a {type(key).__name__}.")
    return _digest([*namespace, key])


def _digest(parts: Sequence[str]) -> str:
    """Names of streams outlast erasure, and a label may not be any text."""
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]
