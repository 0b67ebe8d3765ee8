"""What a model tells about its choices."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from zabar.engine.lattice import Source


class Alternative(NamedTuple):
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Word:
    """One word of the input, `typed` at `start:end`, which became `text` at `output_start:output_end`.

    Offsets count code points. `alternatives` holds every spelling considered, the likeliest first.
    """

    start: int
    end: int
    typed: str
    text: str
    output_start: int
    output_end: int
    confidence: float
    source: Source
    alternatives: tuple[Alternative, ...]

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"alternatives": [alternative._asdict() for alternative in self.alternatives]}


@dataclass(frozen=True, slots=True)
class Analysis:
    """The output text, and the words that the model considered. Protected spans are not among them."""

    text: str
    words: tuple[Word, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "words": [word.to_dict() for word in self.words]}
