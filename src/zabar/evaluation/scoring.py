"""Puts a system to the test: makes its inputs, judges its outputs and computes the scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from zabar.engine.analysis import Analysis
from zabar.engine.model import Model
from zabar.errors import InputError
from zabar.evaluation import metrics
from zabar.evaluation.gold import Example, Gold, Typing, read_gold
from zabar.evaluation.outcomes import Outcome, Verdict
from zabar.evaluation.outputs import analyses
from zabar.evaluation.restoration import RestorationJudge, count_density
from zabar.evaluation.tally import Tally
from zabar.evaluation.transliteration import judge_sentence, judge_word
from zabar.text.orthography import Orthography

Marks = str | Iterable[str] | None


@dataclass(frozen=True)
class Trial:
    """Gold data and the conditions under which every system is scored on it."""

    gold: Gold
    orthography: Orthography
    only: frozenset[str] | None = None
    typing: Typing = "bare"
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.gold.examples:
            raise InputError(f"{self.gold.name} is empty: give at least one line")
        if (self.gold.kind == "marked") != (self.orthography.task == "restore"):
            needed = "marked text" if self.orthography.task == "restore" else "word or sentence pairs"
            raise InputError(f"{self.gold.name} cannot score {self.orthography.name}: give {needed}")

    @cached_property
    def examples(self) -> tuple[Example, ...]:
        return self.gold.as_typed(self.orthography, self.typing, self.only, self.seed).examples

    @cached_property
    def metrics(self) -> list[metrics.Metric]:
        if self.gold.kind != "marked":
            return (
                metrics.LEXICON if self.gold.kind == "lexicon" else metrics.SENTENCES
            ) + metrics.CONFIDENCE
        changed = [metrics.WORDS_CHANGED] if self.typing == "as-is" else []
        return (
            changed
            + metrics.restoration_metrics(self.orthography.marks)
            + metrics.DENSITY
            + metrics.CONFIDENCE
        )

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
    return trial.tally(verdicts).scores([metric for metric in trial.metrics if ":" not in metric.name])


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
