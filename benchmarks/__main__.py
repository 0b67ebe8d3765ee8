"""The benchmark command."""

import importlib
import platform
import tempfile
import time
import traceback
from pathlib import Path

import click

from benchmarks.harness import Bench, Row, use_one_core
from zabar.loading import installed_models

SECTIONS = ("interfaces", "unseen", "startup", "scaling", "documents", "http", "prepare", "batch")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _line(row: Row) -> str:
    ratio = f"{_figure(row.value / row.against.value):>7}× {row.against.label}" if row.against else ""
    return f"  {row.label:<48}{_figure(row.value):>10} {row.unit:<13}{ratio}".rstrip()


def _processor() -> str:
    names = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    return next(names, platform.machine()).split(": ")[-1]


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of training and test data that the recipes use.",
)
@click.option(
    "-l", "--lang", "languages", multiple=True, metavar="CODE", help="[default: every installed model]"
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path.home() / ".cache" / "zabar-benchmarks",
    help="Where a peer that has to be trained is kept.",
)
def main(sections: tuple[str, ...], data: Path, languages: tuple[str, ...], cache: Path) -> None:
    """Time zabar and its peers on one core. Runs every section unless some are named."""
    use_one_core()
    click.echo(f"{_processor()}, Python {platform.python_version()}")
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(data.resolve(), Path(scratch), cache.resolve(), languages or list(installed_models()))
        for section in sections or SECTIONS:
            click.echo(f"\n{section}")
            start = time.perf_counter()
            try:
                for row in importlib.import_module(f"benchmarks.{section}").run(bench):
                    click.echo(_line(row))
            except Exception:  # the other sections' figures are still worth having
                traceback.print_exc()
                failed.append(section)
            click.echo(f"  ({time.perf_counter() - start:.0f} s)")
    if failed:
        raise click.ClickException(f"these sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
