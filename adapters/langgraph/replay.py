"""Replaying a graph, on a checkpointer and a store that keep its writes to themselves."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import anyio.to_thread
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore, GetOp, Op, PutOp, Result
from langgraph.store.memory import InMemoryStore

from eventstore.errors import Refused, UsageError
from eventstore.harness.recording.replay import ReplayLog
from eventstore.journal import Journal

from ..frameworks.playback import Playback
from ..frameworks.replaying import FrameworkReplay
from . import questions
from .callbacks import JournalCallbacks
from .saver import JournalSaver


class LangGraphReplay(FrameworkReplay):
    """Checks a compiled graph against the runs that `JournalCallbacks` recorded.

        report = await LangGraphReplay(graph).replay(journal, run.id)

    `config` and any other keyword are as for `invoke`. A replay's `deps=` is the graph's `context`.
    """

    _framework = "langgraph"

    def __init__(
        self, graph: Runnable[Any, Any], config: RunnableConfig | None = None, **options: Any
    ) -> None:
        if not isinstance(graph, Runnable):
            raise UsageError(f"Give a compiled graph, not a {type(graph).__name__}.")
        self.name = graph.get_name()
        self._graph, self._config, self._options = graph, config, options

    async def _drive(self, playback: Playback, log: ReplayLog) -> None:
        journal, began = Journal(log.core, owns_store=False), playback.input
        facts = dict(began["metadata"])
        checkpoint_id = facts.pop("checkpoint_id", None)
        recorded: RunnableConfig = {
            "metadata": facts,
            "configurable": {"thread_id": "replay"} | facts,
        }
        config = merge_configs(recorded, self._config, {"callbacks": [JournalCallbacks(journal)]})
        graph, input = self._graph, began["input"]
        if isinstance(graph, Pregel):
            playback.comparable = partial(_public, graph.output_channels)
            own = graph.checkpointer
            source = own if isinstance(own, BaseCheckpointSaver) else JournalSaver(journal)
            find = partial(
                _start_of, source, config["configurable"]["thread_id"], began["at"], checkpoint_id
            )
            start = await anyio.to_thread.run_sync(find) if began["at"] else None
            if not start and source is own and playback.has_earlier_messages():
                raise Refused(
                    f"Run {log.stored.id!r} cannot be replayed: the graph's checkpointer no longer "
                    "has the checkpoint that it began from."
                )
            store = graph.store and _ScratchStore(graph.store)
            graph = graph.copy(
                {"checkpointer": _ScratchSaver(source, start), "store": store, "cache": None}
            )
        options = self._options | ({} if log.deps is None else {"context": log.deps})
        while True:
            with playback.invoking():
                if began["is_sync"]:
                    await anyio.to_thread.run_sync(partial(graph.invoke, input, config, **options))
                else:
                    await graph.ainvoke(input, config, **options)
            if not (answers := playback.answers()):
                return
            input = questions.command(*answers)


def _public(keys: str | Sequence[str], output: Any) -> Any:
    """`stream` ends with all of a graph's state, and `invoke` with only the keys of its output."""
    if isinstance(keys, str) or not isinstance(output, dict):
        return output
    public = {key: value for key, value in output.items() if key in keys}
    return public["messages"] if list(public) == ["messages"] else public


def _start_of(
    saver: BaseCheckpointSaver[Any], thread_id: Any, at: datetime, checkpoint_id: str | None
) -> CheckpointTuple | None:
    """The checkpoint that a run began from: the one that it named, or the latest at its start."""
    where = {"thread_id": thread_id, "checkpoint_ns": ""}
    if checkpoint_id:
        return saver.get_tuple({"configurable": where | {"checkpoint_id": checkpoint_id}})
    found = saver.list({"configurable": where})
    return next((one for one in found if datetime.fromisoformat(one.checkpoint["ts"]) < at), None)


class _ScratchSaver(InMemorySaver):
    """Begins with one checkpoint of another saver, and reads the ancestors of that from there."""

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


class _ScratchStore(BaseStore):
    """Reads another store as it is today, but for the items that the replay itself has put."""

    def __init__(self, source: BaseStore) -> None:
        self._source, self._own = source, InMemoryStore()
        self._written: set[tuple[tuple[str, ...], str]] = set()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._store_for(op).batch([op])[0] for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _store_for(self, op: Op) -> BaseStore:
        if isinstance(op, PutOp):
            self._written.add((op.namespace, op.key))
        is_own = isinstance(op, PutOp | GetOp) and (op.namespace, op.key) in self._written
        return self._own if is_own else self._source
