"""What a tool must do, and whether it is what its policy says.

The factory gives a `ToolExample`, or a context manager of one. The tool is really called, so
point it at fakes or scratch data.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from eventstore.harness import concurrency
from eventstore.harness.agents.agent import Agent
from eventstore.harness.middleware import hooks as m
from eventstore.harness.running.workspaces import Workspaces
from eventstore.harness.testing import ScriptedModel
from eventstore.harness.tools import arguments
from eventstore.harness.tools.exposure import UNCLASSIFIED
from eventstore.harness.tools.tool import Tool
from eventstore.journal import AnyJournal
from eventstore.runs import events as e
from eventstore.runs.history import history
from eventstore.values.messages import ToolCall

from .checks import CheckFailed, Unsupported, check, equal
from .playing import play
from .suite import Suite

__all__ = ["SUITE", "ToolExample", "ToolTests"]


@dataclass(frozen=True)
class ToolExample:
    """The tool under test, with all that one call of it needs.

    The suite calls the tool for real, and checks it against its policy: `read_only` changes nothing
    that `observe` sees, `idempotent` has its effect once, and no credential is in the result.
    """

    journal: AnyJournal
    tool: Tool
    arguments: dict[str, Any]
    """Those of a call that succeeds."""
    observe: Callable[[], object] | None = None
    """Gives the state of all that the tool could change. It may be async."""
    deps: object = None
    credentials: Mapping[str, str] = field(default_factory=dict)
    workspaces: Workspaces | None = None


SUITE = Suite[ToolExample]("tools")


@SUITE.case("schema")
def the_model_is_told_what_it_does(example: ToolExample) -> None:
    check(example.tool.schema.description.strip(), "It has no description. Give it a docstring.")


@SUITE.case("schema")
def it_takes_an_object_that_the_example_fits(example: ToolExample) -> None:
    schema = example.tool.schema
    equal(schema.parameters.get("type"), "object", "the type of its parameters")
    arguments.from_schema(schema.name, schema.parameters)(example.arguments)


@SUITE.case("policy")
def it_is_classified(example: ToolExample) -> None:
    check(example.tool.policy.classified, UNCLASSIFIED)


@SUITE.case("calls")
async def the_example_succeeds(example: ToolExample) -> None:
    await _call(example)


@SUITE.case("calls", optional=True)
async def its_result_has_no_credential(example: ToolExample) -> None:
    if not example.tool.policy.credentials:
        raise Unsupported("It uses no credentials.")
    result = await _call(example)
    for name in example.tool.policy.credentials:
        check(example.credentials[name] not in result, f"It shows the model the value of {name}.")


@SUITE.case("effects", optional=True)
async def a_read_only_tool_changes_nothing(example: ToolExample) -> None:
    if not example.tool.policy.read_only:
        raise Unsupported("It is not read_only.")
    before = await _state(example)
    await _call(example)
    equal(await _state(example), before, "the state after a read_only call")


@SUITE.case("effects", optional=True)
async def an_idempotent_tool_has_its_effect_once(example: ToolExample) -> None:
    if not example.tool.policy.idempotent:
        raise Unsupported("It is not idempotent.")
    await _state(example)
    states = []

    class Twice(m.Middleware):
        async def after_tool(self, call: m.ToolUse, result: m.ToolOutcome) -> m.Retry | None:
            states.append(await _state(example))
            return m.Retry() if len(states) == 1 else None

    await _call(example, Twice())
    equal(states[-1], states[0], "the state after a repeat with the same idempotency key")


async def _state(example: ToolExample) -> str:
    """As text, so that an `observe` which gives the same list each time is not fooled."""
    if example.observe is None:
        raise Unsupported("The example has no `observe`.")
    return repr(await concurrency.call(example.observe))


async def _call(example: ToolExample, *middleware: m.Middleware) -> str:
    """The result that the model is shown."""
    tool, core = example.tool, example.journal.core
    check(tool.policy.classified, UNCLASSIFIED)
    agent = Agent(
        "conformance",
        model=ScriptedModel([ToolCall(tool.name, json.dumps(example.arguments)), "Done."]),
        tools=[tool],
        middleware=middleware,
        credentials=example.credentials,
        workspaces=example.workspaces,
    )
    tier, kind = (next(iter(one), None) for one in (tool.policy.tiers, tool.policy.task_kinds))
    run = await play(agent, example.journal, deps=example.deps, tier=tier, task_kind=kind)
    check(run.error is None, f"The run failed: {run.error}")
    shown, hidden = agent._expose(run.access)
    check(tool.name in shown, f"It is hidden. {hidden.get(tool.name)}")
    past = await core.executor.run(history(core, run.stream, run.version, "checked"))
    *_, last = [event for _, event in past if isinstance(event, e.ToolReturned | e.ToolFailed)]
    if isinstance(last, e.ToolFailed):
        raise CheckFailed(f"The call failed ({last.error.kind}): {last.error}")
    return last.result


ToolTests = SUITE.pytest_class()
