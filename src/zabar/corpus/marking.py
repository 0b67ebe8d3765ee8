"""Tells lines that are only partly marked, by how the rest of the corpus marks the same words."""

from collections import Counter

from zabar.corpus.cleaning import Pair, standard_words
from zabar.text.orthography import Orthography

_LEAST_SHARE = 0.7
# Short lines fall below the share by chance, so several marks must be missing as well.
_LEAST_MISSING = 2.0


class UsualMarks:
    """The mean number of marks on each word, which must first be shown every line."""

    def __init__(self, orthography: Orthography) -> None:
        self._orthography = orthography
        self._uses: Counter[str] = Counter()
        self._marks: Counter[str] = Counter()
        self._all_marks = self._all_characters = 0

    def _marks_by_word(self, pair: Pair) -> list[tuple[str, int]]:
        words = standard_words(pair.marked, self._orthography)
        return [(word.bare.strip('.,;:!?"„“()۔،؟').lower(), word.marks) for word in words]

    def learn(self, pair: Pair) -> None:
        for word, marks in self._marks_by_word(pair):
            self._uses[word] += 1
            self._marks[word] += marks
            self._all_marks += marks
            self._all_characters += len(word)

    def is_partly_marked(self, pair: Pair) -> bool:
        density = self._all_marks / max(self._all_characters, 1)
        found = expected = 0.0
        for word, marks in self._marks_by_word(pair):
            found += marks
            # The word's other uses, and the corpus's density with the weight of a fifth of a use.
            expected += (self._marks[word] - marks + 0.2 * density * len(word)) / (self._uses[word] - 0.8)
        return found < _LEAST_SHARE * expected and expected - found >= _LEAST_MISSING
