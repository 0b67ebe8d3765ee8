"""The settings that a user can give any model."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from zabar.engine.dictionary import Dictionary
from zabar.errors import InputError
from zabar.text.orthography import Orthography, Task


class Options(TypedDict, total=False):
    """Keyword options of `load`, `restore`, `transliterate` and `Model.with_options`."""

    dictionary: str | Path | Mapping[str, str] | Dictionary | None
    min_confidence: float
    only: str | Iterable[str] | None
    none_bias: float
    keep_punctuation: bool
    native_digits: bool


_TASK_OF_OPTION: dict[str, Task] = {
    "only": "restore",
    "none_bias": "restore",
    "keep_punctuation": "transliterate",
    "native_digits": "transliterate",
}


@dataclass(frozen=True)
class Settings:
    """Options, checked and resolved for one orthography."""

    dictionary: Dictionary | None = None
    min_confidence: float = 0.0
    only: frozenset[str] | None = None
    none_bias: float = 0.0
    keep_punctuation: bool = False
    native_digits: bool = False

    def updated(self, orthography: Orthography, options: Options) -> "Settings":
        for name, value in options.items():
            if value and _TASK_OF_OPTION.get(name, orthography.task) != orthography.task:
                raise InputError(f"{name} is no option for {orthography.name}: leave it out")
        resolved: dict[str, Any] = {**vars(self), **options}
        if (only := options.get("only")) is not None:
            resolved["only"] = orthography.marks_named(only)
            if not resolved["only"]:
                raise InputError(f"only names no mark: choose from {', '.join(orthography.marks)}")
        dictionary = options.get("dictionary")
        if isinstance(dictionary, str | Path):
            resolved["dictionary"] = Dictionary.from_file(orthography, Path(dictionary))
        elif isinstance(dictionary, Mapping):
            resolved["dictionary"] = Dictionary.from_mapping(orthography, dictionary)
        settings = Settings(**resolved)
        if not 0 <= settings.min_confidence <= 1:
            raise InputError(f"min_confidence is {settings.min_confidence}: give a number from 0 to 1")
        if not math.isfinite(settings.none_bias) or abs(settings.none_bias) > 1000:
            raise InputError(f"none_bias is {settings.none_bias}: give a number from -1000 to 1000")
        return settings
