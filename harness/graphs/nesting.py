"""An agent, a graph or a fan-out as a node. Each call of it is a run below the graph's."""

from collections.abc import Callable
from typing import Any

from eventstore.errors import UsageError

from ..running.runnable import Runnable
from . import handing_up
from .context import NodeContext
from .nodes import Command, output_of
from .state import StateType

Picker = str | Callable[[Any], Any]
Placer = str | Callable[[Any], Any]


class Nested:
    def __init__(
        self, outer: StateType, child: Runnable, input: Picker | None, output: Placer | None
    ) -> None:
        self._outer, self._child, self._input, self._output = outer, child, input, output
        self._inner: StateType | None = getattr(child, "state_type", None)
        if output is None and self._inner is None:
            raise UsageError(
                f"Say where the output of {child.name!r} goes: output='a key', or a function "
                "that makes an update of it."
            )

    async def __call__(self, given: Any, ctx: NodeContext) -> Command:
        input = self._pick(given, ctx)
        run = await ctx.run(self._child, input)
        output = output_of(run)
        if self._output is None:
            assert self._inner
            core = ctx.journal.core
            update = await handing_up.changes(core, self._outer, self._inner, input, run)
        elif isinstance(self._output, str):
            update = {self._output: output}
        else:
            update = self._output(output)
        if isinstance(update, Command):
            return Command(update=update.update, goto=run.goto or update.goto)
        return Command(update=update, goto=run.goto)

    def _pick(self, given: Any, ctx: NodeContext) -> Any:
        if isinstance(self._input, str):
            return given[self._input] if isinstance(given, dict) else getattr(given, self._input)
        if self._input:
            return self._input(given)
        if self._inner is None or ctx.was_sent:
            return given
        if not isinstance(given, dict):
            given = {key: getattr(given, key) for key in self._outer.fields}
        return {key: given[key] for key in given if self._inner.has(key)}
