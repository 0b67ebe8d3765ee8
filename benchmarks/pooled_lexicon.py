"""Prints a gold file as the plainest method restores it: each word in its commonest training spelling.

python -m benchmarks.pooled_lexicon recipes/ks.toml --data data data/ks/test/bpcc.txt > pooled.txt
"""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from zabar.files import read_lines
from zabar.training.recipe import Recipe, read_recipe


def pooled_restorer(recipe: Recipe, only: str | None) -> Callable[[str], str]:
    """A function that strips marked text of all marks, or of `only` some, and restores it."""
    orthography = recipe.orthography
    marks, word = only and orthography.marks_named(only), orthography.word_pattern
    lines = (line for _, path in recipe.files("text") for line in recipe.training_lines(path))
    counts = Counter(form for line in lines for form in word.findall(orthography.normalize(line)))
    commonest = {orthography.strip(form, marks): form for form, _ in reversed(counts.most_common())}
    return lambda gold: word.sub(
        lambda found: commonest.get(found[0], found[0]), orthography.strip(orthography.normalize(gold), marks)
    )


@click.command(help=__doc__)
@click.argument("recipe")
@click.argument("gold", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", help="As for zabar evaluate.")
@click.option("--without", multiple=True, help="As for zabar train.")
def main(recipe: str, gold: Path, data: Path, only: str | None, without: Sequence[str]) -> None:
    restore = pooled_restorer(read_recipe(recipe, data).without(without), only)
    for line in read_lines(gold):
        click.echo(restore(line).encode())


if __name__ == "__main__":
    main()
