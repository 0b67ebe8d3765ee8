"""How often each source has each spelling, and which spellings the lexicon keeps."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from zabar.corpus.readers import word_counts
from zabar.engine.features import gap_rows
from zabar.engine.lexicon import Lexicon, count_levels
from zabar.engine.restoring import TITLE, Thresholds, case_of
from zabar.training.counts import Counts, Form, Levels
from zabar.training.marked_text import MarkedText, house_form
from zabar.training.recipe import Data, Recipe
from zabar.training.settings import EngineSettings
from zabar.training.spelling_dictionary import Dictionary

# In levels: a form 64 times rarer than its key's commonest is taken for a slip.
_TRUSTED_GAP, _UNTRUSTED_GAP = 12, 8
_FEWEST_CAPITALS = 0.005


def _read_list(recipe: Recipe, path: Path, letters: set[str]) -> dict[Form, float]:
    counts: defaultdict[Form, float] = defaultdict(float)
    for word, count in word_counts(path):
        if (form := house_form(recipe.orthography, word)) and letters.issuperset(form[0]):
            counts[form] += count
    # A list of rates starts far above 1, which would make its rarest words look well attested.
    least = min(counts.values(), default=1.0) or 1.0
    return {form: count / least for form, count in counts.items()}


class Attestation:
    """Every count in the lexicon. The columns are text groups, names, lists, then partial lines."""

    def __init__(
        self, recipe: Recipe, settings: EngineSettings, text: MarkedText, dictionary: Dictionary
    ) -> None:
        corpus = text.corpus
        in_letters = Counter("".join([form[0] for form in text.forms if form]))
        letters = {letter for letter, count in in_letters.items() if count > in_letters.total() / 20_000}
        files = sorted(recipe.files("counts", "words"), key=lambda file: not file[0].trusted)
        self.lists: list[tuple[Data, dict[Form, float]]] = [
            (data, _read_list(recipe, path, letters)) for data, path in files
        ]
        titled = np.array([case_of(token) == TITLE for token in corpus.types])[corpus.tokens]
        self.first_group, self.capitals = text.groups[0], len(text.groups)
        self.first_list = self.capitals + min(2, self.capitals) * bool(titled.mean() > _FEWEST_CAPITALS)
        trusted = self.first_list + sum(data.trusted for data, _ in files)
        columns = self.first_list + len(files) + bool(text.partial.any())
        levels = count_levels([settings.frequent, settings.attested, settings.certain]).tolist()
        self.thresholds = Thresholds(columns, trusted, *levels)

        forms = {form for form in text.forms if form}.union(*(counted for _, counted in self.lists))
        self.counts = counts = Counts(list(forms), columns, settings.folds)
        form_of = np.array([counts.number[form] if form else -1 for form in text.forms])[corpus.tokens]
        believed = corpus.per_token(corpus.line_weights > 0) & (form_of >= 0)
        column_of = corpus.per_token(corpus.line_groups)
        if self.first_list > self.capitals:
            # A capital inside a sentence marks a name, which is not its lower-case twin.
            titled &= (corpus.gaps == gap_rows([" "])[0]) & (np.roll(form_of, 1) >= 0)
            column_of = np.where(titled, self.capitals + (column_of > 0), column_of)
        column_of = np.where(text.partial[corpus.tokens], columns - 1, column_of)
        folds = corpus.per_token(corpus.line_folds)
        for fold in range(settings.folds):
            within = believed & (folds == fold)
            for column in np.unique(column_of[within]).tolist():
                counts.add(column, form_of[within & (column_of == column)], folds=[fold])
        for column, (_, counted) in enumerate(self.lists, self.first_list):
            counts.add(
                column,
                np.array([counts.number[form] for form in counted], int),
                np.array([*counted.values()]),
            )
        self.in_dictionary = np.array([form in dictionary.classes for form in counts.forms])
        self.marked = np.array([bool(pattern) for _, pattern in counts.forms])
        self.in_first_group = counts.total[:, [0, self.capitals * (self.first_list > self.capitals)]].any(1)
        # Text like the users' is scarce, so each of its new words must show the chooser how the speller does.
        new = (self.in_first_group & (counts.of_key(counts.folds_with()) == 1)).tolist()
        self._new = {key for (key, _), is_new in zip(counts.forms, new, strict=True) if is_new}
        self._settings = settings

    def holds_out(self, key: str) -> bool:
        """Whether the speller learns the word only after the chooser has been trained."""
        return key in self._new or self._settings.holds_out(key)

    def _keep(self, levels: Levels) -> NDArray[np.bool_]:
        trusted = self.thresholds.trusted
        best = self.counts.of_key(levels).astype(np.int16)
        behind = np.where(levels > 0, best - levels, 127)
        vouched = self.in_dictionary | (behind[:, :trusted] <= _TRUSTED_GAP).any(1)
        open_question = best[:, :trusted].max(1) < self.thresholds.certain
        # Beside a dictionary word, a list can only show that the bare letters are a foreign word too.
        contested = self.counts.of_key(self.in_dictionary).astype(bool)
        gap = np.where(contested, np.where(self.marked, -1, 0), _UNTRUSTED_GAP)[:, None]
        return np.asarray(vouched | (open_question & (behind[:, trusted:] <= gap).any(1)))

    def lexicon(self, without_fold: int | None = None) -> Lexicon:
        return self.counts.without(without_fold, self._keep).build()
