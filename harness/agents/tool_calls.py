"""The tool calls of one reply. Each is approved, run and recorded in four steps:

1. `ToolChecks.prepare` decides whether it may run. If it needs approval, the gate adds
   `InputRequested` and the run pauses. `journal.runs.answer` stores `Answered`, and the resumed
   loop comes back here with the same open call, for which the gate now has the answer.
2. `begin_tools` commits `ToolStarted` for all calls that passed, before any of them runs.
3. `call_tool` runs the function. The calls of one reply run side by side.
4. `_record` asks the `after_tool` hooks, and adds `ToolReturned` or `ToolFailed`. That is written
   with the next commit, unless the tool committed it in its own transaction.

Steps 2 and 3 are the environment's: `live_tools.py` in a run, `replay_environment.py` in a replay.
"""

from eventstore.runs import events as e
from eventstore.runs.state import RunStatus
from eventstore.runs.transcript import OpenCall
from eventstore.values.clock import doubled

from ..concurrency import task_group
from ..middleware import hooks as m
from ..middleware.interpreter import ATTEMPTS, Verdict
from ..tools.policy import is_worth_retrying
from .environment import AgentRun, ReadyCall
from .tool_checks import ToolChecks


class ToolCalls:
    def __init__(self, run: AgentRun) -> None:
        self._agent, self._log, self._env = run.agent, run.log, run.env
        self._checks = ToolChecks(run)
        self._running = 0

    async def call(self, calls: list[OpenCall]) -> None:
        """Take each open call as far as it can go now. If all that are left wait, pause."""
        log = self._log
        for call in calls:
            if not call.deferred and (failure := self._env.check_steering(call)):
                log.add(e.ToolFailed(call.id, failure))
        unblocked = [call for call in calls if not (call.result or log.is_waiting(call.id))]
        if not unblocked and any(call.result is None for call in calls):
            return await log.pause()
        ready = []
        for call in unblocked:
            if call.deferred:
                await self._take_task_result(call)
            elif one := await self._checks.prepare(call):
                ready.append(one)
            if log.transcript.stop or log.run.status is not RunStatus.RUNNING:
                return None
        # A call that has just asked a question pauses the run on the loop's next round.
        return await self._run_all(ready) if ready else None

    async def _take_task_result(self, call: OpenCall) -> None:
        """The task keeps its result, so nothing is recorded until the hooks have seen that."""
        if outcome := await self._env.await_task(call):
            verdicts = await self._checks.after(call, outcome, void=(m.Retry, m.Fallback, m.Defer))
            self._env.record(outcome)
            await self._checks.follow(call, verdicts, may_repeat=False)

    async def _run_all(self, ready: list[ReadyCall]) -> None:
        log = self._log
        needed = log.run.tool_calls + sum(not one.call.starts for one in ready)
        if excess := self._agent.limits.excess("tool_calls", needed):
            return await log.fail(excess)
        if not await self._env.begin_tools(ready, [_intent(one) for one in ready]):
            return None
        if not (ready := [one for one in ready if not one.deferral]):
            return None
        self._running = len(ready)
        if len(ready) == 1:
            await self._run(ready[0])
        else:
            async with task_group() as parallel:
                for one in ready:
                    parallel.start_soon(self._run, one)
        if log.run.tool_call_ids:  # Some committed in their own transactions, or are waiting.
            await log.commit()
        return None

    async def _run(self, ready: ReadyCall) -> None:
        outcome = await self._env.call_tool(ready)
        delay = await self._record(ready, outcome) if outcome else None
        self._running -= 1
        if delay:
            await self._env.sleep(delay)
        elif self._running:  # Store this result now, rather than after the slower calls.
            await self._log.commit()
        elif (self._agent.middleware or self._agent.context) and not ready.tool.policy.repeatable:
            # Hooks may be slow, and a crash in them would leave this call's effect in doubt.
            await self._log.commit()

    async def _record(self, ready: ReadyCall, outcome: m.ToolOutcome) -> float | None:
        """Record the outcome and the verdicts on it. Return the seconds to wait before a retry."""
        call = ready.call
        if not self._agent.middleware and isinstance(outcome, e.ToolReturned):
            self._env.record(outcome)
            return None
        try:
            verdicts = _retry_by_policy(ready, outcome) or await self._checks.after(call, outcome)
        except BaseException:
            self._env.unchecked.append((call, outcome))
            raise
        finally:
            may_repeat = self._env.record(outcome)
        return await self._checks.follow(call, verdicts, may_repeat and call.starts < ATTEMPTS)

    async def check_again(self) -> None:
        """Ask the hooks about results that an earlier owner recorded. No success is repeated."""
        unchecked = self._env.unchecked
        while unchecked:
            verdicts = await self._checks.after(*unchecked[0])
            call, outcome = unchecked.pop(0)
            may_repeat = isinstance(outcome, e.ToolFailed) and call.starts < ATTEMPTS
            await self._checks.follow(call, verdicts, may_repeat)


def _intent(ready: ReadyCall) -> e.ToolIntent:
    call, tool = ready.call, ready.tool
    once = not tool.policy.repeatable
    return ready.deferral or e.ToolStarted(call.id, tool.name, call.starts > 0, once)


def _retry_by_policy(ready: ReadyCall, outcome: m.ToolOutcome) -> list[Verdict]:
    if is_worth_retrying(outcome) and (failures := ready.call.failures) < ready.tool.policy.retries:
        return [Verdict("after", "policy", m.Retry(doubled(0.05, failures, longest=5)))]
    return []
