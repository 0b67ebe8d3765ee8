"""Finds the files that a path, a folder or a pattern stands for."""

import glob
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path

from zabar.errors import InputError


def is_hidden(name: Path) -> bool:
    return any(part.startswith((".", "_", "~$")) for part in name.parts)


def find_files(source: str | Path, wanted: Callable[[Path], bool], kinds: str) -> dict[Path, Path]:
    """Each file, by its name below the folder or below the fixed start of the pattern.

    Of a folder only the wanted files are taken; `kinds` describes them.
    """
    path = Path(source)
    if path.is_dir():
        names = (file.relative_to(path) for file in sorted(path.rglob("*")) if not file.is_dir())
        if found := {name: path / name for name in names if not is_hidden(name) and wanted(path / name)}:
            return found
        raise InputError(f"{path} holds no {kinds}: give another folder, or name the files")
    if path.exists():
        return {Path(path.name): path}
    root = Path(*takewhile(lambda part: glob.escape(part) == part, path.parts))
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (Path.glob needs a root)
    if found := {file.relative_to(root): file for file in matches if not file.is_dir()}:
        return found
    raise InputError(f"there is no {source}: check the name")
