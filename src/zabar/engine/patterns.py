"""A word as its key (bare, standard, lower case) and a pattern that says which letters have which marks.

A pattern holds, for each marked letter, its position as an ASCII character and then its marks. Many words
share a pattern, which keeps the lexicon small.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from zabar.text.orthography import Orthography

_FIRST_POSITION = ord("0")
_MARKED_LETTER = re.compile(r"([\x00-\x7f])([^\x00-\x7f]+)")


def pattern_of(marks: Iterable[str]) -> str:
    return "".join([chr(_FIRST_POSITION + position) + mark for position, mark in enumerate(marks) if mark])


@lru_cache(1 << 15)
def marks_at(pattern: str) -> dict[int, str]:
    """The reverse of `pattern_of`, by position. The result is shared: do not change it."""
    return {ord(position) - _FIRST_POSITION: marks for position, marks in _MARKED_LETTER.findall(pattern)}


def key_and_pattern(orthography: Orthography, word: str) -> tuple[str, str]:
    if word.isascii():
        return word.lower(), ""
    letters = orthography.letters(word)
    # The first character only, since İ has two in lower case.
    key = "".join([base.lower()[0] for base, _ in letters])
    return key, pattern_of([marks for _, marks in letters])


def completed(orthography: Orthography, typed: str, marks: Mapping[int, str]) -> str | None:
    """The typed word with these marks, by position; None if it has a mark that they lack."""
    letters = orthography.letters(typed)
    if any(not set(letter.marks) <= set(marks.get(at, "")) for at, letter in enumerate(letters)):
        return None
    return orthography.add_marks(typed, [marks.get(at, "") for at in range(len(letters))])


def written(orthography: Orthography, bare: str, pattern: str) -> str:
    """A word with one character for each letter, with the pattern's marks added."""
    if not pattern:
        return bare
    letters = list(bare)
    for position, marks in marks_at(pattern).items():
        letters[position] = orthography.mark_letter(letters[position], marks)
    return "".join(letters)
