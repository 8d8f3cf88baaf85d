"""A graph: nodes that update a state, and edges that say which come next."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, Unpack, overload

from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.operations import Async
from eventstore.errors import ContentDropped, InvalidValue, UsageError
from eventstore.journal import AnyJournal
from eventstore.limits import check_count
from eventstore.runs import checkpoints, patches, threads
from eventstore.runs import graph_events as g
from eventstore.runs.checkpoints import Checkpoint, Checkpoints
from eventstore.runs.events import Failure
from eventstore.runs.fold import RUN
from eventstore.runs.progress import OpenNode, Progress
from eventstore.runs.state import Run, RunStatus
from eventstore.runs.state_chain import Inherited

from ..running.runnable import Runnable
from ..schemas.typed_values import copy
from . import updates
from .definition import Command, GraphDefinition, Node, NodeOptions, Router, Routes, Targets, names
from .state_type import Reducer, State, StateType
from .step_loop import BaseGraph, GraphSettings
from .subgraphs import ChildNode, Picker, Placer
from .updates import Given

F = TypeVar("F", bound=Callable[..., Any] | Runnable)


class GraphNodeOptions(NodeOptions, total=False):
    """The keywords of `graph.node`."""

    name: str
    """Up to 64 letters, digits, spaces, `_` and `-`. The default is the function's name."""
    input: Picker
    """For an agent or a graph: the key, or a function of the state, that gives its input."""
    output: Placer
    """For those: the key that takes its output, or a function from that to an update."""


class Graph(BaseGraph):
    """Nodes that update a state, and edges that say which come next. Each step is recorded.

        graph = es.Graph("count", start="add", reducers={"notes": operator.add})

        @graph.node
        async def add(state):
            return {"n": state["n"] + 1, "notes": ["added one"]}

        graph.branch("add", lambda state: "add" if state["n"] < 3 else es.END)
        run = await graph.run(journal, {"n": 0})

    `start` is a node, several nodes or a router. `state` is the state's class, and by default the
    state is a dict of JSON. `reducers` has, by key, a function from `(old, update)` to the new
    value. A run that needs more than `max_steps` fails.

    `max_concurrency` bounds the calls at once, and a step may have up to 50,000. An edge to an
    unknown node is refused before a run is recorded.

    **Failure.** A node that fails for good stops the rest of its step and fails the run.
    `run.error.kind` is `raised`, `timeout`, `step` or `invalid_result`; or `conflict`, `reducer`,
    `routing`, `invalid_state`, `max_steps`, `depth` or `budget`. A cancel stops async nodes at
    once, and waits for sync ones to return. `runs.kill` waits for nothing. If the code has changed
    so that a run's next node or its state no longer fits, the run pauses and says why.

    **State.** Without a type, values are JSON's: one that would not read back equal and of its
    type, such as a tuple, NaN or a `Counter`, is refused by its name. With a dataclass, Struct,
    TypedDict or Pydantic model, values have their fields' types in nodes, reducers and the output,
    and a `datetime` keeps its `ZoneInfo`. A sent item has the type of its node's first parameter.

    When the rules of the state's class apply:

    - A constraint, such as `Field(le=10)` or `msgspec.Meta`: To the input, each update, an edit,
      and what a reducer makes.
    - A field's validator: Once, to a new value, and its result is what is stored. An instance that
      is the input has passed it already. Reading the state calls no validator, except a
      `PlainValidator`, one that undoes a serializer, and those of a model with its own `__init__`.
    - A model validator or `__post_init__`; a validator of a key with a reducer: To the input, and
      after each step and edit. What it refuses fails the run with `invalid_state`. What it changes
      after the input is stored if a second time would change no more, so a total is kept up and a
      prefix is not added twice.
    - An alias: The input, an update or an edit may use it. The state is stored under the fields'
      names.

    When a run resumes, the defaults of fields that were added since, and what the class derives
    from an edit that was made without it, are recorded before any node runs.

    Sent items, a fan-out's items and results, and `ctx.step` results pass their types' constraints
    and validators in the same way. A Pydantic model reads back with all its fields counted as set,
    so apply `exclude_unset` before you store it. A `SecretStr` is refused: pass secrets in `deps`.

    The state is copied for each call, in time that grows with its lists and dicts, for text is
    shared. A final state may take up to 32 MiB as JSON.

    **Threads.** Once a thread's state has 2 KB, a run stores only how it differs from the earlier
    run's, which is its `base`. Outputs, checkpoints, forks and replays still give the whole state.
    For a run with a base:

    - Its events: Step 0's `patch` applies to the base's output. `run.completed` has such a `patch`
      in place of `output`.
    - Reading: One query reads the runs back to the last whole state, and a graph remembers the
      latest state of its 128 most recent threads. A run in which something is masked takes a query
      of its own to reveal.
    - A whole state: Is stored again once those runs have four times its size, or number 2,000. It
      is also stored if a patch would part a secret from the text that marks it, and always with an
      `on_write` hook.
    - Compaction: Keeps what later runs need.
    - Erasing one run: First gives a signed copy of its output to the runs that build on it, which
      needs the key if some of that is masked. Erase the thread to remove it from them too.
    - Exporting one run: Includes the earlier runs that it builds on.

    If a base is missing all the same, `output` and the checkpoints raise `es.ContentDropped`.
    """

    definition: "_StateGraph"

    def __init__(
        self,
        name: str,
        *,
        start: str | Iterable[str] | Router = (),
        state: type | None = None,
        reducers: Mapping[str, Reducer] | None = None,
        max_steps: int = 1000,
        **settings: Unpack[GraphSettings],
    ) -> None:
        own: dict[str, Any] = dict(settings)
        self._state_type = StateType(state, reducers or {})
        super().__init__(_StateGraph(name, own, self._state_type, max_steps), own)
        self._routes = self.definition.routes
        if callable(start):
            self.branch(g.START, start)
        else:
            self.edge(g.START, start)

    # Building it.

    @overload
    def node(self, body: F, /, **options: Unpack[GraphNodeOptions]) -> F: ...
    @overload
    def node(self, /, **options: Unpack[GraphNodeOptions]) -> Callable[[F], F]: ...
    def node(self, body: Any = None, /, **options: Any) -> Any:
        """Add a function, an agent, a graph or a fan-out. It serves as a decorator too.

        The keywords are those of `GraphNodeOptions`. A function takes `(state)` or `(state, ctx)`,
        and a sync one runs in a thread. It may return None, a `Command`, or one of these:

        - `{"notes": ["x"]}`: An update. It goes through the key's reducer, or with none replaces
          the value.
        - `{"notes": es.Overwrite([])}`: The new value, which no reducer sees.
        - `{"notes": es.Updates([a, b])}`: Several updates, which the reducer takes in turn.
        - The state that it was given: The new state. The keys that differ are overwritten.
        - `{"notes": state["notes"]}`, the very list, dict or set that it was given: That key's
          value, overwritten if the node changed it.
        - A copy, such as `{**state, "n": 1}`, or another instance of the state's class: The keys
          that differ are overwritten. If one that has a reducer was given another value, the node
          fails, for that could be an update too.

        A comprehension over all the state's keys, as `{key: 1 for key in state}`, counts as a copy,
        so a value that equals the state's changes nothing. `es.Updates([1])` in its place always
        reaches the reducer. Any other dict is an update, even one from `asdict` or `model_dump`. A
        key that one call overwrites cannot be written by another call of the same step. No key is
        ever removed.

        An agent, a graph or a fan-out runs below the graph's run, under its budgets, and what it
        waits for appears in the graph's `pending`. Its input is by default the sent item, or for a
        subgraph the keys that both graphs have.

        A subgraph hands up what its nodes wrote to the keys that both graphs have. A reducer above
        takes each of their updates in turn, and a key with none gets the subgraph's last value. A
        key that was overwritten or edited below is overwritten above. If it has a reducer there and
        the subgraph was not given its value, the node fails and asks for an `output`.

        So under a reducer above, a subgraph's nodes return updates, even if the subgraph has no
        reducer itself: `{"n": 1}` adds one. To set the key from its old value, return
        `{"n": es.Overwrite(state["n"] + 1)}`.

        On a single connection, a sync node and the function of a `ctx.step` can use that
        connection. An async node must use it inside `ctx.step`, unless it is a default `sqlite3`
        connection, which is bound to the loop's thread and which only async code can use.
        """
        if body is None:
            return lambda body: self.node(body, **options)
        if isinstance(body, str):
            raise UsageError(f"Pass the name by keyword: graph.node(function, name={body!r}).")
        name = options.pop("name", getattr(body, "name", getattr(body, "__name__", None)))
        function, children = body, getattr(body, "children", ())
        if isinstance(body, Runnable):
            ends = options.pop("input", None), options.pop("output", None)
            function, children = ChildNode(self._state_type, body, *ends), [body]
        if unknown := options.keys() - NodeOptions.__annotations__.keys():
            raise UsageError(f"The node {name!r} takes no option {min(unknown)!r}.")
        node = Node(name, function, children, **options)
        if self.definition.nodes.setdefault(name, node) is not node:
            raise UsageError(f"Two nodes are named {name!r}. Give one another `name=`.")
        return body

    def edge(self, source: str | Iterable[str], target: str | Iterable[str]) -> None:
        """After `source`, run `target`. Several sources are a join, which waits for them all.

        Several edges from one node run side by side. The sources of a join may finish in different
        steps. If the graph runs out with only some of them finished, the run fails with `routing`.
        """
        if not (sources := names(source)):
            raise InvalidValue("An edge needs a source. Name at least one node.")
        for one in names(target):
            self._routes.add_edge(sources, one)

    def branch(self, source: str, router: Router, *, to: Iterable[str] = ()) -> None:
        """After `source`, go where `router(state)` says. `to` is checked and drawn.

        The router gives a name, `END`, a `Send` or a list of them. It is a plain function with no
        effects.
        """
        for one in names(source):
            self._routes.add_branch(one, router, names(to))

    # Its runs' states, of their declared type and with nothing masked.

    async def checkpoint(
        self, journal: AnyJournal, run_id: str, *, step: int | None = None, at: int | None = None
    ) -> Checkpoint:
        """The run as it is now, after a step, or at a version of its stream."""
        found = await Checkpoints(journal.core, Async).get(run_id, step=step, at=at, reveal=True)
        return replace(found, state=self._typed_output(found.state))

    async def history(
        self, journal: AnyJournal, run_id: str, *, first: int = 0, limit: int | None = 100
    ) -> list[Checkpoint]:
        """One checkpoint for each step, from the step `first` on."""
        stored = Checkpoints(journal.core, Async)
        found = await stored.list(run_id, first=first, limit=limit, reveal=True)
        return [replace(one, state=self._typed_output(one.state)) for one in found]

    async def edit(
        self, journal: AnyJournal, run_id: str, values: Any, *, goto: Targets | None = None
    ) -> Run:
        """Set keys of a paused or queued run's state, and with `goto` what runs next."""
        core = journal.core
        targets = None if goto is None else self._routes.targets(goto, "The edit")
        self._require_own((await core.executor.run(reading.require(core, RUN, run_id))).state)
        stored = await core.executor.run(self._edited(core, run_id, values))
        return await core.executor.run(checkpoints.edit(core, run_id, stored, targets))

    # What every runnable provides.

    def _stored_input(self, input: Any) -> tuple[Any, tuple[()]]:
        self.definition.validate()
        return self._state_type.store_input({} if input is None else input), ()

    def _typed_output(self, output: Any) -> Any:
        if self._state_type.kind is None or not isinstance(output, dict):
            return copy(output)
        try:
            return self._state_type.load(output)
        except InvalidValue:
            return output  # Middleware ended the run with a payload of its own.

    async def _edited(self, core: Core, run_id: str, values: Any) -> dict[str, Any]:
        """The keys to set. Validators see the state that the edit leads to."""
        kind = self._state_type
        if not kind.has_validators:
            return kind.store(values, "The edit")
        state = (await checkpoints.progress_at(core, run_id, None, True))[0].state
        state = {key: data for key, data in state.items() if kind.has(key)}
        stored = kind.store(values, "The edit", state)
        checked = kind.checked(edited := state | stored)
        return stored | {
            key: data for key, data in checked.items() if data is not edited.get(key, ...)
        }

    async def _check_earlier(self, core: Core, follows: str, omits: tuple[str, ...]) -> None:
        await self.definition.inherit(core, follows, omits)


class _StateGraph(GraphDefinition):
    """A `Graph`'s decisions: reducers make the next state, and edges choose the next calls."""

    state_type: StateType

    def __init__(
        self, name: str, settings: dict[str, Any], kind: StateType, max_steps: int
    ) -> None:
        super().__init__(name, settings)
        self.state_type, self.routes = kind, Routes(self)
        self.max_steps = check_count("max_steps", max_steps, least=1)

    def shape(self) -> g.Shape:
        edges = tuple(dict.fromkeys(self.routes.edges()))
        return g.Shape(tuple(self.nodes), edges, self.state_type.added, self.state_type.reduced)

    def validate(self) -> None:
        self.routes.validate()

    def begin(self, progress: Progress, earlier: State, recorded: State) -> g.Stepped | Failure:
        try:
            state = updates.first_state(self.state_type, earlier, progress.state, recorded)
        except InvalidValue as error:
            return Failure("invalid_state", str(error))
        return self._route(progress, [(g.START, None)], state, {"set": state})

    def advance(self, progress: Progress) -> g.Stepped | Failure:
        ended = []
        for call in progress.calls.values():
            if isinstance(call.outcome, g.NodeFinished):
                ended.append((call.node, call.outcome.goto))
            elif call.outcome and call.outcome.error.kind != g.SKIPPED:
                error = call.outcome.error
                return Failure(error.kind, f"The node {call.node!r} failed: {error}")
        merged = updates.merge(self.state_type, progress)
        return merged if isinstance(merged, Failure) else self._route(progress, ended, *merged)

    def is_decided(self, progress: Progress) -> bool:
        return progress.failed > 0

    def finished(
        self, call: OpenNode, returned: Any, progress: Progress, given: Given | None
    ) -> g.NodeFinished:
        update, goto = returned, None
        if isinstance(returned, Command):
            update = returned.update
            if returned.goto is not None:
                goto = self.routes.targets(returned.goto, "Its goto")
        if update is None:
            return g.NodeFinished(call.id, call.node, None, goto)
        update, *how = updates.written(self.state_type, update, progress.state, given)
        return g.NodeFinished(call.id, call.node, update or None, goto, None, *how)

    def output(self, progress: Progress) -> Any:
        try:
            self.load_state(progress.state)
        except InvalidValue as error:
            return Failure("invalid_state", str(error))
        return progress.state

    def _route(
        self,
        progress: Progress,
        ended: list[tuple[str, Any]],
        state: State,
        patch: patches.Patch,
    ) -> g.Stepped | Failure:
        try:
            targets, arrived = self.routes.after(ended, state, progress.arrived)
        except InvalidValue as error:
            return Failure("routing", str(error))
        return g.Stepped(progress.step + 1, targets, patch or None, arrived or None)

    async def inherit(self, core: Core, follows: str | None, omits: tuple[str, ...]) -> Inherited:
        """The state in which this graph last completed in the thread."""
        async for run, _ in threads.back_from(core, follows, omits):
            if (run.agent, run.status) != (self.name, RunStatus.COMPLETED):
                continue
            with threads.advising(run):
                if run.error:
                    raise ContentDropped(f"Run {run.id!r} was erased, and its state with it.")
                if run.mid_step:  # Middleware stopped it, so its output is not the state.
                    progress, _ = await checkpoints.progress_at(core, run.id, None, True)
                    return Inherited(progress.state)
                return await self.recent_outputs.inherit(core, run.id)
        return Inherited({})
