"""The leases of the runs that frameworks drive, which are those of any run.

A framework may have no event loop, so a thread renews them. No worker takes such a run once its
lease has run out. The next recorded run of the tenant ends it, unless it is resumed first.
"""

import asyncio
import os
import threading
import time
from datetime import datetime
from functools import partial
from weakref import WeakKeyDictionary

from eventstore.entities.core import Core, Unit
from eventstore.errors import StoreError
from eventstore.execution.executor import block
from eventstore.harness.running.launch import process_name
from eventstore.runs import control, ending, ownership
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.runs.ownership import Owner
from eventstore.runs.state import Run, RunDraft, RunStatus
from eventstore.secrets.keys import Keyring
from eventstore.store import HeadQuery
from eventstore.values import clock

from .past import ABANDONED

LEASE_SECONDS = 60.0
GRACE_SECONDS = 120.0
"""For how long a lease must have run out. After an outage all have, though their owners live."""
SECONDS_BETWEEN_LOOKS = 5
_RUNNING = (RunStatus.RUNNING.value,)

# For each journal, by its keyring, and each tenant: when to look for the dead again.
_next_look = WeakKeyDictionary[Keyring, dict[str, float]]()


class _Renewer:
    """Its thread lasts for as long as the process has live runs."""

    def __init__(self) -> None:
        self.runs = WeakKeyDictionary[object, tuple[Core, Run, asyncio.AbstractEventLoop | None]]()
        self.lock = threading.Lock()
        self.is_running = False

    def renew_while_needed(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 3)
            with self.lock:
                live = list(self.runs.values())
                if not live:
                    self.is_running = False
                    return
            away: set[int] = set()  # Each try may wait out a timeout, and delay other journals.
            for core, run, loop in live:
                if loop is None:
                    if id(core.store) not in away and not block(_renew(core, run)):
                        away.add(id(core.store))
                elif loop.is_running():
                    asyncio.run_coroutine_threadsafe(_renew(core, run), loop)


_renewer = _Renewer()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renewer.__init__)  # type: ignore[misc]


def take(core: Core, draft: RunDraft, now: int) -> None:
    """The application may be in a transaction on a shared connection, so that gets no lease."""
    until = None if core.executor.lock else clock.to_time(_owner().until(now))
    draft.decide(e.RunTaken(draft.state.fence + 1, process_name(), until, at=clock.to_time(now)))


def extend(draft: RunDraft, now: datetime) -> None:
    """Call it in each commit, for one that reuses a cached head would restore an old expiry.

    A lease that is still fresh is left alone, because each change to it rewrites four indexes.
    """
    until, slack = _owner().until(clock.to_micros(now)), LEASE_SECONDS / 6 * 1_000_000
    if draft.due and draft.due < until - slack and draft.state.status is RunStatus.RUNNING:
        draft.due = until


def keep(holder: object, core: Core, run: Run) -> None:
    """Renew the run's lease until `holder` is dropped or garbage-collected."""
    if core.executor.lock:
        return
    loop = asyncio.get_running_loop() if core.executor.is_async else None
    with _renewer.lock:
        _renewer.runs[holder] = core, run, loop
        if not _renewer.is_running:
            threading.Thread(target=_renewer.renew_while_needed, daemon=True).start()
            _renewer.is_running = True


def is_held_here(run: Run) -> bool:
    """Whether this process is at work on it, so that it cannot have crashed."""
    with _renewer.lock:
        return any(one.id == run.id for _, one, _ in _renewer.runs.values())


def drop(holder: object) -> None:
    with _renewer.lock:
        _renewer.runs.pop(holder, None)


async def abandon(unit: Unit, draft: RunDraft) -> None:
    """End a run whose owner is gone, and charge the calls that it had in flight."""
    run, now = draft.state, clock.to_time(await unit.transaction.now())
    if run.cancelling is not None:
        await ending.end(unit, draft, e.RunCancelled(run.cancelling, now))
    else:
        message = f"Its process, {run.owner}, stopped before the run ended."
        await ending.end(unit, draft, e.RunFailed(e.Failure(ABANDONED, message), now))


async def abandon_below(core: Core, run: Run) -> None:
    """End the runs that its owner was at work on below it, so that its own end counts them."""
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, parent_id=run.id, statuses=_RUNNING)
    for child in map(RUN.state_of, await core.store.find(query)):
        await _abandon_tree(core, child, None)


async def _abandon_tree(core: Core, run: Run, lapsed_by: int | None) -> None:
    async def work(unit: Unit) -> None:
        draft = await control.lock(unit, run.id)
        is_renewed = lapsed_by is not None and ownership.is_held(draft, lapsed_by)
        if draft.state.status is RunStatus.RUNNING and not is_renewed:
            await abandon(unit, draft)

    if run.driver:
        await abandon_below(core, run)
        await core.change(work)


async def end_abandoned(core: Core) -> None:
    """End the tenant's recorded runs whose lease has run out. It looks only now and then."""
    times = _next_look.setdefault(core.redactor.keyring, {})
    if time.monotonic() < times.get(core.tenant, 0):
        return
    times[core.tenant] = time.monotonic() + SECONDS_BETWEEN_LOOKS
    now = await core.store.now() - round(GRACE_SECONDS * 1_000_000)
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, statuses=_RUNNING, due_by=now)
    for run in map(RUN.state_of, await core.store.find(query)):
        await _abandon_tree(core, run, now)


def _owner() -> Owner:
    """Renewing goes by a run's fence, so the owner needs no name."""
    return Owner("", LEASE_SECONDS)


async def _renew(core: Core, run: Run) -> bool:
    """It is False if the database is away, which the thread must outlast."""
    try:
        await core.change(partial(ownership.renew, run=run, owner=_owner()))
    except Exception as error:
        return not isinstance(error, StoreError)
    return True
