"""`zabar batch`"""

from itertools import islice
from pathlib import Path
from typing import Any

import click

from zabar.cli.options import (
    model_options,
    open_model,
    progress,
    restore_options,
    transliterate_options,
    word_options,
)
from zabar.errors import InputError
from zabar.files import COMPRESSIONS, read_lines

_MOST_SHOWN = 10

workers_option = click.option(
    "-j",
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Local processes. [default: one a core]",
)


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="The folder for the results.",
)
@model_options
@click.option(
    "--field",
    "--column",
    "fields",
    metavar="NAME",
    multiple=True,
    help="A JSON field or Parquet column; repeatable. [default: text]",
)
@click.option(
    "--format",
    type=click.Choice(["text", "jsonl", "parquet"], case_sensitive=False),
    help="[default: by each file's ending]",
)
@click.option("--encoding", metavar="NAME", help="Of shards that are not UTF-8. The output is UTF-8.")
@workers_option
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://127.0.0.1:8786."
)
@word_options
@restore_options
@transliterate_options
def batch(
    sources: tuple[str, ...], output: Path, workers: int | None, scheduler: str | None, **options: Any
) -> None:
    """Convert a corpus of shards, on all cores or on a cluster.

    Each SOURCE is a text, JSON Lines or Parquet file, a folder or a quoted pattern. The model decides whether
    text is restored or transliterated. A rerun does only what is missing.

    \b
      zabar batch -l sk corpus/ -o restored/
      zabar batch -l ur 'chat/**/*.parquet' --field message -o urdu/
    """
    from zabar.batch.run import run_batch
    from zabar.batch.shards import Reading, find_shards

    if workers and scheduler:
        raise InputError("--workers counts local processes, and a cluster has its own: leave one out")
    reading = Reading(
        tuple(dict.fromkeys(options["fields"])) or Reading.fields, options["format"], options["encoding"]
    )
    shards, others = find_shards(sources, output, any_ending=bool(reading.format))
    if others:
        click.echo(f"left out {len(others):,} file(s) of other kinds, such as {others[0]}", err=True)
    is_packed = any(path.suffix.lower() in COMPRESSIONS for path in shards.values())
    total = None if is_packed else sum(path.stat().st_size for path in shards.values() if path.exists())
    with progress(total, "B") as advance:
        report = run_batch(
            open_model(options),
            shards,
            output,
            reading,
            workers=workers,
            scheduler=scheduler,
            progress=advance,
        )
    if report.bad_records and report.bad_records_file:
        for line in islice(read_lines(report.bad_records_file), _MOST_SHOWN):
            click.echo(line, err=True)
        click.echo(
            f"{report.bad_records:,} bad record(s) left as they were: see {report.bad_records_file}",
            err=True,
        )
    for name, reason in report.failed.items():
        click.echo(reason if name.name in reason else f"{shards[name]}: {reason}", err=True)
    summary = f"{len(report.written):,} shard(s) written to {output}, {len(report.skipped):,} already done"
    if report.failed:
        raise click.ClickException(f"{len(report.failed):,} shard(s) failed; {summary}")
    click.echo(summary, err=True)
