"""The step loop that runs a graph, its replay, and the base class that offers both to users.

What comes next follows from the run's events alone, so a resumed run just goes on. The result of
a step's only node is committed together with the next step, so a plain step takes one commit.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import anyio
import anyio.lowlevel
from msgspec.structs import replace

from eventstore.errors import ContentDropped, InvalidValue, TooLarge, UsageError
from eventstore.limits import EVENT_BYTES
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs import graph_events as g
from eventstore.runs.history import history
from eventstore.runs.pending import Pending
from eventstore.runs.progress import OpenNode, Progress
from eventstore.runs.state_chain import ChainReader, Inherited
from eventstore.values.codec import dumps

from ..concurrency import task_group
from ..middleware.hooks import Middleware
from ..recording.divergence import is_same
from ..recording.replay import EndOfReplay, ReplayLog
from ..running.options import Limits, Settings
from ..running.runnable import Runnable
from ..running.session import Session
from .definition import GraphDefinition
from .graph_session import GraphSession
from .node_calls import NodeCalls, NodeInvoker, failed, schema_digest

Observer = Callable[[e.RunEvent], None]

MAX_QUESTIONS = 100
"""While a run waits for this many answers it starts no new call, so that its head stays small."""
SNAPSHOT_EVENTS = 200
"""The fewest events between two snapshots."""
# An event's row takes about ten times this, so snapshots add at most a tenth to what a run stores.
_SNAPSHOT_BYTES_PER_EVENT = 30


class StepLoop:
    """Runs a graph's steps, for as long as one process owns the run."""

    def __init__(self, graph: GraphDefinition, session: Session) -> None:
        self._graph, self._session, self._log = graph, session, session.recorder
        self._shared = GraphSession(graph, session)
        self._progress = self._shared.progress
        self._invoker = NodeInvoker(self._shared)
        self._calls = NodeCalls(self._shared, self._invoker)
        self._since_snapshot, self._snapshot_due = 0, SNAPSHOT_EVENTS
        self._inherited: Inherited | None = None

    async def run(self, observers: Sequence[Observer]) -> None:
        """Go on until the run has ended, paused or been released."""
        log, progress = self._log, self._progress
        log.observers.remove(log.transcript.add)  # A graph has no conversation.
        log.observers += [self._note, *observers]
        await self._session.load()
        try:
            self._reconcile()
        except InvalidValue as error:
            misfit = f"The graph has changed. {error} Restore that or edit the run, then resume it."
            log.add(e.InputRequested(Pending(f"mismatch-{log.draft.version}", "mismatch", misfit)))
        while await log.may_go_on():
            if log.run.inbox:
                log.add(e.SteeringLanded(len(log.run.inbox)))
            if progress.stop:
                await self._give_up(g.SKIPPED, "Middleware stopped the run.")
                await log.commit(e.RunCompleted(progress.stop.value, log.now(), is_state=True))
            elif progress.step < 0:
                await self._begin()
            elif not progress.calls:
                await self._complete()
            elif progress.finished + progress.failed == len(progress.calls):
                await self._commit_step(self._graph.advance(progress))
            elif self._graph.is_decided(progress):
                await self._give_up(g.SKIPPED, "The other calls had decided the outcome.")
            elif progress.step >= self._graph.max_steps:
                message = (
                    f"The run needs more than its limit of {self._graph.max_steps} steps. "
                    "Raise max_steps if that is expected."
                )
                await log.fail(e.Failure("max_steps", message))
            else:
                await self._run_calls()

    async def _begin(self) -> None:
        core, run = self._session.core, self._log.run
        inherited = Inherited({})
        if run.follows:
            inherited = await core.executor.run(self._graph.inherit(core, run.follows, run.omits))
        # Only a thread is erased and exported whole, so only its own runs may refer to each other.
        in_thread = run.thread_id and not (run.parent_id or run.forked_from)
        self._inherited = inherited = inherited if in_thread else Inherited(inherited.state)
        first = self._graph.begin(self._progress, inherited.state, {})
        if isinstance(first, g.Stepped):
            first = inherited.first_step(first, self._progress.state, core.redactor)
        await self._commit_step(first)

    def _note(self, event: e.RunEvent) -> None:
        if type(event) is g.Stepped and event.base and self._inherited:
            event = self._inherited.whole_step(event)
        self._progress.add(event)
        self._since_snapshot = 0 if type(event) is g.Snapshot else self._since_snapshot + 1
        self._invoker.note(event)

    def _reconcile(self) -> None:
        """Record what today's code changes, or raise why it cannot go on from the record."""
        graph, progress, shape = self._graph, self._progress, self._graph.shape()
        derived = {}
        if progress.step < 0 and graph.state_type:  # The code that queued it knew each key.
            if unknown := [key for key in progress.state if not graph.state_type.has(key)]:
                raise InvalidValue(f"Its state has no key {unknown[0]!r}, which the input has.")
        elif graph.state_type:
            graph.load_state(progress.merged(g.Shape(reduced=shape.added + shape.reduced)))
            derived = graph.state_type.derived(progress.state)
        for call in progress.calls.values():
            if call.outcome is None:
                graph.require_node(call.runs, "The run's next step")
                if isinstance(call.target, g.Send):
                    graph.input_of(call, progress)
            elif isinstance(call.outcome, g.NodeFinished):
                for one in call.outcome.goto or ():
                    graph.require_node(g.node_of(one), f"The goto of {call.id}")
        if shape != progress.shape:
            self._log.add(g.ShapeChanged(shape))
        if derived:
            self._log.add(g.StateDerived(derived))

    async def _commit_step(self, decided: g.Stepped | e.Failure) -> None:
        if isinstance(decided, e.Failure):
            return await self._log.fail(decided)
        try:
            self._log.add(self._redactable(decided) if decided.patch else decided)
        except TooLarge as error:
            return await self._log.fail(e.Failure("invalid_state", str(error)))
        if decided.next:  # The last step is committed together with the run's end.
            await self._log.commit(*self._snapshot())
        return None

    def _redactable(self, step: g.Stepped) -> g.Stepped:
        """If a secret came in with this step, its patch sets each key whole.

        A finer patch might hold the secret without the text that marks it, such as `Bearer `.
        """
        progress, patch = self._progress, step.patch or {}
        if step.base or patch.keys() == {"set"}:  # A patch on a base has been checked.
            return step
        written = [{key: one} for key, writes in progress.writes().items() for _, one in writes]
        if not self._session.core.redactor.hides(written if step.step else progress.state):
            return step
        state = progress.merged(progress.shape, patch)
        keys = {key for part in patch.values() for key in part}
        return replace(step, patch={"set": {key: state[key] for key in state if key in keys}})

    def _snapshot(self) -> list[g.Snapshot]:
        """A snapshot, if reading it would be quicker than reading the events since the last."""
        if self._since_snapshot < self._snapshot_due:
            return []
        snapshot = self._progress.snapshot()
        size = len(dumps(snapshot))
        worth = size // _SNAPSHOT_BYTES_PER_EVENT
        if self._since_snapshot < worth or size > EVENT_BYTES // 2:
            self._snapshot_due = max(worth, self._since_snapshot + SNAPSHOT_EVENTS)
            return []
        self._snapshot_due = max(worth, SNAPSHOT_EVENTS)
        return [snapshot]

    async def _complete(self) -> None:
        log = self._log
        output = self._graph.output(self._progress)
        if isinstance(output, e.Failure):
            return await log.fail(output)
        completed, inherited = e.RunCompleted(output, log.now(), is_state=True), await self._base()
        try:
            await log.commit(inherited.completion(completed, self._session.core.redactor))
        except TooLarge as error:
            return await log.fail(e.Failure("invalid_state", str(error)))
        if log.run.output_patch is not None and log.draft.head:
            log.output = output
            self._graph.recent_outputs.add(log.draft.head, output, inherited)
        return None

    async def _base(self) -> Inherited:
        """The earlier state that the output may be a patch on. A resumed run reads it again."""
        core, run = self._session.core, self._log.run
        if run.base:
            with suppress(ContentDropped):
                reader = ChainReader(core, core.tenant, reveal=True)
                return self._inherited or await core.executor.run(reader.inherited_by(run.id))
        return Inherited({})

    async def _run_calls(self) -> None:
        log, graph, calls = self._log, self._graph, self._progress.calls
        ready = [one for one in calls.values() if not one.outcome]
        self._shared.delegated.asked = 0
        room = graph.max_concurrency - len(self._parked())
        if log.run.pending:
            waiting = {one.call_id for one in log.run.pending}
            ready = [one for one in ready if one.id not in waiting]
            if room <= 0 or not any(map(self._may_start, ready)):
                return await log.pause()
        if len(calls) == 1 and graph.step_seconds is None:
            return await self._calls.settle(ready[0])
        todo = iter(ready)
        with anyio.move_on_after(graph.step_seconds) as deadline:
            async with task_group() as tasks:
                for _ in range(min(len(ready), room)):
                    tasks.start_soon(self._call_in_turn, todo, tasks.cancel_scope)
        if deadline.cancelled_caught:
            await self._give_up("timeout", f"All together took more than {graph.step_seconds} s.")
        return None

    async def _call_in_turn(self, todo: Iterator[OpenNode], step: anyio.CancelScope) -> None:
        """Make one call after another. Each result is durable before the next call begins."""
        log, progress = self._log, self._progress
        for call in todo:
            await anyio.lowlevel.checkpoint_if_cancelled()
            if log.winding_down:
                break
            if not self._may_start(call):
                continue
            self._shared.announce(call)
            await self._calls.settle(call)
            if progress.stop or self._graph.is_decided(progress):
                step.cancel()
            elif progress.finished + progress.failed < len(progress.calls):
                await self._shared.flush()
            if call.outcome is None and call.id in self._parked():
                break

    def _parked(self) -> set[str | None]:
        """The calls whose work goes on elsewhere. They still count towards `max_concurrency`."""
        return {one.call_id for one in self._log.run.pending if one.watch and one.watch.parked}

    def _may_start(self, call: OpenNode) -> bool:
        return call.asked or len(self._log.run.pending) < MAX_QUESTIONS

    async def _give_up(self, kind: str, why: str) -> None:
        """End the calls that are left, and the runs and tasks that they started."""
        left = [call for call in self._progress.calls.values() if call.outcome is None]
        if left:
            await self._shared.delegated.stop([call.id for call in left])
        for call in left:
            self._log.add(failed(call, kind, why))


# Ends that came from outside, or from a limit that is no decision of the graph's.
_INTERRUPTIONS = ("seconds", "error", "max_steps", "invalid_state")


async def _replay(graph: GraphDefinition, log: ReplayLog) -> None:
    """Run today's reducers and routers on the recorded results, and compare each step.

    No node and no middleware is run.
    """
    core, run, progress, shape = log.core, log.stored, Progress(), graph.shape()
    if run.model_calls or run.tool_calls:
        raise UsageError(f"Run {run.id!r} is not a graph's. Replay it with {run.agent!r}.")
    past = await core.executor.run(history(core, run.stream, run.version, "replayed"))
    # A failure that was retried is not compared, for the code may have been mended in between.
    retried = max([one.version for one, event in past if type(event) is e.RunRetried], default=0)
    for record, event in past:
        ended = isinstance(event, e.RunFailed) and event.error.kind not in _INTERRUPTIONS
        ended = ended and record.version > retried
        ended = ended and (progress.step < 0 or bool(progress.calls))  # Else no step was open.
        if not (ended or isinstance(event, g.Stepped)):
            progress.add(event)
            continue
        if progress.step < 0:
            recorded = progress.merged(shape, event.patch) if isinstance(event, g.Stepped) else {}
            earlier = await core.executor.run(graph.inherit(core, run.follows, run.omits))
            decided = graph.begin(progress, earlier.state, recorded)
        else:
            decided = graph.advance(progress)
        today: e.RunEvent
        if isinstance(decided, g.Stepped):
            today = g.Snapshot(decided.step, progress.merged(shape, decided.patch), decided.next)
        else:
            today = e.RunFailed(decided, getattr(event, "at", record.time))
        progress.add(event)
        then = event
        if isinstance(event, g.Stepped):
            then = g.Snapshot(event.step, progress.state, event.next)
        log.has_compared = True
        if not (_alike(graph, then, today) or is_same(then, today)):
            _note(graph, log, replace(record, event=then), today)


def _note(graph: GraphDefinition, log: ReplayLog, record: Record, today: e.RunEvent) -> None:
    """Each step begins from the recorded state, so one difference does not bring on others."""
    then = record.event
    if not (isinstance(then, g.Snapshot) and isinstance(today, g.Snapshot)):
        log.differ(record, today)
        raise EndOfReplay
    if then.next != today.next:
        nodes = {*map(g.node_of, then.next)} ^ {*map(g.node_of, today.next)}
        log.differ(record, replace(then, next=today.next), "route", ",".join(sorted(nodes)))
    if not _alike(graph, then, replace(today, next=then.next)):
        by_key = {
            key: replace(then, state=then.state | {key: value})
            for key, value in today.state.items()
            if value != then.state.get(key, ...)
        }
        changed = {key: one for key, one in by_key.items() if not _alike(graph, then, one)}
        if not changed or then.state.keys() - today.state.keys():
            changed[""] = replace(today, next=then.next)
        for key, one in changed.items():
            log.differ(record, one, "state", key)


def _alike(graph: GraphDefinition, then: e.RunEvent, today: e.RunEvent) -> bool:
    """States are compared as their type, for a set is stored in another order by each process."""
    if then == today:
        return True
    if not (isinstance(then, g.Snapshot) and isinstance(today, g.Snapshot)):
        return False
    if then.next != today.next:
        return False
    try:
        if graph.load_state(then.state) == (state := graph.load_state(today.state)):
            return True
        # An older record may lack what the class's validators derive from its other fields.
        kind = graph.state_type
        return kind is not None and bool(graph.load_state(kind.checked(then.state)) == state)
    except InvalidValue:
        return False


class GraphSettings(Settings, total=False):
    """The keywords that graphs and fan-outs share."""

    limits: Limits | None
    """For the run with all its agents. By default only their depth is limited."""
    middleware: Sequence[Middleware]
    max_concurrency: int
    """How many calls of a step run at once. The default is 64."""


class BaseGraph(Runnable):
    """What `Graph` and `FanOut` share: they are run by the step loop, and can be drawn."""

    _delegates = True
    observers: tuple[Observer, ...] = ()
    """Each gets the events of its runs. A graph sets this on a copy of its subgraph."""

    def __init__(self, definition: GraphDefinition, settings: dict[str, Any]) -> None:
        limits = settings.pop("limits", None) or Limits(model_calls=None, tool_calls=None)
        super().__init__(definition.name, limits, **settings)
        self.definition = definition
        """Its nodes and decisions, for the step loop."""

    @property
    def shape(self) -> g.Shape:
        """The names of its nodes, and its edges."""
        return self.definition.shape()

    @property
    def children(self) -> tuple[Runnable, ...]:
        nodes = self.definition.nodes.values()
        return tuple(dict.fromkeys(child for node in nodes for child in node.children))

    def mermaid(self) -> str:
        """A Mermaid flowchart. Conditional edges are dashed, and those of a join are thick."""
        arrows = {"fixed": "-->", "conditional": "-.->", "join": "==>"}
        # Nodes go by number, because a name such as `end` is a keyword of Mermaid's.
        ids = {name: f"n{number}" for number, name in enumerate(self._drawn_names())}
        lines = [
            f'{id}(["{name.strip("_")}"])' if name in (g.START, g.END) else f'{id}["{name}"]'
            for name, id in ids.items()
        ]
        lines += [
            f"{ids[one.source]} {arrows[one.kind]} {ids[one.target]}" for one in self.shape.edges
        ]
        return "\n    ".join(["flowchart TD", *lines])

    def dot(self) -> str:
        """The same diagram in Graphviz's language."""
        styles = {"fixed": "", "conditional": " [style=dashed]", "join": " [style=bold]"}
        ends = {one: f'label="{one.strip("_")}"' for one in (g.START, g.END)}
        lines = [f'"{one}" [{ends.get(one, "shape=box")}];' for one in self._drawn_names()]
        lines += [
            f'"{one.source}" -> "{one.target}"{styles[one.kind]};' for one in self.shape.edges
        ]
        title = json.dumps(self.name, ensure_ascii=False)
        return "\n    ".join([f"digraph {title} {{", *lines]) + "\n}"

    async def _check_setup(self) -> None:
        seen: set[Runnable] = set()  # A graph may be its own node.
        todo: list[Runnable] = [self]
        while todo:
            if (one := todo.pop()) in seen:
                continue
            seen.add(one)
            if isinstance(one, BaseGraph):
                one.definition.validate()
                todo += one.children
            else:
                await one._check_setup()

    def _interface(self) -> object:
        graph = self.definition
        state = graph.state_type.kind if graph.state_type else None
        return [
            self.shape,
            *map(schema_digest, [state, *(n.item_type for n in graph.nodes.values())]),
        ]

    async def _drive(self, session: Session) -> None:
        await StepLoop(self.definition, session).run(self.observers)

    async def _replay(self, log: ReplayLog) -> None:
        await _replay(self.definition, log)

    def _drawn_names(self) -> list[str]:
        shape = self.shape
        ends = [name for one in shape.edges for name in (one.source, one.target)]
        return list(dict.fromkeys([g.START, *shape.nodes, *ends]))
