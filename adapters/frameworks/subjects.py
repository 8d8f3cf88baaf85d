"""The `subject` option of a framework's saver or store, by which erasure finds what it wrote."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Generic, TypeVar

from eventstore.errors import InvalidValue
from eventstore.limits import check_name
from eventstore.secrets.redactor import Redactor

from .tracking import caller

T = TypeVar("T")

Subject = str | Callable[[T], str | None] | None
"""One name for all that is written, or a function that gives the name for each write."""


class SubjectRule(Generic[T]):
    """A `Subject` that has been checked."""

    def __init__(self, subject: Subject[T]) -> None:
        self._choose = subject if callable(subject) else None
        self.fixed = [] if callable(subject) else _listed(subject)

    def of(self, written: T) -> list[str]:
        """One subject, or none."""
        return _listed(self._choose(written)) if self._choose else self.fixed


def of_calling_run() -> Sequence[str]:
    """A thread that a recorded run's code writes to holds that run's data, whatever its id."""
    return above.tracker.subjects if (above := caller()) else ()


def new_subjects(subjects: Iterable[str], known: Collection[str], redactor: Redactor) -> list[str]:
    """Those that a stream does not have yet."""
    new = [one for one in dict.fromkeys(subjects) if one not in known]
    if new and redactor.hides(new):
        raise InvalidValue(
            "The subject holds what redaction hides, so erasure could not find it. "
            "Use an id that is not secret."
        )
    return new


def _listed(subject: str | None) -> list[str]:
    return [] if subject is None else [check_name("subject", subject)]
