"""A run's events as the runtime needs them: original, checked, and without the deltas."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence

from ..entities import reading
from ..entities.core import Core
from ..entities.trimming import is_disposable
from ..errors import ContentDropped, IntegrityError, UnreadableEvent
from ..records import Record
from ..secrets.redactor import is_lossy
from ..store import Row, RowQuery
from . import state_chain
from .events import RunEvent
from .graph_events import Snapshot
from .state import Run
from .transcript import Transcript

_FIRST_PAGE = 256


async def history(
    core: Core, stream: str, upto: int, purpose: str, at_hand: Sequence[Row] = ()
) -> list[tuple[Record, RunEvent]]:
    """The run's events. `purpose` is for the error "The run cannot be ...", if some are gone.

    To be "resumed", a run needs nothing from before its latest snapshot. If the rows `at_hand`
    are all of the stream's, they are not read again.
    """
    if len(at_hand) == upto:
        return list(_needed(await reading.to_originals(core, at_hand), purpose))
    needed: list[tuple[Record, RunEvent]] = []
    if purpose == "resumed":
        rows = await since_snapshot(core, stream, upto)
        needed += _needed(await reading.to_originals(core, rows), purpose)
    else:
        async for page in every_page(core, stream, upto):
            needed += _needed(await reading.to_originals(core, page), purpose)
    if purpose != "continued":  # A conversation has no use for a graph's state.
        for index, (record, event) in enumerate(needed):
            if state_chain.needs_base(event):
                [needed[index]] = _needed([await state_chain.whole(core, record, True)], purpose)
    return needed


async def transcribe(core: Core, run: Run, transcript: Transcript, reveal: bool) -> None:
    """Add a run's messages as the application reads them. None is left out in silence."""
    async for rows in reading.pages(core.store, run.tenant, run.stream, run.version):
        if reveal:
            await reading.check_chain(core.store, rows)
        for record in reading.present(core, rows, reveal=reveal):
            if record.data is None and not is_disposable(record.type):
                raise ContentDropped(
                    f"The messages of run {run.id!r} were dropped, by compaction or erasure. "
                    "`runs.get` has what is left of it."
                )
            transcript.add(record.event)


async def since_snapshot(core: Core, stream: str, upto: int) -> list[Row]:
    """The rows from the latest snapshot, or else from the first. It reads from the end back."""
    rows: list[Row] = []
    while upto:
        after = max(0, upto - max(_FIRST_PAGE, len(rows)))
        query = RowQuery(tenant=core.tenant, stream=stream, after_version=after, upto_version=upto)
        page = await core.store.read(query)
        for index in reversed(range(len(page))):
            if page[index].type == Snapshot.__tag__:
                return [*page[index:], *rows]
        rows, upto = [*page, *rows], after
    return rows


async def every_page(
    core: Core, stream: str, upto: int, after: int = 0
) -> AsyncIterator[Sequence[Row]]:
    """The hash chain cannot tell that a stream has lost its end, so its rows are counted."""
    count = after
    async for rows in reading.pages(core.store, core.tenant, stream, upto, after or None):
        count += len(rows)
        yield rows
    if count < upto:
        raise IntegrityError(f"{stream!r} has only {count} of its {upto} events. Run verify.")


def _needed(records: Iterable[Record], purpose: str) -> Iterator[tuple[Record, RunEvent]]:
    for record in records:
        if is_disposable(record.type):
            continue
        what = f"event {record.version} of {record.stream!r} ({record.type})"
        if is_lossy(record):
            advice = "" if purpose == "replayed" else " Start a new run."
            raise ContentDropped(
                f"The run cannot be {purpose}: the content of {what} was dropped, "
                f"by a redaction policy, compaction or erasure.{advice}"
            )
        if not isinstance(record.event, RunEvent):
            raise UnreadableEvent(
                f"The run cannot be {purpose}: this program has no class for {what}. "
                "Import the module that defines it."
            )
        yield record, record.event
