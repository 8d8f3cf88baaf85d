"""The context that a tool can ask for."""

from collections.abc import Mapping
from pathlib import Path

from eventstore.errors import UsageError
from eventstore.runs import events as e

from ..running.pauses import Pauses
from ..running.run_context import DepsT, RunContext, retried
from ..running.session import Session
from ..running.waiting import forever
from . import paths
from .policy import ToolPolicy
from .transactions import ToolTransaction


class ToolContext(RunContext[DepsT]):
    """Given to a tool that has a parameter of this type. `ToolContext[App]` types its `deps`.

    `run_id`, `root_id`, `parent_id`, `thread_id`, `tool_call_id`, `depth`, `tenant` and `metadata`
    say where the call is. `deps` is what was passed to `run`, `workspace` is the run's folder, and
    `policy` is the tool's own. A tool fails if it leaves a `run`, or an operation of `journal`,
    unawaited.
    """

    def __init__(
        self,
        session: Session,
        call_id: str,
        policy: ToolPolicy,
        credentials: Mapping[str, str],
        transaction: ToolTransaction,
        failures: int,
        pauses: Pauses,
    ) -> None:
        super().__init__(session, call_id, pauses)
        self.tool_call_id = call_id
        self.policy = policy
        if not policy.repeatable:  # A parked tool runs again from its top, so this one stays.
            self._linger = forever
        self._credentials = credentials
        self._transaction = transaction
        self._failures = failures

    def transaction(self) -> ToolTransaction:
        """For `with` or `async with`: the application's connection, in an open transaction.

        That commits when the tool returns, together with its result, and not at all otherwise.

        What the block gets depends on what the journal was opened with:

        - A path or URL: sqlite3's connection, or psycopg's unless the URL names another driver.
        - A driver's connection or pool: that connection, or one from the pool.
        - A SQLAlchemy engine or connection: a `Connection` or `AsyncConnection`.
        - A SQLAlchemy session: a new session, from its factory if it is scoped, else on its bind.
        - Django's connection: the thread's connection, inside `atomic()`. The tool must be sync.

        An async driver or engine needs an async tool. Async tools on a blocking connection take
        turns.

        - **It stays open until the tool returns**, past the end of the block. An exception, a
          timeout or a kill rolls back all the tool's blocks. On SQLite it holds the write lock, so
          do slow work first.
        - **It cannot be committed early**, by any method or statement. On your own sqlite3 or
          aiosqlite connection, `commit()`, `with connection:` and `executescript` work, and their
          commit waits for the tool's. Anywhere else a commit raises. Unless the tool catches that,
          the call fails with a `UsageError`.
        - **A rollback ends it for good.** What the tool writes afterwards is not stored, and the
          call fails. To undo a part, use a savepoint. Closing the connection fails the call too,
          and is not taken for an outage.
        - **Its isolation level is the connection's or the engine's.** On Postgres it is too late
          for `SET TRANSACTION ISOLATION LEVEL` once the block has begun.
        - **Write to the journal through it**: `journal.within(connection).tasks.spawn(...)`. Run
          sub-agents before you open it.
        - **`after_tool` middleware sees the result after it has committed**, and cannot retry the
          call. After a crash between the two, the next owner asks it.

        The database itself refuses the commit: on SQLite by an authorizer, which also asks yours if
        you have set one, and on Postgres by a cursor `WITH HOLD` that cannot be run. Once a
        Postgres transaction has ended, the driver refuses further statements. Neither uses a
        setting of the session, so both hold behind a pooler.

        A write is out of the driver's sight if it shares one string of SQL with a `ROLLBACK`, or
        goes through an `es.Connection` of your own or a psycopg2 cursor that names its own
        `cursor_factory`. After a rollback such a write may be stored, and the call still fails.

        A process can have one such transaction open on SQLite or a single connection, and 16 on a
        Postgres URL, on connections of their own. On a pool, an engine or Django's pool it is one
        fewer than the pool's largest size, and at least one. Others wait for their turn, which
        counts towards a tool's `timeout`.

        A lost connection, a full disk, a deadlock, a stale snapshot or a lock's timeout uses none
        of a tool's `retries` and none of a task's `attempts`, whether it breaks your statement or
        the commit. Your code sees its driver's own exception. If it catches that outside the block
        and returns, its result stands.

        After such an outage:

        - A tool that is safe to repeat, or a task, is called again, up to 8 times. Each try waits
          up to 30 seconds for the transaction to open. Then, after a lost connection or a full
          disk, the work is left to its next owner. After the other causes it fails.
        - Any other tool is not called again. After a lost connection or a full disk the run pauses
          as `uncertain`, and after the other causes the call fails.
        - A task with `takeovers=0` is not called again either. It is left to its lease and so
          abandoned, or it fails, in the same two cases.
        """
        return self._transaction

    def path(self, path: str | Path) -> Path:
        """The real path, or OutsideWorkspace."""
        return paths.resolve(path, self.policy, self.workspace)

    def credential(self, name: str) -> str:
        """The value of a credential that the policy names. It is redacted from then on."""
        if name not in self.policy.credentials:
            raise UsageError(f"Declare it first: @es.tool(credentials=[{name!r}]).")
        value = self._credentials[name]
        self._session.core.redactor.add_credential(name, value)
        return value

    def progress(self, text: str) -> None:
        """Stream a piece of text to the run's readers. The model does not see it."""
        if not self.policy.streams_progress:
            raise UsageError("Declare it first: @es.tool(streams_progress=True).")
        delta = e.ToolProgress(self._call_id.partition("-")[0], self._call_id, text)
        self._relay.call(self._session.recorder.add_delta, delta)

    def _wait_id(self, name: str) -> str:
        if not self.policy.repeatable:
            raise UsageError(
                "A tool that waits runs again from its top, so it must be safe to repeat. "
                "Declare it read_only, idempotent or transactional."
            )
        if self._transaction.is_open:
            raise UsageError("Wait before ctx.transaction(), which would hold its locks meanwhile.")
        if self._relay.is_home and not self._transaction.is_awaited:
            raise UsageError(
                "On this connection a sync tool runs on the event loop, where it cannot wait. "
                "Make it async, and add `await`."
            )
        # A fallback gets ids of its own, so that it does not find the failed tool's waits.
        calls = self._session.recorder.transcript.open_calls
        others = [
            one.name for one in calls if one.id == self._call_id and one.name != one.asked.name
        ]
        return "~".join([super()._wait_id(name), *others])

    def _child_name(self, key: str) -> str:
        if self._transaction.is_open:
            raise UsageError("Run sub-agents before ctx.transaction(), whose locks they need.")
        self._branches.note(f"run {key}")
        return retried(super()._child_name(key), self._failures)
