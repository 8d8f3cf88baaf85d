"""What the rules share: spans, and the punctuation of settings, as pieces of patterns.

Text may have been put into JSON several times over, so each piece allows for backslashes. A NUL is
the edge of a string in flattened data: it counts as a quote, and no value goes past it.
"""

import functools
import re
import string
from typing import NamedTuple

_KINDS = {
    "a": string.ascii_lowercase,
    "A": string.ascii_uppercase,
    "0": string.digits,
    "_": "_",
    "+": "+",
    "-": "-/.",
}
_SHAPES = bytes(
    ord(next((kind for kind, some in _KINDS.items() if chr(byte) in some), " "))
    for byte in range(256)
)


class Span(NamedTuple):
    start: int
    end: int
    name: str
    category: str = "secrets"


class Scanned:
    """A text in the forms that the rules read. A character has the same place in each."""

    def __init__(self, text: str) -> None:
        self.text, self.raw = text, text.encode("ascii", "replace")
        self.lower = self.raw.lower()
        self.shapes = self.raw.translate(_SHAPES)
        """Each character's kind, or a blank if it is no part of a name or a token: `Aa0 a_a`.

        Patterns are fastest if they begin with fixed text, and here every word follows a blank.
        """
        self.table_ends: dict[int, int] = {}
        """Of the tables that a rule has read, by their starts. The next rule need not."""

    def start_of_word(self, at: int, longest: int) -> int:
        earliest = at - longest if at > longest else 0
        return self.shapes.rfind(32, earliest, at) + 1 or earliest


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
