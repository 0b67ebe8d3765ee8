"""`zabar adapt`"""

from pathlib import Path
from typing import Any

import click

from zabar import api
from zabar.cli.options import chosen_model, language_options, model_output


@click.command()
@click.argument("samples", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="SAMPLE...")
@language_options
@model_output
def adapt(samples: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Learn a writer's spelling and vocabulary from their marked text.

    A few hundred sentences are enough. For Urdu and Hindi, give text in their own script.

    \b
        zabar adapt -l ks my-stories.txt -o my-style
        zabar restore --model my-style draft.txt
    """
    done = api.adapt(chosen_model(options), samples, output)
    before, after = done.errors_before, done.errors_after
    change = (
        f" ({abs(before - after) / before:.0%} {'fewer' if after < before else 'more'})"
        if before and before != after
        else ""
    )
    click.echo(f"Learnt from {done.sample_words:,} words, and wrote the model to {output}")
    click.echo(
        f"Wrong words among {done.held_back_words:,} held back: {before:,} before, {after:,} after{change}"
    )
