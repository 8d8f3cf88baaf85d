"""`eventstore worker`, and workers in processes of their own."""

import signal
import subprocess
import sys
import time

import pytest

import eventstore as es

from ..cli import cli, cli_started, folder  # noqa: F401
from .helpers import scripted

APP = """
import pathlib, time
import eventstore as es
from eventstore.harness.testing import ScriptedModel, call
from eventstore import Worker

@es.tool(external_service=True)
def slow():
    pathlib.Path("began").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.005)

agent = es.Agent("shop", model=ScriptedModel([call("slow"), "Done."]), tools=[slow])
agents = [agent, es.Agent("other", model=ScriptedModel(["Hello."]))]
number = 7

async def make_worker():
    return Worker(await es.aconnect("eventstore.db"), agents)

if __name__ == "__main__":
    Worker(es.connect("eventstore.db"), agents).serve_sync()
"""


@pytest.fixture
def shop(folder):  # noqa: F811
    (folder / "worker_app.py").write_text(APP)
    with es.connect("eventstore.db") as journal:
        scripted([]).start_sync(journal, "?", run_id="r")
        yield journal
    sys.modules.pop("worker_app", None)


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.parametrize("name", ["agent", "agents", "make_worker"])
def test_until_idle(shop, tmp_path, name):
    (tmp_path / "go").touch()
    scripted([]).start_sync(acme := shop.scoped(tenant="acme"), "?", run_id="r")
    assert cli("worker", f"worker_app:{name}", "--until-idle").code == 0
    assert (shop.runs.get("r").output, acme.runs.get("r").status) == ("Done.", "queued")
    assert cli("worker", "worker_app:agent", "--until-idle", "--all-tenants").code == 0
    assert acme.runs.get("r").output == "Done."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["worker_app:number"], "not an agent or a graph"),
        (["worker_app:make_worker", "--db", "other.db"], "brings its own journal"),
        (["worker_app:agent", "--db", "typo.db"], "no database"),
        (["worker_app:agent", "--concurrency", "0"], "concurrency"),
        (["worker_app:agent", "--tenant", "a", "--all-tenants"], "not both"),
    ],
)
def test_bad_input(shop, arguments, message):
    assert message in cli("worker", *arguments).error


def test_sigterm_lets_the_tool_finish_and_gives_the_run_back(shop, tmp_path):
    with cli_started("worker", "worker_app:agent", "--name", "w1") as process:
        wait_for(tmp_path / "began", process)
        process.send_signal(signal.SIGTERM)
        logged = [process.stderr.readline() for _ in range(2)]
        (tmp_path / "go").touch()
        assert (process.wait(60), "Run 'r' is queued." in process.stderr.read()) == (0, True)
    assert logged == ["w1 serves shop.\n", "w1 is draining.\n"]
    assert [r.type for r in shop.runs.history("r")][-2:] == ["tool.returned", "run.released"]


def test_a_second_sigterm_does_not_wait_for_a_stuck_tool(shop, tmp_path):
    with subprocess.Popen([sys.executable, "worker_app.py"]) as process:
        try:
            wait_for(tmp_path / "began", process)
            while shop.runs.get("r").status == "running":
                process.send_signal(signal.SIGTERM)
                time.sleep(0.1)
            process.wait(60)
        finally:
            process.kill()
    assert [r.type for r in shop.runs.history("r")][-2:] == ["tool.started", "run.released"]
