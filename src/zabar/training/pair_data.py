"""Everything that a transliterating model learns from, read from a recipe's files and counted."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from zabar.corpus.readers import sentence_pairs, word_counts, word_pairs
from zabar.engine.lexicon import count_levels
from zabar.engine.transliterating import Thresholds, roman_key
from zabar.errors import InputError
from zabar.text.passage import is_word
from zabar.training.alignment import LetterAligner, Pair
from zabar.training.counts import CountedLexicon, Counts, Levels
from zabar.training.recipe import Data, Recipe
from zabar.training.roman_text import Line, SentenceAligner, as_chat, chat_spelling, romanized
from zabar.training.romanizer import aligned_examples
from zabar.training.settings import EngineSettings
from zabar.training.speller import Example
from zabar.training.splits import usual_splits
from zabar.training.tokens import CorpusBuilder

# The groups of lines. The first two are also the lexicon's first columns.
_SENTENCES, _CHAT, _ROMANIZED, _ALONE = range(4)
_CHAT_COPIES = 4
_ALONE_SHARE = 0.05
_COMMON_BIGRAM, _COMMON_WORD = 20, 100
_SLIP_GAP = 12
_EXPECTED_SCALE = 8  # the lexicon rounds counts, and would lose those below one
_LIKELY_TYPING, _MOST_USES = 0.02, 3000


class PairData:
    def __init__(self, recipe: Recipe, settings: EngineSettings) -> None:
        self.orthography, self._settings = recipe.orthography, settings
        self._chance = random.Random(recipe.seed)
        self._listed = [
            (data, self._read_pairs(data, recipe)) for data in recipe.data if data.kind == "word_pairs"
        ]
        if not any(pairs for _, pairs in self._listed):
            raise InputError(
                f"{self.orthography.name} is learnt from word pairs: add data of kind word_pairs"
            )
        seed_pairs = [pair for _, pairs in self._listed for pair in pairs]
        aligner = SentenceAligner(self.orthography, LetterAligner(seed_pairs))
        self._sentences = [
            aligner.line(roman, native)
            for data, path in recipe.files("sentence_pairs")
            for roman, native in data.split(sentence_pairs(path))[0]
            if recipe.sentence_key(native) not in recipe.held_out
        ]
        self._in_sentences = Counter(token for line in self._sentences for token in line.tokens if token[1])
        self._lists = [
            self._read_list(data, recipe) for data in recipe.data if data.kind in ("counts", "words")
        ]
        self.bigrams = self._read_bigrams(recipe)
        self.joins = self._joins(aligner.joined)
        self.splits = usual_splits(self.orthography, self.bigrams, self._lists)
        self._build_corpus(recipe)

    def _native(self, text: str) -> str | None:
        words = self.orthography.normalize(text).split()
        return (
            " ".join(words)
            if words and all(is_word(w, self.orthography.native_word_pattern) for w in words)
            else None
        )

    def _read_pairs(self, data: Data, recipe: Recipe) -> Counter[Pair]:
        pairs: Counter[Pair] = Counter()
        for path in recipe.paths(data.files):
            for roman, spelling, weight in word_pairs(path, self.orthography):
                if (
                    is_word(roman, self.orthography.word_pattern)
                    and (key := roman_key(roman))
                    and (native := self._native(spelling))
                ):
                    pairs[key, native] += weight
        return pairs

    def _read_list(self, data: Data, recipe: Recipe) -> dict[str, float]:
        counts: defaultdict[str, float] = defaultdict(float)
        for path in recipe.paths(data.files):
            for word, count in word_counts(path):
                if native := self._native(word):
                    counts[native] += count
        least = min(counts.values(), default=1.0) or 1.0
        return {word: count / least for word, count in counts.items()}

    def _read_bigrams(self, recipe: Recipe) -> dict[Pair, float]:
        rows = (row for _, path in recipe.files("bigrams") for row in word_counts(path))
        split = (((self._native(text) or "").split(), count) for text, count in rows)
        return {(words[0], words[1]): count for words, count in split if len(words) == 2}

    def _joins(self, joined: Counter[str]) -> list[str]:
        """Pairs that writers joined more often than not."""
        natives = ([native for _, native in line.tokens] for line in self._sentences)
        seen = Counter(" ".join(pair) for words in natives for pair in pairwise(words))
        return sorted(
            pair
            for pair, count in joined.items()
            if count > seen[pair] / 2 and self._usually_joined(pair, count)
        )

    def _usually_joined(self, pair: str, count: int) -> bool:
        first, second = pair.split()
        word, apart = first + second, self.bigrams.get((first, second), 0)
        whole, *parts = (max((c.get(w, 0) for c in self._lists), default=0) for w in (word, first, second))
        # Two common words, whose letters are more often divided elsewhere, are not what the writer joined.
        elsewhere = max(self.bigrams.get((word[:cut], word[cut:]), 0) for cut in range(1, len(word)))
        return count + whole > 1 + apart and not (elsewhere > apart and min(parts) >= _COMMON_WORD)

    def _is_held_out(self, pair: Pair) -> bool:
        """Kept from the character network, so that the context network sees how it does on new words."""
        return self._settings.holds_out(pair[1])

    def _build_corpus(self, recipe: Recipe) -> None:
        chance, settings = self._chance, self._settings
        builder = CorpusBuilder(settings.folds)
        ways = self._in_sentences.copy()
        for data, pairs in self._listed:
            ways.update({pair: count * (0.5 if data.trusted else 0.05) for pair, count in pairs.items()})
            alone = [
                Line([pair], ["", ""])
                for pair in sorted(pairs, key=lambda pair: pair[1])
                if data.trusted and self._is_held_out(pair)
            ]
            builder.add_file(alone, _ALONE, 2 * data.weight)
        weight = max((data.weight for data, _ in recipe.files("sentence_pairs")), default=1.0)
        builder.add_file(self._sentences, _SENTENCES, weight)
        common = (
            Line([token], ["", ""])
            for line in self._sentences
            for token in line.tokens
            if chance.random() < _ALONE_SHARE
        )
        builder.add_file(common, _ALONE, weight)
        for _ in range(_CHAT_COPIES if settings.chat_share else 0):
            builder.add_file(as_chat(self._sentences, chance), _CHAT, weight * settings.chat_share / 2)
        for data, path in recipe.files("text"):
            lines = list(romanized(self.orthography, recipe.training_lines(path), ways, chance))
            builder.add_file(lines, _ROMANIZED, data.weight)
            if settings.chat_share:
                builder.add_file(as_chat(lines, chance), _CHAT, data.weight * settings.chat_share)
        self.corpus = builder.build()

    @cached_property
    def listed_words(self) -> dict[str, float]:
        """The commonest words of the lists, as many as are to be romanized, with their counts."""
        uses: Counter[str] = Counter()
        for counts in self._lists:
            uses.update({word: count for word, count in counts.items() if " " not in word})
        return dict(uses.most_common(self._settings.romanized_words))

    def count(self, typings: Mapping[Pair, float]) -> None:
        """Make the lexicons. `typings` are the chances of the romanizer's spellings of listed words."""
        self._typings = typings
        corpus, settings = self.corpus, self._settings
        typed = [token if token[1:] and token[1] and token[0].isascii() else None for token in corpus.types]
        natives = [(token[1], "") if token[1:] and token[1] else None for token in corpus.types]
        phrases = {" ".join(pair): count for pair, count in self.bigrams.items() if count >= _COMMON_BIGRAM}
        lists = [*self._lists, *[phrases] * bool(phrases)]
        listed = (pairs for _, pairs in self._listed)
        columns = 2 + len(self._listed) + bool(typings)
        self._pairs = Counts(
            [*{pair for pair in typed if pair}.union(typings, *listed)], columns, settings.folds
        )
        words = {form for form in natives if form} | {(word, "") for counts in lists for word in counts}
        self._words = Counts([*words], 1 + len(lists), settings.folds)

        pair_of = np.array([self._pairs.number[pair] if pair else -1 for pair in typed])[corpus.tokens]
        word_of = np.array([self._words.number[word] if word else -1 for word in natives])[corpus.tokens]
        groups, folds = corpus.per_token(corpus.line_groups), corpus.per_token(corpus.line_folds)
        # Chat spellings made from a held-out pair would give it away.
        real = {native for _, native in self._in_sentences}
        fair = np.array([bool(p and (p[1] in real or not self._is_held_out(p))) for p in typed])[
            corpus.tokens
        ]
        for fold in range(settings.folds):
            for group in (_SENTENCES, _CHAT):
                self._pairs.add(group, pair_of[(folds == fold) & (groups == group) & fair], folds=[fold])
            running = np.isin(groups, (_SENTENCES, _ROMANIZED))
            self._words.add(0, word_of[(folds == fold) & running & (word_of >= 0)], folds=[fold])
        for column, (_, pairs) in enumerate(self._listed, 2):
            numbers, counts = (
                np.array([self._pairs.number[pair] for pair in pairs], int),
                np.array([*pairs.values()], float),
            )
            held_out = np.array([self._is_held_out(pair) for pair in pairs], bool)
            self._pairs.add(column, numbers[~held_out], counts[~held_out])
            self._pairs.add(column, numbers[held_out], counts[held_out], folds=range(settings.folds))
        if typings:
            numbers = np.array([self._pairs.number[pair] for pair in typings], int)
            expected = [chance * self.listed_words[native] for (_, native), chance in typings.items()]
            self._pairs.add(columns - 1, numbers, _EXPECTED_SCALE * np.array(expected))
        for column, counted in enumerate(lists, 1):
            numbers = np.array([self._words.number[word, ""] for word in counted], int)
            self._words.add(column, numbers, np.array([*counted.values()], float))
        levels = count_levels([settings.frequent, settings.attested]).tolist()
        self.thresholds = Thresholds(
            self._pairs.columns, self._words.columns, levels[0], levels[1], bool(typings)
        )

    def _keep_pairs(self, levels: Levels) -> NDArray[np.bool_]:
        behind = np.where(levels > 0, self._pairs.of_key(levels).astype(np.int16) - levels, 127)
        # A chat spelling made up once is no evidence.
        behind[:, _CHAT] += 127 * (levels[:, _CHAT] < 3)
        return np.asarray((behind <= _SLIP_GAP).any(1))

    def lexicons(self, without_fold: int | None = None) -> tuple[CountedLexicon, CountedLexicon]:
        """The pairs, and the native words."""
        return self._pairs.without(without_fold, self._keep_pairs), self._words.without(without_fold)

    def guiding_words(self) -> dict[str, int]:
        """A word seen once in the text is left out: the context network must meet some that no list has."""
        counts = self._words.total.copy()
        counts[:, 0] *= counts[:, 0] > 1
        levels = count_levels(counts.sum(1)).tolist()
        return {word: level for (word, _), level in zip(self._words.forms, levels, strict=True) if level}

    def spelled_words(self) -> Iterator[str]:
        return (pair[1] for _, pairs in self._listed for pair in pairs if not self._is_held_out(pair))

    def _spellings(self, everything: bool) -> tuple[defaultdict[Pair, float], set[Pair]]:
        """The pairs that a character network may learn, with their weights; and those that were mined."""
        weights: defaultdict[Pair, float] = defaultdict(float)
        mined: set[Pair] = set()
        for data, pairs in self._listed:
            mined |= set() if data.trusted else pairs.keys() - weights.keys()
            for pair, count in pairs.items():
                weights[pair] += data.weight * math.sqrt(count) * (everything or not self._is_held_out(pair))
        for pair, count in self._in_sentences.items():
            if everything or count > 1 or " " in pair[1]:
                weights[pair] += math.sqrt(count)
        return weights, mined

    def romanizer_examples(self) -> list[Example]:
        weights, mined = self._spellings(everything=False)
        return aligned_examples(
            {pair[::-1]: w for pair, w in weights.items()}, (pair[::-1] for pair in mined)
        )

    def speller_examples(self, everything: bool) -> list[Example]:
        weights, mined = self._spellings(everything)
        for (roman, native), weight in list(weights.items()) if self._settings.chat_share else ():
            for _ in range(1 + 2 * (weight > 2)):
                chat = roman_key(chat_spelling(roman, self._chance)), native
                if (roman, native) in mined and chat not in weights:
                    mined.add(chat)
                weights[chat] += weight * self._settings.chat_share / (1 + 2 * (weight > 2))
        for pair, chance in self._typings.items():
            if chance > _LIKELY_TYPING and not weights[pair]:
                weights[pair] = chance * min(self.listed_words[pair[1]], _MOST_USES) ** 0.25
                mined.add(pair)
        return aligned_examples(weights, mined)
