"""What a model call is charged.

The event that ends a call has its one figure. The run's cost and the totals add those events up,
and the budgets are charged from the same event in the same commit, so they cannot disagree.
"""

from math import ceil, inf

from msgspec.structs import replace

from ..budgets.amounts import Amount, Used
from ..budgets.fold import BUDGET
from ..budgets.ledger import Ledger
from ..budgets.totals import amount_of
from ..entities import reading
from ..records import Record, to_records
from ..store import RowQuery, Transaction
from ..values import clock
from ..values.messages import Reply
from ..values.usage import UNBILLED, Cost, Usage
from . import events as e
from .fold import RUN
from .state import Run

BYTES_PER_TOKEN = 4
MOST_BYTES_PER_TOKEN = 8
"""A reply that is longer than this allows has come from a server that ignores the cap."""
PAUSE_SECONDS = 1.0
"""A model that sends nothing for longer than this may be writing what we cannot see."""
UNSEEN_PER_SECOND = 100
MOST_UNSEEN = 32_000


class Meter:
    """Estimates the usage of one call, for when the provider does not report it.

    Times are in seconds, by any one clock.
    """

    def __init__(self, call_id: str, model: str, forecast: e.Forecast, began: float) -> None:
        self.call_id = call_id
        self.model = model
        self.forecast = forecast
        self.streamed = 0
        """Bytes."""
        self._last = began
        self._silence = 0.0

    @property
    def streamed_tokens(self) -> int:
        return ceil(self.streamed / BYTES_PER_TOKEN)

    def add(self, text: str, now: float) -> None:
        """Count a piece of the reply."""
        self.streamed += size(text)
        if now - self._last > PAUSE_SECONDS:
            self._silence += now - self._last
        self._last = now

    def estimate(self, now: float, reported: Usage) -> Usage:
        """The input, what was streamed, and a margin for the time in which nothing was."""
        self.add("", now)
        unseen = min(ceil(self._silence * UNSEEN_PER_SECOND), MOST_UNSEEN)
        most = self.forecast.max_output_tokens or inf
        is_past_cap = self.streamed > most * MOST_BYTES_PER_TOKEN
        output = self.streamed_tokens if is_past_cap else min(self.streamed_tokens + unseen, most)
        if not reported.input_tokens:
            reported = replace(
                reported,
                input_tokens=self.forecast.input_tokens,
                cached_input_tokens=self.forecast.cached_input_tokens,
            )
        return replace(reported, output_tokens=max(1, int(output), reported.output_tokens))

    def estimate_whole(self, reply: Reply, now: float, reported: Usage) -> Usage:
        """The same for a reply that has come, and perhaps without streaming."""
        if not self.streamed:
            self.add("", now)
            # It wrote the reply in that silence, so only the rest of the time is unaccounted for.
            self.streamed = size(reply.text) + size(reply.reasoning)
            self.streamed += sum([size(one.name + one.arguments) for one in reply.tool_calls])
            self._silence = max(0, self._silence - self.streamed_tokens / UNSEEN_PER_SECOND)
        return self.estimate(now, reported)

    def cost(self, usage: Usage) -> Cost | None:
        price = self.forecast.price
        return Cost(price.of(usage), "quote", price) if price else None

    def interrupted(self, failure: e.Failure, now: float, partial: Reply) -> e.ModelFailed:
        """The outcome of a call that will never report what it used."""
        usage = self.estimate(now, Usage())
        return e.ModelFailed(
            self.call_id, failure, partial, usage, self.cost(usage), self.model, estimated=True
        )


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def hold_id(run_id: str, model_call_id: str) -> str:
    """What a model call's hold is called in the run's budgets."""
    return f"{run_id}/{model_call_id}"


def billed(outcome: e.ModelReplied | e.ModelFailed) -> Amount:
    failed_empty = isinstance(outcome, e.ModelFailed) and not outcome.partial.parts
    return amount_of(outcome.usage, outcome.cost, failed_empty)


async def charge(ledger: Ledger, run_id: str, outcome: e.ModelReplied | e.ModelFailed) -> None:
    """Settle the call's hold for what its event says. Call it in the commit that has the event."""
    used = Used(billed(outcome), outcome.estimated, outcome.cost)
    await ledger.settle(hold_id(run_id, outcome.model_call_id), lambda held: used)


_CALLS = ("model.requested", "model.replied", "model.failed", "run.setup_changed")
_PIECES = ("model.text", "model.reasoning", "tool.arguments")


async def interrupted_calls(
    source: Transaction, tenant: str, run: Run, failure: e.Failure, until: int | None = None
) -> list[e.ModelFailed]:
    """Estimate, from the record alone, each call in flight that its owner will never report.

    `until` is a time by which the owner was surely gone, by the clock of the owner's host.
    """
    own = RowQuery(tenant=tenant, stream=run.stream)
    in_flight: dict[str, tuple[Record, e.Forecast | None, str]] = {}
    model = ""
    for record in await _read(source, replace(own, types=_CALLS)):
        match event := record.event:
            case e.SetupChanged():
                model = event.setup.model.label
            case e.ModelRequested():
                in_flight[event.model_call_id] = record, event.forecast, model
            case e.ModelReplied() | e.ModelFailed():
                in_flight.pop(event.model_call_id, None)

    ended = []
    for id, (request, recorded, model) in in_flight.items():
        forecast = await _within_hold(source, tenant, run, id, recorded)
        if forecast is None:  # As in a fork, which has a copy of the request and never sent it.
            ended.append(e.ModelFailed(id, failure, Reply(), Usage(), UNBILLED, model))
            continue
        meter = Meter(id, model, forecast, request.micros / 1e6)
        for piece in await _read(
            source, replace(own, types=_PIECES, after_version=request.version)
        ):
            if getattr(piece.event, "model_call_id", None) == id:
                meter.add(getattr(piece.event, "text", ""), piece.micros / 1e6)
        gone = await _owner_gone(source, tenant, run, request)
        ended.append(meter.interrupted(failure, min(gone, until or gone) / 1e6, Reply()))
    return ended


async def _within_hold(
    source: Transaction, tenant: str, run: Run, call_id: str, forecast: e.Forecast | None
) -> e.Forecast | None:
    """The forecast, capped by the call's budget hold, or made from that hold if it is missing."""
    if not run.accounts:
        return forecast
    account = BUDGET.state_of(await reading.head_of(source, tenant, BUDGET.stream(run.accounts[0])))
    id = hold_id(run.id, call_id)
    if not (held := account.holds.get(id) or account.expired.get(id)):
        return forecast
    forecast = forecast or e.Forecast(held.amount.input_tokens, price=held.price)
    return replace(forecast, max_output_tokens=held.amount.output_tokens)


async def _owner_gone(source: Transaction, tenant: str, run: Run, request: Record) -> int:
    """When the lease under which the request was sent ran out, or now if that is earlier.

    It is by the clock of the owner's host, as the times of the request and its pieces are.
    """
    head = await reading.head_of(source, tenant, run.stream)
    while run.attached and run.parent_id:  # It lives on its parent's lease.
        head = await reading.head_of(source, tenant, RUN.stream(run.parent_id))
        run = RUN.state_of(head)
    ahead = 0  # How far the store's clock was ahead of the owner's.
    takes = RowQuery(tenant=tenant, stream=run.stream, types=("run.taken",))
    for record in await _read(source, takes):
        if not isinstance(taken := record.event, e.RunTaken):
            continue
        if record.position < request.position:
            ahead = clock.to_micros(taken.at) - record.micros if taken.at else 0
        elif taken.lapsed:
            return clock.to_micros(taken.lapsed) - ahead
    now = await source.now()
    return (min(now, head.due) if head and head.due else now) - ahead


async def _read(source: Transaction, query: RowQuery) -> list[Record]:
    return to_records(await source.read(query))
