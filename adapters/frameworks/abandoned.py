"""Ending a framework's run, also one whose process died.

Such a run has no lease, for no worker could go on with it. So the next run looks for the dead.
"""

import os
import socket
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from weakref import WeakKeyDictionary

from eventstore import reading
from eventstore.budgets import ledger
from eventstore.budgets.ledger import HOLD_SECONDS, Ledger
from eventstore.core import Core, Unit
from eventstore.runs import control
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.runs.state import RunDraft, RunStatus
from eventstore.secrets.redactor import Redactor
from eventstore.store import Head, HeadQuery

SILENT_SECONDS = HOLD_SECONDS
"""A run that records nothing for so long is taken for dead."""
SECONDS_BETWEEN_LOOKS = 5
RECORDED = {"driven_by": "framework"}
"""The label of every run that a framework drives."""

# For each journal, by its redactor, and each tenant: when to look for the dead again.
_next_look = WeakKeyDictionary[Redactor, dict[str, float]]()


def this_process() -> str:
    return f"{_this_host()}:{os.getpid()}"


async def lock(unit: Unit, run_id: str, accounts: tuple[str, ...]) -> tuple[RunDraft, Ledger]:
    heads = await unit.heads(RUN.stream(run_id), *ledger.streams(accounts))
    return control.existing(unit, run_id, heads), await Ledger.on(unit, accounts, heads, run_id)


async def settle_holds(books: Ledger) -> None:
    """Calls that are still in flight will never report, so their holds are charged as estimates."""
    ours = {id for one in books.accounts for id, h in one.holds.items() if h.run_id == books.run_id}
    for id in sorted(ours):
        await books.settle_as_held(id)


async def end_the_dead(core: Core) -> None:
    """Fail the tenant's runs whose process is gone, or that have long been silent."""
    times = _next_look.setdefault(core.redactor, {})
    if time.monotonic() < times.get(core.tenant, 0):
        return
    times[core.tenant] = time.monotonic() + SECONDS_BETWEEN_LOOKS
    limit = await core.store.now() - SILENT_SECONDS * 1_000_000
    running = (RunStatus.RUNNING.value,)
    query = HeadQuery(tenant=core.tenant, kind=RUN.kind, statuses=running)
    async for head in reading.scan_heads(core.store, query):
        is_recorded = RECORDED.items() <= (head.labels or {}).items()
        if is_recorded and (head.updated < limit or _is_gone(RUN.state_of(head).owner)):
            await _end(core, head)


async def _end(core: Core, head: Head) -> None:
    run = RUN.state_of(head)

    async def work(unit: Unit) -> None:
        draft, books = await lock(unit, run.id, run.accounts)
        if draft.version == head.version:
            await settle_holds(books)
            draft.decide(_ending(draft, books.now))

    await core.change(work)


def _ending(draft: RunDraft, now: datetime) -> e.RunEvent:
    if draft.state.cancelling is not None:
        return e.RunCancelled(draft.state.cancelling, now)
    message = f"Its process, {draft.state.owner}, died or went silent before the run ended."
    return e.RunFailed(e.Failure("abandoned", message), now)


def _this_host() -> str:
    """Containers can share a host's name, and not its process ids."""
    with suppress(OSError):
        return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return socket.gethostname()


def _is_gone(owner: str | None) -> bool:
    host, _, pid = (owner or "").rpartition(":")
    if os.name != "posix" or host != _this_host() or not pid.isdigit():
        return False
    try:
        os.kill(int(pid), 0)  # Signal 0 only asks whether the process exists.
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
