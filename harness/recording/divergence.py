"""How a replayed decision differs from the recorded one, in a form that people can read."""

import difflib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from eventstore.errors import InvalidValue
from eventstore.events import Event
from eventstore.runs.events import OutputRejected, RunCompleted, SetupChanged
from eventstore.values.codec import dumps

from ..models.answers import LAST_BLOCK_RULE, without_thinking

_SHOWN = ("instructions", "model", "settings", "tools")
ACCEPTABLE = (*_SHOWN, "context", "approval", "state", "route")
"""The kinds of difference that a replay goes on past. It stops at the only other kind, "step"."""
_TOPICS = {
    **dict.fromkeys([*_SHOWN, "context"], "what the model is shown"),
    "approval": "what needs approval",
    "state": "the state",
}

Mask = Callable[[Event], Event]


class Divergence(msgspec.Struct, frozen=True):
    """One way in which today's code differs from a record."""

    version: int
    """The recorded event's version in the run's stream."""
    recorded: Event
    replayed: Event
    difference: str
    """A unified diff: `-` is what was recorded, and `+` is what today's code does."""
    kind: str = "step"
    subject: str = ""
    """Which one of that kind, such as the name of the tool."""

    @property
    def name(self) -> str:
        """As `accept=` takes it, such as "instructions" or "approval:refund"."""
        return f"{self.kind}:{self.subject}" if self.subject else self.kind

    @property
    def cause(self) -> tuple[object, ...]:
        """What runs that differ alike have in common. Most diffs also hold a run's own values."""
        if self.kind in _SHOWN:
            return self.name, self.difference
        return self.name, self.recorded.__tag__, self.replayed.__tag__

    def __str__(self) -> str:
        what = _TOPICS.get(self.kind, "the next step")
        return f"At event {self.version}, {what} differs (- recorded, + now):\n{self.difference}"


def check_accept(accept: Iterable[str]) -> frozenset[str]:
    names = [accept] if isinstance(accept, str) else list(accept)
    for name in names:
        if str(name).partition(":")[0] not in ACCEPTABLE:
            raise InvalidValue(f"{name!r} cannot be accepted. Choose from {', '.join(ACCEPTABLE)}.")
    return frozenset(names)


def is_same(recorded: Event, replayed: Event) -> bool:
    if recorded == replayed:
        return True
    was_rejected = isinstance(recorded, OutputRejected)
    if was_rejected and _states_rule(replayed) and not _states_rule(recorded):
        return True  # Format 1 has other words for a reply with several pieces of JSON.
    return _outline(recorded) == _outline(replayed)


def of_steps(
    version: int, recorded: Event, replayed: Event, kind: str, subject: str, mask: Mask
) -> Divergence:
    recorded, replayed = mask(recorded), mask(replayed)
    difference = _diff(_outline(recorded), _outline(replayed))
    return Divergence(version, recorded, replayed, difference, kind, subject)


def of_setups(
    version: int, recorded: SetupChanged, replayed: SetupChanged, mask: Mask, is_driven: bool
) -> Iterator[Divergence]:
    """One for each part that differs, so that none hides another."""
    if dumps(recorded.setup) == dumps(replayed.setup):  # To `==`, 1 is True.
        return
    shared = {one.name for one in recorded.setup.tools} & {one.name for one in replayed.setup.tools}
    parts_of = partial(_parts, ordered=shared, is_driven=is_driven)
    before, after = parts_of(recorded), parts_of(replayed)
    changed = [part for part in before | after if before.get(part) != after.get(part)]
    shown: Any = changed and (mask(recorded), mask(replayed))
    for part in changed:
        difference = _diff(*[parts_of(one).get(part, []) for one in shown])
        yield Divergence(version, shown[0], shown[1], difference, *part)


def _parts(
    event: SetupChanged, ordered: set[str], is_driven: bool
) -> dict[tuple[str, str], list[str]]:
    """The lines of each part, by its kind and subject.

    The wire changes how the model is reached, and not what it sees. Structured output varies with
    the server and the catalog, and its schema is in the instructions anyway, unless the run
    `is_driven` by another framework.
    """
    setup, model = event.setup, event.setup.model
    parts: dict[tuple[str, str], dict[str, Any]] = {
        ("instructions", ""): {"instructions": setup.instructions},
        ("model", ""): {"model.vendor": model.vendor, "model.name": model.name},
        ("settings", ""): {"model.settings": model.settings},
        ("tools", ""): {"tool order": [one.name for one in setup.tools if one.name in ordered]},
    }
    if is_driven:
        parts["settings", "output"] = {"output": setup.output}
    for tool in setup.tools:
        schema = {"description": tool.description, "parameters": tool.parameters}
        parts["tools", tool.name] = {f"tools.{tool.name}": schema}
    return {part: list(_lines("", msgspec.to_builtins(fields))) for part, fields in parts.items()}


def _diff(before: list[str], after: list[str]) -> str:
    diff = list(difflib.unified_diff(before, after, lineterm="", n=1))[3:]
    lines = ["..." if line.startswith("@@") else line for line in diff]
    return "\n".join(lines) or "Only masked values differ. Reveal them to see how."


def _states_rule(event: Event) -> bool:
    return isinstance(event, OutputRejected) and event.message.endswith(LAST_BLOCK_RULE)


def _outline(event: Event) -> list[str]:
    """One line for each value, leaving out the time and the prices, which no replay repeats."""
    fields = msgspec.to_builtins(event)
    fields.pop("once", None)  # It matters only after a crash, and format 1 did not record it.
    for name in ("at", "forecast", "fee", "copied", "cut"):
        fields.pop(name, None)
    for name in ("asked_at", "expires_at", "sensitive"):
        fields.get("pending", {}).pop(name, None)
    if isinstance(event, RunCompleted) and isinstance(event.output, str):
        fields["output"] = without_thinking(event.output)  # Format 1 kept that in the output.
    return [f"event: {event.__tag__}", *_lines("", fields)]


def _lines(path: str, value: object) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from _lines(f"{path}.{key}" if path else key, value[key])
    elif isinstance(value, str) and "\n" in value:
        yield from (f"{path}| {line}" for line in value.split("\n"))
    else:
        yield f"{path}: {json.dumps(value, ensure_ascii=False, sort_keys=True)}"
