"""Bootstrap intervals and a paired test, both by drawing whole examples."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from zabar.evaluation.confidence import Floats
from zabar.evaluation.metrics import Metric
from zabar.evaluation.tally import Tally

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A score with its 95% interval."""

    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """The second system's score less the first's. `p` is two-sided."""

    value: float
    low: float
    high: float
    p: float


def _values(tally: Tally, metrics: Sequence[Metric], sums: Iterable[Floats]) -> Floats:
    """A row for each of `sums`, and a column for each metric."""
    return np.array([[metric.of(totals) for metric in metrics] for totals in map(tally.named, sums)])


def _resampled(tally: Tally, resamples: int, seed: int) -> Iterator[Floats]:
    """The same seed draws the same examples, which pairs the resamples of two systems."""
    random, size = np.random.default_rng(seed), len(tally.counts)
    for _ in range(resamples):
        yield np.bincount(random.integers(size, size=size), minlength=size).astype(float) @ tally.counts


def _with_interval(value: float, draws: Floats) -> Estimate:
    defined = draws[~np.isnan(draws)]
    low, high = np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else (value, value)
    return Estimate(value, low, high)


def estimate(
    tally: Tally, metrics: Sequence[Metric], resamples: int = RESAMPLES, seed: int = 0
) -> dict[str, Estimate]:
    scores = tally.scores(metrics)
    defined = [metric for metric in metrics if metric.name in scores]
    draws = _values(tally, defined, _resampled(tally, resamples, seed))
    return {name: _with_interval(value, draws[:, i]) for i, (name, value) in enumerate(scores.items())}


def compare(
    first: Tally, second: Tally, metrics: Sequence[Metric], resamples: int = RESAMPLES, seed: int = 0
) -> dict[str, Difference]:
    """A paired bootstrap interval, and a p-value from swapping the two outputs of examples at random."""
    before, after = first.scores(metrics), second.scores(metrics)
    shared = [metric for metric in metrics if metric.name in before and metric.name in after]
    names = sorted({*first.names, *second.names})
    first, second = first.columns(names), second.columns(names)
    draws = _values(second, shared, _resampled(second, resamples, seed))
    draws -= _values(first, shared, _resampled(first, resamples, seed))

    random, gaps = np.random.default_rng(seed), second.counts - first.counts
    moved = np.array([random.integers(2, size=len(gaps)).astype(float) @ gaps for _ in range(resamples)])
    swapped = _values(second, shared, second.counts.sum(axis=0) - moved)
    swapped -= _values(first, shared, first.counts.sum(axis=0) + moved)

    differences = {}
    for index, metric in enumerate(shared):
        gap = after[metric.name] - before[metric.name]
        smaller = int((abs(swapped[:, index]) < abs(gap) - 1e-12).sum())
        differences[metric.name] = Difference(
            *_with_interval(gap, draws[:, index]), 1 - smaller / (resamples + 1)
        )
    return differences
