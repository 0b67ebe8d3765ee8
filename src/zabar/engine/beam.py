"""Searches the character network's labels for spellings, guided by what native words look like."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zabar.engine.lattice import Floats
from zabar.engine.speller import Spelled, Speller

LONGEST_LABEL = 3
LETTER_COST_STEP = 1 / 8
WORD_END = "\n"
_BASE = 0x9E3779B1
_MIXER = 0x85EBCA6B
_WORD = 1 << 32
_IMPOSSIBLE = -1e4
_WORDS_A_SEARCH = 192
_WORST_GAP = 9.0

Guesses = dict[str, tuple[float, float, float]]
"""For each spelling, best first: its score in the search, its log probability and its letter cost."""


def extend_hash(hashed: int, text: str) -> int:
    for letter in text:
        hashed = (hashed * _BASE + ord(letter)) % _WORD
    return hashed


def prefix_slots(hashes: NDArray[np.uint32], size: int) -> NDArray[np.uint32]:
    """`size` is a power of two."""
    return (hashes * np.uint32(_MIXER)) >> np.uint32(33 - size.bit_length())


def next_states(letters: str, labels: Sequence[str]) -> NDArray[np.int32]:
    """The next state by state and label. A state is the last two native letters; a space starts anew."""
    size = len(letters) + 1
    columns = []
    for label in labels:
        states = np.arange(size * size, dtype=np.int32)
        for letter in label:
            states = (states % size * size + letters.find(letter) + 1) * (letter != " ")
        columns.append(states)
    return np.stack(columns, 1)


@dataclass
class Search:
    labels: Sequence[str]
    letters: str
    letter_costs: NDArray[np.uint8]
    """By state, the cost of each label and then of ending the word, under a trigram model of native words."""
    prefixes: NDArray[np.uint8]
    """By hash, the level of the commonest word with that prefix. Collisions only ever raise a level."""
    width: int
    letter_weight: float
    word_weight: float

    @cached_property
    def _tables(self) -> tuple[NDArray[np.int32], NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint32]]:
        labels = [*self.labels, WORD_END]
        shifts = np.array([pow(_BASE, len(label), _WORD) for label in labels], np.uint32)
        hashes = np.array([extend_hash(0, label) for label in labels], np.uint32)
        code_points = np.array(labels, f"<U{LONGEST_LABEL}").view(np.uint32).reshape(len(labels), -1)
        return next_states(self.letters, labels).ravel() * len(labels), shifts, hashes, code_points

    def guesses(self, speller: Speller, keys: Sequence[str]) -> dict[str, Guesses]:
        groups: list[list[Spelled]] = []
        size = _WORDS_A_SEARCH
        for spelled in speller.spell(keys):
            # Few words are searched together whatever their lengths, since each step has a fixed cost.
            if (size := size + len(spelled.indices)) > _WORDS_A_SEARCH:
                groups.append([])
                size = len(spelled.indices)
            groups[-1].append(spelled._replace(log_probabilities=spelled.best_log_probabilities))
        guesses: dict[str, Guesses] = {}
        for group in groups:
            found = self._spellings([(s.best_log_probabilities, s.best_labels) for s in group])
            for index, spellings in zip((index for s in group for index in s.indices), found, strict=True):
                merged = guesses.setdefault(keys[index], {})
                floor = spellings[0][1] - _WORST_GAP
                for form, score, log_probability, cost in spellings:
                    if score < floor:
                        break
                    if same := merged.get(form):
                        gain = math.log1p(math.exp(log_probability - same[1]))
                        merged[form] = same[0] + gain, same[1] + gain, cost
                    else:
                        merged[form] = score, log_probability, cost
        return guesses

    def _spellings(
        self, batches: Sequence[tuple[Floats, NDArray[np.int64]]]
    ) -> list[list[tuple[str, float, float, float]]]:
        """For each word its spellings, best first: text, score, log probability and letter cost.

        Each batch holds the best log probabilities and labels of words of one length, the longest last.
        """
        transitions, shifts, label_hashes, code_points = self._tables
        words, (_, length, choices) = sum(len(best) for best, _ in batches), batches[-1][0].shape
        # Shorter words go on with the empty label, and every word ends with the end label.
        gains = np.full((length + 1, words, 1, choices), _IMPOSSIBLE, np.float32)
        gains[..., 0] = 0
        labels = np.zeros(gains.shape, np.intp)
        labels[-1] = len(self.labels)
        start = 0
        for best, best_labels in batches:
            place = np.s_[: best.shape[1], start : (start := start + len(best)), 0]
            gains[place], labels[place] = best.swapaxes(0, 1), best_labels.swapaxes(0, 1)

        costs = self.letter_costs.ravel()
        letter_weight, word_weight = (
            np.float32(self.letter_weight * LETTER_COST_STEP),
            np.float32(self.word_weight),
        )
        network, cost = np.zeros((2, words, 1, 1), np.float32)
        hashes = np.zeros((words, 1, 1), np.uint32)
        states: NDArray[np.signedinteger] = np.zeros((words, 1, 1), np.intp)
        rows, history = np.arange(words)[:, None], []
        for gain, label in zip(gains, labels, strict=True):
            moves = states + label
            network, cost = network + gain, cost + costs.take(moves)
            hashes = hashes * shifts.take(label) + label_hashes.take(label)
            levels = self.prefixes.take(prefix_slots(hashes, len(self.prefixes)))
            scores = (network - letter_weight * cost + word_weight * levels).reshape(words, -1)
            kept = np.argpartition(scores, -min(self.width, scores.shape[1]), 1)[:, -self.width :]
            kept += rows * scores.shape[1]
            history.append((kept // choices, moves.take(kept) % (len(self.labels) + 1)))
            kept = kept[:, :, None]
            network, cost, hashes = network.take(kept), cost.take(kept), hashes.take(kept)
            states = transitions.take(moves.take(kept))

        final = scores.take(kept[:, :, 0])
        order = place_in_beam = np.argsort(-final, 1) + rows * final.shape[1]
        path = []
        for parents, chosen in reversed(history):
            path.append(chosen.take(place_in_beam))
            place_in_beam = parents.take(place_in_beam)
        text = code_points[np.stack(path[::-1], 2)]
        texts = text[text > 0].tobytes().decode("utf-32-le").split(WORD_END)
        columns = (
            column.take(order).ravel().tolist() for column in (final, network, cost * LETTER_COST_STEP)
        )
        found = list(zip(texts, *columns, strict=False))
        return [found[first : first + final.shape[1]] for first in range(0, len(found), final.shape[1])]
