"""The calibration plot and the plot of a sweep."""

import io
from collections.abc import Sequence

import matplotlib
from matplotlib.figure import Figure

from zabar.evaluation.breakdown import Breakdown
from zabar.evaluation.sweep import Sweep

_BLUE, _GREY = "#1f5fa8", "#777777"


def rendered(figure: Figure, format: str) -> bytes:
    """The same figure gives the same bytes."""
    file = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    with matplotlib.rc_context({"svg.hashsalt": "zabar"}):
        figure.savefig(file, format=format, dpi=150, metadata=undated)
    return file.getvalue()


def calibration_plot(breakdown: Breakdown) -> Figure:
    figure = Figure(figsize=(5, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle="--", linewidth=1, label="perfectly calibrated")
    confidences, accuracies, _ = zip(*breakdown.calibration(), strict=True)
    axes.plot(
        confidences, accuracies, color=_BLUE, marker="o", clip_on=False, label="model (number of words)"
    )
    for confidence, accuracy, size in breakdown.calibration():
        axes.annotate(
            f"{size:,}", (confidence, accuracy), (-5, 5), textcoords="offset points", ha="right", size=8
        )
    axes.set(xlim=(0, 1), ylim=(0, 1.05), xlabel="mean confidence", ylabel="share of words right")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    return figure


def sweep_plot(sweeps: Sequence[Sweep]) -> Figure:
    """For each sweep, its score and the density of marks, side by side."""
    figure = Figure(figsize=(9, 3.4 * len(sweeps)), layout="constrained")
    for sweep, (score, density) in zip(sweeps, figure.subplots(len(sweeps), 2, squeeze=False), strict=True):
        biases = list(sweep.results)
        score.plot(biases, sweep.values(sweep.metric.name), color=_BLUE, marker="o")
        score.set_title(sweep.results[sweep.best].trial.gold.name[-50:], loc="left", size=9, parse_math=False)
        density.plot(biases, sweep.values("marks_per_100"), color=_BLUE, marker="o", label="model")
        density.plot(biases, sweep.values("gold_marks_per_100"), color=_GREY, linestyle="--", label="gold")
        for axes, label in (score, sweep.metric.label), (density, "marks per 100 characters"):
            axes.axvline(sweep.best, color="#b3261e", linewidth=1, label=f"best bias: {sweep.best:g}")
            axes.set(xlabel="none bias", ylabel=label)
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False)
    return figure
