"""What is only for a person at a terminal: a question, and a count of progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from eventstore.errors import Refused, UsageError

from .output import count, escape

_REDRAW_SECONDS = 0.1

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool) -> None:
    """Return only if the user agrees, or gave --yes."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise UsageError(f"{question} There is no terminal to ask on, so add --yes to go ahead.")
    if not click.confirm(escape(question), err=True):
        raise Refused("You said no, so nothing was changed.")


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int], None] | None]:
    """A counter on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    drawn = time.monotonic()

    def draw(streams: int) -> None:
        nonlocal drawn
        if time.monotonic() - drawn >= _REDRAW_SECONDS:
            drawn = time.monotonic()
            click.echo(f"\r{doing}: {count(streams, 'stream')}", nl=False, err=True)

    try:
        yield draw
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
