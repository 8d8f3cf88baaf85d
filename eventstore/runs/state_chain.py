"""A graph's state across the runs of a thread, stored as what each run changed.

A run that takes over a large state names the run that it came from, its *base*. Its first step and
its output are then patches on the base's output, which may be a patch in turn. Patches are kept in
the runs' heads, so one query reads a whole chain, and compaction leaves it intact. Once a chain
costs much more to read than the state that it adds up to, an output is stored whole again.

Nothing above this module has to know: it turns such runs and events back into whole ones.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, cast

import msgspec
from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core
from ..entities.draft import Draft
from ..entities.entity import is_erased
from ..errors import ContentDropped
from ..limits import EVENT_BYTES
from ..records import Record
from ..scanner.scanning import has_placeholder
from ..secrets.redactor import Redactor
from ..store import Head, HeadQuery
from ..values.cache import Cache
from ..values.codec import dumps, loads
from . import events as e
from . import graph_events as g
from . import patches
from .fold import RUN
from .state import Run, RunStatus

SMALLEST_BASE = 2048
"""A state of fewer bytes is copied from run to run."""
LONGEST_CHAIN = 2000
_MOST_BYTES_READ = 4
"""For each byte of the state."""
_REVEAL_BYTES = 32_768
"""What reading a masked run counts as, for its originals take a query of their own."""
_KEPT, _KEPT_BYTES = 128, 32 * 2**20


class _ChainCost(NamedTuple):
    """What it takes to read a chain."""

    size: int = 0
    is_masked: bool = False

    def plus(self, heads: Iterable[Head]) -> "_ChainCost":
        states = [head.state or "" for head in heads]
        masked = sum(map(has_placeholder, states))
        size = self.size + sum(map(len, states)) + masked * _REVEAL_BYTES
        return _ChainCost(size, self.is_masked or masked > 0)


class Inherited(NamedTuple):
    """The state that a run takes over from an earlier one."""

    state: dict[str, Any]
    base: e.StateBase | None = None
    """None if the run is to store a copy, and not refer to it."""
    cost: _ChainCost = _ChainCost()

    def first_step(self, step: g.Stepped, input: dict[str, Any], redactor: Redactor) -> g.Stepped:
        """Step 0 as it is stored: with the least patch, on the base or else on the run's input."""
        if step.patch is None:  # A fan-out has no state.
            return step
        state = patches.apply(input, step.patch)
        if (patch := self._patch_to(state, redactor)) is None:
            return replace(step, patch=patches.diff(input, state) or None)
        return replace(step, patch=patch or None, base=self.base)

    def whole_step(self, step: g.Stepped) -> g.Stepped:
        """The reverse: a step 0 that needs no other run."""
        state = _apply(self.state, step.patch or {})
        # Removing the input's keys first keeps the order that they have in the base.
        return replace(step, patch={"remove": list(state), "set": state}, base=None)

    def completion(self, completed: e.RunCompleted, redactor: Redactor) -> e.RunCompleted:
        """The run's last event as it is stored: with a patch for its output, if that pays."""
        if self.base is None or self.base.depth >= LONGEST_CHAIN:
            return completed
        size = len(dumps(completed.output))
        if size > EVENT_BYTES or self.cost.size > size * _MOST_BYTES_READ:
            return completed
        patch = self._patch_to(completed.output, redactor)
        if patch is None or len(dumps(patch)) > size // 2:
            return completed
        return replace(completed, output=None, patch=patch)

    def _patch_to(self, state: dict[str, Any], redactor: Redactor) -> patches.Patch | None:
        """The patch from the base, unless there is none or it could not be stored safely.

        A hook may change what is stored, and a patch fits only the very state that it is for.
        And a patch may part a secret from the text by which redaction knows it, as in `Bearer `.
        """
        if self.base is None or redactor.policy.on_write:
            return None
        patch = patches.diff(self.state, state)
        if _splits_no_value(patch):
            return patch

        def masked(values: dict[str, Any]) -> Any:
            return cast(g.StateDerived, redactor.prepare(g.StateDerived(values))[0]).values

        shown = masked(state)
        return (
            patch if shown is state or shown == _apply(masked(self.state), masked(patch)) else None
        )


class _ChainLink(msgspec.Struct):
    """The fields of a `Run` that a chain needs. They decode in a fraction of the time."""

    result: Any = None
    base: e.StateBase | None = None
    output_patch: patches.Patch | None = None


class ChainReader:
    """Reads outputs by way of their bases, and remembers the heads for the next."""

    def __init__(self, core: Core, tenant: str, reveal: bool) -> None:
        self._core = replace(core, tenant=tenant, all_tenants=False)
        self._reveal = reveal
        self._heads: dict[str | None, Head] = {}
        self._outputs: dict[str, Any] = {}
        self.used: list[Head] = []
        """The heads that went into what was read."""

    async def output(self, run_id: str) -> Any:
        """A completed run's output. It shares values with the other outputs of this reader."""
        later: list[patches.Patch] = []
        id = run_id
        while (state := self._outputs.get(id)) is None:
            link = await self._link(id)
            if link.output_patch is None or link.base is None:
                state = link.result
                break
            later.append(link.output_patch)
            if (state := link.base.state) is not None:
                break
            if len(later) > LONGEST_CHAIN:
                raise _gone(run_id)
            id = link.base.run_id
        for patch in reversed(later):
            state = _apply(state, patch)
        self._outputs[run_id] = state
        return state

    async def inherited_by(self, run_id: str) -> Inherited:
        """What a run that has a base took over from it."""
        base = (await self._link(run_id)).base
        if base is None:
            raise _gone(run_id)
        state = await self.output(base.run_id) if base.state is None else base.state
        return Inherited(state, base, _ChainCost().plus(self.used))

    async def _link(self, run_id: str) -> _ChainLink:
        core = self._core
        head = self._heads.get(run_id) or await _head(core, run_id)
        if head is None or head.state is None or is_erased(head):
            raise _gone(run_id)
        self.used.append(head)
        if self._reveal and has_placeholder(head.state):
            run = await reading.reveal(
                core, Draft(RUN, core.tenant, head.stream, head, core.redactor)
            )
            link = _ChainLink(run.result, run.base, run.output_patch)
        else:
            link = loads(head.state, _ChainLink)
        if link.base and link.output_patch is not None and link.base.state is None:
            await self._read_ahead(head, link.base)
        return link

    async def _read_ahead(self, head: Head, base: e.StateBase) -> None:
        """As a rule, the rest of a chain is the graph's completed runs just before this one."""
        if base.run_id in self._heads or base.run_id in self._outputs:
            return
        query = HeadQuery(
            tenant=head.tenant,
            kind=RUN.kind,
            thread_id=head.thread_id,
            names=(str(head.name),),
            statuses=(RunStatus.COMPLETED.value,),
            before=(head.created, head.tenant, head.stream),
            limit=base.depth,
        )
        self._heads |= {one.run_id: one for one in await self._core.store.find(query)}


class RecentOutputs:
    """The last outputs of a graph's threads, so that the next message need not read a chain.

    One counts only while its run's head, which is read each time, has the same hash. So nothing is
    found that was erased since, or is of another database. What redaction masks is never kept.
    """

    def __init__(self) -> None:
        self._kept = Cache[tuple[str, str | None], tuple[str, Inherited]](_KEPT, _KEPT_BYTES)

    async def inherit(self, core: Core, run_id: str) -> Inherited:
        """A completed run's output, for a later run of its thread to build on."""
        head = await _head(core, run_id)
        if head:
            hash, kept = self._kept.get((head.tenant, head.thread_id)) or (None, None)
            if kept and hash == head.hash:
                return kept
        reader = ChainReader(core, core.tenant, reveal=True)
        state = await reader.output(run_id) or {}
        return self._keep(state, reader.used, len(reader.used), _ChainCost())

    def add(self, head: Head, output: Any, inherited: Inherited) -> None:
        """Keep the output of a run that has just completed with a patch, and whose head this is."""
        if inherited.base:
            self._keep(output, [head], inherited.base.depth + 1, inherited.cost)

    def _keep(self, state: Any, heads: list[Head], depth: int, cost: _ChainCost) -> Inherited:
        if len(dumps(state)) < SMALLEST_BASE:
            return Inherited(state)
        inherited = Inherited(state, e.StateBase(str(heads[0].run_id), depth), cost.plus(heads))
        if not inherited.cost.is_masked:
            last = heads[0]
            self._kept.put(
                (last.tenant, last.thread_id), (last.hash, inherited), inherited.cost.size
            )
        return inherited


async def fill_outputs(core: Core, runs: list[Run], reveal: bool = False) -> None:
    """Replace each run that has a patch for its output by one that has the output.

    One whose base is gone stays as it is, and its `output` raises.
    """
    readers: dict[str, ChainReader] = {}
    patched = [
        (run.base.depth, index)
        for index, run in enumerate(runs)
        if run.base and run.output_patch is not None
    ]
    for _, index in sorted(patched):  # Oldest first, so that each builds on the one before.
        run = runs[index]
        reader = readers.setdefault(run.tenant, ChainReader(core, run.tenant, reveal))
        with suppress(ContentDropped):
            output = msgspec.to_builtins(await reader.output(run.id))  # A copy of its own.
            runs[index] = replace(run, result=output, output_patch=None)


async def with_output(core: Core, run: Run, reveal: bool = False) -> Run:
    """As `fill_outputs`, for one run."""
    await fill_outputs(core, runs := [run], reveal)
    return runs[0]


def needs_base(event: object) -> bool:
    """Whether the event is a patch on another run's output."""
    if type(event) is g.Stepped:
        return event.base is not None
    return type(event) is e.RunCompleted and event.patch is not None


async def whole(core: Core, record: Record, reveal: bool) -> Record:
    """A record that `needs_base`, as it would be had its run stored the whole state."""
    event, reader, run_id = record.event, ChainReader(core, record.tenant, reveal), record.run_id
    assert run_id and isinstance(event, g.Stepped | e.RunCompleted)
    if isinstance(event, g.Stepped):
        event = (await reader.inherited_by(run_id)).whole_step(event)
    else:
        event = replace(event, output=await reader.output(run_id), patch=None)
    return replace(record, event=event)


async def presented(core: Core, record: Record, reveal: bool) -> Record:
    """As `whole`, for the application, whose `on_read` hook must see what the base adds."""
    record, hook = await whole(core, record, reveal), core.redactor.policy.on_read
    return core.redactor.through(hook, record) if hook else record


async def bases(core: Core, heads: Iterable[Head]) -> list[Head]:
    """The other runs without which the states of these streams cannot be read, oldest first."""
    heads = list(heads)
    reader = ChainReader(core, core.tenant, reveal=False)
    for head in heads:
        if run := having_base(head):
            with suppress(ContentDropped):
                await reader.inherited_by(run.id)
    own = {head.stream for head in heads}
    return list({one.stream: one for one in reader.used[::-1] if one.stream not in own}.values())


def having_base(head: Head) -> Run | None:
    """The head's run, if it is one whose state needs another's."""
    if head.kind != RUN.kind or '"base"' not in (head.state or ""):
        return None
    run = RUN.state_of(head)
    return run if run.base and run.base.state is None else None


async def _head(core: Core, run_id: str) -> Head | None:
    return await reading.head_of(core.store, core.tenant, RUN.stream(run_id))


def _splits_no_value(patch: patches.Patch) -> bool:
    """Whether it only sets keys, or adds whole objects to lists, as a chat does."""
    added = [*patch.get("append", {}).values(), *patch.get("prepend", {}).values()]
    are_objects = (type(items) is list and set(map(type, items)) == {dict} for items in added)
    return "within" not in patch and all(are_objects)


def _apply(state: Any, patch: patches.Patch) -> Any:
    """If redaction hides a patch whole, the state after it is that placeholder, not the old one."""
    return patches.apply(state, patch) if patch.keys() <= patches.PARTS else patch


def _gone(run_id: str) -> ContentDropped:
    return ContentDropped(
        f"The state builds on that of run {run_id!r}, which was erased or is not in this database."
    )
