"""What a model's calls cost: at the application's price, as the vendor reports, or as listed."""

from collections.abc import Mapping, Sequence
from decimal import Decimal, localcontext
from functools import partial
from typing import Any, NamedTuple, Protocol

from eventstore.values.usage import EXACT, Cost, Price, Usage

from ..catalog.prices import listed
from .reader import PRICE_TERMS, Charge

LABEL_LENGTH = 200


class Billed(Protocol):
    """What a response says of its own cost, as a `ResponseReader` has it."""

    usage: Usage
    model: str
    terms: dict[str, str]
    reported_usd: Decimal | None

    def charges(self) -> list[Charge]: ...


class Tariff(NamedTuple):
    """The prices of one model. `price` overrides all others."""

    vendor: str
    name: str
    price: Price | None = None
    is_local: bool = False

    def quote(
        self, input_tokens: int, settings: Mapping[str, Any], hour_cache: bool = False
    ) -> Price | None:
        """The rates for a call that is still to be made."""
        terms = {name: str(settings[name]) for name in PRICE_TERMS if settings.get(name)}
        return self.price or self._rates(self.name, Usage(input_tokens), terms, hour_cache)

    def cost(self, billed: Billed) -> Cost | None:
        """None if it is not known."""
        usage = billed.usage
        if self.price is not None and usage.total_tokens:
            return Cost(self.price.of(usage), "override", self.price)
        if billed.reported_usd is not None:
            return Cost(billed.reported_usd, "provider")
        if not usage.total_tokens:
            return None  # The server reported no usage, which does not make the call free.
        return total([self._listed(charge, billed) for charge in billed.charges()])

    def _listed(self, charge: Charge, billed: Billed) -> Cost | None:
        usage, hour_writes, other = charge
        # The model that was asked for may be an alias, so the one that answered comes first.
        for model in filter(None, [other] if other else [billed.model, self.name]):
            rates = partial(self._rates, model[:LABEL_LENGTH], usage, billed.terms)
            price = rates(hour_writes > 0)
            if price is None:
                continue
            brief_writes = usage.cache_write_tokens - hour_writes
            if not (hour_writes and brief_writes > 0 and (brief := rates(False))):
                return Cost(price.of(usage), "catalog", price)
            these = Usage(brief_writes, cache_write_tokens=brief_writes)
            with localcontext(EXACT):  # Writes that are kept for minutes pay their own rate.
                return Cost(price.of(usage) - price.of(these) + brief.of(these), "catalog")
        return None

    def _rates(
        self, model: str, usage: Usage, terms: dict[str, str], hour_cache: bool
    ) -> Price | None:
        # A local server may be a proxy to the vendor, but open weights are run on the spot.
        if self.is_local and model.lower().startswith("gpt-oss"):
            return None
        return listed(self.vendor, model, usage, terms, hour_cache)


def total(costs: Sequence[Cost | None]) -> Cost | None:
    """None if any of them is unknown."""
    known = [cost for cost in costs if cost]
    if len(known) < len(costs):
        return None
    first = known[0]
    price = first.price if all(cost.price == first.price for cost in known) else None
    with localcontext(EXACT):
        return Cost(sum((cost.usd for cost in known[1:]), first.usd), first.source, price)
