"""Aligns Roman with native text: letters within a pair of words, and words within a pair of sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from zabar.engine.beam import LONGEST_LABEL
from zabar.engine.speller import Alphabet

Pair = tuple[str, str]

_ROUNDS = 6
_SAMPLE = 30_000
_LENGTH_PRIOR = (0.5, 1.0, 0.1, 0.005)
_SPLIT_PENALTY, _SKIP_PENALTY = 0.8, 1.0
_WIDEST_DRIFT = 4


class _Bucket(NamedTuple):
    indices: list[int]
    roman: NDArray[np.int64]
    labels: list[NDArray[np.int64]]
    """For each label length, the code of the label that starts at each native letter."""


class LetterAligner:
    """Learns, by expectation maximization, the chance of each run of native letters given a Roman letter."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        sample = pairs[:: len(pairs) // _SAMPLE + 1]
        self._roman, self._native = (
            Alphabet("".join(sorted(set("".join(side))))) for side in zip(*sample, strict=True)
        )
        self._base = len(self._native) + 2
        codes = np.arange(self._base**LONGEST_LABEL)
        lengths = sum(codes >= self._base**size for size in range(LONGEST_LABEL))
        prior = np.array(_LENGTH_PRIOR, np.float32)[lengths]
        self._chances = np.tile(prior, (len(self._roman) + 2, 1))
        buckets = list(self._buckets(sample))
        for _ in range(_ROUNDS):
            cells, weights = zip(
                *(found for bucket in buckets for found in self._expected(bucket)), strict=True
            )
            counts = np.bincount(np.concatenate(cells), np.concatenate(weights), self._chances.size)
            counts = counts.reshape(self._chances.shape) * prior**0.25 + 1e-6 * prior
            self._chances = (counts / counts.sum(1, keepdims=True)).astype(np.float32)
        letters = ["", "", *self._native]
        likeliest = 2 + self._chances[:, 2 : self._base].argmax(1)
        usual = {c: letters[likeliest[n]] * bool(self._chances[n, 0] < 0.5) for c, n in self._roman.items()}
        self._rough = str.maketrans(usual)
        # Native letters that one Roman letter stands for are alike, as far as finding words goes.
        self._alike = str.maketrans(
            {
                c: usual.get(["", "", *self._roman][2 + int(self._chances[2:, n].argmax())], c)
                for c, n in self._native.items()
            }
        )
        self.distance = lru_cache(1 << 16)(self._distance)

    def _buckets(self, pairs: Sequence[Pair]) -> Iterator[_Bucket]:
        by_lengths = defaultdict(list)
        for index, pair in enumerate(pairs):
            by_lengths[len(pair[0]), len(pair[1])].append(index)
        for indices in by_lengths.values():
            native = self._native.encode([pairs[index][1] for index in indices])
            labels = [np.zeros((len(indices), native.shape[1] + 1), np.int64)]
            for size in range(min(LONGEST_LABEL, native.shape[1])):
                labels.append(labels[-1][:, :-1] * self._base + native[:, size:])
            yield _Bucket(indices, self._roman.encode([pairs[index][0] for index in indices]), labels)

    def _cells(self, bucket: _Bucket, position: int) -> list[NDArray[np.int64]]:
        return [bucket.roman[:, position, None] * self._chances.shape[1] + codes for codes in bucket.labels]

    def _expected(self, bucket: _Bucket) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
        length, ends = bucket.roman.shape[1], bucket.labels[0].shape[1]
        forward, backward = np.zeros((2, length + 1, len(bucket.indices), ends))
        forward[0, :, 0] = backward[-1, :, -1] = 1
        for position in range(length):
            for size, cells in enumerate(self._cells(bucket, position)):
                forward[position + 1, :, size:] += forward[position, :, : ends - size] * self._chances.take(
                    cells
                )
        total = forward[-1, :, -1:] + 1e-300
        for position in reversed(range(length)):
            for size, cells in enumerate(self._cells(bucket, position)):
                rest = backward[position + 1, :, size:] * self._chances.take(cells)
                backward[position, :, : ends - size] += rest
                share = forward[position, :, : ends - size] * rest / total
                yield cells[share > 1e-4], share[share > 1e-4]

    def labels(self, pairs: Sequence[Pair]) -> list[list[str] | None]:
        """For each pair, the native letters that each Roman letter stands for; None if it is too unlikely."""
        aligned: list[list[str] | None] = [None] * len(pairs)
        for bucket in self._buckets(pairs):
            words, ends = bucket.labels[0].shape
            best = np.zeros((words, ends))
            best[:, 0] = 1
            steps = []
            for position in range(bucket.roman.shape[1]):
                options = np.zeros((len(bucket.labels), words, ends))
                for size, cells in enumerate(self._cells(bucket, position)):
                    options[size, :, size:] = best[:, : ends - size] * self._chances.take(cells)
                best = options.max(0)
                steps.append(options.argmax(0))
            cuts = [np.full(words, ends - 1)]
            for step in reversed(steps):
                cuts.append(cuts[-1] - step[np.arange(words), cuts[-1]])
            likely = best[:, -1] > 1e-3 * 0.08 ** len(steps)
            for index, row, keep in zip(
                bucket.indices, np.stack(cuts[::-1], 1).tolist(), likely.tolist(), strict=True
            ):
                if keep:
                    aligned[index] = [pairs[index][1][start:end] for start, end in pairwise(row)]
        return aligned

    def _distance(self, roman: str, native: str) -> float:
        rough, alike = roman.translate(self._rough).translate(self._alike), native.translate(self._alike)
        return Indel.distance(rough, alike) / 2

    def words(self, roman: Sequence[str], native: Sequence[str]) -> list[tuple[range, range]]:
        """Matching runs of words, in order: one with one, one with two, or two with one."""
        moves = {
            (1, 1): 0.0,
            (1, 2): _SPLIT_PENALTY,
            (2, 1): _SPLIT_PENALTY,
            (1, 0): _SKIP_PENALTY,
            (0, 1): _SKIP_PENALTY,
        }
        surplus = len(native) - len(roman)
        best: dict[tuple[int, int], tuple[float, int, int]] = {(0, 0): (0.0, 0, 0)}
        for i in range(len(roman) + 1):
            for j in range(
                max(0, i + min(0, surplus) - _WIDEST_DRIFT // 2),
                min(len(native), i + max(0, surplus) + _WIDEST_DRIFT // 2) + 1,
            ):
                options = [
                    (
                        best[i - a, j - b][0]
                        + penalty
                        + self.distance("".join(roman[i - a : i]), "".join(native[j - b : j])),
                        a,
                        b,
                    )
                    for (a, b), penalty in moves.items()
                    if (i - a, j - b) in best
                ]
                if options:
                    best[i, j] = min(options)
        runs, i, j = [], len(roman), len(native)
        while i or j:
            _, a, b = best[i, j]
            if a and b:
                runs.append((range(i - a, i), range(j - b, j)))
            i, j = i - a, j - b
        return runs[::-1]
