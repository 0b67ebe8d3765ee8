"""Opens a table that may be one that `zabar prepare` wrote, in which quotation marks are text."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from zabar.documents.delimited import unquote
from zabar.documents.tables import WORKBOOK_ENDINGS, Row, Table, read_table
from zabar.files import read_lines


def open_table(path: Path, names: Collection[str], encoding: str | None = None) -> Table:
    is_prepared = path.suffix.lower() not in WORKBOOK_ENDINGS and next(
        read_lines(path, encoding), ""
    ).startswith("input\ttarget")
    table = read_table(path, names, encoding=encoding, quoted=not is_prepared)
    if not is_prepared:
        return table
    # A spreadsheet or pandas that saves the file again encloses such a cell, and doubles its quotation marks.
    rows = (Row(line, [unquote(c) if '""' in c else c for c in cells]) for line, cells in table.rows)
    return replace(table, rows=rows)
