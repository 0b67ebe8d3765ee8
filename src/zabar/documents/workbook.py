"""Reads an Excel workbook's cells and shared strings, with their places in the XML."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from zabar.documents.package import XML_ESCAPES, End, Package, Start, content
from zabar.files import open_bytes

Run = tuple[str, int]
"""Text as written in the XML, and its offset there."""

_MOST_COLUMNS = 16_384


@dataclass(slots=True)
class Cell:
    row: int
    column: int
    kind: str
    value: Run = ("", 0)
    runs: list[Run] = field(default_factory=list)
    """Of a string that is kept in the cell itself."""
    has_formula: bool = False


@dataclass(slots=True)
class SharedString:
    start: int
    end: int = 0
    runs: list[Run] = field(default_factory=list)


@lru_cache(_MOST_COLUMNS)
def _column_index(letters: str) -> int:
    number = 0
    for letter in letters[:4].upper():
        number = 26 * number + ord(letter) - ord("@")
    if not 0 < number <= _MOST_COLUMNS:
        raise ValueError(f"no column {letters!r}")
    return number - 1


def _text(runs: Sequence[Run]) -> str:
    written = "".join([text for text, _ in runs]).replace("<![CDATA[", "").replace("]]>", "")
    return XML_ESCAPES.pattern.sub(lambda escape: XML_ESCAPES.decode(escape[0]), written)


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        main = package.main_part("xl")
        related = package.related(main)
        worksheets = {link: name for link, kind, name in related if kind == "worksheet"}
        listed: list[dict[str, str]] = []
        package.scan(package.read(main), "spreadsheetml", {"sheet": lambda sheet, _: listed.append(sheet)})
        links = (link for sheet in listed for key, link in sheet.items() if key.endswith(" id"))
        self.sheet_parts = list(dict.fromkeys(worksheets[link] for link in links if link in worksheets))
        self.strings_part = next((name for _, kind, name in related if kind == "sharedStrings"), "")
        self.strings_xml = package.read(self.strings_part) if self.strings_part else b""
        self.strings: list[SharedString] = []
        if self.strings_xml:
            self._read_strings()

    def _scan(
        self,
        xml: bytes,
        owners: Sequence[Cell | SharedString],
        starts: dict[str, Start],
        ends: dict[str, End],
    ) -> None:
        """Scan, and give each run of text to the last of `owners`."""
        opened: list[int] = []

        def end_text(offset: int) -> None:
            owners[-1].runs.append(content(xml, opened.pop(), offset))

        starts["t"] = lambda _, offset: opened.append(offset)
        # Phonetic guides are not part of the text.
        ends |= {"t": end_text, "rPh": lambda _: owners[-1].runs.pop()}
        self.package.scan(xml, "spreadsheetml", starts, ends)

    def _read_strings(self) -> None:
        xml, strings = self.strings_xml, self.strings

        def end_string(offset: int) -> None:
            empty = xml[xml.index(b">", strings[-1].start) - 1] == ord("/")
            strings[-1].end = xml.index(b">", strings[-1].start if empty else offset) + 1

        self._scan(xml, strings, {"si": lambda _, at: strings.append(SharedString(at))}, {"si": end_string})

    def cells(self, xml: bytes) -> list[Cell]:
        """The cells of a sheet that hold something, in order."""
        cells: list[Cell] = []
        row, column, value_start = 0, -1, 0

        def start_row(attributes: dict[str, str], _: int) -> None:
            nonlocal row, column
            row, column = int(attributes.get("r", row + 1)), -1

        def start_cell(attributes: dict[str, str], _: int) -> None:
            nonlocal column
            column = _column_index(attributes["r"].rstrip("0123456789")) if "r" in attributes else column + 1
            cells.append(Cell(row, column, attributes.get("t", "n")))

        def end_cell(_: int) -> None:
            cell = cells[-1]
            if not (cell.value[0] or cell.runs):
                cells.pop()
            elif cell.kind == "s" and not 0 <= int(cell.value[0]) < len(self.strings):
                raise ValueError(f"no shared string {cell.value[0]}")

        def start_value(_: dict[str, str], offset: int) -> None:
            nonlocal value_start
            value_start = offset

        def end_value(offset: int) -> None:
            cells[-1].value = content(xml, value_start, offset)

        def start_formula(*_: object) -> None:
            cells[-1].has_formula = True

        starts: dict[str, Start] = {"row": start_row, "c": start_cell, "v": start_value, "f": start_formula}
        self._scan(xml, cells, starts, {"c": end_cell, "v": end_value})
        return cells

    def text_of(self, cell: Cell) -> str:
        if cell.kind == "s":
            return _text(self.strings[int(cell.value[0])].runs)
        if cell.kind == "b":
            return "TRUE" if cell.value[0] == "1" else "FALSE"
        return _text(cell.runs or [cell.value])

    def rows(self, cells: Sequence[Cell]) -> Iterator[tuple[int, list[str]]]:
        """The number and the texts of each row that is not empty."""
        for number, row in groupby(cells, lambda cell: cell.row):
            texts = {cell.column: self.text_of(cell) for cell in row}
            if any(map(str.strip, texts.values())):
                yield number, [texts.get(column, "") for column in range(max(texts) + 1)]


def read_sheets(path: Path) -> list[list[tuple[int, list[str]]]]:
    """The rows of each sheet. A formula gives the value that was saved with it."""
    with open_bytes(path) as file:
        workbook = Workbook(Package(file, str(path)))
    return [list(workbook.rows(workbook.cells(workbook.package.read(part)))) for part in workbook.sheet_parts]
