"""Writes the fixtures of a new stored format: uv run python -m tests.formats.make NUMBER

The fixtures of a format that was released are never written again.
"""

import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from unittest import mock

import anyio

import eventstore as es
from eventstore.harness.testing import ScriptedModel, call, think

from .. import postgres
from . import frameworks

KEY = "the key of the format fixtures, which is no secret"
PROMPT = "Refund order 7. My password is hunter2!"


@es.tool(payment=True)
def refund(order: int) -> str:
    """Give the money back."""
    return f"Order {order} is refunded."


SHOP = es.Agent(
    "shop",
    model=ScriptedModel(
        [[think("It was broken."), call("refund", order=7)], lambda seen: seen[-1].text],
        price=es.Price(Decimal(2), Decimal(10)),
    ),
    tools=[refund],
)
CHAT = es.Agent("chat", model=ScriptedModel([lambda seen: f"I have read {len(seen)}."]))
BRIEF = es.Agent("chat", model=CHAT.model, context=lambda seen: es.Trim(2, "Earlier."))
DOWN = es.Agent("down", model=ScriptedModel([es.ModelError("Down.", status=503)]))
INVOICE = es.File("application/pdf", data=b"%PDF-1.7")
PRICED = es.Agent("priced", model=ScriptedModel(["Paid for."], price=SHOP.model.price))
ORDER = es.Graph("order", start="collect")
PACK = es.FanOut("pack", es.TaskSpec("parcel"))


@ORDER.node
async def collect(state, ctx):
    return {**await ctx.receive("paid"), **await ctx.receive("delivered")}


def fill(journal):
    journal.budgets.open("team", es.Budget(usd="10"))
    for id in ("finished", "paused"):
        SHOP.run_sync(
            journal, PROMPT, run_id=id, thread_id=id, budgets=["team"], labels={"order": "7"}
        )
    journal.runs.answer("finished", journal.runs.get("finished").pending[0].id, es.Approve())
    SHOP.resume_sync(journal, "finished")
    journal.tasks.spawn("ship", {"order": 7}, id="ship-7")
    journal.board("paused").add("Write the report")
    fill_what_format_2_added(journal)


def fill_what_format_2_added(journal):
    for id in ("erased", "kept"):
        CHAT.run_sync(journal, es.Prompt(id, files=[INVOICE]), run_id=id, thread_id="chat")
    journal.erase(run_id="erased")
    journal.threads.exclude("chat", "erased")
    for text in "abc":
        BRIEF.run_sync(journal, text, thread_id="trimmed")
    DOWN.run_sync(journal, "Go.", run_id="retried")
    CHAT.start_sync(journal, "And then?", follows="retried")
    journal.runs.retry("retried")
    journal.board("large").add("Read the notes", notes="They are long. " * 1200)
    journal.board("large").add("Sum them up")
    journal.queues.set("mail", concurrency=2, starts=10, per=60)
    journal.tasks.spawn_many([es.TaskSpec("mail", priority=5)] * 2)
    journal.tasks.complete(journal.tasks.claim("w1", "mail"))
    journal.schedules.set("nightly", "0 3 * * *", zone="Europe/Berlin", task="mail", input={})
    journal.schedules.pause("nightly")
    fill_waits(journal)
    frameworks.fill(journal)
    journal.attest()  # It stores its tree.


def fill_waits(journal):
    """Runs that wait for a signal, a budget and a task, and a task that has its answer early."""
    ORDER.start_sync(journal, {}, run_id="signalled")
    journal.runs.send("signalled", "paid", {"cents": 3450}, id="evt_81")
    ORDER.resume_sync(journal, "signalled")
    journal.budgets.open("empty", es.Budget(calls=0, on_exhausted="pause"))
    PRICED.run_sync(journal, "Go.", run_id="broke", budgets=["empty"])
    PACK.start_sync(journal, [7], run_id="packing")
    anyio.run(lambda: es.Worker(journal, [PACK]).serve(until_idle=True))
    journal.tasks.spawn("ask", id="early")
    journal.tasks.resume("early", "Yes.")
    journal.tasks.suspend(journal.tasks.claim("w1", "ask"), "May I?")


def main(folder):
    folder.mkdir()
    for name in ("journal.sqlite", "journal.jsonl"):
        with es.connect(folder / name, key=KEY) as journal:
            fill(journal)
    with postgres.server() as server, postgres.database(server) as url:
        with es.connect(url, key=KEY) as journal, open(folder / "bundle.jsonl", "wb") as bundle:
            fill(journal)
            journal.export(bundle)
        command = [postgres.binaries() / "pg_dump", "--no-owner", "--inserts", url]
        dump = subprocess.check_output(command, text=True)
    # Without comments and psql's own commands, so that any driver can restore it.
    (folder / "postgres.sql").write_text(re.sub(r"(?m)^(--.*|\\.*|)\n", "", dump))
    for lock in folder.glob("*.lock"):
        lock.unlink()


if __name__ == "__main__":
    with mock.patch("socket.gethostname", return_value="host"):  # Runs name their owners.
        main(Path(__file__).with_name(sys.argv[1]))
