"""Event classes, and the registry through which a stored tag finds its class."""

import re
from collections.abc import Callable
from typing import Any, ClassVar, dataclass_transform

import msgspec

from .errors import InvalidValue, UnreadableEvent, UsageError
from .limits import check_count, check_name
from .values.codec import dumps, freeze, is_ours, loads, thaw, thawer

CLASSES: dict[str, type["Event"]] = {}

CATEGORIES = (
    "secrets",
    "personal_data",
    "prompts",
    "model_output",
    "reasoning",
    "tool_arguments",
    "tool_results",
    "provider_payloads",
)
"""The kinds of content that a redaction policy can keep, mask or drop."""
STATE = "state"
"""A graph's state holds its input beside its output, so it is hidden when either of them is."""
ANY_INPUT = "any_input"
"""Data in no category, into which a tool may have copied the arguments that it calls sensitive."""

# Our own events that take the application's values as they come, and give them back to it. A graph
# checks its values itself, and the other events only say what was sent or done.
_GIVE_VALUES_BACK = frozenset(
    [
        "graph.state_edited",
        "run.answered",
        "run.signal_sent",
        "run.steered",
        "schedule.set",
        "task.answer_kept",
        "task.completed",
        "task.resumed",
        "task.spawned",
    ]
)


def _sensitive(kind: Any, declared: dict[str, str]) -> dict[str, str]:
    """A class's own paths and those of its bases, each starting with the name that is stored."""
    if not isinstance(declared, dict):
        raise UsageError('`sensitive` maps fields to categories, as in {"name": "personal_data"}.')
    stored: dict[str, str] = dict(
        zip(kind.__struct_fields__, kind.__struct_encode_fields__, strict=True)
    )
    inherited = [getattr(base, "__sensitive__", {}) for base in reversed(kind.__bases__)]
    paths: dict[str, str] = {}
    for path, category in (pair for some in (*inherited, declared) for pair in some.items()):
        field: str = re.split("[.:]", path)[0]
        if field not in stored and field not in stored.values():
            raise UsageError(f"{kind.__name__} has no field {field!r}. Correct `sensitive`.")
        _check_category(category)
        paths[stored.get(field, field) + path.removeprefix(field)] = category
    return paths


def _check_category(category: str) -> None:
    if category not in (*CATEGORIES, STATE):
        raise UsageError(f"There is no category {category!r}. Choose from {', '.join(CATEGORIES)}.")


@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class _EventType(msgspec.StructMeta):
    """Stores the tag in the row and not in the payload, so users may name a field `type`."""

    def __new__(
        cls,
        name: str,
        bases: tuple[type, ...],
        namespace: dict[str, Any],
        /,
        tag: str | None = None,
        version: int = 1,
        sensitive: dict[str, str] | None = None,
        **options: Any,
    ) -> Any:
        namespace["__tag__"] = tag if tag is None else check_name("event tag", tag)
        namespace["__schema_version__"] = check_count("An event's version", version, least=1)
        made: Any = super().__new__(cls, name, bases, namespace, **options)
        made.__sensitive__ = _sensitive(made, sensitive or {})
        made.__keeps_types__ = tag in _GIVE_VALUES_BACK or not is_ours(made)
        if tag is not None:
            _register(tag, made)
        return made


class Event(msgspec.Struct, metaclass=_EventType, frozen=True, forbid_unknown_fields=True):
    """Something that happened: `class Note(Event, tag="app.note")`.

    When the fields change, raise `version=` in the class statement and override `upcast`.
    `sensitive={"field": "personal_data"}` puts a field under a category of redaction.

    A dotted path, such as "address.street", reaches a field inside one. A path that the types do
    not have is refused.

    Each event is decoded again before it is stored. A value that would not come back equal and of
    its type is refused with the name of its field: NaN, a field of the wrong type, a tuple in an
    `Any` field, a `Counter` in a `dict` field. A `datetime` keeps its `ZoneInfo`, and is stored as
    `2026-03-28T08:30:00+00:00[Europe/Lisbon]` (RFC 9557). Text is never refused for its characters,
    so NUL and lone surrogates read back as they were. The one exception is a credential, which is
    masked unless you read with `reveal=True`.
    """

    __tag__: ClassVar[str | None]
    __schema_version__: ClassVar[int]
    __sensitive__: ClassVar[dict[str, str]]
    __keeps_types__: ClassVar[bool]
    __disposable__: ClassVar[bool] = False  # True if no fold, resume or replay reads it.
    __once__: ClassVar[str | None] = None  # A sender's id, by which an entity knows a repeat.

    @classmethod
    def upcast(cls, data: dict[str, Any], version: int) -> dict[str, Any]:
        """Turn the data of `version` into that of the next. It is called once for each step."""
        return data


class RawEvent(Event, frozen=True):
    """A stored event as plain data: the program has no class for it, or asked for it raw."""

    type: str
    data: Any


class Dropped(Event):
    """Stands for an event whose payload was compacted or erased. Its envelope remains."""


class Payload(msgspec.Struct, frozen=True, gc=False):
    """An event that is ready to be stored."""

    type: str
    schema_version: int
    data: str
    original: str | None = None
    """What to seal, if `data` has been masked."""
    lossy: bool = False
    """A policy dropped some of the content."""
    id: str | None = None
    """The id of its row, if that is not to be random."""


def encode(event: Event) -> Payload:
    kind = type(event)
    if not isinstance(event, Event) or kind.__tag__ is None:
        raise InvalidValue(
            f"{kind.__name__} is not an event with a tag. "
            f'Define one as `class Note(es.Event, tag="app.note")`.'
        )
    data = freeze(event, kind, keep_types=kind.__keeps_types__)
    payload = Payload(kind.__tag__, kind.__schema_version__, data)
    if CLASSES[payload.type] is not kind:  # Another class has the tag now, and will do the reading.
        try:
            decode(payload.type, payload.schema_version, payload.data)
        except UnreadableEvent as error:
            raise InvalidValue(f"This {kind.__name__} could not be read back. {error}") from None
    return payload


def decode(tag: str, version: int, data: str) -> Event:
    try:
        return decoder(tag, version)(data)
    except Exception as error:
        raise unreadable(tag, version, error) from error


def decoder(tag: str, version: int, raw: bool = False) -> Callable[[str], Event]:
    """A function from stored JSON to an event. It builds only classes that the program defined.

    An upcast is the user's code, so it may raise anything.
    """
    kind = None if raw else CLASSES.get(tag)
    if kind is None:
        return lambda data: RawEvent(tag, loads(data, object))
    if version != kind.__schema_version__:
        return lambda data: thaw(_upcast(kind, version, data), kind)
    return thawer(kind)


def unreadable(tag: str, version: int, cause: Exception, what: str = "It") -> UnreadableEvent:
    return UnreadableEvent(
        f"{what} is a {tag!r} of version {version}, which does not fit its class: {cause}. "
        "Raise the class's `version` and give it an `upcast`, or read with raw=True."
    )


def _upcast(kind: type[Event], version: int, data: str) -> str:
    if version > kind.__schema_version__:
        raise ValueError(f"this program's {kind.__name__} is only at {kind.__schema_version__}")
    fields = loads(data, dict)
    for step in range(version, kind.__schema_version__):
        fields = kind.upcast(fields, step)
    return dumps(fields).decode()


def _register(tag: str, kind: type[Event]) -> None:
    """A tag passes to a new class only if that is a reload of the old, or a later version."""
    known = CLASSES.get(tag, kind)
    if _is_reload(known, kind) or known.__schema_version__ < kind.__schema_version__:
        CLASSES[tag] = kind
    elif known.__schema_version__ == kind.__schema_version__:
        raise UsageError(
            f"{kind.__name__} and {known.__module__}.{known.__name__} both have the tag {tag!r}. "
            "Give each its own."
        )


def _is_reload(known: type, kind: type) -> bool:
    """One file can be loaded as a script, as `orders` and as `shop.orders`."""
    short, long = sorted((f".{known.__module__}", f".{kind.__module__}"), key=len)
    same_file = long.endswith(short) or bool({short, long} & {".__main__", ".__mp_main__"})
    return same_file and known.__name__ == kind.__name__
