"""`worker` and `ui`: the commands that serve until they are stopped."""

import logging
import secrets
import signal
import socket
import webbrowser
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
import click

from eventstore.errors import UsageError
from eventstore.harness.workers.diagnostics import logger as log
from eventstore.harness.workers.worker import Worker

from ...versions import require
from .. import output
from ..loading import load, members
from ..options import Options, subcommand
from ..output import hide_passwords


@subcommand(
    example="eventstore worker shop:worker\n"
    "eventstore worker shop:agent --db shop.db --concurrency 20\n"
    "eventstore worker shop:agents --until-idle"
)
@click.argument("specs", metavar="MODULE:OBJECT...", nargs=-1, required=True)
@click.option("--until-idle", is_flag=True, help="Exit once nothing is due.")
@click.option("--all-tenants", is_flag=True, help="Work for every tenant.")
@click.option("--concurrency", type=int, metavar="N", help="Runs at once. Default: 10.")
@click.option("--name", metavar="NAME", help="What runs show as their owner. Default: host:pid.")
@click.option("--lease", type=float, metavar="SECONDS", help="Default: each agent's own.")
@click.option("--grace", type=float, metavar="SECONDS", help="To drain in. Default: 20.")
def worker(
    options: Options, specs: tuple[str, ...], until_idle: bool, all_tenants: bool, **settings: Any
) -> None:
    """Run what is queued, answered or orphaned.

    An OBJECT is an es.Worker, an agent, a graph, a list of these, or a function, sync or async,
    that returns one. A Worker brings its own journal and settings; the options are for the rest.
    SIGTERM or Ctrl-C drains the worker, and a second one ends the wait. The log goes to stderr,
    or with --json to stdout, as one document to a line.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    if all_tenants and options.tenant is not None:
        raise UsageError("Give --tenant or --all-tenants, not both.")
    found = [load(spec, object) for spec in specs]

    async def serve() -> None:
        objects = [one for named in found for one in await members(named)]
        workers = [one for one in objects if isinstance(one, Worker)]
        agents = [one for one in objects if not isinstance(one, Worker)]
        with ExitStack() as stack:
            if agents or not workers:
                journal = stack.enter_context(options.open())
                journal = journal.all_tenants() if all_tenants else journal
                workers.append(Worker(journal, agents, **given))
            elif given or all_tenants or options != Options(json=options.json):
                raise UsageError("A Worker brings its own journal and settings. Set them in code.")
            _show_log(stack, options.json)
            await _serve_all(workers, until_idle, stack)

    anyio.run(serve)


async def _serve_all(workers: list[Worker], until_idle: bool, stack: ExitStack) -> None:
    def drain(*_: object) -> None:
        for worker in workers:
            worker.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        stack.callback(signal.signal, number, signal.signal(number, drain))
    async with anyio.create_task_group() as tasks:
        for worker in workers:
            tasks.start_soon(lambda one: one.serve(until_idle=until_idle), worker)


class _LogHandler(logging.Handler):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def emit(self, record: logging.LogRecord) -> None:
        message = hide_passwords(record.getMessage())
        with suppress(BrokenPipeError):  # Work goes on, though nobody reads of it any more.
            if self._as_json:
                time = datetime.fromtimestamp(record.created, UTC)
                output.data({"time": time, "level": record.levelname.lower(), "message": message})
            else:
                output.note(message)


def _show_log(stack: ExitStack, as_json: bool) -> None:
    """Without --json, an application that has set up logging of its own keeps to that."""
    if as_json or not log.hasHandlers():
        log.addHandler(handler := _LogHandler(as_json))
        stack.callback(log.removeHandler, handler)
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.INFO)


@subcommand(example="eventstore ui --open\neventstore ui --db refund.jsonl")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="Default: any that is free.",
)
@click.option("--open", "opens", is_flag=True, help="Open the page in your browser.")
@click.option(
    "--allow-changes",
    is_flag=True,
    help="Allow deciding, cancelling and retrying, as --actor or your login.",
)
def ui(options: Options, port: int, opens: bool, allow_changes: bool) -> None:
    """Serve a page of runs, tasks, boards and budgets, to this machine only.

    It shows one tenant. Each start has a new address, and earlier ones are refused.
    """
    require("uvicorn", ">=0.30,<1", "ui")
    import uvicorn

    from ...viewer.lookups import exported_at
    from ...viewer.server import local_app

    with ExitStack() as stack:
        journal = stack.enter_context(options.open(acting=allow_changes))
        if allow_changes and exported_at(journal.core):
            raise UsageError("A bundle can only be read. Leave --allow-changes out.")
        listener, token = stack.enter_context(_listen(port)), secrets.token_hex(20)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
        output.result(options.json, {"url": url}, url)
        may = f"decide as {journal.core.actor}" if allow_changes else "only read"
        output.note(f"Whoever has this address on this machine can {may}. Press Ctrl-C to stop.")
        if opens:
            _open_privately(url, Path(stack.enter_context(TemporaryDirectory())))
        app = local_app(journal, token, allow_changes)
        # No access log, which would have the token.
        config = uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _open_privately(url: str, folder: Path) -> None:
    """Other users can read a browser's arguments, so it is given a file that leads to the URL."""
    page = folder / "eventstore.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={url}">')
    webbrowser.open(page.as_uri())


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(
            f"Port {port} cannot be used: {error.strerror}. Leave out --port."
        ) from None
