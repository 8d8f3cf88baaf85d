"""What the viewer's server gives, and to whom."""

import base64
import signal
import socket
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

import httpx
import pytest
import sqlalchemy as sa
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

import eventstore as es
from eventstore.adapters import viewer
from eventstore.adapters.viewer import inbox, server, spending, story
from eventstore.adapters.viewer.server import local_app
from eventstore.entities import reading
from eventstore.harness.testing import Clock, ScriptedModel, call
from tests.tampering import unguarded

from ..cli import cli, cli_started
from ..harness.helpers import counted, scripted
from ..samples import lookup
from . import scenes, shop

OURS = {"x-eventstore-viewer": "1"}
SECRET = "sk-ant-api03-" + "Zq7x" * 12


@pytest.fixture
def memory():
    return es.connect(":memory:")


def client_of(journal, allow_changes=False):
    return TestClient(local_app(journal, "token", allow_changes), "http://127.0.0.1:1/token/api/")


def waiting(journal, run_id="r1"):
    refund, _ = counted(payment=True)
    agent = scripted([[call("refund", order=7), call("refund", order=8)]], [refund])
    run = agent.run_sync(journal, f"Use {SECRET}", run_id=run_id)
    question = client_of(journal).get("questions", params={"id": run.id}).json()[0]
    return {name: question[name] for name in ("id", "subject", "key")} | {"choice": "approve"}


def test_every_page_on_every_store(url):
    journal = es.connect(url)
    shop.fill(journal)
    with journal, client_of(journal) as client:

        def get(name, **query):
            response = client.get(name, params=query)
            assert response.status_code == 200, response.text
            return response.json()

        def found(**query):
            return [run["id"] for run in get("runs", **query)["items"]]

        assert found(status="failed") == found(id="triage-7") == ["triage-7"]
        assert found(label=" order = 1042, ", since="1h") == ["refund-1042"]
        assert found(thread="ticket-1041", agent="support") == ["refund-1041"]
        assert found(until="2020/1/2") == found(id="nothing") == []
        rows = [(row["depth"], row["name"]) for row in get("waterfall", id="refund-1042")]
        assert rows[3:5] == [(1, "shipping"), (2, "shipping")] and (3, "track_parcel") in rows
        assert get("verify", id="refund-1042")["problems"] == []
        assert get("run", id="refund-1041", at=1)["run"]["status"] == "queued"
        assert get("checkpoint", id="refund-1041") is None
        assert get("checkpoint", id="review-1", at=4)["state"]["rounds"] == 0
        edges = {
            (e["source"], e["target"]): e["taken"] for e in get("graph", id="review-1")["edges"]
        }
        assert edges == {
            ("__start__", "plan"): 1,
            ("plan", "check"): 1,
            ("check", "writer"): 1,
            ("writer", "judge"): 2,
            ("judge", "writer"): 1,
            ("judge", "escalate"): 0,
            ("judge", "__end__"): 1,
        }
        assert [one["title"] for one in get("inbox")["items"]] == ["refund", "Offer a replacement"]
        assert [task["kind"] for task in get("tasks", status="completed")["items"]] == ["ship"]
        assert get("boards")["items"][0]["counts"]["blocked"] == 1
        for budget in get("budgets")["items"]:
            assert get("spending", id=budget["id"])["points"][-1]["meters"] == budget["meters"]


def test_what_was_said_on_every_store(journal):
    scenes.crowd(journal)
    scenes.orphan(journal, "r1")
    id = scenes.UUID
    with client_of(journal) as client:

        def get(name, **query):
            return client.get(name, params=query).raise_for_status().json()

        assert [run["id"] for run in get("thread", id=id)["items"]] == [id, f"{id}-2"]
        assert base64.b64decode(get("image", id=id, at=1, place=0)["data"]) == scenes.PNG
        assert client.get("image", params={"id": id, "at": 1, "place": 1}).status_code == 404
        assert get("request", id=id, call="m1")["messages"][0]["files"] == [
            {"name": "", "media_type": "image/png", "url": ""}
        ]
        assert all(pair["same"] for pair in get("compare", **{"id": id, "with": id})["steps"])
        assert {run["id"] for run in get("runs")["items"] if run["lapsed"]} == {"r1", "r1.m1-t1"}


def test_the_start_of_an_id_is_taken_letter_for_letter(journal):
    ids = ["a%b", "a_b", "aXb", "A_b", "a\\b", 'a"b', "äb"]
    for id in ids:
        scripted([]).start_sync(journal, "?", run_id=id)
    with client_of(journal) as client:
        for id in ids:
            found = client.get("runs", params={"id": id[:2]}).json()["items"]
            assert [run["id"] for run in found] == [id]


def test_a_long_story_comes_in_stretches_that_join_up(memory, monkeypatch):
    monkeypatch.setattr(story, "STORY", 7)
    run = scripted([call("lookup", sku="A")] * 6 + ["done"], [lookup]).run_sync(memory, "?")
    client, told, upto = client_of(memory), [], run.version
    while upto:
        told[:0] = client.get("story", params={"id": run.id, "upto": upto}).json()["records"]
        upto = told[0]["version"] - 1
    steps = [one.version for one in memory.runs.history(run.id) if one.type != "model.text"]
    assert [one["version"] for one in told] == steps


def test_it_needs_its_token_host_and_origin(memory):
    client = client_of(memory)
    for path in ("", "static/main.js", "api/runs"):
        url = f"http://127.0.0.1:1/token/{path}"
        response = client.get(url)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert response.status_code == 200
        assert client.get(url.replace("token", "tokén")).status_code == 403
        for header in ({"host": "x.example"}, {"host": "["}, {"origin": "http://127.0.0.1:2"}):
            assert client.get(url, headers=header).status_code == 403
    assert client.get("http://127.0.0.1:1/token/static/server.py").status_code == 404


def test_changes_need_the_flag_an_actor_and_our_own_page(memory):
    body, dana = waiting(memory), memory.scoped(actor="dana")
    for journal, allowed, headers in [
        (dana, False, OURS),
        (memory, True, OURS),
        (dana, True, {}),
        (dana, True, OURS | {"sec-fetch-site": "same-site"}),
    ]:
        for name in server.CHANGES:
            assert (
                client_of(journal, allowed).post(name, json=body, headers=headers).status_code
                == 403
            )
    assert len(memory.runs.get("r1").pending) == 2

    client = client_of(dana, True)
    assert client.get("answer", params=body, headers=OURS).status_code == 404
    assert client.post("inbox", headers=OURS).status_code == 404
    assert [client.post("answer", json=body, headers=OURS).status_code for _ in "12"] == [200, 409]
    assert len(client.get("inbox").json()["items"]) == 1  # Though the first answer queued the run.
    client.post("cancel", json=body, headers=OURS)
    last = [(one.type, one.actor) for one in memory.runs.history("r1")[-2:]]
    assert last == [("run.answered", "dana"), ("run.cancelled", "dana")]


def test_mounted_it_shows_one_tenant_and_no_secret(memory):
    waiting(memory.scoped(tenant="acme"), "theirs")
    app = viewer.app(
        lambda request: memory.scoped(tenant=request.headers["tenant"]),
        authorize=lambda request: "tenant" in request.headers,
    )
    client = TestClient(Starlette(routes=[Mount("/admin/runs", app)]))
    query = {"id": "theirs", "upto": 99}
    for name in server.READS:
        url = f"/admin/runs/api/{name}"
        assert client.get(url, params=query).status_code == 403
        other = client.get(url, params=query, headers={"tenant": "other"})
        assert other.status_code in (400, 404) or "refund" not in other.text
        assert SECRET not in client.get(url, params=query, headers={"tenant": "acme"}).text
    assert (
        "Use " in client.get("/admin/runs/api/story", params=query, headers={"tenant": "acme"}).text
    )


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("runs?status=nope", "nope"),
        ("runs?since=02/01/2027", "year first"),
        ("runs?label=order", "key=value"),
        ("runs?after=x", "cursor"),
        ("run?id=%00", "id"),
        ("run?id=r1&at=-1", "whole number"),
        ("run?id=r1&at=999", "no version 999"),
    ],
)
def test_bad_input_is_named(memory, path, words):
    waiting(memory)
    response = client_of(memory).get(path)
    assert response.status_code == 400 and words in response.json()["error"]


def test_an_edited_event_does_not_verify(engine):
    with es.connect(engine) as journal:
        shop.support().run_sync(journal, "?", run_id="r1")
        with engine.begin() as connection:
            edit = "UPDATE eventstore_events SET data = replace(data, 'dented', 'intact')"
            unguarded(connection).execute(sa.text(edit + " WHERE run_id <> 'r1'"))
        [problem] = client_of(journal).get("verify?id=r1").json()["problems"]
    assert "r1.m1-t2" in problem


def test_a_snapshot_that_no_trusted_key_signed_is_unproven():
    theirs = es.connect(store := es.MemoryStore(), signing_key="another signer's key, " * 2)
    run = es.Agent("a", model=ScriptedModel(["Done."])).run_sync(theirs, "?", run_id="r1")
    theirs.erase(run_id=run.id)
    found = client_of(es.connect(store)).get("verify?id=r1").json()
    assert (found["problems"], len(found["unproven"])) == ([], 1)


def test_a_bundle_is_shown_and_cannot_be_changed(memory, tmp_path):
    body = waiting(memory)
    with open(bundle := tmp_path / "r1.jsonl", "wb") as file:
        memory.export(file, run_id="r1")
    client = client_of(es.connect(bundle).scoped(actor="dana"), True)
    assert client.get("verify?id=r1").json()["events"] == memory.runs.get("r1").version
    assert len(client.get("inbox").json()["items"]) == 2
    assert "only be read" in client.post("answer", json=body, headers=OURS).json()["error"]
    assert "only be read" in cli("ui", "--db", bundle, "--allow-changes").error


def test_no_time_passes_in_a_bundle(memory, tmp_path):
    memory.budgets.open("team", es.Budget(usd="10", period="day"))
    memory.budgets.charge("team", usd="8")
    with open(bundle := tmp_path / "all.jsonl", "wb") as file:
        memory.export(file)
    with Clock() as clock:
        clock.advance(timedelta(days=2))
        assert [one.budgets.get("team").spent.usd for one in (memory, es.connect(bundle))] == [0, 8]


@pytest.mark.parametrize(
    ("returns", "choices", "fits", "misfits"),
    [
        (str, ["text"], es.Result("1984"), [es.Approve(), es.Deny(), es.Result(1984)]),
        (bool, ["yes", "no"], es.Deny(), [es.Result("yes"), es.Result(1)]),
        (float, ["json"], es.Result(3), [es.Approve(), es.Result("3")]),
        (dict, ["json"], es.Result({}), [es.Result(None), es.Result([])]),
    ],
)
def test_a_question_of_a_type_is_offered_and_takes_only_what_fits(
    memory, returns, choices, fits, misfits
):
    graph = es.Graph("book", start="ask")
    graph.node(lambda state, ctx: {"got": ctx.interrupt("?", returns=returns)}, name="ask")
    [pending] = graph.run_sync(memory, {}, run_id="r1").pending
    assert client_of(memory).get("inbox").json()["items"][0]["choices"] == choices
    for answer in misfits:
        with pytest.raises(es.Refused, match="this answer gives a"):
            memory.runs.answer("r1", pending.id, answer)
    memory.runs.answer("r1", pending.id, fits)
    assert graph.resume_sync(memory, "r1").output == {"got": getattr(fits, "value", False)}
    assert graph.replay_sync(memory, "r1").ok


def test_the_command_serves_until_it_is_stopped(sqlite_url):
    with es.connect(sqlite_url) as journal:
        body = waiting(journal)
    with cli_started("ui", "--db", sqlite_url, "--allow-changes", "--actor", "dana") as process:
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:")
        assert httpx.post(f"{url}api/answer", json=body, headers=OURS, timeout=60).is_success
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0 and "Traceback" not in process.stderr.read()
    with es.connect(sqlite_url) as journal:
        assert journal.runs.history("r1")[-1].actor == "dana"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("ui", "--db", sqlite_url, "--port", taken.getsockname()[1]).error


def test_the_browser_is_given_a_private_file_and_not_the_token(sqlite_url, monkeypatch):
    es.connect(sqlite_url).close()
    given = {}

    def browse(address):
        path = Path(address.removeprefix("file://"))
        given.update(path=path, text=path.read_text(), mode=path.parent.stat().st_mode)

    monkeypatch.setattr("webbrowser.open", browse)
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: None)
    url = cli("ui", "--db", sqlite_url, "--open").out.strip()
    assert f"url={url}" in given["text"] and url.split("/")[3] not in str(given["path"])
    assert given["mode"] & 0o077 == 0 and not given["path"].exists()


def test_an_answer_must_be_one_that_was_offered_for_the_question_as_it_was_shown(memory):
    body, client = waiting(memory), client_of(memory.scoped(actor="dana"), True)
    for wrong, status in [
        ({"key": "of another wording"}, 409),
        ({"choice": "yes"}, 400),
        ({"choice": "edit", "text": "null"}, 400),
        ({"choice": "edit", "text": "[" * 100_000}, 400),
    ]:
        assert client.post("answer", json=body | wrong, headers=OURS).status_code == status
    assert len(memory.runs.get("r1").pending) == 2


def test_the_inbox_finds_a_plan_on_an_old_board_and_says_when_there_is_more(memory, monkeypatch):
    monkeypatch.setattr(inbox, "MOST", 2)
    monkeypatch.setattr(reading, "PAGE", 2)
    client = client_of(memory)
    for number in range(7):
        memory.board(f"t{number}").add("Long enough for a snapshot", notes="." * 20_000)
    assert client.get("inbox").json() == {"items": [], "partial": False}
    memory.board("t0").add("New", status="awaiting_approval")
    waiting(memory, "r1"), waiting(memory, "r2")
    found = client.get("inbox").json()
    assert ([one["id"] for one in found["items"]], found["partial"]) == (["r1", "r1", "t0"], True)


def test_the_inbox_has_the_oldest_open_questions_behind_any_number_of_expired(journal, monkeypatch):
    monkeypatch.setattr(inbox, "MOST", 2)
    with Clock() as clock, client_of(journal) as client:
        for number in range(9):
            clock.advance(timedelta(days=2 if number == 5 else 0, seconds=1))
            scenes.refunder().run_sync(journal, "?", run_id=f"r{number}")
        found = client.get("inbox").json()
    assert ([one["id"] for one in found["items"]], found["partial"]) == (["r5", "r6"], True)


def test_a_stretch_of_a_story_begins_with_a_turn(memory, monkeypatch):
    run = scripted([call("lookup", sku="A")] * 6 + ["done"], [lookup]).run_sync(memory, "?")
    for steps in range(4, 12):
        monkeypatch.setattr(story, "STORY", steps)
        found = client_of(memory).get("story", params={"id": run.id, "upto": run.version}).json()
        assert found["records"][0]["type"] == "model.requested"


def test_attachments_are_compared_by_their_digests(memory):
    for id, data in [("r1", scenes.PNG), ("r2", scenes.PNG + b".")]:
        prompt = es.Prompt("Look.", [es.Image("image/png", data * 100)])
        scripted(["Red."]).run_sync(memory, prompt, run_id=id)
    first = client_of(memory).get("compare?id=r1&with=r2").json()["steps"][0]
    assert not first["same"] and len(first["left"]["text"]) < 100


def test_sums_that_are_kept_agree_with_the_journals_own(memory, monkeypatch):
    monkeypatch.setattr(spending, "_EVENTS_PER_STEP", 7)
    monkeypatch.setattr(spending, "POINTS", 3)
    memory.budgets.open("team", es.Budget(usd="5", period="day"))
    client, random, peaks = client_of(memory), Random(1), {}
    with Clock() as clock:
        for number in range(40):
            clock.advance(timedelta(hours=random.choice([0, 0, 1, 9])))
            agent = scripted(["Word. " * random.randrange(1, 50)], price=shop.PRICE)
            agent.run_sync(memory, "?", run_id=f"r{number}", budgets=["team"])
            account = memory.budgets.get("team")
            peaks[account.period_start] = str(account.spent.usd)
            if random.random() < 0.5:
                continue
            found = client.get("spending?id=team").json()
            drawn = [one["meters"]["usd"]["spent"] for one in found["points"]]
            assert {*peaks.values()} <= {*drawn} and drawn[-1] == str(account.spent.usd)
            by_run = memory.budgets.totals("run", since=account.period_start)
            shares = sorted((one.spent.usd for one in by_run.values()), reverse=True)
            assert [Decimal(usd) for _, usd in found["spenders"]["usd"]["most"]] == shares[:10]
            days = {day["name"]: Decimal(day["usd"]) for day in client.get("totals").json()["days"]}
            for day, total in memory.budgets.totals("day").items():
                assert days[day] == total.spent.usd


def test_the_inbox_is_searched_by_agent_tool_thread_and_labels(journal):
    refund, _ = counted(payment=True)
    for name in ("east", "west"):
        agent = scripted([call("refund", order=7)], [refund], name)
        agent.run_sync(journal, "?", run_id=f"r-{name}", thread_id=name, labels={"shop": name})
        journal.board(name).add("Restock", status="awaiting_approval")
    with client_of(journal) as client:
        for query, ids in {
            "agent=west": ["r-west"],
            "label=shop%3Deast": ["r-east"],
            "thread=west": ["r-west", "west"],
            "tool=refund": ["r-east", "r-west"],
            "tool=email&thread=west": [],
        }.items():
            assert [one["id"] for one in client.get(f"inbox?{query}").json()["items"]] == ids
