"""Trains the context network, which chooses among a word's candidates."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from zabar.engine.features import CANDIDATE_WIDTH, TOKEN_WIDTH, Features
from zabar.training.branching import skip_when_none_is_unsure
from zabar.training.context_network import ContextNetwork
from zabar.training.loop import Progress, best_device, fit
from zabar.training.settings import EngineSettings
from zabar.training.tables import export, optimizers
from zabar.training.tokens import TokenCorpus

_WORDS_A_BATCH = 512
_FEWEST_STEPS, _STEPS_IF_SMALL, _MOST_PASSES_IF_SMALL = 100, 800, 30
_LEAST_SHARE, _SURPRISE_POWER = 0.04, 0.7
_GLANCE_WEIGHT = 0.3
_LOSS_SCALE = 1 / 2048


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


class _Lessons:
    """The words that teach. Unsurprising ones are drawn less often, and count for more when drawn."""

    def __init__(self, choices: Choices, settings: EngineSettings) -> None:
        self._choices, self._settings, corpus = choices, settings, choices.corpus
        teaches = np.asarray(choices.right.any(1))[choices.case_of_token]
        self._positions = (teaches & corpus.per_token(corpus.line_weights > 0)).nonzero()[0]
        self._lines = np.searchsorted(corpus.line_starts, self._positions, side="right") - 1
        cases = choices.case_of_token[self._positions]
        first_form = np.unique(choices.tokens[:, 1], return_inverse=True)[1][cases]
        wrong = ~choices.right[cases, 0]
        rates = ((np.bincount(first_form, wrong) + 0.3) / (np.bincount(first_form) + 1))[first_form]
        self._shares = np.where(wrong, 1 - rates, rates) ** _SURPRISE_POWER + _LEAST_SHARE
        self._running = np.cumsum(self._shares * corpus.line_weights[self._lines] * choices.weights[cases])
        self.draws_a_pass = float(self._running[-1:].sum())

    def batch(self, random: np.random.Generator) -> list[NDArray[Any]]:
        """The network's inputs, then which candidates are right, and what each word counts for."""
        choices, corpus, reach = self._choices, self._choices.corpus, self._settings.chooser_reach
        drawn = np.searchsorted(self._running, random.random(_WORDS_A_BATCH) * self.draws_a_pass, "right")
        lines, around = self._lines[drawn], self._positions[drawn, None] + np.arange(-reach, reach + 2)
        window = around[:, :-1]
        inside = (window >= corpus.line_starts[lines, None]) & (
            window < corpus.line_starts[lines + 1, None] - 1
        )
        cases = choices.case_of_token.take(window, mode="clip")
        candidates = choices.candidates[choices.row_of_case[cases[:, reach]]]
        return [
            choices.tokens.take(cases, 0),
            corpus.gaps.take(around, mode="clip"),
            inside,
            candidates["ids"],
            candidates["measures"],
            corpus.line_groups[lines] * (random.random(len(lines)) > self._settings.style_dropout),
            choices.right[cases[:, reach]],
            (1 / self._shares[drawn]).astype(np.float32),
        ]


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
    lessons = _Lessons(choices, settings)
    torch.manual_seed(seed)
    device = best_device()
    sketch = np.zeros(0, np.uint8) if pairs is None else pairs
    network = ContextNetwork(features, settings, int(choices.corpus.line_groups.max()) + 1, sketch).to(device)

    def loss_at(step: int) -> Tensor:
        arrays = lessons.batch(np.random.default_rng([seed, step]))
        *inputs, right, worth = (torch.from_numpy(np.ascontiguousarray(array)).to(device) for array in arrays)
        glance, reading = (
            scores.logsumexp(1) - scores.masked_fill(~right, -1e4).logsumexp(1)
            for scores in network.both_scores(*inputs)
        )
        return ((_GLANCE_WEIGHT * glance + reading) * worth).sum() * _LOSS_SCALE

    if lessons.draws_a_pass:
        a_pass = lessons.draws_a_pass / _WORDS_A_BATCH
        # A small corpus is read more often, or the network would hardly have begun to learn.
        fewest = max(_FEWEST_STEPS, min(_MOST_PASSES_IF_SMALL * a_pass, _STEPS_IF_SMALL))
        steps = int(max(settings.chooser_passes * a_pass, fewest))
        updaters = optimizers(network, 3e-3, 0.2, max(settings.chooser_damping, 1e-9))
        fit(network, updaters, loss_at, steps, checkpoint, seed=seed, progress=progress)
    inputs = {
        "tokens": (torch.ones(3, TOKEN_WIDTH, dtype=torch.int32), 1),
        "gaps": (torch.zeros(4, dtype=torch.int32), 1),
        "doubtful": (torch.arange(2), 1),
        "candidates": (torch.zeros(2, features.most, CANDIDATE_WIDTH, dtype=torch.int32), 1),
        "measures": (torch.ones(2, features.most, features.measures, dtype=torch.uint8), 1),
    }
    return skip_when_none_is_unsure(export(network, inputs, ["probabilities"]))
