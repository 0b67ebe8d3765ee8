"""zabar's own back end: cached proposals for each word, and a context network that chooses among them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from zabar.engine.abbreviations import favour_abbreviations
from zabar.engine.features import REACH, Described, Features, gap_rows
from zabar.engine.folder import Manifest
from zabar.engine.lattice import Lattice, Proposal
from zabar.engine.lexicon import Lexicon
from zabar.engine.network import open_network
from zabar.engine.restoring import MarkProposer, Thresholds
from zabar.engine.speller import Speller
from zabar.text.orthography import Orthography
from zabar.text.passage import LONGEST_WORD, Passage, is_word

CHOOSER, SPELLER = "chooser.onnx", "speller.onnx"
LEXICON, DICTIONARY = "lexicon.marisa", "hunspell.marisa"

_CACHED_CANDIDATES = 700_000
# Bounds the network's memory on a line with no spaces.
_WORDS_A_RUN = 2048


class Proposer(Protocol):
    orthography: Orthography
    features: Features

    def propose(self, tokens: Sequence[str]) -> list[Described]:
        """One proposal for each word, which depends on that word alone."""

    def attested(self, word: str) -> dict[str, float]:
        """The word's known spellings, the likeliest first, with their approximate counts."""


def describe_tokens(proposer: Proposer, tokens: Sequence[str]) -> dict[str, Described]:
    pattern = proposer.orthography.word_pattern
    words = [token for token in tokens if is_word(token, pattern)]
    described = dict(zip(words, proposer.propose(words), strict=True))
    if len(words) < len(tokens):
        described |= {t: proposer.features.describe_other(t) for t in tokens if t not in described}
    return described


class Engine:
    def __init__(
        self, proposer: Proposer, chooser: onnxruntime.InferenceSession, joins: frozenset[str] = frozenset()
    ) -> None:
        self.proposer = proposer
        self.orthography = proposer.orthography
        self.joins = joins
        self._chooser = chooser
        self._cache: dict[str, Described] = {}

    def _proposals(self, tokens: list[str]) -> list[Described]:
        # A full cache is replaced rather than emptied, so that other threads keep the one they hold.
        if len(cache := self._cache) > _CACHED_CANDIDATES // self.proposer.features.most:
            cache = self._cache = {}
        if new := list(set(tokens).difference(cache)):
            described = describe_tokens(self.proposer, new)
            if max(map(len, new)) > LONGEST_WORD:
                cache.update(item for item in described.items() if len(item[0]) <= LONGEST_WORD)
                return [described.get(token) or cache[token] for token in tokens]
            cache.update(described)
        return list(map(cache.__getitem__, tokens))

    def read(self, passage: Passage) -> Lattice:
        features, passage_tokens = self.proposer.features, passage.tokens
        described = self._proposals(passage_tokens)
        proposals: list[Proposal] = list(described)
        tokens = features.token_table(described)
        doubtful = (tokens[:, 0] > 1).nonzero()[0]
        if not len(doubtful):
            return Lattice(proposals, doubtful, np.zeros((0, features.most), np.float32))
        candidates, gaps = features.candidate_table(described), gap_rows(passage.gaps)
        probabilities = []
        for first in range(0, len(doubtful), _WORDS_A_RUN):
            words = slice(first, first + _WORDS_A_RUN)
            start, end = max(doubtful[first] - REACH, 0), doubtful[words][-1] + REACH + 1
            inputs = {
                "tokens": tokens[start:end],
                "gaps": gaps[start : end + 1],
                "doubtful": doubtful[words] - start,
                "candidates": candidates["ids"][words],
                "measures": candidates["measures"][words],
            }
            probabilities += self._chooser.run(None, inputs)
        lattice = Lattice(proposals, doubtful, np.concatenate(probabilities))
        favour_abbreviations(passage_tokens, described, lattice)
        return lattice


def open_engine(folder: Path, manifest: Manifest, orthography: Orthography) -> Engine:
    settings = manifest.settings
    features = Features(**settings["features"])
    speller = Speller(open_network(folder / SPELLER), settings["letters"], settings["labels"])
    chooser = open_network(folder / CHOOSER)
    if orthography.task == "transliterate":
        from zabar.engine.transliterating import open_proposer

        proposer = open_proposer(folder, settings, orthography, features, speller)
        return Engine(proposer, chooser, frozenset(settings["joins"]))
    thresholds = Thresholds(**settings["thresholds"])
    lexicon = Lexicon.open(folder / LEXICON, thresholds.columns)
    dictionary = Lexicon.open(folder / DICTIONARY, 1) if DICTIONARY in manifest.files else None
    return Engine(MarkProposer(orthography, features, thresholds, lexicon, dictionary, speller), chooser)
