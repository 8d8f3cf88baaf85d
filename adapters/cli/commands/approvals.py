"""`approvals`: who approved or denied what."""

from datetime import datetime, timedelta

import click
from msgspec.structs import astuple

from eventstore.errors import UsageError
from eventstore.execution.executor import block
from eventstore.journal import Journal
from eventstore.runs.answers import AnsweredQuestion, decisions

from .. import output
from ..options import Options, subcommand
from ..parameters import reveal_option, time_options
from ..tenants import all_tenants_option, read_for

_ARGUMENTS_WIDTH = 60


@subcommand(
    example="eventstore approvals --tool refund --since 30d\n"
    "eventstore approvals --csv > approvals.csv"
)
@click.option("--tool", metavar="NAME", help="Only decisions about this tool.")
@click.option("--by", metavar="NAME", help="Only this person's.")
@time_options("Decided")
@click.option("--csv", is_flag=True, help="Print CSV, with every column and whole arguments.")
@reveal_option
@all_tenants_option
def approvals(
    options: Options,
    tool: str | None,
    by: str | None,
    since: datetime | None,
    until: datetime | None,
    csv: bool,
    reveal: bool,
    all_tenants: bool,
) -> None:
    """List who approved, denied or answered what, and how long the run waited. Oldest first.

    --json and --csv have the columns of the view eventstore_answers. Once a run's content is
    dropped, only the time and the actor of its answers are left.
    """
    if csv and options.json:
        raise UsageError("Choose one of --csv and --json.")

    def read(journal: Journal) -> list[AnsweredQuestion]:
        found = block(decisions(journal.core, since, until, reveal))
        return [one for one in found if tool in (None, one.tool) and by in (None, one.answered_by)]

    found, hint = read_for(options, all_tenants, read)
    if options.json:
        output.data({"approvals": found})
    elif csv:
        output.spreadsheet(AnsweredQuestion.__struct_fields__, map(astuple, found))
    else:
        headings = ["DECIDED", "RUN", "TOOL", "ARGUMENTS", "DECISION", "BY", "WAITED"]
        tenants = [one.tenant for one in found] if all_tenants else None
        output.listing(headings, [*map(_row, found)], None, "No decisions match.", tenants)
    output.notes(hint)


def _row(one: AnsweredQuestion) -> list[object]:
    is_edited = one.edited_arguments is not None
    arguments = output.cell(one.edited_arguments if is_edited else one.arguments)
    waited = None if one.waited_seconds is None else timedelta(seconds=round(one.waited_seconds))
    return [
        one.answered_at,
        one.run_id,
        one.tool or (one.kind and f"({one.kind})"),
        output.shorten(arguments, _ARGUMENTS_WIDTH),
        "approve, edited" if is_edited else one.decision or "(dropped)",
        one.answered_by,
        None if waited is None else str(waited),
    ]
