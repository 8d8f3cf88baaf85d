"""The cards on which people decide: none may record what its reader did not choose."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.adapters.viewer import inbox
from eventstore.harness.testing import Clock, call

from ..harness.helpers import counted, echo, events, scripted
from . import shop
from .browser import next_poll
from .steps import aside, ask, first_of

pytestmark = pytest.mark.exhaustive

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


class Review(es.Middleware):
    def after_model(self, call, result):
        return es.Pause("Is it polite?") if result.reply.text else None

    def after_tool(self, call, result):
        return es.Pause("Is it right?")

    def after_node(self, call, result):
        return es.Pause("Is it true?")


class Shout(es.Middleware):
    def after_tool(self, call, result):
        return es.Replace(result.result.upper())


def refunds(journal, *run_ids, **policy):
    refund, _ = counted(payment=True, **policy)
    for order, run_id in enumerate(run_ids):
        agent = scripted([call("refund", order=order), echo], [refund])
        aside(agent.run_sync, journal, "Refund it.", run_id=run_id)


def answers(journal, run_id):
    return [event.answer for event in events(journal, run_id, "run.answered")]


def answer_as_sam(journal, run_id, answer):
    journal.scoped(actor="sam").runs.answer(run_id, journal.runs.get(run_id).pending[0].id, answer)


def card(page, text):
    return page.locator(".pending", has_text=text)


def choose(card, label):
    card.locator(".choices").get_by_role("button", name=label, exact=True).click()


def decide(card, label, text=None):
    choose(card, label)
    if text is not None:
        card.get_by_role("textbox").fill(text)
    card.locator(".confirm button").click()


@pytest.mark.parametrize("device", [PHONE])
def test_no_card_moves_under_a_finger_and_the_confirmation_names_the_run(page, journal):
    refunds(journal, "r1", "r2")
    page.clock.install()
    page.goto("#/inbox")
    expect(page.locator(".pending")).to_have_count(2)
    places = [one.bounding_box() for one in page.locator(".pending").all()]
    answer_as_sam(journal, "r1", es.Deny("A duplicate."))
    refunds(journal, "r3")
    next_poll(page)
    expect(card(page, "r1")).to_contain_text("Denied by sam")
    assert [card(page, id).bounding_box() for id in ("r1", "r2")] == places
    expect(page.locator(".pending").last).to_contain_text("r3")

    card(page, "r2").get_by_role("button", name="Approve").tap()
    assert answers(journal, "r2") == []
    page.get_by_role("button", name="Approve refund in run r2").tap()
    expect(page.locator("#toast")).to_have_text("Approved refund in run r2, as dana.")
    assert (answers(journal, "r2"), answers(journal, "r3")) == ([es.Approve()], [])
    expect(page.locator(".decided")).to_have_count(2)
    page.keyboard.press("n")
    expect(page.locator(".pending")).to_have_count(1)


def test_a_question_gets_just_the_kind_of_value_that_was_chosen(page, journal):
    ask(journal, "r1", "r2", "r3")
    page.goto("#/inbox")
    offered = card(page, "r1").get_by_role("button")
    expect(offered).to_have_text(["Answer with text", "Answer with JSON", "Yes", "No"])
    choose(card(page, "r1"), "Answer with text")
    page.keyboard.type("1984\n")
    expect(card(page, "r1")).to_contain_text("Answered by dana")

    for typed, fault in [("Dune", "malformed"), ("0.12345678901234567890123", "rounded")]:
        decide(card(page, "r2"), "Answer with JSON", typed)
        expect(card(page, "r2").get_by_role("alert")).to_contain_text(fault)
        choose(card(page, "r2"), "Yes")
        expect(card(page, "r2").get_by_role("textbox")).to_have_count(0)
    decide(card(page, "r2"), "Answer with JSON", "1984")
    decide(card(page, "r3"), "No")
    expect(page.locator(".decided")).to_have_count(3)
    given = [answers(journal, id) for id in ("r1", "r2", "r3")]
    assert given == [[es.Result("1984")], [es.Result(1984)], [es.Deny()]]


def test_a_pause_can_only_be_ended(page, journal):
    scripted(["Hello."]).start_sync(journal, "Hi.", run_id="r1")
    journal.runs.steer("r1", "pause")
    page.goto("#/inbox")
    expect(card(page, "r1").get_by_role("button")).to_have_text(["Let it go on"])
    decide(card(page, "r1"), "Let it go on")
    expect(page.locator("#toast")).to_contain_text("Ended the pause in run r1")
    assert journal.runs.get("r1").pending == ()


def test_a_held_key_and_a_double_click_decide_nothing(page, journal):
    refunds(journal, "r1")
    page.goto("#/inbox")
    card(page, "r1").get_by_role("button", name="Deny").focus()
    for _ in range(4):  # All but the first repeat.
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    card(page, "r1").locator(".confirm button").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    card(page, "r1").get_by_role("textbox").focus()
    page.keyboard.type("Too late.\n")
    expect(card(page, "Denied by dana")).to_be_focused()
    assert answers(journal, "r1") == [es.Deny("Too late.")]


def test_a_review_shows_what_is_held_back(page, journal):
    look, _ = counted("look", read_only=True)
    tool = scripted([call("look", order=7)], [look], middleware=[Review(), Shout()])
    model = scripted(["Go away."], middleware=[Review()])
    graph = es.Graph("pricing", start="price", middleware=[Review()])
    graph.node(lambda state: {"usd": 34.0}, name="price")
    aside(tool.run_sync, journal, "?", run_id="of-tool")
    aside(model.run_sync, journal, "?", run_id="of-model")
    aside(graph.run_sync, journal, {}, run_id="of-node")
    page.goto("#/inbox")
    expect(page.locator(".pending pre")).to_have_text(["LOOK 7", "Go away.", '{ "usd": 34.0 }'])
    decide(card(page, "of-node"), "Give a result", '{"usd": 35}')
    decide(card(page, "of-model"), "Give a result", "42")
    expect(page.locator(".decided")).to_have_count(2)
    assert aside(graph.resume_sync, journal, "of-node").output == {"usd": 35}
    assert answers(journal, "of-model") == [es.Result("42")]


def test_arguments_are_edited_exactly_and_checked(page, journal):
    @es.tool(payment=True)
    def pay(account: int, rate: float, cents: int, memo: str):
        return "Paid."

    asked = {"account": 2**63 - 1, "rate": 1.0, "cents": 3450, "memo": "a\u202eb"}
    aside(scripted([call("pay", **asked)], [pay]).run_sync, journal, "?", run_id="r1")
    page.goto("#/inbox")
    choose(card(page, "r1"), "Edit arguments")
    field = page.get_by_role("textbox")
    shown = field.input_value()
    assert "\\u202e" in shown
    field.fill(shown.replace("3450", '"all"'))
    field.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("cents")
    field.fill(shown.replace("3450", "1000"))
    page.get_by_role("button", name="Approve the edited pay in run r1").click()
    expect(card(page, "r1")).to_contain_text("Edited and approved by dana")
    assert repr(answers(journal, "r1")) == repr([es.Approve(arguments=asked | {"cents": 1000})])


def test_an_approval_shows_its_deadline_and_ends_at_it(page, journal):
    refunds(journal, "r1", approval_timeout=timedelta(days=1))
    page.clock.install()
    page.goto("#/inbox")
    deadline = card(page, "r1").locator(".warn time").get_attribute("title")
    assert deadline[:19] == journal.runs.get("r1").pending[0].expires_at.isoformat()[:19]
    with Clock() as clock:
        clock.advance(timedelta(days=2))
        next_poll(page)
        expect(card(page, "r1")).to_contain_text("Denied at its deadline")


def test_a_sub_agents_cards_keep_their_place_and_their_focus_on_the_parents_page(page, journal):
    refund, _ = counted(payment=True)
    clerk = scripted([[call("refund", order=7), call("refund", order=8)]], [refund], "clerk")
    boss = scripted([call("clerk", input="Go.")], [clerk.as_tool("Refunds.")])
    aside(boss.run_sync, journal, "?", run_id="r1")
    page.goto("#/run?id=r1")
    second = card(page, '"order": 8')
    choose(second, "Deny")
    page.keyboard.type("Only ")
    place = second.bounding_box()
    answer_as_sam(journal, "r1", es.Approve())
    expect(card(page, "Approved by sam").locator("header")).to_contain_text("refund")
    expect(page.get_by_text("count a sub-agent once")).to_be_visible()
    assert second.bounding_box() == place
    page.keyboard.type("one.\n")
    expect(card(page, "Denied by dana")).to_contain_text("Only one.")
    assert journal.runs.get("r1").pending == ()


def test_a_reason_keeps_the_focus_and_a_loser_is_told_who_won(page, journal):
    def overtake(route):
        answer_as_sam(journal, "r2", es.Approve("Checked."))
        route.continue_()

    refunds(journal, "r1", "r2")
    page.route("**/api/answer", overtake)
    page.clock.install()
    page.goto("#/inbox")
    choose(card(page, "r2"), "Deny")
    page.keyboard.type("Not ")
    journal.runs.cancel("r1")
    next_poll(page)
    expect(card(page, "r1")).to_contain_text("the run is cancelled")
    page.keyboard.type("ours.")
    expect(page.get_by_role("textbox")).to_have_value("Not ours.")
    page.keyboard.press("Enter")
    for words in ("Approved by sam", "Checked.", "was not recorded"):
        expect(card(page, "r2")).to_contain_text(words)


def test_an_answer_that_was_overtaken_does_not_bring_a_card_back(page, journal):
    refunds(journal, "r1", "r2")
    page.clock.install()
    page.goto("#/inbox")
    expect(page.locator("#waiting")).to_have_text("2")
    held = []
    page.route("**/api/inbox", lambda route: held.append((route, route.fetch())), times=1)
    next_poll(page)
    route, stale = first_of(page, held)
    decide(card(page, "r1"), "Approve")
    expect(page.locator("#toast")).to_contain_text("Approved")
    route.fulfill(response=stale)
    expect(page.locator(".decided")).to_have_count(1)
    expect(page.locator(".pending")).to_have_count(2)


def test_a_typed_note_outlasts_an_outage(page, journal):
    refunds(journal, "r1")
    page.route("**/api/answer", lambda route: route.abort())
    page.goto("#/inbox")
    choose(card(page, "r1"), "Approve")
    page.keyboard.type("Seen.\n")
    expect(card(page, "r1").get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/api/answer")
    page.keyboard.press("Enter")
    expect(card(page, "r1")).to_contain_text("Approved by dana")
    assert answers(journal, "r1") == [es.Approve("Seen.")]


def test_an_erased_question_leaves_the_page(page, journal):
    refunds(journal, "r1")
    page.clock.install()
    page.goto("#/inbox")
    expect(card(page, "r1")).to_contain_text('"order": 0')
    journal.runs.cancel("r1")
    journal.erase(run_id="r1")
    next_poll(page)
    expect(page.locator(".decided")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("order")


def test_a_plan_shows_all_its_terms_and_is_decided_only_as_it_was_read(page, journal):
    def reword(route):
        journal.scoped(actor="sam").board("t1").edit("task-1", allowed_tools=["refund"])
        route.continue_()

    page.route("**/api/decide", reword, times=1)
    board = journal.board("t1")
    terms = {"objective": "Keep Maya", "assigned_agent": "clerk", "plan": ["Check stock"]}
    terms |= {"acceptance_criteria": ["She agrees"], "allowed_tools": ["email"]}
    board.add("Replace it", status="awaiting_approval", **terms)
    page.goto("#/inbox")
    for words in ("Keep Maya", "clerk", "Check stock", "She agrees", "email"):
        expect(card(page, "Replace it")).to_contain_text(words)
    decide(card(page, "Replace it"), "Approve")
    expect(card(page, "Changed by sam")).to_contain_text("was not recorded")
    assert board.get("task-1").status == "awaiting_approval"
    decide(card(page, "refund"), "Approve")
    expect(card(page, "Approved by dana")).to_be_visible()
    assert board.get("task-1").approved


def test_a_card_is_rejected_on_its_board(page, journal):
    aside(shop.fill, journal)
    page.goto("#/board?id=ticket-1042")
    decide(card(page, "Offer a replacement"), "Reject", "No stock.")
    expect(page.locator(".column", has_text="Rejected")).to_contain_text("Offer a replacement")
    decided = journal.board("ticket-1042").history()[-1]
    assert (decided.event.approved, decided.event.reason, decided.actor) == (
        False,
        "No stock.",
        "dana",
    )


def test_a_run_that_is_out_of_budget_leads_to_that_budget(page, journal):
    journal.budgets.open("team", es.Budget(calls=0, on_exhausted="pause"))
    journal.budgets.open("other", es.Budget())
    aside(scripted(["Hello."]).run_sync, journal, "Hi.", run_id="r1", budgets=["team"])
    page.goto("#/inbox")
    expect(card(page, "r1")).to_contain_text("Out of budget")
    expect(card(page, "r1").get_by_role("button")).to_have_count(0)
    page.get_by_role("link", name="See the budget").click()
    expect(page.locator(".budget h2")).to_have_text(["team"])
    page.keyboard.type("/other\n")
    expect(page.locator(".budget h2")).to_have_text(["other"])
    page.goto("#/run?id=r1")
    for name in ("team", "See the budget"):
        expect(page.get_by_role("link", name=name)).to_have_attribute("href", "#/budgets?id=team")


def test_a_search_of_the_inbox_reaches_past_the_oldest(page, journal, monkeypatch):
    monkeypatch.setattr(inbox, "MOST", 1)
    ask(journal, "r1", "r2", "r3")
    refunds(journal, "r4")
    page.goto("#/inbox")
    expect(page.locator("#waiting")).to_have_text("1+")
    page.get_by_label("Tool").fill("refund")
    page.keyboard.press("Enter")
    decide(card(page, "r4"), "Approve")
    expect(page.locator(".pending")).to_contain_text(["Approved by dana"])
    expect(page.locator("#waiting")).to_have_text("1+")


def test_a_question_of_langgraph_is_answered_in_the_inbox(page, journal):
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import interrupt

    from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver

    def name(state):
        return {"messages": [("ai", interrupt("Which title?"))]}

    builder = StateGraph(MessagesState).add_node(name).add_edge(START, "name")
    graph = builder.compile(checkpointer=JournalSaver(journal))
    callbacks = JournalCallbacks(journal)
    config = {"configurable": {"thread_id": "t1"}, "callbacks": [callbacks]}
    aside(graph.invoke, {"messages": [("user", "Name it.")]}, config)
    page.goto("#/inbox")
    decide(card(page, "Which title?"), "Answer with text", "1984")
    expect(card(page, "Answered by dana")).to_be_visible()
    [run] = journal.runs.list()
    state = aside(lambda: graph.invoke(callbacks.command(run.id), config))
    assert state["messages"][-1].content == "1984"
