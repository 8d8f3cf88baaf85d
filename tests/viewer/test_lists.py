"""The overview, tasks, schedules and budgets, in headless Chromium."""

from datetime import timedelta

import anyio
import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.harness.testing import Clock

from . import shop
from .browser import next_poll
from .steps import aside

pytestmark = pytest.mark.exhaustive


def test_the_first_page_has_the_queues_the_spending_and_the_latest_runs(page, journal):
    aside(shop.fill, journal)
    page.goto("")
    expect(page.locator(".tile strong")).to_have_text(["1", "0", "1", "0"])
    expect(page.locator("tbody tr")).to_contain_text(["email"])
    spent = sum(one.spent.usd for one in journal.budgets.totals().values())
    shown = page.locator(".ends strong").first.text_content()
    assert abs(float(shown.lstrip("$")) / float(spent) - 1) < 0.01
    expect(page.get_by_role("link", name="refund-1042").last).to_be_visible()
    page.locator(".tally", has_text="Failed").click()
    expect(page.locator("tbody tr")).to_contain_text(["triage-7"])


def test_a_task_shows_its_deadline_its_error_who_stopped_it_and_its_parent(page, journal):
    journal.tasks.spawn("batch", id="t1")
    journal.tasks.spawn("part", id="t2", parent_id="t1", timeout=timedelta(days=1))
    journal.scoped(actor="sam").tasks.cancel("t2", "Not needed.")
    page.goto("#/tasks")
    page.get_by_role("link", name="part").click()
    for words in ("Deadline", "Cancelled by sam", "Not needed."):
        expect(page.locator("main .facts")).to_contain_text(words)
    expect(page.locator("main .facts .bad")).to_have_text("cancelled")
    page.get_by_role("link", name="t1").click()
    expect(page.locator("h1")).to_have_text("batch")


def test_a_schedule_says_when_it_is_overdue_and_leads_to_what_it_started(page, journal):
    journal.schedules.set("nightly", "0 3 * * *", zone="Europe/Berlin", task="report")
    page.clock.install()
    page.goto("#/schedules")
    row = page.locator("tbody tr")
    expect(row).to_contain_text("0 3 * * *Europe/Berlin")
    expect(row).not_to_contain_text("Overdue")
    with Clock() as clock:
        clock.advance(timedelta(days=2))
        next_poll(page)
        expect(row).to_contain_text("Overdue")
        worker = es.Worker(journal, tasks={"report": lambda input: "Done."})
        aside(anyio.run, lambda: worker.serve(until_idle=True))
        next_poll(page)
        row.get_by_role("link", name="All that it started").click()
        expect(page.locator("a.title")).to_have_text(["report"])
        page.go_back()
        row.get_by_role("link", name="Last").click()
        expect(page.locator("h1")).to_have_text("report")


def test_a_budget_shows_what_is_left_who_spent_it_and_a_chart_that_agrees(page, journal):
    aside(shop.fill, journal)
    journal.budgets.open("daily", es.Budget(usd="10", period="day"))
    journal.budgets.charge("daily", usd="8.001")
    page.clock.install()
    page.goto("#/budgets")
    daily, support = [page.locator(".budget", has_text=name) for name in ("daily", "support")]
    expect(support.get_by_role("link", name="refund-1041", exact=True)).to_be_visible()
    expect(daily).to_contain_text("$1.99 left")
    tomorrow = journal.budgets.get("daily").period_start + timedelta(days=1)
    expect(daily.locator("header time")).to_have_attribute("title", f"{tomorrow:%F}T00:00:00.000Z")
    with Clock() as clock:
        clock.advance(timedelta(days=2))
        next_poll(page)
        expect(daily).to_contain_text("$10.00 left")
        expect(daily.locator("circle").last).to_contain_text("$0.00 by")
        expect(daily.locator(".shares")).to_have_count(0)
