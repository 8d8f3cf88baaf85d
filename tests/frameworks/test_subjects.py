"""Erasure finds a framework's state by its subject, with no recorded run."""

from datetime import UTC, datetime

import pytest

import eventstore as es

from .conftest import CANARY
from .test_langgraph_saver import CONFIG, graph, notes, saver


def all_data(journal):
    return str([record.data for record in journal.feed().records])


def user_of(config):
    return config["configurable"].get("user")


def say(one, text, thread_id, user=None):
    graph(one).invoke({"notes": [text]}, {"configurable": {"thread_id": thread_id, "user": user}})


def test_a_thread_goes_with_anyone_who_took_part(journal):
    one = saver(journal, subject=user_of)
    say(one, "Marguerite's", "own", "c-12")
    say(one, "Shared", "group", "c-13")
    say(one, "Marguerite's", "group", "c-12")
    say(one, "Bystander", "other", "c-13")
    say(one, "Anonymous", "nobody")
    say(saver(journal.scoped(tenant="acme"), subject="c-12"), "Namesake", "own")
    assert journal.rebuild().changed == 0
    assert journal.erase(subject="c-12").kinds["shelf"] == 2
    left = all_data(journal)
    assert "Bystander" in left and "Anonymous" in left
    assert not any(word in left for word in ("Marguerite", "Shared", "c-12"))
    assert "Namesake" in all_data(journal.scoped(tenant="acme"))
    assert journal.all_tenants().verify().ok


def test_the_subject_outlasts_pruning_and_follows_a_copy():
    journal = es.connect(":memory:")
    say(saver(journal, subject="c-12"), "Marguerite", "first")
    saver(journal).prune(["first"])
    between = datetime.now(UTC)
    saver(journal).copy_thread("first", "t")
    assert journal.erase(before=between).kinds == {"shelf": 1}
    journal.erase(subject="c-12")
    assert notes(journal) is None
    assert journal.verify().ok


def test_in_a_transaction(engine):
    journal = es.connect(engine)
    with engine.begin() as connection:
        say(saver(journal.within(connection), subject=user_of), "Marguerite", "t", "c-12")
    assert journal.erase(subject="c-12").kinds["shelf"] == 1


@pytest.mark.parametrize(("subject", "cause"), [(12, "must be a string"), (CANARY, "redaction")])
def test_a_bad_subject_is_refused_before_any_step(subject, cause):
    journal, ran = es.connect(":memory:"), []
    with pytest.raises(es.InvalidValue, match=cause):
        graph(saver(journal, subject=lambda _: subject), ran.append).invoke({"notes": []}, CONFIG)
    assert (ran, journal.feed().records) == ([], [])


@pytest.mark.anyio
async def test_a_session_of_the_agents_sdk_even_once_it_is_cleared():
    from eventstore.adapters.openai_agents import JournalSession

    journal = es.connect(":memory:")
    session = JournalSession("t", journal, subject="c-12")
    await session.add_items([{"role": "user", "content": "Marguerite"}])
    await session.clear_session()
    journal.erase(subject="c-12")
    assert "Marguerite" not in all_data(journal)


@pytest.mark.anyio
async def test_a_conversation_of_pydantic_ai_and_its_fork():
    from pydantic_ai import Conversation
    from pydantic_ai.messages import ModelRequest

    from eventstore.adapters.pydantic_ai import JournalConversationStore

    journal = es.connect(":memory:")
    store = JournalConversationStore(journal, subject=lambda record: record.scope)
    for id, scope in (("a", "c-12"), ("b", "c-13")):
        said = [ModelRequest.user_text_prompt("Hello")]
        await store.save(Conversation(conversation_id=id, messages=said), scope=scope)
    await store.fork("a", new_conversation_id="fork")
    journal.erase(subject="c-12")
    assert [record.conversation_id for record in await store.read_records()] == ["b"]
