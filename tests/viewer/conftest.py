"""A page in headless Chromium, on a journal of its own."""

import pytest
from playwright.sync_api import expect

import eventstore as es
from eventstore.adapters.viewer.server import local_app

from ..protocols.serving import served
from .browser import CHROMIUM, chromium

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("missing: Chromium. Install it, so that it is on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def journal():
    return es.connect(":memory:")


@pytest.fixture
def page(browser, journal):
    """It fails its test on any error of a script, or anything that the policy blocks."""
    errors = []

    def log(message):
        if "/api/" not in message.location["url"]:  # The page itself tells of a call that fails.
            errors.append(message.text)

    with (
        served(local_app(journal.scoped(actor="dana"), "token", True)) as url,
        browser.new_context(base_url=f"{url}/token/") as context,
    ):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", log)
        yield page
        assert errors == []
