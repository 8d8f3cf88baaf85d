"""Verifying: each event against its head and an attestation, then each head against its events.

Nothing is locked and the feed's horizon is not asked for, so writers neither wait nor matter.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol, runtime_checkable

import msgspec
from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core
from ..errors import UsageError
from ..limits import OnProgress
from ..runs import tree
from ..runs.fold import RUN
from ..store import Head, HeadQuery, Row, RowQuery, StreamKey
from . import proving, signing
from .attestations import Attestation, Tally, covered_tenant
from .checking import Checker, StreamMoved
from .refolding import Damage, Problem, Refold, refold

_Covers = Callable[[Row], bool]

_TRIES = 5
_EXPORT_AGAIN = "Ask for one that is exported with that attestation."
_NOTHING = "There are no events here, so nothing was checked. Check the path or the URL."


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
    unproven: list[Problem] = []
    """Snapshots that nothing confirms or contradicts, events of a type that this program lacks, and
    those that a bundle's proofs do not reach.
    """
    problems: list[Problem] = []
    """The first of each stream: `tenant`, `stream`, `version` (None for the head) and `cause`."""

    @property
    def ok(self) -> bool:
        """Whether no problem was found. `unproven` may still have entries."""
        return not self.problems


@runtime_checkable
class Signed(Protocol):
    """A store that comes with an attestation of its own, as a bundle does."""

    attestation: Attestation
    signed_context: bytes
    within_attestation: Attestation | None
    """The earlier attestation that it has proofs for."""
    proven: dict[StreamKey, int]
    """Each stream, with how many of its events are proven to be in that one."""


class _Doubt(NamedTuple):
    """An unsigned snapshot, to be checked against the attestation at the end."""

    problem: Problem
    row: Row
    first: Row
    """Its stream's first event."""


async def verify(
    core: Core, attestation: Attestation | None, public_key: str | None, progress: OnProgress
) -> Verified:
    report = Verified(covered_tenant(core))
    bundle = core.store if isinstance(core.store, Signed) else None
    earlier = None
    if attestation and bundle and bundle.within_attestation:
        # Proofs cannot show that nothing was left out, so the bundle's own signature must hold too.
        earlier, attestation = attestation, bundle.attestation
    attestation = _trusted_attestation(core, attestation, public_key, report)
    tally = None
    if attestation:
        tally = Tally(attestation.tenant, attestation.events, attestation.format)
    audit = _Audit(core, report, attestation.public_key if attestation and public_key else None)
    # First the feed, which settles the streams that lie whole in one page. Only the hashes of
    # their names are kept, for a million names would not fit in memory.
    sound = array("q")
    uncounted: set[StreamKey] = set()
    async for rows in reading.scan(core.store, RowQuery(tenant=report.tenant)):
        if tally:
            tally.add(rows)
        sound.extend(map(hash, await audit.page(rows, uncounted)))
        progress(report.streams)

    # Then the heads, to read each other stream by itself.
    sound = array("q", sorted(sound))
    async for head in reading.scan_heads(core.store, HeadQuery(tenant=report.tenant)):
        key = head.tenant, head.stream
        if not (head.version or head.kind):  # Bookmarks and the key's id have no events.
            continue
        if key in uncounted or not _is_among(sound, hash(key)):
            uncounted.discard(key)
            await audit.stream(head)
            progress(report.streams)
    for key in sorted(uncounted, key=str):
        await audit.headless(*key)
    if attestation and tally:
        await _compare_tally(core, attestation, tally, report)
    if tally is None or report.attested is None:
        return audit.conclude(None)
    if earlier and bundle:
        return audit.conclude(await _compare_proofs(core, earlier, bundle, report))
    return audit.conclude(tally.covers)


async def verify_run(core: Core, tenant: str, run_id: str) -> Verified:
    """What `verify` says of a run and of all below it, when it has no attestation."""
    core = replace(core, tenant=tenant, all_tenants=False)
    audit = _Audit(core, Verified(tenant), None)
    # An edited head could lead away from the run's tree, so the run itself is always checked.
    own = await reading.head_of(core.store, tenant, RUN.stream(run_id))
    heads = [*filter(None, [own]), *await tree.of_run(core, run_id)]
    for head in {head.stream: head for head in heads}.values():
        await (audit.stream(head) if head.version else audit.headless(tenant, head.stream))
    return audit.conclude(None)


class _Audit:
    """Checks streams, and writes what it finds into a report."""

    def __init__(self, core: Core, report: Verified, public_key: str | None) -> None:
        self._store, self._report = core.store, report
        self._checker = Checker(core, public_key=public_key)
        self._doubts: list[_Doubt] = []

    async def page(self, rows: Sequence[Row], uncounted: set[StreamKey]) -> list[StreamKey]:
        """Return the streams that are whole in this page and sound, which spares each its own read.

        Those that have rows which no head counts are added to `uncounted`.
        """
        streams: dict[StreamKey, list[Row]] = defaultdict(list)
        for row in rows:
            streams[row.tenant, row.stream].append(row)
        named = [key for key in streams if isinstance(key[0], str) and isinstance(key[1], str)]
        heads = await reading.heads_of(self._store, named)
        sound = []
        for key, some in streams.items():
            head = heads.get(key)
            if head and head.version == len(some) == some[-1].version:
                with suppress(Damage):  # It is reported when the stream is read by itself.
                    folded = Refold(*key)
                    folded.add(some)
                    self._count(await self._checker.finish(folded, head))
                    sound.append(key)
            elif not (head and _counts(head, some[-1])):
                uncounted.add(key)
        return sound

    async def stream(self, head: Head) -> None:
        for _ in range(_TRIES):
            try:
                return self._count(await self._checker.check(head))
            except StreamMoved as moved:  # It may have been compacted, erased or relabelled.
                head, problem = moved.latest, moved.problem
            except Damage as damage:
                problem = damage.problem
                break
        self._report.streams += 1
        self._report.problems.append(problem)
        return None

    async def headless(self, tenant: str, stream: str) -> None:
        """Say what is wrong with a stream that has events which no head counts."""
        try:
            folded = await refold(self._store, tenant, stream, fold=False)
            raise folded.damage("It is missing. Run rebuild to mend it.")
        except Damage as damage:
            self._report.problems.append(damage.problem)

    def conclude(self, is_attested: _Covers | None) -> Verified:
        """An unsigned snapshot is fine if attested, and a problem if added after attestation."""
        report = self._report
        for problem, row, first in self._doubts:
            if not (is_attested and is_attested(first)):
                report.unproven.append(problem)
            elif not is_attested(row):
                cause = (
                    f"{problem.cause} It came after the attestation, and may alter what it says."
                )
                report.problems.append(replace(problem, cause=cause))
        if not (report.events or report.problems):
            report.problems.append(Problem(_NOTHING, report.tenant or ""))
        return report

    def _count(self, folded: Refold) -> None:
        report = self._report
        report.streams += 1
        if folded.refuted:
            report.problems.append(folded.refuted)
            return
        report.events += folded.version
        for first, last in folded.dropped:
            report.dropped += last - first + 1
        if not folded.is_folded:
            report.unknown_kinds.add(str(folded.kind))
        if folded.claims and folded.first:  # An attestation that covers the last covers them all.
            claim = max(folded.claims, key=lambda claim: claim.row.version)
            self._doubts.append(_Doubt(claim.problem, _bare(claim.row), _bare(folded.first)))


def _bare(row: Row) -> Row:
    """Without its payload, for there may be many to keep."""
    return replace(row, data=None, sealed=None)


def _counts(head: Head, row: Row) -> bool:
    """SQLite lets a column hold a value of any type."""
    are_numbers = isinstance(head.version, int) and isinstance(row.version, int)
    return are_numbers and 0 < row.version <= head.version


def _is_among(ordered: Sequence[int], number: int) -> bool:
    at = bisect_left(ordered, number)
    return at < len(ordered) and ordered[at] == number


def _trusted_attestation(
    core: Core, attestation: Attestation | None, public_key: str | None, report: Verified
) -> Attestation | None:
    """The attestation to check the events against, if there is one that can be trusted."""
    if attestation is None:
        if public_key is None:
            return None
        if not isinstance(core.store, Signed):
            raise UsageError("A public key alone checks nothing. Give the attestation too.")
        attestation = core.store.attestation
    context = b""
    if isinstance(core.store, Signed) and attestation is core.store.attestation:
        context = core.store.signed_context
    if report.tenant not in (None, attestation.tenant):
        raise UsageError(
            f"The attestation is not of the tenant {report.tenant!r} alone. "
            "Verify it without naming a tenant."
        )
    trusted = signing.trusted(core.redactor.keyring, public_key, attestation.public_key)
    if why := attestation.why_untrusted(trusted, context):
        report.problems.append(Problem(f"The attestation cannot be trusted. {why}"))
        return None
    return attestation


async def _compare_tally(
    core: Core, attestation: Attestation, tally: Tally, report: Verified
) -> None:
    when = _when(attestation)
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
    if isinstance(core.store, Signed) and attestation is not core.store.attestation:
        cause = f"The bundle has no proofs for the attestation of {when}. {_EXPORT_AGAIN}"
    named = {(problem.tenant, problem.stream) for problem in report.problems}
    faults = await proving.at_fault(core.store, attestation)
    report.problems += [one for one in faults if (one.tenant, one.stream) not in named]
    report.problems.append(Problem(cause, attestation.tenant or ""))


async def _compare_proofs(
    core: Core, attestation: Attestation, bundle: Signed, report: Verified
) -> _Covers | None:
    """The proofs were checked as the bundle was opened, against the attestation that it names."""
    report.attested, when = None, _when(attestation)
    if attestation != bundle.within_attestation:
        cause = f"The bundle's proofs are not for the attestation of {when}. {_EXPORT_AGAIN}"
        report.problems.append(Problem(cause))
        return None
    proven = bundle.proven
    for key, head in (await reading.heads_of(core.store, proven)).items():
        if head.version > proven[key]:
            cause = f"It and those after it are not in the attestation of {when}."
            report.unproven.append(Problem(cause, *key, proven[key] + 1))
    report.attested = sum(proven.values())
    if not report.attested:
        report.problems.append(Problem(f"No event here is in the attestation of {when}."))
    return lambda row: row.version <= proven[row.tenant, row.stream]


def _when(attestation: Attestation) -> str:
    return f"{attestation.time:%Y-%m-%d %H:%M:%S%z}"
