"""What is known of vendors' models, from a snapshot. Nothing here uses the network."""

import functools
from datetime import date
from pathlib import Path
from typing import Literal

import msgspec

from eventstore.harness.models.model import Capabilities
from eventstore.values import clock

SNAPSHOT = Path(__file__).with_name("snapshot.jsonl")
"""A note on its sources, and then one entry to a line."""

CAPABILITIES = ("tools", "vision", "audio", "streaming", "reasoning", "structured_output")


class CatalogEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is known of one model, found by its exact id. A field is None where no source says.

    A tool is hidden, or a fallback skipped, only for a capability that the model is known to lack.
    `lifecycle` is `listed`, `deprecated` once the model's end is announced, or `retired`.
    """

    provider: str
    id: str
    display_name: str | None = None
    deprecated: bool | None = None
    retires_on: date | None = None
    context_window: int | None = None
    """The most tokens of input."""
    max_output_tokens: int | None = None
    tools: bool | None = None
    vision: bool | None = None
    audio: bool | None = None
    streaming: bool | None = None
    reasoning: bool | None = None
    structured_output: bool | None = None
    pricing_key: str | None = None
    """The name that `cost_of` finds its price by."""

    @property
    def label(self) -> str:
        """The model as `vendor:name`."""
        return f"{self.provider}:{self.id}"

    @property
    def lifecycle(self) -> Literal["listed", "deprecated", "retired"]:
        """A model is `listed` while no source has announced its end."""
        if self.retires_on and self.retires_on <= clock.utcnow().date():
            return "retired"
        return "deprecated" if self.deprecated or self.retires_on else "listed"

    @property
    def modalities(self) -> tuple[str, ...]:
        """What it is known to read."""
        reads = {"text": True, "image": self.vision, "audio": self.audio}
        return tuple(name for name, known in reads.items() if known)

    @property
    def capabilities(self) -> Capabilities | None:
        """What it is known to have and to lack, or None if no source says."""
        known = {name: has for name in CAPABILITIES if (has := getattr(self, name)) is not None}
        present = {name for name, has in known.items() if has}
        return Capabilities(present, known.keys() - present) if known else None


def model_catalog(provider: str | None = None) -> list[CatalogEntry]:
    """The bundled catalog's entries, for one provider or for all. It uses no network.

    The catalog is a snapshot of facts from LiteLLM's table and from genai-prices, both under the
    MIT licence. To renew it in a checkout:

        uv run --with litellm python -m eventstore.adapters.catalog.refresh
    """
    return [entry for entry in _entries().values() if provider in (None, entry.provider)]


def look_up(provider: str, id: str) -> CatalogEntry | None:
    """By the exact id, for a model of a like name may be able to do less."""
    return _entries().get((provider, id))


@functools.cache
def _entries() -> dict[tuple[str, str], CatalogEntry]:
    _, _, rows = SNAPSHOT.read_bytes().partition(b"\n")
    entries = msgspec.json.Decoder(CatalogEntry).decode_lines(rows)
    return {(entry.provider, entry.id): entry for entry in entries}
