"""Which rules are worth running on a text, found in one pass over it.

RE2 looks for all its patterns at once, in a few milliseconds for a megabyte. It cannot look ahead
or behind, as the rules do, so each rule has a simpler pattern that matches wherever the rule does.

A hint should reach only a few words. One with `.*` doubles the states of RE2's automaton, which is
many times slower once they no longer fit its cache.
"""

import os
import re
from collections.abc import Sequence

import re2  # type: ignore[import-untyped]


def loosened(pattern: str) -> str:
    """A hint that matches all that this pattern does.

    RE2 cannot look around or be possessive, and long counts would give it too many states.
    """
    pattern = re.sub(
        r"\{([0-9]{2,})(?:,[0-9]*)?\}", lambda n: f"{{{min(int(n[1]), 12)},}}", pattern
    )
    pattern = re.sub(r"\(\?<?[=!](?:[^()]|\([^()]*\))*\)", "", pattern)
    return re.sub(r"(?<=[}*+?])\+", "", pattern)


class Hints:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._set: re2.Set | None = None
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def found_in(self, text: str) -> list[int]:
        """The numbers of the patterns that the text has."""
        raw = text.encode("ascii", "replace")
        found: list[int] | None = (self._set or self._compile()).Match(raw)
        if found is None:  # RE2 says no more than this when it fails.
            return list(range(len(self._patterns)))
        found.remove(len(self._patterns))
        return found

    def _compile(self) -> re2.Set:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        compiled = re2.Set.SearchSet(options)
        for pattern in (*self._patterns, "^"):  # The last is always found.
            compiled.Add(pattern.encode())
        compiled.Compile()
        self._set = compiled
        return compiled

    def _forget(self) -> None:
        """A thread of the parent process may have held one of RE2's locks."""
        self._set = None
