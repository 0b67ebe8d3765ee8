"""Trains a model that restores marks."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from zabar.engine.backend import CHOOSER, DICTIONARY, LEXICON, SPELLER
from zabar.engine.features import Described, Features
from zabar.engine.lexicon import Lexicon
from zabar.engine.patterns import key_and_pattern, written
from zabar.engine.restoring import OWN_MEASURES, MarkProposer
from zabar.training.attestation import Attestation
from zabar.training.choices import out_of_fold_choices
from zabar.training.chooser import Choices, train_chooser
from zabar.training.loop import Progress
from zabar.training.marked_text import MarkedText, read_marked_text, without_marks
from zabar.training.recipe import Recipe
from zabar.training.settings import EngineSettings
from zabar.training.speller import SpellerTrainer
from zabar.training.speller_examples import speller_examples
from zabar.training.spelling_dictionary import read_dictionary
from zabar.training.starting_hand import train_starting_hand


def restoring_choices(
    text: MarkedText,
    attestation: Attestation,
    proposer: MarkProposer,
    settings: EngineSettings,
    progress: Progress,
) -> Choices:
    orthography, corpus, forms = proposer.orthography, text.corpus, text.forms
    typed = [
        orthography.skeleton(token) if form else token
        for token, form in zip(corpus.types, forms, strict=True)
    ]
    bare, partial = typed, text.partial.tolist()
    if omitted := orthography.often_omitted:
        # The well-marked lines are read again as most people type them, with all but the omitted marks.
        typed = typed + [
            written(orthography, token, without_marks(form[1], omitted)) if form else token
            for token, form in zip(typed, forms, strict=True)
        ]
        well_marked = corpus.per_line(text.partial[corpus.tokens]) == 0
        corpus = corpus.doubled(settings.hasty_share * well_marked)
        bare, forms, partial = bare * 2, forms * 2, partial * 2

    def is_right(number: int, proposal: Described) -> Sequence[bool]:
        if not (form := forms[number]) or (
            proposal.group == "unknown" and not attestation.holds_out(form[0])
        ):
            return ()  # the character network has seen this word, and would seem better than it is
        if partial[number]:
            proposed = (key_and_pattern(orthography, option)[1] for option in proposal.forms)
            loose = without_marks(form[1], orthography.often_omitted)
            return [
                without_marks(p, orthography.often_omitted) == loose and set(form[1]) <= set(p)
                for p in proposed
            ]
        gold = written(orthography, bare[number], form[1])
        return [option == gold for option in proposal.forms]

    def without(fold: int) -> MarkProposer:
        proposer.lexicon = attestation.lexicon(fold)
        return proposer

    return out_of_fold_choices(corpus, typed, without, is_right, progress)


def train_restoring(
    recipe: Recipe, settings: EngineSettings, folder: Path, checkpoints: Path, progress: Progress
) -> dict[str, Any]:
    """Write the model's files, and return the settings for its manifest."""
    orthography = recipe.orthography
    text = read_marked_text(recipe, settings)
    dictionary = read_dictionary(recipe)
    attestation = Attestation(recipe, settings, text, dictionary)
    lexicon, listed = attestation.lexicon(), None
    lexicon.trie.save(str(folder / LEXICON))
    if dictionary.classes:
        listed = Lexicon.build(
            ((key, (pattern, kind)) for (key, pattern), kind in dictionary.classes.items()), 1
        )
        listed.trie.save(str(folder / DICTIONARY))

    def hasty(label: str) -> str:
        return (
            "".join(m for m in label if m not in orthography.often_omitted)
            if orthography.often_omitted
            else ""
        )

    examples = list(speller_examples(attestation, dictionary))
    trainer = SpellerTrainer(examples, settings, recipe.seed, progress, hasty)
    speller = trainer.train(
        [e for e in examples if not attestation.holds_out(e.key) or (listed and listed.entries(e.key))],
        checkpoints / "letters.pt",
    )
    (folder / SPELLER).write_bytes(trainer.finish(examples, checkpoints / "all letters.pt").onnx)
    del examples, dictionary

    shape = {
        "rows": settings.chooser_rows,
        "most": settings.candidates,
        "measures": OWN_MEASURES + attestation.thresholds.columns,
    }
    features = Features(**shape)
    proposer = MarkProposer(orthography, features, attestation.thresholds, lexicon, listed, speller.open())
    choices = restoring_choices(text, attestation, proposer, settings, progress)
    chooser = train_chooser(choices, features, settings, checkpoints / "context.pt", recipe.seed, progress)
    (folder / CHOOSER).write_bytes(chooser)
    train_starting_hand(recipe, folder, progress)
    return {
        "features": shape,
        "thresholds": asdict(attestation.thresholds),
        "letters": speller.letters,
        "labels": speller.labels,
    }
