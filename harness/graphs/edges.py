"""A graph's edges, and the calls that they lead to after a step."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from eventstore.errors import InvalidValue, UsageError
from eventstore.limits import check_size
from eventstore.runs import graph_events as g

from ..failures import describe
from .nodes import Targets

if TYPE_CHECKING:
    from .flow import Flow

WIDTH = 50_000
"""The most calls in one step."""

Router = Callable[[Any], Targets | None]
Arrived = dict[str, tuple[str, ...]]


class Branch(NamedTuple):
    router: Router
    to: tuple[str, ...]


class Routes:
    def __init__(self, flow: "Flow") -> None:
        self._flow = flow
        self._out: dict[str, list[str | Branch]] = {}
        self._joins: dict[str, tuple[tuple[str, ...], str]] = {}

    def add_edge(self, sources: tuple[str, ...], target: str) -> None:
        if len(sources) == 1:
            self._out.setdefault(sources[0], []).append(target)
        else:
            self._joins[f"{'+'.join(sorted(sources))}>{target}"] = (sources, target)

    def add_branch(self, source: str, router: Router, to: tuple[str, ...]) -> None:
        if not callable(router) or inspect.iscoroutinefunction(router):
            raise UsageError(
                "A router is a plain function of the state, which a replay calls again. "
                "To decide by awaiting something, return es.Command(goto=...) from a node."
            )
        self._out.setdefault(source, []).append(Branch(router, to))

    def edges(self) -> Iterator[g.Edge]:
        for source, ways in self._out.items():
            for way in ways:
                if isinstance(way, str):
                    yield g.Edge(source, way)
                else:
                    yield from (g.Edge(source, one, "conditional") for one in way.to)
        for sources, target in self._joins.values():
            yield from (g.Edge(source, target, "join") for source in sources)
        for node in self._flow.nodes.values():
            yield from (g.Edge(node.name, one, "conditional") for one in node.to)

    def validate(self) -> None:
        flow, edges = self._flow, list(self.edges())
        for source in [*self._out, *(edge.source for edge in edges)]:
            if source != g.START and source not in flow.nodes:
                raise InvalidValue(
                    f"An edge leaves {source!r}, which is not a node of {flow.name!r}. Add it."
                )
        for edge in edges:
            if edge.target != g.END:
                where = "The start" if edge.source == g.START else f"An edge from {edge.source!r}"
                flow.require_node(edge.target, where)
        if g.START not in self._out:
            raise InvalidValue(f"The graph {flow.name!r} has no start. Pass start='a node'.")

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
            node = self._flow.require_node(name, where)
            if allowed and name not in allowed:
                raise InvalidValue(f"{where} leads to {name!r}. Add that to its `to`.")
            if isinstance(one, g.Send):
                found.append(g.Send(name, node.item.store(one.item, f"The item for {name!r}")))
            else:
                found.append(name)
            check_size("A step", len(found), WIDTH, "calls")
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
                    self._flow.require_node(g.node_of(one), f"The goto of {node!r}")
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
        check_size("A step", len(once), WIDTH, "calls")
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

    def _choose(self, source: str, branch: Branch, state: dict[str, Any]) -> tuple[g.Target, ...]:
        where = "The router at the start" if source == g.START else f"The router after {source!r}"
        typed = self._flow.state_of(state)
        try:
            chosen = branch.router(typed)
            chosen = list(chosen) if isinstance(chosen, Iterator) else chosen
        except Exception as error:
            raise InvalidValue(f"{where} raised {describe(error)}") from error
        return self.targets(chosen, where, branch.to)
