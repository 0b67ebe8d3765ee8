"""Trains a model that turns Roman words into a native script."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from zabar.engine.backend import CHOOSER, SPELLER
from zabar.engine.beam import Search
from zabar.engine.features import Described, Features
from zabar.engine.transliterating import LETTER_COSTS, OWN_MEASURES, PAIRS, PREFIXES, WORDS, ScriptProposer
from zabar.training.choices import out_of_fold_choices
from zabar.training.chooser import Choices, train_chooser
from zabar.training.loop import Progress
from zabar.training.native_words import letter_costs, pair_levels, prefix_levels
from zabar.training.pair_data import PairData
from zabar.training.recipe import Recipe
from zabar.training.romanizer import likely_typings
from zabar.training.settings import EngineSettings
from zabar.training.speller import SpellerTrainer, TrainedSpeller


def build_proposer(data: PairData, speller: TrainedSpeller, settings: EngineSettings) -> ScriptProposer:
    letters = "".join(sorted(set("".join(speller.labels)) - {" "}))
    guiding = data.guiding_words()
    costs = letter_costs(sorted({*guiding, *data.spelled_words()}), letters, speller.labels)
    weights = settings.letter_weight, settings.word_weight
    search = Search(speller.labels, letters, costs, prefix_levels(guiding), settings.beam, *weights)
    limits = data.thresholds
    measures = OWN_MEASURES + limits.pair_columns + limits.word_columns
    features = Features(settings.chooser_rows, settings.candidates, measures)
    return ScriptProposer(data.orthography, features, limits, *data.lexicons(), speller.open(), search)


def script_choices(data: PairData, proposer: ScriptProposer, progress: Progress) -> Choices:
    types = data.corpus.types

    def is_right(number: int, proposal: Described) -> Sequence[bool]:
        return [form == types[number][1] for form in proposal.forms]

    def without(fold: int) -> ScriptProposer:
        pairs, words = data.lexicons(fold)
        return replace(proposer, pairs=pairs, words=words)

    return out_of_fold_choices(data.corpus, [token[0] for token in types], without, is_right, progress)


def train_transliterating(
    recipe: Recipe, settings: EngineSettings, folder: Path, checkpoints: Path, progress: Progress
) -> dict[str, Any]:
    """Write the model's files, and return the settings for its manifest."""
    data = PairData(recipe, settings)
    typings = {}
    if words := data.listed_words:
        examples = data.romanizer_examples()
        romanizer = SpellerTrainer(examples, settings, recipe.seed, progress)
        typings = likely_typings(romanizer.train(examples, checkpoints / "typing.pt").open(), words)
    data.count(typings)
    examples = data.speller_examples(everything=False)
    trainer = SpellerTrainer(examples, settings, recipe.seed, progress)
    speller = trainer.train(examples, checkpoints / "letters.pt")
    proposer = build_proposer(data, speller, settings)
    features, search = proposer.features, proposer.search
    choices = script_choices(data, proposer, progress)
    sketch = pair_levels(data.bigrams)
    chooser = train_chooser(
        choices, features, settings, checkpoints / "context.pt", recipe.seed, progress, sketch
    )

    speller = trainer.finish(data.speller_examples(everything=True), checkpoints / "all letters.pt")
    (folder / SPELLER).write_bytes(speller.onnx)
    (folder / CHOOSER).write_bytes(chooser)
    for name, lexicon in zip((PAIRS, WORDS), data.lexicons(), strict=True):
        lexicon.build().trie.save(str(folder / name))
    np.save(folder / LETTER_COSTS, search.letter_costs)
    np.save(folder / PREFIXES, search.prefixes)
    return {
        "features": {name: getattr(features, name) for name in ("rows", "most", "measures")},
        "thresholds": asdict(proposer.thresholds),
        "search": {
            name: getattr(search, name) for name in ("letters", "width", "letter_weight", "word_weight")
        },
        "letters": speller.letters,
        "labels": speller.labels,
        "joins": data.joins,
        "splits": data.splits,
    }
