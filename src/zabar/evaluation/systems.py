"""What is scored or reviewed: a model, or the predictions that something else wrote to a file."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from zabar.engine.analysis import Analysis
from zabar.engine.model import Model
from zabar.engine.options import Settings
from zabar.evaluation.predictions import read_predictions
from zabar.evaluation.scoring import Trial


def checksum(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class System:
    name: str
    source: Model | Path
    variant: Mapping[str, object] = field(default_factory=dict)
    """How the model was opened, where its fingerprint and settings do not tell."""

    def outputs(self, trial: Trial) -> Iterator[Analysis]:
        if isinstance(self.source, Model):
            return trial.run(self.source)
        texts = read_predictions(self.source, replace(trial.gold, examples=trial.examples), trial.orthography)
        return (Analysis(text, ()) for text in texts)

    def rejected(self) -> int | None:
        """How many lines the model's guard has sent back unchanged so far, if it has a guard."""
        return getattr(self.source.backend, "rejected", None) if isinstance(self.source, Model) else None

    def signature(self) -> dict[str, object]:
        if not isinstance(self.source, Model):
            return {"predictions": hashlib.sha256(self.source.read_bytes()).hexdigest()[:10]}
        settings, defaults = self.source.settings, vars(Settings())
        changed = {name: value for name, value in vars(settings).items() if value != defaults[name]}
        changed.pop("only", None)  # the trial's signature has it
        if settings.dictionary:
            changed["dictionary"] = checksum(settings.dictionary.entries)
        return {"model": self.source.fingerprint or self.name, **self.variant, **changed}
