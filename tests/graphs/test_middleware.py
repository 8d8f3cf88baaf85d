import pytest

import eventstore as es

from .helpers import answered, chain


class Once(es.Middleware):
    """Gives its outcome for the first try of node `a`."""

    def __init__(self, hook, outcome):
        setattr(
            self, hook, lambda call, *_: outcome if (call.name, call.attempt) == ("a", 1) else None
        )


def graph_with(hook, outcome):
    ran = []

    def node(name):
        return lambda state: ran.append(name) or {name: 1}

    return chain(*map(node, "abc"), middleware=[Once(hook, outcome)]), ran


@pytest.mark.parametrize(
    ("hook", "outcome", "nodes", "output"),
    [
        ("before_node", es.Continue(), "abc", {"a": 1, "b": 1, "c": 1}),
        ("before_node", es.Replace({"x": 2}), "bc", {"x": 2, "b": 1, "c": 1}),
        ("after_node", es.Replace({"x": 2}), "abc", {"x": 2, "b": 1, "c": 1}),
        ("after_node", es.Retry(), "aabc", {"a": 1, "b": 1, "c": 1}),
        ("before_node", es.Fallback("c"), "cbc", {"b": 1, "c": 1}),
        ("after_node", es.Fallback("c"), "acbc", {"b": 1, "c": 1}),
        ("before_node", es.Goto("c"), "c", {"c": 1}),
        ("after_node", es.Goto("c"), "ac", {"a": 1, "c": 1}),
        ("before_node", es.Stop("early"), "", "early"),
        ("after_node", es.Stop("early"), "a", "early"),
    ],
)
def test_outcomes(journal, hook, outcome, nodes, output):
    graph, ran = graph_with(hook, outcome)
    run = graph.run_sync(journal, {})
    assert ("".join(ran), run.output) == (nodes, output)
    assert graph.replay_sync(journal, run.id).ok


@pytest.mark.parametrize("hook", ["before_node", "after_node"])
@pytest.mark.parametrize("answer", [es.Approve(), es.Result({"a": 5}), es.Deny("Not now.")])
def test_a_pause_takes_each_answer(journal, hook, answer):
    graph, ran = graph_with(hook, es.Pause("Check it."))
    run = graph.run_sync(journal, {})
    assert (run.status, ran) == ("paused", ["a"] * (hook == "after_node"))
    run = answered(graph, journal, run, answer)
    assert ran.count("a") == (hook == "after_node" or answer == es.Approve())
    if isinstance(answer, es.Deny):
        assert run.error.kind == "denied" and "Not now." in run.error.message
    else:
        assert run.output == {"a": 1 if answer == es.Approve() else 5, "b": 1, "c": 1}
    assert graph.replay_sync(journal, run.id).ok


def test_a_deferred_node_takes_its_tasks_result(journal):
    graph, ran = graph_with("before_node", es.Defer("render", 4))
    run = graph.run_sync(journal, {})
    claim = journal.tasks.claim("w1")
    journal.tasks.complete(claim, {"a": claim.task.input})
    assert graph.resume_sync(journal, run.id).output == {"a": 4, "b": 1, "c": 1}
    assert ran == ["b", "c"]


def test_endless_retries_come_to_an_end(journal):
    class Always(es.Middleware):
        def after_node(self, call, result):
            return es.Retry()

    run = chain(lambda state: 1 / 0, middleware=[Always()]).run_sync(journal, {})
    assert "ZeroDivisionError" in run.error.message


def test_two_guards_of_one_name_each_need_their_own_answer(journal):
    ran = []
    graph = chain(ran.append, middleware=[Once("before_node", es.Pause(why)) for why in "12"])
    run = answered(graph, journal, graph.run_sync(journal, {}), es.Approve())
    assert ([one.reason for one in run.pending], ran) == (["2"], [])
    assert answered(graph, journal, run, es.Approve()).status == "completed"


def test_what_is_no_middleware_is_refused_at_once():
    with pytest.raises(es.UsageError, match="takes a list"):
        chain(print, middleware=[es.Retries])
