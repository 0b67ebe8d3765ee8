"""An encoder that labels each letter with its marks, however its subwords fall."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from zabar.engine.lattice import Floats, Lattice
from zabar.pretrained.batches import in_fixed_batches, padded, padded_length, token_inputs, work_per_batch
from zabar.pretrained.hub import Network, Tokenizer, most_tokens
from zabar.pretrained.lines import (
    Window,
    agrees,
    as_input,
    lattice_of,
    or_as_typed,
    read_lines,
    select,
    windows,
)
from zabar.pretrained.vocabulary import Vocabulary
from zabar.text.orthography import Letter, Orthography
from zabar.text.passage import Passage

HEAD = "head.safetensors"

_PLACES = 12
_HINT_LEVELS = 5
# Marks whose log odds are beyond this are not offered both ways.
_CERTAIN = 9.0
_MOST_DOUBTS = 4
_IMPOSSIBLE = 1000


@dataclass(frozen=True)
class Layout:
    """What the head is built from; a model's manifest holds it."""

    alphabet: list[str]
    """The letters as the network is given them. Any other shares a row with padding."""
    labels: list[str]
    """Sets of marks; the first is none."""
    width: int
    letter_layers: int
    vocabulary_hints: bool


class Encoded(NamedTuple):
    """A window's token ids; then for each letter its token, its place in that, its row and its hint."""

    ids: list[int]
    tokens: list[int]
    places: list[int]
    letters: list[int]
    hints: list[int]


class LetterHead(nn.Module):
    """Gives each letter its subword's state and its own identity, then lets neighbouring letters confer."""

    def __init__(self, layout: Layout, encoder_width: int) -> None:
        super().__init__()
        width = layout.width
        self.from_token = nn.Linear(encoder_width, width)
        self.places = nn.Embedding(_PLACES, width)
        self.letters = nn.Embedding(len(layout.alphabet) + 1, width)
        self.hints = nn.Embedding(len(layout.labels) * _HINT_LEVELS, width)
        for embedding in (self.places, self.letters, self.hints):
            nn.init.normal_(embedding.weight, std=0.3)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(layout.letter_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layout.letter_layers))
        self.output = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, len(layout.labels))
        )

    def forward(self, states: torch.Tensor, features: list[torch.Tensor]) -> torch.Tensor:
        tokens, places, letters, hints = features
        present = (tokens >= 0)[..., None]
        own = self.from_token(states).take_along_dim(tokens.clamp(min=0)[..., None], 1)
        x = own + self.places(places) + self.letters(letters) + self.hints(hints)
        for depth, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            reach = 1 << depth % 3
            wide = nn.functional.pad(norm(x) * present, (0, 0, reach, reach))
            neighbours = torch.cat([wide[:, : -2 * reach], wide[:, reach:-reach], wide[:, 2 * reach :]], -1)
            x = x + layer(neighbours).relu()
        logits: torch.Tensor = self.output(x)
        return logits


class TaggerNetwork(nn.Module):
    def __init__(self, encoder: Network, layout: Layout) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = LetterHead(layout, encoder.config.hidden_size)

    def forward(self, batch: Sequence[Encoded], shape: tuple[int, ...] = (0, 0)) -> torch.Tensor:
        """Logits for each letter, padded to `shape` (tokens, letters) or else to the longest."""
        device = self.encoder.device
        ids, tokens, *others = zip(*batch, strict=True)
        inputs = token_inputs(ids, self.encoder.config.pad_token_id, device, shape[0])
        features = [
            padded(tokens, -1, device, shape[1]),
            *(padded(rows, 0, device, shape[1]) for rows in others),
        ]
        logits: torch.Tensor = self.head(self.encoder(**inputs).last_hidden_state, features)
        return logits


class Tagger:
    joins: frozenset[str] = frozenset()

    def __init__(
        self,
        orthography: Orthography,
        network: TaggerNetwork,
        tokenizer: Tokenizer,
        layout: Layout,
        learned: frozenset[str],
        window: int,
        none_bias: float,
    ) -> None:
        self.orthography, self.network = orthography, network
        self._tokenizer, self._labels, self._learned = tokenizer, layout.labels, learned
        self._window, self._none_bias = window, none_bias
        self._most_tokens = most_tokens(network.encoder, tokenizer)
        self._rows = {letter: row for row, letter in enumerate(layout.alphabet, 1)}
        self.label_numbers = {label: number for number, label in enumerate(layout.labels)}
        self._vocabulary = Vocabulary(orthography, tokenizer) if layout.vocabulary_hints else None

    def windows(self, line: Window, margin: int) -> list[Window]:
        def fits(window: Window) -> bool:
            text = "".join(as_input(self.orthography, window.letters, self._learned))
            return len(self._tokenizer(text, verbose=False)["input_ids"]) <= self._most_tokens

        return list(windows(line, self._window, margin, fits))

    def encode(self, window: Window) -> Encoded:
        letters = as_input(self.orthography, window.letters, self._learned)
        encoding = self._tokenizer("".join(letters), return_offsets_mapping=True, verbose=False)
        spans = [
            (start, number) for number, (start, end) in enumerate(encoding["offset_mapping"]) if end > start
        ]
        starts = [start for start, _ in spans]
        tokens, places = [], []
        for offset in accumulate(map(len, letters[:-1]), initial=0):
            start, number = spans[max(bisect_right(starts, offset) - 1, 0)] if spans else (0, 0)
            tokens.append(number)
            places.append(min(max(offset - start, 0), _PLACES - 1))
        rows = [self._rows.get(letter, 0) for letter in letters]
        return Encoded(encoding["input_ids"], tokens, places, rows, self._hints(window, letters))

    def _hints(self, window: Window, letters: list[str]) -> list[int]:
        """For each letter, the mark that the tokenizer's vocabulary most often gives it, and how often."""
        hints = [0] * len(letters)
        if self._vocabulary is None:
            return hints
        for _, start, end in window.words:
            guesses = self._vocabulary.guesses("".join(letters[start:end]))
            for position, column in enumerate(zip(*(marks for marks, _ in guesses), strict=True), start):
                if label := next((mark for marks in column if (mark := select(marks, self._learned))), ""):
                    share = sum(
                        weight for marks, (_, weight) in zip(column, guesses, strict=True) if label in marks
                    )
                    level = sum(share > edge for edge in (0.03, 0.3, 0.7, 0.97))
                    hints[position] = self.label_numbers.get(label, 0) * _HINT_LEVELS + level
        return hints

    def read(self, passage: Passage) -> Lattice:
        tokens, lines = passage.tokens, read_lines(self.orthography, passage)
        parts = [part for line in lines for part in self.windows(line, self._window // 8)]
        outputs = in_fixed_batches(
            [self.encode(part) for part in parts],
            self._shape_of,
            work_per_batch(self.network),
            self._log_odds,
        )
        weights = {
            token: self._forms(tokens[token], part.letters[start:end], log_odds[start:end])
            for part, log_odds in zip(parts, outputs, strict=True)
            for token, start, end in part.words
        }
        return lattice_of(tokens, weights, "network")

    def _shape_of(self, encoded: Encoded) -> tuple[int, ...]:
        tokens = min(padded_length(len(encoded.ids)), self._most_tokens)
        return tokens, padded_length(len(encoded.letters) + 1)

    def _log_odds(self, batch: list[Encoded], shape: tuple[int, ...]) -> list[Floats]:
        logits = self.network(batch, shape).float().cpu().numpy()
        logits[..., 0] += self._none_bias
        return list(logits)

    def _forms(self, word: str, letters: list[Letter], logits: Floats) -> dict[str, float]:
        """The best labels, each doubtful letter's second, and the forms that a none bias can lead to."""
        logits = logits.copy()
        for row, (_, marks) in zip(logits, letters, strict=True):
            if typed := select(marks, self._learned):
                row[[not agrees(typed, label) for label in self._labels]] -= _IMPOSSIBLE
        ranked = np.argsort(-logits, axis=1, kind="stable")[:, :2].tolist()
        scores = logits.tolist()
        best = [labels[0] for labels in ranked]
        costs = (
            (row[labels[0]] - row[labels[-1]], at)
            for at, (row, labels) in enumerate(zip(scores, ranked, strict=True))
        )
        doubts = sorted(doubt for doubt in costs if doubt[0] < _CERTAIN)
        choices = [best, *([*best[:at], ranked[at][-1], *best[at + 1 :]] for _, at in doubts[:_MOST_DOUBTS])]
        fewer = sorted(
            (row[label] - row[0], at)
            for at, (row, label) in enumerate(zip(scores, best, strict=True))
            if label
        )
        for changes in (
            [(at, 0) for _, at in fewer],
            [(at, ranked[at][-1]) for _, at in doubts if not best[at]],
        ):
            choice = best
            for at, label in changes:
                choices.append(choice := [*choice[:at], label, *choice[at + 1 :]])
        forms: dict[str, float] = {}
        for choice in choices:
            cost = sum(
                row[first] - row[label] for row, first, label in zip(scores, best, choice, strict=True)
            )
            form = (
                self.orthography.add_marks(word, [self._labels[label] for label in choice])
                if any(choice)
                else word
            )
            if cost < _IMPOSSIBLE / 2:
                forms.setdefault(form, math.exp(-min(cost, 60)))
        return or_as_typed(word, forms)
