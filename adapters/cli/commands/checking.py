"""`doctor` and `conformance`: checking an application's set-up, and a backend."""

from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING, Any

import anyio
import click

from eventstore.conformance import Backend, Report, Suite, suites
from eventstore.conformance.rigs import rig
from eventstore.conformance.suite import TIMEOUT
from eventstore.errors import Error, InvalidValue, UsageError
from eventstore.harness.registry.registry import Registry, RegistrySnapshot

from ...providers import model_named
from .. import exits, output
from ..loading import load, members
from ..options import Options, subcommand
from ..output import hide_passwords

if TYPE_CHECKING:
    from ...health import Check, Status

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@subcommand(
    example="eventstore doctor\neventstore doctor shop:agent --model ollama:qwen3:8b\n"
    "eventstore doctor shop:registry --dot > shop.dot"
)
@click.argument("specs", metavar="[MODULE:OBJECT]...", nargs=-1)
@click.option("--model", "models", metavar="VENDOR:NAME", multiple=True, help="May be repeated.")
@click.option("--offline", is_flag=True, help="Check how models are set up, but ask no provider.")
@click.option("--dot", is_flag=True, help="Only print the registry, for Graphviz.")
def doctor(
    options: Options, specs: tuple[str, ...], models: tuple[str, ...], offline: bool, dot: bool
) -> None:
    """Check the database, the key and your agents, and say what to do about each fault.

    An OBJECT is an es.Registry, or anything that one takes, a list of these, or a function that
    returns one. Only the providers of the models that you name are asked. It changes nothing, and
    the exit code is 1 if a check fails.
    """
    if dot and options.json:
        raise UsageError("Give either --dot or --json, not both.")
    named = [load(spec, object) for spec in specs]

    async def examine() -> "tuple[RegistrySnapshot, list[Check]]":
        parts = [part for one in named for part in await members(one)]
        registry = Registry(*parts, *map(model_named, models))
        return (registry.snapshot(), []) if dot else await _examine(options, registry, offline)

    snapshot, checks = anyio.run(examine)
    ok = all(check.status != "fail" for check in checks)
    if dot:
        click.echo(snapshot.to_dot(), nl=False)
    elif options.json:
        output.data({"ok": ok, "checks": checks, "registry": snapshot})
    else:
        _print(snapshot, checks)
    if not ok:
        exits.leave(exits.FAILED)


async def _examine(
    options: Options, registry: Registry, offline: bool
) -> "tuple[RegistrySnapshot, list[Check]]":
    """The database is the one that the options name, unless the objects bring their own."""
    from ...health import Check, check_health

    checks = []
    with ExitStack() as stack:
        if options.db is not None or not registry.all("store"):
            try:
                journal = stack.enter_context(options.open())
                registry = Registry(registry, stores={"database": journal})
            except Error as error:
                checks.append(Check("store:database", "open", "fail", hide_passwords(str(error))))
        checks += await check_health(registry, offline=offline, versions=True)
    snapshot = registry.snapshot()
    for one in snapshot.problems:
        status: Status = "warn" if one.kind == "shadowed" else "fail"
        checks.append(Check(one.id, one.kind, status, one.message))
    for part in snapshot.components:
        for name, why in part.details.get("hidden_tools", {}).items():
            checks.append(Check(part.id, "tools", "warn", f"{name} is hidden by default. {why}"))
    return snapshot, checks


def _print(snapshot: RegistrySnapshot, checks: "list[Check]") -> None:
    if snapshot.components:
        rows = [[one.id, ", ".join(one.uses) or None] for one in snapshot.components]
        output.table(["COMPONENT", "USES"], rows)
        output.line()
    for one in checks:
        text = f"{one.status:<4}  {one.subject}, {one.name}: {one.message}"
        output.line(text, fg=_COLOURS[one.status])


@subcommand(
    example="eventstore conformance my_store:factory\n"
    "eventstore conformance my_provider:factory --suite model\n"
    "eventstore conformance --db postgresql://app@localhost/shop"
)
@click.argument("factory", required=False, metavar="[MODULE:FACTORY]")
@click.option(
    "--suite",
    "names",
    metavar="NAME",
    multiple=True,
    help="May be repeated. Default: every suite that runs on a store.",
)
@click.option("--only", metavar="CAPABILITY", multiple=True, help="May be repeated.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    metavar="SECONDS",
    help="For each case. Default: 120.",
)
def conformance(
    options: Options,
    factory: str | None,
    names: tuple[str, ...],
    only: tuple[str, ...],
    timeout: float | None,
) -> None:
    """Check a backend or a database, and report by capability.

    With --db it works in scratch tables, or in scratch files beside a file, and removes them.

    It never opens that file itself.
    """
    from ...scratch import scratch

    if (factory is None) == (options.db is None):
        raise UsageError("Say what to check: either module:factory, or --db with a path or URL.")
    chosen = _choose(names, only, on_database=factory is None)
    reports = []
    with (
        nullcontext(_load(factory))
        if factory
        else scratch(options.location, options.schema) as made
    ):
        for suite, capabilities in chosen:
            reports.append(report := suite.run(made, only=capabilities, timeout=timeout or TIMEOUT))
            if not options.json:
                output.lines(map(hide_passwords, str(report).split("\n")))
    ok = all(report.ok for report in reports)
    if options.json:
        output.data({"ok": ok, "suites": [_plain(report) for report in reports]})
    if not ok:
        exits.leave(exits.FAILED)


def _choose(
    names: tuple[str, ...], only: tuple[str, ...], on_database: bool
) -> list[tuple[Suite[Any], list[str]]]:
    known = dict(sorted(suites().items(), key=lambda item: item[0] != "store"))
    on_a_store = {name: suite for name, suite in known.items() if suite.setup is rig}
    allowed = on_a_store if on_database else known
    if unknown := {*names} - {*allowed}:
        raise InvalidValue(
            f"--suite {min(unknown)} cannot run here. Choose from: {', '.join(allowed)}."
        )
    chosen = [allowed[name] for name in dict.fromkeys(names or on_a_store)]
    capabilities = dict.fromkeys(name for suite in chosen for name in suite.capabilities)
    if unknown := {*only} - {*capabilities}:
        raise InvalidValue(
            f"There is no capability {min(unknown)!r}. Choose from: {', '.join(capabilities)}."
        )
    return [
        (suite, wanted)
        for suite in chosen
        if (wanted := [name for name in suite.capabilities if name in only or not only])
    ]


def _load(spec: str) -> object:
    factory = load(spec, object)
    if not (callable(factory) or isinstance(factory, Backend)):
        raise UsageError(
            f"{spec} is of type {type(factory).__name__}. Name a factory function or a Backend."
        )
    return factory


def _plain(report: Report) -> dict[str, object]:
    cases = [
        {
            "capability": one.capability,
            "case": one.case,
            "status": one.status,
            "reason": hide_passwords(one.reason) or None,
        }
        for one in report.outcomes
    ]
    return {"suite": report.suite, "ok": report.ok, "cases": cases}
