"""What the exit code means."""

from typing import NoReturn

import click

from eventstore import errors

FAILED = 1
"""The command worked and the answer is no: a run failed, a replay diverged."""
BAD_INPUT = 2
NOT_FOUND = 3
REFUSED = 4
DATABASE = 5
# As a shell reports a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
CLOSED_PIPE = 141

_CODES = {
    errors.UsageError: BAD_INPUT,
    errors.InvalidValue: BAD_INPUT,
    errors.MissingKey: BAD_INPUT,
    errors.NotFound: NOT_FOUND,
    errors.Conflict: REFUSED,
    errors.Refused: REFUSED,
    errors.StoreError: DATABASE,
    errors.UnreadableEvent: DATABASE,
}


def code_of(error: errors.Error) -> int:
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), FAILED)


def leave(code: int) -> NoReturn:
    """End a command that has already said why."""
    raise click.exceptions.Exit(code)
