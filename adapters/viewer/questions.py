"""What a run asks of a person: all that they must see, the answers that fit, and who answered."""

import json
from datetime import datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from eventstore.entities import reading
from eventstore.entities.core import Core
from eventstore.errors import InvalidValue, Refused
from eventstore.journal import AsyncJournal
from eventstore.runs import events as e
from eventstore.runs import graph_events as g
from eventstore.runs.pending import Answer, Approve, Deny, Pending, Result
from eventstore.runs.state import Run
from eventstore.store import RowQuery
from eventstore.values.codec import dumps
from eventstore.values.messages import Reply

from ..notation import plain
from .filters import Query
from .lookups import records, store_time

_CALL_ENDINGS = (
    *("model.replied", "model.failed", "model.intervened"),
    *("tool.returned", "tool.failed", "tool.intervened"),
    *("graph.node_finished", "graph.node_failed"),
)
_VERSIONS_PER_READ = 100
_BY_TYPE = {None: ["text", "json", "yes", "no"], "bool": ["yes", "no"], "str": ["text"]}
"""The choices for an interrupt, by the type that it expects. Any other type is written as JSON."""


class Choice(msgspec.Struct):
    """What a person chose on a card. `key` says which wording of it they had before them."""

    id: str
    subject: str
    key: str
    choice: str
    text: str = ""


def key_of(*shown: object) -> str:
    return sha256(dumps(shown)).hexdigest()[:32]


def is_open(pending: Pending, now: datetime) -> bool:
    """Whether only a person can end it: by an answer, or by raising a budget's limit."""
    is_spent = pending.kind == "budget" and not (pending.watch and pending.watch.parked)
    return (pending.takes_answer or is_spent) and not pending.has_expired(now)


async def of_run(journal: AsyncJournal, query: Query) -> object:
    """A sub-agent's question is given as its own run has it, which is where it is answered."""
    run, now = await journal.runs.get(query.get("id", "")), await store_time(journal.core)
    found = []
    for listed in [one for one in run.pending if one.takes_answer]:
        asker_id = listed.id.rpartition("/")[0]
        asker = await journal.runs.get(asker_id) if asker_id else run
        own = [one for one in asker.pending if one.id == listed.own_id and is_open(one, now)]
        found += [await journal.core.executor.run(present(journal.core, asker, one)) for one in own]
    return found


async def present(core: Core, run: Run, pending: Pending) -> dict[str, object]:
    """Values go as text, for a browser would round their numbers and sort their keys."""
    shown = {"Arguments": pending.arguments, "Details": pending.payload}
    texts = {name: _exact(value) for name, value in shown.items() if value is not None}
    if pending.kind == "review":
        texts |= await _held_back(core, run, pending.subject)
    return {
        "id": run.id,
        "subject": pending.id,
        "key": _key(run, pending),
        "kind": pending.kind,
        "title": pending.tool or (None if pending.kind == "interrupt" else pending.call_id),
        "agent": run.agent,
        "reason": pending.reason,
        "by": pending.by,
        "asked_at": pending.asked_at,
        "expires_at": pending.expires_at,
        "budget": pending.watch and pending.watch.block and pending.watch.block.account,
        "texts": texts,
        "choices": _choices(pending),
    }


def _key(run: Run, pending: Pending) -> str:
    return key_of(run.id, replace(pending, watch=None))


def _choices(pending: Pending) -> list[str]:
    if not pending.takes_answer:
        return []
    if pending.only_resumes:
        return ["resume"]
    if pending.kind == "interrupt":
        return _BY_TYPE.get(pending.expects, ["json"])
    is_editable = pending.kind == "approval" and pending.tool and pending.arguments
    # A model reads a tool's result as text, but a node's result is an update of the state.
    is_of_node = pending.call_id and not pending.tool
    every = ["approve", *["edit"] * bool(is_editable), "deny", "update" if is_of_node else "result"]
    return [one for one in every if one not in pending.refuses]


def _exact(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=plain)


async def _held_back(core: Core, run: Run, call_id: str) -> dict[str, str]:
    """The call's latest outcome. It is near the end of the run, so the search begins there."""
    query = RowQuery(tenant=run.tenant, stream=run.stream, types=_CALL_ENDINGS)
    for upto in range(run.version, 0, -_VERSIONS_PER_READ):
        after = max(0, upto - _VERSIONS_PER_READ)
        rows = await core.store.read(replace(query, after_version=after, upto_version=upto))
        for record in reversed(reading.present(core, rows)):
            match record.event:
                case e.ToolReturned(id, result) if id == call_id:
                    return {"Result held back": result}
                case e.ToolIntervened(id, "after", _, "replace", value=value) if id == call_id:
                    return {"Result held back": value if isinstance(value, str) else _exact(value)}
                case e.ModelReplied(id, reply) | e.ModelIntervened(id, reply=Reply() as reply) if (
                    id == call_id
                ):
                    calls = [f"{one.name}({one.arguments})" for one in reply.tool_calls]
                    return {"Reply held back": "\n".join([reply.text, *calls]).strip()}
                case g.NodeFinished(id, node, update, value=value) if id == call_id:
                    return {f"Result of {node} held back": _exact(update or value)}
                case (
                    e.ToolFailed(id, error) | e.ModelFailed(id, error) | g.NodeFailed(id, _, error)
                ) if id == call_id:
                    return {"Error held back": f"{error.kind}: {error.message}"}
    return {"Result held back": "It is no longer in the record."}


async def answer(journal: AsyncJournal, body: bytes) -> object:
    chosen = msgspec.json.decode(body, type=Choice)
    run = await journal.runs.get(chosen.id)
    # A question never changes under one id, so this check cannot be overtaken.
    pending = next((one for one in run.pending if _key(run, one) == chosen.key), None)
    if pending is None:
        raise Refused(f"Run {run.id!r} no longer asks that.")
    if chosen.choice not in _choices(pending):
        raise InvalidValue(f"{chosen.choice[:40]!r} is no answer to {pending.id!r}.")
    await journal.runs.answer(run.id, pending.id, _to_answer(chosen.choice, chosen.text))
    return {}


def _to_answer(choice: str, text: str) -> Answer:
    match choice:
        case "text" | "result":
            return Result(text)
        case "json" | "update":
            return Result(_decode(text, Any))
        case "edit":
            return Approve(arguments=_decode(text, dict[str, Any]))
        case "deny" | "no":
            return Deny(text)
    return Approve(text)


def _decode(text: str, type: Any) -> Any:
    def unrounded(digits: str) -> float:
        if Decimal(repr(float(digits))) != Decimal(digits):
            raise InvalidValue(f"{digits[:40]} would be rounded. Shorten it, or put it in quotes.")
        return float(digits)

    try:
        return msgspec.json.Decoder(type, float_hook=unrounded).decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidValue(f"{error}.") from None


async def outcome(journal: AsyncJournal, query: Query) -> object:
    """What became of a question, or None if it is still open."""
    run, now = await journal.runs.get(query.get("id", "")), await store_time(journal.core)
    for pending in run.pending:
        if _key(run, pending) == query.get("key"):
            if pending.has_expired(now):
                return _expired(pending.expires_at)
            return None if is_open(pending, now) else {"what": "No longer waiting for a person"}
    return await journal.core.executor.run(_answer_to(journal.core, run, query.get("subject")))


async def _answer_to(core: Core, run: Run, pending_id: str | None) -> object:
    async for record in records(core, run, (str(e.Answered.__tag__),)):
        if isinstance(event := record.event, e.Answered) and event.pending_id == pending_id:
            known = {"by": event.by, "at": event.at}
            match event.answer:
                case Deny() if event.expired:
                    return _expired(event.at)
                case Deny(why):
                    return known | {"what": "Denied", "note": why}
                case Approve(note, None):
                    return known | {"what": "Approved", "note": note}
                case Approve(_, arguments):
                    return known | {"what": "Edited and approved", "note": _exact(arguments)}
                case Result(value):
                    return known | {"what": "Answered", "note": _exact(value)}
    return {"what": f"No longer waiting: the run is {run.status}"}


def _expired(deadline: datetime | None) -> object:
    return {"what": "Denied at its deadline", "at": deadline}
