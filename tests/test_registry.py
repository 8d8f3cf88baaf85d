"""The registry, and `eventstore doctor`."""

import json
import os
import re
import socket
import sys

import psycopg
import pytest

import eventstore as es
from eventstore.adapters import health
from eventstore.harness.agents.supervising import subagent_tools
from eventstore.harness.graphs.graph import Graph
from eventstore.harness.registry.registry import Registry
from eventstore.harness.testing import ScriptedModel
from eventstore.harness.workers.worker import Worker

from . import wire
from .cli import cli, folder  # noqa: F401
from .harness.helpers import counted, scripted
from .samples import lookup

pytestmark = pytest.mark.usefixtures("folder")

SECRET = "sk-ant-api03-" + "a1B2" * 24


class Note(es.Event, tag="test.registry_note"):
    text: str


@pytest.fixture
def app(tmp_path, monkeypatch):
    """A module that the test fills, on a database that is in order."""
    module = type(sys)("app")
    monkeypatch.setitem(sys.modules, "app", module)
    es.migrate("eventstore.db")
    return module


def uses(registry):
    return {one.id: list(one.uses) for one in registry.snapshot().components}


def problems(*parts, **named):
    return [(one.kind, one.id) for one in Registry(*parts, **named).snapshot().problems]


def doctor(*arguments):
    result = cli("doctor", "--json", *arguments)
    report = json.loads(result.out)
    assert result.code == (0 if report["ok"] else 1)
    return {one["name"]: (one["status"], one["message"]) for one in report["checks"]}


def test_a_snapshot_has_all_that_a_worker_uses():
    model = ScriptedModel([])
    clerk = es.Agent("clerk", model=model, tools=[lookup], middleware=[es.Middleware()])
    boss = es.Agent("boss", model=model, tools=[lookup, clerk.as_tool("Ask.")])
    journal = es.connect(":memory:", redaction=es.Redaction(on_write=lambda event: event))
    registry = Registry(
        Worker(journal, [boss, clerk], tasks={"ship": lambda input: None}),
        listeners={"audit": print},
        aliases={"fast": "scripted:script", "default": "fast"},
    )
    assert uses(registry) == {
        "worker:worker": ["store:journal", "agent:boss", "agent:clerk", "handler:ship"],
        "store:journal": ["listener:journal.on_write"],
        "agent:boss": ["model:scripted:script", "tool:lookup", "tool:clerk"],
        "tool:clerk": ["agent:clerk"],
        "agent:clerk": ["model:scripted:script", "tool:lookup", "middleware:Middleware"],
        "alias:fast": ["model:scripted:script"],
        "alias:default": ["alias:fast"],
        **{id: [] for id in ("listener:audit", "listener:journal.on_write", "handler:ship")},
        **{id: [] for id in ("model:scripted:script", "tool:lookup", "middleware:Middleware")},
    }
    assert json.loads(registry.snapshot().to_json())["problems"] == []
    assert (registry.get("default"), registry.get("agent:clerk")) == (model, clerk)
    with pytest.raises(es.UsageError, match="agent:clerk or tool:clerk"):
        registry.get("clerk")


def test_a_graph_brings_its_nodes_and_their_agents():
    graph = Graph("shop", start="ask")
    graph.node(scripted([]), name="ask", input="question", output="answer")
    assert list(uses(Registry(graph)).items())[:2] == [
        ("graph:shop", ["node:shop.ask"]),
        ("node:shop.ask", ["agent:shop"]),
    ]
    graph.edge("ask", "nowhere")
    assert problems(graph) == [("duplicate", "agent:shop"), ("dangling", "graph:shop")]


def test_duplicates_shadowing_and_what_dangles():
    mild, strong = counted(read_only=True)[0], counted(payment=True)[0]
    clerk = scripted([], [strong], name="clerk")
    assert problems(scripted([]), scripted([])) == [("duplicate", "agent:shop#2")]
    assert problems(mild, strong) == [("duplicate", "tool:refund#2")]
    assert problems(scripted([], [mild]), clerk) == []
    for options, kind in [
        ({"middleware": [es.Middleware(), es.Middleware()]}, "duplicate"),
        ({"tools": [mild, *subagent_tools({clerk: "Pays."})]}, "shadowed"),
        ({"unknown_tool": "rewrite:help"}, "dangling"),
        ({"tools": [clerk.as_tool("Ask.")], "deny_tools": ["refund", "refnud"]}, "dangling"),
    ]:
        assert problems(scripted([], **options)) == [(kind, "agent:shop")]
    assert problems(lookup, clerk, aliases={"lookup": "clerk", "a": "b", "b": "a", "c": "x"}) == [
        ("shadowed", "tool:lookup"),
        *[("dangling", f"alias:{name}") for name in "abc"],
    ]


def test_names_stay_text_in_dot(app):
    app.agent = scripted([], [lookup], name='a\\"; x -> y; "\n')
    drawn = cli("doctor", "app:agent", "--dot").out
    outside_quotes = re.sub(r'"(?:[^"\\\n]|\\.)*"', "_", drawn).splitlines()[3:-1]
    assert outside_quotes == ["  _;", "  _ -> _;", "  _ -> _;", "  _;", "  _;"]


def test_a_sound_database_passes_and_overdue_work_is_noticed(url, monkeypatch):
    with es.connect(url) as journal:
        scripted([]).start_sync(journal, "?")
    statuses = {name: one[0] for name, one in doctor("--db", url).items()}
    statuses.pop("sqlite", None)  # That depends on the version which this Python has.
    assert statuses == dict.fromkeys(("schema", "key", "feed"), "ok")
    monkeypatch.setattr(health, "OVERDUE_SECONDS", 0)
    assert "Start a worker for shop." in doctor("--db", url)["work"][1]


def test_a_schedule_that_no_worker_serves_is_noticed(url, monkeypatch):
    with es.connect(url) as journal:
        journal.schedules.set("often", "* * * * *", agent="shpo", input="?")
    monkeypatch.setattr(health, "OVERDUE_SECONDS", -60)
    assert "Start a worker for agent shpo." in doctor("--db", url)["work"][1]


def test_a_missing_or_unmigrated_database_fails_and_is_not_made(postgres_url):
    assert "no database" in doctor()["open"][1]
    assert "eventstore migrate" in doctor("--db", postgres_url)["open"][1]
    assert os.listdir() == []


def test_a_wrong_or_missing_key_fails_and_none_is_made(url, monkeypatch, tmp_path):
    with es.connect(url) as journal:
        journal.append("s", [Note(SECRET)])
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for key in ("another key, which is long enough to be one", ""):
        monkeypatch.setenv("EVENTSTORE_KEY", key)
        status, message = doctor("--db", url)["key"]
        assert (status, "EVENTSTORE_OLD_KEYS" in message) == ("fail", True)
    assert list(tmp_path.rglob("*.key")) == []


def test_the_transaction_that_holds_the_feed_back_is_named(postgres_url, monkeypatch):
    monkeypatch.setattr(health, "HELD_SECONDS", 0)
    with (
        es.connect(postgres_url) as journal,
        psycopg.connect(postgres_url) as unrelated,
        psycopg.connect(postgres_url, application_name="billing") as holder,
    ):
        unrelated.execute("SELECT pg_advisory_xact_lock_shared(1)")
        assert doctor("--db", postgres_url)["feed"][0] == "ok"
        journal.within(holder).append("s", [Note("open")])
        status, message = doctor("--db", postgres_url)["feed"]
        assert status == "fail"
        assert f"pid {holder.info.backend_pid} (billing, idle in transaction) has been" in message
        holder.commit()
        assert doctor("--db", postgres_url)["feed"][0] == "ok"


@pytest.mark.parametrize(
    ("status", "verdict"), [(200, "ok"), (401, "fail"), (404, "warn"), (503, "fail")]
)
@pytest.mark.parametrize(
    ("kind", "path"), [(es.OpenAIChat, "/models"), (es.Anthropic, "/v1/models")]
)
def test_a_provider_is_asked_for_its_models(app, monkeypatch, kind, path, status, verdict):
    def do_get(handler):
        handler.headers["content-length"] = "0"
        handler.do_POST()

    monkeypatch.setattr(wire._Handler, "do_GET", do_get, raising=False)
    with wire.Server([wire.document({"data": []}, status=status)]) as server:
        app.agent = es.Agent("a", model=kind("m", base_url=server.url, api_key=SECRET))
        assert doctor("app:agent", "--offline")["provider"][0] == "ok"
        assert doctor("app:agent")["provider"][0] == verdict
    [request] = server.requests
    assert (request.path, SECRET in str(request.headers)) == (path, True)
    assert SECRET not in cli("doctor", "app:agent", "--offline", "--json").out


def test_each_fault_is_printed_with_what_to_do(app):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        model = es.OpenAIChat("m", base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        app.registry = Registry(model, aliases={"fast": "nothing"})
        result = cli("doctor", "app:registry")
    assert result.code == 1
    assert "fail  model:openai:m, provider: 127.0.0.1" in result.out
    assert "fail  alias:fast, dangling:" in result.out
    assert "ANTHROPIC_API_KEY" in doctor("--model", "anthropic:m", "--offline")["provider"][1]
