"""`eventstore rebuild`."""

from .. import exits, output, terminal
from ..defining import subcommand
from ..loading import app_option, ask_for_app
from ..options import Options
from ..output import count


@subcommand(example="eventstore rebuild\neventstore rebuild --app shop.orders")
@app_option
def command(options: Options) -> None:
    """Fold every head again from its events.

    It covers all tenants, unless you name one. It is safe beside writers, and to interrupt.
    """
    with options.open(known_tenant=True) as journal, terminal.progress("Rebuilding") as progress:
        done = (journal if options.tenant else journal.all_tenants()).rebuild(progress=progress)
    streams = count(done.streams, "stream")
    output.result(options.json, done, f"Folded {streams}; {done.changed:,} had changed.")
    if done.unknown_kinds:
        output.note(f"Some were left as they are. {ask_for_app(done.unknown_kinds)}")
    for problem in done.problems:
        output.note(f"Left as it is: {problem}")
    if done.problems:
        exits.leave(exits.FAILED)
