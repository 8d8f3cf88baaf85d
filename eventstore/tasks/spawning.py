"""Spawning tasks: by themselves, or in a unit, to commit with whatever else it holds."""

import os
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from .. import limits
from ..backlog import check_priority
from ..entities import optimistic
from ..entities.core import Core, Unit
from ..entities.entity import SUBJECT, require_unerased, stream_name
from ..entities.trimming import Compacted
from ..errors import InvalidValue, Refused
from ..events import Event, decode
from ..records import to_records
from ..store import Head
from ..values import clock
from ..values.clock import Duration, Moment
from ..values.codec import loads, thaw
from . import drafts
from .drafts import TaskDraft
from .events import TaskSpawned
from .fold import TASK, Task

_NO_PARENT = Task()


class TaskSpec(msgspec.Struct, frozen=True):
    """A task to spawn.

    Lengths of time are seconds or a `timedelta`, up to 100 years, by the database's clock. `input`
    is any JSON value and `metadata` a JSON object, of 32 MiB together.
    """

    kind: str
    input: Any = None
    id: str | None = None
    """Spawning an id again returns its task. Another kind, input or parent is refused."""
    metadata: dict[str, Any] | None = None
    parent_id: str | None = None
    """A run or a task. If it exists, the task takes its root, thread, subject and labels."""
    root_id: str | None = None
    thread_id: str | None = None
    subject: str | None = None
    """Whom the task's content is about, for erasure."""
    labels: dict[str, str] | None = None
    timeout: Duration | None = None
    """For the whole task, queueing and retries included, from when it may first run."""
    not_before: Moment | None = None
    """A datetime with a time zone, or a delay."""
    attempts: int = 1
    """How often a worker may report failure before the task has failed."""
    backoff: Duration = 1
    """The wait before the first retry. It doubles each time, up to an hour."""
    takeovers: int = 5
    """How often it may pass on after a lease expired. With 0, it never runs twice unasked."""
    priority: int | None = None
    """From 0 to 999. Among a tenant's tasks, higher goes first. By default its parent's, or 0."""


class _ParentRun(msgspec.Struct):
    """The fields of a run's state that a task inherits."""

    id: str
    root_id: str
    thread_id: str | None = None
    labels: dict[str, str] = {}
    step: int | None = None
    priority: int = 0


async def commit(core: Core, specs: Sequence[TaskSpec]) -> list[TaskDraft]:
    """Spawn the application's tasks, in a commit of their own.

    Most ids are new, so only a task with a parent, a root or a thread needs a read first.
    """
    if not all(isinstance(spec, TaskSpec) for spec in specs):
        raise InvalidValue("Pass the tasks as a list of TaskSpec.")
    work = partial(spawn, specs=specs, for_calls=False)
    is_alone = not any(spec.parent_id or spec.root_id or spec.thread_id for spec in specs)
    return await (optimistic.change(core, work) if is_alone else core.change(work))


async def spawn(unit: Unit, specs: Sequence[TaskSpec], for_calls: bool = True) -> list[TaskDraft]:
    """A draft for each spec: of a new task, or of the one that an earlier spawn of it made.

    `for_calls` says that each task does a call of its parent run, and so holds that run's content.
    """
    limits.check_size("The commit", len(specs), limits.COMMIT_STREAMS, "tasks")
    heads = await _lock(unit, specs)
    states = [loads(head.state or "", _ParentRun) for head in heads.values() if head.kind == "run"]
    runs = {run.id: run for run in states}
    now = clock.to_time(await unit.transaction.now())

    known: dict[str, TaskDraft] = {}
    new: dict[str, TaskSpawned] = {}
    spawned = []

    def parent_of(spec: TaskSpec) -> _ParentRun | Task:
        if not spec.parent_id:
            return _NO_PARENT
        if spec.parent_id in runs:
            return runs[spec.parent_id]
        stream = TASK.stream(spec.parent_id)
        require_unerased(heads.get(stream))
        return known[stream].state if stream in known else TASK.state_of(heads.get(stream))

    for index, spec in enumerate(specs):
        at = now + timedelta(microseconds=index)  # So that they are claimed in this order.
        parent = parent_of(spec)
        event = _event(spec, parent, at, unit.core.actor)
        if for_calls and isinstance(parent, _ParentRun):
            event = replace(event, caller="tool" if parent.step is None else "node")
        stream = TASK.stream(event.task_id)
        if stream not in known:
            known[stream] = unit.draft(TASK, stream, heads.get(stream))
        draft = known[stream]
        if stream in new:
            _check_same(draft.id, new[stream], event)
        elif draft.version:
            await _check_repeat(unit, draft, event)
            drafts.end_if_lapsed(draft, now)
        else:
            new[stream] = event
            draft.add([event])
        spawned.append(draft)
    return spawned


async def _lock(unit: Unit, specs: Sequence[TaskSpec]) -> dict[str, Head]:
    """The heads of the ids that were chosen, and of the threads, runs and tasks above them."""
    chosen = {TASK.stream(spec.id) for spec in specs if spec.id is not None}
    threads = {stream_name("thread", spec.thread_id) for spec in specs if spec.thread_id}
    runs = {stream_name("run", id) for spec in specs if (id := spec.parent_id or spec.root_id)}
    parents = {TASK.stream(spec.parent_id) for spec in specs if spec.parent_id}
    heads: dict[str, Head] = {}
    for streams in (threads, chosen | runs | parents):  # Threads first, as a run's start has it.
        if streams:
            heads |= await unit.heads(*streams)
    for stream in threads | runs:
        require_unerased(heads.get(stream))
    return heads


def _event(
    spec: TaskSpec, parent: _ParentRun | Task, at: datetime, actor: str | None
) -> TaskSpawned:
    if parent.root_id and spec.root_id not in (None, parent.root_id):
        raise InvalidValue(
            f"The root of {parent.id!r} is {parent.root_id!r}, not {spec.root_id!r}. "
            "Leave root_id out."
        )
    if not isinstance(spec.labels, dict | None):
        raise InvalidValue("Labels are a dict of strings, such as {'order': '7'}.")
    subject = {} if spec.subject is None else {SUBJECT: spec.subject}
    start = None if spec.not_before is None else clock.moment("not_before", spec.not_before, at)
    timeout = None if spec.timeout is None else clock.duration("timeout", spec.timeout)
    return TaskSpawned(
        at,
        task_id=f"task_{os.urandom(12).hex()}" if spec.id is None else spec.id,
        kind=limits.check_name("task kind", spec.kind),
        attempts=limits.check_count("attempts", spec.attempts, least=1),
        backoff=clock.duration("backoff", spec.backoff, may_be_zero=True).total_seconds(),
        takeovers=limits.check_count("takeovers", spec.takeovers),
        input=spec.input,
        metadata=spec.metadata,
        parent_id=spec.parent_id,
        root_id=(parent.root_id or spec.parent_id) if spec.root_id is None else spec.root_id,
        thread_id=parent.thread_id if spec.thread_id is None else spec.thread_id,
        labels=(parent.labels | (spec.labels or {}) | subject) or None,
        not_before=start,
        deadline=None if timeout is None else (start or at) + timeout,
        by=actor,
        priority=parent.priority if spec.priority is None else check_priority(spec.priority),
    )


async def _check_repeat(unit: Unit, draft: TaskDraft, event: TaskSpawned) -> None:
    """Originals are compared, for two credentials can have the same placeholder."""
    _, ours = unit.core.redactor.prepare(event)
    again = decode(ours.type, ours.schema_version, ours.original or ours.data)
    if isinstance(first := await _original(unit, draft, 1), TaskSpawned):
        _check_same(draft.id, first, again)
    elif isinstance(last := await _original(unit, draft, draft.version), Compacted) and last.state:
        _check_same(draft.id, thaw(last.state, Task), again)
    # Else it was erased, and stays so.


async def _original(unit: Unit, draft: TaskDraft, version: int) -> Event:
    row = await drafts.row_at(unit.transaction, draft, version)
    return to_records([row], reveal=unit.core.redactor.reveal)[0].event


def _check_same(task_id: str, first: TaskSpawned | Task, again: object) -> None:
    """Times and metadata may differ between two tries of one spawn. The work may not."""
    for field in ("kind", "input", "parent_id"):
        if getattr(first, field) != getattr(again, field):
            raise Refused(
                f"Task {task_id!r} was spawned already, with another {field}. "
                "Repeat that spawn as it was, or use a new id."
            )
