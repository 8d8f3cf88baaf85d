"""The agent loop's environment in a replay: replies and results are read from the record."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs.transcript import OpenCall
from eventstore.values.messages import ModelInfo

from .. import concurrency
from ..middleware import hooks as m
from ..middleware import trimming
from ..middleware.interpreter import Verdict, call_hook, recorded_outcome
from ..recording.replay import EndOfReplay, ReplayLog
from ..tools import arguments
from ..tools.results import Content
from .environment import ReadyCall
from .unchecked import WITHHOLDER, Finished


class _RecordedModel(NamedTuple):
    """Stands for a model that middleware chose by what it knew at the time."""

    info: ModelInfo


class ReplayEnvironment:
    def __init__(self, log: ReplayLog, context: trimming.ContextHook | None) -> None:
        self.deps = log.deps
        self.unchecked: list[Finished] = []
        self._log, self._context = log, context

    async def ask_hook(
        self, middleware: m.Middleware, hook: str, call: m.Call, *result: Any
    ) -> m.Outcome | None:
        """Ask middleware again, unless it is not replayable. Then read what it decided."""
        if middleware.replayable:
            return await call_hook(middleware, hook, call, *result)
        stage = hook.partition("_")[0]
        for event in self._log.upcoming(call.id if isinstance(call, m.ToolUse) else ""):
            match event:
                case e.ModelIntervened() | e.ToolIntervened():
                    if (event.call_id, event.by, event.stage) == (call.id, middleware.name, stage):
                        return self._outcome(event)
                case e.InputRequested(pending=asked):
                    ours = asked.by == middleware.name and asked.id.startswith(f"{call.id}:")
                    if ours and (asked.kind == "review") == (stage == "after"):
                        return m.Pause(asked.reason, asked.payload)
                case _:
                    break
        return None

    async def sleep(self, seconds: float) -> None:
        pass

    def land_steering(self) -> None:
        while event := self._log.take("", e.SteeringLanded):
            self._log.add(event)

    async def trim_context(self) -> None:
        """Compare the hook's trim with the recorded one, and go on with the recorded one.

        The hook was asked again after each pause or crash, so several trims may precede one call.
        """
        log = self._log
        while record := log.next_record(""):
            if getattr(self._context, "replayable", True):
                await self._check_trim(record)
            if not (trimmed := log.take("", e.ContextTrimmed)):
                return
            log.add(trimmed)
            if not isinstance(log.peek(""), e.ContextTrimmed | e.SteeringLanded):
                return
            self.land_steering()

    async def _check_trim(self, record: Record) -> None:
        log, messages, today = self._log, self._log.transcript.context, None
        then = record.event if isinstance(record.event, e.ContextTrimmed) else None
        shown = m.ReadOnlyMessages(messages)
        trim = await concurrency.call(self._context, shown) if self._context else None
        if trim and (cut := trimming.cut_for(messages, trim.keep)):
            summary = trim.summary
            if not isinstance(summary, str | None):  # An agent writes it, in a run of its own.
                log.summarisers.append(summary)
                name = trimming.summariser_name(log.run.model_calls + 1, cut)
                if not then and any(id.endswith(f".{name}") for id in log.recorded_children):
                    return  # It failed, so nothing was dropped.
                summary = (then and then.summary) or f"(by {summary.name})"
            today = trimming.event_for(cut, summary, messages)
        if today != (then and replace(then, cut=None)):
            log.differ(record, today or e.ModelRequested(f"m{log.run.model_calls + 1}"), "context")

    async def call_model(self, call: m.ModelCall, intents: Sequence[e.RunEvent]) -> m.ModelOutcome:
        await self._log.commit(*intents)
        return self._next("", e.ModelReplied, e.ModelFailed)  # type: ignore[no-any-return]

    async def add_checked(
        self, facts: Sequence[e.RunEvent], check: Callable[[], Awaitable[list[Verdict]]]
    ) -> list[Verdict]:
        await self._log.commit(*facts)  # In the record, the verdicts follow these.
        return await check()

    def check_steering(self, call: OpenCall) -> e.Failure | None:
        return self._next_failure(call.id, "redirected")

    def check_paths(self, ready: ReadyCall) -> e.Failure | None:
        # A redirect may also have come while the call was being checked.
        return self._next_failure(ready.call.id, "redirected", "outside_workspace")

    def counts_deferral(self, call: OpenCall) -> bool:
        """Format 1 counted none, and a fork does not count those that it copied."""
        event = self._log.peek(call.id)
        return not isinstance(event, e.ToolIntervened) or event.counted

    async def begin_tools(
        self, calls: Sequence[ReadyCall], intents: Sequence[e.ToolIntent]
    ) -> bool:
        return await self._log.commit(*intents)

    async def call_tool(self, ready: ReadyCall) -> m.ToolOutcome | None:
        if not (outcome := self._outcome_of(ready.call)):
            return None
        if ready.call.id in self._log.ruled and not self._log.peek(ready.call.id):
            self._log.add(outcome)  # A person gave this outcome, so no hook saw it.
            return None
        if getattr(self._log.peek(ready.call.id), "by", None) == WITHHOLDER:
            self._log.add(outcome)  # The run ended here, before its hooks did.
            self._log.add(self._next(ready.call.id, e.ToolIntervened))
            return None
        return outcome

    def record(self, outcome: m.ToolOutcome) -> bool:
        self._log.add(outcome)
        return True

    async def await_task(self, call: OpenCall) -> m.ToolOutcome | None:
        outcome = self._outcome_of(call)
        # Format 1, which counted no deferral, showed a task's result to no hook.
        if outcome and call.deferred and not (call.deferred.counted or self._log.peek(call.id)):
            self._log.add(outcome)
            return None
        return outcome

    def _outcome_of(self, call: OpenCall) -> m.ToolOutcome | None:
        if self._log.has_run_out(call.id):
            return None
        return self._next(call.id, e.ToolReturned, e.ToolFailed)  # type: ignore[no-any-return]

    def _next_failure(self, call_id: str, *kinds: str) -> e.Failure | None:
        event = self._log.peek(call_id)
        is_one = isinstance(event, e.ToolFailed) and event.error.kind in kinds
        return event.error if is_one else None

    def _next(self, line: str, *kinds: type[e.RunEvent]) -> Any:
        outcome = self._log.take(line, *kinds)
        if outcome is None:
            raise EndOfReplay
        return outcome

    def _outcome(self, event: e.ModelIntervened | e.ToolIntervened) -> m.Outcome:
        if isinstance(event, e.ModelIntervened) and event.outcome == "replace":
            return m.Replace(event.reply)
        if isinstance(event, e.ModelIntervened) and event.model:
            return m.Fallback(_RecordedModel(event.model), reason=event.reason)
        if isinstance(event, e.ToolIntervened) and event.arguments is not None:
            return m.Fallback(event.target, arguments.parse(event.arguments), event.reason)
        if isinstance(event, e.ToolIntervened) and event.files:
            return m.Replace(Content(event.value, event.files))
        return recorded_outcome(event)
