"""What the replay of each adapter has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from eventstore.errors import ContentDropped, Refused
from eventstore.harness.concurrency import run_sync
from eventstore.harness.recording.replay import ReplayLog, ReplayReport
from eventstore.harness.running.replaying import Replayer, ReplayOptions, ReplaySummary
from eventstore.journal import AnyJournal, core_of
from eventstore.limits import OnProgress, check_progress
from eventstore.retention.erasing import ERASURE

from .past import INPUT
from .playback import Playback


class FrameworkReplay(ABC):
    """Checks another framework's code against recorded runs, as `es.Agent.replay` does ours."""

    name: str
    _framework: str
    _sensitive: frozenset[str] = frozenset()

    @property
    def children(self) -> Sequence["FrameworkReplay"]:
        """The agents that its tools are known to run."""
        return ()

    async def replay(
        self, journal: AnyJournal, run_id: str, **options: Unpack[ReplayOptions]
    ) -> ReplayReport:
        """Check that today's code would do what the run did. It calls no model and no tool."""
        return await Replayer(self, core_of(journal), **options).one(run_id)

    def replay_sync(
        self, journal: AnyJournal, run_id: str, **options: Unpack[ReplayOptions]
    ) -> ReplayReport:
        """`replay`, for code that has no event loop."""
        return run_sync("replay", lambda: self.replay(journal, run_id, **options))

    async def replay_all(
        self,
        journal: AnyJournal,
        *,
        accept: Iterable[str] = (),
        reveal: bool = False,
        deps: object = None,
        subagents: bool | Iterable["FrameworkReplay"] = True,
        progress: OnProgress | None = None,
        **filters: Any,
    ) -> ReplaySummary:
        """Replay each of its runs that `runs.list(**filters)` finds, grouped by what differs."""
        replayer = Replayer(self, core_of(journal), accept, reveal, deps, subagents)
        return await replayer.all(filters, check_progress(progress))

    def replay_all_sync(self, journal: AnyJournal, **options: Any) -> ReplaySummary:
        """`replay_all`, for code that has no event loop."""
        return run_sync("replay_all", lambda: self.replay_all(journal, **options))

    @abstractmethod
    async def _drive(self, playback: Playback, log: ReplayLog) -> None:
        """Invoke the code through `playback.invoking`, and again for as long as it waits."""

    async def _replay(self, log: ReplayLog) -> None:
        if log.stored.error == ERASURE:  # Which framework drove it was erased too.
            raise ContentDropped(f"Run {log.stored.id!r} cannot be replayed after its erasure.")
        log.require_driver(self._framework)
        playback = await log.core.executor.run(Playback.load(log, log.stored))
        if INPUT not in playback.past.kept:
            raise Refused(
                f"Run {log.stored.id!r} cannot be replayed by itself, for it has no input of its "
                "own: it is a part of a tool's call, or goes on from a state of the framework's."
            )
        await self._drive(playback, log)
        if playback.obstacle:
            raise playback.obstacle
