"""The interface between a model and its back end: candidate spellings, and their probabilities."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from zabar.text.orthography import Orthography
from zabar.text.passage import Passage

Source = Literal["user", "lexicon", "network"]
Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


@dataclass(slots=True)
class Proposal:
    """The distinct ways to write one token, each ready to take its place in the text.

    A restoring back end makes its forms with `Orthography.add_marks`, so they can only add marks.
    A token that is no word has itself as its one form, and no source.
    """

    forms: tuple[str, ...]
    sources: tuple[Source, ...] = ()
    group: str = ""
    """Words of one group share a calibration curve."""
    additions: tuple[int, ...] | None = field(default=None, kw_only=True)
    """Filled in by `evidence` when first needed."""


@dataclass(slots=True)
class Lattice:
    """One proposal for each token of a passage.

    Row `r` of `probabilities` is for the forms of token `doubtful[r]`, sums to one and is padded with zeros.
    Every token with several forms is doubtful, and `doubtful` ascends.
    """

    proposals: list[Proposal]
    doubtful: Indices
    probabilities: Floats

    @classmethod
    def from_rows(cls, proposals: list[Proposal], rows: Sequence[Sequence[float]]) -> "Lattice":
        """From a row of weights for each token; the rows of tokens with one form are not read."""
        doubtful = [index for index, proposal in enumerate(proposals) if len(proposal.forms) > 1]
        table = np.zeros((len(doubtful), max((len(rows[i]) for i in doubtful), default=1)), np.float32)
        for row, index in zip(table, doubtful, strict=True):
            row[: len(rows[index])] = np.divide(rows[index], sum(rows[index]))
        return cls(proposals, np.array(doubtful, np.intp), table)

    def rows(self) -> list[list[float]]:
        """The probabilities of every token's forms; the reverse of `from_rows`."""
        rows = [[1.0]] * len(self.proposals)
        for index, row in zip(self.doubtful.tolist(), self.probabilities.tolist(), strict=True):
            rows[index] = row[: len(self.proposals[index].forms)]
        return rows


class Backend(Protocol):
    """Must be safe to share between threads, and read each line without regard to any other."""

    @property
    def orthography(self) -> Orthography: ...

    @property
    def joins(self) -> Container[str]:
        """Pairs of output words, with a space between, that are written as one."""

    def read(self, passage: Passage) -> Lattice:
        """A new lattice, which the caller may change. Its proposals may be shared."""
