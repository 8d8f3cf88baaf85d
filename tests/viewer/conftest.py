"""A page in headless Chromium, on a journal of its own."""

import re
from contextlib import ExitStack

import pytest

import eventstore as es

from ..marks import exhaustive_except
from ..protocols.serving import served
from . import settings


@pytest.fixture(scope="module")
def browser():
    """Playwright is imported late, for the server's tests also run where it is not installed."""
    from playwright.sync_api import expect

    from .browser import CHROMIUM, chromium

    expect.set_options(timeout=20_000)
    if not CHROMIUM:
        pytest.skip("missing: Chromium. Install it, so that it is on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture(params=exhaustive_except(["memory"], ["memory", "postgres", "bundle", "mounted"]))
def setting(request):
    return request.param


@pytest.fixture
def journal(request, setting):
    url = request.getfixturevalue("postgres_url") if setting == "postgres" else ":memory:"
    with es.connect(url) as journal:
        yield journal.scoped(tenant="acme") if setting == "mounted" else journal


@pytest.fixture
def site(setting, journal, tmp_path):
    """The viewer's address. Whoever decides in it is dana."""
    with ExitStack() as stack:
        if setting == "bundle":
            app, path = settings.bundled(journal, tmp_path, stack)
        else:
            app, path = (settings.mounted if setting == "mounted" else settings.command)(journal)
        yield stack.enter_context(served(app)) + path


@pytest.fixture
def device():
    """Options of the browser's context, for a test to override."""
    return {}


@pytest.fixture
def page(browser, site, device):
    """It fails its test on any error of a script, or anything that the policy blocks."""
    errors = []

    def log(message):
        # The page itself tells of a call that fails, and the icon is refused along with those.
        if not re.search("/api/|logo.svg", message.location["url"]):
            errors.append(message.text)

    with browser.new_context(base_url=site, **device) as context:
        context.add_cookies([{"name": settings.LOGIN_COOKIE, "value": "dana", "url": site}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", log)
        yield page
        assert errors == []
