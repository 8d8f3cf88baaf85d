"""A run's workspace: a folder that is prepared before the run works, and cleaned up after it."""

from pathlib import Path
from typing import Protocol

import anyio.to_thread
import msgspec

from eventstore.runs import events as e
from eventstore.runs.state import Run

from ..failures import describe
from ..recording.recorder import Recorder


class Workspace(msgspec.Struct, frozen=True):
    """The folder in which a run's tools may work, as `ctx.workspace`."""

    root: Path
    task_root: Path
    """This run's own folder, inside the root."""
    sandbox: dict[str, str] = {}
    """Describes the confinement that the provider set up. Its `kind` is what tools ask for."""


class Workspaces(Protocol):
    """Gives each run a workspace. Both methods are called in a worker thread."""

    @property
    def sandbox(self) -> str | None:
        """The kind of sandbox that its workspaces have, if any.

        A tool with `sandbox="container"` is hidden unless this is of that kind.
        """

    def prepare(self, run: Run) -> Workspace:
        """Called each time the run is taken up, so it must find what it made before."""

    def cleanup(self, run: Run, workspace: Workspace) -> str | None:
        """Called once the run has ended. If it keeps the workspace, it says why."""


async def prepare(recorder: Recorder, provider: Workspaces, run: Run) -> Workspace:
    try:
        workspace = await anyio.to_thread.run_sync(provider.prepare, run)
    except Exception as error:
        recorder.add(e.WorkspaceChanged("failed", reason=describe(error)))
        raise
    recorder.add(e.WorkspaceChanged("prepared", str(workspace.root)))
    return workspace


async def clean_up(
    provider: Workspaces | None, run: Run, workspace: Workspace | None
) -> e.WorkspaceChanged:
    """With no `workspace`, an earlier owner prepared it, and the provider finds it again."""
    if provider is None:
        return e.WorkspaceChanged("kept", reason=f"{run.agent!r} no longer has `workspaces`.")
    root = ""
    try:
        workspace = workspace or await anyio.to_thread.run_sync(provider.prepare, run)
        root = str(workspace.root)
        kept = await anyio.to_thread.run_sync(provider.cleanup, run, workspace)
    except Exception as error:
        return e.WorkspaceChanged("failed", root, describe(error))
    return e.WorkspaceChanged("kept" if kept else "cleaned", root, kept or "")
