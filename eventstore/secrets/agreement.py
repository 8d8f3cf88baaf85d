"""All the hosts that write to a server database must seal with a key that the others have.

The database keeps the id of its key as the hash of a head that has no events.
"""

from contextlib import suppress

from .. import clock
from ..errors import StoreError
from ..store import Head, HeadMoved, HeadQuery, Store, Write
from .keys import HOW_TO_SET, NO_KEY, Keyring

_STREAM = "@@key/current"


async def agree(store: Store, keyring: Keyring, lost: str | None, may_write: bool) -> str | None:
    """Why this host may not write, or None. A new key takes over if the old one is beside it."""
    ours = [key.id for key in keyring.keys]
    while True:
        known = next(iter(await store.find(HeadQuery(tenant="", streams=(_STREAM,)))), None)
        if known and known.hash not in (*ours, lost):
            return (
                f"This database is written with the key {known.hash}, and this journal has "
                f"{', '.join(ours) or 'none'}. To write, {HOW_TO_SET}. To change keys, put the "
                f"old one in EVENTSTORE_OLD_KEYS, or if it is lost, set "
                f"EVENTSTORE_LOST_KEY={known.hash}."
            )
        if not ours:  # Said now, and not once a run has met a secret and cannot record it.
            return NO_KEY
        if not may_write or (known and known.hash == ours[0]):
            return None
        # A replica, or a role that may only read, is no less welcome to connect.
        with suppress(HeadMoved), suppress(StoreError):
            await store.write([Write(known, Head("", _STREAM, hash=ours[0], created=clock.now()))])
            return None
        may_write = False  # Another host was first, or we cannot write. Look once more.
