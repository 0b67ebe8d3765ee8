"""The recipe for a folder that comes with none: what `zabar prepare` wrote, or files of marked text."""

from itertools import islice
from pathlib import Path
from typing import Any

from zabar.errors import InputError
from zabar.files import read_lines
from zabar.text.orthography import known_orthographies, load_orthography

_FOR_WORD_PAIRS = {
    "candidates": 8,
    "frequent": 6,
    "attested": 4,
    "held_out": 0.1,
    "speller_passes": 10,
    "speller_width": 96,
    "speller_layers": 2,
    "speller_rows": 0,
    "speller_noise": 0.15,
    "style_dropout": 1,
    "rare_memory": 0,
}


def _has_rows(path: Path) -> bool:
    return path.is_file() and len([*islice(filter(str.strip, read_lines(path)), 2)]) == 2


def _is_typed_in_roman(language: str) -> bool:
    known = language.lower().endswith(".toml") or language.lower() in known_orthographies()
    return known and load_orthography(language).task == "transliterate"


def _word_pair_data(folder: Path) -> list[dict[str, Any]]:
    typed = [row.partition("\t")[0].strip() for row in islice(read_lines(folder / "train.tsv"), 1, 200)]
    if sum(" " in cell for cell in typed) > len(typed) / 2:
        raise InputError(
            f"{folder / 'train.tsv'} holds sentences, and letters are learnt from word pairs: write a "
            "recipe with data of the kinds word_pairs and sentence_pairs (see docs/training.md)"
        )
    data: list[dict[str, Any]] = [{"kind": "word_pairs", "files": "train.tsv"}]
    if _has_rows(folder / "val-sentences.tsv"):
        data.append({"kind": "sentence_pairs", "files": "val-sentences.tsv", "held_back": 0.1})
    return data


def recipe_for_folder(folder: Path, language: str) -> dict[str, Any]:
    """The fields of a recipe file."""
    if not (folder / "train.tsv").is_file():
        return {"data": [{"kind": "text", "files": "**/*.[tT][xX][tT]*", "held_back": 0.03}]}
    data = (
        _word_pair_data(folder) if _is_typed_in_roman(language) else [{"kind": "text", "files": "train.tsv"}]
    )
    credit = " ".join(line for path in folder.glob("ATTRIBUTION.txt") for line in read_lines(path))
    return {
        "settings": _FOR_WORD_PAIRS if data[0]["kind"] == "word_pairs" else {},
        "data": [entry | {"source": credit} for entry in data],
        "dev": [name for name in ("val.tsv",) if _has_rows(folder / name)],
        "exclude": [name for name in ("test.tsv", "test-sentences.tsv") if _has_rows(folder / name)],
    }
