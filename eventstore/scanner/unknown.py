"""Tokens of no known format, told by their randomness and by a credential's name close before."""

import re
import string
from collections.abc import Iterator
from itertools import islice

from .judging import evidence_of, is_name, set_of
from .syntax import Scanned, Span, compiled

_TOKEN = "token(?<![^a-z](?:page|next)token)(?<![^a-z](?:page|next)_token)(?<!nextpagetoken)"
NAME = (
    rf"(?:secrets?|crypt(?:ion)?|key(?:s|name)?|{_TOKEN}|auth)[^a-z]"
    r"|(?:credentials?|cipher|private|jwt)\b|passw|passphrase|preshared|_pk"
)
"""One of these comes before each token that `near_names` finds."""
NAME_OF_HEX = rf"(?:secret|{_TOKEN}|password|_pk|api.?key)(?:_[a-z]{{1,12}})?"
"""Most hex is ids and digests, so its name must be closer, and say more."""
VARIABLE = r"""_[A-Z0-9]++(=)(?:\\*+["'])?+([\w+/-]{20})"""

_CHARACTERS_BEFORE, _WORDS_BEFORE = 80, 7
_IN_A_VARIABLE = string.ascii_uppercase + string.digits + "_"
_NAMES = set_of(
    "secret secrets credential credentials encrypt decrypt encryption cipher password passphrase "
    "private preshared key keys apikey token auth jwt pk"
)
_NAMES_OF_DATA = set_of(
    "id ids uid hash sha md digest checksum integrity etag fingerprint signature nonce public pub "
    "certificate rsa ssh page next cursor continuation cache idempotency address mint file version "
    "trace request commit folder sheet"
)
_BEGINS, _ENDS = r"(?<![\w+/.-])(?<!\w:)", r"(?![\w+/(-])"  # Ids are made as `kind:…`.
_HEX = "(?:0x[0-9a-f]{64}|[0-9a-f]{32,128}+|[0-9A-F]{32,128}+)"
_ANY = r"[A-Za-z0-9][\w+/-]{19,200}+(?:\.[\w-]{4,200}+){0,4}+={0,2}+"
_hex, _token = (re.compile(_BEGINS + kind + _ENDS, re.ASCII).match for kind in (_HEX, _ANY))
_name = re.compile(NAME.encode()).search
# This reads `Scanned.shapes`, where `q7Zp` is `a0Aa`. It finds a long word with small letters,
# capitals and digits, unless that is an id like `cus_…` or has a word between marks, like `/logs/`.
_MIXED = (
    rb"(?=[^ ]{20})(?!a{2,12}+_)(?=[^ A]*+A)(?=[^ 0]*+0)(?=[^ a]*+a)"
    rb"(?!(?:[aA0+]*+[_-])+?A?a{4,}+[_-])"
)
_next_mixed, _is_mixed = re.compile(b" " + _MIXED).search, re.compile(_MIXED).match
_has_words = re.compile(r"[a-z]{6}.*?[a-z]{6}|[a-z]{10}").search
_reversed_words = re.compile(r"[a-z]++[A-Z]?|[A-Z]++").finditer


def near_names(scanned: Scanned) -> Iterator[Span]:
    text, shapes = scanned.text, scanned.shapes
    start = name = -_CHARACTERS_BEFORE - 1
    # The search for a token and that for a name skip to each other, so each reads the text once.
    while word := _next_mixed(shapes, start if start > name else name):
        start = word.end()
        if name < start - _CHARACTERS_BEFORE:
            if not (found := _name(scanned.lower, start - _CHARACTERS_BEFORE)):
                return
            name = found.start()
        if name < start and _is_named(text, start):
            yield from _span_if_random(text, start)


def in_hex(scanned: Scanned) -> Iterator[Span]:
    named = compiled(NAME_OF_HEX + "[^a-z0-9]{1,12}+((?:0x)?[0-9a-f]{32})")
    for name in named.finditer(scanned.lower):
        if (found := _hex(scanned.text, name.start(1))) and _is_named(scanned.text, found.start()):
            yield Span(*found.span(), "secret")


def in_variables(scanned: Scanned) -> Iterator[Span]:
    for name in compiled(VARIABLE).finditer(scanned.raw):
        equals, start = name.start(1), name.start(2)
        before = scanned.text[max(0, equals - _CHARACTERS_BEFORE) : equals]
        variable = before[len(before.rstrip(_IN_A_VARIABLE)) :]
        if _is_mixed(scanned.shapes, start) and not _is_for_data(variable):
            yield from _span_if_random(scanned.text, start)


def _is_for_data(variable: str) -> bool:
    is_no_credential = variable.endswith(("KEY", "TOKEN")) and not evidence_of(variable)
    return is_no_credential or not _NAMES_OF_DATA.isdisjoint(variable.lower().split("_"))


def _is_named(text: str, start: int) -> bool:
    """The nearest word before a token that tells what it is decides."""
    before = text[start - _CHARACTERS_BEFORE if start > _CHARACTERS_BEFORE else 0 : start]
    name = ""
    for found in islice(_reversed_words(before.replace("\\n", " ")[::-1]), _WORDS_BEFORE):
        word = found[0][::-1].lower()
        if word in _NAMES_OF_DATA:
            return False
        if name:  # This word says of what kind it is, as in "cache key".
            return name not in ("key", "token") or bool(evidence_of(f"{word}_{name}"))
        name = word if word in _NAMES else ""
    return bool(name)


def _span_if_random(text: str, start: int) -> Iterator[Span]:
    found = _token(text, start)
    if not found or _has_words(value := found[0]) or is_name(value):
        return
    if sum(map(str.islower, value)) > len(value) / 6:
        yield Span(*found.span(), "secret")
