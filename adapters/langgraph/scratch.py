"""A replay's checkpointer and store, which read the graph's own and never write to them."""

import asyncio
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp

from eventstore.values import clock

from .matching import value_test
from .memory import Namespace
from .store import JournalStore

_ALL = 2**31 - 1


class ScratchSaver(InMemorySaver):
    """Begins with one checkpoint of another saver, and reads the ancestors of that from there."""

    is_scratch = True

    def __init__(self, source: BaseCheckpointSaver[Any], start: CheckpointTuple | None) -> None:
        super().__init__()
        self._source, self._start = source, start

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        where = config["configurable"]
        if (own := super().get_tuple(config)) or where.get("checkpoint_ns"):
            return own
        if where.get("checkpoint_id"):
            return self._source.get_tuple(config)
        return self._start and self._start._replace(pending_writes=[])

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, config)

    def put(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> RunnableConfig:
        """Every value is stored, for those that have not changed may be only in the source."""
        return super().put(config, checkpoint, metadata, checkpoint["channel_versions"])

    def get_next_version(self, current: Any, channel: None) -> Any:
        return self._source.get_next_version(current, channel)

    get_delta_channel_history = BaseCheckpointSaver.get_delta_channel_history
    aget_delta_channel_history = BaseCheckpointSaver.aget_delta_channel_history


class ScratchStore(BaseStore):
    """Reads a `JournalStore` as it was `at` a time, and any other store as it is today."""

    def __init__(self, source: BaseStore, at: datetime) -> None:
        self._source, self._at = source, at
        self._own: dict[tuple[Namespace, str], Item | None] = {}
        """What the replay has put, and None for what it has deleted."""

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._answer(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _answer(self, op: Op) -> Result:
        match op:
            case PutOp(namespace, key, value):
                now = clock.utcnow()
                self._own[namespace, key] = _made(namespace, key, value, now, now)
                return None
            case GetOp(namespace, key):
                return self._item(namespace, key, self._source.get(namespace, key))
            case SearchOp() if isinstance(self._source, JournalStore):
                return self._search(op)
        return self._source.batch([op])[0]

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """The newest key is first, as in the store itself."""
        prefix, passes = tuple(op.namespace_prefix), value_test(op.filter or {})
        stored = self._source.search(prefix, query=op.query, limit=_ALL)
        today = {(one.namespace, one.key): one for one in stored}
        older = {key: one for key, one in today.items() if one.created_at < self._at}
        added = [key for key in reversed(self._own) if key[0][: len(prefix)] == prefix]
        keys = [*(key for key in added if key not in older), *older]
        found = filter(None, (self._item(*key, today.get(key)) for key in keys))
        page = [one for one in found if passes(one.value)][op.offset : op.offset + op.limit]
        return [
            SearchItem(one.namespace, one.key, one.value, one.created_at, one.updated_at)
            for one in page
        ]

    def _item(self, namespace: Namespace, key: str, today: Item | None) -> Item | None:
        if (namespace, key) in self._own:
            return self._own[namespace, key]
        if not isinstance(self._source, JournalStore) or (today and today.updated_at < self._at):
            return today
        changes = [one for one in self._source.history(namespace, key) if one.time < self._at]
        if not changes:
            return None
        return _made(namespace, key, changes[-1].value, changes[0].time, changes[-1].time)


def _made(
    namespace: Namespace, key: str, value: Any, created: datetime, updated: datetime
) -> Item | None:
    if value is None:
        return None
    return Item(namespace=namespace, key=key, value=value, created_at=created, updated_at=updated)
