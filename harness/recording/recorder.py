"""A live run's log: it commits, keeps the lease, and hears what others do to the run."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import datetime

import anyio
import anyio.abc
import anyio.lowlevel
from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.execution import user_code
from eventstore.execution.connection_lock import forget_holds
from eventstore.execution.executor import Work
from eventstore.execution.retries import OUTAGES
from eventstore.execution.watcher import TICK
from eventstore.runs import events as e
from eventstore.runs import waits
from eventstore.runs.fold import RUN
from eventstore.runs.ownership import Owner, OwnershipLost
from eventstore.runs.state import RunDraft, RunStatus
from eventstore.store import Notice
from eventstore.values import clock

from ..concurrency import Relay
from .call_scopes import CallScopes
from .commits import Admit, Commit, Fact
from .deltas import Deltas
from .lease import RunLease
from .log import Log

BATCH_SECONDS = 0.05
_OUTCOMES = (e.ModelReplied, e.ModelFailed, e.ToolReturned, e.ToolFailed)
_ENDINGS = (e.RunCompleted, e.RunFailed, e.RunCancelled)


def never() -> bool:
    """The `draining` of a run that no worker has."""
    return False


class Recorder(Log):
    """Buffers a live run's events and commits them, one commit at a time."""

    tasks: anyio.abc.TaskGroup
    """Lasts as long as the loop does."""

    def __init__(
        self, core: Core, draft: RunDraft, owner: Owner, draining: Callable[[], bool]
    ) -> None:
        super().__init__(draft)
        draft.redactor = core.redactor
        self.core = core
        self.owner = owner
        self.draining = draining
        self.failure: Exception | None = None
        """Why the journal can no longer be written."""
        self.before_end: list[Callable[[e.RunEvent], Awaitable[None]]] = []
        """Each is awaited before each try at committing the run's end."""
        self._overruled = False
        """News has come in since the loop last looked, so what it decided no longer holds."""
        self._commit_lock = anyio.Lock(fast_acquire=True)
        self._facts: list[Fact] = []
        self._deltas = Deltas(core.redactor)
        self.relay = Relay()
        self._batching = self._stale = False
        self._sending: Commit | None = None
        self._executor = core.executor
        self.lease = RunLease(core, owner, draft)
        self.calls = CallScopes(lambda: self.run.cancelling is not None)
        self._parents: list[Recorder] = []

    @property
    def family(self) -> list["Recorder"]:
        """This run and those that it is attached to, nearest first. It gets the signals of all."""
        return [self, *self._parents]

    def attach_to(self, parent: "Recorder") -> None:
        self._parents = parent.family
        self.lease.share_clock(parent.lease)

    def id_in(self, holder: "Recorder", wait_id: str) -> str:
        """A wait's id in a run above leaves out that run's own id, and so holds in its forks."""
        below = self.run.id.removeprefix(holder.run.id)
        return f"{below[1:]}/{wait_id}" if below else wait_id

    def ending_of(self, wait_id: str) -> tuple["Recorder", e.WaitEnded] | None:
        """It is recorded in the run that kept the signal, so that one commit takes that."""
        for one in self.family:
            if ended := one.gate.ended_waits.get(self.id_in(one, wait_id)):
                return one, ended
        return None

    async def exact_time(self) -> datetime:
        """The time as the store gives it, for deciding that a deadline has come."""
        return clock.to_time(await self._executor.retry(self.core.store.now, self.owner.lease))

    def now(self) -> datetime:
        """The time by the store's clock."""
        return clock.to_time(self.lease.store_time())

    def add(self, event: e.RunEvent) -> None:
        if isinstance(event, _OUTCOMES) and (deltas := self._deltas.close(event.line)):
            self._stage(deltas)
        elif type(event) is e.InputRequested and not event.pending.asked_at:
            event = e.InputRequested(replace(event.pending, asked_at=self.now()))
        self._stage([(event, "")])
        self.observe(event)

    def add_stored(self, event: e.ToolReturned) -> None:
        """A result that its tool's own transaction has committed."""
        self._stale = True
        self._stage(self._deltas.close(event.line))
        self.observe(event)

    def add_delta(self, delta: e.Delta) -> None:
        self._deltas.waiting.append(delta)
        if not self._batching:
            self._batching = True
            self.tasks.start_soon(self._commit_deltas)

    def close_deltas(self) -> None:
        self._stage(self._deltas.close())

    async def commit(
        self, *intents: e.RunEvent, admit: Admit | None = None, look: bool = False
    ) -> bool:
        """`admit` asks the budgets for the intents. `look` reads others' news, come what may."""
        async with user_code.waiting(self._executor):
            return await self._commit(intents, admit, look)

    async def _commit(self, intents: Sequence[e.RunEvent], admit: Admit | None, look: bool) -> bool:
        if self.before_end and intents and isinstance(intents[-1], _ENDINGS):
            for prepare in self.before_end:
                await prepare(intents[-1])
        # `acquire` raises if we are cancelled, which is to stop intents and not facts.
        if intents or self._commit_lock.locked():
            await self._commit_lock.acquire()
        else:
            self._commit_lock.acquire_nowait()
        try:
            if self.failure:
                raise self.failure
            if intents and self._overruled:
                self._overruled = False
                return False
            if self._deltas.waiting:
                deltas = self._deltas.take()
                if self.run.status is RunStatus.RUNNING:  # Else another owner has ended it.
                    self._stage(deltas)
            if not (intents or self.draft.changed or self._stale or look):
                return True
            self._sending = commit = Commit(self.core, self.draft, self._facts, intents, admit)
            self._facts, self._stale = [], False
            try:
                await commit.send(timeout=self.owner.lease)
                self._take_in(commit, intents)
            except Exception as error:
                self.failure = error
                raise
            finally:
                self._sending = None
            return commit.accepted
        finally:
            self._commit_lock.release()

    def may_go_on(self) -> Work[bool]:
        self._overruled = False
        self.calls.clear()  # At a boundary no call is under way.
        return self._end_waits() if self.run.pending else Log.may_go_on(self)

    async def _end_waits(self) -> bool:
        """`may_go_on`, after denying what has expired and waking the calls that can go on."""
        while self.run.status is RunStatus.RUNNING and self.run.cancelling is None:
            now = await self.exact_time() if self.run.next_expiry else self.now()
            signals = [signal for one in self.family for signal in one.run.signals]
            # After a crash, a wait can still be pending although a run above has ended it.
            ended = {one.id for one in self.run.pending if one.signal and self.ending_of(one.id)}
            if not (events := waits.due(self.run, signals, ended, now)):
                break
            await self.commit(*events)  # As intents, so that an answer that came in time stands.
        return await Log.may_go_on(self)

    async def keep_alive(self) -> None:
        """Renew the lease, and listen for others' news, until the run's tasks are cancelled."""
        is_listening, interval, nap = False, self.lease.check_interval, TICK
        while True:
            head = self.draft.head
            await anyio.sleep(interval if is_listening else min(nap, interval))
            # A commit hears any news. Slow ones mean a busy loop, so look less often.
            nap = min(4 * nap, interval) if self._sending else TICK
            if not (is_listening or self._sending) and head is self.draft.head:
                is_listening = True
                self.tasks.start_soon(self._listen)
            await self.lease.check_clock()
            if self.lease.needs_renewal(self.draft):
                async with self._commit_lock:
                    try:
                        await self.lease.renew(self.draft)
                    except Exception as error:
                        self.failure = error
                        raise

    async def _listen(self) -> None:
        """Take in what others write, such as a cancel, while the run waits for a slow call."""
        core, run_id = self.core, self.run.id
        with core.subscribe(streams=[self.draft.stream], where=self._is_news) as changes:
            while True:
                try:
                    stored = await self._executor.run(reading.load(core, RUN, run_id))
                except OUTAGES:
                    await anyio.sleep(self.lease.check_interval)
                    continue
                if self.run.status is RunStatus.RUNNING and self._is_news(stored):
                    await self.commit(look=True)
                await changes.wait_on_loop()

    def _is_news(self, stream: Notice | RunDraft) -> bool:
        """Whether the stream is past what we have written or are writing."""
        sending = self._sending
        head = ((sending and sending.stored) or self.draft).head
        return head is None or stream.version > head.version

    def _ending(self) -> e.RunEvent | None:
        return super()._ending() or (e.RunReleased(self.now()) if self.draining() else None)

    def _take_in(self, commit: Commit, intents: Sequence[e.RunEvent]) -> None:
        if commit.stored:
            fence = self.run.fence
            self.draft, later, self._facts = commit.stored, self._facts, []
            if commit.lost:
                if self.run.active:  # Calls that are still under way must not pass for the owner's.
                    self.draft.state = replace(self.run, fence=fence)
                raise OwnershipLost(self.run)
            self._stage(later)
        for event in commit.news:
            if not isinstance(event, e.Step):  # The only step of others is one for `add_stored`.
                self.observe(event)
                self._overruled |= not intents and _bears_on_loop(event)
        for intent in intents if commit.accepted else ():
            self.observe(intent)
        if self.run.cancelling is not None:
            self.calls.cancel()

    def _stage(self, facts: Iterable[Fact]) -> None:
        if self.failure and self.run.status is not RunStatus.RUNNING:
            raise self.failure  # Another task's commit has just found that the run was ended.
        for event, before in facts:
            self.draft.add(self.draft.entity.decide(self.run, event), before)
            self._facts.append((event, before))

    async def _commit_deltas(self) -> None:
        forget_holds()  # A tool's progress may have started this task.
        while self._deltas.waiting:
            await self.commit()
            await anyio.sleep(BATCH_SECONDS)
        self._batching = False


def _bears_on_loop(news: e.RunEvent) -> bool:
    if isinstance(news, e.Steered):
        return news.accepted and news.command != "set_metadata"
    return not isinstance(news, e.Labelled | e.RunAwaited | e.RunFollowed)
