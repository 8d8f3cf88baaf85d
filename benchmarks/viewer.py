"""How long the viewer takes to open a long run and a long list, in headless Chromium.

uv run python -m benchmarks.viewer [--events 20000] [--runs 100000]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

import eventstore as es
from eventstore.adapters.viewer.server import local_app
from eventstore.entities.core import in_lock_order
from eventstore.entities.draft import Draft
from eventstore.execution.executor import block
from eventstore.harness.testing import ScriptedModel, call
from eventstore.runs.fold import RUN
from tests import history
from tests.protocols.serving import served
from tests.viewer.browser import chromium

ROUNDS = 3
EVENTS_A_TURN = 6

PAGES = {
    "the list of runs": ("runs", "tbody tr"),
    "a search that finds one": ("runs?label=order%3D7", "tbody tr"),
    "  by the start of its id": ("runs?id=r7000", "tbody tr"),
    "  by a word, among all": ("runs?text=nowhere", ".empty"),
    "the inbox": ("inbox", ".empty"),
    "the long run": ("run?id=long", ".call"),
    "  and its verification": ("run?id=long", ".verdict[data-ok=true]"),
    "  halfway through": ("run?id=long&at={half}", ".call"),
    "  its waterfall": ("run?id=long&tab=waterfall", "button.bar"),
    "  its graph": ("run?id=long&tab=graph", ".node"),
    "  its events": ("run?id=long&tab=events", ".event"),
    "  its last request": ("request?id=long", ".message"),
    "  beside itself": ("compare?id=long&with=long", ".pair"),
}


def fill(journal, events, runs):
    start, taken, *_, end = history.sample_run()
    for first in range(0, runs, 1000):
        writes = []
        for number in range(first, min(runs, first + 1000)):
            id = f"r{number}"
            draft = Draft(RUN, "", RUN.stream(id), None)
            own = replace(start, run_id=id, root_id=id, labels={"order": str(number)})
            draft.add([own, taken, end])
            writes.append(draft.write(None))
        block(journal.core.store.write(in_lock_order(writes)))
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
                median = statistics.median(seconds(browser, url, selector) for _ in range(ROUNDS))
                print(f"  {name:<28}{median:6.2f} s")


if __name__ == "__main__":
    main()
