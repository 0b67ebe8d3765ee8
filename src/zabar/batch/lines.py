"""Text and JSON Lines shards, plain or compressed."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from zabar.batch.pieces import PIECE_SIZE, Converted, Piece
from zabar.documents import Report, Skipped
from zabar.documents.conversion import ENCODING_CURE
from zabar.documents.job import Job
from zabar.documents.jsonl import Records, with_bounded_lines
from zabar.engine.model import Model
from zabar.errors import InputError
from zabar.files import Decoder, count_line_ends, open_bytes, split_lines, whole_lines
from zabar.text.lines import blocks_of_stream

# All three formats allow streams to be joined, so the workers can share the packing too.
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}
_UNDECODED = re.compile("[\udc80-\udcff]")


class _FullReport(Report):
    def skip(self, line: int, reason: str) -> None:
        self.skipped.append(Skipped(line, reason))


def _in_even_chunks(chunks: Iterable[str]) -> Iterator[str]:
    """A rerun must cut a file at the same places, however its bytes happen to arrive."""
    pending = ""
    for chunk in chunks:
        pending += chunk
        while len(pending) >= PIECE_SIZE:
            yield pending[:PIECE_SIZE]
            pending = pending[PIECE_SIZE:]
    yield pending


def _joined(blocks: Iterable[str]) -> Iterator[str]:
    """At least one piece, so that an empty shard has an empty twin."""
    pending = ""
    for block in blocks:
        if len(pending) >= PIECE_SIZE * 3 // 4:
            yield pending
            pending = ""
        pending += block
    yield pending


def _undecoded_lines(text: str) -> dict[int, str]:
    if text.isascii() or not _UNDECODED.search(text):
        return {}
    return {index: line for index, line in enumerate(split_lines(text)) if _UNDECODED.search(line)}


def _convert_records(job: Job, text: str) -> tuple[str, str]:
    records = Records(job)
    output = records.convert(text)
    try:
        records.check_fields()
    except InputError as doubt:
        return output, str(doubt)
    return output, ""


@dataclass(frozen=True)
class LineShard:
    path: Path
    is_json: bool
    fields: Sequence[str]
    encoding: str | None

    def pieces(self) -> Iterator[Piece]:
        errors = "strict" if self.encoding else "surrogateescape"
        decoder = Decoder(str(self.path), self.encoding, ENCODING_CURE, errors=errors)
        lines_before, previous = 0, None
        with open_bytes(self.path) as file:
            for text in _joined(self._blocks(_in_even_chunks(decoder.chunks(file)))):
                if previous is None:
                    self._check_encoding(text)
                elif previous.endswith("\r") and text.startswith("\n"):
                    lines_before -= 1
                marked = decoder.marked_encoding
                encoding = None if self.encoding and marked != "utf-8" else marked
                mark = "\N{ZERO WIDTH NO-BREAK SPACE}" if encoding and previous is None else ""
                if encoding not in (None, "utf-8") and (bad := _undecoded_lines(text)):
                    line = lines_before + min(bad) + 1
                    raise InputError(f"{self.path}, line {line}: cut off or damaged: save it again")
                convert = partial(self._convert, text, lines_before, mark, encoding or "utf-8")
                yield Piece(convert, len(text.encode(encoding or "utf-8", "surrogateescape")))
                lines_before, previous = lines_before + count_line_ends(text), text

    def _blocks(self, chunks: Iterable[str]) -> Iterator[str]:
        if self.is_json:
            return whole_lines(with_bounded_lines(chunks, str(self.path)))
        return blocks_of_stream(chunks)

    def _check_encoding(self, start: str) -> None:
        """A stray bad line is passed through, but many mean that the file has another encoding."""
        bad, lines = _undecoded_lines(start), max(count_line_ends(start), 1)
        if len(bad) > min(lines / 2, 3 + lines / 20):
            raise InputError(f"{self.path}, line {min(bad) + 1}: not UTF-8 text: {ENCODING_CURE}")

    def _convert(self, text: str, lines_before: int, mark: str, encoding: str, model: Model) -> Converted:
        job = Job(model, str(self.path), fields=self.fields, report=_FullReport())
        if undecoded := _undecoded_lines(text):
            text = _with_lines(
                text, {i: " " + line[len(line.rstrip("\r\n")) :] for i, line in undecoded.items()}
            )
        output, doubt = _convert_records(job, text) if self.is_json else (model(text), "")
        skipped = sorted(
            [*job.report.skipped, *(Skipped(index + 1, "not UTF-8 text") for index in undecoded)]
        )
        data = (mark + _with_lines(output, undecoded)).encode(encoding, "surrogateescape")
        pack = _PACKERS.get(self.path.suffix.lower(), bytes)
        return Converted(
            pack(data), tuple(f"line {lines_before + line}: {reason}" for line, reason in skipped), doubt
        )

    def write(self, results: Iterable[tuple[Piece, bytes]], file: IO[bytes]) -> None:
        for _, output in results:
            file.write(output)


def _with_lines(text: str, lines: dict[int, str]) -> str:
    return "".join(lines.get(index, line) for index, line in enumerate(split_lines(text))) if lines else text
