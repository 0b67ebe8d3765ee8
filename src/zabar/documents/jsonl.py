"""JSON Lines: the strings in the named fields. Spacing, key order, numbers and escapes stay."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from zabar.documents.job import Job
from zabar.documents.prose import LONGEST_DOCUMENT, Escapes, Prose, convert_texts
from zabar.documents.tables import listing
from zabar.errors import InputError
from zabar.files import split_lines, whole_lines
from zabar.text.edits import Edit, splice

_DEFAULT_FIELDS = ("text",)
# Numbers are only stepped over, and `int` refuses very long ones.
_DECODER = json.JSONDecoder(strict=False, parse_int=float)
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]++|\\.)*+")\s*:\s*')
_ITEM = re.compile(r"\s*[\[,]\s*(?![\s\]])")
_PLAIN, _ASCII = json.JSONEncoder(ensure_ascii=False).encode, json.JSONEncoder().encode
_ESCAPES = Escapes(
    re.compile(r"((?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|[\0-\x1f])"),
    lambda escape: _DECODER.decode(f'"{escape}"'),
    lambda text: _PLAIN(text)[1:-1],
)

_Found = tuple[int, int, Any]
"""A value, after its start and end in the line."""


def _values(line: str, start: int, value: Any, path: str) -> Iterator[_Found]:
    """What `path` leads to from the `value` at `start`. A list stands for each of its items."""
    if isinstance(value, list):
        while item := _ITEM.match(line, start):
            value, start = _DECODER.raw_decode(line, item.end())
            yield from _values(line, item.end(), value, path) if path else [(item.end(), start, value)]
    elif isinstance(value, dict):
        wanted, rest = (path, "") if path in value else path.partition(".")[::2]
        if wanted not in value:
            wanted = next((key for key in value if key.casefold() == wanted.casefold()), wanted)
        while wanted in value and (key := _KEY.match(line, start)):
            member, start = _DECODER.raw_decode(line, key.end())
            if (_DECODER.decode(key[1]) if "\\" in key[1] else key[1][1:-1]) != wanted:
                continue
            if rest or isinstance(member, list):
                yield from _values(line, key.end(), member, rest)
            else:
                yield key.end(), start, member


class Records:
    """Converts a file's records, in blocks of whole lines. Bad ones pass through, into the job's report."""

    def __init__(self, job: Job, first_line: int = 1) -> None:
        self._job, self._line = job, first_line
        self._fields: Sequence[str] = job.fields or _DEFAULT_FIELDS
        self._unseen = list(self._fields)
        self._first_keys: list[str] | None = None

    def convert(self, block: str) -> str:
        places: list[tuple[int, int]] = []
        texts: list[str] = []
        offset = 0
        for line in split_lines(block):
            for start, end, text in self._strings(line):
                places.append((offset + start, offset + end))
                texts.append(text)
            offset += len(line)
            self._line += 1
        changes = zip(places, texts, convert_texts(self._job.editor, texts), strict=True)
        return splice(
            block,
            (Edit(a, b, self._written(block[a:b], old, new)) for (a, b), old, new in changes if old != new),
        )

    def check_fields(self) -> None:
        """Refuse a field that no record so far has had: its name is probably mistyped."""
        if self._first_keys is None and self._job.report.skipped:
            raise InputError(f"{self._job.name} is not JSON Lines: write one JSON object on each line")
        if self._first_keys is not None and self._unseen:
            raise InputError(
                f"{self._job.name}: no record has the field {self._unseen[0]!r}: "
                f"name one with --field (the first record has {listing(self._first_keys)})"
            )

    def _strings(self, line: str) -> list[_Found]:
        if line.isspace():
            return []
        try:
            record = _DECODER.decode(line)
            if not isinstance(record, dict):
                return self._skip("not a JSON object")
            if self._first_keys is None:
                self._first_keys = list(record)
            found: dict[int, _Found] = {}
            for field in self._fields:
                for value in _values(line, 0, record, field):
                    if field in self._unseen:
                        self._unseen.remove(field)
                    if isinstance(value[2], str):
                        found[value[0]] = value
                    else:
                        self._skip(f"the field {field!r} is not a string")
                        found[value[0]] = value[0], value[1], ""
        except json.JSONDecodeError as error:
            return self._skip(f"not JSON at column {error.colno}")
        except RecursionError:
            return self._skip("nested too deeply")
        return sorted(found.values()) or self._skip(f"no field {self._fields[0]!r}")

    def _skip(self, reason: str) -> list[_Found]:
        self._job.report.skip(self._line, reason)
        return []

    def _written(self, written: str, old: str, new: str) -> str:
        """`new` as a JSON string, escaped the way that `old` is."""
        if "\\" not in written and old.isprintable():
            return _PLAIN(new)
        for encode in _PLAIN, _ASCII:
            if encode(old) == written:
                return encode(new)
        prose = Prose(self._job.editor)
        prose.add(written[1:-1], 1, _ESCAPES)
        return splice(written, prose.edits())


def convert(job: Job, chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    records = Records(job)
    for block in whole_lines(with_bounded_lines(chunks, job.name)):
        yield block, records.convert(block)
    records.check_fields()


def with_bounded_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    length = 0
    for chunk in chunks:
        length = 0 if "\n" in chunk or "\r" in chunk else length + len(chunk)
        if length > LONGEST_DOCUMENT:
            raise InputError(
                f"{name} has a line of over {LONGEST_DOCUMENT:,} characters: write one record a line"
            )
        yield chunk
