"""An MCP server's tools as ours. The user says what each may do; the server's word is a hint."""

import re
import warnings
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from hashlib import sha256
from typing import Any

import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters

from eventstore.errors import InvalidValue, UsageError
from eventstore.harness.tools.results import Content, mention
from eventstore.harness.tools.tool import Tool
from eventstore.values.clock import Duration, optional_seconds, seconds
from eventstore.values.files import File
from eventstore.values.messages import as_text

from ..providers.writer import is_left_out
from .sessions import Address, Link, ServerError

Server = str | Sequence[str] | StdioServerParameters | Client

_LONGEST_NAME = 64


@asynccontextmanager
async def mcp_tools(
    server: Server,
    policies: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    trust_hints: bool = False,
    prefix: str = "",
    headers: Mapping[str, str] | None = None,
    timeout: Duration = 120,
) -> AsyncIterator[list[Tool]]:
    """Connect to a URL, start a command, or enter a Client, and give the server's tools.

    `policies` has ToolPolicy's keywords under the server's own name for each tool. A tool that
    has none is hidden from the model, unless the server annotates it and you `trust_hints`.

    The tools work inside the block, on its event loop. How a server is reached:

    - `["npx", "some-server"]`: Over stdio. The process gets only the SDK's short list of
      environment variables.
    - `mcp.StdioServerParameters(command=..., env=...)`: Over stdio, with an environment or folder
      of your own.
    - `"https://example.com/mcp"`: Over streamable HTTP, with any `headers={...}`.
    - `mcp.Client(...)`, not yet entered: As you set it up, for OAuth or callbacks.

    `timeout` is the longest wait for an answer, 120 seconds by default. A policy's own `timeout`
    replaces it for that tool.

    **Policies.** A name that the server lacks is an error. To drop the tools that have no policy
    without a warning, pass on only those for which `tool.policy.classified` holds. A policy of
    yours replaces the hints. With `trust_hints`, they become:

    - Any of these four: `external_service`.
    - `readOnlyHint`: `read_only`.
    - `destructiveHint`, true if left out of a tool that writes: `destructive`, which needs
      approval.
    - `idempotentHint`: `idempotent`.
    - `openWorldHint`, true if left out: `network`.

    **Names and results.**

    - A character that vendors refuse becomes `_`, so `files.read` is `files_read` to the model and
      in `allow_tools` and `deny_tools`. Names that then clash, or are longer than 64 characters,
      end in a short hash. `prefix="shop_"` keeps two servers' tools apart.
    - The list is read once, all its pages, on entering. A tool with an invalid schema is left out
      with a warning, or is an error if you gave it a policy.
    - A result's text includes embedded text and links, and structured content as JSON when there is
      no text. Pictures, PDFs and text files come with it as optional files, so a model that is not
      known to read them goes on without. Audio and other binary resources are only named.
    - An error result fails the call, and the model reads why. So does a lost connection, with a
      note that the call may have had its effect.

    **Restarts.** What happens if the server:

    - Has forgotten the session: A new one is started, and the call that it turned away is sent
      again.
    - Is a command, and has exited: The call that finds this out fails. The next one starts the
      command again.
    - Cannot be reached: Calls fail until it can.
    - Comes back without a tool, or with other parameters for it: Calls of that tool fail until you
      enter `mcp_tools` again.

    A `Client` that you built on a transport object cannot start a second session.
    """
    if not isinstance(policies, Mapping | None):
        raise UsageError('Give policies as a dict, such as {"look": {"read_only": True}}.')
    link = Link(_address(server, headers), headers, seconds("timeout", timeout))
    try:
        listed = (await link.session()).tools
        yield _convert(link, listed, policies or {}, trust_hints, prefix)
    finally:
        await link.close()


def _address(server: Server, headers: Mapping[str, str] | None) -> Address:
    if isinstance(server, str):
        if not server.lower().startswith(("http://", "https://")):
            raise UsageError('Give a URL, or a command as a list, such as ["python", "server.py"].')
    elif headers:
        raise UsageError("`headers` are for a server that is given by its URL.")
    elif isinstance(server, Sequence):
        if not server:
            raise UsageError('The command is empty. Give one such as ["python", "server.py"].')
        command, *arguments = map(str, server)
        return StdioServerParameters(command=command, args=arguments)
    return server


def _convert(
    link: Link,
    listed: Mapping[str, types.Tool],
    policies: Mapping[str, Mapping[str, Any]],
    trust_hints: bool,
    prefix: str,
) -> list[Tool]:
    if unknown := policies.keys() - listed.keys():
        raise UsageError(
            f"There is a policy for {min(unknown)!r}, which the server lacks. "
            f"Its tools are {sorted(listed)}."
        )
    tools = []
    for own, name in _names(list(listed), prefix).items():
        one = listed[own]
        policy = policies.get(own, _hinted(one.annotations) if trust_hints else {})
        if not isinstance(policy, Mapping):
            raise UsageError(
                f'The policy of {own!r} must be a dict, such as {{"read_only": True}}.'
            )
        handler = _handler(link, one, optional_seconds("timeout", policy.get("timeout")))
        try:
            tools.append(
                Tool.from_schema(name, one.description or "", one.input_schema, handler, **policy)
            )
        except UsageError as error:
            if own in policies:
                raise
            warnings.warn(f"The MCP tool {own!r} is left out. {error}", stacklevel=4)
    return tools


def _names(own_names: Sequence[str], prefix: str) -> dict[str, str]:
    """Names that vendors accept. All that would clash get a suffix, so none takes another's."""
    plain = {own: re.sub(r"[^a-zA-Z0-9_-]", "_", prefix + own) for own in own_names}
    uses = Counter(plain.values())
    return {
        own: name
        if uses[name] == 1 and 0 < len(name) <= _LONGEST_NAME
        else f"{name[: _LONGEST_NAME - 9]}_{sha256((prefix + own).encode()).hexdigest()[:8]}"
        for own, name in plain.items()
    }


def _hinted(hints: types.ToolAnnotations | None) -> dict[str, bool]:
    """A hint that is left out has the protocol's default, which is the cautious one."""
    if hints is None or not hints.model_dump(exclude_none=True, exclude={"title"}):
        return {}
    read_only = bool(hints.read_only_hint)
    return {
        "external_service": True,
        "read_only": read_only,
        "destructive": not read_only and hints.destructive_hint is not False,
        "idempotent": bool(hints.idempotent_hint),
        "network": hints.open_world_hint is not False,
    }


def _handler(link: Link, tool: types.Tool, timeout: float | None) -> Any:
    async def call(**arguments: Any) -> str | Content:
        try:
            result = await link.call(tool, arguments, timeout)
        except MCPError as error:
            lost = error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT)
            doubt = " It may have had its effect even so." if lost else ""
            raise ServerError(f"{error.message.rstrip('.')}.{doubt}") from error
        files: list[File] = []
        texts = [_text(block, files) for block in result.content]
        has_text = any(isinstance(block, types.TextContent) for block in result.content)
        if result.structured_content is not None and not has_text:
            texts.append(as_text(result.structured_content))
        if result.is_error:
            raise ServerError("\n".join(texts) or "The tool failed, and gave no reason.")
        return Content("\n".join(texts), tuple(files)) if files else "\n".join(texts)

    return call


def _text(block: types.ContentBlock, files: list[File]) -> str:
    """A block's part of the result's text. A picture or a document is added to `files`."""
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"[Link to {block.name}: {block.uri}] {block.description or ''}".rstrip()
    if not isinstance(block, types.EmbeddedResource):
        name, kind, data = "", block.mime_type, block.data
        not_shown = f"[{block.type.capitalize()} of type {kind}, not shown.]"
    elif isinstance(resource := block.resource, types.TextResourceContents):
        return f"[Contents of {resource.uri}]\n{resource.text}"
    else:
        name, kind, data = str(resource.uri), resource.mime_type or "", resource.blob
        not_shown = f"[Binary contents of {name}, not shown.]"
    kind = kind.partition(";")[0].strip().lower()
    try:
        # Optional, because it is the server that chose to send it, whatever the model can read.
        file = File(kind, data, name=name.rpartition("/")[2], optional=True)
    except InvalidValue:
        return not_shown
    if is_left_out(file, is_known_to_see=True):
        return not_shown
    files.append(file)
    return mention(file, len(files))
