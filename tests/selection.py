"""Which tests a run includes, and in how many processes.

A plain run leaves out the tests marked `exhaustive`, and says how many. `--all` includes them, and
so does naming their file.
"""

import os

import pytest

LEFT_OUT = pytest.StashKey[int]()


def pytest_addoption(parser):
    parser.addoption(
        "--all",
        action="store_true",
        help="run the exhaustive tests too, and fail where a test skips for a missing service",
    )


def named_files(config):
    paths = (config.invocation_params.dir / arg.partition("::")[0] for arg in config.args)
    return {path.resolve() for path in paths if path.suffix == ".py"}


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """For one file, workers take longer to start than they save.

    A plain run has one more than there are cores, for many tests wait for another process.
    """
    if len(config.args) == 1 and named_files(config):
        return 0
    return None if config.getoption("--all") else (os.cpu_count() or 1) + 1


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--all"):
        return
    named, kept, left_out = named_files(config), [], []
    for item in items:
        is_left_out = item.get_closest_marker("exhaustive") and item.path not in named
        (left_out if is_left_out else kept).append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=left_out)
    config.stash[LEFT_OUT] = len(left_out)
    if hasattr(config, "workeroutput"):  # xdist does not pass on what its workers deselect.
        config.workeroutput["left_out"] = len(left_out)


def pytest_testnodedown(node, error):
    if not error:
        node.config.stash[LEFT_OUT] = node.workeroutput.get("left_out", 0)


def pytest_terminal_summary(terminalreporter, config):
    if count := config.stash.get(LEFT_OUT, 0):
        terminalreporter.write_line(f"{count} exhaustive tests were left out. --all runs them.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if item.config.getoption("--all") and report.skipped and "missing: " in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = report.longrepr[2]
    return report
