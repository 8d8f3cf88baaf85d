"""Where requests go and with which credentials, and how those stay out of what is recorded."""

import ipaddress
import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote

import httpx

from eventstore.errors import UsageError

from .clients import client_for, connection_headers
from .vendors import ANTHROPIC, CHAT_VENDORS, Vendor

HIDDEN = "[hidden]"

_OWNERS = {httpx.URL(each.base_url).netloc: each for each in [ANTHROPIC, *CHAT_VENDORS.values()]}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[ -~]*")
_SECRET_NAME = re.compile("auth|key|token|secret|cookie")
_SECRET_SETTING = re.compile(r"(authorization(_?token)?|api[_-]?key|headers)$", re.IGNORECASE)


class Endpoint:
    """One vendor's URL and headers, from the arguments or else from the environment."""

    def __init__(
        self,
        vendor: Vendor,
        path: str,
        base_url: str | None,
        api_key: str | None,
        key_header: str,
        headers: Mapping[str, str],
        client: httpx.AsyncClient | None,
    ) -> None:
        self._client = client
        base = base_of(vendor, base_url)
        root, mark, query = base.raw_path.partition(b"?")
        self.url = base.copy_with(raw_path=root.rstrip(b"/") + path.encode() + mark + query)
        self.host = base.netloc.decode()
        self.headers = {name.lower(): value.strip() for name, value in headers.items()}

        # A base_url that leads to another vendor gets that vendor's key.
        owner = owner_of(base)
        variable = (owner or vendor).key_variable
        key = (os.environ.get(variable, "") if api_key is None else api_key).strip()
        has_own_key = self.headers.keys() & {key_header, "authorization"}
        if key and api_key is None and not (owner or _may_have_key(vendor, base)):
            if not has_own_key:
                raise UsageError(
                    f"{variable} is for {vendor.name}, and base_url leads to {self.host}. "
                    'Say which key to send there with api_key=, or pass api_key="" to send none.'
                )
        elif key:
            prefix = "Bearer " if key_header == "authorization" else ""
            self.headers.setdefault(key_header, prefix + key)
        elif owner and owner.needs_key and not has_own_key:
            raise UsageError(f"No API key for {owner.name}. Set {variable}, or pass api_key=.")

        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
                what = f"The API key ({variable} or api_key=)" if name == key_header else "A header"
                raise UsageError(f"{what} has a character that HTTP cannot carry. Copy it again.")
        theirs = () if client is None else client.headers.items()
        self._secrets = _find_secrets(self.url, [*theirs, *self.headers.items()])

    @asynccontextmanager
    async def request(
        self, method: str, url: httpx.URL, headers: Mapping[str, str] = {}, **options: Any
    ) -> AsyncIterator[httpx.Response]:
        """Send with the credentials. It follows no redirect, which could carry them elsewhere."""
        headers = {**self.headers, **connection_headers(self._client), **headers}
        async with (
            client_for(self.host, self._client) as client,
            client.stream(method, url, headers=headers, follow_redirects=False, **options) as reply,
        ):
            yield reply

    def hide_secrets(self, text: str) -> str:
        """Servers quote keys and URLs in their errors, and errors are journaled."""
        for secret in self._secrets:
            if len(secret) >= 8:
                text = text.replace(secret, HIDDEN)
            else:
                # A dummy key such as "x" must not be cut out of every word that has it.
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", HIDDEN, text)
        return text


def _may_have_key(vendor: Vendor, base: httpx.URL) -> bool:
    """Whether a host that is no vendor's may be sent the key that is in the environment."""
    return is_local(base.host) or base.netloc == base_of(vendor, None).netloc


def _find_secrets(url: httpx.URL, headers: list[tuple[str, str]]) -> list[str]:
    """All that could be a credential, longest first because one may contain another."""
    found = {url.password or url.username}
    for name, value in url.params.multi_items():
        if len(value) >= 20 or _SECRET_NAME.search(name.lower()):
            found.update([value, quote(value, safe="")])
    found.update(segment for segment in url.path.split("/") if len(segment) >= 20)
    found.update(value.rpartition(" ")[2] for name, value in headers if _SECRET_NAME.search(name))
    return sorted(found - {""}, key=len, reverse=True)


def public_settings(settings: Any) -> Any:
    """A copy without the credentials that some settings carry, such as an MCP server's token."""
    if isinstance(settings, list):
        return [public_settings(each) for each in settings]
    if isinstance(settings, dict):
        return {
            name: HIDDEN if _SECRET_SETTING.search(name) else public_settings(value)
            for name, value in settings.items()
        }
    return settings


def owner_of(base: httpx.URL) -> Vendor | None:
    """The vendor whose own host this is."""
    return _OWNERS.get(base.netloc)


def is_local(host: str) -> bool:
    """By its name alone, with no look-up."""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def base_of(vendor: Vendor, base_url: str | None) -> httpx.URL:
    base_url = base_url or os.environ.get(vendor.url_variable)
    try:
        url = httpx.URL(str(base_url or vendor.base_url).strip())
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass  # The message would quote the URL, which may hold a key.
    raise UsageError(
        f"The base URL (base_url= or {vendor.url_variable}) is not an HTTP URL. "
        f"Write it like {vendor.base_url}."
    )
