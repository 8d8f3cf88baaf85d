"""How each event of a run is told. One of another type is shown with its fields, so that nothing
in the record is passed over.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from eventstore.budgets import events as budgets
from eventstore.entities.trimming import Erased, Trimmed, is_disposable
from eventstore.events import Dropped, Event
from eventstore.records import Record
from eventstore.runs import events as e
from eventstore.runs import graph_events as g
from eventstore.runs.events import ChildEnded
from eventstore.runs.pending import Approve, Deny, Pending, Result
from eventstore.runs.state import Run
from eventstore.runs.waits import shown
from eventstore.values.files import File
from eventstore.values.messages import Opaque, Prompt, Reply
from eventstore.values.usage import Usage

from .output import cell, dollars

Quotes = tuple[tuple[str, str], ...]
"""Texts from the record, each under a caption, which may be empty."""
_OUTCOMES = {
    "replace": "replaced the result",
    "retry": "asked for another try",
    "fallback": "turned to",
    "stop": "ended the run",
    "goto": "sent the graph to",
    "defer": "deferred it to a task of the kind",
}


class Passage(NamedTuple):
    title: str
    quotes: Quotes = ()
    colour: str | None = None
    by: str | None = None
    """Who decided it, which is then always said."""


UNTOLD = Passage("")
"""Returned for an event that needs no passage, because other events cover it."""


def filled(*quotes: tuple[str, str]) -> Quotes:
    """The quotes that are not empty."""
    return tuple([quote for quote in quotes if quote[1]])


def used(run: Run | ChildEnded) -> str:
    """All its tokens, which are those that its cost is for."""
    guessed = run.estimated_usage.total_tokens
    return tokens(run.usage + run.estimated_usage) + (f", {guessed:,} estimated" if guessed else "")


def tokens(usage: Usage) -> str:
    def of_which(*parts: tuple[int, str]) -> str:
        text = ", ".join([f"{count:,} {what}" for count, what in parts if count])
        return text and f" ({text})"

    cache = of_which(
        (usage.cached_input_tokens, "cached"), (usage.cache_write_tokens, "written to cache")
    )
    reasoning = of_which((usage.reasoning_tokens, "reasoning"))
    return f"{usage.input_tokens:,} tokens in{cache}, {usage.output_tokens:,} out{reasoning}"


def question(pending: Pending) -> Quotes:
    deadline = pending.expires_at if pending.takes_answer else None  # The others' reason has it.
    return filled(
        ("", pending.reason),
        ("", "" if pending.arguments is None else f"{pending.tool} {cell(pending.arguments)}"),
        ("", "" if pending.payload is None else cell(pending.payload)),
        ("", f"It expires at {shown(deadline)}." if deadline else ""),
    )


def labels(pairs: dict[str, str]) -> str:
    return ", ".join([f"{key}={value}" for key, value in pairs.items()])


class Narrator:
    """It takes one run's records in order, and keeps what it needs to tell the later ones."""

    def __init__(self) -> None:
        self.asked: dict[str, Pending] = {}
        self._awaited: dict[str, list[e.Delta]] = {}
        self._tools: dict[str, str] = {}
        self._last_text: str | None = None
        self._owner: str | None = None

    def tell(self, record: Record) -> Passage | None:
        event = record.event
        if is_disposable(record.type):
            if isinstance(event, e.TextDelta | e.ReasoningDelta):  # A reply has it, if one comes.
                self._awaited.setdefault(event.model_call_id, []).append(event)
            return None
        if isinstance(event, Dropped):
            return Passage(f"{record.type} (its content was compacted or erased)")
        if isinstance(event, Trimmed):
            gone = sum([last - first + 1 for first, last in event.dropped])
            verb = "Erased" if isinstance(event, Erased) else "Compacted"
            return Passage(
                f"{verb}: the content of {gone:,} events is gone", (), "yellow", record.actor
            )
        own = (self._of_model, self._of_tool, self._of_run, self._of_control)  # Commonest first.
        for teller in (*own, _of_graph, _of_budget):
            if step := teller(event):
                return None if step is UNTOLD else step
        return Passage(record.type, (("", cell(event)),))

    def loose_ends(self) -> list[Passage]:
        """What was begun and, after the last record, has still not been told."""
        return [
            Passage(f"Model call {call_id} has no whole reply", _arrived(deltas), "yellow")
            for call_id, deltas in self._awaited.items()
        ]

    def _subject(self, pending_id: str) -> str:
        """What an answer was about."""
        pending = self.asked.get(pending_id)
        return f"{pending.tool} [{pending.call_id}]" if pending and pending.tool else pending_id

    def _of_run(self, event: Event) -> Passage | None:
        match event:
            case e.RunStarted():
                pictures = ", ".join([image.url or image.media_type for image in event.images])
                attached = ("Images", pictures), ("Files", _files(event.files))
                start = ("Not before", shown(event.not_before) if event.not_before else "")
                return Passage("Input", filled(("", cell(event.input)), *attached, start))
            case e.RunTaken():
                before, self._owner = self._owner, event.owner
                if before:
                    title = f"Taken over by {event.owner}, from {before}, which never gave it back"
                    return Passage(title, colour="yellow")
                return Passage(f"Taken up by {event.owner}") if event.fence > 1 else UNTOLD
            case e.RunReleased() | e.RunPaused():
                self._owner = None
                return Passage(
                    "Paused" if isinstance(event, e.RunPaused) else "Queued for a worker"
                )
            case e.Labelled():
                return Passage(f"Labelled {labels(event.labels)}")
            case e.WorkspaceChanged():
                failed = event.change == "failed"
                quotes = filled(("", event.root), ("Error" if failed else "", event.reason))
                return Passage(f"Workspace {event.change}", quotes, "red" if failed else None)
            case e.ChildEnded():
                spent = f"{used(event)}, {dollars(event.cost)}"
                return Passage(f"Counted what {event.run_id} used: {spent}")
            case e.RunCompleted(patch=dict()):
                return Passage("Completed", (("Change of state", cell(event.patch)),), "green")
            case e.RunCompleted():
                onward = f", and sent the graph to {event.goto}" if event.goto else ""
                if self._last_text is not None and event.output == self._last_text:
                    return Passage(f"Completed, with that reply as its output{onward}", (), "green")
                return Passage(f"Completed{onward}", (("Output", cell(event.output)),), "green")
            case e.RunFailed():
                return Passage(f"Failed ({event.error.kind})", (("", event.error.message),), "red")
            case e.RunRetried():
                self._owner = None
                return Passage(f"Retried by {event.by}" if event.by else "Retried", (), "yellow")
            case e.RunFollowed():
                return Passage(f"Run {event.run_id} goes on from this one")
        return None

    def _of_control(self, event: Event) -> Passage | None:
        match event:
            case e.InputRequested(pending=pending):
                self.asked[pending.id] = pending
                title = f"Waits ({pending.kind}) for {pending.id}"
                asker = pending.by or ("the tool's policy" if pending.kind == "approval" else None)
                asked = f", as {asker} asks" if asker else ""
                return Passage(title + asked, question(pending), "yellow")
            case e.Answered():
                return _answered(event, self._subject(event.pending_id))
            case e.SignalSent():
                value = "" if event.value is None else cell(event.value)
                quotes = filled(("", value), ("Id", event.id or ""))
                return Passage(f"Signal {event.number} sent: {event.name}", quotes, by=event.by)
            case e.WaitEnded(signal=int(number)):
                return Passage(f"Signal {number} received by {event.pending_id}")
            case e.WaitEnded():
                return Passage(f"The time is up for {event.pending_id}")
            case e.RunWoken(id) if id in self.asked and not self.asked[id].takes_answer:
                return UNTOLD
            case e.RunWoken(stream=stream) if stream:
                return Passage(f"Woken by {stream}")
            case e.RunAwaited():
                return UNTOLD
            case e.RunWoken():
                return (
                    Passage(f"Woken: {event.pending_id} was answered")
                    if event.pending_id
                    else UNTOLD
                )
            case e.Steered():
                metadata = cell(event.metadata) if event.metadata else ""
                quotes = filled(("", event.text or metadata), ("Rejected", event.reason))
                title = f"{'Steered' if event.accepted else 'Steering rejected'}: {event.command}"
                return Passage(title, quotes, "yellow", event.by)
            case e.SteeringLanded():
                return Passage(f"The model is given the messages steered in: {event.count}")
            case e.CancelRequested() | e.RunCancelled():
                title = "Cancelled" if isinstance(event, e.RunCancelled) else "Asked to stop"
                return Passage(title, filled(("", event.reason)), "yellow", event.by)
            case e.Intervened():
                return self._intervened(event)
        return None

    def _of_model(self, event: Event) -> Passage | None:
        match event:
            case e.SetupChanged(setup=setup):
                tools = [f"{one.name}: {' '.join(one.description.split())}" for one in setup.tools]
                hidden = [f"{name}: {why}" for name, why in (event.hidden or {}).items()]
                quotes = filled(
                    ("Instructions", setup.instructions),
                    ("Tools", "\n".join(tools)),
                    ("Hidden tools", "\n".join(hidden)),
                    ("Settings", cell(setup.model.settings) if setup.model.settings else ""),
                )
                return Passage(f"The model is {setup.model.label}", quotes)
            case e.MessagesSent():  # Replies and results have been told where they came.
                prompts = tuple(("", one.text) for one in event.new if isinstance(one, Prompt))
                return (
                    Passage(f"Model call {event.call_id} is sent", prompts) if prompts else UNTOLD
                )
            case e.ValuesKept():
                return UNTOLD
            case e.ModelRequested():
                self._awaited[event.model_call_id] = []
                return UNTOLD
            case e.ModelReplied():
                self._awaited.pop(event.model_call_id, None)
                self._last_text = event.reply.text
                title = f"Model call {event.model_call_id}: {_spent(event)}"
                return Passage(title, self._said(event.reply))
            case e.ModelFailed(model_call_id=call_id, error=error):
                deltas = self._awaited.pop(call_id, [])
                said = self._said(event.partial) or _arrived(deltas)
                title = f"Model call {call_id} failed ({error.kind}): {_spent(event)}"
                return Passage(title, (*said, ("Error", error.message)), "red")
            case e.ContextTrimmed():
                title = f"The model no longer sees its first {event.dropped} message(s)"
                return Passage(title, filled(("Summary", event.summary or "")))
            case e.OutputRejected():
                return Passage("The output was rejected", (("", event.message),), "yellow")
        return None

    def _of_tool(self, event: Event) -> Passage | None:
        match event:
            case e.ToolCallComplete():
                return UNTOLD
            case e.ToolStarted():
                self._tools[event.tool_call_id] = event.name
                again = " again" if event.again else ""
                fee = f", for a fee of {dollars(event.fee)}" if event.fee else ""
                return Passage(f"{self._call(event.tool_call_id)} started{again}{fee}")
            case e.ToolReturned():
                fee = f", for a fee of {dollars(event.fee)}" if event.fee else ""
                title = f"{self._call(event.tool_call_id)} returned{fee}"
                return Passage(title, (("", event.result), *filled(("Files", _files(event.files)))))
            case e.ToolFailed():
                title = f"{self._call(event.tool_call_id)} failed ({event.error.kind})"
                return Passage(title, (("", event.error.message),), "red")
        return None

    def _intervened(self, event: e.Intervened) -> Passage:
        reply = event.reply if isinstance(event, e.ModelIntervened) else None
        arguments = event.arguments if isinstance(event, e.ToolIntervened) else None
        decision = f"{event.by} {_OUTCOMES[event.outcome]} {event.target}".rstrip()
        quotes = filled(
            ("Because", event.reason),
            ("With the arguments", arguments or ""),
            ("With", "" if event.value is None or reply else cell(event.value)),
        )
        if isinstance(event, e.ToolIntervened) and event.fee:
            decision += f", for a fee of {dollars(event.fee)}"
        title = f"{self._call(event.call_id)}: {event.stage} the call, {decision}"
        return Passage(title, quotes + (self._said(reply) if reply else ()), "yellow")

    def _call(self, call_id: str) -> str:
        name = self._tools.get(call_id)
        return f"Call {call_id}" if name is None else f"Tool {name} [{call_id}]"

    def _said(self, reply: Reply) -> Quotes:
        self._tools |= {call.id: call.name for call in reply.tool_calls}
        opaque = [str(one.extra.get("type", "?")) for one in reply.parts if isinstance(one, Opaque)]
        return filled(
            ("Thinks", reply.reasoning),
            ("The vendor's own blocks, which --events shows", ", ".join(opaque)),
            ("Says", reply.text),
            *[(f"Calls {one.name} [{one.id}]", one.arguments or "{}") for one in reply.tool_calls],
        )


def _answered(event: e.Answered, subject: str) -> Passage:
    by = event.by or "an actor who was not named"
    match event.answer:
        case Approve(note, arguments):
            edit = ("With the arguments", "" if arguments is None else cell(arguments))
            return Passage(f"Approved {subject}", filled(("", note), edit), "green", by)
        case Deny(why) if event.expired:
            return Passage(f"Denied {subject}", (("", why),), "red", "its deadline")
        case Deny(why):
            return Passage(f"Denied {subject}", filled(("", why)), "red", by)
        case Result(value):
            return Passage(f"Answered {subject}", (("", cell(value)),), "green", by)


def _of_budget(event: Event) -> Passage | None:
    """The title goes on from the name of the account."""
    match event:
        case budgets.Alert():
            verb = "is used up" if isinstance(event, budgets.Exceeded) else "is running low"
            title = f"{verb}: {event.spent:,f} of {event.allowed:,f} {event.limit} spent"
            return Passage(title, colour="yellow")
        case budgets.Blocked():
            return Passage("turned a call away", (("", str(event.block)),), "yellow")
        case budgets.Changed():
            return Passage("was changed", (("", cell(event.budget.limits)),), "yellow")
    return None


def _arrived(deltas: list[e.Delta]) -> Quotes:
    return filled(
        ("Thinks", "".join([one.text for one in deltas if isinstance(one, e.ReasoningDelta)])),
        ("Says", "".join([one.text for one in deltas if isinstance(one, e.TextDelta)])),
    )


def _spent(call: e.ModelReplied | e.ModelFailed) -> str:
    cost = f", {dollars(call.cost.usd)}" if call.cost else ""
    return f"{'an estimated ' if call.estimated else ''}{tokens(call.usage)}{cost}"


def _files(files: tuple[File, ...]) -> str:
    return ", ".join(f"{file.label} at {file.url}" if file.url else file.label for file in files)


def _of_graph(event: Event) -> Passage | None:
    match event:
        case g.ShapeChanged(shape=shape):
            edges = [f"{one.source} -> {one.target} ({one.kind})" for one in shape.edges]
            quotes = filled(("Nodes", ", ".join(shape.nodes)), ("Edges", "\n".join(edges)))
            return Passage("The graph", quotes)
        case g.Stepped():
            if not event.next:
                return Passage(f"Step {event.step} was the last")
            return Passage(f"Step {event.step + 1}: {_names(event.next)}", colour="cyan")
        case g.NodeStarted() | g.Snapshot():
            return UNTOLD
        case g.NodeFinished():
            onward = f", and leads to {_names(event.goto)}" if event.goto else ""
            values = {"Update": event.update, "Result": event.value}
            quotes = tuple([(name, cell(one)) for name, one in values.items() if one is not None])
            return Passage(f"{_call(event)} finished{onward}", quotes)
        case g.NodeFailed(error=error) if error.kind == g.SKIPPED:
            return Passage(f"{_call(event)} was skipped", (("", error.message),))
        case g.NodeFailed(error=error):
            return Passage(f"{_call(event)} failed ({error.kind})", (("", error.message),), "red")
        case g.EffectRecorded(refused=True):
            title = f"{_call(event)} did {event.name}, whose result was refused"
            return Passage(title, (("", cell(event.value)),), "red")
        case g.EffectRecorded():
            return Passage(f"{_call(event)} did {event.name}", (("", cell(event.value)),))
        case g.BaseCopied():
            return Passage("The state of an earlier run was copied here, before its erasure")
        case g.StateEdited():
            onward = f", to go on with {_names(event.next)}" if event.next else ""
            title = f"The state was edited{onward}"
            return Passage(title, (("", cell(event.values)),), "yellow", event.by)
    return None


def _call(event: g.NodeEvent) -> str:
    return f"Node {event.node} [{event.call_id}]"


def _names(targets: Iterable[g.Target]) -> str:
    counts = Counter([g.node_of(one) for one in targets])
    return ", ".join([f"{name} x {n:,}" if n > 1 else name for name, n in counts.items()])
