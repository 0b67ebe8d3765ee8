"""A recipe: the data and settings that make a model. docs/training.md describes the file."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from zabar.corpus.readers import marked_lines
from zabar.engine.folder import Manifest
from zabar.errors import InputError
from zabar.files import read_lines
from zabar.text.orthography import Orthography, known_orthographies, load_orthography
from zabar.training.derive import derive_orthography
from zabar.training.plain_recipe import recipe_for_folder

KINDS = ("text", "counts", "words", "hunspell", "bigrams", "word_pairs", "sentence_pairs")
T = TypeVar("T")
_MOST_HELD_BACK = 2000


@dataclass(frozen=True)
class Data:
    """Files of one kind and origin. `files` is a path or pattern within the data folder."""

    kind: str
    files: str
    source: str = ""
    licence: str = ""
    weight: float = 1.0
    """For text and pairs, how many times a pass of training reads them; below 1, a sample."""
    group: str = ""
    """Text files of one group share their word counts. The model takes users' text for the first group."""
    trusted: bool = True
    """False for counts with much unmarked typing, and for word pairs that a machine mined."""
    held_back: float = 0.0
    """The share of a file of text or sentence pairs, from its end, that is dev data."""
    teaches_hand: bool = False
    """Whether this text teaches the hand that `zabar adapt` starts from."""

    def __post_init__(self) -> None:
        for key in fields(self):
            value = getattr(self, key.name)
            if not isinstance(value, (int, float) if key.type is float else key.type):  # type: ignore[arg-type]
                raise TypeError(f"{key.name} cannot be {value!r}")

    def split(self, rows: Iterable[T]) -> tuple[list[T], list[T]]:
        """The rows to train on, and those held back."""
        listed = list(rows)
        cut = len(listed) - min(int(self.held_back * len(listed)), _MOST_HELD_BACK)
        return listed[:cut], listed[cut:]


@dataclass(frozen=True)
class Recipe:
    folder: Path
    """The data folder."""
    language: str
    name: str = ""
    backend: str = "engine"
    seed: int = 0
    licence: str = ""
    data: tuple[Data, ...] = ()
    dev: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)

    def paths(self, pattern: str) -> list[Path]:
        if found := sorted(path for path in self.folder.glob(pattern) if path.is_file()):
            return found
        raise InputError(f"the recipe needs {pattern}, which is not in {self.folder}: check --data")

    def files(self, *kinds: str) -> list[tuple[Data, Path]]:
        return [(data, path) for data in self.data if data.kind in kinds for path in self.paths(data.files)]

    def without(self, parts: Iterable[str]) -> "Recipe":
        """The recipe less the data whose `files` contain one of these texts."""
        data = self.data
        for part in parts:
            if not any(part in entry.files for entry in self.data):
                raise InputError(f"none of the recipe's files has {part!r} in its name: check --without")
            data = tuple(entry for entry in data if part not in entry.files)
        return replace(self, data=data)

    @property
    def dev_files(self) -> list[Path]:
        return [path for pattern in self.dev for path in self.paths(pattern)]

    @cached_property
    def orthography(self) -> Orthography:
        """The packaged one or the file named; for any other language, one derived from the marked text."""
        if self.language.lower() in known_orthographies() or self.language.lower().endswith(".toml"):
            return load_orthography(self.language)
        lines = (line for _, path in self.files("text") for line in marked_lines(path))
        return derive_orthography(self.language, self.name or self.language, lines)

    def sentence_key(self, line: str) -> str:
        return " ".join([self.orthography.skeleton(word).lower() for word in line.split()])

    @cached_property
    def held_out(self) -> frozenset[str]:
        """The keys of the dev and excluded sentences."""
        paths = [path for pattern in (*self.dev, *self.exclude) for path in self.paths(pattern)]
        return frozenset(self.sentence_key(line) for path in paths for line in marked_lines(path))

    def training_lines(self, path: Path) -> Iterator[str]:
        """A text file's lines, without any whose stripped form is in a dev or excluded file."""
        # Nearly all lines are ruled out by their start, which is far quicker than stripping them whole.
        starts = {(key.count(" ") + 1, key.partition(" ")[0]) for key in self.held_out}
        key_of_word = lru_cache(1 << 16)(self.sentence_key)
        data = next((data for data, own in self.files("text") if own == path and data.held_back), None)
        for line in data.split(marked_lines(path))[0] if data else marked_lines(path):
            words = line.split() or [""]
            suspect = (len(words), key_of_word(words[0])) in starts
            if not (suspect and self.sentence_key(line) in self.held_out):
                yield line

    def typed_settings(self, defaults: T) -> T:
        """A dataclass of default settings, updated with the recipe's."""
        known = {setting.name: getattr(defaults, setting.name) for setting in fields(defaults)}  # type: ignore[arg-type]
        for name, value in self.settings.items():
            if name not in known:
                raise InputError(f"the recipe has no setting {name!r}: choose from {', '.join(known)}")
            expected = type(known[name])
            if known[name] is not None and not isinstance(
                value, (int, float) if expected is float else expected
            ):
                raise InputError(f"the setting {name} is {value!r}: give a value like {known[name]!r}")
        return replace(defaults, **self.settings)  # type: ignore[type-var]

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("backend", "seed", "dev", "exclude", "settings")}
        return plain | {"language": self.orthography.code, "data": [vars(data) for data in self.data]}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the recipe or its data, so that a checkpoint is never resumed under another."""
        digest = hashlib.sha256(json.dumps([self.to_dict(), self.orthography.source]).encode())
        for _, path in self.files(*KINDS):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:12]

    def checkpoints(self, output: Path) -> Path:
        """The folder beside `output` for this run's checkpoints. Whoever finishes the run deletes it."""
        output = output.resolve()
        return output.with_name(f".{output.name}.checkpoints-{self.fingerprint}")

    def manifest(self, settings: dict[str, Any]) -> Manifest:
        orthography = self.orthography
        sources = [
            {"files": data.files, "source": data.source, "licence": data.licence} for data in self.data
        ]
        return Manifest(
            orthography.code,
            orthography.name,
            orthography.task,
            self.backend,
            settings,
            recipe=self.to_dict(),
            sources=sources,
            licence=self.licence,
        )


def _parsed(assignment: str) -> tuple[str, Any]:
    name, _, value = assignment.partition("=")
    try:
        return name.strip(), tomllib.loads("value = " + re.sub(r"^\s*\.(?=\d+$)", "0.", value))["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), value


def read_recipe(
    recipe: str | Path, folder: Path, language: str | None = None, overrides: Iterable[str] = ()
) -> Recipe:
    """Read a TOML recipe, or with the name `text`, make one for `folder`. Overrides are `name=value`."""
    try:
        if recipe == "text":
            spec = recipe_for_folder(folder, language or "")
        else:
            spec = tomllib.loads("\n".join(read_lines(Path(recipe))))
            if str(spec.get("language")).endswith(".toml"):
                spec["language"] = str(Path(recipe).parent / spec["language"])
        if not (language := language or spec.get("language")):
            raise InputError("the recipe names no language: give its code with -l")
        spec |= {
            "language": language,
            "data": tuple(Data(**data) for data in spec.get("data", ())),
            "settings": spec.get("settings", {}) | dict(map(_parsed, overrides)),
        }
        for name in ("dev", "exclude"):
            spec[name] = (spec[name],) if isinstance(spec.get(name), str) else tuple(spec.get(name, ()))
        read = Recipe(folder, **spec)
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise InputError(f"the recipe {recipe} is malformed ({error}): see docs/training.md") from error
    for data in read.data:
        if data.kind not in KINDS:
            raise InputError(f"the recipe has data of kind {data.kind!r}: choose from {', '.join(KINDS)}")
    return read
