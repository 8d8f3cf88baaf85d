"""Compaction: dropping the payloads of finished runs and tasks."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, get_args

import msgspec
from msgspec.structs import replace

from .. import clock, reading
from ..callbacks import OnProgress
from ..core import Core
from ..draft import Draft
from ..entity import Entity, is_erased
from ..errors import ContentDropped, InvalidValue
from ..events import Payload
from ..evidence.verifying import check
from ..exact import freeze
from ..records import to_records
from ..refolding import Damage, Problem
from ..runs import fold as runs
from ..store import Head, HeadQuery, RowQuery
from ..tasks import fold as tasks
from .events import TAGS, Compacted, is_disposable
from .trimming import Trim

Keep = Literal["history", "state"]


class Compaction(msgspec.Struct):
    """What `compact` dropped, or on a dry run would."""

    dry_run: bool
    streams: int = 0
    events: int = 0
    size: int = 0
    """Of the dropped payloads, in characters."""
    problems: list[Problem] = []
    """Streams that were left as they are, because they are damaged."""


async def compact(
    core: Core, before: datetime, keep: Keep, dry_run: bool, progress: OnProgress
) -> Compaction:
    if keep not in get_args(Keep):
        raise InvalidValue(
            "`keep` must be 'history', to drop only deltas, or 'state', to leave only a snapshot."
        )
    report, seen = Compaction(dry_run), 0
    async for draft in _finished(core, before, keep):
        assert draft.head is not None
        seen += 1
        try:
            trim = await _compact(core, draft, draft.head, keep, dry_run)
        except Damage as damage:
            report.problems.append(damage.problem)
            continue
        if trim:
            report.streams += 1
            report.events += len(trim.drops)
            report.size += trim.size
        if progress:
            progress(seen)
    if report.streams and not dry_run:
        await core.store.scrub()
    return report


async def _compact(
    core: Core, draft: Draft[Any, Any], head: Head, keep: Keep, dry_run: bool
) -> Trim | None:
    """It needs no lock: if the stream moves meanwhile, the swap fails and it is left for later."""
    last = RowQuery(tenant=head.tenant, stream=head.stream, after_version=head.version - 1)
    for record in to_records(await core.store.read(replace(last, types=TAGS))):
        if isinstance(record.event, Compacted) and (keep == "history" or record.event.state):
            return None  # It has been compacted as far already.
    if keep == "history":
        trim = Trim(lambda row: is_disposable(row.type))
    else:
        kept = await _large_values(core, draft) if draft.entity is tasks.TASK else set()
        trim = Trim(lambda row: row.version not in kept)
    await check(core.store, head, trim.add)  # So that no snapshot vouches for an edited head.
    if not trim.drops:
        return None
    if dry_run:
        return trim
    payload = trim.payload(Compacted, None)
    if keep == "state":
        payload = await _snapshot(core, draft, head, trim)
    return trim if await core.swap([trim.write(core, head, head, payload)]) else None


async def _large_values(core: Core, draft: Draft[tasks.Task, Any]) -> set[int]:
    """The versions that hold what is too large for a task's state, whether masked or revealed."""
    versions = set(draft.state.apart.values())
    with suppress(ContentDropped):
        versions.update((await reading.reveal(core, draft)).apart.values())
    return versions


async def _snapshot(core: Core, draft: Draft[Any, Any], head: Head, trim: Trim) -> Payload:
    """What is masked in the state is sealed in the snapshot, so that it can still be revealed."""
    payload = trim.payload(Compacted, head.state)
    try:
        plain = await reading.reveal(core, draft)
    except ContentDropped:
        return replace(payload, lossy=True)
    if plain == draft.state:
        return payload
    return replace(payload, original=trim.data(Compacted, freeze(plain, draft.entity.shape)))


async def _finished(core: Core, before: datetime, keep: Keep) -> AsyncIterator[Draft[Any, Any]]:
    """The runs and tasks that ended before the time, and that nothing else may still read."""
    until = clock.to_micros(before)
    kinds: dict[Entity[Any, Any], Any] = {runs.RUN: runs.TRANSITIONS}
    if keep == "state":  # A task has no deltas.
        kinds[tasks.TASK] = tasks.TRANSITIONS
    followed = await _followed(core) if keep == "state" else set()
    for entity, transitions in kinds.items():
        final = transitions.select(active=False)
        query = HeadQuery(tenant=core.visible, kind=entity.kind, statuses=final, until=until)
        async for head in reading.scan_heads(core.store, query):
            draft = Draft(entity, head.tenant, head.stream, head, core.redactor)
            if is_erased(head) or not (draft.state.ended_at and draft.state.ended_at < before):
                continue
            if (head.tenant, head.stream) in followed:
                continue
            if keep == "history" or not await _is_in_use(core, head, until):
                yield draft


async def _followed(core: Core) -> set[tuple[str, str]]:
    """The runs whose conversation an active one goes on from, which need not share its thread."""
    followed: set[tuple[str, str]] = set()
    active = runs.TRANSITIONS.select(active=True)
    query = HeadQuery(tenant=core.visible, kind=runs.RUN.kind, statuses=active)
    async for head in reading.scan_heads(core.store, query):
        follows = runs.RUN.state_of(head).follows
        while follows and (key := (head.tenant, runs.RUN.stream(follows))) not in followed:
            followed.add(key)
            follows = runs.RUN.state_of(await reading.head_of(core.store, *key)).follows
    return followed


async def _is_in_use(core: Core, head: Head, until: int) -> bool:
    """Whether its tree or thread has a run that is active or recent, and so may read it."""
    ours = HeadQuery(tenant=head.tenant, kind=runs.RUN.kind, limit=1)
    groups = [replace(ours, root_id=head.root_id)] if head.root_id else []
    groups += [replace(ours, thread_id=head.thread_id)] if head.thread_id else []
    active = runs.TRANSITIONS.select(active=True)
    for group in groups:
        for query in (replace(group, statuses=active), replace(group, since=until)):
            if await core.store.find(query):
                return True
    return False
