"""A framework's run as one of ours, with its calls held against budgets.

The framework drives, and tells us of each step. Every method is one commit.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from eventstore.budgets.amounts import Amount
from eventstore.budgets.decisions import worst_case
from eventstore.budgets.events import Block
from eventstore.budgets.ledger import HOLD_SECONDS, Grant, Ledger
from eventstore.harness.models.channels import with_ids
from eventstore.harness.running.session import describe
from eventstore.messages import Reply, Setup
from eventstore.runs import events as e
from eventstore.runs.state import RunDraft
from eventstore.usage import Usage

from . import describing
from .recorded_run import RecordedRun, Recordings


class _ModelCall(NamedTuple):
    id: str
    model: str
    input_tokens: int


class Recording(RecordedRun):
    """Calls are known by whatever keys the framework has for them."""

    def __init__(
        self,
        shared: Recordings,
        name: str,
        input: Any,
        thread_id: str | None = None,
        parent: RecordedRun | None = None,
    ) -> None:
        super().__init__(shared, name, input, thread_id, parent)
        self._setup: Setup | None = None
        self._models: dict[Hashable, _ModelCall] = {}
        self._tools: dict[Hashable, str] = {}
        self._asked: dict[str, str] = {}

    async def model_starts(
        self, key: Hashable, setup: Setup, input_tokens: int, limit: int | None, can_cap: bool
    ) -> int | None:
        """Hold the call against the budgets. It gives a lower `limit` on output, if one is due."""
        await self.start()
        if key in self._models:
            await self.model_failed(key, None)
        model = setup.model.label
        quote = self.shared.cost(model, Usage(input_tokens))
        price = quote.price if quote else None

        def admit(draft: RunDraft, books: Ledger) -> tuple[str, int | None] | Block:
            id = f"m{draft.state.model_calls + 1}"
            hold_id = f"{self.id}/{id}"
            answer: Grant | Block | None = None
            if books.accounts and limit and not can_cap:  # All that it may use has to fit.
                amount = worst_case(input_tokens, limit, price)
                answer = books.reserve(hold_id, amount, seconds=HOLD_SECONDS, model=model)
            elif books.accounts:
                answer = books.reserve_call(hold_id, model, input_tokens, limit, price)
            if isinstance(answer, Block):
                return answer
            draft.add([] if setup == self._setup else [e.SetupChanged(setup)])
            draft.decide(e.ModelRequested(id))
            return id, answer.max_output_tokens if isinstance(answer, Grant) else None

        id, cap = await self._begin(admit)
        self._setup, self._models[key] = setup, _ModelCall(id, model, input_tokens)
        return cap

    async def model_replied(
        self, key: Hashable, reply: Reply, usage: Usage, model: str | None = None
    ) -> None:
        """`model` is the one that answered, if it may not be the one that was held for."""
        if not (call := self._models.pop(key, None)):
            return
        call = call._replace(model=model or call.model)
        reply, guessed = with_ids(reply, call.id), not usage.total_tokens
        if guessed:
            usage = Usage(call.input_tokens, output_tokens=describing.tokens(repr(reply.parts)))
        cost = self.shared.cost(call.model, usage)
        self._asked |= {one.vendor_id: one.id for one in reply.tool_calls}
        await self._report(
            [
                *(e.ToolCallComplete(call.id, c.id, c.name, c.arguments) for c in reply.tool_calls),
                e.ModelReplied(call.id, reply, usage, cost, model=call.model, estimated=guessed),
            ],
            lambda books: books.settle_call(f"{self.id}/{call.id}", usage, cost, estimated=guessed),
        )

    async def model_failed(self, key: Hashable, error: BaseException | None) -> None:
        """A request that was turned away is free. Any other may have been paid for."""
        if not (call := self._models.pop(key, None)):
            return
        hold_id, status = f"{self.id}/{call.id}", getattr(error, "status_code", None)
        reason = "The call never reported back." if error is None else describe(error)
        if isinstance(status, int) and status >= 400:
            failure, usage = e.Failure("http", reason, status), Usage()
        else:
            failure, usage = e.Failure("interrupted", reason), Usage(call.input_tokens)
        guessed = bool(usage.input_tokens)
        await self._report(
            [e.ModelFailed(call.id, failure, Reply(), usage, None, call.model, guessed)],
            lambda books: books.settle_as_held(hold_id) if guessed else books.release(hold_id),
        )

    async def tool_starts(self, key: Hashable, vendor_id: str, name: str, arguments: Any) -> None:
        await self.start()
        asked = self._asked.pop(vendor_id, None)

        def admit(draft: RunDraft, books: Ledger) -> str | Block:
            if block := books.charge(Amount(tool_calls=1)):
                return block
            id = asked or f"t{draft.state.tool_calls + 1}"
            if not asked:  # An earlier run's model asked for it, or the application's own code.
                draft.decide(e.ToolCallComplete("", id, name, describing.text(arguments)))
            draft.decide(e.ToolStarted(id, name))
            return id

        self._tools[key] = await self._begin(admit)

    async def tool_denied(self, vendor_id: str, name: str, arguments: Any, reason: str) -> None:
        """The call is not made, so it is not charged."""
        asked = self._asked.pop(vendor_id, None)
        id = asked or f"denied-{vendor_id}"
        call = [] if asked else [e.ToolCallComplete("", id, name, describing.text(arguments))]
        await self._report([*call, e.ToolFailed(id, e.Failure("denied", reason))])

    async def tool_returned(self, key: Hashable, result: Any) -> None:
        if id := self._tools.pop(key, None):
            await self._report([e.ToolReturned(id, describing.text(result))])

    async def tool_failed(self, key: Hashable, message: str, kind: str = "error") -> None:
        if id := self._tools.pop(key, None):
            await self._report([e.ToolFailed(id, e.Failure(kind, message))])

    async def end(self, output: Any = None, error: BaseException | None = None) -> None:
        """Nothing stays open or held. It does nothing to a run that has not started."""
        if self.run is None:
            return
        for key in list(self._models):
            await self.model_failed(key, error)
        for key in list(self._tools):
            reason = describe(error) if error else "The run ended before this call did."
            await self.tool_failed(key, reason, "error" if error else "interrupted")
        await self._finish(output, error)
