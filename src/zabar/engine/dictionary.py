"""The user's own spellings, and words to leave alone."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import regex

from zabar.errors import InputError
from zabar.files import read_lines
from zabar.text.orthography import Orthography
from zabar.text.passage import is_word

_SEPARATOR = regex.compile(r"\s*[\t=,;]\s*")


class Dictionary:
    """Entries map a typed word to its spelling; a word that maps to itself is left alone.

    An entry in lower case applies in any case. One with capitals applies to those capitals, and to all capitals.
    """

    def __init__(self, orthography: Orthography, entries: Iterable[tuple[str, str, str]] = ()) -> None:
        """Each entry is the typed word, its spelling, and where it stands, for error messages."""
        self.orthography = orthography
        self.entries: dict[str, str | None] = {}
        for typed, spelling, place in entries:
            self._check(typed, spelling, place)
            self.entries[self._key(typed)] = None if spelling == typed == self._key(typed) else spelling

    @classmethod
    def from_mapping(cls, orthography: Orthography, entries: Mapping[str, str]) -> "Dictionary":
        return cls(orthography, ((typed, spelling, "dictionary") for typed, spelling in entries.items()))

    @classmethod
    def from_file(cls, orthography: Orthography, path: Path) -> "Dictionary":
        """One entry a line: `typed = spelling`, or a word alone, which is then always written so."""
        entries = []
        for number, line in enumerate(read_lines(path), 1):
            cells = [cell for cell in _SEPARATOR.split(line.strip()) if cell]
            if len(cells) > 2 and not line.lstrip().startswith("#"):
                raise InputError(f"{path}, line {number}: write one word, or 'typed = spelling'")
            if cells and not cells[0].startswith("#"):
                entries.append((cells[0], cells[-1], f"{path}, line {number}"))
        return cls(orthography, entries)

    def _key(self, word: str) -> str:
        return self.orthography.skeleton(word).replace("’", "'")

    def _check(self, typed: str, spelling: str, place: str) -> None:
        if not is_word(typed, self.orthography.word_pattern):
            raise InputError(f"{place}: {typed!r} is not a single word: give one word an entry")
        if not spelling.strip() or len(spelling.splitlines()) > 1:
            raise InputError(f"{place}: the spelling of {typed!r} must be one line, and not empty")
        if self.orthography.task == "restore" and self._key(typed).lower() != self._key(spelling).lower():
            raise InputError(f"{place}: {spelling!r} changes the letters of {typed!r}: only add marks")

    def spelling_of(self, word: str) -> str | None:
        """How the user wants this word written, if they have said so and typed no mark against it."""
        key = self._key(word)
        variants = (key, key.title(), key.lower()) if key.isupper() else (key, key.lower())
        listed = next((variant for variant in variants if variant in self.entries), None)
        if listed is None:
            return None
        spelling = self.entries[listed]
        if spelling is None:
            return word
        if self.orthography.task == "transliterate":
            return spelling
        marks = [letter.marks for letter in self.orthography.letters(spelling)]
        typed = [letter.marks for letter in self.orthography.letters(word)]
        agrees = len(typed) == len(marks) and all(set(a) <= set(b) for a, b in zip(typed, marks, strict=True))
        return self.orthography.add_marks(word, marks) if agrees else None
