"""The one routine that every change goes through: lock the heads, decide, commit."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from .. import limits
from ..errors import ConnectionLost, MissingKey, RetryTransaction, StoreError
from ..execution.executor import Executor
from ..execution.retries import TRIES, Backoff
from ..execution.watcher import Subscription, Watcher
from ..secrets.agreement import Agreement
from ..secrets.redactor import Redactor
from ..store import (
    Head,
    HeadMoved,
    HeadQuery,
    Notice,
    RowQuery,
    Store,
    StreamKey,
    Transaction,
    Write,
)
from .draft import Draft
from .entity import Entity
from .guessing import Guess, NeedsLocks
from .known import Known

S = TypeVar("S")
C = TypeVar("C")
T = TypeVar("T")

_TENANT_AND_STREAM = attrgetter("after.tenant", "after.stream")


class Trigger(NamedTuple):
    """What must happen in the same commit as certain writes, whoever makes them."""

    fires: Callable[[Write], bool]
    action: Callable[["Unit", list[Write]], Awaitable[list[Write]]]
    """Gets all the writes of a commit, and gives those to make in their place."""


TRIGGERS: list[Trigger] = []


class _LockFirst(Exception):
    """Begin the change again, with these heads locked from the start."""

    def __init__(self, keys: set[StreamKey]) -> None:
        self.keys = keys


class Core(msgspec.Struct, frozen=True, dict=True):
    """A store, as one tenant and one actor see it."""

    store: Store
    tenant: str = ""
    actor: str | None = None
    all_tenants: bool = False
    redactor: Redactor = msgspec.field(default_factory=Redactor)
    agreement: Agreement | None = None
    """About the key of a server database, if `connect` could not reach one."""
    begin: Callable[[], AbstractAsyncContextManager[Any]] | None = None
    """Opens a transaction as the application would, and gives the connection for `within`."""
    next_tick: Callable[[str, str, datetime], datetime] | None = None
    """Gives the first time of a cron expression, in a zone, after a time."""
    schema_fault: Callable[[dict[str, Any], dict[str, Any]], str | None] | None = None
    """Says how arguments do not fit a JSON Schema, which takes a library that the core lacks."""
    known: Known = msgspec.field(default_factory=Known)
    on_awaitable: Callable[[str, Any], object] | None = None
    """Gets the name and the coroutine of each async operation, to see that it is awaited."""
    watcher: Watcher = None  # type: ignore[assignment]
    """Made with the first core of a store, and shared by its copies."""

    def __post_init__(self) -> None:
        if not self.watcher:
            msgspec.structs.force_setattr(self, "watcher", Watcher(self.store))

    @cached_property
    def executor(self) -> Executor:
        return Executor(self.store)

    @property
    def visible(self) -> str | None:
        """The tenant filter for feeds, listings and claims."""
        return None if self.all_tenants else self.tenant

    @property
    def wrong_key(self) -> str | None:
        """Why this journal may not add events."""
        return self.agreement.refusal if self.agreement else None

    def subscribe(
        self,
        *,
        streams: Iterable[str] = (),
        everything: bool = False,
        where: Callable[[Notice], bool] | None = None,
        **fields: str | None,
    ) -> Subscription:
        """Hear of commits to `streams`, and of those with a `run_id`, `root_id`, `thread_id` or
        entity's `kind`. Any one is enough. Use it in a `with` block, and read only after this.

        `where` narrows them. It is called in the committer's thread, so it must be quick.
        """
        subscription = Subscription(self.watcher, self.visible, where)
        subscription.add("stream", streams)
        subscription.add("", [None] if everything else [])
        for field, value in fields.items():
            subscription.add(field, [value] if value else [])
        return subscription

    async def change(self, work: Callable[["Unit"], Awaitable[T]], retry_moved: bool = True) -> T:
        """Run `work` and commit what it drafted. It may be run again, so it does nothing else.

        Work that guesses some of its heads would guess the same again. With `retry_moved` off, its
        caller gets the HeadMoved.
        """
        retries, first = None, frozenset[StreamKey]()
        while True:
            unit = Unit(self, work, first)
            try:
                if self.agreement and not self.agreement.is_reached:
                    await self.agreement.reach(self.store)
                await self.store.transact(unit.run)
            except _LockFirst as late:
                first |= late.keys
                continue
            except (HeadMoved, RetryTransaction, ConnectionLost) as error:
                if isinstance(error, HeadMoved) and not retry_moved:
                    raise
                retries = retries or self.executor.retries()
                await self._back_off(error, retries)
                lost_commit = isinstance(error, ConnectionLost) and unit.writes
                if not (lost_commit and await self.swap(unit.writes, uncertain=True)):
                    continue
            self._publish(unit.writes)
            return unit.result  # type: ignore[no-any-return]

    async def swap(self, writes: Sequence[Write], uncertain: bool = False) -> bool:
        """Commit writes that are made already. If a head has moved, it is False and writes none.

        The same goes for writes that fire a trigger, which needs locks. `uncertain` says that
        these same writes were sent before, and no answer came.
        """
        for trigger in () if uncertain else TRIGGERS:
            if any(map(trigger.fires, writes)):
                return False
        try:
            await self.send(writes, uncertain)
        except HeadMoved:
            return False
        return True

    async def send(self, writes: Sequence[Write], uncertain: bool = False) -> None:
        """As `swap`, for writes that fire no trigger. It raises HeadMoved, which says whose."""
        if self.agreement and not self.agreement.is_reached:
            await self.agreement.reach(self.store)
        self.check(writes)
        retries = None
        while True:
            if uncertain:  # It may be our own earlier try that holds the heads, so wait for it.
                writes = [replace(write, skip_locked=False) for write in writes]
            try:
                try:
                    await self.store.write(writes)
                except HeadMoved:
                    if not (uncertain and await self._landed(writes)):
                        raise
                return self._publish(writes)
            except (RetryTransaction, ConnectionLost) as error:
                retries = retries or self.executor.retries()
                uncertain = uncertain or isinstance(error, ConnectionLost)
                await self._back_off(_in_doubt(error) if uncertain else error, retries)
            except StoreError as error:
                if uncertain:
                    raise _in_doubt(error) from None
                raise

    def check(self, writes: Sequence[Write]) -> None:
        """Raise if the writes are too large, or this journal may not make them."""
        events = characters = 0
        for write in writes:
            events += len(write.rows)
            for row in write.rows:
                characters += len(row.data or "")
        # A head alone, as of a bookmark or a rebuild, seals nothing.
        if self.agreement and events and self.wrong_key:
            raise MissingKey(self.wrong_key)
        limits.check_commit(events, characters)

    def _publish(self, writes: Sequence[Write]) -> None:
        for write in writes:
            self.known.remember(write.after)
        if not self.executor.is_joined:  # The application commits later, and a poll finds that.
            self.watcher.publish(writes)

    async def _landed(self, writes: Sequence[Write]) -> bool:
        """Whether it was our own earlier try that moved the heads. One row tells for all."""
        ours = next((row for write in writes for row in write.rows), None)
        if ours is None:
            return False
        query = RowQuery(
            tenant=ours.tenant, stream=ours.stream, after_version=ours.version - 1, limit=1
        )
        return [row.hash for row in await self.store.read(query)] == [ours.hash]

    async def _back_off(self, error: Exception, retries: Backoff) -> None:
        """Wait before another try, or raise if there is to be none."""
        delay = retries.delay_after(error)
        if isinstance(error, HeadMoved):  # Another writer created the stream. Now it can be locked.
            if retries.failures >= TRIES:
                raise RetryTransaction("Other writers kept getting ahead. Try again.") from error
        elif delay is None:
            raise error
        else:
            await self.executor.sleep(delay)


class Unit:
    """One try at a change. What is drafted or staged here commits together."""

    def __init__(
        self,
        core: Core,
        work: Callable[["Unit"], Awaitable[Any]],
        first: frozenset[StreamKey] = frozenset(),
    ) -> None:
        """`first` has the tenants and streams of heads to lock before `work` begins."""
        self.core = core
        self.writes: list[Write] = []
        self._work, self._first = work, first

    async def run(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.is_guess = type(transaction) is Guess
        self._drafts: list[Draft[Any, Any]] = []
        self._staged: list[Write] = []
        for tenant, keys in groupby(sorted(self._first), itemgetter(0)):
            await transaction.find(HeadQuery(tenant=tenant, streams=tuple(key[1] for key in keys)))
        self.result = await self._work(self)
        drafted = [draft.write(self.core.actor) for draft in self._drafts if draft.changed]
        writes = self._staged + drafted
        for trigger in TRIGGERS:
            if any(map(trigger.fires, writes)):
                if self.is_guess:
                    raise NeedsLocks()
                writes = await trigger.action(self, writes)
        self.writes = in_lock_order(writes)
        if self.writes:
            self.core.check(self.writes)
            await transaction.write(self.writes)

    async def heads(self, *streams: str) -> dict[str, Head]:
        """Lock streams. Name all that a change needs at once, and it cannot deadlock."""
        query = HeadQuery(tenant=self.core.tenant, streams=streams)
        return {head.stream: head for head in await self.transaction.find(query)}

    async def lock_late(
        self, tenant: str, streams: Sequence[str], holding: Iterable[StreamKey]
    ) -> dict[str, Head]:
        """Lock streams that turned out to be needed after others, and so out of order.

        To wait for one could deadlock. So if one is held, the change begins again, and first locks
        these in order together with those that it is `holding`.
        """
        query = HeadQuery(tenant=tenant, streams=tuple(streams), skip_locked=True)
        heads = {one.stream: one for one in await self.transaction.find(query)} if streams else {}
        if {(tenant, one) for one in streams if one not in heads} - self._first:
            raise _LockFirst({*holding, *[(tenant, one) for one in streams]})
        return heads

    async def lock(self, entity: Entity[S, C], id: str) -> Draft[S, C]:
        stream = entity.stream(id)
        return self.draft(entity, stream, (await self.heads(stream)).get(stream))

    def draft(self, entity: Entity[S, C], stream: str, head: Head | None) -> Draft[S, C]:
        """Begin a draft on a head that this unit has locked."""
        tenant = head.tenant if head else self.core.tenant
        draft = Draft(entity, tenant, stream, head, self.core.redactor)
        self._drafts.append(draft)
        return draft

    async def write_now(self, draft: Draft[Any, Any]) -> None:
        """Send a draft's events so far, for a change that has more than one write may hold.

        They still commit with the rest, or not at all.
        """
        self.core.check(writes := [draft.write(self.core.actor)])
        await self.transaction.write(writes)

    def stage(self, write: Write) -> None:
        self._staged.append(write)


def _in_doubt(error: StoreError) -> StoreError:
    """Other errors say that nothing was written, and a caller who believed it would write twice."""
    if isinstance(error, ConnectionLost):
        return error
    return ConnectionLost(
        f"A commit got no answer, and sending it again failed ({type(error).__name__}), so it may "
        "have happened. Read the stream before you try again."
    )


def in_lock_order(writes: Sequence[Write]) -> list[Write]:
    return sorted(writes, key=_TENANT_AND_STREAM)
