"""A run's page, in headless Chromium."""

import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.adapters.viewer.server import local_app
from eventstore.harness.testing import Clock, ScriptedModel, call

from ..harness.helpers import scripted
from ..marks import exhaustive_except
from ..protocols.serving import served
from ..samples import lookup
from ..tampering import unguarded
from . import scenes, shop
from .steps import TABS, aside, ask, first_of, hold, hurry, tab

pytestmark = pytest.mark.exhaustive

# Short texts, such as labels, headings and table cells, in which a word is split over lines.
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const [broken, range] = [[], new Range()];
    while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest("pre, p.said")) continue;
        for (const word of texts.currentNode.data.matchAll(/\\w{2,16}/g)) {
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => box.top));
            if (lines.size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def test_the_slider_takes_the_graph_and_its_state_back(page, journal):
    aside(shop.review().run_sync, journal, {"topic": "Returns", "rounds": 0}, run_id="r1")
    page.goto("#/run?id=r1&tab=graph")
    visited = page.locator(".graph .node[data-state]")
    expect(visited).to_have_text(
        ["start", "plan", "check \xd73", "writer \xd72", "judge \xd72", "end"]
    )
    page.get_by_role("slider").fill("4")
    expect(visited).to_have_text(["start", "plan"])
    tab(page, "state")
    expect(page.locator("pre").first).to_contain_text('"rounds": 0')
    page.reload()
    expect(page.locator("output")).to_contain_text("Event 4 of")


def test_text_streams_live_until_the_run_is_cancelled(page, journal):
    words = " ".join(f"word{number}" for number in range(3000))
    agent = scripted([words], delay=0.02)
    agent.start_sync(journal, "Count.", run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".heading .status")).to_have_text("Queued")
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.resume_sync, journal, "r1")
        try:
            expect(page.locator(".arriving")).to_contain_text("word40 ")
            assert words.startswith(page.locator(".arriving").text_content())
            page.on("dialog", lambda dialog: dialog.accept())
            page.get_by_role("button", name="Cancel run").click()
            expect(page.locator(".heading .status")).to_have_text("Cancelled")
            expect(page.locator(".arriving")).to_have_count(0)
        finally:
            with suppress(es.Refused):
                journal.runs.kill("r1")


@pytest.mark.parametrize("how", exhaustive_except(["erase"], ["compact", "erase"]))
def test_a_run_whose_content_is_gone_still_opens(page, journal, how):
    run = aside(scripted(["Private words"]).run_sync, journal, "?", run_id="r1", thread_id="t1")
    if how == "erase":
        journal.erase(thread_id="t1")
    else:
        journal.compact(before=run.ended_at.replace(year=3000))
    page.goto("#/run?id=r1")
    expect(page.locator(".verdict")).to_have_text("Verified")
    assert ("Private words" in page.locator(".story").text_content()) == (how == "compact")
    for name in TABS:
        tab(page, name)
    page.goto("#/runs")
    expect(page.locator(".named")).to_have_count(1)
    expect(page.locator(".named .chip")).to_have_text(["erased"] * (how == "erase"))


def test_an_erased_run_shows_no_other_version_than_the_sliders(page, journal):
    aside(scripted(["Words"]).run_sync, journal, "?", run_id="r1")
    journal.erase(run_id="r1")
    page.goto("#/run?id=r1&at=2")
    expect(page.locator(".notice")).to_contain_text("version 2 is gone")
    expect(page.locator(".body")).to_be_hidden()
    page.get_by_role("slider").press("End")
    expect(page.locator(".story")).to_be_visible()


def test_a_slow_tab_does_not_hold_up_the_next(page, journal):
    ask(journal, "r1")
    page.goto("#/run?id=r1")
    held = hold(page, "waterfall")
    page.get_by_role("button", name="Waterfall").click()
    first_of(page, held)
    page.keyboard.press("5")
    expect(page.locator(".event").first).to_contain_text("run.started")


def test_a_wrong_address_leaves_no_blank_page(page, journal):
    ask(journal, "r1")
    page.goto("#/run?id=nope")
    expect(page.get_by_role("alert")).to_contain_text("There is no run 'nope'")
    for at in ("9999", "-3", "1.5", "soon"):
        page.goto(f"#/run?id=r1&at={at}")
        expect(page).not_to_have_url(f"#/run?id=r1&at={at}")
        expect(page.locator(".story")).to_contain_text("Input")


def test_a_step_of_the_path_keeps_the_focus(page, journal):
    aside(shop.review().run_sync, journal, {"topic": "Returns", "rounds": 0}, run_id="r1")
    page.goto("#/run?id=r1&tab=graph")
    page.get_by_role("button", name="check").press("Enter")
    expect(page.locator(".path button")).to_have_count(2)
    expect(page.get_by_role("button", name="check")).to_be_focused()


def test_a_slow_tool_shows_in_the_waterfall_and_is_not_left_running_by_a_kill(page, journal):
    may_end = threading.Event()

    @es.tool(read_only=True)
    def dig():
        may_end.wait()

    agent = scripted([["Let me dig. " * 5, call("dig")]], [dig], delay=0.03)
    agent.start_sync(journal, "Dig.", run_id="r1")
    page.goto("#/run?id=r1&tab=waterfall")
    expect(page.locator(".waterfall")).to_be_visible()
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.resume_sync, journal, "r1")
        try:
            expect(page.locator(".bar", has_text="dig")).to_contain_text("going on")
            tab(page, "conversation")
            expect(page.locator(".call .status")).to_have_text("Running")
            journal.runs.kill("r1")
            expect(page.locator(".call .status")).to_have_text("Unfinished")
            tab(page, "graph")
            expect(page.locator(".node[data-state=unfinished]")).to_have_text("dig")
        finally:
            may_end.set()


def test_a_long_run_is_read_a_stretch_at_a_time(page, journal):
    model = ScriptedModel([*[call("lookup", sku=f"A{n}") for n in range(160)], "Done."])
    agent = es.Agent(
        "long", model=model, tools=[lookup], limits=es.Limits(model_calls=200, tool_calls=200)
    )
    newest = aside(agent.run_sync, journal, "Go.", run_id="r1").version
    page.goto("#/run?id=r1")
    expect(page.locator(".story")).to_contain_text("Done.")
    while (earlier := page.locator(".earlier")).count():
        calls = page.locator(".call").count()
        earlier.evaluate("button => { button.click(); button.click() }")
        expect(page.locator(".call")).not_to_have_count(calls)
    expect(page.locator(".user")).to_have_count(1)
    expect(page.locator(".call")).to_have_count(160)
    tab(page, "waterfall")
    page.get_by_role("button", name="Later").click()
    expect(page.locator(".pager")).to_contain_text("301 to 322 of 322")
    tab(page, "events")
    page.get_by_role("slider").fill("1")
    expect(page.locator(".pager")).to_contain_text(f"1 to 200 of {newest}")
    page.get_by_role("button", name="Later").press("Enter")
    expect(page.locator(".event[aria-current] .number")).to_have_text("201")
    expect(page.get_by_role("button", name="Later")).to_be_focused()
    page.goto("#/run?id=r1&at=400")
    expect(page.locator(".story > *").last).to_be_in_viewport()


def test_an_open_page_notices_an_edited_event(page, tmp_path):
    hurry(page)
    with es.connect(tmp_path / "runs.db") as own, served(local_app(own, "token", False)) as url:
        aside(scripted(["It was dented."]).run_sync, own, "?", run_id="r1")
        page.goto(f"{url}/token/#/run?id=r1")
        expect(page.locator(".verdict")).to_have_text("Verified")
        with closing(sqlite3.connect(tmp_path / "runs.db")) as database, database:
            edit = "UPDATE eventstore_events SET data = replace(data, 'dented', 'intact')"
            unguarded(database).execute(edit)
        expect(page.locator(".verdict")).to_have_text("Does not verify")
        expect(page.locator(".story")).to_contain_text("It was intact.")
        page.goto("about:blank")


@pytest.mark.parametrize(
    "place", exhaustive_except([""], ["", "&at=3", "&tab=events", "&tab=waterfall"])
)
def test_an_open_page_loses_what_is_erased(page, journal, place):
    hurry(page)
    agent = scenes.researcher()
    aside(agent.run_sync, journal, "Maya's teapots", run_id="r1", labels={"about": "teapots"})
    page.goto(f"#/run?id=r1{place}")
    expect(page.locator(".panel")).to_contain_text("teapots")
    journal.erase(run_id="r1")
    expect(page.locator(".banner")).to_contain_text("content was erased")
    expect(page.locator("main")).not_to_contain_text("teapot", ignore_case=True)


def test_a_compacted_run_reads_as_an_outline_with_its_answer(page, journal):
    hurry(page)
    run = aside(scenes.researcher().run_sync, journal, "Private words", run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".story")).to_contain_text("Private words")
    journal.compact(before=run.ended_at.replace(year=3000), keep="state")
    expect(page.locator(".note")).to_contain_text(
        ["It was given its input", "The model replied", "A tool gave its result", "Compacted"]
    )
    expect(page.locator(".message .markdown")).to_contain_text("Your order")
    expect(page.locator("main")).not_to_contain_text("Private words")


def test_a_failed_run_says_why_at_the_top_and_can_be_retried(page, journal):
    hurry(page)
    script = [["Long.\n" * 80, call("lookup", sku="A1")], es.ModelError("It is overloaded.")]
    aside(scripted(script, [lookup]).run_sync, journal, "?", run_id="r1")
    page.goto("#/run?id=r1")
    expect(page.locator(".banner", has_text="It is overloaded.")).to_be_in_viewport()
    expect(page.locator(".model header .status")).to_have_text("Failed")
    tab(page, "graph")
    expect(page.locator(".node[data-state=failed]")).to_contain_text("the model")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Retry run").click()
    expect(page.locator(".banner")).to_have_text("Waits for a worker")
    assert journal.runs.history("r1")[-1].event.by == "dana"
    aside(scripted(["Done."] * 3, [lookup]).resume_sync, journal, "r1")
    expect(page.locator(".node[data-state=done]")).to_contain_text(["the model", "end"])
    tab(page, "conversation")
    expect(page.locator(".story")).to_contain_text("Retried · dana")


def test_a_failed_run_of_another_framework_offers_no_retry(page, journal):
    from pydantic_ai import Agent
    from pydantic_ai.models.function import FunctionModel

    from eventstore.adapters.pydantic_ai import JournalCapability

    def overloaded(messages, info):
        raise ValueError("It is overloaded.")

    agent = Agent(FunctionModel(overloaded), capabilities=[JournalCapability(journal)])
    with pytest.raises(ValueError, match="overloaded"):
        aside(agent.run_sync, "?")
    page.goto(f"#/run?id={journal.runs.list()[0].id}")
    expect(page.locator(".banner")).to_contain_text("It is overloaded.")
    expect(page.get_by_role("button", name="Retry run")).to_have_count(0)
    expect(page.locator(".story")).not_to_contain_text(re.compile("values_kept|model.messages"))


def test_an_approval_that_has_expired_is_told_at_the_top(page, journal):
    aside(scenes.refunder().run_sync, journal, "?", run_id="r1")
    with Clock() as clock:
        clock.advance(timedelta(days=2))
        page.goto("#/run?id=r1")
        expect(page.locator(".banner")).to_contain_text("Nobody approved refund by")
        expect(page.get_by_role("button", name="Waits for an answer")).to_have_count(0)


def test_pages_about_runs_mark_their_section_and_say_who_reads_on_a_phone(page, journal):
    scenes.orphan(journal, "r1")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("")
    expect(page.locator(".shares .status")).to_have_text(["Stalled", "Stalled"])
    expect(page.get_by_text("Acting as dana")).to_be_in_viewport()
    for address in ("thread?id=t1", "request?id=r1", "compare?id=r1"):
        page.goto("#/tasks")
        expect(page.locator("#nav [aria-current]")).to_have_text("Tasks")
        page.goto(f"#/{address}")
        expect(page.locator("#nav [aria-current]")).to_have_text("Runs")


def test_timers_and_signals_are_told_at_the_top_and_in_the_story(page, journal):
    hurry(page)
    aside(scenes.collector().run_sync, journal, {}, run_id="r1")
    journal.runs.send("r1", "shipped")
    page.goto("#/run?id=r1")
    expect(page.locator(".banner")).to_contain_text("Waits for the signal “paid” until")
    expect(page.locator(".details .chip")).to_have_text("shipped")
    journal.runs.send("r1", "paid", {"cents": 3450})
    aside(scenes.collector().resume_sync, journal, "r1")
    expect(page.locator(".banner")).to_contain_text("Sleeps until")
    expect(page.locator(".note")).to_contain_text(["“paid” sent", "“paid” received", "Sleeps"])


def test_an_address_at_the_newest_event_stays_at_that_event(page, journal):
    hurry(page)
    newest = aside(scenes.collector().run_sync, journal, {}, run_id="r1").version
    page.goto("#/run?id=r1")
    page.get_by_role("button", name="Previous event").click()
    page.get_by_role("button", name="Next event").click()
    expect(page).to_have_url(f"#/run?id=r1&at={newest}")
    page.reload()
    expect(page.locator(".story")).to_be_visible()
    journal.runs.send("r1", "shipped")
    expect(page.locator("output")).to_have_text(f"Event {newest} of {newest + 1}")
    expect(page.locator(".story")).not_to_contain_text("shipped")
    page.get_by_role("button", name="Latest").click()
    expect(page.locator(".story")).to_contain_text("shipped")
    expect(page).to_have_url("#/run?id=r1")


def test_long_ids_neither_overflow_nor_break_words(page, journal):
    for address in aside(scenes.crowd, journal):
        page.goto("about:blank")
        page.goto(f"#/{address}")
        expect(page.locator("main:not([inert]) h1")).to_be_visible()
        for width in (1024, 360):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") == width, address
            assert page.evaluate(BROKEN_WORDS) == [], (address, width)


def test_a_run_of_langgraph_opens_on_every_page(page, journal):
    from examples.langgraph_refunds import ask as ask_langgraph

    for message in ("Refund order 7", "What did I ask first?"):
        aside(ask_langgraph, journal, message)
    page.goto("#/runs?tool=refund")
    page.locator("a.title").click()
    expect(page.locator(".verdict")).to_have_text("Verified")
    expect(page.locator(".call")).to_contain_text("Done")
    expect(page.locator(".arriving")).to_have_count(0)
    for name in reversed(TABS):
        tab(page, name)
    page.get_by_role("link", name="What was sent").first.click()
    expect(page.locator("h1")).to_have_text("What was sent at m1")
    expect(page.locator("main .message")).to_contain_text("Refund order 7")
    page.goto("#/thread?id=customer-1")
    expect(page.locator(".thread .said:not(:empty)")).to_have_text(
        [
            "Refund order 7",
            "Done. Order 7 is refunded.",
            "What did I ask first?",
            "You asked: Refund order 7",
        ]
    )
