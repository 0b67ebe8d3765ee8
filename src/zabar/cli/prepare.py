"""`zabar prepare`"""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from zabar.cli.batch import workers_option
from zabar.cli.options import option_group, progress
from zabar.errors import InputError, needs_extra
from zabar.text.orthography import load_orthography

_corpus_options = option_group(
    click.option(
        "-l",
        "--lang",
        "language",
        metavar="CODE",
        required=True,
        help="A language code or an orthography file.",
    ),
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        metavar="DIR",
        required=True,
        help="The folder for the corpus.",
    ),
)


def _length_options(shortest: int, longest: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return option_group(
        click.option(
            "--min-chars",
            type=click.IntRange(1),
            default=shortest,
            show_default=True,
            metavar="N",
            help="Drop shorter sentences.",
        ),
        click.option(
            "--max-chars",
            type=click.IntRange(1),
            default=longest,
            show_default=True,
            metavar="N",
            help="Drop longer sentences.",
        ),
    )


def _shares(context: click.Context, parameter: click.Parameter, value: str) -> tuple[float, ...]:
    try:
        shares = tuple(float(share) for share in value.replace("/", ",").split(","))
    except ValueError:
        shares = ()
    if not (2 <= len(shares) <= 3 and shares[0] > 0 and min(shares) >= 0 and math.isfinite(sum(shares))):
        raise click.BadParameter("give the shares of train, val and test, such as 90,5,5")
    return shares


_pipeline_options = option_group(
    click.argument("sources", nargs=-1, required=True, metavar="FILE..."),
    _corpus_options,
    _length_options(1, 200),
    click.option(
        "--split",
        "shares",
        default="90,5,5",
        show_default=True,
        callback=_shares,
        metavar="SHARES",
        help="Of train, val and test.",
    ),
    click.option("--seed", type=int, default=0, show_default=True, help="Of the hash that splits."),
    click.option(
        "--drop-partly-marked",
        is_flag=True,
        help="Drop lines with far fewer marks than their words have elsewhere.",
    ),
    click.option(
        "--exclude",
        multiple=True,
        metavar="FILE",
        help="Drop this file's sentences, in any spelling; repeatable.",
    ),
    click.option(
        "--target-column", metavar="NAME", help="A table's marked column. [default: found by its marks]"
    ),
    click.option("--encoding", metavar="NAME", help="Of input that is not UTF-8."),
)


def _summarize(stats: dict[str, Any], output: Path) -> None:
    for source in stats.get("sources", ()):
        column = f" (column {source['columns']['target']!r})" if "columns" in source else ""
        click.echo(
            f"{source['file']}{column}: {source['pairs']:,} pairs from {source['rows']:,} rows, "
            f"{source['marks_per_100_letters']} marks per 100 letters"
        )
    if stats["dropped"]:
        click.echo(
            "dropped: " + ", ".join(f"{reason} {count:,}" for reason, count in stats["dropped"].items())
        )
    splits = (
        f"{stats[f'{split}_pairs']:,} {split}"
        for split in ("train", "val", "test")
        if f"{split}_pairs" in stats
    )
    click.echo(f"pairs in {output}: {', '.join(splits)}")


@click.group()
def prepare() -> None:
    """Make a training corpus from raw sources.

    A source is a file, a URL or hf://datasets/OWNER/NAME[/PATH]. Then: zabar train text --data DIR
    """


@prepare.command()
@click.argument("dump")
@_corpus_options
@_length_options(50, 2000)
@workers_option
def wikipedia(dump: str, language: str, output: Path, **options: Any) -> None:
    """Clean sentences from a MediaWiki XML dump, plain or compressed."""
    with needs_extra("train"):
        from zabar.corpus.sources import local_files
        from zabar.corpus.wikipedia import prepare_wikipedia

    orthography = load_orthography(language)
    with local_files([dump], lambda path: ".xml" in path.name, "XML dump", output, progress=True) as paths:
        if len(paths) > 1:
            raise InputError(f"{dump} stands for {len(paths)} files: give one dump")
        with progress(paths[0].stat().st_size or None, "B") as advance:
            stats = prepare_wikipedia(paths[0], orthography, output, progress=advance, **options)
    _summarize(stats, output)
    if stats["partial"]:
        raise InputError(f"{paths[0].name}: {stats['fault']}; the pairs so far are kept, marked as partial")


def _run_pipeline(
    sources: tuple[str, ...], language: str, output: Path, exclude: tuple[str, ...], **options: Any
) -> None:
    with needs_extra("train"):
        from zabar.corpus.pairs import Rules, is_source, prepare_pairs
        from zabar.corpus.sources import local_files

    orthography = load_orthography(language)
    kinds = "table of pairs" if options["paired"] else "text file or table"
    with (
        local_files(
            sources, partial(is_source, paired=options["paired"]), kinds, output, progress=True
        ) as paths,
        local_files(exclude, is_source, "text file or table", output, progress=True) as excluded,
        progress(None, " rows") as advance,
    ):
        stats = prepare_pairs(paths, orthography, output, Rules(exclude=excluded, **options), advance)
    _summarize(stats, output)


@prepare.command()
@_pipeline_options
def text(**options: Any) -> None:
    """Pairs from marked text: a sentence or paragraph a line, or a table's marked column."""
    _run_pipeline(paired=False, **options)


@prepare.command()
@_pipeline_options
@click.option("--input-column", metavar="NAME", help="The bare column. [default: the one that lines up]")
def pairs(**options: Any) -> None:
    """Checked pairs from tables: CSV, TSV, XLSX, JSON Lines or Parquet."""
    _run_pipeline(paired=True, **options)


@prepare.command()
@click.argument("source", metavar="DIR_OR_TAR")
@_corpus_options
def dakshina(source: str, language: str, output: Path) -> None:
    """Word and sentence pairs from the Dakshina data set, with its splits checked."""
    with needs_extra("train"):
        from zabar.corpus.dakshina import prepare_dakshina
        from zabar.corpus.sources import local_files

    orthography = load_orthography(language)
    if Path(source).is_dir():
        stats = prepare_dakshina(Path(source), orthography, output)
    else:
        with local_files(
            [source], lambda path: ".tar" in path.name, "tar file", output, progress=True
        ) as paths:
            stats = prepare_dakshina(paths[0], orthography, output)
    _summarize(stats, output)
    if respelled := stats["test_words_in_train_with_other_marks"]:
        click.echo(f"no word is in two splits, but {respelled} test words are in train with other marks")
