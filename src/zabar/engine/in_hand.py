"""A back end whose choices are weighed again by a writer's hand."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from zabar.engine.habits import CACHED_WORDS
from zabar.engine.hand import Hand, RowReader
from zabar.engine.lattice import Backend, Floats, Indices, Lattice, Proposal
from zabar.engine.patterns import completed
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage

HAND = "writer.hand.npz"

_LEAST_CHANCE = 0.004
_UNKNOWN_MARKS = -12.0


@dataclass
class InHand:
    base: Backend
    hand: Hand
    share: float
    """The hand's part in each choice, from 0 to 1."""
    bonus: float
    """For each mark that it adds."""

    def __post_init__(self) -> None:
        self._reader = RowReader(self.orthography, len(self.hand.table))
        self._marks: list[str] = self.hand.labels.tolist()
        self._numbers = {marks: number for number, marks in enumerate(self._marks)}
        self._bonuses = np.array([*(self.bonus * len(marks) for marks in self._marks), 0], np.float32)
        self._labels = lru_cache(CACHED_WORDS)(self._labels_of)
        self._widened = lru_cache(CACHED_WORDS)(self._with_own_form)

    @classmethod
    def open(cls, folder: Path, base: Backend) -> "InHand":
        with np.load(folder / HAND) as saved:
            return cls(base, Hand.open(folder / HAND), float(saved["share"]), float(saved["bonus"]))

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / HAND, **self.hand._asdict(), share=self.share, bonus=self.bonus)

    @property
    def orthography(self) -> Orthography:
        return self.base.orthography

    @property
    def joins(self) -> Container[str]:
        return self.base.joins

    def _labels_of(self, forms: tuple[str, ...]) -> Indices:
        """By form and letter; -1 for marks that the sample never has."""
        letters = self.orthography.letters
        return np.array([[self._numbers.get(marks, -1) for _, marks in letters(f)] for f in forms], np.intp)

    def _with_own_form(self, typed: str, forms: tuple[str, ...], best: tuple[int, ...]) -> tuple[str, ...]:
        own = completed(self.orthography, typed, {at: self._marks[label] for at, label in enumerate(best)})
        return forms if own is None or own in forms else (*forms, own)

    def _weighed(
        self, typed: str, proposal: Proposal, row: list[float], letters: Floats
    ) -> tuple[Proposal, list[float]]:
        forms = self._widened(typed, proposal.forms, tuple(letters.argmax(1).tolist()))
        if len(forms) > len(row):
            sources = (*proposal.sources, "network")
            proposal, row = replace(proposal, forms=forms, sources=sources, additions=None), [*row, 0.0]
        if len(forms) == 1:
            return proposal, row
        own = letters[np.arange(len(letters)), self._labels(forms)].sum(1).tolist()
        best = max(own)
        return proposal, [
            (chance + _LEAST_CHANCE) ** (1 - self.share) * math.exp(self.share * (score - best))
            for chance, score in zip(row, own, strict=True)
        ]

    def read(self, passage: Passage) -> Lattice:
        lattice, tokens = self.base.read(passage), passage.tokens
        if not tokens:
            return lattice
        rows = self._reader.read(passage)
        chances = np.pad(self.hand.log_chances(rows), ((0, 0), (0, 1)), constant_values=_UNKNOWN_MARKS)
        chances += self._bonuses
        proposals, weights, end = lattice.proposals, lattice.rows(), 0
        for at, size in enumerate(rows.token_sizes.tolist()):
            if size:
                letters = chances[end : (end := end + size)]
                proposals[at], weights[at] = self._weighed(tokens[at], proposals[at], weights[at], letters)
        return Lattice.from_rows(proposals, weights)
