"""Edits: the form in which every change to a text is reported."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import regex

from zabar.text.orthography import Orthography
from zabar.text.protected import protected_spans


class Edit(NamedTuple):
    """Replace `text[start:end]` with `replacement`. Offsets count code points."""

    start: int
    end: int
    replacement: str


class Editor(Protocol):
    """What documents, commands and batch runs drive: a model, or a `Stripper`.

    Lines are independent, so many texts joined by line breaks can go through one call.
    """

    @property
    def orthography(self) -> Orthography: ...

    def __call__(self, text: str) -> str: ...

    def edits(self, text: str) -> list[Edit]:
        """The changes that calling would make: in order, apart, and each within a word or a gap."""


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, replacement in edits:
        pieces += text[position:start], replacement
        position = end
    return "".join([*pieces, text[position:]])


_NON_ASCII_RUN = regex.compile(r"[A-Za-z]?[[\p{L}\p{M}]--\p{ASCII}]+", regex.V1)


@dataclass(frozen=True)
class Stripper:
    """Removes marks, or `only` some, from prose. Protected spans keep theirs."""

    orthography: Orthography
    only: frozenset[str] | None = None

    def __call__(self, text: str) -> str:
        strip = self.orthography.strip
        return splice(text, (Edit(a, b, strip(text[a:b], self.only)) for a, b in _prose_spans(text)))

    def edits(self, text: str) -> list[Edit]:
        return [
            Edit(*run.span(), bare)
            for start, end in _prose_spans(text)
            for run in _NON_ASCII_RUN.finditer(text, start, end)
            if (bare := self.orthography.strip(run[0], self.only)) != run[0]
        ]


def _prose_spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    for start, end in protected_spans(text):
        yield position, start
        position = end
    yield position, len(text)
