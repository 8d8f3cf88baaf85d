"""Scanning a large value in a thread, before an event loop has to store it."""

import msgspec

from ..execution.thread_pool import run_in_thread
from ..scanner.flat import flatten
from ..scanner.scanning import WINDOW, credentials

_LARGE = 2 * WINDOW
_encode = msgspec.json.Encoder(enc_hook=lambda _: None).encode


async def scan_ahead(value: object) -> None:
    """The scanner remembers what it found in long text, so the scan on the loop is then quick.

    Nothing is hidden here, and nothing depends on it but the time that the loop is held.
    """
    try:
        data = _encode(value)
    except (TypeError, ValueError, OverflowError, RecursionError):  # Storing it will say why.
        return
    if len(data) > _LARGE:
        await run_in_thread(lambda: credentials(flatten(data.decode())))
