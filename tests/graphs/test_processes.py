import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import eventstore as es
from eventstore.harness.graphs.fan_out import FanOut
from tests.harness.helpers import events

from . import victim


def launch(*arguments):
    command = [sys.executable, "-m", "tests.graphs.victim", *map(str, arguments)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2])


def test_a_kill_at_any_write_repeats_nothing_that_was_committed(url, tmp_path):
    assert launch("run", url, tmp_path).wait(120) == 0
    with es.connect(url) as journal:
        runs = journal.runs.list()
        assert len(runs) > 10
        for run in runs:
            diary = tmp_path / run.id
            committed = [one.call_id for one in events(journal, run.id, "graph.node_finished")]
            committed += [one.name for one in events(journal, run.id, "graph.effect_recorded")]
            graph = victim.build(diary)
            resumed = graph.resume_sync(journal, run.id, takeover=True)
            assert resumed.output == {"seen": ["first", 0, 1, 2, "last"]}
            lines = diary.read_text().splitlines()
            times = Counter(line.split()[0] for line in lines)
            assert [times[what] for what in committed] == [1] * len(committed)
            assert len(set(lines)) == len(times) == 6  # What ran twice had the same key.
            assert graph.replay_sync(journal, run.id).ok
        assert journal.verify().ok


@pytest.mark.exhaustive
def test_a_thousand_items_over_three_workers_of_which_one_is_killed(postgres_url):
    fan = FanOut("squares", es.TaskSpec("square"), max_concurrency=200, timeout=150)
    with es.connect(postgres_url) as journal:
        workers = [launch("square", postgres_url, fatal_after) for fatal_after in (5, -1, -1)]
        try:
            run = fan.run_sync(journal, range(1000))
            assert workers[0].poll() == -signal.SIGKILL
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
        assert [one.value[0] for one in run.output] == [n * n for n in range(1000)]
        assert len(events(journal, run.id, "graph.node_finished")) == 1000
        tasks = journal.tasks.list(limit=None)
        assert len(tasks) == 1000 and any(task.lost_leases for task in tasks)
