"""Keys and tokens that are known by their prefix."""

import itertools
import re
from collections.abc import Iterator

from .hints import loosened
from .syntax import Scanned, Span, compiled

_ALNUM, _URL_SAFE, _BASE64 = "[A-Za-z0-9]", r"[\w-]", r"[\w+/=-]"
# Words have the same prefixes, as in `re_compile` and `sk-learn`. A key soon has a digit or a
# capital.
_MIXED = r"(?=[a-z_.-]{0,24}+[A-Z0-9])"
_RANDOM = r"(?=[A-Za-z]{0,40}+[0-9]|[a-z]{0,8}+(?:[A-Z]++[a-z]{1,3}+){4})"
_TELEGRAM = r"AA(?<=[0-9]{8}:AA)[\w-]{30,}"


def _each(prefixes: str, rest: str) -> list[str]:
    return [re.escape(prefix) + rest for prefix in prefixes.split()]


# A length has no upper bound, so that a token is known before all of it has been streamed.
_FORMATS = {
    "api_key": [
        r"sk-(?:(?:proj|ant|or|svcacct|admin|lf)-[\w-]{16,}"
        r"|(?=[\w-]{20})(?:[a-z]{20}|[a-z_-]{0,16}+(?:[A-Z]|[0-9][0-9A-Za-z]))[\w-]*)",
        rf"sk_[a-z]{{2,8}}+_{_RANDOM}\w{{20,}}",
        rf"cf(?:ut|at|k)_{_ALNUM}{{40,}}",
        rf"tr_(?:dev|stg|prod)_{_RANDOM}{_ALNUM}{{20,}}",
        *_each("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_", r"\w{12,}"),
        *_each(
            "whsec_ gsk_ hf_ r8_ npm_ shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ dor_v1_ lin_api_ "
            "sbp_ ntn_ sk_ fw_ nfp_ rnd_ napi_ jina_ pplx- xai- tvly- "
            "csk- fc- pul- NRAK- NRII- PMAK- xkeysib- xsmtpsib- rubygems_ secret_ dapi rpa_ phx_ "
            "sgp_ bkua_ pnu_ vcp_ vck_ e2b_ CFPAT- AKCp cmVmdGtu waka_ token_",
            rf"{_RANDOM}{_ALNUM}{{20}}[\w-]*",
        ),
        *_each(
            "lsv2_pt_ lsv2_sk_ tgp_v1_ pypi-AgE GOCSPX- AIza esk_ pcsk_ sb_secret_ sq0atp- sq0csp- "
            "nvapi- tvly-dev- tvly-prod- vercel_blob_rw_ "
            "AGE-SECRET-KEY-1 pscale_pw_ pscale_tkn_ pscale_oauth_ HRKU- wandb_v1_ signkey-prod-",
            rf"{_URL_SAFE}{{20,}}",
        ),
        *_each("ABSKQmVkcm9j bedrock-api-key-", rf"{_BASE64}{{20,}}"),
        rf"re_{_MIXED}{_ALNUM}{{8}}_{_ALNUM}{{20,}}",
        r"SG\.[\w-]{20,64}+\.[\w-]{4,}",
    ],
    "aws_key": _each("AKIA ASIA", "[A-Z0-9]{16,}"),
    "token": [
        *_each("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
        r"gl(?:pat|rt|dt|ptt|ft|cbt|oas|soat|agent|imt)-[\w-]{16,}(?:\.[\w-]++)*",
        r"xox(?:e\.xox)?[abceoprs]-[\w-]{16,}",
        *_each(
            "xapp- ya29. hvs. hvb. dckr_pat_ dckr_oat_ glsa_ figd_ tskey- sntryu_ pat-na1- "
            "pat-eu1- dp.pt. dp.st. dp.sa. dp.ct. atlasv1. CCIPAT_ dt0c01. fo1_ 1//0",
            rf"{_MIXED}[\w.-]{{15,}}[\w-]",
        ),
        *_each("ATATT3 ATCTT3 sntrys_ glc_ey ops_ey fm2_", rf"{_BASE64}{{30,}}"),
        rf"EAA[B-Z]{_ALNUM}{{80,}}+(?![+/])",  # Meta's.
        r"sl\.(?:u\.)?[AB][\w-]{100,}",  # Dropbox's.
        rf"pat{_ALNUM}{{14}}\.{_ALNUM}{{30,}}",  # Airtable's.
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<slack>[\w/]{20,})",
        r"discord(?:app)?\.com/api/webhooks/(?P<discord>[\w/-]{20,})",
        _TELEGRAM,
    ],
    # Its header and its claims are JSON in base64. An encrypted one has more parts.
    "jwt": [r"eyJ(?<![_-]eyJ)[\w-]{8,}+\.(?:[\w-]{4,}+|(?=\.[\w-]{8}))(?:\.[\w-]*+){1,3}"],
    # A PEM block in base64, as Kubernetes has it. These spell the kinds that are private keys.
    "private_key": [
        rf"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI|FTkNSWVBU){_BASE64}*",
        rf"eyJhdXRocyI6{_BASE64}{{20,}}",  # Docker's logins.
    ],
}


def _by_first_letters(patterns: list[str], letters: int = 2) -> str:
    """`re` tries alternatives one by one, and so has far fewer to try."""
    if not letters:
        return "|".join(patterns)
    groups = itertools.groupby(sorted(patterns, key=lambda one: one[0]), lambda one: one[0])
    return "|".join(
        f"{first}(?:{_by_first_letters([one[1:] for one in some], letters - 1)})"
        for first, some in groups
    )


_ALL = [*itertools.chain(*_FORMATS.values())]
# A token begins a word. It may follow an escape: `\n`, `\u00e9`, `%3D` or a terminal's `[32m`.
_ESCAPE = r"(?<=\\)(?:[nrtbf]|u\w{4})|(?<=%)[0-9A-F]{2}|(?<=[\[;])[0-9]{0,3}[mK]"
_TOKEN = (
    rf"[^A-Za-z0-9](?=[A-Za-z0-9])(?:(?<=[\\%\[;])(?:{_ESCAPE})|)"
    rf"(?P<token>{_by_first_letters(_ALL)})"
)
_STARTS = loosened("|".join(one for one in _ALL if one != _TELEGRAM))
HINT = rf"(?:^|[^A-Za-z0-9]|[\\%\[;](?:{loosened(_ESCAPE)}))(?:{_STARTS})|[0-9]:AA"
_long_words = re.compile(rb" [^ ]{20,}+").finditer


def find(scanned: Scanned) -> Iterator[Span]:
    raw = b" " + scanned.raw  # So that every token has a character before it.
    token = compiled(_TOKEN)
    for word in _long_words(b" " + scanned.shapes):
        at, end = word.start(), word.end() - 1
        while found := token.search(raw, at, end + 3):
            found = token.match(raw, found.start()) or found  # It may go on, past an `=`.
            part = "slack" if found["slack"] else "discord" if found["discord"] else "token"
            start, at = found.span(part)
            yield Span(start - 1, at - 1, _name_of(raw, found.start("token")))


def _name_of(raw: bytes, at: int) -> str:
    kinds = ((name, compiled("|".join(some))) for name, some in _FORMATS.items())
    return next(name for name, pattern in kinds if pattern.match(raw, at))
