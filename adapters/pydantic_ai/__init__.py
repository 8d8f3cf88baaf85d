"""Pydantic AI on a journal: a conversation store, and a capability that records and budgets."""

from ..versions import require

require("pydantic-ai-slim", ">=2.85,<3", "pydantic-ai")

from .capability import JournalCapability  # noqa: E402
from .store import JournalConversationStore  # noqa: E402

__all__ = ["JournalCapability", "JournalConversationStore"]
