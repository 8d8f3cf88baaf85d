"""The messages of a run that another framework drives.

Its prompts are those that a model was sent, which middleware may have made of the run's input. Its
model calls may overlap, and others may come between a reply and the results of its tool calls.
"""

import msgspec

from ..events import Event
from ..values.messages import Message, Prompt, Reply, ToolCall, ToolResult, as_text
from . import events as e


class _ResultPlace(msgspec.Struct):
    """The place of a tool call's result."""

    call: ToolCall
    result: ToolResult | None = None
    was_sent: bool = False


class DrivenMessages:
    """Grows one event at a time."""

    def __init__(self, start: e.RunStarted) -> None:
        self._input = [] if start.input is None else [Prompt(as_text(start.input))]
        """It stands for the prompt until a model is sent one."""
        self._entries: list[Message | _ResultPlace] = []
        self._slots: dict[str, _ResultPlace] = {}
        self._by_vendor_id: dict[str, _ResultPlace] = {}

    def messages(self, unanswered: str | None = None) -> list[Message]:
        """A call with no result has the error `unanswered`, if one is given."""
        found: list[Message] = [*self._input]
        for one in self._entries:
            if not isinstance(one, _ResultPlace):
                found.append(one)
            elif one.result or unanswered:
                found.append(one.result or ToolResult(one.call, str(unanswered), is_error=True))
        return found

    def add(self, event: Event) -> None:
        match event:
            case e.MessagesSent():
                self._input = []
                self._add_sent(event)
            case e.ModelReplied(_, reply):
                self._entries.append(reply)
                for call in reply.tool_calls:
                    self._open(call)
            case e.ToolCallComplete("", id, name, arguments, vendor_id):
                self._open(ToolCall(name, arguments, vendor_id, id))
            case e.ToolReturned(id, text) if slot := self._slots.get(id):
                slot.result = ToolResult(slot.call, text)
            case e.ToolFailed(id, error) if slot := self._slots.get(id):
                slot.result = ToolResult(slot.call, error.message, is_error=True)

    def _open(self, call: ToolCall) -> None:
        self._slots[call.id] = self._by_vendor_id[call.vendor_id] = slot = _ResultPlace(call)
        self._entries.append(slot)

    def _add_sent(self, event: e.MessagesSent) -> None:
        """Only what ends a request is news. Before that comes the history, in whatever form."""
        last = event.spans[-1] if event.spans else None
        before = last.at + last.count - sum([one.count for one in event.spans]) if last else 0
        replies = [at + 1 for at, one in enumerate(event.new) if isinstance(one, Reply)]
        for one in event.new[max([before, *replies]) :]:
            slot = isinstance(one, ToolResult) and self._by_vendor_id.get(one.call.vendor_id)
            if not (slot and isinstance(one, ToolResult)):
                self._entries.append(one)
            elif not slot.was_sent:
                is_error = one.is_error or bool(slot.result and slot.result.is_error)
                slot.result = ToolResult(slot.call, one.text, is_error, one.files)
                slot.was_sent = True
