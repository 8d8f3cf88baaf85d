"""Choosing among models: by what they can do, where they run and how they have fared."""

import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

from eventstore.errors import InvalidValue, NotFound, UsageError
from eventstore.limits import check_count
from eventstore.runs.events import Failure
from eventstore.values.clock import Duration, seconds
from eventstore.values.messages import Setup

from ..models.model import Model, lacking, names
from . import hooks as m
from .requests import request_of

_NO_ANSWER = ("connection", "timeout")


def is_temporary(failure: Failure) -> bool:
    """Whether the same model may do better soon. With status 200, the reply broke off."""
    if failure.kind == "provider_error" and failure.status:
        return failure.status in (200, 408, 409, 429) or failure.status >= 500
    return failure.kind in _NO_ANSWER


def address(model: Model) -> tuple[str, str]:
    """What identifies a model. Two servers may serve models of one name."""
    return model.info.label, getattr(model, "host", "")


class Health:
    """Which models this process has seen fail lately.

    After so many `failures` in a row, a model is down until `cooldown` seconds pass without one.
    """

    def __init__(self, *, failures: int = 3, cooldown: Duration = 30) -> None:
        self._failures = check_count("failures", failures, least=1)
        self._cooldown = seconds("cooldown", cooldown, may_be_zero=True)
        self._failing: dict[tuple[str, str], tuple[int, float]] = {}

    def failed(self, model: Model) -> None:
        """Count a failure of this model."""
        count, _ = self._failing.get(address(model), (0, 0))
        self._failing[address(model)] = count + 1, time.monotonic()

    def answered(self, model: Model) -> None:
        """Forget this model's failures."""
        self._failing.pop(address(model), None)

    def is_down(self, model: Model) -> bool:
        """Whether this model is to be avoided for now."""
        count, last = self._failing.get(address(model), (0, 0))
        return count >= self._failures and time.monotonic() - last < self._cooldown


class Resolution(NamedTuple):
    model: Model
    fallbacks: list[Model]
    """The others that fit, best first."""
    skipped: list[str]
    """A sentence for each of the rest."""


def resolve_model(
    candidates: Iterable[Model],
    *,
    needs: Iterable[str] = (),
    window: int = 0,
    prefer: Literal["local", "cloud"] | None = None,
    health: Health | None = None,
) -> Resolution:
    """The best of the models that are known to have what is asked for, or NotFound.

    Those that are down come last, and before them those that are not where you `prefer`.

    Otherwise your own order holds. The result has `model`, `fallbacks`, and in `skipped` the reason
    for each model that was left out.

    A model is `local` if its host is this machine, a private address or a local name, apart from
    Ollama's cloud models. For a proxy that leads to a vendor, pass `local=False`. `prefer` only
    sorts: to keep data off the cloud, leave such models out.
    """
    if prefer not in ("local", "cloud", None):
        raise InvalidValue(f"prefer is 'local', 'cloud' or None, not {prefer!r}.")
    needs, window = names("needs", needs), check_count("window", window)
    fit, skipped = [], []
    for model in _models(candidates):
        if reason := _why_unfit(model, needs, window) or _why_unproven(model, needs, window):
            skipped.append(_skipping(model, reason))
        else:
            fit.append(model)
    if not fit:
        raise NotFound(" ".join(["No model fits.", *skipped, "Add one, or ask for less."]))

    def rank(model: Model) -> tuple[bool, bool]:
        elsewhere = prefer is not None and getattr(model, "local", None) != (prefer == "local")
        return health is not None and health.is_down(model), elsewhere

    first, *others = sorted(fit, key=rank)
    return Resolution(first, others, skipped)


class FallbackChain(m.Middleware):
    """Turns to the next model that fits when one fails, or is down. Each turn begins anew.

    It turns after a provider's error, a broken connection or a timeout, but not after a refusal or
    a reply that was cut off. It skips a model that:

    - lacks `tools`, or what an exposed tool `needs`, or `vision` when the messages have an image;
    - has a window smaller than an estimate of the input;
    - cannot be opened, as with a missing key;
    - is down, unless no other is left.

    The reasons are in the `model.intervened` event, or in the run's error if no model was left.

    While the agent's own model is down by `health`, calls go straight to a fallback.
    """

    replayable = False

    def __init__(self, models: Iterable[Model], *, health: Health | None = None) -> None:
        self.models = _models(models)
        self.health = health or Health()

    async def before_model(self, call: m.ModelCall) -> m.Fallback | None:
        if call.attempt > 1 or not self.health.is_down(call.model):
            return None
        model, skipped = await self._next(call)
        if model is None or self.health.is_down(model):
            return None
        return m.Fallback(model, reason=" ".join([f"{call.model.info.label} is down.", *skipped]))

    async def after_model(self, call: m.ModelCall, result: m.ModelOutcome) -> m.Fallback | None:
        failure: Failure | None = getattr(result, "error", None)
        if failure is None:
            if request_of(call).was_sent:
                self.health.answered(call.model)
            return None
        if is_temporary(failure):
            self.health.failed(call.model)
        elif failure.kind != "provider_error":
            return None  # A refusal, or a reply that was cut off, is the model's answer.
        model, skipped = await self._next(call)
        if model is None:
            request_of(call).notes += skipped
            return None
        failed = f"{call.model.info.label} failed ({failure.kind})."
        return m.Fallback(model, reason=" ".join([failed, *skipped]))

    async def _next(self, call: m.ModelCall) -> tuple[Model | None, list[str]]:
        """The next model that fits, and why each was skipped. One that is down comes last."""
        request = request_of(call)
        skipped: list[str] = []
        tried = {id(model) for model in (*request.tried, call.model)}
        last_resort = None
        for model in (*self.models, request.first_choice):
            if id(model) in tried:
                continue
            tried.add(id(model))
            reason = _why_unfit(model, request.needs, request.tokens) or await _why_closed(model)
            if not reason and not self.health.is_down(model):
                return model, skipped
            if reason:
                skipped.append(_skipping(model, reason))
            else:
                last_resort = last_resort or (model, len(skipped))
                skipped.append(_skipping(model, "it is down"))
        if last_resort is None:
            return None, skipped
        del skipped[last_resort[1]]
        return last_resort[0], skipped


async def _why_closed(model: Model) -> str | None:
    """Why the model cannot be opened, such as a missing key, so that it can be skipped."""
    try:
        async with model.open(Setup(model.info)):
            return None
    except UsageError as error:
        return str(error).removesuffix(".")


def _why_unproven(model: Model, needs: frozenset[str], window: int) -> str | None:
    if unknown := needs.difference(getattr(model, "capabilities", None) or ()):
        return f"it is not known to have {', '.join(sorted(unknown))}"
    if window and getattr(model, "context_window", None) is None:
        return "its window is not known"
    return None


def _skipping(model: Model, reason: str) -> str:
    return f"Skipped {model.info.label}: {reason}."


def _models(given: Iterable[Model]) -> list[Model]:
    models = list(given) if isinstance(given, Iterable) else []
    if not isinstance(given, Iterable) or not all(hasattr(one, "open") for one in models):
        raise UsageError('Pass a list of models, such as [es.OpenAIChat("gpt-4o")].')
    return models


def _why_unfit(model: Model, needs: Iterable[str], tokens: int) -> str | None:
    if lacks := lacking(getattr(model, "capabilities", None), needs):
        return f"it lacks {', '.join(lacks)}"
    window = getattr(model, "context_window", None)
    if window is not None and window < tokens:
        return f"its window has {window:,} tokens, and about {tokens:,} are needed"
    return None
