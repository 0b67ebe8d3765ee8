"""The tables that guide the search for native spellings."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from zabar.engine.beam import LETTER_COST_STEP, WORD_END, extend_hash, next_states, prefix_slots
from zabar.engine.features import form_hash
from zabar.engine.lexicon import count_levels
from zabar.training.context_network import pair_slots

# Being in a word list at all is worth this many levels.
_LISTED = 24
_SLOTS_AN_ENTRY = 4


def letter_costs(words: Iterable[str], letters: str, labels: Sequence[str]) -> NDArray[np.uint8]:
    """A trigram model of the words, as `Search.letter_costs`. Letter 0 is the edge of a word."""
    size = len(letters) + 1
    numbers = {letter: number for number, letter in enumerate(letters, 1)}
    text = np.array([numbers.get(letter, 0) for letter in f" {' '.join(words)} ".replace(" ", "  ")])
    triples = np.stack([text[:-2], text[1:-1], text[2:]], 1)
    triples = triples[(triples[:, 1] > 0) | (triples[:, 2] > 0)]
    counts = np.bincount(triples @ [size * size, size, 1], minlength=size**3).reshape(size, size, size)
    chances = np.full(size, 1 / size)
    for seen in (counts.sum((0, 1)), counts.sum(0), counts):
        kinds = (seen > 0).sum(-1, keepdims=True) + 1
        chances = (seen + kinds * chances) / (seen.sum(-1, keepdims=True) + kinds)
    costs = -np.log(chances).reshape(size * size, size)
    step = next_states(letters, f" {letters}")
    columns = []
    for label in (*labels, WORD_END):
        states, total = np.arange(size * size), np.zeros(size * size)
        for letter in label:
            total += costs[states, numbers.get(letter, 0)]
            states = step[states, numbers.get(letter, 0)]
        columns.append(total)
    return np.asarray(np.rint(np.stack(columns, 1) / LETTER_COST_STEP).clip(0, 255), np.uint8)


def prefix_levels(levels: Mapping[str, int]) -> NDArray[np.uint8]:
    """Words and their count levels, as `Search.prefixes`."""
    best: dict[int, int] = {0: max(levels.values(), default=0)}
    for word, level in sorted(levels.items(), key=lambda item: item[1]):
        hashed = 0
        for letter in word + WORD_END:
            best[hashed := extend_hash(hashed, letter)] = level
    table = np.zeros(1 << (_SLOTS_AN_ENTRY * len(best)).bit_length(), np.uint8)
    values = np.array([*best.values()], np.uint8) + _LISTED * bool(levels)
    np.maximum.at(table, prefix_slots(np.array([*best], np.uint32), len(table)), values)
    return table


def pair_levels(counts: Mapping[tuple[str, str], float]) -> NDArray[np.uint8] | None:
    """Counts of neighbouring words, as the context network's sketch."""
    if not counts:
        return None
    left, right = np.array([(form_hash(first), form_hash(second)) for first, second in counts]).T
    table = np.zeros(2 * _SLOTS_AN_ENTRY * len(counts) + 1, np.uint8)
    for slots in pair_slots(left, right, len(table)):
        np.maximum.at(table, slots, 2 * count_levels([*counts.values()]))
    return table
