"""`journal.runs`."""

import builtins
import os
import time
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import Any

from ..entities import reading
from ..entities.core import Unit
from ..entities.operations import Api, Mode, operation
from ..errors import UsageError, WaitTimeout
from ..execution.watcher import deadline_of
from ..records import Listing, Record
from ..store import HeadQuery
from ..tasks.fold import Task
from ..values import clock
from ..values.messages import Message
from . import control, diffing, forking, model_requests, retrying, state_chain, tree
from . import events as e
from .access import SteerCommand
from .fold import RUN, TRANSITIONS
from .history import transcribe
from .pending import Answer
from .searching import Search
from .starting import CLOSED
from .state import Run, RunDraft, RunStatus, RunStatusName
from .state import view as view
from .transcript import Transcript


def new_id() -> str:
    return os.urandom(8).hex()


class Runs(Api[Mode]):
    """`journal.runs`: read and control runs from any process, without their agent."""

    @operation
    async def get(self, run_id: str, *, at: int | None = None, reveal: bool = False) -> Run:
        """A run as it is now, or as it was at a version of its stream."""
        return await self._view(await reading.require(self.core, RUN, run_id, at), reveal)

    @operation
    async def transcript(
        self, run_id: str, *, at: int | None = None, reveal: bool = False
    ) -> builtins.list[Message]:
        """The run's messages, with tool results in the order of their calls."""
        run = await reading.require(self.core, RUN, run_id, at)
        transcript = Transcript()
        await transcribe(self.core, view(run), transcript, reveal)
        return transcript.messages

    @operation
    async def request(
        self, run_id: str, call_id: str | None = None, *, reveal: bool = False
    ) -> model_requests.ModelRequest:
        """What the model was sent in a call, such as "m2". By default, in the latest.

        It is made by the code that built the live request, so it has the thread's earlier runs,
        steering, trims and summaries, what was withheld, and the model that a fallback chose.

        What redaction masked stays masked unless you pass `reveal=True`, which needs the key. If
        content that came before the call was dropped, `es.ContentDropped` names the event. A run
        that another framework drove is refused, for that framework built its requests.

        The request is in our own terms, before a provider encodes it. So it lacks a budget's cap on
        the output, and has any setting or schema that the provider took out after the vendor had
        refused it.
        """
        run = await reading.require(self.core, RUN, run_id)
        return await model_requests.request(self.core, view(run), call_id, reveal)

    @operation
    async def diff(self, left_id: str, right_id: str, *, reveal: bool = False) -> diffing.RunDiff:
        """The steps of two runs side by side, with what each cost and how long it took.

        Each pair in `steps` has a `left` and a `right` step, or only one of them. Reasoning is not
        compared, and what a fork copied cost it nothing.

        Parallel tools are listed as the model asked for them. To see inside two sub-agents, compare
        their own runs. Masked values are compared as placeholders, and then `diff.masked` is true:
        pass `reveal=True`.
        """
        left = await self._view(await reading.require(self.core, RUN, left_id), reveal)
        right = await self._view(await reading.require(self.core, RUN, right_id), reveal)
        return await diffing.diff(self.core, left, right, reveal)

    @operation
    async def history(
        self, run_id: str, *, after: int = 0, reveal: bool = False
    ) -> builtins.list[Record]:
        """The run's records, after a version."""
        run = await reading.require(self.core, RUN, run_id)
        return await reading.read(self.core, run.stream, after, reveal=reveal)

    @operation
    async def wait(
        self, run_id: str, timeout: clock.Duration | None = None, *, reveal: bool = False
    ) -> Run:
        """The run once it has ended or paused, in whatever process; or WaitTimeout.

        A run that is only `parked` counts as still at work.
        """
        if self.core.executor.is_joined:
            raise UsageError("`wait` would keep your transaction open. Call it outside `within`.")
        deadline = deadline_of(clock.optional_seconds("timeout", timeout, may_be_zero=True))
        with self.core.subscribe(streams=[RUN.stream(run_id)]) as changes:
            while True:
                draft = await reading.require(self.core, RUN, run_id)
                status = draft.state.status
                if status not in (RunStatus.QUEUED, RunStatus.RUNNING) and not draft.state.parked:
                    return await self._view(draft, reveal)
                if (left := deadline - time.monotonic()) <= 0:
                    raise WaitTimeout(f"Run {run_id!r} is still {status}. Is a worker up?")
                await changes.wait(left)

    @operation
    async def answer(self, run_id: str, pending_id: str, answer: Answer) -> Run:
        """Answer one of `run.pending`, which queues the run. A second answer is a Conflict.

        What an answer does depends on the question's `kind`: see `Pending`. Inside `within` it
        commits with your transaction. After the question's deadline it raises `Refused`.
        """
        return view(await control.answer(self.core, run_id, pending_id, answer))

    @operation
    async def send(
        self, run_id: str, name: str, value: Any = None, *, id: str | None = None
    ) -> Run:
        """Send a signal, which is kept until `ctx.receive(name)` takes it. An `id` counts once.

        - A signal that comes early is listed in `run.signals`. Several of one name are each
          received once, oldest first.
        - An `id` that was used for this run before does nothing, even if the run has ended. Any
          other signal to a run that has ended raises `Refused`.
        - After its `timeout` a receive times out, even if no worker has looked yet, and a late
          signal is kept for the next.
        - If a subgraph or sub-agent receives, send to that run or to one above it that runs it. One
          that was spawned gets only its own signals.
        - A fork has the signals and the times up to its point.

        A value is JSON, and is redacted as `tool_results` are. Erasure and compaction treat it as
        the rest of its run.
        """
        work = partial(control.send, run_id=run_id, name=name, value=value, id=id)
        return await self._view(await self.core.change(work))

    @operation
    async def steer(self, run_id: str, command: SteerCommand, value: Any = None) -> e.Steered:
        """Send a command that lands at the run's next loop boundary, if it is `accepted`.

        - `inject` adds a message before the next model call.
        - `redirect` does the same, and drops the tool calls that have not begun.
        - `pause` and `resume` hold the run, and let it go on.
        - `cancel` stops it and all below it.
        - `set_metadata` merges a dict into `run.metadata`.

        An interactive run accepts all but `cancel`. One that was started with
        `run_class="background"` accepts only the last two. `Agent(steering=[...])` replaces that
        list. A rejected command is recorded with its reason, and the run goes on.
        """

        async def work(unit: Unit) -> tuple[Run, e.Steered]:
            draft = await control.lock(unit, run_id)
            steered = await control.steer(unit, draft, command, value)
            return draft.state, steered

        run, steered = await self.core.change(work)
        if steered.accepted and command == "cancel":
            await control.stop_descendants(self.core, run, at_once=False)
        return steered

    @operation
    async def cancel(self, run_id: str, reason: str = "It was cancelled.") -> Run:
        """Stop a run and all below it. A living owner first records the tools in flight."""
        return await self._stop(run_id, reason, at_once=False)

    @operation
    async def kill(self, run_id: str, reason: str = "It was killed.") -> Run:
        """Cancel a run and all below it at once. Its owner can write nothing more."""
        return await self._stop(run_id, reason, at_once=True)

    @operation
    async def close(self, run_id: str) -> Run:
        """Be done with a run: cancel it and all below it, and let no run follow it."""

        async def work(unit: Unit) -> RunDraft:
            draft = await control.lock(unit, run_id)
            if draft.state.active:
                await control.stop(unit, draft, "It was closed.", at_once=False)
            if not CLOSED.items() <= draft.state.labels.items():
                draft.decide(e.Labelled(CLOSED))
            return draft

        draft = await self.core.change(work)
        await control.stop_descendants(self.core, draft.state, at_once=False)
        return await self._view(draft)

    @operation
    async def label(self, run_id: str, /, **labels: str) -> Run:
        """Add labels that `list` finds the run by, even after it has ended."""

        async def work(unit: Unit) -> RunDraft:
            draft = await control.lock(unit, run_id)
            draft.decide(e.Labelled(labels))
            return draft

        return await self._view(await self.core.change(work))

    @operation
    async def retry(self, run_id: str) -> Run:
        """Queue a failed run again. It goes on where it failed, and repeats no finished call.

        It needs none of the run's code. The run keeps its id, thread, budgets and idempotency keys.
        `run.retries` counts, and the failure stays in its history.

        - A model call failed, or its answer had the wrong form: The model is called again.
        - It met a limit or a budget: It goes by today's `Limits` and the budget as it is now. Raise
          those first.
        - A node failed, or was given up when another did: It gets one more try, with its steps,
          answers, sleeps and signals. A `receive` that timed out times out again.
        - That node's sub-agent or subgraph failed, or one was cut short: It is retried too, from
          where it was.
        - That node's task failed: A new one is spawned.
        - A question was open: It is asked again, with its old deadline. What was answered stands.

        It raises `ContentDropped` if the run was erased, or compacted with `keep="state"`. It
        raises `Refused` if:

        - A later run of its thread has begun, or one that `follows` it. One that is only queued
          waits for the retry.
        - It was denied, closed or excluded from its thread, or the run above it was cancelled.
        - It runs inside a parent, which is the one to retry, or it records another framework's
          work.
        - Its workspace is still being cleaned up. With `discard=True` it then gets a new one.

        A replay passes over a failure that was retried, since the code may have been mended in
        between. A feed that was followed `until_done` has ended at the failure: follow it again
        from its cursor. In a trace, each try has a span of its own.
        """
        return view(await retrying.retry(self.core, run_id))

    @operation
    async def fork(
        self, run_id: str, *, turn: int | None = None, at: int | None = None, id: str | None = None
    ) -> Run:
        """Queue a new run that has this one's first turns, or its events up to a version.

        What comes after that point is done anew. A graph's turns are its steps. A copied result
        keeps what middleware made of it, and a child that had not ended starts afresh. The fork is
        another run, so it asks for approvals again and its calls have other idempotency keys.
        """
        return view(await forking.fork(self.core, run_id, id or new_id(), turn, at))

    @operation
    async def descendants(
        self, run_id: str, *, active: bool | None = None
    ) -> builtins.list[Run | Task]:
        """Every run and task below a run, at any depth. With `active`, those not yet ended."""
        run = await reading.require(self.core, RUN, run_id)
        return await tree.descendants(self.core, run.state, active)

    @operation
    async def list(
        self,
        *,
        status: RunStatus | RunStatusName | Iterable[RunStatus | RunStatusName] | None = None,
        active: bool | None = None,
        agent: str | None = None,
        parent_id: str | None = None,
        root_id: str | None = None,
        thread_id: str | None = None,
        labels: dict[str, str] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        tool: str | None = None,
        budget: str | None = None,
        text: str | None = None,
        limit: int | None = 100,
        after: str | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> Listing[Run]:
        """One page of runs, newest first. `limit=None` gives them all.

        `tool`, `budget` and `text` look through the runs that the other filters leave, until the
        page is full. `progress` then gets the number that have been looked at.

        The other filters each use an index. These three keep the runs:

        - `tool`: whose model asked for that tool, even if the call was denied.
        - `budget`: that this budget limits.
        - `text`: that have this text, in any letter case and even inside a word, in a prompt,
          reply, answer, signal, tool's arguments or result, or graph's update. What is masked or
          was dropped is not found.
        """
        query = HeadQuery(
            statuses=TRANSITIONS.select(status, active),
            names=None if agent is None else (agent,),
            parent_id=parent_id,
            root_id=root_id,
            thread_id=thread_id,
            labels=labels,
            since=clock.bound(since),
            until=clock.bound(until),
            limit=limit,
        )
        if (tool, budget, text) == (None, None, None):
            runs = (await reading.listing(self.core, RUN, query, after)).map(view)
        else:
            runs = await Search(self.core, tool, budget, text).page(query, after, progress)
        await state_chain.fill_outputs(self.core, runs)
        return runs

    async def _stop(self, run_id: str, reason: str, at_once: bool) -> Run:
        run = (await reading.require(self.core, RUN, run_id)).state
        outlived = not run.active and bool(await tree.descendants(self.core, run, active=True))

        async def work(unit: Unit) -> RunDraft:
            draft = await control.lock(unit, run_id)
            # A cancel can be repeated, and still reaches what a finished run left at work.
            if not (outlived or draft.state.status is RunStatus.CANCELLED):
                await control.stop(unit, draft, reason, at_once)
            return draft

        draft = await self.core.change(work)
        await control.stop_descendants(self.core, draft.state, at_once)
        return await self._view(draft)

    async def _view(self, draft: RunDraft, reveal: bool = False) -> Run:
        if reveal:
            draft.state = await reading.reveal(self.core, draft)
        return await state_chain.with_output(self.core, view(draft), reveal)
