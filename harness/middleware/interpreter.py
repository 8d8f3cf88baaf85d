"""Asks middleware about a call, and carries out what it decides: for models, tools and nodes.

`before` hooks run first to last, and `after` hooks last to first. The first outcome other than
Continue ends the stage, except where a comment below says otherwise.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec.structs import astuple, replace

from eventstore.errors import UsageError
from eventstore.limits import check_count, check_name
from eventstore.runs import events as e
from eventstore.runs.pending import Deny, Pending, PendingKind
from eventstore.values.clock import optional_seconds, seconds
from eventstore.values.codec import to_plain

from .. import concurrency
from ..recording.gate import Ruling
from ..recording.log import Log
from . import hooks as m

C = TypeVar("C")
V = TypeVar("V", bound=m.Call)
R = TypeVar("R")

ATTEMPTS = 100
"""How often one call may be started or redirected, whatever middleware says."""
NOT_REPEATED = "The call was cut short, and may have had its effect. A second try was denied."


class Verdict(NamedTuple):
    """An outcome, with the stage at which it was given and the name of the middleware."""

    stage: Literal["before", "after"]
    by: str
    outcome: m.Outcome


async def call_hook(
    middleware: m.Middleware, hook: str, call: m.Call, *result: Any
) -> m.Outcome | None:
    given = astuple(call)
    outcome: m.Outcome | None = await concurrency.call(getattr(middleware, hook), call, *result)
    for name, before, after in zip(call.__struct_fields__, given, astuple(call), strict=True):
        if after is not before and name != "timeout":
            raise UsageError(
                f"A hook cannot change the {name} of its call, for the record would not show it. "
                "Return an outcome, such as es.Fallback or es.Replace."
            )
    return outcome


class Interpreter(ABC, Generic[C, V, R]):
    """What each outcome means. A subclass supplies the events and questions of its kind of call.

    `C` is the call as its loop knows it, `V` is the call as hooks see it, and `R` is its result.
    """

    kind: Literal["model", "tool", "node"]
    denied: str
    """The sentence with which a denied call fails."""

    def __init__(
        self,
        middleware: Sequence[m.Middleware],
        log: Log,
        ask: Callable[..., Awaitable[m.Outcome | None]] = call_hook,
    ) -> None:
        self._log, self._ask = log, ask
        self._middleware: dict[str, m.Middleware] = {}
        for one in middleware:
            key = one.name  # It goes into the ids of questions, so it must be unique.
            while key in self._middleware or key in ("approval", "review"):
                key += "+"
            self._middleware[key] = one

    async def obey(self, call: C, ruling: Ruling) -> None:
        """Carry out a person's denial of the call, or the result that they gave in its place."""
        if isinstance(answer := ruling.answer, Deny):
            denied = NOT_REPEATED if ruling.had_begun else self.denied
            await self._fail(call, "denied", f"{denied} {answer.why}".strip())
        else:
            await self._apply(call, Verdict("before", ruling.asked_by, m.Replace(answer.value)))

    async def before(self, call: C) -> tuple[V, Verdict | None] | None:
        """Ask the `before` hooks. None means that the call is settled, or waits for an answer.

        Otherwise it may go ahead, and this returns it as the hooks left it, with their Defer if
        they gave one. The caller records that once the call has passed its own checks.
        """
        for _ in range(ATTEMPTS):
            view = self._view(call)
            verdict = await self._ask_before(call, view) if self._middleware else None
            if verdict is None or isinstance(verdict.outcome, m.Defer):
                if not (repair := self._repair(view)):
                    return view, verdict
                verdict = repair
            if not isinstance(verdict.outcome, m.Pause):
                await self._apply(call, verdict)
            if not isinstance(verdict.outcome, m.Fallback):  # All hooks see where that leads.
                return None
        kind = "not_found" if self.kind == "tool" else "routing"
        await self._fail(call, kind, "Middleware redirected it without end.")
        return None

    async def after(self, call: C, result: R, void: tuple[type, ...] = ()) -> list[Verdict]:
        """Ask the `after` hooks. The caller then records the result, and calls `follow`.

        Outcomes of the `void` types count as Continue, so the remaining hooks are still asked.
        """
        if not self._middleware:
            return []
        verdicts, view = [], self._view(call)
        for one in reversed(self._middleware.values()):
            match outcome := await self._ask(one, f"after_{self.kind}", view, result):
                case None | m.Continue():
                    pass
                case _ if isinstance(outcome, void):
                    pass
                case m.Replace(value):  # The remaining hooks see the replacement.
                    verdicts.append(Verdict("after", one.name, outcome))
                    result = self._replacement(call, result, value)
                case _:
                    return [*verdicts, Verdict("after", one.name, outcome)]
        return verdicts

    async def follow(self, call: C, verdicts: list[Verdict], may_repeat: bool) -> float | None:
        """Carry out verdicts. If the call is to be retried, return the seconds to wait first."""
        for verdict in verdicts:
            match verdict.outcome:
                case m.Pause() as pause:
                    self._review(call, self._paused(call, "review", verdict.by, verdict.by, pause))
                case m.Retry() | m.Fallback() | m.Defer() if not may_repeat:
                    pass
                case m.Retry(delay):
                    wait = seconds(f"The delay of {verdict.by}'s Retry", delay, may_be_zero=True)
                    await self._apply(call, verdict)
                    return wait
                case _:
                    await self._apply(call, verdict)
        return None

    async def _ask_before(self, call: C, view: V) -> Verdict | None:
        deferral = None
        for key, one in self._middleware.items():
            match outcome := await self._ask(one, f"before_{self.kind}", view):
                case None | m.Continue():
                    pass
                case m.Pause() if self._log.gate.approves_or_asks(
                    self._paused(call, "approval", key, one.name, outcome)
                ):
                    pass
                case m.Fallback() if self.kind == "model":  # The later hooks see the new model.
                    await self._apply(call, Verdict("before", one.name, outcome))
                case m.Fallback(str(to), None) if to == getattr(view, "name", None):
                    pass  # The call goes there already.
                case m.Defer() if self.kind != "model":  # A later hook may still object.
                    deferral = deferral or Verdict("before", one.name, outcome)
                case _:
                    return Verdict("before", one.name, outcome)
        return deferral

    def _paused(self, call: C, kind: PendingKind, key: str, by: str, pause: m.Pause) -> Pending:
        question = self._question(call, kind, key)
        return replace(question, reason=pause.reason, payload=to_plain(pause.payload), by=by)

    def _fields(self, verdict: Verdict) -> dict[str, Any]:
        """The fields of the Intervened event that records a verdict."""
        stage, by, outcome = verdict
        fields: dict[str, Any] = {"stage": stage, "by": by}
        match outcome:
            case m.Retry() if stage == "after":
                return fields | {"outcome": "retry"}
            case m.Replace(value):
                return fields | {"outcome": "replace", "value": to_plain(value)}
            case m.Fallback(to, _, reason):
                target = to.info.label if hasattr(to, "info") else getattr(to, "name", to)
                return fields | {"outcome": "fallback", "target": target, "reason": reason}
            case m.Stop(output):
                return fields | {"outcome": "stop", "value": to_plain(output)}
            case m.Goto(node, output):
                return fields | {"outcome": "goto", "target": node, "value": to_plain(output)}
            case m.Defer(kind, input) if self.kind != "model":
                fields["task"] = _terms(outcome)
                return fields | {"outcome": "defer", "target": kind, "value": to_plain(input)}
        raise UsageError(
            f"{by}.{stage}_{self.kind} gave {type(outcome).__name__}, which has no meaning there. "
            "See the table of outcomes in the manual."
        )

    @abstractmethod
    def _view(self, call: C) -> V:
        """The call as hooks see it."""

    @abstractmethod
    def _replacement(self, call: C, result: R, value: Any) -> R:
        """The result as hooks see it once it has been replaced with a value."""

    @abstractmethod
    def _question(self, call: C, kind: PendingKind, key: str) -> Pending:
        """The question for a Pause, less its reason and payload. `key` names the middleware."""

    @abstractmethod
    async def _apply(self, call: C, verdict: Verdict) -> None:
        """Add the events for a verdict. The loop's next step follows from them."""

    @abstractmethod
    async def _fail(self, call: C, kind: str, message: str) -> None:
        """End the call with this failure."""

    def _repair(self, view: V) -> Verdict | None:
        """The loop's own Fallback, for a call that all hooks have let pass."""
        return None

    def _review(self, call: C, question: Pending) -> None:
        self._log.gate.ask(question)


def _terms(defer: m.Defer) -> e.TaskTerms | None:
    terms = e.TaskTerms(
        None if defer.id is None else check_name("id of Defer's task", defer.id),
        optional_seconds("Defer's timeout", defer.timeout),
        check_count("Defer's attempts", defer.attempts, least=1),
    )
    return None if terms == e.TaskTerms() else terms


def recorded_outcome(event: e.Intervened) -> m.Outcome:
    """The outcome that an event records: the inverse of `Interpreter._fields`."""
    task = event.task or e.TaskTerms()
    outcomes: dict[str, m.Outcome] = {
        "retry": m.Retry(),
        "replace": m.Replace(event.value),
        "fallback": m.Fallback(event.target, reason=event.reason),
        "stop": m.Stop(event.value),
        "goto": m.Goto(event.target, event.value),
        "defer": m.Defer(event.target, event.value, task.id, task.timeout, task.attempts),
    }
    return outcomes[event.outcome]
