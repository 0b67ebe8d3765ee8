"""Reads the lines of a gold or prediction file, whether it is plain text or a table."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from zabar.corpus.prepared import open_table
from zabar.documents.tables import Table
from zabar.errors import InputError
from zabar.files import read_lines
from zabar.text.orthography import Orthography

_TEXT_COLUMNS = ("text", "target", "prediction")
_COLUMNS = ("id", "input", *_TEXT_COLUMNS)
_TABLE_ENDINGS = {".tsv", ".csv", ".xlsx", ".xlsm"}
_SAMPLE = 200


class Row(NamedTuple):
    line: int
    text: str
    id: str | None = None


def read_rows(path: Path) -> list[Row]:
    """Plain lines, or the column `text`, `target` or `prediction` of a table, with its `id` if it has one."""
    table = open_table(path, _COLUMNS)
    named_as_table = not _TABLE_ENDINGS.isdisjoint(map(str.lower, path.suffixes))
    if not table.header or not (named_as_table or sum(table.find(name) is not None for name in _COLUMNS) > 1):
        return [Row(number, line) for number, line in enumerate(read_lines(path), 1)]
    if len(found := [name for name in _TEXT_COLUMNS if table.find(name) is not None]) > 1:
        raise InputError(
            f"{path} has both a {found[0]!r} and a {found[1]!r} column: keep the one to be scored"
        )
    text, id = table.column(*_TEXT_COLUMNS), table.find("id")
    rows = []
    for line, cells in table.rows:
        _check_width(table, line, cells)
        rows.append(Row(line, cells[text], None if id is None else cells[id].strip()))
    return rows


def _check_width(table: Table, line: int, cells: list[str]) -> None:
    if any(map(str.strip, cells[len(table.header) :])):
        raise InputError(f"{table.name}, line {line}: more cells than the header has: put the text in quotes")


def read_sentence_table(path: Path, orthography: Orthography) -> list[tuple[str, str]] | None:
    """The Roman and native cell of each row, told by their scripts. None for a table of single words."""
    table = open_table(path, _COLUMNS)
    rows = table.all_rows()
    sample = list(islice(rows, _SAMPLE))

    def fullest(find_words: Callable[[str], list[str]], taken: int | None = None) -> int | None:
        words: Counter[int] = Counter()
        for _, cells in sample:
            words.update({i: len(find_words(cell)) for i, cell in enumerate(cells) if i != taken})
        return next((index for index, _ in (+words).most_common(1)), None)

    native = fullest(orthography.native_word_pattern.findall)
    roman = fullest(orthography.word_pattern.findall, native)
    if native is None or roman is None or max(native, roman) >= len(table.header):
        return None
    if not orthography.native_word_pattern.search(table.header[native]):
        del sample[0]
    if sum(all(row.cells[i].split()[1:] for i in (roman, native)) for row in sample) <= len(sample) / 3:
        return None
    pairs = []
    for line, cells in chain(sample, rows):
        _check_width(table, line, cells)
        if not (cells[roman].strip() and cells[native].strip()):
            raise InputError(f"{path}, line {line}: give both the Roman sentence and its native spelling")
        pairs.append((cells[roman].strip(), cells[native].strip()))
    return pairs
