"""What recording adds to a model or tool call of each framework.

uv run python -m benchmarks.frameworks [--rounds 7] [--postgres] [--large]

An agent makes ten model calls and nine tool calls in a run, on OpenAI's own client.
Its transport answers at once, so all that is timed is the framework, the client and the journal.
The figure is the least time of a run with a recorder, less that of a run without, over the calls.
`--large` gives the agent 20 tools, 30 turns and results of 4 KB.
It has the run's own start and end in it. The exit code is 1 if recording adds 2 ms or more.
"""

import argparse
import asyncio
import json
import os
import sys
import time
from contextlib import ExitStack
from functools import partial

import httpx2
import openai

import eventstore as es
from tests import postgres

from .race import sqlite_file

os.environ |= {"LANGSMITH_TRACING": "false", "PYDANTIC_AI_NO_BANNER": "1"}

TURNS, TOOLS, SENTENCES = (30, 20, 64) if "--large" in sys.argv else (10, 1, 4)
RUNS, MOST_MS = 5, 2
CALLS = 2 * TURNS - 1
PROMPT = "Look up each of the orders, and tell me which of them are late. " * 4
BUDGET = es.Budget(usd="100")


def look_up(order: int) -> str:
    """Find an order."""
    return f"Order {order} left the warehouse on Monday, and is due on Thursday. " * SENTENCES


def another_tool(number):
    def tool(customer: str, since: str, statuses: list[str], limit: int = 20) -> str:
        """Find a customer's orders that have one of these statuses, the newest first."""
        return ""

    tool.__name__ = f"search_{number}"
    return tool


FUNCTIONS = [look_up, *map(another_tool, range(1, TOOLS))]


def respond(request):
    turn = len(json.loads(request.content)["messages"]) // 2 + 1
    function = {"name": "look_up", "arguments": json.dumps({"order": turn})}
    calls = [{"id": f"call_{turn}", "type": "function", "function": function}]
    said = {"tool_calls": calls} if turn < TURNS else {"content": "None of them is late."}
    choice = {"index": 0, "message": {"role": "assistant"} | said, "finish_reason": "stop"}
    usage = {"prompt_tokens": 900, "completion_tokens": 20, "total_tokens": 920}
    head = {"id": f"reply_{turn}", "object": "chat.completion", "created": 1, "model": "gpt-4.1"}
    return httpx2.Response(200, json=head | {"choices": [choice], "usage": usage})


def client():
    http = httpx2.AsyncClient(transport=httpx2.MockTransport(respond))
    return openai.AsyncOpenAI(base_url="http://127.0.0.1", api_key="none", http_client=http)


def langgraph(journal, budget, is_async):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    from eventstore.adapters.langgraph import JournalCallbacks

    transport = httpx2.MockTransport(respond)
    model = ChatOpenAI(
        model="gpt-4.1",
        base_url="http://127.0.0.1",
        api_key="none",
        http_client=httpx2.Client(transport=transport),
        http_async_client=httpx2.AsyncClient(transport=transport),
    )
    graph, input = create_agent(model, FUNCTIONS), {"messages": [("user", PROMPT)]}
    config = {"callbacks": [JournalCallbacks(journal, budget=budget)] if journal else []}

    async def run():
        return await graph.ainvoke(input, config) if is_async else graph.invoke(input, config)

    return run


def openai_agents(journal, budget):
    import agents

    from eventstore.adapters.openai_agents import JournalRunner

    model = agents.OpenAIChatCompletionsModel("gpt-4.1", client())
    agent = agents.Agent("shop", model=model, tools=[*map(agents.function_tool, FUNCTIONS)])
    runner = JournalRunner(journal, budget=budget) if journal else agents.Runner
    config = agents.RunConfig(tracing_disabled=True)
    return lambda: runner.run(agent, PROMPT, run_config=config, max_turns=TURNS)


def pydantic_ai(journal, budget):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    from eventstore.adapters.pydantic_ai import JournalCapability

    model = OpenAIChatModel("gpt-4.1", provider=OpenAIProvider(openai_client=client()))
    capabilities = [JournalCapability(journal, budget=budget)] if journal else []
    agent = Agent(model, name="shop", tools=FUNCTIONS, capabilities=capabilities)
    return lambda: agent.run(PROMPT)


FRAMEWORKS = {
    "LangGraph, `invoke`": partial(langgraph, is_async=False),
    "LangGraph, `ainvoke`": partial(langgraph, is_async=True),
    "OpenAI Agents SDK": openai_agents,
    "Pydantic AI": pydantic_ai,
}


async def least_ms(runs, rounds):
    """For each of the runs, which take turns, per call."""
    os.sync()  # So that nobody pays for the files that were written before.
    least = [float("inf")] * len(runs)
    for _ in range(rounds * RUNS):
        for index, run in enumerate(runs):
            began = time.perf_counter()
            await run()
            least[index] = min(least[index], (time.perf_counter() - began) * 1000 / CALLS)
    return least


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--large", action="store_true")
    options, added = parser.parse_args(), []
    print("| ms a call | Alone | Recording adds | With a budget, it adds |\n|---|---|---|---|")
    with ExitStack() as stack:
        server = options.postgres and stack.enter_context(postgres.server())
        for name, make in FRAMEWORKS.items():
            with (
                postgres.database(server) if server else sqlite_file() as url,
                es.connect(url) as journal,
            ):
                runs = [make(None, None), make(journal, None), make(journal, BUDGET)]
                alone, recorded, budgeted = asyncio.run(least_ms(runs, options.rounds))
                run = journal.runs.list(limit=1)[0]
            assert (run.status, run.model_calls + run.tool_calls) == ("completed", CALLS)
            added.append(recorded - alone)
            print(f"| {name} | {alone:.2f} | {added[-1]:.2f} | {budgeted - alone:.2f} |")
    return max(added) >= MOST_MS


if __name__ == "__main__":
    sys.exit(main())
