"""Trains the context network, which chooses among a word's candidates."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from zabar.engine.features import (
    CANDIDATE_WIDTH,
    GAP_ROWS,
    NAMELESS,
    REACH,
    TOKEN_HEADER,
    TOKEN_WIDTH,
    Features,
)
from zabar.engine.restoring import MARKED_LETTERS
from zabar.training.loop import Progress, best_device, fit
from zabar.training.settings import EngineSettings
from zabar.training.tables import Table, export, optimizers
from zabar.training.tokens import TokenCorpus

_EMBEDDING = 32
_JUDGE = 32
_TOKENS_A_BATCH = 2048
_FEWEST_STEPS = 100
_MEASURE_SCALE = 1 / 12
_MIXERS = (1_000_003, 7_368_787)
# Pairs that get a weight of their own: a neighbour's offset and number, and one of the candidate's numbers.
_NAME, _ENDING, _CLASS = 3, 5, 9
_OWN_FORM, _OWN_ENDING = 1, 3
_CROSSES = [
    (offset, *pair)
    for offset in (-1, 1)
    for pair in ((_NAME, _OWN_FORM), (_ENDING, _OWN_FORM), (_CLASS, _OWN_FORM), (_NAME, _OWN_ENDING))
]
_CROSS_DROPOUT = 0.25


def pair_slots(left: Any, right: Any, size: int) -> list[Any]:
    """Where a pair of form hashes is counted. Its count is the least of these, as in a count-min sketch."""
    return [(left * mixer + right) % size for mixer in _MIXERS]


@dataclass
class Choices:
    """A corpus, with each token's proposal as it would be had the lexicon never seen the token's fold."""

    corpus: TokenCorpus
    case_of_token: NDArray[np.int32]
    """A case is a type of token within a fold."""
    tokens: NDArray[np.int32]
    row_of_case: NDArray[np.int32]
    """Into `candidates`."""
    candidates: NDArray[Any]
    right: NDArray[np.bool_]
    """For each case, which candidates are right. None are where there is nothing to learn."""
    weights: NDArray[np.float32]
    """Of each use of a case."""


class ChooserNetwork(nn.Module):
    """A window of tokens gives a context; a candidate is scored by its fit to that, and by its measures."""

    pairs: Tensor

    def __init__(
        self, features: Features, settings: EngineSettings, styles: int, pairs: NDArray[np.uint8]
    ) -> None:
        super().__init__()
        width = settings.chooser_width
        self.dropout, self.mark_bonus = settings.chooser_dropout, settings.mark_bonus
        self.rare_memory = settings.rare_memory
        self.register_buffer("pairs", torch.from_numpy(pairs), persistent=False)
        self.token, self.candidate = Table(features.rows, _EMBEDDING), Table(features.rows, _EMBEDDING)
        self.gap_before, self.gap_after = (
            nn.Embedding(GAP_ROWS, _EMBEDDING),
            nn.Embedding(GAP_ROWS, _EMBEDDING),
        )
        self.style = nn.Embedding(styles, width)
        for embedding in (self.gap_before, self.gap_after, self.style):
            nn.init.normal_(embedding.weight, std=0.05)
        self.window = nn.Linear((2 * REACH + 1) * _EMBEDDING, width)
        self.deeper = nn.Linear(width, width)
        self.fit, self.trust = nn.Linear(width, _EMBEDDING), nn.Linear(width, _JUDGE)
        self.measures = nn.Linear(2 * (features.measures + 4 * bool(len(pairs))), _JUDGE)
        self.judge = nn.Linear(_JUDGE, 1)
        self.crosses = Table(settings.chooser_crosses, 1)

    def _crossed(self, tokens: Tensor, places: Tensor, candidates: Tensor) -> Tensor:
        """Weights for a candidate beside a neighbour: the dense layers are too small to hold them."""
        offsets, theirs, own = torch.tensor(_CROSSES, device=tokens.device).T
        numbers = places[:, offsets + REACH] * TOKEN_WIDTH + theirs
        neighbours = functional.pad(tokens, (0, 0, 1, 0)).flatten()[numbers].long()
        mixers = _MIXERS[0] + 7919 * torch.arange(len(_CROSSES), device=tokens.device)
        rows = torch.fmod(
            ((neighbours + 1) * mixers)[:, None] + candidates[:, :, own], len(self.crosses.weight)
        )
        weights: Tensor = self.crosses(rows)[:, :, 0]
        if self.training:
            return weights * (torch.rand(len(rows), 1, device=rows.device) > _CROSS_DROPOUT)
        return weights

    def _remembered(self, looked_up: Tensor, shares: Tensor) -> Tensor:
        """The same values, whose tables get only a share of each word's gradient."""
        return looked_up * shares + looked_up.detach() * (1 - shares) if self.training else looked_up

    def _pair_counts(self, forms: Tensor, neighbours: Tensor, present: Tensor) -> Tensor:
        """How often each form follows the two likeliest forms before it, and precedes those after it."""
        forms, neighbours = forms.long()[:, :, None], neighbours.long()[:, :, None]
        sides = []
        for side, pair in enumerate([(neighbours[:, 0], forms), (forms, neighbours[:, 1])]):
            first, second = (self.pairs[slots].float() for slots in pair_slots(*pair, len(self.pairs)))
            sides.append(torch.minimum(first, second) * present[:, side, None, None])
        return torch.cat(sides, 2)

    def scores(
        self,
        tokens: Tensor,
        gaps: Tensor,
        doubtful: Tensor,
        candidates: Tensor,
        measures: Tensor,
        style: Tensor,
    ) -> Tensor:
        rows, own = tokens[:, TOKEN_HEADER:], candidates[:, :, 1:]
        if self.training:
            rows, own = (
                ids * (torch.rand(ids.shape, device=ids.device) > self.dropout) for ids in (rows, own)
            )
        embedded = self.token(rows) + self.gap_before(gaps[:-1]) + self.gap_after(gaps[1:])

        # Whatever is outside the word's own line reads as zeros.
        breaks = (tokens[:, 0] == 0).long()
        line = functional.pad(2 * breaks.cumsum(0) - breaks + 1, (REACH, REACH))
        around = doubtful[:, None] + torch.arange(2 * REACH + 1, device=doubtful.device)
        inside = functional.embedding(around, line[:, None])[:, :, 0] == line[doubtful + REACH][:, None]
        places = (around + (1 - REACH)) * inside
        window = functional.embedding(places, functional.pad(embedded, (0, 0, 1, 0))).flatten(1)
        shares = torch.where(tokens[doubtful, _NAME] == NAMELESS, self.rare_memory, 1.0)[:, None]
        context = (self.window(self._remembered(window, shares)) + self.style(style)).relu()
        context = context + self.deeper(context).relu()

        measured = measures.float()
        padding = (measured[:, :, 0] == 0).float()
        if len(self.pairs):
            beside = places[:, REACH - 1 : REACH + 2 : 2]
            neighbours = functional.pad(tokens[:, 1:TOKEN_HEADER], (0, 0, 1, 0))[beside]
            counts = self._pair_counts(candidates[:, :, 0], neighbours, (beside > 0).float())
            measured = torch.cat([measured, counts * (1 - padding[:, :, None])], 2)
        measured = torch.cat([measured, measured - measured.amax(1, keepdim=True)], 2) * _MEASURE_SCALE
        judged = self.judge((self.measures(measured) + self.trust(context)[:, None]).relu())[:, :, 0]
        fitting = (self._remembered(self.candidate(own), shares[:, None]) * self.fit(context)[:, None]).sum(2)
        crossed = self._remembered(self._crossed(tokens, places, candidates), shares)
        scores: Tensor = (4 * judged + fitting).float() + crossed
        return scores - 1e4 * padding

    def forward(
        self, tokens: Tensor, gaps: Tensor, doubtful: Tensor, candidates: Tensor, measures: Tensor
    ) -> Tensor:
        default_style = torch.zeros(1, dtype=torch.long)
        scores = self.scores(tokens, gaps, doubtful, candidates, measures, default_style)
        if self.mark_bonus:
            scores = scores + self.mark_bonus / 3 * measures[:, :, MARKED_LETTERS].float()
        return scores.softmax(1)


def train_chooser(
    choices: Choices,
    features: Features,
    settings: EngineSettings,
    checkpoint: Path,
    seed: int,
    progress: Progress,
    pairs: NDArray[np.uint8] | None = None,
) -> bytes:
    """The network as ONNX. It is told each line's group in training; later, all text is of the first."""
    corpus = choices.corpus
    lengths = np.diff(corpus.line_starts)
    weights = np.cumsum(corpus.line_weights)
    tokens_a_pass = float(corpus.line_weights @ lengths)
    lines_a_batch = int(_TOKENS_A_BATCH * weights[-1] / tokens_a_pass) + 1
    steps = max(_FEWEST_STEPS, int(settings.chooser_passes * tokens_a_pass / _TOKENS_A_BATCH))
    teaches = np.asarray(choices.right.any(1))
    torch.manual_seed(seed)
    device = best_device()
    sketch = np.zeros(0, np.uint8) if pairs is None else pairs
    network = ChooserNetwork(features, settings, int(corpus.line_groups.max()) + 1, sketch).to(device)

    def loss_at(step: int) -> Tensor:
        random = np.random.default_rng([seed, step])
        lines = np.searchsorted(weights, random.random(lines_a_batch) * weights[-1], side="right")
        sizes = lengths[lines]
        positions = np.repeat(corpus.line_starts[lines] - sizes.cumsum() + sizes, sizes) + np.arange(
            sizes.sum()
        )
        cases = choices.case_of_token[positions]
        doubtful = teaches[cases].nonzero()[0]
        if not len(doubtful):
            return network.judge.bias.sum() * 0
        styles = corpus.line_groups[lines] * (random.random(len(lines)) > settings.style_dropout)
        candidates = choices.candidates[choices.row_of_case[cases[doubtful]]]
        gaps = np.append(corpus.gaps[positions], 0)
        arrays: list[Any] = [choices.tokens[cases], gaps, doubtful, candidates["ids"], candidates["measures"]]
        arrays += (
            np.repeat(styles, sizes)[doubtful],
            choices.right[cases[doubtful]],
            choices.weights[cases[doubtful]],
        )
        *inputs, right, worth = (torch.from_numpy(np.ascontiguousarray(array)).to(device) for array in arrays)
        scores = network.scores(*inputs)
        losses = scores.logsumexp(1) - scores.masked_fill(~right, -1e4).logsumexp(1)
        return (losses * worth).sum() / _TOKENS_A_BATCH

    fit(
        network,
        optimizers(network, 4e-3, 0.2, 1e-3),
        loss_at,
        steps,
        checkpoint,
        seed=seed,
        progress=progress,
    )
    inputs = {
        "tokens": (torch.ones(3, TOKEN_WIDTH, dtype=torch.int32), 1),
        "gaps": (torch.zeros(4, dtype=torch.int32), 1),
        "doubtful": (torch.arange(2), 1),
        "candidates": (torch.zeros(2, features.most, CANDIDATE_WIDTH, dtype=torch.int32), 1),
        "measures": (torch.ones(2, features.most, features.measures, dtype=torch.uint8), 1),
    }
    return export(network, inputs, ["probabilities"])
