"""Which streams an erasure by age reaches: what ended before a time, and that nothing needs."""

from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from ..boards.cards import CardStatus
from ..boards.fold import BOARD, SCRATCH
from ..boards.streams import BoardStream
from ..entities import reading
from ..entities.core import Core, Unit
from ..entities.entity import ENTITIES, SUBJECT, is_erased, parse_stream
from ..memories import MEMORY
from ..runs import threads
from ..runs.fold import RUN
from ..runs.threads import THREAD, RunsExcluded
from ..shelves import SHELF
from ..store import Head, HeadQuery
from ..tasks.fold import TASK
from ..values import clock
from . import subjects
from .compacting import followed_runs
from .subjects import NOTE

_CLOSED_CARDS = (CardStatus.DONE, CardStatus.REJECTED)


class OldStreams(NamedTuple):
    """Old streams of one tenant: those that go together, and those that must stay for now."""

    core: Core
    going: list[Head]
    kept: list[Head]


class Expiry:
    """Finds what is old, a thread or a run tree at a time."""

    def __init__(self, core: Core, before: datetime) -> None:
        self._core, self._before, self._until = core, before, clock.to_micros(before)
        self._gone: set[tuple[str, str]] = set()
        """What is erased, though its head as we read it does not say so."""
        self._shelves: dict[tuple[str, str | None], list[Head]] = {}

    async def find(self, dry_run: bool) -> AsyncIterator[OldStreams]:
        """Unless it is a dry run, the runs that it gives have been excluded from their thread."""
        followed, self._shelves = await followed_runs(self._core), await _shelves(self._core)
        for (tenant, _), roots in (await self._roots()).items():
            found = OldStreams(self._of(tenant), [], [])
            for root in roots:
                await self._add_tree(found, root, followed)
            if not (dry_run or await _exclude(found.core, found.going)):
                found = OldStreams(found.core, [], found.going + found.kept)
            if dry_run:
                self._gone.update((tenant, head.stream) for head in found.going)
            else:
                await self._note_subjects(found.core, found.going)
            yield found
        async for head in self._old(TASK.kind):
            if head.root_id is None and self._has_ended(head):
                self._gone.update([(head.tenant, head.stream)] if dry_run else [])
                yield OldStreams(self._of(head.tenant), [head], [])
        for kind in (BOARD.kind, SHELF.kind):
            async for head in self._old(kind):
                core = self._of(head.tenant)
                is_over = await self._is_over(core, head)
                self._gone.update([(head.tenant, head.stream)] if is_over else [])
                yield OldStreams(core, [head], []) if is_over else OldStreams(core, [], [head])
        async for head in self._old(MEMORY.kind):
            if head.updated < self._until and not MEMORY.state_of(head).prefixes:  # It is deleted.
                yield OldStreams(self._of(head.tenant), [head], [])
        async for found in self._spent_notes():
            yield found

    async def _roots(self) -> dict[tuple[str, tuple[str, str]], dict[str, None]]:
        """The run trees in which something has ended, by tenant and by thread if they have one."""
        threads_of: dict[tuple[str, str], str | None] = {}
        for kind in (TASK.kind, RUN.kind):
            async for head in self._old(kind):
                if not (head.root_id and self._has_ended(head)):
                    continue
                if head.stream == RUN.stream(head.root_id):
                    threads_of[head.tenant, head.root_id] = head.thread_id
                else:
                    threads_of.setdefault((head.tenant, head.root_id), head.thread_id)
        groups: dict[tuple[str, tuple[str, str]], dict[str, None]] = defaultdict(dict)
        for (tenant, root), thread in threads_of.items():
            groups[tenant, ("thread", thread) if thread else ("run", root)][root] = None
        return groups

    async def _add_tree(self, found: OldStreams, root: str, followed: set[tuple[str, str]]) -> None:
        """A tree goes whole, for one part of it may read another."""
        core = found.core
        heads = [head for head in await _work(core, HeadQuery(root_id=root)) if not is_erased(head)]
        ended = [head for head in heads if self._has_ended(head)]
        if ended != heads or any((head.tenant, head.stream) in followed for head in heads):
            found.kept.extend(ended)
            return
        scratch = await reading.head_of(core.store, core.tenant, SCRATCH.stream(root))
        # The board goes first, for a second try could not find it without the runs.
        found.going.extend([scratch, *heads] if scratch and not is_erased(scratch) else heads)

    async def _is_over(self, core: Core, head: Head) -> bool:
        """A board or a shelf has no end of its own. It goes once the rest of its thread has."""
        if head.updated >= self._until or head.thread_id is None:
            return False
        work = await _work(core, HeadQuery(thread_id=head.thread_id))
        if any(map(self._remains, work)):
            return False
        if head.kind == SHELF.kind:
            return True
        cards = (await BoardStream(core, head.thread_id).load()).state.cards.values()
        return bool(work) and all(card.status in _CLOSED_CARDS for card in cards)

    async def _note_subjects(self, core: Core, going: list[Head]) -> None:
        """A subject's erasure finds a thread by a run's label, which is about to go.

        So while the thread has other content, a note says whose the run was.
        """
        streams = {head.stream for head in going}
        runs = {(h.thread_id, _subject(h)): h for h in going if h.kind == RUN.kind and h.thread_id}
        for (thread_id, subject), run in runs.items():
            if subject is None:
                continue
            rest = [h for h in await self._content(core, thread_id) if h.stream not in streams]
            if rest and not any(h.kind == RUN.kind and _subject(h) == subject for h in rest):
                await core.change(partial(_note, run.stream, subject))

    async def _spent_notes(self) -> AsyncIterator[OldStreams]:
        """Those of `_note_subjects` whose threads have nothing left."""
        store, query = self._core.store, HeadQuery(tenant=self._core.visible, kind=NOTE.kind)
        async for note in reading.scan_heads(store, query):
            stream, core = NOTE.state_of(note).stream, self._of(note.tenant)
            if parse_stream(stream)[0] == RUN.kind:
                run = await reading.head_of(store, note.tenant, stream)
                if run and run.thread_id and not await self._content(core, run.thread_id):
                    yield OldStreams(core, [note], [])

    async def _content(self, core: Core, thread_id: str) -> list[Head]:
        """The streams of a thread that still have any."""
        board = await reading.head_of(core.store, core.tenant, BOARD.stream(thread_id))
        heads = await _work(core, HeadQuery(thread_id=thread_id)) + ([board] if board else [])
        return list(filter(self._remains, heads + self._shelves.get((core.tenant, thread_id), [])))

    def _remains(self, head: Head) -> bool:
        return not (is_erased(head) or (head.tenant, head.stream) in self._gone)

    async def _old(self, kind: str) -> AsyncIterator[Head]:
        query = HeadQuery(tenant=self._core.visible, kind=kind, until=self._until)
        async for head in reading.scan_heads(self._core.store, query):
            if not is_erased(head):
                yield head

    def _has_ended(self, head: Head) -> bool:
        state = ENTITIES[str(head.kind)].state_of(head)
        return bool(not state.active and state.ended_at and state.ended_at < self._before)

    def _of(self, tenant: str) -> Core:
        return replace(self._core, tenant=tenant, all_tenants=False)


async def _work(core: Core, where: HeadQuery) -> list[Head]:
    """The tasks and the runs."""
    queries = [replace(where, tenant=core.tenant, kind=kind) for kind in (TASK.kind, RUN.kind)]
    return [head for query in queries async for head in reading.scan_heads(core.store, query)]


async def _shelves(core: Core) -> dict[tuple[str, str | None], list[Head]]:
    """By the tenant and each thread whose items they hold. Their states are left out."""
    found = defaultdict(list)
    async for head in reading.scan_heads(
        core.store, HeadQuery(tenant=core.visible, kind=SHELF.kind)
    ):
        for thread_id in () if is_erased(head) else (head.thread_id, *SHELF.state_of(head).sources):
            found[head.tenant, thread_id].append(Head(head.tenant, head.stream))
    return found


def _subject(head: Head) -> str | None:
    return (head.labels or {}).get(SUBJECT)


async def _note(stream: str, subject: str, unit: Unit) -> None:
    subjects.name(unit, await unit.heads(subjects.note_of(stream)), stream, subject)


async def _exclude(core: Core, heads: list[Head]) -> bool:
    """Let the thread go on without these runs. It is False if a message has come meanwhile."""
    runs = [RUN.state_of(head) for head in heads if head.kind == RUN.kind]
    if not (joined := [run for run in runs if threads.has_joined(run)]):
        return True

    async def work(unit: Unit) -> bool:
        thread = await unit.lock(THREAD, str(joined[0].thread_id))
        if await threads.unfinished(thread.state.last_run_id, partial(unit.lock, RUN)):
            return False
        new = sorted({run.id for run in joined}.difference(thread.state.excluded))
        if new and thread.state.last_run_id:  # Else the thread is erased, or was not imported.
            thread.decide(RunsExcluded(tuple(new)))
        return True

    return await core.change(work)
