"""What a run can wait for, and the answers that people give."""

from datetime import datetime
from typing import Any, Literal

from ..budgets.events import Block
from ..errors import Conflict
from ..values.codec import Value

PendingKind = Literal[
    "approval",  # A call needs a yes before it is made.
    "review",  # Middleware holds back the result of a call.
    "uncertain",  # A tool that is not safe to repeat was in flight when its owner died.
    "mismatch",  # The code has changed, and a recorded step no longer fits it.
    "interrupt",  # A graph's node asked a question.
    "steering",  # Someone paused the run.
    "crashed",  # Owner after owner died on this run.
    "budget",  # A limit must be raised.
    "task",  # A task must end.
    "thread",  # The run before it in its thread must end.
    "timer",  # A node or a tool sleeps.
    "signal",  # A node or a tool waits for `runs.send`.
]
Decision = Literal["approve", "edit", "deny", "result"]
ANSWER_TYPES: dict[str, type] = {one.__name__: one for one in (bool, str, int, float, list, dict)}


class Watch(Value, frozen=True):
    """A task, a run or a budget whose news wakes a paused run."""

    stream: str
    version: int
    """The last version of the stream that the waiting run has seen."""
    until: datetime | None = None
    """The waiter is due at this time, even with no news."""
    wakes_on: Literal["end", "change"] | None = None
    """It is None if the first release wrote it. Such a run is due at once, and asks anew."""
    block: Block | None = None
    """What a budget must have room for."""
    parked: bool = False
    """The run paused only to free its place in a worker. Elsewhere it would still be running."""


class Pending(Value, frozen=True):
    """One thing that a run waits for. A sub-agent's has the id `<its run id>/<its own id>`.

    The `kind` says why it waits, and what each answer does:

    - `approval`: policy or middleware asks before a call. `Approve` makes the call, `Deny` tells
      the model why not, and `Result` stands in for the call.
    - `review`: middleware holds back a result. `Approve` lets it through, `Deny` withholds it, and
      `Result` replaces it.
    - `uncertain`: a tool that is not safe to repeat was in flight at a crash. `Approve` runs it
      again, `Deny` tells the model why not, and `Result` says what it gave.
    - `mismatch`: a recorded call no longer fits the code. The answers are those of an approval. If
      the whole run does not fit, only `Approve` is taken, which tries again. Neither needs an
      answer if a worker whose code fits comes along.
    - `interrupt`: a graph's node asked. It gets True for `Approve`, False for `Deny`, or the value
      of a `Result`.
    - `steering`, `crashed`: someone paused the run, or owner after owner died on it. Only `Approve`
      is taken.
    - `budget`, `task`, `thread`, `timer`, `signal`: these take no answer. The run goes on once the
      limit is raised, the task, sub-agent or earlier run has ended, or the time or signal has come.
    """

    id: str
    kind: PendingKind
    reason: str = ""
    call_id: str | None = None
    """The tool call or node that waits. If there is none, the whole run does."""
    tool: str | None = None
    arguments: dict[str, Any] | None = None
    payload: Any = None
    watch: Watch | None = None
    by: str | None = None
    """The middleware that asked."""
    schema: str | None = None
    """A digest of a node's input type, or of a tool's schema if the model was shown another."""
    asked_at: datetime | None = None
    """By the store's clock. It is None if the first release asked."""
    expires_at: datetime | None = None
    """When a sleep ends, the wait for a signal times out, or an approval is denied."""
    signal: str | None = None
    """The name of the signal that ends the wait, if it is sent to this run."""
    sensitive: tuple[str, ...] = ()
    """The tool's arguments that are redacted, also in an approver's edit."""
    outdated: bool = False
    """It would not be asked by the code that began the call, or that got its approval."""
    refuses: tuple[Decision, ...] = ()
    """The answers that the framework which asks cannot take."""
    expects: str | None = None
    """The name of the type that an interrupt's answer must have, such as "str"."""

    def objection_to(self, answer: "Answer") -> str | None:
        """Why the code that asks could not take that answer, if it could not."""
        if (decision := decision_of(answer)) in self.refuses:
            return f"The code that asks {self.id!r} does not allow the answer {decision!r}."
        value = answer.value if isinstance(answer, Result) else isinstance(answer, Approve)
        kind = ANSWER_TYPES.get(self.expects or "", object)
        fits = isinstance(value, int | float if kind is float else kind)
        if fits and not (isinstance(value, bool) and kind in (int, float)):
            return None
        wanted = "es.Approve() or es.Deny()" if kind is bool else f"es.Result of a {self.expects}"
        return f"{self.id!r} takes {wanted}, and this answer gives a {type(value).__name__}."

    @property
    def is_misfit(self) -> bool:
        """Whether it is asked only because the code has changed, so other code may not ask it."""
        return self.outdated or self.kind == "mismatch"

    @property
    def is_wait(self) -> bool:
        """Whether it is a `ctx.sleep` or a `ctx.receive`."""
        return self.kind in ("timer", "signal")

    def has_expired(self, now: datetime) -> bool:
        """Whether it has a time, and that has come."""
        return self.expires_at is not None and self.expires_at <= now

    @property
    def stops_run(self) -> bool:
        """Whether the whole run waits for it, and not only one call."""
        return self.call_id is None or (self.kind == "review" and self.watch is None)

    @property
    def takes_answer(self) -> bool:
        """Whether a person answers it. The others end when what they wait for happens."""
        return self.kind not in ("budget", "task", "thread", "timer", "signal")

    @property
    def only_resumes(self) -> bool:
        """Whether it takes only Approve, because there is no call to deny or to stand in for."""
        # A sub-agent's question has the parent's `call_id`, so look at its own id instead.
        return self.kind in ("steering", "crashed", "mismatch") and ":" not in self.own_id

    @property
    def gates_call(self) -> bool:
        """Whether it asks if a call of this very run may be made."""
        is_own = self.watch is None and not self.only_resumes
        return is_own and self.kind in ("approval", "uncertain", "mismatch")

    @property
    def subject(self) -> str:
        """The id of the call that it is about. For a model call, that begins its own id."""
        return self.call_id or self.id.partition(":")[0]

    @property
    def own_id(self) -> str:
        """The id in the run that asked."""
        return self.id.rpartition("/")[2]


class Signal(Value, frozen=True):
    """A signal that was sent and not yet received. Its value is in its event alone."""

    name: str
    number: int
    at: datetime

    def ends(self, wait: Pending) -> bool:
        """One that came after the wait's timeout does not, however late that is noticed."""
        return self.name == wait.signal and not wait.has_expired(self.at)


class Approve(Value, frozen=True, tag="approve"):
    """Go ahead. With `arguments`, the tool is called with those in place of all the model's.

    The record keeps both versions, and the model is told of both, ahead of the result.

    - `answer` checks the edit against the tool's JSON schema in the record. One that does not fit
      raises `es.InvalidValue`, which names the argument, and nothing is written.
    - When the run goes on, the edit passes middleware, the tool's own validators and the check of
      paths, as a model's arguments do. If it fails there, the call fails and the model is told why.
    - Another approval that the call had, such as a middleware's, is asked for again.
    - Sensitive arguments are redacted in the edit too. To keep one that `pending.arguments` shows
      masked, pass it back exactly as it is shown.
    """

    note: str = ""
    arguments: dict[str, Any] | None = None


class Deny(Value, frozen=True, tag="deny"):
    """Do not. The model is told why."""

    why: str = ""


class Result(Value, frozen=True, tag="result"):
    """Use this value in place of what was to be done."""

    value: Any


Answer = Approve | Deny | Result


def decision_of(answer: Answer) -> Decision:
    """An approval with other arguments is an edit."""
    if isinstance(answer, Approve):
        return "approve" if answer.arguments is None else "edit"
    return "deny" if isinstance(answer, Deny) else "result"


class AlreadyAnswered(Conflict):
    """Someone else answered first. `outcome` says who decided what, and when."""

    def __init__(self, stream: str, expected: int, actual: int, outcome: str = "") -> None:
        super().__init__(stream, expected, actual)
        self.outcome = outcome

    def __str__(self) -> str:
        return f"{self.outcome} That stands, and this answer was not recorded."
