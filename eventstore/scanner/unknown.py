"""Tokens of no known format, told by their randomness and by a credential's name close before."""

import re
from collections.abc import Iterator

from .judging import evidence_of, is_name, set_of
from .syntax import Scanned, Span

_NAME = (
    r"(?:secrets?|crypt(?:ion)?|key(?:s|name)?|token|auth)[^a-z]|(?:credentials?|cipher|private|jwt)\b"
    "|passw|passphrase|preshared|_pk"
)
"""One of these comes before each such token, unless it is the value of a variable."""
HINT = rf"(?i:{_NAME})|_[A-Z0-9]+=[\w+/-]{{20}}"

_CHARACTERS_BEFORE, _WORDS_BEFORE = 80, 7
_NAMES = set_of(
    "secret secrets credential credentials encrypt decrypt encryption cipher password passphrase "
    "private preshared key keys apikey token auth jwt pk"
)
_NAMES_OF_DATA = set_of(
    "id ids uid hash sha md digest checksum integrity etag fingerprint signature nonce public pub "
    "certificate rsa ssh page next cursor continuation cache idempotency address mint file version "
    "trace request commit folder sheet"
)
# Ids are made as `cus_…` and `kind:…`.
_token = re.compile(
    r"(?<!\w:)(?:(?P<hex>0x[0-9a-f]{64}|[0-9a-f]{32,128}+|[0-9A-F]{32,128}+)|(?![a-z]{2,12}+_)"
    r"(?=[a-z0-9+/_.-]*+[A-Z])(?=[A-Z0-9+/_.-]*+[a-z])(?=[A-Za-z+/_.-]*+[0-9])"
    r"[A-Za-z0-9][\w+/-]{19,200}+(?:\.[\w-]{4,200}+){0,4}+={0,2}+)(?![\w+/(-])",
    re.ASCII,
).match
_name = re.compile(_NAME.encode()).search
# These three read the text backwards from the token, which spares them a search.
# Most hex is ids and digests, so its name must be closer, and say more.
_ends_in_a_name = re.compile(
    rb"[^a-z0-9]{1,12}+(?:[a-z]{1,12}+_)?(?:terces|nekot(?!_egap|_txen)|drowssap|kp_|yek.?ipa)"
).match
_ends_in_a_page = re.compile(rb"[^a-z0-9]{1,12}+nekot_?(?:egap_?)?txen").match
_ends_in_a_variable = re.compile(r"=([A-Z0-9]++_[A-Z0-9_]++)").match
_words = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])").findall
_has_words = re.compile(r"[a-z]{6}.*?[a-z]{6}|[a-z]{10}|[/_.-][A-Z]?[a-z]{4,}+[/_.-]").search


def find(scanned: Scanned) -> Iterator[Span]:
    text, lower = scanned.text, scanned.lower
    next_name = -1  # Each search goes on from the last, so the text is read only once.
    for start, _ in scanned.long_words():
        may_be_variable = text[start - 1] == "=" and not text[start - 2].islower()
        if not ((next_name < start or may_be_variable) and (found := _token(text, start))):
            continue
        since = max(0, start - _CHARACTERS_BEFORE)
        if next_name < since:
            next_name = name.start() if (name := _name(lower, since)) else len(text)
        before, backwards = text[since:start], lower[since:start][::-1]
        if found["hex"]:
            is_one = bool(_ends_in_a_name(backwards)) and _is_named(before)
        elif variable := may_be_variable and _ends_in_a_variable(before[::-1]):
            is_one = not _is_for_data(variable[1][::-1]) and _is_random(found[0])
        else:
            is_one = next_name < start and not (_ends_in_a_page(backwards) or is_name(found[0]))
            is_one = is_one and _is_named(before) and _is_random(found[0])
        if is_one:
            yield Span(*found.span(), "secret")


def _is_for_data(variable: str) -> bool:
    is_no_credential = variable.endswith(("KEY", "TOKEN")) and not evidence_of(variable)
    return is_no_credential or not _NAMES_OF_DATA.isdisjoint(variable.lower().split("_"))


def _is_named(before: str) -> bool:
    """The nearest word that tells what the token is decides."""
    words = [word.lower() for word in _words(before.replace("\\n", " "))[-_WORDS_BEFORE:]]
    while words and words[-1] not in _NAMES:
        if words.pop() in _NAMES_OF_DATA:
            return False
    if not words or not _NAMES_OF_DATA.isdisjoint(words[-2:]):  # As in "public key".
        return False
    return words[-1] not in ("key", "token") or bool(evidence_of("_".join(words[-2:])))


def _is_random(value: str) -> bool:
    is_mixed = sum(map(str.islower, value)) > len(value) / 6
    return is_mixed and not (is_name(value) or _has_words(value))
