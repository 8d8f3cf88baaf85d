"""Fan-out: a run of one step that does the same work for each item, and collects the results."""

import copy
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal, Unpack, get_args

import msgspec
from msgspec.structs import asdict, replace

from eventstore.errors import InvalidValue, RunNotCompleted, UsageError
from eventstore.journal import AnyJournal
from eventstore.limits import check_count, check_size
from eventstore.runs import checkpoints
from eventstore.runs import graph_events as g
from eventstore.runs.events import Failure
from eventstore.runs.progress import OpenNode, Progress
from eventstore.tasks.spawning import TaskSpec
from eventstore.values import clock
from eventstore.values.codec import Value, to_plain
from eventstore.values.usage import Usage, add_costs

from ..failures import describe
from ..running.roster import by_name
from ..running.runnable import Runnable
from ..schemas.typed_values import PLAIN, Codec, Stored
from ..tools.signatures import declared
from .definition import MAX_CALLS, GraphDefinition, Node, output_of
from .node_context import NodeContext
from .state_type import State
from .step_loop import BaseGraph, GraphSettings
from .updates import Given

Policy = Literal["fail_fast", "collect_all", "best_effort", "quorum"]
Work = Callable[..., Any] | Runnable | TaskSpec

_UNFINISHED = Failure("unfinished", "It has not ended.")


class ItemResult(Value, frozen=True):
    """What has become of one item of a fan-out: `one.value if one.ok else one.error`."""

    index: int
    """The item's place in the input."""
    worker: str
    """The name of the agent that did it, in `ParallelAgents`."""
    result: Any = None
    """The value, or None if there is none. `value` raises instead."""
    error: Failure | None = None
    run_id: str | None = None
    """Of the last run that it started."""
    usage: Usage = Usage()
    cost: Decimal | None = Decimal(0)
    """These two are of all its runs, failed ones too."""

    @property
    def ok(self) -> bool:
        """Whether the item has a value."""
        return self.error is None

    @property
    def value(self) -> Any:
        """The item's result. It raises if the item failed."""
        if self.error:
            raise RunNotCompleted(f"Item {self.index} has no value: {self.error} Check `ok` first.")
        return self.result


class FanOutSettings(GraphSettings, total=False):
    """The keywords of `FanOut` and `ParallelAgents`."""

    policy: Policy
    quorum: int
    """How many items must succeed. It implies the policy of that name."""
    reduce: Callable[[list[ItemResult]], Any]
    """Makes the output from the list of results. If it raises, the run fails as `reducer`."""
    timeout: clock.Duration
    """Seconds for all items, in each stretch of running. The unfinished then count as timed out."""
    item_timeout: clock.Duration
    """Seconds for each try of an item."""
    retries: int
    """Further tries of an item that raised or timed out, after `backoff`."""
    backoff: clock.Duration


class FanOut(BaseGraph):
    """Does the same work for each item of a list, and gives the results in the items' order.

        fan = es.FanOut("summaries", summarise, policy="collect_all", max_concurrency=8)
        run = await fan.run(journal, documents)
        summaries = [one.value for one in run.output if one.ok]

    The work is a function, an agent, a graph or a `TaskSpec`. Each result is committed as it
    comes, so a resumed run does only the items that had not finished.

    The keywords are those of `FanOutSettings`. Items and results are JSON, or of the types that the
    function declares. There may be 50,000 items, and 32 MiB each of input and output. The policy
    says when it ends:

    - "fail_fast", the default: at the first failure, which fails the run. All results are `ok`.
    - "collect_all": when every item has ended. The results include the failures.
    - "best_effort": the same, with only the results that succeeded.
    - `quorum=n`: once `n` have succeeded, with those results. It fails once they no longer can.

    Items that are no longer needed are cancelled, with their runs and tasks, and marked `skipped`.
    A sync function cannot be stopped, so its thread is left to finish, and keeps its place in
    `max_concurrency` until then.

    Each item has a `graph.node_started` event, and a `graph.node_finished` or `graph.node_failed`,
    which `fan.stream` and `journal.follow` give out as they are committed.

    Given an `es.TaskSpec`, each item is the input of a task on those terms, which any worker on the
    database can take. If a worker dies, its tasks pass to another when their leases end, and each
    result still counts once. `max_concurrency` is how many tasks are out at a time, and
    `item_timeout` includes their time in the queue.
    """

    definition: "_MapReduce"

    def __init__(self, name: str, work: Work, **settings: Unpack[FanOutSettings]) -> None:
        own: dict[str, Any] = dict(settings)
        super().__init__(_MapReduce(name, {"work": work}, own), own)

    async def results(self, journal: AnyJournal, run_id: str) -> list[ItemResult]:
        """What has become of each item so far, however the run has ended or will."""
        core = journal.core
        progress, _ = await core.executor.run(checkpoints.progress_at(core, run_id, None, True))
        return list(map(self.definition.typed, _results(progress)))

    def _stored_input(self, input: Any) -> tuple[Any, tuple[()]]:
        if isinstance(input, str | bytes | Mapping | set | frozenset) or not isinstance(
            input, Iterable
        ):
            raise InvalidValue(f"A fan-out takes a list of items, not a {type(input).__name__}.")
        items, store, quorum = [], self.definition.store_item, self.definition.quorum
        for index, item in enumerate(input):
            check_size("The fan-out", index + 1, MAX_CALLS, "items or more")
            items.append(item.data if type(item) is Stored else store(item, f"Item {index}"))
        if quorum and quorum > len(items):
            raise InvalidValue(f"A quorum of {quorum} needs that many items, not {len(items)}.")
        return items, ()

    def _typed_output(self, output: Any) -> Any:
        definition = self.definition
        try:
            if definition.reduce:
                return definition.reduced.load(output)
            return list(map(definition.typed, msgspec.convert(output, list[ItemResult])))
        except ValueError:
            return output  # Middleware ended the run with a payload of its own.


class AgentTask(Value, frozen=True):
    """An item for `ParallelAgents`: `es.AgentTask("scout", "Find sources")`, or such a dict."""

    agent: str
    input: Any


class ParallelAgents(FanOut):
    """A fan-out whose items each name the agent that is to do them.

        team = es.ParallelAgents("team", [scout, critic])
        run = await team.run(journal, [es.AgentTask("scout", "Find sources"), ...])

    Given `workspaces`, each task's run gets its own. By default every result is kept.

    All tasks are checked before any runs. The agents' usage and cost add up in the run, and their
    events are in its tree.
    """

    def __init__(
        self, name: str, agents: Iterable[Runnable], **settings: Unpack[FanOutSettings]
    ) -> None:
        own: dict[str, Any] = dict(settings)
        own.setdefault("policy", "quorum" if "quorum" in own else "collect_all")
        workspaces = own.pop("workspaces", None)
        named = by_name(agents)
        if workspaces:
            for key, agent in named.items():
                named[key] = copy.copy(agent)
                named[key].workspaces = workspaces
        BaseGraph.__init__(self, _ByAgent(name, named, own), own)


class _MapReduce(GraphDefinition):
    """A fan-out's decisions: step 0 sends the items, and the policy judges their results."""

    def __init__(self, name: str, workers: Mapping[str, Work], settings: dict[str, Any]) -> None:
        super().__init__(name, settings)
        quorum, timeout = settings.pop("quorum", None), settings.pop("timeout", None)
        self.policy = settings.pop("policy", "fail_fast" if quorum is None else "quorum")
        if self.policy not in get_args(Policy):
            raise InvalidValue(f"The policy is one of {', '.join(get_args(Policy))}.")
        if (self.policy == "quorum") != (quorum is not None):
            raise UsageError("The policy 'quorum' goes with quorum=<a number>, and no other does.")
        self.quorum = None if quorum is None else check_count("quorum", quorum, least=1)
        self.step_seconds = clock.optional_seconds("timeout", timeout)
        self.reduce = settings.pop("reduce", None)
        self.reduced = Codec(declared(self.reduce, None)) if self.reduce else PLAIN
        options = {key: settings.pop(key) for key in settings.keys() & {"retries", "backoff"}}
        options["timeout"] = clock.optional_seconds(
            "item_timeout", settings.pop("item_timeout", None)
        )
        self._values: dict[str, Codec] = {}
        for key, work in workers.items():
            self.nodes[key], self._values[key] = _node_for(key, work, options)

    def shape(self) -> g.Shape:
        edges = [(g.Edge(g.START, one, "conditional"), g.Edge(one, g.END)) for one in self.nodes]
        return g.Shape(tuple(self.nodes), tuple(edge for pair in edges for edge in pair))

    def store_item(self, item: Any, what: str) -> Any:
        return self.nodes["work"].item.store(item, what)

    def send(self, item: Any) -> g.Send:
        return g.Send("work", item)

    def begin(self, progress: Progress, earlier: State, recorded: State) -> g.Stepped:
        return g.Stepped(0, tuple(map(self.send, progress.input)))

    def is_decided(self, progress: Progress) -> bool:
        if self.quorum:
            possible = len(progress.calls) - progress.failed
            return progress.finished >= self.quorum or possible < self.quorum
        return self.policy == "fail_fast" and progress.failed > 0

    def advance(self, progress: Progress) -> g.Stepped | Failure:
        errors = [(one.index, one.error) for one in _results(progress) if one.error]
        errors.sort(key=lambda failed: failed[1].kind == g.SKIPPED)
        first = f"Item {errors[0][0]} failed: {errors[0][1]}" if errors else ""
        if self.quorum and progress.finished < self.quorum:
            return Failure("quorum", f"Fewer than {self.quorum} items can succeed. {first}")
        if errors and self.policy == "fail_fast":
            return Failure(errors[0][1].kind, first)
        return g.Stepped(1)

    def finished(
        self, call: OpenNode, returned: Any, progress: Progress, given: Given | None
    ) -> g.NodeFinished:
        value = self._values[call.node].store(returned, "The result")
        return g.NodeFinished(call.id, call.node, value=value)

    def output(self, progress: Progress) -> Any:
        results = [one for one in _results(progress) if one.ok or self.policy == "collect_all"]
        if self.reduce is None:
            return to_plain(results)
        try:
            reduced = self.reduce(list(map(self.typed, results)))
        except Exception as error:
            return Failure("reducer", f"The reducer raised {describe(error)}")
        try:
            return self.reduced.store(reduced, "The reduced output")
        except InvalidValue as error:
            return Failure("reducer", str(error))

    def typed(self, one: ItemResult) -> ItemResult:
        codec = self._values.get(one.worker, PLAIN)
        return replace(one, result=codec.load(one.result)) if one.ok else one


class _ByAgent(_MapReduce):
    """Sends each item to the agent that it names."""

    def store_item(self, item: Any, what: str) -> Any:
        try:
            task = item if isinstance(item, AgentTask) else msgspec.convert(item, AgentTask)
        except msgspec.ValidationError as error:
            raise InvalidValue(f"{what} is no es.AgentTask(agent, input): {error}.") from None
        if not isinstance(task.agent, str) or task.agent not in self.nodes:
            raise InvalidValue(
                f"{what} is for {task.agent!r}, and the agents are: {', '.join(self.nodes)}."
            )
        if isinstance(task.input, str) and not task.input.strip():
            raise InvalidValue(f"{what} has a blank input. Say what {task.agent!r} is to do.")
        return {"agent": task.agent, "input": self.nodes[task.agent].item.store(task.input, what)}

    def send(self, item: Any) -> g.Send:
        return g.Send(item["agent"], item["input"])


def _results(progress: Progress) -> list[ItemResult]:
    calls, children = progress.calls, progress.children
    if progress.step > 0:
        calls, children = progress.merged_calls, progress.merged_children
    results: dict[str | None, ItemResult] = {}
    for index, call in enumerate(calls.values()):
        if isinstance(call.outcome, g.NodeFinished):
            results[call.id] = ItemResult(index, call.node, call.outcome.value)
        else:
            error = call.outcome.error if call.outcome else _UNFINISHED
            results[call.id] = ItemResult(index, call.node, error=error)
    for child in children:
        if one := results.get(id := g.call_of(child.run_id, calls)):
            usage, cost = one.usage + child.usage, add_costs(one.cost, child.cost)
            results[id] = replace(one, run_id=child.run_id, usage=usage, cost=cost)
    return list(results.values())


class _ChildInput(Codec):
    """Stores an item as the input of an agent or a graph, which checks it."""

    def __init__(self, child: Runnable) -> None:
        super().__init__()
        self._child = child

    def store(self, value: Any, what: str) -> Any:
        try:
            stored, attached = self._child._stored_input(value)
        except InvalidValue as error:
            raise InvalidValue(f"{what} does not suit {self._child.name!r}. {error}") from None
        if attached:
            raise InvalidValue(f"{what} has files. Send their place, and load them in a function.")
        return stored


class _ChildOutput(Codec):
    """Reads a result back as the type of an agent's or a graph's output."""

    def __init__(self, child: Runnable) -> None:
        super().__init__()
        self._child = child

    def store(self, value: Any, what: str) -> Any:
        return super().store(to_plain(value), what)  # It was read from the journal.

    def load(self, data: Any) -> Any:
        return self._child._typed_output(super().load(data))


def _node_for(name: str, work: Work, options: dict[str, Any]) -> tuple[Node, Codec]:
    """The node for some work, and the codec of its results."""
    if isinstance(work, Runnable):
        is_flow = isinstance(work, BaseGraph)

        async def run(item: Any, ctx: NodeContext) -> Any:
            return output_of(await ctx.run(work, _as_stored(item) if is_flow else item))

        node = Node(name, run, [work], **options)
        node.item = _ChildInput(work)
        return node, _ChildOutput(work)
    if isinstance(work, TaskSpec):
        terms = {key: one for key, one in asdict(work).items() if key not in ("kind", "input")}

        async def spawn(item: Any, ctx: NodeContext) -> Any:
            return await ctx.task(work.kind, item, **terms)

        return Node(name, spawn, **options), PLAIN
    return Node(name, work, **options), Codec(declared(work, None))


def _as_stored(input: Any) -> Any:
    """A graph's keys or a fan-out's items, which passed their validators as the item was taken."""
    if isinstance(input, dict):
        return {key: Stored(data) for key, data in input.items()}
    return list(map(Stored, input))
