"""One-call functions for strings."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from zabar import documents
from zabar.engine.folder import MANIFEST
from zabar.engine.model import Model
from zabar.engine.options import Options
from zabar.errors import ModelError
from zabar.loading import load
from zabar.text.edits import Stripper
from zabar.text.orthography import Task, known_orthographies, load_orthography

if TYPE_CHECKING:
    from zabar.training.adapt import Adaptation

_INSTALLED_CODES = frozenset(known_orthographies())


@lru_cache(8)
def _shared(language: str | Path, version: object) -> Model:
    return load(language)


def model_for(task: Task | None, language: str | Path, **options: Unpack[Options]) -> Model:
    """A model that is loaded once and shared, checked to be for `task` if one is given."""
    version = None
    if language not in _INSTALLED_CODES and (manifest := Path(language, MANIFEST)).is_file():
        version = manifest.resolve(), manifest.stat().st_mtime_ns
    model = _shared(language, version)
    if task and model.task != task:
        raise ModelError(f"the {model.orthography.name} model cannot {task}: use {model.task}")
    return model.with_options(**options)


def restore(text: str, language: str | Path, **options: Unpack[Options]) -> str:
    """Add the diacritics that `text` lacks, and change nothing else.

    >>> restore("Dakujem, uz som doma.", "sk")
    'Ďakujem, už som doma.'
    """
    return model_for("restore", language, **options)(text)


def transliterate(text: str, language: str | Path, **options: Unpack[Options]) -> str:
    """Write the Roman words of `text` in the language's own script.

    >>> transliterate("aap kahan ja rahe hain", "ur")
    'آپ کہاں جا رہے ہیں'
    """
    return model_for("transliterate", language, **options)(text)


def stripper(language: str | Path, only: str | Iterable[str] | None = None) -> Stripper:
    """What `strip` uses, for where a model would go."""
    orthography = load_orthography(language)
    return Stripper(orthography, None if only is None else orthography.marks_named(only))


def strip(text: str, language: str | Path, only: str | Iterable[str] | None = None) -> str:
    """Remove the language's marks, or `only` those named, from the prose in `text`.

    >>> strip("Ďakujem, už som doma.", "sk")
    'Dakujem, uz som doma.'
    """
    return stripper(language, only)(text)


class FileOptions(Options, documents.DocumentOptions, total=False):
    """Keyword options of `convert_file`: those of a model, and those of a document."""


def convert_file(
    source: str | Path,
    target: str | Path,
    language: str | Path,
    *,
    strip: bool = False,
    **options: Unpack[FileOptions],
) -> documents.Report:
    """Restore, transliterate or strip a document's prose. `target` is written whole, and may be `source`."""
    for_model: Any = dict(options)
    for_file: Any = {
        name: for_model.pop(name) for name in documents.DocumentOptions.__annotations__ if name in options
    }
    editor = stripper(language, **for_model) if strip else model_for(None, language, **for_model)
    return documents.convert_file(editor, source, target, **for_file)


def adapt(
    language: str | Path, samples: str | Path | Iterable[str | Path], output: str | Path
) -> "Adaptation":
    """Learn a writer's spelling from files of their marked text, and write a model folder to `output`."""
    from zabar.training.adapt import adapt_model

    return adapt_model(language, samples, output)
