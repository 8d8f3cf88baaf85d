"""LangGraph's interface for long-term memory, sync and async. The logic is in `memory`."""

from collections.abc import Iterable

from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import BaseStore, Op, Result

from eventstore.journal import AnyJournal, core_of

from ..frameworks.bridge import Bridge
from ..frameworks.subjects import Subject, SubjectRule
from .checkpoints import thread_of
from .memory import Memories, Namespace, Revision


class JournalStore(BaseStore):
    """A store on either kind of journal, for sync and async graphs. It has no vector search.

    `subject` says whose data an item is, for `journal.erase(subject=...)`. It is a name, or a
    function that gives one, or None, for the item's namespace.
    """

    def __init__(
        self,
        journal: AnyJournal,
        *,
        serde: SerializerProtocol | None = None,
        subject: Subject[Namespace] = None,
    ) -> None:
        core = core_of(journal)
        self._memories = Memories(core, serde or JsonPlusSerializer(), SubjectRule(subject))
        self._bridge = Bridge(core.executor)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Answer the reads, and then commit all the puts together."""
        return self._bridge.call(self._memories.batch(list(ops), _running_thread()))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """As `batch`."""
        return await self._bridge.acall(self._memories.batch(list(ops), _running_thread()))

    def history(self, namespace: Namespace, key: str) -> list[Revision]:
        """Each change to an item since it was last erased, oldest first."""
        return self._bridge.call(self._memories.history(namespace, str(key)))

    async def ahistory(self, namespace: Namespace, key: str) -> list[Revision]:
        """As `history`."""
        return await self._bridge.acall(self._memories.history(namespace, str(key)))


def _running_thread() -> str | None:
    return thread_of(var_child_runnable_config.get()) or None
