"""A run as a drawing: its nodes and edges, and the path that it took through them.

An agent is drawn too, as its model and the tools that the model may call.
"""

from collections import Counter

from eventstore.entities.core import Core
from eventstore.journal import AsyncJournal
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs import graph_events as g
from eventstore.runs.state import Run

from .filters import Query, number
from .lookups import records

STEPS = 100
MODEL = "the model"  # No tool's name has a space.

_READ = (
    *(g.ShapeChanged, g.Stepped, g.NodeFinished, g.NodeFailed),
    *(e.SetupChanged, e.ModelRequested, e.ModelReplied, e.ModelFailed),
    *(e.ToolStarted, e.ToolFailed, e.ToolReturned),
)


async def graph(journal: AsyncJournal, query: Query) -> object:
    run = await journal.runs.get(query.get("id", ""), at=number(query, "at"))
    return await journal.core.executor.run(_draw(journal.core, run))


async def checkpoint(journal: AsyncJournal, query: Query) -> object:
    """A graph's state, or None for a run that is not a graph's."""
    run = await journal.runs.get(query.get("id", ""))
    if run.step is None:  # It is an agent's run, which need not be read to find no state.
        return None
    found = await journal.checkpoints.get(run.id, at=number(query, "at"))
    return found if found.shape.nodes else None


async def _draw(core: Core, run: Run) -> object:
    path = _Path()
    async for record in records(core, run, tuple(str(kind.__tag__) for kind in _READ)):
        path.add(record)
    if run.status == "completed" and path.is_agent:
        path.move([g.END])
    kinds = {(one.source, one.target): one.kind for one in path.shape.edges}
    pairs = dict.fromkeys([*kinds, *path.taken])
    names = dict.fromkeys([g.START, *path.shape.nodes, *[name for pair in pairs for name in pair]])
    states = dict.fromkeys([g.START, *[target for _, target in path.taken]], "done")
    states |= dict.fromkeys(path.current if run.active else (), "running")
    states |= dict.fromkeys(path.failed, "failed")
    states |= dict.fromkeys(path.open.values(), "running" if run.active else "unfinished")
    return {
        "nodes": [{"name": n, "calls": path.calls[n], "state": states.get(n)} for n in names],
        "edges": [
            {"source": a, "target": b, "kind": kinds.get((a, b)), "taken": path.taken[a, b]}
            for a, b in pairs
        ],
        "steps": path.steps[-STEPS:],
    }


class _Path:
    """Takes a run's records in order, and counts the edges taken and the nodes called."""

    def __init__(self) -> None:
        self.shape = g.Shape()
        self.is_agent = False
        self.current = [g.START]
        self.taken: Counter[tuple[str, str]] = Counter()
        self.calls: Counter[str] = Counter()
        self.failed: set[str] = set()
        self.open: dict[str, str] = {}
        """The node of each call that has begun and not ended."""
        self.steps: list[object] = []
        self._gotos: dict[str, list[str]] = {}
        self._tools: dict[str, str] = {}

    def add(self, record: Record) -> None:
        match event := record.event:
            case g.ShapeChanged():
                self.shape = event.shape
            case g.NodeFinished():
                self.failed.discard(event.node)
                self.open.pop(event.node, None)
                if event.goto is not None:
                    self._gotos.setdefault(event.node, []).extend(map(g.node_of, event.goto))
            case g.NodeFailed():
                self.failed.add(event.node)
                self.open.pop(event.node, None)
            case g.Stepped():
                self._step(list(map(g.node_of, event.next)), record)
                self.open = {name: name for name in self.current if name != g.END}
            case e.SetupChanged():
                tools = [tool.name for tool in event.setup.tools]
                calls = [g.Edge(MODEL, name, "conditional") for name in (*tools, g.END)]
                self.shape = g.Shape((MODEL, *tools), (g.Edge(g.START, MODEL), *calls))
            case e.ModelRequested():
                self.is_agent, self._tools = True, {}
                self.move([MODEL])
                self._note([MODEL], record)
                self.open[MODEL] = MODEL
            case e.ModelReplied():
                self.failed.discard(MODEL)
                self.open.pop(MODEL, None)
            case e.ModelFailed():
                self.failed.add(MODEL)
                self.open.pop(MODEL, None)
            case e.ToolStarted(again=False):
                self._tools[event.tool_call_id] = self.open[event.tool_call_id] = event.name
                self.taken[MODEL, event.name] += 1
                self.current = list(dict.fromkeys(self._tools.values()))
                self._note([event.name], record)
            case e.ToolFailed() if event.tool_call_id in self._tools:
                self.failed.add(self._tools[event.tool_call_id])
                self.open.pop(event.tool_call_id, None)
            case e.ToolReturned():
                self.failed.discard(self._tools.get(event.tool_call_id, ""))
                self.open.pop(event.tool_call_id, None)

    def move(self, targets: list[str]) -> None:
        self.taken.update((a, b) for a in self.current for b in targets if a != b)
        self.current = targets

    def _step(self, targets: list[str], record: Record) -> None:
        """A step does not say which node led to which, so the gotos and the edges must."""
        following = dict.fromkeys(targets)
        routed = [name for name in self.current if name not in self._gotos]
        pairs = {(a, b): None for a, goto in self._gotos.items() for b in goto}
        for edge in self.shape.edges:
            if edge.source in routed and (edge.kind != "conditional" or edge.target in following):
                pairs[edge.source, edge.target] = None
        reached = {b for _, b in pairs}
        pairs |= {(a, b): None for b in following if b not in reached for a in routed}
        left = {a for a, _ in pairs}
        pairs |= {(a, g.END): None for a in self.current if a not in left}
        self.taken.update(pairs.keys())
        self.current, self._gotos = list(following), {}
        if targets:
            self._note(targets, record)

    def _note(self, names: list[str], record: Record) -> None:
        self.calls.update(names)
        step = {"number": len(self.steps) + 1, "version": record.version, "nodes": Counter(names)}
        self.steps.append(step)
