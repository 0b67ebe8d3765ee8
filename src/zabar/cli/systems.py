"""What `zabar evaluate` and `zabar review` share: the systems that their options name, and tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from zabar.cli.options import (
    open_model,
    option_group,
    pretrained_options,
    restore_options,
    transliterate_options,
    word_options,
)
from zabar.engine.model import Model
from zabar.engine.options import Options, Settings
from zabar.errors import InputError
from zabar.evaluation.systems import System
from zabar.text.orthography import Orthography, load_orthography

FILE = click.Path(dir_okay=False, path_type=Path)

_VARIANTS = ("masked_lm", "vocabulary_only", "merge", "unconstrained")

system_options = option_group(
    click.option(
        "-l",
        "--lang",
        "language",
        metavar="CODE",
        help="Language. Its installed model is used unless --model or --predictions is given.",
    ),
    click.option("--model", "models", metavar="DIR", multiple=True, help="A model folder or language code."),
    click.option(
        "--predictions",
        type=FILE,
        metavar="FILE",
        multiple=True,
        help="Another system's output: plain lines, or a table with the columns id and text.",
    ),
    restore_options,
    transliterate_options,
    word_options,
    pretrained_options,
    click.option(
        "--seed",
        type=click.IntRange(0),
        default=0,
        show_default=True,
        metavar="N",
        help="For all that is drawn at random.",
    ),
)


def open_systems(options: Mapping[str, Any]) -> tuple[list[System], Orthography, frozenset[str] | None]:
    """One or two systems, models first; their orthography; and the marks that `--only` names."""
    folders, files = options["models"], options["predictions"]
    if len(folders) + len(files) > 2:
        raise InputError(
            "only two systems can stand side by side: give --model or --predictions twice in all"
        )
    variant = {name: options[name] for name in _VARIANTS if options[name]}
    systems = [
        System(
            folder or options["masked_lm"] or options["language"],
            open_model({**options, "model": folder}),
            variant,
        )
        for folder in folders or ([] if files else [None])
    ]
    orthographies = [system.source.orthography for system in systems if isinstance(system.source, Model)]
    if len({orthography.code for orthography in orthographies}) > 1:
        raise InputError(f"{folders[0]} and {folders[1]} are for different languages: compare models of one")
    if not systems:
        if not options["language"]:
            raise InputError("no language given: add -l CODE, or -l with a model folder or orthography file")
        for name in {*Options.__annotations__, *_VARIANTS} - {"only"}:
            if options[name]:
                raise InputError(f"--{name.replace('_', '-')} is for a model: leave it out, or add --model")
        orthographies.append(load_orthography(options["language"]))
    systems += [System(str(path), path) for path in files]
    if systems[1:] and systems[0].name == systems[1].name:
        raise InputError(f"{systems[0].name} is given twice: name two different systems")
    return systems, orthographies[0], Settings().updated(orthographies[0], {"only": options["only"]}).only


def echo_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
