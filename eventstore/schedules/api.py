"""`journal.schedules`."""

import builtins
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, get_args

from msgspec.structs import replace

from ..backlog import check_priority
from ..entities import reading
from ..entities.core import Unit
from ..entities.entity import SUBJECT
from ..entities.operations import Api, Mode, operation
from ..errors import ContentDropped, InvalidValue, MissingKey, NotFound
from ..limits import check_count, check_name, check_size
from ..records import Listing, Record
from ..store import HeadQuery
from ..values import clock
from ..values.clock import Duration
from ..values.codec import dumps
from . import events as e
from .fold import SCHEDULE, TERMS, Schedule
from .ticking import ScheduleDraft, original_input, tick_after

NAME_BYTES = 200
INPUT_BYTES = 100_000


class Schedules(Api[Mode]):
    """`journal.schedules`: start a task or a run at the times of a cron expression.

    A worker deals with the schedules of the agents and the kinds of task that it serves, also while
    it is full. Until a tick is due, a schedule costs no query.

    The task or run has an id such as `nightly.2027-01-03T02.00Z`, and the label `schedule`. A task
    also has the tick's time in `metadata["tick"]`. A tick does not wait for the work of the last
    one: to keep them apart, give its queue `concurrency=1`.

    If a tick cannot start, as when the agent refuses the input or a budget does not exist, the
    schedule's `error` says why, the worker logs it, and the next tick tries anew. A worker that
    lacks the key to a masked input leaves the tick for another.

    Ticks go by the database's clock, and none comes twice if that is set back. In a zone with
    summer time:

    - An expression that names its minute and hour, as `30 2 * * *`, starts when the clocks jump if
      its hour is skipped, and only the first time if its hour comes twice.
    - One that begins either with `*`, as `30 * * * *`, has no tick in a skipped hour, and one in
      each of a repeated hour.
    """

    @operation
    async def set(
        self,
        name: str,
        cron: str,
        *,
        zone: str = "UTC",
        task: str | None = None,
        agent: str | None = None,
        input: Any = None,
        missed: e.Missed = "latest",
        priority: int = 0,
        labels: dict[str, str] | None = None,
        subject: str | None = None,
        attempts: int = 1,
        timeout: Duration | None = None,
        budgets: Sequence[str] = (),
    ) -> Schedule:
        """Make a schedule, or replace its terms. It is safe at every start, and keeps a pause.

        Each tick starts a `task` of that kind or a run of that `agent`, with the `input`. `missed`
        says which ticks still start after a time with no worker. `attempts` and `timeout` are a
        task's, and `budgets` a run's.

        With the same terms it writes nothing. With others it keeps a tick that is due, unless the
        expression or the zone changed. A bad expression or zone raises `InvalidValue`.

        - `name`: up to 200 bytes.
        - `cron`: minute, hour, day of the month, month and day of the week, as cronsim reads them.
          Or `@hourly`, `@daily`, `@weekly`, `@monthly` or `@yearly`.
        - `zone`: a name such as "America/New_York".
        - `input`: JSON, up to 100 kB. It is redacted as the task's input or the run's prompt is.
        - `missed`: with "latest" only the latest tick starts, and with "all" each does, oldest
          first. With "none", a tick that is over a minute late does not start.
        - `priority`, `labels`, `subject`: for each task or run. Erasing the subject ends the
          schedule too.
        """
        if not isinstance(labels, dict | None):
            raise InvalidValue("Labels are a dict of strings, such as {'order': '7'}.")
        if isinstance(budgets, str):
            raise InvalidValue("budgets takes a list of names, even of one.")
        now = clock.utcnow()
        terms = e.ScheduleSet(
            now,
            check_name("schedule's name", name),
            check_name("cron expression", cron),
            check_name("time zone", zone),
            tick_after(self.core, cron, zone, now),
            task=task,
            agent=agent,
            input=input,
            missed=missed,
            priority=check_priority(priority),
            labels=(labels or {}) | ({} if subject is None else {SUBJECT: subject}) or None,
            attempts=check_count("attempts", attempts, least=1),
            timeout=None if timeout is None else float(clock.seconds("timeout", timeout)),
            budgets=tuple(check_name("budget's name", one) for one in budgets),
        )
        _check(terms)
        return await self.core.change(lambda unit: _set(unit, terms))

    @operation
    async def pause(self, name: str) -> Schedule:
        """Start nothing until `resume`. What has been started goes on."""
        return await self._change(name, "paused", lambda schedule, now: e.SchedulePaused(now))

    @operation
    async def resume(self, name: str) -> Schedule:
        """Go on with the next tick from now. Those during the pause are left out."""

        def resumed(schedule: Schedule, now: datetime) -> e.ScheduleEvent:
            after = max(now, schedule.last_at or now)
            return e.ScheduleResumed(
                now, tick_after(self.core, schedule.cron, schedule.zone, after)
            )

        return await self._change(name, "active", resumed)

    @operation
    async def remove(self, name: str) -> Schedule:
        """End a schedule. Its history stays, and its name can be set again."""
        return await self._change(name, "removed", lambda schedule, now: e.ScheduleRemoved(now))

    @operation
    async def get(self, name: str) -> Schedule:
        """A schedule that is active or paused."""
        return _view(_existing(await reading.load(self.core, SCHEDULE, name)))

    @operation
    async def list(self, *, limit: int | None = 100, after: str | None = None) -> Listing[Schedule]:
        """One page of those that are active or paused, newest first. `limit=None` gives all."""
        query = HeadQuery(statuses=("active", "paused"), limit=limit)
        found = await reading.listing(self.core, SCHEDULE, query, after)
        page = Listing(map(_view, found))
        page.cursor = found.cursor
        return page

    @operation
    async def history(self, name: str, *, after: int = 0) -> builtins.list[Record]:
        """A schedule's records after a version: its terms, pauses and ticks."""
        draft = await reading.require(self.core, SCHEDULE, name)
        return await reading.read(self.core, draft.stream, after)

    async def _change(
        self, name: str, status: str, event: Callable[[Schedule, datetime], e.ScheduleEvent]
    ) -> Schedule:
        async def work(unit: Unit) -> Schedule:
            draft = await unit.lock(SCHEDULE, name)
            if not draft.version or draft.state.status != status:
                now = clock.to_time(await unit.transaction.now())
                draft.decide(event(_existing(draft).state, now))
            return _view(draft)

        return await self.core.change(work)


def _check(terms: e.ScheduleSet) -> None:
    check_size("The schedule's name", len(terms.name.encode()), NAME_BYTES)
    if (terms.task is None) == (terms.agent is None):
        raise InvalidValue("A schedule starts one thing. Give it task='kind' or agent='name'.")
    if terms.task is None:
        check_name("agent's name", terms.agent)  # type: ignore[arg-type]
        if (terms.attempts, terms.timeout) != (1, None):
            raise InvalidValue("attempts and timeout are for a task. An agent has its es.Limits.")
    else:
        check_name("task kind", terms.task)
        if terms.budgets:
            raise InvalidValue("budgets are for an agent's runs, and this schedule starts tasks.")
    if terms.missed not in get_args(e.Missed):
        raise InvalidValue(f"missed is 'latest', 'all' or 'none', not {terms.missed!r}.")


async def _set(unit: Unit, terms: e.ScheduleSet) -> Schedule:
    draft = await unit.lock(SCHEDULE, terms.name)
    old, now = draft.state, clock.to_time(await unit.transaction.now())
    if old.next_at and (old.cron, old.zone) == (terms.cron, terms.zone):
        next_at = old.next_at  # A tick that is due must outlast a deploy.
    else:  # If the clock has gone back, no tick may come twice.
        next_at = tick_after(unit.core, terms.cron, terms.zone, max(now, old.last_at or now))
    event = replace(terms, at=now, next_at=next_at)
    shown, payload = unit.core.redactor.prepare(event)
    if payload.lossy:
        raise ContentDropped(
            "The redaction policy drops some of this input, so no tick could read it. "
            "Use 'mask' for what must be read again."
        )
    check_size("A schedule's input", len(dumps(event.input)), INPUT_BYTES)
    if not await _is_in_force(unit, draft, event, shown):
        draft.decide(event)
    return _view(draft)


async def _is_in_force(unit: Unit, draft: ScheduleDraft, event: e.ScheduleSet, shown: Any) -> bool:
    """Originals are compared too, for two credentials can have the same placeholder."""
    old = draft.state
    if old.status != "removed" and all(getattr(old, one) == getattr(shown, one) for one in TERMS):
        with suppress(MissingKey, ContentDropped):
            return dumps(await original_input(unit, draft)) == dumps(event.input)
    return False


def _existing(draft: ScheduleDraft) -> ScheduleDraft:
    if draft.state.status == "removed":
        raise NotFound(f"There is no schedule {draft.id!r}. Check the name, and the tenant.")
    return draft


def _view(draft: ScheduleDraft) -> Schedule:
    return replace(draft.state, tenant=draft.tenant)
