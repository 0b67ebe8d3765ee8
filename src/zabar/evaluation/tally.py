"""A system's counts, kept for each example so that they can be resampled."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from zabar.evaluation.confidence import Floats, count_confidence
from zabar.evaluation.metrics import SIZES, Metric, Totals
from zabar.evaluation.outcomes import Verdict


@dataclass(frozen=True)
class Tally:
    """`counts` has a row for each example and a column for each of `names`."""

    names: list[str]
    counts: Floats

    @classmethod
    def of(cls, verdicts: Iterable[Verdict], size: int) -> "Tally":
        columns: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(size))
        rated = array("d")
        for row, verdict in enumerate(verdicts):
            for name, value in verdict.counts.items():
                columns[name][row] = value
            for outcome in verdict.outcomes:
                if outcome.word:
                    rated.extend((row, outcome.word.confidence, outcome.right))
        if rated:
            rows, confidences, right = np.reshape(rated, (-1, 3)).T
            for name, values in count_confidence(confidences, right):
                columns[name] += np.bincount(rows.astype(np.intp), values, size)
        return cls(list(columns), np.column_stack(list(columns.values())))

    def named(self, sums: Floats) -> Totals:
        return defaultdict(float, zip(self.names, sums.tolist(), strict=True))

    def sizes(self) -> dict[str, int]:
        totals = self.named(self.counts.sum(axis=0))
        return {name: round(totals[name]) for name in SIZES if totals[name]}

    def scores(self, metrics: Sequence[Metric]) -> dict[str, float]:
        """The metrics that this data defines."""
        totals = self.named(self.counts.sum(axis=0))
        return {metric.name: value for metric in metrics if not math.isnan(value := metric.of(totals))}

    def columns(self, names: Sequence[str]) -> "Tally":
        """The same counts under `names`, with zeros where this tally has none."""
        padded = np.pad(self.counts, ((0, 0), (0, 1)))
        return Tally(list(names), padded[:, [self.names.index(n) if n in self.names else -1 for n in names]])
