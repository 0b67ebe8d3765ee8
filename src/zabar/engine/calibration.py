"""Turns a back end's probabilities into confidences that match how often it is right."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

Calibration = Mapping[str, Sequence[float]]
"""For each group of words, the slope and intercept of a logistic curve over the log odds."""

_SUREST = 1 - 1e-4


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded / (1 - bounded))


def calibrated(probability: float, curve: Sequence[float] | None) -> float:
    if curve is None:
        return probability
    slope, intercept = curve
    return 1 / (1 + math.exp(-slope * _log_odds(probability) - intercept))


def fit_curve(probabilities: Sequence[float], right: Sequence[bool]) -> tuple[float, float]:
    """Logistic regression by damped Newton steps, pulled towards no change where there is little data."""
    inputs = np.array([(_log_odds(probability), 1.0) for probability in probabilities])
    unchanged = np.array([1.0, 0.0])
    weights = np.zeros(2)
    for _ in range(60):
        predicted = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (predicted - np.asarray(right)) + (weights - unchanged)
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + np.eye(2)
        weights -= 0.5 * np.linalg.solve(curvature, gradient)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)
