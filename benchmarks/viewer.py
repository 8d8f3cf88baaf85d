"""How long the viewer takes to open a long run and a long list, in headless Chromium.

uv run python -m benchmarks.viewer [--events 20000] [--runs 100000]
"""

import argparse
import statistics
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

import eventstore as es
from eventstore.adapters.viewer.server import local_app
from eventstore.budgets.amounts import Amount
from eventstore.budgets.events import Spent
from eventstore.budgets.fold import BUDGET
from eventstore.entities import reading
from eventstore.entities.core import in_lock_order
from eventstore.entities.draft import Draft
from eventstore.execution.executor import block
from eventstore.harness.testing import ScriptedModel, call
from eventstore.runs.fold import RUN
from eventstore.values import clock
from tests import history
from tests.protocols.serving import served
from tests.viewer import shop
from tests.viewer.browser import chromium

ROUNDS = 3
EVENTS_A_TURN = 6

PAGES = {
    "the list of runs": ("runs", "tbody tr"),
    "a search that finds one": ("runs?label=order%3D7", "tbody tr"),
    "  by the start of its id": ("runs?id=r7000", "tbody tr"),
    "  by a word, among all": ("runs?text=nowhere", ".empty"),
    "the inbox": ("inbox", ".pending"),
    "the overview's spending": ("overview", ".days"),
    "  and its queues": ("overview", ".tile"),
    "a budget and its runs": ("budgets", ".shares"),
    "the long run": ("run?id=long", ".call"),
    "  and its verification": ("run?id=long", ".verdict[data-ok=true]"),
    "  halfway through": ("run?id=long&at={half}", ".call"),
    "  its waterfall": ("run?id=long&tab=waterfall", "button.bar"),
    "  its graph": ("run?id=long&tab=graph", ".node"),
    "  its events": ("run?id=long&tab=events", ".event"),
    "  its last request": ("request?id=long", ".message"),
    "  beside itself": ("compare?id=long&with=long", ".pair"),
}


def sample(script):
    """The events of a real run, which the others copy."""
    agent = es.Agent("shop", model=ScriptedModel(script, price=shop.PRICE), tools=[shop.refund])
    with es.connect(":memory:") as journal:
        return [one.event for one in journal.runs.history(agent.run_sync(journal, "Well?").id)]


def fill(journal, events, runs):
    """Each run made one model call today, on one budget. One in a hundred waits for approval."""
    done, waiting = sample(["Done."]), sample([call("refund", order=7, cents=1)])
    journal.budgets.open("team", es.Budget(usd="1000", period="month"))
    for first in range(0, runs, 1000):
        budget = block(reading.load(journal.core, BUDGET, "team"))
        writes = []
        for number in range(first, min(runs, first + 1000)):
            id = f"r{number}"
            start, *rest = done if number % 100 else waiting
            draft = Draft(RUN, "", RUN.stream(id), None)
            draft.add([replace(start, run_id=id, root_id=id, labels={"order": str(number)}), *rest])
            writes.append(draft.write(None))
            budget.add([Spent(clock.utcnow(), Amount(Decimal("0.001"), 1), run_id=id)])
        block(journal.core.store.write(in_lock_order([*writes, budget.write(None)])))
    turns = -(-events // EVENTS_A_TURN)
    model = ScriptedModel([["Let me look.", call("lookup", sku="A1")]] * turns + ["It costs 4."])
    limits = es.Limits(model_calls=turns + 1, tool_calls=turns)
    agent = es.Agent("shop", model=model, tools=[history.lookup], limits=limits)
    return agent.run_sync(journal, "How much?", run_id="long").version


def seconds(browser, url, selector):
    """From the first request until it is on the page, with nothing cached."""
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_selector(selector, timeout=0)
        taken = time.perf_counter() - start
        page.wait_for_load_state("networkidle")  # So that the next has the server to itself.
    return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, es.connect(Path(folder, "runs.db")) as journal:
        events = fill(journal, options.events, options.runs)
        print(f"SQLite: {options.runs:,} runs, and one of {events:,} events")
        with served(local_app(journal, "token", False)) as base, chromium() as browser:
            for name, (path, selector) in PAGES.items():
                url = f"{base}/token/#/{path.format(half=events // 2)}"
                times = [seconds(browser, url, selector) for _ in range(ROUNDS)]
                print(f"  {name:<28}{statistics.median(times):6.2f} s, at first {times[0]:.2f} s")


if __name__ == "__main__":
    main()
