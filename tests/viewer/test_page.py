"""The page, in headless Chromium."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.adapters.viewer.server import local_app
from eventstore.harness.testing import Clock, call, think

from ..harness.helpers import scripted
from ..marks import exhaustive_except
from ..protocols.serving import served
from . import scenes, shop
from .browser import next_poll
from .settings import LOGIN_COOKIE
from .steps import TABS, aside, ask, first_of, hold, hurry, tab, visit

MARKUP = '<img src=x onerror="document.title=1"><b id=planted>'
SPACE_LETTERS = """pixels => {
    for (const one of document.querySelectorAll("*")) one.style.letterSpacing = `${pixels}px`;
}"""
# What must be scrolled sideways, and text that is wrapped at fewer than eight letters to a line.
SCROLLED_OR_SQUEEZED = """() => [...document.querySelectorAll("main *")].filter(one => {
    const range = new Range();
    range.selectNodeContents(one);
    const lines = one.children.length ? 1 : range.getClientRects().length;
    const scrolls = getComputedStyle(one).overflowX === "auto" && one.scrollWidth > one.clientWidth;
    const isCode = one.matches("pre, textarea");
    return scrolls || (!isCode && lines > 2 && one.textContent.length / lines < 8);
}).map(one => one.textContent)"""
RIGHT_EDGES = "all => all.map(one => one.getBoundingClientRect().right)"


def test_a_run_is_found_read_and_approved_from_the_keyboard(page, journal):
    aside(shop.fill, journal)
    page.goto("#/runs")
    expect(page.locator("tbody tr")).to_have_count(8)
    page.keyboard.type("/support\n")
    expect(page.locator("tbody tr")).to_have_count(2)
    for key in ("Escape", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".verdict")).to_have_text("Verified")
    expect(page.locator(".thought").first).to_contain_text("I should see the order")
    page.keyboard.type("jjj\n")
    expect(page.locator(".call").first).to_contain_text('"item": "Teapot"')
    page.keyboard.press("2")
    expect(page.locator(".waterfall")).to_contain_text("track_parcel")
    page.keyboard.type("4[")
    expect(page.locator(".heading .status")).to_have_text("Running")

    page.keyboard.type("gi")
    expect(page.locator("#waiting")).to_have_text("2")
    expect(page.locator("h1")).to_have_text("Inbox")
    for key in ("j", "Tab", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#waiting")).to_have_text("1")
    answered = journal.runs.history("refund-1042")[-1]
    assert (answered.event.answer, answered.actor) == (es.Approve(), "dana")

    page.keyboard.type("gt")
    expect(page.locator("a.title")).to_have_text(["email", "ship"])
    page.keyboard.type("gb")
    page.get_by_role("link", name="ticket-1042", exact=True).click()
    expect(page.locator(".column", has_text="Blocked")).to_contain_text("Needs a photo")
    page.keyboard.type("gu")
    expect(page.locator(".chart")).to_have_count(2)
    expect(page.locator(".budget").first).to_contain_text("$13.10 of $25.00")


def test_what_others_wrote_stays_text(page, journal):
    @es.tool(payment=True)
    def pay(to: str, account: int):
        return MARKUP

    asked = call("pay", to=f"{MARKUP}\u202e\ud83d", account=2**63 - 1)
    agent = scripted([[think(MARKUP), MARKUP, asked]], [pay], name=MARKUP)
    aside(
        agent.run_sync,
        journal,
        MARKUP,
        run_id=f"a&b#{MARKUP}",
        thread_id=MARKUP,
        labels={MARKUP: MARKUP},
    )
    journal.tasks.spawn(MARKUP)
    journal.board(MARKUP).add(MARKUP)
    journal.budgets.open(MARKUP, es.Budget())
    journal.schedules.set(MARKUP, "0 3 * * *", task=MARKUP)
    for section in ("overview", "tasks", "schedules", "boards", "budgets", "inbox", "runs"):
        page.goto(f"#/{section}")
        expect(page.locator("h1")).to_have_text(section.capitalize())
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, #planted").count() == 0
    page.locator("a.title").click()
    expect(page.locator(".pending pre")).to_contain_text("\\u{202e}")
    expect(page.locator(".pending pre")).to_contain_text(str(2**63 - 1))
    for name in TABS:
        tab(page, name)
        assert page.locator("main img, #planted").count() == 0


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page.goto("")
    expect(page.locator(".empty")).to_contain_text("No runs yet")
    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("#theme")).to_have_text("Theme: light")
    assert background() == light


def test_a_slow_page_is_given_up_for_the_next_and_the_old_one_cannot_be_acted_on(page, journal):
    ask(journal, "r1")
    page.goto("#/inbox")
    expect(page.locator(".pending")).to_have_count(1)
    held = hold(page, "tasks")
    page.keyboard.type("gt")
    first_of(page, held)
    expect(page.locator("main")).to_have_attribute("inert", "")
    with page.expect_event("requestfailed", lambda request: "api/tasks" in request.url):
        page.keyboard.type("gb")
    expect(page.locator("main:not([inert]) h1")).to_have_text("Boards")


@pytest.mark.parametrize(
    ("address", "name", "shown"),
    [
        ("runs", "runs", "tbody tr"),
        pytest.param("run?id=r1", "story", ".story", marks=pytest.mark.exhaustive),
    ],
)
def test_a_failure_is_told_in_place_until_it_passes(page, journal, address, name, shown):
    ask(journal, "r1")
    hurry(page)
    page.route(f"**/api/{name}*", lambda route: route.fulfill(status=503, json={"error": "Busy."}))
    page.goto(f"#/{address}")
    expect(page.locator(".notice")).to_have_text("Busy.")
    page.unroute(f"**/api/{name}*")
    expect(page.locator(shown)).to_be_visible()
    expect(page.locator(".notice")).to_have_count(0)


@pytest.mark.exhaustive
def test_the_page_opens_where_storage_is_blocked(page):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1 }})")
    page.goto("")
    expect(page.locator(".empty")).to_contain_text("No runs yet")


def test_a_list_that_is_being_read_offers_its_changes(page, journal):
    page.clock.install()
    page.goto("#/runs")
    page.locator(".empty").hover()
    ask(journal, "r1")
    next_poll(page)
    expect(page.locator("tbody tr")).to_have_count(1)
    page.keyboard.press("j")
    ask(journal, "r2")
    next_poll(page)
    expect(page.get_by_role("button", name="Show changes")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.keyboard.press("n")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.locator("a.title").first).to_be_focused()


def test_an_outage_is_told_in_view_and_a_silent_server_is_given_up(page, journal):
    ask(journal, *[f"r{number}" for number in range(8)])
    page.clock.install()
    page.goto("#/inbox")
    last = page.locator(".pending").nth(7)
    last.scroll_into_view_if_needed()
    place, held = last.bounding_box(), hold(page, "inbox")
    next_poll(page)
    first_of(page, held)
    page.clock.fast_forward(31_000)
    expect(page.get_by_text("has not answered in 30 seconds")).to_be_in_viewport(ratio=1)
    assert last.bounding_box() == place


@pytest.mark.parametrize("setting", ["mounted"])
def test_a_page_whose_login_has_ended_says_so_and_carries_on_after_the_next(page, journal):
    ask(journal, "r1")
    page.clock.install()
    page.goto("#/inbox")
    expect(page.locator("#waiting")).to_have_text("1")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    page.goto("#/run?id=r1")
    expect(page.get_by_role("alert")).to_contain_text("Sign in again")
    page.context.add_cookies(cookies)
    next_poll(page)
    expect(page.locator("h1")).to_have_text("ask")


@pytest.mark.parametrize("setting", ["mounted"])
def test_a_page_does_not_act_for_another_login_than_it_shows(page, journal, site):
    ask(journal, "r1")
    page.goto("#/inbox")
    page.get_by_role("button", name="Yes").click()
    page.context.add_cookies([{"name": LOGIN_COOKIE, "value": "sam", "url": site}])
    page.keyboard.press("Enter")
    expect(page.locator(".pending")).to_contain_text("signed in as someone else")
    assert journal.runs.get("r1").status == "paused"


def test_a_page_carries_on_at_the_new_address_of_the_command(browser):
    ask(journal := es.connect(":memory:"), "r1")
    with browser.new_page() as page:
        hurry(page)
        with served(local_app(journal, "first", False)) as url:
            page.goto(f"{url}/first/#/run?id=r1")
            expect(page.locator(".pending")).to_be_visible()
        field = page.get_by_label("paste its new address").last
        field.fill("https://else.example/second/")
        assert not field.evaluate("one => one.checkValidity()")
        with served(local_app(journal, "second", False)) as url:
            field.fill(f"{url}/second/")
            field.press("Enter")
            expect(page).to_have_url(f"{url}/second/#/run?id=r1")
            expect(page.locator(".pending")).to_be_visible()


def test_a_read_only_page_names_the_flag(browser):
    ask(journal := es.connect(":memory:"), "r1")
    with served(local_app(journal, "token", False)) as url, browser.new_page() as page:
        page.goto(f"{url}/token/#/inbox")
        expect(page.locator(".pending")).to_contain_text("eventstore ui --allow-changes")
        expect(page.locator(".pending button")).to_have_count(0)


def test_a_bundle_says_what_it_is_and_no_deadline_passes_in_it(browser, tmp_path):
    aside(scenes.refunder().run_sync, journal := es.connect(":memory:"), "?", run_id="r1")
    journal.schedules.set("nightly", "0 3 * * *", task="report")
    with open(path := tmp_path / "all.jsonl", "wb") as file:
        journal.export(file)
    app = local_app(es.connect(path).scoped(actor="dana"), "token", True)
    with Clock() as clock, served(app) as url, browser.new_page() as page:
        clock.advance(timedelta(days=2))
        page.goto(f"{url}/token/#/run?id=r1")
        expect(page.locator("#about")).to_contain_text("A bundle, as of")
        expect(page.locator(".pending")).to_contain_text("can only be read")
        expect(page.locator(".pending button, .banner")).to_have_count(0)
        page.goto(f"{url}/token/#/schedules")
        expect(page.locator("tbody")).to_contain_text("nightly")
        expect(page.locator("tbody")).not_to_contain_text("Overdue")


@pytest.mark.parametrize("width", exhaustive_except([360], [360, 1024]))
def test_no_page_overflows_or_breaks_its_words(page, journal, width):
    aside(shop.fill, journal)
    aside(shop.fill_with_long_names, journal)
    page.set_viewport_size({"width": width, "height": 700})
    tabs = [f"run?id=refund-1042&tab={name}" for name in TABS]
    lists = ["overview", "runs", "inbox", "tasks", "schedules", "boards", "budgets"]
    for address in (*lists, f"task?id={shop.UUID}", f"board?id={shop.UUID}", *tabs):
        visit(page, address)
        expect(page.locator("main:not([inert]) h1")).to_be_visible()
        expect(page.get_by_text("Loading…").or_(page.locator("figure:empty"))).to_have_count(0)
        # Fonts differ between machines. Spaced-out letters stand in for the wider ones.
        for spacing in (0, 1):
            page.evaluate(SPACE_LETTERS, spacing)
            assert max(page.locator("#nav a").evaluate_all(RIGHT_EDGES)) <= width, address
            assert page.evaluate("document.documentElement.scrollWidth") == width, address
            if not address.startswith("run"):
                assert page.evaluate(SCROLLED_OR_SQUEEZED) == [], address
