"""`journal.checkpoints`: a graph's state at any step, read and edited with none of its code."""

import builtins
from collections.abc import Sequence
from typing import Any

import msgspec

from ..entities import reading
from ..entities.core import Core, Unit
from ..entities.operations import Api, Mode, operation
from ..errors import ContentDropped, InvalidValue, NotFound, Refused
from ..limits import check_count
from ..records import Record
from ..secrets.redactor import is_lossy
from ..store import Row
from . import control, history, state_chain
from . import graph_events as g
from .fold import RUN
from .progress import Progress
from .state import Run, RunDraft, RunStatus, view

Goto = g.Target | Sequence[g.Target]


class Checkpoint(msgspec.Struct, frozen=True):
    """A graph's run at one version."""

    step: int
    """The last step that is merged into the state. Step 0 takes in the input."""
    version: int
    state: Any
    next: tuple[str, ...]
    """The node of each call that is still to finish."""
    shape: g.Shape


class Checkpoints(Api[Mode]):
    """`journal.checkpoints`: a graph run's state after each step.

    It needs none of the graph's code, for a step stores its updates and what its reducers made of
    them. The graph's own `checkpoint`, `history` and `edit` work with typed originals.

    A resume reads from the latest snapshot. One is written every 200 events, or more rarely while
    the state is so large that it would add more than a tenth to the run's storage. What a reducer
    made is stored as a patch, so a list that grows, or a window that slides, costs only its new
    items. A key with no reducer is stored whole each time it is written.
    """

    @operation
    async def get(
        self, run_id: str, *, step: int | None = None, at: int | None = None, reveal: bool = False
    ) -> Checkpoint:
        """The run as it is now, after a step, or at a version of its stream."""
        if step is None:
            return _checkpoint(*await progress_at(self.core, run_id, at, reveal))
        if at is not None:
            raise InvalidValue("Pass a `step` or a version `at`, not both.")
        for found in await _steps(self.core, run_id, step, 1, reveal):
            return found
        raise NotFound(f"Run {run_id!r} has no step {step}. Its latest checkpoint has its last.")

    @operation
    async def list(
        self, run_id: str, *, first: int = 0, limit: int | None = 100, reveal: bool = False
    ) -> builtins.list[Checkpoint]:
        """One checkpoint for each step, from the step `first` on."""
        return await _steps(self.core, run_id, first, limit, reveal)

    @operation
    async def edit(self, run_id: str, values: dict[str, Any], *, goto: Goto | None = None) -> Run:
        """Set keys of a paused or queued run's state. Reducers are bypassed.

        `goto` replaces a next step that has not begun.
        """
        targets = None if goto is None else await _targets(self.core, run_id, goto)
        return await edit(self.core, run_id, values, targets)


async def progress_at(
    core: Core, run_id: str, at: int | None, reveal: bool
) -> tuple[Progress, int]:
    """A graph's progress at a version, or else now, and that version."""
    run = await reading.require(core, RUN, run_id)
    if at is not None and check_count("at", at, least=1) > run.version:
        raise InvalidValue(f"Run {run_id!r} has no version {at}; it is at {run.version}.")
    progress = Progress()
    rows = await history.since_snapshot(core, run.stream, at or run.version)
    for record in await _present(core, rows, reveal):
        progress.add(record.event)
    return progress, at or run.version


async def _steps(
    core: Core, run_id: str, first: int, limit: int | None, reveal: bool
) -> list[Checkpoint]:
    check_count("step", first)
    most = None if limit is None else check_count("limit", limit, least=1)
    progress, found = Progress(), []
    run = await reading.require(core, RUN, run_id)
    async for rows in reading.pages(core.store, run.tenant, run.stream, run.version):
        for record in await _present(core, rows, reveal):
            progress.add(record.event)
            if isinstance(record.event, g.Stepped) and progress.step >= first:
                found.append(_checkpoint(progress, record.version))
                if len(found) == most:
                    return found
    return found


async def edit(
    core: Core, run_id: str, values: dict[str, Any], targets: tuple[g.Target, ...] | None
) -> Run:
    async def work(unit: Unit) -> RunDraft:
        draft = await control.lock(unit, run_id)
        run = draft.state
        if run.status not in (RunStatus.PAUSED, RunStatus.QUEUED):
            advice = "Pause it first." if run.active else "Fork it, and edit the fork."
            raise Refused(f"Run {run_id!r} is {run.status}, so it cannot be edited. {advice}")
        if run.step is None:
            raise Refused(f"Run {run_id!r} has taken no step of a graph, so it has no state.")
        if targets is not None and run.mid_step:
            raise Refused(
                f"Run {run_id!r} is in the middle of a step, so it cannot be sent elsewhere. "
                f"Fork it with turn={run.step}, and edit the fork."
            )
        draft.decide(g.StateEdited(values, targets, core.actor))
        return draft

    return view(await core.change(work))


async def _targets(core: Core, run_id: str, goto: Goto) -> tuple[g.Target, ...]:
    targets = tuple(one for one in ([goto] if isinstance(goto, g.Target) else goto) if one != g.END)
    nodes = (await progress_at(core, run_id, None, False))[0].shape.nodes
    for one in targets:
        if nodes and (name := g.node_of(one)) not in nodes:
            raise InvalidValue(
                f"Run {run_id!r} has no node {name!r}. Its nodes are: {', '.join(nodes)}. "
                "To go to one that was added since, use the graph's own `edit`."
            )
    return targets


async def _present(core: Core, rows: Sequence[Row], reveal: bool) -> list[Record]:
    if reveal:
        await reading.check_chain(core.store, rows)
    records = reading.present(core, rows, reveal=reveal)
    for index, record in enumerate(records):
        is_gone = is_lossy(record) if reveal else record.data is None
        if is_gone and record.type.startswith("graph."):
            raise ContentDropped(
                f"The state cannot be read: the content of event {record.version} of "
                f"{record.stream!r} was dropped, by a redaction policy, compaction or erasure."
            )
        if isinstance(record.event, g.Stepped) and record.event.base:
            records[index] = await state_chain.presented(core, record, reveal)
    return records


def _checkpoint(progress: Progress, version: int) -> Checkpoint:
    unfinished = [
        call.node for call in progress.calls.values() if not call.outcome or call.outcome.error
    ]
    state = msgspec.to_builtins(progress.state)  # A copy, for steps share their values.
    return Checkpoint(max(progress.step, 0), version, state, tuple(unfinished), progress.shape)
