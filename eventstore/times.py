"""The lengths of time and the moments that callers give, checked."""

from datetime import datetime, timedelta

from . import clock
from .errors import InvalidValue
from .store import Transaction

Duration = float | timedelta
"""Seconds, or a timedelta."""
Moment = datetime | Duration
"""A time, or how long from now by the store's clock."""

LONGEST = timedelta(days=36_500)


async def now(source: Transaction) -> datetime:
    return clock.to_time(await source.now())


def duration(what: str, given: Duration, may_be_zero: bool = False) -> timedelta:
    seconds = given.total_seconds() if isinstance(given, timedelta) else given
    is_number = isinstance(seconds, int | float) and not isinstance(seconds, bool)
    if not (is_number and 0 <= seconds <= LONGEST.total_seconds() and (seconds or may_be_zero)):
        least = "0 or more" if may_be_zero else "more than 0"
        raise InvalidValue(
            f"{what} must be seconds or a timedelta, {least} and at most 100 years, not {given!r}."
        )
    return timedelta(seconds=seconds)


def moment(what: str, given: Moment, now: datetime) -> datetime:
    """A time that has passed is now, so that nothing jumps the queue."""
    if isinstance(given, datetime):
        given = timedelta(microseconds=max(0, clock.to_micros(given) - clock.to_micros(now)))
    return now + duration(what, given, may_be_zero=True)
