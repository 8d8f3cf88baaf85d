"""List prices, from the catalog that genai-prices bundles. Nothing here uses the network."""

import functools
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

import anyio.to_thread
from msgspec.structs import asdict

from eventstore.errors import InvalidValue, NotFound
from eventstore.limits import check_count, check_name
from eventstore.values.usage import EXACT, Cost, Price, Usage

if TYPE_CHECKING:
    from genai_prices.data_snapshot import DataSnapshot
    from genai_prices.types import ModelInfo, TieredPrices

# The catalog's name for each rate: ours, and the power of ten that turns its unit into ours.
_RATES = {
    "input_mtok": ("input", 0),
    "output_mtok": ("output", 0),
    "cache_read_mtok": ("cached_input", 0),
    "cache_write_mtok": ("cache_write", 0),
    "output_reasoning_mtok": ("reasoning", 0),
    "input_audio_mtok": ("input_audio", 0),
    "cache_audio_read_mtok": ("cached_audio", 0),
    "output_audio_mtok": ("output_audio", 0),
    "input_image_mtok": ("input_image", 0),
    "cache_image_read_mtok": ("cached_image", 0),
    "output_image_mtok": ("output_image", 0),
    "requests_kcount": ("request", -3),
    "web_searches_kcount": ("web_search", -3),
    "storage_searches_kcount": ("file_search", -3),
    "audio_hours": ("audio_hour", 0),
    "input_audio_hours": ("audio_hour", 0),
    "input_mchars": ("character", -6),
    "input_document_kpages": ("page", -3),
}
# The counts that cannot be priced at a wider kind's rate, each with the rate that it needs.
_PIECES = {
    "audio_seconds": "audio_hour",
    "characters": "character",
    "pages": "page",
    "images": "image",
}


def cost_of(model: str, usage: Usage, price: Price | None = None) -> Cost:
    """What usage made outside a run cost, such as that of "openai:text-embedding-3-small".

    `price` overrides the catalog. Usage that has no price raises NotFound, and is never free.

    The catalog is that of genai-prices, read offline. Its first use in a process blocks for about a
    second.
    """
    vendor, _, name = check_name("model", model).partition(":")
    if not (name and isinstance(usage, Usage) and isinstance(price, Price | None)):
        raise InvalidValue(
            'Call it as cost_of("vendor:name", es.Usage(...), es.Price(...) or None).'
        )
    for field, count in asdict(usage).items():
        check_count(field, count)
    rates = price or listed(vendor, name, usage)
    if rates is None or not (rates is price or _covers(rates, usage)):
        raise NotFound(
            f"The catalog has no price for this usage of {model!r}. Check the name, "
            "or pass price=es.Price(input=..., output=...)."
        )
    return Cost(rates.of(usage), "override" if price else "catalog", rates)


async def list_price(
    vendor: str,
    model: str,
    usage: Usage,
    *,
    terms: dict[str, str] | None = None,
    hour_cache: bool = False,
) -> Price | None:
    """The rates that apply now to a call of this size, or None if the catalog has none.

    `terms` picks a variant, such as {"service_tier": "flex"}.
    `hour_cache` says that cache writes are kept for an hour, which has a rate of its own.
    """
    await load_catalog()
    return listed(vendor, model, usage, terms, hour_cache)


async def load_catalog() -> None:
    """In a worker thread, for the first use takes about a second."""
    if not is_loaded():
        await anyio.to_thread.run_sync(_catalog)


def is_loaded() -> bool:
    return bool(_catalog.cache_info().currsize)


def listed(
    vendor: str,
    model: str,
    usage: Usage,
    terms: dict[str, str] | None = None,
    hour_cache: bool = False,
) -> Price | None:
    """As `list_price`. The first use blocks, unless `load_catalog` was awaited."""
    entry = listing(vendor, model)
    if entry is None:
        return None
    given = dict(vars(entry.get_prices(datetime.now(UTC), terms)))
    if hour_cache and given.get("cache_write_1h_mtok"):
        given["cache_write_mtok"] = given["cache_write_1h_mtok"]
    rates = {
        ours: EXACT.scaleb(_tier(rate, usage.input_tokens), power)
        for theirs, (ours, power) in _RATES.items()
        if (rate := given.get(theirs)) is not None
    }
    by_the_piece = any(getattr(usage, count) and rate in rates for count, rate in _PIECES.items())
    # An entry without token rates is free only if its name says so.
    if not ("input" in rates or by_the_piece or entry.id.endswith(":free")):
        return None
    return _price(**rates)


@functools.lru_cache(maxsize=1024)
def _price(**rates: Decimal) -> Price:
    return Price(**{"input": Decimal(0), "output": Decimal(0), **rates})


def _covers(price: Price, usage: Usage) -> bool:
    """Pieces that have no rate are paid for by their tokens, if there are any."""
    unpriced = [c for c, rate in _PIECES.items() if getattr(usage, c) and not getattr(price, rate)]
    return bool(usage.total_tokens) or not unpriced


def _tier(rate: "Decimal | TieredPrices", input_tokens: int) -> Decimal:
    """The highest tier that the input passes sets the rate for every token of the call."""
    if isinstance(rate, Decimal):
        return rate
    passed = [tier.price for tier in rate.tiers if input_tokens > tier.start]
    return passed[-1] if passed else rate.base


@functools.lru_cache(maxsize=1024)
def listing(vendor: str, model: str) -> "ModelInfo | None":
    try:
        return _catalog().find_provider_model(model, None, vendor, None)[1]
    except LookupError:
        return None


@functools.cache
def _catalog() -> "DataSnapshot":
    from genai_prices.data_snapshot import get_snapshot

    return get_snapshot()
