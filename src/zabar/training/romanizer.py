"""Learns how people type native words, so that words which no pair has get likely Roman spellings too."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from zabar.engine.beam import Search
from zabar.engine.speller import Speller
from zabar.engine.transliterating import roman_key
from zabar.training.alignment import LetterAligner, Pair
from zabar.training.speller import Example

_BEAM = 40
_WORDS_AT_ONCE = 4096
_LEAST_CHANCE, _FEWEST_USES = 0.004, 0.08


def aligned_examples(weights: Mapping[Pair, float], mined: Iterable[Pair] = ()) -> list[Example]:
    """Each pair's second word as labels on the letters of its first."""
    used, mined = [pair for pair, weight in weights.items() if weight], set(mined)
    aligned = zip(used, LetterAligner(used).labels(used), strict=True)
    return [
        Example(pair[0], labels, weights[pair], style=pair in mined) for pair, labels in aligned if labels
    ]


def likely_typings(romanizer: Speller, counts: Mapping[str, float]) -> dict[Pair, float]:
    """The chances of each counted word's likeliest Roman spellings. A common word gets more of them."""
    no_costs = np.zeros((1, len(romanizer.labels) + 1), np.uint8)
    search = Search(romanizer.labels, "", no_costs, np.zeros(2, np.uint8), _BEAM, 0, 0)
    words, typings = list(counts), {}
    for start in range(0, len(words), _WORDS_AT_ONCE):
        for native, found in search.guesses(romanizer, words[start : start + _WORDS_AT_ONCE]).items():
            for roman, (_, log_chance, _) in reversed(found.items()):
                chance = math.exp(log_chance)
                if roman and chance > _LEAST_CHANCE and chance * counts[native] > _FEWEST_USES:
                    typings[roman_key(roman), native] = chance
    return typings
