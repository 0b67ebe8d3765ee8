"""The full evaluation of one or two systems on one gold file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from zabar.evaluation.outcomes import Verdict
from zabar.evaluation.resampling import RESAMPLES, Difference, Estimate, compare, estimate
from zabar.evaluation.scoring import Trial
from zabar.evaluation.systems import System, checksum

Watcher = Callable[[System, Verdict], object]


@dataclass(frozen=True)
class Scorecard:
    name: str
    signature: str
    scores: dict[str, Estimate]
    rejected: int | None = None
    """The lines that the model's guard sent back unchanged."""


@dataclass(frozen=True)
class Result:
    trial: Trial
    sizes: dict[str, int]
    cards: list[Scorecard]
    differences: dict[str, Difference]

    @property
    def extent(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.sizes.items())

    def table(self) -> list[list[str]]:
        """A header, then a row for each score that some system has."""
        rows = [["", *(card.name for card in self.cards), *(["difference", "p"] if self.differences else [])]]
        for metric in self.trial.metrics:
            cells = [with_interval(card.scores.get(metric.name), metric.decimals) for card in self.cards]
            if any(cells):
                if self.differences:
                    cells += difference_cells(self.differences.get(metric.name), metric.decimals)
                rows.append([metric.label, *cells])
        if any(card.rejected is not None for card in self.cards):
            counts = ["" if card.rejected is None else f"{card.rejected:,}" for card in self.cards]
            rows.append(["lines rejected by the guard", *counts, *[""] * 2 * bool(self.differences)])
        return rows

    def to_dict(self) -> dict[str, Any]:
        systems = [
            {name: value for name, value in vars(card).items() if value is not None}
            | {"scores": {name: score._asdict() for name, score in card.scores.items()}}
            for card in self.cards
        ]
        differences = {name: difference._asdict() for name, difference in self.differences.items()}
        paired = {"differences": differences} if differences else {}
        return {"gold": self.trial.gold.name, "counts": self.sizes, "systems": systems, **paired}


def with_interval(score: Estimate | Difference | None, decimals: int, sign: str = "") -> str:
    if score is None:
        return ""
    value, low, high = (f"{number:{sign}z.{decimals}f}" for number in score[:3])
    return f"{value} [{low}, {high}]"


def difference_cells(difference: Difference | None, decimals: int) -> list[str]:
    return [with_interval(difference, decimals, "+"), f"{difference.p:.3f}" if difference else ""]


def signature(trial: Trial, system: System, resamples: int) -> str:
    """Everything that a score depends on. Scores are comparable where only the system's part differs."""
    orthography = trial.orthography
    only = [name for name, mark in orthography.marks.items() if mark in (trial.only or ())]
    parts = {
        "zabar": version("zabar"),
        "lang": orthography.code,
        "orthography": checksum(orthography.source),
        "gold": checksum([(example.typed, example.references) for example in trial.gold.examples]),
        "typing": trial.typing
        if trial.translations is None
        else f"translations-{checksum(trial.translations)}",
        **({"only": ",".join(only)} if only else {}),
        **(trial.overlap.signature if trial.overlap else {}),
        "resamples": resamples,
        "seed": trial.seed,
        **system.signature(),
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _watched(system: System, verdicts: Iterable[Verdict], watch: Watcher) -> Iterator[Verdict]:
    for verdict in verdicts:
        watch(system, verdict)
        yield verdict


def score_systems(
    trial: Trial, systems: Sequence[System], resamples: int = RESAMPLES, watch: Watcher = lambda *_: None
) -> Result:
    """`watch` sees each verdict as it is reached. Two systems get a paired test."""
    cards, tallies = [], []
    # Files are read and checked here, before any model has spent time.
    for system, outputs in [(system, system.outputs(trial)) for system in systems]:
        before = system.rejected()
        tallies.append(trial.tally(_watched(system, trial.verdicts(outputs), watch)))
        rejected = None if before is None else (system.rejected() or 0) - before
        scores = estimate(tallies[-1], trial.metrics, resamples, trial.seed)
        cards.append(Scorecard(system.name, signature(trial, system, resamples), scores, rejected))
    differences = compare(tallies[0], tallies[1], trial.metrics, resamples, trial.seed) if systems[1:] else {}
    return Result(trial, tallies[0].sizes(), cards, differences)
