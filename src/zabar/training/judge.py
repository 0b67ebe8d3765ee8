"""Trains an adapted model's judge, in numpy, so that adapting needs no torch."""

import numpy as np
from numpy.typing import NDArray

from zabar.engine.adapted import BASE_CHANCE, FIRST_CONTEXT, MEASURES, Judge
from zabar.engine.lattice import Floats
from zabar.training.adam import Adam, share_of_rate

_WIDTH = 48
_WORDS_A_BATCH = 256
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 8, 400, 6000
_RATE = 0.01
_WITHOUT_CONTEXT = 0.1
_PULL_TO_BASE = 3.0


def train_judge(measures: Floats, sizes: NDArray[np.intp], right: NDArray[np.intp], seed: int) -> Judge:
    """`sizes` is how many options each word has, and `right` which of them the writer used."""
    random = np.random.default_rng(seed)
    hidden = random.normal(0, 0.25, (2 * MEASURES, _WIDTH)).astype(np.float32)
    direct = np.eye(MEASURES, dtype=np.float32)[BASE_CHANCE]
    judge = Judge(hidden, np.zeros(_WIDTH, np.float32), np.zeros(_WIDTH, np.float32), direct)
    if not len(sizes):
        return judge
    inputs, starts = judge.inputs(measures, sizes.tolist()), sizes.cumsum() - sizes
    adam = Adam(judge[:3])
    steps = int(np.clip(_PASSES * len(sizes) / _WORDS_A_BATCH, _FEWEST_STEPS, _MOST_STEPS))
    for step in range(steps):
        words = random.integers(len(sizes), size=_WORDS_A_BATCH)
        counts = sizes[words]
        firsts = counts.cumsum() - counts
        batch = inputs[np.repeat(starts[words] - firsts, counts) + np.arange(counts.sum())]
        # A repetitive sample would otherwise teach it to trust a spelling only beside known neighbours.
        blind = np.repeat(random.random(_WORDS_A_BATCH) < _WITHOUT_CONTEXT, counts)
        batch.reshape(-1, 2, MEASURES)[blind, :, FIRST_CONTEXT:] = 0
        activations = judge.activations(batch)
        scores = judge.scores(batch, activations)
        errors = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), counts))
        errors /= np.repeat(np.add.reduceat(errors, firsts), counts)
        errors[firsts + right[words]] -= 1
        errors /= _WORDS_A_BATCH
        backward = errors[:, None] * judge.output * (activations > 0)
        gradients = batch.T @ backward, backward.sum(0), errors @ activations
        # The smaller the sample, the harder the pull to zero weights, which are the base model.
        adam.step(gradients, _RATE * share_of_rate(step, steps), _PULL_TO_BASE / len(sizes))
    return judge
