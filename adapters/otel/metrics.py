"""`journal.stats()` as OpenTelemetry gauges."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, cast

from opentelemetry.metrics import CallbackOptions, MeterProvider, Observation

from eventstore import stats
from eventstore.entities.operations import Api, Async, Mode, Sync, operation
from eventstore.errors import Busy, ConnectionLost, UsageError
from eventstore.journal import AnyJournal, BaseJournal, Journal, core_of
from eventstore.stats import QueueStats, Stats
from eventstore.values import clock

_Points = Iterable[tuple[float, dict[str, str]]]


class Metrics(Api[Mode]):
    """Gauges on your meter provider, which show the figures of the last `update`.

    It is sync or async, as its journal is. The provider's own thread never calls the database.

    `serve` updates every 30 seconds. The figures are the whole database's, so serve them from one
    process. The gauges, with their attributes, are:

    - `eventstore.runs` and `eventstore.tasks`, by `eventstore.status`.
    - `eventstore.queue.depth`, `.running` and `.oldest_wait`, by `eventstore.kind` and
      `eventstore.queue`.
    - `eventstore.approvals.open` and `.oldest_wait`, and `eventstore.questions.open`.

    Those of a journal that is confined to a tenant also have `eventstore.tenant`.
    """

    def __init__(self, journal: BaseJournal[Mode], provider: MeterProvider) -> None:
        if not isinstance(provider, MeterProvider):
            raise UsageError("`provider` is a MeterProvider, such as metrics.get_meter_provider().")
        core = core_of(cast(AnyJournal, journal))
        super().__init__(core, cast(Any, Sync if isinstance(journal, Journal) else Async))
        self._stats: Stats | None = None
        self._queues: dict[tuple[str, str], QueueStats] = {}
        tenant = {"eventstore.tenant": core.visible} if core.visible else {}
        # A provider keeps only the first gauge of a name on each meter.
        meter = provider.get_meter("eventstore", attributes=tenant)

        def observe(points: Callable[[Stats], _Points], _: CallbackOptions) -> list[Observation]:
            found = points(latest) if (latest := self._stats) else ()
            return [Observation(value, attributes | tenant) for value, attributes in found]

        for name, unit, description, points in self._gauges():
            callbacks = [partial(observe, points)]
            meter.create_observable_gauge(f"eventstore.{name}", callbacks, unit, description)

    @operation
    async def update(self) -> Stats:
        """Read the figures. If that fails, the gauges show none, rather than old ones."""
        return await self._update()

    @operation
    async def serve(self, every: clock.Duration = 30) -> None:
        """Update every so many seconds, for ever. It waits out a database that is away."""
        seconds = clock.seconds("every", every)
        while True:
            with suppress(Busy, ConnectionLost):
                await self._update()
            await self.core.executor.sleep(seconds)

    async def _update(self) -> Stats:
        try:
            latest = await stats.read(self.core)
        except BaseException:
            self._stats = None
            raise
        # A queue that has emptied shows 0, or a receiver would go on showing its last depth.
        idle = {key: QueueStats(one.kind, one.name, 0, 0, 0.0) for key, one in self._queues.items()}
        self._queues = idle | {(one.kind, one.name): one for one in latest.queues}
        self._stats = latest
        return latest

    def _gauges(self) -> list[tuple[str, str, str, Callable[[Stats], _Points]]]:
        def by_status(field: str) -> Callable[[Stats], _Points]:
            read = attrgetter(field)
            return lambda stats: [(n, {"eventstore.status": of}) for of, n in read(stats).items()]

        def by_queue(field: str) -> Callable[[Stats], _Points]:
            return lambda _: [
                (getattr(one, field), {"eventstore.kind": kind, "eventstore.queue": name})
                for (kind, name), one in self._queues.items()
            ]

        def whole(field: str) -> Callable[[Stats], _Points]:
            return lambda stats: [(getattr(stats, field), {})]

        return [
            ("runs", "{run}", "Runs by status", by_status("runs")),
            ("tasks", "{task}", "Tasks by status", by_status("tasks")),
            ("queue.depth", "{job}", "Runs or tasks that are due", by_queue("depth")),
            ("queue.running", "{job}", "Runs or tasks that are running", by_queue("running")),
            ("queue.oldest_wait", "s", "The wait of the longest due", by_queue("oldest_wait")),
            ("approvals.open", "{approval}", "Open approvals", whole("approvals")),
            ("approvals.oldest_wait", "s", "The wait of the oldest", whole("oldest_approval")),
            ("questions.open", "{question}", "Other questions for people", whole("questions")),
        ]
