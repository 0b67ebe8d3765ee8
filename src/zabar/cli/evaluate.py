"""`zabar evaluate`"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from zabar.cli.options import progress
from zabar.cli.systems import FILE, echo_table, open_systems, system_options
from zabar.errors import InputError, needs_extra
from zabar.evaluation.breakdown import Breakdown, read_frequencies
from zabar.evaluation.chapters import Chapter
from zabar.evaluation.gold import Typing, read_gold
from zabar.evaluation.outcomes import Verdict
from zabar.evaluation.predictions import read_predictions
from zabar.evaluation.resampling import RESAMPLES
from zabar.evaluation.results import score_systems
from zabar.evaluation.scoring import Trial
from zabar.evaluation.sweep import BIASES, sweep
from zabar.evaluation.systems import System
from zabar.files import atomic_write
from zabar.text.orthography import Orthography

_PLOT_FORMATS = ("png", "svg", "pdf")


def _numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else sorted({float(part) for part in text.split(",")})
    except ValueError:
        raise click.BadParameter("give numbers with commas between, such as -1,0,1.5") from None


@click.command()
@click.argument("gold", nargs=-1, required=True, type=FILE)
@system_options
@click.option(
    "--typing",
    type=click.Choice(get_args(Typing)),
    default="bare",
    show_default=True,
    help="The input made from the gold: without marks, unchanged, with every other word marked, "
    "or (Roman text) with half of the vowels inside words dropped.",
)
@click.option("--bleu", is_flag=True, help="Add BLEU, chrF++ and their geometric mean.")
@click.option(
    "--translations",
    type=FILE,
    metavar="FILE",
    help="Take this output of a translation system as the input, and give only the scores of --bleu.",
)
@click.option("--sweep", is_flag=True, help="Try several values of the none bias, and name the best.")
@click.option("--biases", callback=_numbers, metavar="B,B,…", help="To sweep. [default: -3 to 3 by 0.5]")
@click.option("--sweep-by", metavar="SCORE", help="To optimize. [default: f1, or bleu_chrf if computed]")
@click.option("--plot", type=FILE, metavar="FILE", help="Draw the sweep in a .png, .svg or .pdf file.")
@click.option("--report", type=FILE, metavar="FILE.html", help="Write a page that shows the errors.")
@click.option("--word-counts", type=FILE, metavar="FILE", help="Rows of word and count, for the report.")
@click.option(
    "--resamples",
    type=click.IntRange(1, 100_000),
    default=RESAMPLES,
    show_default=True,
    metavar="N",
    help="For intervals and tests.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def evaluate(gold: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Score a model or a file of predictions, or two side by side.

    GOLD is text with its marks (plain lines, an id/text table, or a file from `zabar prepare`), a
    Dakshina lexicon, or a .native.txt file of sentences with its .roman.txt beside it.

    \b
      zabar evaluate -l sk test.txt --report errors.html
      zabar evaluate -l sk test.tsv --predictions predictions.tsv
      zabar evaluate --model ks --model my-model test.txt
    """
    options["sweep"] = any(options[name] for name in ("sweep", "biases", "sweep_by", "plot"))
    _check(gold, options)
    if options["report"] or options["plot"]:
        with needs_extra("train"):
            from zabar.evaluation.plots import rendered, sweep_plot
            from zabar.evaluation.report import report_page
    systems, orthography, only = open_systems(options)
    trials = [_trial(path, orthography, only, options) for path in gold]
    frequencies = options["word_counts"] and read_frequencies(options["word_counts"], orthography)
    chapters = []
    for trial in trials:
        chapters.append(_chapter(trial, systems, frequencies, options))
        if not as_json:
            _echo(chapters[-1])
    if as_json:
        click.echo(json.dumps([chapter.to_dict() for chapter in chapters], indent=1))
    if path := options["report"]:
        with atomic_write(path) as file:
            file.write(report_page(chapters).encode(errors="replace"))
    if path := options["plot"]:
        with atomic_write(path) as file:
            figure = sweep_plot([chapter.sweep for chapter in chapters if chapter.sweep])
            file.write(rendered(figure, path.suffix[1:].lower()))


def _check(gold: Sequence[Path], options: Mapping[str, Any]) -> None:
    report, plot, translations = options["report"], options["plot"], options["translations"]
    if len(gold) > 1 and (options["predictions"] or translations):
        raise InputError("a file of predictions or translations belongs to one gold file: give only that one")
    if options["sweep"] and len(options["models"]) + len(options["predictions"]) > 1:
        raise InputError("a sweep is of one model: leave out the second system")
    if translations and options["typing"] != "bare":
        raise InputError("--translations gives the input: leave out --typing")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is a web page, not {report}: give a name that ends in .html")
    if plot and plot.suffix[1:].lower() not in _PLOT_FORMATS:
        raise InputError(f"cannot draw a plot in {plot}: give a name that ends in .png, .svg or .pdf")


def _trial(
    path: Path, orthography: Orthography, only: frozenset[str] | None, options: Mapping[str, Any]
) -> Trial:
    gold = read_gold(path, orthography)
    source = options["translations"]
    translations = source and read_predictions(source, gold, orthography, translated=True)
    return Trial(gold, orthography, only, options["typing"], options["seed"], options["bleu"], translations)


def _chapter(
    trial: Trial,
    systems: Sequence[System],
    frequencies: Mapping[str, float] | None,
    options: Mapping[str, Any],
) -> Chapter:
    biases = (options["biases"] or BIASES) if options["sweep"] else ()
    breakdowns = {
        system.name: Breakdown(trial.orthography, frequencies) for system in systems if options["report"]
    }
    with progress(len(trial.examples) * (len(systems) + len(biases)), " lines", trial.gold.name) as advance:

        def watch(system: System, verdict: Verdict) -> None:
            advance(1)
            if breakdowns:
                breakdowns[system.name].add(verdict)

        resamples = options["resamples"]
        swept = (
            sweep(trial, systems[0], biases, options["sweep_by"], resamples, lambda *_: advance(1))
            if biases
            else None
        )
        return Chapter(score_systems(trial, systems, resamples, watch), list(breakdowns.values()), swept)


def _echo(chapter: Chapter) -> None:
    result = chapter.result
    click.echo(f"{result.trial.gold.name}: {result.extent}; 95% intervals in brackets")
    echo_table(result.table())
    for card in result.cards:
        click.echo(f"signature of {card.name}: {card.signature}")
    if chapter.sweep:
        click.echo()
        echo_table(chapter.sweep.table())
        click.echo(chapter.sweep.conclusion)
    click.echo()
