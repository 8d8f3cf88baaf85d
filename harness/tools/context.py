"""What a tool can know of its run, and ask of it."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from eventstore.codec import dumps
from eventstore.errors import InvalidValue, UsageError
from eventstore.journal import AsyncJournal
from eventstore.limits import check_name
from eventstore.runs import events as e
from eventstore.runs.state import Run
from eventstore.secrets.redactor import SHORTEST_VALUE

from . import workspace
from .policy import ToolPolicy
from .transactions import ToolTransaction

if TYPE_CHECKING:
    from ..running.runnable import Runnable, RunOptions
    from ..running.session import Session


class RunContext:
    """What tools and graph nodes both get."""

    def __init__(self, session: "Session", call_id: str) -> None:
        run = session.recorder.run
        self.run_id, self.root_id, self.parent_id = run.id, run.root_id, run.parent_id
        self.thread_id, self.depth, self.tenant = run.thread_id, run.depth, session.core.tenant
        self.metadata = run.metadata
        self.deps: Any = session.deps
        """What the application passed to `run`. It is never stored."""
        self.workspace = session.workspace
        self._session = session
        self._call_id = call_id
        self._relay = session.recorder.relay

    @property
    def idempotency_key(self) -> str:
        """The same for every try of this call, and for no other call."""
        started = self._session.recorder.run.started_at  # Another database may have the same id.
        return sha256(dumps((self.tenant, self.run_id, started, self._call_id))).hexdigest()[:32]

    @property
    def journal(self) -> AsyncJournal:
        """Scoped as the run is."""
        return AsyncJournal(self._session.core, owns_store=False)

    def label(self, **labels: str | int) -> None:
        """Label the run, so that `runs.list(labels=...)` finds it."""
        event = e.Labelled({key: check_name("label", str(value)) for key, value in labels.items()})
        self._relay.call(self._session.recorder.add, event)

    async def run(
        self, child: "Runnable", input: Any, *, key: str = "", **options: Unpack["RunOptions"]
    ) -> Run:
        """Run a sub-agent or subgraph to its end. If it pauses, this run does too.

        The caller then runs again from its top and finds the same child, so it must be safe to
        repeat. `key` tells apart several children of one call.
        """
        if "/" in key:
            raise InvalidValue(f"A child's key cannot have a slash, as {key!r} does.")
        return await self._session.run_child(child, input, self._child_name(key), options)

    def _child_name(self, key: str) -> str:
        return f"{self._call_id}.{key}" if key else self._call_id


class Caller(NamedTuple):
    """The harness's own view of a context, which is no part of what tools and nodes see."""

    session: "Session"
    call_id: str
    child_name: Callable[[str], str]


def caller_of(ctx: RunContext) -> Caller:
    return Caller(ctx._session, ctx._call_id, ctx._child_name)


class ToolContext(RunContext):
    """Given to a tool that has a parameter of this type."""

    def __init__(
        self,
        session: "Session",
        call_id: str,
        policy: ToolPolicy,
        credentials: Mapping[str, str],
        transaction: ToolTransaction,
        failures: int,
    ) -> None:
        super().__init__(session, call_id)
        self.tool_call_id = call_id
        self.policy = policy
        self._credentials = credentials
        self._transaction = transaction
        self._failures = failures

    def transaction(self) -> ToolTransaction:
        """For `with` or `async with`: the application's connection, in an open transaction.

        That commits when the tool returns, together with its result, and not at all otherwise.
        """
        return self._transaction

    def path(self, path: str | Path) -> Path:
        """The real path, or OutsideWorkspace."""
        return workspace.resolve(path, self.policy, self.workspace)

    def credential(self, name: str) -> str:
        """One that the policy names. Its value is redacted from then on."""
        if name not in self.policy.credentials:
            raise UsageError(f"Declare it first: @es.tool(credentials=[{name!r}]).")
        value = self._credentials[name]
        if len(value) >= SHORTEST_VALUE:
            self._session.core.redactor.add_secret(value)
        return value

    def progress(self, text: str) -> None:
        """Stream a piece of text to the run's readers. The model does not see it."""
        if not self.policy.streams_progress:
            raise UsageError("Declare it first: @es.tool(streams_progress=True).")
        delta = e.ToolProgress(self._call_id.partition("-")[0], self._call_id, text)
        self._relay.call(self._session.recorder.add_delta, delta)

    def _child_name(self, key: str) -> str:
        if self._transaction.is_open:
            raise UsageError("Run sub-agents before ctx.transaction(), whose locks they need.")
        name = super()._child_name(key)
        return f"{name}.retry{self._failures}" if self._failures else name
