"""How a page that is open carries on when `eventstore ui` is started again.

While the command is down, any user of the machine could listen on its port and be sent the token.
So a token lasts for one start, and is stored nowhere. It is the HMAC of a nonce, which is new at
each start and which the server tells to anyone. The key is in a file of the user's, and in the
memory of each page that was let in. No page ever sends it.
"""

import hmac
import os
import secrets
from contextlib import suppress
from hashlib import sha256

import msgspec
import platformdirs

from eventstore.errors import UsageError


class Handover:
    """For the starts that have the same `terms`, so that no page gains a right by a restart."""

    def __init__(self, *terms: object) -> None:
        name = sha256(repr(terms).encode()).hexdigest()[:32]
        self._path = platformdirs.user_data_path("eventstore") / "viewers" / name
        self.nonce = secrets.token_hex(16)
        self.port, self.key = 0, ""
        with suppress(OSError, msgspec.DecodeError):
            self.port, self.key = msgspec.json.decode(self._path.read_bytes(), type=tuple[int, str])

    @property
    def token(self) -> str:
        """What this start's address has in it."""
        return hmac.digest(self.key.encode(), self.nonce.encode(), "sha256").hex()[:40]

    def begin(self, port: int, revoke: bool = False) -> None:
        """A new port gets a new key, or whoever has the old port could pass on our nonce."""
        if revoke or port != self.port:
            self.port, self.key = port, secrets.token_hex(32)
            try:
                self._save()
            except OSError as error:  # With no home folder, pages only have to be opened anew.
                if revoke and os.path.exists(self._path):
                    problem = f"The key in {self._path} cannot be replaced: {error.strerror}."
                    raise UsageError(f"{problem} Remove that file.") from None

    def _save(self) -> None:
        self._path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(self._path, "wb", opener=lambda at, flags: os.open(at, flags, 0o600)) as file:
            file.write(msgspec.json.encode((self.port, self.key)))
