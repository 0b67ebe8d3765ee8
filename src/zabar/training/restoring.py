"""Trains a model that restores marks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from zabar.corpus.hunspell import hunspell_forms
from zabar.corpus.readers import word_counts
from zabar.engine.backend import CHOOSER, DICTIONARY, LEXICON, SPELLER
from zabar.engine.features import Described, Features, gap_rows
from zabar.engine.lexicon import Lexicon, count_levels
from zabar.engine.patterns import key_and_pattern, marks_at, written
from zabar.engine.restoring import OWN_MEASURES, TITLE, MarkProposer, Thresholds, case_of
from zabar.training.choices import out_of_fold_choices
from zabar.training.chooser import Choices, train_chooser
from zabar.training.counts import Counts, Form, Levels
from zabar.training.loop import Progress
from zabar.training.marked_text import MarkedText, house_form, read_marked_text, without_marks
from zabar.training.recipe import Data, Recipe
from zabar.training.settings import EngineSettings
from zabar.training.speller import STYLES, Example, SpellerTrainer

# In levels: a form 64 times rarer than its key's commonest is taken for a slip.
_TRUSTED_GAP, _UNTRUSTED_GAP = 12, 8
_KNOWN_WEIGHT = 0.4
_FIRST_CLASS = 0x22
_FEWEST_CAPITALS = 0.005


@dataclass
class Dictionary:
    """Hunspell's forms, each with its word class, and its share of its stem's weight."""

    classes: dict[Form, str]
    weights: dict[Form, float]


def read_dictionary(recipe: Recipe) -> Dictionary:
    tags_of: dict[Form, frozenset[str]] = {}
    common_words: set[Form] = set()
    weights: dict[Form, float] = {}
    merged: dict[tuple[frozenset[str], str], frozenset[str]] = {}
    for data, path in recipe.files("hunspell"):
        for family in hunspell_forms(path):
            weight = data.weight / len(family) ** 0.7
            for word, tags in family:
                if word.isalpha() and len(word) < 40:
                    form = key_and_pattern(recipe.orthography, word)
                    both = tags_of.get(form, frozenset()), tags
                    tags_of[form] = merged.get(both) or merged.setdefault(both, both[0] | set(tags.split()))
                    weights[form] = weight
                    if word[0].islower():
                        common_words.add(form)
    # The commonest classes get the shortest characters.
    ranked = sorted(Counter(tags_of.values()).items(), key=lambda item: (-item[1], sorted(item[0])))
    numbers = {tags: _FIRST_CLASS + 2 * min(rank, 20_000) for rank, (tags, _) in enumerate(ranked)}
    return Dictionary(
        {form: chr(numbers[tags] + (form not in common_words)) for form, tags in tags_of.items()}, weights
    )


def _read_list(recipe: Recipe, path: Path, letters: set[str]) -> dict[Form, float]:
    counts: defaultdict[Form, float] = defaultdict(float)
    for word, count in word_counts(path):
        if (form := house_form(recipe.orthography, word)) and letters.issuperset(form[0]):
            counts[form] += count
    # A list of rates starts far above 1, which would make its rarest words look well attested.
    least = min(counts.values(), default=1.0) or 1.0
    return {form: count / least for form, count in counts.items()}


class Evidence:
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


def _style_of(counts: NDArray[np.float32], first_list: int) -> NDArray[np.intp]:
    """For each form, the column of text that has it most, or else the first list that has it."""
    in_text = counts[:, :first_list]
    return np.asarray(np.where(in_text.any(1), in_text.argmax(1), (counts > 0).argmax(1)) % (STYLES - 1))


def speller_examples(evidence: Evidence, dictionary: Dictionary) -> Iterator[Example]:
    """Rare words weigh nearly as much as common ones, since those are what the network is asked about."""
    counts, marked, first_list = evidence.counts, evidence.marked, evidence.first_list
    in_text, as_name = (counts.total[:, first:first_list].sum(1) for first in (0, evidence.capitals))
    weights = np.log1p(in_text.clip(max=20)) * in_text / counts.of_key(in_text).clip(1)
    known_keys = {key for key, _ in dictionary.classes}
    known = np.array([key in known_keys for key, _ in counts.forms], np.bool_)
    vouched = known | (counts.of_key(in_text) > 0)
    # A list's bare word may be careless typing, if the same letters are marked anywhere.
    credible = ~vouched & (marked | ~counts.of_key(marked).astype(bool))
    for column, (data, _) in enumerate(evidence.lists, first_list):
        weights = weights + data.weight * credible * (counts.total[:, column] > 0)
    # The speller is asked about what the dictionary lacks, and that is mostly names.
    listed_names = 0.8 if dictionary.classes else 0.4
    capitalized = np.where(in_text > 0, as_name / in_text.clip(1), listed_names).clip(0.03, 0.95)
    weights = weights * np.where(known & (capitalized < 0.5), _KNOWN_WEIGHT, 1)

    def labels(form: Form) -> list[str]:
        marks = marks_at(form[1])
        return [marks.get(at, "") for at in range(len(form[0]))]

    # The speller is to write as the first group and the dictionary do, not as old books or another language.
    own = evidence.in_first_group | (evidence.in_dictionary & (as_name == 0))
    for column, (data, _) in enumerate(evidence.lists, first_list):
        if data.group and data.group == evidence.first_group:
            own |= credible & (counts.total[:, column] > 0)
    styles = np.where(own, 0, _style_of(counts.total, first_list))
    columns = weights.tolist(), capitalized.tolist(), styles.tolist()
    for form, weight, share, style in zip(counts.forms, *columns, strict=True):
        if weight > 0.02:
            yield Example(form[0], labels(form), weight, share, style)
    for form, weight in dictionary.weights.items():
        # A sample of the forms stands for them all, in far less memory.
        is_name = ord(dictionary.classes[form]) & 1
        weight *= 1 if is_name else _KNOWN_WEIGHT
        if crc32("".join(form).encode()) % 1000 < 2000 * weight:
            yield Example(
                form[0], labels(form), max(weight, 0.5), 0.03 + 0.9 * is_name, (STYLES - 1) * is_name
            )


def restoring_choices(
    text: MarkedText, evidence: Evidence, proposer: MarkProposer, settings: EngineSettings, progress: Progress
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
        if not (form := forms[number]) or (proposal.group == "unknown" and not evidence.holds_out(form[0])):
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
        proposer.lexicon = evidence.lexicon(fold)
        return proposer

    return out_of_fold_choices(corpus, typed, without, is_right, progress)


def train_restoring(
    recipe: Recipe, settings: EngineSettings, folder: Path, checkpoints: Path, progress: Progress
) -> dict[str, Any]:
    """Write the model's files, and return the settings for its manifest."""
    orthography = recipe.orthography
    text = read_marked_text(recipe, settings)
    dictionary = read_dictionary(recipe)
    evidence = Evidence(recipe, settings, text, dictionary)
    lexicon, listed = evidence.lexicon(), None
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

    examples = list(speller_examples(evidence, dictionary))
    trainer = SpellerTrainer(examples, settings, recipe.seed, progress, hasty)
    speller = trainer.train(
        [e for e in examples if not evidence.holds_out(e.key) or (listed and listed.entries(e.key))],
        checkpoints / "letters.pt",
    )
    (folder / SPELLER).write_bytes(trainer.finish(examples, checkpoints / "all letters.pt").onnx)
    del examples, dictionary

    shape = {
        "rows": settings.chooser_rows,
        "most": settings.candidates,
        "measures": OWN_MEASURES + evidence.thresholds.columns,
    }
    features = Features(**shape)
    proposer = MarkProposer(orthography, features, evidence.thresholds, lexicon, listed, speller.open())
    choices = restoring_choices(text, evidence, proposer, settings, progress)
    chooser = train_chooser(choices, features, settings, checkpoints / "context.pt", recipe.seed, progress)
    (folder / CHOOSER).write_bytes(chooser)
    return {
        "features": shape,
        "thresholds": asdict(evidence.thresholds),
        "letters": speller.letters,
        "labels": speller.labels,
    }
