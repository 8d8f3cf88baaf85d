"""What is counted, and the limits on it."""

from datetime import datetime
from decimal import Decimal
from operator import add
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict, Unpack

from msgspec.structs import astuple, force_setattr

from ..errors import InvalidValue
from ..limits import check_count
from ..values.codec import Value
from ..values.usage import EXACT, Cost, Money, Usage, money

LIMITS = (
    "usd",
    "calls",
    "tool_calls",
    "input_tokens",
    "cached_input_tokens",
    "output_tokens",
    "reasoning_tokens",
    "total_tokens",
)
"""Each is an attribute of both a Budget and an Amount."""


class Amount(Value, frozen=True):
    """So much money, and so many calls and tokens: held, spent or asked for."""

    usd: Decimal = Decimal(0)
    calls: int = 0
    """Model calls."""
    tool_calls: int = 0
    input_tokens: int = 0
    cached_input_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    unpriced_calls: int = 0
    """Calls whose cost is not known, and so is missing from `usd`."""

    @classmethod
    def of_call(cls, usage: Usage, usd: Decimal | None) -> "Amount":
        """The amount of one model call. With no `usd`, it counts as an unpriced call."""
        return cls(
            usd=usd or Decimal(0),
            calls=1,
            input_tokens=usage.input_tokens,
            cached_input_tokens=usage.cached_input_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            output_tokens=usage.output_tokens,
            reasoning_tokens=usage.reasoning_tokens,
            unpriced_calls=int(usd is None),
        )

    @property
    def total_tokens(self) -> int:
        """Input and output together."""
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Amount") -> "Amount":
        counts = map(add, astuple(self)[1:], astuple(other)[1:])
        return Amount(EXACT.add(self.usd, other.usd), *counts)

    def beyond(self, other: "Amount") -> "Amount":
        """By how much this passes the other, in each thing where it does."""
        pairs = zip(astuple(self)[1:], astuple(other)[1:], strict=True)
        usd = max(Decimal(0), EXACT.subtract(self.usd, other.usd))
        return Amount(usd, *[max(0, ours - theirs) for ours, theirs in pairs])


class Used(NamedTuple):
    """What a hold is settled with."""

    amount: Amount
    estimated: bool
    cost: Cost | None = None


class Terms(TypedDict, total=False):
    """The keywords of a Budget."""

    usd: Money | None
    calls: int | None
    tool_calls: int | None
    input_tokens: int | None
    cached_input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    total_tokens: int | None
    period: Literal["day", "month"] | None
    warn_at: float | None
    on_exhausted: Literal["stop", "pause"]
    descendants: bool


class Budget(Value, frozen=True, kw_only=True):
    """Limits. One that is None does not apply, so `Budget()` only keeps count.

    `usd` is a string, an int or a `Decimal`, and a float is refused. Input tokens include the
    cached, and output tokens the reasoning.
    """

    usd: Decimal | None = None
    calls: int | None = None
    """Model calls."""
    tool_calls: int | None = None
    input_tokens: int | None = None
    cached_input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    total_tokens: int | None = None
    period: Literal["day", "month"] | None = None
    """Spending starts again from nothing with each calendar day or month, in UTC."""
    warn_at: float | None = 0.8
    """The fraction of a limit at which a warning is recorded."""
    on_exhausted: Literal["stop", "pause"] = "stop"
    """Whether a run fails or pauses when too little is left."""
    descendants: bool = True
    """Whether an agent's own budget also covers its sub-runs."""

    if TYPE_CHECKING:

        def __init__(self, **terms: Unpack[Terms]) -> None: ...

    def __post_init__(self) -> None:
        for name, most in self.limits.items():
            check = money if name == "usd" else check_count
            force_setattr(self, name, check(name, most))  # type: ignore[arg-type]
        if self.period not in ("day", "month", None):
            raise InvalidValue(f'period takes "day", "month" or None, not {self.period!r}.')
        if self.on_exhausted not in ("stop", "pause"):
            raise InvalidValue(f'on_exhausted takes "stop" or "pause", not {self.on_exhausted!r}.')
        if not isinstance(self.descendants, bool):
            raise InvalidValue(f"descendants takes True or False, not {self.descendants!r}.")
        if self.warn_at is not None:
            if type(self.warn_at) not in (float, int, Decimal) or not 0 < float(self.warn_at) <= 1:
                raise InvalidValue(
                    f"warn_at takes a fraction above 0 and up to 1, not {self.warn_at!r}."
                )
            force_setattr(self, "warn_at", float(self.warn_at))

    @property
    def limits(self) -> dict[str, Decimal | int]:
        """The limits that are set, by name."""
        return {name: most for name in LIMITS if (most := getattr(self, name)) is not None}

    def period_start(self, now: datetime) -> datetime | None:
        """When the period that contains this time began, or None if it never renews."""
        if self.period is None:
            return None
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight if self.period == "day" else midnight.replace(day=1)
