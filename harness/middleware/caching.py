"""A cache of model replies.

It holds digests and places, never content. A hit reads the reply from the run that recorded it,
so what was erased or compacted there is gone from the cache too, in every process.
"""

import threading
import time
from collections import OrderedDict
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.errors import ContentDropped, MissingKey
from eventstore.limits import check_count
from eventstore.runs import events as e
from eventstore.store import RowQuery
from eventstore.values.clock import Duration, optional_seconds
from eventstore.values.codec import dumps
from eventstore.values.messages import Reply

from ..recording.recorder import Recorder
from . import hooks as m
from .requests import request_of
from .routing import address


class _Slot(NamedTuple):
    """A reply is the first in its stream after this version."""

    stream: str
    version: int
    digest: bytes
    stored_at: float


class ResponseCache(m.Middleware):
    """Answers a call that this tenant has made before, with the same setup and messages.

    It remembers the `size` replies that were used last, each for `ttl` seconds or without end.

    The cache's key covers the tenant, the model with its host and settings, the instructions, the
    tools and the messages. Each message is hashed once. The cache belongs to one process, and holds
    only where each reply is in the journal, so a reply that was erased is a miss. A hit is free,
    and the tools that it calls do run. A retry is never answered from the cache.
    """

    replayable = False

    def __init__(self, *, size: int = 10_000, ttl: Duration | None = 3600) -> None:
        self._size = check_count("size", size, least=1)
        self._ttl = optional_seconds("ttl", ttl)
        self._places: OrderedDict[bytes, _Slot] = OrderedDict()
        self._lock = threading.Lock()  # Runs in several threads may share an agent.

    def clear(self) -> None:
        """Forget every reply."""
        with self._lock:
            self._places.clear()

    async def before_model(self, call: m.ModelCall) -> m.Replace | None:
        # Whoever asked for another attempt wants another reply.
        place = self._find(_key(call)) if call.attempt == 1 else None
        if place is None:
            return None
        recorder = request_of(call).log
        assert isinstance(recorder, Recorder)
        reply = await recorder.core.executor.run(_read(recorder.core, place))
        return m.Replace(reply) if reply else None

    def after_model(self, call: m.ModelCall, result: m.ModelOutcome) -> None:
        request = request_of(call)
        if request.was_sent and isinstance(result, e.ModelReplied) and not result.continues:
            key, version = _key(call), request.log.draft.version
            place = _Slot(call.run.stream, version, _digest(result.reply), time.monotonic())
            with self._lock:
                self._places[key] = place
                self._places.move_to_end(key)
                if len(self._places) > self._size:
                    self._places.popitem(last=False)

    def _find(self, key: bytes) -> _Slot | None:
        with self._lock:
            place = self._places.get(key)
            if place is None or (self._ttl and time.monotonic() - place.stored_at > self._ttl):
                return None
            self._places.move_to_end(key)
            return place


async def _read(core: Core, place: _Slot) -> Reply | None:
    """The stored reply, unless its digest differs: it was erased, or is another journal's."""
    query = RowQuery(
        tenant=core.tenant,
        stream=place.stream,
        after_version=place.version,
        types=(str(e.ModelReplied.__tag__),),
        limit=1,
    )
    with suppress(ContentDropped, MissingKey):
        for record in reading.present(core, await core.store.read(query), reveal=True):
            event = record.event
            if isinstance(event, e.ModelReplied) and _digest(event.reply) == place.digest:
                return event.reply
    return None


def _key(call: m.ModelCall) -> bytes:
    request = request_of(call)
    messages = request.digest.of(request.context)
    return _digest((call.run.tenant, address(call.model), call.setup, messages))


def _digest(value: object) -> bytes:
    return sha256(dumps(value)).digest()
