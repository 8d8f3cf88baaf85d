"""Replaying one run, or all that match some filters with the runs below them.

Runs are taken a page at a time. Each page gives a summary of its own, and summaries add up, so
pages can also be shared among processes.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict, Unpack

import msgspec
from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.entities.operations import Async
from eventstore.errors import NotFound, StoreError
from eventstore.journal import AnyJournal, core_of
from eventstore.limits import OnProgress, check_count, check_progress
from eventstore.runs.api import Runs
from eventstore.runs.fold import RUN
from eventstore.runs.state import Run, view
from eventstore.scanner.scanning import replaced
from eventstore.store import HeadQuery

from ..concurrency import run_sync
from ..failures import describe
from ..recording.divergence import Divergence, check_accept
from ..recording.replay import EndOfReplay, ReplayLog, ReplayReport

_PAGE = 100
_IDS_SHOWN = 5
_SUMMARISER = re.compile(r"\.m\d+-summary\d+$")


class ReplayOptions(TypedDict, total=False):
    """The keywords of `replay`."""

    accept: Iterable[str]
    """The differences to pass over, such as "instructions" or "tools:refund"."""
    reveal: bool
    """Show in each difference what redaction would mask."""
    deps: object


class ReplayGroup(msgspec.Struct, frozen=True):
    """The runs of an agent that differ in one way, or cannot be replayed for one kind of reason."""

    agent: str
    name: str
    """That of the divergence, or of the error's class."""
    divergence: Divergence | None
    error: str | None
    """It has one of these two, as the first of its runs showed it."""
    run_ids: list[str]

    @property
    def title(self) -> str:
        """The agent, what differs, and in how many runs."""
        count = f"{len(self.run_ids):,} run{'s' * (len(self.run_ids) != 1)}"
        return f"{self.agent}, {self.name}: {count}"

    @property
    def heading(self) -> str:
        """The title, with the first few ids."""
        ids = ", ".join(self.run_ids[:_IDS_SHOWN]) + ", ..." * (len(self.run_ids) > _IDS_SHOWN)
        return f"{self.title} ({ids})"

    def __str__(self) -> str:
        return f"{self.heading}\n{self.divergence or self.error}"


class ReplaySummary(msgspec.Struct):
    """What today's code would alter in many runs. A run is in each group that applies to it."""

    runs: int = 0
    """How many were taken, with sub-agents. One that has had no step yet is not counted."""
    passed: int = 0
    groups: list[ReplayGroup] = []
    """The differences, those of the fewest runs first."""
    accepted: list[ReplayGroup] = []
    errors: list[ReplayGroup] = []
    """The runs that could not be replayed: their content is gone, their code is not known, or a
    hook raised.
    """

    @property
    def ok(self) -> bool:
        """Whether there were runs, and each replayed as recorded, apart from what was accepted."""
        return 0 < self.passed == self.runs

    @property
    def verdict(self) -> str:
        """The outcome in one sentence."""
        if not self.runs:
            return "No run was replayed. Check the filters, the agent's name and the tenant."
        but = ", apart from what was accepted" * bool(self.accepted)
        return f"{self.passed:,} of {self.runs:,} runs replay as recorded{but}."

    def add(self, other: "ReplaySummary") -> None:
        """Take in the summary of other runs."""
        self.runs += other.runs
        self.passed += other.passed
        _merge(self.groups, other.groups)
        _merge(self.accepted, other.accepted)
        _merge(self.errors, other.errors)

    def __str__(self) -> str:
        return "\n\n".join([self.verdict, *map(str, self.groups), *map(str, self.errors)])


def _merge(groups: list[ReplayGroup], more: list[ReplayGroup]) -> None:
    def key(group: ReplayGroup) -> object:
        return group.agent, group.divergence.cause if group.divergence else group.name

    known = {key(group): group for group in groups} if more else {}
    for group in more:
        if (same := known.setdefault(key(group), group)) is group:
            groups.append(group)
        else:
            same.run_ids.extend(group.run_ids)
    groups.sort(key=lambda group: len(group.run_ids))


class Replayable(ABC):
    """Code that a record can be checked against: ours, or another framework's."""

    name: str
    _sensitive: frozenset[str] = frozenset()
    """Names of tool arguments to redact."""

    @property
    def children(self) -> Sequence["Replayable"]:
        """The agents that it is known to run."""
        return ()

    @abstractmethod
    async def _replay(self, log: ReplayLog) -> None:
        """Go through a run, and compare each decision with its record."""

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
        subagents: bool | Iterable["Replayable"] = True,
        progress: OnProgress | None = None,
        **filters: Any,
    ) -> ReplaySummary:
        """Replay each of its runs that `runs.list(**filters)` finds, grouped by what differs.

        The runs below them are replayed too, unless `subagents` is False. It may also list the
        agents that tools and nodes run by their own code. `progress` gets the number done so far.

        The filter `agent` is this agent's name by default: give another to replay a renamed agent's
        runs. `limit` takes only the newest so many. The code of the runs below is found through
        `as_tool`, nodes and the context hook, and they are replayed whatever the filters. Runs are
        read a page at a time, and only the ids of those in a group are kept.
        """
        replayer = Replayer(self, core_of(journal), accept, reveal, deps, subagents)
        return await replayer.all(filters, check_progress(progress))

    def replay_all_sync(self, journal: AnyJournal, **options: Any) -> ReplaySummary:
        """`replay_all`, for code that has no event loop."""
        return run_sync("replay_all", lambda: self.replay_all(journal, **options))


class RunPage(NamedTuple):
    runs: list[Run]
    nested: set[str]
    """The runs found so far that are below one of the same agent. None is to be replayed twice."""


class Replayer:
    def __init__(
        self,
        program: Replayable,
        core: Core,
        accept: Iterable[str] = (),
        reveal: bool = False,
        deps: object = None,
        subagents: bool | Iterable[Replayable] = True,
    ) -> None:
        self._program, self._core = program, core
        self._accept, self._reveal, self._deps = check_accept(accept), reveal, deps
        self._descends = subagents is not False
        self._given = [program, *(() if isinstance(subagents, bool) else subagents)]

    async def one(self, run_id: str) -> ReplayReport:
        run = await self._core.executor.run(reading.require(self._core, RUN, run_id))
        log = self._log_for(self._program, view(run))
        with suppress(EndOfReplay):
            await self._program._replay(log)
        return log.report(self._accept)

    async def all(self, filters: dict[str, Any], progress: OnProgress) -> ReplaySummary:
        summary = ReplaySummary()
        async for page in self.pages(filters):
            summary.add(await self.replay_page(page))
            progress(summary.runs)
        return summary

    async def pages(self, filters: dict[str, Any]) -> AsyncIterator[RunPage]:
        """The runs that match, newest first, and so each before those above it."""
        filters = {**filters, "agent": filters.get("agent") or self._program.name}
        left, after = filters.pop("limit", None), filters.pop("after", None)
        left, nested = left if left is None else check_count("limit", left, least=1), set[str]()
        if not isinstance(filters.get("status"), str | None):
            filters["status"] = list(filters["status"])  # Each page goes through it again.
        while left != 0:
            limit = min(left or _PAGE, _PAGE)
            runs = await Runs(self._core, Async).list(**filters, limit=limit, after=after)
            nested = nested.union([run.id for run in runs if run.agent in run.callers])
            yield RunPage(list(runs), nested)
            if (after := runs.cursor) is None:
                return
            left = left and left - len(runs)

    async def replay_page(self, page: RunPage) -> ReplaySummary:
        summary = ReplaySummary()
        todo: list[tuple[Run, Sequence[Replayable]]] = [(run, [self._program]) for run in page.runs]
        todo.reverse()
        while todo:
            run, candidates = todo.pop()
            program = candidates[0] if len(candidates) == 1 else None
            log = self._log_for(program or self._program, run)
            summary.add(await self._summary_of(program, log))
            known = dict.fromkeys([*(program.children if program else ()), *log.summarisers])
            for child in await self._children(log) if self._descends else ():
                named = _named(child.agent, known) or _named(child.agent, self._given)
                # A summariser that today's hook did not name has no code left to compare.
                is_done = child.id in page.nested or child.id in log.covered
                if not is_done and (named or not _SUMMARISER.search(child.id)):
                    todo.append((child, named))
        return summary

    def _log_for(self, program: Replayable, run: Run) -> ReplayLog:
        """The run has a redactor of its own, which learns the values that it must hide."""
        redactor = self._core.redactor.for_run(program._sensitive)
        core = replace(self._core, tenant=run.tenant, all_tenants=False, redactor=redactor)
        return ReplayLog(core, run, self._deps, self._reveal)

    async def _summary_of(self, program: Replayable | None, log: ReplayLog) -> ReplaySummary:
        run = log.stored
        try:
            if program is None:
                raise NotFound(
                    f"The code of run {run.id!r} is not known. List one agent named {run.agent!r} "
                    "in `subagents=`, or in the command's --subagent."
                )
            with suppress(EndOfReplay):
                await program._replay(log)
        except StoreError:
            raise
        except Exception as error:  # One unreadable run, or one hook that raises, stops no other.
            text = describe(error)
            text = replaced(text, log.core.redactor.scanner.spans(text))
            group = ReplayGroup(run.agent, type(error).__name__, None, text, [run.id])
            return ReplaySummary(1, errors=[group])
        report = log.report(self._accept)
        if report.ok and not log.has_compared:
            return ReplaySummary()
        groups, accepted = [
            [ReplayGroup(run.agent, one.name, one, None, [run.id]) for one in found]
            for found in (report.divergences, report.accepted)
        ]
        return ReplaySummary(1, int(report.ok), groups, accepted)

    async def _children(self, log: ReplayLog) -> list[Run]:
        query = HeadQuery(parent_id=log.stored.id)
        return (await log.core.executor.run(reading.listing(log.core, RUN, query, None))).map(view)


def _named(name: str, programs: Iterable[Replayable]) -> list[Replayable]:
    return [one for one in dict.fromkeys(programs) if one.name == name]
