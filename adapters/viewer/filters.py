"""The filters that the lists of runs and of tasks share."""

from collections.abc import Mapping
from typing import Any

from eventstore.errors import InvalidValue

from ..notation import when

Query = Mapping[str, str]

PAGE = 50


def filters(query: Query) -> dict[str, Any]:
    pairs = [one.strip().partition("=") for one in query.get("label", "").split(",") if one.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise InvalidValue("Write labels as key=value, such as order=7, with commas between them.")
    return {
        "status": query.get("status"),
        "thread_id": query.get("thread"),
        "labels": {key.strip(): value.strip() for key, _, value in pairs},
        **{name: when(query[name]) for name in ("since", "until") if name in query},
        "after": query.get("after"),
        "limit": PAGE,
    }
