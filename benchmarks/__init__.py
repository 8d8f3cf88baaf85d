"""The benchmarks. Writing to Postgres needs a key, so they all have one."""

import os

os.environ.setdefault("EVENTSTORE_KEY", "a key for the benchmarks, and for nothing else")
