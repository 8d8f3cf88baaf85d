"""What a tool or a node can know of its run, and ask of it."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256
from typing import Any, Generic, Unpack

import anyio
import msgspec
from typing_extensions import TypeVar

from eventstore.errors import InvalidValue, UsageError
from eventstore.journal import AsyncJournal
from eventstore.limits import check_name
from eventstore.runs import events as e
from eventstore.runs.state import OutputT, Run
from eventstore.runs.waits import check_signal
from eventstore.values.clock import Duration, Moment, moment, optional_seconds
from eventstore.values.codec import dumps

from .awaitables import Awaitables, must_be_awaited
from .branches import Branches
from .launch import run_child
from .options import RunOptions
from .pauses import Pauses
from .runnable import Runnable
from .session import Session, Suspended
from .timers import CallWaits
from .waiting import GLANCE, Interrupted

DepsT = TypeVar("DepsT", covariant=True, default=Any)


class RunContext(Generic[DepsT]):
    """What the contexts of tools and nodes share."""

    def __init__(self, session: Session, call_id: str, pauses: Pauses) -> None:
        run = session.recorder.run
        self.run_id, self.root_id, self.parent_id = run.id, run.root_id, run.parent_id
        self.thread_id, self.depth, self.tenant = run.thread_id, run.depth, session.core.tenant
        self.metadata = msgspec.to_builtins(run.metadata) if run.metadata else {}
        """A copy of the run's metadata."""
        self.deps: DepsT = session.deps
        """What the application passed to `run`. It is never stored."""
        self.workspace = session.workspace
        self._session = session
        self._call_id = call_id
        self._linger = session.linger
        self._relay = session.recorder.relay
        self._awaitables = Awaitables()
        self._pauses = pauses
        self._branches = Branches()
        self._children_running = 0
        self._waits: CallWaits | None = None

    @property
    def idempotency_key(self) -> str:
        """The same for every try of this call, and for no other call."""
        started = self._session.recorder.run.started_at  # Another database may have the same id.
        return sha256(dumps((self.tenant, self.run_id, started, self._call_id))).hexdigest()[:32]

    @property
    def journal(self) -> AsyncJournal:
        """An async journal with the run's tenant and actor."""
        return self._awaitables.journal(self._session.core)

    def label(self, **labels: str | int) -> None:
        """Label the run, so that `runs.list(labels=...)` finds it."""
        event = e.Labelled({key: check_name("label", str(value)) for key, value in labels.items()})
        self._relay.call(self._session.recorder.add, event)

    @must_be_awaited
    async def run(
        self, child: Runnable[OutputT], input: Any, *, key: str = "", **options: Unpack[RunOptions]
    ) -> Run[OutputT]:
        """Run a sub-agent or subgraph to its end. If it pauses, this run does too.

        The caller then runs again from its top and finds the same child, so it must be safe to
        repeat. `key` tells apart several children of one call.
        """
        if "/" in key:
            raise InvalidValue(f"A child's key cannot have a slash, as {key!r} does.")
        name = self._child_name(key)
        self._children_running += 1
        try:
            return await self._pauses.around(
                partial(run_child, self._session, child, input, name, options, self._linger)
            )
        finally:
            self._children_running -= 1

    def sleep(self, duration: Moment) -> Any:
        """Wait for so long, or until a time, by the database's clock. Await it in async code.

        The run pauses meanwhile, and the caller then runs again from its top. A sleep that is run
        again does not start over.

        A `datetime` needs a time zone. In sync code call it without `await`. On a default `sqlite3`
        connection, which is bound to one thread, a tool that waits must be async.

        Each sleep keeps the time that it was first given, and each receive gives the same value, or
        times out again. They are told apart by their order, and receives by their name too. In a
        task that the call starts, as with `asyncio.gather`, they are also told apart by what that
        task asked for before, and so are a node's sub-agents and tasks that follow a wait.

        - In a node, put what must not repeat in `ctx.step`. A step's own function cannot wait.
        - A tool must be `read_only`, `idempotent` or `transactional`, and must wait before it opens
          `ctx.transaction()`. It is approved, counted and charged once.
        - A pause is raised through your code. If that catches it, as
          `gather(..., return_exceptions=True)` does, the call pauses all the same: its result is
          not used, and it begins no step, task or sub-agent. A wait that the call left in a task of
          its own can pause it too, until that task is cancelled.
        - `timeout=` on a node or tool, and `Limits(seconds=...)`, start anew after a pause. To
          bound a wait, use the `timeout` of `receive`: an `asyncio.wait_for` around it starts anew
          too.

        A run pauses once all of its calls wait. While a parallel call is at work, a waiting one
        goes on as soon as its time or signal comes. There is one exception: a call that is sync,
        has a timeout or is in a sub-agent goes on only when the calls beside it have ended or wait
        too.

        A wait with less than a second left does not pause. After any other, `run` and `resume`
        return the paused run, and a worker or a later `resume` goes on with it. A cancel ends a
        paused run at once. A pause by steering holds it past its time. Later runs of its thread
        wait behind it.
        """
        moment("The length of a sleep", duration, self._session.recorder.now())
        return self._wait("ctx.sleep()", None, duration)

    def receive(self, name: str, *, timeout: Duration | None = None) -> Any:
        """The value of the next signal of this name, or WaitTimeout. Await it in async code.

        It pauses as `sleep` does, and gives the same value when it is run again.
        """
        check_signal(self._session.core.redactor, name)
        seconds = optional_seconds("timeout", timeout, may_be_zero=True)
        return self._wait(f"ctx.receive({name!r})", name, seconds)

    def _wait(self, what: str, signal: str | None, until: Moment | None) -> Any:
        if self._waits is None:
            recorder, calls = self._session.recorder, self._session.calls_under_way
            self._waits = CallWaits(
                recorder, self._call_id, calls, self._linger, self._is_busy, self._require_current
            )
        id = self._wait_id(self._branches.name_wait(signal))
        wait = partial(self._waits.wait, id, signal, until, in_thread=not self._relay.is_home)
        if self._relay.is_home:
            return self._awaitables.add(what, self._pauses.around(wait))
        return self._relay.run(partial(self._pauses.around, wait))

    def _wait_id(self, name: str) -> str:
        """The id of a sleep's or a receive's pending item. It raises if the caller may not wait."""
        return f"{self._call_id}:{name}"

    def _is_busy(self) -> bool:
        """Whether the call has other work under way, which a pause would cut short."""
        return bool(self._children_running)

    def _around(self, function: Callable[[], Any]) -> Callable[[], Any]:
        """The sync or async code of the call, with what has to follow it."""

        def call() -> Any:
            if inspect.isawaitable(result := function()):
                return self._await_call(result)
            self._awaitables.check()
            return result

        return call

    async def _await_call(self, work: Awaitable[Any]) -> Any:
        """Await the code of the call. Before it pauses, its other tasks finish what they began.

        `asyncio.gather` raises the first pause at once, and leaves the rest running.
        """
        try:
            return await self._awaitables.after(work)
        except (Interrupted, Suspended):
            while self._is_busy():
                await anyio.sleep(GLANCE)
            raise

    def _require_current(self) -> None:
        if self._call_id not in self._session.calls_under_way:
            raise UsageError(f"The call {self._call_id} has ended, so its context is void.")

    def _child_name(self, key: str) -> str:
        return f"{self._call_id}.{key}" if key else self._call_id


def retried(name: str, retry: int) -> str:
    """The name of a child or a task in a later try. Traces find the try by this suffix."""
    return f"{name}.retry{retry}".removeprefix(".") if retry else name
