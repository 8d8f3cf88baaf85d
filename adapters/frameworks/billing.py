"""A framework's model call against the budgets: what is held for it, and what it is charged."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from eventstore.budgets import decisions
from eventstore.budgets.api import BudgetExceeded
from eventstore.budgets.events import Block, describe
from eventstore.budgets.ledger import HOLD_SECONDS, Grant, Ledger
from eventstore.harness import failures
from eventstore.harness.models.model import ModelError
from eventstore.runs import events as e
from eventstore.runs.metering import Meter
from eventstore.values.codec import dumps
from eventstore.values.messages import Message, Reply
from eventstore.values.usage import UNBILLED, Cost, Usage

from ..catalog.models import look_up
from ..providers.endings import check_ending, is_about_the_cap
from ..providers.reader import ResponseReader
from ..providers.tariffs import Tariff, total
from .tracking import ModelTurn, OutgoingRequest
from .wire import Reported

# Fewer bytes to a token than any common tokenizer gives, so that a hold errs on the high side.
_BYTES_PER_TOKEN = 3
_OUTPUT_LIMITS = ("output_tokens", "reasoning_tokens", "total_tokens", "usd")


class ReplyCutOff(BudgetExceeded):
    """A reply needed more output than a budget let it have."""

    def __init__(self, block: Block, cap: int) -> None:
        super().__init__(block)
        self.cap = cap

    def __str__(self) -> str:
        return (
            f"The {describe(self.block.account)} left {self.cap:,} tokens for a reply, which was "
            "not enough. Raise the limit with journal.budgets.update or `eventstore budget set`."
        )


class Allowance(NamedTuple):
    """A model call may go ahead."""

    cap: int | None = None
    shortage: Block | None = None
    """If a budget set the cap, what that lacks for the longest reply."""


class Bill:
    """The figures of one call, from before it is made until its outcome."""

    def __init__(self, tariff: Tariff, request: OutgoingRequest, keys: list[bytes]) -> None:
        """`keys` are the request's messages, encoded."""
        self._tariff, self._request = tariff, request
        self.setup = dumps(request.setup)
        tokens = len(self.setup) // _BYTES_PER_TOKEN + sum(map(_tokens, request.messages, keys))
        price = tariff.quote(tokens, request.setup.model.settings)
        self.forecast = e.Forecast(tokens, max_output_tokens=request.limit, price=price)
        self.hold = Allowance()

    def reserve(self, ledger: Ledger, hold_id: str) -> Allowance | Block:
        request, tokens, price = self._request, self.forecast.input_tokens, self.forecast.price
        model = request.setup.model
        if request.limit and not request.can_cap:  # All that it may use has to fit.
            amount = decisions.worst_case(tokens, request.limit, price)
            block = ledger.reserve(hold_id, amount, seconds=HOLD_SECONDS, model=model.label)
            return block or Allowance()
        known = look_up(model.vendor, model.name) if request.can_cap else None
        output = decisions.OutputLimits(request.limit, known.max_output_tokens if known else None)
        before = list(ledger.accounts)
        grant = ledger.reserve_call(hold_id, model.label, tokens, output, price)
        if not (isinstance(grant, Grant) and request.can_cap):
            return grant if isinstance(grant, Block) else Allowance()
        if not grant.short:
            return Allowance(grant.max_output_tokens)
        tightest = min(
            before, key=lambda one: decisions.size_output([one], tokens, output, price)[0]
        )
        limit = next(name for name in _OUTPUT_LIMITS if name in tightest.left)
        most = output.wanted or output.longest or decisions.LONGEST_REPLY
        needed = getattr(decisions.worst_case(tokens, most, price), limit)
        return Allowance(
            grant.max_output_tokens, Block(tightest.id, limit, needed, tightest.left[limit])
        )

    def begin(self, call_id: str, hold: Allowance) -> ModelTurn:
        """The call's turn, once its intent is stored."""
        self.hold, limit = hold, self._request.limit
        forecast = replace(self.forecast, max_output_tokens=hold.cap or limit)
        meter = Meter(call_id, self._request.setup.model.label, forecast, time.monotonic())
        return ModelTurn(cap=None if hold.cap == limit else hold.cap, meter=meter)

    def replied(
        self, turn: ModelTurn, reply: Reply, reported: Reported | None
    ) -> tuple[e.ModelReplied | e.ModelFailed, ReplyCutOff | None]:
        """The outcome, and the error to raise if a budget's cap cut the reply off."""
        meter = turn.meter
        assert meter
        if reported is None:
            return e.ModelReplied(meter.call_id, reply, Usage(), UNBILLED, model=meter.model), None
        billed: Sequence[Reported | ResponseReader] = turn.tap.billed or [reported]
        usage, cost = self._figures(billed)
        if estimated := not usage.total_tokens:
            usage = meter.estimate_whole(reply, time.monotonic(), usage)
            cost = meter.cost(usage)
        if error := self._cut_off(billed[-1].finish_reason, billed[-1].usage.output_tokens):
            failure = e.Failure("out_of_budget", str(error))
            return e.ModelFailed(
                meter.call_id, failure, reply, usage, cost, meter.model, estimated
            ), error
        return e.ModelReplied(
            meter.call_id, reply, usage, cost, False, meter.model, estimated
        ), None

    def failed(
        self, turn: ModelTurn, error: BaseException | None
    ) -> tuple[e.ModelFailed, ReplyCutOff | None]:
        """A request that was turned away is free. Any other may have been paid for."""
        meter = turn.meter
        assert meter
        reason = "The call never reported back." if error is None else failures.describe(error)
        status, billed = getattr(error, "status_code", None), turn.tap.billed
        is_rejected = isinstance(status, int) and status >= 400
        if billed and billed[-1].ended:  # The whole reply came, and the framework did not use it.
            cut_off = self._cut_off(billed[-1].finish_reason, billed[-1].usage.output_tokens)
            is_unusable = error is not None and failures.is_failure(error)
            failure = e.Failure("invalid_reply" if is_unusable else "interrupted", reason)
            usage, cost = self._figures(billed)
        elif is_rejected:
            cut_off = (
                self._cut_off("length") if status == 400 and is_about_the_cap(reason) else None
            )
            failure, usage, cost = e.Failure("http", reason, status), Usage(), None
        else:
            usage = meter.estimate(time.monotonic(), billed[-1].usage if billed else Usage())
            failure = e.Failure("interrupted", reason)
            return e.ModelFailed(
                meter.call_id, failure, Reply(), usage, meter.cost(usage), meter.model, True
            ), None
        if cut_off:
            failure = replace(failure, kind="out_of_budget")
        return e.ModelFailed(meter.call_id, failure, Reply(), usage, cost, meter.model), cut_off

    def _figures(self, billed: Sequence[Reported | ResponseReader]) -> tuple[Usage, Cost | None]:
        usage = sum([one.usage for one in billed[1:]], billed[0].usage)
        return usage, total([self._tariff.cost(one) for one in billed])

    def _cut_off(self, finish_reason: str, written: int = 0) -> ReplyCutOff | None:
        """A reply that ends well short of the cap has met another limit."""
        cap, shortage = self.hold
        if not (cap and shortage):
            return None
        try:
            check_ending(finish_reason, "", has_calls=True)
        except ModelError as error:
            is_cut = error.kind == "cut_off" and not 0 < written < 0.9 * cap
        else:
            is_cut = not finish_reason and written >= cap
        return ReplyCutOff(shortage, cap) if is_cut else None


def _tokens(message: Message, encoded: bytes) -> int:
    attached = () if isinstance(message, Reply) else message.files
    size = len(encoded) - sum([len(one.data) + len(one.text) for one in attached])
    return size // _BYTES_PER_TOKEN + sum([one.tokens for one in attached])
