"""Known words that begin or end as an unknown one does: its other inflections, or a compound's last part."""

from collections.abc import Callable
from typing import NamedTuple

from zabar.engine.lexicon import Lexicon
from zabar.engine.patterns import marks_at

_FEWEST_SHARED = 4
_LONGEST_ENDING = 4
_SHORTEST_HEAD = 2
_MOST_COMPARED = 6
_DICTIONARY_RANK = 8


class Relative(NamedTuple):
    """The letters that a known word shares with the key, and its marks on them by position in the key."""

    shared: range
    marks: dict[int, str]
    rank: int = 0
    word_class: str = ""

    def lent_to(self, marks: list[str]) -> list[str]:
        return [self.marks.get(at, "") if at in self.shared else own for at, own in enumerate(marks)]

    def disagreements(self, marks: dict[int, str]) -> int:
        if not self.shared or marks == self.marks:
            return 0
        return len({at for at, _ in marks.items() ^ self.marks.items() if at in self.shared})


NO_RELATIVE = Relative(range(0), {})


class Relatives(NamedTuple):
    lexicon: Lexicon
    dictionary: Lexicon | None
    rank: Callable[[str], int]
    """How well attested a form with these counts is."""

    def by_stem(self, key: str) -> Relative:
        """The best attested of the other words that share the most first letters."""
        for size in range(len(key), max(_FEWEST_SHARED, len(key) - _LONGEST_ENDING) - 1, -1):
            stem = key[:size]
            found = [
                (self.rank(counts), pattern)
                for other, (pattern, counts) in self.lexicon.rows(stem, _MOST_COMPARED)
                if other != key
            ]
            if self.dictionary:
                found += [(_DICTIONARY_RANK, pattern) for _, (pattern, _) in self.dictionary.rows(stem, 1)]
            if found:
                rank, pattern = max(found)
                # The last shared letter may already belong to the relative's own ending.
                return Relative(range(size - 1), marks_at(pattern), rank)
        return NO_RELATIVE

    def by_tail(self, key: str) -> list[Relative]:
        """The forms of the longest word that the key ends in, the best attested first."""
        for start in range(_SHORTEST_HEAD, len(key) - _FEWEST_SHARED + 1):
            if self.dictionary:
                found = [(_DICTIONARY_RANK, *entry) for entry in self.dictionary.entries(key[start:])]
            else:
                found = [(self.rank(counts), form, "") for form, counts in self.lexicon.entries(key[start:])]
            if found:
                shared = range(start, len(key))
                return [
                    Relative(shared, {at + start: m for at, m in marks_at(pattern).items()}, rank, kind)
                    for rank, pattern, kind in sorted(found, reverse=True)[:3]
                ]
        return [NO_RELATIVE]
