"""`zabar train`"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from zabar.cli.options import model_output, progress
from zabar.engine.folder import Manifest
from zabar.errors import needs_extra


def _with_bar(steps: Sequence[int], label: str) -> Iterator[int]:
    with progress(len(steps), "step", label) as advance:
        for step in steps:
            yield step
            advance(1)


def echo_scores(manifest: Manifest) -> None:
    for text, scores in manifest.scores.items():
        click.echo(f"{text}: " + ", ".join(f"{name} {value:.4f}" for name, value in scores.items()))


@click.command()
@click.argument("recipe")
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that the recipe's paths start from.",
)
@model_output
@click.option(
    "-l",
    "--lang",
    "language",
    metavar="CODE",
    help="The language, or an orthography file, in place of the recipe's.",
)
@click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="NAME=VALUE",
    help="Change one of the recipe's settings; repeatable.",
)
@click.option(
    "--without",
    multiple=True,
    metavar="TEXT",
    help="Leave out the recipe's data with this in its name, to score on a source never seen; repeatable.",
)
def train(
    recipe: str,
    data: Path,
    output: Path,
    language: str | None,
    overrides: tuple[str, ...],
    without: tuple[str, ...],
) -> None:
    """Train a model. Run the same command again to resume.

    RECIPE is a recipe file, or the word `text` to train on a folder of marked .txt files or on what
    `zabar prepare` wrote:

    \b
        zabar train recipes/sk.toml --data data -o models/sk
        zabar train text --data polish-texts -l pl -o models/pl
    """
    from zabar.training.card import write_card
    from zabar.training.recipe import read_recipe

    read = read_recipe(recipe, data, language, overrides).without(without)
    if read.backend == "engine":
        with needs_extra("train"):
            from zabar.training.train import train_engine

            manifest = train_engine(read, output, _with_bar)
    else:
        with needs_extra("pretrained"):
            from zabar.pretrained import train as train_pretrained

            manifest = train_pretrained(read, output, _with_bar)
        write_card(output, manifest)
    echo_scores(manifest)
    click.echo(f"Wrote the {manifest.name} model to {output}")
