"""A node's `ctx`: what it can know of its run, and how it pauses, records effects and delegates."""

import functools
import inspect
import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from hashlib import sha256
from pathlib import PurePath
from typing import Any, NamedTuple, Unpack

import anyio
import msgspec

from eventstore.errors import InvalidValue, UsageError
from eventstore.execution import user_code
from eventstore.limits import check_name
from eventstore.runs import graph_events as g
from eventstore.runs.pending import ANSWER_TYPES, Approve, Pending, Result
from eventstore.runs.progress import OpenNode
from eventstore.runs.state import OutputT, Run, RunStatus
from eventstore.tasks.spawning import TaskSpec

from ..concurrency import await_user_code, running_user_code
from ..running.awaitables import must_be_awaited
from ..running.options import RunOptions
from ..running.pauses import Pauses
from ..running.run_context import DepsT, RunContext, retried
from ..running.runnable import Runnable
from ..running.waiting import Interrupted, forever, lingering
from ..schemas.typed_values import PLAIN, Codec, codec_of, copy
from ..tools.signatures import is_async
from .graph_session import GraphSession, TaskNotCompleted
from .updates import Given

_step: ContextVar[tuple[object, str]] = ContextVar("eventstore step", default=(None, ""))
"""The context whose step this code is in, and that step's key."""


class StepRefused(InvalidValue):
    """A `ctx.step` cannot go on. A retry would meet the same, so the node gets none."""


class _Effect(NamedTuple):
    name: str
    repeat: int
    arguments: str
    idempotency_key: str
    record: g.EffectRecorded | None


class _Effects:
    """Matches each `ctx.step` of one try to a record of the same name and arguments, once."""

    def __init__(self, call_key: str, records: Iterable[g.EffectRecorded]) -> None:
        self._call_key = call_key
        self._unclaimed = {(one.name, one.repeat): one for one in records}
        self._taken = set(self._unclaimed)
        self._alike: dict[tuple[str, str], list[g.EffectRecorded]] = defaultdict(list)
        for place in sorted(self._unclaimed, reverse=True):
            one = self._unclaimed[place]
            self._alike[one.name, one.arguments].append(one)
        self._named: Counter[str] = Counter()
        self._same: Counter[tuple[str, str]] = Counter()
        self._keys_used: dict[str, set[bytes]] = defaultdict(set)

    def claim(self, name: str, arguments: str, keys: set[bytes]) -> _Effect:
        """`keys` are the strings in the step's arguments that were made from the node's key."""
        shares_key = not keys.isdisjoint(self._keys_used[name])
        self._keys_used[name] |= keys
        repeat, same = self._named[name], self._same[name, arguments]
        self._named[name] += 1
        self._same[name, arguments] += 1
        key = _digest(msgspec.json.encode((self._call_key, name, arguments, same)))
        if alike := self._alike[name, arguments]:
            record = self._unclaimed.pop((name, alike.pop().repeat))
            return _Effect(name, record.repeat, arguments, key, record)
        if (name, repeat) in self._unclaimed:
            raise StepRefused(
                f"The step {name!r} has already run with other arguments. Make what varies, such "
                "as a time or a random id, in a step of its own. If it is meant to run again, "
                "put what differs in its name."
            )
        if shares_key:
            raise StepRefused(
                f"Two steps named {name!r} were given the same idempotency key, so the second "
                "would be dropped as a repeat. Read `ctx.idempotency_key` inside the step's "
                "function, or pass it as a whole argument. For a shared name, use `ctx.call_id`."
            )
        while (name, repeat) in self._taken:
            repeat += 1
        self._taken.add((name, repeat))
        return _Effect(name, repeat, arguments, key, None)


class NodeContext(RunContext[DepsT]):
    """A node's second argument. It serves for one try of one call.

        async def pay(order, ctx):
            receipt = await ctx.step("charge", charge, order.total)  # Never made twice.
            return {"receipt": receipt, "shipped": ctx.interrupt("Ship it?")}

    It also has `node`, `attempt`, `step_number`, `run_id`, `deps` and `workspace`. `messages` has
    the texts that were steered in before this call began.

    A node that returns without awaiting a `ctx.step`, or anything else that it asked of `ctx` or
    `ctx.journal`, fails with the kind `step`. If it left a step to a task of its own, its call ends
    when that step has.
    """

    def __init__(self, shared: GraphSession, call: OpenNode) -> None:
        super().__init__(shared.session, call.id, Pauses())
        self._linger = functools.partial(shared.tries.linger, call.id)
        self.node = call.node
        self.call_id = call.id
        self.attempt = call.retries + 1
        self._was_sent = not isinstance(call.target, str)
        self.step_number = shared.progress.step + 1
        self.messages = shared.progress.messages
        """The texts that have been steered into the run, oldest first."""
        self._is_over = self._has_delegated = False
        self._steps_running = 0
        self._step_ended: anyio.Event | None = None
        self._threads: set[object] = set()
        """One mark for each thread that is in its code."""
        self._given: Given | None = None
        self._shared, self._call, self._state = shared, call, shared.progress.state
        self._uses: dict[tuple[str, str], int] = {}
        self._awaited_for_threads: set[anyio.CancelScope] = set()

    @functools.cached_property
    def state(self) -> Any:
        """A copy of the state, for a node that was sent an item in its place."""
        state = self._shared.graph.load_state(self._state)
        if self._was_sent:
            self._note_given(state)
        return state

    @property
    def idempotency_key(self) -> str:
        """The same for every try of this call. In a step's function, it is that step's own."""
        owner, key = _step.get()
        return key if owner is self else super().idempotency_key

    def interrupt(self, payload: Any = None, *, reason: str = "", returns: Any = Any) -> Any:
        """Pause for an answer: a Result's value, True for Approve, or False for Deny.

        The node then runs again from its top, and gets the answer if it asks the same. It takes
        no `await`, even in an async node.

        `returns` is `bool`, `str`, `int`, `float`, `list` or `dict`. Then `runs.answer` refuses any
        other answer, and the viewer offers none.

        An answer holds only for an equal payload: a different one is a new question. The other
        calls of a step go on while one waits, and each question is answered by itself. While 100
        are open, no new call starts.
        """
        if returns is not Any and returns not in ANSWER_TYPES.values():
            raise UsageError(f"An interrupt returns one of {', '.join(ANSWER_TYPES)}: {returns!r}.")
        pending = Pending(
            f"{self.call_id}:interrupt{self._use('interrupt') + 1}",
            "interrupt",
            reason or f"The node {self.node!r} waits for an answer.",
            self.call_id,
            payload=PLAIN.store(payload, "The interrupt's payload"),
            expects=None if returns is Any else returns.__name__,
        )
        answer = self._relay.call(self._ask, pending)
        if answer is None:
            raise Interrupted
        return copy(answer.value) if isinstance(answer, Result) else isinstance(answer, Approve)

    def step(
        self, name: str, function: Callable[..., Any], *arguments: Any, returns: Any = Any
    ) -> Any:
        """Call `function` and record its result, which later tries of the node get in its place.

        Await it in an async node. `returns` is the result's type, if that is not one of JSON's.

        If the process dies inside the function it does run again, so hand `ctx.idempotency_key` to
        whatever it calls. Each step has a key of its own: read it inside the function, or pass it
        as a whole argument. Read anywhere else, as in an f-string before the step, the key is the
        node's, and a second step of one name that is given the same text with it fails the node.

        On a later try, steps are matched to their records by name and arguments, in any order. Data
        is compared by value and other objects by type; what a closure captures is not seen, so pass
        what matters as an argument. If a step has already run with other arguments, as after an
        edit, the node fails with the kind `step` and is not retried: put what differs in the name
        if it should run again. A result that cannot be stored fails the node in the same way, and
        the function is not called a second time.
        """
        name = self._own(check_name("step name", name))
        bound, codec = functools.partial(function, *arguments), codec_of(returns)
        seen_key = self.idempotency_key
        effect = self._relay.call(self._claim, name, *_fingerprint(bound, seen_key))
        bound = _rekeyed(bound, seen_key, effect.idempotency_key)
        if self._relay.is_home:
            self._branches.note(f"{name} {effect.arguments}")
            return self._awaitables.add(f"ctx.step({name!r})", self._step(effect, bound, codec))
        if effect.record:
            return _result(effect.record, codec)
        if self._pauses.raised:
            raise Interrupted
        token = _step.set((self, effect.idempotency_key))
        try:
            result = bound()
            if inspect.isawaitable(result):
                result = self._relay.run(lambda: self._await_for_thread(result))
        finally:
            _step.reset(token)
        return self._relay.run(lambda: self._record_for_thread(effect, result, codec))

    @must_be_awaited
    async def run(
        self, child: Runnable[OutputT], input: Any, *, key: str = "", **options: Unpack[RunOptions]
    ) -> Run[OutputT]:
        """Run an agent, a graph or a fan-out to its end. If it pauses, this run does too.

        Later tries of the node find the same child, unless it failed. Children are told apart by
        `key`, or else by the order in which they are started.
        """
        self._require_current()
        key = key or self._branches.child_suffix
        repeat = self._use("run", key)
        key = self._own(f"{key}~{repeat + 1}" if repeat else key)
        self._branches.note(f"run {key}")
        self._has_delegated = True
        tries, recorder = range(self._call.own_failures + 1), self._session.recorder
        *earlier, latest = (retried(key, retry) for retry in tries)
        ended = recorder.children_ended
        for one in earlier:  # A retry of the run goes on with the latest child alone.
            recorder.children_to_retry.pop(self._child_id(one), None)
        for one in [*(one for one in earlier if self._child_id(one) in ended), latest]:
            run = await self._run(child, input, one, options)
            if run.status is RunStatus.COMPLETED:
                break
        return run

    @must_be_awaited
    async def task(self, kind: str, input: Any = None, **options: Any) -> Any:
        """Have a worker do a task, and give its result. The options are TaskSpec's."""
        self._require_current()
        self._has_delegated = True
        suffix = self._branches.child_suffix
        key = f"task{self._use('task', suffix) + 1}{suffix}"
        self._branches.note(key)
        name = self._own(f"{self.run_id}.{self.call_id}.{key}")
        spec = TaskSpec(kind, PLAIN.store(input, "The task's input"), **options)
        failures, linger = self._call.failures, lingering(self._task_linger)
        ask = functools.partial(self._shared.delegated.result, self.call_id, spec, linger)
        async with user_code.waiting(self._session.core.executor):
            for retry in range(failures):  # An earlier try's task may have done the work.
                with suppress(TaskNotCompleted):
                    return await self._pauses.around(partial(ask, retried(name, retry)))
            return await self._pauses.around(partial(ask, retried(name, failures)))

    @must_be_awaited
    async def cancel_children(self) -> None:
        """Stop the runs and tasks that this call has started, and that have not ended."""
        await self._shared.delegated.stop([self.call_id])

    def _wait_id(self, name: str) -> str:
        if _step.get()[0] is self:
            raise UsageError("A step cannot wait, for it would run again. Wait between two steps.")
        return self._own(super()._wait_id(name))

    def _is_busy(self) -> bool:
        return bool(self._children_running or self._steps_running)

    def _keep_place(self) -> None:
        """For a node that must stay at work while its children wait, so they do not park."""
        self._linger = forever

    def _note_given(self, state: Any) -> None:
        """Remember the node's copy of the state, to recognise it if the node returns it."""
        if kind := self._shared.graph.state_type:
            self._given = Given.of(state, kind)

    async def _await_node(self, work: Awaitable[Any]) -> Any:
        """Await an async node, and then the steps that it left to tasks of its own."""
        result = await await_user_code(self._await_call(work))
        while self._steps_running:
            self._step_ended = anyio.Event()
            await self._step_ended.wait()
        return result

    def _stop_awaiting(self) -> None:
        """The try is over. Its threads cannot be stopped, but what the loop awaits for them can."""
        for scope in self._awaited_for_threads:
            scope.cancel()

    async def _await_for_thread(self, awaitable: Awaitable[Any]) -> Any:
        with anyio.CancelScope() as scope:
            self._awaited_for_threads.add(scope)
            if self._is_over:
                scope.cancel()
            try:
                result = await awaitable
            finally:
                self._awaited_for_threads.remove(scope)
        self._require_current()  # It raises if the scope was cancelled.
        return result

    async def _run(self, child: Runnable, input: Any, key: str, options: RunOptions) -> Run:
        awaited = self._shared.delegated.awaited
        awaited.setdefault(self.call_id, set()).add(self._child_id(key))
        run = await super().run(child, input, key=key, **options)
        if rest := awaited.pop(self.call_id, set()) - {run.id}:
            awaited[self.call_id] = rest
        return run

    def _task_linger(self) -> float:
        """Parking interrupts the node, so it waits while a child or a step of it is under way."""
        return math.inf if self._is_busy() else self._linger()

    def _child_id(self, key: str) -> str:
        return f"{self.run_id}.{self._child_name(key)}"

    @functools.cached_property
    def _effects(self) -> _Effects:
        return _Effects(super().idempotency_key, self._call.effects.values())

    def _claim(self, name: str, arguments: str, keys: set[bytes]) -> _Effect:
        self._require_current()
        return self._effects.claim(name, arguments, keys)

    async def _step(self, effect: _Effect, function: Callable[[], Any], codec: Codec) -> Any:
        if effect.record:
            return _result(effect.record, codec)
        self._require_current()
        await self._pauses.check()
        core, name = self._session.core, self._name_of(effect)
        token = _step.set((self, effect.idempotency_key))
        self._steps_running += 1
        try:
            if is_async(function):
                async with running_user_code(core, name):
                    result = await function()
            else:
                async with running_user_code(core, name, in_thread=True):
                    result = await user_code.call_in_thread(core.executor, function, self._threads)
                if inspect.isawaitable(result):
                    async with running_user_code(core, name):
                        result = await result
            return await self._record(effect, result, codec)
        finally:
            self._steps_running -= 1
            if self._step_ended:
                self._step_ended.set()
            _step.reset(token)

    def _name_of(self, effect: _Effect) -> str:
        return f"The step {effect.name!r} of the node {self.node!r}"

    async def _record_for_thread(self, effect: _Effect, result: Any, codec: Codec) -> Any:
        self._require_current()
        async with running_user_code(self._session.core, self._name_of(effect), in_thread=True):
            pass  # It has run under its node's lock, but may have left a transaction open.
        return await self._record(effect, result, codec)

    async def _record(self, effect: _Effect, result: Any, codec: Codec) -> Any:
        self._require_current()

        def add(value: Any, refused: bool) -> g.EffectRecorded:
            name, repeat, arguments, *_ = effect
            record = g.EffectRecorded(
                self.call_id, self.node, name, value, repeat, arguments, refused
            )
            self._session.recorder.add(record)
            return record

        try:
            record = add(codec.store(result, "Its result"), False)
        except InvalidValue as error:  # It has had its effect all the same.
            record = add(str(error), True)
        async with user_code.waiting(self._session.core.executor):
            await self._shared.flush()
        return _result(record, codec)

    def _own(self, name: str) -> str:
        """A fallback gets names of its own, so that it does not find the failed node's records."""
        return name if self._call.runs == self.node else f"{name}~{self._call.runs}"

    def _ask(self, pending: Pending) -> Any:
        self._require_current()
        answer = self._session.recorder.gate.ask(pending)
        if answer is None:
            self._pauses.raised.append(Interrupted())
        return answer

    def _use(self, what: str, name: str = "") -> int:
        """How often this try has asked for the same before."""
        self._uses[what, name] = before = self._uses.get((what, name), -1) + 1
        return before

    def _require_current(self) -> None:
        if self._is_over:
            raise UsageError(f"This try of {self.node!r} has ended, so its context is void.")


def _result(record: g.EffectRecorded, codec: Codec) -> Any:
    if record.refused:
        raise StepRefused(
            f"The step {record.name!r} ran, and will not run again under that name. "
            f"{record.value} A step's type is declared with `returns=`."
        )
    return codec.load(record.value)


def _fingerprint(bound: "partial[Any]", call_key: str) -> tuple[str, set[bytes]]:
    """A digest of a step's arguments, without the idempotency key, which differs in a fork.

    With it come the strings that hold that key where `_rekeyed` does not reach.
    """
    key = call_key.encode()
    data = b"\n".join(map(_encoded, [*bound.args, *sorted(bound.keywords.items())]))
    rekeyed = _rekeyed(bound, call_key, "")
    rest = (
        b"".join(map(_encoded, [*rekeyed.args, *rekeyed.keywords.values()])) if key in data else b""
    )
    return _digest(data.replace(key, b"")), {text for text in rest.split(b'"') if key in text}


def _rekeyed(bound: "partial[Any]", call_key: str, key: str) -> "partial[Any]":
    """Swap the call's idempotency key, where it is an argument, for the step's own."""

    def own(value: Any) -> Any:
        return key if type(value) is str and value == call_key else value

    keywords = {name: own(value) for name, value in bound.keywords.items()}
    return partial(bound.func, *map(own, bound.args), **keywords)


def _encoded(value: Any) -> bytes:
    for order in ("deterministic", None):  # Not all keys and members can be sorted.
        try:
            return msgspec.json.encode(value, enc_hook=_as_data, order=order)
        except (TypeError, ValueError, RecursionError):
            continue
    return type(value).__name__.encode()


def _as_data(value: Any) -> Any:
    """What is not data, such as a client or a connection, counts by its type alone."""
    if hasattr(type(value), "model_fields"):
        return dict(value)
    return str(value) if isinstance(value, PurePath | str) else type(value).__name__


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
