"""Reading what was said in a run, in headless Chromium."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import eventstore as es
from eventstore.adapters.viewer import markdown, story
from eventstore.harness.testing import call

from ..harness.helpers import scripted
from ..samples import lookup
from . import scenes, shop
from .steps import aside, hurry, tab

pytestmark = pytest.mark.exhaustive

STORED = '{"z": 34.50, "20": 12345678901234567890.123456789, "3": [], "z": "a,\\"{b}: \\u00e9"}'
HOSTILE = """<b id=planted>bold</b> ![chart](https://else.example/a.png) \u202e
[press](javascript:alert(1)) [change](api/cancel)

[hidden]: https://else.example"""
FIRST_PIXEL = """canvas => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(canvas, 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
}"""


def squeezed(text):
    return "".join(text.split())


def test_json_keeps_its_digits_and_its_order(page, journal):
    price = es.tool(name="price", read_only=True)(lambda: STORED)
    aside(scripted([call("price"), "Done."], [price]).run_sync, journal, "?", run_id="r1")
    page.goto("#/run?id=r1")
    page.locator(".call summary").click()
    expect(page.locator(".call pre").last).to_contain_text('{\n  "z": 34.50,')
    assert squeezed(page.locator(".call pre").last.text_content()) == squeezed(STORED)

    graph = es.Graph("sums", start="add")
    graph.node(lambda state: {}, name="add")
    state = {"z": 1.0, "20": 2**63 - 1, "#3": 0.0, "3": {"9": 1, "1": -0.0}}
    aside(graph.run_sync, journal, state, run_id="r2")
    page.goto("#/run?id=r2")
    expect(page.locator("h1")).to_have_text("sums")
    for name in ("conversation", "state", "events"):
        tab(page, name)
        stored = '{"z":1.0,"20":9223372036854775807,"#3":0.0,"3":{"9":1,"1":-0.0}}'
        expect(page.locator(".panel")).to_contain_text(str(2**63 - 1))
        assert stored in squeezed(page.locator(".panel").text_content())


def test_markdown_is_rendered_and_the_exact_text_is_a_click_away(page, journal):
    aside(scripted([f"{scenes.REPORT}\n{HOSTILE}"]).run_sync, journal, "**?**", run_id="r1")
    page.goto("#/run?id=r1")
    said = page.locator(".markdown")
    expect(said.get_by_role("cell").last).to_have_text("$34.50")
    expect(said.locator("pre")).to_have_text("refund(order=1042)")
    for text in ("<b id=planted>", "\\u{202e}", "[hidden]: https", "Image chart at https"):
        expect(said).to_contain_text(text)
    assert page.locator("main img, #planted").count() == 0
    links = said.locator("a").evaluate_all("all => all.map(one => one.href)")
    assert links == ["https://shop.example/terms"]
    expect(said).to_contain_text("the terms (shop.example)")
    page.get_by_role("button", name="Exact text").click()
    expect(said).to_be_hidden()
    exact = f"{scenes.REPORT}\n{HOSTILE}".replace("\u202e", "\\u{202e}")
    assert page.locator(".model pre:visible").text_content() == exact


PIECES = [*"*_`>|#[]()!<\n", "\n\n", "- ", "1. ", "```", "|-|\n", "](x)", "> " * 20, "    ", "word"]
WIDE_TABLE = "|a" * 300 + "\n" + "|-" * 300 + "\na" * 200
TAGS = (
    "div p br hr a span small em strong s code pre ul ol li blockquote table thead tbody tr th td"
)


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_markdown_gives_only_harmless_elements(text):
    def check(node):
        if isinstance(node, list):
            tag, attributes, *children = node
            assert tag in TAGS.split() or re.fullmatch("h[1-6]", tag)
            assert attributes.keys() <= {"title", "value", "data-align"}
            for child in children:
                check(child)

    check(tree := markdown.Renderer().tree(text))
    assert tree is None or str(tree).count("word") == text.count("word")


@pytest.mark.parametrize(
    "text",
    [
        *["> " * 50 + "deep", "*a " * 500 + "b* " * 500, "Plain.\n\nText.", WIDE_TABLE],
        *["| do |\n|-|\n| pay 5 | and 5000 more |", '[terms](https://a.example "void")'],
    ],
    ids=len,
)
def test_what_is_plain_too_intricate_or_partly_hidden_stays_text(text):
    assert markdown.Renderer().tree(text) is None


@pytest.mark.parametrize("piece", ["[", "![a", "- a\n", "a\n", "> a\nb\n"])
def test_the_work_for_one_request_is_bounded(piece, monkeypatch):
    monkeypatch.setattr(markdown, "MAX_STEPS", 1000)
    renderer = markdown.Renderer()
    assert renderer.tree(scenes.REPORT) is not None
    assert renderer.tree(piece * 2000) is None and renderer.steps == -1
    assert renderer.tree(scenes.REPORT) is None


def test_stored_images_are_shown_and_others_only_named(page, journal):
    photo = es.tool(name="photo", read_only=True)(lambda: es.File("image/png", scenes.PNG))
    images = [
        es.Image("image/png", url="https://else.example/a.png"),
        es.Image("image/png", scenes.PNG),
        es.Image("image/png", b"<svg onload=alert(1)>"),
    ]
    agent = scripted([call("photo"), "Both are red."], [photo])
    aside(agent.run_sync, journal, es.Prompt("Look.", images=images), run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator("canvas")).to_have_count(2)
    assert [one.evaluate(FIRST_PIXEL) for one in page.locator("canvas").all()] == [
        [255, 0, 0, 255]
    ] * 2
    expect(page.locator(".user .chip")).to_contain_text(["not loaded", "cannot be shown"])
    page.get_by_role("link", name="What was sent").last.click()
    expect(page.locator("h1")).to_have_text("What was sent at m2")
    for message in (".message.user", ".message.tool"):
        page.locator(message).scroll_into_view_if_needed()
        assert page.locator(f"{message} canvas").evaluate(FIRST_PIXEL) == [255, 0, 0, 255]


def test_an_approval_stands_above_its_call_with_its_deadline_and_edit(page, journal):
    run = aside(scenes.refunder().run_sync, journal, "?", run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".call .status")).to_have_text("Waits")
    edit = es.Approve("Only the lid.", arguments={"order": 7, "cents": 1000})
    journal.scoped(actor="maya").runs.answer("r1", run.pending[0].id, edit)
    aside(scenes.refunder().resume_sync, journal, "r1")
    expect(page.locator(".calls > *")).to_contain_text(
        ["Waits for approval (refund) until", "Approved with edited arguments · maya", "Done"]
    )
    page.locator(".call summary").click()
    expect(page.locator(".call pre")).to_contain_text(["3450", "1000", "Refunded 1000"])


def test_a_denied_call_says_who_denied_it_and_why(page, journal):
    run = aside(scenes.refunder().run_sync, journal, "?", run_id="r1")
    journal.scoped(actor="maya").runs.answer("r1", run.pending[0].id, es.Deny("Too late."))
    aside(scenes.refunder().resume_sync, journal, "r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".call .status")).to_have_text("Denied")
    expect(page.locator(".calls .note").last).to_contain_text(re.compile("maya.*Too late"))


def test_a_finished_run_that_opens_in_the_middle_of_a_turn_has_no_cursor(
    page, journal, monkeypatch
):
    agent = scripted([[call("lookup", sku="A1")] * 9, "Done."], [lookup])
    aside(agent.run_sync, journal, "?", run_id="r1")
    monkeypatch.setattr(story, "STORY", 5)
    page.goto("#/run?id=r1")
    expect(page.locator(".call").first).to_be_visible()
    expect(page.locator(".earlier")).to_be_visible()
    expect(page.locator(".arriving")).to_have_count(0)


def test_a_live_run_is_followed_until_the_reader_scrolls_away(page, journal):
    may_end = threading.Event()
    wait = es.tool(name="wait", read_only=True)(lambda: may_end.wait())
    lines = "".join(f"line{number}\n" for number in range(3000))
    agent = scripted([["Early.\n" * 80, call("wait")], lines], [wait], delay=0.002)
    agent.start_sync(journal, "Count.", run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".banner")).to_have_text("Waits for a worker")
    end_shows = "document.querySelector('.story').getBoundingClientRect().bottom <= innerHeight"
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.resume_sync, journal, "r1")
        try:
            expect(page.locator(".call .status")).to_have_text("Running")
            expect(page.locator(".call")).to_be_in_viewport()
            page.reload()
            expect(page.locator(".call")).to_be_in_viewport()
            page.evaluate("scrollTo(0, 0)")
            may_end.set()
            expect(page.locator(".story")).to_contain_text("line50")
            assert page.evaluate("scrollY") == 0
            page.get_by_role("button", name="Latest").click()
            while not page.evaluate(end_shows):
                page.wait_for_timeout(20)
        finally:
            may_end.set()
            with suppress(es.Refused):
                journal.runs.kill("r1")


def test_a_run_is_followed_again_once_its_card_is_decided(page, journal):
    hurry(page)
    agent = scripted([call("refund", order=7, cents=1), "Paid.\n" * 80], [scenes.refund])
    run = aside(agent.run_sync, journal, "?", run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".pending")).to_be_visible()
    journal.runs.answer("r1", run.pending[0].id, es.Approve())
    expect(page.locator(".pending.decided")).to_be_visible()
    expect(page.locator(".calls")).to_contain_text("Approved")
    page.get_by_role("button", name="Latest").click()
    aside(agent.resume_sync, journal, "r1")
    expect(page.locator(".note", has_text="Completed")).to_be_in_viewport()


def test_sub_agents_of_one_name_are_told_apart(page, journal):
    aside(scenes.researcher().run_sync, journal, "?", run_id="r1")
    page.goto("#/run?id=r1")
    for thing in ("teapots", "kettles"):
        expect(page.locator(".children li", has_text=thing)).to_have_count(1)
    page.locator(".call summary", has_text="kettles").click()
    expect(page.locator(".call a")).to_have_text("r1.m1-t2")
    tab(page, "waterfall")
    expect(page.locator("a.bar[data-kind=run]")).to_contain_text(["teapots", "kettles"])


def test_what_was_sent_is_shown_until_an_earlier_run_is_erased(page, journal):
    hurry(page)
    aside(scripted(["Hello."]).run_sync, journal, "I am Maya.", run_id="r1", thread_id="t1")
    agent = scripted([call("lookup", sku="A1"), "Done."], [lookup], instructions="Be **brief**.")
    aside(agent.run_sync, journal, "How much?", run_id="r2", thread_id="t1")
    page.goto("#/run?id=r2")
    page.get_by_role("link", name="What was sent").last.click()
    expect(page.locator("h1")).to_have_text("What was sent at m2")
    expect(page.locator("section")).to_contain_text(["Model", "Be **brief**.", "lookup"])
    expect(page.locator(".message")).to_contain_text(
        ["I am Maya.", "Hello.", "How much?", "Calls lookup", "Result of lookup"]
    )
    journal.erase(run_id="r1")
    expect(page.locator(".notice")).to_contain_text("eras")
    expect(page.locator("main")).not_to_contain_text("Maya")


def test_two_runs_stand_side_by_side(page, journal):
    hurry(page)
    for order in (1041, 1042):
        aside(shop.support(order=order).run_sync, journal, "Cracked.", run_id=f"r{order}")
    page.goto("#/run?id=r1041")
    page.get_by_role("link", name="Compare").click()
    page.get_by_role("link", name="r1042").click()
    differing = sum(not pair.same for pair in journal.runs.diff("r1041", "r1042").steps)
    expect(page.locator(".pair.differs")).to_have_count(differing)
    expect(page.locator(".pair.differs").first.locator("mark")).to_have_text(["1041", "1042"])
    journal.erase(run_id="r1042")
    expect(page.locator(".notice")).to_contain_text("erasure")
    expect(page.locator(".pair")).to_have_count(0)
