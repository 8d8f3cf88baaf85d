"""Whether a value is a secret, given how much its name says that it is one."""

import enum
import functools
import re


class Evidence(enum.IntEnum):
    """How much a name says. The less it does, the more the value must look like a secret."""

    NONE = 0
    """As `cache_key`."""
    SLIGHT = 1
    """As `key`. The value must be very long, and mix capitals, small letters and digits."""
    KEY = 2
    """As `maps_key`. The value must be long and random, and no UUID."""
    TOKEN = 3
    """As `token`. It must be long and random."""
    WEAK = 4
    """As `pass`. It must have digits or symbols among its letters."""
    SECRET = 5
    """As `api_key`. Anything but a short word will do."""
    PASSWORD = 6
    """Any value will do."""


NONE, SLIGHT, KEY, TOKEN, WEAK, SECRET, PASSWORD = Evidence  # `Evidence.X` is a slow lookup.
SHORTEST = {SLIGHT: 24, KEY: 16, TOKEN: 16, WEAK: 6, SECRET: 6, PASSWORD: 0}
"""No shorter value is taken for a secret."""


def set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _pairs(firsts: str, last: str, start: str = "") -> str:
    return "".join(f" {start}{one}{last} {start}{one}_{last} " for one in firsts.split())


_SECRET_KEYS = (
    "api access secret private account signing encryption master subscription eventstore shared "
    "aes hmac jwt"
)
_KEYS_OF_DATA = (
    "pub public publishable site host cache idempotency idempotence dedup dedupe deduplication "
    "partition sort range hash row foreign unique composite natural surrogate lookup index object "
    "s3 file blob bucket routing shard group map item entity record message event order issue "
    "project task job run thread node parent child start end next last evaluated continuation "
    "lock query translation i18n gpg pgp kms websocket correlation resource asset document"
)
_TOKENS_OF_DATA = (
    "page next nextpage continuation pagination cursor sync delta resume idempotency request "
    "cancel cancellation change lock fencing public_key"
)
_LOGINS = "db pg sql redis smtp mail admin user root ssh ftp store key require"
# How names end, with `_` before each word and `^` at the start. The first that fits counts.
_ENDINGS = [
    (tuple(endings.split()), evidence)
    for endings, evidence in [
        (_pairs(_KEYS_OF_DATA, "key", "_") + _pairs(_TOKENS_OF_DATA, "token", "_"), NONE),
        ("bypass compass surpass trespass overpass underpass", NONE),
        ("monkey turkey hotkey hockey donkey jockey", NONE),
        (_pairs("boarding day season first second render proxy cgi uwsgi", "pass"), NONE),
        ("^_key", SLIGHT),
        ("^_pass ^_pw secret" + _pairs(_SECRET_KEYS, "key"), SECRET),
        ("password passwords passwd passphrase passphrases passcode passcodes passwort", PASSWORD),
        ("pwd _pw bindpw rootpw psk masterauth" + _pairs(_LOGINS, "pass"), PASSWORD),
        (_pairs("access refresh api auth bot session bearer private secret", "token"), SECRET),
        ("pass _passe _auth authorization credential credentials creds", WEAK),
        ("token auth cookie _pat salt" + _pairs("api secret access", "keys"), TOKEN),
        ("key", KEY),
    ]
]
_words_of = re.compile(r"(?=[A-Za-z0-9])[A-Z]*+[a-z0-9]*+|.\Z", re.DOTALL).findall
_is_about_a_secret = re.compile(
    r"_(?:has|is|use|show|hide|forgot|invalid|missing)_[a-z]+$|existing_\w*secret$|pull_secret$"
).search


@functools.lru_cache(maxsize=1024)
def evidence_of(name: str) -> Evidence:
    words = "^_" + "_".join(_words_of(name)).lower()
    evidence = next((evidence for ends, evidence in _ENDINGS if words.endswith(ends)), NONE)
    if evidence > SLIGHT and _is_about_a_secret(words):
        evidence = WEAK
    if name.isupper() and "_" in name:  # The environment is where secrets are kept.
        if evidence is WEAK and words.endswith("pass"):
            return PASSWORD
        if evidence in (KEY, TOKEN) and words.endswith(("token", "key", "salt")):
            return WEAK
    return evidence


# What is said about a secret, or written where one would go.
NO_VALUE = set_of(
    "rotated forgotten verified classified confidential completed passed failed skipped "
    "internal external public private placeholder x-api-key "
    "true false yes no on off none null nil nan undefined empty blank unset unknown default "
    "auto required optional enabled disabled approved denied granted pending rejected "
    "declined revoked expired valid invalid incorrect wrong correct missing present "
    "provided set ok changed updated unchanged reset hidden masked redacted filtered "
    "removed omitted encrypted hashed weak strong medium string str text bytes int integer "
    "number bool boolean object any varchar char secretstr password passwd passphrase pass "
    "pwd pw token key apikey value passwort contraseña senha пароль 密码 パスワード n/a tbd todo "
    "await new return raise break continue yield lambda function not self this include omit "
    "same-origin prompt ask stdin env file read write base64 utf-8 utf8 md5 sha1 sha256 "
    "sha-256 sha512 pbkdf2 argon2 argon2id bcrypt oauth2 scram-sha-256"
)
_STANDS_IN = re.compile(
    r"""
    # Variables and templates.
      \$(?:\{.*|\(.*|[A-Z_][A-Z0-9_]*+|[0-9]{1,2}|[a-z_]++(?:->|[.:\[])[A-Za-z_'"].*)
    | \$(?i:[a-z]*?(?:pass|pw|secret|token|key|_)[a-z_]*+)
    | [\w\ :/-]{0,24}+(?:\$\{.*\}|\{\{.*\}\}|<%.*%>|\#\{.*\}|\{%.*%\}).* | \{\{\ ?[\w.$]*+ | <%=?
    | [\w\ -]{0,24}+\{(?:[A-Za-z_][A-Za-z_.]*+(?:[\[(!:].*)?|[0-9]?)\}[\w\ -]{0,24}
    | (?:\{[a-z_]++\})++
    | \{[a-z_][\w\ ]*+[.(][^{}]*+\} | %(?:\(\w+\))?[srv] | %\w+% | ![01](?:\W.*)? | \(\)=>.*
    # Blanks to fill in, and masks.
    | (?:<[A-Za-z_\ .|/'-]*+>?[:@]?)++ | \[[A-Za-z\ :_-]*+\]? | \([A-Za-z\ ]++\)
    | (?i:(?:[a-z]{2,4}[-_])?(?:your|insert|enter|replace|paste)(?:[-_\ ][a-z]++)++)
    | (?i:[a-z_-]{6,}+(?<=[-_]here))
    | (?=[^*xX.…•]{0,16}+[*xX.…•])[\w-]{0,16}?(?:\*{3}|[xX]{5}|\.{3}|…|•{3})[*xX.•-]*+\w{0,4}
    | [xX]{3,4} | \W{0,3} | (\W)\1++
    # Where a secret is kept, and when it was changed.
    | (?:~|\.{1,2}|/[a-z]{3,8})/[\w./-]*+ | [A-Z]:\\[\w\\ .-]++ | (?:/[a-z_][a-z0-9_.-]*+){2,}+/?
    | (?:arn:aws|projects/|op://|vault:|secretref:|env:|file:|os\.environ/)\S*+
    | https?://[a-z0-9_.:/-]*+ | [0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T\ ][0-9:.+Z-]++)?
    """,
    re.VERBOSE | re.DOTALL,
).fullmatch
# One word, or several in camel case. Random letters change their case too soon to fit.
_WORD = (
    r"(?:[A-Z]{0,6}+[a-z]{3,20}+|[A-Z]?[a-z]{1,2}+|[A-Z]{1,20}+(?![a-z]))"
    r"(?:[A-Z][a-z]{2,20}+|[A-Z]{2,5}(?![a-z])|To|Id|Of|By|In|Is)*+"
)
_NUMBERED = rf"{_WORD}(?:[0-9]{{1,4}}+(?:[A-Z][a-z]{{2,20}}+)*+)?|[0-9]{{1,8}}+|[0-9][a-z]"
is_plain = re.compile(
    rf"[_(]*+(?:(?:{_WORD}|[^\x00-\x7f]++)(?:[-_./' ,:]++|[.!?)]*+\Z))++"
).fullmatch
"""Whether it is all words, with no digits."""
is_name = re.compile(
    rf"_*+(?:(?:{_NUMBERED})(?:[-_./:#@=+]++|\Z))++"
    r"|[\w.]{0,32}[A-Z][a-z]{4,}+(?:[A-Z][a-z]{2,}+)++[A-Z]?(?:\.[a-z_]++)*+"  # Ed25519PrivateKey
).fullmatch
"""Whether it is words and numbers, as the names of things are."""
_IS_TOKEN = re.compile(r"(?!0x[0-9a-fA-F]{40}\Z)[\w+/=.~%:|!*$-]{16,}+", re.ASCII).fullmatch
_IS_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE).search
_IS_NUMBER = re.compile(r"[\d.,:/%+-]++[a-z]{0,2}").fullmatch
# Two words and a number, as people make up passwords. These numbers are sizes, as in `key_int32`.
_IS_MADE_UP = re.compile(
    r"(?:\w++:)?[a-z]{3,}+_[a-z]{3,}+(?!16|32|64|128|256|512)[0-9]{2,4}"
).fullmatch
_IS_SCORE = re.compile(r"[0-9]++/[0-9]++|Test[A-Z]\w*+").fullmatch  # As after `PASS:`.
_GRAMMAR = set_of(
    "a an the is are was were be been can may will no to of for in on at by with from if or and "
    "you it this that has have does do when de la le du des der die das ist und es el"
)
OF_A_REMARK = set_of(
    "must should cannot can't not don't doesn't please too your required optional invalid "
    "incorrect wrong enter confirm forgot password passwords characters used see ask stored reset "
    "changed rotated expired expires missing provided click"
)
_NAMES_A_SECRET = re.compile(r"[A-Z_]*(?:PASSWORD|SECRET|KEY|TOKEN)[A-Z_]*").fullmatch


def is_secret(value: str, evidence: Evidence) -> bool:
    """The evidence is more than NONE."""
    if len(value) > 512:  # No name, reference or remark is so long.
        return evidence >= WEAK or bool(_IS_TOKEN(value[:512]))
    if len(value) < SHORTEST[evidence]:
        return False
    if evidence is SLIGHT and (value.islower() or value.isupper()):
        return False
    if evidence <= TOKEN:
        fits = _IS_TOKEN(value) and not ((evidence <= KEY and _IS_UUID(value)) or is_name(value))
    elif evidence is PASSWORD:  # A sentence may well be one.
        fits = not is_remark(value)
    elif evidence is SECRET:
        fits = not (is_prose(value) or _IS_SCORE(value))
    elif " " in value or is_plain(value) or _IS_NUMBER(value):
        return False
    else:
        is_an_id = value.isupper() or not {"_", ".", "/"}.isdisjoint(value)  # As `AUTH-2093`.
        fits = not (is_an_id and is_name(value) and not _IS_MADE_UP(value))
    if not fits or value.lower().rstrip(".!?:)") in NO_VALUE:
        return False
    return not (_STANDS_IN(value) or (evidence > TOKEN and _NAMES_A_SECRET(value)))


def is_remark(value: str) -> bool:
    """What is said about a password, such as "Must have 8 characters"."""
    words = _words(value)
    return len(words) > 1 and not OF_A_REMARK.isdisjoint(words)


def is_prose(value: str) -> bool:
    words = _words(value)
    count = sum(word in _GRAMMAR for word in words) if len(words) > 1 else 0
    is_sentence = count > 1 or (count and (words[0] in _GRAMMAR or value[0].isupper()))
    return bool(is_sentence) or is_remark(value)


def _words(value: str) -> list[str]:
    return value.lower().rstrip(".!:").split(maxsplit=12)
