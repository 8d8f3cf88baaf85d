"""`import-langgraph`: moving in from one of LangGraph's own checkpointers."""

import click

from .. import exits, output
from ..options import Options, subcommand


@subcommand(
    example="eventstore import-langgraph checkpoints.db --db shop.db\n"
    "eventstore import-langgraph postgresql://app@localhost/shop --subject-key user_id"
)
@click.argument("source", metavar="PATH|URL", type=click.Path(readable=False))
@click.option("--source-schema", metavar="NAME", help="The Postgres schema of the saver's tables.")
@click.option("--thread", "thread_ids", metavar="ID", multiple=True, help="Only this. Repeatable.")
@click.option("--subject-key", metavar="NAME", help="The metadata that says whose a thread is.")
@click.option("--replace", is_flag=True, help="With --thread: drop what the journal has of it.")
def import_langgraph(
    options: Options,
    source: str,
    source_schema: str | None,
    thread_ids: tuple[str, ...],
    subject_key: str | None,
    replace: bool,
) -> None:
    """Copy the threads of a SqliteSaver or a PostgresSaver, and check them.

    It only reads the source. It is safe to interrupt and to repeat.
    """
    from ...langgraph import import_threads
    from ...langgraph.sources import open_source

    with open_source(output.check_password(source), source_schema):
        pass  # A mistyped source must not leave a new database behind.
    with options.open(create=True) as journal, output.progress("Importing", "thread") as progress:
        done = import_threads(
            journal,
            source,
            schema=source_schema,
            thread_ids=thread_ids,
            subject_key=subject_key,
            replace=replace,
            progress=progress,
        )
    others = {
        "here already and equal": done.unchanged,
        "changed here since, and left so": done.continued,
        "erased here, and left out": done.erased,
    }
    rest = "".join(f"; {number:,} {what}" for what, number in others.items() if number)
    copied = output.count(done.copied, "thread")
    output.result(options.json, done, f"Copied and checked {copied}{rest}.")
    for id, cause in done.problems.items():
        output.note(f"Thread {id!r}: {cause}")
    if done.problems:
        exits.leave(exits.FAILED)
