"""Writing to a database that may be away for a while."""

import itertools
import logging
import math
import time
from collections.abc import Callable
from typing import TypeVar

import anyio

from eventstore.driving import Work, attend_whole
from eventstore.errors import Busy, ConnectionLost, MidTransaction, RetryTransaction, StoreError
from eventstore.store import Traits

T = TypeVar("T")

OUTAGES = (StoreError, MidTransaction)
"""The database's errors, such as a full disk. They never fail a run."""
PASSING = (Busy, ConnectionLost, MidTransaction, RetryTransaction)
"""Those that time alone may mend."""

_TRIES = 4
_LEFT_OPEN = (
    "Nothing can be recorded while a transaction is open on the journal's only connection. "
    "A tool, node or handler must end any that it begins, and in psycopg even a SELECT begins one. "
    "Use ctx.transaction() or the driver's own block, or give the journal a pool."
)


async def persist(
    work: Callable[[], Work[T]], traits: Traits, patience: float, eager: bool = False
) -> T:
    """Try a few times, and through an outage for `patience` seconds or until we are cancelled.

    No try is cut short, for then we could not know what was stored.
    """
    give_up, tries = time.monotonic() + patience, itertools.count(1)
    while True:
        try:
            return await attend_whole(work(), traits, eager)
        except OUTAGES as error:
            lost_for_good = traits.shared and isinstance(error, ConnectionLost)
            cancelled = anyio.current_effective_deadline() == -math.inf
            hopeful = isinstance(error, PASSING) and not (lost_for_good or cancelled)
            tried = next(tries)
            if tried >= _TRIES and not (hopeful and time.monotonic() < give_up):
                if isinstance(error, MidTransaction):
                    raise MidTransaction(_LEFT_OPEN) from None
                raise
            if tried == _TRIES and isinstance(error, MidTransaction):  # It may never end.
                logging.getLogger("eventstore").warning("Waiting. %s", _LEFT_OPEN)
        with anyio.CancelScope(shield=True):
            await anyio.sleep(min(0.05 * tried**2, 0.5))
