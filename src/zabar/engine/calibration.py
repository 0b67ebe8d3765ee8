"""Turns a back end's probabilities into confidences that match how often it is right."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Calibration = Mapping[str, Sequence[float]]
"""For each group of words, a logistic curve: its weights for log p and -log(1 - p), its intercept, and
its ceiling if that is below 1. Where writers disagree, even the surest words are wrong for some."""

ALONE = " alone"
"""Ends the group of a word that is the only one on its line, and so has no context."""
_SUREST = 1 - 1e-4
_CEILINGS = [percent / 100 for percent in range(98, 69, -2)]
_LEAST_GAIN = 3.0
"""In log likelihood, for a ceiling to be believed."""


def _logs(probability: float) -> tuple[float, float]:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded), -math.log(1 - bounded)


def calibrated(probability: float, curve: Sequence[float] | None) -> float:
    if curve is None:
        return probability
    low, high = _logs(probability)
    return math.prod(curve[3:]) / (1 + math.exp(-curve[0] * low - curve[1] * high - curve[2]))


def fit_curves(outcomes: Iterable[tuple[str, float, bool]], fewest: int = 1) -> dict[str, list[float]]:
    """From each word's group, probability and rightness, a curve for each group with enough words."""
    groups = defaultdict(list)
    for group, probability, right in outcomes:
        groups[group].append((probability, right))
    return {
        group: _fit_curve(*zip(*seen, strict=True))
        for group, seen in sorted(groups.items())
        if len(seen) >= fewest
    }


def _fit_curve(probabilities: Sequence[float], right: Sequence[bool]) -> list[float]:
    inputs = np.array([(*_logs(probability), 1.0) for probability in probabilities])
    outcomes = np.array(right)
    plain, likelihood = _fit_under(1.0, inputs, outcomes)
    capped = ((*_fit_under(ceiling, inputs, outcomes), ceiling) for ceiling in _CEILINGS)
    weights, best, ceiling = max(capped, key=lambda fit: fit[1])
    return [*weights, ceiling] if best > likelihood + _LEAST_GAIN else plain


def _fit_under(
    ceiling: float, inputs: NDArray[np.float64], right: NDArray[np.bool_]
) -> tuple[list[float], float]:
    """Weights and their log likelihood, by damped Fisher scoring. Little data leaves them near no change."""
    unchanged = np.array([1.0, 1.0, 0.0])
    weights = np.zeros(3)
    for _ in range(40):
        share = 1 / (1 + np.exp(-(inputs @ weights).clip(-30, 30)))
        predicted = ceiling * share
        pull = (1 - share) / (1 - predicted)
        gradient = inputs.T @ ((predicted - right) * pull) + (weights - unchanged)
        curvature = (inputs.T * predicted * (1 - share) * pull) @ inputs + np.eye(3)
        weights -= 0.5 * np.linalg.solve(curvature, gradient)
    likelihood = np.log(np.where(right, predicted, 1 - predicted)).sum()
    likelihood -= ((weights - unchanged) ** 2).sum() / 2
    return [round(float(weight), 4) for weight in weights], float(likelihood)
