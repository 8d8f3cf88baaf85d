import copy
import dataclasses
import datetime
import math
import operator
import uuid
from decimal import Decimal
from typing import Annotated, TypedDict

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eventstore as es
from eventstore import limits
from eventstore.shelves import SHELF

from .conftest import CANARY, edit, stored

CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict):
    notes: Annotated[list, operator.add]


@dataclasses.dataclass
class Login:
    user: str
    password: str


def saver(journal, **options):
    from eventstore.adapters.langgraph import JournalSaver

    return JournalSaver(journal, **options)


def graph(checkpointer, *nodes, state=State):
    from langgraph.graph import START, StateGraph

    nodes = nodes or [lambda state: {"notes": [f"note {len(state['notes'])}"]}]
    steps = [(f"step{number}", node) for number, node in enumerate(nodes)]
    builder = StateGraph(state).add_sequence(steps).add_edge(START, "step0")
    return builder.compile(checkpointer=checkpointer)


def notes(journal, config=CONFIG):
    return graph(saver(journal)).get_state(config).values.get("notes")


def put(one, values, config=CONFIG):
    from langgraph.checkpoint.base import empty_checkpoint

    return one.put(config, empty_checkpoint() | {"channel_values": values}, {}, {})


@pytest.mark.anyio
async def test_all_81_conformance_cases_pass(journal):
    from langgraph.checkpoint.conformance import checkpointer_test, validate

    @checkpointer_test(name="JournalSaver")
    async def factory():
        yield saver(journal.scoped(tenant=uuid.uuid4().hex))

    results = (await validate(factory)).results.values()
    assert [failure for result in results for failure in result.failures] == []
    assert sum(result.tests_passed for result in results) == 81
    assert journal.all_tenants().verify().ok


@pytest.mark.anyio
async def test_sync_and_async_graphs_share_an_async_journal(url):
    async with await es.aconnect(url) as journal:
        counting = graph(saver(journal))
        await counting.ainvoke({"notes": []}, CONFIG)
        state = await anyio.to_thread.run_sync(counting.invoke, {"notes": []}, CONFIG)
        assert state["notes"] == ["note 0", "note 1"]


def test_a_growing_message_list_is_stored_once():
    from langgraph.graph import END, START, MessagesState, StateGraph

    def size(turns):
        builder = StateGraph(MessagesState).add_edge(START, "say")
        builder.add_node("say", lambda _: {"messages": [("ai", f"{uuid.uuid4()} " * 28)]})
        builder.add_conditional_edges("say", lambda s: "say" if len(s["messages"]) < turns else END)
        journal = es.connect(":memory:")
        builder.compile(checkpointer=saver(journal)).invoke({"messages": []}, CONFIG)
        return sum(len(record.data) for record in journal.read("@shelf/langgraph/t"))

    small, large = size(50), size(100)
    assert large < 2.1 * small
    assert large < 100 * 2 * 1024 + 30_000  # Two copies of each message would be more.


def test_each_checkpoint_has_its_messages_as_they_were_then():
    from langchain_core.messages import AIMessage

    one, messages = saver(es.connect(":memory:")), [AIMessage("a"), AIMessage("b", extra=1)]
    changes = [
        lambda: messages.append(AIMessage("c")),
        lambda: setattr(messages[0], "content", "edited in place"),
        lambda: messages[1].additional_kwargs.update(seen=True),
        lambda: setattr(messages[1], "extra", 2),
        lambda: messages.pop(0),
        lambda: messages.append("no message"),
        lambda: messages.clear(),
    ]
    config, expected = put(one, {"messages": messages}), []
    for change in changes:
        change()
        config = put(one, {"messages": messages}, config)
        expected.append((config, copy.deepcopy(messages)))
    for config, then in expected:
        assert one.get(config)["channel_values"]["messages"] == then


_marked = st.sampled_from(["$", "$text a", "$bytes a", "$object", "$format", "$secret", "value"])
_keys = (
    st.text() | _marked | st.integers(-(2**63), 2**64 - 1) | st.binary() | st.just(uuid.UUID(int=7))
)
_leaves = _keys | st.none() | st.booleans() | st.floats() | st.datetimes() | st.just(CANARY)
_values = st.recursive(
    _leaves,
    lambda inner: st.lists(inner) | st.dictionaries(_keys | st.tuples(_keys, _keys), inner),
    max_leaves=12,
)


@given(st.lists(_values, min_size=1, max_size=4))
def test_any_value_reads_back_as_langgraphs_own_serializer_gives_it(values):
    one, config = saver(es.connect(":memory:")), CONFIG
    for value in values:
        config = put(one, {"password": value, "all": values}, config)
        expected = one.serde.loads_typed(one.serde.dumps_typed({"password": value, "all": values}))
        assert repr(one.get(config)["channel_values"]) == repr(expected)


def test_no_credential_in_a_binary_value_is_stored_in_clear(sqlite_url):
    from langchain_core.messages import ToolMessage
    from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
    from pydantic import SecretStr

    values = {
        "message": ToolMessage(CANARY, tool_call_id="1", artifact={"password": "hunter2-a"}),
        "login": Login("ann", "hunter2-b"),
        "password": "hunter2-c",
        "api_key": b"hunter2-d",
        "wrapped": {1: SecretStr("hunter2-e"), "secret": b"hunter2-f", (CANARY, 2): {CANARY}},
        "file": b"\xff\x00" + CANARY.encode(),
        "pickled": {"password": "hunter2-g", "odd": 1j},
        "exact": [Decimal("1.10"), datetime.timedelta(1), math.inf, "a\x00b", bytearray(b"x")],
    }
    serde = JsonPlusSerializer(pickle_fallback=True, allowed_msgpack_modules=True)
    config = {"configurable": {"thread_id": "t", "api_key": "hunter2-h"}}
    with es.connect(sqlite_url) as journal:
        one = saver(journal, serde=serde)
        one.put_writes(put(one, values, config), [("secret", "hunter2-i")], "task")
        assert "hunter2" not in stored(sqlite_url)
        assert CANARY not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        found = saver(journal, serde=serde).get_tuple(CONFIG)
    assert found.checkpoint["channel_values"] == values
    assert found.metadata["api_key"] == "hunter2-h"
    assert found.pending_writes == [("task", "secret", "hunter2-i")]
    other_key = es.connect(sqlite_url, key="another key, which has sealed nothing here")
    with other_key, pytest.raises(es.MissingKey):
        saver(other_key).get_tuple(CONFIG)


def test_an_edited_row_is_not_taken_for_a_checkpoint(tmp_path):
    with es.connect(tmp_path / "j.db") as journal:
        graph(saver(journal)).invoke({"notes": ["pay 1"]}, CONFIG)
    edit(tmp_path / "j.db", "UPDATE eventstore_events SET data = replace(data, 'pay 1', 'pay 9')")
    with es.connect(tmp_path / "j.db") as journal, pytest.raises(es.IntegrityError):
        notes(journal)


def test_interrupts_subgraphs_and_forks(journal):
    from langgraph.types import Command, interrupt

    inner = graph(None, lambda _: {"notes": [interrupt("May I?")]})
    outer = graph(saver(journal), lambda _: {"notes": inner.invoke({"notes": []})["notes"]})
    assert outer.invoke({"notes": ["a"]}, CONFIG)["__interrupt__"][0].value == "May I?"
    assert outer.invoke(Command(resume="yes"), CONFIG)["notes"] == ["a", "yes"]
    last, before, _ = outer.get_state_history(CONFIG)
    fork = outer.update_state(before.config, {"notes": ["no"]}, as_node="step0")
    assert (notes(journal, fork), notes(journal, last.config)) == (["a", "no"], ["a", "yes"])


def test_two_processes_take_turns_on_a_thread(url):
    with es.connect(url) as one, es.connect(url) as other:
        for journal in (one, other, one):
            graph(saver(journal)).invoke({"notes": []}, CONFIG)
        saver(other).prune(["t"])
        assert notes(one) == ["note 0", "note 1", "note 2"]
        other.erase(thread_id="t")
        assert notes(one) is None


def test_deleting_drops_the_content_and_frees_the_id(journal):
    counting = graph(saver(journal))
    counting.invoke({"notes": ["private"]}, CONFIG)
    counting.checkpointer.delete_thread("t")
    assert "private" not in str([record.data for record in journal.feed().records])
    assert counting.invoke({"notes": []}, CONFIG)["notes"] == ["note 0"]
    assert journal.verify().ok
    assert journal.rebuild().changed == 0
    journal.erase(thread_id="t")
    counting.checkpointer.delete_thread("t")
    assert journal.verify().ok


def test_pruning_keeps_what_a_delta_channel_is_made_of():
    from langgraph.channels import DeltaChannel

    channel = DeltaChannel(lambda old, writes: sum(writes, old), snapshot_frequency=5)
    state = TypedDict("state", {"notes": Annotated[list, channel]})  # noqa: UP013
    one = saver(es.connect(":memory:"))
    counting = graph(one, state=state)
    for _ in range(4):
        counting.invoke({"notes": ["go"]}, CONFIG)
    expected, before = counting.get_state(CONFIG).values, len(list(one.list(CONFIG)))
    one.prune(["t"])
    one.copy_thread("t", "copy")
    assert len(expected["notes"]) == 8
    assert 1 < len(list(one.list(CONFIG))) < before
    assert counting.get_state({"configurable": {"thread_id": "copy"}}).values == expected


@pytest.mark.exhaustive
def test_a_thread_of_large_values_can_be_copied():
    one, config = saver(es.connect(":memory:")), CONFIG
    for number in range(20):
        config = put(one, {"page": f"{number} " + "word " * (limits.EVENT_BYTES // 90)}, config)
    one.copy_thread("t", "copy")
    assert len(list(one.list({"configurable": {"thread_id": "copy"}}))) == 20


def test_a_secret_with_accents_is_found_in_bytes(sqlite_url):
    file = b"\xff" + "größte-hunter2".encode() + b"\xe9" + CANARY.encode()
    with es.connect(sqlite_url) as journal:
        journal.add_secret("größte-hunter2")
        put(saver(journal), {"file": file})
    assert "hunter2" not in stored(sqlite_url)
    assert CANARY not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        assert saver(journal).get(CONFIG)["channel_values"] == {"file": file}


def test_a_copy_names_the_threads_that_it_is_from_until_it_is_deleted():
    journal = es.connect(":memory:")
    one, shelves = saver(journal), journal.entities(SHELF)
    graph(one).invoke({"notes": []}, CONFIG)
    one.copy_thread("t", "second")
    one.copy_thread("second", "third")
    one.prune(["third"])
    one.delete_thread("second")
    assert shelves.get("langgraph/second").state.sources == ()
    assert shelves.get("langgraph/third").state.sources == ("second", "t")
    assert journal.verify().ok


def test_erasing_a_thread_reaches_its_copies(journal):
    one = saver(journal)
    graph(one).invoke({"notes": ["Marguerite"]}, CONFIG)
    graph(one).invoke({"notes": ["Bystander"]}, {"configurable": {"thread_id": "other"}})
    one.copy_thread("t", "second")
    one.copy_thread("second", "third")
    one.delete_thread("second")
    journal.erase(thread_id="t")
    left = str([record.data for record in journal.feed().records])
    assert "Marguerite" not in left
    assert "Bystander" in left
    assert journal.verify().ok


@pytest.mark.parametrize("name", ["password", "--password"])
def test_a_credential_that_follows_its_name_in_a_list_is_masked(sqlite_url, name):
    with es.connect(sqlite_url) as journal:
        graph(saver(journal), lambda state: {}).invoke({"notes": [name, "hunter2xyz"]}, CONFIG)
        assert notes(journal) == [name, "hunter2xyz"]
    assert "hunter2xyz" not in stored(sqlite_url)


def test_a_path_is_no_journal():
    with pytest.raises(es.UsageError, match="Expected a journal"):
        saver("x.db")


@pytest.mark.parametrize("id", [0, 1, uuid.UUID(int=0)])
def test_a_thread_id_need_not_be_a_string(id):
    from eventstore.adapters.langgraph import JournalCallbacks

    journal, config = es.connect(":memory:"), {"configurable": {"thread_id": id}}
    counting = graph(saver(journal)).with_config(callbacks=[JournalCallbacks(journal)])
    counting.invoke({"notes": []}, config)
    assert anyio.run(counting.ainvoke, {"notes": []}, config)["notes"] == ["note 0", "note 1"]
    assert len(journal.runs.list(thread_id=str(id))) == 2
