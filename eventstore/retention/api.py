"""The journal's methods for retention."""

from datetime import datetime

from msgspec.structs import replace

from ..entities.operations import Api, Mode, operation
from ..errors import InvalidValue, UsageError
from ..limits import OnProgress, check_name, check_progress
from . import compacting, erasing
from .reach import ErasureScope
from .receipts import Receipt


class RetentionApi(Api[Mode]):
    """A journal's methods that drop content."""

    @operation
    async def compact(
        self,
        before: datetime,
        *,
        keep: compacting.Keep = "history",
        dry_run: bool = False,
        progress: OnProgress | None = None,
    ) -> compacting.Compaction:
        """Free the space of work that ended before a time.

        With keep="history" only deltas go, which nothing reads. With keep="state" all of a run's
        or a task's events go, and a snapshot of its last state stays. That has its output: to
        remove that too, use `erase(before=...)`.

        It covers the journal's tenant, or all on `journal.all_tenants()`. A run that was compacted
        to its state cannot be replayed or forked, and its thread goes on only once it is excluded.

        `"state"` passes over a run or task whose tree or thread has a run that is active, or that
        began since the time, and over every run whose conversation an active one goes on from. If a
        state holds something masked, compaction needs the key, to seal that in the snapshot. A
        stream that does not verify is left as it is, and listed in `problems` or `unproven`.

        The database uses the freed space for new events. A SQLite file that was opened by its path
        is also rewritten, and so shrinks, once a tenth of it is free. Writers wait for that. Only
        `erase` removes the old bytes.
        """
        return await compacting.compact(self.core, before, keep, dry_run, check_progress(progress))

    @operation
    async def erase(
        self,
        *,
        subject: str | None = None,
        thread_id: str | None = None,
        run_id: str | None = None,
        tenant: str | None = None,
        before: datetime | None = None,
        dry_run: bool = False,
        progress: OnProgress | None = None,
    ) -> Receipt:
        """Remove for good the content of one subject, thread, run tree or whole tenant.

        Live work ends. Ids, times, hashes and spending stay. It is safe to repeat.
        With `before`, it removes instead the content of the work that ended before that time.

        What each argument reaches:

        - `run_id=`: The run, the runs below it, their tasks, scratch board and forks. What a parent
          or a later run was told of it stays there.
        - `thread_id=`: All of that for each of the thread's runs, its board and tasks, and the
          threads that a framework copied from it.
        - `subject=`: All that has the subject, and the whole thread of each such run, session or
          checkpoint, whoever else took part.
        - `tenant=`: Every stream of the tenant, but its budgets.

        The first three work within the journal's tenant. Active runs are cancelled, and active
        tasks cancelled or abandoned. Every later write to an erased stream is refused, as is a new
        run, task or card on an erased thread. Neither `rebuild` nor importing an older bundle
        brings content back. The subject can return, with new ids. A copy that was made by import
        and then compacted must be erased itself.

        A plain stream has one subject, which is noted in a stream of its own under `@subject/`, so
        your version numbers are not disturbed. Your own entity goes back to its initial state,
        unless it has `es.Entity(..., erase=lambda state: ...)` to say what stays. The erasing
        program must define it.

        **By age.** `before` never ends live work. On `journal.all_tenants()` it covers all tenants.
        Each kind of thing goes when:

        - A run, with its sub-agents, tasks and scratch board: All of those runs and tasks ended
          before the time, and no active run goes on from their conversation.
        - Any other task: It ended before the time.
        - Another framework's session or checkpoints: They were last written before the time, and
          the thread's runs and tasks have gone. That closes the id for the framework.
        - An item of LangGraph's store: It was deleted before the time.
        - A thread's board: As a session, if the thread had a run or a task and every card is done
          or rejected. That closes the board.
        - Plain streams, your own entities, budgets: Never, for they have no end. Erase by subject.

        A thread stays open. Its erased runs are excluded, so the next message goes on from those
        that remain. What a later run or a fork repeats of them, as in a summary or a graph's state,
        stays until that is old too. A run that had read an erased one can no longer be replayed,
        nor its requests shown; one whose conversation was trimmed past it can. If an erased run
        alone named its thread's subject, the name is kept in a note for as long as the thread has
        content, so that `erase(subject=)` still finds that.
        """
        choices = {"subject": subject, "thread_id": thread_id, "run_id": run_id, "tenant": tenant}
        given = [check_name(what, name) for what, name in choices.items() if name is not None]
        if len(given) + (before is not None) != 1:
            raise InvalidValue(
                f"Say what to erase, with exactly one of {', '.join(choices)} and before."
            )
        core = self.core
        if before is not None:
            return await erasing.erase_before(core, before, dry_run, check_progress(progress))
        if tenant is not None:
            if core.tenant not in ("", tenant):
                raise UsageError(
                    f"This journal is confined to the tenant {core.tenant!r}. "
                    "To erase another, start from the journal that `connect` gave."
                )
            core = replace(core, tenant=tenant, all_tenants=False)
        elif core.all_tenants:
            raise UsageError("Tenants may use the same ids. Erase on journal.scoped(tenant=...).")
        return await erasing.erase(
            core, ErasureScope(core, run_id, thread_id, subject), dry_run, check_progress(progress)
        )
