"""Which rules are worth running on a text: those whose hint is found in it.

Hints are written for squeezed text, which is in lower case, has `:` for `=`, `,` and `}`, and has
no backslashes, quotes, `]`, stars or blanks. A hint must be found both in a text and in the JSON
that holds it. It starts with fixed text, which `re` finds many times faster. Every event is
searched for these hints, so they are few.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from . import rules
from .rules import Rule

SQUEEZED = bytes(range(256)).lower().translate(bytes.maketrans(b"=,}", b":::"))
SQUEEZED_OUT = b"\\\"'`]* \t"
"""The two arguments of `bytes.translate` that squeeze a text."""
PASSWORD_OPTION = b" -p"
"""The one hint for text that is not squeezed. It is for `rules.IN_COMMAND`: `mysql shop -p…`."""

Hinted = dict[Callable[[bytes], object], Sequence[Rule]]


def _hinted(by_hint: Mapping[str, Sequence[Rule]]) -> Hinted:
    return {re.compile(hint.encode()).search: some for hint, some in by_hint.items()}


def _follows(mark: str, words: Sequence[str]) -> str:
    """Matches just after `mark` if one of the words comes before it.

    One test of the last two letters spares most marks the tests of each word.
    """
    letters = ("".join(sorted({word[at] for word in words})) for at in (-2, -1))
    ending = "".join(f"[{re.escape(some)}]" for some in letters)
    each = "|".join(f"(?<={re.escape(word)}{mark})" for word in words)
    return f"(?<={ending}{mark})(?:{each})"


_NAME_ENDS = (
    *("pass", "pwd", "secret", "secretstring", "key", "keys", "key_base", "cookie"),
    *("token", "auth", "authorization", "credential", "credentials"),
    *("0m", "2m", "9m", "[m", "[k"),  # A terminal's colour has ended, perhaps that of a name.
)
# In JSON a tab is `\t` and a line's end is `\n`, of which hints see the letter.
_NAME_ENDS_AND_TABS = (*_NAME_ENDS, *(f"{name}t" for name in _NAME_ENDS), "tt")
_COMMAND_ENDS = (*rules.MYSQL, *rules.MONGO, "login", "sqlcmd", "sshpass", "redis", "valkey")
_AFTER_COMMAND = "|".join(  # It may be a tab or a line away.
    _follows(rf"[trn\r\n]{{{gap}}}-.", _COMMAND_ENDS) for gap in range(1, 4)
)
_DASH = (
    "-(?:----begin"
    "|u[^:]{0,70}?(?::|-p)"  # A user's option, and then a password.
    "|a(?<=:-a)|p(?<=:-p)"  # An option in a list of arguments.
    f"|[-a-z](?:{_follows('-.', _COMMAND_ENDS)}"  # A command, and its first option.
    rf"|(?<=[tn\n]-.)(?:(?<=tt-.)|{_AFTER_COMMAND})))"
)

HINTED = _hinted(
    {
        f":(?:{_follows(':', _NAME_ENDS_AND_TABS)}|//[^/@]{{0,256}}:)": [
            *rules.ASSIGNED,
            rules.IN_URL,
        ],
        "pass(?:word|wd|phrase)": [
            *rules.ASSIGNED_PASSWORD,
            rules.TOLD,
            rules.TOLD_IN_QUOTES,
            rules.OPTION,
        ],
        "bearer": [rules.BEARER],
        _DASH: [rules.PEM, rules.CURL, *rules.IN_COMMAND],
    }
)
# A text that has a long token is searched for more.
HINTED_IF_LONG = HINTED | _hinted(
    {
        **dict.fromkeys(("key", "token(?!s:)", "secret", "auth", "credential"), rules.NAMED_LONG),
        **dict.fromkeys(("key:", "sig(?:nature)?:"), (rules.SIGNED_URL,)),
        r"://[\w.]{20,276}+@": [rules.TOKEN_IN_URL],
    }
)
