"""Names what one try of a call asks for, so that the next try gives each the same name.

Their order does that in the call's own task. Tasks that it starts, as with `asyncio.gather`, come
to their requests in another order each time, so there a name also has the requests before it.
"""

import threading
from collections import Counter
from contextvars import ContextVar
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

import anyio


class _TaskSoFar(NamedTuple):
    owner: object = None
    suffix: str = ""
    """A digest of the task's requests so far."""
    has_waited: bool = False


_OWN_TASK = _TaskSoFar()
_branch = ContextVar("eventstore branch", default=_OWN_TASK)


class Branches:
    """The tasks of one try. Make it in the call's own."""

    def __init__(self) -> None:
        self._own_task, self._thread = anyio.get_current_task().id, threading.get_ident()
        self._counts: Counter[tuple[str, str | None]] = Counter()

    @property
    def child_suffix(self) -> str:
        """For a task or a sub-agent. Before a wait it is empty, as the first release named them."""
        return self._current.suffix if self._current.has_waited else ""

    def name_wait(self, signal: str | None) -> str:
        """What tells the next wait from the call's others."""
        suffix = self._current.suffix
        self._counts[suffix, signal] += 1
        number = self._counts[suffix, signal]
        name = f"sleep{number}" if signal is None else f"receive{number}-{quote(signal, safe='')}"
        self.note(name, is_wait=True)
        return name + suffix

    def note(self, request: str, is_wait: bool = False) -> None:
        """The calling task has asked for a wait, a step, a task or a sub-agent."""
        if threading.get_ident() == self._thread and anyio.get_current_task().id != self._own_task:
            before = self._current
            digest = sha256((before.suffix + request).encode()).hexdigest()[:12]
            _branch.set(_TaskSoFar(self, f"+{digest}", is_wait or before.has_waited))

    @property
    def _current(self) -> _TaskSoFar:
        branch = _branch.get()
        return branch if branch.owner is self else _OWN_TASK
