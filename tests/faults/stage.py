"""The database, the servers and the processes of one run. All of them end with it."""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import ExitStack, contextmanager

import eventstore as es
from tests.harness.test_crashes import sql
from tests.postgres import Cluster

from . import roles, shop
from .notes import Notes, wait_for
from .proxy import CuttingProxy
from .vendor import Vendor

FOLLOWERS = ("follower 1", "follower 2")

# Each process is forked from one that has done the imports, so a killed one is soon replaced.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        __name__,
        "anyio._backends._asyncio",
        "cryptography.hazmat.primitives.ciphers.aead",
        "httpcore",
        "sqlalchemy.dialects.sqlite",
        "eventstore.adapters.drivers.asyncpg",
        "eventstore.adapters.connect",
        "eventstore.adapters.providers",
        "eventstore.harness.agents.agent",
        "eventstore.harness.workers.worker",
        "eventstore.harness.middleware.built_in",
    ]
)


class Member:
    """A role, and the process that has it now."""

    def __init__(self, notes, role, arguments):
        self._notes, self._role, self._arguments = notes, role, arguments
        self.turn = threading.Lock()
        self.start()

    def start(self):
        arguments = self._role, self._notes.pen, *self._arguments()
        process = _processes.Process(target=roles.play, args=arguments)
        process.start()
        self.process = process  # Only now, for other threads read its id.

    def kill(self):
        if self.process.exitcode not in (None, 0):
            code = self.process.exitcode
            cause = f"Exit code {code}." if code > 0 else f"Signal: {signal.strsignal(-code)}."
            self._notes.pen("died", self._role.__name__, cause)
        self.process.kill()
        self.process.join()
        self._notes.flush()


class Stage:
    def __init__(self, store, folder, stack):
        self._closing = folder / "closing"
        self.notes = Notes(_processes)
        self.vendor = stack.enter_context(Vendor())
        self.store_turn = threading.Lock()
        self.members = []
        self.cluster = self.proxy = None
        self.file = folder / "journal.db"
        self.url = url = async_url = f"sqlite:///{self.file}"
        if store == "postgres":
            self.cluster = stack.enter_context(Cluster(fsync="on"))
            self.proxy = stack.enter_context(CuttingProxy(self.cluster.url))
            self.url, url = self.cluster.url, self.proxy.url
            async_url = url.replace("postgresql:", "postgresql+asyncpg:")
        with es.connect(self.url) as journal:
            journal.budgets.open("team", es.Budget(usd=roles.ALLOWANCE, on_exhausted="pause"))
        sql(self.url, shop.EFFECTS)

        vendor = self.vendor.url
        stack.callback(self.dismiss)
        self.workers = [
            self._hire(roles.worker, lambda: (url, vendor, "sync")),
            self._hire(roles.worker, lambda: (url, vendor, "sync")),
            self._hire(roles.worker, lambda: (async_url, vendor, "async")),
        ]
        self.followers = [
            self._hire(roles.follower, lambda name=name: (url, name, self._cursor(name)))
            for name in FOLLOWERS
        ]
        self.clients = [
            self._hire(roles.client, lambda: (url, vendor, self._closing)),
            self._hire(roles.writer, lambda: (url, self._closing)),
        ]

    def settle(self):
        """Take no more orders, and let the work in hand end and the followers catch up."""
        self._closing.touch()
        wait_for("the orders to end", lambda: self.notes["settled"])
        for member in self.workers + self.clients:
            member.kill()

        def caught_up():
            [(end,)] = sql(self.url, "SELECT max(position) FROM eventstore_events")
            return all(self.notes[name] and self.notes[name][-1][0] >= end for name in FOLLOWERS)

        wait_for("the followers to catch up", caught_up)

    def show_stacks(self):
        """On stderr, for a run that is stuck."""
        for member in self.members:
            if member.process.is_alive():
                os.kill(member.process.pid, signal.SIGUSR1)
                time.sleep(0.2)

    def dismiss(self):
        for member in self.members:
            member.process.kill()
            member.process.join()
        self.notes.flush()

    def _hire(self, role, arguments):
        self.members.append(Member(self.notes, role, arguments))
        return self.members[-1]

    def _cursor(self, name):
        return self.notes[name][-1][-1] if self.notes[name] else None


@contextmanager
def staged(store, folder):
    with ExitStack() as stack:
        yield Stage(store, folder, stack)
