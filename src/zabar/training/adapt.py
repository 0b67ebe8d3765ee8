"""Adapts a model to one writer's spelling and vocabulary."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zabar.engine.adapted import ADDED_MARKS, HABITS, JUDGE, MEASURES, Adapted, measured_options
from zabar.engine.calibration import fit_curves
from zabar.engine.folder import new_folder, open_folder, seal_folder
from zabar.engine.habits import Habits, ending_contexts, letter_contexts, spelling_of, windows, word_contexts
from zabar.engine.hand import Hand
from zabar.engine.in_hand import InHand
from zabar.engine.lattice import Backend, Lattice
from zabar.errors import ModelError
from zabar.loading import load, model_folder
from zabar.text.passage import Passage
from zabar.training.card import write_card
from zabar.training.counts import Counts, Form
from zabar.training.hand import STARTING_HAND, train_hand
from zabar.training.judge import train_judge
from zabar.training.sample import Sentence, read_sample

_FOLDS = 8
_SENTENCES_A_BLOCK = 300
_LEAST_SHARE, _SMALL_SAMPLE = 0.1, 50_000
_UNSTEADY = 0.25
"""From this share of wrong words, the base model's bonus for marks applies in full."""


@dataclass(frozen=True)
class Adaptation:
    """Wrong words in a held-back part of the sample, before and after learning from the rest."""

    folder: Path
    sample_words: int
    held_back_words: int
    errors_before: int
    errors_after: int


@dataclass
class _Block:
    fold: int
    passage: Passage
    written: list[str]
    lattice: Lattice


def _blocks(base: Backend, sentences: Sequence[Sentence]) -> Iterator[_Block]:
    for fold in range(_FOLDS):
        start, end = (len(sentences) * edge // _FOLDS for edge in (fold, fold + 1))
        for first in range(start, end, _SENTENCES_A_BLOCK):
            chosen = sentences[first : min(first + _SENTENCES_A_BLOCK, end)]
            passage = Passage([part for sentence in chosen for part in (*sentence.typed.parts, "\n")] + [""])
            written = [word for sentence in chosen for word in (*sentence.written, "")]
            yield _Block(fold, passage, written, base.read(passage))


def _likeliest(lattice: Lattice) -> list[tuple[str, float]]:
    pairs = (
        zip(proposal.forms, row, strict=True)
        for proposal, row in zip(lattice.proposals, lattice.rows(), strict=True)
    )
    return [max(options, key=lambda option: option[1]) for options in pairs]


def _observations(base: Backend, block: _Block) -> Iterator[Form]:
    orthography, tokens = base.orthography, block.passage.tokens
    spellings = [
        spelling_of(orthography, typed, word) if word else None
        for typed, word in zip(tokens, block.written, strict=True)
    ]
    keys = [s.key if s and p.sources else "" for s, p in zip(spellings, block.lattice.proposals, strict=True)]
    words = zip(spellings, _likeliest(block.lattice), windows(keys), strict=True)
    for at, (spelling, (guess, _), window) in enumerate(words):
        if spelling:
            yield from ((context, spelling.form) for context in (spelling.key, *word_contexts(window)))
            yield from ((context, spelling.ending) for context in ending_contexts(orthography, window))
            if orthography.task == "restore":
                letters = letter_contexts(spelling.key, spelling_of(orthography, tokens[at], guess).form)
                for (_, views), (_, marks) in zip(
                    letters, orthography.letters(block.written[at]), strict=True
                ):
                    yield from ((view, marks) for view in views)


def _count(base: Backend, blocks: Sequence[_Block]) -> Counts:
    seen = [Counter(_observations(base, block)) for block in blocks]
    counts = Counts([*set().union(*seen)], 1, _FOLDS)
    for block, observed in zip(blocks, seen, strict=True):
        numbers = np.array([counts.number[form] for form in observed], int)
        counts.add(0, numbers, np.array([*observed.values()], float), [block.fold])
    return counts


def _adapted(base: Backend, counts: Counts, blocks: Sequence[_Block]) -> Adapted:
    """The judge learns from each fold as it looks to habits counted without it."""
    measures, sizes, right = [np.zeros(0, np.float32)], [], []
    for fold, in_fold in groupby(blocks, lambda block: block.fold):
        habits = Habits(base.orthography, counts.without(fold))
        for block in in_fold:
            found = measured_options(habits, block.passage.tokens, block.lattice)
            kept: list[float] = []
            for (options, own), word in zip(found, block.written, strict=True):
                if own and word in (texts := [option.text for option in options]):
                    kept += own
                    sizes.append(len(texts))
                    right.append(texts.index(word))
            measures.append(np.array(kept, np.float32))
    judge = train_judge(
        np.concatenate(measures).reshape(-1, MEASURES), np.array(sizes, np.intp), np.array(right, np.intp), 0
    )
    return Adapted(base, Habits(base.orthography, counts.without(None)), judge)


class _Guess(NamedTuple):
    group: str
    chance: float
    right: bool


def _guesses(blocks: Sequence[_Block], backend: Backend | None = None) -> list[_Guess]:
    """For each word, by the base model unless another back end is given."""
    guesses = []
    for block in blocks:
        lattice = backend.read(block.passage) if backend else block.lattice
        words = zip(block.written, _likeliest(lattice), lattice.proposals, strict=True)
        guesses += [
            _Guess(p.group, chance, guess == word) for word, (guess, chance), p in words if word and p.sources
        ]
    return guesses


def _errors(guesses: Sequence[_Guess]) -> int:
    return sum(not guess.right for guess in guesses)


def _try_hand(
    trial: Adapted,
    start: Hand | None,
    sentences: Sequence[Sentence],
    held_back: Sequence[_Block],
    unaided: list[_Guess],
    folder: Path,
) -> list[_Guess]:
    """Saves the writer's hand and returns the guesses with it, unless it is no help."""
    lines, bonus = [sentence.original for sentence in sentences], float(trial.judge.direct[ADDED_MARKS])
    hand = train_hand(trial.orthography, lines[: len(lines) * (_FOLDS - 1) // _FOLDS], start)
    errors, alone = _errors(unaided), _errors(_guesses(held_back, InHand(trial, hand, 1, 0)))
    # A share fitted to the held-back words would all go to a base model that was trained on them.
    share = errors**2 / max(errors**2 + alone**2, 1)
    if share < _LEAST_SHARE:
        return unaided
    aided = _guesses(held_back, InHand(trial, hand, share, bonus))
    # A small sample's hand is often no help, and must prove itself.
    if sum(len(sentence.written) for sentence in sentences) < _SMALL_SAMPLE and _errors(aided) >= errors:
        return unaided
    InHand(trial, train_hand(trial.orthography, lines, start), share, bonus).save(folder)
    return aided


def adapt_model(
    model: str | Path, samples: str | Path | Iterable[str | Path], output: str | Path
) -> Adaptation:
    source, output = model_folder(model), Path(output)
    manifest, orthography = open_folder(source)
    if HABITS in manifest.files:
        raise ModelError(
            f"{source} is already adapted: adapt the model that it came from, to all the samples"
        )
    if orthography.task == "transliterate" and manifest.backend != "engine":
        raise ModelError(f"{source} has no lexicon of Roman spellings to adapt with: use zabar's own model")
    paths = [Path(sample) for sample in ([samples] if isinstance(samples, str | Path) else samples)]
    columns = manifest.settings.get("thresholds", {}).get("pair_columns", 0)
    with new_folder(output) as folder:
        base = load(source).backend
        sentences = read_sample(paths, orthography, source, columns)
        blocks = list(_blocks(base, sentences))
        learning, held_back = (
            [block for block in blocks if (block.fold == _FOLDS - 1) == last] for last in (False, True)
        )
        trial = _adapted(base, _count(base, learning), learning)
        judged = _guesses(held_back, trial)
        words = len(judged)
        # A writer who is often guessed wrong skips marks at random, and still wants them written.
        if bonus := manifest.recipe.get("settings", {}).get("mark_bonus", 0.0):
            unsteadiness = min(1, _errors(judged) / max(words, 1) / _UNSTEADY)
            trial.judge.direct[ADDED_MARKS] = bonus * unsteadiness**2
            judged = _guesses(held_back, trial)
        if orthography.task == "restore":
            start = Hand.open(source / STARTING_HAND) if STARTING_HAND in manifest.files else None
            judged = _try_hand(trial, start, sentences, held_back, judged, folder)
        before, after = _errors(_guesses(held_back)), _errors(judged)

        # The judge carries over: only the counts gain the held-back part.
        for name in manifest.files.keys() - {STARTING_HAND}:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, folder / name)
        _count(base, blocks).without(None).build().trie.save(str(folder / HABITS))
        np.savez(folder / JUDGE, **trial.judge._asdict())
        own = [
            {"files": path.name, "source": "a writer's sample", "licence": "the writer's"} for path in paths
        ]
        manifest = replace(
            manifest,
            calibration=fit_curves(judged),
            sources=[*manifest.sources, *own],
            scores={"the sample, held back": {"word_accuracy": round(1 - after / max(words, 1), 4)}},
        )
        seal_folder(folder, manifest, orthography)
        write_card(folder, manifest)
    return Adaptation(
        output, sum(bool(word) for block in blocks for word in block.written), words, before, after
    )
