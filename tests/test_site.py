"""The manual as a site: it builds, refuses broken links, searches, and needs no other host."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from starlette.staticfiles import StaticFiles

import eventstore as es
from eventstore.adapters.cli import commands
from eventstore.harness.testing import ScriptedModel

from .protocols.serving import served
from .test_docs import production, type_in
from .viewer.browser import CHROMIUM, chromium

pytestmark = pytest.mark.exhaustive

ROOT = Path(__file__).resolve().parents[1]


def build(folder):
    command = [sys.executable, "-m", "zensical", "build"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copy(ROOT / "zensical.toml", folder)
    (folder / "eventstore").symlink_to(ROOT / "eventstore")
    done = build(folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "site"


def test_the_reference_has_every_public_name_and_command(site):
    api = "".join(page.read_text() for page in site.glob("api-*/index.html"))
    assert [name for name in es.__all__ if f'id="eventstore.{name}"' not in api] == []
    helps = (site / "command/index.html").read_text()
    assert [name for name in commands.MODULES if f"Usage: eventstore {name} " not in helps] == []


def test_no_page_has_a_diagram_that_the_site_would_show_as_its_source():
    assert [
        one.name for one in (ROOT / "docs").glob("*.md") if "```mermaid" in one.read_text()
    ] == []


@pytest.mark.parametrize(
    ("target", "builds"), [("other.md#other", True), ("gone.md", False), ("other.md#gone", False)]
)
def test_a_broken_link_or_anchor_fails_the_build(target, builds, tmp_path):
    shutil.copy(ROOT / "zensical.toml", tmp_path)
    (docs := tmp_path / "docs").mkdir()
    for page in (ROOT / "docs").glob("*.md"):
        (docs / page.name).write_text("# Empty")
    (docs / "other.md").write_text("# Other")
    (docs / "index.md").write_text(f"[A link]({target})")
    assert (build(tmp_path).returncode == 0) == builds


def test_it_searches_and_loads_nothing_from_elsewhere(site):
    if not CHROMIUM:
        pytest.skip("missing: Chromium. Install it, so that it is on PATH.")
    elsewhere = []
    with served(StaticFiles(directory=site, html=True)) as url, chromium() as browser:
        page = browser.new_page()

        def refuse(route):
            elsewhere.append(route.request.url)
            route.abort()

        page.context.route(lambda address: not address.startswith(url), refuse)
        for file in sorted(site.rglob("index.html")):
            page.goto(f"{url}/{file.relative_to(site)}")
        page.get_by_role("button", name="Search").click()
        page.keyboard.type("approval_timeout")
        page.locator("a[href*='ToolPolicy.approval_timeout']").first.wait_for()
    assert elsewhere == []


def test_the_nightly_job_does_not_vouch_for_a_forged_erasure(tmp_path):
    with es.connect(path := tmp_path / "shop.db") as journal:
        es.Agent("shop", model=ScriptedModel(["Paid."])).run_sync(journal, "Pay.", run_id="r1")
        (tmp_path / "yesterday.json").write_text(journal.attest().to_json())
    with es.connect(path, key="a forger's key " * 3) as forger:
        forger.erase(run_id="r1")
    with pytest.raises(AssertionError, match="No trusted key has signed this erasure"):
        type_in(production("Nightly"), tmp_path, EVENTSTORE_URL=str(path))
    assert not (tmp_path / "today.json").exists()
