"""What a tool's author declares about it. The model does not see this."""

from decimal import Decimal
from hashlib import sha256
from typing import Literal, TypedDict

import msgspec
from msgspec.structs import force_setattr

from eventstore.errors import InvalidValue
from eventstore.values.clock import Duration, optional_seconds
from eventstore.values.usage import Money, money

from ..running.options import EFFECTS

DURATIONS = ("timeout", "approval_timeout")


def is_worth_retrying(outcome: object) -> bool:
    """Whether a tool or a node has failed in a way that another try may mend."""
    failure = getattr(outcome, "error", None)
    return failure is not None and failure.kind in ("raised", "timeout")


class ToolPolicy(
    msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    """What a tool does and needs. `@es.tool` makes it of its keywords, as `tool.policy`.

        @es.tool(payment=True, idempotent=True, timeout=30)
        def refund(order: int, cents: int) -> str: ...

        assert refund.policy.needs_approval and refund.policy.repeatable

    A tool that declares no effect, and is not idempotent or transactional, is hidden from models.
    """

    # Effects.
    read_only: bool = False
    writes_files: bool = False
    network: bool = False
    installs_dependencies: bool = False
    destructive: bool = False
    external_service: bool = False
    payment: bool = False

    # Runtime.
    idempotent: bool = False
    """Running it again with the same `ctx.idempotency_key` does no harm."""
    transactional: bool = False
    """All that it writes goes through `ctx.transaction()`."""
    timeout: float | None = None
    """Seconds for each attempt. A sync tool's thread is left to finish."""
    retries: int = 0
    """Further attempts after it raised or timed out. It must be safe to repeat."""
    cancellable: bool | None = None
    """Whether a cancel interrupts it. By default that is so only if it is safe to repeat."""
    sandbox: str | None = None
    """The kind of sandbox that the run's workspace must have."""
    max_result_chars: int | None = None
    """A longer result is cut, and says so."""
    streams_progress: bool = False
    """It may call `ctx.progress`."""
    delegates: bool = False
    """It runs sub-agents, which then share the run's limits on calls."""
    fee: Decimal | None = None
    """US dollars for each call or retry, charged when it starts, however it ends."""

    # Access.
    approval: bool | None = None
    """By default, a destructive or payment tool needs it, and no other does."""
    approval_timeout: float | None = None
    """Seconds after which a call that still waits for approval is denied."""
    interactive: bool = False
    """It needs a person at hand, so background runs do not get it."""
    paths: tuple[str, ...] = ()
    """The arguments that are paths. They must lie in the scope, or under a trusted root."""
    scope: Literal["workspace", "task"] = "workspace"
    """With "task", paths must lie under `ctx.workspace.task_root`, which is `.task` in the root."""
    trusted_roots: tuple[str, ...] = ()
    """Further folders that paths may lie under. With no workspace, a relative path starts at the
    first.
    """
    credentials: tuple[str, ...] = ()
    """The names that `ctx.credential` gives it, from `Agent(credentials=)` or the environment."""
    sensitive: tuple[str, ...] = ()
    """The arguments to redact, whatever they look like."""
    tiers: tuple[str, ...] = ()
    task_kinds: tuple[str, ...] = ()
    """If either is given, only runs of these tiers, or for these kinds of task, get the tool."""
    needs: tuple[str, ...] = ()
    """Capabilities that the model must have."""

    def __post_init__(self) -> None:
        harmless = ("read_only", "network", "external_service")
        writes = [name for name in self.effects if name not in harmless]
        if self.read_only and writes:
            raise InvalidValue(f"A tool cannot be both read_only and {writes[0]}.")
        for name in DURATIONS:
            force_setattr(self, name, optional_seconds(f"A tool's {name}", getattr(self, name)))
        for name, least in (("retries", 0), ("max_result_chars", 1)):
            if (value := getattr(self, name)) is not None and not value >= least:
                raise InvalidValue(f"A tool's {name} cannot be {value!r}.")
        if self.retries and not self.repeatable:
            raise InvalidValue(
                "A tool that failed may have had its effect, so retries= needs one that is safe "
                "to repeat. Declare it read_only, idempotent or transactional."
            )
        if self.fee is not None:
            money("fee", self.fee)

    @property
    def effects(self) -> list[str]:
        """The names of the effects that it declares."""
        return [name for name in EFFECTS if getattr(self, name)]

    @property
    def classified(self) -> bool:
        """Whether it declares enough to be shown to a model."""
        return bool(self.effects) or self.repeatable

    @property
    def repeatable(self) -> bool:
        """Whether it may run again when nobody knows if it ran."""
        return self.read_only or self.idempotent or self.transactional

    @property
    def needs_approval(self) -> bool:
        """`approval`, or its default."""
        return (self.destructive or self.payment) if self.approval is None else self.approval

    @property
    def interruptible(self) -> bool:
        """`cancellable`, or its default."""
        return self.repeatable if self.cancellable is None else self.cancellable

    @property
    def identity(self) -> str:
        """A digest that changes whenever the policy does."""
        return sha256(msgspec.json.encode(self)).hexdigest()[:16]


_Names = list[str] | tuple[str, ...] | set[str] | frozenset[str]  # A lone str is none of these.


class PolicyOptions(TypedDict, total=False):
    """The fields of ToolPolicy as keywords, for type checkers."""

    read_only: bool
    writes_files: bool
    network: bool
    installs_dependencies: bool
    destructive: bool
    external_service: bool
    payment: bool
    idempotent: bool
    transactional: bool
    timeout: Duration | None
    retries: int
    cancellable: bool | None
    sandbox: str | None
    max_result_chars: int | None
    streams_progress: bool
    delegates: bool
    fee: Money | None
    approval: bool | None
    approval_timeout: Duration | None
    interactive: bool
    paths: _Names
    scope: Literal["workspace", "task"]
    trusted_roots: _Names
    credentials: _Names
    sensitive: _Names
    tiers: _Names
    task_kinds: _Names
    needs: _Names
