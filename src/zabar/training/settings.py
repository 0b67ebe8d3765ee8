"""What a recipe can set for zabar's own engine. docs/training.md explains each setting."""

import math
from dataclasses import dataclass
from zlib import crc32

from zabar.engine.features import REACH
from zabar.errors import InputError

_LEAST = {"folds": 2, "candidates": 2, "speller_rows": 0, "romanized_words": 0, "chooser_reach": 2}
_MOST = {"candidates": 16, "chooser_reach": REACH}
_SHARES = (
    "held_out",
    "speller_dropout",
    "speller_noise",
    "chooser_dropout",
    "style_dropout",
    "chat_share",
    "chooser_sure",
    "rare_memory",
    "speller_mixing",
)


@dataclass(frozen=True)
class EngineSettings:
    folds: int = 6
    candidates: int = 4
    frequent: int = 20
    attested: int = 3
    certain: int = 30
    held_out: float = 0.25
    well_marked: float = 0.8

    speller_passes: float = 4.0
    speller_width: int = 64
    speller_layers: int = 1
    speller_rows: int = 65521
    speller_dropout: float = 0.3
    speller_noise: float = 0.0
    speller_mixing: float = 0.0

    chooser_passes: float = 6.0
    chooser_reach: int = REACH
    chooser_sure: float = 0.95
    chooser_embedding: int = 32
    chooser_width: int = 128
    chooser_rows: int = 65521
    chooser_crosses: int = 262139
    chooser_dropout: float = 0.1
    chooser_damping: float = 0.01
    rare_memory: float = 0.5
    style_dropout: float = 0.15
    hasty_share: float = 0.5
    mark_bonus: float = 0.0

    chat_share: float = 0.25
    romanized_words: int = 90_000
    beam: int = 12
    letter_weight: float = 0.1
    word_weight: float = 0.12

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = _LEAST.get(name, 1 if isinstance(getattr(EngineSettings, name), int) else 0)
            most = 1 if name in _SHARES else _MOST.get(name, math.inf)
            if not least <= value <= most:
                limit = f"at least {least}" if most == math.inf else f"from {least} to {most}"
                raise InputError(f"the setting {name} is {value}: give a number {limit}")

    def holds_out(self, word: str) -> bool:
        return crc32(word.encode()) % 1000 < self.held_out * 1000
