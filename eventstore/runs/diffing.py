"""How two runs differ: each is read as a list of steps, and the lists are lined up."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import SequenceMatcher
from hashlib import sha256
from operator import attrgetter

import msgspec

from ..entities import reading
from ..entities.core import Core
from ..entities.trimming import is_disposable
from ..errors import ContentDropped
from ..records import Record
from ..scanner.scanning import has_placeholder
from ..values.codec import dumps
from ..values.files import File
from ..values.messages import Image, Prompt
from ..values.usage import add_costs
from . import events as e
from . import graph_events as g
from . import state_chain
from .fold import call_cost
from .state import Run

_CALL_IDS = re.compile(r"\.(m\d+(?:-t\d+)?|s[\d.]+-[\w -]+)")


class RunStep(msgspec.Struct):
    """One thing that a run was given or did. `kind`, `name` and `text` are what is compared."""

    kind: str
    """One of input, setup, model, tool, node, step, question, signal, steering, context,
    middleware, correction, edit, retry and end."""
    name: str
    text: str
    id: str
    """The id of its call, if it has one."""
    version: int
    """That of its first event."""
    cost: Decimal | None = Decimal(0)
    """US dollars, with a tool's fee and sub-agents, or None if a price is unknown."""
    seconds: float | None = None
    """How long a call or a question took. It is None for one that is open, or a fork's copy."""


class StepPair(msgspec.Struct, frozen=True):
    """A step of each run, or of only one."""

    left: RunStep | None
    right: RunStep | None
    same: bool


class RunDiff(msgspec.Struct, frozen=True):
    """Two runs, with their steps side by side."""

    left: Run
    right: Run
    steps: list[StepPair]
    masked: bool
    """Whether placeholders were compared, which can hide a difference."""

    @property
    def same(self) -> bool:
        """Whether they took the same steps, whatever those cost."""
        return all(pair.same for pair in self.steps)


async def diff(core: Core, left: Run, right: Run, reveal: bool) -> RunDiff:
    ours, theirs = await _steps(core, left, reveal), await _steps(core, right, reveal)
    masked = any(has_placeholder(step.text) for step in (*ours, *theirs))
    return RunDiff(left, right, list(_lined_up(ours, theirs)), masked)


def _lined_up(left: list[RunStep], right: list[RunStep], exact: bool = True) -> Iterator[StepPair]:
    """Equal steps are paired first. Of those between them, the ones of the same tool or node."""
    key = attrgetter("kind", "name", "text") if exact else attrgetter("kind", "name")
    matcher = SequenceMatcher(None, [*map(key, left)], [*map(key, right)])
    for how, start, end, other_start, other_end in matcher.get_opcodes():
        ours, theirs = left[start:end], right[other_start:other_end]
        if how == "equal":
            yield from (StepPair(a, b, a.text == b.text) for a, b in zip(ours, theirs, strict=True))
        elif exact:
            yield from _lined_up(ours, theirs, exact=False)
        else:
            yield from (StepPair(step, None, False) for step in ours)
            yield from (StepPair(None, step, False) for step in theirs)


async def _steps(core: Core, run: Run, reveal: bool) -> list[RunStep]:
    steps = _StepList()
    for record in await reading.read(core, run.stream, upto=run.version, reveal=reveal):
        if is_disposable(record.type):
            continue
        if record.data is None:
            raise ContentDropped(
                f"The steps of run {run.id!r} were dropped, by compaction or erasure. "
                "`runs.get` has what is left of it."
            )
        if state_chain.needs_base(record.event):
            record = await state_chain.presented(core, record, reveal)
        steps.add(record)
    return steps.finish()


class _StepList:
    """Folds records into steps. Parallel calls are listed as they were asked for."""

    def __init__(self) -> None:
        self._blocks: dict[str | int, list[RunStep]] = {}
        """The steps of each tool call or node by its id, and each other step by its version."""
        self._steps: dict[str, RunStep] = {}
        self._begun: dict[str, int] = {}
        self._children: list[e.ChildEnded] = []
        self._step_begun = 0
        self._is_copy = False

    def add(self, record: Record) -> None:
        match event := record.event:
            case e.RunStarted():
                self._is_copy = event.forked_from is not None
                attached = (*event.images, *event.files)
                after = event.follows and f"after run {event.follows}"
                self._open(record, "input", "", _text(event.input, after, *attached))
            case e.RunReleased():
                self._is_copy = False
            case e.SetupChanged(setup):
                shown = setup.model.label, setup.model.settings, setup.instructions, *setup.tools
                self._open(record, "setup", "", _text(*shown))
            case e.MessagesSent(_, new):  # Replies and results are steps already.
                for one in [one for one in new if isinstance(one, Prompt)]:
                    self._open(record, "context", "", _text(one.text, *one.images, *one.files))
            case e.ModelRequested(id):
                self._open(record, "model", "", "", id)
            case e.ModelReplied(id, reply):
                calls = [f"calls {one.name} {one.arguments}" for one in reply.tool_calls]
                self._close(record, id, _text(reply.text, *calls), call_cost(event))
            case e.ModelFailed(id, error):
                self._close(record, id, f"failed: {error}", call_cost(event))
            case e.ToolCallComplete(_, id, name, arguments):
                self._open(record, "tool", name, arguments, id)
                del self._begun[id]
            case e.ToolStarted(id) if id in self._steps:
                self._begun[id] = record.micros
                self._charge(id, event.fee or Decimal(0))
            case e.ToolReturned(id, result):
                self._close(record, id, _text(result, *event.files), event.fee or Decimal(0))
            case e.ToolFailed(id, error):
                self._close(record, id, f"failed: {error}")
            case e.ChildEnded():
                self._children.append(event)
            case e.InputRequested(asked) if not asked.watch:
                text = (
                    _text(asked.signal) if asked.is_wait else asked.reason
                )  # A wait's has a time.
                self._open(record, "question", asked.kind, text, asked.id)
            case e.WaitEnded(id):
                self._close(record, id, "received" if event.signal else "its time came")
            case e.Answered(id, answer):
                self._close(record, id, _text(answer))
            case e.Intervened():
                given = event.value, getattr(event, "reply", None), getattr(event, "arguments", "")
                what = f"{event.outcome} {event.target}".strip()
                self._open(record, "middleware", event.by, _text(what, *given))
                self._charge(event.call_id, getattr(event, "fee", None) or Decimal(0))
            case g.NodeEvent():
                self._add_of_node(record, event)
            case _:
                self._add_plain(record)

    def finish(self) -> list[RunStep]:
        """A child's id names the call that began it. A summariser's names the next model call."""
        for child in self._children:
            named = reversed(_CALL_IDS.findall(child.run_id))
            self._charge(next((id for id in named if id in self._steps), ""), child.cost)
        return [step for block in self._blocks.values() for step in block]

    def _add_of_node(self, record: Record, event: g.NodeEvent) -> None:
        if (id := event.call_id) not in self._steps:
            self._open(record, "node", event.node, "", id)
            self._begun[id] = self._step_begun  # A lone call has no event for its start.
        match event:
            case g.NodeStarted():
                self._begun[id] = record.micros
            case g.NodeFinished():
                self._close(record, id, _text(event.update, event.value, event.goto))
            case g.NodeFailed():
                self._close(record, id, f"failed: {event.error}")

    def _add_plain(self, record: Record) -> None:
        match event := record.event:
            case g.Stepped():
                self._step_begun = record.micros
                self._open(record, "step", "", _text(event.patch, {"next": event.next}))
            case g.StateEdited():
                self._open(record, "edit", "", _text(event.values, event.next))
            case e.Steered(accepted=True):
                self._open(record, "steering", event.command, _text(event.text, event.metadata))
            case e.SignalSent():
                self._open(record, "signal", event.name, _text(event.value))
            case e.ContextTrimmed():
                self._open(record, "context", "", _text(f"drops {event.dropped}", event.summary))
            case e.ContextWithheld():
                self._open(record, "context", "", f"withholds {event.what}")
            case e.OutputRejected():
                self._open(record, "correction", "", event.message)
            case e.RunCompleted():
                self._open(record, "end", "", _text("completed", event.output))
            case e.RunFailed():
                self._open(record, "end", "", f"failed: {event.error}")
            case e.RunRetried():
                self._open(record, "retry", "", "")
            case e.RunCancelled():
                self._open(record, "end", "", f"cancelled: {event.reason}")

    def _open(self, record: Record, kind: str, name: str, text: str, id: str = "") -> None:
        self._steps[id] = step = RunStep(kind, name, text, id, record.version)
        self._begun[id] = record.micros
        self._blocks.setdefault(getattr(record.event, "line", "") or step.version, []).append(step)

    def _close(self, record: Record, id: str, text: str, cost: Decimal | None = Decimal(0)) -> None:
        if step := self._steps.get(id):
            step.text = _text(step.text, text)
            self._charge(id, cost)
            if id in self._begun and not self._is_copy:
                step.seconds = (step.seconds or 0) + (record.micros - self._begun.pop(id)) / 1e6

    def _charge(self, id: str, cost: Decimal | None) -> None:
        step = self._steps.get(id) or self._steps[""]
        step.cost = add_costs(step.cost, cost)


def _text(*values: object) -> str:
    """One line or more for each value that is not empty."""
    lines = [one if isinstance(one, str) else _json(one) for one in values]
    return "\n".join([line for line in lines if line not in ("", "null", "{}")])


def _json(value: object) -> str:
    if isinstance(value, Image | File) and value.data and not has_placeholder(value.data):
        # A digest tells two attachments apart as well as their bytes do, in a line.
        digest = sha256(value.data.encode()).hexdigest()[:16]
        value = json.loads(dumps(value)) | {"data": f"sha256:{digest}"}
    return json.dumps(json.loads(dumps(value)), ensure_ascii=False, sort_keys=True)
