"""An invocation either starts a run, or goes on with one that has paused, failed or crashed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from eventstore.entities import optimistic, reading
from eventstore.entities.core import Core, Unit
from eventstore.entities.entity import is_erased
from eventstore.limits import check_name
from eventstore.records import to_records
from eventstore.runs import control, spans, starting
from eventstore.runs import events as e
from eventstore.runs.access import Access
from eventstore.runs.api import new_id
from eventstore.runs.fold import RUN, run_of
from eventstore.runs.pending import Answer
from eventstore.runs.state import Run, RunDraft, RunStatus, view
from eventstore.secrets.redactor import is_lossy
from eventstore.store import Head, HeadQuery, RowQuery
from eventstore.values import clock

from . import asking, files, leases, natives, past
from .past import ABANDONED, HISTORY, INPUT, Past, PastToolCall
from .recorder import FrameworkRecorder
from .tracking import WAITS_IN, Asked, FrameworkCall, RunStopped

BY_ITS_CALLER = "Its caller stopped it."
_LISTS_INDEXED = 8
_ACCESS = Access(steering=("cancel", "set_metadata"), max_depth=50)  # The framework sets limits.
_LISTED = (str(e.MessagesSent.__tag__), str(e.ValuesKept.__tag__))


@dataclass
class TakenRun:
    """A run that has just been taken."""

    draft: RunDraft
    past: Past
    inherited: list[PastToolCall] = field(default_factory=list)
    """The tool calls of the run before it, if any of those were denied or are in doubt."""
    lost: list[PastToolCall] = field(default_factory=list)
    """The calls that returned before a crash, of which the framework's state may know nothing."""
    starts_over: bool = False
    """It is given its input again, so a replay is to begin with this invocation."""
    messages: spans.Index = field(default_factory=spans.Index)
    history: spans.Index = field(default_factory=spans.Index)
    requests: dict[str, list[bytes]] = field(default_factory=dict)
    """By call, the keys of the messages that it sent in an invocation that was cut short."""
    children: dict[str, Run] = field(default_factory=dict)
    """Those of its earlier invocations."""

    @property
    def run(self) -> Run:
        """As it was when it was taken."""
        return self.past.run


async def open_root(recorder: FrameworkRecorder, invocation: FrameworkCall) -> TakenRun:
    core = recorder.core
    await leases.end_abandoned(core)
    recent = await _recent(core, invocation.thread_id)
    last = next(iter(_roots(recorder, recent)), None)
    earlier = await _resumed(recorder, invocation, recent) if invocation.resumption else None
    if not earlier and last and _may_have_doubts(last):
        earlier = await past.read(core, last)
        goes_on = _asks_again(recorder, invocation, earlier)
    else:
        goes_on = bool(earlier and not _is_forked(invocation, earlier))
    if earlier and goes_on:
        opened = await resume(recorder, invocation, earlier, recent)
        earlier = await _before(core, opened.run)
    else:
        if last and last.agent == invocation.name and invocation.ends_waiting:
            await _supersede(core, last)
        opened = await start(recorder, invocation, new_id())
        if recent:
            await _index(core, opened, recent)
    if earlier:
        _inherit(
            opened, earlier, opened.past.input if goes_on else recorder.plain(invocation.input)
        )
    return opened


def _inherit(opened: TakenRun, earlier: Past, input: object) -> None:
    """After a cancellation only a retry inherits, for a person who stops a run knows of it."""
    is_retry = (earlier.run.agent, earlier.input) == (opened.run.agent, input)
    if is_retry or earlier.run.status is not RunStatus.CANCELLED:
        opened.inherited = list(earlier.tools.values())
    if is_retry:
        opened.lost += _not_made_again(earlier.finished_unseen(), opened.past)


def _is_forked(invocation: FrameworkCall, earlier: Past) -> bool:
    """Whether it branches off a completed run. A saved state that was used once is refused."""
    assert invocation.resumption
    is_reused = earlier.awaits and not invocation.resumption.keeps_steps
    return earlier.run.status is RunStatus.COMPLETED and not is_reused


def _not_made_again(calls: list[PastToolCall], past: Past) -> list[PastToolCall]:
    """Of an earlier run's calls, those that no call of this one stands for yet."""
    for own in [one for one in past.tools.values() if one.has_returned]:
        if like := next((one for one in calls if one.is_like(own.name, own.arguments)), None):
            calls.remove(like)
    return calls


async def start(
    recorder: FrameworkRecorder,
    invocation: FrameworkCall,
    id: str,
    parent: Run | None = None,
    has_budget: bool = True,
) -> TakenRun:
    framework = invocation.framework or recorder.framework
    first = e.RunStarted(
        id,
        invocation.name,
        recorder.plain(invocation.input),
        clock.utcnow(),
        root_id=id,
        parent_id=parent.id if parent else None,
        thread_id=invocation.thread_id,
        labels=recorder.labels | {"framework": framework},
        access=_ACCESS,
        driver=framework,
    )
    plan = starting.Start(first, recorder.budget if has_budget else None, budgets=recorder.budgets)
    kept = _input_of(recorder, invocation)

    async def work(unit: Unit) -> RunDraft:
        draft = await starting.start(unit, plan)
        leases.take(recorder.core, draft, await unit.transaction.now())
        draft.add(kept)
        return draft

    return just_started(await optimistic.change(recorder.core, work))


def _input_of(recorder: FrameworkRecorder, invocation: FrameworkCall) -> list[e.RunEvent]:
    original = invocation.original
    return [] if original is None else recorder.kept(INPUT, [natives.pack(original)])


def just_started(draft: RunDraft) -> TakenRun:
    opened = TakenRun(draft, Past(view(draft)))
    opened.past.invocation = 1
    return opened


async def resume(
    recorder: FrameworkRecorder,
    invocation: FrameworkCall,
    earlier: Past,
    recent: Sequence[Head] = (),
) -> TakenRun:
    """Take the run at once, even from a live owner, which can then record nothing more."""
    core, resumption = recorder.core, invocation.resumption
    starts_over = not (resumption or earlier.run.parent_id)
    while True:
        _require_resumable(earlier.run)
        if resumption and earlier.has_gone_past(resumption.calls, resumption.replied_at):
            raise RunStopped(
                f"Run {earlier.run.id!r} has gone on from a later pause than this state's. "
                "Resume it with its latest state."
            )
        given = resumption.answers(earlier.awaited) if resumption else {}
        answers = list(asking.new_answers(recorder, earlier.run.id, earlier.awaited, given))
        extra = resumption.extra if resumption and earlier.awaits else None
        kept = [] if extra is None else recorder.kept(earlier.awaits[0], [natives.pack(extra)])
        kept += _input_of(recorder, invocation) if starts_over else []
        if earlier.run.status is RunStatus.RUNNING:
            await leases.abandon_below(core, earlier.run)
        draft, is_taken = await core.change(partial(_take, earlier, answers, kept))
        earlier = await past.read(core, view(draft), earlier)
        if is_taken:
            break
    earlier.go_back_to(resumption.calls if resumption else ())
    lost = [] if resumption and resumption.keeps_steps else earlier.finished_unseen()
    opened = TakenRun(draft, earlier, lost=lost, starts_over=starts_over)
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, parent_id=draft.id)
    opened.children = {one.id: one for one in map(run_of, await core.store.find(query))}
    await _index(core, opened, recent)
    return opened


async def _take(
    earlier: Past, answers: Sequence[tuple[Asked, Answer]], kept: list[e.RunEvent], unit: Unit
) -> tuple[RunDraft, bool]:
    """It does nothing if the run has changed since it was read, as by an answer."""
    core, run = unit.core, earlier.run
    askers = {one.pending.id.rpartition("/")[0] or run.id for one, _ in answers}
    heads = await unit.heads(*map(RUN.stream, {run.id, *askers}))
    drafts = {id: control.existing(unit, id, heads) for id in {run.id, *askers}}
    draft, micros = drafts[run.id], await unit.transaction.now()
    now = clock.to_time(micros)
    if draft.version != run.version:
        return draft, False
    if run.status is RunStatus.RUNNING:
        await leases.abandon(unit, draft)
    if not draft.state.active:
        draft.decide(e.RunRetried(now, core.actor))
        for one in earlier.awaited:  # Its end cleared the open questions, so ask them again.
            if not (one.answer or one.pending.watch):
                draft.decide(e.InputRequested(one.pending, one.key))
    for asked, answer in answers:
        asker_id, _, id = asked.pending.id.rpartition("/")
        if (asker := drafts[asker_id or run.id]).state.active:
            if asked.answer:  # It is overruled, so the record has the question twice.
                again = replace(asked.pending, id=id, watch=None, call_id=id.partition(":")[0])
                asker.decide(e.InputRequested(again if asker_id else asked.pending, asked.key))
            asker.decide(e.Answered(id, answer, now, core.actor))
    leases.take(core, draft, micros)
    draft.add(kept)
    return draft, True


def _require_resumable(run: Run) -> None:
    is_cancelled = run.status is RunStatus.CANCELLED and run.error
    why = run.error.message if is_cancelled and run.error else run.cancelling
    if why not in (None, BY_ITS_CALLER) or run.status is RunStatus.COMPLETED:
        raise RunStopped(f"Run {run.id!r} cannot be resumed. {why or 'It has completed.'}")


async def _recent(core: Core, thread_id: str | None) -> list[Head]:
    """The thread's latest runs, newest first."""
    if thread_id is None:
        return []
    check_name("thread id", thread_id)
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, thread_id=thread_id, limit=spans.REACH)
    heads = list(await core.store.find(query))
    if heads and all(head.parent_id for head in heads):  # Its last run has many children.
        heads += filter(
            None,
            [await reading.head_of(core.store, core.tenant, RUN.stream(str(heads[0].root_id)))],
        )
    return heads


def _roots(recorder: FrameworkRecorder, heads: Sequence[Head]) -> Iterator[Run]:
    runs = (run_of(head) for head in heads if not (head.parent_id or is_erased(head)))
    return (run for run in runs if run.driver == recorder.framework)


async def _resumed(
    recorder: FrameworkRecorder, invocation: FrameworkCall, recent: Sequence[Head]
) -> Past | None:
    """The newest run that fits. It may have completed, as when a state is resumed twice."""
    core, resumption = recorder.core, invocation.resumption
    assert resumption
    if resumption.labels:
        labels = dict(resumption.labels)
        query = HeadQuery(tenant=core.tenant, kind=RUN.kind, labels=labels, limit=spans.REACH)
        found = await core.store.find(query)
        recent = [
            one
            for one in found
            if invocation.thread_id in (None, one.thread_id or invocation.thread_id)
        ]
    for run in _roots(recorder, recent):
        is_named = invocation.name in (run.agent, run.labels.get(WAITS_IN))
        if resumption.labels or resumption.calls or is_named:
            earlier = await past.read(core, run)
            has_calls = all(one.vendor_id in earlier.by_vendor_id for one in resumption.calls)
            if resumption.labels or has_calls:
                return earlier
    return None


def _may_have_doubts(run: Run) -> bool:
    if run.status is RunStatus.RUNNING:
        return not leases.is_held_here(run)
    error = run.error
    return run.active or bool(error and (error.kind == ABANDONED or error.message == BY_ITS_CALLER))


def _asks_again(recorder: FrameworkRecorder, invocation: FrameworkCall, earlier: Past) -> bool:
    """Whether it repeats an invocation that a call in doubt has stopped."""
    run = earlier.run
    waits = run.status in (RunStatus.PAUSED, RunStatus.QUEUED)
    is_same = (run.agent, earlier.input) == (invocation.name, recorder.plain(invocation.input))
    return waits and is_same and earlier.invocation in earlier.cut_short


async def _before(core: Core, run: Run) -> Past | None:
    before = view(await reading.load(core, RUN, run.follows)) if run.follows else None
    return await past.read(core, before) if before and _may_have_doubts(before) else None


async def _supersede(core: Core, run: Run) -> None:
    if run.status in (RunStatus.PAUSED, RunStatus.QUEUED):
        reason = "Its thread went on without it."
        stopped = await control.stop_run(core, run.id, reason, at_once=False)
        await control.stop_descendants(core, stopped, at_once=False)


async def _index(core: Core, opened: TakenRun, recent: Sequence[Head]) -> None:
    """Note what the run's next requests may repeat: its own, and those of the run before it."""
    run = opened.run
    query = RowQuery(tenant=core.tenant, stream=run.stream, types=_LISTED)
    if recent:
        since = min(recent[: spans.REACH][-1].created, clock.bound(run.started_at) or 0)
        query = replace(query, stream=None, thread_id=run.thread_id, since=since)
    rows = [row for row in await core.store.read(query) if row.data and not is_lossy(row)]
    requests, histories = spans.Lists(), spans.Lists()
    for record in to_records(rows, reveal=core.redactor.reveal):
        if isinstance(event := record.event, e.MessagesSent):
            requests.add(str(record.run_id), event)
        elif isinstance(event, e.ValuesKept) and event.call_id == HISTORY:
            histories.add(str(record.run_id), event)
    for address in [one for one in requests if one[0] in (run.id, run.follows)][-_LISTS_INDEXED:]:
        opened.messages.add(address, spans.keys_of(requests[address]))
    if items := histories.get(address := (str(run.follows), HISTORY)):
        opened.history.add(address, spans.keys_of(files.unsealed(items)))
    for id, call in opened.past.models.items():
        if call.invocation in opened.past.cut_short:
            opened.requests[id] = spans.keys_of(requests.get((run.id, id), ()))
