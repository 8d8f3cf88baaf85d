"""Queues a run, or takes ownership of one: a new run, a stored one, or a run's child."""

import os
import socket
from functools import partial
from typing import Any

from msgspec.structs import replace

from eventstore.backlog import check_priority
from eventstore.entities import batching, reading
from eventstore.entities.core import Core, Unit
from eventstore.entities.entity import SUBJECT, require_unerased
from eventstore.entities.leases import ClockWatch
from eventstore.errors import ContentDropped, InvalidValue, UsageError
from eventstore.execution.executor import EAGER_SIZE
from eventstore.execution.retries import OUTAGES
from eventstore.journal import AnyJournal, core_of
from eventstore.runs import control, conversations, ownership, retrying, starting, state_chain
from eventstore.runs import events as e
from eventstore.runs.access import STEERING, Access
from eventstore.runs.api import new_id
from eventstore.runs.fold import RUN
from eventstore.runs.ownership import Owner
from eventstore.runs.pending import Approve
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.runs.threads import THREAD
from eventstore.secrets.prescan import scan_ahead
from eventstore.values import clock
from eventstore.values.codec import dumps
from eventstore.values.files import File
from eventstore.values.messages import Image

from .children import roll_up
from .options import RunOptions, StartOptions, check_unknown_tool, names, patterns
from .session import Program, Session, Suspended
from .waiting import Linger, lingering

_CLOCK_CHECK = 0.25
"""Seconds between looks at the store's clock, while `resume` waits for a lease to end."""


async def run_child(
    parent: Session, child: Program, input: Any, name: str, options: RunOptions, linger: Linger
) -> Run:
    """Run a child to its end under the parent's owner, or raise Suspended if it pauses."""
    recorder = parent.recorder
    parent.track_children()
    try:
        run = await _attach(child, parent, input, f"{recorder.run.id}.{name}", options, linger)
    except OUTAGES as error:
        recorder.failure = recorder.failure or error  # It is not the child's outcome.
        raise
    if run.active:
        raise Suspended(run)
    roll_up(recorder, run)
    return run


async def _attach(
    runnable: Program, parent: Session, input: Any, run_id: str, options: RunOptions, linger: Linger
) -> Run:
    """Start a child, or take up the one of this id, under the parent's owner."""
    core, recorder = parent.core, parent.recorder
    placed: RunOptions = {**options, "run_id": run_id, "parent_id": recorder.run.id}
    start = _at_once(_plan(runnable, input, placed, parent.access))
    start = replace(start, event=replace(start.event, attached=True))
    await scan_ahead(start.event)
    ended = None
    if (retries := recorder.children_to_retry.get(run_id)) is not None:
        ended = await core.executor.run(_before_its_end(core, run_id, retries))

    async def take(unit: Unit) -> tuple[RunDraft, bool]:
        # The parent's head is locked first here, and by whoever cancels the tree.
        heads = await unit.heads(recorder.draft.stream, RUN.stream(run_id))
        ownership.require(control.existing(unit, recorder.run.id, heads), recorder.run.fence)
        is_new = RUN.stream(run_id) not in heads
        draft = (
            await starting.start(unit, start) if is_new else control.existing(unit, run_id, heads)
        )
        runnable._require_own(draft.state)
        if ended and draft.state.retries == ended.retries:
            draft.decide(retrying.retried(ended, await unit.transaction.now(), core.actor))
        takes = draft.state.active and not ownership.waits_for_people(draft.state)
        if takes:
            ownership.take(draft, recorder.owner, 0)
        return draft, takes

    draft, taken = await core.executor.run_shielded(core.change(take))
    if not taken:
        return await _as_stored(runnable, core, draft)
    session = Session(
        runnable, core, draft, recorder.owner, options.get("deps", parent.deps), recorder.draining
    )
    session.access = session.access.narrowed(parent.access)
    session.linger = lingering(linger)
    session.recorder.attach_to(recorder)
    if runnable.workspaces is None:  # Else its provider might be asked to clean up the parent's.
        session.workspace = parent.workspace
    return await session.execute()


async def _before_its_end(core: Core, child_id: str, retries: int) -> Run | None:
    """A retried parent's child as it last was at work, if that is now to be retried as well."""
    draft = await reading.require(core, RUN, child_id)
    child = draft.state
    has_failed = child.status in (RunStatus.FAILED, RunStatus.CANCELLED)
    if has_failed and child.retries == retries and not retrying.is_final(child):
        return await retrying.before_its_end(core, draft)
    return None


async def begin(runnable: Program, core: Core, input: Any, options: RunOptions) -> Session | Run:
    """A new run's session, or the busy run into which the input was steered."""
    start, owner = _at_once(_plan(runnable, input, options)), _owner(runnable)
    await runnable._check_setup()
    await scan_ahead(start.event)
    # To read a value that an earlier run registered as a secret makes it one of this run's too.
    reader, earlier = replace(core, redactor=core.redactor.for_run()), None
    if start.event.thread_id or start.event.follows:
        earlier = await core.executor.run(_check_earlier(runnable, reader, start.event, True))

    async def work(unit: Unit) -> RunDraft:
        draft = await starting.start(unit, start)
        if draft.id == start.event.run_id:
            ownership.take(draft, owner, clock.bound(draft.state.started_at) or 0)
        return draft

    draft = await batching.change(core, work, is_small=_is_small(start.event))
    if draft.id != start.event.run_id:
        return view(draft)
    session = Session(runnable, reader, draft, owner, options.get("deps"))
    session.first = start.event
    if earlier and earlier.is_final_for(draft.state):
        session.earlier = earlier
    return session


async def queue(
    runnable: Program, core: Core, input: Any, options: StartOptions, above: Access | None = None
) -> Run:
    start = _plan(runnable, input, options, above)
    if core.executor.is_async:  # Else this is not on the loop.
        await scan_ahead(start.event)
    await _check_earlier(runnable, core, start.event)
    return view(await core.change(partial(_queue, start)))


async def queue_in(unit: Unit, runnable: Program, input: Any, options: StartOptions) -> RunDraft:
    """As `queue`, with whatever else the unit commits, for a run that follows no other."""
    return await _queue(_plan(runnable, input, options), unit)


async def _queue(start: starting.Start, unit: Unit) -> RunDraft:
    draft = await starting.start(unit, start)
    if any(payload.lossy for payload in draft.payloads):
        raise ContentDropped(
            "The redaction policy drops some of this input, so no worker could read it. "
            "Use 'mask' for what must be read again, or `run` it in this process."
        )
    return draft


async def resume(
    runnable: Program,
    core: Core,
    run_id: str,
    takeover: bool,
    deps: object,
    only_orphaned: bool = False,
) -> Run:
    owner, watch = _owner(runnable), ClockWatch()

    async def work(unit: Unit) -> tuple[RunDraft, bool]:
        draft = await control.lock(unit, run_id)
        run, now = draft.state, await unit.transaction.now()
        runnable._require_own(run)
        control.require_ours(run, "resumed")
        if run.attached and run.active:
            raise UsageError(f"Run {run.id!r} is part of run {run.parent_id!r}. Resume that one.")
        if not run.active and draft.due and (takeover or draft.due <= now):  # For its workspace.
            ownership.take_to_tidy(draft, now)
            return draft, True
        if not run.active or (ownership.is_held(draft, watch.trusted(now)) and not takeover):
            return draft, False
        for one in () if only_orphaned else run.pending:  # To resume is to say "go on" to these.
            if one.only_resumes and one.id == one.own_id:
                draft.decide(e.Answered(one.id, Approve(), clock.to_time(now), core.actor))
        if ownership.waits_for_people(draft.state) or ownership.is_early(run, now):
            return draft, False
        ownership.take(draft, owner, now)
        return draft, True

    await runnable._check_setup()
    # Under a lease a run is due in the future, so this skips the steps of its owner.
    with core.subscribe(
        streams=[RUN.stream(run_id)], where=lambda notice: (notice.due or 0) <= clock.now()
    ) as changes:
        while True:
            await core.executor.run(watch.check(core))
            draft, taken = await core.executor.run_shielded(core.change(work))
            if taken or draft.state.status is not RunStatus.RUNNING:
                break
            only_orphaned = True
            await changes.wait_on_loop(_CLOCK_CHECK)
    if not taken:
        return await _as_stored(runnable, core, draft)
    session, was_active = Session(runnable, core, draft, owner, deps), draft.state.active
    run = await session.execute()
    return run if was_active else await _as_stored(runnable, core, session.recorder.draft)


def _plan(
    runnable: Program, input: Any, options: StartOptions, above: Access | None = None
) -> starting.Start:
    """Check the options, and make the run's first event. `above` is what its parent may do."""
    if unknown := options.keys() - RunOptions.__annotations__.keys():
        raise UsageError(
            f"There is no option {min(unknown)!r}. Try {', '.join(RunOptions.__annotations__)}."
        )
    if options.get("on_busy", "queue") not in ("queue", "reject", "steer"):
        raise InvalidValue("on_busy is 'queue', 'reject' or 'steer'.")
    if options.get("run_class", "interactive") not in STEERING:
        raise InvalidValue("run_class is 'interactive' or 'background'.")
    allow, subject = options.get("allow_tools"), options.get("subject")
    how = options.get("unknown_tool")
    access = replace(
        runnable.access,
        run_class=options.get("run_class", "interactive"),
        allow=runnable.access.allow + (() if allow is None else (patterns("allow_tools", allow),)),
        deny=runnable.access.deny + patterns("deny_tools", options.get("deny_tools", ())),
        tier=options.get("tier"),
        task_kind=options.get("task_kind"),
        unknown_tool=how and check_unknown_tool(how),
    )
    run_id = options.get("run_id")
    run_id = new_id() if run_id is None else run_id
    stored, attached = runnable._stored_input(input)
    event = e.RunStarted(
        run_id,
        runnable.name,
        stored,
        clock.utcnow(),
        root_id=run_id,
        parent_id=options.get("parent_id"),
        thread_id=options.get("thread_id"),
        labels=(options.get("labels") or {}) | ({} if subject is None else {SUBJECT: subject})
        or None,
        images=tuple(one for one in attached if isinstance(one, Image)),
        files=tuple(one for one in attached if isinstance(one, File)),
        follows=options.get("follows"),
        access=access.narrowed(above) if above else access,
    )
    budgets = names("budgets", options.get("budgets", ()))
    shared = runnable.limits.for_tree() if runnable._delegates else None
    on_busy, not_before = options.get("on_busy", "queue"), options.get("not_before")
    if on_busy == "steer" and not_before is not None:
        raise UsageError("A message that is steered in cannot wait. Drop not_before or on_busy.")
    if (priority := options.get("priority")) is not None:
        check_priority(priority)
    return starting.Start(event, runnable.budget, shared, budgets, on_busy, not_before, priority)


def _at_once(start: starting.Start) -> starting.Start:
    if start.not_before is not None:
        raise UsageError("This runs at once, so it takes no not_before. Queue it with `start`.")
    return start


async def _as_stored(runnable: Program, core: Core, draft: RunDraft) -> Run:
    run = view(draft)
    if run.status is not RunStatus.COMPLETED:
        return run
    revealed = await core.executor.run(reading.reveal(core, draft))
    if revealed.output_patch is None:
        return runnable._with_output(run, revealed.result)
    reader = state_chain.ChainReader(core, run.tenant, reveal=True)
    return runnable._with_output(run, await core.executor.run(reader.output(run.id)))


async def _check_earlier(
    runnable: Program, core: Core, event: e.RunStarted, runs_here: bool = False
) -> conversations.Earlier | None:
    """Refuse a run that could not read what it goes on from, before it joins a thread.

    For one that `runs_here`, it returns the conversation and whether that has ended, so that the
    run need not read them again. A graph has no conversation, and gets no events.
    """
    follows, omits, thread = event.follows, event.omits, None
    if thread_id := starting.joined_thread(event):
        thread = (await reading.load(core, THREAD, thread_id)).state
        follows, omits = thread.last_run_id, thread.excluded
    elif follows:
        require_unerased((await reading.require(core, RUN, follows)).head)
    if follows and runs_here and runnable._converses:
        return await conversations.read(core, follows, omits, thread)
    if follows:
        await runnable._check_earlier(core, follows, omits)
    if follows and runs_here:
        has_ended = (await reading.load(core, RUN, follows)).state.status is RunStatus.COMPLETED
        return conversations.Earlier(follows, omits, [], has_ended, 0)
    return None


def _is_small(event: e.RunStarted) -> bool:
    try:
        return len(dumps(event)) < EAGER_SIZE
    except (TypeError, ValueError, RecursionError):  # Storing it tells the caller what is wrong.
        return False


def process_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _owner(runnable: Program) -> Owner:
    return Owner(process_name(), runnable.lease)


def own_core(journal: AnyJournal) -> Core:
    if core_of(journal).executor.is_joined:
        raise UsageError(
            "A run cannot execute inside `within`, where its steps would not be durable. "
            "Pass the journal itself, or queue the run there with `start`."
        )
    return replace(journal.core, all_tenants=False)
