"""Running an agent to its end, with somebody at hand who approves everything."""

from typing import Unpack

from eventstore.harness.agents.agent import Agent
from eventstore.harness.running.runnable import RunOptions
from eventstore.journal import AnyJournal, AsyncJournal
from eventstore.runs.pending import Approve
from eventstore.runs.state import Run

from .checks import check

_PAUSES = 50


async def play(agent: Agent, journal: AnyJournal, **options: Unpack[RunOptions]) -> Run:
    """A run that waits for what takes no answer, such as a task, is returned paused."""
    runs = AsyncJournal(journal.core, owns_store=False).runs
    run = await agent.run(journal, "How much is A1?", **options)
    for _ in range(_PAUSES):
        if not (questions := [one for one in run.pending if one.takes_answer]):
            break
        for one in questions:
            await runs.answer(run.id, one.id, Approve())
        run = await agent.resume(journal, run.id, deps=options.get("deps"))
    check(not questions, f"The run was approved {_PAUSES} times, and still pauses.")
    return run
