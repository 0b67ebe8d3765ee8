"""Sequence to sequence: rewrites windows of a line with their marks, or Roman words in another script."""

import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import regex

from zabar.engine.lattice import Backend, Lattice
from zabar.errors import ModelError
from zabar.pretrained.batches import in_fixed_batches, padded_length, token_inputs, work_per_batch
from zabar.pretrained.hub import Network, Tokenizer, most_tokens
from zabar.pretrained.lines import (
    Window,
    agrees,
    as_input,
    lattice_of,
    or_as_typed,
    read_lines,
    select,
    windows,
)
from zabar.pretrained.search import Hypothesis, search
from zabar.pretrained.settings import Seq2SeqSettings
from zabar.pretrained.skeleton import Cursor, Spellings, writes_characters
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage, is_word

_CACHED_WORDS = 200_000
_APOSTROPHE = regex.compile("[’‘ʼ]")
# A letter with two marks is three characters, and one typed as one byte may become three bytes for each.
_MOST_GROWTH = 7


def roman_key(word: str) -> str:
    return _APOSTROPHE.sub("'", word.lower())


class Rewriter:
    """A network, its tokenizer and the search."""

    def __init__(self, network: Network, tokenizer: Tokenizer, beams: int) -> None:
        self.network, self.tokenizer, self._beams = network, tokenizer, beams
        self.most_tokens = most_tokens(network, tokenizer)
        # A decoding step reads one token a row, so it takes more rows to outweigh its overhead.
        self._work = 4 * work_per_batch(network) // beams
        self._by_character = writes_characters(tokenizer)
        self._character_ids = lru_cache(1 << 14)(
            lambda c: tokenizer(c, add_special_tokens=False)["input_ids"]
        )
        self._ends_inputs = tokenizer("")["input_ids"] == [tokenizer.eos_token_id]

    def encode(self, text: str) -> list[int]:
        # ByT5's own tokenizer is slow, and would read a typed "</s>" as the end.
        if self._by_character and self._ends_inputs:
            return [token for c in text for token in self._character_ids(c)] + [self.tokenizer.eos_token_id]
        return list(self.tokenizer(text, verbose=False)["input_ids"])

    def decode(self, hypothesis: Hypothesis) -> str:
        text = self.tokenizer.decode(
            hypothesis.ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return str(text).strip()

    def rewrite(self, requests: Sequence[tuple[list[int], Cursor | None]]) -> list[list[Hypothesis]]:
        def run(
            batch: list[tuple[list[int], Cursor | None]], shape: tuple[int, ...]
        ) -> list[list[Hypothesis]]:
            rows, cursors = zip(*batch, strict=True)
            inputs = token_inputs(rows, self.tokenizer.pad_token_id, self.network.device, shape[0])
            # The skeleton ends by itself. Free decoding may loop, and is stopped well past any real output.
            steps = self.most_tokens if cursors[0] else min(self.most_tokens, 3 * shape[0] + 8)
            return search(self.network, inputs, cursors, self._beams, self.tokenizer.eos_token_id, steps)

        def shape_of(request: tuple[list[int], Cursor | None]) -> tuple[int, ...]:
            return (min(padded_length(len(request[0])), self.most_tokens),)

        return in_fixed_batches(requests, shape_of, self._work, run)


class SequenceRestorer:
    """Decodes within the skeleton; or freely, with a guard that gives back a line whose skeleton changed."""

    joins: frozenset[str] = frozenset()

    def __init__(
        self,
        orthography: Orthography,
        rewriter: Rewriter,
        learned: frozenset[str],
        window: int,
        constrained: bool,
    ) -> None:
        if constrained and not writes_characters(rewriter.tokenizer):
            raise ModelError(
                "only a model of bytes or characters can be kept to the letters: add --unconstrained"
            )
        self.orthography = orthography
        self.rejected = None if constrained else 0
        """How many lines the guard has given back so far."""
        self._rewriter, self._learned, self._window = rewriter, learned, window
        self._spellings = Spellings(orthography, rewriter.tokenizer, learned) if constrained else None
        self._counting = threading.Lock()

    def read(self, passage: Passage) -> Lattice:
        tokens, lines = passage.tokens, read_lines(self.orthography, passage)
        parts = [part for line in lines for part in windows(line, self._window, fits=self._fits)]
        spellings = self._spellings
        requests = [(self._source(part), spellings.cursor(part) if spellings else None) for part in parts]
        outputs = [
            self._readings(part, found)
            for part, found in zip(parts, self._rewriter.rewrite(requests), strict=True)
        ]
        rejected = {part.line for part, readings in zip(parts, outputs, strict=True) if not readings}
        with self._counting:
            if self.rejected is not None:
                self.rejected += len(rejected)
        weights: dict[int, dict[str, float]] = {}
        for part, readings in zip(parts, outputs, strict=True):
            for token, start, end in part.words:
                forms: defaultdict[str, float] = defaultdict(float)
                for marks, weight in () if part.line in rejected else readings:
                    if all(
                        map(agrees, (letter.marks for letter in part.letters[start:end]), marks[start:end])
                    ):
                        added = [select(mark, self._learned) for mark in marks[start:end]]
                        forms[self.orthography.add_marks(tokens[token], added)] += weight
                weights[token] = or_as_typed(tokens[token], forms)
        return lattice_of(tokens, weights, "network")

    def _source(self, window: Window) -> list[int]:
        return self._rewriter.encode("".join(as_input(self.orthography, window.letters, self._learned)))

    def _fits(self, window: Window) -> bool:
        """Whether the longest output has room."""
        typed = self._rewriter.encode(self.orthography.spell(window.letters))
        growth = _MOST_GROWTH if self._rewriter.encode("é")[2:] else 3
        return len(typed) + (growth - 1) * len(window.letters) <= self._rewriter.most_tokens

    def _readings(self, window: Window, hypotheses: list[Hypothesis]) -> list[tuple[list[str], float]]:
        """Each output's marks for every letter, and its weight. None if the best changed the skeleton."""
        readings: list[tuple[list[str], float]] = []
        for hypothesis in hypotheses:
            if hypothesis.cursor:
                marks = [
                    old.marks + new
                    for old, new in zip(window.letters, hypothesis.cursor.marks(), strict=True)
                ]
            else:
                letters = self.orthography.letters(self._rewriter.decode(hypothesis))
                if [letter.base for letter in letters] != [letter.base for letter in window.letters]:
                    if readings:
                        continue
                    break
                marks = [letter.marks for letter in letters]
            readings.append(
                (marks, math.exp(max(hypothesis.log_probability - hypotheses[0].log_probability, -60)))
            )
        return readings


class SequenceTransliterator:
    """One word at a time, without context."""

    joins: frozenset[str] = frozenset()

    def __init__(self, orthography: Orthography, rewriter: Rewriter) -> None:
        self.orthography, self._rewriter = orthography, rewriter
        self._cache: dict[str, dict[str, float]] = {}

    def read(self, passage: Passage) -> Lattice:
        # A full cache is replaced rather than emptied, so that other threads keep the one they hold.
        if len(cache := self._cache) > _CACHED_WORDS:
            cache = self._cache = {}
        tokens, rewriter = passage.tokens, self._rewriter
        keys = {
            i: roman_key(token)
            for i, token in enumerate(tokens)
            if is_word(token, self.orthography.word_pattern)
        }
        new = {key: rewriter.encode(key) for key in set(keys.values()).difference(cache)}
        new = {key: ids for key, ids in new.items() if len(ids) <= rewriter.most_tokens}
        outputs = rewriter.rewrite([(ids, None) for ids in new.values()])
        cache.update(zip(new, map(self._spellings, outputs), strict=True))
        return lattice_of(tokens, {index: cache.get(key, {}) for index, key in keys.items()}, "network")

    def _spellings(self, hypotheses: list[Hypothesis]) -> dict[str, float]:
        """Those outputs that are words of the target script. With none, the word stays as typed."""
        spellings: defaultdict[str, float] = defaultdict(float)
        for hypothesis in hypotheses:
            words = self._rewriter.decode(hypothesis).split()
            letters = "".join(words).replace("\N{ZERO WIDTH NON-JOINER}", "")
            if self.orthography.native_word_pattern.fullmatch(letters):
                spellings[" ".join(words)] += math.exp(max(hypothesis.log_probability, -60))
        return spellings


def sequence_backend(
    orthography: Orthography, rewriter: Rewriter, settings: Seq2SeqSettings, constrained: bool
) -> Backend:
    if orthography.task == "transliterate":
        return SequenceTransliterator(orthography, rewriter)
    return SequenceRestorer(
        orthography, rewriter, settings.learned(orthography), settings.window, constrained
    )
