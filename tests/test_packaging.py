"""What users install: the wheel, a git URL, and the names on the face."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

import eventstore as es

pytestmark = pytest.mark.exhaustive

PROJECT = Path(__file__).resolve().parents[1]
FOLDERS = ["adapters", "conformance", "harness", "migrations"]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    if not (shutil.which("uv") and shutil.which("git") and (PROJECT / ".git").exists()):
        pytest.skip("missing: uv, git and a git checkout")
    copy = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT)
    for name in filter(None, listed.split("\0")):
        if os.path.lexists(PROJECT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, copy / name, follow_symlinks=False)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", copy]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *step)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built from the source distribution, so that one is checked too."""
    built = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--python", sys.executable, "--out-dir", built, source)
    [wheel] = built.glob("*.whl")
    return wheel


def test_the_wheel_holds_every_source_file_under_one_name(source, wheel):
    tracked = run("git", "ls-files", "eventstore", *FOLDERS, cwd=source).splitlines()
    expected = {f"eventstore/{name.removeprefix('eventstore/')}" for name in tracked}
    expected -= {f"eventstore/{link}" for link in FOLDERS}
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == expected
    assert "eventstore/py.typed" in held


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.exhaustive)])
def test_the_demo_runs_beside_an_applications_own_folders(origin, source, request, tmp_path):
    package = request.getfixturevalue("wheel") if origin == "wheel" else f"git+{source.as_uri()}"
    venv, app = tmp_path / "venv", tmp_path / "app"
    run("uv", "venv", "--python", sys.executable, venv)
    run("uv", "pip", "install", "--python", venv, "--no-deps", package)
    # The dependencies are borrowed. The hook that finds this checkout does not come with them.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in FOLDERS:
        (app / name).mkdir(parents=True)
        (app / name / "__init__.py").write_text("raise SystemExit('Ours are not yours.')")
    there = {"cwd": app, "env": os.environ | {"PYTHONPATH": str(app)}}

    found = run(venv / "bin/python", "-c", "import eventstore; print(eventstore.__file__)", **there)
    assert found.startswith(str(packages))
    shown = run(venv / "bin/eventstore", "demo", "--db", "shop.db", **there)
    assert "replays as recorded" in shown and "diverges" in shown


def test_every_public_name_resolves():
    assert {"Agent", "connect", "tool"} < {*es.__all__}
    assert [name for name in es.__all__ if not hasattr(es, name)] == []


@pytest.mark.parametrize(
    "code", ["import eventstore", "from eventstore.adapters.cli import main; main(['--help'])"]
)
def test_starting_loads_no_database_or_http_library(code):
    loaded = run(sys.executable, "-c", f"{code}; import sys; print(*sys.modules)").splitlines()[-1]
    assert "eventstore" in loaded.split()
    assert not {"sqlalchemy", "alembic", "httpx"} & {*loaded.split()}
