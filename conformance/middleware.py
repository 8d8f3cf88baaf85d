"""What middleware around an agent's model and tools must do, whatever it is for.

The factory gives a `MiddlewareExample`, or a context manager of one. Its pauses are approved.
Its delays are waited for, so keep them short.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eventstore.harness.agents.agent import Agent
from eventstore.harness.middleware import hooks as m
from eventstore.harness.models.model import ModelError
from eventstore.harness.running.options import Limits
from eventstore.harness.testing import Entry, ScriptedModel, call
from eventstore.harness.tools.tool import Tool, tool
from eventstore.journal import AnyJournal
from eventstore.runs.state import Run
from eventstore.values.messages import Message, ToolCall

from .checks import check
from .playing import play
from .suite import Suite

__all__ = ["SUITE", "MiddlewareExample", "MiddlewareTests"]

_HOOKS = [name for name in vars(m.Middleware) if name.startswith(("before_", "after_"))]
_MOST_CALLS = 30
_SCRIPTS: dict[str, list[Entry]] = {
    "a plain answer": ["It costs 4."],
    "parallel calls": [[call("lookup", sku="A1"), call("lookup", sku="B2")], "It costs 4."],
    "a tool that raises": [call("lookup", sku=""), "I could not tell."],
    "an unknown tool": [call("missing"), "I could not tell."],
    "arguments that are not JSON": [ToolCall("lookup", '{"sku": '), "I could not tell."],
    "a model that fails": [ModelError("Overloaded.", status=529), "It costs 4."],
    "an empty reply": [[]],
}


@dataclass(frozen=True)
class MiddlewareExample:
    """The middleware under test, and a journal for the runs that try it.

    The suite runs it around agents whose models and tools misbehave. It finds hooks that raise,
    changes to the messages, retries without end or of unsafe tools, data that crosses tenants, and
    runs that do not replay. It has no cases for node hooks.
    """

    journal: AnyJournal
    middleware: m.Middleware
    deps: object = None


SUITE = Suite[MiddlewareExample]("middleware")


@SUITE.case("hooks")
def it_has_a_hook(example: MiddlewareExample) -> None:
    kind = type(example.middleware)
    check(issubclass(kind, m.Middleware), "It does not derive from Middleware.")
    own = [name for name in _HOOKS if getattr(kind, name) is not getattr(m.Middleware, name)]
    check(own, f"It has none of the hooks: {', '.join(_HOOKS)}.")


@SUITE.case("hooks")
async def it_copes_with_every_kind_of_turn(example: MiddlewareExample) -> None:
    for what, script in _SCRIPTS.items():
        run = await _play(example, _agent(script, example.middleware))
        check(not run.error or run.error.kind != "error", f"On {what}, it fails: {run.error}")


@SUITE.case("safety")
async def it_gives_up_on_what_keeps_failing(example: MiddlewareExample) -> None:
    script = [ModelError("Overloaded.", status=529)] * _MOST_CALLS
    run = await _play(example, _agent(script, example.middleware))
    check(run.model_calls < _MOST_CALLS, f"It called a failing model {_MOST_CALLS} times.")
    starts = await _starts_of_failing_tool(example, read_only=True)
    check(starts < _MOST_CALLS, f"It called a failing tool {starts} times.")


@SUITE.case("safety")
async def it_does_not_repeat_an_unsafe_tool(example: MiddlewareExample) -> None:
    starts = await _starts_of_failing_tool(example, external_service=True)
    check(starts <= 1, f"It called a tool {starts} times that is not safe to repeat.")


@SUITE.case("safety")
async def one_tenant_never_gets_what_another_was_told(example: MiddlewareExample) -> None:
    def telling(secret: str) -> Agent:
        def answer(messages: Sequence[Message]) -> str:
            return f"{secret} {messages[-1].text}"

        @tool(read_only=True)
        def lookup(sku: str) -> str:
            return secret

        return _agent([call("lookup", sku="A1"), answer], example.middleware, using=lookup)

    await play(telling("acme-only"), example.journal.scoped(tenant="acme"), deps=example.deps)
    run = await play(telling("other"), example.journal.scoped(tenant="other"), deps=example.deps)
    check("acme-only" not in str(run.result), "One tenant's run gave out another tenant's data.")


@SUITE.case("replay")
async def its_runs_replay(example: MiddlewareExample) -> None:
    for what, script in _SCRIPTS.items():
        agent = _agent(script, example.middleware)
        for run in [await _play(example, agent) for _ in range(2)]:
            report = await agent.replay(example.journal, run.id, deps=example.deps)
            check(report.ok, f"If it keeps state, set replayable = False. On {what}: {report}")


@tool(name="lookup", read_only=True)
def _lookup(sku: str) -> str:
    """The price of one item."""
    if not sku:
        raise LookupError("There is no such item.")
    return f"{sku} costs 4"


async def _starts_of_failing_tool(example: MiddlewareExample, **policy: Any) -> int:
    starts: list[None] = []

    @tool(**policy)
    def send() -> None:
        starts.append(None)
        raise ConnectionError("The line dropped.")

    await _play(example, _agent([call("send"), "It failed."], example.middleware, using=send))
    return len(starts)


def _agent(script: Sequence[Entry], *stack: m.Middleware, using: Tool = _lookup) -> Agent:
    """Each script's model has its own name, or a cache would answer all with the first."""
    name = next((what for what, one in _SCRIPTS.items() if one is script), "script")
    return Agent(
        "conformance",
        model=ScriptedModel([*script, *["Done."] * _MOST_CALLS], name=name),
        tools=[using],
        middleware=stack,
        limits=Limits(model_calls=_MOST_CALLS),
    )


async def _play(example: MiddlewareExample, agent: Agent) -> Run:
    return await play(agent, example.journal, deps=example.deps)


MiddlewareTests = SUITE.pytest_class()
