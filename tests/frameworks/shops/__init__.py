"""One support agent in each framework, on the vendors' own clients.

It has a guardrail that asks a model, a tool that runs an agent, middleware that takes e-mail
addresses out of its messages, a refund that needs approval, and a shipment that can crash.
"""

import importlib
import os
import re
import signal
from dataclasses import dataclass
from pathlib import Path

GUARD, RESEARCH = "You guard.", "You research."


@dataclass
class BaseShop:
    """`ask` starts an invocation, and `resume` goes on with the answers on record.

    Orders in `reject` are rejected through the framework, and those in `approve` approved there.
    """

    url: str
    wire: str
    folder: Path
    streams: bool = False
    crashes: bool = False
    instructions: str = "You are the shop."
    guard_instructions: str = GUARD
    research_instructions: str = RESEARCH
    refund_description: str = "Pay an order back."
    needs_approval: bool = True
    redacts: bool = True

    @property
    def effects(self):
        log = self.folder / "effects"
        return log.read_text().splitlines() if log.exists() else []

    def do(self, effect):
        with (self.folder / "effects").open("a") as log:
            log.write(f"{effect}\n")
        if self.crashes and effect.startswith("ship"):
            os.kill(os.getpid(), signal.SIGKILL)
        return f"Did {effect}."

    def redact(self, text):
        return re.sub(r"\S+@\S+", "[REDACTED_EMAIL]", text) if self.redacts else text


def shop(framework, url, wire, folder, **options):
    return importlib.import_module(f"{__name__}.{framework}").Shop(
        url, wire, Path(folder), **options
    )


def script(call):
    """The shop researches, asks for two refunds, ships, and is done. It only answers a question."""
    if call.instructions.endswith((GUARD, RESEARCH)):  # Pydantic AI may put its own first.
        return "Fine." if call.instructions.endswith(GUARD) else "Both are due."
    prompt = max(at for at, one in enumerate(call.messages) if one[0] == "user")
    if call.messages[prompt][1].endswith("?"):
        return "Yes."
    steps = [
        [("research", {"input": "Are they due?"})],
        [("refund", {"order": 7}), ("refund", {"order": 8})],
        [("ship", {"order": 9})],
    ]
    made = {one[2] for one in call.messages[prompt:] if one[0] == "call"}
    return next((step for step in steps if step[0][0] not in made), "All done.")
