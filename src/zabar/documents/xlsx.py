"""Excel workbooks: the text cells of the chosen columns, in every sheet that has them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from zabar.documents.columns import select_columns
from zabar.documents.job import Job
from zabar.documents.package import XML_ESCAPES, Package
from zabar.documents.prose import OPAQUE, Prose, splice_bytes
from zabar.documents.tables import SAMPLE_ROWS, Row
from zabar.documents.workbook import Cell, Run, Workbook
from zabar.text.edits import Edit

_UNIQUE_COUNT = re.compile(rb"""uniqueCount\s*=\s*["'](\d+)""")


def _edits(job: Job, strings: Iterable[Sequence[Run]]) -> list[Edit]:
    prose = Prose(job.editor, in_bytes=True)
    for runs in strings:
        for written, start in runs:
            prose.gap(OPAQUE) if "<" in written else prose.add(written, start, XML_ESCAPES)
        prose.gap()
    return prose.edits()


def _shared_edits(
    job: Job, book: Workbook, wanted: set[int], kept: set[int]
) -> tuple[list[Edit], dict[int, int]]:
    """Edits of the shared strings. One that other cells use too is copied; returns the copies' indices."""
    xml, strings = book.strings_xml, book.strings
    edits = _edits(job, (strings[index].runs for index in sorted(wanted)))
    starts = [edit.start for edit in edits]
    moved: dict[int, int] = {}
    copies: list[bytes] = []
    taken: set[Edit] = set()
    for index in sorted(wanted & kept):
        start, end = strings[index].start, strings[index].end
        if own := edits[bisect_left(starts, start) : bisect_left(starts, end)]:
            moved[index] = len(strings) + len(copies)
            copies.append(
                splice_bytes(xml[start:end], (Edit(a - start, b - start, new) for a, b, new in own))
            )
            taken.update(own)
    if copies:
        edits = [edit for edit in edits if edit not in taken]
        edits.append(Edit(strings[-1].end, strings[-1].end, b"".join(copies).decode()))
        if count := _UNIQUE_COUNT.search(xml, 0, strings[0].start):
            edits.insert(0, Edit(*count.span(1), str(len(strings) + len(copies))))
    return edits, moved


def convert(job: Job, package: Package) -> dict[str, bytes]:
    book = Workbook(package)
    sheets = {part: package.read(part) for part in book.sheet_parts}
    cells = {part: book.cells(xml) for part, xml in sheets.items()}
    samples = [[Row(*row) for row in islice(book.rows(sheet), SAMPLE_ROWS)] for sheet in cells.values()]
    chosen: defaultdict[str, list[Cell]] = defaultdict(list)
    wanted: set[int] = set()
    kept: set[int] = set()
    for part, selection in zip(sheets, select_columns(job.name, samples, job.columns), strict=True):
        header_line, indices, _ = selection or (0, (), None)
        for cell in cells.pop(part):
            if is_prose := cell.column in indices and cell.row > header_line and not cell.has_formula:
                chosen[part].append(cell)
            if cell.kind == "s":
                (wanted if is_prose else kept).add(int(cell.value[0]))
    edits, moved = _shared_edits(job, book, wanted, kept)
    changed = {book.strings_part: splice_bytes(book.strings_xml, edits)} if edits else {}
    for part, prose_cells in chosen.items():
        edits = _edits(job, (cell.runs for cell in prose_cells if cell.runs))
        for written, start in (cell.value for cell in prose_cells if cell.kind == "s"):
            if int(written) in moved:
                edits.append(Edit(start, start + len(written), str(moved[int(written)])))
        if edits:
            changed[part] = splice_bytes(sheets[part], sorted(edits))
    return changed
