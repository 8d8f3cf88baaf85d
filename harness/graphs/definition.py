"""What a graph is made of: its nodes, its edges, and the decisions that its step loop asks for."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypedDict

import msgspec

from eventstore.entities.core import Core
from eventstore.errors import InvalidValue, RunNotCompleted, UsageError
from eventstore.limits import check_count, check_size
from eventstore.runs import graph_events as g
from eventstore.runs.events import Failure
from eventstore.runs.progress import OpenNode, Progress
from eventstore.runs.state import Run
from eventstore.runs.state_chain import Inherited, RecentOutputs
from eventstore.values import clock

from ..failures import describe
from ..middleware.hooks import check_middleware
from ..running.runnable import Runnable
from ..schemas.typed_values import Codec
from ..tools.signatures import declared, is_async, with_context
from .state_type import State, StateType
from .updates import Given

MAX_CALLS = 50_000
"""The most calls in one step."""
LIMITS = ("budget", "tree_limit", "depth")
"""Kinds of failure that any other child would meet as well."""
_FINAL = (*LIMITS, "denied")

Targets = g.Target | Iterable[g.Target]
Router = Callable[[Any], Targets | None]
Arrived = dict[str, tuple[str, ...]]
"""For each join that still waits, the sources that have finished."""


class Command(msgspec.Struct, frozen=True, kw_only=True):
    """What a node returns to say where the graph goes next, in place of its edges.

        return es.Command(update={"tries": state["tries"] + 1}, goto="review")

    `goto` takes what a router may give: a name, `END`, a `Send` or a list of them.
    """

    update: Any = None
    goto: Targets | None = None


class ChildFailed(RunNotCompleted):
    """A run that is a node has ended without an output."""

    kind = "raised"


def output_of(child: Run) -> Any:
    """The child's output. If a limit or a denial stopped it, the node fails so, with no retry."""
    if child.error is None:
        return child.output
    failed = ChildFailed(f"{child.agent!r} is {child.status}: {child.error}")
    if child.error.kind in _FINAL:
        failed.kind = child.error.kind
    raise failed


class NodeOptions(TypedDict, total=False):
    """The keywords of `graph.node` that apply to every kind of node."""

    retries: int
    """How often it is run again after it raised or timed out."""
    backoff: clock.Duration
    """Seconds before the first retry, 0.05 by default. They double each time, up to a minute."""
    timeout: clock.Duration | None
    """Seconds, for each try.

    A thread cannot be stopped, so it is left behind and its result ignored. It counts towards
    `max_concurrency` until it ends.
    """
    to: Iterable[str]
    """Where its commands may lead, so that this is checked and drawn."""


class Node:
    """A function of a graph, with its retries and timeout."""

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        children: Iterable[Runnable] = (),
        *,
        retries: int = 0,
        backoff: clock.Duration = 0.05,
        timeout: clock.Duration | None = None,
        to: Iterable[str] = (),
    ) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"[\w -]{1,64}", name)):
            raise InvalidValue(
                f"A node cannot be named {name!r}. Pass a `name=` of up to 64 letters, digits, "
                "spaces, _ and -."
            )
        if name in (g.START, g.END):
            raise InvalidValue(f"The name {name!r} is reserved. Give the node another.")
        if not callable(function):
            raise UsageError(f"The node {name!r} must be a function, an agent or a graph.")
        self.name = name
        self.function = function
        self.children = tuple(children)
        """The agents and graphs that it is known to run."""
        self.retries = check_count("retries", retries)
        self.backoff = clock.seconds("backoff", backoff, may_be_zero=True)
        self.timeout = clock.optional_seconds("timeout", timeout)
        self.to = names(to)
        self.item_type = declared(function, 0)
        self.is_async = is_async(function)
        self._bind = with_context(function, f"The node {name!r}", "state")

    @functools.cached_property
    def item(self) -> Codec:
        """The codec of sent items. It is made late, for a state's annotation may have none."""
        return Codec(self.item_type)

    def __call__(self, input: Any, context: object) -> Any:
        return self._bind(input, context)()


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    """One name of a node or several, as a tuple."""
    listed = (
        tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    )
    for one in listed:
        if not isinstance(one, str):
            raise UsageError(f"Nodes are given by name, and {one!r} is not a name.")
    return listed


class GraphDefinition(ABC):
    """A graph or a fan-out as the step loop sees it. Live runs and replays ask it the same."""

    max_steps = 1
    step_seconds: float | None = None
    """How long a step may run before its unfinished calls are given up."""
    state_type: StateType | None = None
    """A fan-out has no state."""

    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        """It removes the settings that it uses from `settings`."""
        self.name = name
        self.nodes: dict[str, Node] = {}
        self.recent_outputs = RecentOutputs()
        self.middleware = check_middleware(settings.pop("middleware", ()))
        self.max_concurrency = check_count(
            "max_concurrency", settings.pop("max_concurrency", 64), least=1
        )

    @abstractmethod
    def shape(self) -> g.Shape:
        """Its nodes and edges, as they are recorded."""

    @abstractmethod
    def begin(self, progress: Progress, earlier: State, recorded: State) -> g.Stepped | Failure:
        """Step 0, which adds the input to the `earlier` state. A replay passes the `recorded`."""

    @abstractmethod
    def advance(self, progress: Progress) -> g.Stepped | Failure:
        """Merge a step in which every call has an outcome, and choose the next."""

    @abstractmethod
    def is_decided(self, progress: Progress) -> bool:
        """Whether the step's unfinished calls can no longer change its result."""

    @abstractmethod
    def finished(
        self, call: OpenNode, returned: Any, progress: Progress, given: Given | None
    ) -> g.NodeFinished:
        """What a node returned, as it is stored. It raises InvalidValue if that cannot be."""

    @abstractmethod
    def output(self, progress: Progress) -> Any:
        """The run's output as it is stored, or the Failure that takes its place."""

    async def inherit(self, core: Core, follows: str | None, omits: tuple[str, ...]) -> Inherited:
        """The state that a run takes over from those that it follows."""
        return Inherited({})

    def validate(self) -> None:  # noqa: B027 - a fan-out has no edges to get wrong
        """Raise if an edge names a node that is not there."""

    def load_state(self, state: State) -> Any:
        """A copy of the stored state, of its declared type, or an InvalidValue."""
        return self.state_type.load(state) if self.state_type else {}

    def input_of(self, call: OpenNode, progress: Progress) -> Any:
        """A node's first argument: the state, or the item that it was sent."""
        if isinstance(call.target, str):
            return self.load_state(progress.state)
        try:
            return self.nodes[call.runs].item.load(call.target.item)
        except ValueError as error:
            raise InvalidValue(f"The item for {call.runs!r} does not fit: {error}.") from None

    def input_type(self, call: OpenNode) -> Any:
        """The declared type of that argument."""
        if self.state_type and isinstance(call.target, str):
            return self.state_type.kind
        return self.nodes[call.runs].item_type

    def require_node(self, name: str, where: str) -> Node:
        """The node of this name. `where` says in an error what led to it."""
        if not isinstance(name, str) or name not in self.nodes:
            raise InvalidValue(
                f"{where} leads to {name!r}, which is not a node of {self.name!r}. "
                f"Its nodes are: {', '.join(self.nodes) or 'none yet'}."
            )
        return self.nodes[name]


class _Branch(NamedTuple):
    router: Router
    to: tuple[str, ...]


class Routes:
    """A graph's edges, and the calls that they lead to after a step."""

    def __init__(self, graph: GraphDefinition) -> None:
        self._graph = graph
        self._out: dict[str, list[str | _Branch]] = {}
        self._joins: dict[str, tuple[tuple[str, ...], str]] = {}

    def add_edge(self, sources: tuple[str, ...], target: str) -> None:
        """A fixed edge, or with several sources a join."""
        if len(sources) == 1:
            self._out.setdefault(sources[0], []).append(target)
        else:
            self._joins[f"{'+'.join(sorted(sources))}>{target}"] = (sources, target)

    def add_branch(self, source: str, router: Router, to: tuple[str, ...]) -> None:
        """A conditional edge."""
        if not callable(router) or is_async(router):
            raise UsageError(
                "A router is a plain function of the state, which a replay calls again. "
                "To decide by awaiting something, return es.Command(goto=...) from a node."
            )
        self._out.setdefault(source, []).append(_Branch(router, to))

    def edges(self) -> Iterator[g.Edge]:
        """Every edge that is known before the graph runs."""
        for source, ways in self._out.items():
            for way in ways:
                if isinstance(way, str):
                    yield g.Edge(source, way)
                else:
                    yield from (g.Edge(source, one, "conditional") for one in way.to)
        for sources, target in self._joins.values():
            yield from (g.Edge(source, target, "join") for source in sources)
        for node in self._graph.nodes.values():
            yield from (g.Edge(node.name, one, "conditional") for one in node.to)

    def validate(self) -> None:
        """Raise if there is no start, or an edge names a node that is not there."""
        graph, edges = self._graph, list(self.edges())
        for source in [*self._out, *(edge.source for edge in edges)]:
            if source != g.START and source not in graph.nodes:
                raise InvalidValue(
                    f"An edge leaves {source!r}, which is not a node of {graph.name!r}. Add it."
                )
        for edge in edges:
            if edge.target != g.END:
                where = "The start" if edge.source == g.START else f"An edge from {edge.source!r}"
                graph.require_node(edge.target, where)
        if g.START not in self._out:
            raise InvalidValue(f"The graph {graph.name!r} has no start. Pass start='a node'.")

    def targets(
        self, given: Any, where: str, allowed: tuple[str, ...] = ()
    ) -> tuple[g.Target, ...]:
        """What a command or a router gave, checked and as it is stored."""
        if given is None or isinstance(given, set | frozenset):
            raise InvalidValue(
                f"{where} gave {'None' if given is None else 'a set, which has no order'}. "
                "Give a node's name, es.END, an es.Send, or a list of those."
            )
        found: list[g.Target] = []
        several = not isinstance(given, str) and isinstance(given, Iterable)
        for one in given if several else [given]:
            name = one.node if isinstance(one, g.Send) else one
            if one == g.END:
                continue
            node = self._graph.require_node(name, where)
            if allowed and name not in allowed:
                raise InvalidValue(f"{where} leads to {name!r}. Add that to its `to`.")
            if isinstance(one, g.Send):
                found.append(g.Send(name, node.item.store(one.item, f"The item for {name!r}")))
            else:
                found.append(name)
            check_size("A step", len(found), MAX_CALLS, "calls")
        return tuple(found)

    def after(
        self,
        ended: Iterable[tuple[str, tuple[g.Target, ...] | None]],
        state: dict[str, Any],
        arrived: Arrived,
    ) -> tuple[tuple[g.Target, ...], Arrived]:
        """The next step, from each call's node and its `goto`; and the joins that still wait."""
        found: list[g.Target] = []
        followed: set[str] = set()
        for node, goto in ended:
            if goto is not None:
                for one in goto:
                    self._graph.require_node(g.node_of(one), f"The goto of {node!r}")
                found += goto
            elif node not in followed:  # Once, however many items the node was sent.
                followed.add(node)
                for way in self._out.get(node, ()):
                    found += [way] if isinstance(way, str) else self._choose(node, way, state)
        waiting = {}
        for key, (sources, target) in self._joins.items():
            there = tuple(one for one in sources if one in followed or one in arrived.get(key, ()))
            if there == sources:
                found.append(target)
            elif there:
                waiting[key] = there
        # A node that several lead to runs once. Each Send is a call of its own.
        once = {one if isinstance(one, str) else index: one for index, one in enumerate(found)}
        once.pop(g.END, None)
        check_size("A step", len(once), MAX_CALLS, "calls")
        if waiting and not once:
            self._require_joined(waiting)
        return tuple(once.values()), waiting

    def _require_joined(self, waiting: Arrived) -> None:
        for key, there in waiting.items():
            sources, target = self._joins[key]
            if target != g.END:
                missing = ", ".join(repr(one) for one in sources if one not in there)
                raise InvalidValue(
                    f"Nothing is left to run, but the join to {target!r} still waits for "
                    f"{missing}. If a source may be left out, give each an edge of its own."
                )

    def _choose(self, source: str, branch: _Branch, state: dict[str, Any]) -> tuple[g.Target, ...]:
        where = "The router at the start" if source == g.START else f"The router after {source!r}"
        typed = self._graph.load_state(state)
        try:
            chosen = branch.router(typed)
            chosen = list(chosen) if isinstance(chosen, Iterator) else chosen
        except Exception as error:
            raise InvalidValue(f"{where} raised {describe(error)}") from error
        return self.targets(chosen, where, branch.to)
