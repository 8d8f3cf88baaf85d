"""Finding runs: the filters, the list and a thread."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import eventstore as es
from eventstore.adapters.viewer import filters, search
from eventstore.values.codec import dumps

from ..harness.helpers import echo, scripted
from . import scenes, shop
from .steps import aside, hurry, visit

pytestmark = pytest.mark.exhaustive

IDS = "tbody .short-id"


def look_for(page, **typed):
    visit(page, "runs")
    for name, text in typed.items():
        page.locator(f"input[name={name}]").fill(text)
    page.keyboard.press("Enter")


def test_each_filter_narrows_the_others(page, journal):
    aside(shop.fill, journal)
    journal.runs.label("triage-7", customer="Smith, John", note="a, b=c")
    today = f"{journal.runs.get('triage-7').started_at:%Y-%m-%d}"
    for typed, ids in [
        ({"id": "refund-", "agent": "support"}, ["refund-1042", "refund-1041"]),
        ({"id": "triage-7", "agent": "support"}, []),
        ({"id": "tri", "since": today, "until": today}, ["triage-7"]),
        ({"label": 'customer=Smith, John, note="a, b=c"'}, ["triage-7"]),
        ({"tool": "refund", "text": "ORDER 1041"}, ["refund-1041"]),
        ({"budget": "support", "agent": "support"}, ["refund-1042", "refund-1041"]),
    ]:
        look_for(page, **typed)
        expect(page.locator(".empty" if not ids else IDS)).to_have_count(len(ids) or 1)
        expect(page.locator(IDS)).to_have_text(ids)


def test_a_search_for_a_word_goes_on_through_every_stretch(page, journal, monkeypatch):
    monkeypatch.setattr(search, "SEARCHED", 2)
    for number in range(7):
        word = "teapot" if number in (0, 4) else "kettle"
        aside(scripted([]).start_sync, journal, word, run_id=f"r{number}")
    look_for(page, text="teapot")
    expect(page.locator(".progress")).to_contain_text("Searched 7 runs")
    expect(page.locator(IDS)).to_have_text(["r4", "r0"])


def test_back_returns_to_the_place_in_the_list(page, journal):
    for number in range(40):
        aside(scripted([]).start_sync, journal, "?", run_id=f"r{number}")
    page.goto("#/runs")
    link = page.locator("tr", has_text="r5").locator("a.title")
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(page.locator(".story")).to_be_visible()
    for number in range(3):
        aside(scripted([]).start_sync, journal, "?", run_id=f"new{number}")
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_a_run_whose_owner_died_is_stalled_in_the_list_and_on_its_page(page, journal):
    aside(scenes.orphan, journal, "r1")
    page.goto("#/runs")
    expect(page.locator("tbody .status")).to_have_text(["Stalled", "Stalled"])
    page.locator("a.title").last.click()
    expect(page.locator(".heading .status")).to_have_text("Stalled")
    expect(page.locator(".banner")).to_contain_text("Its owner has stopped")


def test_a_thread_reads_as_one_conversation_and_stays_true(page, journal):
    hurry(page)

    def say(number):
        agent = scripted([lambda messages: f"Heard {echo(messages)}"])
        aside(agent.run_sync, journal, f"word {number}", run_id=f"r{number}", thread_id="t1")

    for number in range(search.THREAD_RUNS + 1):
        say(number)
    journal.runs.fork("r20", turn=1)
    journal.threads.exclude("t1", "r19")
    page.goto("#/run?id=r3")
    page.get_by_role("link", name="t1", exact=True).click()
    said = page.locator(".thread .said")
    expect(said.first).to_have_text("word 1")
    say(21)
    expect(said.last).to_have_text("Heard word 21")
    journal.erase(run_id="r1")
    expect(page.locator(".thread")).to_contain_text("Its content was erased")
    expect(said.first).to_have_text("word 2")
    page.get_by_role("button", name="Show earlier runs").click()
    numbers = [0, *range(2, 22)]
    expect(said).to_have_text([text for n in numbers for text in (f"word {n}", f"Heard word {n}")])
    expect(page.locator(".exchange", has_text="word 19")).to_contain_text("left out")


@given(st.dictionaries(st.text(min_size=1), st.text(), max_size=3))
def test_any_labels_can_be_typed_in_quotes(labels):
    typed = ", ".join(f"{dumps(key).decode()}={dumps(one).decode()}" for key, one in labels.items())
    assert filters.filters({"label": typed})["labels"] == labels


@pytest.mark.parametrize(
    ("typed", "day", "hour"),
    [
        ("2027-01-02", 3, 0),
        ("2 Jan 2027", 3, 0),
        ("2027-01-02 00:00", 2, 0),
        ("2027-01-02T15", 2, 15),
    ],
)
def test_only_a_day_without_a_time_counts_whole(typed, day, hour):
    assert filters.filters({"until": typed})["until"] == datetime(2027, 1, day, hour, tzinfo=UTC)


def test_one_label_with_two_values_is_refused():
    with pytest.raises(es.InvalidValue, match="only one value"):
        filters.filters({"label": "order=7, order=8"})
