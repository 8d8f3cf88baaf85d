"""A node that works through its run's todo board, one card to a step."""

from contextlib import suppress
from typing import Any

import anyio

from eventstore.boards.api import Board
from eventstore.boards.cards import Card
from eventstore.boards.claims import STALE_AFTER, TIME_LIMIT, CardClaim
from eventstore.entities.operations import Async
from eventstore.errors import Refused, UsageError
from eventstore.execution.retries import OUTAGES
from eventstore.runs.starting import DepthExceeded
from eventstore.runs.state import Run, RunStatus
from eventstore.values import clock

from ..concurrency import task_group
from ..running.runnable import Runnable
from .definition import LIMITS, Command, output_of
from .node_context import NodeContext


class Dispatcher:
    """A node that has agents work through the run's board, one card to a step.

        graph.node(es.Dispatcher(writer, checker))

    A card goes to its assigned agent, or if it has none to the first. The node comes back to
    itself until no card can start, and then follows its edges.

    It claims the card, keeps the claim alive while the agent works, and marks the card done or
    blocked.
    """

    name = "dispatch"

    def __init__(
        self,
        *agents: Runnable,
        stale_after: clock.Duration = STALE_AFTER,
        time_limit: clock.Duration = TIME_LIMIT,
    ) -> None:
        if not agents or not all(isinstance(one, Runnable) for one in agents):
            raise UsageError("A dispatcher takes its agents: es.Dispatcher(writer, checker).")
        self.children = agents
        self._terms = {
            "stale_after": clock.seconds("stale_after", stale_after),
            "time_limit": clock.seconds("time_limit", time_limit),
        }

    async def __call__(self, state: Any, ctx: NodeContext) -> Command | None:
        board = Board.of(ctx.journal, ctx)
        worker = f"{ctx.run_id}.{ctx.call_id}"

        # `worker` differs in a fork, so it must not be among the step's recorded arguments.
        async def take() -> CardClaim | None:
            return await self._claim(board, worker)

        claim = await ctx.step("claim", take, returns=CardClaim | None)
        if claim is None:
            return None
        wanted = claim.card.assigned_agent
        agent = next((one for one in self.children if wanted in (None, one.name)), None)
        try:
            await board.heartbeat(claim)
            if agent is None:
                await board.fail(claim, f"The dispatcher has no agent named {wanted!r}.")
            else:
                await _report(board, claim, await self._work(board, claim, agent, ctx))
        except DepthExceeded as error:
            await board.release(claim, str(error))
            raise
        except Refused:  # The claim has ended, by an earlier try or by someone else.
            await ctx.cancel_children()
        return Command(goto=ctx.node)

    async def _claim(self, board: Board[Async], worker: str) -> CardClaim | None:
        if claim := await board.claim_next(worker=worker, **self._terms):
            return claim
        for one in await board.claims():  # We may have died between making one and recording it.
            if one.worker == worker and one.outcome is None:
                card = await board.get(one.card_id, reveal=True)
                return CardClaim(card, worker, one.token, board.stream, board.core.tenant)
        return None

    async def _work(
        self, board: Board[Async], claim: CardClaim, agent: Runnable, ctx: NodeContext
    ) -> Run:
        async def keep_claim() -> None:
            while True:
                await anyio.sleep(self._terms["stale_after"] / 4)
                with suppress(*OUTAGES):
                    await board.heartbeat(claim)

        ctx._keep_place()  # A parked run sends no heartbeats, so its claim would go stale.
        async with task_group() as tasks:
            tasks.start_soon(keep_claim)
            allowed = claim.card.allowed_tools or None
            run = await ctx.run(agent, _prompt(claim.card), allow_tools=allowed)
            tasks.cancel_scope.cancel()
        return run


async def _report(board: Board[Async], claim: CardClaim, run: Run) -> None:
    """A limit or a cancel that stops the whole run is no fault of the card's."""
    evidence = [f"run {run.id}"]
    with anyio.CancelScope(shield=True):
        if run.error is None:
            await board.complete(claim, evidence=evidence)
        elif run.error.kind in LIMITS or run.status is RunStatus.CANCELLED:
            await board.release(claim, run.error.message)
            output_of(run)
        else:
            await board.fail(claim, run.error.message, evidence=evidence)


def _prompt(card: Card) -> str:
    lists = {"Plan": card.plan, "Acceptance criteria": card.acceptance_criteria}
    parts = [card.title, card.objective, card.notes]
    parts += [f"{name}:\n- " + "\n- ".join(lines) for name, lines in lists.items() if lines]
    return "\n\n".join(filter(None, parts))
