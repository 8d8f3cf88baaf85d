"""The signed record of an erasure. docs/proofs.md specifies its bytes."""

from collections import Counter
from contextlib import suppress
from datetime import datetime

import msgspec
from msgspec.structs import replace

from ..entities.entity import parse_stream
from ..errors import InvalidValue, MissingKey
from ..evidence import signing
from ..secrets.keys import Keyring


class Receipt(msgspec.Struct, forbid_unknown_fields=True):
    """What `erase` removed, or on a dry run would. It holds no content, nor the subject's name."""

    tenant: str | None
    """None stands for all tenants, each of which has its own receipt in `tenants`."""
    time: datetime
    dry_run: bool
    events: int = 0
    streams: dict[str, str] = {}
    """Each with the hash of the event that records its erasure, which a dry run leaves empty."""
    left: list[str] = []
    """Where the store or a workspace may still have content, and what to do. Not on a dry run."""
    before: datetime | None = None
    """Of an erasure by age."""
    kept: list[str] = []
    """The old streams that an erasure by age had to leave for a later one."""
    tenants: list["Receipt"] = []
    public_key: str = ""
    """Who claims to have signed. It is empty on a dry run, and if the journal has no key."""
    signature: str = ""

    @property
    def kinds(self) -> dict[str, int]:
        """How many streams of each kind. The application's plain ones count as "stream"."""
        names = [name for receipt in (self, *self.tenants) for name in receipt.streams]
        return dict(Counter(parse_stream(name)[0] or "stream" for name in names))

    def to_json(self) -> str:
        """The text to keep, or to give to whoever asked for the erasure."""
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_json(text: str | bytes) -> "Receipt":
        """Read what `to_json` wrote, or raise InvalidValue."""
        try:
            return msgspec.json.decode(text, type=Receipt)
        except (ValueError, TypeError, RecursionError) as error:
            raise InvalidValue(
                f"This is not a receipt: {error}. Give what `erase` made, in UTF-8."
            ) from None

    def is_signed_by(self, public_key: str) -> bool:
        """Whether this key signed it, just as it is. It needs no database."""
        return self.why_untrusted(signing.parse_public_key(public_key)) is None

    def why_untrusted(self, trusted: str) -> str | None:
        """Why the trusted key does not vouch for this receipt, or None if it does."""
        if not self.signature:
            return "It is not signed: it is of a dry run, or of a journal that had no key."
        return signing.why_untrusted(trusted, self.public_key, self.signature, _message(self))


def signed(receipt: Receipt, keyring: Keyring) -> Receipt:
    with suppress(MissingKey):  # Erasure must not wait for a key.
        key = keyring.signing()
        receipt = replace(receipt, public_key=signing.public_key_of(key))
        receipt.tenants = [signed(one, keyring) for one in receipt.tenants]
        receipt.signature = signing.sign(key, _message(receipt))
    return receipt


def _message(receipt: Receipt) -> bytes:
    """Keys are sorted, for a tool that handles JSON may not keep the order of `streams`."""
    unsigned = replace(receipt, signature="")
    return b"eventstore receipt\n" + msgspec.json.encode(unsigned, order="sorted")
