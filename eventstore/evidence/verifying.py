"""Verifying: each event against its head and an attestation, then each head against its events.

Nothing is locked and the feed's horizon is not asked for, so writers neither wait nor matter.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Protocol, runtime_checkable

import msgspec

from .. import reading
from ..callbacks import OnProgress
from ..core import Core
from ..errors import UnreadableEvent, UsageError
from ..rebuilding import is_indexed
from ..refolding import Damage, Problem, Refold, due_of
from ..store import Head, HeadQuery, Row, RowQuery, Transaction
from . import signing
from .attestations import Attestation, Tally, covered_tenant

_Key = tuple[str, str]
"""A stream's tenant and name."""

_TRIES = 5
_FROM_CHAIN = ("hash", "created", "updated", "kind")


class Verified(msgspec.Struct):
    """What `verify` found."""

    tenant: str | None = None
    """None stands for all tenants."""
    streams: int = 0
    events: int = 0
    dropped: int = 0
    """Events whose payloads were compacted or erased, by an event that says so."""
    attested: int | None = None
    """How many events a trusted signature vouches for. It is None if none was checked."""
    unknown_kinds: set[str] = set()
    """Entities that this program cannot fold. Their events were checked, but not their states."""
    problems: list[Problem] = []

    @property
    def ok(self) -> bool:
        return not self.problems


@runtime_checkable
class Signed(Protocol):
    """A store that comes with an attestation of its own, as a bundle does."""

    attestation: Attestation
    signed_context: bytes


async def verify(
    core: Core, attestation: Attestation | None, public_key: str | None, progress: OnProgress
) -> Verified:
    store, report = core.store, Verified(covered_tenant(core))
    attestation = _believed(core, attestation, public_key, report)
    tally = attestation and Tally(attestation.tenant, attestation.events)
    # First the feed, which settles the streams that lie whole in one page. Only the hashes of
    # their names are kept, for a million names would not fit in memory.
    sound = array("q")
    astray: dict[_Key, Problem] = {}
    async for rows in reading.scan(store, RowQuery(tenant=report.tenant)):
        if tally:
            tally.add(rows)
        sound.extend(map(hash, await _verify_page(store, rows, astray, report)))
        if progress:
            progress(report.streams)

    # Then the heads, to read each other stream by itself.
    sound = array("q", sorted(sound))
    async for head in reading.scan_heads(store, HeadQuery(tenant=report.tenant)):
        key = head.tenant, head.stream
        if not (head.version or head.kind):  # Bookmarks and the key's id have no events.
            continue
        if astray.pop(key, None) or not _is_among(sound, hash(key)):
            await _verify_stream(store, head, report)
            if progress:
                progress(report.streams)
    report.problems += [astray[key] for key in sorted(astray)]
    if attestation and tally:
        _compare_tally(attestation, tally, report)
    return report


async def _verify_page(
    source: Transaction, rows: Sequence[Row], astray: dict[_Key, Problem], report: Verified
) -> list[_Key]:
    """Return the streams that are whole in this page and sound, which spares each its own read.

    Those that have rows which no head counts are added to `astray`.
    """
    streams: dict[_Key, list[Row]] = defaultdict(list)
    for row in rows:
        streams[row.tenant, row.stream].append(row)
    heads = await reading.heads_of(source, streams)
    sound = []
    for key, some in streams.items():
        head = heads.get(key)
        if head and not (_has_version(head) and _has_version(some[-1])):
            continue  # It is reported when the stream is read by itself.
        if head is None or head.version < some[-1].version:
            if key not in astray:
                astray[key] = await _headless(source, *key)
        elif head.version == len(some):
            with suppress(Damage):  # So is this.
                folded = Refold(*key)
                folded.add(some)
                if not _differences(folded, head) and await is_indexed(source, head):
                    _count(folded, report)
                    report.streams += 1
                    sound.append(key)
    return sound


def _has_version(stored: Head | Row) -> bool:
    """SQLite lets a column hold a value of any type."""
    return isinstance(stored.version, int)


def _is_among(ordered: Sequence[int], number: int) -> bool:
    at = bisect_left(ordered, number)
    return at < len(ordered) and ordered[at] == number


async def check(
    source: Transaction, head: Head, each_page: Callable[[Sequence[Row]], object] | None = None
) -> Refold:
    """Raise Damage unless the stream's events are whole and add up to this head."""
    folded, beyond = Refold(head.tenant, head.stream), None
    if not _has_version(head):
        raise folded.damage("Its version is not a number. Run rebuild to mend it.")
    async for rows in reading.pages(source, head.tenant, head.stream):
        if _has_version(rows[-1]) and rows[-1].version > head.version:
            beyond, rows = rows[-1].version, [row for row in rows if row.version <= head.version]
        folded.add(rows)
        if each_page:
            each_page(rows)
        if beyond:
            break
    if folded.version < head.version:
        raise folded.damage("It is missing, though the head counts it.", folded.version + 1)
    if beyond:  # Which is as it should be, if a writer has moved the head since we read it.
        latest = await reading.head_of(source, head.tenant, head.stream)
        if latest is None or latest.version < beyond:
            raise folded.damage("The head does not count it.", head.version + 1)
    if wrong := _differences(folded, head):
        raise folded.damage(f"Its {wrong} is not what the events give. Run rebuild to mend it.")
    return folded


async def problems_of(source: Transaction, heads: Iterable[Head]) -> list[Problem]:
    """Check some streams, such as those of one run tree."""
    problems = []
    for head in heads:
        try:
            await check(source, head)
        except Damage as damage:
            problems.append(damage.problem)
    return problems


async def _verify_stream(source: Transaction, head: Head, report: Verified) -> None:
    report.streams += 1
    for tries_left in reversed(range(_TRIES)):
        try:
            folded = await check(source, head)
            if not await is_indexed(source, head):
                raise folded.damage("Its labels are not in their index. Run rebuild to mend it.")
        except Damage as damage:
            latest = await reading.head_of(source, head.tenant, head.stream)
            if tries_left and latest and latest.hash != head.hash:
                head = latest  # It may have been compacted, erased or relabelled under us.
                continue
            report.problems.append(damage.problem)
            return
        _count(folded, report)
        return


def _count(folded: Refold, report: Verified) -> None:
    report.events += folded.version
    for first, last in folded.dropped:
        report.dropped += last - first + 1
    if not folded.is_folded:
        report.unknown_kinds.add(str(folded.kind))


def _differences(folded: Refold, stored: Head) -> str:
    """The names of the fields in which a stored head is not what its events give."""
    head = folded.head()
    if head == stored:
        return ""
    head = msgspec.structs.replace(head, due=due_of(head, stored))
    names = Head.__struct_fields__ if folded.is_folded else _FROM_CHAIN
    wrong = [name for name in names if getattr(head, name) != getattr(stored, name)]
    if "state" in wrong and _is_same_state(folded, stored):
        wrong.remove("state")
    return " and ".join(wrong)


def _is_same_state(folded: Refold, stored: Head) -> bool:
    """One state can have two spellings: a set's order, or a field that was added since."""
    try:
        return bool(folded.draft and folded.draft.entity.state_of(stored) == folded.draft.state)
    except UnreadableEvent:
        return False


async def _headless(source: Transaction, tenant: str, stream: str) -> Problem:
    """What is wrong with a stream that has events which no head counts."""
    folded = Refold(tenant, stream, fold=False)
    try:
        async for rows in reading.pages(source, tenant, stream):
            folded.add(rows)
    except Damage as damage:
        return damage.problem
    return folded.damage("It is missing. Run rebuild to mend it.").problem


def _believed(
    core: Core, attestation: Attestation | None, public_key: str | None, report: Verified
) -> Attestation | None:
    """The attestation to hold the events against, if there is one that can be trusted."""
    context = b""
    if attestation is None:
        if public_key is None:
            return None
        if not isinstance(core.store, Signed):
            raise UsageError("A public key alone checks nothing. Give the attestation too.")
        attestation, context = core.store.attestation, core.store.signed_context
    if report.tenant not in (None, attestation.tenant):
        raise UsageError(
            f"The attestation is not of the tenant {report.tenant!r} alone. "
            "Verify it without naming a tenant."
        )
    if why := attestation.distrust(signing.trusted(core.redactor.keyring, public_key), context):
        report.problems.append(Problem(f"The attestation cannot be trusted. {why}"))
        return None
    return attestation


def _compare_tally(attestation: Attestation, tally: Tally, report: Verified) -> None:
    when = f"{attestation.time:%Y-%m-%d %H:%M:%S%z}"
    if tally.events < attestation.events:
        cause = f"{attestation.events:,} events were attested at {when}; {tally.events:,} are left."
    elif tally.digest != attestation.digest:
        cause = (
            f"The events are not those that were attested at {when}: some were rewritten, "
            "removed or moved, or this is another database."
        )
    else:
        report.attested = tally.events
        return
    report.problems.append(Problem(cause, attestation.tenant or ""))
