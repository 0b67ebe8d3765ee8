"""Each document format against the same sentences as plain text, and against a tenth of them."""

import csv
import html
import io
import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import docx
import openpyxl

import zabar
from benchmarks.harness import Bench, Row, cpu_seconds, speed
from zabar.documents import DocumentOptions, convert_bytes

_CHARACTERS = 600_000


def _subtitles(lines: Sequence[str], header: str = "", point: str = ",") -> bytes:
    def clock(second: int) -> str:
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}{point}000"

    cues = (f"{n}\n{clock(n)} --> {clock(n + 1)}\n{line}\n\n" for n, line in enumerate(lines, 1))
    return (header + "".join(cues)).encode()


def _marked_up(lines: Sequence[str], paragraph: str, escape: Callable[[str], str] = str) -> bytes:
    """A paragraph a sentence, with its first word emphasized."""
    return "".join(paragraph.format(*map(escape, line.partition(" ")[::2])) for line in lines).encode()


def _delimited(lines: Sequence[str], separator: str) -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(lines)])
    return file.getvalue().encode()


def _json_lines(lines: Sequence[str]) -> bytes:
    records = ({"id": number, "text": line} for number, line in enumerate(lines))
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def _workbook(lines: Sequence[str]) -> bytes:
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.worksheets[0].append(("id", "text"))
    for row in enumerate(lines):
        book.worksheets[0].append(row)
    book.save(file)
    return file.getvalue()


def _word(lines: Sequence[str]) -> bytes:
    document, file = docx.Document(), io.BytesIO()
    end = document.add_paragraph()
    for line in lines:
        first, space, rest = line.partition(" ")
        paragraph = end.insert_paragraph_before()  # adding at the end searches the whole body each time
        paragraph.add_run(first).bold = True
        paragraph.add_run(space + rest)
    document.save(file)
    return file.getvalue()


_COLUMN = DocumentOptions(columns=["text"])
_FORMATS: dict[str, tuple[Callable[[Sequence[str]], bytes], DocumentOptions]] = {
    "txt": (lambda lines: "\n".join(lines).encode(), {}),
    "srt": (_subtitles, {}),
    "vtt": (partial(_subtitles, header="WEBVTT\n\n", point="."), {}),
    "md": (partial(_marked_up, paragraph="**{}** {}\n\n"), {}),
    "html": (partial(_marked_up, paragraph="<p><b>{}</b> {}</p>\n", escape=html.escape), {}),
    "csv": (partial(_delimited, separator=","), _COLUMN),
    "tsv": (partial(_delimited, separator="\t"), _COLUMN),
    "jsonl": (_json_lines, {"fields": ["text"]}),
    "xlsx": (_workbook, _COLUMN),
    "docx": (_word, {}),
}


def _seconds(language: str, name: str, options: DocumentOptions, document: bytes) -> float:
    """With a new model each time, so that no format finds the words of another in its cache."""
    return cpu_seconds(partial(convert_bytes, zabar.load(language), document, name, **options))


def run(bench: Bench) -> Iterator[Row]:
    language = "sk" if "sk" in bench.languages else bench.languages[0]
    lines = bench.lines(language, _CHARACTERS)
    plain = None
    for ending, (build, options) in _FORMATS.items():
        convert = partial(_seconds, language, f"sample.{ending}", options)
        convert(build(lines[:3]))  # imports the format
        seconds = convert(build(lines))
        yield (row := speed(f"{language}: {ending}", lines, seconds, plain))
        plain = plain or row
        yield Row(
            f"{language}: {ending}, ten times the input", seconds / convert(build(lines[::10])), "× the time"
        )
