"""The ways in which the viewer is served to the browser tests. Each gives an app and its path."""

import threading
from itertools import count

from starlette.applications import Starlette
from starlette.authentication import AuthCredentials, AuthenticationBackend, SimpleUser
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.routing import Mount

import eventstore as es
from eventstore.adapters import viewer
from eventstore.adapters.viewer.server import local_app
from eventstore.execution.executor import block
from eventstore.values import clock

LOGIN_COOKIE = "user"


def command(journal):
    return local_app(journal.scoped(actor="dana"), "token", True), "/token/"


class CookieLogin(AuthenticationBackend):
    async def authenticate(self, connection):
        name = connection.cookies.get(LOGIN_COOKIE)
        return (AuthCredentials(), SimpleUser(name)) if name else None


def mounted(journal):
    """In an application, below a path of its own and behind its login."""
    app = viewer.app(
        lambda request: journal.scoped(actor=request.user.display_name),
        authorize=lambda request: request.user.is_authenticated,
        allow_changes=True,
    )
    login = Middleware(AuthenticationMiddleware, backend=CookieLogin())
    return Starlette(routes=[Mount("/admin/agents", app)], middleware=[login]), "/admin/agents/"


def bundled(journal, folder, stack):
    """Every read is of a bundle, which is exported anew when the journal or the hour has changed.

    The page is not told so, and its changes go to the journal.
    """
    bundles, numbers, lock = {}, count(), threading.Lock()

    def journal_of(request):
        with lock:
            horizon = block(journal.core.store.horizon())
            mark = (horizon, f"{clock.utcnow():%F %H}")
            if request.method == "POST" or request.url.path == "/api/about" or not horizon.position:
                return journal.scoped(actor="dana")
            if mark not in bundles:
                with open(path := folder / f"{next(numbers)}.jsonl", "wb") as file:
                    journal.export(file)
                bundles[mark] = stack.enter_context(es.connect(path))
            return bundles[mark].scoped(actor="dana")

    return viewer.app(journal_of, authorize=lambda request: True, allow_changes=True), "/"
