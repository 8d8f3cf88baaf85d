"""A request to a model, as `show --request` prints it."""

from collections.abc import Iterator

from eventstore.runs.model_requests import ModelRequest
from eventstore.values.messages import Message, Prompt, Reasoning, Reply, Text, ToolCall

from .output import cell, quoted, styled


def request_lines(request: ModelRequest) -> Iterator[str]:
    yield f"Model call {request.call_id} of run {request.run_id}, to {request.model.label}"
    if request.answered_by:
        yield styled(f"It was not sent: {request.answered_by} answered it.", fg="yellow")
    sections = [
        ("Settings", cell(request.settings) if request.settings else ""),
        ("Instructions", request.instructions),
        ("Output schema", cell(request.output) if request.output else ""),
    ]
    sections = [(title, text) for title, text in sections if text]
    for tool in request.tools:
        sections.append((f"Tool {tool.name}", f"{tool.description}\n{cell(tool.parameters)}"))
    for title, text in (*sections, *map(_message, request.messages)):
        yield from ("", styled(title, bold=True), *quoted(text))


def _message(message: Message) -> tuple[str, str]:
    """Attachments are only named. `--json` has their bytes."""
    if isinstance(message, Reply):
        return "Assistant", "\n".join(map(_part, message.parts))
    lines = [message.text, *[f"[File: {file.label}]" for file in message.files]]
    if isinstance(message, Prompt):
        lines += [f"[Image: {image.url or image.media_type}]" for image in message.images]
        return "User", "\n".join(lines)
    what = "Error" if message.is_error else "Result"
    return (
        f"{what} of {message.call.name} [{message.call.id or message.call.vendor_id}]",
        "\n".join(lines),
    )


def _part(part: object) -> str:
    match part:
        case Text():
            return part.text
        case Reasoning():
            return f"[Thinks] {part.text}"
        case ToolCall():
            return f"[Calls {part.name}, {part.id or part.vendor_id}] {part.arguments}"
    return cell(part)
