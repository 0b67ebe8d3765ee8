"""Reads the lines of a gold or prediction file, whether it is plain text or a table."""

from pathlib import Path
from typing import NamedTuple

from zabar.documents.tables import read_table
from zabar.errors import InputError
from zabar.files import read_lines

_TEXT_COLUMNS = ("text", "target", "prediction")
_COLUMNS = ("id", "input", *_TEXT_COLUMNS)
_TABLE_ENDINGS = {".tsv", ".csv", ".xlsx", ".xlsm"}


class Row(NamedTuple):
    line: int
    text: str
    id: str | None = None


def read_rows(path: Path) -> list[Row]:
    """Plain lines, or the column `text`, `target` or `prediction` of a table, with its `id` if it has one."""
    table = read_table(path, _COLUMNS)
    named_as_table = not _TABLE_ENDINGS.isdisjoint(map(str.lower, path.suffixes))
    if not table.header or not (named_as_table or sum(table.find(name) is not None for name in _COLUMNS) > 1):
        return [Row(number, line) for number, line in enumerate(read_lines(path), 1)]
    if table.header[:2] == ["input", "target"] and table.separator == "\t":
        table = read_table(path, _COLUMNS, quoted=False)  # as `zabar prepare` writes it
    if len(found := [name for name in _TEXT_COLUMNS if table.find(name) is not None]) > 1:
        raise InputError(
            f"{path} has both a {found[0]!r} and a {found[1]!r} column: keep the one to be scored"
        )
    text, id = table.column(*_TEXT_COLUMNS), table.find("id")
    rows = []
    for line, cells in table.rows:
        if any(map(str.strip, cells[len(table.header) :])):
            raise InputError(f"{path}, line {line}: more cells than the header has: put the text in quotes")
        rows.append(Row(line, cells[text], None if id is None else cells[id].strip()))
    return rows
