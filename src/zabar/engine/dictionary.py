"""The user's own spellings, and words to leave alone."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from zabar.errors import InputError
from zabar.text.orthography import Orthography
from zabar.text.passage import is_word


class Dictionary:
    """Entries map a typed word to its spelling; a word that maps to itself is left alone.

    An entry in lower case applies in any case. In restoring, one with capitals applies only to those
    capitals and to all capitals, so that a name does not speak for the common word. The last entry wins.
    """

    def __init__(self, orthography: Orthography, entries: Iterable[tuple[str, str, str]] = ()) -> None:
        """Each entry is the typed word, its spelling, and where it stands, for error messages."""
        self.orthography = orthography
        self.entries: dict[str, str | None] = {}
        for typed, spelling, place in entries:
            self._check(typed, spelling, place)
            key = self.key(typed)
            alone = spelling == typed and (orthography.task == "transliterate" or typed == key)
            self.entries[key] = None if alone else spelling

    @cached_property
    def _in_any_case(self) -> dict[str, str]:
        """Of the entries that differ only in case, the one with capitals answers for all capitals."""
        return {key.lower(): key for key in sorted(self.entries, reverse=True)}

    @classmethod
    def from_mapping(cls, orthography: Orthography, entries: Mapping[str, str]) -> "Dictionary":
        return cls(orthography, ((typed, spelling, "dictionary") for typed, spelling in entries.items()))

    @classmethod
    def from_file(cls, orthography: Orthography, path: Path) -> "Dictionary":
        """One entry a line or row: `typed = spelling`, or a word alone, which is then always written so."""
        from zabar.engine.dictionary_file import read_entries

        return cls(orthography, read_entries(orthography, path))

    def key(self, word: str) -> str:
        """Equal for the words that one entry stands for."""
        return self.orthography.skeleton(word).replace("’", "'").replace("‘", "'").replace("ʼ", "'")

    def _check(self, typed: str, spelling: str, place: str) -> None:
        restoring = self.orthography.task == "restore"
        if not is_word(typed, self.orthography.word_pattern):
            script = self.orthography.script if restoring else "Roman"
            raise InputError(
                f"{place}: {typed[:60]!r} is not one word in {script} letters: "
                "give each word a line of its own, and start a title or note with #"
            )
        if not spelling.strip() or spelling.splitlines() != [spelling]:
            raise InputError(f"{place}: the spelling of {typed!r} must be one line, and not empty")
        if restoring and self.key(typed).lower() != self.key(spelling).lower():
            raise InputError(f"{place}: {spelling[:60]!r} changes the letters of {typed!r}: only add marks")

    def _entry_for(self, key: str) -> str | None:
        named = self._in_any_case.get(key.lower())
        if named is None or key in self.entries:
            return named and key
        if key.isupper():
            return named
        if key.lower() in self.entries:
            return key.lower()
        return named if self.orthography.task == "transliterate" else None

    def spelling_of(self, word: str) -> str | None:
        """How the user wants this word written, if they have said so and typed no mark against it."""
        if (listed := self._entry_for(self.key(word))) is None:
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
