"""Patterns for the last word of a credential's name, and for what links it to a value.

They are for text in lower case. Each match costs some Python, so they also pass over the most
common values that are no secrets.
"""

from .judging import NO_VALUE, OF_A_REMARK
from .syntax import BLANKS, BREAK, QUOTE, SCHEME, SPACE
from .tables import COLUMN

# Each of these is tried wherever a name ends, so each fails at its first character if it can.
_ENDINGS = (
    "[0-9]{1,2}|data|base(?:64)?|value|str(?:ing)?|material|hex|b64|plain(?:text)?"
    "|confirm(?:ation)?|prod(?:uction)?|staging|dev|test|live|old|new"
)
_SUFFIX = rf"(?:(?![\w-])|[_-]?+(?:{_ENDINGS})(?![a-z_]))"
# A comma may lead to the next column of a table, but not if a keyword argument follows it.
_MAY_LINK = (
    r"""(?=[\s=>;|\]\x1b]|,(?!(?!value)\w++=)|:(?!//)|\\{0,15}+["'`\0][\s:=,;>|\]}*)\\\x1b]|'s """
    r"""|\\++[tunr]|\([\\"'`]|\)[\s\\v]|</|\*\*|\?=)"""
)
_COLOUR = r"(?:(?:\x1b|\\{1,8}u001b)\[[0-9;]{0,16}[mk]){0,4}+"
_TYPE = r"(?:: ?&?(?:str|string|bytes|final|secretstr)(?= ?=)| string(?= ?=))?+"
_IS = rf"{BLANKS}(?:=>|[:?]=|[:=](?![=:]))(?:\*\* )?+{_COLOUR}{BLANKS}{_COLOUR}"
_FIELD = (
    rf"(?:{QUOTE}?(?:type|description|sensitive){QUOTE}?{_IS}"
    rf"(?:(?!{BREAK})[^,\n{{}}]){{1,80}}+,?{SPACE})"
)
_ATTRIBUTES = r"(?: \w{1,24}+=[^\s<>]{1,128}+){0,3}+"
_IS_CLOSED = r"(?=[^<>\0\n]{1,4096}+(?:</|<?\Z))"
_FOR_WHOM = r"(?:is generated )?+for(?: (?!is |for )[^\s:\0]{1,64}+){1,4}+(?: is)?+"

_OF_A_CHANGE = rf"{QUOTE}(?:old|new|from|to|before|after|current|previous)(?:_?[vV]alue)?{QUOTE}: ?"
OLD_OR_NEW = rf"{_OF_A_CHANGE}(?={QUOTE})(?!{QUOTE}[\w.+-]++@[\w-]++\.)"
"""The key of a value in the record of a change. Those of an e-mail have addresses."""
_UNSET = rf"(?:(?:null|none|nil|{QUOTE}{{2}}),{SPACE})"

_QUOTES = r"""\\"'`\0"""
# They are tried in this order. Some first look ahead, to fail sooner.
_LINKS = {
    # The usual case of "assigned", which spares it a try at all those between.
    "usual": r"""["'\0]?+ ?+[:=] ?+(?=["'\0a-z0-9$<]|\*{3})(?!value|str|bytes|final|secretstr)""",
    # {"name": "DB_PASSWORD", "value": …}, and its like in YAML, XML, Terraform and commands.
    "field": (
        rf"(?=[{_QUOTES}\s,:=][^a-z]{{0,200}}+(?:val|de[fs]|typ|sen|par|and|[nrt](?<=\\.)))"
        rf"{QUOTE}?+(?:,| ?[:=]? ?\{{|:)?+{SPACE}{_FIELD}{{0,3}}+"
        rf"{QUOTE}?+(?:(?:parameter|android:)?value|default(?= +=)){QUOTE}?+{_IS}"
    ),
    # password: |
    "block": rf": [|>][+-]?{BREAK}(?P<indent> {{1,40}}+)",
    # The value is alone on the next line, as after a prompt, or it begins a list.
    "below": (
        rf"(?=[{_QUOTES} ]*+:| is| for)(?: is| {_FOR_WHOM})?+{QUOTE}?+ ?:"
        rf"{BLANKS}(?:{BREAK}{BLANKS}){{1,2}}+(?:- )?+"
    ),
    # password = …, "password": […] and **Password:** …
    "assigned": (
        rf"(?=[{_QUOTES} \t\]*]*+(?:[:=?\x1b]|[tu](?<=\\.)|string))"
        rf"{QUOTE}?+\]?+\*{{0,2}}+{_TYPE}{_COLOUR}{_IS}(?P<list>\[{SPACE}{_UNSET}?+(?={QUOTE}))?+"
    ),
    # <password>…, and <name>password</name><value>…
    "element": (
        rf"(?=[{_QUOTES}]*+(?:[<>]| \w{{1,24}}+=))"
        rf"(?:(?:</\w{{1,16}}+|{QUOTE}{_ATTRIBUTES})>{SPACE}<(?:value|string)"
        rf"|{_ATTRIBUTES})>(?:<!\[cdata\[|{_IS_CLOSED})"
    ),
    # <property name="password">…
    "labelled": rf"{QUOTE}>{_IS_CLOSED}",
    # A part of a form: name="password", an empty line, and the value.
    "part": rf"{QUOTE}{BREAK}{BREAK}(?=[^\n\0]{{1,256}}?(?:{BREAK}(?:-|\Z)|\Z))",
    # ("password", "…") and setPassword("…"). A string before a colon is the next name.
    "paired": (
        rf"(?:(?={QUOTE},)(?!{COLUMN}){QUOTE},{SPACE}|\()(?={QUOTE}(?![\w.-]{{1,64}}+{QUOTE}:))"
    ),
    # --password …, PASSWORD '…' and "the password is …". A word after it is prose.
    "told": (
        rf"(?=[ '])(?: (?:{_FOR_WHOM}|is|are|was|to):?+(?: now)?+|'s| [057|]"
        rf"| --(?:plaintext|value|body)| [!=]==?(?= {QUOTE}))?"
        rf" {{1,8}}+(?![(\[=-])(?=[en]?{QUOTE}|[^\s\0\\0-9!@#$%^&*]{{0,19}}+[^\s\0\\])"
    ),
}
# These have no value right after them.
_IN_HEADER = rf"""(?=[ "`\]\\]*+(?:[,;|)\t\r\n]|(?<=\\)[rnt])){COLUMN}(?P<column>)"""
_CHANGED = (
    rf"{QUOTE}(?:: ?\[?+\{{(?=[^{{}}]{{0,200}}?{_OF_A_CHANGE})|,(?={SPACE}{_OF_A_CHANGE}))"
    "(?P<changed>)"
)
"""As in {"password": {"by": "ann", "old": …}} and {"field": "password", "old": …}."""
_AFTER_VALUE = rf"{QUOTE}{SPACE}\}}(?P<last>)"  # As in {"value": …, "name": "DB_PASSWORD"}.

_LINKING_WORDS = "is|are|was|to |for|value|string|default|-"
_NO_PROSE = rf"(?! (?!{_LINKING_WORDS})[a-z_-]{{1,19}}+[\s\0.,])"
# The value is left empty and the next name follows, or the name is the scheme of a URL.
_NO_NAME = (
    r"""(?![a-z_/,@-]{1,32}+(?::\s|=[a-z_]{1,32}+=|["']: |\0:)|[:,]|(?<=:)//"""
    r"|(?=[^\s0-9]{16})[a-z_$@/-]{1,32}+(?<=key|ass|ord|swd|ret|ken|kie|uth)[:=>]"
    r"|(?<=\0:)[^\0\[0-9]|(?<=[^\0]=)\0)"  # Or the data has no string there.
)
_NO_CODE = (
    r"(?![a-z_$]{1,32}+(?:\([a-z_]*+[\"')]|(?:\??\.[a-z_$]{1,32}+){1,8}+(?:[\s\0,;:(){}\]]|\Z)))"
)
_NO_WORDS = (
    rf"(?![a-z]{{1,20}}+(?:(?:[_-][a-z]{{1,20}}+){{2,8}}+"
    rf"|(?:/(?:[a-z_-]{{1,40}}+|[0-9-]{{1,10}}+)){{2,12}}+\.[a-z]{{2,8}}+){QUOTE})"
)
"""Words with hyphens or underscores between them, or the path of a file."""
_CHARACTER = r"""[^\s\0"'`,;(){}\[\]]"""
_WORD = r"""[^\s\0\\"'`]{1,24}+"""
# Masks, blanks to fill in, variables, statuses and remarks: `judging.is_secret` says no to these.
_STAND_IN = (
    r"\*++|x{3,}+|<[a-z_]++>|\[[a-z:_]++\]|\$\{\w++\}|\{\{[\w .]++\}\}"
    rf"|{'|'.join(sorted(NO_VALUE))}|(?={_WORD} \w)(?:{_WORD} ){{0,11}}?"
    rf"(?:{'|'.join(sorted(OF_A_REMARK))})(?: {_WORD}){{0,8}}+[.!:]?+"
)
_NO_STAND_IN = rf"(?!(?P<quote>{QUOTE})(?<!\$secret\0:\0)(?:{_STAND_IN})(?P=quote)(?!'))"
_NO_KEYWORD = r"(?!(?:null|none|true|false|str|string|password)(?:[\s\0,;)}]|\Z))"
ANY_VALUE = (
    r"""(?!\$\{|<[a-z_]{1,32}+>|\{[\s"'\0\\]|\0\0|["']{2}(?!["']\w)|\*++(?!\S))"""
    rf"""{_NO_STAND_IN}{_NO_CODE}(?:[^\s\0]{{4}}|\w{{1,3}} [^\s\0]|[bfrune@]?[\\"'`\0])"""
)
LONG_VALUE = (
    rf"{_NO_CODE}(?:[bfru]?{QUOTE})?+{_NO_WORDS}"
    rf"(?:{SCHEME}|{_CHARACTER}{{16}}|(?={_CHARACTER}{{8}})[a-z_-]{{0,14}}+[0-9=:!@#$%])"
)
COOKIES = rf"{QUOTE}?+[\w.-]{{1,64}}+=|{LONG_VALUE}"


def hint(name: str) -> str:
    """The name where a value may follow it, which is seldom so in prose."""
    told = rf"(?:{_LINKING_WORDS})[a-z .,]*(?:[^a-z .,\n]|[a-z.,]{{20}})"
    no_prose = rf" (?:{told}|[^a-z_]|[a-z_-]{{20}}|[a-z_-]+(?:[^\s\0.,a-z_-]|$))"
    return rf"(?:{name})(?:[_-]?(?:{_ENDINGS}))?(?:[^\w .-]|{no_prose})"


def pattern(last_word: str, value: str) -> str:
    """A match ends where the value begins, and its `lastgroup` is the kind of link."""
    linked = rf"(?>{_one_of(_LINKS)})(?(indent)|{_NO_KEYWORD}{_NO_NAME}(?={value}))"
    name = rf"{last_word}(?P<end>){_SUFFIX}{_MAY_LINK}{_NO_PROSE}"
    return f"{name}(?:{_CHANGED}|{linked}|{_AFTER_VALUE}|{_IN_HEADER})"


def _one_of(links: dict[str, str]) -> str:
    return "|".join(f"{link}(?P<{kind}>)" for kind, link in links.items())
