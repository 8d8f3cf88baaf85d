"""A journal with something on every page of the viewer."""

import operator
from decimal import Decimal

import anyio

import eventstore as es
from eventstore.harness.graphs.definition import Command
from eventstore.harness.graphs.graph import Graph
from eventstore.harness.testing import call, think
from eventstore.runs.graph_events import END, Send

from ..harness.helpers import scripted

PRICE = es.Price(Decimal(3), Decimal(15))
UUID = "3f2b8c1e-9d4a-4e6f-b7a5-0c1d2e3f4a5b"


@es.tool(read_only=True)
async def find_order(order: int):
    await anyio.sleep(0.03)
    return {"order": order, "item": "Teapot", "cents": 3450, "status": "delivered"}


@es.tool(read_only=True)
async def track_parcel(order: int):
    await anyio.sleep(0.05)
    return "Left at the door on Tuesday. The driver noted a dented box."


@es.tool(payment=True)
def refund(order: int, cents: int):
    return f"Refunded {cents} cents."


def support(delay=None, order=1042):
    script = [call("track_parcel", order=order), "It was damaged in transit."]
    shipping = scripted(script, [track_parcel], "shipping", delay, PRICE)
    script = [
        [
            think("I should see the order and its delivery before I promise anything."),
            call("find_order", order=order),
            call("shipping", input="Was this parcel damaged on the way?"),
        ],
        [
            "I'm sorry about that. The courier reported a dented box, so I'll refund you in full.",
            call("refund", order=order, cents=3450),
        ],
        "Your $34.50 is on its way back to you.",
    ]
    tools = [find_order, refund, shipping.as_tool("Asks about a delivery.")]
    return scripted(script, tools, "support", delay, PRICE)


def review():
    """It fans out, loops once, and never takes the edge to `escalate`."""
    graph = Graph("review", start="plan", reducers={"notes": operator.add})

    @graph.node
    def plan(state):
        return Command(goto=[Send("check", topic) for topic in ("price", "tone", "law")])

    @graph.node
    async def check(topic):
        await anyio.sleep(0.002 * len(topic))
        return {"notes": [f"{topic} is fine"]}

    graph.node(scripted(["A draft."], name="writer"), input="topic", output="draft")
    graph.node(lambda state: {"rounds": state["rounds"] + 1}, name="judge")
    graph.node(lambda state: {}, name="escalate")
    graph.edge("check", "writer")
    graph.edge("writer", "judge")
    graph.branch(
        "judge",
        lambda state: "writer" if state["rounds"] < 2 else END,
        to=["writer", "escalate", END],
    )
    return graph


def fill(journal, delay=None):
    journal.budgets.open("support", es.Budget(usd="0.01", calls=100, period="month"))
    journal.budgets.open("research", es.Budget(usd="25"))
    for cents in (120, 340, 80, 510, 260):
        journal.budgets.charge("research", usd=Decimal(cents) / 100)
    scripted([es.ModelError("The provider is overloaded.")], name="triage").run_sync(
        journal, "Sort today's tickets.", run_id="triage-7"
    )
    for order in (1041, 1042):
        agent = support(delay, order)
        run = agent.run_sync(
            journal,
            f"My teapot (order {order}) arrived cracked. Can I have my money back?",
            run_id=f"refund-{order}",
            thread_id=f"ticket-{order}",
            labels={"order": str(order)},
            budgets=["support"],
        )
        if order == 1041:
            journal.runs.answer(run.id, run.pending[0].id, es.Approve())
            agent.resume_sync(journal, run.id)
    review().run_sync(journal, {"topic": "Returns", "rounds": 0}, run_id="review-1")
    journal.tasks.spawn("ship", input={"order": 1041})
    journal.tasks.complete(journal.tasks.claim(worker="w1", kinds=["ship"]), {"parcel": "P-77"})
    journal.tasks.spawn("email", input={"to": "Maya"})
    board = journal.board("ticket-1042")
    board.add("Confirm the damage", status="done")
    board.add("Refund the order", status="in_progress", assigned_agent="support")
    board.add("Claim from the courier", status="blocked", blocker="Needs a photo of the box")
    board.add("Offer a replacement", status="awaiting_approval", plan=["Check stock", "Email Maya"])
    board.add("Ask for a review")
    board.edit("task-1", notes="Long enough for a snapshot. " * 600)
    board.edit("task-1", notes="")


def fill_with_long_names(journal):
    """Ids and names that are hard to fit on a page."""
    name, unbroken = "quarterly_reconciliation_of_accounts", UUID.replace("-", "") * 2
    journal.budgets.open(UUID, es.Budget(usd="1500", total_tokens=20_000_000, period="day"))
    agent = scripted([call("refund", order=7, cents=1)], [refund], name, price=PRICE)
    agent.run_sync(journal, "?", run_id=unbroken, thread_id=UUID, budgets=[UUID])
    journal.tasks.spawn(name, id=UUID, parent_id=unbroken, labels={"order": UUID}, timeout=3600)
    journal.scoped(actor="sam").tasks.cancel(UUID, f"Replaced by {unbroken}.")
    journal.tasks.spawn(name, {"to": unbroken})
    journal.schedules.set(UUID, "*/15 8-18 * * 1-5", zone="America/Argentina/Salta", agent=name)
    terms = {"objective": unbroken, "assigned_agent": name, "allowed_tools": [name, "refund"]}
    journal.board(UUID).add(unbroken, id=UUID, status="awaiting_approval", **terms)
