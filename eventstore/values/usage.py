"""What a model call used, and what that cost."""

from decimal import Context, Decimal, InvalidOperation, localcontext
from operator import add
from typing import Literal

from msgspec.structs import astuple, force_setattr

from ..errors import InvalidValue
from .codec import Value

Money = Decimal | str | int
"""What an amount of US dollars may be given as. It is always kept as a Decimal."""

EXACT = Context(prec=100)
"""For sums of money, which must not be rounded by the application's own decimal context."""

_MOST_USD = 10**18
_PLACES = 40


def money(what: str, amount: Money) -> Decimal:
    if isinstance(amount, float):
        raise InvalidValue(
            f"{what} is the float {amount!r}, and floats are not exact. "
            'Give a string, such as "0.50", or a Decimal.'
        )
    try:
        usd = Decimal(amount) if type(amount) in (Decimal, str, int) else None
    except InvalidOperation:
        usd = None
    if usd is None or not usd.is_finite() or not 0 <= usd < _MOST_USD:
        raise InvalidValue(
            f'{what} must be US dollars, 0 or more and below 10^18, such as "1200.50", '
            f"not {amount!r}."
        )
    if usd.as_tuple().exponent < -_PLACES:  # type: ignore[operator]
        raise InvalidValue(f"{what} has more than {_PLACES} decimal places. Round it.")
    return usd.copy_abs()  # Minus zero is zero.


def add_costs(one: Decimal | None, other: Decimal | None) -> Decimal | None:
    """The exact sum. None stands for a cost that is not known, which makes the sum unknown too."""
    return None if one is None or other is None else EXACT.add(one, other)


def dollars(usd: Decimal) -> str:
    """Every digit that counts, at least the cents, and never an exponent."""
    whole, _, fraction = f"{usd:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


class Usage(Value, frozen=True):
    """Counts, with one meaning on every wire. A count that was not reported is 0."""

    input_tokens: int = 0
    """All input, including audio, images and what was read from or written to the cache."""
    cached_input_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """All output, including reasoning, audio and images."""
    reasoning_tokens: int = 0

    input_audio_tokens: int = 0
    cached_audio_tokens: int = 0
    """Counted in both the cached input and the input audio, as the cached image tokens are."""
    output_audio_tokens: int = 0
    input_image_tokens: int = 0
    cached_image_tokens: int = 0
    output_image_tokens: int = 0

    # What vendors charge for by the piece.
    web_searches: int = 0
    file_searches: int = 0
    audio_seconds: int = 0
    characters: int = 0
    pages: int = 0
    images: int = 0

    @property
    def total_tokens(self) -> int:
        """Input and output together."""
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, astuple(self), astuple(other)))


class Price(Value, frozen=True):
    """US dollars per million tokens. A token rate that is not set is that of its wider kind.

    These rates have other units: `web_search`, `file_search`, `character`, `page` and `image` are
    for one, `request` is for each call, and `audio_hour` is for an hour of `Usage.audio_seconds`.
    """

    input: Decimal
    output: Decimal
    cached_input: Decimal | None = None
    cache_write: Decimal | None = None

    reasoning: Decimal | None = None
    input_audio: Decimal | None = None
    cached_audio: Decimal | None = None
    output_audio: Decimal | None = None
    input_image: Decimal | None = None
    cached_image: Decimal | None = None
    output_image: Decimal | None = None

    # Fees, each for one of what it names.
    request: Decimal | None = None
    web_search: Decimal | None = None
    file_search: Decimal | None = None
    audio_hour: Decimal | None = None
    character: Decimal | None = None
    page: Decimal | None = None
    image: Decimal | None = None

    def __post_init__(self) -> None:
        for name, rate in zip(self.__struct_fields__, astuple(self), strict=True):
            if rate is not None or name in ("input", "output"):
                force_setattr(self, name, money(f"The price's {name}", rate))

    def of(self, usage: Usage) -> Decimal:
        """The cost of one call."""
        u = usage
        if not any(astuple(self)):  # As for a local model.
            return Decimal(0)
        cached = _first(self.cached_input, self.input)
        inputs = [
            (u.cached_audio_tokens, _first(self.cached_audio, self.cached_input, self.input_audio)),
            (u.cached_image_tokens, _first(self.cached_image, self.cached_input, self.input_image)),
            (u.cached_input_tokens - u.cached_audio_tokens - u.cached_image_tokens, cached),
            (u.input_audio_tokens - u.cached_audio_tokens, self.input_audio),
            (u.input_image_tokens - u.cached_image_tokens, self.input_image),
            (u.cache_write_tokens, self.cache_write),
        ]
        outputs = [
            (u.reasoning_tokens, self.reasoning),
            (u.output_audio_tokens, self.output_audio),
            (u.output_image_tokens, self.output_image),
        ]
        fees = [
            (1, self.request),
            (u.web_searches, self.web_search),
            (u.file_searches, self.file_search),
            (u.characters, self.character),
            (u.pages, self.page),
            (u.images, self.image),
        ]
        with localcontext(EXACT):
            usd = _split(u.input_tokens, self.input, inputs)
            usd = (usd + _split(u.output_tokens, self.output, outputs)) / 1_000_000
            if u.audio_seconds and self.audio_hour:  # The only inexact division, so round it.
                usd += round(u.audio_seconds * self.audio_hour / 3600, 18).normalize()
            return usd + sum(count * fee for count, fee in fees if count and fee)

    def at_most(self, input_tokens: int, output_tokens: int) -> Decimal:
        """The most that a call of this size can cost, apart from the vendor's own tools."""
        inputs = (self.input, self.cached_input, self.cache_write, self.input_image)
        with localcontext(EXACT):
            usd = input_tokens * max(rate or Decimal(0) for rate in inputs)
            return (usd + output_tokens * self.dearest_output) / 1_000_000 + (self.request or 0)

    @property
    def dearest_output(self) -> Decimal:
        """The highest of its rates for output."""
        outputs = (self.output, self.reasoning, self.output_audio, self.output_image)
        return max(rate or Decimal(0) for rate in outputs)


def _first(*rates: Decimal | None) -> Decimal | None:
    for rate in rates:
        if rate is not None:
            return rate
    return None


def _split(tokens: int, rate: Decimal, kinds: list[tuple[int, Decimal | None]]) -> Decimal:
    """Kinds of token that have a rate of their own pay that, and the rest pay `rate`."""
    usd = Decimal(0)
    for count, own in kinds:
        if count > 0 and own is not None:
            usd, tokens = usd + count * own, tokens - count
    return usd + max(0, tokens) * rate


class Cost(Value, frozen=True):
    """What one call cost, and where the figure came from.

    The cost of a call is the first of these that exists:

    1. `price=` applied to the usage.
    2. The vendor's own figure (OpenRouter, xAI).
    3. The list price in [genai-prices](https://pypi.org/project/genai-prices/), read offline, for
       the model that answered or else the one asked for. It follows input tiers and the service
       tier, has the rates for the cache, reasoning, audio and images, and adds the fees for web and
       file searches. It leaves out other server-side tools, such as code execution. Cache writes
       are priced by their lifetime. Anthropic's compaction, advisors and server-side fallbacks are
       each priced at their own model.

    Otherwise the cost is `None`, as it is when a server reports no usage. A `gpt-oss` model on a
    local server has no list price, since you run it yourself. The first catalog price in a process
    loads that package, in a worker thread.
    """

    usd: Decimal
    source: Literal["provider", "catalog", "override", "quote"]
    """With "quote", the rates are those that the model gave before the call."""
    price: Price | None = None
    """The rates that were applied. None if the provider gave a total, or several sets applied."""


UNBILLED = Cost(Decimal(0), "override")
"""With no usage, it marks a reply for which no request was sent: middleware's, or a fork's copy."""
