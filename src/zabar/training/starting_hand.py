"""A hand learnt from many writers, which `zabar adapt` starts from where a model has one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from zabar.text.passage import Passage, split_passage
from zabar.training.hand import STARTING_HAND, Schedule, train_hand
from zabar.training.loop import Progress
from zabar.training.recipe import Recipe

_SCHEDULE = Schedule(passes=6, most_steps=20_000, rate=0.008, table_rate=0.2, dropout=0.3, manner_dropout=0.2)
_FEWEST_MARKS_A_WORD = 0.12


def _well_marked(recipe: Recipe) -> Iterator[Passage]:
    """The other lines would teach it to leave out the marks that are often omitted."""
    orthography = recipe.orthography
    omitted = orthography.often_omitted
    for path in (path for data, path in recipe.files("text") if data.teaches_hand):
        for line in dict.fromkeys(recipe.training_lines(path)):
            passage = split_passage(line, orthography.word_pattern)
            if not omitted or sum(map(line.count, omitted)) > _FEWEST_MARKS_A_WORD * len(passage.tokens):
                yield passage


def train_starting_hand(recipe: Recipe, folder: Path, progress: Progress) -> None:
    if lines := [line for line in _well_marked(recipe) if line.tokens]:
        hand = train_hand(recipe.orthography, lines, None, _SCHEDULE, lambda steps: progress(steps, "hand"))
        np.savez_compressed(folder / STARTING_HAND, **hand._asdict())
