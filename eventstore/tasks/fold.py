"""A task's state, its transitions, and the fold from its events."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from msgspec.structs import replace

from ..backlog import with_priority
from ..entities.entity import SUBJECT, Entity, Summary, Transitions
from ..events import Event
from ..values import clock
from ..values.codec import Value, dumps
from ..values.failure import Failure
from . import events as e

INLINE_BYTES = 2000
"""A larger value stays in its event alone, so that heartbeats and claims do not copy it."""


TaskStatusName = Literal[
    "pending", "running", "awaiting", "cancel_requested",
    "completed", "failed", "cancelled", "timed_out", "abandoned",
]  # fmt: skip


class TaskStatus(StrEnum):
    """Where a task is in its life.

    A task ends in one of five statuses:

    - `completed`: See `result`. The other four have an `error`.
    - `failed`: The last attempt failed.
    - `cancelled`: It was asked to stop, and is known to have stopped.
    - `timed_out`: It passed its `deadline`.
    - `abandoned`: It was killed, or its lease expired with a cancel pending or no takeover left.

    A timeout or an abandonment needs no living worker: the first `get`, `list`, `wait` or `claim`
    to come across the task records it, and only then does the feed show it. A reader that may not
    write sees the same status without recording it.
    """

    PENDING = "pending"
    RUNNING = "running"
    AWAITING = "awaiting"
    CANCEL_REQUESTED = "cancel_requested"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    TIMED_OUT = "timed_out"
    ABANDONED = "abandoned"


class Control(Value, frozen=True):
    """A decision from outside the task: `cancel`, `kill` or `resume`."""

    action: str
    at: datetime
    by: str | None = None
    reason: str = ""


class Task(Value, frozen=True):
    """A task at one version."""

    id: str = ""
    kind: str = ""
    status: TaskStatus = TaskStatus.PENDING
    input: Any = None
    metadata: dict[str, Any] = {}  # noqa: RUF012 - msgspec copies the default
    parent_id: str | None = None
    root_id: str | None = None
    thread_id: str | None = None
    labels: dict[str, str] = {}  # noqa: RUF012
    caller: e.Caller | None = None
    """Set if the task does a tool's or a node's call for its parent run."""
    priority: int = 0
    attempts: int = 1
    backoff: float = 1.0
    takeovers: int = 5
    failures: int = 0
    lost_leases: int = 0
    worker: str | None = None
    """Who holds the task, or held it last."""
    token: int = 0
    """The number of the latest claim."""
    awaits: str | None = None
    """Why the task is awaiting."""
    answer: Any = None
    """What `resume` gave, until the task is suspended again."""
    kept_answers: tuple[int, ...] = ()
    """The versions of the events with answers that came early, oldest first."""
    result: Any = None
    error: Failure | None = None
    """Why it ended without a result, or why it is waiting for a retry."""
    control: Control | None = None
    """The latest decision. `tasks.controls` has them all."""
    created_at: datetime | None = None
    started_at: datetime | None = None
    claimed_at: datetime | None = None
    ended_at: datetime | None = None
    due_at: datetime | None = None
    """When a worker may next claim it. While one holds it, this is the end of the lease."""
    deadline: datetime | None = None
    awaited: bool = False
    """A run has paused for it."""
    version: int = 0
    apart: dict[str, int] = {}  # noqa: RUF012
    """Fields too large to store in the head, each with the version of the event that holds it."""
    tenant: str = ""
    """The head's, which is set when the task is read."""

    @property
    def active(self) -> bool:
        """Whether it has not yet ended."""
        return self.status in TRANSITIONS.table

    @property
    def held(self) -> bool:
        """Whether a worker has a claim on it."""
        return self.status in (TaskStatus.RUNNING, TaskStatus.CANCEL_REQUESTED)

    @property
    def subject(self) -> str | None:
        """Whom its content is about, for erasure."""
        return self.labels.get(SUBJECT)

    @property
    def stream(self) -> str:
        """The name of the stream that holds its events."""
        return TASK.stream(self.id)


_S = TaskStatus
_Row = dict[type[Event], TaskStatus]
_ANY_TIME: _Row = {e.TaskKilled: _S.ABANDONED, e.TaskTimedOut: _S.TIMED_OUT}
_IDLE: _Row = {e.TaskClaimed: _S.RUNNING, e.TaskCancelRequested: _S.CANCELLED, **_ANY_TIME}
_HELD: _Row = {
    e.TaskCompleted: _S.COMPLETED,
    e.TaskFailed: _S.FAILED,
    e.TaskCancelRequested: _S.CANCEL_REQUESTED,
    e.TaskAbandoned: _S.ABANDONED,
    **_ANY_TIME,
}

# `cancelled` says that the work is known to have stopped, and `abandoned` that nobody knows.
# Once a task was asked to stop, nothing leads back to a status in which it can be claimed.
TRANSITIONS = Transitions[TaskStatus](
    "task",
    {
        None: {e.TaskSpawned: _S.PENDING},
        _S.PENDING: {e.TaskAnswerKept: _S.PENDING, **_IDLE},
        _S.RUNNING: {
            e.TaskAttemptFailed: _S.PENDING,
            e.TaskReleased: _S.PENDING,
            e.TaskLeaseExpired: _S.PENDING,
            e.TaskSuspended: _S.AWAITING,
            e.TaskAnswerKept: _S.RUNNING,
            **_HELD,
        },
        _S.AWAITING: {e.TaskResumed: _S.PENDING, e.TaskWoken: _S.PENDING, **_IDLE},
        _S.CANCEL_REQUESTED: {e.TaskCancelConfirmed: _S.CANCELLED, **_HELD},
    },
)

_ACTIONS = {
    e.TaskResumed: "resume",
    e.TaskAnswerKept: "resume",
    e.TaskCancelRequested: "cancel",
    e.TaskKilled: "kill",
}


def evolve(task: Task, event: e.TaskEvent) -> Task:
    if type(event) is e.TaskAwaited:
        return replace(task, awaited=True, version=task.version + 1)
    status = TRANSITIONS.after(task.status if task.id else None, event, task.id)
    task = replace(task, status=status, version=task.version + 1, awaits=None)
    if isinstance(event, e.ControlEvent):
        task = replace(task, control=to_control(event))
    task = _apply(task, event)
    if task.status is TaskStatus.CANCELLED:
        task = replace(task, error=_stopped("cancelled", task))
    return task if task.active else replace(task, ended_at=event.at, due_at=None)


def _apply(task: Task, event: e.TaskEvent) -> Task:
    match event:
        case e.TaskSpawned():
            return _keep(_spawned(event), input=event.input, metadata=event.metadata or {})
        case e.TaskClaimed():
            return replace(
                task,
                worker=event.worker,
                token=event.number,
                error=None,
                started_at=task.started_at or event.at,
                claimed_at=event.at,
                due_at=event.until,
            )
        case e.TaskCompleted():
            return _keep(task, result=event.result)
        case e.TaskAttemptFailed():
            failures = task.failures + 1
            return replace(task, failures=failures, error=event.error, due_at=event.retry_at)
        case e.TaskFailed():
            return replace(task, failures=task.failures + 1, error=event.error)
        case e.TaskLeaseExpired():
            return replace(task, lost_leases=task.lost_leases + 1, due_at=event.at)
        case e.TaskReleased():
            return replace(task, due_at=event.at)
        case e.TaskSuspended():
            return _keep(replace(task, awaits=event.reason, due_at=event.until), answer=None)
        case e.TaskAnswerKept():
            return replace(task, kept_answers=(*task.kept_answers, task.version))
        case e.TaskWoken():
            first, *rest = task.kept_answers
            apart = task.apart | {"answer": first}
            return replace(task, due_at=event.at, apart=apart, kept_answers=tuple(rest))
        case e.TaskResumed():
            return _keep(replace(task, due_at=event.at), answer=event.answer)
        case e.TaskKilled():
            return replace(task, error=_stopped("killed", task))
        case e.TaskTimedOut():
            return replace(task, error=Failure("timed_out", "The task passed its deadline."))
        case e.TaskAbandoned():
            error = Failure("worker_lost", f"The lease of {task.worker!r} expired.")
            return replace(task, lost_leases=task.lost_leases + 1, error=error)
    return task


def _spawned(event: e.TaskSpawned) -> Task:
    return Task(
        id=event.task_id,
        kind=event.kind,
        parent_id=event.parent_id,
        root_id=event.root_id,
        thread_id=event.thread_id,
        labels=event.labels or {},
        caller=event.caller,
        priority=event.priority,
        attempts=event.attempts,
        backoff=event.backoff,
        takeovers=event.takeovers,
        created_at=event.at,
        due_at=event.not_before or event.at,
        deadline=event.deadline,
        version=1,
    )


def _keep(task: Task, **values: Any) -> Task:
    """Set the fields that are small, and note the large ones as being in the present event."""
    apart = {name: version for name, version in task.apart.items() if name not in values}
    small = {}
    for name, value in values.items():
        if value and len(dumps(value)) > INLINE_BYTES:
            apart[name] = task.version
        else:
            small[name] = value
    return replace(task, apart=apart, **small)


def _stopped(how: str, task: Task) -> Failure:
    return Failure(how, (task.control and task.control.reason) or f"The task was {how}.")


def to_control(event: e.ControlEvent) -> Control:
    return Control(_ACTIONS[type(event)], event.at, event.by, event.reason)


def decide(task: Task, event: e.TaskEvent) -> list[e.TaskEvent]:
    """A task's commands are events, which are refused unless its status allows them."""
    if not (task.active and type(event) is e.TaskAwaited):
        TRANSITIONS.after(task.status if task.id else None, event, task.id)
    return [event]


def next_due(task: Task) -> int | None:
    """A deadline makes a task due too, so that the next claim comes across it and ends it."""
    times = [time for time in (task.due_at, task.deadline) if time]
    return clock.to_micros(min(times)) if times and task.active else None


def summarise(task: Task) -> Summary:
    return Summary(
        name=task.kind,
        status=task.status,
        parent_id=task.parent_id,
        root_id=task.root_id,
        thread_id=task.thread_id,
        due=next_due(task),
        labels=with_priority(task.labels, task.priority) if task.active else task.labels,
    )


TASK = Entity("task", initial=Task(), decide=decide, evolve=evolve, summarise=summarise)
TASK.leased = (TaskStatus.RUNNING.value, TaskStatus.CANCEL_REQUESTED.value)
