"""Contestants take turns on one machine, and each round gives a ratio."""

import gc
import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TEXT = (
    "The parcel left the warehouse on Monday and should reach the customer by Thursday. "
    "They asked us to leave it with a neighbour if nobody is at home, and to send a message "
    "an hour before. Two of the items were out of stock, so those follow in a second delivery "
    "next week."
)


@dataclass
class Row:
    """`ours` and each of `peers` are given a fresh place, and return seconds for one unit."""

    work: str
    place: object
    ours: object
    peers: dict
    must: float
    goal: float


@contextmanager
def sqlite_file():
    with tempfile.TemporaryDirectory() as folder:
        yield str(Path(folder) / "bench.db")


def timed(work, units):
    gc.collect()
    os.sync()  # So that nobody pays for the files that the one before wrote and deleted.
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) / units


HEADER = "| Work | Ours | Fastest peer | Ratio (least to most) | Must | Goal |\n" + "|---" * 6 + "|"


def race(row, rounds):
    """Print the row of the table, and return whether it holds."""
    contestants = [("ours", row.ours), *row.peers.items()]
    seconds = {name: [] for name, _ in contestants}
    for round in range(rounds + 1):
        for name, contestant in contestants[:: -1 if round % 2 else 1]:
            with row.place() as place:
                taken = contestant(place)
            if round:  # The first round warms up imports and caches.
                seconds[name].append(taken)
    peer = min(row.peers, key=lambda name: statistics.median(seconds[name]))
    ratios = [theirs / ours for theirs, ours in zip(seconds[peer], seconds["ours"], strict=True)]
    ratio = statistics.median(ratios)
    print(
        f"| {row.work} | {_time(seconds['ours'])} | {peer}, {_time(seconds[peer])} "
        f"| **{ratio:.2f}x** ({min(ratios):.1f} to {max(ratios):.1f}) "
        f"| {row.must}x{'' if ratio >= row.must else ', missed'} | {row.goal}x |",
        flush=True,
    )
    return ratio >= row.must


def _time(seconds):
    median = statistics.median(seconds)
    return f"{median * 1e3:.2f} ms" if median >= 1e-3 else f"{median * 1e6:.3g} µs"
