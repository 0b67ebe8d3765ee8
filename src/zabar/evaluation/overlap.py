"""BLEU and chrF++, by sacrebleu, from counts that add up over sentences."""

import math
from functools import cached_property

import sacrebleu

from zabar.evaluation.alignment import standard
from zabar.evaluation.metrics import Metric, Totals
from zabar.evaluation.outcomes import Counts
from zabar.text.orthography import Orthography


class Overlap:
    """sacrebleu's own significance tests rest on the two underscored methods; it has no public twins."""

    def __init__(self, orthography: Orthography) -> None:
        self._orthography = orthography
        self._scorers = {"bleu": sacrebleu.BLEU(tokenize="13a"), "chrf": sacrebleu.CHRF(word_order=2)}
        self._columns = {
            name: [f"{name}:{index}" for index in range(len(self._statistics(name, "", "")))]
            for name in self._scorers
        }

    def _statistics(self, name: str, gold: str, predicted: str) -> list[int]:
        return list(self._scorers[name]._extract_corpus_statistics([predicted], [[gold]])[0])

    def count(self, gold: str, predicted: str) -> Counts:
        texts = standard(self._orthography, gold), standard(self._orthography, predicted)
        return {
            column: value
            for name, columns in self._columns.items()
            for column, value in zip(columns, self._statistics(name, *texts), strict=True)
        }

    def _score(self, name: str, totals: Totals) -> float:
        statistics = [round(totals[column]) for column in self._columns[name]]
        return float(self._scorers[name]._compute_score_from_stats(statistics).score)

    @cached_property
    def metrics(self) -> list[Metric]:
        def both(totals: Totals) -> float:
            return math.sqrt(self._score("bleu", totals) * self._score("chrf", totals))

        return [
            Metric("bleu", "BLEU", "high", lambda totals: self._score("bleu", totals), 2),
            Metric("chrf", "chrF++", "high", lambda totals: self._score("chrf", totals), 2),
            Metric("bleu_chrf", "√(BLEU × chrF++)", "high", both, 2),
        ]

    @property
    def signature(self) -> dict[str, str]:
        return {
            name: f"({scorer.get_signature().format(short=True)})" for name, scorer in self._scorers.items()
        }
