"""Sorts a system's errors into kinds, for the report."""

import heapq
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from zabar.corpus.readers import word_counts
from zabar.errors import InputError
from zabar.evaluation.alignment import aligned, letter_pairs, standard
from zabar.evaluation.confidence import bins_of
from zabar.evaluation.outcomes import Outcome, Verdict
from zabar.text.orthography import Letter, Orthography

WORST_CASES = 25

_GRAPHEME = regex.compile(r"\X")
# What a count in quotes, with an exponent or with its thousands set apart leaves in the word.
_LENGTHS = (1, 3, 5, 7, 9, 11, 14)
_FREQUENCIES = (0, 1, 2, 5, 20, 100, 1000, 100_000)
_SOURCES = {
    "user": "in your dictionary",
    "lexicon": "known: in the lexicon",
    "network": "unknown: from the network",
}


class Group(NamedTuple):
    label: str
    words: int
    errors: int


class Case(NamedTuple):
    """`gold` and `predicted` are runs of text, each with whether it differs from the other side."""

    typed: str
    gold: list[tuple[str, bool]]
    predicted: list[tuple[str, bool]]


class _Seen(NamedTuple):
    gold: str
    length: int
    source: str | None
    right: bool


class Breakdown:
    """`frequencies` counts words in some corpus; without it, words are counted in the gold text itself."""

    def __init__(self, orthography: Orthography, frequencies: Mapping[str, float] | None = None) -> None:
        self.orthography, self.frequencies = orthography, frequencies
        self.letters: Counter[tuple[str, str]] = Counter()
        """Like `marks` and `words`, by what is right and what was written."""
        self.marks: Counter[tuple[str, str]] = Counter()
        self.words: Counter[tuple[str, str]] = Counter()
        self.insertions: Counter[str] = Counter()
        self.deletions: Counter[str] = Counter()
        self._mark_names = {mark: name.replace("_", " ") for name, mark in orthography.marks.items()}
        self._seen: Counter[_Seen] = Counter()
        self._rated: Counter[tuple[float, bool]] = Counter()
        self._worst: list[tuple[float, str, str, str]] = []

    def add(self, verdict: Verdict) -> None:
        lone_word = verdict.outcomes[0] if "inputs" in verdict.counts else None
        for outcome in verdict.outcomes:
            word = outcome.word
            length = len(verdict.example.typed if lone_word else self.orthography.skeleton(outcome.gold))
            self._seen[_Seen(outcome.gold, length, word.source if word else None, outcome.right)] += 1
            if word:
                self._rated[word.confidence, outcome.right] += 1
            if not outcome.right:
                self._add_error(outcome)
        gold = standard(self.orthography, lone_word.gold if lone_word else verdict.example.references[0])
        predicted = standard(self.orthography, verdict.output.text)
        if gold != predicted:
            # The added length keeps a slip in a line of two words from outranking a ruined sentence.
            badness = Levenshtein.distance(gold, predicted) / (len(gold) + 20)
            keep = heapq.heappush if len(self._worst) < WORST_CASES else heapq.heappushpop
            keep(self._worst, (badness, verdict.example.typed, gold, predicted))

    def _add_error(self, outcome: Outcome) -> None:
        self.words[outcome.gold, outcome.predicted] += 1
        letters = self.orthography.letters
        for wanted, written in letter_pairs(letters(outcome.gold), letters(outcome.predicted)):
            if wanted and written and wanted != written:
                self.letters[self._shown(wanted), self._shown(written)] += 1
                if wanted.base == written.base:
                    self.marks[self._named(wanted.marks), self._named(written.marks)] += 1
                    self.insertions.update(self._named(m) for m in written.marks if m not in wanted.marks)
                    self.deletions.update(self._named(m) for m in wanted.marks if m not in written.marks)
            elif wanted and not written:
                self.deletions[self._shown(wanted)] += 1
            elif written and not wanted:
                self.insertions[self._shown(written)] += 1

    def _shown(self, letter: Letter) -> str:
        if letter.base == " ":
            return "space"
        carrier = "\N{DOTTED CIRCLE}" if unicodedata.category(letter.base[0]).startswith("M") else ""
        return carrier + self.orthography.write(*letter)

    def _named(self, marks: str) -> str:
        return " + ".join(self._mark_names[mark] for mark in marks) or "no mark"

    def _grouped(self, key: Callable[[_Seen], tuple[float, str] | None]) -> list[Group]:
        """`key` gives a word's group, as its place in the order and its label."""
        totals: defaultdict[tuple[float, str], list[int]] = defaultdict(lambda: [0, 0])
        for seen, count in self._seen.items():
            if group := key(seen):
                totals[group][0] += count
                totals[group][1] += count * (not seen.right)
        return [Group(label, *counts) for (_, label), counts in sorted(totals.items())]

    def by_length(self) -> list[Group]:
        return self._grouped(lambda seen: _band(seen.length, _LENGTHS))

    def by_frequency(self) -> list[Group]:
        own: Counter[str] = Counter()
        for seen, count in self._seen.items():
            own[seen.gold.lower()] += count
        counts = own if self.frequencies is None else self.frequencies
        return self._grouped(lambda seen: _band(counts.get(seen.gold.lower(), 0), _FREQUENCIES))

    def by_source(self) -> list[Group]:
        """By where the model found the word; for a file of predictions, by whether `frequencies` has it."""
        if self._rated:
            return self._grouped(
                lambda seen: (0, _SOURCES[seen.source]) if seen.source else (1, "passed over")
            )
        if (listed := self.frequencies) is not None:
            return self._grouped(
                lambda s: (0, "known: listed" if s.gold.lower() in listed else "unknown: not listed")
            )
        return []

    def calibration(self) -> list[tuple[float, float, int]]:
        """For each bin that holds words: their mean confidence, the share that is right, and their number."""
        if not self._rated:
            return []
        confidences, right, counts = np.array([(*key, count) for key, count in self._rated.items()]).T
        sums = (
            np.bincount(bins_of(confidences), counts * values).tolist() for values in (confidences, right, 1)
        )
        return [
            (sure / size, good / size, round(size)) for sure, good, size in zip(*sums, strict=True) if size
        ]

    def worst_cases(self) -> list[Case]:
        return [
            Case(typed, *_highlighted(gold, predicted))
            for _, typed, gold, predicted in sorted(self._worst)[::-1]
        ]


def read_frequencies(path: Path, orthography: Orthography) -> dict[str, float]:
    frequencies: defaultdict[str, float] = defaultdict(float)
    for word, count in word_counts(path):
        frequencies[standard(orthography, word).lower()] += count
    if not any(map(orthography.native_word_pattern.fullmatch, frequencies)):
        raise InputError(f"{path} holds no {orthography.name} words: give rows of a word and its count")
    return frequencies


def _band(value: float, starts: Sequence[int]) -> tuple[float, str]:
    index = max(bisect_right(starts, value) - 1, 0)
    start = starts[index]
    if index + 1 == len(starts):
        return start, f"{start:,} or more"
    end = starts[index + 1] - 1
    return start, f"{start:,}" if start == end else f"{start:,}–{end:,}"


def _highlighted(gold: str, predicted: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Whole graphemes are compared, so that no highlight parts a mark from its letter."""
    wanted, written = _GRAPHEME.findall(gold), _GRAPHEME.findall(predicted)
    pairs = [
        ("" if a is None else wanted[a], "" if b is None else written[b]) for a, b in aligned(wanted, written)
    ]
    return _runs((a, a != b) for a, b in pairs), _runs((b, a != b) for a, b in pairs)


def _runs(pieces: Iterable[tuple[str, bool]]) -> list[tuple[str, bool]]:
    groups = groupby((piece for piece in pieces if piece[0]), key=lambda piece: piece[1])
    return [("".join(text for text, _ in group), differs) for differs, group in groups]
