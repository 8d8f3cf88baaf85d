"""`eventstore fork`."""

import click

from eventstore.errors import UsageError

from .. import output
from ..defining import subcommand
from ..ids import resolve
from ..options import Options
from ..reporting import advise


@subcommand(example="eventstore fork 3f9a --turn 2\neventstore fork 3f9a --at 12 --id second-try")
@click.argument("run_id", metavar="RUN")
@click.option("--turn", type=click.IntRange(0), metavar="N", help="Keep the first N turns.")
@click.option("--at", type=click.IntRange(1), metavar="VERSION", help="Or keep events up to this.")
@click.option("--id", metavar="ID", help="The new run's id. Default: a random one.")
def command(
    options: Options, run_id: str, turn: int | None, at: int | None, id: str | None
) -> None:
    """Queue a new run that begins as this one did. The original stays as it is.

    What follows is done anew, tools and all, and approvals are asked for again.
    """
    if (turn is None) == (at is None):
        raise UsageError("Say where to fork: --turn N, or --at VERSION as `show` numbers them.")
    with options.open(acting=True) as journal:
        run = journal.runs.fork(resolve(journal, "run", run_id), turn=turn, at=at, id=id)
    output.result(options.json, run, f"Run {run.id} is {run.status}, a fork of {run.forked_from}.")
    advise(options, run)
