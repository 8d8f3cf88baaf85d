"""Values that go by the name of their column: in CSV, in Markdown and in SQL's INSERT."""

import functools
import re

from .judging import SHORTEST, Evidence, evidence_of, is_secret
from .syntax import BREAK, SPACE, Span

COLUMN = (
    rf"[ `]{{0,40}}+(?:[,|][\w `-]{{1,80}}+){{0,8}}+(?:\){SPACE}values{SPACE}\((?=[^)\0]{{0,256}}')"
    rf"|\|?+{BREAK}(?:\|[-:| ]++{BREAK})?+(?=[^,|\n]{{0,64}}+[,|][^\n0-9]{{0,256}}+[0-9]))"
)
"""What follows a column's name: the rest of the header. It ends where the first row begins."""

_LONGEST_HEADER = 400
# It reads the text backwards from a column's name, to where the header starts.
_start_of_header = re.compile(r"""[\w `,|-]+(?=[\n\0("]|n\\|\Z)""").match
_SQL_CELL = r"""\s*+(?:'[^'\0]*+(?:''[^'\0]*+)*+'?|[\w.$:?%-]++(?:\([^()\0]*+\))?)\s*+"""
_sql_cells = re.compile(_SQL_CELL).findall
_sql_row = re.compile(rf"({_SQL_CELL}(?:,{_SQL_CELL})*+)(?:\)\s*+,\s*+\(|\)|,?\Z)").match
_next_insert = re.compile(r"""(?i);\s*+insert into [\w."`]++ ?\(""").match
_line = re.compile(rf"""((?:[^\r\n\0"\\]++|(?!{BREAK})[\r\\])++){BREAK}?+""").match


def read(text: str, name_ends: int, at: int) -> tuple[list[Span], int]:
    """The secrets in the rows from `at` on, and where a row has another number of cells."""
    found = _start_of_header(text[max(0, name_ends - _LONGEST_HEADER) : name_ends][::-1])
    if not found:
        return [], at
    is_sql = text[at - 1] == "("
    header = text[name_ends - found.end() : at]
    mark, width, columns = _header(header, is_sql)
    spans, next_row = [], _sql_row if is_sql else _line
    while columns and (row := next_row(text, at)):
        cells = _sql_cells(row[1]) if is_sql else row[1].split(mark)
        if len(cells) != width:
            if any(cells[width:]) or (len(cells) < width and row.end() < len(text)):
                break  # Only the last row may be cut off.
            cells += [""] * (width - len(cells))
        for n, evidence, shortest in columns:
            if len(cells[n]) < shortest:
                continue
            value = cells[n].strip()
            if is_sql:
                value = value[1:].removesuffix("'") if value[:1] == "'" else ""
            if value and is_secret(value, evidence):
                start = text.index(value, at + sum(map(len, cells[:n])) + n)
                spans.append(Span(start, start + len(value), "secret"))
        at = row.end()
        if is_sql and (more := _next_insert(text, at)) and text.startswith(header, more.end()):
            at = more.end() + len(header)  # A dump repeats the header for each row.
    return spans, at


@functools.lru_cache(maxsize=256)
def _header(text: str, is_sql: bool) -> tuple[str, int, list[tuple[int, Evidence, int]]]:
    """What is between its cells, how many it has, and the columns that may hold secrets.

    Each of those has its number, what its name says, and the length of its shortest secret.
    """
    header = re.split(r"[\r\n\\)]", text, maxsplit=1)[0]
    mark = "|" if "|" in header else ","
    names = [name.strip(" `") for name in header.removesuffix("|").split(mark)]
    if not is_sql and (len(names) < 2 or ", " in header):  # A list of parameters has blanks.
        return mark, 0, []
    most = Evidence.PASSWORD if is_sql else Evidence.WEAK
    said = [min(evidence_of(name), most) for name in names]
    return mark, len(names), [(n, one, SHORTEST[one]) for n, one in enumerate(said) if one]
