"""Microseconds to append one event, and to read ten, through each driver.

uv run python -m benchmarks.drivers [part of a driver's name ...]

Postgres runs with fsync off, so that the figures show the drivers rather than the disk.
"""

import asyncio
import secrets
import statistics
import sys
import tempfile
import time

import eventstore as es
from tests import postgres
from tests.drivers.kinds import KINDS, SQLITE, settled
from tests.samples import Note

CALLS = 300
EVENTS = [Note("word " * 40)]


async def median(call):
    seconds = []
    for _ in range(CALLS):
        start = time.perf_counter()
        await settled(call())
        seconds.append(time.perf_counter() - start)
    return round(statistics.median(seconds) * 1e6)


async def append_and_read(journal):
    return [
        await median(lambda: journal().append("stream", EVENTS)),
        await median(lambda: journal().read("stream", limit=10)),
    ]


async def measure(kind, url):
    """Each driver as its users would have it: a sync one behind the sync journal."""
    prefix = f"bench_{secrets.token_hex(4)}_"
    await es.amigrate(url, prefix=prefix)
    async with KINDS[kind](url) as app:
        try:
            journal = es.connect(app.target, prefix=prefix)
        except es.UsageError:
            journal = await es.aconnect(app.target, prefix=prefix)
        figures = await append_and_read(lambda: journal)
        if app.begin:
            async with app.transaction() as connection:
                figures += await append_and_read(lambda: journal.within(connection))
        await settled(journal.close())
    return figures


def main(wanted):
    row = "{:38}" + "{:>15}" * 4
    print(row.format("driver", "append", "read", "within: append", "within: read"))
    with (
        postgres.server(fsync="off") as server,
        postgres.database(server) as postgres_url,
        tempfile.TemporaryDirectory() as folder,
    ):
        for kind in KINDS:
            if not wanted or any(part in kind for part in wanted):
                url = f"sqlite:///{folder}/{kind}.db" if kind in SQLITE else postgres_url
                print(row.format(kind, *asyncio.run(measure(kind, url)), "", ""))


if __name__ == "__main__":
    main(sys.argv[1:])
