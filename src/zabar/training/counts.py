"""Counts of spellings in text and lists, from which a lexicon can be made with any fold left out."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zabar.engine.lexicon import Entry, Lexicon, count_levels

Form = tuple[str, str]
"""A key and one of its spellings."""
Levels = NDArray[np.uint8]


class Counts:
    """A table of forms by columns. Forms are sorted, so those of one key are neighbours."""

    def __init__(self, forms: Sequence[Form], columns: int, folds: int) -> None:
        self.forms = sorted(forms)
        self.number = {form: number for number, form in enumerate(self.forms)}
        self.columns = columns
        self.total = np.zeros((len(forms), columns), np.float32)
        self._in_fold: list[list[tuple[NDArray[np.intp], int, NDArray[np.float32]]]] = [
            [] for _ in range(folds)
        ]
        keys = [key for key, _ in self.forms]
        self.starts = [n for n, key in enumerate(keys) if not n or key != keys[n - 1]]
        self.sizes = np.diff([*self.starts, len(keys)])
        self.span = {
            keys[start]: range(start, start + size)
            for start, size in zip(self.starts, self.sizes.tolist(), strict=True)
        }

    def add(
        self,
        column: int,
        forms: NDArray[np.integer],
        counts: NDArray[np.floating] | None = None,
        folds: Sequence[int] = (),
    ) -> None:
        """Count the numbered forms, once each or `counts` times. Leaving out one of `folds` drops them."""
        added = np.bincount(forms, counts, len(self.forms)).astype(np.float32)
        self.total[:, column] += added
        for fold in folds:
            self._in_fold[fold].append((added.nonzero()[0], column, added[added > 0]))

    def folds_with(self) -> NDArray[np.intp]:
        """For each form, how many folds have it."""
        found = np.zeros((len(self._in_fold), len(self.forms)), np.bool_)
        for row, parts in zip(found, self._in_fold, strict=True):
            for forms, _, _ in parts:
                row[forms] = True
        return np.asarray(found.sum(0))

    def of_key(self, per_form: NDArray[Any]) -> NDArray[Any]:
        """For each form, the greatest value among the forms of its key."""
        return np.repeat(np.maximum.reduceat(per_form, self.starts), self.sizes, axis=0)

    def without(
        self, fold: int | None, keep: Callable[[Levels], NDArray[np.bool_]] | None = None
    ) -> "CountedLexicon":
        counts = self.total.copy()
        for forms, column, added in [] if fold is None else self._in_fold[fold]:
            counts[forms, column] -= added
        levels = count_levels(counts.clip(0))
        return CountedLexicon(self, levels, np.asarray(levels.any(1) & (keep(levels) if keep else True)))


class CountedLexicon:
    """Answers as a `Lexicon` does, without the time that it takes to build one."""

    def __init__(self, counts: Counts, levels: Levels, kept: NDArray[np.bool_]) -> None:
        self._counts, self._kept = counts, kept.tolist()
        self._levels = levels.tobytes().decode("ascii")

    def entries(self, key: str) -> list[Entry]:
        forms, width = self._counts.forms, self._counts.columns
        numbers = self._counts.span.get(key, ())
        return [(forms[n][1], self._levels[n * width : (n + 1) * width]) for n in numbers if self._kept[n]]

    def _rows(self) -> Iterator[tuple[str, Entry]]:
        return ((key, entry) for key in self._counts.span for entry in self.entries(key))

    def build(self) -> Lexicon:
        return Lexicon.build(self._rows(), self._counts.columns)
