"""Give an agent an MCP server's tools. This file is the server too: `python mcp_tools.py`."""

import sys

import anyio
from mcp.server.mcpserver import MCPServer

import eventstore as es
from eventstore.adapters.mcp import mcp_tools
from eventstore.harness.testing import ScriptedModel, call

server = MCPServer("shop")


@server.tool()
def lookup(order: int) -> str:
    """What an order cost."""
    return f"Order {order} cost $40."


@server.tool()
def refund(order: int) -> str:
    """Pay an order back."""
    return f"Order {order} is refunded."


async def main() -> None:
    model = ScriptedModel([call("lookup", order=7), call("refund", order=7), "You have $40 back."])
    policies = {"lookup": {"read_only": True}, "refund": {"payment": True}}
    async with mcp_tools([sys.executable, __file__, "serve"], policies) as tools:
        with es.connect(":memory:") as journal:
            agent = es.Agent("support", model=model, tools=tools)
            run = await agent.run(journal, "Please refund order 7.")
            print(f"{run.status}: {run.pending[0].tool} needs approval")
            journal.runs.answer(run.id, run.pending[0].id, es.Approve())
            print((await agent.resume(journal, run.id)).output)


if __name__ == "__main__":
    if "serve" in sys.argv:
        server.run()
    else:
        anyio.run(main)
