"""Values that go by the name of their column: in CSV, in printed tables and in SQL dumps."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .judging import SHORTEST, Evidence, evidence_of, is_secret
from .syntax import BREAK, SPACE, Scanned, Span

_MARK = r"(?:[,;|\t]|\\{1,8}+t)"
_NAME = r"""[ ]{0,40}+(?:\\{0,15}+["`\[])?+[a-z_][\w -]{0,80}+(?:\\{0,15}+["`\]])?+ {0,40}+"""
_VALUES = rf"(?:overriding \w++ value )?+values{SPACE}\((?=[^;\0]{{0,1024}}')"
COLUMN = (
    rf"""(?:\\{{0,15}}+["`\]])?+ {{0,40}}+(?:{_MARK}{_NAME}){{0,64}}+"""
    rf"(?:\){SPACE}(?:{_VALUES}|from stdin;{BREAK})"
    rf"|\|?+{BREAK}(?:[|+-][-+:| ]++{BREAK})?+(?=[^\n\0]{{0,64}}?{_MARK}[^\n0-9\0]{{0,256}}+[0-9]))"
)
"""What follows a column's name: the rest of the header. It ends where the first row begins."""
_TABLE = r"""[\w."`\[\]\\]{1,128}+"""
DUMP = (
    rf"create table (?:if not exists )?+(?P<created>{_TABLE}) ?\((?P<columns>[^;\0]{{1,3000}}+);"
    rf"(?:(?!create table)[^\0]){{0,500}}?(?P<insert>insert into (?P<filled>{_TABLE}) values ?\()"
)
"""SQLite and MySQL name a table's columns only as they create it, just before its rows."""

EXTENT = "table"
"""The name of a span that hides nothing. It says that all this text must be scanned together."""

_LONGEST_HEADER, _LONGEST_ROW = 2000, 2048
# These read the text backwards from a column's name, to where the header starts.
_QUOTE_OF_A_NAME = r"""(?:"\\*+(?= ?[,;\t\n\0(]|[nt]\\|\Z)|(?<=[,;\t])"\\*+)"""
_start_of_header = re.compile(
    rf"""(?:(?!n\\)[\w `,;|\t\[\]-]|{_QUOTE_OF_A_NAME}|(?<=t)\\++)++(?=[\n\0("]|n\\|\Z)"""
).match
_end_of_header = re.compile(rf"(?i)\)|\r|{BREAK}").search
_marks = re.compile(r"[,;|\t]|\\++t").findall
_PARENTHESES = re.compile(r"\((?:[^()]|\([^()]*+\))*+\)")
_definitions = re.compile(
    r"(?i)(?:^|,)(?:\s|\\++[rnt])*+"
    r"(?!(?:constraint|primary|unique|foreign|check|fulltext|spatial)\b|(?:key|index) [`(])"
    r"""[\\"`\[]*+(\w++)"""
).findall

_SQL_STRING = r"""[NE]?'[^'\0]*+(?:(?:''|(?<=\\)'(?!\s*+[,)]))[^'\0]*+)*+'?"""
_ARGUMENTS = r"(?:\([^()\0]*+\)|\[[^\[\]\0]*+\])"  # Of a function, or of `ARRAY`.
_CAST = r"(?:::[\w ]++(?:\[\])?+)"
_SQL_CELL = rf"""\s*+(?:{_SQL_STRING}|[\w.$:?%-]++{_ARGUMENTS}?+){_CAST}?+\s*+"""
_sql_cells = re.compile(_SQL_CELL).findall
_sql_row = re.compile(rf"({_SQL_CELL}(?:,{_SQL_CELL})*+)(?:\)\s*+,\s*+\(|\)|,?\Z)").match
_next_insert = re.compile(
    r"""(?i);(?:\s|\\++[rn])*+(?P<names>insert into [\w."`\[\]]++ ?\()?+"""
).match
_sql_string = re.compile(r"(?s)\s*+[NE]?'(.*(?=')|.*)").match

_QUOTED_CELL = r'''\\*+"(?:[^"\n\0]++|"\\*+")*"'''
_line = re.compile(
    rf"""((?:[^\r\n\0"\\]++|(?<![^,;\t\nnt]){_QUOTED_CELL}(?=[,;\t\r\n\0\\"]|\Z)"""
    rf"|(?!{BREAK})[\r\\])++){BREAK}?+"
).match
_cell_text = re.compile(r"""\s*+(?:\\*+")?+(.*[^\s\\"])?""").match


class _TableHeader(NamedTuple):
    width: int
    mark: str
    """What is between the cells of a row."""
    columns: list[tuple[int, Evidence]]
    """The numbers of those that may hold secrets, each with what its name says."""


def read(text: str, name_ends: int, at: int) -> tuple[list[Span], int]:
    """The secrets in the rows from `at` on, and where a row has another number of cells."""
    found = _start_of_header(text[max(0, name_ends - _LONGEST_HEADER) : name_ends][::-1])
    if not found:
        return [], at
    written = text[name_ends - found.end() : at]
    return _read_rows(text, _header(written), written, name_ends, at)


def in_dumps(matches: Iterator[re.Match[bytes]], scanned: Scanned) -> Iterator[Span]:
    """The matches are of `DUMP`."""
    text, done = scanned.text, 0
    for match in matches:
        created, filled = (match[one].strip(b'\\"`[]') for one in ("created", "filled"))
        if created == filled and match.start() >= done:
            names = _definitions(_PARENTHESES.sub("", text[slice(*match.span("columns"))]))
            columns = [(n, one) for n, one in enumerate(map(evidence_of, names)) if one]
            header, insert = _TableHeader(len(names), ",", columns), slice(*match.span("insert"))
            spans, done = _read_rows(text, header, text[insert], match.start(), match.end())
            yield from spans


def _read_rows(
    text: str, header: _TableHeader, written: str, named_at: int, at: int
) -> tuple[list[Span], int]:
    """`written` is what comes before the first row, and a dump has it before each statement's."""
    (width, mark, columns), start, is_insert = header, at, text[at - 1] == "("
    next_row, value_in = (_sql_row, _sql_string) if is_insert else (_line, _cell_text)
    spans, extents = [], []
    while columns and (row := next_row(text, at)):
        cells = _sql_cells(row[1]) if is_insert else _cells(row[1], mark)
        if len(cells) != width:
            if any(cells[width:]) or (len(cells) < width and row.end() < len(text)):
                break  # Only the last row may be cut off.
            cells += [""] * (width - len(cells))
        for n, evidence in columns:
            value = len(cells[n]) >= SHORTEST[evidence] and value_in(cells[n])
            if value and value[1] and is_secret(value[1], evidence):
                cell = at + sum(map(len, cells[:n])) + n * len(mark)
                spans.append(Span(cell + value.start(1), cell + value.end(1), "secret"))
        at = row.end()
        if is_insert and (more := _next_insert(text, at)) and text.startswith(written, more.end()):
            if more["names"]:
                if at - named_at > _LONGEST_ROW:  # Else any window that has a row has its names.
                    extents.append(Span(named_at, at, EXTENT))
                named_at = more.end()
            at = more.end() + len(written)
    if at > start and any(evidence > Evidence.KEY for _, evidence in columns):
        spans += [*extents, Span(named_at, min(len(text), at + _LONGEST_ROW), EXTENT)]
    return spans, at


@functools.lru_cache(maxsize=256)
def _header(written: str) -> _TableHeader:
    end = _end_of_header(written)
    assert end
    header, is_sql = written[: end.start()], end[0] == ")"
    mark = "," if is_sql else max(_marks(header), key=header.count, default=",")
    names = [name.strip(' `"[]\\') for name in header.removesuffix("|").split(mark)]
    if not is_sql and (len(names) < 2 or ", " in header):  # A list of parameters has blanks.
        return _TableHeader(0, mark, [])
    # A printed table may describe settings, rather than list them.
    most = Evidence.WEAK if mark == "|" else Evidence.PASSWORD
    columns = [(n, min(one, most)) for n, one in enumerate(map(evidence_of, names)) if one]
    if is_sql and not written.endswith("("):  # The rows of a COPY have tabs.
        mark = "\t" if "\n" in written else "\\t"
    return _TableHeader(len(names), mark, columns)


def _cells(row: str, mark: str) -> list[str]:
    """As they are written, with their quotes."""
    if '"' not in row:
        return row.split(mark)
    cells: list[list[str]] = []
    quotes = 0
    for piece in row.split(mark):
        if quotes % 2 == 0:
            cells.append([])
        cells[-1].append(piece)
        quotes += piece.count('"')
    return list(map(mark.join, cells))
