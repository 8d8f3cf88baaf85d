"""Changes that guess before they lock.

They decide on the heads as this process last saw them, and one write checks and replaces those of
them all. A change for which a head has moved is left out, and is then made under locks.
"""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from ..errors import ConnectionLost, NotFound, StoreError
from ..store import Head, HeadMoved, StreamKey, Transaction, Write
from ..values import clock
from .core import Core, Unit, in_lock_order
from .draft import Draft
from .guessing import Guess, NeedsLocks

S = TypeVar("S")
C = TypeVar("C")
T = TypeVar("T")

_SHARED_IN_DOUBT = (
    "A commit got no answer, so it may have happened. Read the stream before you try again."
)


async def change(core: Core, work: Callable[[Unit], Awaitable[T]], heads: Sequence[Head] = ()) -> T:
    """As `core.change`, but `work` is first run with no lock and with the store's time estimated.

    It then sees `heads`, and those that are `known`. No decision may rest on the `due` of one of
    `heads`, for that changes with no event.
    """
    await commit([proposal := Proposal(core, work, heads)])
    return proposal.outcome() if proposal.is_settled else await core.change(work)


async def change_one(
    core: Core, seen: Draft[S, C], work: Callable[[Draft[S, C], datetime], Awaitable[T]]
) -> T:
    """As `change`, for work that needs only one entity and the time, and so needs no `Unit`.

    `seen` is that entity as of its last commit, and is left as it is.
    """

    async def under_lock(unit: Unit) -> T:
        if not (draft := await unit.lock(seen.entity, seen.id)).version:
            raise NotFound(f"The {seen.entity.kind} {seen.id!r} is no longer in the database.")
        return await work(draft, clock.to_time(await unit.transaction.now()))

    now = await core.known.guess_time(core.store, core.executor.is_local)
    try:
        result = await work(draft := seen.copy(), clock.to_time(now))
        write = draft.write(core.actor) if draft.changed else None
    except Exception:  # Only the stored head can justify a refusal.
        write = None
    return result if write and await core.swap([write]) else await core.change(under_lock)


async def commit(
    changes: Sequence["Proposal[Any]"], locks: frozenset[StreamKey] = frozenset()
) -> None:
    """Commit in one write those of the changes for which a guess holds, and settle them.

    Nothing is stored of the others. The heads in `locks` are locked rather than guessed.
    """
    while changes:
        attempt = _SharedCommit(changes, locks)
        try:
            await attempt.send()
        except HeadMoved as moved:
            changes = attempt.unaffected_by(moved)
            continue
        except Exception as error:
            attempt.fail(error)
        except BaseException:
            attempt.abandon()
            raise
        return


class Proposal(Generic[T]):
    """A change that guesses, and what became of that."""

    is_settled = False
    """It has committed, or failed for good. Otherwise it is still to be made, under locks."""
    contended = frozenset[StreamKey]()
    """If it has any, the guess may hold once these are locked."""
    may_block_others = False
    """One of its own heads has moved or is held, and it needs shared ones too."""
    unanswered: Sequence[Write] = ()
    """A commit that it is in, whose sender was cancelled. Sending it again shows the outcome."""
    result: T
    error: Exception | None = None

    def __init__(
        self, core: Core, work: Callable[[Unit], Awaitable[T]], heads: Sequence[Head]
    ) -> None:
        self.core, self.work, self.heads = core, work, heads

    def outcome(self) -> T:
        if self.error:
            raise self.error
        return self.result


class _SharedCommit:
    """One try at some changes that guess. They commit together or not at all."""

    def __init__(self, changes: Sequence[Proposal[Any]], locks: frozenset[StreamKey]) -> None:
        self._core, self._changes, self._locks = changes[0].core, changes, locks
        self._decided: dict[Proposal[Any], dict[StreamKey, Head | None]] = {}
        """The changes that are in the write, each with the heads on which it rests."""
        self._writes: list[Write] = []

    async def send(self) -> None:
        if self._locks:
            await self._core.change(self._stage, retry_moved=False)
        elif writes := await self._decide(self._core.store):
            await self._core.send(writes)
        for change in self._decided:
            change.is_settled = True

    async def _stage(self, unit: Unit) -> None:
        for write in await self._decide(unit.transaction):
            unit.stage(write)

    async def _decide(self, source: Transaction) -> list[Write]:
        core, self._decided, self._writes = self._core, {}, []
        guess = Guess(core.known, source, core.executor.is_local)
        if self._locks:
            await guess.fetch(list(self._locks), lock=True)
        for change in self._changes:
            if await self._add(change, guess) or (
                not change.contended
                and await guess.look_up_unknown()
                and await self._add(change, guess)
            ):
                self._decided[change] = guess.used
        writes = in_lock_order(list(guess.writes.values()))
        if core.executor.can_batch:
            writes = [replace(write, skip_locked=True) for write in writes]
        self._writes = writes
        return writes

    async def _add(self, change: Proposal[Any], guess: Guess) -> bool:
        guess.begin(change.heads)
        unit, change.contended = Unit(change.core, change.work), frozenset()
        try:
            await unit.run(guess)
        except NeedsLocks as needed:
            change.contended = needed.contended
        except StoreError:
            raise
        except Exception:  # Only the stored heads can justify a refusal.
            pass
        else:
            change.result = unit.result
            return bool(unit.writes)
        return False

    def unaffected_by(self, moved: HeadMoved) -> list[Proposal[Any]]:
        """The changes that are worth another guess."""
        others = []
        for change, used in self._decided.items():
            wrong = {key for key in used if key[1] in moved.args or not moved.args}
            own = {(head.tenant, head.stream) for head in change.heads}
            shared = frozenset(key for key in wrong - own if used[key])
            self._core.known.note_conflict(shared)
            if not wrong:
                others.append(change)
            elif wrong == shared:
                change.contended = shared
            else:
                change.may_block_others = bool(wrong & own and used.keys() - own)
        return others if len(others) < len(self._decided) else []

    def fail(self, error: Exception) -> None:
        """An error that says nothing was written may be any one's fault, so each tries alone."""
        if len(self._changes) == 1:
            self._changes[0].is_settled, self._changes[0].error = True, error
        elif isinstance(error, ConnectionLost) and self._writes:
            for change in self._decided:
                change.is_settled, change.error = True, ConnectionLost(_SHARED_IN_DOUBT)

    def abandon(self) -> None:
        """The sender was cancelled, which must not fail the others."""
        for change in self._decided:
            change.unanswered = self._writes
