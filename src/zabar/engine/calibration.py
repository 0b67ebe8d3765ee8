"""Turns a back end's probabilities into confidences that match how often it is right."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Calibration = Mapping[str, Sequence[float]]
"""For each group of words, a logistic curve's weights for log p and -log(1 - p), and its intercept."""

ALONE = " alone"
"""Ends the group of a word that is the only one on its line, and so has no context."""
_SUREST = 1 - 1e-4


def _logs(probability: float) -> tuple[float, float]:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded), -math.log(1 - bounded)


def calibrated(probability: float, curve: Sequence[float] | None) -> float:
    if curve is None:
        return probability
    low, high = _logs(probability)
    return 1 / (1 + math.exp(-curve[0] * low - curve[1] * high - curve[2]))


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
    """Logistic regression by damped Newton steps, pulled towards no change where there is little data."""
    inputs = np.array([(*_logs(probability), 1.0) for probability in probabilities])
    unchanged = np.array([1.0, 1.0, 0.0])
    weights = np.zeros(3)
    for _ in range(60):
        predicted = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (predicted - np.asarray(right)) + (weights - unchanged)
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + np.eye(3)
        weights -= 0.5 * np.linalg.solve(curvature, gradient)
    return [round(float(weight), 4) for weight in weights]
