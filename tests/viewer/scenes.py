"""Runs that put the pages about runs to the test."""

import base64
from datetime import timedelta

import eventstore as es
from eventstore.entities.draft import Draft
from eventstore.execution.executor import block
from eventstore.harness.testing import call
from eventstore.runs import events as e
from eventstore.runs.fold import RUN
from eventstore.values import clock

from ..harness.helpers import scripted
from . import shop

UUID = "3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5b"
PNG = base64.b64decode(  # 2 by 1 pixels, both red.
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAA"
    "DUlEQVR4nGP4z8AARAAI/gH/xp559wAAAABJRU5ErkJggg=="
)
REPORT = """## Your order

| Item | Description | Delivered on | Price |
|---|---|---|--:|
| Teapot | Porcelain, hand-painted | Wednesday | $34.50 |

It is **cracked**, so:

1. Keep the box.
2. Read [the terms](https://shop.example/terms), and quote `R-1042`.

```python
refund(order=1042)
```"""


@es.tool(payment=True, approval_timeout=timedelta(days=1))
def refund(order: int, cents: int):
    return f"Refunded {cents} cents."


def refunder():
    return scripted([call("refund", order=7, cents=3450), "It is paid."], [refund])


def researcher():
    """It asks two sub-agents of one name."""
    scout = scripted(["Found it."], name="scout").as_tool("Looks a thing up.")
    asks = [call("scout", input="Price of teapots"), call("scout", input="Price of kettles")]
    return scripted([asks, REPORT], [scout], "lead", price=shop.PRICE)


def collector():
    graph = es.Graph("order", start="collect")

    @graph.node
    async def collect(state, ctx):
        paid = await ctx.receive("paid", timeout=timedelta(days=1))
        await ctx.sleep(timedelta(days=3))
        return paid

    return graph


def orphan(journal, run_id):
    """A run as its owner left it by dying in a model call, with a sub-agent of its own."""
    then = clock.utcnow() - timedelta(minutes=5)
    child = {"parent_id": run_id, "ancestors": (run_id,), "attached": True}
    for id, until, place in [(run_id, then, {}), (f"{run_id}.m1-t1", None, child)]:
        draft = Draft(RUN, journal.core.tenant, RUN.stream(id), None)
        started = e.RunStarted(id, "shop", "Hello?", then, run_id, **place)
        draft.add([started, e.RunTaken(1, "host:1", until), e.ModelRequested("m1")])
        block(journal.core.store.write([draft.write(None)]))


def crowd(journal):
    """Every page has something long and unbroken. It gives their addresses."""
    names = {"thread_id": UUID, "labels": {"customer": UUID, "region": "europe-west"}}
    picture = es.Prompt("Is this right?", images=[es.Image("image/png", PNG)])
    researcher().run_sync(journal, picture, run_id=UUID, **names)
    refunder().run_sync(journal, f"Refund {UUID * 3}", run_id=f"{UUID}-2", **names)
    scripted([es.ModelError(UUID * 3)], name=UUID).run_sync(journal, "?", run_id=f"{UUID}-3")
    tabs = ["conversation", "waterfall", "graph", "state", "events"]
    return [
        "runs",
        "runs?text=teapots",
        *[f"run?id={UUID}&tab={name}" for name in tabs],
        f"run?id={UUID}-2",
        f"run?id={UUID}-3",
        f"thread?id={UUID}",
        f"request?id={UUID}-2&call=m1",
        f"compare?id={UUID}.m1-t1",
        f"compare?id={UUID}&with={UUID}-2",
    ]
