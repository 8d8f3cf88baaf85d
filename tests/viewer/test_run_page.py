"""A run's page, in headless Chromium."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.harness.testing import ScriptedModel, call

from ..harness.helpers import scripted
from ..samples import lookup
from . import shop
from .steps import TABS, aside, ask, first_of, hold, tab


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


@pytest.mark.parametrize("how", ["compact", "erase"])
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
