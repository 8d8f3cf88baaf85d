"""What stands between a model's tool call and the tool, in order.

A call that was in flight at a crash must be safe to repeat. Then come middleware, the lookup of
the tool, its arguments, its paths, and last of all approval, which so binds to what will run.
"""

from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace

from eventstore.codec import to_plain
from eventstore.messages import as_text
from eventstore.runs import events as e
from eventstore.runs.pending import Answer, Approve, Deny, Pending, PendingKind, Result
from eventstore.runs.state import view
from eventstore.runs.transcript import OpenCall

from ..agents.world import Parts, ReadyCall
from ..middleware import hooks as m
from ..middleware.stack import ATTEMPTS, Verdict, as_fields
from . import arguments


class ToolChecks:
    def __init__(self, parts: Parts) -> None:
        self._agent, self._log, self._world, self._stack, self._tools, self._hidden = parts

    async def prepare(self, call: OpenCall) -> ReadyCall | None:
        """If the call is not ready, it now has its outcome or is waiting for an answer."""
        tool = self._tools.get(call.name)
        if call.in_flight and not (tool and tool.policy.repeatable):
            reason = f"{call.name} was running when its owner died, and may have had its effect."
            if not self._approved(call, f"uncertain{call.starts}", "uncertain", reason):
                return None
        use = await self._through_middleware(call)
        ready = await self._resolve(call, use) if use else None
        if not ready:
            return None
        if failure := self._world.obstacle(call, ready):
            self._fail(call, failure)
            return None
        if call.name in call.tried and not ready.tool.policy.repeatable:
            reason = f"{call.name} has run once, and is not safe to repeat without approval."
            return (
                ready if self._approved(call, f"repeat{call.retries}", "approval", reason) else None
            )
        if ready.tool.policy.needs_approval:
            reason = f"{call.name} needs approval."
            return ready if self._approved(call, "approval", "approval", reason) else None
        return ready

    def use(self, call: OpenCall) -> m.ToolUse:
        tool = self._tools.get(call.name)
        return m.ToolUse(
            id=call.id,
            run=view(self._log.draft) if self._agent.middleware else self._log.run,
            attempt=call.retries + 1,
            deps=self._world.deps,
            timeout=tool.policy.timeout if tool else None,
            name=call.name,
            arguments=call.arguments,
            tool=tool,
        )

    async def _through_middleware(self, call: OpenCall) -> m.ToolUse | None:
        """After a repair the hooks run again, so that none is passed by."""
        for _ in range(ATTEMPTS):
            use, verdict = self.use(call), None
            if self._agent.middleware:
                verdict = await self._stack.before("before_tool", use, partial(self._ask, call))
            if use.tool is None:
                verdict = verdict or self._rewrite()
            if verdict is None:
                return use
            if isinstance(verdict.outcome, Deny):
                self._deny(call, verdict.outcome)
            elif not isinstance(verdict.outcome, m.Pause):
                self._log.add(intervention(call, "before_tool", verdict))
            if not isinstance(verdict.outcome, m.Fallback):
                return None
        self._fail(call, e.Failure("not_found", "Middleware redirected it without end."))
        return None

    def _ask(self, call: OpenCall, key: str, by: str, pause: m.Pause) -> Answer | None:
        pending = _pending(call, key, "approval", pause.reason)
        return self._log.ask(replace(pending, payload=to_plain(pause.payload), by=by))

    def _rewrite(self) -> Verdict | None:
        how, _, target = self._on_unknown.partition(":")
        if how == "rewrite" and target in self._tools:
            return Verdict("unknown_tool", m.Fallback(target))
        return None

    async def _resolve(self, call: OpenCall, use: m.ToolUse) -> ReadyCall | None:
        if use.tool is None:
            known = ", ".join(self._tools) or "none"
            kind = "hidden" if call.name in self._hidden else "not_found"
            failure = e.Failure(kind, f"There is no tool {call.name!r}. Tools: {known}.")
        else:
            try:
                return ReadyCall(call, use.tool, use.tool.parse(call.arguments), use.timeout)
            except ValueError as error:
                message = f"The arguments for {call.name} are invalid: {error}"
                failure = e.Failure("invalid_arguments", message)
        if call.checked:  # It fitted before, so it is the code that has changed.
            reason = (
                f"The code has changed since this call was made. {failure} Approve to try again."
            )
            number = 1
            while self._approved(call, f"mismatch{number}", "mismatch", reason):
                number += 1
            return None
        self._fail(call, failure)
        if use.tool is None and self._on_unknown == "fail":
            await self._log.fail(e.Failure("unknown_tool", failure.message))
        return None

    @property
    def _on_unknown(self) -> str:
        return self._log.run.access.unknown_tool or self._agent.unknown_tool

    def _approved(self, call: OpenCall, name: str, kind: PendingKind, reason: str) -> bool:
        match answer := self._log.ask(_pending(call, name, kind, reason)):
            case Deny():
                self._deny(call, answer)
            case Result(value):
                self._log.add(e.ToolReturned(call.id, as_text(value)))
        return isinstance(answer, Approve)

    def _deny(self, call: OpenCall, denial: Deny) -> None:
        self._fail(call, e.Failure("denied", f"The call was denied. {denial.why}".strip()))

    def _fail(self, call: OpenCall, failure: e.Failure) -> None:
        self._log.add(e.ToolFailed(call.id, failure))


def intervention(call: OpenCall, hook: str, verdict: Verdict) -> e.ToolIntervened:
    fields = as_fields(verdict, hook)
    match verdict.outcome:
        case m.Fallback(_, given) if given is not None:
            fields["arguments"] = as_text(given)
        case m.Defer(_, None):
            fields["value"] = _given(call)
    return e.ToolIntervened(call.id, **fields)


def _pending(call: OpenCall, name: str, kind: PendingKind, reason: str) -> Pending:
    return Pending(f"{call.id}:{name}", kind, reason, call.id, call.name, _given(call))


def _given(call: OpenCall) -> dict[str, Any] | None:
    with suppress(ValueError):
        return arguments.parse(call.arguments)
    return None
