"""What the browser tests have in common."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

import eventstore as es

TABS = ["conversation", "waterfall", "graph", "state", "events"]


def aside(function, *arguments, **keywords):
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(function, *arguments, **keywords).result()


def visit(page, address):
    """Nothing of the page before can be taken for this one, and it costs less than a reload."""
    page.evaluate("document.querySelector('main')?.replaceChildren()")
    page.goto(f"#/{address}")


def tab(page, name):
    page.get_by_role("button", name=name.capitalize(), exact=True).click()
    expect(page.locator(".panel > *").first).to_be_attached()
    expect(page.locator(".notice")).to_have_count(0)


def hurry(page):
    """The page's rests between polls, of one to ten seconds, take a tenth of one instead."""
    page.add_init_script(
        "const later = setTimeout;"
        "setTimeout = (work, ms) => later(work, ms >= 1000 && ms <= 10_000 ? 100 : ms)"
    )


def hold(page, name):
    """The list that gets each call of this name, which waits until the test lets it go on."""
    held = []
    page.route(f"**/api/{name}*", lambda route: held.append(route))
    return held


def first_of(page, held):
    while not held:
        page.wait_for_timeout(20)
    return held[0]


def ask(journal, *run_ids):
    graph = es.Graph("ask", start="ask")
    graph.node(lambda state, ctx: {"ok": ctx.interrupt()}, name="ask")
    for run_id in run_ids:
        aside(graph.run_sync, journal, {}, run_id=run_id)
