"""The FastAPI example, in real server processes."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path

import httpx
import pytest

import eventstore as es
from eventstore.harness.testing import Clock
from eventstore.harness.workers.stepping import SteppingWorker
from examples.fastapi_app import agent, survey

from .harness.test_crashes import sql


@contextmanager
def server(url):
    """On a socket of ours, which holds requests until the server is up."""
    url = url.replace("sqlite:", "sqlite+aiosqlite:").replace("postgresql:", "postgresql+asyncpg:")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "examples.fastapi_app:app"]
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = subprocess.Popen(
            [*command, "--fd", str(listener.fileno())],
            pass_fds=[listener.fileno()],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"SHOP_DATABASE_URL": url},
        )
    with process, httpx.Client(base_url=address, timeout=90, trust_env=False) as client:
        try:
            yield process, client
        finally:
            process.kill()


@contextmanager
def listening(client, seen, id="refund-7"):
    headers = {"Last-Event-ID": seen[-1]["id"]} if seen else {}

    def events(lines):
        while fields := dict(line.split(": ", 1) for line in iter(lambda: next(lines, ""), "")):
            seen.append(fields)
            yield fields["event"]

    with client.stream("GET", f"/refunds/{id}/events", headers=headers) as response:
        yield events(response.raise_for_status().iter_lines())


@pytest.mark.exhaustive
def test_a_refund_is_queued_streamed_and_approved_across_a_restart(url):
    seen = []
    with server(url) as (process, client):
        assert client.post("/orders/7/refund").json() == {"id": "refund-7"}
        assert client.post("/orders/7/refund").status_code == 409
        with listening(client, seen) as types:
            assert [*islice(types, 2)] == ["run.started", "run.taken"]
        with listening(client, seen) as types:
            assert "run.paused" in types

        sql(url, "INSERT INTO refund_requests VALUES (8)")  # So that the app's own write fails.
        assert client.post("/orders/8/refund").status_code == 409
        assert client.get("/refunds/refund-8/events").status_code == 404
        garbled = client.get("/refunds/refund-7/events", headers={"Last-Event-ID": "?"})
        assert garbled.status_code == 400
        for _ in range(2):
            assert client.post("/orders/7/returned?event_id=evt_81").status_code == 204
    assert (process.returncode, sql(url, "SELECT * FROM payouts")) == (-signal.SIGKILL, [])

    with server(url) as (process, client):
        [pending] = client.get("/refunds/refund-7").json()["pending"]
        assert (pending["tool"], pending["arguments"]) == ("refund", {"order": 7})
        with listening(client, seen) as types:
            approval = f"/refunds/refund-7/approvals/{pending['id']}"
            assert [client.post(approval).status_code for _ in range(2)] == [200, 409]
            assert [*types][-1] == "run.completed"
        assert client.get("/refunds/refund-7").json()["output"] == "Order 7 is refunded."

        client.post("/orders/13/refund?urgent=true")
        with listening(client, unlucky := [], "refund-13") as types:
            assert [*types][-1] == "run.failed"
        assert client.get("/refunds/refund-13").json()["error"] == "provider_error"
        assert [client.post("/refunds/refund-13/retry").status_code for _ in "ab"] == [200, 409]
        with listening(client, unlucky, "refund-13") as types:
            assert "run.paused" in types
        assert client.get("/refunds/refund-13").json()["pending"][0]["expires_at"]
        assert client.get("/stats").json()["approvals"] == 1
        process.terminate()
        assert process.wait(60) in (0, -signal.SIGTERM)

    assert sql(url, "SELECT * FROM payouts") == [(7,)]
    with es.connect(url) as journal:
        stored = [(record.type, record.data) for record in journal.runs.history("refund-7")]
        with Clock() as clock:
            worker = SteppingWorker(journal, clock, [agent, survey], tasks={"count_payouts": str})
            worker.advance_sync(timedelta(days=2))
            assert journal.runs.get("survey-7").pending[0].kind == "timer"
            worker.advance_sync(timedelta(days=1))
        assert journal.runs.get("survey-7").output["asked"]
        assert "Nobody approved it in time" in journal.runs.get("refund-13").output
        assert len(journal.tasks.list(labels={"schedule": "nightly"})) >= 3
        assert len(journal.schedules.history("nightly", after=1)) == len(journal.tasks.list())
        assert journal.runs.get("refund-13").priority == 5
    assert [(one["event"], one["data"]) for one in seen] == stored
    text = [json.loads(one["data"])["text"] for one in seen if one["event"] == "model.text"]
    assert "".join(text) == "I will refund that once a colleague agrees. Order 7 is refunded."
