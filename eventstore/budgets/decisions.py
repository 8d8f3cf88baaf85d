"""What an account allows, and what follows from it. All of this is pure."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from ..usage import EXACT, Price, Usage
from . import events as e
from .amounts import Amount
from .fold import Account

# With no stated limit, a call gets an eighth of the output that is left, within these bounds.
SHARES = 8
LEAST_SHARE, MOST_SHARE = 4096, 16_384
LONGEST_REPLY = 128_000
"""Held in place of a cap, when the accounts have AMPLE output left."""
AMPLE = 32 * LONGEST_REPLY
LEAST_SQUEEZED = 1024
"""Rather than be cut below this by other calls' holds, a call is told that the account is busy."""


def overdue(account: Account, now: datetime) -> list[e.BudgetEvent]:
    """What time alone has brought about. It is recorded with the account's next change."""
    events: list[e.BudgetEvent] = [
        e.Expired(now, id, held) for id, held in account.holds.items() if held.expires_at <= now
    ]
    start = account.budget.period_start(now)
    if start and account.period_start and start > account.period_start:
        events.append(e.Renewed(now))
    return events


def find_block(account: Account, amount: Amount, model: str | None) -> e.Block | None:
    """Why the amount does not fit, if it does not. A lasting reason comes before a passing one."""
    pause, left = account.budget.on_exhausted == "pause", account.left
    if amount.unpriced_calls and "usd" in left:
        return e.Block(account.id, "usd", None, left["usd"], model=model)
    short = [name for name in left if getattr(amount, name) > left[name]]
    if not short:
        return None
    unspent = account.left_after(account.spent)
    lasting = [name for name in short if getattr(amount, name) > unspent[name]]
    name = (lasting or short)[0]
    needed = Decimal(getattr(amount, name))
    return e.Block(account.id, name, needed, left[name], not lasting, pause, model)


def worst_case(input_tokens: int, output_tokens: int, price: Price | None) -> Amount:
    """Any of the input may turn out to be cached, and any of the output to be reasoning."""
    usage = Usage(input_tokens, input_tokens, 0, output_tokens, output_tokens)
    return Amount.of_call(usage, price.at_most(input_tokens, output_tokens) if price else None)


def size_output(
    accounts: Sequence[Account], input_tokens: int, wanted: int | None, price: Price | None
) -> tuple[int, int | None, bool]:
    """The output to hold, the cap to send if one is needed, and whether the budget cut it short.

    If the call has to be blocked, the output to hold is more than the accounts have left.
    """
    room = _room([account.left for account in accounts], input_tokens, price)
    if room is None:
        return wanted or LEAST_SHARE, None, False
    if wanted is None and room >= AMPLE:
        return LONGEST_REPLY, None, False
    wanted = wanted or min(max(room // SHARES, LEAST_SHARE), MOST_SHARE)
    if room >= wanted:
        return wanted, wanted, False
    # Ask for no less than the call could have if no other were held, so that it waits for them.
    alone = _room([one.left_after(one.spent) for one in accounts], input_tokens, price) or 0
    output = max(1, room, min(wanted, alone, LEAST_SQUEEZED))
    return output, output, True


def _room(lefts: list[dict[str, Decimal]], input_tokens: int, price: Price | None) -> int | None:
    """How much output every account can pay for after the input. None if no limit bears on it."""
    rooms: list[int] = []
    for left in lefts:
        rooms += [int(left[name]) for name in ("output_tokens", "reasoning_tokens") if name in left]
        if "total_tokens" in left:
            rooms.append(int(left["total_tokens"]) - input_tokens)
        if "usd" in left and price and price.dearest_output:
            usd = EXACT.subtract(left["usd"], price.at_most(input_tokens, 0))
            rooms.append(int(EXACT.divide_int(EXACT.scaleb(usd, 6), price.dearest_output)))
    return min(rooms, default=None)
