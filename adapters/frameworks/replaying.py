"""What the replay of each adapter has in common."""

from abc import abstractmethod

from eventstore.errors import ContentDropped, Refused
from eventstore.harness.recording.replay import ReplayLog
from eventstore.harness.running.replaying import Replayable
from eventstore.retention.erasing import ERASURE

from .past import INPUT
from .playback import Playback


class FrameworkReplay(Replayable):
    """Checks another framework's code against recorded runs, as `es.Agent.replay` does ours."""

    _framework: str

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
