"""The parts of the manual that are written from the code.

`uv run python docs/generate.py` writes events.md. The site calls `commands` as it is built.
"""

import copy
import inspect
import re
from itertools import groupby
from pathlib import Path

import click
import msgspec

import eventstore.journal  # noqa: F401 - it imports every built-in event
from eventstore.adapters.cli.entry import root
from eventstore.adapters.cli.options import shared_options
from eventstore.events import CLASSES
from eventstore.runs import fold as runs
from eventstore.tasks import fold as tasks

PAGE = Path(__file__).with_name("events.md")

OPENING = """\
# Events and states

This page is written from the code by `docs/generate.py`. A field with a default is not stored when
it has that value. To match on a class, import it from its module.
"""


def table(title, transitions):
    """It leaves out the events that do not change the status."""
    lines = [f"## {title}\n", "| From | Event, and the status that it leads to |", "|---|---|"]
    for status, allowed in transitions.table.items():
        moves = [f"`{kind.__tag__}` {to}" for kind, to in allowed.items() if to != status]
        lines += [f"| {status or 'nothing'} | {', '.join(moves)} |"] if moves else []
    return "\n".join(lines) + "\n"


def section(module, kinds):
    lines = [f"## `{module}`\n"]
    for kind in kinds:
        fields = ", ".join(field.name for field in msgspec.structs.fields(kind))
        note = " ".join(inspect.cleandoc(vars(kind).get("__doc__") or "").split("\n\n")[0].split())
        lines.append(f"- **`{kind.__tag__}`** `{kind.__name__}({fields})` {note}".rstrip())
    return "\n".join(lines) + "\n"


def home(kind):
    """The module from which users import an event's class."""
    return kind.__module__.replace("entities.trimming", "retention.events")


def page():
    ours = [kind for kind in CLASSES.values() if re.match(r"eventstore\.(?!conf)", home(kind))]
    ours.sort(key=lambda kind: (".runs." not in home(kind), home(kind)))
    sections = [section(*group) for group in groupby(ours, lambda kind: home(kind))]
    tables = [
        table("A run's statuses", runs.TRANSITIONS),
        table("A task's statuses", tasks.TRANSITIONS),
    ]
    return "\n".join([OPENING, *tables, *sections])


def commands(command=root, name="eventstore", parent=None):
    """The help of a command and of all below it. The shared options are shown only once."""
    context = click.Context(command, parent, name, terminal_width=88)
    if parent:
        shared = {option.name for option in shared_options()}
        command = copy.copy(command)
        command.params = [one for one in command.params if one.name not in shared]
    parts = [f"### `{context.command_path}`\n\n```text\n{command.get_help(context)}\n```\n"]
    if isinstance(command, click.Group):
        for below in command.list_commands(context):
            parts.append(commands(command.get_command(context, below), below, context))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
