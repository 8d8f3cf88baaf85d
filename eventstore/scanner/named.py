"""Reading the value that goes by a credential's name: in settings, code, data and prose."""

import re
from collections.abc import Iterator
from itertools import takewhile

import msgspec

from . import tables
from .judging import (
    SLIGHT,
    Evidence,
    evidence_of,
    is_name,
    is_plain,
    is_prose,
    is_remark,
    is_secret,
)
from .links import OLD_OR_NEW
from .syntax import BARE, BLANKS, BREAK, QUOTE, QUOTED, SCHEME, SPACE, Scanned, Span

_JUDGED = 600
"""How much of a value is read at first. To read all of each would be quadratic."""

_OPAQUE = "$"
"""Adapters begin a name with it to have any value hidden, as in `$secret`."""

_BRACED = r"(?P<braced>\{[^\s\0{}]++\})(?=;)"  # As ODBC quotes a value.
_value = re.compile(rf"{QUOTED}|(?P<scheme>(?i:{SCHEME}))?+(?:{_BRACED}|{BARE})").match
_scheme = re.compile(SCHEME, re.IGNORECASE).match
_number = re.compile(r"[0-9]{6,}+(?=[,}])").match
_element = re.compile(
    r"(?<=CDATA\[)[^\0\n\]]{1,512}+|(?![\s@:/])[^<>\0\n]{1,4096}+(?=</|<?\Z)"
).match
_cookies = re.compile(rf"""{QUOTE}?+[\w.-]{{1,64}}+=(?![{{$<%])([^\r\n\0"'\\]++)""").match
_more_words = re.compile(r"""(?: (?![#/|&(-]|\w+[=:])[^\s\0\\"`;]{1,64}+){1,12}+""").match
_LINE = rf"(?:(?!{BREAK})[^\n\0])*+"
_block = re.compile(rf"( {{1,40}}+){_LINE}(?:{BREAK}\1{_LINE})*+").match
_next_item = re.compile(rf"{QUOTE},{SPACE}(?={QUOTE})").match
_old_and_new = re.compile(rf"(?P<key>{OLD_OR_NEW})|(?:{QUOTE}|\s|null|None|[0-9])\}}").finditer
_value_before_name = re.compile(
    rf"""[vV]alue{QUOTE}: ?(?={QUOTE}[^\n]+,(?<=["'`\0],)"""
    rf"{SPACE}{QUOTE}(?i:name|key){QUOTE}: ?{QUOTE}\Z)"
).match
_expression = re.compile(
    r"(?P<sigil>[!&*@:$]?+)[(\[{]*+(?P<first>[A-Za-z_]\w*+)"
    r"(?P<rest>(?:(?:[?!]?\.|->|::)[A-Za-z_$][\w$]*+)*+)"
    r"(?:(?P<call>[(\[<])|[!?]?(?P<more>[)\]},;]|\|\||&&|:\Z)|[!?]?\Z)"
).match

# The commonest values, told in one step: a string of one word, or code in small letters.
_simple = re.compile(
    r"""(["'\0])(?P<string>[A-Za-z0-9_./-]{1,512}+)\1(?!')"""
    r"|(?:(?<=[a-z]=)|(?<=[a-z]: )|(?<=[a-z] = ))(?:[a-z]{1,20}+[_.]){0,8}+[a-z]{1,20}+"
    r"""(?:(?:[(\[][a-z_]*+)?+[,)\]]++[\s\0]|[(\[]\\*+["'])"""
).match
_may_have_capitals = re.compile(rf"""["'\0]?+(?:{SCHEME}|[^\s\0A-Z]{{0,512}}+[^\s\0])""").match
_ends_line = re.compile(rf"""{BLANKS}(?:[\r\n\0\\"'`#]|\Z)""").match
_starts_setting = re.compile(r'(?:[\n\0;"]|\\n|^)[ \t-]*+\Z').search
_opens_quote = re.compile(r"""[EN]?[\\"']""").match
_is_minified = re.compile(r"[A-Za-z_$]{1,2}[,;][A-Za-z_$][\w$]*+[:=(.]").match
_is_garbled = re.compile(r"[#%^~@?!(\[<](?!(?<=[(\[<])[\w$)\]{\[*&:]).").search
_is_a_statement = re.compile(rb" (?:is|are) ").search
_has_a_symbol = re.compile(r"[0-9!@#$%^&*]").search
# As in `reset-password:user-42`, which names a job and whom it is for.
_names_a_job = re.compile(r"(?i:reset|change|forgot|rotate|revoke|expire|renew)[-_]").search
_sounds_like_a_variable = re.compile(
    r"(?i:pass|pw|secret|token|key|hash|cred|auth|value|input)"
).search


def find(matches: Iterator[re.Match[bytes]], scanned: Scanned) -> Iterator[Span]:
    """The matches are of `links.pattern`."""
    text = scanned.text
    done = table_ends = 0
    for match in matches:
        word, link = match.start(), match.lastgroup
        if word < done:  # Within a value that was hidden.
            continue
        if link == "column":
            if word >= table_ends:  # Else it is a cell, and to read on would be quadratic.
                if (rows := match.end()) not in scanned.table_ends:
                    spans, scanned.table_ends[rows] = tables.read(text, match.start("end"), rows)
                    yield from spans
                table_ends = scanned.table_ends[rows]
            continue
        simple = link == "usual" and _simple(text, match.end())
        if simple and not simple["string"]:
            continue
        start = scanned.start_of_word(word, 64)
        if start == word and text[word] in "kK" and text[word - 1] == " ":  # As in "API key".
            kind = scanned.start_of_word(word - 1, 16)
            start = kind if word - kind <= 16 else word
        name = text[start : match.start("end")]
        if text[start - 1 : start] == "\\" and evidence_of(name[1:]) > evidence_of(name):
            start, name = start + 1, name[1:]  # Its first letter is of an escape, as in `\npass`.
        if not (evidence := evidence_of(name)):
            continue
        if evidence is SLIGHT and link == "usual" and not _may_have_capitals(text, match.end()):
            continue
        if simple and text[start - 1] != _OPAQUE and not is_secret(simple["string"], evidence):
            continue
        for span in _Setting(text, match, link, start, name, evidence).secrets():
            done = span.end
            yield span


class _Setting(msgspec.Struct):
    """A name in a text, and the link from it to a value."""

    text: str
    match: re.Match[bytes]
    link: str | None
    start: int
    name: str
    evidence: Evidence

    def secrets(self) -> list[Span]:
        text, at = self.text, self.match.end()
        if not (evidence := min(self.evidence, self._most_that_the_link_says())):
            return []
        if self.link == "block":
            first_line = re.split(r"[\r\n\0\\]", text[at : at + 64], maxsplit=1)[0]
            is_one = evidence >= Evidence.TOKEN or is_secret(first_line, evidence)
            found = _block(text, self.match.start("indent")) if is_one else None
            return [Span(at, found.end(), "secret")] if found else []
        if self.link in ("element", "labelled"):
            found = _element(text, at)
            return [self._span(*found.span())] if found and is_secret(found[0], evidence) else []
        if self.link == "changed":
            keys = takewhile(lambda one: one["key"], _old_and_new(text, at, at + 2 * _JUDGED))
            return [span for key in keys for span in self._values(key.end(), evidence)]
        if self.link == "last":
            field = text.rfind("alue", max(0, self.start - 4096), self.start)
            found = _value_before_name(text, field - 1, self.start) if field > 0 else None
            return self._values(found.end(), evidence) if found else []
        if self.name[-6:].lower() == "cookie" and (found := _cookies(text, at)):
            return [self._span(*found.span(1))]
        return self._values(at, evidence)

    def _most_that_the_link_says(self) -> Evidence:
        text, name, at = self.text, self.name, self.match.end()
        if self.link in ("labelled", "part"):  # It may be a form's label.
            return Evidence.WEAK
        if self.link == "paired" and name[0] != "-":
            before = text[max(0, self.start - 40) : self.start].rstrip("\\\"'`\0 \n")
            if not (text[at - 1] == "(" or before.endswith(("(", "["))):
                return Evidence.NONE  # It is in a list of names.
            if not (name.isupper() or name.rpartition(".")[2].startswith(("set", "with"))):
                return Evidence.WEAK
        if self.link == "told":
            if self.evidence is Evidence.PASSWORD:
                return Evidence.PASSWORD if _opens_quote(text, at) else Evidence.WEAK
            is_setting = name[0] == "-" or "_" in name or _is_a_statement(self.match[0])
            return Evidence.WEAK if is_setting else Evidence.TOKEN
        return Evidence.PASSWORD

    def _values(self, at: int, evidence: Evidence) -> list[Span]:
        """The one value, or those of a list."""
        spans, limit = [], at + _JUDGED
        while found := _value(self.text, at, limit):
            read = self._quoted if found["quote"] or found["edge"] else self._bare
            if not (span := read(found, evidence)):
                break
            if found.end() > limit - 32 and limit < len(self.text):
                limit = len(self.text)
                continue
            spans.append(span)
            if not (self.match["list"] and (item := _next_item(self.text, found.end()))):
                break
            at = item.end()
        return spans

    def _quoted(self, found: re.Match[str], evidence: Evidence) -> Span | None:
        text, is_data = self.text, bool(found["edge"])
        start, end = found.span("whole" if is_data else "quoted")
        value = text[start:end]
        if is_data:
            if b"\0" not in self.match[0]:  # The name's own string ends here.
                return None
            if text[self.start - 1] == _OPAQUE:
                return Span(start, end, "secret")
        elif value[:1] in " " or (
            value[0] in "),;]}"
            and (" " in value or len(value) < 4 or text[end : end + 1] in "\n\0")
        ):
            return None  # The quote closed a string, as in input("Password: ").
        if self.link == "below" and not _ends_line(text, end + len(found["quote"] or "")):
            return None
        if self.link == "paired" and self.name[0] == "-" and value[:1] == "-":  # The next option.
            return None
        if scheme := _scheme(value):
            value = value[scheme.end() :]
            evidence = _after_scheme(value, evidence)
        if not is_secret(value, evidence):
            return None
        return Span(start, end, "secret") if is_data else self._span(end - len(value), end)

    def _bare(self, found: re.Match[str], evidence: Evidence) -> Span | None:
        text, link = self.text, self.link
        start, end = found.span("braced" if found["braced"] else "bare")
        if link in ("usual", "assigned") and (b"\0" in self.match[0] or b'":' in self.match[0]):
            number = _number(text, start)  # JSON has no other value without quotes.
            return self._span(*number.span()) if number and evidence is Evidence.PASSWORD else None
        if link == "told" and text[end - 1] == ".":  # The sentence ends.
            end -= 1
        value = text[start:end]
        if found["scheme"]:
            evidence = _after_scheme(value, evidence)
        elif not self._may_follow_the_link(value, start, end, evidence):
            return None
        if self._is_code(value, start, end, evidence):
            return None
        is_one = len(value) >= 4 and is_secret(value, evidence)
        may_go_on = (is_one or value.isalpha()) and link != "told" and evidence >= Evidence.SECRET
        more = _more_words(text, end) if may_go_on else None
        if more and self._is_a_phrase(value, more, is_one, evidence):
            return self._span(start, more.end())
        is_variable = text[start - 1] == "=" and self.name.isupper()
        if more and not is_variable and is_prose(value + more[0]):
            is_one = is_one and not (is_plain(value) or value.isdigit())
        return self._span(start, end) if is_one else None

    def _is_a_phrase(
        self, first: str, more: re.Match[str], is_one: bool, evidence: Evidence
    ) -> bool:
        """Whether `more` is part of the value. `first` is a secret if `is_one`, or else a word."""
        if self.link == "field":  # A variable's value is no place for prose.
            return not is_remark(first + more[0])
        if not _starts_setting(self.text, max(0, self.start - 40), self.start):
            return False
        is_long = more[0].count(" ") > 1 and is_name(more[0].replace(" ", "_").rstrip("!?."))
        may_be_one = bool(is_long) and evidence is Evidence.PASSWORD
        if self.name.isupper() and self.text[self.match.end() - 1] == "=":
            # Or it is a command with a variable before it, as `PGPASSWORD=… psql -l` is.
            ends_line = _ends_line(self.text, more.end())
            return may_be_one and bool(ends_line) and not is_remark(first + more[0])
        return (is_one or may_be_one) and not is_prose(first + more[0])

    def _may_follow_the_link(self, value: str, start: int, end: int, evidence: Evidence) -> bool:
        if self.link == "below":  # With more beside it, it is prose or the next key of a mapping.
            is_word = evidence is not Evidence.PASSWORD and is_plain(value)
            return bool(_ends_line(self.text, end)) and not (is_word or value[-1] == ":")
        if self.link == "told":
            return "=" not in value.rstrip("=") and (len(value) >= 20 or bool(_has_a_symbol(value)))
        if self.text[start - 1] == ":":  # `kind:id` is how ids are made, and they cannot be masked.
            is_id = evidence <= Evidence.KEY or (evidence is Evidence.WEAK and len(value) < 16)
            return not (is_id or _names_a_job(self.name))
        return True

    def _is_code(self, value: str, start: int, end: int, evidence: Evidence) -> bool:
        """Whether a value without quotes is an expression or a type, and not the secret itself."""
        found = _expression(value)
        if not (found and is_name(found["first"])):
            return False
        if _is_minified(value):
            return True
        if not found["rest"] and _is_garbled(value, 1):
            return False
        if found["call"] or (found["rest"] and is_name("_".join(re.findall(r"\w+", found[0])))):
            return True
        is_spaced = self.text[start - 2 : start] == "= "
        if found["rest"] or not is_plain(found["first"]):  # It has digits, as `Hunter2` does.
            is_identifier = value[-1].isalpha() or (
                "_" in value and (is_spaced or value[-1] == ")")
            )
            return is_identifier and not found["sigil"] and bool(_sounds_like_a_variable(value))
        if found["sigil"]:
            return True
        if self.name.isupper() and not (is_spaced or value.isupper()):  # It is in an environment.
            return False
        after = self.text[end : end + 2]
        if found["more"] not in (None, ";") or after.startswith((",", " =", " |", " +", " ?")):
            return True
        is_attribute = self.name.startswith(("self.", "this."))
        if is_attribute or (after[:1] == ";" and self.text[start - 1] == " "):
            return True
        if value.isalpha() and evidence is not Evidence.PASSWORD:
            return True
        is_one_word = value.isalpha() and value.islower()
        return not is_one_word and (is_spaced or bool(_sounds_like_a_variable(value)))

    def _span(self, start: int, end: int) -> Span:
        if self.name.lower().endswith(("token", "auth", "cookie", "credential", "credentials")):
            return Span(start, end, "token")
        return Span(start, end, "password" if self.evidence is Evidence.PASSWORD else "secret")


def _after_scheme(value: str, evidence: Evidence) -> Evidence:
    """After `Bearer` or `Basic` comes a credential, unless it is a word, as in "basic cover"."""
    return Evidence.TOKEN if value.isalpha() and is_plain(value) else max(evidence, Evidence.SECRET)
