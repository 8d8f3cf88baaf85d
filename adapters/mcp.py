"""An MCP server's tools as ours. The user says what each may do; the server's word is a hint."""

import asyncio
import re
import warnings
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from hashlib import sha256
from typing import Any

from eventstore.errors import Error, UsageError
from eventstore.harness.tools.tool import Tool
from eventstore.messages import as_text

from .versions import require

require("mcp", ">=2.4,<3", "mcp")

import httpx2  # noqa: E402
import mcp_types as types  # noqa: E402
from mcp import Client, MCPError, StdioServerParameters  # noqa: E402
from mcp.client.streamable_http import streamable_http_client  # noqa: E402

Server = str | Sequence[str] | StdioServerParameters | Client

MOST_PAGES = 10_000
_LONGEST_NAME = 64


class ServerError(Error):
    """An MCP server could not be reached, or reported that a call failed."""


class _Link:
    """What the SDK does not tell of a connection: why it failed, and whether it is usable here."""

    def __init__(self) -> None:
        self.advice = "Check its command or URL."
        self._loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()

    async def note_status(self, response: httpx2.Response) -> None:
        if response.is_error and response.request.method == "POST":
            self.advice = f"It answered HTTP {response.status_code}. Check its URL and `headers`."

    def close(self) -> None:
        self._loop = None

    def require_usable(self) -> None:
        if self._loop is not asyncio.get_running_loop():
            raise UsageError(
                "An MCP tool works only inside its `async with mcp_tools(...)` block, and on that "
                "block's event loop. Await the agent's run there."
            )


@asynccontextmanager
async def mcp_tools(
    server: Server,
    policies: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    trust_hints: bool = False,
    prefix: str = "",
    headers: Mapping[str, str] | None = None,
    timeout: float = 120,
) -> AsyncIterator[list[Tool]]:
    """Connect to a URL, start a command, or enter a Client, and give the server's tools.

    `policies` has ToolPolicy's keywords under the server's own name for each tool. A tool that
    has none is hidden from the model, unless the server annotates it and you `trust_hints`.
    """
    if not isinstance(policies, Mapping | None):
        raise UsageError('Give policies as a dict, such as {"look": {"read_only": True}}.')
    failure: Exception | None = None
    link = _Link()
    try:
        async with AsyncExitStack() as stack:
            client = await _connect(stack, link, server, headers, timeout)
            stack.callback(link.close)
            listed = await _list(client)
            try:
                yield _convert(client, link, listed, policies or {}, trust_hints, prefix)
            except Exception as error:  # Or the SDK's task groups would wrap it.
                failure = error
    except Exception as error:
        if isinstance(error, Error):
            raise
        raise ServerError(
            f"The MCP server could not be used: {_cause(error)}. {link.advice}"
        ) from error
    if failure:
        raise failure


async def _connect(
    stack: AsyncExitStack,
    link: _Link,
    server: Server,
    headers: Mapping[str, str] | None,
    timeout: float,
) -> Client:
    target: Any = server
    if isinstance(server, str):
        if not server.lower().startswith(("http://", "https://")):
            raise UsageError('Give a URL, or a command as a list, such as ["python", "server.py"].')
        http = httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(timeout, read=None))
        http.event_hooks["response"].append(link.note_status)
        await stack.enter_async_context(http)
        # So that a broken connection fails one call, and does not cancel the runs inside.
        target = streamable_http_client(server, http_client=http, keep_open_on_network_error=True)
    elif headers:
        raise UsageError("`headers` are for a server that is given by its URL.")
    elif isinstance(server, Sequence):
        command, *arguments = map(str, server)
        target = StdioServerParameters(command=command, args=arguments)
    client = target if isinstance(target, Client) else Client(target, read_timeout_seconds=timeout)
    return await stack.enter_async_context(client)


async def _list(client: Client) -> dict[str, types.Tool]:
    listed: dict[str, types.Tool] = {}
    cursors: list[str | None] = [None]
    while len(cursors) <= MOST_PAGES:
        page = await client.list_tools(cursor=cursors[-1])
        listed |= {one.name: one for one in page.tools}
        if not page.next_cursor:
            return listed
        if page.next_cursor in cursors:
            break
        cursors.append(page.next_cursor)
    raise ServerError("its list of tools does not end")


def _convert(
    client: Client,
    link: _Link,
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
        handler = _handler(client, link, own, policy.get("timeout"))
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


def _handler(client: Client, link: _Link, name: str, timeout: float | None) -> Any:
    async def call(**arguments: Any) -> str:
        link.require_usable()
        try:
            result = await client.call_tool(name, arguments, timeout)
        except MCPError as error:
            lost = error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT)
            doubt = " It may have had its effect even so." if lost else ""
            raise ServerError(f"{error.message.rstrip('.')}.{doubt}") from error
        texts = [_text(block) for block in result.content]
        has_text = any(isinstance(block, types.TextContent) for block in result.content)
        if result.structured_content is not None and not has_text:
            texts.append(as_text(result.structured_content))
        if result.is_error:
            raise ServerError("\n".join(texts) or "The tool failed, and gave no reason.")
        return "\n".join(texts)

    return call


def _text(block: types.ContentBlock) -> str:
    """A tool's result is text, so the model is told of what it cannot be shown."""
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"[Link to {block.name}: {block.uri}] {block.description or ''}".rstrip()
    if not isinstance(block, types.EmbeddedResource):
        return f"[{block.type.capitalize()} of type {block.mime_type}, not shown.]"
    if isinstance(resource := block.resource, types.TextResourceContents):
        return f"[Contents of {resource.uri}]\n{resource.text}"
    return f"[Binary contents of {resource.uri}, not shown.]"


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).rstrip(".") or type(error).__name__
