"""The viewer: a page over a journal, as an ASGI app."""

from ..versions import require

require("markdown-it-py", ">=4,<5", "ui")
require("starlette", ">=1.0,<2", "ui")

from .server import app  # noqa: E402

__all__ = ["app"]
