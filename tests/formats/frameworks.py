"""Runs of other frameworks that wait for an answer, for the fixtures from format 2 on.

The frameworks are imported late, for that takes seconds and they are optional.
"""

import eventstore as es

THREAD = {"configurable": {"thread_id": "graph"}}


def refund(order: int) -> str:
    """Give the money back."""
    return f"Order {order} is refunded."


def fill(journal):
    graph(journal)[0].invoke({"messages": [("user", "Refund order 7.")]}, THREAD)
    teller(journal)[0].run_sync("Refund order 7.", conversation_id="teller")


def graph(journal):
    from langchain_core.language_models import FakeListChatModel
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import interrupt

    from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver, JournalStore

    def think(state, *, store):
        store.put(("users", "c-12"), "drink", {"text": "Green tea"})
        return {"messages": [FakeListChatModel(responses=["It is due."]).invoke(state["messages"])]}

    def confirm(state):
        return {"messages": [("ai", refund(7) if interrupt("Refund it?") else "It is not.")]}

    builder = StateGraph(MessagesState).add_sequence([think, confirm]).add_edge(START, "think")
    callbacks, saver = JournalCallbacks(journal), JournalSaver(journal, subject="c-12")
    compiled = builder.compile(saver, store=JournalStore(journal, subject="c-12"), name="graph")
    return compiled.with_config(callbacks=[callbacks]), callbacks


def teller(journal):
    from pydantic_ai import Agent, DeferredToolRequests, Tool
    from pydantic_ai.models.test import TestModel

    from eventstore.adapters.pydantic_ai import JournalCapability

    capability = JournalCapability(journal)
    return Agent(
        TestModel(),
        name="teller",
        output_type=[str, DeferredToolRequests],
        tools=[Tool(refund, requires_approval=True)],
        capabilities=[capability],
    ), capability


def approve(journal, thread_id):
    [run] = journal.runs.list(thread_id=thread_id)
    journal.runs.answer(run.id, run.pending[0].id, es.Approve())
    return run.id
