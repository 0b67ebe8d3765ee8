"""Reads the user's dictionary as people and spreadsheets save it, and changes it in its own style."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from zabar.documents.delimited import raw_rows, requote, unquote
from zabar.documents.tables import WORKBOOK_ENDINGS, Row, column_key
from zabar.engine.dictionary import Dictionary
from zabar.errors import InputError
from zabar.files import Decoder, open_bytes, open_target, read_lines, split_lines
from zabar.text.orthography import Orthography

_TYPED_HEADS = "typed|word|words|input|from|source|original|bare|plain|roman|latin|wrong|slovo"
_SPELLING_HEADS = "spelling|output|to|target|correct|marked|restored|native|replacement|right|pravopis"
_TABLE_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_SEPARATOR = re.compile(r'(?:"[^"]*"|[^\t=;,|])*+([\t=;,|])')
_ARROW = re.compile(r'(\s*+[^\s"=;,|:>→-]++\s*+)(->|=>|→|:)(.*)')
_SPACED = re.compile(r'(\s*+[^\s"]++) (.+)')
_NO_ENTRY = re.compile(r'(?i)\s*"?(?:#|sep=.?"?[\t;,]*$)')
# Chat programs put direction marks around right-to-left words, and joined files hold byte-order marks.
_INVISIBLE = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_TITLE_ROWS = 10

_writing = threading.Lock()


def _visible(cell: str) -> str:
    return _INVISIBLE.sub("", cell).strip()


class _Columns(NamedTuple):
    typed: int = 0
    spelling: int = 1
    header_line: int = 0

    def entry(self, cells: Sequence[str]) -> tuple[str, str]:
        typed, spelling = (_visible(cells[i]) if i < len(cells) else "" for i in (self.typed, self.spelling))
        return typed or spelling, spelling or typed


def _usual_separator(lines: Sequence[str]) -> str:
    firsts = Counter(first[1] for line in lines if (first := _SEPARATOR.match(line)))
    return max(firsts, key=firsts.__getitem__, default="=")


def _fields(line: str, usual: str) -> tuple[list[str], str]:
    """A line's fields as written, and its separator. Typed files mix their separators."""
    if arrow := _ARROW.fullmatch(line):
        return [arrow[1], arrow[3]], arrow[2]
    if first := _SEPARATOR.match(line):
        separator = usual if usual in line and "=" not in first[1] else first[1]
        return next(raw_rows([line], separator, "dictionary"))[0].fields, separator
    if (spaced := _SPACED.fullmatch(line)) and not spaced[2].isascii():  # "New York" is no entry for "New"
        return [spaced[1], spaced[2]], " "
    return [line], ""


def _text_rows(lines: Sequence[str]) -> list[Row]:
    usual = _usual_separator(lines)
    rows = (
        Row(number, [unquote(field) for field in _fields(line.rstrip("\r\n"), usual)[0]])
        for number, line in enumerate(lines, 1)
        if not _NO_ENTRY.match(line.rstrip("\r\n"))
    )
    return [row for row in rows if any(map(str.strip, row.cells))]


def _columns(orthography: Orthography, path: Path, rows: Sequence[Row]) -> _Columns:
    """Where the header says that the two columns are; without one, the first two that are used."""
    heads = _TYPED_HEADS.split("|"), [*_SPELLING_HEADS.split("|"), orthography.name.casefold()]
    for row in rows[:_TITLE_ROWS]:
        keys = [column_key(cell) for cell in row.cells]
        typed, spelling = (next((keys.index(n) for n in names if n in keys), None) for names in heads)
        if typed is not None and spelling is not None:
            return _Columns(typed, spelling, row.line)
    if not rows:
        return _Columns()
    first = min(next(i for i, cell in enumerate(row.cells) if cell.strip()) for row in rows)
    columns = _Columns(first, first + 1)
    left, right = map(column_key, columns.entry(rows[0].cells))
    in_table = path.suffix.lower() in (*_TABLE_SEPARATORS, *WORKBOOK_ENDINGS)
    if right in heads[1] and left != right:
        return columns._replace(header_line=rows[0].line)
    if in_table and column_key("".join(rows[0].cells)) in (*heads[0], *heads[1]):
        return columns._replace(header_line=rows[0].line)
    if orthography.task == "transliterate":  # the script shows which column is which
        pairs = [pair for row in rows if len(set(pair := columns.entry(row.cells))) > 1]
        if pairs and not any(orthography.word_pattern.match(native) for native, _ in pairs):
            return _Columns(first + 1, first)
    return columns


def _sheets(orthography: Orthography, path: Path) -> list[tuple[str, list[Row], _Columns]]:
    """The name, rows and columns of each sheet with entries. Where some have a header, the rest are notes."""
    if path.suffix.lower() not in WORKBOOK_ENDINGS:
        rows = _text_rows(list(read_lines(path)))
        return [(str(path), rows, _columns(orthography, path, rows))]
    from zabar.documents.workbook import read_sheets

    sheets = []
    for number, sheet in enumerate(read_sheets(path), 1):
        rows = [Row(line, cells) for line, cells in sheet if not _NO_ENTRY.match("".join(cells))]
        sheets.append((f"{path}, sheet {number}", rows, _columns(orthography, path, rows)))
    return [sheet for sheet in sheets if sheet[2].header_line] or sheets


def _removes_marks(orthography: Orthography, typed: str, spelling: str) -> bool:
    return orthography.task == "restore" and typed != spelling == orthography.strip(typed)


def read_entries(orthography: Orthography, path: Path) -> Iterator[tuple[str, str, str]]:
    """Each entry's typed word, spelling and place."""
    for name, rows, columns in _sheets(orthography, path):
        for line, cells in rows:
            if line <= columns.header_line:
                continue
            typed, spelling = columns.entry(cells)
            if not columns.header_line and any(map(str.strip, cells[max(columns) + 1 :])):
                raise InputError(
                    f"{name}, line {line}: more than two cells: write a word or 'typed = spelling' "
                    "on each line, or head two columns 'typed' and 'spelling'"
                )
            # Either the columns are the other way round, or the word is to stay bare.
            if _removes_marks(orthography, typed, spelling):
                raise InputError(
                    f"{name}, line {line}: {spelling!r} has fewer marks than {typed!r}: put the typed word "
                    "first, or head the columns 'spelling' and 'typed', or give a word alone to keep it bare"
                )
            if typed:
                yield typed, spelling, f"{name}, line {line}"


def _line_like(
    model: tuple[list[str], str], columns: _Columns, typed: str, spelling: str, keep_others: bool
) -> str:
    """An entry with the separator, spacing and quotes of `model`, a line's fields and separator."""
    fields, separator = model
    fields += [""] * (max(columns.typed, columns.spelling) + 1 - len(fields))
    if not keep_others:
        fields = [f if i in columns[:2] else "" for i, f in enumerate(fields)]
    for index, value in (columns.typed, typed), (columns.spelling, spelling):
        old = unquote(fields[index])
        spaced = old.replace(old.strip(), value, 1) if old.strip() else value
        fields[index] = requote(fields[index], spaced, separator)
    return separator.join(fields)


def save_entry(orthography: Orthography, path: Path, typed: str, spelling: str | None) -> str | None:
    """Add the entry to the file, or replace the one for this word; with no spelling, remove that one.

    The file is made if need be, keeps its other lines and its encoding, and is replaced atomically.
    Returns the spelling that the word had before, if any.
    """
    if path.suffix.lower() in WORKBOOK_ENDINGS:
        raise InputError(f"zabar cannot add entries to the workbook {path}: save it as CSV, and use that")
    key = Dictionary.from_mapping(orthography, {typed: typed if spelling is None else spelling}).key
    if spelling and _removes_marks(orthography, typed, spelling):
        typed = spelling
    separator = _TABLE_SEPARATORS.get(path.suffix.lower())
    with _writing:
        decoder, text = Decoder(str(path)), ""
        if exists := path.exists():
            with open_bytes(path) as file:
                text = "".join(decoder.chunks(file))
        lines = split_lines(text)
        rows = _text_rows(lines)
        columns = _columns(orthography, path, rows)
        same = [
            n for n, cells in rows if n > columns.header_line and key(columns.entry(cells)[0]) == key(typed)
        ]
        end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
        entry = ""
        if spelling is not None:
            pairs = [n for n, cells in rows if len(cells) > 1 and n >= columns.header_line]
            own = [n for n in same if n in pairs]
            model = lines[(own or pairs)[-1] - 1] if pairs else f"a{separator or ' = '}b"
            style = _fields(model.rstrip("\r\n"), _usual_separator(lines))
            entry = _line_like(style, columns, typed, spelling, keep_others=bool(own)) + end
        for number in same:
            lines[number - 1] = entry if number == same[-1] else ""
        if not same:
            lines += [entry if not text or text[-1] in "\r\n" or not entry else end + entry]
        # Without a byte-order mark, Excel would misread a new table.
        encoding = decoder.marked_encoding or ("utf-8" if separator and not exists else None)
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_target(path) as file:
            file.write((("\ufeff" if encoding else "") + "".join(lines)).encode(encoding or "utf-8"))
    return columns.entry(dict(rows)[same[-1]])[1] if same else None
