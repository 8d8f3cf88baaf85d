"""Every code block of the manual runs, and the manual shows what is public."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import eventstore as es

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
    "page", [page for page in PAGES if runnable(page)], ids=lambda page: page.name
)
def test_the_code_runs(page, tmp_path):
    (tmp_path / "page.txt").write_text(runnable(page))
    (folder := tmp_path / "empty").mkdir()
    command = [sys.executable, "-c", RUNNER, tmp_path / "page.txt", page]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_names_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"(?<![\w.])es\.(\w+)", text)) <= set(es.__all__)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in es.__all__ if not re.search(rf"(es\.|`){name}\b", manual)] == []


def test_the_event_reference_is_current():
    code = "import generate; assert generate.page() == generate.PAGE.read_text()"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "docs")
    assert done.returncode == 0, "Run docs/generate.py."
