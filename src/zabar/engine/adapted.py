"""A back end adapted to one writer: another's proposals, widened and weighed again by the writer's habits."""

import math
import operator
from array import array
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zabar.engine.habits import CACHED_WORDS, Habits, Option, ending_contexts, windows, word_contexts
from zabar.engine.lattice import Backend, Floats, Lattice, Proposal, Source
from zabar.engine.lexicon import Lexicon
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage

HABITS, JUDGE = "writer.marisa", "writer.npz"
MEASURES = 19
BASE_CHANCE, ADDED_MARKS, FIRST_CONTEXT = 0, 7, 8
"""Places among the measures."""

_LEAST_CHANCE = 1e-4
_MEASURE_SCALE = 0.25


class Judge(NamedTuple):
    """A small network over an option's measures. With no hidden weights, it follows the base model."""

    hidden: Floats
    bias: Floats
    output: Floats
    direct: Floats
    """Weights that skip the hidden layer: 1 for the base model's log probability, and a bonus for marks."""

    def inputs(self, measures: Floats, sizes: Sequence[int]) -> Floats:
        """Each measure, and how far it is behind the best among the word's options."""
        best = np.repeat(np.maximum.reduceat(measures, np.cumsum([0, *sizes[:-1]])), sizes, axis=0)
        return np.concatenate([measures, measures - best], 1) * np.float32(_MEASURE_SCALE)

    def activations(self, inputs: Floats) -> Floats:
        # Unlike a matrix product, einsum gives a row the same bits in any batch.
        activations: Floats = np.maximum(np.einsum("nm,mh->nh", inputs, self.hidden) + self.bias, 0)
        return activations

    def scores(self, inputs: Floats, activations: Floats) -> Floats:
        scores: Floats = (activations * self.output).sum(1)
        scores += (inputs[:, :MEASURES] * self.direct).sum(1) / np.float32(_MEASURE_SCALE)
        return scores


def measured_options(
    habits: Habits, tokens: list[str], lattice: Lattice
) -> Iterator[tuple[list[Option], list[float]]]:
    """For each token its options, none if it is no word, and their measures end to end."""
    proposals, zeros = lattice.proposals, repeat(0)
    options = [
        habits.options(t, p.forms) if p.sources else [] for t, p in zip(tokens, proposals, strict=True)
    ]
    around = windows([own[0].spelling.key if own else "" for own in options])
    for at, (own, row, window) in enumerate(zip(options, lattice.rows(), around, strict=True)):
        measures: list[float] = []
        if len(own) > 1:
            uses, unknown = max([option.level for option in own]), "network" in proposals[at].sources
            by_form = [habits.levels(context) if uses else {} for context in word_contexts(window)]
            by_ending = [habits.levels(context) for context in ending_contexts(habits.orthography, window)]
            for rank, option in enumerate(own):
                _, form, ending = option.spelling
                base = row[rank] if rank < len(row) else 0.0
                restyled = sum(map(operator.mul, option.given_base, row))
                measures += math.log(base + _LEAST_CHANCE), math.log(restyled + _LEAST_CHANCE), 4 * base
                added = len(option.text) - len(tokens[at])
                measures += 4 * (rank < len(row)), 4 * unknown, option.level, uses, added
                measures += map(dict.get, by_form, repeat(form), zeros)
                measures += map(dict.get, by_ending, repeat(ending), zeros)
        yield own, measures


@dataclass
class Adapted:
    base: Backend
    habits: Habits
    judge: Judge

    def __post_init__(self) -> None:
        self._proposal = lru_cache(CACHED_WORDS)(self._widened)

    @classmethod
    def open(cls, folder: Path, base: Backend) -> "Adapted":
        with np.load(folder / JUDGE) as weights:
            return cls(base, Habits(base.orthography, Lexicon.open(folder / HABITS, 1)), Judge(**weights))

    @property
    def orthography(self) -> Orthography:
        return self.base.orthography

    @property
    def joins(self) -> Container[str]:
        return self.base.joins

    def read(self, passage: Passage) -> Lattice:
        lattice, tokens = self.base.read(passage), passage.tokens
        proposals, measures, doubtful = lattice.proposals.copy(), array("f"), []
        for at, (options, own) in enumerate(measured_options(self.habits, tokens, lattice)):
            if options:
                proposals[at] = self._proposal(tokens[at], proposals[at].forms, proposals[at].sources)
            if own:
                measures.fromlist(own)
                doubtful.append(at)
        sizes = [len(proposals[at].forms) for at in doubtful]
        weights = np.zeros((len(sizes), max(sizes, default=1)), np.float32)
        if sizes:
            inputs = self.judge.inputs(np.frombuffer(measures, np.float32).reshape(-1, MEASURES), sizes)
            table = np.full(weights.shape, -np.inf, np.float32)
            table[np.arange(table.shape[1]) < np.c_[sizes]] = self.judge.scores(
                inputs, self.judge.activations(inputs)
            )
            weights = np.exp(table - table.max(1, keepdims=True))
            weights /= weights.cumsum(1)[:, -1:]
        return Lattice(proposals, np.array(doubtful, np.intp), weights)

    def _widened(self, typed: str, forms: tuple[str, ...], sources: tuple[Source, ...]) -> Proposal:
        options = self.habits.options(typed, forms)
        own: tuple[Source, ...] = tuple(
            "lexicon" if option.level else sources[at] if at < len(sources) else "network"
            for at, option in enumerate(options)
        )
        group = "the writer's" if any(option.level for option in options) else "new"
        return Proposal(tuple(option.text for option in options), own, group + " sole" * (len(options) == 1))
