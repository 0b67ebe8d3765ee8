"""Proposes native spellings for a Roman word: those attested, then those that the network spells."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from zabar.engine.beam import Search
from zabar.engine.features import Candidate, Described, Features, cost_level
from zabar.engine.lattice import Source
from zabar.engine.lexicon import Entries, Lexicon, level_count
from zabar.engine.speller import Spelled, Speller
from zabar.text.orthography import Orthography

PAIRS, WORDS = "lexicon.marisa", "words.marisa"
LETTER_COSTS, PREFIXES = "letter-costs.npy", "prefixes.npy"
OWN_MEASURES = 7
"""How many measures a candidate has besides its counts."""

_STRETCHED = re.compile(r"([aeiou])\1{2,}|(.)\2{2,}")
_WORDS_A_SEARCH = 192
_WORST_GAP = 9.0
_NOT_FOUND = 125


def roman_key(word: str) -> str:
    """Lower case, without accents or apostrophes, and with stretched letters cut back."""
    if not (word.isascii() and word.isalpha()):
        word = "".join([c for c in unicodedata.normalize("NFKD", word) if c.isalpha() and c != "ʼ"])
    return _STRETCHED.sub(lambda run: run[2] or run[1] * 2, word.lower())


@dataclass(frozen=True)
class Thresholds:
    """The numbers of columns for pairs and for native words, then levels as for restoring."""

    pair_columns: int
    word_columns: int
    frequent: int
    attested: int


Guesses = dict[str, tuple[float, float, float]]
"""For each spelling, best first: its score in the search, its log probability and its letter cost."""


@dataclass
class ScriptProposer:
    orthography: Orthography
    features: Features
    thresholds: Thresholds
    pairs: Entries
    """The first column counts uses in real sentences."""
    words: Entries
    """The first column counts uses in the text that the context network learnt from."""
    speller: Speller
    search: Search
    splits: Mapping[str, str] = field(default_factory=dict)
    """Spellings to write as two words. The context network goes by the joined ones, as its data has them."""

    def __post_init__(self) -> None:
        self._word_levels = lru_cache(1 << 15)(self._look_up_word)

    def attested(self, word: str) -> dict[str, float]:
        return {form: sum(map(level_count, levels)) for form, levels in self._pairs(roman_key(word)).items()}

    def propose(self, tokens: Sequence[str]) -> list[Described]:
        keys = [roman_key(token) for token in tokens]
        known = {key: self._pairs(key) for key in keys}
        enough = self.thresholds.attested
        unsure = [
            key for key, forms in known.items() if key and not any(n[0] >= enough for n in forms.values())
        ]
        guesses = self._guesses(unsure)
        described = {key: self._describe(key, forms, guesses.get(key)) for key, forms in known.items()}
        return [described[key] or self.describe_other(token) for token, key in zip(tokens, keys, strict=True)]

    def describe_other(self, token: str) -> Described:
        return self.features.describe_other(token)

    def _pairs(self, key: str) -> dict[str, bytes]:
        entries = [(form, levels.encode()) for form, levels in self.pairs.entries(key)]
        return dict(sorted(entries, key=lambda entry: (-2 * entry[1][0] - sum(entry[1]), entry[0])))

    def _look_up_word(self, form: str) -> bytes | None:
        """The counts of a native spelling, or None if it cannot be a word."""
        for _, levels in self.words.entries(form):
            return levels.encode()
        well_formed = all(part[:1].isalpha() for part in form.split(" "))
        return bytes(self.thresholds.word_columns) if well_formed else None

    def _guesses(self, keys: list[str]) -> dict[str, Guesses]:
        groups: list[list[Spelled]] = []
        size = _WORDS_A_SEARCH
        for spelled in self.speller.spell(keys):
            # Few words are searched together whatever their lengths, since each step has a fixed cost.
            if (size := size + len(spelled.indices)) > _WORDS_A_SEARCH:
                groups.append([])
                size = len(spelled.indices)
            groups[-1].append(spelled._replace(log_probabilities=spelled.best_log_probabilities))
        guesses: dict[str, Guesses] = {}
        for group in groups:
            found = self.search.spellings([(s.best_log_probabilities, s.best_labels) for s in group])
            for index, spellings in zip((index for s in group for index in s.indices), found, strict=True):
                merged = guesses.setdefault(keys[index], {})
                floor = spellings[0][1] - _WORST_GAP
                for form, score, log_probability, cost in spellings:
                    if score < floor:
                        break
                    if same := merged.get(form):
                        gain = math.log1p(math.exp(log_probability - same[1]))
                        merged[form] = same[0] + gain, same[1] + gain, cost
                    else:
                        merged[form] = score, log_probability, cost
        return guesses

    def _describe(self, key: str, known: dict[str, bytes], guesses: Guesses | None) -> Described | None:
        limits, most, found = self.thresholds, self.features.most, guesses or {}
        forms = [*known][: most // 2 + 1 if found else most]
        forms += sorted([form for form in found if form not in forms], key=found.__getitem__, reverse=True)
        no_pairs, size = bytes(limits.pair_columns), min(len(key), 24)
        candidates: dict[str, Candidate] = {}
        for form in forms:
            text = self.splits.get(form, form)
            if (
                len(candidates) < most
                and text not in candidates
                and (levels := self._word_levels(form)) is not None
            ):
                network, letters = _NOT_FOUND * bool(found), 0
                if guess := found.get(form):
                    network, letters = 1 + cost_level(min(guess[1], 0)), min(int(2 * guess[2]), 250)
                own = (
                    1 + 2 * len(candidates),
                    network,
                    letters,
                    12 * bool(guess),
                    12 * (" " in form),
                    size,
                    3 * min(len(form), 24),
                )
                measures = bytes(own) + known.get(form, no_pairs) + levels
                source: Source = "lexicon" if form in known else "network"
                frequent = levels[0] >= limits.frequent
                candidates[text] = Candidate(text, form, source, frequent, key[-2:] + form[-1], measures)
        if not candidates:
            return None
        first = next(iter(candidates.values()))
        level = known.get(first.form, no_pairs)[0]
        group = "common" if guesses is None else "rare" if known else "unknown"
        name, kin = key if level >= limits.attested else "", first.form if first.frequent else ""
        return self.features.describe(
            (name, kin, (min(level // 3, 3), bool(known))), [*candidates.values()], group
        )


def open_proposer(
    folder: Path, settings: dict[str, Any], orthography: Orthography, features: Features, speller: Speller
) -> ScriptProposer:
    limits = Thresholds(**settings["thresholds"])
    costs, prefixes = (np.asarray(np.load(folder / name, mmap_mode="r")) for name in (LETTER_COSTS, PREFIXES))
    search = Search(speller.labels, letter_costs=costs, prefixes=prefixes, **settings["search"])
    pairs, words = (
        Lexicon.open(folder / PAIRS, limits.pair_columns),
        Lexicon.open(folder / WORDS, limits.word_columns),
    )
    return ScriptProposer(orthography, features, limits, pairs, words, speller, search, settings["splits"])
