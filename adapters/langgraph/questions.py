"""LangGraph's interrupts as our questions, and answers in both directions.

A request of LangChain's `HumanInTheLoopMiddleware` is an approval for each of its calls. Its keys
are the interrupt's id with the call's place in the request, or with "call" if it is a lone one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from langgraph.types import Command, Interrupt

from eventstore.runs.pending import Answer, Approve, Decision, Deny, Result
from eventstore.values.messages import ToolCall, as_text

from ..frameworks import describing
from ..frameworks.tracking import Asked, CallInDoubt, Question

_INTERRUPT_ID = re.compile("[0-9a-f]{32}")
_DECISIONS: dict[str, Decision] = {
    "approve": "approve",
    "edit": "edit",
    "reject": "deny",
    "respond": "result",
}


def in_doubt(error: CallInDoubt, id: str) -> Interrupt:
    """How a graph is stopped for a call in doubt. The run has asked its question already."""
    return Interrupt(
        {"in_doubt": error.pending.id, "run_id": error.run_id, "reason": str(error)}, id
    )


def of_interrupts(interrupts: Sequence[Interrupt], inside: dict[str, str]) -> Iterator[Question]:
    """`inside` has, by an interrupt's id, the turn of the tool that raised it."""
    for one in interrupts:
        match one.value:
            case {"in_doubt": str(), "run_id": str()}:
                pass
            case {"action_requests": [*actions], "review_configs": [*configs]}:
                by_name = {config.get("action_name"): config for config in configs}
                for place, action in enumerate(actions):
                    yield _approval(f"{one.id}.{place}", action, by_name.get(action["name"], {}))
            case {"type": "tool_approval", "name": str(), "args": dict()}:
                yield _approval(f"{one.id}.call", one.value, one.value)
            case value:
                reason = "The graph asks a question."
                yield Question(one.id, "interrupt", None, value, reason, inside.get(one.id))


def at_breakpoint(checkpoint_id: str) -> Question:
    return Question(checkpoint_id, "steering", reason="The graph has stopped at a breakpoint.")


def interrupt_of(key: str) -> str:
    """The id of the interrupt that asks a question. It takes all of its answers at once."""
    return key.partition(".")[0]


def unasked_in(input: Command[Any] | None) -> list[tuple[Question, Answer]]:
    """What an input answers, if the interrupt is in no recorded run."""
    if not input or input.resume is None:
        return []
    reason = "The graph asked a question before its thread was recorded."
    return [(Question("", "interrupt", reason=reason), _of_value(input.resume))]


def answers_in(input: Command[Any] | None, awaited: Sequence[Asked]) -> dict[str, Answer]:
    """What an invocation's input answers. Any passes a breakpoint."""
    resume = input.resume if input else None
    answers: dict[str, Answer] = {
        one.key: Approve() for one in awaited if one.pending.kind == "steering"
    }
    asked = [one for one in awaited if one.key and one.key not in answers]
    if not (isinstance(resume, dict) and all(_INTERRUPT_ID.fullmatch(str(key)) for key in resume)):
        ids = {interrupt_of(one.key) for one in asked}
        resume = {ids.pop(): resume} if len(ids) == 1 and resume is not None else {}
    for id, value in resume.items():
        batch = [one for one in asked if interrupt_of(one.key) == id]
        given = [_answer(value, one, len(batch)) for one in batch]
        if all(given):  # The middleware refuses them all if it refuses one.
            answers |= {one.key: answer for one, answer in zip(batch, given, strict=True) if answer}
    return answers


def command(answered: Sequence[Asked], extra: Any = None) -> Command[Any] | None:
    """The input that resumes a graph with these. `extra` is the rest of an earlier `Command`."""
    resume: dict[str, Any] = {}
    for one in [one for one in answered if one.pending.kind in ("approval", "interrupt")]:
        id, _, place = one.key.partition(".")
        if place.isdecimal():
            resume.setdefault(id, {"decisions": []})["decisions"].append(_decision(one))
        else:
            resume[id] = _decision(one) if place else _value(one.answer)
    return Command(resume=resume or None, **extra or {}) if resume or extra else None


def extra_of(input: Command[Any] | None) -> dict[str, Any] | None:
    return (
        {"update": input.update, "goto": input.goto}
        if input and (input.update or input.goto)
        else None
    )


def _approval(key: str, action: dict[str, Any], config: dict[str, Any]) -> Question:
    call = ToolCall(
        action["name"], describing.text(action["args"]), action.get("tool_call_id") or ""
    )
    # The middleware's own description only repeats the arguments, where no policy would mask them.
    description = action.get("description") or ""
    payload = None if description.endswith(f"Args: {action['args']}") else description
    allowed = config.get("allowed_decisions") or _DECISIONS
    refuses = tuple(ours for theirs, ours in _DECISIONS.items() if theirs not in allowed)
    reason = f"{call.name} needs approval."
    return Question(key, "approval", call, payload or None, reason, refuses=refuses)


def _of_value(value: Any) -> Answer:
    return Result(value) if not isinstance(value, bool) else Approve() if value else Deny()


def _answer(value: Any, asked: Asked, count: int) -> Answer | None:
    """To one of an interrupt's `count` questions. It is None if the middleware will refuse it."""
    if not (place := asked.key.partition(".")[2]):
        return _of_value(value)
    if place.isdecimal():
        decisions = value.get("decisions") if isinstance(value, dict) else None
        is_whole = isinstance(decisions, list) and len(decisions) == count
        value = decisions[int(place)] if decisions and is_whole else None
    answer = _of_decision(value, asked)
    return answer if answer and not asked.pending.objection_to(answer) else None


def _of_decision(value: Any, asked: Asked) -> Answer | None:
    match value:
        case {"type": "approve"}:
            return Approve()
        case {"type": "edit", "edited_action": {"name": name, "args": dict(arguments)}}:
            return Approve(
                "" if name == asked.pending.tool else f"With {name} in its place.", arguments
            )
        case {"type": "reject"}:
            return Deny(value.get("message") or "")
        case {"type": "respond", "message": message}:
            is_ours = isinstance(asked.answer, Result) and as_text(asked.answer.value) == message
            return asked.answer if is_ours else Result(message)
    return None


def _decision(asked: Asked) -> dict[str, Any]:
    match asked.answer:
        case Approve(arguments=dict(arguments)):
            return {
                "type": "edit",
                "edited_action": {"name": asked.pending.tool, "args": arguments},
            }
        case Deny(why):
            return {"type": "reject"} | ({"message": why} if why else {})
        case Result(value):
            return {"type": "respond", "message": as_text(value)}
    return {"type": "approve"}


def _value(answer: Answer | None) -> Any:
    return answer.value if isinstance(answer, Result) else isinstance(answer, Approve)
