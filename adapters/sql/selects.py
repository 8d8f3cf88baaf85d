"""The SELECT for each shape of query. `given` has the names that `compiling.flatten` made."""

from collections.abc import Collection
from itertools import count, starmap, takewhile
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from eventstore.migrations.tables import CHOSEN_ID, Tables

Column = sa.ColumnElement[Any]

# A listing is served by the index of the first of these filters that it has.
_HEAD_FILTERS = {
    "parent_id": "parent_id",
    "root_id": "root_id",
    "thread_id": "thread_id",
    "statuses": "status",
    "names": "name",
}
_LABELS_COUNTED = sa.literal_column("250", sa.Integer)


def rows(tables: Tables, dialect: str, given: Collection[str]) -> sa.Select[Any]:
    e = tables.events.c
    by_stream = "stream" in given
    conditions: dict[str, Column] = {
        "tenant": e.tenant == _value("tenant"),
        "stream": e.stream == _value("stream"),
        "after_version": e.version > _value("after_version"),
        "upto_version": e.version <= _value("upto_version"),
        "after": e.position > _value("after"),
        "upto": e.position <= _value("upto"),
        "seen": e.position > sa.func.coalesce(_seen(e.stream, dialect), sa.literal_column("0")),
        "ids": _among(e.id, "ids", given),
        "chosen_ids": sa.text(CHOSEN_ID),  # type: ignore[dict-item]
        "types": _among(e.type, "types", given),
        "run_id": e.run_id == _value("run_id"),
        "root_id": e.root_id == _value("root_id"),
        "thread_id": _unless("root_id" in given, e.thread_id == _value("thread_id")),
        "since": e.micros >= _value("since"),
        "until": e.micros < _value("until"),
    }
    if not {"stream", "root_id", "thread_id"} & {*given}:
        # Else the planner may fetch all of a tenant's events and sort them.
        conditions["tenant"] = _afterwards(conditions["tenant"])
    order: Column = e.version if by_stream and "tenant" in given else e.position
    if "ids" in given:
        order = e.position + sa.literal_column("0")  # The ids' index beats any order's.
    query = sa.select(*e).where(*[test for name, test in conditions.items() if name in given])
    return _limited(query.order_by(order), given)


def heads(tables: Tables, given: Collection[str], one_status: str = "") -> sa.Select[Any]:
    h = tables.heads.c
    query = sa.select(*h)
    order: list[Column] = [h.created, h.tenant, h.stream]
    usable = ["streams", "due_by", "keys_0"]
    usable += _HEAD_FILTERS if "tenant" in given else ["statuses"]  # The others begin with it.
    indexed = next((name for name in usable if name in given), None)

    pairs = [
        (_value(f"keys_{n}"), _value(f"values_{n}")) for n in range(len(_items("keys", given)))
    ]
    if indexed == "keys_0":
        key, value = pairs.pop() if len(pairs) == 1 else _rarest(tables, pairs, given)
        label = tables.labels.alias("label").c
        query = query.where(label.tenant == h.tenant, label.stream == h.stream)
        query = query.where(label.key == key, label.value == value)
        order = [label.created, label.tenant, label.stream]
    for key, value in pairs:
        other = tables.labels.alias().c
        its_value = sa.select(other.value).where(
            other.tenant == h.tenant, other.stream == h.stream, other.key == key
        )
        query = query.where(_afterwards(its_value.scalar_subquery() == value))

    created, tenant, stream = order
    conditions: dict[str, Column] = {
        "tenant": _unless(indexed == "due_by", tenant == _value("tenant")),
        "streams": _among(h.stream, "streams", given),
        "kind": _unless(indexed in ("streams", "keys_0"), h.kind == _value("kind")),
        "since": created >= _value("since"),
        "until": created < _value("until"),
        "due_by": h.due <= _value("due_by"),
        "before": (created <= _value("before_0"))
        & (sa.tuple_(*order) < sa.tuple_(*[_value(f"before_{index}") for index in range(3)])),
    }
    for name, column in _HEAD_FILTERS.items():
        is_list = name != column
        test = _among(h[column], name, given) if is_list else h[column] == _value(name)
        conditions[name] = _unless(name != indexed, test)
    if one_status:
        earlier = takewhile(one_status.__ne__, _items("statuses", given))  # It may be named twice.
        conditions["statuses"] = sa.and_(
            h.status == _value(one_status), *[h.status != _value(name) for name in earlier]
        )
    if indexed == "due_by":
        # If the planner expects few matches, it sorts the whole backlog for each claim.
        for name in ("tenant", *_HEAD_FILTERS):
            hit = sa.case((conditions[name], sa.literal_column("1")), else_=sa.literal_column("0"))
            conditions[name] = hit != sa.literal_column("0")
        if "queues" in given:
            return _queues(tables, query, conditions, given)
    query = query.where(*[test for name, test in conditions.items() if name in given])

    if indexed == "streams":
        query = query.order_by(h.tenant, h.stream)
    elif indexed == "due_by":
        query = query.order_by(h.due)
    elif "tenant" in given:
        query = query.order_by(created.desc(), stream.desc())
    else:
        query = query.order_by(created.desc(), tenant.desc(), stream.desc())
    query = _limited(query, given)

    if "lock" in given:
        return query.with_for_update(of=tables.heads, skip_locked="skip_locked" in given)
    if indexed == "statuses" and "statuses_1" in given and not one_status:
        return _merged(tables, given)
    return query


def _merged(tables: Tables, given: Collection[str]) -> sa.Select[Any]:
    """A page for each status, merged: an index gives newest first for only one at a time."""
    pages = sa.union_all(
        *[
            sa.select(heads(tables, given, status).subquery())
            for status in _items("statuses", given)
        ]
    ).subquery()
    order = [pages.c[name].desc() for name in ("created", "tenant", "stream")]
    return _limited(sa.select(pages).order_by(*order), given)


def _queues(
    tables: Tables, query: sa.Select[Any], conditions: dict[str, Column], given: Collection[str]
) -> sa.Select[Any]:
    """The longest due of each name, merged, so that none waits behind another's backlog."""
    h, names = tables.heads.c, _items("names", given)
    others = [test for name, test in conditions.items() if name in given and name != "names"]
    query = _limited(query.where(*others).order_by(h.due), given)
    if "lock" in given:
        query = query.with_for_update(of=tables.heads, skip_locked="skip_locked" in given)
    queues = [query.where(h.name == _value(name)) for name in names]
    if len(queues) == 1:
        return queues[0]
    merged = sa.union_all(*[sa.select(one.subquery()) for one in queues]).subquery()
    return _limited(sa.select(merged).order_by(merged.c.due), given)


def _rarest(
    tables: Tables, pairs: list[tuple[Column, Column]], given: Collection[str]
) -> tuple[Column, Column]:
    """The label that the fewest heads have, as far as a short look at each can tell."""

    def counted(key: Column, value: Column) -> sa.SelectBase:
        label = tables.labels.alias().c
        some = sa.select(label.key).where(label.key == key, label.value == value)
        if "tenant" in given:
            some = some.where(label.tenant == _value("tenant"))
        some = some.order_by(label.tenant, label.created).limit(_LABELS_COUNTED)
        return sa.select(
            sa.cast(key, sa.Text).label("key"),
            sa.cast(value, sa.Text).label("value"),
            sa.func.count().label("heads"),
        ).select_from(some.subquery())

    counts = sa.union_all(*starmap(counted, pairs)).subquery().c
    fewest = sa.select(counts.key, counts.value).order_by(counts.heads, counts.key)
    rarest = fewest.limit(sa.literal_column("1")).cte().c
    return sa.select(rarest.key).scalar_subquery(), sa.select(rarest.value).scalar_subquery()


def _value(name: str) -> Column:
    return sa.bindparam(name)


def _items(name: str, given: Collection[str]) -> list[str]:
    return list(takewhile(given.__contains__, (f"{name}_{index}" for index in count())))


def _among(column: Column, name: str, given: Collection[str]) -> Column:
    items = _items(name, given)
    return column.in_([_value(item) for item in items]) if items else sa.false()


def _unless(hidden: bool, test: Column) -> Column:
    return _afterwards(test) if hidden else test


def _afterwards(test: Column) -> Column:
    """The same test, in a form that uses no index and that Postgres expects most rows to pass.

    If it expected few to, it would read and sort them all rather than stop at the page's end.
    """
    return sa.case((test, sa.literal_column("1"))).is_not(None)


def _seen(stream: Column, dialect: str) -> Column:
    if dialect == "postgresql":
        seen = sa.select(sa.cast(sa.cast(_value("seen"), sa.Text), JSONB)).scalar_subquery()
        return sa.cast(seen.op("->>")(stream), sa.BigInteger)
    pairs = sa.func.json_each(_value("seen")).table_valued("key", "value")
    return sa.select(pairs.c.value).where(pairs.c.key == stream).scalar_subquery()


def _limited(query: sa.Select[Any], given: Collection[str]) -> sa.Select[Any]:
    return query.limit(_value("limit")) if "limit" in given else query
