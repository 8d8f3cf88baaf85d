"""An entity is two pure functions: `decide` turns a command into events, `evolve` folds them."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import msgspec

from ..errors import InvalidValue, Refused, UnreadableEvent
from ..events import Event
from ..limits import check_name
from ..store import Head
from ..values.codec import freeze, thaw

S = TypeVar("S")
C = TypeVar("C")

ENTITIES: dict[str, "Entity[Any, Any]"] = {}
BUILT_IN = frozenset(
    [
        "board",
        "board-call",
        "budget",
        "conformance.counter",
        "memory-item",
        "queue",
        "run",
        "schedule",
        "scratch-board",
        "shelf",
        "subject",
        "task",
        "thread",
    ]
)
"""The kinds that applications may not use, even before our own modules have defined them."""
RESERVED = "@"
"""How an entity's stream begins, as in `@run/r1`. Plain appends are kept out of these."""
SUBJECT = "subject"
"""The label that says whose data a stream holds, so that it can be erased with the rest."""
ERASED = "@erased"
"""The only label that an erased stream has, and that no other can have."""

Status = TypeVar("Status", bound=str)


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """What listings and workers can find an entity by."""

    name: str | None = None
    status: str | None = None
    run_id: str | None = None
    parent_id: str | None = None
    root_id: str | None = None
    thread_id: str | None = None
    due: int | None = None
    labels: dict[str, str] | None = None


class Entity(Generic[S, C]):
    """A kind of thing whose state is a fold of its events.

    The state is stored with each commit, so it should stay small. It can be a msgspec Struct,
    a dataclass or plain data; give its type as `shape` if `type(initial)` does not tell it all.
    `erase` gives what stays of a state when its stream is erased; by default nothing does.

    `decide` and `evolve` may run more than once, and on another thread. They must not do I/O, read
    the clock or call the journal: put the time in the command and in the event. Redaction comes
    before `evolve`, so a state holds placeholders in place of credentials, and
    `get(id, reveal=True)` folds the originals. `summarise` gives the status and labels that `list`
    filters on.
    """

    steady: tuple[type[Event], ...] = ()
    """Event types that never change the summary, so `summarise` is skipped after them."""
    leased: tuple[str, ...] = ()
    """The statuses in which a worker holds the entity, so that `due` is the end of a lease."""

    def __init__(
        self,
        kind: str,
        *,
        initial: S,
        decide: Callable[[S, C], Iterable[Event]],
        evolve: Callable[[S, Any], S],
        summarise: Callable[[S], Summary] = lambda state: Summary(),
        shape: Any = None,
        erase: Callable[[S], S] | None = None,
    ) -> None:
        if not re.fullmatch(r"[\w.-]+", kind):
            raise InvalidValue(f"The kind {kind!r} may have only letters, digits, _, . and -.")
        is_ours = str(getattr(evolve, "__module__", "")).startswith("eventstore.")
        if kind in BUILT_IN and (kind in ENTITIES or not is_ours):
            raise InvalidValue(f"The kind {kind!r} is built in. Try one such as 'app.{kind}'.")
        self.kind = kind
        self.decide = decide
        self.evolve: Callable[[S, Any], S] = evolve
        self.summarise = summarise
        self.erase = erase
        self.in_head: Callable[[S], S] = lambda state: state
        """The part of a state that its head holds. Whoever loads it must fill in the rest."""
        self.shape: type[S] = shape or type(initial)
        self._initial = freeze(initial, self.shape)
        ENTITIES[kind] = self

    def stream(self, id: str) -> str:
        """The name of the stream that holds the events of the entity with this id."""
        return stream_name(self.kind, id)

    def state_of(self, head: Head | None) -> S:
        """A fresh copy of the state in a head, or of the initial state."""
        if head is None or (head.state is None and is_erased(head)):
            return thaw(self._initial, self.shape)
        try:
            return thaw(head.state or "", self.shape)
        except (ValueError, TypeError, RecursionError) as error:
            raise UnreadableEvent(
                f"The stored state of {head.stream!r} does not fit its type: {error}. "
                "Call journal.rebuild() to fold it again from its events."
            ) from None

    def text_of(self, state: S, tenant: str, stream: str) -> str:
        """A state as that stream's head holds it."""
        return freeze(state, self.shape)


def stream_name(kind: str, id: str) -> str:
    return check_name("stream", f"{RESERVED}{kind}/{check_name(f'{kind} id', id)}")


def parse_stream(stream: str) -> tuple[str | None, str]:
    """The kind and the id in a stream's name. A plain stream has no kind."""
    if not stream.startswith(RESERVED):
        return None, stream
    kind, _, id = stream[1:].partition("/")
    return kind, id


def is_erased(head: Head | None) -> bool:
    return head is not None and head.labels is not None and ERASED in head.labels


def require_unerased(head: Head | None) -> None:
    if head and head.labels and is_erased(head):
        kind, id = parse_stream(head.stream)
        raise Refused(
            f"The {kind or 'stream'} {id!r} was erased, so nothing more can be written to it. "
            "Use a new id."
        )


class Transitions(Generic[Status]):
    """The row for None is how the entity comes to be. A status with no row is final.

    The statuses in `ended` have a row, and yet do not count as active.
    """

    def __init__(
        self,
        noun: str,
        table: Mapping[Status | None, Mapping[type[Event], Status]],
        ended: Iterable[Status] = (),
    ) -> None:
        self.noun = noun
        self.table = table
        self._active = set(table).difference(ended)

    def select(
        self, status: str | Iterable[str] | None = None, active: bool | None = None
    ) -> tuple[str, ...] | None:
        """The statuses that a listing's two filters leave. None stands for all."""
        if status is None and active is None:
            return None
        known = sorted({str(target) for row in self.table.values() for target in row.values()})
        asked = known if status is None else [status] if isinstance(status, str) else list(status)
        for one in asked:
            if one not in known:
                raise InvalidValue(f"A {self.noun} is never {one!r}. Try {', '.join(known)}.")
        return tuple(one for one in known if one in asked and active in (None, one in self._active))

    def after(self, status: Status | None, event: Event, id: str = "") -> Status:
        """The status that `event` leads to, or a refusal that says what is allowed."""
        allowed = self.table.get(status, {})
        if type(event) in allowed:
            return allowed[type(event)]
        subject = f"{self.noun} {id!r}" if id else f"this {self.noun}"
        state = "does not exist yet" if status is None else f"is {status}"
        choices = ", ".join(str(kind.__tag__) for kind in allowed)
        rule = f"which allows {choices}" if choices else "which is final and allows nothing"
        raise Refused(f"{event.__tag__} is refused: {subject} {state}, {rule}.")
