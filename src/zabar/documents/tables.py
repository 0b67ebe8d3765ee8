"""Reads tables as people save them: any separator, a `sep=` line, titles, empty rows, any header case."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from zabar.documents.delimited import LONGEST_ROW, ONE_COLUMN, raw_rows, unquote
from zabar.errors import InputError
from zabar.files import count_line_ends, read_chunks

SAMPLE_ROWS = 60
"""The separator and the header are looked for in this many rows."""

WORKBOOK_ENDINGS = (".xlsx", ".xlsm")

_SEPARATORS = "\t;,|"
_DECLARED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?[\t;,]*(?=[\r\n])')


class Row(NamedTuple):
    line: int
    cells: list[str]


def column_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or normalization."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def listing(names: Iterable[str]) -> str:
    """Names for a one-line message."""
    shown = [repr(name.strip()[:40]) for name in names if name.strip()]
    return ", ".join(shown[:30]) + (", …" if len(shown) > 30 else "")


@dataclass(frozen=True)
class Table:
    """`rows` follow the header, are read once, are never empty, and are at least as wide as the header."""

    name: str
    header: list[str]
    header_line: int
    rows: Iterator[Row]
    above: list[Row]
    """The rows before the header: titles, unless the table has no header."""
    separator: str | None
    """None for a workbook."""

    def find(self, *names: str) -> int | None:
        """The index of the first of these columns that the table has, in any case."""
        keys = [column_key(cell) for cell in self.header]
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def column(self, *names: str) -> int:
        """Like `find`, but a missing column is an error that lists those present."""
        if (index := self.find(*names)) is None:
            raise InputError(
                f"{self.name} has no column {names[0]!r}: its columns are {listing(self.header)}"
            )
        return index

    def all_rows(self) -> Iterator[Row]:
        """The header too, for a table that turns out to have none."""
        return chain([Row(self.header_line, self.header)] if self.header else [], self.rows)


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _named_header(rows: Sequence[Row], names: Collection[str]) -> tuple[int, int, int]:
    """For the row that holds most of `names`: how many, how many cells it fills, and minus its index."""
    keys = set(map(column_key, names))
    found = ((len(keys.intersection(map(column_key, row.cells))), _filled(row.cells)) for row in rows)
    # Two filled cells tell a header from a title; beyond that, the first row wins.
    return max(
        ((hits, min(filled, 2), -i) for i, (hits, filled) in enumerate(found) if hits), default=(0, 0, 0)
    )


def _set_apart(row: Row, following: Row) -> bool:
    return following.line > row.line + 1 + count_line_ends("".join(row.cells))


def find_header(rows: Sequence[Row], names: Collection[str] = (), *, sure: bool = False) -> int:
    """The index of the row that holds some of `names`, or else of the first row that is no title.

    Unless one is `sure` of the names, a single one right below a full row is taken for data.
    """
    hits, _, position = _named_header(rows, names)
    if hits == 1 and position and not sure:
        above, row = rows[-position - 1], rows[-position]
        hits = _set_apart(above, row) or _filled(above.cells) < _filled(row.cells)
    if hits or not rows:
        return -position
    usual = max(Counter(_filled(row.cells) for row in rows).items(), key=lambda item: item[::-1])[0]
    for index, (row, following) in enumerate(pairwise(rows)):
        filled = _filled(row.cells)
        if 2 * filled > usual and not (filled < usual and _set_apart(row, following)):
            return index
    return len(rows) - 1


def _evenness(rows: Sequence[Row]) -> float:
    """The share of rows, from the first that is split, that have the usual number of cells."""
    widths = [len(row.cells) for row in rows]
    split = [width for width in widths if width > 1]
    if not split or 3 * len(split) < len(widths):
        return 0.0
    width, count = Counter(split).most_common(1)[0]
    return (count - 1) / (len(widths) - widths.index(width)) + count / len(widths)


def _rows(chunks: Iterable[str], separator: str, name: str, quoted: bool) -> Iterator[Row]:
    for line, fields, _ in chain.from_iterable(raw_rows(chunks, separator, name, quoted)):
        cells = [unquote(field) for field in fields] if quoted else fields
        if any(map(str.strip, cells)) and not (
            line == 1 and _DECLARED_SEPARATOR.match(separator.join(fields) + "\n")
        ):
            yield Row(line, cells)


class Layout(NamedTuple):
    separator: str
    sample: list[Row]
    chunks: Iterator[str]
    """All of the text, the sample included."""


def find_layout(chunks: Iterable[str], name: str, names: Collection[str] = (), quoted: bool = True) -> Layout:
    """Look at the start of delimited text, and choose its separator."""
    chunks, head, more = iter(chunks), "", False
    for chunk in chunks:
        head += chunk
        if more := count_line_ends(head) > SAMPLE_ROWS or len(head) > LONGEST_ROW:
            break
    declared = _DECLARED_SEPARATOR.match(head)
    whole = head[: max(head.rfind("\n"), head.rfind("\r"))] if more else head
    samples = {
        separator: list(islice(_rows([whole], separator, name, quoted), SAMPLE_ROWS))
        for separator in (declared[1] if declared else ONE_COLUMN + _SEPARATORS)
    }

    def merit(separator: str) -> tuple[float, ...]:
        rows = samples[separator]
        hits, filled, position = _named_header(rows, names)
        if hits:  # the header alone decides; a lone name means one column, whatever the prose holds
            return hits, filled, len(rows[-position].cells) > 1 and _evenness(rows[-position:]) + 1
        # Prose is full of commas, but holds no tabs.
        return 0, 0, _evenness(rows) * (3 if separator == "\t" else 1)

    separator = max(samples, key=merit)
    return Layout(separator, samples[separator], chain([head], chunks))


def _as_wide_as(header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    width = len(header.cells)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
        yield row


def read_table(
    path: Path, names: Collection[str] = (), *, encoding: str | None = None, quoted: bool = True
) -> Table:
    """Open a CSV, TSV (also compressed) or XLSX file. Delimited text streams.

    `names` are column names that the header may hold; any one of them settles which row it is. In a
    workbook they also choose the sheet; among equals, it is the longest.
    With `quoted=False`, quotation marks are always text.
    A row with more cells than the header keeps them, for the caller to judge.
    """
    separator = None
    if path.suffix.lower() in WORKBOOK_ENDINGS:
        from zabar.documents.workbook import read_sheets

        sheets = [[Row(*row) for row in sheet] for sheet in read_sheets(path) if sheet] or [[]]
        rows = iter(max(sheets, key=lambda sheet: (_named_header(sheet[:SAMPLE_ROWS], names)[0], len(sheet))))
    else:
        separator, _, chunks = find_layout(read_chunks(path, encoding), str(path), names, quoted)
        rows = _rows(chunks, separator, str(path), quoted)
    sample = list(islice(rows, SAMPLE_ROWS))
    at = find_header(sample, names)
    header = sample[at] if sample else Row(0, [])
    body = _as_wide_as(header, chain(sample[at + 1 :], rows))
    return Table(str(path), header.cells, header.line, body, sample[:at], separator)
