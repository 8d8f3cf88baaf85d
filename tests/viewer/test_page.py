"""The page, in headless Chromium."""

import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.harness.testing import call, think

from ..harness.helpers import scripted
from . import shop
from .steps import TABS, aside, ask, first_of, hold, tab

MARKUP = '<img src=x onerror="document.title=1"><b id=planted>'
SPACE_LETTERS = """pixels => {
    for (const one of document.querySelectorAll("*")) one.style.letterSpacing = `${pixels}px`;
}"""
RIGHT_EDGES = "all => all.map(one => one.getBoundingClientRect().right)"


def test_a_run_is_found_read_and_approved_from_the_keyboard(page, journal):
    aside(shop.fill, journal)
    page.goto("")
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
    for key in ("j", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#waiting")).to_have_text("1")
    answered = journal.runs.history("refund-1042")[-1]
    assert (answered.event.answer, answered.actor) == (es.Approve(), "dana")

    page.keyboard.type("gt")
    expect(page.locator(".task")).to_have_count(2)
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
    for section in ("tasks", "boards", "budgets", "inbox", "runs"):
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


def test_a_double_click_answers_one_card_and_a_key_keeps_the_focus(page, journal):
    ask(journal, "r1", "r2", "r3")
    page.goto("#/inbox")
    approve, cards = page.get_by_role("button", name="Approve").first, page.locator(".pending")
    approve.click()
    expect(cards).to_have_count(2)
    expect(approve).to_be_enabled()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    approve.press("Enter")
    expect(cards).to_have_count(1)
    expect(cards).to_be_focused()
    assert len(journal.runs.list(status="queued")) == 2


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


def test_an_answer_that_was_overtaken_does_not_bring_a_card_back(page, journal):
    ask(journal, "r1", "r2")
    page.goto("#/inbox")
    expect(page.locator("#waiting")).to_have_text("2")
    held = []
    page.route("**/api/inbox", lambda route: held.append((route, route.fetch())), times=1)
    route, stale = first_of(page, held)
    page.get_by_role("button", name="Approve").first.click()
    expect(page.locator("#waiting")).to_have_text("1")
    route.fulfill(response=stale)
    expect(page.locator(".pending")).to_have_count(1)


def test_a_typed_note_outlasts_another_answer_and_an_outage(page, journal):
    ask(journal, "r1", "r2")
    page.goto("#/inbox")
    note = page.locator(".pending", has_text="r1").get_by_role("textbox")
    note.fill("Seen.")
    page.locator(".pending", has_text="r2").get_by_role("button", name="Approve").click()
    expect(page.locator(".pending")).to_have_count(1)
    page.route("**/api/*", lambda route: route.abort())
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".notice")).to_contain_text("cannot be reached")
    page.unroute("**/api/*")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".empty")).to_contain_text("Nothing is waiting")
    assert journal.runs.history("r1")[-1].event.answer == es.Approve("Seen.")


@pytest.mark.parametrize(
    ("address", "name", "shown"), [("runs", "runs", "tbody tr"), ("run?id=r1", "story", ".story")]
)
def test_a_failure_is_told_in_place_until_it_passes(page, journal, address, name, shown):
    ask(journal, "r1")
    page.route(f"**/api/{name}*", lambda route: route.fulfill(status=503, json={"error": "Busy."}))
    page.goto(f"#/{address}")
    expect(page.locator(".notice")).to_have_text("Busy.")
    page.unroute(f"**/api/{name}*")
    expect(page.locator(shown)).to_be_visible()
    expect(page.locator(".notice")).to_have_count(0)


def test_the_page_opens_where_storage_is_blocked(page):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1 }})")
    page.goto("")
    expect(page.locator(".empty")).to_contain_text("No runs yet")


def test_a_list_that_is_being_read_offers_its_changes(page, journal):
    page.goto("")
    page.locator(".empty").hover()
    ask(journal, "r1")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.keyboard.press("j")
    ask(journal, "r2")
    expect(page.get_by_role("button", name="Show changes")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.keyboard.press("n")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.locator("a.title").first).to_be_focused()


def test_no_page_is_wider_than_a_phone(page, journal):
    aside(shop.fill, journal)
    page.set_viewport_size({"width": 360, "height": 700})
    tabs = [f"run?id=refund-1042&tab={name}" for name in TABS]
    for address in ("runs", "inbox", "tasks", "boards", "board?id=ticket-1042", "budgets", *tabs):
        page.goto("about:blank")
        page.goto(f"#/{address}")
        expect(page.locator("main:not([inert]) h1")).to_be_visible()
        # Fonts differ between machines. Spaced-out letters stand in for the wider ones.
        for spacing in (0, 1, 2):
            page.evaluate(SPACE_LETTERS, spacing)
            ends = page.locator("#nav a").evaluate_all(RIGHT_EDGES)
            assert len(ends) == 5 and max(ends) <= 360, (address, spacing)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, (address, spacing)
