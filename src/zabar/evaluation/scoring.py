"""Puts a system to the test: makes its inputs, judges its outputs and computes the scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from zabar.engine.analysis import Analysis
from zabar.engine.model import Model
from zabar.errors import InputError, needs_extra
from zabar.evaluation.gold import Example, Gold, Typing, read_gold
from zabar.evaluation.metrics import (
    CONFIDENCE,
    DENSITY,
    LEXICON,
    RESTORATION,
    SENTENCES,
    WORDS_CHANGED,
    Metric,
    mark_metrics,
)
from zabar.evaluation.outcomes import Outcome, Verdict
from zabar.evaluation.outputs import analyses
from zabar.evaluation.restoration import RestorationJudge, count_density
from zabar.evaluation.tally import Tally
from zabar.evaluation.transliteration import judge_sentence, judge_word
from zabar.text.orthography import Orthography

if TYPE_CHECKING:
    from zabar.evaluation.overlap import Overlap

Marks = str | Iterable[str] | None


@dataclass(frozen=True)
class Trial:
    """Gold data and the conditions under which every system is scored on it."""

    gold: Gold
    orthography: Orthography
    only: frozenset[str] | None = None
    typing: Typing = "bare"
    seed: int = 0
    bleu: bool = False
    translations: Sequence[str] | None = None
    """Inputs from a translation system. Their words are not the gold's, so only BLEU and its like apply."""

    def __post_init__(self) -> None:
        if not self.gold.examples:
            raise InputError(f"{self.gold.name} is empty: give at least one line")
        if (self.gold.kind == "marked") != (self.orthography.task == "restore"):
            needed = "marked text" if self.orthography.task == "restore" else "word or sentence pairs"
            raise InputError(f"{self.gold.name} cannot score {self.orthography.name}: give {needed}")
        if self.gold.kind == "lexicon" and self.overlap:
            raise InputError(
                f"BLEU is a score of sentences, but {self.gold.name} holds single words: leave it out"
            )

    @cached_property
    def overlap(self) -> "Overlap | None":
        if not self.bleu and self.translations is None:
            return None
        with needs_extra("train"):
            from zabar.evaluation.overlap import Overlap
        return Overlap(self.orthography)

    @cached_property
    def examples(self) -> tuple[Example, ...]:
        if self.translations is not None:
            return self.gold.given(self.translations).examples
        return self.gold.as_typed(self.orthography, self.typing, self.only, self.seed).examples

    @cached_property
    def metrics(self) -> list[Metric]:
        overlap = self.overlap.metrics if self.overlap else []
        if self.translations is not None:
            return overlap + DENSITY
        if self.gold.kind != "marked":
            return (LEXICON if self.gold.kind == "lexicon" else SENTENCES) + overlap + CONFIDENCE
        changed = [WORDS_CHANGED] if self.typing == "as-is" else []
        return changed + RESTORATION + overlap + DENSITY + CONFIDENCE + mark_metrics(self.orthography.marks)

    def run(self, model: Model) -> Iterator[Analysis]:
        return analyses(model, [example.typed for example in self.examples])

    def verdicts(self, outputs: Iterable[Analysis]) -> Iterator[Verdict]:
        judges: dict[str, Callable[[Example, Analysis], Verdict]] = {
            "marked": RestorationJudge(self.orthography, self.only),
            "lexicon": partial(judge_word, self.orthography),
            "sentences": partial(judge_sentence, self.orthography),
        }
        for example, output in zip(self.examples, outputs, strict=True):
            verdict = judges[self.gold.kind](example, output)
            if self.gold.kind == "marked":
                verdict.counts.update(
                    count_density(self.orthography, self.only, example.references[0], output.text)
                )
            if self.overlap:
                verdict.counts.update(self.overlap.count(example.references[0], output.text))
            yield verdict

    def tally(self, verdicts: Iterable[Verdict]) -> Tally:
        return Tally.of(verdicts, len(self.examples))


def _model_trial(
    model: Model, gold: str | Path | Gold, only: Marks, limit: int | None, typing: Typing
) -> tuple[Trial, Iterator[Verdict]]:
    model = model if only is None else model.with_options(only=only)
    data = gold if isinstance(gold, Gold) else read_gold(gold, model.orthography)
    trial = Trial(data.first(limit), model.orthography, model.settings.only, typing)
    return trial, trial.verdicts(trial.run(model))


def score_model(
    model: Model,
    gold: str | Path | Gold,
    *,
    only: Marks = None,
    limit: int | None = None,
    typing: Typing = "bare",
) -> dict[str, float]:
    """A model's scores on the first `limit` examples of a gold file, without those of single marks."""
    trial, verdicts = _model_trial(model, gold, only, limit, typing)
    return trial.tally(verdicts).scores([metric for metric in trial.metrics if not metric.mark])


def word_outcomes(
    model: Model,
    gold: str | Path | Gold,
    *,
    only: Marks = None,
    limit: int | None = None,
    typing: Typing = "bare",
) -> Iterator[Outcome]:
    """Each word that `score_model` scores, in order."""
    for verdict in _model_trial(model, gold, only, limit, typing)[1]:
        yield from verdict.outcomes


def score_texts(
    predictions: Sequence[str], gold: Gold, orthography: Orthography, *, only: Marks = None
) -> dict[str, float]:
    """Every score of one prediction for each example."""
    if len(predictions) != len(gold.examples):
        raise InputError(
            f"{len(predictions)} predictions for {len(gold.examples)} examples: give one for each"
        )
    trial = Trial(gold, orthography, None if only is None else orthography.marks_named(only))
    return trial.tally(trial.verdicts(Analysis(text, ()) for text in predictions)).scores(trial.metrics)
