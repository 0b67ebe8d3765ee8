"""Trains a writer's hand, in numpy, on the sample alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from zabar.engine.hand import Hand, RowReader, Rows
from zabar.engine.lattice import Floats, Indices
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage
from zabar.training.adam import Adam, share_of_rate

_EMBEDDING, _WIDTH = 32, 128
_MOST_LABELS, _FEWEST_USES = 64, 2
_MOST_ROWS = 1 << 18
_LINES_A_BATCH = 16
_PASSES, _MOST_STEPS = 12, 5000
_RATE, _TABLE_RATE, _DAMPING = 0.008, 0.2, 6e-3
_DROPOUT, _MANNER_DROPOUT = 0.4, 0.3


def train_hand(orthography: Orthography, lines: Sequence[Passage]) -> Hand:
    """The lines are as the writer has them."""
    return _Trainer(orthography, lines).learn()


class _Trainer:
    def __init__(self, orthography: Orthography, lines: Sequence[Passage]) -> None:
        self._random = random = np.random.default_rng(0)
        uses = Counter(token for line in lines for token in line.tokens)
        letters = {token: [marks for _, marks in orthography.letters(token)] for token in uses}
        seen = Counter(marks for token, count in uses.items() for marks in letters[token] * count)
        labels = sorted({"", *(m for m, count in seen.most_common(_MOST_LABELS) if count >= _FEWEST_USES)})
        numbers = {marks: number for number, marks in enumerate(labels)}
        size = min(2 * seen.total(), _MOST_ROWS) + 1
        reader = RowReader(orthography, size)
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
        self._squares = np.full((size, 1), _DAMPING**2, np.float32)
        self._hand = Hand(
            np.zeros((size, _EMBEDDING), np.float32),
            random.normal(0, 0.1, (3 * _EMBEDDING, _WIDTH)).astype(np.float32),
            random.normal(0, 0.1, _WIDTH).astype(np.float32),
            random.normal(0, 0.06, (_WIDTH, len(labels))).astype(np.float32),
            np.log([(seen[marks] + 1) / seen.total() for marks in labels], dtype=np.float32),
            np.array(labels),
        )

    def learn(self) -> Hand:
        hand, random = self._hand, self._random
        steps = min(_PASSES * len(self._lines) // _LINES_A_BATCH + 1, _MOST_STEPS)
        adam = Adam(hand[1:5])
        for step in range(steps):
            drawn = (self._lines[at] for at in random.integers(len(self._lines), size=_LINES_A_BATCH))
            lines, labels = zip(*(ways[random.integers(len(ways))] for ways in drawn), strict=True)
            rows = Rows(*map(np.concatenate, zip(*lines, strict=True)))
            rate = share_of_rate(step, steps)
            adam.step(self._gradients(rows, np.concatenate(labels), rate * _TABLE_RATE), rate * _RATE)
        return hand._replace(table=hand.table.astype(np.float16))

    def _gradients(self, rows: Rows, labels: Indices, table_rate: float) -> list[Floats]:
        """Those of the dense weights. The table is moved here, by Adagrad."""
        hand, random = self._hand, self._random
        # Dropping many of a letter's rows together is what meeting a new word is like.
        by_letter = 2 * _DROPOUT * random.random((len(rows.letters), 1))
        chances = by_letter, np.array(_DROPOUT), np.array(_MANNER_DROPOUT)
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
        of_line = _sums(
            _sums(of_line * (1 - inputs[:, -_EMBEDDING:] ** 2), rows.token_sizes), rows.line_sizes
        )
        of_line = (of_line / np.sqrt(rows.manner_sizes, dtype="f4")[:, None]).repeat(rows.manner_sizes, 0)
        for part, k, gradient in zip(rows, kept, (of_letter, of_token, of_line), strict=False):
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
