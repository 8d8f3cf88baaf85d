"""Replaying a graph, from the checkpoint that its run began with."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

import anyio.to_thread
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.pregel import Pregel

from eventstore.errors import Refused, UsageError
from eventstore.harness.recording.replay import ReplayLog
from eventstore.journal import Journal

from ..frameworks.playback import Playback
from ..frameworks.replaying import FrameworkReplay
from . import questions
from .callbacks import JournalCallbacks
from .saver import JournalSaver
from .scratch import ScratchSaver, ScratchStore

_UUID_EPOCH = datetime(1582, 10, 15, tzinfo=UTC)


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
        configurable = {"thread_id": "replay"} | facts | began["configurable"]
        checkpoint_id = configurable.pop("checkpoint_id", None)
        facts.pop("checkpoint_id", None)
        recorded: RunnableConfig = {"metadata": facts, "configurable": configurable}
        config = merge_configs(recorded, self._config, {"callbacks": [JournalCallbacks(journal)]})
        graph, input = self._graph, began["input"]
        if isinstance(graph, Pregel):
            playback.comparable = partial(_public, graph.output_channels)
            own = graph.checkpointer
            source = own if isinstance(own, BaseCheckpointSaver) else JournalSaver(journal)
            find = partial(
                _start_of, source, config["configurable"]["thread_id"], began["at"], checkpoint_id
            )
            has_state = began["has_checkpointer"]
            start = await anyio.to_thread.run_sync(find) if has_state else None
            if has_state and not start and playback.has_earlier_messages():
                raise Refused(
                    f"Run {log.stored.id!r} cannot be replayed without the checkpoint that it "
                    "began from. Either it was pruned, or this checkpointer or bundle lacks it."
                )
            store = graph.store and ScratchStore(graph.store, began["at"])
            graph = graph.copy(
                {"checkpointer": ScratchSaver(source, start), "store": store, "cache": None}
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
    before: RunnableConfig = {"configurable": {"checkpoint_id": _first_id_at(at)}}
    return next(saver.list({"configurable": where}, before=before, limit=1), None)


def _first_id_at(time: datetime) -> str:
    """LangGraph's ids are UUIDs of version 6, which begin with tenths of a microsecond."""
    ticks = f"{(time - _UUID_EPOCH) // timedelta(microseconds=1) * 10:015x}"
    return str(UUID(f"{ticks[:12]}6{ticks[12:]}".ljust(32, "0")))
