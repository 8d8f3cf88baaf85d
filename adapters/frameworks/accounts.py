"""A recorded run together with the budgets that it answers to."""

from eventstore.budgets import ledger
from eventstore.budgets.ledger import Ledger
from eventstore.core import Unit
from eventstore.runs import control
from eventstore.runs.fold import RUN
from eventstore.runs.state import RunDraft


async def lock(unit: Unit, run_id: str, accounts: tuple[str, ...]) -> tuple[RunDraft, Ledger]:
    heads = await unit.heads(RUN.stream(run_id), *ledger.streams(accounts))
    return control.existing(unit, run_id, heads), await Ledger.on(unit, accounts, heads, run_id)


async def settle_holds(books: Ledger) -> None:
    """Calls that are still in flight will never report, so their holds are charged as estimates."""
    ours = {
        id
        for account in books.accounts
        for id, held in account.holds.items()
        if held.run_id == books.run_id
    }
    for id in sorted(ours):
        await books.settle_as_held(id)
