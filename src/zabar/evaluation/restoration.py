"""Counts the letters, marks and words that a restored line has right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from zabar.engine.analysis import Analysis
from zabar.evaluation.alignment import aligned, letter_pairs, standard
from zabar.evaluation.gold import Example
from zabar.evaluation.outcomes import Counts, Outcome, Verdict
from zabar.text.orthography import Orthography

LENIENT = "lenient_"
"""Starts the name of a count or score that forgives differences of style."""


class _Word(NamedTuple):
    start: int
    skeleton: str
    spelling: str


@dataclass(frozen=True)
class RestorationJudge:
    """With `only`, the other marks were given, so they earn no credit in the scores of marks."""

    orthography: Orthography
    only: frozenset[str] | None = None

    @cached_property
    def _names(self) -> dict[str, str]:
        marks = self.orthography.marks
        return {mark: name for name, mark in marks.items() if self.only is None or mark in self.only}

    def __call__(self, example: Example, output: Analysis) -> Verdict:
        orthography = self.orthography
        gold, predicted = standard(orthography, example.references[0]), standard(orthography, output.text)
        outcomes = list(self._outcomes(example.references[0], output))
        counts = self._count(gold, predicted, outcomes)
        if orthography.has_styles:
            gold, predicted = orthography.without_style(gold), orthography.without_style(predicted)
            lenient = self._count(gold, predicted, list(self._outcomes(gold, Analysis(predicted, ()))))
            counts |= {LENIENT + name: value for name, value in lenient.items() if ":" not in name}
        return Verdict(example, output, counts, outcomes)

    def _outcomes(self, gold: str, output: Analysis) -> Iterator[Outcome]:
        analysed = {word.output_start: word for word in output.words}
        wanted, written = self._words(gold), self._words(output.text)
        for left, right in aligned([word.skeleton for word in wanted], [word.skeleton for word in written]):
            if left is not None:
                spelling = "" if right is None else written[right].spelling
                word = None if right is None else analysed.get(written[right].start)
                yield Outcome(wanted[left].spelling, spelling, spelling == wanted[left].spelling, word)

    def _words(self, text: str) -> list[_Word]:
        found = self.orthography.word_pattern.finditer(text)
        words = (_Word(word.start(), *_forms(self.orthography, word[0])) for word in found)
        return [word for word in words if word.skeleton]  # a lone tatweel has no letters

    def _count(self, gold: str, predicted: str, outcomes: Sequence[Outcome]) -> Counts:
        counts: Counts = defaultdict(
            float,
            lines=1,
            lines_right=gold == predicted,
            words=len(outcomes),
            words_right=sum(outcome.right for outcome in outcomes),
            wer_words=len(gold.split()),
            wer_edits=Levenshtein.distance(gold.split(), predicted.split()),
        )
        markable = self.orthography.markable or ()
        letters = self.orthography.letters
        for wanted, written in letter_pairs(letters(gold), letters(predicted)):
            wrong = wanted != written
            counts["letters_wrong"] += wrong and any(one and one.base != " " for one in (wanted, written))
            if wanted and wanted.base != " ":
                counts["letters"] += 1
                if wanted.base in markable:
                    counts["markable"] += 1
                    counts["markable_right"] += not wrong
            wanted_marks, written_marks = wanted.marks if wanted else "", written.marks if written else ""
            if wanted_marks or written_marks:
                same_base = bool(wanted and written and wanted.base == written.base)
                self._count_marks(counts, wanted_marks, written_marks, same_base)
                if not self._names.keys().isdisjoint(wanted_marks):
                    counts["marked"] += 1
                    counts["marked_wrong"] += wrong
        return counts

    def _count_marks(self, counts: Counts, wanted: str, written: str, same_base: bool) -> None:
        shared = [mark for mark in wanted if mark in written and same_base]
        for kind, marks in ("marks_wanted", wanted), ("marks_written", written), ("marks_right", shared):
            for mark in marks:
                if name := self._names.get(mark):
                    counts[kind] += 1
                    counts[f"{kind}:{name}"] += 1


@lru_cache(1 << 15)
def _forms(orthography: Orthography, word: str) -> tuple[str, str]:
    return orthography.skeleton(word), standard(orthography, word)


def count_density(orthography: Orthography, only: frozenset[str] | None, gold: str, predicted: str) -> Counts:
    """Marks, and the characters that they are spread over: letters, spaces and punctuation."""
    counts: Counts = {}
    for side, text in ("gold", gold), ("predicted", predicted):
        letters = orthography.letters(" ".join(text.split()))
        marks = "".join([letter.marks for letter in letters])
        counts[f"{side}_characters"] = len(letters)
        counts[f"{side}_marks"] = len(marks) if only is None else sum(map(marks.count, only))
    return counts
