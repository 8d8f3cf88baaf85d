"""LangGraph's checkpointer interface, sync and async. The logic is in `checkpoints`."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    DeltaChannelHistory,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from eventstore.errors import Error
from eventstore.journal import AnyJournal, core_of

from ..frameworks.bridge import Bridge
from ..frameworks.subjects import Subject, SubjectRule, of_calling_run
from . import durability, invocation
from .buffering import BufferingShelves
from .checkpoints import Checkpointer, thread_of


class JournalSaver(BaseCheckpointSaver[Any]):
    """A checkpointer on either kind of journal, for sync and async graphs.

    Each step is stored before the next begins, unless the caller names a `durability`.
    `subject` says whose data a thread is, for `journal.erase(subject=...)`. It is a name, or a
    function that gives one, or None, for an invocation's config.

    On `journal.within(...)` it leaves your connection to your nodes while the graph runs, and
    writes the checkpoints before `invoke` returns or `stream` ends.
    """

    def __init__(
        self,
        journal: AnyJournal,
        *,
        serde: SerializerProtocol | None = None,
        subject: Subject[RunnableConfig] = None,
    ) -> None:
        super().__init__(serde=serde)
        self._shelves = BufferingShelves(core_of(journal))
        self._subject = SubjectRule(subject)
        self._executor = journal.core.executor
        self._bridge = Bridge(self._executor)

    @property
    def _saver(self) -> Checkpointer:
        return Checkpointer(self._shelves, self.serde)  # LangGraph swaps `serde` on copies of us.

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        id, call = thread_of(config), self._bridge.call

        def release(kind: object, error: BaseException | None, trace: object) -> None:
            with _unless_failed(error):
                call(self._shelves.release(id), id)

        by = invocation.beginning()
        if self._executor.is_pinned:
            if call(self._shelves.hold(id, by), id) and by:
                by.ending.push(release)
                if not self._executor.is_joined:
                    durability.save_each_step(by, lambda: call(self._shelves.flush(id, by), id))
        elif by:
            durability.save_each_step(by)
        return call(self._saver.get(config), id)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        id, call = thread_of(config), self._bridge.acall

        async def release(kind: object, error: BaseException | None, trace: object) -> None:
            with _unless_failed(error):
                await call(self._shelves.release(id), id)

        by, is_joined = invocation.beginning(), self._executor.is_joined
        if self._executor.is_pinned:  # Tasks share a thread, so only a transaction needs holding.
            holder = by if is_joined else None
            if await call(self._shelves.hold(id, holder), id) and holder:
                holder.ending.push_async_exit(release)
        if by and not is_joined:
            durability.await_each_step(by)
        return await call(self._saver.get(config), id)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        return self._bridge.call(
            self._saver.search(config, filter, before, limit), thread_of(config)
        )

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        work = self._saver.search(config, filter, before, limit)
        for found in await self._bridge.acall(work, thread_of(config)):
            yield found

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        work = self._saver.put(config, checkpoint, metadata, new_versions, self._subjects(config))
        return self._bridge.call(work, thread_of(config))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        work = self._saver.put(config, checkpoint, metadata, new_versions, self._subjects(config))
        return await self._bridge.acall(work, thread_of(config))

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        work = self._saver.put_writes(config, writes, task_id, task_path, self._subjects(config))
        self._bridge.call(work, thread_of(config))

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        work = self._saver.put_writes(config, writes, task_id, task_path, self._subjects(config))
        await self._bridge.acall(work, thread_of(config))

    def _subjects(self, config: RunnableConfig) -> Sequence[str]:
        return [*self._subject.of(config), *of_calling_run()]

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        return self._bridge.call(self._saver.delta_history(config, channels), thread_of(config))

    async def aget_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        return await self._bridge.acall(
            self._saver.delta_history(config, channels), thread_of(config)
        )

    def delete_thread(self, thread_id: str) -> None:
        self.prune([thread_id], strategy="delete")

    async def adelete_thread(self, thread_id: str) -> None:
        await self.aprune([thread_id], strategy="delete")

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        self._bridge.call(self._saver.delete_for_runs(run_ids))

    async def adelete_for_runs(self, run_ids: Sequence[str]) -> None:
        await self._bridge.acall(self._saver.delete_for_runs(run_ids))

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        self._bridge.call(
            self._saver.copy_thread(
                str(source_thread_id), str(target_thread_id), self._subject.fixed
            )
        )

    async def acopy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        await self._bridge.acall(
            self._saver.copy_thread(
                str(source_thread_id), str(target_thread_id), self._subject.fixed
            )
        )

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        self._bridge.call(self._saver.prune(thread_ids, strategy))

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await self._bridge.acall(self._saver.prune(thread_ids, strategy))

    def get_next_version(self, current: Any, channel: None) -> Any:
        if isinstance(current, str):  # The checkpoint was brought over from another saver.
            return f"{int(current.partition('.')[0]) + 1:032}"
        return super().get_next_version(current, channel)


def _unless_failed(error: BaseException | None) -> AbstractContextManager[None]:
    """Raise our own error only if no node has: a node's may have ended the transaction."""
    return suppress(Error) if isinstance(error, Exception) else nullcontext()
