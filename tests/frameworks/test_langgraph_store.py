"""Long-term memory."""

import base64
import io
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy.orm import Session

import eventstore as es

from .conftest import CANARY, edit, stored
from .test_langgraph_saver import CONFIG, State, saver

ANN = ("users", "ann")


def store(journal, **options):
    from eventstore.adapters.langgraph import JournalStore

    return JournalStore(journal, **options)


def keys(items):
    return [item.key for item in items]


def remembering(journal, node):
    from langgraph.graph import START, StateGraph

    builder = StateGraph(State).add_node("node", node).add_edge(START, "node")
    return builder.compile(checkpointer=saver(journal), store=store(journal))


_parts = st.sampled_from(["a", "ab", "%", "*", "é"])
_paths = st.lists(_parts, max_size=3).map(tuple)
_namespaces = st.lists(_parts, min_size=1, max_size=2).map(tuple)
_keys = st.sampled_from(["a", "", "$format", "password", "x.y\x00"])
_fields = st.none() | st.booleans() | st.sampled_from([1, "$text", CANARY, "long " * 900])
_nested = _fields | st.lists(_fields, max_size=2) | st.dictionaries(st.just("k"), _fields)
_numbers = st.sampled_from([-1, 2, 2.5, "10", "9"])
_values = st.fixed_dictionaries({"n": _numbers}, optional={"x": _nested, "$secret": _fields})
_orders = st.dictionaries(st.sampled_from(["$gt", "$gte", "$lt", "$lte", "$ne"]), _numbers)
_equalities = st.dictionaries(st.sampled_from(["$eq", "$ne"]), _nested)
_filters = st.fixed_dictionaries({}, optional={"n": _orders, "x": _nested | _equalities})
_conditions = st.lists(st.tuples(st.sampled_from(["prefix", "suffix"]), _paths), max_size=2)
_small = st.integers(0, 3)
_puts = st.tuples(st.just("PutOp"), _namespaces, _keys, _values | _values | st.none())
_reads = (
    st.tuples(st.just("GetOp"), _namespaces, _keys)
    | st.tuples(st.just("SearchOp"), _paths.map(lambda path: path[:1]) | _paths, _filters)
    | st.tuples(st.just("ListNamespacesOp"), _conditions, st.none() | _small, _small, _small)
)
_batches = st.lists(st.lists(_puts | _reads, min_size=1, max_size=6), min_size=4, max_size=10)


def compare_with_langgraphs(journal, batches):
    from langgraph.store import base
    from langgraph.store.memory import InMemoryStore

    def op_of(kind, *args):
        if kind == "ListNamespacesOp":
            args = tuple(base.MatchCondition(*one) for one in args[0]), *args[1:]
        return getattr(base, kind)(*args, *[100] * (kind == "SearchOp"))

    def plain(result):
        if isinstance(result, base.Item):
            return result.namespace, result.key, repr(result.value)
        is_search = result and isinstance(result[0], base.Item)
        return sorted(map(plain, result)) if is_search else result

    ours, theirs = store(journal), InMemoryStore()
    for batch in [[("PutOp", ("a",), "a", {"n": 1})], *batches]:
        ops = [op_of(*one) for one in batch]
        for op, result in zip(ops, ours.batch(ops), strict=True):
            # InMemoryStore alone lists a namespace that was only read, or has been emptied.
            live = InMemoryStore()
            for item in theirs.search((), limit=1000):
                live.put(item.namespace, item.key, item.value)
            if not isinstance(op, base.PutOp):
                assert plain(result) == plain(live.batch([op])[0])
        theirs.batch(ops)
    everything = ours.search((), limit=1000)
    assert plain(everything) == plain(theirs.search((), limit=1000))
    for filter in (None, {"n": {"$gt": 0}}):
        pages = [ours.search((), filter=filter, limit=2, offset=at) for at in range(0, 60, 2)]
        assert [item for page in pages for item in page] == ours.search((), filter=filter, limit=99)
    assert journal.verify().ok


@given(_batches)
def test_it_answers_as_langgraphs_own_store_does(batches):
    compare_with_langgraphs(es.connect(":memory:"), batches)


@pytest.mark.exhaustive
def test_it_does_so_on_each_database(journal):
    tenants = iter(range(10**6))

    @given(_batches)
    def compare(batches):
        compare_with_langgraphs(journal.scoped(tenant=f"t{next(tenants)}"), batches)

    compare()


def test_order_times_and_types(journal):
    one, value = store(journal), {"when": datetime.now(UTC), "price": Decimal("1.10"), "b": b"\xff"}
    for key in "abc":
        one.put(ANN, key, {})
    first = one.get(ANN, "a")
    one.put(ANN, "a", value)
    second = one.get(ANN, "a")
    assert second.value == value
    assert first.created_at == first.updated_at == second.created_at < second.updated_at
    assert keys(one.search(("users",))) == ["c", "b", "a"]
    assert keys(one.search(ANN, filter={"when": {"$lte": value["when"]}})) == ["a"]
    assert journal.rebuild().changed == 0


def test_history_says_who_changed_an_item_and_from_which_thread():
    from langgraph.config import get_store

    journal = es.connect(":memory:")
    graph = remembering(journal.scoped(actor="bot"), lambda _: get_store().put(ANN, "k", {"n": 1}))
    graph.invoke({"notes": []}, CONFIG)
    one = store(journal.scoped(actor="ann"))
    for _ in range(2):
        one.delete(ANN, "k")
    told = [(change.value, change.actor, change.thread_id) for change in one.history(ANN, "k")]
    assert told == [({"n": 1}, "bot", "t"), (None, "ann", None)]
    assert (one.get(ANN, "k"), one.list_namespaces(), one.history(ANN, "x")) == (None, [], [])


def test_credentials_are_masked_at_rest(url):
    file = base64.b64encode(f"The key is {CANARY}".encode()).decode()
    items = [
        (ANN, "note", {"text": CANARY, "password": "hunter2-a"}),
        (ANN, "api_key", {"value": "hunter2-b"}),
        (ANN, "file", {"data": file}),
        ((CANARY,), CANARY, {}),
    ]
    with es.connect(url) as journal:
        for item in items:
            store(journal).put(*item)
        assert not any(secret in stored(url) for secret in (CANARY, "hunter2", file))
    with es.connect(url) as journal:
        found = store(journal).search(())
        assert [(item.namespace, item.key, item.value) for item in found] == items[::-1]
        assert keys(store(journal).search((), filter={"text": CANARY})) == ["note"]
        assert store(journal).list_namespaces() == [(CANARY,), ANN]


def test_a_policy_masks_an_item_whole_or_refuses_to_drop_it(sqlite_url):
    with es.connect(sqlite_url, redaction=es.Redaction(prompts="mask")) as journal:
        store(journal).put(("Marguerite",), "Marguerite", {"name": "Marguerite"})
        assert store(journal).get(("Marguerite",), "Marguerite").value == {"name": "Marguerite"}
    assert "Marguerite" not in stored(sqlite_url)
    with es.connect(sqlite_url, redaction=es.Redaction(secrets="drop")) as journal:
        with pytest.raises(es.UsageError, match="would drop"):
            store(journal).put(ANN, "k", {"text": CANARY})
        assert store(journal).get(ANN, "k") is None


def test_an_edited_row_is_not_taken_for_an_item(tmp_path):
    with es.connect(tmp_path / "j.db") as journal:
        store(journal).put(ANN, "k", {"pay": "pay 1", "password": "hunter2"})
    edit(tmp_path / "j.db", "UPDATE eventstore_events SET sealed = NULL")
    with es.connect(tmp_path / "j.db") as journal, pytest.raises(es.IntegrityError):
        store(journal).get(ANN, "k")


def test_erasing_a_subject_takes_every_value_and_frees_the_keys(url):
    with es.connect(url) as journal:
        one = store(journal, subject=lambda namespace: namespace[1])
        other = store(journal.scoped(tenant="acme"), subject="marguerite")
        hers = ("users", "marguerite")
        for key in ("kept", "kept", "deleted"):
            one.put(hers, key, {"street": "High St"})
        one.delete(hers, "deleted")
        one.put(ANN, "k", {})
        assert other.search(()) == []
        assert journal.erase(subject="marguerite").kinds == {"memory-item": 2}
        assert "marguerite" not in stored(url) and "High St" not in stored(url)
        assert (one.list_namespaces(), one.history(hers, "kept")) == ([ANN], [])
        for returning in (one, other):
            returning.put(hers, "kept", {"street": "Low St"})
        journal.erase(tenant="acme")
        assert (other.search(()), keys(one.search(hers))) == ([], ["kept"])
        assert journal.all_tenants().verify().ok
        assert journal.all_tenants().rebuild().changed == 0


def test_erasing_by_age_takes_only_what_was_deleted_by_then():
    one = store(journal := es.connect(":memory:"))
    for key in ("live", "early", "late"):
        one.put(ANN, key, {"n": 1})
    one.delete(ANN, "early")
    between = datetime.now(UTC)
    one.delete(ANN, "late")
    journal.erase(before=between)
    assert [len(one.history(ANN, key)) for key in ("live", "early", "late")] == [1, 0, 2]


def test_a_bundle_carries_the_items():
    one, other = es.connect(":memory:"), es.connect(":memory:")
    store(one).put(ANN, "k", {"password": "hunter2"})
    one.export(bundle := io.BytesIO())
    other.import_(io.BytesIO(bundle.getvalue()))
    assert store(other).search(ANN) == store(one).search(ANN) != []


def test_items_commit_and_roll_back_with_the_application(engine):
    from langgraph.config import get_store

    journal = es.connect(engine)
    for ending in ("rollback", "commit"):
        with Session(engine) as session:
            graph = remembering(journal.within(session), lambda _: get_store().put(ANN, "k", {}))
            graph.invoke({"notes": []}, CONFIG)
            assert keys(graph.store.search(ANN)) == ["k"]
            getattr(session, ending)()
        assert len(store(journal).history(ANN, "k")) == (ending == "commit")


@pytest.mark.anyio
async def test_async_and_sync_nodes_on_an_async_journal(url):
    from langgraph.config import get_store

    async def node(state):
        await get_store().aput(ANN, "async", {})

    async with await es.aconnect(url) as journal:
        for one in (node, lambda _: get_store().put(ANN, "sync", {})):
            await remembering(journal, one).ainvoke({"notes": []}, CONFIG)
        assert keys(await store(journal).asearch(ANN)) == ["sync", "async"]
        assert [one.thread_id for one in await store(journal).ahistory(ANN, "async")] == ["t"]


def test_writers_of_one_key_lose_nothing(journal):
    one = store(journal)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: one.put(ANN, "k", {"n": n}), range(24)))
    assert sorted(change.value["n"] for change in one.history(ANN, "k")) == list(range(24))


def test_work_does_not_grow_with_history_or_with_other_items(tmp_path):
    from langgraph.store.base import PutOp

    def steps():
        count = []
        connection.set_progress_handler(lambda: count.append(1), 10)
        one.put(ANN, "k", {"password": "hunter2"})
        assert one.get(ANN, "k") and one.search(ANN) and one.search((), limit=1)
        assert one.list_namespaces(prefix=ANN) == [ANN]
        connection.set_progress_handler(None, 0)
        return len(count)

    es.migrate(tmp_path / "j.db")
    with closing(sqlite3.connect(tmp_path / "j.db")) as connection:
        one = store(es.connect(connection))
        _, before = steps(), steps()
        for number in range(100):
            one.batch([PutOp(ANN, "k", {}), PutOp(("users", "bob"), str(number), {})])
        assert steps() < before * 1.2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda one: one.search(ANN, query="teapots"), "no vector search"),
        (lambda one: one.put(ANN, "k", {}, index=["text"]), "no vector search"),
        (lambda one: one.put(ANN, "k", {}, ttl=5), "TTL is not supported"),
        (lambda one: one.put(ANN, "k", "text"), "is a dict, not a str"),
        (lambda one: one.put(ANN, "k", {"x": object()}), "cannot be stored.*object"),
        (lambda one: one.put(("a",) * 33, "k", {}), "33 parts; the limit is 32"),
        (lambda one: one.put(("a.b",), "k", {}), "periods"),
        (lambda one: one.search(ANN, filter={"n": {"$in": [1]}}), r"no operator '\$in'"),
        (lambda one: one.search(ANN, limit=-1), "limit must be"),
    ],
)
def test_what_it_does_not_do_is_refused(call, cause):
    journal = es.connect(":memory:")
    with pytest.raises((es.Error, ValueError, NotImplementedError), match=cause):
        call(store(journal))
    assert journal.feed().records == []
