import json

import pytest

import eventstore as es
from eventstore.boards.api import Board
from eventstore.harness.testing import ScriptedModel, call
from eventstore.harness.tools.todo import todo_tool

from .support import SECRET, caller

CARD = {"id": "task-1", "title": "Refund", "plan": ["$5"]}
WAYS_AROUND = [
    *[
        ("update_status", {"id": "task-1", "status": status})
        for status in ("todo", "approved", "in_progress", "blocked", "done")
    ],
    ("edit", {"id": "task-1", "approvalMode": "not_required"}),
    ("edit", {"id": "task-1", "approvalMode": ""}),
    ("replace", {"cards": [CARD | {"status": "ready"}]}),
    ("replace", {"cards": [CARD | {"approvalMode": "not_required"}]}),
    ("replace", {"cards": [{"title": "Refund"}]}),
    ("add", {"content": "refund", "status": "in_progress"}),
    ("add", {"content": "Other", "status": "ready"}),
    ("remove", {"id": "task-1"}),
    ("clear", {}),
]


def test_an_agent_keeps_its_threads_board(journal):
    script = [
        call("todo", op="add", content="Write", notes="Soon", objective=None),
        call("todo", op="edit", id="task-1", notes="", status="Started"),
        call("todo", op="add", content="Send", status="in_progress"),
        "Done.",
    ]
    agent = es.Agent("a", model=ScriptedModel(script), tools=[todo_tool()])
    run = agent.run_sync(journal, "Go", thread_id="t")
    results = [one for one in journal.runs.transcript(run.id) if isinstance(one, es.ToolResult)]
    assert json.loads(results[1].text) == {
        "threadId": "t",
        "cards": journal.board("t").export()["cards"],
        "markdown": "- [~] Write  `(task-1)`",
    }
    assert "'task-1' is in_progress" in results[2].text
    assert journal.board("t").history()[-1].event.by == f"run:{run.id}"


def test_a_run_with_no_thread_has_its_trees_scratch_board(memory):
    model = ScriptedModel([call("todo", op="add", content="A"), "Done."])
    run = es.Agent("a", model=model, tools=[todo_tool()]).run_sync(memory, "Go", run_id="r")
    assert [card.title for card in Board.of(memory, run).cards()] == ["A"]
    assert Board.of(memory, run).history()[-1].root_id == "r"
    assert len(caller(memory, thread_id=None, root_id="r")("list")["cards"]) == 1
    assert caller(memory, thread_id=None, root_id="other")("list")["cards"] == []
    assert memory.board("r").cards() == []


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        ("add", {"content": "B"}),
        ("edit", {"id": "task-1", "content": "B"}),
        ("update_status", {"id": "task-1", "status": "done"}),
        ("remove", {"id": "task-1"}),
        ("replace", {"cards": [{"title": "B"}]}),
        ("clear", {}),
    ],
)
def test_a_repeated_call_does_nothing_even_after_other_changes(journal, op, arguments):
    board, todo = journal.board("t"), caller(journal)
    board.add("A")
    first = todo(op, key="k", **arguments)
    assert todo(op, key="k", **arguments) == first
    board.replace([{"id": "task-1", "title": "The user's"}])
    before = board.history()
    assert [card["title"] for card in todo(op, key="k", **arguments)["cards"]] == ["The user's"]
    assert board.history() == before


@pytest.mark.parametrize("rejected", [False, True])
@pytest.mark.parametrize(("op", "arguments"), WAYS_AROUND)
def test_the_model_cannot_get_past_the_hosts_card(memory, board, rejected, op, arguments):
    board.add("Refund", plan=["$5"], approval="required")
    if rejected:
        board.revise_plan()
    before = board.history()
    with pytest.raises(es.Refused):
        caller(memory)(op, **arguments)
    assert board.history() == before


def test_the_hook_outranks_the_model_and_sees_each_rewording(memory, board):
    todo = caller(memory, lambda card, ctx: "required" if "Refund" in card.title else None)
    todo("add", content="Refund 1", approvalMode="not_required")
    todo("add", content="Look", approvalMode="not_required", status="in_progress")
    assert board.get("task-2").approval_mode is None
    todo("edit", id="task-2", content="Refund 2")
    assert [card.status for card in board.cards()] == ["awaiting_approval"] * 2


def test_an_approval_is_for_the_plan_that_the_user_saw(memory, board):
    todo = caller(memory, "required")
    todo("replace", cards=[CARD])
    for change in ({"plan": ["$500"]}, {"status": "rejected"}):
        with pytest.raises(es.Refused, match="is awaiting_approval"):
            todo("edit", id="task-1", **change)
    todo("clear")
    todo("replace", cards=[CARD | {"plan": ["$500"]}])
    with pytest.raises(es.NotFound):
        board.decide_plan("task-1", True)


def test_rewording_takes_the_approval_and_the_claim_away(memory, board):
    todo = caller(memory, "required")
    todo("replace", cards=[CARD])
    board.decide_plan("task-1", True)
    claim = board.claim_next(worker="w")
    assert todo("edit", id="task-1", notes="Going well")["cards"][0]["status"] == "in_progress"
    with pytest.raises(es.Refused, match="needs approval"):
        todo("edit", id="task-1", plan=["$500"], status="done")
    assert todo("edit", id="task-1", plan=["$500"])["cards"][0]["status"] == "awaiting_approval"
    with pytest.raises(es.Refused):
        board.heartbeat(claim)


def test_an_approval_serves_once(memory, board):
    todo = caller(memory, "required")
    todo("replace", cards=[CARD])
    board.decide_plan("task-1", True)
    todo("update_status", id="task-1", status="done")
    for change in ({"status": "todo"}, {"status": "ready"}, {"plan": ["$500"]}):
        with pytest.raises(es.Refused, match="is done"):
            todo("edit", id="task-1", **change)


def test_a_repeated_secret_is_no_rewording_and_another_is(memory, board):
    todo = caller(memory, "required")
    todo("add", content="Deploy", plan=[SECRET])
    board.decide_plan("task-1", True)
    [card] = todo("replace", cards=todo("list")["cards"])["cards"]
    assert (card["status"], card["plan"]) == ("ready", [SECRET])
    [card] = todo("edit", id="task-1", plan=[SECRET[:-1] + "b"])["cards"]
    assert card["status"] == "awaiting_approval"


def test_the_model_does_not_set_the_hosts_fields(memory, board):
    board.add("A", source_metadata={"urgency": 1})
    cards = [{"title": "B", "sourceMetadata": {"urgency": 9}}, {"id": "task-1", "title": "A"}]
    caller(memory)("replace", cards=cards)
    assert [(card.title, card.urgency) for card in board.cards()] == [("B", 0), ("A", 1)]


@pytest.mark.parametrize(
    ("op", "arguments", "cause"),
    [
        ("add", {}, "needs content"),
        ("list", {"threadId": "other"}, "threadId"),
        ("decide_plan", {"id": "task-1"}, "is not one of"),
        ("replace", {"cards": None}, "needs cards"),
        ("clear", {"id": "task-1"}, "use remove"),
        ("replace", {"cards": [{"title": "A", "approved": True}]}, "unknown field 'approved'"),
    ],
)
def test_bad_arguments_say_what_is_wrong(memory, op, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        caller(memory)(op, **arguments)
