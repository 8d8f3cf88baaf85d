"""`eventstore demo`."""

import tempfile
from pathlib import Path

from eventstore.errors import UsageError
from eventstore.runs.pending import Approve

from .. import output
from ..options import Options, subcommand
from ..story import Story
from .replay import print_report


@subcommand(example="eventstore demo\neventstore demo --db shop.db")
def demo(options: Options) -> None:
    """Watch an agent refund an order through a crash, then audit it. It needs no API key.

    The shop's database is a new file: in a temporary folder, or where --db says.

    A refund pauses for approval, and a second process that resumes it is killed after it has
    written the refund. The first takes over, then shows, replays and verifies the run, and verifies
    a forged copy. It ignores EVENTSTORE_URL.
    """
    from ... import demo as shop

    path = _new_file(options)
    with shop.open_shop(path) as (db, journal):
        paused = shop.serve_customer(journal)
        [pending] = paused.pending
        journal.scoped(actor=shop.APPROVER).runs.answer(
            paused.id, pending.id, Approve("Saw a photo.")
        )
        pid, after_crash = shop.crash_in_refund(path), shop.count_refunds(db)
        run = shop.agent.resume_sync(journal, paused.id, takeover=True)
        refunds = shop.count_refunds(db)
        same = shop.agent.replay_sync(journal, run.id)
        changed = shop.changed_agent.replay_sync(journal, run.id)
        verified, forged = journal.verify(), shop.verify_forgery(db)
        if options.json:
            counts = {"refunds_after_crash": after_crash, "refunds": refunds}
            audits = {
                "replay": same,
                "changed_replay": changed,
                "verify": verified,
                "forged": forged,
            }
            output.data({"db": str(path), "run": run, **counts, **audits})
            return

        output.line("The model here is scripted, so that no API key is needed. All else is real.")
        _heading("A shop's agent refunds an order, in the shop's own SQLite database.")
        output.line(f"1. A customer writes in. The run is {paused.status}: {pending.reason}")
        output.line(f"2. The {shop.APPROVER} approves {output.cell(pending.arguments)}.")
        output.line(f"3. Process {pid} resumes the run, writes the refund, and is killed there.")
        output.line(f"   Rows in the shop's table of refunds: {after_crash}")
        output.line(f"4. This process takes over, and the run is {run.status}.")
        output.line(f"   Rows in the shop's table of refunds: {refunds}")
        _heading(f"Why did it refund order {shop.ORDER}, and who approved it?")
        Story(journal, run).print()
    _heading("Would today's code do the same? A replay calls no model and no tool.")
    print_report(same)
    output.line("After someone edits the instructions:")
    print_report(changed)
    _heading("Has the record been changed?")
    output.line(f"Events checked: {verified.events}. Problems: {len(verified.problems)}.")
    output.line("In a copy that says an intern approved:")
    for problem in forged.problems:
        output.line(str(problem), fg="red")
    _heading("The database is yours to explore:")
    for arguments in (
        f"show --label order={shop.ORDER}",
        f"replay {run.id} --agent {shop.__name__}:agent",
        "cost --by run",
        "verify",
    ):
        output.line(f"  {Options(db=str(path)).command(*arguments.split())}")


def _heading(text: str) -> None:
    output.line()
    output.line(f"== {text}", bold=True, fg="cyan")
    output.line()


def _new_file(options: Options) -> Path:
    """EVENTSTORE_URL is not heeded, for it names a database that matters."""
    if options != Options(db=options.db, json=options.json):
        raise UsageError("The demo sets up its own database. Give it only --db or --json.")
    if options.db is None:
        return Path(tempfile.mkdtemp(prefix="eventstore-demo-"), "shop.db")
    if "://" in options.db or options.db == ":memory:":
        raise UsageError("The demo makes a new SQLite file. Give --db a path, or leave it out.")
    path = Path(options.db).expanduser().absolute()
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        raise UsageError(
            f"The demo needs a new file, and cannot make {path}: {error.strerror}. "
            "Give --db another path, or leave it out."
        ) from None
    return path
