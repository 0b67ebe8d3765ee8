"""Counts how well a model's confidence tells its right words from its wrong ones."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

BINS = 10
LEAST_SURE_SHARE = 0.05

Floats = NDArray[np.float64]


def bins_of(confidences: Floats) -> NDArray[np.intp]:
    return np.minimum(confidences * BINS, BINS - 1).astype(np.intp)


def _least_sure(confidences: Floats) -> Floats:
    """How far each word belongs to the least sure share. Words that tie at its edge share the room left."""
    room = LEAST_SURE_SHARE * len(confidences)
    edge = np.sort(confidences)[int(room)]
    below, tied = confidences < edge, confidences == edge
    return np.asarray(below + tied * (room - below.sum()) / tied.sum())


def count_confidence(confidences: Floats, right: Floats) -> Iterator[tuple[str, Floats]]:
    """Named counts, each with a value for every word."""
    yield "rated", np.ones(len(right))
    yield "rated_wrong", 1 - right
    yield "least_sure_wrong", (1 - right) * _least_sure(confidences)
    bins = bins_of(confidences)
    for number in range(BINS):
        yield f"overconfidence:{number}", (confidences - right) * (bins == number)
