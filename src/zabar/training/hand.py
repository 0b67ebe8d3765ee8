"""Trains a hand, in numpy, so that adapting needs no torch."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from zabar.engine.hand import Hand, RowReader, Rows
from zabar.engine.lattice import Floats, Indices
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage
from zabar.training.adam import Adam, share_of_rate

STARTING_HAND = "hand.npz"

_EMBEDDING, _WIDTH = 32, 128
_MOST_LABELS, _FEWEST_USES = 64, 2
_MOST_ROWS = 1 << 18
_LINES_A_BATCH = 16
_DAMPING = 6e-3
# Steps this coarse cost no accuracy, and the table compresses to a third.
_TABLE_STEP = 1 / 32


class Schedule(NamedTuple):
    passes: int
    most_steps: int
    rate: float
    table_rate: float
    dropout: float = 0.4
    manner_dropout: float = 0.3


_FROM_NOTHING = Schedule(passes=12, most_steps=5000, rate=0.008, table_rate=0.2)
_FROM_A_START = Schedule(passes=8, most_steps=1600, rate=0.004, table_rate=0.07)


def train_hand(
    orthography: Orthography,
    lines: Sequence[Passage],
    start: Hand | None = None,
    schedule: Schedule | None = None,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Hand:
    """The lines are as the writer has them. `start` is left unchanged."""
    schedule = schedule or (_FROM_A_START if start else _FROM_NOTHING)
    return _Trainer(orthography, lines, start, schedule).learn(progress)


def _blank(letters: int, random: np.random.Generator) -> Hand:
    """With a table for this many letters of text, and no labels yet."""
    return Hand(
        np.zeros((min(2 * letters, _MOST_ROWS) + 1, _EMBEDDING), np.float32),
        random.normal(0, 0.1, (3 * _EMBEDDING, _WIDTH)).astype(np.float32),
        random.normal(0, 0.1, _WIDTH).astype(np.float32),
        np.zeros((_WIDTH, 0), np.float32),
        np.zeros(0, np.float32),
        np.zeros(0, np.str_),
    )


def _with_labels(hand: Hand, seen: Counter[str], random: np.random.Generator) -> Hand:
    """A copy to train, which can also write the marks that were seen."""
    common = {"", *(marks for marks, count in seen.most_common(_MOST_LABELS) if count >= _FEWEST_USES)}
    new = sorted(common.difference(hand.labels.tolist()))
    return Hand(
        hand.table.astype(np.float32),
        hand.hidden.copy(),
        hand.hidden_bias.copy(),
        np.hstack([hand.output, random.normal(0, 0.06, (len(hand.output), len(new)))], dtype=np.float32),
        np.hstack([hand.output_bias, np.log([(seen[m] + 1) / seen.total() for m in new])], dtype=np.float32),
        np.array([*hand.labels.tolist(), *new]),
    )


class _Trainer:
    def __init__(
        self, orthography: Orthography, lines: Sequence[Passage], start: Hand | None, schedule: Schedule
    ) -> None:
        self._schedule, self._random = schedule, np.random.default_rng(0)
        uses = Counter(token for line in lines for token in line.tokens)
        letters = {token: [marks for _, marks in orthography.letters(token)] for token in uses}
        seen = Counter(marks for token, count in uses.items() for marks in letters[token] * count)
        self._hand = hand = _with_labels(start or _blank(seen.total(), self._random), seen, self._random)
        self._squares = np.full((len(hand.table), 1), _DAMPING**2, np.float32)
        numbers = {marks: number for number, marks in enumerate(hand.labels.tolist())}
        reader = RowReader(orthography, len(hand.table))
        # Each line is also learnt as most people type it, with all but the marks that are often omitted.
        typings = [None, *[orthography.often_omitted] * bool(orthography.often_omitted)]
        self._lines: list[list[tuple[Rows, Indices]]] = [[] for _ in lines]
        for missing in typings:
            typed = {token: orthography.strip(token, missing) for token in uses}
            for line, ways in zip(lines, self._lines, strict=True):
                parts = line.parts.copy()
                parts[1::2] = [typed[token] for token in line.tokens]
                rows = reader.read(Passage(parts))
                # A token that is no word has no letters here, and a stripped ligature may have other ones.
                sized = zip(line.tokens, rows.token_sizes.tolist(), strict=True)
                wanted = ((letters[token] + [""] * size)[:size] for token, size in sized)
                ways.append((rows, np.array([numbers.get(m, 0) for own in wanted for m in own], np.intp)))

    def learn(self, progress: Callable[[range], Iterable[int]]) -> Hand:
        hand, random, schedule = self._hand, self._random, self._schedule
        steps = min(schedule.passes * len(self._lines) // _LINES_A_BATCH + 1, schedule.most_steps)
        adam = Adam(hand[1:5])
        for step in progress(range(steps)):
            drawn = (self._lines[at] for at in random.integers(len(self._lines), size=_LINES_A_BATCH))
            lines, labels = zip(*(ways[random.integers(len(ways))] for ways in drawn), strict=True)
            rows = Rows(*map(np.concatenate, zip(*lines, strict=True)))
            share = share_of_rate(step, steps)
            gradients = self._gradients(rows, np.concatenate(labels), share * schedule.table_rate)
            adam.step(gradients, share * schedule.rate)
        levels = np.rint(hand.table / _TABLE_STEP).astype(np.int32)
        return hand._replace(table=(levels * _TABLE_STEP).astype(np.float16))

    def _gradients(self, rows: Rows, labels: Indices, table_rate: float) -> list[Floats]:
        """Those of the dense weights. The table is moved here, by Adagrad."""
        hand, random, dropout = self._hand, self._random, self._schedule.dropout
        # Dropping many of a letter's rows together is what meeting a new word is like.
        by_letter = 2 * dropout * random.random((len(rows.letters), 1))
        chances = by_letter, np.array(dropout), np.array(self._schedule.manner_dropout)
        kept = [
            ((random.random(part.shape) > chance) / (1 - chance.mean())).astype(np.float32)[..., None]
            for part, chance in zip(rows, chances, strict=False)
        ]
        inputs = hand.inputs(rows, *(hand.table[part] * k for part, k in zip(rows, kept, strict=False)))
        activations = np.maximum(inputs @ hand.hidden + hand.hidden_bias, 0)
        scores = activations @ hand.output + hand.output_bias
        errors = np.exp(scores - scores.max(1, keepdims=True))
        errors /= errors.sum(1, keepdims=True)
        errors[np.arange(len(labels)), labels] -= 1
        errors /= max(len(labels), 1)
        backward = errors @ hand.output.T * (activations > 0)
        of_letter, of_token, of_line = np.split(backward @ hand.hidden.T, 3, 1)

        of_token = _sums(of_token, rows.token_sizes)
        manner = inputs[:, -hand.table.shape[1] :]
        of_line = _sums(_sums(of_line * (1 - manner**2), rows.token_sizes), rows.line_sizes)
        of_line = (of_line / np.sqrt(rows.manner_sizes, dtype="f4")[:, None]).repeat(rows.manner_sizes, 0)
        gradients: list[Floats] = [of_letter, of_token, of_line]
        for part, k, gradient in zip(rows, kept, gradients, strict=False):
            self._move(part.reshape(len(part), -1), k.reshape(len(part), -1), gradient, table_rate)
        return [inputs.T @ backward, backward.sum(0), activations.T @ errors, errors.sum(0)]

    def _move(self, rows: Indices, kept: Floats, gradients: Floats, rate: float) -> None:
        sources, columns = kept.nonzero()
        order = rows[sources, columns].argsort(kind="stable")
        used, sizes = np.unique(rows[sources, columns], return_counts=True)
        summed = _sums(gradients[sources[order]], sizes) * kept.max(initial=0)
        self._squares[used] += (summed**2).mean(1, keepdims=True)
        self._hand.table[used] -= summed * (rate / np.sqrt(self._squares[used]))


def _sums(values: Floats, sizes: Indices) -> Floats:
    """Of each run of rows."""
    sums, filled = np.zeros((len(sizes), values.shape[1]), np.float32), sizes > 0
    sums[filled] = np.add.reduceat(values, (sizes.cumsum() - sizes)[filled])
    return sums
