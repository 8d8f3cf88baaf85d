"""Who gets in, what they may ask for, and the headers that keep the page to itself."""

import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import resources
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import urlsplit

import click
import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, Router

from eventstore.entities.core import Core
from eventstore.errors import Conflict, Error, NotFound, Refused, StoreError, UsageError
from eventstore.journal import AnyJournal, AsyncJournal

from ..asgi import JournalSource, allows, journal_for
from ..notation import plain
from . import boards, inbox, paths, questions, queues, runs, search, spending, story, waterfall
from .filters import Query
from .lookups import exported_at

Authorize = Callable[[Request], bool | Awaitable[bool]]
Read = Callable[[AsyncJournal, Query], Awaitable[object]]

LARGEST_BODY = 2**20

READS: dict[str, Read] = {
    "runs": search.runs,
    "inbox": inbox.inbox,
    "questions": questions.of_run,
    "question-outcome": questions.outcome,
    "health": queues.health,
    "tasks": queues.tasks,
    "task": queues.task,
    "schedules": queues.schedules,
    "boards": boards.boards,
    "board": boards.board,
    "plan-outcome": boards.outcome,
    "budgets": spending.budgets,
    "spending": spending.spending,
    "totals": spending.totals,
    "run": runs.run,
    "inputs": runs.inputs,
    "thread": search.thread,
    "story": story.story,
    "image": story.image,
    "request": story.request,
    "compare": story.compare,
    "events": runs.events,
    "waterfall": waterfall.waterfall,
    "verify": runs.verify,
    "graph": paths.graph,
    "checkpoint": paths.checkpoint,
}
CHANGES = {
    "answer": questions.answer,
    "decide": boards.decide,
    "cancel": runs.cancel,
    "retry": runs.retry,
}

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_STATUSES = {NotFound: 404, Conflict: 409, Refused: 409, StoreError: 503}


class _TurnedAway(Error):
    pass


class _Host(NamedTuple):
    """What differs between the viewer in an application and that of the command."""

    refusal: str = "You may not see this. Sign in again."
    how_to_allow: str = "Mount it with allow_changes=True."
    is_command: bool = False


def app(journal: JournalSource, *, authorize: Authorize, allow_changes: bool = False) -> Router:
    """The viewer, for the requests that `authorize` allows.

    With `allow_changes`, they may also answer, cancel and retry runs and decide on plans, as the
    journal's actor.
    """
    if not callable(authorize):
        raise UsageError("`authorize` is a function of the request that gives a bool.")
    return _app(journal, authorize, allow_changes, _Host())


def _app(journal: JournalSource, authorize: Authorize, allow_changes: bool, host: _Host) -> Router:
    files = {one.name: one for one in (resources.files(__package__) / "static").iterdir()}

    async def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if not await allows(authorize, request):
            return Response(host.refusal, 403, HEADERS, "text/plain")
        if name not in files:
            return Response("There is no such page.", 404, HEADERS, "text/plain")
        return Response(files[name].read_bytes(), 200, HEADERS, _TYPES[PurePath(name).suffix])

    async def call(request: Request) -> object:
        theirs = await allows(authorize, request) and await journal_for(journal, request)
        if not theirs:
            raise _TurnedAway(host.refusal)
        if theirs.core.all_tenants:
            raise UsageError("The viewer shows one tenant. Give it journal.scoped(tenant=...).")
        name, core = request.path_params["name"], theirs.core
        read_only = _why_read_only(allow_changes, core, host)
        identity = questions.key_of(core.tenant, core.actor)
        if name == "about":
            return {
                "tenant": core.tenant,
                "actor": core.actor,
                "identity": identity,
                "may_change": not read_only,
                "read_only": read_only,
                "exported_at": exported_at(core),
                "is_command": host.is_command,
            }
        # A login can change under an open page, which would go on naming the one before.
        if request.headers.get("x-eventstore-identity", identity) != identity:
            raise _TurnedAway("You are now signed in as someone else. Reload the page.")
        if request.method == "POST" and name in CHANGES:
            _require_change(request, read_only)
            return await CHANGES[name](theirs, await _body(request))
        if request.method == "POST" or name not in READS:
            raise NotFound("There is no such page.")
        return await READS[name](theirs, {k: v for k, v in request.query_params.items() if v})

    async def api(request: Request) -> Response:
        try:
            status, result = 200, await call(request)
        except (Error, click.BadParameter, msgspec.DecodeError) as error:
            kinds = (_STATUSES | {_TurnedAway: 403}).items()
            status = next((code for kind, code in kinds if isinstance(error, kind)), 400)
            result = {"error": str(error)}
        return Response(json.dumps(result, default=plain), status, HEADERS, "application/json")

    return Router(
        [
            Route("/", page),
            Route("/static/{name}", page),
            Route("/api/{name}", api, methods=["GET", "POST"]),
        ]
    )


def _why_read_only(allow_changes: bool, core: Core, host: _Host) -> str | None:
    if exported_at(core):
        return "This is a bundle, which can only be read."
    if not allow_changes:
        return f"The viewer is read-only. {host.how_to_allow}"
    if core.actor is None:
        return "A change must name who made it. Give the viewer journal.scoped(actor=...)."
    return None


def _require_change(request: Request, read_only: str | None) -> None:
    if read_only:
        raise _TurnedAway(read_only)
    # Against CSRF: another site can neither set our header nor forge Sec-Fetch-Site.
    site = request.headers.get("sec-fetch-site", "same-origin")
    if "x-eventstore-viewer" not in request.headers or site != "same-origin":
        raise _TurnedAway("Only the viewer's own page may make changes.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise UsageError(f"An answer here can have at most {LARGEST_BODY:,} bytes.")
    return bytes(body)


def local_app(journal: AnyJournal, token: str, allow_changes: bool) -> Router:
    """The token is not kept in a cookie, for a browser sends those to every port of a host."""

    def authorize(request: Request) -> bool:
        host = request.headers.get("host", "")
        return (
            secrets.compare_digest(request.path_params["token"].encode(), token.encode())
            and _is_loopback(host)
            and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        )

    refusal = "This address is not valid, or no longer. Open the one that `eventstore ui` printed."
    command = _Host(refusal, "Start it with `eventstore ui --allow-changes`.", is_command=True)
    return Router([Mount("/{token}", _app(journal, authorize, allow_changes, command))])


def _is_loopback(host: str) -> bool:
    """Any port will do, so that it can be reached through an SSH tunnel."""
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname in ("127.0.0.1", "localhost", "::1")
    return False
