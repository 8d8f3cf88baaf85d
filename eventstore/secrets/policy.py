"""What an application can choose about redaction."""

from collections.abc import Callable, Sequence
from typing import Literal, get_args

import msgspec

from ..errors import InvalidValue
from ..events import CATEGORIES, Event
from ..records import Record

Action = Literal["keep", "mask", "drop"]


class Redaction(msgspec.Struct, frozen=True, kw_only=True):
    """For each category: `keep` it, `mask` it (encrypted, revealable) or `drop` it for good.

    What is dropped is gone for good: a run that needs it again raises `ContentDropped` when it is
    resumed, replayed, forked or continued on its thread. The categories cover:

    - `secrets`: credentials, as below.
    - `personal_data`: e-mail addresses, phone numbers, card numbers and IBANs.
    - `prompts`: a run's input, images and files, its instructions, and steered messages.
    - `model_output`: the model's text, summaries, and the run's output.
    - `reasoning`: reasoning, with its signatures.
    - `tool_arguments`, `tool_results`: those, with tools' errors and progress.
    - `provider_payloads`: metadata, and the blocks that a vendor wants back.

    A graph's state counts as both `prompts` and `model_output`, and what `ctx.step` records as
    `tool_results`.

    A task that does a run's call is hidden as that call would be. For a deferred tool call, the
    input counts as `tool_arguments` and the result as `tool_results`. For a graph's `ctx.task`, a
    deferred node or a fan-out's item, both count as state. Its errors and answers count as
    `tool_results`. If any of these is dropped, the run that waits for the task fails with
    `ContentDropped`, so use `mask` there. Cards, and the tasks that you spawn yourself, are in no
    category: only credentials and personal data are hidden in them.

    **What counts as a credential.**

    - Known formats: Keys and tokens of OpenAI, Anthropic, Google, AWS, GitHub, GitLab, Slack,
      Stripe, Docker, Hugging Face and many others; JWTs.
    - Private keys: PEM blocks, also cut off, and in base64 as Kubernetes has them.
    - In addresses: `postgresql://app:…@db`, `https://…@github.com`, a long `key=` or `sig=`, and
      the connection strings of ODBC, .NET, JDBC and Go.
    - Values by their name: After `password`, `secret`, `api_key`, `authorization`, `cookie`,
      `token`, `DB_PASS`, `MAPS_KEY` and the like: in data, JSON, YAML, XML, `.env` files,
      Dockerfiles, code and prose; in a pair, as a `name` with a `value`, or as the `old` and
      `new` of a change in JSON or data.
    - Random tokens: Of any form, a few words after a credential's name, or as an environment
      variable that is no id or digest.
    - In SQL and tables: `PASSWORD '…'`, `IDENTIFIED BY '…'`, and a `password` column of an
      `INSERT`, a `COPY`, CSV, Markdown or a shell's table; `.pgpass`; `crypt`'s hashes. An
      `INSERT` must name its columns, or come right after its `CREATE TABLE`.
    - In commands: The password options of `mysql`, `mariadb`, `mongosh`, `sqlcmd`, `redis-cli`,
      `sshpass`, `ldapsearch`, `docker login` and their kin, and `curl -u`, as text or as a list of
      arguments; what is piped to `sudo -S` or `--password-stdin`.
    - Your own: `Redaction(values=[...], patterns=[...])`, and `journal.add_secret(value)`. A value
      has 6 characters or more.
    - A tool's: The arguments in `@es.tool(sensitive=[...])`, and what `ctx.credential` gives.

    A value is judged as well as its name. The less the name says, the more the value must look like
    a secret.

    - `password`, `pwd`, `DB_PASS`: Any value, even a word or a phrase.
    - `secret`, `api_key`, `access_token`, `pass`: A value of 6 characters or more.
    - `authorization`, `credentials`, `MAPS_KEY`: One with digits or symbols among its letters.
    - `token`, `maps_key`: A random one of 16 characters or more.
    - `cache_key`, `public_key`, `page_token`: Nothing, unless it has a known format.

    Under any name, these stay as they are: statuses (`approved`), remarks
    (`Must have 8 characters`), code (`settings.api_key`), variables (`${API_KEY}`), blanks to fill
    in (`<your key>`) and paths.

    All text and bytes in an event are scanned, dict keys too. Streamed deltas are scanned across
    their boundaries: a tail that may be the start of a credential is held back until that is known.
    In deltas, a column's name reaches only the rows that are within 600 characters of it.

    Stream names, ids, tenants and actors are looked up, so they cannot be masked. One that holds a
    credential is refused, as is an entity's id that holds anything else which the policy hides. A
    filter on a label's hidden value is refused too. A job's name, such as `reset-password:user-42`,
    is no credential. The messages of our errors are masked too.

    The rules apply when an event is written. A resume and a replay read the originals, so they do
    not depend on what the rules hid then or would hide today.

    **How long a registered value is hidden.**

    - `values` and `add_secret`: in all that the journal writes, as long as it is open.
    - What `ctx.credential` gives: in all that the journal writes, until the run ends or pauses. The
      latest value of each name stays hidden after that.
    - The same, and a `sensitive` argument: in the run and its sub-agents, for the whole run.

    The registered values that an event holds are sealed with it. A run or a task that is shown the
    original hides them too, in whatever process: after a resume, later in a thread, in a fork, or
    as the input of a queued run.

    **Hooks.** `on_write` may be called more than once for an event. If what a hook raises quotes a
    credential, you get an `InvalidValue` with the masked text in its place.
    """

    secrets: Action = "mask"
    personal_data: Action = "keep"
    prompts: Action = "keep"
    model_output: Action = "keep"
    reasoning: Action = "keep"
    tool_arguments: Action = "keep"
    tool_results: Action = "keep"
    provider_payloads: Action = "keep"
    values: Sequence[str] = ()
    """Secrets of the application's own, which have no form that we could know them by."""
    patterns: Sequence[str] = ()
    """Regular expressions for more secrets. A group named `value` narrows what is hidden."""
    on_write: Callable[[Event], Event] | None = None
    """Gives the event to store in place of each, before redaction. If it raises, none is."""
    on_read: Callable[[Record], Record] | None = None
    """Gives the record to show in place of each. Folds, resume and replay do not go through it."""

    def __post_init__(self) -> None:
        for category in CATEGORIES:
            if getattr(self, category) not in get_args(Action):
                raise InvalidValue(f"Redaction's {category} must be 'keep', 'mask' or 'drop'.")
        if isinstance(self.values, str) or isinstance(self.patterns, str):
            raise InvalidValue("Redaction's values and patterns are lists, even of one.")

    def __repr__(self) -> str:
        return f"Redaction({', '.join(f'{name}={getattr(self, name)!r}' for name in CATEGORIES)})"
