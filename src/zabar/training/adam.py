"""Adam in numpy, so that adapting needs no torch."""

from collections.abc import Iterable, Sequence

import numpy as np

from zabar.engine.lattice import Floats


class Adam:
    def __init__(self, weights: Sequence[Floats]) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in weights]

    def step(self, gradients: Iterable[Floats], rate: float, pull_to_zero: float = 0.0) -> None:
        """Changes the weights in place."""
        for (weights, mean, square), gradient in zip(self._state, gradients, strict=True):
            pulled = gradient + pull_to_zero * weights
            mean += 0.1 * (pulled - mean)
            square += 0.02 * (pulled**2 - square)
            weights -= rate * mean / (np.sqrt(square) + 1e-6)


def share_of_rate(step: int, steps: int) -> float:
    return min((step + 1) / 30, 1 - step / steps)
