"""Spellings and their counts, in a memory-mapped trie."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Protocol

import marisa_trie
import numpy as np
from numpy.typing import ArrayLike, NDArray

Entry = tuple[str, str]
"""A spelling, and one character for each of the lexicon's columns."""


def count_levels(counts: ArrayLike) -> NDArray[np.uint8]:
    """Counts on a scale of two levels to a doubling: 0, 1, 2 and 3 become 0, 2, 3 and 4."""
    levels: NDArray[np.uint8] = np.rint(2 * np.log2(1 + np.asarray(counts))).clip(0, 127).astype(np.uint8)
    return levels


def level_count(level: int) -> float:
    return float(2 ** (level / 2) - 1)


class Entries(Protocol):
    def entries(self, key: str) -> list[Entry]: ...


class Lexicon:
    """Each trie key is the word as typed, a tab, the columns, then the spelling."""

    def __init__(self, trie: marisa_trie.Trie, columns: int) -> None:
        self.trie = trie
        self._columns = columns

    @classmethod
    def open(cls, path: Path, columns: int) -> "Lexicon":
        return cls(marisa_trie.Trie().mmap(str(path)), columns)

    @classmethod
    def build(cls, rows: Iterable[tuple[str, Entry]], columns: int) -> "Lexicon":
        keys = (f"{key}\t{values}{spelling}" for key, (spelling, values) in rows)
        return cls(marisa_trie.Trie(keys, num_tries=4), columns)

    def rows(self, prefix: str = "", most: int | None = None) -> Iterator[tuple[str, Entry]]:
        for row in islice(self.trie.iterkeys(prefix), most):
            key, _, rest = row.partition("\t")
            yield key, (rest[self._columns :], rest[: self._columns])

    def entries(self, key: str) -> list[Entry]:
        start = len(key) + 1
        end = start + self._columns
        return [(row[end:], row[start:end]) for row in self.trie.keys(key + "\t")]
