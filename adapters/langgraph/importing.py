"""Importing the threads of another saver. Each is one commit, and is read back and compared."""

import json
import os
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from hashlib import sha256
from typing import Any, Literal

import msgspec

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.entity import is_erased
from eventstore.errors import Error, IntegrityError, InvalidValue, NotFound, Refused, UsageError
from eventstore.journal import AnyJournal, core_of
from eventstore.limits import COMMIT_BYTES, OnProgress, check_name, check_progress, check_size
from eventstore.runs.threads import THREAD
from eventstore.scanner.scanning import replaced
from eventstore.shelves import SHELF, ShelfImported

from ..frameworks.bridge import Bridge
from ..frameworks.shelf_store import CachedShelf, Change, Shelves
from .sources import ShallowSerializer, Source, SourceCheckpoint, SourceWrite, open_source
from .thread import Additions, Key, Saved, SavedThread, TaskWrite
from .trees import to_tree
from .values import ValueCodec

Part = SourceCheckpoint | SourceWrite
Place = tuple[Key, tuple[str, int] | None]
"""Which part of a thread: a checkpoint, or one of its tasks' writes."""
Outcome = Literal["copied", "unchanged", "continued", "erased"]

_codec = ValueCodec(ShallowSerializer())
_BOTH_CHANGED = "Since its import it has changed both here and in the source"
_ID_TAKEN = "The journal has a thread of its own with this id"


class ImportedThreads(msgspec.Struct):
    """How many threads fared how."""

    copied: int = 0
    """All of it, or what was new, was copied. It then read back equal to the source."""
    unchanged: int = 0
    """It was here already, and read back equal to the source."""
    continued: int = 0
    """Since its import it has gone on, or been pruned or deleted, here and not in the source."""
    erased: int = 0
    """It was erased here, so it is left out."""
    problems: dict[str, str] = {}
    """Why each of the others is not here as the source has it."""

    @property
    def ok(self) -> bool:
        """Whether no thread had a problem."""
        return not self.problems


def import_threads(
    journal: AnyJournal,
    source: str | os.PathLike[str],
    *,
    schema: str | None = None,
    thread_ids: Sequence[str] = (),
    subject_key: str | None = None,
    replace: bool = False,
    progress: OnProgress | None = None,
) -> ImportedThreads:
    """Copy the threads of the `SqliteSaver` or `PostgresSaver` at a path or URL, and check them.

    It only reads the source, and is safe to interrupt and to repeat. `subject_key` is the field of
    the checkpoints' metadata that says whose data a thread is. `replace` drops what the journal
    has of the threads in `thread_ids`.
    """
    core, report, progress = core_of(journal), ImportedThreads(), check_progress(progress)
    if isinstance(thread_ids, str):
        raise InvalidValue("thread_ids is a list, even of one.")
    if replace and not thread_ids:
        raise UsageError("Replacing drops checkpoints for good, so name each thread to replace.")
    bridge, shelves = Bridge(core.executor), _ImportedShelves(core)
    with open_source(source, schema) as opened:
        ids = dict.fromkeys(map(str, thread_ids)) or opened.thread_ids()
        for done, id in enumerate(ids, start=1):
            try:
                outcome = _import(bridge, shelves, opened, id, subject_key, replace)
                setattr(report, outcome, getattr(report, outcome) + 1)
            except (IntegrityError, InvalidValue, NotFound, Refused) as error:
                spans = core.redactor.scanner.spans(id)  # An id may be refused for its secret.
                report.problems[f"{replaced(id, spans)} #{done}" if spans else id] = str(error)
            progress(done)
    return report


class _ImportedShelves(Shelves[SavedThread]):
    """They bypass the cache, so that a check reads the database and memory holds one thread."""

    def __init__(self, core: Core) -> None:
        super().__init__(core, "langgraph", SavedThread)

    async def read(self, thread_id: str) -> CachedShelf[SavedThread] | None:
        """None if the thread was erased, which may have been before it had any checkpoints here."""
        self._copies.take(self._key(thread_id))
        copy = await self._current(thread_id)
        thread = await reading.head_of(self.core.store, self.core.tenant, THREAD.stream(thread_id))
        return None if is_erased(copy.head) or is_erased(thread) else copy

    async def commit(self, thread_id: str, copy: CachedShelf[SavedThread], change: Change) -> None:
        """Make the change, if the shelf is still as it was read."""
        if change.forget:
            return await self.change(thread_id, lambda _: change)
        write = self._write(thread_id, copy.head, change)
        if write.rows and not await self.core.swap([write]):
            raise Refused("It changed in the journal during its import. Import it again.")
        return None


def _import(
    bridge: Bridge,
    shelves: _ImportedShelves,
    source: Source,
    id: str,
    subject_key: str | None,
    replace: bool,
) -> Outcome:
    if not (copy := bridge.call(shelves.read(id))):
        return "erased"
    shelf = SHELF.state_of(copy.head)
    is_own = copy.head is not None and not (shelf.is_as_imported or replace)
    plan = _Plan(SavedThread() if replace else copy.contents, subject_key, only_digests=is_own)
    plan.take_in(source.thread(id))
    if is_own and shelf.imported != plan.digest:
        raise Refused(
            f"{_BOTH_CHANGED if shelf.imported else _ID_TAKEN}, so it is left as it is. "
            "To have the source's in its place, import it by name with `replace`."
        )
    items = plan.new.items
    marks = [ShelfImported(plan.digest)] if items or shelf.imported != plan.digest else []
    change = Change(items=items, forget=replace, subjects=list(plan.subjects), closing=marks)
    bridge.call(shelves.commit(id, copy, change))
    if not items:
        return "continued" if is_own else "unchanged"
    expected = plan.digests
    del plan, change, items, copy  # The thread is about to be in memory again.
    if not (stored := bridge.call(shelves.read(id))):
        return "erased"
    for place, digest in expected.items():
        if _stored_digest(stored.contents, place) != digest:
            raise IntegrityError(
                f"Its checkpoint {place[0][1]} does not read back as the source has it. "
                "A redaction hook may have changed it."
            )
    return "copied"


class _Plan:
    """What a thread here lacks of the source's."""

    def __init__(self, thread: SavedThread, subject_key: str | None, only_digests: bool) -> None:
        self.new = Additions(thread)
        self.digests: dict[Place, bytes] = {}
        self.subjects: dict[str, None] = {}
        self.digest = ""
        """Of the whole of the source's thread."""
        self._thread, self._subject_key, self._only_digests = thread, subject_key, only_digests
        self._channels = {key: saved.channels for key, saved in thread.checkpoints.items()}

    def take_in(self, parts: Generator[Part, None, None]) -> None:
        try:
            with closing(parts):
                for part in parts:
                    self._add(part)
        except Error:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            # Only its type is told, for its message may quote the row.
            kind = type(error).__name__
            raise InvalidValue(f"One of its rows in the source is malformed ({kind}).") from error
        if not self.digests:
            raise NotFound("The source has no such thread.")
        self.digest = sha256(b"".join(sorted(self.digests.values()))).hexdigest()

    def _add(self, part: Part) -> None:
        if isinstance(part, SourceCheckpoint):
            place: Place = part.key, None
            self._note_subject(part.metadata.get(self._subject_key or ""))
        else:
            place = part.key, (part.task_id, part.number)
        self.digests[place] = _digest(part)
        if self._only_digests or self.digests[place] == _stored_digest(self._thread, place):
            return
        if isinstance(part, SourceCheckpoint):
            self._add_checkpoint(part)
        else:
            at = self.new.value(part.channel, _codec.split(part.value))
            self.new.write(
                part.key, TaskWrite(part.task_id, part.number, part.task_path, part.channel, at)
            )
        check_size("Its history, with each value once,", self.new.size, COMMIT_BYTES)

    def _add_checkpoint(self, part: SourceCheckpoint) -> None:
        earlier = self._channels.get((part.key[0], part.parent_id or ""), {})
        channels = self._channels[part.key] = {
            name: self.new.value(name, _codec.split(value), earlier.get(name))
            for name, value in part.values.items()
        }
        body, metadata = (to_tree(_codec.dump(one)) for one in (part.body, part.metadata))
        self.new.checkpoint(Saved(part.key, part.parent_id, json.dumps(body), metadata, channels))

    def _note_subject(self, subject: Any) -> None:
        if self._subject_key and subject is not None:
            name = str(subject) if type(subject) is int else subject
            self.subjects[check_name(f"subject in {self._subject_key!r}", name)] = None


def _stored_digest(thread: SavedThread, place: Place) -> bytes | None:
    """That of a part as it reads from the journal. None if it is not there."""
    key, task = place
    if task and (one := thread.written.get(key, {}).get(task)):
        value = _codec.load(thread.value(one.place))
        return _digest(SourceWrite(key, *task, one.task_path, one.channel, value))
    if not task and (saved := thread.checkpoints.get(key)):
        values = {name: _codec.load(thread.value(at)) for name, at in saved.channels.items()}
        body, metadata = map(_codec.load_tree, (json.loads(saved.body), saved.metadata))
        return _digest(SourceCheckpoint(key, saved.parent_id, body, metadata, values))
    return None


def _digest(part: Part) -> bytes:
    """Each value is packed whole, so the check does not rest on how lists are taken apart."""
    fields: Iterable[Any] = part
    if isinstance(part, SourceCheckpoint):
        fields = [*part[:-1], list(part.values), *part.values.values()]
    digest = sha256()
    for format, data in map(_codec.dump, fields):
        digest.update(f"{format} {len(data)} ".encode())
        digest.update(data)
    return digest.digest()
