"""zabar puts back what typing leaves out: diacritics, and the script behind Roman Urdu and Hindi."""

import os

# ONNX Runtime reads this once, as it starts, so it is set before any import that could start it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from zabar.api import adapt, convert_file, restore, strip, stripper, transliterate
from zabar.documents import Report
from zabar.engine.analysis import Alternative, Analysis, Word
from zabar.engine.model import Model
from zabar.errors import InputError, MissingExtraError, ModelError, ZabarError
from zabar.loading import load

__all__ = [
    "Alternative",
    "Analysis",
    "InputError",
    "MissingExtraError",
    "Model",
    "ModelError",
    "Report",
    "Word",
    "ZabarError",
    "adapt",
    "convert_file",
    "load",
    "restore",
    "strip",
    "stripper",
    "transliterate",
]
