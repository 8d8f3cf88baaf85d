"""Folders and worktrees for runs, and the guard on paths."""

import dataclasses
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

import eventstore as es
from eventstore.adapters.workspaces.directories import DirectoryWorkspaces
from eventstore.adapters.workspaces.worktrees import GitWorkspaces
from eventstore.harness.running.session import Session
from eventstore.harness.testing import call
from eventstore.runs import fold

from .helpers import assert_sound, counted, echo, events, failures, scripted

RUN = es.Run(id="r1")


def git(folder, *arguments):
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", "-C", folder]
    return subprocess.check_output([*command, *arguments], text=True, stderr=subprocess.STDOUT)


@pytest.fixture
def repository(tmp_path):
    if not shutil.which("git"):
        pytest.skip("missing: git")
    folder = tmp_path / "my repo"
    folder.mkdir()
    (folder / "a.txt").write_text("a")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "First"]):
        git(folder, *step)
    return folder


@pytest.fixture(params=["directory", "git"])
def make(request, tmp_path):
    if request.param == "directory":
        return lambda **options: DirectoryWorkspaces(tmp_path / "base", **options)
    repository = request.getfixturevalue("repository")
    return lambda **options: GitWorkspaces(repository, tmp_path / "base", **options)


def test_any_id_and_tenant_gets_a_folder_of_its_own(make, tmp_path):
    ids = ["..", "../x", "/x", "a/b", "a-b", "A-B", "-f", "x.lock", "é" * 200]
    runs = [*(es.Run(id=id) for id in ids), es.Run(id="..", tenant="../acme")]
    spaces = [make().prepare(run) for run in runs]
    assert len({one.root for one in spaces}) == len(runs)
    assert {one.root.parent.parent for one in spaces} == {tmp_path / "base"}
    assert [make().cleanup(*pair) for pair in zip(runs, spaces, strict=True)] == [None] * len(runs)
    assert list((tmp_path / "base").iterdir()) == []


@pytest.mark.parametrize("where", ["root", "task_root"])
def test_work_is_found_again_and_kept_and_links_are_not_followed(make, tmp_path, where):
    (outside := tmp_path / "outside").mkdir()
    (outside / "precious").touch()
    space = make().prepare(RUN)
    (getattr(space, where) / "link").symlink_to(outside)
    assert make().prepare(RUN) == space
    assert make().cleanup(RUN, space)
    assert (getattr(space, where) / "link").exists()
    assert make(discard=True).cleanup(RUN, space) is None
    assert (space.root.parent.exists(), (outside / "precious").exists()) == (False, True)
    assert make().cleanup(RUN, space) is None


def test_what_it_did_not_make_is_left_alone(make, tmp_path):
    provider = make(discard=True)
    provider.root_of(RUN).mkdir(parents=True)
    swapped = es.Run(id="r2")
    root = provider.prepare(swapped).root
    shutil.rmtree(root)
    root.symlink_to(tmp_path)
    for run in (RUN, swapped):
        for act in (provider.prepare, provider.remove):
            with pytest.raises(es.Refused, match="Move it away"):
                act(run)
        assert provider.root_of(run).exists()


def test_processes_prepare_at_once(repository, tmp_path):
    code = (
        "import sys, eventstore as es; from eventstore import GitWorkspaces\n"
        "for n in 'abc': (GitWorkspaces(*sys.argv[1:3]).prepare(es.Run(id=n)).root"
        " / sys.argv[3]).touch()"
    )
    base = tmp_path / "base"
    started = [subprocess.Popen([sys.executable, "-c", code, repository, base, n]) for n in "123"]
    assert [one.wait() for one in started] == [0, 0, 0]
    assert (len(list(base.iterdir())), len(list(base.glob("*/work/[123]")))) == (3, 9)


def test_commits_outlive_a_worktree_and_nothing_else_does(repository, tmp_path):
    provider = GitWorkspaces(repository, tmp_path / "base")
    provider.cleanup(RUN, provider.prepare(RUN))
    assert git(repository, "branch", "--list", "eventstore/*") == ""
    space = provider.prepare(RUN)
    (space.root / "a.txt").write_text("b")
    git(space.root, "commit", "--no-gpg-sign", "-am", "Second")
    assert provider.cleanup(RUN, space) is None
    assert len(git(repository, "worktree", "list").splitlines()) == 1
    assert (provider.prepare(RUN).root / "a.txt").read_text() == "b"
    git(space.root, "checkout", "--detach")
    git(space.root, "commit", "--no-gpg-sign", "--allow-empty", "-m", "Third")
    (space.root / ".git").write_text("gitdir: nowhere")
    assert "on no branch" in provider.cleanup(RUN, space)
    provider.remove(RUN)
    assert (repository / "a.txt").read_text() == "a"


def test_a_half_made_worktree_is_made_again(repository, tmp_path):
    provider = GitWorkspaces(repository, tmp_path / "base")
    root = provider.prepare(RUN).root
    (root / "a.txt").unlink()
    root.with_name("git-dir").unlink()
    assert (provider.prepare(RUN).root / "a.txt").exists()


def test_kept_work_and_a_violation_inside_a_tool_are_events(memory, make):
    @es.tool(writes_files=True)
    def touch(name: str, ctx: es.ToolContext):
        ctx.path(name).touch()
        return [ctx.path(name)]

    script = [[call("touch", name="b"), call("touch", name="../b")], echo]
    agent = scripted(script, [touch], workspaces=make())
    run = agent.run_sync(memory, "?")
    assert [one.change for one in events(memory, run.id, "run.workspace")] == ["prepared", "kept"]
    assert failures(memory, run.id) == ["outside_workspace"]
    assert_sound(agent, memory, run.id)


@pytest.mark.parametrize("by_age", [False, True])
@pytest.mark.parametrize("discard", [False, True])
def test_a_receipt_names_the_workspace_that_erasure_leaves(memory, tmp_path, discard, by_age):
    @es.tool(writes_files=True)
    def touch(ctx: es.ToolContext):
        ctx.path("address.txt").touch()

    provider = DirectoryWorkspaces(tmp_path, discard=discard)
    run = scripted([call("touch"), "Done."], [touch], workspaces=provider).run_sync(memory, "?")
    tomorrow = run.ended_at + timedelta(1)
    receipt = memory.all_tenants().erase(before=tomorrow) if by_age else memory.erase(run_id=run.id)
    assert [str(provider.root_of(run)) in one for one in receipt.left] == [True] * (not discard)


def test_a_failed_set_up_is_an_event(memory, repository, tmp_path):
    provider = GitWorkspaces(repository, tmp_path / "base", ref="--missing")
    run = scripted(["hi"], workspaces=provider).run_sync(memory, "?")
    [event] = events(memory, run.id, "run.workspace")
    assert (run.status, event.change, "has the ref" in event.reason) == ("failed", "failed", True)


@es.tool(read_only=True)
def where(ctx: es.ToolContext):
    return str(ctx.workspace.root)


def test_a_sub_agent_shares_the_workspace_unless_it_has_a_provider(memory, tmp_path):
    def roots(**options):
        child = scripted([call("where"), echo], [where], name="child", **options)
        script = [[call("where"), call("child", input="?")], echo]
        provider = DirectoryWorkspaces(tmp_path)
        parent = scripted(script, [where, child.as_tool("Helps.")], workspaces=provider)
        return {Path(one).parents[1] for one in parent.run_sync(memory, "?").output.split(" | ")}

    assert roots() == {tmp_path}
    own = DirectoryWorkspaces(tmp_path / "own")
    assert roots(workspaces=own) == {tmp_path, tmp_path / "own"}


def test_paths_of_every_shape_are_guarded(memory, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    got = []

    @es.tool(writes_files=True)
    def link(ctx: es.ToolContext):
        (ctx.workspace.root / "out").symlink_to(tmp_path)
        (ctx.workspace.root / "dangling").symlink_to(tmp_path / "new")
        (ctx.workspace.root / "loop").symlink_to("loop")

    @es.tool(read_only=True)
    def read(one: Path = Path("notes"), many: list[Path] | None = None):
        got.append((one, many))

    bad = ["..", "~", "~/x", "out/x", "dangling", "loop/../out/x", "../made-by-eventstore"]
    calls = [call("read", one=path) for path in bad] + [call("read", many=["a", "../b"])]
    script = [call("link"), [*calls, call("read", many=["~draft.txt", "x/../a"])], echo]
    provider = DirectoryWorkspaces(tmp_path / "base")
    agent = scripted(script, [link, read], workspaces=provider)
    run = agent.run_sync(memory, "?")
    root = provider.root_of(run)
    assert got == [(root / "notes", [root / "~draft.txt", root / "a"])]
    assert failures(memory, run.id) == ["outside_workspace"] * len(calls)
    assert_sound(agent, memory, run.id)
    assert "workspaces=" in scripted([call("read"), echo], [read]).run_sync(memory, "?").output


@dataclasses.dataclass
class Edit:
    path: Path


@pytest.mark.parametrize("kind", [Edit, dict[str, Path]])
def test_a_path_that_would_go_unchecked_is_refused(kind):
    def edit(change: kind): ...

    with pytest.raises(es.UsageError, match="unchecked"):
        es.tool(edit, writes_files=True)


def changes(journal, run_id):
    return [one.change for one in events(journal, run_id, "run.workspace")]


def asking(name="shop", **options):
    refund, _ = counted(destructive=True)
    return scripted([call("refund", order=1), echo], [refund], name=name, **options)


@pytest.mark.parametrize("by_worker", [True, False])
def test_the_workspace_of_a_run_that_is_cancelled_while_paused_goes(journal, tmp_path, by_worker):
    agent = asking(workspaces=(provider := DirectoryWorkspaces(tmp_path / "base")))
    run = agent.run_sync(journal, "?")
    journal.runs.cancel(run.id)
    assert provider.root_of(run).exists()
    for _ in range(2):
        if by_worker:
            es.Worker(journal, [agent]).serve_sync(until_idle=True)
        else:
            assert agent.resume_sync(journal, run.id).status == "cancelled"
    assert changes(journal, run.id) == ["prepared", "cleaned"]
    assert list(provider.base.iterdir()) == []
    assert (journal.rebuild().changed, journal.verify().ok) == (0, True)


def test_a_worker_cleans_up_after_a_paused_sub_agent_and_keeps_its_work(memory, tmp_path):
    child = asking("child", workspaces=(provider := DirectoryWorkspaces(tmp_path)))
    parent = scripted([call("child", input="?"), echo], [child.as_tool("Helps.")])
    run = parent.run_sync(memory, "?")
    [below] = memory.runs.descendants(run.id)
    (provider.root_of(below) / "draft").touch()
    memory.runs.cancel(run.id)
    es.Worker(memory, [parent]).serve_sync(until_idle=True)
    assert changes(memory, below.id) == ["prepared", "kept"]
    assert (provider.root_of(below) / "draft").exists()


@pytest.mark.parametrize("by_worker", [True, False])
def test_a_workspace_goes_though_its_owner_died_at_the_end(
    journal, tmp_path, monkeypatch, by_worker
):
    async def die(session): ...

    agent = scripted(["hi"], workspaces=(provider := DirectoryWorkspaces(tmp_path / "base")))
    with monkeypatch.context() as patch:
        patch.setattr(Session, "_tidy_up", die)
        recent = agent.run_sync(journal, "?")
        patch.setattr(fold, "TIDYING", timedelta(seconds=-1))
        old = agent.run_sync(journal, "?")
    if by_worker:
        es.Worker(journal, [agent]).serve_sync(until_idle=True)
    else:
        assert [agent.resume_sync(journal, one.id).output for one in (recent, old)] == ["hi"] * 2
    assert [provider.root_of(one).exists() for one in (recent, old)] == [True, False]
    assert agent.resume_sync(journal, recent.id, takeover=True).output == "hi"
    assert changes(journal, recent.id) == changes(journal, old.id) == ["prepared", "cleaned"]


def test_a_worker_is_not_held_up_by_a_workspace_that_it_cannot_clean(memory, tmp_path):
    agent = asking(workspaces=DirectoryWorkspaces(tmp_path))
    kept, erased = (agent.run_sync(memory, "?", subject=one) for one in "ab")
    for run in (kept, erased):
        memory.runs.cancel(run.id)
    memory.erase(subject="b")
    es.Worker(memory, [asking()]).serve_sync(until_idle=True)
    assert changes(memory, kept.id) == ["prepared", "kept"]
    assert agent.resume_sync(memory, erased.id).status == "cancelled"
    assert memory.rebuild().changed == 0
