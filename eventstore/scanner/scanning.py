"""Finding sensitive spans in text, whole or as it trickles in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from . import personal, rules
from .flat import EDGE, flatten
from .hints import Hints
from .personal import Pattern
from .registered import Spelling, Values
from .syntax import Scanned
from .syntax import Span as Span
from .tables import EXTENT

WINDOW = 2**17
"""Longer text is scanned in windows of this size, between which other threads can run."""
_MARGIN = 2**12
"""How far a window looks to each side. No rule needs more to tell that a secret has begun."""
_WINDOWS_KEPT = 4096
_scanned: dict[bytes, list[Span]] = {}
"""The spans of recent windows, by their digest. A large value is often in several events."""

_HINTS = Hints([rule.hint for rule in rules.RULES])
# An ending that completes any credential which a text has begun.
_COMPLETION = "A1" * 16 + ".ab1Cd2ab1cd2ab1.a1bc2de3"
_setting = re.compile(r"[pPsSmM](?i:ass|w|ecret|nemonic)\w*+\W{0,4}?[:=]|echo |net user ").search
_SETTING_LENGTH = 128
"""The end of a setting or a command can make a password of its start, so this much is held back."""
_open_value = re.compile(r"""alue\\*+["']:(?=[^}]*+\Z)""").search
"""A later field of its object may name a credential, as in {"value": …, "name": "api_key"}."""
_CONTEXT = 600
"""How many characters that have gone out are scanned again with the next delta."""


class Scanner:
    """Knows the built-in rules, and whatever it is given besides."""

    def __init__(
        self, more: Sequence[Pattern] = (), values: Values | None = None, own: Values | None = None
    ) -> None:
        self.more = more
        self.values = Values() if values is None else values
        """Those that are hidden in all that a journal writes."""
        self.own = own
        """Those that are hidden in what one run writes."""

    def suspects(self, data: str) -> bool:
        """A quick look at JSON. If it is False, no string in there has a span."""
        has_values = self.values.spellings or (self.own is not None and self.own.spellings)
        if not (self.more or has_values or len(data) > WINDOW or _has_a_hint(data)):
            return False
        text = flatten(data)
        return bool(self.more or credentials(text) or self.registered(text))

    def spans(self, text: str) -> list[Span]:
        """In order, and joined where they overlap."""
        return joined(credentials(text.replace(EDGE, "\n")) + self.given_spans(text))

    def given_spans(self, text: str) -> list[Span]:
        """Those of the patterns and the values that it was given."""
        found = [span for pattern in self.more for span in pattern.find(text)]
        for spelling, _ in self.registered(text):
            places = re.finditer(re.escape(spelling), text)
            found += [Span(*one.span(), "secret") for one in places]
        return found

    def registered(self, text: str) -> list[Spelling]:
        found = self.values.found_in(text) if self.values.spellings else []
        return found + self.own.found_in(text) if self.own and self.own.spellings else found

    def settled(self, text: str, start: int) -> int:
        """How much of an unfinished text cannot be part of a span that is still to come."""
        cut = self.values.begun_at(text, start)
        if self.own is not None:
            cut = min(cut, self.own.begun_at(text, start))
        if personal.RULES[0] in self.more and (
            number := personal.UNFINISHED_NUMBER.search(text, max(0, len(text) - 45))
        ):
            cut = min(cut, number.start())
        line = max(0, len(text) - _SETTING_LENGTH, text.rfind("\n"))
        if setting := _setting(text, line):
            cut = min(cut, setting.end())
        if field := _open_value(text, max(0, len(text) - _CONTEXT)):
            cut = min(cut, field.end())
        endings = [_COMPLETION]
        last_word = text[-_CONTEXT:].rpartition(" ")[2]
        if ":" in last_word:  # It may be a user's name, and then a password.
            endings.append("A1A1@a.a@tcp(")
        for span in joined([span for ending in endings for span in self.spans(text + ending)]):
            if span.start < cut <= span.end:
                return span.start
        return cut


class Trickle:
    """One channel of deltas. It holds back a tail that may turn out to be sensitive."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._before = ""
        self._held: list[str] = []
        self._to_wait_for = 0
        """A long tail is scanned again only when it has doubled, or the work would be quadratic."""

    def take(self, more: str, last: bool = False) -> tuple[str, str]:
        """The text that may go out now, and what came just before it, to be scanned with it."""
        before = self._before
        self._held.append(more)
        self._to_wait_for -= len(more)
        if self._to_wait_for > 0 and not last:
            return "", before
        text, start = "".join([before, *self._held]), len(before)
        cut = len(text) if last else max(start, self._scanner.settled(text, start))
        self._before, self._held = text[max(0, cut - _CONTEXT) : cut], [text[cut:]]
        self._to_wait_for = len(text) - cut if len(text) - cut > _CONTEXT else 0
        return text[start:cut], before


def credentials(text: str) -> list[Span]:
    """What the built-in rules find, in no order. The text may be flattened data."""
    spans = _scan(text) if len(text) <= WINDOW else _in_windows(text)
    return [one for one in spans if one.name != EXTENT]


def _in_windows(text: str) -> Iterator[Span]:
    start = 0
    while start < len(text):
        end = _end_of_window(text, start)
        left, margin = max(0, start - _MARGIN), _MARGIN
        while True:
            spans = _remembered(text[left : end + margin])
            spans = [one._replace(start=one.start + left, end=one.end + left) for one in spans]
            reach = end
            for table in sorted(one for one in spans if one.name == EXTENT):
                reach = max(reach, table.end) if table.start < reach else reach
            spans = [one for one in spans if one.start < reach and one.end > start]
            if all(one.end < end + margin - 8 for one in spans):
                break
            margin *= 8  # A secret or a table goes on past what was looked at.
        yield from spans
        start = max([end, *(one.end for one in spans)])


def _end_of_window(text: str, start: int) -> int:
    """Where a window ends depends on the text there, and hardly on where the data began.

    So a large value has the same windows in whatever event holds it, and they are remembered.
    """
    end = start + WINDOW
    if end >= len(text):
        return end
    if strings := text[end - WINDOW // 2 : end].split(EDGE)[1:-1]:
        return text.rfind(EDGE + max(strings, key=hash) + EDGE, start, end)
    return edge if (edge := text.rfind(EDGE, start + 1, end)) > 0 else end


def _remembered(text: str) -> list[Span]:
    digest = sha256(text.encode(errors="surrogatepass")).digest()
    if (spans := _scanned.get(digest)) is None:
        if len(_scanned) >= _WINDOWS_KEPT:
            _scanned.clear()
        spans = _scanned[digest] = _scan(text)
    return spans


def _has_a_hint(data: str) -> bool:
    """Most events end here. Hints are found in JSON as they are in its strings."""
    return not rules.has_only_ids(data) and bool(_HINTS.found_in(data))


def _scan(text: str) -> list[Span]:
    if not (hinted := _HINTS.found_in(text)):
        return []
    scanned = Scanned(text)
    return [span for number in sorted(hinted) for span in rules.RULES[number].find(scanned)]


def placeholder(name: str, action: str = "mask") -> str:
    return f"[{'dropped' if action == 'drop' else 'redacted'}:{name}]"


def has_placeholder(text: str) -> bool:
    """Only a hint: text that was written may look like one too."""
    return "[redacted:" in text or "[dropped:" in text


def replaced(text: str, spans: Iterable[Span], action: str = "mask") -> str:
    pieces, done = [], 0
    for span in spans:
        pieces += [text[done : max(done, span.start)], placeholder(span.name, action)]
        done = span.end
    return "".join([*pieces, text[done:]])


def masked(text: str) -> str:
    """The text with no credential of a known form, as for a message or a log line."""
    return replaced(text, CREDENTIALS.spans(text))


def joined(spans: list[Span]) -> list[Span]:
    """In order, and made one where they overlap."""
    if len(spans) < 2:
        return spans
    apart: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if apart and span.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(span.end, apart[-1].end))
        else:
            apart.append(span)
    return apart


CREDENTIALS = Scanner()
