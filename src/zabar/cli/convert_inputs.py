"""Pairs each input of `restore`, `transliterate` and `strip` with the place for its result."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from zabar.cli.options import as_typed
from zabar.documents import ENDINGS, FORMATS, format_of
from zabar.documents.formats import ending_of
from zabar.errors import InputError
from zabar.files import open_bytes


@dataclass(frozen=True)
class Input:
    """A file, a text, or else standard input. With no `target`, the result goes to standard output."""

    name: str
    path: Path | None = None
    text: bytes | None = None
    target: Path | None = None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self.path:
            return open_bytes(self.path)
        return nullcontext(sys.stdin.buffer) if self.text is None else io.BytesIO(self.text)


@dataclass
class Plan:
    inputs: list[Input] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Folders that cannot be read or hold no document. They do not stop the other inputs."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The endings of the other files in the folders."""


def _documents_in(
    folder: Path, chosen_format: str | None, output: Path | None, links: bool, plan: Plan
) -> Iterator[Path]:
    """Files with a known ending, but hidden ones, Office's lock files and earlier results."""

    def note(error: OSError) -> None:
        plan.problems.append(f"cannot read {error.filename}: {error.strerror}")

    endings = FORMATS[format_of("", chosen_format)].endings if chosen_format else ENDINGS
    results = output and output.resolve()
    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(
            f for f in folders if not f.startswith(".") and Path(parent, f).resolve() != results
        )
        for name in sorted(names):
            path = Path(parent, name)
            if name.startswith((".", "~$")) or not path.is_file():
                continue
            if path.is_symlink() and not links:
                plan.left_out["links"] += 1
            elif ending_of(name) in endings:
                yield path
            else:
                plan.left_out[ending_of(name) or "with no ending"] += 1


def _check_targets(inputs: Sequence[Input]) -> None:
    sources = {item.path.resolve(): item for item in inputs if item.path}
    writers: dict[Path, Input] = {}
    for item in inputs:
        if item.target:
            target = item.target.resolve()
            if (other := writers.setdefault(target, item)) is not item:
                raise InputError(
                    f"{other.name} and {item.name} would both go to {item.target}: name their folder"
                )
            if sources.get(target, item) is not item:
                raise InputError(f"{item.name} would overwrite the input {item.target}: choose another -o")


def plan_inputs(
    files: Sequence[str], text: str | None, output: str | None, in_place: bool, chosen_format: str | None
) -> Plan:
    out = Path(output) if output and output != "-" else None
    if text is not None or not files or list(files) == ["-"]:
        if in_place or (out and out.is_dir()):
            raise InputError("this input has no file name: use -o FILE")
        if text is None:
            return Plan([Input("standard input", target=out)])
        return Plan([Input("--text", text=as_typed(text) + b"\n", target=out)])
    to_folder = out and (
        len(files) > 1 or Path(files[0]).is_dir() or out.is_dir() or str(output)[-1] in "/\\"
    )
    if out and to_folder and out.is_file():
        raise InputError(f"{out} is a file, but several results need a folder: use -o DIR")
    plan = Plan()
    inputs: dict[Path, Input] = {}
    for given in map(Path, files):
        if is_folder := given.is_dir():
            if not (paths := list(_documents_in(given, chosen_format, out, not in_place, plan))):
                plan.problems.append(
                    f"{given} holds no document: name the files, or see the formats in --help"
                )
        else:
            paths = [given]
        for path in paths:
            target = path if in_place else out
            if out and to_folder:
                target = out / (path.relative_to(given) if is_folder else path.name)
            inputs.setdefault(path.resolve(), Input(str(path), path, target=target))
    plan.inputs += inputs.values()
    _check_targets(plan.inputs)
    return plan
