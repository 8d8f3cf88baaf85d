"""The built-in rules, each with the hint that says whether it is worth running on a text.

Patterns are for text in lower case, and start with fixed text, which `re` finds many times faster.
Each pattern's work is bounded for every place where it can start, or else it consumes what it
reads, so scanning is linear. A hint must be found in the text's JSON too.
"""

import re
from collections.abc import Callable, Iterator

import msgspec

from . import formats, links, named, tables, unknown
from .hints import loosened
from .judging import Evidence, is_name, is_secret
from .links import ANY_VALUE, COOKIES, LONG_VALUE
from .syntax import BARE, BREAK, QUOTE, QUOTED, SPACE, Scanned, Span, compiled

Matches = Iterator[re.Match[bytes]]
Reader = Callable[[Matches, Scanned], Iterator[Span]]
"""From a pattern's matches in a text to the spans that are secret."""


class Rule(msgspec.Struct, frozen=True):
    hint: str
    find: Callable[[Scanned], Iterator[Span]]


def _rule(hint: str, pattern: str, read: Reader) -> Rule:
    def find(scanned: Scanned) -> Iterator[Span]:
        return read(compiled(pattern).finditer(scanned.lower), scanned)

    return Rule(f"(?i){hint}", find)


def _judged(name: str, evidence: Evidence | None) -> Reader:
    """The secret is the group named `value`."""

    def read(matches: Matches, scanned: Scanned) -> Iterator[Span]:
        for match in matches:
            start, end = match.span("value")
            if start < end and (evidence is None or is_secret(scanned.text[start:end], evidence)):
                yield Span(start, end, name)

    return read


_value = re.compile(f"{QUOTED}|{BARE}").match


def _following(matches: Matches, scanned: Scanned) -> Iterator[Span]:
    """The password follows the match. `option` is a short option, in the case that it must have."""
    text, done = scanned.text, 0
    for match in matches:
        at, option = match.end(), match.groupdict().get("option")
        if at < done:
            continue
        begins = match.start("option") if option else at
        if option and text[begins + 1].isupper() != match[0].startswith(b"sqlcmd"):
            continue
        if text[at - 1] == "\0" or (option and text[begins - 1] == "\0"):  # A whole argument.
            end = text.find("\0", at)
            start, end = at, len(text) if end < 0 else end
        elif (value := _value(text, at)) and not value["edge"]:
            start, end = value.span("quoted" if value["quote"] else "bare")
        else:
            continue
        done = end
        if is_secret(text[start:end], Evidence.PASSWORD):
            yield Span(start, end, "password")


def _in_docker(matches: Matches, scanned: Scanned) -> Iterator[Span]:
    """Prose has "env password" too, though not in capitals."""
    return _following(
        (one for one in matches if scanned.text[slice(*one.span())].isupper()), scanned
    )


_entries = re.compile(
    rf"""(?:{BREAK} ++[\w.-]++: ["']?+|{QUOTE}: ?{QUOTE})(?P<value>[^\s\0\\"']{{6,}}+)"""
)
_is_a_secret = re.compile(rf"kind{QUOTE}?: ?{QUOTE}?Secret\b").search


def _in_secret(matches: Matches, scanned: Scanned) -> Iterator[Span]:
    """Each entry of a Kubernetes Secret's data is one, whatever its name."""
    text = scanned.text
    for match in matches if _is_a_secret(text) else ():
        is_in_clear = text.endswith("string", 0, match.start())
        for entry in _entries.finditer(text, *match.span()):
            value = entry["value"]
            is_base64 = re.fullmatch("[A-Za-z0-9+/=]{8,}", value) and not is_name(value)
            if is_secret(value, Evidence.WEAK) if is_in_clear else is_base64:
                yield Span(*entry.span("value"), "secret")


def _named(name: str, word: str = "", value: str = LONG_VALUE) -> Rule:
    """`word` is the name for `re`, where another spelling is quicker or tells more."""
    return _rule(links.hint(name), links.pattern(word or name, value), named.find)


# Between the words of a command, as text or as a list. A backslash continues the line.
_GAP = rf"(?:(?:[ \t]|\\{{1,8}}?(?:t|{BREAK})){{1,40}}+|{QUOTE}, ?{QUOTE})"


def _command(command: str, option: str, endings: str = "", after: str = "") -> Rule:
    """A short option that takes a password, though it means something else to other commands."""
    # No digit comes before it, for a tenth of all times end in `7Z`.
    hint = rf"""(?:^|\D|u00..){command}(?:{endings})?[ \t\\"'`\0]"""
    command += f"(?<![0-9]{command}){after}"
    word = rf"""(?:[^\s\0|;&\\"']++|{QUOTE}(?!,)(?<!\0))++"""
    others = rf"(?:{_GAP}(?!{command}){word}(?<!{command})){{0,16}}?{_GAP}"
    no_port = r"(?![0-9.]{1,15}:[0-9]|-|\s)"
    pattern = rf"{command}(?:{endings})?+{others}(?P<option>{option}){no_port}"
    return _rule(hint, pattern, _following)


def _after(*words: str) -> str:
    return f"(?:{'|'.join(f'(?<={word})' for word in words)})"


# The ends of api, secret, access, private, account, signing, encryption, master and their like.
_KINDS = "(?:api|ret|ess|ate|unt|ing|ion|ter|red|ore|aes|mac|jwt)"
_OF_A_KIND = _after(f"{_KINDS}key", f"{_KINDS}[ _.-]key")
_IN_QUERY = _after("[?&]key=", "[?&]sig=", "[?&]code=", "[?&]appid=", "[?&-]signature=")
_STRING = rf"""{QUOTE}[^\n\0"'\\]{{0,256}}+{QUOTE},{SPACE}"""
_ARGUMENT = rf"(?:{_STRING}|[\w.$]{{1,40}}+, ?)"
# Calls whose second argument is a password, and those whose third is.
_LOGIN = _after(r"login\(", r"auth\(", r"auth=\(", r"auth = \(", r"credential\(", r"credentials\(")
_CONNECTION = _after(r"getconnection\(", r"pdo\(", r"mysqli\(", r"mysqli_connect\(")
_REGISTRIES = ("docker", "podman", "nerdctl", "skopeo", "oras", "registry", "az", "oc", "cf")
_PASSWORD, _TOKEN = _judged("password", Evidence.PASSWORD), _judged("token", Evidence.TOKEN)
_ECHOED = (
    rf"echo (?:-n )?+{QUOTE}?+(?:\w{{1,32}}+:)?+"
    rf"""(?P<value>[^\s\0"'\\|]{{1,128}}+){QUOTE}?+ ?\| ?"""
)
_HASH = _judged("password", None)
_CRYPT = r"\$(?:[156y]|2[aby]|apr1|argon2id?)\$"
_CALLS = r"(?:login|auth(?:=| = )?|credentials?|getconnection|pdo|mysqli(?:_connect)?)\("
_MARKS = r"(?:[^a-z0-9]|\\[nrtbf]|\\u....)+"  # JSON spells some with letters.

RULES = [
    Rule(formats.HINT, formats.find),
    Rule(loosened(f"(?i){unknown.NAME}"), unknown.near_names),
    Rule(loosened(rf"(?i){unknown.NAME_OF_HEX}{_MARKS}(?:0x)?[0-9a-f]{{32}}"), unknown.in_hex),
    Rule(loosened(unknown.VARIABLE), unknown.in_variables),
    _named("_pat", "pat(?<=_pat)"),
    _named("salt"),
    _rule(
        "(?:covery|backup) code",
        r"code(?<=(?:covery|backup) code)s?(?: is| are)?:? "
        r"(?P<value>(?=[a-z-]*+[0-9])\w{4,8}+(?:-\w{4,8}+)++)",
        _PASSWORD,
    ),
    # A password's hash, as `crypt` writes it.
    _rule(_CRYPT, rf"{_CRYPT}(?P<value>[\w./+$=,]{{22,}}+)", _HASH),
    _rule(r"sha\}", r"\{s?sha\}(?P<value>[\w+/=]{20,}+)", _HASH),
    _rule(r"bearer [\w.~+/=-]{16}", r"bearer (?P<value>[\w.~+/=-]{16,}+)", _TOKEN),
    _rule(r"://\w{20}", r"://(?P<value>\w{20}[\w.]{0,256}+)@", _TOKEN),
    _rule(
        r"[?&-](?:key|sig|code|appid|signature)=[\w%-]{20}",
        rf"=(?=[\w%-]{{20}})(?<=[ygde]=){_IN_QUERY}(?P<value>[\w%-]++=*+)",
        _judged("secret", Evidence.TOKEN),
    ),
    _named("p(?:ass(?:words?|wd|wort|phrase|code|e)?|wd?|sk)", value=ANY_VALUE),
    _named("cret", value=ANY_VALUE),
    _named("cred(?:entials?|s)"),
    _named(
        f"key|{_KINDS}[ _.-]?keys",
        f"key(?>{_OF_A_KIND}(?P<kind>s?+)|)",
        f"(?(kind){ANY_VALUE}|{LONG_VALUE})",
    ),
    _named("token", "ken(?<=token)(?<![^a-z](?:next|page)_token)"),
    _named("cookie", "kie(?<=cookie)", COOKIES),
    _named("auth(?:orization)?", "uth(?<=auth)(?:orization)?+"),
    _rule(
        "mnemonic",
        rf"mnemonic{QUOTE}?+ ?[:=] ?{QUOTE}?+(?P<value>[a-z]{{3,8}}+(?: [a-z]{{3,8}}+){{11,23}}+)",
        _judged("secret", Evidence.SECRET),
    ),
    _rule(
        "_pin",
        rf"_pin{QUOTE}?+ ?[:=] ?{QUOTE}?+(?P<value>[0-9]{{4,8}}+)(?![\w.-])",
        _PASSWORD,
    ),
    _rule("pass(?:word|wd)%3d", r"pass(?:word|wd)%3d(?P<value>(?:\w|%(?!26))++)", _PASSWORD),
    _rule(
        "key(?: block)?-----",
        r"-----begin (?:[a-z0-9]{1,12}+ ){0,3}?private key(?: block)?-----"
        r"(?P<value>(?:[^\0-]++|-(?!----end))*+)",
        _judged("private_key", None),
    ),
    # In addresses.
    _rule(
        r":\\*/\\*/[^\s\0/:]*:[^\s\0]+@",
        r":\\{0,4}+/\\{0,4}+/[^\s\0/:]{0,256}+:(?![0-9]{1,5}(?:\\{0,4}/|\?\w{1,40}=))"  # A port.
        r"""(?P<value>[^\s\0/]{1,256}(?=@)|(?:[^\s\0"@:]|:(?!/)){1,256}+)@""",
        _PASSWORD,
    ),
    # Go's, for MySQL.
    _rule(
        r"@(?:tcp|unix)\(",
        r":(?P<value>[^\s\0:]{1,128})@(?:tcp|unix)\(",
        _PASSWORD,
    ),
    _rule(
        "oracle:(?:thin|oci):",
        r"oracle:(?:thin|oci):\w{1,64}+/(?P<value>[^\s\0/@]{1,128}+)@",
        _PASSWORD,
    ),
    _rule(
        ":[56]432:",  # A line of `.pgpass`.
        r""":[56]432:[\w*-]{1,64}+:[a-z_*][\w.@-]{0,64}+:(?P<value>[^\s\0"\\]{4,}+)""",
        _PASSWORD,
    ),
    _rule("sqlplus ", r"sqlplus (?:-\w+ )?\w{1,64}+/(?P<value>[^\s\0@]{1,128}+)", _PASSWORD),
    # In code and in settings.
    _rule(
        "identified (?:with|by) ",
        r"(?:create user|alter user|create role|grant) (?:(?!create |alter |grant )[^;\0]){1,200}?"
        r"identified (?:with \w{1,40}+ )?by (?:password )?"
        rf"(?={QUOTE}|[a-z_-]{{0,40}}+[0-9#$]|\w{{1,64}}+ ?;)",
        _following,
    ),
    _rule(
        _CALLS,
        rf"\((?<=[nhosit= l]\()(?:{_LOGIN}{_STRING}|{_CONNECTION}{_ARGUMENT}{{2}})(?={QUOTE})",
        _following,
    ),
    _rule(
        r"env \w*(?:pass|password|pwd) ",
        rf"env \w{{1,64}}+{_after('pass', 'password', 'pwd')} ++",
        _in_docker,
    ),
    _rule("create table ", tables.DUMP, tables.in_dumps),
    _rule("pragma (?:re)?key = ", r"pragma (?:re)?key = ", _following),
    _rule(
        r"kind(?:\W|u0000)+secret",
        rf"data(?::(?:{BREAK} ++[\w.-]++: [^\s\0\\]++)++|{QUOTE}: ?\{{[^{{}}]++)",
        _in_secret,
    ),
    _rule(r"env \w*secret ", r"env \w{1,64}+(?<=secret) ++", _in_docker),
    # In commands.
    _command("mysql", r"-p(?!(?:rint0?|ath|erm|rune|[0-9]{4,5})\b|\0)", "dump|admin|import|check"),
    _command("mariadb", r"-p(?!\0)", "-dump"),
    _command("mongo", rf"-p{_GAP}(?!27017\b)", "sh|dump|restore|export|import"),
    _command("login", rf"-p(?:{_GAP}|=)?+", after=_after(*(f"{one}.login" for one in _REGISTRIES))),
    _command("-cli", f"-a{_GAP}", after=_after("redis-cli", "valkey-cli")),
    _command("7z", r"-p(?!\0)", "a"),
    _command("rar", r"-p(?!\0)"),
    _rule("qctl ", r"qctl (?:add_user|change_password) [^\s\0]{1,64}+ ", _following),
    # Whatever the command, a user's name is followed by a password, unless that is a port.
    _rule(
        r"-u [\w.@-]+ -p ",
        rf"-u(?<=\s-u) [a-z_][\w.@-]{{0,64}}+ -p {QUOTE}?+(?![0-9.:/]++(?:tcp|udp)?\s|-)"
        r"""(?P<value>[^\s\0"'\\]{1,128}+)""",
        _judged("password", Evidence.WEAK),
    ),
    _rule(
        "net user ",
        r"net user [\w.-]{1,64}+ (?![/*])(?=\S{0,128}?[0-9@#!])(?=[^\0]{0,1024}?/(?:add|domain))",
        _following,
    ),
    _rule(
        "-securestring ",
        rf"to-securestring (?:-string |-asplaintext |-force )*+(?={QUOTE})",
        _following,
    ),
    _command("sqlcmd", f"-p{_GAP}?+"),
    _command("ldap", f"-w{_GAP}", "search|add|modify|delete|whoami"),
    _rule("sshpass", f"sshpass(?:{_GAP}-v)?+{_GAP}(?P<option>-p{_GAP}?+)", _following),
    _rule(
        r"-u(?:ser)?(?:\W|\\[nrt]|\\u0000)+[\w.@-]+[:%]",
        rf"-u(?:(?<=[\s\0\"']-u)|ser(?<=--user)){_GAP}{QUOTE}?+[\w.@-]{{1,64}}+[:%]"
        r"(?![$0-9]{1,5}\b|\s)",
        _following,
    ),
    _rule(" pass:", r"-pass(?:in|out)?+ pass:", _following),
    _rule(
        "htpasswd ", r"htpasswd -[a-z]{0,4}b[a-z]{0,4} (?:[^\s\0]{1,128}+ ){2}(?![|>&])", _following
    ),
    _rule(
        "chpasswd|--password-stdin",
        rf"{_ECHOED}(?:(?:sudo )?chpasswd|[^\n\0|]{{1,128}}? --password-stdin)",
        _PASSWORD,
    ),
    _rule("sudo -s ", f"{_ECHOED}sudo -s ", _PASSWORD),
]

_is_ids = re.compile(r'[\w.:,/"{}\[\]-]{0,1000}+', re.ASCII).fullmatch
_begins_a_rule = re.compile(
    rb'p(?:ass|w|sk|at|in|k|riv|resh)|c(?:re[td]|rypt|iph)|k(?:ey|ie|en(?!s["_]))|uth|jwt|salt'
    rb'|mnemonic|sha\}|"-|432:'
).search


def has_only_ids(data: str) -> bool:
    """Whether JSON has only ids and numbers, of no known format, under names that no rule knows.

    So have most of our own events. RE2 gives up the GIL, which beside a busy thread costs more than
    their scan.
    """
    if not _is_ids(data):
        return False
    scanned = Scanned(data)
    return not (_begins_a_rule(scanned.lower) or any(formats.find(scanned)))
