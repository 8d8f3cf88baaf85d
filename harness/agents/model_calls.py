"""One model call: what the model is shown, and how its reply or failure is recorded."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from eventstore.errors import UsageError
from eventstore.runs import events as e
from eventstore.runs.pending import Pending, PendingKind
from eventstore.values.messages import Reply, Setup, Text
from eventstore.values.usage import UNBILLED, Usage

from ..middleware import hooks as m
from ..middleware.interpreter import Interpreter, Verdict
from ..middleware.requests import Request, RollingDigest
from ..models.model import Model
from ..tools.results import content_of
from .channels import with_ids
from .environment import AgentRun


class ModelCalls(Interpreter[Request, Request, m.ModelOutcome]):
    kind, denied = "model", "The call to the model was denied."

    def __init__(self, run: AgentRun) -> None:
        self._agent, log, self._env, tools, hidden = run
        super().__init__(run.agent.middleware, log, run.env.ask_hook)
        self._schemas = tuple(tool.schema for tool in tools.values())
        self._hidden = hidden or None
        self._setups: dict[int, tuple[Model, e.SetupChanged]] = {}
        self._needs = frozenset(n for tool in tools.values() for n in ("tools", *tool.policy.needs))
        self._digest = RollingDigest()
        self._model = self._agent.model
        self._tried: tuple[Model, ...] = ()
        self._detours = self._log.transcript.detours

    async def call(self) -> None:
        """Make one attempt at the model's turn, and record how it went."""
        log = self._log
        if excess := self._agent.limits.excess("model_calls", log.run.model_calls + 1):
            return await log.fail(excess)
        if self._detours:
            await self._resume_turn()
        await self._env.trim_context()
        if self._agent.context and not await log.may_go_on():  # A summariser may have paused.
            return None
        call = self._new_request(f"m{log.run.model_calls + 1}")
        if ruling := log.gate.ruling(call.id):
            return await self.obey(call, ruling)
        if self._middleware and not await self.before(call):
            return None
        call.was_sent = True
        outcome = await self._env.call_model(call, self._intents(call))
        if isinstance(outcome, e.ModelFailed) and outcome.error.kind in e.INTERRUPTIONS:
            self._begin_turn()
            log.add(outcome)
        elif outcome:
            await self._record(call, outcome)
        return None

    def _new_request(self, id: str) -> Request:
        log, context = self._log, self._log.transcript.context
        return Request(
            id=id,
            run=log.run_for_hooks() if self._agent.middleware else log.run,
            attempt=len(self._tried) + 1,
            deps=self._env.deps,
            model=self._model,
            setup=self._setup(self._model).setup,
            messages=m.ReadOnlyMessages(context) if self._agent.middleware else context,
            context=context,
            log=log,
            digest=self._digest,
            first_choice=self._agent.model,
            tried=self._tried,
            tool_needs=self._needs,
        )

    async def _resume_turn(self) -> None:
        """Restore the retries and fallbacks of a turn that was interrupted between attempts."""
        detours, self._detours = self._detours, []
        for event in detours:
            model = await self._fallen_back_to(event) if event.model else self._model
            if event.stage == "after":
                self._tried += (self._model,)
            self._model = model

    async def _fallen_back_to(self, event: e.ModelIntervened) -> Model:
        """Get the model object from the middleware that chose it. The record has only its name."""
        outcome = self._log.transcript.fell_back_from.get(event.call_id)
        result = [outcome] if event.stage == "after" else []
        for one in [one for one in self._agent.middleware if one.name == event.by]:
            models = getattr(one, "models", ())
            if all(result) and not models:
                call = self._new_request(event.call_id)
                again = await self._env.ask_hook(one, f"{event.stage}_model", call, *result)
                models = [again.to] if isinstance(again, m.Fallback) else []
            for model in models:
                if model.info == event.model:
                    return model  # type: ignore[no-any-return]
        return self._agent.model

    async def _record(self, call: Request, outcome: m.ModelOutcome) -> None:
        try:
            verdicts = await self.after(call, outcome) if self._middleware else []
        except BaseException:
            outcome = _void(outcome)
            raise
        finally:
            if call.notes and isinstance(outcome, e.ModelFailed):
                message = " ".join([outcome.error.message, *call.notes])
                outcome = replace(outcome, error=replace(outcome.error, message=message))
            self._log.add(outcome)  # Only now, so that no commit has it without its verdicts.
        await self._conclude(call, outcome, verdicts)

    async def _conclude(
        self, call: Request, outcome: m.ModelOutcome, verdicts: list[Verdict]
    ) -> None:
        """End the turn with this outcome, unless middleware wants another attempt."""
        if not verdicts:
            if isinstance(outcome, e.ModelFailed):
                return await self._failed(outcome.error)
            return self._accept(call)
        delay, last = await self.follow(call, verdicts, may_repeat=True), verdicts[-1].outcome
        if isinstance(last, m.Replace):
            self._accept(call)
        elif isinstance(last, m.Retry | m.Fallback):
            self._model = last.to if isinstance(last, m.Fallback) else call.model
            self._tried += (call.model,)
            if isinstance(outcome, e.ModelReplied):  # A failure voids its text by itself.
                self._log.add(e.TextVoided(call.id, ""))
        return None if delay is None else await self._env.sleep(delay)

    async def _failed(self, failure: e.Failure) -> None:
        """Fail the run, unless the model can correct its reply or do without a file it refused."""
        log = self._log
        self._begin_turn()
        may_retry = log.transcript.invalid_replies <= self._agent.output.retries
        if failure.kind == "invalid_reply" and may_retry:
            log.add(e.OutputRejected(f"Your last reply could not be used. {failure} Try again."))
        elif withheld := log.transcript.to_withhold(failure):
            log.add(withheld)
        else:
            await log.fail(failure)

    def _begin_turn(self) -> None:
        self._model, self._tried = self._agent.model, ()

    def _accept(self, call: m.ModelCall) -> None:
        """The reply stands, so tell streaming readers that its tool calls are final."""
        self._begin_turn()
        for one in self._log.transcript.open_calls:
            self._log.add(e.ToolCallComplete(call.id, one.id, one.name, one.arguments))

    def _intents(self, call: Request) -> list[e.RunEvent]:
        """The events that precede the request. The setup is recorded only when it has changed."""
        setup, recorded = self._setup(call.model), self._log.transcript.setup
        if setup is recorded or setup == recorded:
            self._log.transcript.setup = setup  # Next time, `is` finds it without comparing.
            return [*call.verdicts, e.ModelRequested(call.id)]
        return [*call.verdicts, setup, e.ModelRequested(call.id)]

    def _setup(self, model: Model) -> e.SetupChanged:
        if id(model) not in self._setups:
            setup = Setup(model.info, self._agent.instructions, self._schemas)
            if (schema := self._agent.output.schema) and hasattr(model, "output_schema"):
                setup = replace(setup, output=model.output_schema(schema, bool(self._schemas)))
            self._setups[id(model)] = model, e.SetupChanged(setup, self._hidden)
        return self._setups[id(model)][1]

    # The rest is what the interpreter of middleware needs to know about model calls.

    def _view(self, call: Request) -> Request:
        return call

    def _replacement(self, call: Request, result: m.ModelOutcome, value: Any) -> m.ModelOutcome:
        return e.ModelReplied(call.id, _reply(value, call.id), result.usage, result.cost)

    def _question(self, call: Request, kind: PendingKind, key: str) -> Pending:
        return Pending(f"{call.id}:{kind if kind == 'review' else key}", kind)

    def _review(self, call: Request, question: Pending) -> None:
        self._accept(call)
        super()._review(call, question)

    async def _fail(self, call: Request, kind: str, message: str) -> None:
        await self._log.fail(e.Failure(kind, message))

    async def _apply(self, call: Request, verdict: Verdict) -> None:
        event = e.ModelIntervened(call.id, **self._fields(verdict))
        match verdict.outcome:
            case m.Replace(value):
                event = replace(event, value=None, reply=(reply := _reply(value, call.id)))
                if verdict.stage == "before":
                    call.verdicts.append(event)
                    return await self._reply_with(call, reply)
            case m.Fallback(model):
                if not hasattr(model, "info"):
                    hook = f"{verdict.by}.{verdict.stage}_model"
                    raise UsageError(f"{hook} can fall back only to a model. Pass the object.")
                event = replace(event, model=model.info)
                if verdict.stage == "before":
                    call.model, call.setup = model, self._setup(model).setup
                    return call.verdicts.append(event)
        return self._log.add(event)

    async def _reply_with(self, call: Request, reply: Reply) -> None:
        """Record a reply given in the model's place, such as a cached one. `after` hooks see it."""
        replied = e.ModelReplied(call.id, reply, Usage(), UNBILLED, model=call.setup.model.label)
        text = [e.TextDelta(call.id, reply.text)] if reply.text else []
        events, check = (*self._intents(call), *text, replied), partial(self.after, call, replied)
        await self._conclude(call, replied, await self._env.add_checked(events, check))


def _void(outcome: m.ModelOutcome) -> m.ModelOutcome:
    """A reply whose hooks did not finish counts as interrupted, so that nothing acts on it."""
    if isinstance(outcome, e.ModelFailed):
        return outcome
    failure = e.Failure("interrupted", "The reply came, but its after_model hooks did not finish.")
    used = outcome.usage, outcome.cost, outcome.model, outcome.estimated
    return e.ModelFailed(outcome.model_call_id, failure, outcome.reply, *used)


def _reply(value: Any, call_id: str) -> Reply:
    if isinstance(value, Reply):
        return with_ids(value, call_id)
    text, files = content_of(value)
    if files:
        raise UsageError(
            "A model's reply cannot be replaced with an es.File. Give text or a Reply."
        )
    return Reply((Text(text),))
