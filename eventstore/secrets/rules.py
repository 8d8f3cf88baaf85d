"""What credentials look like.

Each pattern's work is bounded for every place where it can start, or else it consumes what it
reads, so scanning is linear. A group named `value`, if there is one, is all that gets hidden.
"""

import re
from collections.abc import Callable

import msgspec


class Rule(msgspec.Struct, frozen=True):
    name: str
    pattern: re.Pattern[str]
    category: str = "secrets"
    confirm: Callable[[str], bool] | None = None
    """Given the text that matched, says whether to hide it."""


# Not in the middle of a word. An escape is no word: `\n`, `\u00e9`, `%3D` or a terminal's `[32m`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\\u\w{4})|(?<=%[0-9A-F]{2})|(?<=[\[0-9]m|\[K))"

_FORMATS = {
    "api_key": (
        r"sk-(?:(?:proj|ant|or|svcacct|admin|lf)-[\w-]{16,}|[A-Za-z0-9]{20}[\w-]*)",
        r"sk-(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}",
        r"(?:sk|rk)_(?:live|test)_\w{12,}",
        r"(?:whsec|gsk|hf|r8|npm|shpat|shpss|dop_v1|lin_api|sbp|ntn)_[A-Za-z0-9]{20,}",
        r"(?:xai|pplx|nvapi|tvly)-[A-Za-z0-9]{20}[\w-]*",
        r"(?:lsv2_(?:pt|sk)_|tgp_v1_|pypi-AgE|GOCSPX-|AIza|esk_)[\w-]{20,}",
        r"(?:pcsk_|sb_secret_|AGE-SECRET-KEY-1)[\w-]{20,}",
        r"dapi[0-9a-f]{32}",
        r"SG\.[\w-]{20,64}\.[\w-]{4,}",
    ),
    "aws_key": (r"(?:AKIA|ASIA)[A-Z0-9]{16,}",),
    "token": (
        r"(?:gh[pousr]_|github_pat_)\w{20,}",
        r"(?:glpat-|xox[abeoprs]-|xapp-|ya29\.|hvs\.)[\w-]{16,}",
        r"(?<=hooks\.slack\.com/services/)[\w/]{20,}",
        r"(?<=discord\.com/api/webhooks/)[\w/-]{20,}",
        r"(?<=[0-9]{8}:)AA[\w-]{30,}",  # A Telegram bot's.
    ),
    "jwt": (r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*",),
}

# Each format lies within a long token, which is 20 or more of the characters that keys are made of.
_FORMAT = "|".join(f"(?P<{name}>{'|'.join(some)})" for name, some in _FORMATS.items())
FORMATS = re.compile(f"{_START}(?:{_FORMAT})", re.ASCII)
FORMAT_ANYWHERE = re.compile("|".join(one for some in _FORMATS.values() for one in some), re.ASCII)
"""Even within a word, as it may seem to be in JSON."""

# The ends of the names that credentials go by, from the most telling to the least.
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase)|(?:db|pg|sql|redis|smtp|mail|admin|user)_?pass|pwd(?!\W{1,4}/))"
)
_KINDS_OF_KEY = (
    "api|access|secret|private|account|signing|encryption|master|subscription|eventstore"
)
_SECRET = rf"(?:secret(?:string|_key_base)?|(?:{_KINDS_OF_KEY})[_ -]?key|authorization)"
_TOKEN = r"(?:(?<!page)(?<!page_)token|auth|credentials?|(?:api|secret)[_-]?keys)"
_ANY_NAME = rf"(?:{_PASSWORD}|{_SECRET}|{_TOKEN})"

FIELD = re.compile(
    rf"(?:(?P<password>{_PASSWORD}|\Apass)|{_SECRET}|cookie|(?P<token>{_TOKEN}))\Z", re.IGNORECASE
)
"""The end of the name of a field whose value is a credential."""
TOKEN_LENGTH = 16
"""A `token` that is shorter is more likely a word or a ticker."""

# A quote has backslashes before it for each time that its text was put into JSON.
_QUOTE = r"""\\{0,15}+["'`]"""
_BLANK = r"(?:[ \t]|\\{1,8}t){0,40}+"
_COLOUR = r"(?:(?:\x1b|\\{1,8}u001b)\[[0-9;]{0,16}[mK]){0,4}+"
# What stands between a name and its value: `=`, `": `, `']: `, `:** ` and the like.
_IS = (
    rf"(?:{_QUOTE})?\]?\**+(?:: str)?{_COLOUR}{_BLANK}(?:=>|:=|[:=])"
    rf"(?:\*\* )?{_COLOUR}{_BLANK}{_COLOUR}"
)
# As in `reset-password:user-42`, which names a job and whom it is for.
_VERBS = ("reset", "change", "forgot", "rotate", "revoke", "expire", "renew")
_JOB = rf"(?:{'|'.join(f'(?<={verb}[-_])' for verb in _VERBS)})[\w-]{{1,24}}:\w"
_QUOTED = rf"[bfr]?(?P<quote>{_QUOTE})(?P<value>[^\n]*?)(?=(?<!\\)(?P=quote)|\n|\Z)"
# A separator ends a bare value only if a blank, a quote or the next `name=` follows it.
_BARE = (
    r"(?![{\[(<]|\$\{)(?:(?:bearer|basic|token|apikey|bot) )?"
    r"""(?P<value>(?:[^\s"'`&,;\\]|[&,;](?![\s"'\\]|\Z|\w[\w ]{0,40}=)){%d,}+)"""
)
_LONG_VALUE = r"""(?P<value>[\w.+/-]{20}[^\s"'`&,;<\\]*)"""
# What leads from a name to its value in a list of pairs, in {"name": …, "value": …} and in XML.
_PAIRED = rf"(?:{_QUOTE},\s{{0,40}}(?:{_QUOTE}value{_QUOTE}: ?)?{_QUOTE}|>(?!\[))"
# The end of a line, as it is or as JSON spells it.
_BREAK = r"(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)"

_WORD = re.compile(r"[.!?,:;()]*+[^\W\d]++(?:-[^\W\d]++)*+[.!?,:;()]*")
_CODE = re.compile(r"[a-z_]\w*+(?:\.\w++)++[\[(]|\*+\Z", re.IGNORECASE)
_STATEMENT = re.compile(r"(?:return|raise|break|continue|yield)\Z|\w++(?:[(\[]|\(.*\))\Z")


def _rule(name: str, pattern: str, confirm: Callable[[str], bool] | None = None) -> Rule:
    return Rule(name, re.compile(pattern, re.IGNORECASE), confirm=confirm)


def is_not_a_word(value: str) -> bool:
    return not _WORD.fullmatch(value)


def _is_not_code(value: str) -> bool:
    """Such as `os.environ[`, or the stars that stand for a password."""
    return not _CODE.match(value)


def _is_not_a_statement(value: str) -> bool:
    """Such as the line after `if not password:`."""
    return _is_not_code(value) and not _STATEMENT.match(value)


# A value on the line below its name stands alone there. With more beside it, or a colon after
# it, it is prose or the next key of a mapping.
_BELOW = rf"(?: is| for [^\s:]{{1,64}})?{_IS}(?:{_BREAK}{_BLANK}){{1,2}}"
_ALONE = rf"""(?<!:)(?={_BLANK}(?:[\r\n\\"'`#]|\Z))"""
_REST_OF_LINE = rf"(?:(?!{_BREAK}).)*+"
_YAML_BLOCK = (
    rf": [|>][+-]?{_BREAK}(?P<indent> {{1,40}}+)"
    rf"(?P<value>{_REST_OF_LINE}(?:{_BREAK}(?P=indent){_REST_OF_LINE})*+)"
)
_ON_THE_NEXT_LINE = [
    _rule("password", rf"{_PASSWORD}{_BELOW}{_BARE % 5}{_ALONE}", _is_not_a_statement),
    _rule(
        "secret",
        rf"(?:{_SECRET}|{_TOKEN}(?={_BELOW}\S{{{TOKEN_LENGTH}}})){_BELOW}{_BARE % 8}{_ALONE}",
        lambda value: is_not_a_word(value) and _is_not_a_statement(value),
    ),
    _rule(
        "secret",
        rf"""(?:{_PASSWORD}|{_SECRET}){_BELOW}(?!{_QUOTE}\w{{1,64}}{_QUOTE}:|""\"|``){_QUOTED}""",
    ),
    _rule("secret", _ANY_NAME + _YAML_BLOCK),
]
ASSIGNED_PASSWORD = [
    _rule("password", rf"{_PASSWORD}{_IS}{_QUOTED}"),
    _rule("password", rf"(?={_PASSWORD})(?!{_JOB}){_PASSWORD}{_IS}{_BARE % 5}", _is_not_code),
    *_ON_THE_NEXT_LINE,
]
ASSIGNED = [
    *ASSIGNED_PASSWORD,
    _rule("secret", rf"{_SECRET}{_IS}{_QUOTED}"),
    _rule("secret", rf"(?={_SECRET})(?!{_JOB}){_SECRET}{_IS}{_BARE % 8}", _is_not_code),
    _rule("token", rf"{_TOKEN}{_IS}(?:{_QUOTE})?{_BARE % TOKEN_LENGTH}", _is_not_code),
    _rule("token", rf"""cookie{_IS}(?:{_QUOTE})?[\w.-]{{1,64}}=(?P<value>[^\r\n"'\\]+)"""),
]
IN_URL = _rule(
    "password",
    r":\\{0,4}/\\{0,4}/[^\s/:]{0,256}:(?![0-9]{1,5}(?:\\{0,4}/|\?\w{1,40}=))"  # That is a port.
    r"""(?P<value>[^\s/]{1,256}|[^\s"@]{1,256}+)@""",
)
TOLD = _rule(
    "password",
    rf"pass(?:word|wd|phrase)(?: is:? | for [^\s:]{{1,64}}: |{_PAIRED})"
    rf"(?P<value>[^\s<]{{6,}}?)(?={_QUOTE}|[\s<]|\Z)",
    is_not_a_word,
)
TOLD_IN_QUOTES = _rule("password", rf"pass(?:word|wd|phrase)(?: is:?|(?<=--password)) {_QUOTED}")
OPTION = _rule("password", rf"(?:--|login \S{{1,64}} )password (?![-$]){_BARE % 5}", is_not_a_word)
CURL = _rule(
    "password", rf" (?:-u|--user) (?:{_QUOTE})?[\w.@-]{{1,64}}:(?![$0-9]{{1,5}}\b){_BARE % 5}"
)
BEARER = _rule("token", r"bearer (?P<value>[\w.~+/=-]{16,})", is_not_a_word)
PEM = _rule(
    "private_key",
    r"-----BEGIN[A-Z ]{0,30} PRIVATE KEY(?: BLOCK)?-----(?P<value>(?s:.)*?)(?=-----END|\Z)",
)
NAMED_LONG = [
    _rule(
        "secret", rf"{_ANY_NAME}(?: is:? |{_PAIRED})(?:basic |token )?{_LONG_VALUE}", is_not_a_word
    ),
    _rule(
        "secret", rf"--[a-z-]{{0,24}}{_ANY_NAME} (?:{_QUOTE})?(?![./]){_LONG_VALUE}", is_not_a_word
    ),
]
SIGNED_URL = _rule("secret", r"[?&](?:key|sig|x-\w{3,4}-signature)=(?P<value>[\w%-]{20,})")
TOKEN_IN_URL = _rule("token", r"https?://(?P<value>\w{20}[\w.]{0,256}+)@")

# Commands that take a password after a short option, which means something else to other commands.
MYSQL = ("mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mariadb")
MONGO = ("mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport")
_GAP = rf"(?:[ \t]|\\{{1,8}}?(?:t|{_BREAK})){{1,40}}+"  # A backslash continues the line.
_OTHER_WORDS = rf"(?:{_GAP}(?:[^\s|;&\\]|{_QUOTE}){{1,128}}+){{0,16}}?{_GAP}"
_PASSWORD_OPTION = "|".join(
    [
        rf"(?:{'|'.join(MYSQL)}|mariadb-dump){_OTHER_WORDS}-p(?!(?:rint0?|ath|erm|rune)\b)",
        rf"(?:{'|'.join(MONGO)}){_OTHER_WORDS}-p (?!27017\b)",
        rf"(?:docker|podman|nerdctl|skopeo|oras|registry|az|oc|cf) login{_OTHER_WORDS}-p[ =]?",
        rf"(?:redis|valkey)-cli{_OTHER_WORDS}(?:-a|--pass) ",
        rf"sqlcmd{_OTHER_WORDS}-P ?",
        r"sshpass(?: -v)? -p ?",
    ]
)
_NO_PORT_OR_VARIABLE = rf"(?![0-9.]{{1,15}}:[0-9]|(?:{_QUOTE})?\$|-)"
IN_COMMAND = [  # These mind letter case, for mysql's -P is its port.
    Rule("password", re.compile(rf"{_START}(?:{_PASSWORD_OPTION}){_NO_PORT_OR_VARIABLE}{value}"))
    for value in (_QUOTED, rf"(?![bfr]{_QUOTE}){_BARE % 1}")
]
