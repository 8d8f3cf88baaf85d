"""`replay`: today's code against one run, or against all that match some filters."""

import functools
import inspect
import pickle
import pkgutil
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import anyio.to_process
import click
from msgspec.structs import asdict

from eventstore.errors import Error, NotFound, UsageError
from eventstore.harness.concurrency import task_group
from eventstore.harness.recording.divergence import ACCEPTABLE
from eventstore.harness.recording.replay import ReplayReport
from eventstore.harness.running.replaying import Replayable, Replayer, ReplaySummary, RunPage
from eventstore.journal import Journal
from eventstore.limits import OnProgress, check_progress

from .. import exits, output
from ..junit import junit
from ..loading import load
from ..options import Options, subcommand
from ..parameters import resolve, resolve_runs, reveal_option, run_filters
from .running import agent_options, named_agent

_MOST_PROCESSES = 64
_ADAPTERS = {
    "langgraph": "langgraph:LangGraphReplay",
    "agents": "openai_agents:AgentsReplay",
    "pydantic_ai": "pydantic_ai:PydanticAIReplay",
}
"""By the package that a framework's classes are from."""
_kept_open = ExitStack()
"""In a worker process, its journal, which lasts as long as the process."""


class _ReplayJob(NamedTuple):
    """All that another process needs to replay as this one does."""

    options: Options
    naming: dict[str, Any]
    accept: tuple[str, ...]
    reveal: bool
    subagents: tuple[str, ...] | None

    def replayer(self, journal: Journal) -> Replayer:
        subagents = self.subagents is not None and list(map(_code, self.subagents))
        is_alone = self.naming["agent"] and sum(map(bool, self.naming.values())) == 1
        code = _code(self.naming["agent"]) if is_alone else named_agent(**self.naming)
        return Replayer(code, journal.core, self.accept, self.reveal, subagents=subagents)


def _code(spec: str) -> Replayable:
    """Our own agent or graph, another framework's, or an adapter's replay of that."""
    found = load(spec, object)
    if isinstance(found, Replayable):
        return found
    for kind in type(found).__mro__:
        if adapter := _ADAPTERS.get(kind.__module__.partition(".")[0]):
            made: Replayable = pkgutil.resolve_name(f"eventstore.adapters.{adapter}")(found)
            return made
    raise UsageError(
        f"{spec} is of type {type(found).__name__}. Name an es.Agent or an es.Graph, or a graph "
        "or an agent of LangGraph, the OpenAI Agents SDK or Pydantic AI."
    )


@subcommand(
    example="eventstore replay 3f9a --agent shop:agent\n"
    "eventstore replay --agent shop:agent --since 7d --accept instructions --junit replay.xml"
)
@click.argument("run_id", metavar="[RUN]", required=False)
@agent_options
@click.option(
    "--accept",
    metavar="KIND",
    multiple=True,
    help=f"A difference to pass over: {', '.join(ACCEPTABLE)}, or one such as tools:refund.",
)
@reveal_option
@click.option("--name", metavar="NAME", help="The agent's name in the record, if it was another.")
@run_filters
@click.option("--limit", "-n", type=click.IntRange(1), help="Only the newest so many.")
@click.option(
    "--subagent", metavar="MODULE:OBJECT", multiple=True, help="An agent that your own code runs."
)
@click.option("--no-subagents", is_flag=True, help="Leave out the runs below those that match.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="A file to write.")
@click.option("--processes", type=click.IntRange(1, _MOST_PROCESSES), help="Default: 1.")
def replay(
    options: Options, run_id: str | None, accept: tuple[str, ...], reveal: bool, **given: Any
) -> None:
    """Check that today's code would do what a run did, or what all that match the filters did.

    Replies and tool results come from the record, so it needs no API key and has no effects.
    The record holds no code: name yours with --agent, or repeat the options that `run` had.
    The exit code is 1 if the code diverges, or if there was no run to check.

    With no RUN, sub-agents are replayed too, and the runs are grouped by what differs. --json then
    gives `ok`, `runs`, `passed`, `groups`, `accepted` and `errors`, with every run's id.
    """
    naming = {name: given.pop(name) for name in inspect.signature(named_agent).parameters}
    subagents, alone = given.pop("subagent"), given.pop("no_subagents")
    job = _ReplayJob(options, naming, accept, reveal, None if alone else subagents)
    given = {name: value for name, value in given.items() if value not in (None, (), {})}
    if run_id is not None and (given or subagents):
        raise UsageError("Those options are for many runs. In place of RUN, give --root RUN.")
    if not (_replay_all(job, **given) if run_id is None else _replay_one(job, run_id)):
        exits.leave(exits.FAILED)


def _replay_one(job: _ReplayJob, run_id: str) -> bool:
    with job.options.open() as journal:
        run_id = resolve(journal, "run", run_id)
        report = anyio.run(job.replayer(journal).one, run_id)
    if job.options.json:
        output.data({"ok": report.ok, **asdict(report)})
    else:
        print_report(report)
    return report.ok


def print_report(report: ReplayReport) -> None:
    verdict, _, difference = str(report).partition("\n")
    output.line(verdict, fg="green" if report.ok else "red")
    if difference:
        output.lines(output.quoted(difference))


def _replay_all(
    job: _ReplayJob, name: str | None = None, processes: int = 1, **filters: Any
) -> bool:
    if (path := filters.pop("junit", None)) and not path.parent.is_dir():
        raise NotFound(f"There is no folder {path.parent}. Check the path.")
    with job.options.open() as journal, output.progress("Replaying", "run") as progress:
        replayer, filters = job.replayer(journal), resolve_runs(journal, filters) | {"agent": name}
        work = replayer.all
        if processes > 1:
            work = functools.partial(_in_processes, job, replayer, processes)
        summary = anyio.run(work, filters, check_progress(progress))
    if path:
        path.write_bytes(junit(summary))
    if job.options.json:
        output.data({"ok": summary.ok, **asdict(summary)})
    else:
        _print_summary(summary)
    return summary.ok


def _print_summary(summary: ReplaySummary) -> None:
    for group in (*summary.groups, *summary.errors):
        output.line(group.heading, bold=True)
        output.lines([*output.quoted(str(group.divergence or group.error)), ""])
    output.lines(f"Accepted: {group.title}" for group in summary.accepted)
    output.line(summary.verdict, fg="green" if summary.ok else "red")


async def _in_processes(
    job: _ReplayJob,
    replayer: Replayer,
    processes: int,
    filters: dict[str, Any],
    progress: OnProgress,
) -> ReplaySummary:
    """Pages are added up in their order, so the summary is that of a single process."""
    summary, pickled = ReplaySummary(), pickle.dumps(job)
    workers, ahead = anyio.CapacityLimiter(processes), anyio.Semaphore(2 * processes)

    async def replay_page(page: RunPage, before: anyio.Event, added: anyio.Event) -> None:
        try:
            done = await anyio.to_process.run_sync(
                _replay_page, pickled, page, cancellable=True, limiter=workers
            )
        except anyio.BrokenWorkerProcess:
            raise Error("A process died while it replayed. Try without --processes.") from None
        await before.wait()
        summary.add(done)
        progress(summary.runs)
        added.set()
        ahead.release()

    (latest := anyio.Event()).set()
    async with task_group() as tasks:
        async for page in replayer.pages(filters):
            await ahead.acquire()
            tasks.start_soon(replay_page, page, latest, latest := anyio.Event())
    return summary


def _replay_page(job: bytes, page: RunPage) -> ReplaySummary:
    return anyio.run(_replayer_of(job).replay_page, page)


@functools.cache
def _replayer_of(pickled: bytes) -> Replayer:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the command ends its workers.
    job: _ReplayJob = pickle.loads(pickled)
    return job.replayer(_kept_open.enter_context(job.options.open()))
