"""The model folder: a manifest, and the files whose hashes it lists."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from zabar.errors import InputError, ModelError
from zabar.text.orthography import Orthography

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ORTHOGRAPHY = "orthography.toml"
CARD = "README.md"


@dataclass
class Manifest:
    language: str
    name: str
    task: str
    backend: str = "engine"
    settings: dict[str, Any] = field(default_factory=dict)
    """What the back end needs at run time."""
    calibration: dict[str, list[float]] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)
    sources: list[dict[str, str]] = field(default_factory=list)
    """The training data: `files`, `source` and `licence` for each."""
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    """Scores by the name of the file that they were measured on."""
    licence: str = ""
    files: dict[str, str] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a model folder (it has no {MANIFEST}): give one that zabar wrote")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{folder} has model format {fields['format_version']}, which is too new: upgrade zabar"
            )
        manifest = Manifest(**fields)
        if ORTHOGRAPHY not in manifest.files:
            raise KeyError(ORTHOGRAPHY)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder, MANIFEST) from error
    return manifest


def damaged(folder: Path, name: str) -> ModelError:
    return ModelError(
        f"the model in {folder} is damaged ({name} is missing or altered): copy or install it again"
    )


def open_folder(folder: Path) -> tuple[Manifest, Orthography]:
    """Check every file against its hash, since native code reads them unchecked."""
    manifest = read_manifest(folder)
    for name, expected in manifest.files.items():
        if not (folder / name).is_file() or _sha256(folder / name) != expected:
            raise damaged(folder, name)
    return manifest, Orthography((folder / ORTHOGRAPHY).read_text(encoding="utf-8"))


def seal_folder(folder: Path, manifest: Manifest, orthography: Orthography) -> None:
    """Write the orthography, and the manifest with the hash of every file but the model card."""
    (folder / ORTHOGRAPHY).write_bytes(orthography.source.encode())
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    manifest.files = {name: _sha256(folder / name) for name in names if name not in (MANIFEST, CARD)}
    (folder / MANIFEST).write_bytes(
        json.dumps(asdict(manifest), ensure_ascii=False, indent=1).encode() + b"\n"
    )


def check_replaceable(folder: Path) -> None:
    """Refuse a destination that holds anything but a model's own files."""
    if folder.is_file():
        raise InputError(f"{folder} is a file: give a new folder for the model")
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    own = {MANIFEST, CARD, *read_manifest(folder).files} if MANIFEST in names else set()
    if strangers := names - own:
        raise InputError(
            f"{folder} holds {min(strangers)}, which is no part of a model: give a new or empty folder"
        )


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft folder that replaces `folder` once the block ends without an error."""
    folder = folder.resolve()
    check_replaceable(folder)
    draft, replaced = (folder.with_name(f".{folder.name}.{state}") for state in ("draft", "replaced"))
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            shutil.rmtree(replaced, ignore_errors=True)
            folder.rename(replaced)
        draft.rename(folder)
        shutil.rmtree(replaced, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
