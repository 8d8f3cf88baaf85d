"""A live run's calls of its model, and the trimming of what the model is shown."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from msgspec.structs import replace

from eventstore.budgets.ledger import Grant
from eventstore.runs import events as e
from eventstore.values.messages import Message, Opaque, Reply

from .. import concurrency
from ..middleware import trimming
from ..middleware.hooks import ModelCall, ModelOutcome, ReadOnlyMessages
from ..middleware.requests import request_of
from ..models.answers import without_thinking
from ..models.model import Completion, Conversation, ModelError
from ..recording.recorder import Recorder
from ..running.launch import run_child
from ..running.runnable import Runnable
from ..running.session import Session, Suspended
from ..tools import arguments
from .channels import RecordedChannels, with_ids
from .environment import AgentSpec


class LiveModels:
    def __init__(self, agent: AgentSpec, session: Session, opened: AsyncExitStack) -> None:
        self._agent = agent
        self._session = session
        self._recorder: Recorder = session.recorder
        self._spending = session.spending
        self._opened = opened
        self._sensitive_tools = {name for name, one in agent.tools.items() if one.policy.sensitive}
        self._conversations: dict[int, Conversation] = {}

    def land_steering(self) -> None:
        if inbox := self._recorder.run.inbox:
            self._recorder.add(e.SteeringLanded(len(inbox)))

    async def trim_context(self) -> None:
        if not self._agent.context:
            return
        messages = self._recorder.transcript.context
        trim = await concurrency.call(self._agent.context, ReadOnlyMessages(messages))
        if not (trim and (cut := trimming.cut_for(messages, trim.keep))):
            return
        summary = trim.summary
        if isinstance(summary, Runnable):
            summary = await self._summarise(summary, messages[:cut])
            if not summary:
                return  # Nothing is dropped without its summary. The next turn tries again.
        if event := trimming.event_for(cut, summary, messages):
            # Later runs learn which values to hide by reading the runs that hold them.
            if not self._recorder.core.redactor.scanner.own:
                erasures = self._session.earlier.erasures if self._session.earlier else 0
                event = replace(event, cut=self._recorder.transcript.cut(cut, erasures))
            self._recorder.add(event)

    async def _summarise(self, writer: Runnable, messages: Sequence[Message]) -> str | None:
        name = trimming.summariser_name(self._recorder.run.model_calls + 1, len(messages))
        await self._recorder.commit()  # After a crash, the same name must mean the same messages.
        try:
            session, text = self._session, trimming.written_out(messages)
            child = await run_child(session, writer, text, name, {}, session.linger)
        except Suspended as suspended:
            self._session.wait_for(None, suspended)
            return None
        return f"A summary of the conversation so far:\n{child.result}" if child.result else None

    async def call_model(
        self, call: ModelCall, intents: Sequence[e.RunEvent]
    ) -> ModelOutcome | None:
        conversation = self._conversations.get(id(call.setup))
        if conversation is None:
            conversation = await self._opened.enter_async_context(call.model.open(call.setup))
            self._conversations[id(call.setup)] = conversation
        begun = await self._spending.begin_model_call(call.id, call.setup, conversation, intents)
        if begun is None:
            return None
        meter, grant = begun
        channels = RecordedChannels(self._recorder, meter, self._sensitive_tools)
        outcome: ModelOutcome | None = None
        with self._recorder.calls.open(call.timeout, by_cancel=True):
            try:
                sent = request_of(call).context
                done = await conversation.complete(sent, channels, grant.max_output_tokens)
                _require_content(done)
            except ModelError as error:
                kind = "out_of_budget" if _hit_cap(error, grant) else error.kind
                outcome = meter.failed(e.Failure(kind, str(error), error.status), error.partial)
            else:
                self._hide_arguments(done.reply)
                channels.send_unstreamed(done.reply)
                outcome = meter.replied(with_ids(done.reply, call.id), done)
        if outcome is None:
            if self._recorder.run.cancelling is None:
                failure = e.Failure("timeout", f"The model took more than {call.timeout} s.")
            else:
                failure = e.Failure("interrupted", "The run was cancelled.")
            return meter.stopped(failure)
        self._spending.learn(outcome, grant)
        return outcome

    def note(self, event: e.RunEvent) -> None:
        """Observes the history, so that a resumed run redacts the same sensitive arguments."""
        if isinstance(event, e.ModelReplied):
            self._hide_arguments(event.reply)

    def _hide_arguments(self, reply: Reply) -> None:
        """A sensitive argument is also redacted wherever the rest of the run repeats it."""
        for call in reply.tool_calls if self._sensitive_tools else ():
            if call.name in self._sensitive_tools:
                with suppress(ValueError):
                    given = arguments.parse(call.arguments)
                    for name in self._agent.tools[call.name].policy.sensitive:
                        self._recorder.core.redactor.add_run_secret(str(given.get(name, "")))


def _require_content(done: Completion) -> None:
    """A reply that neither answers nor asks for anything must not complete the run."""
    reply = done.reply
    if (
        done.continues
        or done.may_be_empty
        or reply.tool_calls
        or without_thinking(reply.text).strip()
    ):
        return
    kinds = [part.extra.get("type") for part in reply.parts if isinstance(part, Opaque)]
    if "image_generation_call" not in kinds:  # A picture is an answer without words.
        raise ModelError("The reply had no text and no tool call.", "invalid_reply", partial=done)


def _hit_cap(error: ModelError, grant: Grant) -> bool:
    """Whether the budget's cap cut the reply off. One well short of it met another limit."""
    written, cap = error.partial.usage.output_tokens, grant.max_output_tokens or 0
    return error.kind == "cut_off" and grant.short and not 0 < written < 0.9 * cap
