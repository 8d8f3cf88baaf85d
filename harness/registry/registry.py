"""What an application has put together, how the parts depend on each other, and what is amiss.

Nothing registers itself. A registry knows what it was given and all that those things use.
"""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any, Literal

import msgspec

from eventstore.errors import InvalidValue, NotFound, UsageError
from eventstore.limits import check_name
from eventstore.values.codec import dumps

from ..agents.agent import Agent
from ..graphs.step_loop import BaseGraph
from ..running.session import family
from . import components


class Component(msgspec.Struct, frozen=True):
    id: str
    kind: str
    name: str
    details: dict[str, Any]
    uses: tuple[str, ...]
    """The ids of what it depends on."""


class RegistryProblem(msgspec.Struct, frozen=True):
    kind: Literal["duplicate", "shadowed", "dangling"]
    id: str
    message: str


class RegistrySnapshot(msgspec.Struct, frozen=True):
    components: tuple[Component, ...]
    problems: tuple[RegistryProblem, ...]

    def to_json(self) -> str:
        return dumps(self).decode()

    def to_dot(self) -> str:
        """For Graphviz. What has a problem is red."""
        troubled = {problem.id for problem in self.problems}
        lines = ["digraph registry {", "  rankdir=LR;", "  node [shape=box];"]
        for one in self.components:
            lines.append(f"  {_quoted(one.id)}{' [color=red]' if one.id in troubled else ''};")
            lines += [f"  {_quoted(one.id)} -> {_quoted(used)};" for used in one.uses]
        return "\n".join([*lines, "}", ""])


def _quoted(text: str) -> str:
    shown = "".join([one if one.isprintable() else ascii(one)[1:-1] for one in text])
    return '"' + shown.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


class Registry:
    """An application's parts, with all that they use and what is amiss between them.

        registry = es.Registry(agent, worker, aliases={"fast": "model:openai:gpt-4o-mini"})
        assert not registry.snapshot().problems

    `parts` are agents, graphs, workers, models, tools, middleware, journals or registries. An alias
    stands for a name such as `model:openai:gpt-4o`, or for another alias.

    Nothing registers itself: it finds the models, tools, middleware, nodes, sub-agents, task
    handlers and stores that the parts use. Listeners, such as an exporter or a projection, are
    given by name. An id is `kind:name`. The second object with a name has `#2` after it. A snapshot
    holds no key and no URL.

    A snapshot has `to_json()` and `to_dot()`, and its `problems` are of three kinds:

    - `duplicate`: Two agents or graphs have one name, by which runs find their code. Two middleware
      in one stack do. Two tools, stores or listeners that were given directly do.
    - `shadowed`: An alias has the name of a component. An agent and one below it have tools of one
      name and different policies.
    - `dangling`: An alias leads to nothing, to several things, or in a circle. `allow_tools`,
      `deny_tools` or `unknown_tool` names a tool that is not there. A graph does not pass its own
      check.
    """

    def __init__(
        self,
        *parts: object,
        stores: Mapping[str, object] | None = None,
        listeners: Mapping[str, object] | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        inner = [one for one in parts if isinstance(one, Registry)]
        self._parts: list[components.Part] = [
            *[part for one in inner for part in one._parts],
            *[components.describe(one) for one in parts if not isinstance(one, Registry)],
            *[components.store(one, name) for name, one in (stores or {}).items()],
            *[components.listener(one, name) for name, one in (listeners or {}).items()],
        ]
        self._aliases: dict[str, str] = {}
        for given in (*[one._aliases for one in inner], aliases or {}):
            for name, to in given.items():
                if self._aliases.setdefault(check_name("alias", name), to) != to:
                    raise UsageError(f"The alias {name!r} is given twice. Rename one.")

    def get(self, name: str) -> Any:
        """The object that has this id, name or alias. A name that several have is an error."""
        parts = self._walk()
        found = self._named(self._follow(name), parts)
        if not found:
            raise NotFound(f"Nothing is registered as {name!r}. See the snapshot for the ids.")
        if len(found) > 1:
            raise UsageError(f"{name!r} could be {' or '.join(found)}. Give one of those ids.")
        return parts[found[0]].value

    def all(self, kind: str) -> dict[str, Any]:
        """The objects of one kind, by id."""
        return {id: part.value for id, part in self._walk().items() if part.kind == kind}

    def snapshot(self) -> RegistrySnapshot:
        """Its components and their problems, as plain data."""
        parts = self._walk()
        ids = {part.key: id for id, part in parts.items()}
        found = [
            Component(id, one.kind, one.name, one.details, _unique(ids[p.key] for p in one.uses()))
            for id, one in parts.items()
        ]
        for name, to in self._aliases.items():
            uses = [f"alias:{to}"] if to in self._aliases else self._named(to, parts)
            found.append(Component(f"alias:{name}", "alias", name, {"for": to}, tuple(uses)))
        problems = [*self._duplicates(parts), *self._of_aliases(parts)]
        for id, part in parts.items():
            problems += _of_stack(id, part)
            problems += _of_edges(id, part.value) if isinstance(part.value, BaseGraph) else ()
            problems += _of_tools(id, part.value) if isinstance(part.value, Agent) else ()
        return RegistrySnapshot(tuple(found), tuple(problems))

    def _walk(self) -> dict[str, components.Part]:
        """By id. The second thing to have a name gets `#2` after it."""
        parts: dict[str, components.Part] = {}
        seen, waiting = set(), list(self._parts)
        for part in waiting:
            if part.key not in seen:
                seen.add(part.key)
                id, number = f"{part.kind}:{part.name}", 1
                while id in parts:
                    id = f"{part.kind}:{part.name}#{(number := number + 1)}"
                parts[id] = part
                waiting += part.uses()
        return parts

    def _follow(self, name: str) -> str:
        for _ in self._aliases:  # Any more steps would be going round in a circle.
            name = self._aliases.get(name, name)
        return name

    def _named(self, name: str, parts: Mapping[str, components.Part]) -> list[str]:
        if name in self._aliases:
            return []
        return [name] if name in parts else [id for id, one in parts.items() if one.name == name]

    def _duplicates(self, parts: Mapping[str, components.Part]) -> Iterator[RegistryProblem]:
        """Two agents may each have their own tool of one name, but runs find their code by name."""
        given = {part.key for part in self._parts}
        claims: dict[tuple[str, str], list[str]] = {}
        for id, part in parts.items():
            if part.kind in ("agent", "graph"):
                claims.setdefault(("run", part.name), []).append(id)
            elif part.key in given and part.kind in ("tool", "store", "listener"):
                claims.setdefault((part.kind, part.name), []).append(id)
        for (_, name), ids in claims.items():
            if len(ids) > 1:
                message = f"{' and '.join(ids)} are all named {name!r}. Give each its own name."
                yield RegistryProblem("duplicate", ids[-1], message)

    def _of_aliases(self, parts: Mapping[str, components.Part]) -> Iterator[RegistryProblem]:
        for name, to in self._aliases.items():
            id, targets = f"alias:{name}", self._named(self._follow(name), parts)
            if len(targets) != 1:
                leads = f"could be {' or '.join(targets)}" if targets else "leads to nothing"
                message = f"The alias {name!r} is for {to!r}, which {leads}. Give it an id."
                yield RegistryProblem("dangling", id, message)
            for hidden, part in parts.items():
                if name in (hidden, part.name):
                    message = f"The alias {name!r} hides {hidden}. Give the alias another name."
                    yield RegistryProblem("shadowed", hidden, message)


def _of_stack(id: str, part: components.Part) -> Iterator[RegistryProblem]:
    names = [one.name for one in part.uses() if one.kind == "middleware"]
    for name in sorted({name for name in names if names.count(name) > 1}):
        message = (
            f"{id} has several middleware named {name!r}, so its record cannot tell their "
            "decisions apart. Override `name` in one."
        )
        yield RegistryProblem("duplicate", id, message)


def _of_edges(id: str, graph: BaseGraph) -> Iterator[RegistryProblem]:
    try:
        graph.definition.validate()
    except InvalidValue as error:
        yield RegistryProblem("dangling", id, str(error))


def _of_tools(id: str, agent: Agent) -> Iterator[RegistryProblem]:
    """Lists of tools go by name and pass down to sub-agents, so they are checked against those."""
    agents = [one for one in family(agent) if isinstance(one, Agent)]
    names = [name for one in agents for name in one.tools]
    how, _, target = agent.unknown_tool.partition(":")
    if how == "rewrite" and target not in agent.tools:
        message = f"{id} rewrites unknown tools to {target!r}, which it lacks. Name one of its own."
        yield RegistryProblem("dangling", id, message)
    for pattern in (*agent.access.deny, *chain(*agent.access.allow)):
        if not pattern.startswith("effect:") and not any(
            fnmatchcase(one, pattern) for one in names
        ):
            message = f"{id} allows or denies {pattern!r}, which no tool is called. Check the name."
            yield RegistryProblem("dangling", id, message)
    for sub in agents[1:]:
        for name, tool in sub.tools.items():
            own = agent.tools.get(name, tool)
            if own.handler is not tool.handler and own.policy != tool.policy:
                message = (
                    f"{id} and {sub.name!r}, below it, have different tools named {name!r}, and an "
                    "allowlist that names one admits both. Rename one."
                )
                yield RegistryProblem("shadowed", id, message)


def _unique(ids: Iterator[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))
