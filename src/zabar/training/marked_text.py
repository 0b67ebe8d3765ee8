"""Reads marked text for training: its spellings in one style, and which lines can be believed."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from zabar.engine.patterns import key_and_pattern, marks_at, pattern_of, written
from zabar.text.orthography import Orthography
from zabar.text.passage import is_word, split_passage
from zabar.training.counts import Form
from zabar.training.recipe import Recipe
from zabar.training.settings import EngineSettings
from zabar.training.tokens import CorpusBuilder, TokenCorpus

_RECASED_SHARE = 0.03
_UNMARKED_RATIO, _ENOUGH_EXPECTED_MARKS = 0.3, 3


@dataclass
class MarkedText:
    corpus: TokenCorpus
    groups: list[str]
    forms: list[Form | None]
    """For each type of token that is a word, its spelling in the house style."""
    partial: NDArray[np.bool_]
    """For each type, whether it stands in lines that lack the marks that are often omitted."""


@lru_cache(1 << 15)
def without_marks(pattern: str, unwanted: frozenset[str]) -> str:
    marks = marks_at(pattern)
    return pattern_of(
        "".join(m for m in marks.get(at, "") if m not in unwanted) for at in range(max(marks, default=0) + 1)
    )


def house_form(orthography: Orthography, word: str) -> Form | None:
    if not is_word(word, orthography.word_pattern):
        return None
    form = key_and_pattern(orthography, orthography.in_house_style(word) if orthography.has_styles else word)
    return form if form[0] else None


def _tokenized(
    orthography: Orthography, lines: Iterable[str], seed: int
) -> Iterator[tuple[list[str], list[str]]]:
    chance = random.Random(seed).random
    for line in lines:
        # People also type all in lower case, or all in capitals.
        if (draw := chance()) < 2 * _RECASED_SHARE:
            line = line.lower() if draw < 1.5 * _RECASED_SHARE else line.upper()
        passage = split_passage(line, orthography.word_pattern)
        yield passage.tokens, passage.gaps


def _share_of_expected(
    corpus: TokenCorpus, keys: NDArray[np.intp], marks: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each line's marks against what its words have on average; 1 where too few are expected to tell."""
    uses = np.bincount(corpus.tokens, minlength=len(keys))
    usual = (np.bincount(keys, marks * uses) / np.bincount(keys, uses).clip(1))[keys]
    found, expected = (corpus.per_line(values[corpus.tokens]) for values in (marks, usual))
    return np.where(expected >= _ENOUGH_EXPECTED_MARKS, found / expected.clip(1e-9), 1.0)


def _in_one_style(
    orthography: Orthography, forms: list[Form | None], corpus: TokenCorpus, partial: NDArray[np.bool_]
) -> list[Form | None]:
    """Spellings that differ only in style all become the one that most groups prefer."""
    distinct = sorted({form for form in forms if form})
    number = {form: at for at, form in enumerate(distinct)}
    levelled = [orthography.without_style(written(orthography, *form)) for form in distinct]
    word_of = np.unique(levelled, return_inverse=True)[1]
    form_of = np.array([number[form] if form else -1 for form in forms])[corpus.tokens]
    groups = np.where(partial[corpus.tokens] | (form_of < 0), -1, corpus.per_token(corpus.line_groups))
    votes = np.zeros(len(distinct))
    for group in range(groups.max() + 1):
        uses = np.bincount(form_of[groups == group], minlength=len(distinct))
        votes += uses / (np.bincount(word_of, uses)[word_of] + 1)
    preferred = {word_of[at]: distinct[at] for at in np.argsort(-votes, kind="stable")[::-1]}
    return [form and preferred[word_of[number[form]]] for form in forms]


def read_marked_text(recipe: Recipe, settings: EngineSettings) -> MarkedText:
    orthography, files = recipe.orthography, recipe.files("text")
    groups = list(dict.fromkeys(data.group for data, _ in files))
    builder = CorpusBuilder(settings.folds)
    for data, path in files:
        lines = _tokenized(orthography, recipe.training_lines(path), recipe.seed)
        builder.add_file(lines, groups.index(data.group), data.weight)
    corpus = builder.build()
    forms = [house_form(orthography, token) for token in corpus.types]

    numbers: dict[str, int] = {}
    keys = np.array([numbers.setdefault(form[0] if form else "", len(numbers)) for form in forms])
    patterns = [form[1] if form else "" for form in forms]
    marks = np.array([len(marks_at(pattern)) for pattern in patterns], float)
    corpus.line_weights[_share_of_expected(corpus, keys, marks) < _UNMARKED_RATIO] = 0
    partial = np.zeros(len(forms), np.bool_)
    if omitted := orthography.often_omitted:
        short = np.array([sum(mark in omitted for mark in pattern) for pattern in patterns], float)
        in_partial_line = corpus.per_token(_share_of_expected(corpus, keys, short) < settings.well_marked)
        # Each type gets a twin for its uses in such lines.
        tokens = (corpus.tokens + in_partial_line * len(forms)).astype(np.int32)
        corpus = replace(corpus, types=corpus.types * 2, tokens=tokens)
        forms, partial = forms * 2, np.concatenate([partial, ~partial])
    if orthography.has_styles:
        forms = _in_one_style(orthography, forms, corpus, partial)
    return MarkedText(corpus, groups, forms, partial)
