"""Proposes native spellings for a Roman word: those attested, then those that the network spells."""

import re
import struct
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from zabar.engine.beam import Guesses, Search
from zabar.engine.features import Candidate, Described, Features, cost_level
from zabar.engine.lattice import Source
from zabar.engine.lexicon import Entries, Lexicon, level_count
from zabar.engine.speller import Speller
from zabar.text.orthography import Orthography

PAIRS, WORDS = "lexicon.marisa", "words.marisa"
LETTER_COSTS, PREFIXES = "letter-costs.npy", "prefixes.npy"
OWN_MEASURES = 7
"""How many measures a candidate has besides its counts."""

_STRETCHED = re.compile(r"([aeiou])\1{2,}|(.)\2{2,}")
_NOT_FOUND = 125
_pack_own = struct.Struct(f"{OWN_MEASURES}B").pack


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
    made_up: bool = False
    """Whether the last column for pairs counts spellings that a network made up for listed words."""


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
        self._native_word = lru_cache(1 << 16)(self._look_up_word)

    def attested(self, word: str) -> dict[str, float]:
        return {form: sum(map(level_count, levels)) for form, levels in self._pairs(roman_key(word)).items()}

    def propose(self, tokens: Sequence[str]) -> list[Described]:
        keys = [roman_key(token) for token in tokens]
        known = {key: self._pairs(key) for key in keys}
        enough = self.thresholds.attested
        unsure = [
            key for key, forms in known.items() if key and not any(n[0] >= enough for n in forms.values())
        ]
        guesses = self.search.guesses(self.speller, unsure)
        described = {key: self._describe(key, forms, guesses.get(key)) for key, forms in known.items()}
        return [
            described[key] or self.features.describe_other(token)
            for token, key in zip(tokens, keys, strict=True)
        ]

    def _pairs(self, key: str) -> dict[str, bytes]:
        entries = [(form, levels.encode()) for form, levels in self.pairs.entries(key)]
        return dict(sorted(entries, key=lambda entry: (-2 * entry[1][0] - sum(entry[1]), entry[0])))

    def _look_up_word(self, form: str) -> tuple[int, int, bytes, bool] | None:
        """A spelling's measures and counts, and whether it is frequent; None if it cannot be a word."""
        if entries := self.words.entries(form):
            levels = entries[0][1].encode()
        elif form.isalpha() or all(part[:1].isalpha() for part in form.split(" ")):
            levels = bytes(self.thresholds.word_columns)
        else:
            return None
        return 12 * (" " in form), 3 * min(len(form), 24), levels, levels[0] >= self.thresholds.frequent

    def _describe(self, key: str, known: dict[str, bytes], guesses: Guesses | None) -> Described | None:
        limits, most, found = self.thresholds, self.features.most, guesses or {}
        forms = [*known][: most // 2 + 1 if found else most]
        forms += sorted([form for form in found if form not in forms], key=found.__getitem__, reverse=True)
        no_pairs, size, ending = bytes(limits.pair_columns), min(len(key), 24), key[-2:]
        not_guessed = _NOT_FOUND * bool(found), 0, 0
        candidates: dict[str, Candidate] = {}
        for form in forms:
            text = self.splits.get(form, form)
            if text in candidates or (word := self._native_word(form)) is None:
                continue
            guess = found.get(form)
            guessed = (
                (1 + cost_level(min(guess[1], 0)), min(int(2 * guess[2]), 250), 12) if guess else not_guessed
            )
            spaced, length, levels, frequent = word
            pair = known.get(form)
            measures = (
                _pack_own(1 + 2 * len(candidates), *guessed, spaced, size, length)
                + (pair or no_pairs)
                + levels
            )
            source: Source = "lexicon" if pair else "network"
            candidates[text] = Candidate(text, form, source, frequent, ending + form[-1], measures)
            if len(candidates) == most:
                break
        if not candidates:
            return None
        first = next(iter(candidates.values()))
        level = known.get(first.form, no_pairs)[0]
        group = "common" if guesses is None else "rare" if known else "unknown"
        if known and limits.made_up and not any(any(levels[:-1]) for levels in known.values()):
            group = "listed"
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
