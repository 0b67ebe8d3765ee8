"""A masked language model, untrained for the job, chooses among each word's candidates."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from zabar.engine.lattice import Lattice, Source
from zabar.pretrained.batches import token_inputs
from zabar.pretrained.hub import Network, Tokenizer, most_tokens
from zabar.pretrained.lines import Window, around, lattice_of, letters_of, or_as_typed, read_lines
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage

Candidates = Callable[[str], dict[str, float]]
"""A word's forms, each with a weight that says how common it is."""

_CONTEXT_LETTERS = 56
_MOST_CANDIDATES = 4
_RAREST_SHARE = 0.01
_PRIOR_WEIGHT = 1.0
_SURE = 0.95
_TOKENS_PER_BATCH = 2048


class Blank(NamedTuple):
    """Token ids with some masked, and what a candidate has in their place."""

    ids: tuple[int, ...]
    start: int
    answer: tuple[int, ...]


def _shared_start(rows: Sequence[Sequence[int]]) -> int:
    columns = zip(*rows, strict=False)
    return next((n for n, column in enumerate(columns) if len(set(column)) > 1), min(map(len, rows)))


def _shares(log_weights: dict[str, float]) -> dict[str, float]:
    top = max(log_weights.values())
    total = sum(math.exp(weight - top) for weight in log_weights.values())
    return {form: math.exp(weight - top) / total for form, weight in log_weights.items()}


class MaskedScorer:
    """Says how well each of several texts, which differ in one word, reads."""

    def __init__(self, network: Network, tokenizer: Tokenizer) -> None:
        self._network, self._tokenizer = network, tokenizer
        self._most_tokens = most_tokens(network, tokenizer)
        self._wanted = threading.local()
        network.base_model.register_forward_hook(self._keep_masked_states)

    def _keep_masked_states(self, module: torch.nn.Module, inputs: Any, output: Any) -> None:
        """Spares the output layer, which can be the larger part of the model, all other positions."""
        output["last_hidden_state"] = output.last_hidden_state[self._wanted.positions][None]

    def fits(self, text: str, word: str) -> bool:
        """With room for another form of the word, which has at most a token for each byte."""
        return len(self._tokenizer(text, verbose=False)["input_ids"]) + 3 * len(word) <= self._most_tokens

    def blanks(self, texts: list[str]) -> list[Blank]:
        """Only the tokens in which the texts differ are masked, so a shared stem stays as evidence."""
        rows = self._tokenizer(texts, verbose=False)["input_ids"]
        shortest = min(map(len, rows))
        start = min(_shared_start(rows), shortest - 1)
        shared_end = min(_shared_start([row[::-1] for row in rows]), shortest - start - 1)
        blanks = []
        for row in rows:
            end = len(row) - shared_end
            masked = (*row[:start], *[self._tokenizer.mask_token_id] * (end - start), *row[end:])
            blanks.append(Blank(masked, start, tuple(row[start:end])))
        return blanks

    def scores(self, blanks: Sequence[Blank]) -> dict[Blank, float]:
        """The mean log probability of each answer's tokens: a sum would favour answers of few."""
        asked: dict[tuple[tuple[int, ...], int, int], list[Blank]] = {}
        for blank in sorted(blanks, key=lambda blank: len(blank.ids)):
            asked.setdefault((blank.ids, blank.start, len(blank.answer)), []).append(blank)
        questions, scores = list(asked), {}
        size = max(1, _TOKENS_PER_BATCH // max((len(blank.ids) for blank in blanks), default=1))
        for first in range(0, len(questions), size):
            batch = questions[first : first + size]
            for question, table in zip(batch, self._predict(batch), strict=True):
                for blank in asked[question]:
                    scores[blank] = table[range(len(table)), list(blank.answer)].mean().item()
        return scores

    def _predict(self, batch: list[tuple[tuple[int, ...], int, int]]) -> Sequence[torch.Tensor]:
        places = [(row, start + n) for row, (_, start, count) in enumerate(batch) for n in range(count)]
        self._wanted.positions = tuple(map(list, zip(*places, strict=True)))
        inputs = token_inputs(
            [ids for ids, _, _ in batch], self._tokenizer.pad_token_id, self._network.device
        )
        with torch.inference_mode():
            table: torch.Tensor = self._network(**inputs).logits[0].float().log_softmax(-1)
            return table.split_with_sizes([count for _, _, count in batch])


class MaskedLM:
    """Each pass scores the open words of a line and settles the surest, which the rest then see as context.

    A batch holds the questions of one line only, so no other line can sway its rounding.
    """

    joins: frozenset[str] = frozenset()

    def __init__(
        self,
        orthography: Orthography,
        scorer: MaskedScorer,
        candidates: Candidates,
        source: Source,
        passes: int,
    ) -> None:
        self.orthography = orthography
        self._scorer, self._candidates, self._source, self._passes = scorer, candidates, source, passes

    def read(self, passage: Passage) -> Lattice:
        tokens = passage.tokens
        weights: dict[int, dict[str, float]] = {}
        for line in read_lines(self.orthography, passage):
            shares = self._refine(line, [self._prior(tokens[word.token]) for word in line.words])
            for word, forms in zip(line.words, shares, strict=True):
                weights[word.token] = or_as_typed(tokens[word.token], forms)
        return lattice_of(tokens, weights, self._source)

    def _prior(self, word: str) -> dict[str, float]:
        forms = sorted(self._candidates(word).items(), key=lambda form: -form[1])[:_MOST_CANDIDATES]
        likely = {form: weight for form, weight in forms if weight >= _RAREST_SHARE * forms[0][1]}
        return likely or {word: 1.0}

    def _refine(self, line: Window, priors: list[dict[str, float]]) -> list[dict[str, float]]:
        shares, scores = priors.copy(), dict[Blank, float]()
        for index in range(len(priors)):
            self._write(line, index, shares[index])
        undecided = [index for index, prior in enumerate(priors) if len(prior) > 1]
        for passes_left in range(self._passes, 0, -1):
            blanks = {index: self._blanks(line, index, priors[index]) for index in undecided}
            scores |= self._scorer.scores(
                [blank for row in blanks.values() for blank in row if blank not in scores]
            )
            for index, row in blanks.items():
                weighed = zip(priors[index].items(), row, strict=True)
                shares[index] = _shares(
                    {form: _PRIOR_WEIGHT * math.log(p) + scores[blank] for (form, p), blank in weighed}
                )
            sureness = {index: max(shares[index].values()) for index in undecided}
            undecided.sort(key=lambda index: -sureness[index])
            settled = max(math.ceil(len(undecided) / passes_left), sum(p >= _SURE for p in sureness.values()))
            for index in undecided[:settled]:
                self._write(line, index, shares[index])
            undecided = undecided[settled:]
        return shares

    def _write(self, line: Window, index: int, shares: dict[str, float]) -> None:
        _, start, end = line.words[index]
        line.letters[start:end] = letters_of(self.orthography, max(shares, key=shares.__getitem__))

    def _blanks(self, line: Window, index: int, forms: dict[str, float]) -> list[Blank]:
        spell, word = self.orthography.spell, next(iter(forms))
        window = around(line, index, _CONTEXT_LETTERS, lambda w: self._scorer.fits(spell(w.letters), word))
        [(_, start, end)] = window.words
        before, after = spell(window.letters[:start]), spell(window.letters[end:])
        return self._scorer.blanks([before + self.orthography.normalize(form) + after for form in forms])
