"""What is past a limit is refused by a process that has little memory and processor time."""

import subprocess
import sys
from pathlib import Path

import pytest

CAPPED = """
import gzip, resource, anyio
import eventstore as es
from tests.providers.support import ask, mock_client
from tests.samples import Blob, Note
from tests.wire import Response

def reply(body, label, *encodings):
    for _ in encodings:
        body = gzip.compress(body)
    headers = {"content-encoding": ", ".join(encodings)}
    client = mock_client(Response(body, content_type=label, headers=headers))
    anyio.run(ask, es.OpenAIChat("m", api_key="key", client=client, max_retries=0))

def nested(depth, value=None):
    for _ in range(depth):
        value = [value]
    return value

journal, MB = es.connect(":memory:"), 2**20
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 600 * MB,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
try:
    %s
except es.Error as error:
    print(error)
assert not journal.feed().records
"""

CASES = {
    "event": ('journal.append("s", [Note("x" * 100 * MB)])', "33,554,432"),
    "nesting": ('journal.append("s", [Blob(nested(10**6))])', "200 levels"),
    "batch": ('journal.append("s", [Note(" " * MB)] * 100_000)', "268,435,456"),
    "streams": (
        'journal.append_many([es.Append(f"s{n}", [Note("")] * 99_999) for n in range(200)])',
        "100,000",
    ),
    "body": ('reply(b" " * 100 * MB, "application/json", "gzip")', "bytes in a body"),
    "lines": ('reply(b"\\n" * 100 * MB, "text/event-stream", "gzip")', "lines in a stream"),
    "packed twice": (
        'reply(b" " * 200 * MB, "application/json", "gzip", "gzip")',
        "encoding",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("case", CASES)
@pytest.mark.exhaustive
def test_it_is_refused_under_a_cap(case):
    statement, words = CASES[case]
    command = [sys.executable, "-c", CAPPED % statement]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert words in done.stdout
