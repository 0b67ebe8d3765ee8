"""Marked forms of a word from nothing but a tokenizer's vocabulary and the orthography."""

import heapq
import math
from collections import defaultdict
from functools import lru_cache

from zabar.pretrained.hub import Tokenizer
from zabar.pretrained.lines import agrees, letters_of
from zabar.text.orthography import Orthography

Marks = tuple[str, ...]
"""Those of each letter."""

_MOST_FORMS = 4
_KEPT_PATHS = 8
_LONGEST_PIECE = 20
# A piece is taken to be this much rarer in a case that the vocabulary does not have it in.
_OTHER_CASE = math.log(4)
# Any letter can stay as typed, as if it were a very rare piece.
_LONE_LETTER = 18.0
# About this share of a language's own pieces is marked. Where fewer are, other languages drown its marks out.
_MARKED_SHARE = 0.3


class Vocabulary:
    """Spells a word with pieces that have its skeleton.

    Tokenizers number their pieces from common to rare, so by Zipf's law a number tells a frequency.
    """

    def __init__(self, orthography: Orthography, tokenizer: Tokenizer) -> None:
        self._orthography = orthography
        self._pieces: defaultdict[str, list[tuple[Marks, bool, float]]] = defaultdict(list)
        """By skeleton in lower case, after a space if the piece starts a word."""
        decoder, numbers = tokenizer.backend_tokenizer.decoder, tokenizer.get_vocab()
        for piece, number in sorted(numbers.items(), key=lambda item: item[1]):
            # Decoding after another piece shows whether this one starts a word, in any tokenizer's notation.
            text = decoder.decode(["a", piece])[1:] if decoder else f" {piece}"
            if orthography.word_pattern.fullmatch(word := text.removeprefix(" ")):
                letters = orthography.letters(word)
                key = " " * text.startswith(" ") + "".join([letter.base.lower()[0] for letter in letters])
                marks = tuple(letter.marks for letter in letters)
                self._pieces[key].append((marks, word[0].isupper(), math.log(10 * (number + 100))))
        marked = [any(marks) for pieces in self._pieces.values() for marks, _, _ in pieces]
        self._mark_bonus = max(0.0, math.log(_MARKED_SHARE * (len(marked) + 1) / (sum(marked) + 1)))
        self.guesses = lru_cache(1 << 16)(self._guesses)

    def forms(self, word: str) -> dict[str, float]:
        """The likeliest forms that agree with the typed marks, with weights."""
        forms: defaultdict[str, float] = defaultdict(float)
        for marks, share in self.guesses(word):
            forms[self._orthography.add_marks(word, marks)] += share
        return forms

    def _guesses(self, word: str) -> list[tuple[Marks, float]]:
        letters = letters_of(self._orthography, word)
        key, typed = "".join([base.lower()[0] for base, _ in letters]), [marks for _, marks in letters]
        paths: list[defaultdict[Marks, float]] = [defaultdict(float) for _ in range(len(key) + 1)]
        paths[0][()] = 1.0
        for start in range(len(key)):
            best = heapq.nlargest(_KEPT_PATHS, paths[start].items(), key=lambda path: path[1])
            capital = letters[start].base.isupper()
            for end in range(start + 1, min(len(key), start + _LONGEST_PIECE) + 1):
                pieces = self._pieces.get(key[start:end] if start else " " + key[:end], [])
                if end == start + 1:
                    pieces = [*pieces, ((typed[start],), capital, _LONE_LETTER)]
                for marks, upper, cost in pieces:
                    if all(map(agrees, typed[start:end], marks)):
                        cost += _OTHER_CASE * (upper != capital) - self._mark_bonus * any(marks)
                        # Every path gains the same from its length, which keeps long words above underflow.
                        weight = math.exp(5 * (end - start) - cost)
                        for before, earlier in best:
                            paths[end][before + marks] += earlier * weight
        found = heapq.nlargest(_MOST_FORMS, paths[-1].items(), key=lambda path: path[1])
        total = sum(weight for _, weight in found)
        return [(marks, weight / total) for marks, weight in found] if total else [(tuple(typed), 1.0)]
