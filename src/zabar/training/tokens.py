"""Training text as arrays of numbered tokens."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zabar.engine.features import gap_rows
from zabar.errors import InputError

LINE_END = "\n"


@dataclass
class TokenCorpus:
    """Each line ends with a token of type 0. `gaps` holds the row of the gap before each token."""

    types: list[Any]
    tokens: NDArray[np.int32]
    gaps: NDArray[np.int32]
    line_starts: NDArray[np.int64]
    """With the end of the last line."""
    line_groups: NDArray[np.int64]
    line_weights: NDArray[np.float64]
    line_folds: NDArray[np.int64]

    def per_token(self, per_line: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_line, np.diff(self.line_starts))

    def per_line(self, per_token: NDArray[Any]) -> NDArray[Any]:
        """The sum over each line."""
        return np.add.reduceat(per_token, self.line_starts[:-1])

    def doubled(self, shares: NDArray[np.float64]) -> "TokenCorpus":
        """Every line again, with a twin of each type and this share of its weight."""
        return TokenCorpus(
            self.types * 2,
            np.concatenate([self.tokens, self.tokens + len(self.types)]),
            np.tile(self.gaps, 2),
            np.concatenate([self.line_starts[:-1], self.line_starts + len(self.tokens)]),
            np.tile(self.line_groups, 2),
            np.concatenate([self.line_weights, self.line_weights * shares]),
            np.tile(self.line_folds, 2),
        )


class CorpusBuilder:
    def __init__(self, folds: int) -> None:
        self._folds = folds
        self._numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
        self._numbers[LINE_END]
        self._tokens = array("i")
        self._gaps: list[str] = []
        self._gap_rows: list[NDArray[np.int32]] = []
        self._starts = [0]
        self._lines: list[tuple[int, float, int]] = []

    def add_file(
        self, lines: Iterable[tuple[Sequence[Hashable], list[str]]], group: int, weight: float
    ) -> None:
        """Lines are tokens and the gaps around them. A fold is a stretch of a file, to keep topics apart."""
        first = len(self._starts)
        for tokens, gaps in lines:
            self._tokens.extend(map(self._numbers.__getitem__, tokens))
            self._tokens.append(0)
            self._gaps += gaps
            self._starts.append(len(self._tokens))
        self._gap_rows.append(gap_rows(self._gaps))
        self._gaps = []
        added = len(self._starts) - first
        self._lines += [(group, weight, line * self._folds // added) for line in range(added)]

    def build(self) -> TokenCorpus:
        if not self._lines:
            raise InputError("the recipe's files hold no text to train on: check the recipe and --data")
        groups, weights, folds = (np.array(column) for column in zip(*self._lines, strict=True))
        tokens, gaps = np.frombuffer(self._tokens, np.int32), np.concatenate(self._gap_rows)
        return TokenCorpus(
            list(self._numbers), tokens, gaps, np.array(self._starts), groups, weights.astype(float), folds
        )
