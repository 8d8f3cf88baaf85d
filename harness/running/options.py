"""The keywords of agents, graphs and their runs, and the limits on how far a run may go."""

from collections.abc import Iterable, Sequence
from typing import TypedDict, cast, get_args

import msgspec
from msgspec.structs import force_setattr

from eventstore.budgets.amounts import Budget
from eventstore.errors import InvalidValue
from eventstore.limits import check_count
from eventstore.runs import starting
from eventstore.runs.access import RunClass, SteerCommand
from eventstore.runs.events import Failure
from eventstore.values.clock import Duration, Moment, optional_seconds

from .workspaces import Workspaces

EFFECTS = (
    "read_only",
    "writes_files",
    "network",
    "installs_dependencies",
    "destructive",
    "external_service",
    "payment",
)


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """A run that would pass one of these fails, with the limit's name as its error's kind.

        es.Agent("desk", model=model, limits=es.Limits(model_calls=20, seconds=300))

    `model_calls` and `tool_calls` are shared with the run's sub-agents, in whatever process. None
    lifts either. Nesting past `depth` raises `DepthExceeded`, which a model sees as a tool's error.
    """

    model_calls: int | None = 100
    tool_calls: int | None = 500
    seconds: Duration | None = None
    """For each stretch of running. Time spent paused or queued does not count."""
    depth: int = 3
    """How many runs deep sub-agents and subgraphs may be nested below this one."""

    def __post_init__(self) -> None:
        check_count("depth", self.depth)
        for name in ("model_calls", "tool_calls"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        force_setattr(self, "seconds", optional_seconds("seconds", self.seconds))

    def excess(self, name: str, needed: int) -> Failure | None:
        """The failure of a run that needs this many calls, if that is over the named limit."""
        limit = getattr(self, name)
        if limit is None or needed <= limit:
            return None
        return Failure(
            name,
            f"The run needs more than its limit of {limit} {name.replace('_', ' ')}. "
            f"Raise Limits({name}=...) if that is expected.",
        )

    def for_tree(self) -> Budget | None:
        """The limits on calls as a budget, which sub-agents in any process share."""
        if self.model_calls is None and self.tool_calls is None:
            return None
        return Budget(calls=self.model_calls, tool_calls=self.tool_calls, warn_at=None)


class StartOptions(TypedDict, total=False):
    """The keywords of `start`."""

    run_id: str | None
    """By default one is made. An id that is taken is a `Conflict`."""
    thread_id: str | None
    """The conversation that this run goes on with."""
    on_busy: starting.OnBusy
    """What to do if the thread's last run has not ended.

    With "queue", the default, this run waits for it. "reject" raises `ThreadBusy`. "steer" injects
    the text into that run and returns it, or raises `ThreadBusy` if it belongs to another agent or
    takes no messages, or if there are images or files.
    """
    parent_id: str | None
    """Makes this run a child of another."""
    follows: str | None
    """A run whose conversation this one goes on from, outside any thread's own."""
    labels: dict[str, str] | None
    """What `runs.list(labels=...)` finds the run by."""
    subject: str | None
    """Whose data the run holds, so that it can be erased."""
    budgets: Sequence[str]
    """Named budgets to hold its calls against, besides the agent's own `budget`."""
    run_class: RunClass
    """A "background" run gets no `interactive` tool, and accepts other steering commands."""
    tier: str | None
    """Matched against each tool's `tiers`, as `task_kind` is against its `task_kinds`."""
    task_kind: str | None
    allow_tools: Iterable[str] | None
    """Names, patterns such as `git_*`, or effects such as `effect:network`. So is `deny_tools`."""
    deny_tools: Iterable[str]
    unknown_tool: str | None
    """Overrides the agent's."""
    not_before: Moment | None
    """For `start`: a time, or how long from now, before which the run stays queued."""
    priority: int | None
    """From 0 to 999. Among a tenant's runs, higher goes first. By default its parent's, or 0."""


class RunOptions(StartOptions, total=False):
    """The keywords of `run` and `stream`."""

    deps: object
    """Anything for tools, nodes and middleware to use, as `ctx.deps`. It is never stored."""


class Settings(TypedDict, total=False):
    """The keywords that agents and graphs share."""

    budget: Budget | None
    """Limits on what each run may spend."""
    workspaces: Workspaces | None
    """Gives each run a folder for its tools."""
    allow_tools: Iterable[str] | None
    deny_tools: Iterable[str]
    steering: Iterable[SteerCommand] | None
    """The commands that its runs accept, if not those of their run class."""
    lease: Duration
    """How long after its owner's last sign of life a run counts as orphaned."""


def names(what: str, given: Iterable[str]) -> tuple[str, ...]:
    """The names in an option that takes several."""
    if isinstance(given, str):
        raise InvalidValue(f"{what} takes a list of names, even of one.")
    found = tuple(given)
    for one in found:
        if not isinstance(one, str):
            raise InvalidValue(f"{what} takes names, and {one!r} is not one.")
    return found


def commands(given: Iterable[SteerCommand]) -> tuple[SteerCommand, ...]:
    """The steering commands that runs are to accept."""
    found, known = names("steering", given), get_args(SteerCommand)
    if unknown := [one for one in found if one not in known]:
        raise InvalidValue(f"steering has {unknown[0]!r}, but the commands are {', '.join(known)}.")
    return cast(tuple[SteerCommand, ...], found)


def patterns(what: str, given: Iterable[str]) -> tuple[str, ...]:
    """Names of tools, with * for any text, or `effect:network` for all tools with an effect."""
    for one in (found := names(what, given)):
        if one.startswith("effect:") and one.removeprefix("effect:") not in EFFECTS:
            raise InvalidValue(f"{what} has {one!r}, but the effects are {', '.join(EFFECTS)}.")
    return found


def check_unknown_tool(how: str) -> str:
    if how not in ("error", "fail") and not (how.startswith("rewrite:") and how[8:]):
        raise InvalidValue(f"unknown_tool is 'error', 'fail' or 'rewrite:<a tool>', not {how!r}.")
    return how
