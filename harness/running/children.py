"""A live run's side of the runs and tasks below it: their usage comes up, its end goes down."""

from eventstore.entities.core import Unit
from eventstore.errors import Refused
from eventstore.runs import control, ownership
from eventstore.runs import events as e
from eventstore.runs.ending import reason_below, release_children
from eventstore.runs.fold import RUN
from eventstore.runs.pending import Pending, Watch
from eventstore.runs.state import Run, RunStatus
from eventstore.store import HeadQuery
from eventstore.tasks import queries
from eventstore.tasks.fold import Task, TaskStatus
from eventstore.tasks.spawning import TaskSpec, spawn

from ..recording.recorder import Recorder


def roll_up(recorder: Recorder, child: Run) -> None:
    """Count a child's usage and cost as its parent's, once."""
    for event in recorder.children_ended.rest_of(child):
        recorder.add(event)


async def release_orphans(recorder: Recorder) -> None:
    """For a run that was taken over, before it goes on."""
    core, run = recorder.core, recorder.run

    async def work(unit: Unit) -> None:
        ownership.require(await control.lock(unit, run.id), run.fence)
        await release_children(unit, run)

    await core.executor.retry(lambda: core.change(work), recorder.owner.lease)


async def settle(recorder: Recorder, ending: e.RunEvent) -> bool:
    """Stop the children that cannot outlive the run, and count those that nobody saw end.

    It comes before the ending's commit, after which no other owner would do it for us. It says
    whether the run has children.
    """
    core, cancelled = recorder.core, isinstance(ending, e.RunCancelled)
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, parent_id=recorder.run.id)

    async def work() -> list[Run]:
        children = [RUN.state_of(head) for head in await core.store.find(query)]
        orphans = [one for one in children if one.attached and one.active]
        if not (cancelled or orphans):
            return children
        for one in orphans:  # Nobody is at work on these, so they end at once.
            await control.stop_run(core, one.id, reason_below(recorder.run), at_once=True)
        await control.stop_descendants(core, recorder.run, False, attached_only=not cancelled)
        return [RUN.state_of(head) for head in await core.store.find(query)]

    children = await core.executor.retry(work, recorder.owner.lease)
    for child in children if recorder.run.status is RunStatus.RUNNING else ():
        if not child.active:
            roll_up(recorder, child)
    return bool(children)


async def deferred_task(
    recorder: Recorder, call_id: str, deferred: e.Intervened, suffix: str = ""
) -> Task | None:
    """The task to which middleware deferred a call, once it has ended. Until then the call waits.

    Spawning it again changes nothing. A later try's task has a `suffix` to its id.
    """
    core, run = recorder.core, recorder.run
    terms = deferred.task or e.TaskTerms()
    id = (terms.id or f"{run.id}.{call_id}") + suffix
    spec = TaskSpec(
        deferred.target,
        deferred.value,
        id,
        parent_id=run.id,
        timeout=terms.timeout,
        attempts=terms.attempts,
    )

    async def spawned() -> Task:
        [draft] = await core.change(lambda unit: spawn(unit, [spec]))
        return await queries.present(core, draft, reveal=not draft.state.active)

    await recorder.commit()  # The decision is durable before its effect.
    try:
        task = await core.executor.run(spawned())
    except Refused as error:
        if terms.id is None:
            raise
        # Another call has that id, which fails this call and not its whole run.
        return Task(id, status=TaskStatus.FAILED, error=e.Failure("refused", str(error)))
    if not task.active:
        return task
    reason = f"It waits for the task {task.id!r}."
    watch = Watch(task.stream, task.version, task.deadline, "end")
    recorder.add(e.InputRequested(Pending(f"{call_id}:task", "task", reason, call_id, watch=watch)))
    return None
