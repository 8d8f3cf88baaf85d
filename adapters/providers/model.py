"""What a wire must supply to be a model, and the opening of a conversation."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import ClassVar

from eventstore.errors import UsageError
from eventstore.harness.models.model import Conversation
from eventstore.values.messages import Setup

from .clients import client_for
from .conversation import HttpConversation
from .documents import Object
from .options import ModelOptions
from .reader import ResponseReader
from .schemas import Grammar, narrowed
from .writer import RequestWriter


class HttpModel(ModelOptions, ABC):
    """A model behind an HTTP API. It holds no connection, so any number of runs can share it.

    The keywords of every provider are:

    - `base_url`, `api_key`: by default from the environment, which is read when a run starts. A
      local server needs no key, and gets the vendor's if that is set. A `base_url` on another
      vendor's host gets that vendor's key. For any other, give `api_key`.
    - `stream` (default: True): pass on the reply as it arrives.
    - `client`: your `httpx.AsyncClient`, which stays yours to close.
    - `headers`: added to each request. `anthropic-version` is `2023-06-01` unless set here.
    - `max_retries` (default: 2): further tries after a temporary failure.
    - `timeout` (default: 600): seconds of silence, with 10 to connect, or an `httpx.Timeout`. It
      overrides the client's.
    - `price`: a `Price` that overrides all others.
    - `max_output_tokens`: sent under each vendor's name for it.
    - `capabilities`, `context_window`, `local`: override the catalog. `capabilities` is taken as
      the whole list.
    - `structured_output`: whether to send a typed output's schema as such, whatever the catalog
      says.

    Any other keyword is a setting: it goes in the request body and in the journal. `tools=` adds
    server-side tools to the agent's own. `None` removes a default, as in `stream_options=None`.

    Keys, credential headers and secrets in the URL show as `[hidden]` in errors and metadata. So do
    settings named `api_key`, `authorization`, `authorization_token` or `headers`, in any letter
    case, in the journal.

    **Connections.** The runs of one event loop share their connections, without cookies. Up to 100
    for each host are kept between requests, and they close when the loop ends. Each `run_sync` has
    a loop of its own.

    A connection works only on the loop that made it. So those of your own `client` belong to the
    first loop that uses it, and are closed when that ends. Other loops meanwhile, and `run_sync`,
    use its settings with a new connection for each request. If you wrap httpx's transport in one of
    your own, give each loop a client.

    **What is sent back.** A wire is the format of one API: Chat Completions, Responses or Messages.
    Reasoning, signatures, citations and server-side tool blocks go back unchanged to the wire, host
    and model that they came from, and Claude's go to any Claude on the Messages API. Any other
    model gets only the text and the calls.

    Where a vendor would refuse the history, the request differs from the journal:

    - A call id that is empty, repeated or from another model: A new id, such as `c00000001`.
    - Arguments that are not a JSON object: `{"invalid_json": "…"}`.
    - A made-up tool name, such as `multi_tool_use.parallel`: `_` for each illegal character, and at
      most 64 in all.
    - A call that Gemini 3 or later did not sign: Google's placeholder for a signature.
    - A user's message straight after a result, for Mistral: An `(empty)` reply between them.
    - A schema's object with no `properties`, or array with no `items`: Empty ones.
    - `anyOf`, `oneOf`, `allOf`, `not`, `enum` or `$ref` at the top of a schema: One object with all
      the properties, and the rule in its description. Calls are checked against the original.
    - A lone surrogate: U+FFFD.
    - Empty text where text is required: `(empty)`.

    The images of a `Prompt` go before its text, as base64 or as a URL. The history may change
    between calls, as when it is trimmed: a message that was in the call before is not encoded
    again.

    **Structured output.** It is sent if the catalog says that the model has it, and recorded as
    `setup.output` in `run.setup_changed`. Some vendors have conditions:

    - OpenAI, Anthropic: Unless the settings add server-side tools.
    - Mistral, OpenRouter, Together, xAI, and any model on your own Ollama: If the run has no tools.
    - Groq: If the run has no tools, and `stream=False`.
    - DeepSeek: Never.

    `structured_output=True` or `False` overrides those, and a format in your settings comes first.
    The schema that is sent has only the structure, with every field required. It is left out for a
    type that has no such form: one that is not a class, or has a `dict`, `Any`, a tuple of fixed
    length, recursion, an optional field that the model would have to invent, or more than the
    vendor's limits allow. If a server refuses it, the request is made again without, and
    `ProviderMetadata` says `structured_output: refused`.

    **Caps on output.** A budget can cap one call's output. A cap never raises the model's own
    limit.

    - Anthropic's `budget_tokens` is not below the cap: It becomes half the cap, and at least 1,024.
      At a cap of 1,024 or less, thinking is off.
    - The cap is below 16 on the Responses API, which refuses that: Nothing is sent, and the call
      fails as `cut_off`.
    - The model has no limit set, and refuses the cap as too high: The cap is halved, up to three
      times.
    - A server of your own, on Chat Completions: The limit is sent as `max_tokens`, for many ignore
      `max_completion_tokens`. That is used for OpenAI's models, on Azure, and when a server asks
      for it.
    - A Grok model that reasons: xAI's limit leaves out reasoning, so the budget holds 65,536 tokens
      beside the cap. Reasoning past that is charged as an overrun.

    **Retries.** `connection` failures and statuses 408, 409, 429 and 500 or above are retried,
    unless part of the reply has already been passed on. `x-should-retry` overrides the status. The
    wait is `retry-after-ms`, else `Retry-After`, else a jittered 0.5 to 8 seconds. A wait above 120
    seconds fails the call at once. Redirects are not followed. The usage that each try reported is
    counted.

    A response may have 16 MiB in a body or an event, 128 MiB and 4 million lines in a stream, 100
    levels of nesting and 10,000 parts. It may be packed with gzip, once.
    """

    path: ClassVar[str]
    format_field: ClassVar[tuple[str, str | None]]
    """Where structured output goes in the body: a field, and perhaps a key inside it."""
    grammar: ClassVar[Grammar] = Grammar()

    @abstractmethod
    def new_writer(self, setup: Setup) -> RequestWriter:
        """Make the encoder of one conversation's requests."""

    @abstractmethod
    def new_reader(self) -> ResponseReader:
        """Make the decoder of one response."""

    def output_schema(self, schema: Object, has_tools: bool) -> Object | None:
        """An output's schema as it would be sent for structured output, or None if it would not."""
        field, key = self.format_field
        if field in self.settings and (key is None or key in (self.settings[field] or [key])):
            return None  # The settings have a format of their own.
        wanted = self._structured_output
        if wanted is None:
            wanted = self.takes_format(has_tools)
        return narrowed(schema, self.grammar) if wanted else None

    def takes_format(self, has_tools: bool) -> bool:
        """Whether it is known to have structured output. Server-side tools may rule that out."""
        return "structured_output" in (self.capabilities or ()) and not self.settings.get("tools")

    @abstractmethod
    def output_format(self, schema: Object) -> Object:
        """The request's setting that asks for structured output with this schema."""

    @asynccontextmanager
    async def open(self, setup: Setup) -> AsyncIterator[Conversation]:
        """Begin a conversation. This checks the set-up, and sends nothing."""
        if self._client is not None and self._client.is_closed:
            raise UsageError("The client given as client= is closed. Keep it open for the run.")
        endpoint = self.endpoint(self.path)
        writer = self.new_writer(setup)
        if setup.output:
            writer.ask_for_format(*self.format_field, self.output_format(setup.output))
        async with client_for(endpoint.host, self._client):
            pass  # If httpx cannot start, that is a fault of set-up.
        yield HttpConversation(self, endpoint, writer, self.new_reader)
