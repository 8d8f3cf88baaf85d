"""Pydantic AI's agents on a journal, and its models in our agents."""

from ..versions import require

require("pydantic-ai-slim", ">=2.85,<3", "pydantic-ai")

from .capability import JournalCapability  # noqa: E402
from .model import PydanticAIModel  # noqa: E402
from .replay import PydanticAIReplay  # noqa: E402
from .store import JournalConversationStore  # noqa: E402

__all__ = ["JournalCapability", "JournalConversationStore", "PydanticAIModel", "PydanticAIReplay"]
