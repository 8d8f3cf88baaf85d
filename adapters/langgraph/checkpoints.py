"""What a checkpointer does, written once for its sync and its async methods."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    DeltaChannelHistory,
    PendingWrite,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from eventstore.errors import InvalidValue

from ..frameworks.shelf_store import Change, Shelves
from .thread import Additions, Key, Saved, SavedThread, TaskWrite, back_to_values
from .trees import to_tree
from .values import ValueCodec

_DELTA_CHANNELS = "counters_since_delta_snapshot"


def thread_of(config: RunnableConfig | None) -> str:
    """LangGraph also takes a UUID or a number as the id."""
    return str((config or {}).get("configurable", {}).get("thread_id", ""))


class Checkpointer:
    def __init__(self, shelves: Shelves[SavedThread], serde: SerializerProtocol) -> None:
        self._shelves = shelves
        self._values = ValueCodec(serde)

    async def get(self, config: RunnableConfig) -> CheckpointTuple | None:
        def at(thread: SavedThread) -> CheckpointTuple | None:
            saved = thread.find(_namespace(config), get_checkpoint_id(config))
            if saved is None:
                return None
            return self._tuple(thread_of(config), thread, saved, thread.writes(saved.key))

        return await self._shelves.look(thread_of(config), at)

    async def search(
        self,
        config: RunnableConfig | None,
        filter: dict[str, Any] | None,
        before: RunnableConfig | None,
        limit: int | None,
    ) -> Iterator[CheckpointTuple]:
        """Newest first. Each is only unpacked when it is asked for."""
        wanted = (config or {}).get("configurable", {})
        end = get_checkpoint_id(before) if before else None

        def matches(saved: Saved) -> bool:
            namespace, id = saved.key
            metadata = self._values.load_tree(saved.metadata) if filter else {}
            return (
                wanted.get("checkpoint_ns") in (None, namespace)
                and (wanted.get("checkpoint_id") or id) == id
                and not (end and id >= end)
                and all(metadata.get(name) == value for name, value in (filter or {}).items())
            )

        def at(thread: SavedThread) -> list[tuple[SavedThread, Saved, list[TaskWrite]]]:
            found = [one for one in thread.checkpoints.values() if matches(one)]
            return [(thread, one, thread.writes(one.key)) for one in found]

        ids = [thread_of(config)] if thread_of(config) else await self._shelves.thread_ids()
        found: list[tuple[str, SavedThread, Saved, list[TaskWrite]]] = []
        for id in ids:
            found += [(id, *one) for one in await self._shelves.look(id, at)]
        found.sort(key=lambda one: one[2].key[1], reverse=True)
        return (self._tuple(*one) for one in found[: limit and max(0, limit)])

    async def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
        subjects: Sequence[str],
    ) -> RunnableConfig:
        key, parent_id = (_namespace(config), checkpoint["id"]), get_checkpoint_id(config)
        body = json.dumps(to_tree(self._values.dump({**checkpoint, "channel_values": {}})))
        about = to_tree(self._values.dump(get_checkpoint_metadata(config, metadata)))

        def decide(thread: SavedThread) -> Change:
            parent = thread.checkpoints.get((key[0], parent_id or ""))
            earlier = parent.channels if parent else {}
            versions = self._body(parent)["channel_versions"] if parent else {}
            new, channels = Additions(thread), {}
            for name, value in checkpoint["channel_values"].items():
                version = checkpoint["channel_versions"].get(name)
                same = name in versions and versions[name] == version
                if same and name in earlier and name not in new_versions:
                    channels[name] = earlier[name]
                else:
                    base = earlier.get(name)
                    channels[name] = new.value(name, self._values.grown(thread, value, base), base)
            new.checkpoint(Saved(key, parent_id, body, about, channels))
            return Change(items=new.items, subjects=subjects)

        await self._shelves.add(thread_of(config), decide)
        return _config(thread_of(config), key)

    async def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        path: str,
        subjects: Sequence[str],
    ) -> None:
        key = (_namespace(config), config["configurable"]["checkpoint_id"])

        def decide(thread: SavedThread) -> Change:
            new = Additions(thread)
            for index, (channel, value) in enumerate(writes):
                number = WRITES_IDX_MAP.get(channel, index)
                # A task's first result stands. Only errors and interrupts are replaced.
                if number < 0 or (task_id, number) not in thread.written.get(key, ()):
                    place = new.value(channel, self._values.split(value))
                    new.write(key, TaskWrite(task_id, number, path, channel, place))
            return Change(items=new.items, subjects=subjects)

        await self._shelves.add(thread_of(config), decide)

    async def delta_history(
        self, config: RunnableConfig, channels: Sequence[str]
    ) -> dict[str, DeltaChannelHistory]:
        def at(thread: SavedThread) -> dict[str, DeltaChannelHistory]:
            histories = {name: DeltaChannelHistory(writes=[]) for name in channels}
            saved = thread.find(_namespace(config), get_checkpoint_id(config))
            paths = back_to_values(thread, saved, channels, self._held) if saved else {}
            for name, path in paths.items():
                writes = [
                    w for one in path[::-1] for w in thread.writes(one.key) if w.channel == name
                ]
                histories[name]["writes"] = self._pending(thread, writes)
                if path and name in self._held(path[-1]):
                    histories[name]["seed"] = self._value(thread, path[-1], name)
            return histories

        return await self._shelves.look(thread_of(config), at)

    async def copy_thread(self, source_id: str, target_id: str, subjects: Sequence[str]) -> None:
        source, keys = await self._shelves.look(source_id, lambda one: (one, _keys(one)))
        if keys:
            copy = await self._shelves.copied_from(source_id)
            await self._shelves.change(
                target_id,
                lambda target: copy._replace(
                    items=_copied(source, keys, target), subjects=[*copy.subjects, *subjects]
                ),
            )

    async def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        unwanted = set(map(str, run_ids))

        def others(thread: SavedThread) -> set[Key]:
            return _keys(thread) - {
                key
                for key, saved in thread.checkpoints.items()
                if str(self._values.load_tree(saved.metadata).get("run_id")) in unwanted
            }

        for id in await self._shelves.thread_ids() if unwanted else ():
            await self._keep_only(id, others)

    async def prune(self, thread_ids: Sequence[str], strategy: str) -> None:
        if strategy not in ("keep_latest", "delete"):
            raise InvalidValue(f"The strategy is 'keep_latest' or 'delete', not {strategy!r}.")
        if isinstance(thread_ids, str):
            raise InvalidValue("thread_ids is a list, even of one.")
        for id in thread_ids:
            await self._keep_only(
                str(id), self._latest if strategy == "keep_latest" else lambda _: ()
            )

    def _latest(self, thread: SavedThread) -> set[Key]:
        """With the ancestors from whose writes LangGraph puts a delta channel together."""
        keys = set(thread.latest.items())
        for saved in [thread.checkpoints[key] for key in keys]:
            deltas = self._values.load_tree(saved.metadata).get(_DELTA_CHANNELS, {})
            paths = back_to_values(thread, saved, deltas.keys() - self._held(saved), self._held)
            keys.update(one.key for path in paths.values() for one in path)
        return keys

    async def _keep_only(
        self, thread_id: str, choose: Callable[[SavedThread], Collection[Key]]
    ) -> None:
        def decide(thread: SavedThread) -> Change:
            if len(keys := choose(thread)) == len(_keys(thread)):
                return Change()
            return Change(items=_copied(thread, keys, SavedThread()), forget=True)

        await self._shelves.change(thread_id, decide)

    def _tuple(
        self, thread_id: str, thread: SavedThread, saved: Saved, writes: list[TaskWrite]
    ) -> CheckpointTuple:
        body = self._body(saved)
        values = {name: self._value(thread, saved, name) for name in saved.channels}
        return CheckpointTuple(
            _config(thread_id, saved.key),
            body | {"channel_values": body.get("channel_values", {}) | values},
            self._values.load_tree(saved.metadata),
            _config(thread_id, (saved.key[0], saved.parent_id)) if saved.parent_id else None,
            self._pending(thread, writes),
        )

    def _held(self, saved: Saved) -> Mapping[str, Any]:
        """The channels that have a value. One that was imported encrypted has them in its body."""
        return saved.channels or self._body(saved).get("channel_values", {})

    def _value(self, thread: SavedThread, saved: Saved, channel: str) -> Any:
        if channel in saved.channels:
            return self._values.load(thread.value(saved.channels[channel]))
        return self._held(saved)[channel]

    def _body(self, saved: Saved) -> Any:
        return self._values.load_tree(json.loads(saved.body))

    def _pending(self, thread: SavedThread, writes: Iterable[TaskWrite]) -> list[PendingWrite]:
        return [
            (one.task_id, one.channel, self._values.load(thread.value(one.place))) for one in writes
        ]


def _namespace(config: RunnableConfig) -> str:
    return config["configurable"].get("checkpoint_ns") or ""


def _config(thread_id: str, key: Key) -> RunnableConfig:
    place = {"thread_id": thread_id, "checkpoint_ns": key[0], "checkpoint_id": key[1]}
    return {"configurable": place}


def _keys(thread: SavedThread) -> set[Key]:
    """Writes can come before their checkpoint does."""
    return {*thread.checkpoints, *thread.written}


def _copied(source: SavedThread, keys: Collection[Key], target: SavedThread) -> list[Any]:
    new = Additions(target)
    new.copy(source, keys)
    return new.items
