"""Whether a tool call may run: the checks between a model's request and its effect."""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from msgspec.structs import replace

from eventstore.runs import events as e
from eventstore.runs.pending import Pending, PendingKind
from eventstore.runs.transcript import OpenCall
from eventstore.values.files import File
from eventstore.values.messages import as_text

from ..middleware import hooks as m
from ..middleware.interpreter import Interpreter, Verdict
from ..recording.gate import CHANGED, digest
from ..tools import arguments
from ..tools.policy import ToolPolicy
from ..tools.results import content_of
from .environment import AgentRun, ReadyCall


class ToolChecks(Interpreter[OpenCall, m.ToolUse, m.ToolOutcome]):
    kind, denied = "tool", "The call was denied."

    def __init__(self, run: AgentRun) -> None:
        self._agent, log, self._env, self._tools, self._hidden = run
        super().__init__(run.agent.middleware, log, run.env.ask_hook)

    async def prepare(self, call: OpenCall) -> ReadyCall | None:
        """The call, ready to run. None means that it now has its outcome, or waits.

        Approval comes last, so that it is given for exactly what will run.
        """
        if ruling := self._log.gate.ruling(call.id):  # A person denied it, or gave its result.
            await self.obey(call, ruling)
            return None
        if call.in_flight and not self._may_restart(call):
            return None
        if not (passed := await self.before(call)):  # The `before_tool` hooks.
            return None
        use, deferral = passed
        if not (ready := await self._parse(call, use)):
            return None
        if failure := self._env.check_paths(ready):
            self._log.add(e.ToolFailed(call.id, failure))
            return None
        if not self._is_approved(call, ready.tool.policy):
            return None
        return self._deferred(ready, deferral) if deferral else ready

    def _may_restart(self, call: OpenCall) -> bool:
        """A call that was running at a crash must be safe to repeat, or be approved again."""
        tool = self._tools.get(call.name)
        if tool and tool.policy.repeatable and not call.once:
            return True
        reason = f"{call.name} was cut short while it was running, and may have had its effect."
        question = self._pending(call, f"uncertain{call.starts}", "uncertain", reason)
        # The code that began it took it for safe to repeat, and would not ask.
        return self._log.gate.approves_or_asks(replace(question, outdated=not call.once))

    async def _parse(self, call: OpenCall, use: m.ToolUse) -> ReadyCall | None:
        """Check that the run has the tool, and that the arguments fit it."""
        if use.tool is None:
            known = ", ".join(self._tools) or "none"
            kind = "hidden" if call.name in self._hidden else "not_found"
            message = f"There is no tool {call.name!r}. Tools: {known}."
        else:
            try:
                return ReadyCall(call, use.tool, use.tool.parse(call.arguments), use.timeout)
            except ValueError as error:
                kind = "invalid_arguments"
                message = f"The arguments for {call.name} are invalid: {error}"
        if call.checked or self._was_edited_for_other_code(call):
            # They fitted before, so the code has changed. Ask until they fit again.
            reason, number = f"{CHANGED} {e.Failure(kind, message)} Approve to try again.", 1
            while self._approves_or_asks(call, f"mismatch{number}", "mismatch", reason):
                number += 1
            return None
        await self._fail(call, kind, message)
        if use.tool is None and self._on_unknown == "fail":
            await self._log.fail(e.Failure("unknown_tool", message))
        return None

    def _was_edited_for_other_code(self, call: OpenCall) -> bool:
        """An approver's edit has been checked against the schema of the code that asked."""
        if not call.edit or call.name != call.asked.name:
            return False
        question = self._pending(call, "approval", "approval")
        return call.name not in self._tools or self._log.gate.is_outdated(question)

    def _is_approved(self, call: OpenCall, policy: ToolPolicy) -> bool:
        """Whether the call has the approval that it needs. If not, the gate has now asked."""
        if call.name in call.tried and not policy.repeatable:
            reason = f"{call.name} has run once, and is not safe to repeat without approval."
            return self._approves_or_asks(call, f"repeat{call.retries}", "approval", reason)
        if policy.needs_approval:
            return self._approves_or_asks(
                call, "approval", "approval", f"{call.name} needs approval."
            )
        renewal = partial(self._pending, call, "changed", "mismatch")
        return self._log.gate.still_approves(call.id, renewal)

    def _approves_or_asks(self, call: OpenCall, name: str, kind: PendingKind, reason: str) -> bool:
        return self._log.gate.approves_or_asks(self._pending(call, name, kind, reason))

    def _pending(self, call: OpenCall, name: str, kind: PendingKind, reason: str = "") -> Pending:
        """A question about this tool and these arguments. An answer holds for no others."""
        question = Pending(f"{call.id}:{name}", kind, reason, call.id, call.name, _given(call))
        tool, shown = self._tools.get(call.name), self._log.transcript.setup
        if tool and kind == "approval":
            now, seconds = self._log.now(), tool.policy.approval_timeout
            deadline = None if seconds is None else now + timedelta(seconds=seconds)
            question = replace(
                question, asked_at=now, expires_at=deadline, sensitive=tool.policy.sensitive
            )
        if tool is None or (shown and tool.schema in shown.setup.tools):
            return question
        return replace(question, schema=digest(tool.schema))

    def _deferred(self, ready: ReadyCall, verdict: Verdict) -> ReadyCall | None:
        """A call that a task is to make counts towards limits and budgets, as the tool's would."""
        event = self._event(ready.call, verdict)
        if self._env.counts_deferral(ready.call):
            return ready._replace(deferral=replace(event, counted=not ready.call.starts))
        self._log.add(event)
        return None

    @property
    def _on_unknown(self) -> str:
        return self._log.run.access.unknown_tool or self._agent.unknown_tool

    # The rest is what the interpreter of middleware needs to know about tool calls.

    async def after(
        self, call: OpenCall, result: m.ToolOutcome, void: tuple[type, ...] = ()
    ) -> list[Verdict]:
        is_cancelled = isinstance(result, e.ToolFailed) and result.error.kind == "cancelled"
        return [] if is_cancelled else await super().after(call, result, void)

    def _view(self, call: OpenCall) -> m.ToolUse:
        tool = self._tools.get(call.name)
        return m.ToolUse(
            id=call.id,
            run=self._log.run_for_hooks() if self._middleware else self._log.run,
            attempt=call.retries + 1,
            deps=self._env.deps,
            timeout=tool.policy.timeout if tool else None,
            name=call.name,
            arguments=call.arguments,
            tool=tool,
        )

    def _repair(self, view: m.ToolUse) -> Verdict | None:
        how, _, target = ("", "", "") if view.tool else self._on_unknown.partition(":")
        if how == "rewrite" and target in self._tools:
            return Verdict("before", "unknown_tool", m.Fallback(target))
        return None

    def _replacement(self, call: OpenCall, result: m.ToolOutcome, value: Any) -> m.ToolOutcome:
        text, files = content_of(value)
        return e.ToolReturned(call.id, text, files=files)

    def _question(self, call: OpenCall, kind: PendingKind, key: str) -> Pending:
        if kind == "review":
            return Pending(f"{call.id}:review", kind, call_id=call.id, tool=call.name)
        return self._pending(call, key, kind)

    async def _apply(self, call: OpenCall, verdict: Verdict) -> None:
        if isinstance(verdict.outcome, m.Replace) and not verdict.by:  # No middleware had asked.
            self._log.add(e.ToolReturned(call.id, as_text(verdict.outcome.value)))
        else:
            self._log.add(self._event(call, verdict))

    async def _fail(self, call: OpenCall, kind: str, message: str) -> None:
        self._log.add(e.ToolFailed(call.id, e.Failure(kind, message)))

    def _event(self, call: OpenCall, verdict: Verdict) -> e.ToolIntervened:
        files: tuple[File, ...] = ()
        own: dict[str, Any] = {}
        match verdict.outcome:
            case m.Replace(value):
                text, files = content_of(value)
                verdict = verdict._replace(outcome=m.Replace(text if files else value))
            case m.Fallback(_, given) if given is not None:
                own["arguments"] = as_text(given)
            case m.Defer(_, None):
                own["value"] = _given(call)
        return e.ToolIntervened(call.id, files=files, **self._fields(verdict) | own)


def _given(call: OpenCall) -> dict[str, Any] | None:
    with suppress(ValueError):
        return arguments.parse(call.arguments)
    return None
