"""`eventstore cancel`."""

import click

from .. import output
from ..defining import subcommand
from ..ids import resolve
from ..options import Options
from ..terminal import confirm, yes_option


@subcommand(
    example="eventstore cancel 3f9a --reason Withdrawn\neventstore cancel 3f9a --kill --yes"
)
@click.argument("run_id", metavar="RUN")
@click.option("--reason", default="", help="Why, for the run's history.")
@click.option("--kill", is_flag=True, help="End it now. Tools in flight go unrecorded.")
@yes_option
def command(options: Options, run_id: str, reason: str, kill: bool, yes: bool) -> None:
    """Stop a run, with all the runs and tasks below it.

    If a process is at work on it, that first records the tools that are in flight.
    """
    with options.open(acting=True) as journal:
        run_id = resolve(journal, "run", run_id)
        if kill:
            confirm(f"End run {run_id!r} now, and refuse the results of its tools in flight?", yes)
        stop = journal.runs.kill if kill else journal.runs.cancel
        run = stop(run_id, reason) if reason else stop(run_id)
    status = "was asked to stop" if run.active else f"is {run.status}"
    output.result(options.json, run, f"Run {run.id} {status}, and all below it is being stopped.")
