"""SIGTERM, for all the workers of a process."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], None]] = []


@contextmanager
def on_sigterm(listener: Callable[[], None]) -> Iterator[None]:
    """A handler that the application or its server has set stays, and then decides by itself."""
    may_set = threading.current_thread() is threading.main_thread()
    if may_set and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _tell_all)
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
        if may_set and not _listeners and signal.getsignal(signal.SIGTERM) is _tell_all:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _tell_all(*_: object) -> None:
    for listener in [*_listeners]:
        listener()
