"""An agent: a model, its tools and its instructions."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Any, Unpack, overload

from eventstore.errors import InvalidValue, UsageError
from eventstore.runs.access import Access
from eventstore.runs.state import OutputT
from eventstore.values.files import File
from eventstore.values.messages import Image, Prompt, Setup

from ..middleware.hooks import Middleware, check_middleware
from ..middleware.trimming import ContextHook
from ..models.model import Model
from ..recording.replay import ReplayLog
from ..running.options import Limits, Settings, check_unknown_tool
from ..running.runnable import Runnable
from ..running.session import Session
from ..tools.exposure import UNCLASSIFIED, why_hidden
from ..tools.policy import PolicyOptions
from ..tools.tool import Tool
from ..tools.tool_context import ToolContext
from . import loop
from .live_environment import LiveEnvironment
from .outputs import Output
from .replay_environment import ReplayEnvironment
from .subagents import Delegate


class AgentOptions(Settings, total=False):
    """The keywords of `Agent` besides `model` and `output`, for type checkers."""

    tools: Iterable[Tool]
    instructions: str
    limits: Limits | None
    middleware: Sequence[Middleware]
    output_retries: int
    context: ContextHook | None
    unknown_tool: str
    credentials: Mapping[str, str] | None


class Agent(Runnable[OutputT]):
    """A model that calls tools until it has an answer. Each step is recorded in a journal.

        agent = es.Agent("desk", model=es.OpenAIChat("gpt-4o"), tools=[price], output=Quote)
        run = await agent.run(journal, "How much are three of A1?")
        print(run.output.total)

    The name is how a stored run finds its agent again. `output` is the type of the answer, which
    the model may get wrong `output_retries` times. `context` trims what the model is shown.

    The other keywords are those of `Settings`. `unknown_tool` says what happens when the model
    calls a tool that the run lacks:

    - `"error"`, the default: The model is told which tools there are.
    - `"fail"`: The run fails.
    - `"rewrite:search"`: `search` is called with the same arguments.

    `output` can be any type that a tool's parameter can have. Its schema is added to the
    instructions, and is sent as the vendor's structured output where there is one. The journal
    keeps the output as plain data, which is what `runs.get` gives. The answer is found like this:

    - It is the whole reply, or the only piece of JSON in it if that is in a code block.
    - An answer that does not fit, or a reply with two pieces of JSON, goes back to the model with
      the reason. After two pieces the model is also told that, if its next answer still has
      several, the code block that ends the reply is taken.
    - A `<think>` block that begins a reply is no part of any output, typed or not. Neither is text
      that OpenAI marks as commentary, unless the reply has no other.
    - If JSON follows the last use of a server-side tool, such as a web search, the text before that
      use is left out.

    With `output=Quote`, a type checker sees an `es.Agent[Quote]` whose runs are `es.Run[Quote]`.
    For a union or a `Literal` the output is `Any`. Middleware that ends a run with `es.Stop` can
    give an output of another type.
    """

    _converses = True

    @overload
    def __init__(
        self: "Agent[str]", name: str, *, model: Model, **options: Unpack[AgentOptions]
    ) -> None: ...
    @overload
    def __init__(
        self, name: str, *, model: Model, output: type[OutputT], **options: Unpack[AgentOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: "Agent[Any]", name: str, *, model: Model, output: Any, **options: Unpack[AgentOptions]
    ) -> None: ...
    def __init__(
        self,
        name: str,
        *,
        model: Model,
        tools: Iterable[Tool] = (),
        instructions: str = "",
        limits: Limits | None = None,
        middleware: Sequence[Middleware] = (),
        output: Any = str,
        output_retries: int = 2,
        context: ContextHook | None = None,
        unknown_tool: str = "error",
        credentials: Mapping[str, str] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        if not hasattr(model, "open"):
            raise UsageError(
                f'{_shown(model)} is not a model. Pass one such as es.OpenAIChat("gpt-4o").'
            )
        super().__init__(name, limits or Limits(), **settings)
        self.model = model
        self.tools = _by_name(tools)
        self.middleware = check_middleware(middleware)
        self.output = Output(output, output_retries)
        self.instructions = "\n\n".join(filter(None, [instructions, self.output.instructions]))
        self.context = context
        self.unknown_tool = check_unknown_tool(unknown_tool)
        # Not the parameter's default, which help() and editors would print.
        self.credentials: Mapping[str, str] = os.environ if credentials is None else credentials
        every = self.tools.values()
        self._sensitive = frozenset(name for tool in every for name in tool.policy.sensitive)
        self._delegates = any(tool.policy.delegates for tool in every)

    def as_tool(
        self, description: str, *, name: str | None = None, **policy: Unpack[PolicyOptions]
    ) -> Tool:
        """This agent as another's sub-agent. Each call is a run of its own, below the caller's."""

        async def delegate(input: str, ctx: ToolContext) -> Any:
            return (await ctx.run(self, input)).output

        return Delegate(delegate, [self], name=name or self.name, description=description, **policy)

    @property
    def children(self) -> tuple[Runnable, ...]:
        delegates = [tool for tool in self.tools.values() if isinstance(tool, Delegate)]
        return tuple(dict.fromkeys(agent for tool in delegates for agent in tool.agents))

    def _expose(self, access: Access) -> tuple[dict[str, Tool], dict[str, str]]:
        """The tools that a run gets, and why it does not get each of the others."""
        access = access.under(self.access)  # What is denied today is denied to older runs too.
        capabilities = getattr(self.model, "capabilities", None)
        sandbox = self.workspaces.sandbox if self.workspaces else None
        hidden = {
            name: reason
            for name, tool in self.tools.items()
            if (reason := why_hidden(tool, access, capabilities, self.credentials, sandbox))
        }
        return {name: tool for name, tool in self.tools.items() if name not in hidden}, hidden

    async def _drive(self, session: Session) -> None:
        async with AsyncExitStack() as opened:
            env = LiveEnvironment(self, session, opened)
            await env.load()
            await loop.run(self, session.access, session.recorder, env)

    async def _replay(self, log: ReplayLog) -> None:
        await log.load()
        await loop.run(self, log.run.access, log, ReplayEnvironment(log, self.context))

    def _stored_input(self, input: Any) -> tuple[str, tuple[Image | File, ...]]:
        if isinstance(input, Prompt):
            for given, kind in (input.images, Image), (input.files, File):
                if not (isinstance(given, list | tuple) and all(type(x) is kind for x in given)):
                    name = kind.__name__
                    raise InvalidValue(f"A prompt's {name.lower()}s= is a list of es.{name}.")
            return input.text, (*input.images, *input.files)
        if not isinstance(input, str):
            raise InvalidValue(
                f"An agent's input is text or an es.Prompt, not a {type(input).__name__}."
            )
        return input, ()

    def _interface(self) -> object:
        tools = self._expose(self.access)[0].values()
        return [(tool.schema, tool.policy.repeatable) for tool in tools]

    async def _check_setup(self) -> None:
        async with self.model.open(Setup(self.model.info)):
            pass

    def _typed_output(self, output: Any) -> Any:
        try:
            return self.output.typed(output)
        except ValueError:
            return output  # Middleware ended the run with a payload of its own.


def _by_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    named: dict[str, Tool] = {}
    for tool in tools:
        if not isinstance(tool, Tool):
            raise UsageError(
                f"{_shown(tool)} is not a tool. Decorate the function with @es.tool(...)."
            )
        if tool.is_unbound:
            raise UsageError(f"The tool {tool.name!r} is a method. Take it from an instance.")
        if named.setdefault(tool.name, tool) is not tool:
            raise UsageError(f"Two tools are named {tool.name!r}. Give one another `name=`.")
        if not tool.policy.classified:
            warnings.warn(f"The tool {tool.name!r} is hidden. {UNCLASSIFIED}", stacklevel=3)
    return named


def _shown(wrong: object) -> str:
    """Settings or another library's client may be passed by mistake, with a key inside."""
    if isinstance(wrong, str):
        return repr(wrong)
    return getattr(wrong, "__name__", None) or f"A {type(wrong).__name__}"
