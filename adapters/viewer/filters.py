"""The filters that the lists of runs and of tasks share."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

from eventstore.errors import InvalidValue

from ..notation import json_value, when

Query = Mapping[str, str]

PAGE = 50

_QUOTED = r'\s*"(?:[^"\\]|\\.)*"\s*'
# A comma ends a value only if another `key=`, or nothing, follows it.
_LABEL = re.compile(rf"({_QUOTED}|[^=,]+)=({_QUOTED}|.*?)(?:,?$|,(?={_QUOTED}=|[^=,]+=))", re.S)
_HAS_CLOCK = re.compile(r":|\d[Tt]\d")


def filters(query: Query) -> dict[str, Any]:
    return {
        "status": query.get("status"),
        "thread_id": query.get("thread"),
        "labels": _labels(query.get("label", "").strip()),
        "since": when(query["since"]) if "since" in query else None,
        "until": _until(query["until"]) if "until" in query else None,
        "after": query.get("after"),
        "limit": PAGE,
    }


def number(query: Query, name: str) -> int | None:
    """The version or count that the request gives under this name, if it gives one."""
    text = query.get(name)
    if text is not None and not (text.isdecimal() and len(text) < 10):
        raise InvalidValue(f"{name} must be a whole number, not {text[:40]!r}.")
    return None if text is None else int(text)


def _labels(typed: str) -> dict[str, str]:
    labels: dict[str, str] = {}
    place = 0
    while place < len(typed):
        if not (found := _LABEL.match(typed, place)):
            raise InvalidValue(
                "Write labels as key=value, such as order=7, with commas between them."
            )
        key, value = map(_unquoted, found.groups())
        if labels.setdefault(key, value) != value:
            raise InvalidValue(f"The label {key!r} has only one value. Search for one at a time.")
        place = found.end()
    return labels


def _unquoted(text: str) -> str:
    return str(json_value(text)) if re.fullmatch(_QUOTED, text) else text.strip()


def _until(typed: str) -> datetime:
    """A day with no time of day counts whole, so From and To may name the same one."""
    moment = when(typed)
    if moment.time() == time() and not _HAS_CLOCK.search(typed):
        with suppress(OverflowError):
            return moment + timedelta(days=1)
    return moment
