"""`zabar review`"""

import json
from pathlib import Path
from typing import Any

import click

from zabar.cli.systems import FILE, echo_table, open_systems, system_options
from zabar.errors import InputError, needs_extra
from zabar.evaluation.gold import read_inputs
from zabar.evaluation.ratings import read_key, summarize
from zabar.evaluation.results import difference_cells, with_interval
from zabar.evaluation.scoring import Trial
from zabar.files import atomic_write


@click.group()
def review() -> None:
    """Have native speakers rate outputs, blind to the system."""


@review.command()
@click.argument("text", type=FILE)
@click.option("-o", "--output", type=FILE, metavar="SHEET.xlsx", required=True, help="The sheet to write.")
@click.option(
    "-n",
    "--size",
    type=click.IntRange(1, 100_000),
    default=60,
    show_default=True,
    metavar="N",
    help="Inputs to draw.",
)
@system_options
def draw(text: Path, output: Path, size: int, **options: Any) -> None:
    """Draw a sample of outputs into a sheet.

    TEXT has a sentence a line, or is a gold file. Its marks are removed to make the inputs. Give each
    rater a copy of the sheet, and keep the key that is written beside it: it names each row's system.

    \b
      zabar review draw -l ks test.txt -o sheet.xlsx
      zabar review draw --model ks --model my-model test.txt -o sheet.xlsx
    """
    key_path = output.with_suffix(".key.json")
    if output.suffix.lower() != ".xlsx":
        raise InputError(f"the sheet is a workbook, not {output}: give a name that ends in .xlsx")
    for path in output, key_path:
        if path.exists():
            raise InputError(f"{path} exists, and ratings may depend on it: remove it, or give another name")
    with needs_extra("train"):
        from zabar.evaluation.sheets import sample, workbook
    systems, orthography, only = open_systems(options)
    items, key = sample(
        Trial(read_inputs(text, orthography), orthography, only, seed=options["seed"]), systems, size
    )
    with atomic_write(output) as sheet_file, atomic_write(key_path) as key_file:
        sheet_file.write(workbook(items, orthography))
        key_file.write(json.dumps(key, indent=1).encode())
    click.echo(f"Wrote {len(items)} items to {output}. Keep {key_path} from the raters.")


@review.command()
@click.argument("sheets", nargs=-1, required=True, type=FILE)
@click.option(
    "--key", type=FILE, metavar="FILE", help="The key that was drawn with the sheet, for a mean by system."
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def score(sheets: tuple[Path, ...], key: Path | None, as_json: bool) -> None:
    """Sum up filled SHEETS, one from each rater.

    \b
      zabar review score first.xlsx second.csv --key sheet.key.json
    """
    summary = summarize(sheets, read_key(key) if key else None)
    if as_json:
        click.echo(json.dumps(summary.to_dict(), indent=1))
        return
    extent = f"raters: {summary.raters}, items: {summary.items}, ratings: {summary.ratings}"
    click.echo(f"{extent}; 95% intervals in brackets")
    rows = [[f"mean rating of {name}", with_interval(mean, 1)] for name, mean in summary.means.items()]
    if summary.difference:
        rows.append(["difference", ", p = ".join(difference_cells(summary.difference, 1))])
    if summary.mean_disagreement is None:
        rows.append(["agreement", "none can be given: no item has two raters"])
    else:
        alpha = "undefined: all ratings are the same" if summary.alpha is None else f"{summary.alpha:.3f}"
        rows.append(["agreement: Krippendorff's alpha", alpha])
        rows.append(["mean gap between two raters", f"{summary.mean_disagreement:.1f}"])
    echo_table(rows)
