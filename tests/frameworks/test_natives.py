"""What a replay is given back, and the lists that repeat one another."""

import dataclasses
import datetime
import enum
import json
import random
from decimal import Decimal

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import PydanticCustomError

from eventstore.adapters.frameworks import natives
from eventstore.runs import events as e
from eventstore.runs import spans


@dataclasses.dataclass(frozen=True)
class Line:
    item: object
    count: int = 1


class Order(pydantic.BaseModel):
    line: object = None
    hash: str = pydantic.Field("", exclude=True)


_leaves = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(), st.binary(),
    st.dates(), st.uuids(), st.just("$"), st.just(Decimal("1.50")),
)  # fmt: skip


def again(value):
    return natives.unpack(json.loads(json.dumps(natives.pack(value))))


@given(
    st.recursive(
        _leaves,
        lambda inner: (
            st.lists(inner)
            | st.tuples(inner)
            | st.dictionaries(_leaves, inner)
            | st.builds(Line, inner)
            | st.builds(Order, line=inner, hash=st.just(""))
        ),
        max_leaves=8,
    )
)
def test_a_value_comes_back_equal_and_of_its_type(value):
    assert (again(value), repr(again(value))) == (value, repr(value))


def test_what_cannot_be_made_again_prints_the_same_and_hidden_fields_are_not_stored():
    class Local(pydantic.BaseModel):
        total: int

    for value in (Local(total=3), object(), KeyError("k"), OSError(2, "No file", "a.txt")):
        assert str(again(value)) == str(value)
    assert type(again(KeyError("k"))) is KeyError
    assert "hunter2" not in str(
        natives.pack([Order(hash="hunter2"), pydantic.SecretStr("hunter2")])
    )


def test_lists_are_restored_from_their_spans_however_they_were_edited():
    chance, index, lists, items = random.Random(1), spans.Index(), spans.Lists(), []
    for number in range(300):
        items = items[chance.randrange(3) :] + [
            chance.randrange(20) for _ in range(chance.randrange(5))
        ]
        if items and chance.random() < 0.3:
            items[chance.randrange(len(items))] = -number
        address, keys = (f"r{number // 7}", f"m{number}"), spans.keys_of(items)
        new, found = index.spans(keys, address[0], chance.randint(0, len(items)))
        lists.add(
            address[0], e.ValuesKept(address[1], {"": [items[at] for at in new]}, tuple(found))
        )
        index.add(address, keys)
        assert lists[address] == items


def test_a_value_that_pydantic_or_print_cannot_take_is_still_packed():
    class Stamp(datetime.datetime):
        pass

    class Unprintable:
        __repr__ = None

    odd = enum.Enum("Odd", {"A": object()})
    values = [Stamp(2020, 1, 1), odd.A, Unprintable()]
    stamp, member, other = natives.unpack(natives.pack(values))
    assert (stamp, str(member), str(other)) == (Stamp(2020, 1, 1), "Odd.A", "<Unprintable>")


class Payment(pydantic.BaseModel):
    cents: int = pydantic.Field(gt=0)
    code: str = ""

    @pydantic.field_validator("code")
    @classmethod
    def known(cls, code):
        raise ValueError("No such code.") if code else PydanticCustomError("empty", "It is empty.")


class Discreet(Payment, hide_input_in_errors=True):
    pass


@pytest.mark.parametrize(
    "fail",
    [
        lambda: Payment(cents="many", code="x"),
        lambda: Payment(cents=-1, code=""),
        lambda: Payment(),
        lambda: Discreet(cents="unseen"),
        b"\xff".decode,
    ],
)
def test_errors_that_keep_their_state_in_c_come_back_as_they_were(fail):
    with pytest.raises(ValueError) as raised:
        fail()
    stored = json.dumps(natives.pack(raised.value))
    again = natives.unpack(json.loads(stored))
    assert (type(again), str(again)) == (raised.type, str(raised.value))
    assert "unseen" not in stored
