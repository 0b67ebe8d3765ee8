"""Takes a document from bytes to bytes, through its format."""

import importlib
import io
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, Unpack

from zabar.documents.formats import FORMATS, format_of
from zabar.documents.job import DocumentOptions, Job, Report, Watcher
from zabar.files import Decoder, open_bytes, open_target
from zabar.text.edits import Editor

ENCODING_CURE = "save it as UTF-8, or name its encoding with --encoding (such as cp1250)"


def _names(names: str | Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or ()


def convert_stream(
    editor: Editor,
    source: IO[bytes],
    target: IO[bytes] | None,
    name: str,
    *,
    watch: Watcher | None = None,
    **options: Unpack[DocumentOptions],
) -> Report:
    """Convert between open files. `name` gives the format and appears in errors."""
    chosen = format_of(name, options.get("format"))
    spec = FORMATS[chosen]
    convert = importlib.import_module(f"zabar.documents.{spec.module}").convert
    columns, fields = _names(options.get("columns")), _names(options.get("fields"))
    if spec.zipped:
        from zabar.documents.package import convert_package

        return convert_package(convert, Job(editor, name, columns, fields, chosen), source, target, watch)
    decoder = Decoder(name, options.get("encoding"), ENCODING_CURE)
    chunks = decoder.chunks(source)
    first = next(chunks, "")
    marked = decoder.marked_encoding
    reencoded = bool(options.get("encoding")) and marked != "utf-8"
    encoding = None if reencoded else marked
    job = Job(editor, name, columns, fields, chosen, reencoded)
    job.report.changed = marked != encoding
    # Most encodings write ASCII as UTF-8 does.
    ascii_stays = not reencoded or "a".encode(options.get("encoding") or "utf-8") == b"a"
    mark = "\N{ZERO WIDTH NO-BREAK SPACE}" if encoding else ""
    for old, new in chain(convert(job, chain([first], chunks)), [("", "")]):
        job.report.changed |= old != new or (reencoded and not (ascii_stays and old.isascii()))
        if watch:
            watch(mark + old, mark + new)
        if target:
            target.write((mark + new).encode(encoding or "utf-8"))
            target.flush()
        mark = ""
    return job.report


def convert_bytes(
    editor: Editor, data: bytes, name: str, **options: Unpack[DocumentOptions]
) -> tuple[bytes, Report]:
    """Convert a document in memory. `name` gives the format and appears in errors; it is never opened."""
    target = io.BytesIO()
    report = convert_stream(editor, io.BytesIO(data), target, name, **options)
    return target.getvalue(), report


class _Unchanged(Exception):
    """Leaves a file, and its date, as they are."""


def convert_file(
    editor: Editor,
    source: str | Path,
    target: str | Path,
    *,
    watch: Watcher | None = None,
    **options: Unpack[DocumentOptions],
) -> Report:
    """Convert a file. `target` is written whole or not at all, and may be `source` itself."""
    source, target = Path(source), Path(target)
    with suppress(_Unchanged), open_target(target) as output, open_bytes(source) as file:
        report = convert_stream(editor, file, output, str(source), watch=watch, **options)
        if not report.changed and target.exists() and target.samefile(source):
            raise _Unchanged
    return report
