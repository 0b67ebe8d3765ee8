"""Splits CSV and TSV text into rows, keeping every character: the `csv` module gives no positions."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from zabar.errors import InputError
from zabar.files import count_line_ends

LONGEST_ROW = 1 << 22
ONE_COLUMN = "\0"
"""Stands for the separator of a table that has none."""

_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|)")
_QUOTED = re.compile(r'( *)"((?:[^"]++|"")*+)"( *)')


class RawRow(NamedTuple):
    """A row as written: its fields, quotes included, and its line end."""

    line: int
    fields: list[str]
    end: str


@lru_cache
def _field_pattern(separator: str) -> re.Pattern[str]:
    """Matches a field and what ends it. Quotes that do not enclose a whole field are ordinary text."""
    sep = re.escape(separator)
    inside = r'(?:[^"]++|"")*+'
    # Much TSV is written with no quoting. There, two stray quotes must not swallow the rows between them.
    if separator == "\t":
        inside = r'(?:(?:[^"\r\n]++|"")*+|(?:[^"\t]++|"")*+)'
    return re.compile(rf'(?=( *+"{inside}\Z)?)( *+"{inside}" *+|[^{sep}\r\n]*+)({sep}|\r\n?|\n|\Z)')


def _quoted_row(text: str, start: int, separator: str, wait: bool) -> tuple[list[str], str, int] | None:
    """The fields, line end and end of the row at `start`; None if a quote may yet be closed."""
    fields = []
    for field in _field_pattern(separator).finditer(text, start):
        if wait and field[1] is not None:
            return None
        fields.append(field[2])
        if field[3] != separator:
            break
    return fields, field[3], field.end()


def raw_rows(chunks: Iterable[str], separator: str, name: str, quoted: bool = True) -> Iterator[list[RawRow]]:
    """The rows that each chunk completes."""
    text, line = "", 1
    chunks = iter(chunks)
    more = True
    while more:
        chunk = next(chunks, None)
        more = chunk is not None
        text += chunk or ""
        rows, start = [], 0
        while start < len(text) and (plain := _LINE.match(text, start)):
            row: tuple[list[str], str, int] | None
            if quoted and '"' in plain[1]:
                row = _quoted_row(text, start, separator, wait=more and len(text) - start < LONGEST_ROW)
            else:
                row = plain[1].split(separator), plain[2], plain.end()
            if row is None or (more and row[2] == len(text) and not text.endswith("\n")):
                break
            rows.append(RawRow(line, row[0], row[1]))
            line += 1 if row[2] == plain.end() else count_line_ends(text[start : row[2]])
            start = row[2]
        text = text[start:]
        if len(text) > LONGEST_ROW:
            raise InputError(f"{name}, line {line}: a row of over {LONGEST_ROW:,} characters: split it")
        if rows:
            yield rows


def unquote(field: str) -> str:
    if '"' in field and (quoted := _QUOTED.fullmatch(field)):
        return quoted[2].replace('""', '"')
    return field


def requote(field: str, value: str, separator: str) -> str:
    """`value`, written the way that `field` is."""
    quoted = _QUOTED.fullmatch(field)
    if not quoted and separator not in value and not _QUOTED.fullmatch(value):
        return value
    before, after = (quoted[1], quoted[3]) if quoted else ("", "")
    return before + '"' + value.replace('"', '""') + '"' + after
