"""Scores a model at several values of the none bias, to find the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from zabar.engine.model import Model
from zabar.errors import InputError
from zabar.evaluation.metrics import Metric
from zabar.evaluation.results import Result, Watcher, score_systems, with_interval
from zabar.evaluation.scoring import Trial
from zabar.evaluation.systems import System

BIASES = tuple(step / 2 for step in range(-6, 7))
_SHOWN = ("precision", "recall", "f1", "derm", "word_accuracy", "bleu", "chrf", "marks_per_100")


@dataclass(frozen=True)
class Sweep:
    metric: Metric
    results: dict[float, Result]
    """By bias, ascending."""

    def values(self, name: str) -> list[float]:
        """NaN where a score is not defined, as precision is not when nothing is marked."""
        scores = (result.cards[0].scores.get(name) for result in self.results.values())
        return [score.value if score else float("nan") for score in scores]

    @property
    def best(self) -> float:
        """Of equally good biases, the one nearest to zero."""
        sign = 1 if self.metric.best == "high" else -1
        scores = {bias: result.cards[0].scores.get(self.metric.name) for bias, result in self.results.items()}
        return max((sign * score.value, -abs(bias), bias) for bias, score in scores.items() if score)[2]

    @property
    def conclusion(self) -> str:
        score = self.results[self.best].cards[0].scores[self.metric.name].value
        at_edge = len(self.results) > 1 and self.best in (min(self.results), max(self.results))
        return f"Best none bias: {self.best:g} ({self.metric.label} {score:.{self.metric.decimals}f})." + (
            " That is the end of the range, so a better one may lie beyond." if at_edge else ""
        )

    def table(self) -> list[list[str]]:
        metrics = self.results[self.best].trial.metrics
        others = [metric for metric in metrics if metric.name in _SHOWN and metric.name != self.metric.name]
        columns = [
            [f"{value:.{m.decimals}f}".replace("nan", "") for value in self.values(m.name)] for m in others
        ]
        rows = [["none bias", self.metric.label, *(metric.label for metric in others)]]
        for index, (bias, result) in enumerate(self.results.items()):
            score = with_interval(result.cards[0].scores.get(self.metric.name), self.metric.decimals)
            rows.append([f"{bias:g}" + " (best)" * (bias == self.best), score, *(c[index] for c in columns)])
        return rows

    def to_dict(self) -> dict[str, Any]:
        points = [
            {"none_bias": bias, **result.to_dict()["systems"][0]} for bias, result in self.results.items()
        ]
        return {"by": self.metric.name, "best": self.best, "points": points}


def sweep(
    trial: Trial, system: System, biases: Sequence[float], by: str | None, resamples: int, watch: Watcher
) -> Sweep:
    """`by` names the score to optimize: by default `bleu_chrf` if the trial has it, or else `f1`."""
    if not isinstance(system.source, Model) or trial.gold.kind != "marked":
        raise InputError(
            "only a model that restores marks has a none bias to sweep: give -l or --model for one"
        )
    goals = {metric.name: metric for metric in trial.metrics if metric.best}
    name = by or ("bleu_chrf" if trial.overlap else "f1")
    if name not in goals:
        names = ", ".join(key for key, metric in goals.items() if not metric.mark)
        raise InputError(f"no score here is named {name!r}: choose from {names}")
    models = {bias: system.source.with_options(none_bias=bias) for bias in sorted(biases)}
    results = {
        bias: score_systems(trial, [replace(system, source=model)], resamples, watch)
        for bias, model in models.items()
    }
    if not any(name in result.cards[0].scores for result in results.values()):
        raise InputError(f"{trial.gold.name} holds nothing that {name} measures: sweep by another score")
    return Sweep(goals[name], results)
