"""Ending or releasing a run in its owner's place, with all that it used counted."""

import operator

from msgspec.structs import astuple, replace

from ..budgets.ledger import Ledger
from ..entities.core import Unit
from ..records import to_records
from ..store import HeadQuery, RowQuery, Transaction
from ..values import clock
from ..values.usage import Usage, add_costs
from . import events as e
from . import metering
from .fold import RUN, with_notices
from .state import Run, RunDraft, RunStatus

Ending = e.RunCompleted | e.RunFailed | e.RunCancelled
_Owed = list[tuple[Run, e.ModelFailed]]


def reason_below(run: Run) -> str:
    return f"Run {run.id!r}, above it, was stopped."


async def end(unit: Unit, draft: RunDraft, ending: Ending, until: int | None = None) -> None:
    """End the run, and the sub-agents that cannot outlive it, in one commit.

    Calls in flight are charged an estimate, up to the time `until` at the latest.
    """
    owed: _Owed = []
    await _end(unit, draft, ending, until, owed)
    await _charge(unit, owed)


async def release_children(unit: Unit, run: Run) -> None:
    """Give back the attached runs that a former owner of this run was at work on.

    The new owner may pause before it comes to them, and until then their calls would hold budget.
    """
    owed: _Owed = []
    now, parents = clock.to_time(await unit.transaction.now()), [run.id]
    for parent_id in parents:
        query = HeadQuery(tenant=unit.core.tenant, kind=RUN.kind, parent_id=parent_id)
        for head in await unit.transaction.find(
            replace(query, statuses=(RunStatus.RUNNING.value,))
        ):
            if (child := unit.draft(RUN, head.stream, head)).state.attached:
                parents.append(child.id)
                await _interrupt(unit, child, "Its owner stopped", None, owed)
                child.decide(e.RunReleased(now))
    await _charge(unit, owed)


async def _charge(unit: Unit, owed: _Owed) -> None:
    if accounts := list({id: None for run, _ in owed for id in run.accounts}):
        ledger = await Ledger.lock(unit, accounts)  # Each hold is in only some of them.
        for run, outcome in owed:
            await metering.charge(ledger, run.id, outcome)


async def _interrupt(unit: Unit, draft: RunDraft, why: str, until: int | None, owed: _Owed) -> None:
    run = draft.state
    # A framework's run may have several calls in flight, and its state names only the last.
    if run.model_call_id or (run.model_calls and run.status is RunStatus.RUNNING):
        failure = e.Failure("interrupted", f"{why} before the reply came.")
        outcomes = await metering.interrupted_calls(
            unit.transaction, draft.tenant, run, failure, until
        )
        draft.add([event for one in outcomes for event in with_notices(run, one)])
        owed += [(run, one) for one in outcomes]


async def _end(
    unit: Unit,
    draft: RunDraft,
    ending: Ending,
    until: int | None,
    owed: _Owed,
) -> None:
    run, source = draft.state, unit.transaction
    RUN.decide(run, ending)  # It raises if the run has ended already.
    await _interrupt(unit, draft, "The run was ended", until, owed)
    heads = await source.find(HeadQuery(tenant=draft.tenant, kind=RUN.kind, parent_id=run.id))
    counted = await counted_by(source, draft) if heads else Counted()
    for head in reversed(heads):
        child = unit.draft(RUN, head.stream, head)
        if child.state.attached and child.state.active:
            below = e.RunCancelled(reason_below(run), ending.at, unit.core.actor)
            await _end(unit, child, below, until, owed)
        if not child.state.active:
            draft.add(counted.rest_of(child.state))
    draft.decide(ending)


def rolled_up(child: Run) -> e.ChildEnded:
    return e.ChildEnded(child.id, child.usage, child.cost, child.estimated_usage, child.retries)


class Counted(dict[str, e.ChildEnded]):
    """By run id, all that a parent has counted of each child. A retried child ends again."""

    def add(self, event: e.ChildEnded) -> None:
        if earlier := self.get(event.run_id):
            event = replace(
                event,
                usage=earlier.usage + event.usage,
                cost=add_costs(earlier.cost, event.cost),
                estimated_usage=earlier.estimated_usage + event.estimated_usage,
            )
        self[event.run_id] = event

    def rest_of(self, child: Run) -> list[e.ChildEnded]:
        """The event for what is still to count of a child that has ended, if anything is."""
        whole, earlier = rolled_up(child), self.get(child.id)
        if earlier is None:
            return [whole]
        if earlier.retries >= child.retries:
            return []
        rest = replace(
            whole,
            usage=_less(whole.usage, earlier.usage),
            cost=add_costs(whole.cost, earlier.cost and earlier.cost.copy_negate()),
            estimated_usage=_less(whole.estimated_usage, earlier.estimated_usage),
        )
        return [rest]


def _less(usage: Usage, part: Usage) -> Usage:
    return Usage(*map(operator.sub, astuple(usage), astuple(part)))


async def counted_by(source: Transaction, draft: RunDraft, upto: int | None = None) -> Counted:
    """What the run had counted of its children by a version, or else by now."""
    query = RowQuery(tenant=draft.tenant, stream=draft.stream, types=("run.child_ended",))
    counted = Counted()
    for record in to_records(await source.read(replace(query, upto_version=upto))):
        if isinstance(record.event, e.ChildEnded):
            counted.add(record.event)
    return counted
