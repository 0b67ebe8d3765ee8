"""CSV and TSV: the cells of the chosen columns. Separators, quotes and line ends stay."""

from collections.abc import Iterable, Iterator

from zabar.documents.columns import likely_names, select_columns
from zabar.documents.delimited import raw_rows, requote, unquote
from zabar.documents.job import Job
from zabar.documents.prose import convert_texts
from zabar.documents.tables import find_layout


def convert(job: Job, chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    separator, sample, chunks = find_layout(chunks, job.name, likely_names(job.columns))
    [selection] = select_columns(job.name, [sample], job.columns)
    header_line, indices, width = selection or (0, (), None)
    header_line = max(header_line, sample[0].line - 1 if sample else 0)  # a `sep=` line is no row
    for rows in raw_rows(chunks, separator, job.name):
        old = "".join([separator.join(fields) + end for _, fields, end in rows])
        cells: list[tuple[list[str], int]] = []
        texts: list[str] = []
        for line, fields, _ in rows:
            if line <= header_line:
                continue
            if width and len(fields) > width and "".join(map(unquote, fields[width:])).strip():
                job.report.skip(line, f"more cells than the header: quote the cell that holds {separator!r}")
                continue
            for index in indices:
                if index < len(fields) and not (text := unquote(fields[index])).startswith("="):
                    cells.append((fields, index))
                    texts.append(text)
        for (fields, index), text, new in zip(cells, texts, convert_texts(job.editor, texts), strict=True):
            if new != text:
                fields[index] = requote(fields[index], new, separator)
        yield old, "".join([separator.join(fields) + end for _, fields, end in rows])
