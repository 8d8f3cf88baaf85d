"""A live run's side of its budgets: a forecast and a hold before each call."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from decimal import Decimal
from functools import partial, reduce
from threading import get_ident

from msgspec.structs import replace

from eventstore.budgets.amounts import Amount, Budget
from eventstore.budgets.decisions import OutputLimits, next_chance
from eventstore.budgets.events import Block, Changed
from eventstore.budgets.ledger import Grant, Ledger
from eventstore.budgets.lines import PlaceInLine
from eventstore.entities.core import Unit
from eventstore.runs import events as e
from eventstore.runs import metering
from eventstore.runs.metering import hold_id
from eventstore.runs.pending import Pending, Watch
from eventstore.runs.starting import limits_account
from eventstore.values.codec import dumps
from eventstore.values.messages import Message, Prompt, Reply, Setup
from eventstore.values.usage import EXACT

from ..models.metering import LiveMeter
from ..models.model import Conversation, Quote
from ..recording.recorder import Recorder
from .waiting import Linger, Wait, lingering

# Fewer bytes to a token than any common tokenizer gives, so that a hold errs on the high side.
_BYTES_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 2000
_UNLIMITED = Grant(None, False, Amount())


class Spending:
    def __init__(self, recorder: Recorder, linger: Linger) -> None:
        self._recorder, self._linger = recorder, linger
        self._counted: Sequence[Message] | None = None
        self._length = self._tokens = self._cached = self._cut_at = 0
        self._meter: LiveMeter | None = None

    def _input_tokens(self, setup: Setup, messages: Sequence[Message]) -> int:
        """The provider's last count, and a guess at what has been added since."""
        if messages is not self._counted:
            self._counted, self._length, self._tokens = messages, 0, _tokens(setup)
            self._cached = 0
        self._tokens += sum(map(_tokens, messages[self._length :]))
        self._length = len(messages)
        return self._tokens

    async def begin_model_call(
        self, call_id: str, setup: Setup, conversation: Conversation, intents: Sequence[e.RunEvent]
    ) -> tuple[LiveMeter, Grant] | None:
        """Commit the intents with their hold. It is None if the loop must decide again.

        The last of the intents is the request, which gets the forecast.
        """
        recorder, model = self._recorder, setup.model.label
        tokens = self._input_tokens(setup, recorder.transcript.context)
        is_same_model = self._meter is not None and self._meter.model == model
        cached = self._cached if is_same_model else 0
        quote = await conversation.quote(tokens) if hasattr(conversation, "quote") else Quote()
        most = quote.max_output_tokens or quote.longest_reply
        forecast = e.Forecast(tokens, cached, most and most + quote.uncapped_tokens, quote.price)
        intents = [*intents[:-1], e.ModelRequested(call_id, forecast)]
        grant: object = _UNLIMITED
        if recorder.run.accounts:
            id = hold_id(recorder.run.id, call_id)
            cut_at = self._cut_at if is_same_model else 0
            output = OutputLimits(
                quote.max_output_tokens, quote.longest_reply, quote.uncapped_tokens, cut_at
            )
            grant = await self._admit(
                intents, lambda books: books.reserve_call(id, model, tokens, output, quote.price)
            )
        elif not await recorder.commit(*intents):
            return None
        if not isinstance(grant, Grant):
            return None
        if grant.max_output_tokens:
            forecast = replace(forecast, max_output_tokens=grant.held.output_tokens)
        self._meter = LiveMeter(call_id, model, forecast)
        return self._meter, grant

    async def begin_tool_calls(
        self, intents: Sequence[e.ToolIntent], fees: Mapping[str, Decimal | None]
    ) -> bool:
        """A fee is charged when its tool or task begins, so that it can still be refused."""
        if any(fees.values()):
            intents = [replace(one, fee=fees.get(one.line)) for one in intents]
        if self._recorder.run.accounts:
            usd = reduce(EXACT.add, [one.fee for one in intents if one.fee], Decimal(0))
            amount = Amount(usd, tool_calls=sum([one.counted for one in intents]))
            if amount != Amount():
                return bool(await self._admit(intents, lambda books: books.charge(amount) or True))
        return await self._recorder.commit(*intents)

    def learn(self, outcome: e.ModelReplied | e.ModelFailed, grant: Grant) -> None:
        """Take from one call what helps to size the next."""
        usage = outcome.usage
        if isinstance(outcome, e.ModelReplied):
            self._cut_at = 0
        elif outcome.error.kind == "out_of_budget":
            self._cut_at = grant.max_output_tokens or 0
        # The next call's input begins with this one's, and so does what the vendor has cached.
        if usage.input_tokens and not outcome.estimated:
            self._tokens = usage.input_tokens
            self._cached = min(self._tokens, usage.cached_input_tokens + usage.cache_write_tokens)

    async def abandon(self, reason: str) -> None:
        """If a call is in flight, it will never report. Record it with an estimate."""
        recorder, core = self._recorder, self._recorder.core
        if not (call_id := recorder.run.model_call_id):
            return
        failure = e.Failure("interrupted", reason)
        if self._meter and self._meter.call_id == call_id:
            outcomes = [self._meter.stopped(failure)]
        else:
            read = partial(
                metering.interrupted_calls, core.store, core.tenant, recorder.run, failure
            )
            outcomes = await core.executor.retry(read, recorder.owner.lease)
        for outcome in outcomes:
            recorder.add(outcome)

    async def renew_tree_limits(self, limits: Budget | None) -> None:
        """A retried run goes by today's `Limits`, for it may have failed on those it began with."""
        core, run = self._recorder.core, self._recorder.run
        id, terms = limits_account(run.id), limits or Budget(warn_at=None)

        async def work(unit: Unit) -> None:
            books = await Ledger.lock(unit, [id], run.id)
            if (account := books.draft(id)).state.budget != terms:
                account.decide(Changed(books.now, terms))

        if id in run.accounts:
            await core.executor.retry(partial(core.change, work), self._recorder.owner.lease)

    async def _admit(
        self, intents: Sequence[e.RunEvent], ask: Callable[[Ledger], object]
    ) -> object:
        """What `ask` gave, if the intents were committed. A block is acted on here."""
        recorder = self._recorder
        answer: object = None
        watch: Watch | None = None
        wait: Wait | None = None
        place: PlaceInLine | None = None

        def admit(books: Ledger) -> bool:
            nonlocal answer, watch
            answer, watch = ask(books), None
            if isinstance(block := answer, Block):
                account = books.draft(block.account)
                until = next_chance(account.state, block)
                watch = Watch(account.stream, account.version, until, "change", block, block.busy)
            return watch is None

        with ExitStack() as stack:
            while not await recorder.commit(*intents, admit=admit):
                refused, watch = watch, None
                if not (refused and refused.block) or recorder.winding_down:
                    return None
                if refused.block.busy:  # To go round the loop would ask every hook again.
                    wait = wait or Wait(recorder, lingering(self._linger))
                    if not place:
                        place = PlaceInLine(recorder.core, group=get_ident())
                        stack.callback(place.close)
                    place.wait_for(refused.block)
                    if await self._holds_settle(place, wait, refused.until):
                        continue
                if not recorder.winding_down:
                    await self._blocked(refused.block, refused)
                return None
        return answer

    async def _holds_settle(self, place: PlaceInLine, wait: Wait, until: datetime | None) -> bool:
        """Wait until it is worth asking again. It is False if the run is to stop or to park."""
        recorder = self._recorder
        while await wait.for_news(place.changes, until):
            has_room = partial(place.has_room, recorder.now())
            if await recorder.core.executor.retry(has_room, recorder.owner.lease):
                return True
            until = place.next_chance
        return False

    async def _blocked(self, block: Block, watch: Watch) -> None:
        recorder = self._recorder
        run = recorder.run
        if block.pause or block.busy:
            recorder.add(e.InputRequested(Pending("budget", "budget", str(block), watch=watch)))
        elif block.account in map(limits_account, (*run.ancestors, run.id)):
            name = "model_calls" if block.limit == "calls" else block.limit
            message = (
                f"The run and its sub-agents have together reached a limit on {name}. "
                f"Raise Limits({name}=...) on the parent if that is expected."
            )
            await recorder.fail(e.Failure("tree_limit", message))
        else:
            await recorder.fail(e.Failure("budget", str(block)))


def _tokens(value: Setup | Message) -> int:
    if isinstance(value, Setup | Reply):
        return _count(value)
    images = len(value.images) if isinstance(value, Prompt) else 0
    return _count(value.text) + _TOKENS_PER_IMAGE * images + sum(one.tokens for one in value.files)


def _count(value: object) -> int:
    return 4 + len(dumps(value)) // _BYTES_PER_TOKEN
