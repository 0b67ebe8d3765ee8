"""A writer's hand: a small network that marks each letter as the sample does, in the manner of its line."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from zabar.engine.habits import CACHED_WORDS
from zabar.engine.lattice import Floats, Indices
from zabar.text.lines import LINE_BREAKS
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage, is_word

# Runs of letters around each letter, from and to: with their typed marks, and without.
_TYPED_RUNS = ((0, 0), (-1, 0), (0, 1), (-1, 1), (-2, 1), (-1, 2), (-2, 2), (-3, 3))
_BARE_RUNS = ((-1, 1), (-2, 2))
_REACH, _GAP_END = 3, 3
_LETTER_ROWS = len(_TYPED_RUNS) + len(_BARE_RUNS) + 2


class _WordRows(NamedTuple):
    letters: Indices
    as_neighbour: tuple[int, ...]
    """Two rows for the word after it, and two for the word before."""
    manner: frozenset[int]


class Rows(NamedTuple):
    """What the network reads of some lines, as rows of its table."""

    letters: Indices
    neighbours: Indices
    """For each token."""
    manner: Indices
    """End to end for each line. They tell the writers of a mixed sample apart, and what is left to add."""
    token_sizes: Indices
    """In letters; 0 for a token that is no word."""
    line_sizes: Indices
    """In tokens."""
    manner_sizes: Indices


class RowReader:
    def __init__(self, orthography: Orthography, rows: int) -> None:
        self._orthography, self._rows = orthography, rows
        self._word = lru_cache(CACHED_WORDS)(self._word_rows)
        self._gap = lru_cache(1 << 10)(self._gap_rows)

    def _hashed(self, views: Sequence[str], seed: int) -> list[int]:
        return [
            crc32(view.encode(errors="replace"), seed + number) % self._rows
            for number, view in enumerate(views)
        ]

    def _word_rows(self, token: str) -> _WordRows:
        if not is_word(token, self._orthography.word_pattern):
            return _WordRows(np.zeros((0, _LETTER_ROWS), np.intp), (0, 0, 0, 0), frozenset())
        letters, edge = self._orthography.letters(token := token.lower()), [" "] * _REACH
        typed, bare = [*edge, *map("".join, letters), *edge], [*edge, *(base for base, _ in letters), *edge]
        key, rows = "".join(bare).strip(), []
        for at in range(_REACH, _REACH + len(letters)):
            views = ["".join(typed[at + start : at + end + 1]) for start, end in _TYPED_RUNS]
            views += ["".join(bare[at + start : at + end + 1]) for start, end in _BARE_RUNS]
            rows.append(self._hashed([*views, f"{at}{token}", f"{at}{key}"], 0))
        telling = [
            token,
            *(a + b for a, b in pairwise(f" {token} ") if not self._orthography.is_plain(a + b)),
        ]
        telling += [character for character in token if not self._orthography.is_plain(character)]
        return _WordRows(
            np.array(rows, np.intp).reshape(-1, _LETTER_ROWS),
            tuple(self._hashed([key, key[-2:]] * 2, _LETTER_ROWS)),
            frozenset(crc32(view.encode(), 2 * _LETTER_ROWS) % self._rows for view in telling),
        )

    def _gap_rows(self, gap: str, ends_line: bool) -> frozenset[int]:
        """How a writer spaces words and punctuation. What only ends a line says nothing."""
        shape = (gap.rstrip() if ends_line else gap)[-_GAP_END:]
        return frozenset(self._hashed([shape], 3 * _LETTER_ROWS) if shape not in ("", " ") else ())

    def read(self, passage: Passage) -> Rows:
        tokens = passage.tokens
        words = list(map(self._word, tokens))
        after = zip(passage.gaps[1:], [*tokens[1:], "\n"], words, strict=True)
        signs = [
            word.manner | self._gap(gap, following in LINE_BREAKS) if len(word.letters) else word.manner
            for gap, following, word in after
        ]
        beside = np.array([(0,) * 4, *(word.as_neighbour for word in words), (0,) * 4], np.intp)
        cuts = [0, *(at for at, token in enumerate(tokens) if at and token in LINE_BREAKS), len(tokens)]
        manners = [sorted({0}.union(*signs[a:b])) for a, b in pairwise(cuts)]
        return Rows(
            np.concatenate([word.letters for word in words]),
            np.concatenate([beside[:-2, :2], beside[2:, 2:]], 1),
            np.array([row for manner in manners for row in manner], np.intp),
            np.array([len(word.letters) for word in words], np.intp),
            np.diff(cuts),
            np.array([len(manner) for manner in manners], np.intp),
        )


class Hand(NamedTuple):
    table: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    labels: NDArray[np.str_]
    """The marks that a letter can have."""

    @classmethod
    def open(cls, path: Path) -> "Hand":
        with np.load(path) as saved:
            return cls(*(saved[name] for name in cls._fields))

    @staticmethod
    def inputs(rows: Rows, letters: Floats, neighbours: Floats, manner: Floats) -> Floats:
        """A row for each letter, from the table's values for `rows`."""
        sizes = rows.manner_sizes
        of_line = np.tanh(
            np.add.reduceat(manner, sizes.cumsum() - sizes) / np.sqrt(sizes, dtype="f4")[:, None]
        )
        of_token = np.concatenate([neighbours.sum(1), of_line.repeat(rows.line_sizes, 0)], 1)
        return np.concatenate([letters.sum(1), of_token.repeat(rows.token_sizes, 0)], 1)

    def log_chances(self, rows: Rows) -> Floats:
        """By letter and label."""
        # Summed as they are converted, since a block's letters would take 100 MB in full precision.
        letters = self.table[rows.letters].sum(1, np.float32, keepdims=True)
        inputs = self.inputs(rows, letters, *(self.table[part].astype(np.float32) for part in rows[1:3]))
        # Unlike a matrix product, einsum gives a row the same bits in any batch.
        activations = np.einsum("nm,mh->nh", inputs, self.hidden)
        activations += self.hidden_bias
        np.maximum(activations, 0, out=activations)
        scores: Floats = np.einsum("nh,hl->nl", activations, self.output) + self.output_bias
        scores -= scores.max(1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(1, keepdims=True))
        return scores
