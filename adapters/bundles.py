"""Bundles as files."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

from eventstore.errors import NotFound, StoreError, UsageError
from eventstore.evidence.bundles import BundleReader, begins_bundle
from eventstore.store import Store
from eventstore.values import clock

from .stores.memory import MemoryStore

Location = str | os.PathLike[str]

SUFFIX = ".jsonl"


def is_bundle(path: Location) -> bool:
    """Whether a .jsonl file is a bundle, and not a JSONL journal."""
    # No other file is opened: closing a SQLite file would release this process's locks on it.
    if not os.path.isfile(path) or Path(path).suffix.lower() != SUFFIX:
        return False
    with reading(path) as file:
        return begins_bundle(file.read(1024))


def open_bundle(path: Location) -> Store:
    """A read-only store of all that a bundle holds, once the whole of it has been checked.

    It is held in memory. A bundle that was cut short or altered is refused whole, with the line and
    the cause. Converted line ends, blank lines and a byte order mark do no harm. Only a public key
    tells who made it: without one, `verify` shows that it is whole, and `attested` is None.
    """
    with reading(path) as file:
        return _BundleStore(BundleReader(file))


@contextmanager
def reading(path: Location) -> Iterator[IO[bytes]]:
    try:
        file = open(path, "rb")  # noqa: SIM115
    except FileNotFoundError:
        raise NotFound(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    with file:
        yield file


@contextmanager
def writing(path: Location) -> Iterator[IO[bytes]]:
    """A new file, which only its owner can read, and which appears whole or not at all."""
    path = Path(path)
    if path.exists():
        raise UsageError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise NotFound(f"There is no folder {path.parent}. Check the path.")
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


class _BundleStore(MemoryStore):
    def __init__(self, reader: BundleReader) -> None:
        super().__init__()
        self.proven: dict[tuple[str, str], int] = {}
        for head, rows in reader:
            self.proven[head.tenant, head.stream] = reader.proven
            for row in rows:
                self._contents.add(row)
            self._contents.put(head, None)
        self.attestation, self.signed_context = reader.attestation, reader.signed_context
        self.within_attestation = reader.within

    async def now(self) -> int:
        """A bundle knows nothing of what came after its export, so no time passes in it."""
        return clock.to_micros(self.attestation.time)

    def _writing(self) -> AbstractContextManager[None]:  # type: ignore[override]
        raise UsageError("A bundle can only be read. To change it, import it into a database.")
