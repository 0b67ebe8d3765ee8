"""The models that a server offers, each with the user's dictionary for its language."""

import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zabar.engine.dictionary import Dictionary
from zabar.engine.dictionary_file import save_entry
from zabar.engine.model import Model
from zabar.engine.options import Options
from zabar.errors import ZabarError
from zabar.server.problems import Refusal, blaming
from zabar.server.schemas import ModelInfo, ModelOptions
from zabar.text.orthography import Orthography, Task


def _keys(orthography: Orthography) -> list[str]:
    spec = tomllib.loads(orthography.source)
    loose_marks = filter(unicodedata.combining, orthography.marks.values())
    return [*(spec.get("marked_letters", "").split() or loose_marks), *spec.get("folds", ())]


class _Layered(Dictionary):
    """One dictionary over another, without copying either."""

    def __init__(self, upper: Dictionary, lower: Dictionary) -> None:
        super().__init__(upper.orthography)
        self._upper, self._lower = upper, lower

    def spelling_of(self, word: str) -> str | None:
        return self._upper.spelling_of(word) or self._lower.spelling_of(word)


@dataclass
class Served:
    """A model, its name in the editor's list, and its dictionary file, which need not exist yet."""

    model: Model
    name: str
    dictionary_file: Path | None = None
    _read: tuple[object, Dictionary] | None = field(default=None, init=False, repr=False)

    def describe(self, lang: str) -> ModelInfo:
        orthography = self.model.orthography
        marks = orthography.marks if orthography.task == "restore" else {}
        return ModelInfo(
            lang=lang,
            name=self.name,
            language=orthography.code,
            task=orthography.task,
            script=orthography.script,
            direction=orthography.direction,
            marks=list(marks),
            often_omitted=[name for name, mark in marks.items() if mark in orthography.often_omitted],
            keys=_keys(orthography) if marks else [],
            digits=orthography.digits,
        )

    def dictionary(self) -> Dictionary | None:
        """The file as it is now: it is read again when it has changed, by whatever program."""
        if self.dictionary_file is None or not self.dictionary_file.exists():
            return None
        stat = self.dictionary_file.stat()
        version, read = (stat.st_ino, stat.st_size, stat.st_mtime_ns), self._read
        if read is None or read[0] != version:
            read = self._read = version, Dictionary.from_file(self.model.orthography, self.dictionary_file)
        return read[1]

    def save(self, typed: str, spelling: str | None) -> str | None:
        """Put an entry in the file, or with None remove it. Returns the spelling that it had."""
        orthography = self.model.orthography
        if self.dictionary_file is None:
            raise Refusal(403, "this model has no dictionary file: start the server with --dictionary")
        with blaming("typed"):
            Dictionary(orthography, [(typed, typed, "typed")])
        with blaming("spelling"):
            Dictionary(orthography, [(typed, spelling or typed, "spelling")])
        try:
            return save_entry(orthography, self.dictionary_file, typed, spelling)
        except (ZabarError, OSError) as error:
            raise Refusal(409, str(error)) from error

    def configured(self, request: ModelOptions) -> Model:
        """The model with a request's options."""
        model = self.model
        for name in Options.__annotations__:
            if name in request.model_fields_set:
                option: Any = {name: getattr(request, name)}
                with blaming(name):
                    model = model.with_options(**option)
        try:
            saved = self.dictionary() if request.user_dictionary else None
        except (ZabarError, OSError) as error:
            # Clients may be on other machines, and need not learn this one's folders.
            assert self.dictionary_file is not None
            detail = str(error).replace(str(self.dictionary_file), self.dictionary_file.name)
            raise Refusal(409, f"the user's dictionary is unusable: {detail}") from error
        if saved is None:
            return model
        sent = model.settings.dictionary
        return model.with_options(dictionary=_Layered(sent, saved) if sent else saved)


def find(models: Mapping[str, Served], lang: str, task: Task | None = None) -> Served:
    """`lang` is only ever a key here, so a request cannot name a folder."""
    served = models.get(lang) or models.get(lang.lower())
    if served is None:
        raise Refusal(422, f"lang: no model is called {lang!r}: use {', '.join(models)}", "lang")
    if task not in (None, served.model.task):
        raise Refusal(422, f"lang: {lang!r} cannot {task}: use /v1/{served.model.task}", "lang")
    return served
