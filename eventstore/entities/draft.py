"""An entity's state in memory, with the events that are not yet committed."""

from collections.abc import Iterable
from typing import Generic, Self, TypeVar

from msgspec.structs import replace

from ..errors import InvalidValue, Refused, UnreadableEvent
from ..events import Dropped, Event, Payload, RawEvent
from ..limits import check_name
from ..records import Record
from ..scanner.scanning import has_placeholder
from ..secrets.policy import Redaction
from ..secrets.redactor import Redactor
from ..store import Head, Write
from ..values.codec import thaw
from . import chain
from .entity import ERASED, SUBJECT, Entity, parse_stream, require_unerased
from .trimming import Erased, Trimmed, is_disposable

S = TypeVar("S")
C = TypeVar("C")

_AS_IS = Redactor(Redaction(secrets="keep"))  # For drafts that are never committed.


class Draft(Generic[S, C]):
    def __init__(
        self,
        entity: Entity[S, C],
        tenant: str,
        stream: str,
        head: Head | None,
        redactor: Redactor = _AS_IS,
    ) -> None:
        self.redactor = redactor
        self.entity = entity
        self.tenant = tenant
        self.stream = stream
        self.head = head
        self.state = entity.state_of(head)
        self.version = head.version if head else 0
        self.due = head.due if head else None
        """The head's `due`. It is reset when the summary's changes. Set it to renew a lease."""
        self.has_gap = False
        """True from when `fold` meets a dropped event until a snapshot restores the state."""
        self.payloads: list[Payload] = []
        """The events that the next `write` will have."""
        self._subject = head.labels.get(SUBJECT) if head and head.labels else None
        self._folded_due = entity.summarise(self.state).due if head else None
        self._head_has_summary = head is not None
        """True while the head's summary is still right, so that `write` need not remake it."""

    @property
    def id(self) -> str:
        return parse_stream(self.stream)[1]

    @property
    def changed(self) -> bool:
        return bool(self.payloads) or (self.head is not None and self.due != self.head.due)

    def copy(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), payloads=self.payloads.copy())
        return other

    def decide(self, command: C) -> list[Event]:
        require_unerased(self.head)
        events = list(self.entity.decide(self.state, command))
        self.add(events)
        return events

    def add(self, events: Iterable[Event], before: str = "") -> None:
        """Redact each event and then fold it, so that no secret reaches the stored state."""
        require_unerased(self.head)
        for event in events:
            shown, payload = self.redactor.prepare(event, before)
            if event.__once__:
                payload = replace(payload, id=chain.once_id(event.__once__))
            self.add_as_is(shown, payload)

    def add_as_is(self, event: Event, payload: Payload) -> None:
        """Add an event that has nothing more to hide."""
        self._evolve(event, is_new=True)
        self.payloads.append(payload)

    def fold(self, records: Iterable[Record]) -> None:
        """Take in events that are stored already."""
        for record in records:
            event = record.event
            if isinstance(event, Trimmed):
                self._restore(event)
            elif isinstance(event, Dropped) or self.has_gap:
                self.has_gap = self.has_gap or not is_disposable(record.type)
            elif isinstance(event, RawEvent):
                raise UnreadableEvent(
                    f"Event {record.version} of {record.stream!r} is a {record.type!r}, for which "
                    "this program has no class. Import the module that defines it."
                )
            else:
                self._evolve(event)
            self.version = record.version

    def write(self, actor: str | None) -> Write:
        """The write for the new events. The draft then behaves as if it had been committed."""
        require_unerased(self.head)
        if self.head and self.head.version == self.version:  # A renewal leaves the state as it is.
            head = replace(self.head, due=self.due)
        elif self.head and self._head_has_summary:
            head = replace(self.head, due=self.due, state=self._state_text())
        else:
            head = self.to_head()
        # `link` refuses a credential, so only a policy with rules of its own needs this look.
        if self.head is None and self.redactor.scanner.more and self.redactor.hides(self.id):
            raise _hidden(f"{self.entity.kind} id")
        write = chain.link(self.head, head, self.payloads, actor, self.redactor)
        self.head, self.payloads, self._head_has_summary = write.after, [], True
        return write

    def to_head(self) -> Head:
        """The head for the present state, without its tip and times."""
        summary = self.entity.summarise(self.state)
        head = Head(
            self.tenant,
            self.stream,
            kind=self.entity.kind,
            state=self._state_text(),
            name=_checked("name", summary.name),
            status=_checked("status", summary.status),
            run_id=_checked("run id", summary.run_id),
            parent_id=_checked("parent id", summary.parent_id),
            root_id=_checked("root id", summary.root_id),
            thread_id=_checked("thread id", summary.thread_id),
            due=self.due,
            labels=dict(summary.labels) if summary.labels else None,
        )
        for key, value in (summary.labels or {}).items():
            if key == ERASED:
                raise InvalidValue(f"The label {ERASED!r} is reserved. Choose another name.")
            check = _checked if key == SUBJECT else check_name
            check(f"label {check_name('label name', key)!r}", value)
        return head

    def _state_text(self) -> str:
        return self.entity.text_of(self.entity.in_head(self.state), self.tenant, self.stream)

    def _restore(self, event: Trimmed) -> None:
        if not (self.has_gap or isinstance(event, Erased)):
            return  # No event was dropped, so the folded state is trusted over the snapshot.
        if event.state is not None:
            try:
                self._become(thaw(event.state, self.entity.shape))
            except ValueError as error:
                raise UnreadableEvent(
                    f"The snapshot in {self.stream!r} does not fit the state's type: {error}. "
                    "Keep the fields that it has, and give new ones defaults."
                ) from None
        elif isinstance(event, Erased):
            self.state, self._head_has_summary = self.entity.state_of(None), False
        else:
            return
        self.has_gap = False

    def _evolve(self, event: Event, is_new: bool = False) -> None:
        state = self.entity.evolve(self.state, event)
        if isinstance(event, self.entity.steady):
            self.state = state
        else:
            self._become(state, is_new)
        self.version += 1

    def _become(self, state: S, is_new: bool = False) -> None:
        summary = self.entity.summarise(state)
        subject = summary.labels.get(SUBJECT) if summary.labels else None
        if is_new and self._subject not in (None, subject):
            raise Refused(
                f"The subject of {self.stream!r} cannot change, for erasing the first would then "
                "miss it. Use a new id for another subject."
            )
        self.state, self._subject, self._head_has_summary = state, subject, False
        if summary.due != self._folded_due:
            self.due = self._folded_due = summary.due


def _checked(what: str, name: str | None) -> str | None:
    if name is None:
        return None
    if has_placeholder(check_name(what, name)):  # Different secrets would collide once masked.
        raise _hidden(what)
    return str(name)  # A StrEnum becomes plain text, which is all that a driver has to handle.


def _hidden(what: str) -> InvalidValue:
    return InvalidValue(f"The {what} holds what redaction hides. Use an id that is not secret.")
