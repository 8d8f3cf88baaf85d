"""A run's state."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Generic, Literal

from msgspec.structs import replace
from typing_extensions import TypeVar

from ..entities.draft import Draft
from ..entities.entity import RESERVED
from ..errors import ContentDropped, RunNotCompleted
from ..values.codec import Value
from ..values.usage import Usage
from .access import Access
from .events import Failure, StateBase
from .pending import Pending, Signal, Watch

OutputT = TypeVar("OutputT", covariant=True, default=Any)
RunStatusName = Literal["queued", "running", "paused", "completed", "failed", "cancelled"]


class RunStatus(StrEnum):
    """Where a run is in its life. The last three are ends, and only a retry undoes one."""

    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Phase(StrEnum):
    """What a run is waiting for."""

    IDLE = "idle"
    MODEL = "model"
    TOOLS = "tools"
    NODES = "nodes"
    WAITING = "waiting"
    DONE = "done"


class Run(Value, Generic[OutputT], frozen=True):
    """A run at one version. What grows with it, the transcript, is read apart.

    The ids of calls are ours: `m2` is the second model call, and `m2-t1` its first tool call.

    - A run's `usage` and `cost` take in a child's once: when the run first sees that it has ended,
      and at the latest when the run itself ends. A detached child that is still at work then is
      left out.
    - `journal.budgets.totals(root_id=...)` has the whole tree, with such children.
    """

    id: str = ""
    agent: str = ""
    status: RunStatus = RunStatus.QUEUED
    root_id: str = ""
    parent_id: str | None = None
    thread_id: str | None = None
    labels: dict[str, str] = {}  # noqa: RUF012 - msgspec copies the default
    metadata: dict[str, Any] = {}  # noqa: RUF012
    model: str | None = None
    model_call_id: str | None = None
    """The model call in flight."""
    tool_call_ids: tuple[str, ...] = ()
    """The tool calls in flight."""
    step: int | None = None
    """The last step that a graph has merged. It is None for an agent."""
    nodes: tuple[str, ...] = ()
    """The nodes of the step after it, each once."""
    mid_step: bool = False
    """Some call of that step has left a record."""
    pending: tuple[Pending, ...] = ()
    """What a paused run waits for."""
    model_calls: int = 0
    tool_calls: int = 0
    usage: Usage = Usage()
    """As providers reported it, with that of the sub-agents that the run has waited for."""
    estimated_usage: Usage = Usage()
    """Our own count for the calls that reported none, such as those that were interrupted."""
    cost: Decimal | None = Decimal(0)
    """US dollars, estimates included, or None if a call had no known price."""
    result: Any = None
    """The output, or None while there is none. `output` raises instead."""
    base: StateBase | None = None
    """The earlier run of its thread on whose output a graph's state builds."""
    output_patch: dict[str, Any] | None = None
    """Stored in place of `result`, as a change to that output. Reading a run applies it."""
    goto: str | None = None
    error: Failure | None = None
    """Why it failed or was cancelled, as a `kind` and a `message`."""
    started_at: datetime | None = None
    ended_at: datetime | None = None
    retries: int = 0
    """How often it has been retried."""

    # How it was started: see RunStarted.
    ancestors: tuple[str, ...] = ()
    callers: tuple[str, ...] = ()
    attached: bool = False
    follows: str | None = None
    omits: tuple[str, ...] = ()
    forked_from: str | None = None
    access: Access = Access()
    accounts: tuple[str, ...] = ()
    own_accounts: tuple[str, ...] = ()
    not_before: datetime | None = None
    priority: int = 0
    driver: str = ""

    # Who has it, and what others have asked of it.
    owner: str | None = None
    fence: int = 0
    takeovers: int = 0
    """Owners that died in a row, with no step in between."""
    due: datetime | None = None
    """When a worker may take it: since it was queued, at its lease's end, when its wait times
    out, or after its end to clean up its workspace."""
    inbox: tuple[str, ...] = ()
    """The steering commands whose messages have not yet landed."""
    signals: tuple[Signal, ...] = ()
    """Those that it has not yet received, oldest first."""
    signals_sent: int = 0
    cancelling: str | None = None
    misfits: tuple[str, ...] = ()
    """A digest of each version of the code that could not go on from where it has paused."""
    awaited: bool = False
    """Another run has paused for this one."""
    has_workspace: bool = False
    """One was prepared, and its clean-up is still to come."""

    # These two are the head's, and are set when the run is read.
    tenant: str = ""
    version: int = 0

    @property
    def active(self) -> bool:
        """Whether it is queued, running or paused."""
        return self.status in (RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.PAUSED)

    @property
    def phase(self) -> Phase:
        """What it is doing, or waiting for, at this version."""
        if self.status is not RunStatus.RUNNING:
            return Phase.WAITING if self.active else Phase.DONE
        if self.model_call_id:
            return Phase.MODEL
        if self.nodes:
            return Phase.NODES
        return Phase.TOOLS if self.tool_call_ids else Phase.IDLE

    @property
    def watches(self) -> list[Watch]:
        """The streams whose news it waits for."""
        return [one.watch for one in self.pending if one.watch]

    @property
    def next_expiry(self) -> datetime | None:
        """The earliest `expires_at` of its own. A sub-agent's is in the `until` of a watch."""
        times = [one.expires_at for one in self.pending if one.expires_at and not one.watch]
        return min(times, default=None)

    @property
    def parked(self) -> bool:
        """Whether it waits only for work that is under way, and so needs nobody's attention."""
        return bool(self.pending) and all(one.watch and one.watch.parked for one in self.pending)

    @property
    def is_driven(self) -> bool:
        """Whether another framework drives it. The first release marked that with only a label."""
        return bool(self.driver) or (self.labels.get("driven_by") == "framework")

    @property
    def depth(self) -> int:
        """How many runs are above it. A root is at 0."""
        return len(self.ancestors)

    @property
    def stream(self) -> str:
        """The name of the stream that holds its events."""
        return f"{RESERVED}run/{self.id}"

    @property
    def output(self) -> OutputT:
        """What it returned. It raises RunNotCompleted unless the run has completed."""
        if self.status is not RunStatus.COMPLETED:
            causes = [self.error.message] if self.error else [one.reason for one in self.pending]
            cause = f": {' '.join(causes).rstrip('.')}" if any(causes) else ""
            raise RunNotCompleted(
                f"Run {self.id!r} has no output, for its status is {self.status}{cause}. "
                "Check `status` first."
            )
        if self.error:  # Only erasure gives one to a run that completed.
            raise ContentDropped(f"The output of run {self.id!r} was erased. Start a new run.")
        if self.output_patch is not None:
            raise ContentDropped(
                f"The output of run {self.id!r} builds on that of an earlier run of its thread, "
                "which was erased or is not in this database."
            )
        return self.result  # type: ignore[no-any-return]


RunDraft = Draft[Run, Any]


def view(draft: RunDraft) -> Run:
    return replace(draft.state, tenant=draft.tenant, version=draft.version)
