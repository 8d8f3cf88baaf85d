"""A folder for each run.

base/<run>-<digest>/made-by-eventstore     says that it is ours, out of the tools' reach
base/<run>-<digest>/work/                  the workspace's root
base/<run>-<digest>/work/.task/            the task root
"""

import os
import re
import shutil
import tempfile
from hashlib import sha256
from pathlib import Path

from eventstore.errors import Refused
from eventstore.harness.running.workspaces import Workspace
from eventstore.runs.state import Run
from eventstore.values.codec import dumps

_MARK = "made-by-eventstore"
_TASK = ".task"


class DirectoryWorkspaces:
    """An empty folder for each run. If it holds work at the end, only `discard` removes it.

    It is prepared when the run starts or resumes, and stays while the run is paused. Clean-up
    removes only folders that the provider made, and never follows a link.

    The event `run.workspace` has a `change` of `prepared`, `cleaned`, `kept` or `failed`, with the
    root and the reason. A failure to prepare fails the run.

    A sub-agent that runs as a tool shares its parent's workspace, unless it has a provider of its
    own. A fork and a detached sub-agent do not. Workers on several hosts need `base` on a shared
    disk.

    If a run is cancelled while it is paused, or its process dies before the clean-up, a worker that
    serves its agent cleans up, as does `resume`. A run that was running when it ended is first left
    to its owner for five minutes, unless you pass `takeover=True`. The receipt of an erasure
    names each workspace that is left.
    """

    sandbox: str | None = None

    def __init__(self, base: str | os.PathLike[str], *, discard: bool = False) -> None:
        self.base = Path(base).expanduser().resolve()
        self._discard = discard

    def root_of(self, run: Run) -> Path:
        """The digest parts ids that look alike, tenants, and databases that have the same id."""
        readable = re.sub(r"[^a-z0-9]+", "-", run.id.lower())[:32].strip("-") or "run"
        digest = sha256(dumps((run.tenant, run.id, run.started_at))).hexdigest()[:24]
        return self.base / f"{readable}-{digest}" / "work"

    def prepare(self, run: Run) -> Workspace:
        """Make the run's folder, or find the one that an earlier owner made."""
        root = self.root_of(run)
        if not os.path.lexists(root.parent):
            self._claim(root.parent)
        _require_own(root)
        self._fill(root)
        (root / _TASK).mkdir(exist_ok=True)
        return Workspace(root, root / _TASK)

    def cleanup(self, run: Run, workspace: Workspace) -> str | None:
        """The result is why the workspace was kept, if it was."""
        root = self.root_of(run)
        if not self._discard and root.exists():
            _require_own(root)
            if reason := self._why_keep(root):
                return reason
        self.remove(run)
        return None

    def remove(self, run: Run) -> None:
        """Remove a run's workspace, whatever it holds. Links in it go, and not their targets."""
        root = self.root_of(run)
        if os.path.lexists(root.parent):
            _require_own(root)
            self._empty(root)
            shutil.rmtree(root.parent)  # The mark goes last, so a failure can be tried again.

    def _fill(self, root: Path) -> None:
        root.mkdir(exist_ok=True)

    def _why_keep(self, root: Path) -> str | None:
        holds = any(one.is_symlink() or not one.is_dir() for one in root.rglob("*"))
        return "It holds files." if holds else None

    def _empty(self, root: Path) -> None:
        if root.exists():
            shutil.rmtree(root)

    def _claim(self, folder: Path) -> None:
        """The folder appears with its mark or not at all, and only its user can enter it."""
        self.base.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".new-", dir=self.base))
        (draft / _MARK).touch()
        try:
            draft.rename(folder)
        except OSError:
            shutil.rmtree(draft)
            if not folder.exists():  # Else another process was first.
                raise


def _require_own(root: Path) -> None:
    links = [one for one in (root.parent, root, root / _TASK) if one.is_symlink()]
    if links or not (root.parent / _MARK).is_file():
        raise Refused(
            f"{links[0] if links else root.parent} is not a folder that was made for this run, "
            "so it is left as it is. Move it away."
        )
