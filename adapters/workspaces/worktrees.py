"""A git worktree for each run, on a branch of its own."""

import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eventstore.errors import Error, UsageError

from .directories import DirectoryWorkspaces

# A git hook sets these, and they would turn our commands on another repository.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_READY = "git-dir"
"""A file beside the root, written once the checkout is whole. It names git's folder for it."""


class GitFailed(Error):
    """A git command did not succeed."""


class GitWorkspaces(DirectoryWorkspaces):
    """A checkout of `ref` for each run. Commits outlive it, on the run's branch.

    It is a worktree on the new branch `eventstore/<its folder>`. It is kept at the end if it has
    changed or untracked files, or commits on no branch, but not for files that git ignores. A
    branch stays if it has commits that the repository's `HEAD` lacks. It needs git 2.36 or later,
    and does not run on Windows.
    """

    def __init__(
        self,
        repository: str | os.PathLike[str],
        base: str | os.PathLike[str],
        *,
        ref: str = "HEAD",
        discard: bool = False,
    ) -> None:
        super().__init__(base, discard=discard)
        self.repository = Path(repository).expanduser().resolve()
        self._ref = ref

    def _fill(self, root: Path) -> None:
        ready, branch = root.with_name(_READY), _branch(root)
        with self._alone():
            if ready.exists() and root.exists():
                return
            self._forget(root)  # What a crash left half made.
            if not self._git("branch", "--list", branch):
                start = self._git("rev-parse", "--verify", "--end-of-options", self._commit)
                self._git("branch", branch, start)
            self._git("worktree", "add", "--quiet", str(root), branch)
            draft = ready.with_suffix(".new")
            draft.write_bytes(os.fsencode(_git(root, "rev-parse", "--absolute-git-dir")))
            draft.replace(ready)

    def _why_keep(self, root: Path) -> str | None:
        # Tools can rewrite the `.git` file in the root, so git is not left to follow it.
        git_dir = os.fsdecode(root.with_name(_READY).read_bytes())
        here = f"--git-dir={git_dir}", f"--work-tree={root}"
        if _git(root, *here, "status", "--porcelain", "--untracked-files=normal"):
            return "It has uncommitted changes."
        if not _git(root, *here, "for-each-ref", "--count=1", "--contains=HEAD", "refs/heads"):
            return "It has commits that are on no branch."
        return None

    def _empty(self, root: Path) -> None:
        with self._alone():
            self._forget(root)
            with suppress(GitFailed):  # Git refuses unless the branch has nothing of its own.
                self._git("branch", "--delete", _branch(root))

    def _forget(self, root: Path) -> None:
        """Not with `worktree prune`, which would also forget others' that are on absent disks."""
        root.with_name(_READY).unlink(missing_ok=True)
        super()._empty(root)
        if f"worktree {root}" in self._git("worktree", "list", "--porcelain", "-z").split("\0"):
            self._git("worktree", "remove", "--force", "--force", str(root))

    @property
    def _commit(self) -> str:
        return f"{self._ref}^{{commit}}"

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Git trips over a worktree that another process has half made."""
        descriptor = os.open(self.base, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def _git(self, *arguments: str) -> str:
        return _git(self.repository, *arguments)


def _branch(root: Path) -> str:
    return f"eventstore/{root.parent.name}"


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            env={name: value for name, value in os.environ.items() if name not in _PLACES},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError:
        raise UsageError("Git workspaces need git. Install it, and put it on the PATH.") from None
    if done.returncode:
        raise GitFailed(
            f"`git {' '.join(arguments)}` failed in {folder}: {os.fsdecode(done.stderr).strip()} "
            "Check that it is a repository, and that it has the ref."
        )
    return os.fsdecode(done.stdout).removesuffix("\n")
