"""Trains the character network."""

import copy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from zabar.engine.network import open_network
from zabar.engine.speller import UNKNOWN_LETTER, Alphabet, Speller
from zabar.errors import InputError
from zabar.training.loop import Progress, best_device, fit
from zabar.training.settings import EngineSettings
from zabar.training.tables import Table, export, optimizers

# Runs of letters around each letter, from and to, that have embeddings of their own.
_WINDOWS = ((-1, 1), (-2, 1), (-1, 2), (-4, 0), (0, 4), (-2, 2), (-3, 3))
_REACH = 4
_EMBEDDING = 32
_LETTERS_A_BATCH = 1024
_FEWEST_STEPS = 150
_LAST_SHARE = 0.25
_IMPOSSIBLE = -30.0
STYLES = 16


class Example(NamedTuple):
    key: str
    labels: Sequence[str]
    weight: float = 1.0
    capitalized: float = 0.0
    """How often the word is written with a capital."""
    style: int = 0
    """Words of other styles teach what they share with the first, which is the one that is exported."""


class _Bucket(NamedTuple):
    """The examples of one length. `weights` is a running sum."""

    keys: NDArray[np.int64]
    targets: NDArray[np.int64]
    weights: NDArray[np.float64]
    capitalized: NDArray[np.float64]
    styles: NDArray[np.int64]


class SpellerNetwork(nn.Module):
    """Letters and their n-grams, a BiLSTM, then a label for each letter."""

    allowed: Tensor
    agreeing: Tensor
    multipliers: Tensor

    def __init__(self, allowed: Tensor, agreeing: Tensor, settings: EngineSettings, best: int) -> None:
        """`allowed` says which labels each letter can have, and `agreeing` which go with each typed one."""
        super().__init__()
        letters, labels = allowed.shape
        width = settings.speller_width
        self.best, self.rows, self.dropout = (
            min(best, labels),
            settings.speller_rows,
            settings.speller_dropout,
        )
        self.register_buffer("allowed", _IMPOSSIBLE * ~allowed)
        self.register_buffer("agreeing", _IMPOSSIBLE * ~agreeing)
        offsets = torch.arange(-_REACH, _REACH + 1)[:, None]
        inside = torch.cat([(offsets >= first) & (offsets <= last) for first, last in _WINDOWS], 1)
        self.register_buffer("multipliers", (torch.randint(1, 1 << 30, inside.shape) * inside).double())
        sizes = letters, len(agreeing), 2, STYLES
        self.letter, self.hint, self.case, self.style = (nn.Embedding(size, _EMBEDDING) for size in sizes)
        for embedding in (self.hint, self.case, self.style):
            nn.init.zeros_(embedding.weight)
        self.noise = nn.Dropout(settings.speller_noise)
        self.grams = Table(self.rows, _EMBEDDING)
        layers, inputs = settings.speller_layers, _EMBEDDING * (1 + bool(self.rows))
        between = settings.speller_noise * (layers > 1)
        self.lstm = nn.LSTM(inputs, width, layers, bidirectional=True, dropout=between)
        self.label = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, labels))

    def _gram_rows(self, letters: Tensor) -> Tensor:
        around = torch.arange(letters.shape[1])[:, None] + torch.arange(2 * _REACH + 1)
        windows = functional.pad(letters, (_REACH, _REACH))[:, around]
        rows = torch.fmod((windows.double() @ self.multipliers).long(), self.rows)
        if self.training:
            # Dropping a word's longer runs together is what meeting a new word is like.
            chance = torch.rand(len(rows), 1, 1, device=rows.device) * 2 * self.dropout
            longer = torch.linspace(0.4, 1.6, len(_WINDOWS), device=rows.device)
            rows = rows * (torch.rand(rows.shape, device=rows.device) > chance * longer)
        return rows

    def log_probabilities(self, letters: Tensor, hints: Tensor, case: Tensor, style: Tensor) -> Tensor:
        inputs = self.letter(letters) + self.hint(hints) + (self.case(case) + self.style(style))[:, None]
        if self.rows:
            inputs = torch.cat([inputs, self.noise(self.grams(self._gram_rows(letters)))], 2)
        states = self.lstm(inputs.transpose(0, 1))[0].transpose(0, 1)
        scores: Tensor = self.label(self.noise(states)).float() + functional.embedding(letters, self.allowed)
        if len(self.agreeing) > 1:
            scores = scores + functional.embedding(hints, self.agreeing)
        return scores.log_softmax(2)

    def forward(self, letters: Tensor, hints: Tensor, case: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        everything = self.log_probabilities(letters, hints, case, torch.zeros(1, dtype=torch.long))
        best = everything.topk(self.best, 2)
        return everything, best.values, best.indices


class TrainedSpeller(NamedTuple):
    onnx: bytes
    letters: str
    labels: list[str]

    def open(self) -> Speller:
        return Speller(open_network(self.onnx), self.letters, self.labels)


def _inventory(examples: Sequence[Example]) -> tuple[str, list[str], set[tuple[str, str]]]:
    """The letters, the labels, and the pairs of the two that are common enough to learn."""
    sample = examples[:: len(examples) // 300_000 + 1]
    counts = Counter(pair for example in sample for pair in zip(example.key, example.labels, strict=True))
    fewest = min(6, counts.total() // 30_000)
    pairs = {pair for pair, count in counts.items() if count > fewest}
    labels = sorted({"", *(label for _, label in pairs)})
    if len(labels) < 2:
        raise InputError("the training data has no spellings to learn from: check the recipe and --data")
    return "".join(sorted({letter for letter, _ in pairs})), labels, pairs


class SpellerTrainer:
    """Labels are marks if `omitted` is given: it says what a hasty typist leaves of each."""

    def __init__(
        self,
        examples: Sequence[Example],
        settings: EngineSettings,
        seed: int,
        progress: Progress,
        omitted: Callable[[str], str] | None = None,
    ) -> None:
        self._settings, self._seed, self._progress, self._omitted = settings, seed, progress, omitted
        self._letters, labels, pairs = _inventory(examples)
        self._alphabet = Alphabet(self._letters)
        self._numbers = numbers = {label: number for number, label in enumerate(labels)}
        self._allowed = allowed = torch.zeros(len(self._letters) + 2, len(labels), dtype=torch.bool)
        for letter, label in pairs:
            allowed[self._alphabet[letter], numbers[label]] = True
        allowed[UNKNOWN_LETTER if omitted is None else slice(None), 0] = True
        agreeing = torch.tensor(
            [[set(typed) <= set(label) for label in labels] for typed in (labels if omitted else [""])]
        )
        self._hasty = np.array([numbers.get(omitted(label), 0) if omitted else 0 for label in labels])
        torch.manual_seed(seed)
        self._network = SpellerNetwork(allowed, agreeing, settings, 2 if omitted else 6).to(best_device())

    def _buckets(self, examples: Sequence[Example]) -> Iterator[_Bucket]:
        by_length = defaultdict(list)
        for example in examples:
            by_length[len(example.key)].append(example)
        for _, group in sorted(by_length.items()):
            keys = self._alphabet.encode([example.key for example in group])
            numbers = [self._numbers.get(label, -1) for example in group for label in example.labels]
            targets = np.array(numbers).reshape(keys.shape)
            usable = (targets >= 0).all(1) & self._allowed.numpy()[keys, targets].all(1)
            weights = np.cumsum(np.array([example.weight for example in group]) * usable)
            capitalized = np.array([example.capitalized for example in group])
            yield _Bucket(keys, targets, weights, capitalized, np.array([e.style for e in group], np.int64))

    def _loss(self, bucket: _Bucket, random: np.random.Generator) -> Tensor:
        size = _LETTERS_A_BATCH // bucket.keys.shape[1] + 1
        chosen = np.searchsorted(bucket.weights, random.random(size) * bucket.weights[-1], side="right")
        gold, habit = bucket.targets[chosen], random.random((size, 1))
        hints = np.where(habit < 0.3, self._hasty[gold], 0)
        if self._omitted:
            hints = np.where((habit > 0.92) & (random.random(gold.shape) < 0.5), gold, hints)
        case = (random.random(size) < bucket.capitalized[chosen]).astype(np.int64)
        style = bucket.styles[chosen] * (random.random(size) > self._settings.speller_mixing)
        arrays = bucket.keys[chosen], hints, case, style, gold
        *inputs, wanted = (torch.from_numpy(array).to(best_device()) for array in arrays)
        return functional.nll_loss(self._network.log_probabilities(*inputs).flatten(0, 1), wanted.flatten())

    def train(self, examples: Sequence[Example], checkpoint: Path, share: float = 1.0) -> TrainedSpeller:
        """Go on from the present weights, with this share of the passes and of the learning rate."""
        buckets = list(self._buckets(examples))
        masses = np.array([bucket.weights[-1] * bucket.keys.shape[1] for bucket in buckets])

        def loss_at(step: int) -> Tensor:
            random = np.random.default_rng([self._seed, step])
            return self._loss(buckets[random.choice(len(buckets), p=masses / masses.sum())], random)

        steps = int(share * self._settings.speller_passes * masses.sum() / _LETTERS_A_BATCH)
        fit(
            self._network,
            optimizers(self._network, 6e-3 * share, 0.25 * share, 3e-4),
            loss_at,
            max(steps, int(share * _FEWEST_STEPS)),
            checkpoint,
            seed=self._seed,
            progress=self._progress,
        )
        word = torch.zeros(1, 3, dtype=torch.long)
        inputs = {"letters": (word, 2), "hints": (word.clone(), 2), "case": (word[:, 0].clone(), 1)}
        onnx = export(copy.deepcopy(self._network), inputs, ["all", "best", "labels"])
        return TrainedSpeller(onnx, self._letters, [*self._numbers])

    def finish(self, examples: Sequence[Example], checkpoint: Path) -> TrainedSpeller:
        """A short last stage, which adds the words that were held out for the chooser's sake."""
        return self.train(examples, checkpoint, _LAST_SHARE)
