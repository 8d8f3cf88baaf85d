"""The application's own code: objects named as `module:object`, and the modules of --app."""

import inspect
import os
import pkgutil
import sys
from typing import Any, TypeVar

import click

from eventstore.errors import Error, UsageError

T = TypeVar("T")


def load(spec: str, kind: type[T], wanted: str | None = None) -> T:
    """Import an object, and check what it is."""
    module, _, name = spec.partition(":")
    if not (module and name):
        raise UsageError(
            f"{spec!r} does not name an object. Write module:object, as in shop:agent."
        )
    found = _import(module, name)
    if not isinstance(found, kind):
        wanted = wanted or f"one of type {kind.__name__}"
        raise UsageError(f"{spec} is of type {type(found).__name__}. Name {wanted}.")
    return found


async def members(named: Any) -> list[Any]:
    """What a loaded object stands for: itself, its items, or what a function of it returns."""
    if inspect.isfunction(named):  # An async journal can only be opened on the loop that uses it.
        named = await _call(named)
    return list(named) if isinstance(named, list | tuple) else [named]


def _import_modules(ctx: click.Context, option: click.Parameter, modules: tuple[str, ...]) -> None:
    if not ctx.resilient_parsing:  # Completing a word must not run the user's code.
        for module in modules:
            _import(module)


app_option = click.option(
    "--app",
    metavar="MODULE",
    multiple=True,
    expose_value=False,
    callback=_import_modules,
    help="A module that defines your own entities and events. May be repeated.",
)


def ask_for_app(kinds: set[str]) -> str:
    return f"This program cannot fold {', '.join(sorted(kinds))}. Name their module with --app."


def _import(module: str, name: str = "") -> object:
    """A module, or a name in it. The current folder is looked in first."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    # The shell completes a module's name to its path.
    module = os.path.normpath(module).removesuffix(".py").replace(os.sep, ".")
    try:
        return pkgutil.resolve_name(f"{module}:{name}")
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        spec = f"{module}:{name}".removesuffix(":")
        statement = f"from {module} import {name}" if name else f"import {module}"
        raise UsageError(
            f"Cannot import {spec}: {_told(error)}. "
            f'Check that `python -c "{statement}"` works in this folder.'
        ) from error


async def _call(function: Any) -> Any:
    try:
        inspect.signature(function).bind()
    except TypeError:
        raise UsageError(
            f"{function.__name__} takes arguments. If it is a handler, name an "
            "es.Worker(journal, tasks={kind: handler})."
        ) from None
    try:
        made = function()
        return await made if inspect.isawaitable(made) else made
    except Error:
        raise
    except Exception as error:
        raise UsageError(
            f"{function.__name__}() raised {_told(error)}. Call it in Python to see where."
        ) from error


def _told(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).rstrip('.')}"
