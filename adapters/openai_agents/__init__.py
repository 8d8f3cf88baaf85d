"""The OpenAI Agents SDK on a journal: a session, and a runner that records and enforces budgets."""

from ..versions import require

require("openai-agents", ">=0.30,<0.31", "openai-agents")

from .replay import AgentsReplay  # noqa: E402
from .runner import JournalRunner  # noqa: E402
from .session import JournalSession  # noqa: E402

__all__ = ["AgentsReplay", "JournalRunner", "JournalSession"]
