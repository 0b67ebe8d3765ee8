"""The character network, which gives each letter of a word a label: its marks, or its native letters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from zabar.engine.lattice import Floats

UNKNOWN_LETTER = 1
_LARGEST_BATCH = 256


class Spelled(NamedTuple):
    """Words of one length. The arrays run over words, then letters, then labels."""

    indices: list[int]
    log_probabilities: Floats
    best_log_probabilities: Floats
    best_labels: NDArray[np.int64]


class Alphabet(dict[str, int]):
    """Numbers letters from 2 up: 0 is the edge of a word, and 1 any other letter."""

    def __init__(self, letters: str) -> None:
        super().__init__((letter, number) for number, letter in enumerate(letters, 2))

    def __missing__(self, letter: str) -> int:
        return UNKNOWN_LETTER

    def encode(self, keys: Sequence[str]) -> NDArray[np.int64]:
        """Keys of one length, as rows."""
        return np.fromiter(map(self.__getitem__, "".join(keys)), np.int64).reshape(len(keys), -1)


class Speller:
    def __init__(self, network: onnxruntime.InferenceSession, letters: str, labels: Sequence[str]) -> None:
        self._network = network
        self.alphabet = Alphabet(letters)
        self.labels = labels
        self.label_numbers = {label: number for number, label in enumerate(labels)}

    def spell(
        self, keys: Sequence[str], cases: Sequence[int] = (), typed: Sequence[dict[int, str]] = ()
    ) -> Iterator[Spelled]:
        """Label the keys, shortest first. `typed` holds each word's typed marks by position."""
        by_length = defaultdict(list)
        for index, key in enumerate(keys):
            by_length[len(key)].append(index)
        for _, same_length in sorted(by_length.items()):
            for start in range(0, len(same_length), _LARGEST_BATCH):
                indices = same_length[start : start + _LARGEST_BATCH]
                letters = self.alphabet.encode([keys[index] for index in indices])
                hints = np.zeros(letters.shape, np.int64)
                for row, index in enumerate(indices if typed else ()):
                    for position, marks in typed[index].items():
                        hints[row, position] = self.label_numbers.get(marks, 0)
                case = np.array([cases[index] if cases else 0 for index in indices], np.int64)
                outputs = self._network.run(None, {"letters": letters, "hints": hints, "case": case})
                yield Spelled(indices, *outputs)
