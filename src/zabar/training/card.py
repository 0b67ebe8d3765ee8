"""Writes a model's card from its manifest."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from zabar.engine.folder import CARD, Manifest

_MARKUP = re.compile(r"[\\|*<>\[\]`]")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = ([_MARKUP.sub(r"\\\g<0>", " ".join(cell.split())) for cell in row] for row in (header, *rows))
    first, *others = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([first, "|---" * len(header) + "|", *others])


def write_card(folder: Path, manifest: Manifest) -> None:
    job = (
        "adds the diacritics that {} text lacks"
        if manifest.task == "restore"
        else "writes Roman {} in its own script"
    )
    unstated = "not stated"
    sources = (
        [row["files"], row["source"] or unstated, row["licence"] or unstated] for row in manifest.sources
    )
    sections = [
        f"# {manifest.name} model for zabar",
        f"This model {job.format(manifest.name)}. To use it, run `zabar {manifest.task} --model FOLDER`.",
        f"Licence: {manifest.licence or 'not stated; its sources decide'}.",
        "## Training data",
        _table(["files", "source", "licence"], sources),
    ]
    if manifest.scores:
        metrics = list(dict.fromkeys(name for scores in manifest.scores.values() for name in scores))
        rows = (
            [text, *(f"{scores[name]:.4f}" if name in scores else "" for name in metrics)]
            for text, scores in manifest.scores.items()
        )
        sections += [
            "## Scores",
            "These are on development text, which the model was tuned on but not trained on. "
            "`zabar evaluate` scores it on yours.",
            _table(["text", *metrics], rows),
        ]
    sections += [
        "## Limits",
        "It is least sure of names, rare words and text unlike its training data. "
        "`manifest.json` holds the full recipe.",
    ]
    (folder / CARD).write_bytes("\n\n".join(sections).encode() + b"\n")
