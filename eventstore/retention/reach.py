"""Which streams an erasure reaches."""

from collections import defaultdict

from ..boards.fold import BOARD, SCRATCH
from ..budgets.fold import BUDGET
from ..entities import reading
from ..entities.core import Core
from ..entities.entity import SUBJECT, is_erased, parse_stream
from ..runs import tree
from ..runs.fold import RUN, TRANSITIONS
from ..runs.threads import THREAD
from ..shelves import SHELF, subject_labels
from ..store import Head, HeadQuery
from .subjects import NOTE


class ErasureScope:
    """Finds the streams to erase.

    It remembers the runs and threads that it has found: once erased they link to nothing, and a
    second pass must still find what was added to them meanwhile.
    """

    def __init__(
        self, core: Core, run_id: str | None, thread_id: str | None, subject: str | None
    ) -> None:
        self._core, self._subject = core, subject
        self._whole_tenant = run_id is None and thread_id is None and subject is None
        self._runs = set() if run_id is None else {run_id}
        self._threads = set() if thread_id is None else {thread_id}

    async def remaining(self) -> list[Head]:
        """What is still to erase, in order. One that does not exist yet is at version 0."""
        core = self._core
        if self._whole_tenant:
            query = HeadQuery(tenant=core.tenant)
            heads = [h async for h in reading.scan_heads(core.store, query) if h.version]
            # Threads go first, so that the erasure of their runs need not be noted in them.
            return _erasable(sorted(heads, key=lambda head: head.kind != THREAD.kind))
        labelled, noted = await self._labelled()
        leads = await self._copies() + labelled
        found = await self._related()
        gates = await self._gates(found)
        # The streams by which we found the others go last, so that a retry finds the rest again.
        last = {head.stream for head in leads}
        others = [head for head in (*gates, *noted, *found) if head.stream not in last]
        return _erasable(others + leads)

    async def _labelled(self) -> tuple[list[Head], list[Head]]:
        """The heads that have the subject's label, and the streams that those note.

        Those are plain streams, and runs that lost the label when they were erased by age.
        """
        if self._subject is None:
            return [], []
        core = self._core
        labelled: list[Head] = []
        for labels in ({SUBJECT: self._subject}, subject_labels([self._subject])):
            query = HeadQuery(tenant=core.tenant, labels=labels)
            labelled += [head async for head in reading.scan_heads(core.store, query)]
        names = [NOTE.state_of(head).stream for head in labelled if head.kind == NOTE.kind]
        noted = await self._stored([Head(core.tenant, stream) for stream in names])
        for head in (*labelled, *noted):
            if head.kind == RUN.kind:
                self._runs.add(parse_stream(head.stream)[1])
            if head.kind in (RUN.kind, SHELF.kind) and head.thread_id:
                self._threads.add(head.thread_id)
        return labelled, noted

    async def _copies(self) -> list[Head]:
        """The shelves that a framework copied from the threads. Their threads go too."""
        if not self._threads:
            return []
        query = HeadQuery(tenant=self._core.tenant, kind=SHELF.kind)
        copies = [
            head
            async for head in reading.scan_heads(self._core.store, query)
            if self._threads.intersection(SHELF.state_of(head).sources)
        ]
        self._threads.update(str(head.thread_id) for head in copies)
        return copies

    async def _related(self) -> list[Head]:
        """The threads and the runs, with all below them, their forks, and all below those."""
        found = [head for id in self._threads for head in await tree.of_thread(self._core, id)]
        todo = [*self._runs, *_run_ids(found)]
        forks = await self._forks() if todo else {}
        seen: set[str] = set()
        while todo:
            if (run_id := todo.pop()) not in seen:
                heads = await tree.of_run(self._core, run_id)
                found += heads
                seen.update([run_id], _run_ids(heads))
                todo += [fork for id in _run_ids(heads) for fork in forks.get(id, ())]
        return found

    async def _forks(self) -> dict[str, list[str]]:
        """A fork holds a copy of its origin's steps, and only its state says which that is."""
        forks: dict[str, list[str]] = defaultdict(list)
        query = HeadQuery(tenant=self._core.tenant, kind=RUN.kind)
        async for head in reading.scan_heads(self._core.store, query):
            if head.state and '"forked_from"' in head.state:
                forks[RUN.state_of(head).forked_from or ""] += _run_ids([head])
        return forks

    async def _gates(self, found: list[Head]) -> list[Head]:
        """Streams to close even if they do not exist, so that no new run or card can come."""
        tenant, active = self._core.tenant, TRANSITIONS.select(active=True) or ()
        gates = [
            Head(tenant, stream, thread_id=id)
            for id in sorted(self._threads & {head.thread_id for head in found})
            for stream in (THREAD.stream(str(id)), BOARD.stream(str(id)))
        ]
        gates += [
            Head(tenant, SCRATCH.stream(head.run_id), root_id=head.run_id)
            for head in found
            if head.kind == RUN.kind and head.status in active
            if head.run_id and head.run_id == head.root_id and not head.thread_id
        ]
        return await self._stored(gates)

    async def _stored(self, blanks: list[Head]) -> list[Head]:
        keys = [(head.tenant, head.stream) for head in blanks]
        stored = await reading.heads_of(self._core.store, keys)
        return [stored.get(key, blank) for key, blank in zip(keys, blanks, strict=True)]


def _run_ids(heads: list[Head]) -> list[str]:
    return [id for kind, id in (parse_stream(head.stream) for head in heads) if kind == RUN.kind]


def _erasable(heads: list[Head]) -> list[Head]:
    """Without duplicates, erased streams and budgets, which hold only amounts and must stay."""
    return [
        head
        for head in {head.stream: head for head in heads}.values()
        if not is_erased(head) and parse_stream(head.stream)[0] != BUDGET.kind
    ]
