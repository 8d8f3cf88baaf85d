"""A thread is a chain of runs, each of which goes on from the conversation of the one before."""

import builtins
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core, Unit
from ..entities.entity import Entity, Summary, is_erased
from ..entities.operations import Api, Mode, operation
from ..errors import ContentDropped, IntegrityError, MissingKey, NotFound, Refused
from ..events import Event
from ..store import Head, HeadQuery, Row
from ..values.codec import Value
from ..values.messages import Message
from . import state_chain
from .events import RunEvent, RunStarted
from .fold import RUN, run_of
from .history import history, transcribe
from .pending import Pending, Watch
from .state import Run, RunDraft, RunStatus
from .transcript import Transcript

UNREADABLE = "unreadable"
"""The kind of failure of a run whose conversation could not be read."""
_CANNOT_READ = (ContentDropped, IntegrityError, MissingKey)


class RunJoined(Event, tag="thread.run_joined"):
    thread_id: str
    run_id: str


class RunsExcluded(Event, tag="thread.runs_excluded"):
    """Runs that join the thread from here on go on without these."""

    run_ids: tuple[str, ...]


class RunErased(Event, tag="thread.run_erased"):
    """A summary may repeat this run, so the next message reads the thread from its start."""

    run_id: str


ThreadEvent = RunJoined | RunsExcluded | RunErased


class Thread(Value, frozen=True):
    id: str = ""
    last_run_id: str | None = None
    excluded: tuple[str, ...] = ()
    """The runs that were excluded since the last joined. The next takes these over as `omits`."""
    erasures: int = 0


def evolve(thread: Thread, event: ThreadEvent) -> Thread:
    if isinstance(event, RunsExcluded):
        return replace(thread, excluded=(*thread.excluded, *event.run_ids))
    if isinstance(event, RunErased):
        return replace(thread, erasures=thread.erasures + 1)
    return Thread(event.thread_id, event.run_id, erasures=thread.erasures)


THREAD = Entity[Thread, ThreadEvent](
    "thread",
    initial=Thread(),
    decide=lambda thread, event: [event],
    evolve=evolve,
    summarise=lambda thread: Summary(thread_id=thread.id),
)


async def back_from(
    core: Core,
    run_id: str | None,
    omits: Iterable[str] = (),
    expected: int = 16,
    last_of: str | None = None,
) -> AsyncIterator[tuple[Run, bool]]:
    """A run and those that it follows, newest first, without the omitted ones.

    With each comes whether it saw a run that is now omitted. The first query is for the
    `expected` number of runs. Name the thread that the run is the `last_of`, to save a query.
    """

    async def page(thread_id: str, until: int | None) -> dict[str, Head]:
        nonlocal expected
        query = HeadQuery(tenant=core.tenant, kind=RUN.kind, thread_id=thread_id, until=until)
        limit, expected = min(expected, reading.PAGE), expected * 4
        return {one.stream: one for one in await core.store.find(replace(query, limit=limit))}

    omitted, heads = set(omits), await page(last_of, None) if last_of else {}
    while run_id is not None:
        stream = RUN.stream(run_id)
        if not (
            head := heads.get(stream) or await reading.head_of(core.store, core.tenant, stream)
        ):
            raise ContentDropped(
                f"The conversation goes on from run {run_id!r}, which is not in this database or "
                "bundle. Export it again from the database that has the earlier runs."
            )
        run = run_of(head)
        if run_id in omitted:
            omitted.remove(run_id)
        else:
            yield run, bool(omitted)
        omitted.update(run.omits)
        run_id = run.follows
        if run_id and head.thread_id and RUN.stream(run_id) not in heads:
            heads = await page(head.thread_id, head.created + 1)


async def chain(core: Core, last_run_id: str | None, omits: Iterable[str] = ()) -> list[Run]:
    """The runs of a conversation, oldest first."""
    return [run async for run, _ in back_from(core, last_run_id, omits, reading.PAGE)][::-1]


def has_joined(run: Run | RunStarted) -> bool:
    """A sub-agent or a fork may have a thread's id, but is no part of its conversation."""
    return run.thread_id is not None and run.parent_id is None and run.forked_from is None


async def check_readable(core: Core, follows: str, omits: tuple[str, ...]) -> None:
    """Raise if a new run could not read the conversation that it is to go on from.

    The last run could read those before it, and compaction takes a thread whole, so as a rule
    it is enough to read the last.
    """
    in_doubt = bool(omits)
    async for run, _ in back_from(core, follows, omits):
        await events_of(core, run)
        in_doubt |= run.error is not None and run.error.kind == UNREADABLE
        in_doubt |= any(one.kind == "mismatch" for one in run.pending)
        if not in_doubt:
            return


async def events_of(core: Core, run: Run, at_hand: Sequence[Row] = ()) -> list[RunEvent]:
    with advising(run, of_messages=True):
        found = await history(core, run.stream, run.version, "continued", at_hand)
        return [event for _, event in found]


@contextmanager
def advising(run: Run, of_messages: bool = False) -> Iterator[None]:
    """Add, to an error in reading an earlier run, how to continue its thread without it."""
    try:
        yield
    except _CANNOT_READ as error:
        if run.thread_id is None or run.parent_id is not None:
            raise
        how = f"journal.threads.exclude({run.thread_id!r}, {run.id!r})"
        if of_messages:
            every = f"*journal.threads.unreadable({run.thread_id!r})"
            how += f". Without all such runs: journal.threads.exclude({run.thread_id!r}, {every})"
        raise type(error)(f"{error} To go on in the thread without that run: {how}.") from None


async def unfinished(
    run_id: str | None, load: Callable[[str], Awaitable[RunDraft]]
) -> RunDraft | None:
    """The latest run that has not ended, of this one and those that it follows.

    One that was cancelled or failed may have been waiting for its turn, so we look past it.
    """
    while run_id is not None and (draft := await load(run_id)).version:
        if draft.state.active:
            return draft
        run_id = None if draft.state.status is RunStatus.COMPLETED else draft.state.follows
    return None


def waiting_for(earlier: Head, is_parked: bool = False) -> Pending:
    """What a run waits for until its turn. If it `is_parked`, any change of `earlier` wakes it."""
    reason = f"It waits for run {earlier.run_id!r}, which is before it in its thread."
    wakes_on: Literal["change", "end"] = "change" if is_parked else "end"
    watch = Watch(earlier.stream, earlier.version, wakes_on=wakes_on, parked=is_parked)
    return Pending("thread", "thread", reason, watch=watch)


class Threads(Api[Mode]):
    """`journal.threads`. A thread that has had no run is empty.

    A message is refused at the start, with `ContentDropped` or `MissingKey`, if a run of its thread
    can no longer be read. `start` checks only the last run: if an older one cannot be read, the
    queued message fails as `unreadable`, and those after it are refused. Each error names the run
    to `exclude`.

    A provider that refuses a message or an attachment would refuse every later request that has it.
    So if a run's first request gets the status 400, 413, 415 or 422, it is sent again without the
    messages of earlier runs that no model answered, and then without their attachments. A refusal
    to answer leads to the first of those tries. The model sees a note in each gap, each try is a
    `run.context_withheld` event, and what was left out stays out only if that helped.

    A message reads its thread only as far back as the last trim cut, so a long thread costs what a
    short one does. It reads the whole thread again, until the next trim, after one of its runs is
    erased or excluded. It always does so if the runs hold a registered value, which later runs must
    know to hide.
    """

    @operation
    async def runs(self, thread_id: str) -> builtins.list[Run]:
        """The runs that make up the conversation, oldest first. Sub-agents' are not among them."""
        await state_chain.fill_outputs(self.core, runs := await self._runs(thread_id))
        return runs

    @operation
    async def messages(self, thread_id: str, *, reveal: bool = False) -> builtins.list[Message]:
        """The whole conversation, whatever was trimmed from the model's view of it."""
        if is_erased((await reading.load(self.core, THREAD, thread_id)).head):
            raise ContentDropped(f"The thread {thread_id!r} was erased. Use a new id.")
        transcript = Transcript()
        for run in await self._runs(thread_id):
            await transcribe(self.core, run, transcript, reveal)
        return transcript.messages

    @operation
    async def unreadable(self, thread_id: str) -> builtins.list[str]:
        """The ids of the ended runs whose messages this journal cannot read, oldest first.

        Their content was dropped or damaged, or needs a key that the journal lacks.
        """
        found = []
        for run in await self._runs(thread_id):
            try:
                if not run.active:
                    await events_of(self.core, run)
            except _CANNOT_READ:
                found.append(run.id)
        return found

    @operation
    async def exclude(self, thread_id: str, /, *run_ids: str) -> None:
        """Leave runs that have ended out of the conversation, from its next message on.

        The runs themselves stay as they are, and the thread records who left them out.

        Earlier runs still replay. Trims and summaries that were made with such a run in view are
        made anew. A graph goes on from the state of its latest run that is not excluded.
        """
        for run_id in run_ids:
            run = (await reading.require(self.core, RUN, run_id)).state
            if run.thread_id != thread_id or run.parent_id is not None:
                raise NotFound(f"Run {run_id!r} is not one of the runs of thread {thread_id!r}.")
            if run.active:
                raise Refused(f"Run {run_id!r} is {run.status}. Cancel it before you exclude it.")
        included = {run.id for run in await self._runs(thread_id)}

        async def work(unit: Unit) -> None:
            thread = await unit.lock(THREAD, thread_id)
            if new := sorted(included.intersection(run_ids).difference(thread.state.excluded)):
                thread.decide(RunsExcluded(tuple(new)))

        await self.core.change(work)

    async def _runs(self, thread_id: str) -> builtins.list[Run]:
        thread = (await reading.load(self.core, THREAD, thread_id)).state
        return await chain(self.core, thread.last_run_id, thread.excluded)
