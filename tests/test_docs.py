"""The manual's code and commands run as they are written, and it shows what is public."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import eventstore as es

from . import postgres
from .marks import exhaustive_except

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```python( no-run)?\n(.*?)^```", re.MULTILINE | re.DOTALL)

# A process of its own, for pages define events whose tags are known to the whole process.
RUNNER = """
import ast, asyncio, sys
code = compile(open(sys.argv[1]).read(), sys.argv[2], "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
if awaitable := eval(code, globals()):
    asyncio.run(awaitable)
"""


def runnable(page):
    """The page's code, each line where it is on the page."""
    text, lines = page.read_text(), []
    for block in BLOCK.finditer(text):
        compile(block[2], page.name, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if not block[1]:
            lines += [""] * (text.count("\n", 0, block.start(2)) - len(lines))
            lines += block[2].splitlines()
    return "\n".join(lines)


@pytest.mark.parametrize(
    "page",
    exhaustive_except([ROOT / "README.md"], list(filter(runnable, PAGES))),
    ids=lambda page: page.name,
)
def test_the_code_runs(page, tmp_path):
    (tmp_path / "page.txt").write_text(runnable(page))
    (folder := tmp_path / "empty").mkdir()
    command = [sys.executable, "-c", RUNNER, tmp_path / "page.txt", page]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def fenced(name):
    """A page's blocks, each as its language, its title and its text."""
    pattern = r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```'
    return re.findall(pattern, (ROOT / "docs" / name).read_text(), re.MULTILINE | re.DOTALL)


def type_in(blocks, folder, **variables):
    """Save the files and type the commands into one shell, and check each `text` that follows.

    A command must succeed, unless its comment says how it exits. In a text, … stands for anything.
    """
    script, shown = [], []
    for language, title, text in blocks:
        if language == "python":
            script.append(f"printf %s {shlex.quote(text)} > {title}")
        elif language == "sh":
            script.append("echo NEXT BLOCK")
            shown.append([])
            for line in text.splitlines():
                code = line.partition("# exits with ")[2] or 0
                script += [line, f"[ $? = {code} ] || exit 1"]
        else:
            shown[-1] += text.splitlines()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=folder,
        env={**os.environ, "PATH": path, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    for lines, printed in zip(shown, done.stdout.split("NEXT BLOCK\n")[1:], strict=True):
        for line in lines:
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("…"))
            assert re.search(f"^ *{pattern}$", printed, re.MULTILINE), f"{line}\n{printed}"


@pytest.mark.parametrize("installing", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
@pytest.mark.exhaustive
def test_the_tutorial_works_as_it_is_typed(installing, tmp_path, monkeypatch):
    monkeypatch.delenv("EVENTSTORE_KEY", raising=False)
    blocks = fenced("tutorial.md")
    if installing:
        unwanted = shutil.ignore_patterns(".*", "__pycache__", "site", "tests")
        shutil.copytree(ROOT, tmp_path / "agent-eventstore", symlinks=True, ignore=unwanted)
    type_in(blocks if installing else blocks[1:], tmp_path)


def production(title):
    return [block for block in fenced("production.md") if block[1] == title]


def fill(journal):
    """Queue a task that has a secret, and give an attestation and a cursor that cover it."""
    journal.tasks.spawn("sync", {"password": "hunter2"}, id="t1")
    return journal.attest(), journal.feed().cursor


def check_restored(location, original, attestation, cursor):
    original.tasks.spawn("sync", id="later")
    with es.connect(location) as restored:
        assert restored.verify(attestation).ok
        assert not restored.verify(original.attest()).ok
        with pytest.raises(es.InvalidCursor):
            restored.feed(after=original.feed().cursor)
        assert restored.tasks.claim("w1").task.input == {"password": "hunter2"}
        assert [one.type for one in restored.feed(after=cursor).records] == ["task.claimed"]


def test_the_backup_of_sqlite_restores(tmp_path, monkeypatch):
    if not shutil.which("sqlite3"):
        pytest.skip("missing: the sqlite3 program.")
    monkeypatch.delenv("EVENTSTORE_KEY", raising=False)
    with es.connect(tmp_path / "shop.db") as journal:
        marks = fill(journal)
        type_in(production("SQLite"), tmp_path)
        shutil.copy(tmp_path / "shop.db.key", tmp_path / "backup.db.key")
        check_restored(tmp_path / "backup.db", journal, *marks)


def test_the_backup_of_postgres_restores(postgres_server, postgres_url, tmp_path):
    with es.connect(postgres_url) as journal, postgres.database(postgres_server) as empty:
        marks = fill(journal)
        type_in(production("Postgres"), tmp_path, EVENTSTORE_URL=postgres_url, RESTORED_URL=empty)
        check_restored(empty, journal, *marks)


@pytest.mark.exhaustive
def test_the_nightly_job_runs(url, tmp_path):
    with es.connect(url) as journal:
        (tmp_path / "yesterday.json").write_text(fill(journal)[0].to_json())
    type_in(production("Nightly"), tmp_path, EVENTSTORE_URL=url)
    assert es.Attestation.from_json((tmp_path / "today.json").read_text()).after


@pytest.mark.exhaustive
def test_the_example_driver_passes_its_suite():
    type_in([one for one in fenced("backends.md") if "examples.driver" in one[2]], ROOT)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_paths_and_names_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert [link for link in links if link.startswith("..")] == [], "The site has only docs/."
    paths = re.findall(r"`((?:adapters|eventstore|examples|harness|tests)/[\w/]+\.pyi?)`", text)
    assert [path for path in paths if not (ROOT / path).exists()] == []
    assert set(re.findall(r"(?<![\w.])es\.(\w+)", text)) <= set(es.__all__)


def test_the_index_and_the_menu_list_every_page():
    index = (ROOT / "docs/index.md").read_text()
    menu = str(tomllib.loads((ROOT / "zensical.toml").read_text())["project"]["nav"])
    names = {page.name for page in PAGES[1:]} - {"index.md"}
    assert [name for name in names if f"({name})" not in index or f"'{name}'" not in menu] == []


def test_every_public_name_is_in_the_reference():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in es.__all__ if f"::: eventstore.{name}\n" not in manual] == []


def test_the_event_reference_is_current():
    code = "import generate; assert generate.page() == generate.PAGE.read_text()"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "docs")
    assert done.returncode == 0, "Run docs/generate.py."
