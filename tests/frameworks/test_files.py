"""Credentials in files that a framework holds as base64."""

import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eventstore as es
from eventstore.adapters.frameworks import files

from .conftest import CANARY, stored

ENV = f"DEBUG=1\nOPENAI_API_KEY={CANARY}\nPORT=8000\n".encode()
FILE = base64.b64encode(ENV).decode()
TELLTALE = FILE[36:56]
SPELLINGS = {
    "bare": FILE,
    "data URL": f"data:text/plain;base64,{FILE}",
    "binary": base64.b64encode(b"\xff\x00\x9c" * 5 + ENV + b"\x00\xfe").decode(),
    "in lines": base64.encodebytes(b" " * 15 + ENV).decode(),
    "in JSON in lines": json.dumps({"file": "\n" + base64.encodebytes(b" " * 15 + ENV).decode()}),
    "in prose": f"The file is\n{FILE.rstrip('=')}\nand that is all.",
}
spellings = pytest.mark.parametrize("file", SPELLINGS.values(), ids=SPELLINGS)


@spellings
def test_a_file_in_a_langchain_message(sqlite_url, file):
    from langchain_core.messages import HumanMessage
    from langchain_core.runnables import RunnableLambda
    from langchain_core.tools import tool
    from langgraph.graph import START, MessagesState, StateGraph

    from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver

    @tool
    def echo(data: str) -> str:
        """Give it back."""
        return data

    content = [{"type": "file", "base64": file, "mime_type": "text/plain"}]
    config = {"configurable": {"thread_id": "t"}}
    builder = StateGraph(MessagesState).add_node("read", lambda _: {}).add_edge(START, "read")
    with es.connect(sqlite_url) as journal:
        builder.compile(JournalSaver(journal)).invoke({"messages": [HumanMessage(content)]}, config)
        echoing = RunnableLambda(lambda data: echo.invoke({"data": data}))
        assert echoing.invoke(file, {"callbacks": [JournalCallbacks(journal)]}) == file
        assert files.LEFT_OUT in journal.runs.list()[0].output
    assert TELLTALE in file
    assert TELLTALE not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        [message] = builder.compile(JournalSaver(journal)).get_state(config).values["messages"]
    assert message.content == content


@spellings
@pytest.mark.anyio
async def test_a_file_in_an_item_of_the_agents_sdk(sqlite_url, file):
    import agents.testing

    from eventstore.adapters.openai_agents import JournalRunner, JournalSession

    asked = {"role": "user", "content": [{"type": "input_file", "file_data": file}]}
    model = agents.testing.ScriptedModel([[agents.testing.assistant_message(file)]])
    with es.connect(sqlite_url) as journal:
        session = JournalSession("s", journal)
        await JournalRunner(journal).run(agents.Agent("a", model=model), [asked], session=session)
    assert TELLTALE not in stored(sqlite_url)
    with es.connect(sqlite_url) as journal:
        assert (await JournalSession("s", journal).get_items())[0] == asked


def test_what_has_nothing_to_hide_stays_as_it_is():
    redactor = es.connect(":memory:").core.redactor
    item = {"image": base64.b64encode(random.Random(1).randbytes(500_000)).decode()}
    assert files.sealed(item, redactor) == files.left_out(item, redactor) == item


def test_a_token_whose_part_looks_like_a_file_is_left_whole_for_redaction():
    claims = base64.b64encode(json.dumps({"key": CANARY}).encode()).decode().rstrip("=")
    token = f"eyJhbGciOiJIUzI1NiJ9.{claims}.c2lnbmF0dXJlLXNpZ25hdHVyZQ"
    redactor = es.connect(":memory:").core.redactor
    assert files.left_out(f"Use {token} now.", redactor) == f"Use {token} now."


_texts = st.text() | st.sampled_from([FILE, "$secret", "x\ud83d"])


@given(
    st.recursive(
        _texts, lambda inner: st.lists(inner) | st.dictionaries(_texts, inner), max_leaves=6
    )
)
def test_any_item_comes_back_the_same(item):
    assert files.unsealed([files.sealed(item, es.connect(":memory:").core.redactor)]) == [item]


def test_the_quick_search_for_files_finds_what_the_pattern_does():
    chance = random.Random(1)
    pieces = ["QUJD" * 4, "QUJD" * 2, "A" * 15, "n", "t", "\\", "\\n", "\n", "\r\n", "=", " ", "é"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        spans = [one.span() for one in files._FILE.finditer(text)]
        assert [one.span() for one in files._files(text)] == spans, text
