"""LangGraph on a journal: a checkpointer, a store, and callbacks that record runs."""

from ..versions import require

require("langgraph", ">=1.3,<1.4", "langgraph")
require("langchain-core", ">=1.9,<1.10", "langgraph")
require("langgraph-checkpoint", ">=4.4,<5", "langgraph")

from .callbacks import JournalCallbacks  # noqa: E402
from .importing import ImportedThreads, import_threads  # noqa: E402
from .replay import LangGraphReplay  # noqa: E402
from .saver import JournalSaver  # noqa: E402
from .store import JournalStore  # noqa: E402

__all__ = [
    "ImportedThreads",
    "JournalCallbacks",
    "JournalSaver",
    "JournalStore",
    "LangGraphReplay",
    "import_threads",
]
