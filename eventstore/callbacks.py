"""How a long operation tells of its progress."""

from collections.abc import Callable

Progress = Callable[[int], object] | None
"""Called with the number of streams done so far. If it raises, the operation stops, harmlessly."""
