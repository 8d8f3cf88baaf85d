"""What the rules share: spans, and the punctuation of settings, as pieces of patterns.

Text may have been put into JSON several times over, so each piece allows for backslashes. A NUL is
the edge of a string in flattened data: it counts as a quote, and no value goes past it.
"""

import functools
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

# Translated by this table, a text has `a` for each character of a name or a token, and else NUL.
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-+/.").encode()
_MARKS = bytes(b"a"[0] if byte in _TOKEN_BYTES else 0 for byte in range(256))
_LONG_WORD = b"a" * 20


class Span(NamedTuple):
    start: int
    end: int
    name: str
    category: str = "secrets"


class Scanned:
    """A text in the forms that the rules read. A character has the same place in each."""

    def __init__(self, text: str) -> None:
        self.text, self.raw = text, text.encode("ascii", "replace")
        self.lower, self.marked = self.raw.lower(), self.raw.translate(_MARKS)
        self.table_ends: dict[int, int] = {}
        """Of the tables that a rule has read, by their starts. The next rule need not."""

    def long_words(self) -> Iterator[tuple[int, int]]:
        """Where tokens may be. `find` skips ahead, and a pattern would not."""
        end = 0
        while (start := self.marked.find(_LONG_WORD, end)) >= 0:
            if (end := self.marked.find(0, start)) < 0:
                end = len(self.marked)
            yield start, end


@functools.cache
def compiled(pattern: str) -> re.Pattern[bytes]:
    """On first need, for most programs never need most of them."""
    return re.compile(pattern.encode())


QUOTE = r"""(?:\\{0,15}+["'`\0])"""
BLANKS = r"[ \t]{0,40}+(?:\\{1,8}+t[ \t]{0,40}+){0,8}+"
BREAK = r"(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)"
SPACE = r"\s{0,80}+(?:\\{1,8}+[nrt]\s{0,80}+){0,8}+"
"""Blanks and line breaks, or none."""

QUOTED = (
    r"""(?:[bfruNE@]?(?:(?:\\{0,15}+["']){2}(?=\\{0,15}+["']\w))?+(?P<quote>\\{0,15}+["'`])"""
    r"(?P<quoted>(?:[^\n\0\\\"'`]++|(?<=\w)''(?=\w)|(?!(?P=quote))(?:\\++[\"'`]?|[\"'`]))*+)"
    r"|(?P<edge>\0)(?P<whole>[^\0]*+))"
)
"""A value in quotes, even if they never close, or a whole string of data. SQL doubles a quote."""
# A separator ends a bare value only if a blank, a quote or the next `name=` follows it.
BARE = (
    r"""(?P<bare>(?:[^\s\0"'`&,;\\]++"""
    r"""|[&,;](?![\s\0"'\\]|\Z|[A-Za-z][\w ]{0,40}=)"""
    r"""|\\\\?+(?![\\nrtu"'\s\0]|\Z)|\\u(?!00[0-7])[0-9a-f]{4})++)"""
)
SCHEME = r"(?:(?:bearer|basic|token|apikey|api-key|key|bot|ssws|oauth|negotiate|ntlm) |base64:)"
"""What may come before the credential itself, as in an `Authorization` header."""
