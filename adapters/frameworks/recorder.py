"""What the runs that one adapter records have in common: the journal and the options."""

from collections.abc import Hashable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypedDict, TypeVar
from weakref import WeakValueDictionary

import msgspec
from msgspec.structs import replace

from eventstore import limits, shelves
from eventstore.budgets.amounts import Budget
from eventstore.entities.core import Core
from eventstore.entities.entity import SUBJECT
from eventstore.errors import InvalidValue, UsageError
from eventstore.harness.running.options import patterns
from eventstore.journal import AnyJournal, core_of
from eventstore.runs import events as e
from eventstore.secrets.redactor import Redactor
from eventstore.values.codec import dumps
from eventstore.values.messages import Message, ModelInfo, Reply, as_text
from eventstore.values.usage import Price

from ..providers.tariffs import Tariff
from . import describing, files, wire
from .bridge import Bridge

T = TypeVar("T")

RECORDED = {"driven_by": "framework"}
"""The label of every run that a framework drives."""

_ROOM = limits.EVENT_BYTES - 2**20
_MESSAGES = tuple[Message, ...]
_claims = WeakValueDictionary[Hashable, Any]()


class RecordingOptions(TypedDict, total=False):
    """The keywords of every adapter that records a framework's runs."""

    budget: Budget | None
    """For each run."""
    budgets: Sequence[str]
    prices: Mapping[str, Price]
    """By "vendor:name" or by name, in place of the catalog's."""
    labels: Mapping[str, str]
    subject: str | None
    repeatable: Sequence[str]
    """Patterns for the names of the tools that are safe to call again after a crash."""


class RecordedTwice(UsageError):
    def __init__(self) -> None:
        super().__init__(
            "Two recorders of one journal are on this invocation, and each would count every "
            "call. Keep one, and give it the options of both."
        )


class FrameworkRecorder:
    """The journal and the checked options that an adapter gives to each `Recording`."""

    def __init__(self, journal: AnyJournal, framework: str, options: RecordingOptions) -> None:
        if core_of(journal).executor.is_joined:
            raise UsageError(
                "A run cannot be recorded inside `within`, where a rollback would undo what it "
                "has spent. Pass the journal itself."
            )
        if unknown := options.keys() - RecordingOptions.__annotations__.keys():
            known = ", ".join(RecordingOptions.__annotations__)
            raise UsageError(f"There is no option {min(unknown)!r}. Try {known}.")
        self.core: Core = replace(journal.core, all_tenants=False)
        self.framework = framework
        self.bridge = Bridge(self.core.executor)
        self._repeatable = patterns("repeatable", options.get("repeatable", ()))
        self.budget = options.get("budget")
        self.budgets = patterns("budgets", options.get("budgets", ()))
        self.labels = {**options.get("labels", {}), "framework": framework, **RECORDED}
        if (subject := options.get("subject")) is not None:
            self.labels[SUBJECT] = subject
        self.subjects = [self.labels[SUBJECT]] if SUBJECT in self.labels else []
        self._prices = options.get("prices", {})
        if not all(isinstance(price, Price) for price in self._prices.values()):
            raise InvalidValue('Give prices as {"name": es.Price(input="2", output="8")}.')

    def claim(self, invocation: Hashable, adapter: T) -> T:
        """The adapter that records the invocation in this journal: the first to ask for it."""
        first: T = _claims.setdefault(self._key(invocation), adapter)
        return first

    def let_go(self, invocation: Hashable) -> None:
        _claims.pop(self._key(invocation), None)

    def _key(self, invocation: Hashable) -> Hashable:
        if wire.offline.get():  # A replay has one tracker for the adapters of all journals.
            return invocation
        return id(self.core.store), self.core.tenant, invocation

    def plain(self, value: Any) -> Any:
        """A value as a run's events hold it."""
        return files.left_out(describing.plain(value), self.core.redactor)

    def text(self, value: Any) -> str:
        return as_text(self.plain(value))

    def kept(
        self, call_id: str, items: list[Any], spans: Sequence[e.ListSpan] = ()
    ) -> list[e.RunEvent]:
        """The event that keeps these pieces of JSON for the framework, if they fit in one."""
        redactor = self.core.redactor
        sealed = [files.sealed(one, redactor) for one in items]
        event = e.ValuesKept(call_id, {shelves.category(redactor.policy): sealed}, tuple(spans))
        return [event] if len(dumps(sealed)) < _ROOM else []

    def is_repeatable(self, tool: str) -> bool:
        return any(fnmatchcase(tool, pattern) for pattern in self._repeatable)

    def tariff(self, model: ModelInfo) -> Tariff:
        price = self._prices.get(model.label) or self._prices.get(model.name)
        return Tariff(model.vendor, model.name, price)


def storable_messages(messages: Sequence[Message], redactor: Redactor) -> tuple[Message, ...]:
    """As a run's events hold them. If they are too large for one, their files are left out."""
    if len(encoded := dumps(messages)) >= _ROOM:
        encoded = dumps(messages := list(map(_without_files, messages)))
    if not files.has_file_to_hide(encoded.decode(), redactor):
        return tuple(messages)
    return msgspec.convert(files.left_out(msgspec.to_builtins(messages), redactor), _MESSAGES)


def _without_files(message: Message) -> Message:
    if isinstance(message, Reply):
        return message
    notes = [
        replace(one, data=f"<{one.size:,} bytes>") if one.data else one for one in message.files
    ]
    return replace(message, files=tuple(notes))
