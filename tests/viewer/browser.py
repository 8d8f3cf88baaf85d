"""Headless Chromium, which reaches for nothing but the page that it is given."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = "background-networking component-update gpu quic sync"
# The address bar's menus are web pages, which would double the cost of each test's window. Naming
# any feature replaces Playwright's own list, from which the others come.
UNWANTED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,AimEnabled,"
    "DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch"
)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *[f"--disable-{what}" for what in QUIET.split()]]
        flags.append(f"--disable-features={UNWANTED_FEATURES}")
        with playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as browser:
            yield browser


def next_poll(page):
    """Spares a test the seconds until the page looks again. It needs `page.clock.install()`."""
    page.clock.fast_forward(25_000)
