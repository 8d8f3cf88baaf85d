"""Live runs look at their heads for others' news. Those on one event loop share each look."""

from contextlib import suppress

import anyio
import anyio.lowlevel

from eventstore import reading
from eventstore.core import Core
from eventstore.driving import attend
from eventstore.store import Head

from .outages import OUTAGES


class _Look:
    def __init__(self) -> None:
        self.wanted: list[tuple[str, str]] = []
        self.heads: dict[tuple[str, str], Head] = {}
        self.done = anyio.Event()


_gathering = anyio.lowlevel.RunVar[dict[int, _Look]]("eventstore looks")


async def tick(seconds: float) -> None:
    """Sleep until the next multiple of `seconds`, so that all who listen wake together."""
    await anyio.sleep(seconds - anyio.current_time() % seconds)


async def look(core: Core, stream: str) -> Head | None:
    """A stream's head, or None if it could not be read this time."""
    if (gathering := _gathering.get(None)) is None:
        _gathering.set(gathering := {})
    leads = id(core.store) not in gathering
    shared = gathering.setdefault(id(core.store), _Look())
    shared.wanted.append((core.tenant, stream))
    if leads:
        try:
            await anyio.lowlevel.cancel_shielded_checkpoint()  # The others that woke join in.
            del gathering[id(core.store)]
            with suppress(*OUTAGES):
                heads = reading.heads_of(core.store, shared.wanted)
                shared.heads = await attend(heads, core.traits)
        finally:
            shared.done.set()
    await shared.done.wait()
    return shared.heads.get((core.tenant, stream))
