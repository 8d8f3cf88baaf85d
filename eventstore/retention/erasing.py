"""Erasure: dropping every payload of a stream, and closing it for good."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import count
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core, Unit
from ..entities.draft import Draft
from ..entities.entity import ENTITIES, is_erased, parse_stream
from ..entities.trimming import Erased, erased_head
from ..errors import ContentDropped, IntegrityError, UsageError
from ..evidence.checking import Checker
from ..limits import OnProgress
from ..records import to_records
from ..runs import control, state_chain
from ..runs.events import Failure, WorkspaceChanged
from ..runs.fold import RUN
from ..runs.graph_events import BaseCopied
from ..runs.state import Run, RunStatus
from ..runs.threads import THREAD, RunErased, has_joined
from ..shelves import SHELF
from ..store import Head, HeadMoved, HeadQuery, Row, purge
from ..tasks.fold import TASK, Task, TaskStatus
from ..values import clock
from ..values.codec import freeze
from . import receipts
from .aging import Expiry
from .dropping import PayloadDrop, stand_in
from .reach import ErasureScope
from .receipts import Receipt

V = TypeVar("V", bound=msgspec.Struct)

ERASURE = Failure("erased", "Its content was erased.")

# The fields that survive erasure. One that is added later is erased unless it is named here.
_OF_A_RUN = """
    id agent status root_id parent_id thread_id ancestors attached follows omits forked_from
    model step model_calls tool_calls usage estimated_usage cost accounts own_accounts fence
    started_at ended_at
"""
_OF_A_TASK = """
    id kind status root_id parent_id thread_id attempts backoff takeovers failures lost_leases
    token version created_at started_at claimed_at ended_at
"""


class _InUse(Exception):
    """The stream has been written to since it was found to be old."""


async def erase(core: Core, reach: ErasureScope, dry_run: bool, progress: OnProgress) -> Receipt:
    receipt = Receipt(core.tenant, clock.utcnow(), dry_run)
    thread_ids: set[str] = set()
    # Live work can start more while we erase, so look again until there is nothing new.
    while heads := [head for head in await reach.remaining() if head.stream not in receipt.streams]:
        _require_known(heads)
        if not dry_run:
            await _hand_down(core, heads)
        for head in heads:
            dropped, proof = await (_count(core, head) if dry_run else _erase(core, head, receipt))
            receipt.events += dropped
            receipt.streams[head.stream] = proof
            progress(len(receipt.streams))
        thread_ids.update(one.thread_id for one in heads if one.kind == RUN.kind and one.thread_id)
    receipt.left += await _left_on_shelves(core, thread_ids, receipt)
    return await _conclude(core, receipt)


async def _left_on_shelves(core: Core, thread_ids: set[str], receipt: Receipt) -> list[str]:
    """Another framework keeps a thread's messages as one whole, from which no run can be cut."""
    left = []
    for id in sorted(thread_ids):
        if THREAD.stream(id) in receipt.streams:  # The whole thread went, with its shelves.
            continue
        query = HeadQuery(tenant=core.tenant, kind=SHELF.kind, thread_id=id)
        shelves = await core.store.find(query)
        if not all(is_erased(one) or one.stream in receipt.streams for one in shelves):
            left.append(
                f"The state that another framework keeps for the thread {id!r} may have the run's "
                "messages, and sends them again with its next run. Erase the thread to remove them."
            )
    return left


async def erase_before(
    core: Core, before: datetime, dry_run: bool, progress: OnProgress
) -> Receipt:
    now, before = clock.utcnow(), clock.to_time(clock.to_micros(before))
    new_receipt = partial(Receipt, time=now, dry_run=dry_run, before=before)
    tenants, done = dict[str, Receipt](), count(1)
    async for theirs, going, kept in Expiry(core, before).find(dry_run):
        receipt = tenants.setdefault(theirs.tenant, new_receipt(theirs.tenant))
        receipt.kept += [head.stream for head in kept]
        if not dry_run:
            await _hand_down(theirs, going)
        for head in going:
            try:
                erasing = _count(theirs, head) if dry_run else _erase(theirs, head, receipt)
                dropped, receipt.streams[head.stream] = await erasing
            except _InUse:
                receipt.kept.append(head.stream)
                continue
            receipt.events += dropped
            progress(next(done))
    if not core.all_tenants:
        return await _conclude(core, tenants.get(core.tenant) or new_receipt(core.tenant))
    parts = [tenants[name] for name in sorted(tenants)]
    events = sum(part.events for part in parts)
    return await _conclude(core, new_receipt(None, events=events, tenants=parts))


async def _conclude(core: Core, receipt: Receipt) -> Receipt:
    if receipt.dry_run:
        return receipt
    # Even if nothing was found: an earlier try may have died before its purge.
    in_store = await purge(core.store)
    receipt.left += [folder for part in receipt.tenants for folder in part.left]
    for one in (receipt, *receipt.tenants):
        one.left += in_store
    return receipts.signed(receipt, core.redactor.keyring)


async def _erase(core: Core, found: Head, receipt: Receipt) -> tuple[int, str]:
    """Erase one stream. Give how many payloads went, and the hash of the event that says so.

    A workspace that its run leaves behind is noted in the receipt.
    """
    workspace_changes: list[Row] = []
    run = RUN.state_of(found if found.kind == RUN.kind else None)
    thread_id = run.thread_id if has_joined(run) else None

    async def work(unit: Unit) -> tuple[int, str] | None:
        """It is None if the run must be ended first. Only its locked head can tell."""
        thread = await unit.lock(THREAD, thread_id) if thread_id else None
        head = (await unit.heads(found.stream)).get(found.stream)
        if head and is_erased(head):
            return 0, head.hash
        if receipt.before and head and head.hash != found.hash:
            raise _InUse
        if head and head.kind == RUN.kind and await _has_cost_to_come(unit, RUN.state_of(head)):
            return None
        if thread and thread.state.last_run_id:  # Else it has been erased itself.
            thread.decide(RunErased(run.id))
        trim, version = PayloadDrop(lambda row: True), 0
        async for rows in reading.pages(unit.transaction, found.tenant, found.stream):
            trim.add(rows)
            workspace_changes.extend(row for row in rows if row.type == WorkspaceChanged.__tag__)
            version = rows[-1].version
        if version > (head.version if head else 0):
            if head is None and await unit.heads(found.stream):
                raise HeadMoved(found.stream)  # It began just now, so it can be locked next time.
            raise IntegrityError(
                f"The head of {found.stream!r} is behind its events. Run rebuild, then erase again."
            )
        state = _remains(head or found, clock.to_time(await unit.transaction.now()))
        after = erased_head(head or found, state)
        is_proven = head is None or await Checker(core, unit.transaction).is_proven(head)
        write = stand_in(core, head, after, trim.event(Erased, state), trim.drops, sign=is_proven)
        unit.stage(write)
        return len(trim.drops), write.after.hash

    while (erased := await core.change(work)) is None:
        await control.stop_run(core, run.id, "It was erased.", at_once=True)
    changes = [one.event for one in to_records(workspace_changes)]
    rooted = [one for one in changes if isinstance(one, WorkspaceChanged) and one.root]
    if rooted and rooted[-1].change != "cleaned":
        left = f"The workspace {rooted[-1].root} may have a run's files. Delete that folder."
        receipt.left += [left] if left not in receipt.left else []
    return erased


async def _has_cost_to_come(unit: Unit, run: Run) -> bool:
    """Ending a run charges its model calls in flight, and adds its sub-agents' costs to its own.

    A framework's run may have several such calls, and its state names only the last.
    """
    if not run.active:
        return False
    children = HeadQuery(tenant=unit.core.tenant, kind=RUN.kind, parent_id=run.id, limit=1)
    return bool(
        run.model_call_id
        or (run.driver and run.model_calls)
        or await unit.transaction.find(replace(children, unlocked=True))
    )


async def _count(core: Core, head: Head) -> tuple[int, str]:
    pages = reading.pages(core.store, head.tenant, head.stream)
    return sum([row.data is not None async for rows in pages for row in rows]), ""


def _require_known(heads: list[Head]) -> None:
    """An entity may want to keep part of its state, and only its code can say which."""
    for head in heads:
        if head.kind and head.kind not in ENTITIES and head.state is not None:
            raise UsageError(
                f"{head.stream!r} is to be erased, and this program does not define the entity "
                f"{head.kind!r}. Import the module that does; on the command line, use --app."
            )


def _remains(head: Head, now: datetime) -> str | None:
    """The snapshot that erasure leaves. None stands for the initial state."""
    kind, _ = parse_stream(head.stream)
    if kind is None or head.state is None:
        return None
    entity = ENTITIES[kind]
    state: Any
    if entity is RUN:
        state = _run(RUN.state_of(head), now)
    elif entity is TASK:
        state = _task(TASK.state_of(head), now)
    elif entity.erase:
        state = entity.erase(entity.state_of(head))
    else:
        return None
    return freeze(state, entity.shape)


def _run(run: Run, now: datetime) -> Run:
    kept = replace(_only(run, _OF_A_RUN), error=ERASURE)
    return replace(kept, status=RunStatus.CANCELLED, ended_at=now) if run.active else kept


def _task(task: Task, now: datetime) -> Task:
    kept = replace(_only(task, _OF_A_TASK), error=ERASURE)
    status = TaskStatus.ABANDONED if task.held else TaskStatus.CANCELLED
    return replace(kept, status=status, ended_at=now) if task.active else kept


def _only(state: V, names: str) -> V:
    return type(state)(**{name: getattr(state, name) for name in names.split()})


async def _hand_down(core: Core, doomed: list[Head]) -> None:
    """Before a graph's run is erased, give its output to each later run that builds on it."""
    streams = {head.stream for head in doomed}
    for thread_id in {head.thread_id for head in doomed if head.kind == RUN.kind} - {None}:
        query = HeadQuery(tenant=core.tenant, kind=RUN.kind, thread_id=thread_id)
        async for head in reading.scan_heads(core.store, query):
            run = None if head.stream in streams else state_chain.having_base(head)
            if run and run.base and RUN.stream(run.base.run_id) in streams:
                with suppress(ContentDropped, IntegrityError):  # It was unreadable already.
                    await _copy_base(core, head.stream, run.base.run_id)


async def _copy_base(core: Core, stream: str, base_id: str) -> None:
    """What was masked in the base is masked in the copy, whatever this journal's own policy."""
    core = replace(core, redactor=core.redactor.for_run())  # It learns the base's secret values.
    masked = state_chain.ChainReader(core, core.tenant, reveal=False)
    shown = BaseCopied(await masked.output(base_id))
    original = BaseCopied(await state_chain.ChainReader(core, core.tenant, True).output(base_id))
    sealed = None if original == shown else original
    checker = Checker(core)
    is_proven = all([await checker.is_proven(head) for head in masked.used])

    async def work(unit: Unit) -> None:
        head = (await unit.heads(stream))[stream]
        if state_chain.having_base(head):  # Else another erasure was quicker.
            draft = Draft(RUN, head.tenant, stream, head)
            draft.state = RUN.evolve(draft.state, shown)
            after = draft.to_head()
            unit.stage(stand_in(core, head, after, shown, sign=is_proven, original=sealed))

    await core.change(work)
