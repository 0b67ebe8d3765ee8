"""Reweighs and limits a lattice of restored forms, by what was typed and what the user asked for."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from zabar.engine.lattice import Floats, Lattice, Proposal, Source
from zabar.text.lines import LINE_BREAKS
from zabar.text.orthography import Orthography

# Marks fall in two classes, one bit each: those that are often omitted, and the rest.
_CLASSES = (1, 2)
_COUNT_SHIFT = 2
# A careless typist marks a word half of the time; a careful one forgets once in a hundred.
_CARELESS, _CAREFUL = 0.5, 0.01


@lru_cache(1024)
def _classes(marks: str, present: str, often_omitted: frozenset[str]) -> int:
    return sum({1 if mark in often_omitted else 2 for mark in marks if mark not in present})


def _additions(orthography: Orthography, typed: str, proposal: Proposal) -> tuple[int, ...]:
    """The classes of marks in the typed word; then those that each form adds, and on how many letters."""
    if proposal.additions is None:
        before = [letter.marks for letter in orthography.letters(typed)] if proposal.sources else []
        codes = [_classes("".join(before), "", orthography.often_omitted)]
        for form in proposal.forms:
            code = 0
            if form != typed:
                for old, (_, new) in zip(before, orthography.letters(form), strict=False):
                    if old != new:
                        code = (code | _classes(new, old, orthography.often_omitted)) + (1 << _COUNT_SHIFT)
            codes.append(code)
        proposal.additions = tuple(codes)
    return proposal.additions


def _reweigh(lattice: Lattice, weights: Floats) -> None:
    # A running sum gives the same bits however wide the padding is.
    lattice.probabilities = (weights / weights.cumsum(axis=1)[:, -1:]).astype(np.float32)


def weigh_typed_marks(
    orthography: Orthography, tokens: list[str], lattice: Lattice, none_bias: float
) -> None:
    """Apply the bias against marks, and hold back on lines whose typist evidently writes the marks.

    Each line is either carefully or carelessly marked. Marked words speak for the first and words that
    lack a needed mark for the second; the likelier the first, the less an addition is believed.
    """
    codes = [
        p.additions or _additions(orthography, t, p) for t, p in zip(tokens, lattice.proposals, strict=True)
    ]
    width = lattice.probabilities.shape[1]
    padding = (-1,) * width
    added = np.array([(codes[index] + padding)[1 : width + 1] for index in lattice.doubtful.tolist()])
    if none_bias:
        counts = added >> _COUNT_SHIFT
        exponents = np.where(added < 0, -np.inf, -none_bias * counts)
        _reweigh(
            lattice, (lattice.probabilities + 1e-30) * np.exp(exponents - exponents.max(1, keepdims=True))
        )
    typed, first = np.array([code[0] for code in codes]), np.array([code[1] for code in codes])
    lines = np.cumsum([token in LINE_BREAKS for token in tokens])
    weights, careful_in_all = np.ones(added.shape), np.ones(len(added))
    for bit in _CLASSES if orthography.often_omitted else _CLASSES[1:]:
        adds = (added & bit) > 0
        missing = ((first & bit) > 0).astype(float)
        missing[lattice.doubtful] = (lattice.probabilities * adds).cumsum(axis=1)[:, -1].clip(max=1)
        evidence = np.log1p(-missing * (1 - orthography.disagreement)) - np.log1p(-missing * _CARELESS)
        marked = np.bincount(lines, (typed & bit) > 0)
        log_odds = np.bincount(lines, evidence) - marked * np.log(_CARELESS)
        careful = np.where(marked > 0, 1 / (1 + np.exp(-log_odds.clip(-30, 30))), 0)[lines[lattice.doubtful]]
        weights *= np.where(adds, (1 - careful * (1 - _CAREFUL))[:, None], 1)
        careful_in_all *= careful
    as_typed = (added == 0) * careful_in_all[:, None] * orthography.disagreement
    # Lines with no typed mark must keep their exact numbers, as they do when read alone.
    untouched = (weights == 1).all(axis=1) & (careful_in_all == 0)
    before = lattice.probabilities
    _reweigh(lattice, before * weights + as_typed)
    lattice.probabilities[untouched] = before[untouched]


@lru_cache(1 << 15)
def _limited(orthography: Orthography, typed: str, form: str, only: frozenset[str]) -> str:
    if form == typed:
        return form
    allowed = ["".join(m for m in letter.marks if m in only) for letter in orthography.letters(form)]
    return orthography.add_marks(typed, allowed)


def limit_marks(
    orthography: Orthography, tokens: list[str], lattice: Lattice, only: frozenset[str]
) -> Lattice:
    """The lattice with no added marks but `only`. Forms that become equal pool their probability."""
    proposals, rows = [], []
    for typed, proposal, row in zip(tokens, lattice.proposals, lattice.rows(), strict=True):
        pooled: defaultdict[str, float] = defaultdict(float)
        sources: dict[str, Source] = {}
        for form, source, probability in zip(proposal.forms, proposal.sources, row, strict=False):
            limited = _limited(orthography, typed, form, only)
            pooled[limited] += probability
            sources.setdefault(limited, source)
        proposals.append(
            Proposal(tuple(pooled), tuple(sources.values()), proposal.group) if pooled else proposal
        )
        rows.append(list(pooled.values()))
    return Lattice.from_rows(proposals, rows)
