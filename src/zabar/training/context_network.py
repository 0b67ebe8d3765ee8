"""The context network: a glance at every doubtful word, and a close reading where that leaves doubt."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from zabar.engine.features import (
    CLASS_COLUMN,
    ENDING_COLUMN,
    GAP_ROWS,
    NAME_COLUMN,
    NAMELESS,
    OWN_ENDING_COLUMN,
    OWN_FORM_COLUMN,
    TOKEN_HEADER,
    TOKEN_WIDTH,
    Features,
)
from zabar.engine.restoring import MARKED_LETTERS
from zabar.training.settings import EngineSettings
from zabar.training.tables import Table

_GLANCE_REACH, _GLANCE_WIDTH, _GLANCE_JUDGE = 2, 48, 24
_GLANCE_SHARE = 0.2
_MEASURE_SCALE = 1 / 12
_MIXERS = (1_000_003, 7_368_787)
# Pairs that get a weight of their own: a neighbour's offset and number, and one of the candidate's numbers.
_CROSSES = [
    (offset, *pair)
    for offset in (-1, 1)
    for pair in (
        (NAME_COLUMN, OWN_FORM_COLUMN),
        (ENDING_COLUMN, OWN_FORM_COLUMN),
        (CLASS_COLUMN, OWN_FORM_COLUMN),
        (NAME_COLUMN, OWN_ENDING_COLUMN),
    )
]
_CROSS_DROPOUT, _READING_DROPOUT = 0.25, 0.1


def pair_slots(left: Any, right: Any, size: int) -> list[Any]:
    """Where a pair of form hashes is counted. Its count is the least of these, as in a count-min sketch."""
    return [(left * mixer + right) % size for mixer in _MIXERS]


class Evidence(NamedTuple):
    """For each doubtful word, its candidates' embeddings and measures, and their starting scores."""

    embedded: Tensor
    measured: Tensor
    start: Tensor


def _gated(both: Tensor) -> Tensor:
    values, gates = both.chunk(2, -1)
    return values * functional.silu(gates)


class Glance(nn.Module):
    """One narrow layer over the nearest neighbours, which is enough for most words."""

    def __init__(self, embedding: int, measures: int, styles: int) -> None:
        super().__init__()
        self.window = nn.Linear((2 * _GLANCE_REACH + 1) * embedding, _GLANCE_WIDTH)
        self.style = nn.Parameter(torch.zeros(styles, _GLANCE_WIDTH))
        self.fit, self.trust = nn.Linear(_GLANCE_WIDTH, embedding), nn.Linear(_GLANCE_WIDTH, _GLANCE_JUDGE)
        self.measures, self.judge = nn.Linear(measures, _GLANCE_JUDGE), nn.Linear(_GLANCE_JUDGE, 1)

    def forward(self, window: Tensor, evidence: Evidence, style: Tensor) -> Tensor:
        context = (self.window(window.flatten(1)) + self.style[style]).relu()
        judged = self.judge((self.measures(evidence.measured) + self.trust(context)[:, None]).relu())
        fitting = (evidence.embedded * self.fit(context)[:, None]).sum(2)
        scores: Tensor = (4 * judged[:, :, 0] + fitting).float() + evidence.start
        return scores


class Reading(nn.Module):
    """Reads towards the word from either side, which is what agreement over several words needs."""

    def __init__(self, embedding: int, measures: int, styles: int, width: int) -> None:
        super().__init__()
        side, judge = (width + 1) // 2, (3 * width + 3) // 4
        self.before, self.after = nn.GRU(embedding, side), nn.GRU(embedding, side)
        self.first, self.second = nn.Linear(2 * side + embedding, 2 * width), nn.Linear(width, 2 * width)
        self.style = nn.Parameter(torch.zeros(styles, width))
        self.fit, self.trust = nn.Linear(width, embedding), nn.Linear(width, judge)
        self.measures, self.weigh = nn.Linear(measures, judge), nn.Linear(judge + embedding, judge)
        self.judge, self.noise = nn.Linear(judge, 1), nn.Dropout(_READING_DROPOUT)

    def forward(self, before: Tensor, after: Tensor, evidence: Evidence, style: Tensor) -> Tensor:
        """Each side runs over tokens, from the farthest to the word itself, and then over words."""
        with torch.autocast(before.device.type, enabled=False):
            sides = self.before(before)[1][0], self.after(after)[1][0], before[-1]
        context = _gated(self.first(self.noise(torch.cat(sides, 1)))) + self.style[style]
        context = context + _gated(self.second(context))
        fitting = evidence.embedded * self.fit(context)[:, None]
        judged = (self.measures(evidence.measured) + self.trust(context)[:, None]).relu()
        judged = judged + self.weigh(torch.cat([judged, fitting], 2)).relu()
        scores: Tensor = (4 * self.judge(judged)[:, :, 0] + fitting.sum(2)).float() + evidence.start
        return scores


class ContextNetwork(nn.Module):
    """A candidate is scored by its fit to the tokens around it, and by its measures."""

    pairs: Tensor

    def __init__(
        self, features: Features, settings: EngineSettings, styles: int, pairs: NDArray[np.uint8]
    ) -> None:
        super().__init__()
        self.settings, size = settings, settings.chooser_embedding
        self.register_buffer("pairs", torch.from_numpy(pairs), persistent=False)
        self.token, self.candidate = Table(features.rows, size), Table(features.rows, size)
        self.crosses = Table(settings.chooser_crosses, 1)
        self.gap_before, self.gap_after = nn.Embedding(GAP_ROWS, size), nn.Embedding(GAP_ROWS, size)
        for embedding in (self.gap_before, self.gap_after):
            nn.init.normal_(embedding.weight, std=0.05)
        measures = 2 * (features.measures + 4 * bool(len(pairs)))
        self.glance = Glance(size, measures, styles)
        self.reading = Reading(size, measures, styles, settings.chooser_width)

    def _looked_up(self, table: Table, rows: Tensor, dropout: float) -> Tensor:
        if not self.training:
            return table(rows)  # type: ignore[no-any-return]
        kept: Tensor = table(rows * (torch.rand(rows.shape, device=rows.device) > dropout))
        return kept / max(1 - dropout, 0.1)

    def _remembered(self, looked_up: Tensor, shares: Tensor) -> Tensor:
        """The same values, whose tables get only a share of each word's gradient."""
        return torch.lerp(looked_up.detach(), looked_up, shares) if self.training else looked_up

    def _crossed(self, beside: Tensor, candidates: Tensor) -> Tensor:
        """Weights for a candidate beside a neighbour: the dense layers are too small to hold them."""
        offsets, theirs, own = torch.tensor(_CROSSES, device=beside.device).T
        neighbours = beside.flatten(1)[:, (offsets > 0) * TOKEN_WIDTH + theirs].long()
        mixers = _MIXERS[0] + 7919 * torch.arange(len(_CROSSES), device=beside.device)
        rows = torch.fmod(
            ((neighbours + 1) * mixers)[:, None] + candidates[:, :, own], len(self.crosses.weight)
        )
        weights: Tensor = self.crosses(rows)[:, :, 0]
        if self.training:
            return weights * (torch.rand(len(rows), 1, device=rows.device) > _CROSS_DROPOUT)
        return weights

    def _pair_counts(self, forms: Tensor, beside: Tensor) -> Tensor:
        """How often each form follows the two likeliest forms before it, and precedes those after it."""
        forms, neighbours = forms.long()[:, :, None], beside[:, :, None, 1:TOKEN_HEADER].long()
        sides = []
        for side, pair in enumerate([(neighbours[:, 0], forms), (forms, neighbours[:, 1])]):
            first, second = (self.pairs[slots].float() for slots in pair_slots(*pair, len(self.pairs)))
            sides.append(torch.minimum(first, second) * (beside[:, side, :1, None] > 0))
        return torch.cat(sides, 2)

    def _evidence(self, beside: Tensor, candidates: Tensor, measures: Tensor, shares: Tensor) -> Evidence:
        measured = measures.float()
        padding = (measured[:, :, 0] == 0).float()
        if len(self.pairs):
            counts = self._pair_counts(candidates[:, :, 0], beside)
            measured = torch.cat([measured, counts * (1 - padding[:, :, None])], 2)
        embedded = self._looked_up(self.candidate, candidates[:, :, 1:], self.settings.chooser_dropout)
        start = self._remembered(self._crossed(beside, candidates), shares) - 1e4 * padding
        if self.settings.mark_bonus and not self.training:
            start = start + self.settings.mark_bonus / 3 * measured[:, :, MARKED_LETTERS]
        return Evidence(
            self._remembered(embedded, shares[:, None]),
            torch.cat([measured, measured - measured.amax(1, keepdim=True)], 2) * _MEASURE_SCALE,
            start,
        )

    def _embedded(self, tokens: Tensor, before: Tensor, after: Tensor) -> Tensor:
        own = self._looked_up(self.token, tokens[..., TOKEN_HEADER:], self.settings.chooser_dropout)
        embedded: Tensor = own + self.gap_before(before) + self.gap_after(after)
        return embedded

    def both_scores(
        self,
        tokens: Tensor,
        gaps: Tensor,
        inside: Tensor,
        candidates: Tensor,
        measures: Tensor,
        style: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """For training, where each word comes with its own window, and which of it is `inside` the line."""
        reach = self.settings.chooser_reach
        shares = torch.where(tokens[:, reach, NAME_COLUMN] == NAMELESS, self.settings.rare_memory, 1.0)
        tokens = tokens * inside[:, :, None]
        window = self._embedded(tokens, gaps[:, :-1], gaps[:, 1:]) * inside[:, :, None]
        window = self._remembered(window, shares[:, None, None])
        evidence = self._evidence(tokens[:, reach - 1 : reach + 2 : 2], candidates, measures, shares[:, None])
        near = window[:, reach - _GLANCE_REACH : reach + _GLANCE_REACH + 1]
        sides = window[:, : reach + 1].transpose(0, 1), window[:, reach:].flip(1).transpose(0, 1)
        return self.glance(near, evidence, style), self.reading(*sides, evidence, style)

    def forward(
        self, tokens: Tensor, gaps: Tensor, doubtful: Tensor, candidates: Tensor, measures: Tensor
    ) -> Tensor:
        reach, style = self.settings.chooser_reach, torch.zeros(1, dtype=torch.long)
        # Whatever is outside the word's own line reads as zeros, which are put in the first place.
        embedded = functional.pad(self._embedded(tokens, gaps[:-1], gaps[1:]), (0, 0, 1, 0))
        breaks = (tokens[:, 0] == 0).long()
        line = functional.pad(2 * breaks.cumsum(0) - breaks + 1, (reach, reach))
        around = doubtful[:, None] + torch.arange(2 * reach + 1)
        inside = functional.embedding(around, line[:, None])[:, :, 0] == line[doubtful + reach][:, None]
        places = (around + (1 - reach)) * inside
        beside = functional.pad(tokens, (0, 0, 1, 0))[places[:, reach - 1 : reach + 2 : 2]]
        evidence = self._evidence(beside, candidates, measures, torch.ones(1, 1))
        near = embedded[places[:, reach - _GLANCE_REACH : reach + _GLANCE_REACH + 1]]
        scores = self.glance(near, evidence, style)

        unsure = (scores.softmax(1).amax(1) < self.settings.chooser_sure).nonzero()[:, 0]
        places = places[unsure].T
        sides = embedded[places[: reach + 1]], embedded[places[torch.arange(2 * reach, reach - 1, -1)]]
        read = self.reading(*sides, Evidence(*(part[unsure] for part in evidence)), style)
        blended = _GLANCE_SHARE * scores[unsure] + (1 - _GLANCE_SHARE) * read
        chances: Tensor = scores.scatter(0, unsure[:, None].expand_as(blended), blended).softmax(1)
        return chances
