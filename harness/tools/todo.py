"""The `todo` tool, with which a model keeps its thread's board."""

from collections.abc import Callable
from typing import Any

from eventstore.boards import files, markdown, streams
from eventstore.boards.approval import TERMS
from eventstore.boards.cards import LISTS, ApprovalMode, Card, CardStatus, parse_mode
from eventstore.boards.decisions import Decision
from eventstore.boards.streams import BoardStream
from eventstore.errors import InvalidValue

from .tool import Tool
from .tool_context import ToolContext

_DESCRIPTION = """\
Your todo board for this conversation. The user sees it, and it lasts between turns. For work of \
several steps, add a card for each, and update the statuses as you go. Only one card can be \
in_progress at a time.
- add: needs content, the card's title.
- edit: needs id. A field left out stays, an empty string clears it, a list is replaced whole.
- update_status: needs id and status. With blocked, give a blocker.
- remove: needs id.
- replace: needs cards, the whole board in order. Give each existing card its id.
- clear, list: need nothing.
A card that requires approval stays awaiting_approval until the user makes it ready. Do not begin \
its work before then. Give its whole plan when you add it: it cannot be reworded while it waits, \
and rewording it afterwards takes the approval away."""

_NEEDS = {
    "add": ("content",),
    "edit": ("id",),
    "update_status": ("id", "status"),
    "remove": ("id",),
    "replace": ("cards",),
    "clear": (),
    "list": (),
}
_TEXT = {"type": ["string", "null"]}
_CARD = {
    "id": _TEXT,
    # Not enums, for the aliases count too, in any case.
    "status": _TEXT | {"description": f"One of {', '.join(CardStatus)}."},
    "approvalMode": _TEXT | {"description": f"{ApprovalMode.REQUIRED}, to ask for approval."},
    **dict.fromkeys(("objective", "assignedAgent", "notes", "blocker"), _TEXT),
    **{
        files.JSON_NAMES[name]: {"type": ["array", "null"], "items": {"type": "string"}}
        for name in LISTS
    },
}
_PARAMETERS = {
    "type": "object",
    "properties": {
        "op": {"type": "string", "enum": list(_NEEDS)},
        "content": _TEXT | {"description": "The card's title."},
        **_CARD,
        "cards": {
            "type": ["array", "null"],
            "items": {"type": "object", "properties": {"title": _TEXT, **_CARD}},
        },
    },
    "required": ["op"],
    "additionalProperties": False,
}


def todo_tool(approval: str | Callable[[Card, ToolContext], str | None] | None = None) -> Tool:
    """The `todo` tool, through which a model keeps its thread's board.

    `approval` is the mode of the cards that the model adds or rewords, or a hook that gives it. The
    hook is asked under the board's lock, so it must be quick and must not use the journal.

    `op` is `add`, `edit`, `update_status`, `remove`, `replace`, `clear` or `list`, and each returns
    `{threadId, cards, markdown}`. The thread is the run's, and a sub-agent's is its parent's. A run
    with no thread has a scratch board, which its whole tree shares; `es.Board.of` finds either
    kind. A call that is repeated after a crash takes effect once. The model cannot set
    `sourceMetadata` or `sessionThreadId`.

    What happens if the model tries to:

    - Make an unapproved card ready, or start or finish one that needs approval: Refused.
    - Waive `approvalMode`: Refused; on a new card, the hook decides.
    - Reword or move an awaiting card: Refused, so that you approve what you read.
    - Reword a rejected card, and ask again: Allowed.
    - Reopen an approved card that is done: Only to `awaiting_approval`.
    - Remove an unfinished card that is subject to approval: Refused, unless the hook requires
      approval for that card too.
    - Add a card with the title of one that is subject to approval: It requires approval.
    """
    if not callable(approval):
        approval = parse_mode(approval)

    async def todo(ctx: ToolContext, op: str, **arguments: Any) -> dict[str, Any]:
        stream = BoardStream(ctx.journal.core, ctx.thread_id, ctx.root_id)
        given = {name: value for name, value in arguments.items() if value is not None}
        if missing := [name for name in _NEEDS[op] if name not in given]:
            raise InvalidValue(f"{op} needs {' and '.join(missing)}. Call it again with that.")
        if op == "list":
            work = stream.state(None, reveal=True)
        else:
            step, compares_text = _step(op, given)
            work = streams.call(
                stream,
                step,
                key=ctx.idempotency_key,
                run_id=ctx.run_id,
                approval=(lambda card: approval(card, ctx)) if callable(approval) else approval,
                compares_text=compares_text,
            )
        cards = (await stream.core.executor.run(work)).listed()
        return {
            "threadId": ctx.thread_id,
            "cards": [files.write_card(card) for card in cards],
            "markdown": markdown.render(cards),
        }

    return Tool.from_schema("todo", _DESCRIPTION, _PARAMETERS, todo, idempotent=True)


def _step(op: str, given: dict[str, Any]) -> tuple[Callable[[Decision], object], bool]:
    """What the call does, and whether it compares the model's words with the board's."""
    cards = given.pop("cards", [])
    if cards and op != "replace":
        raise InvalidValue(f"{op} takes no cards. Use replace, or one call for each card.")
    id, fields = files.read_card(given)
    if op == "add":
        return lambda it: it.add(id, fields), False
    if op in ("replace", "clear"):
        if op == "clear" and id:
            raise InvalidValue("clear empties the whole board. For one card, use remove.")
        entries = files.read_cards(cards)
        return lambda it: it.replace(entries), bool(entries)
    if op == "remove":
        return lambda it: it.remove(id or ""), False
    return lambda it: it.edit(id or "", fields), not TERMS.isdisjoint(fields)
