"""What a model was sent, from the record alone.

The agent loop builds each request from a `Transcript` of the earlier runs and its own events. The
same fold, stopped at the call, gives the same request. Another framework builds its own, and its
runs have the messages of each.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from ..entities import reading
from ..entities.core import Core
from ..entities.trimming import is_disposable
from ..errors import ContentDropped, NotFound, UsageError
from ..secrets.redactor import is_lossy
from ..store import Row
from ..values.messages import Message, ModelInfo, Reply, Setup, ToolCall, ToolResult, ToolSchema
from . import conversations, spans
from . import events as e
from .history import every_page
from .state import Run
from .transcript import Transcript


class ModelRequest(msgspec.Struct, frozen=True):
    """All that one call showed its model."""

    run_id: str
    call_id: str
    model: ModelInfo
    instructions: str
    tools: tuple[ToolSchema, ...]
    settings: dict[str, Any]
    output: dict[str, Any] | None
    """The JSON schema that the vendor was asked to hold the answer to."""
    messages: list[Message]
    answered_by: str | None = None
    """The middleware that replied in the model's place. If there is one, nothing was sent."""


async def request(core: Core, run: Run, call_id: str | None, reveal: bool) -> ModelRequest:
    """The request of a call, or else of the run's latest."""
    call_id = _check_call(run, call_id)
    read = partial(_events, reveal=reveal)
    if run.driver:
        events = await read(core, run, (), until=call_id)
        setup = next(one.setup for one in reversed(events) if isinstance(one, e.SetupChanged))
        lists = await spans.gather(
            core, run, events, e.MessagesSent, lambda one: read(core, one, ())
        )
        return _request(run, call_id, setup, _with_calls(lists[call_id]))
    transcript, answered_by = Transcript(), None
    for event in (await conversations.before(core, run, read, to_audit=True)).events:
        transcript.add(event)
    for event in await read(core, run, (), until=call_id):
        transcript.add(event)
        if isinstance(event, e.ModelIntervened) and event.call_id == call_id and event.reply:
            answered_by = event.by
    assert transcript.setup
    return _request(run, call_id, transcript.setup.setup, list(transcript.context), answered_by)


def _request(
    run: Run, call_id: str, setup: Setup, messages: list[Message], answered_by: str | None = None
) -> ModelRequest:
    shown = setup.model, setup.instructions, setup.tools, setup.model.settings, setup.output
    return ModelRequest(run.id, call_id, *shown, messages, answered_by)


def _with_calls(messages: list[Message]) -> list[Message]:
    """A result is stored with only the name and the vendor's id of its call."""
    calls: dict[str, ToolCall] = {}
    for index, one in enumerate(messages):
        if isinstance(one, Reply):
            calls |= {call.vendor_id: call for call in one.tool_calls}
        elif isinstance(one, ToolResult):
            messages[index] = replace(one, call=calls.get(one.call.vendor_id, one.call))
    return messages


def _check_call(run: Run, call_id: str | None) -> str:
    if run.is_driven and not run.driver:
        raise UsageError(
            f"Another framework built the requests of run {run.id!r}, and format 1 did not record "
            "them. `runs.transcript` has what it reported."
        )
    ids = [f"m{number + 1}" for number in range(run.model_calls)]
    if not ids:
        raise NotFound(
            f"Run {run.id!r} has called no model. Name a run that has, as a sub-agent's."
        )
    if call_id not in (None, *ids):
        raise NotFound(f"Run {run.id!r} has no model call {call_id!r}. Its last is {ids[-1]!r}.")
    return call_id or ids[-1]


async def _events(
    core: Core, run: Run, at_hand: Sequence[Row], reveal: bool, until: str | None = None
) -> list[e.RunEvent]:
    """The run's events as the application reads them, up to a model call."""
    rows = at_hand
    if len(rows) != run.version:
        rows = [row async for page in every_page(core, run.stream, run.version) for row in page]
    await reading.check_chain(core.store, rows)
    events = []
    for row in [row for row in rows if not is_disposable(row.type)]:
        if is_lossy(row):
            raise ContentDropped(
                f"The request cannot be shown: the content of event {row.version} of "
                f"{row.stream!r} ({row.type}) was dropped, by a redaction policy, compaction or "
                "erasure."
            )
        event = reading.present(core, [row], reveal=reveal)[0].event
        if isinstance(event, e.ModelRequested) and event.model_call_id == until:
            break
        if isinstance(event, e.RunEvent):
            events.append(event)
    return events
