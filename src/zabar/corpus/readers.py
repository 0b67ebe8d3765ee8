"""Reads the kinds of file that models are trained and scored on."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from zabar.errors import InputError
from zabar.files import read_lines
from zabar.text.orthography import Orthography

_PREPARED_HEADER = ["input", "target"]
_SEPARATOR = re.compile(r"[,;]")
_COUNT = r"\d{1,3}(?:[, \xa0\u202f]\d{3})+|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_COUNTED = re.compile(rf'"?(.*?[^\s"])"?[\s,;]+"?({_COUNT})"?[,;]*')
_UNREAD_COUNT = re.compile(r'(?:\t"?|[,;]")\d')
_GROUPING = str.maketrans("", "", ", \xa0\u202f")


class WordPair(NamedTuple):
    roman: str
    native: str
    weight: int = 1


def _rows(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(read_lines(path), 1) if line.strip())


def marked_lines(path: Path) -> Iterator[str]:
    """The lines of running text that are not empty, or the targets of a file that `zabar prepare` wrote."""
    prepared = None
    for _, line in _rows(path):
        if prepared is None and (prepared := line.lower().split("\t")[:2] == _PREPARED_HEADER):
            continue
        yield line.split("\t")[:2][-1] if prepared else line


def word_counts(path: Path) -> Iterator[tuple[str, float]]:
    """Rows of a word, or of two words with a space between, then a count. A word alone counts once."""
    started = False
    for number, line in _rows(path):
        counted = _COUNTED.fullmatch(line)
        word = counted[1] if counted else line.strip('"')
        if _UNREAD_COUNT.search(word) or (started and not counted and "\t" in line):
            raise InputError(f"{path}, line {number}: write a word, and its count in digits alone, as 12500")
        if counted:
            started = True
            yield word, float(counted[2].translate(_GROUPING))
        elif "\t" not in line:  # or else a header
            yield word, 1.0


def word_pairs(path: Path, orthography: Orthography) -> Iterator[WordPair]:
    """Rows of a Roman word and its native spelling, in either order, then perhaps a count."""
    is_native = orthography.native_word_pattern.search
    started = False
    for number, line in _rows(path):
        cells = [cell.strip(' "') for cell in (line.split("\t") if "\t" in line else _SEPARATOR.split(line))]
        if not started and not is_native(line) and number <= 3:
            continue  # a title or a header
        started = True
        if not 2 <= len(cells) <= 3 or not all(cells[:2]) or not all(map(str.isdecimal, cells[2:])):
            raise InputError(f"{path}, line {number}: write a Roman word, its spelling and perhaps a count")
        roman, native = cells[1::-1] if is_native(cells[0]) or cells[1].isascii() else cells[:2]
        yield WordPair(roman, native, *map(int, cells[2:]))


def roman_twin(native: Path) -> Path:
    """Where Dakshina keeps the Roman side of a file of native sentences."""
    return native.with_name(".roman.".join(native.name.rsplit(".native.", 1)))


def sentence_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """Roman and native sentences: from `X.native.txt` and `X.roman.txt`, or from rows of the two."""
    if ".native." in path.name:
        for number, pair in enumerate(zip_longest(read_lines(roman_twin(path)), read_lines(path)), 1):
            if None in pair and not "".join(filter(None, pair)).strip():
                continue  # empty lines at the end of one file
            if None in pair:
                raise InputError(
                    f"{path}, line {number}: {roman_twin(path).name} has another number of lines"
                )
            yield pair
        return
    for number, line in _rows(path):
        cells = line.split("\t")
        if len(cells) != 2:
            raise InputError(f"{path}, line {number}: write a Roman sentence, a tab and its native spelling")
        if line.lower().split("\t") != _PREPARED_HEADER:
            yield cells[0], cells[1]
