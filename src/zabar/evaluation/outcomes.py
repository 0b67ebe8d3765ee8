"""The verdict on one word and on one example."""

from typing import NamedTuple

from zabar.engine.analysis import Analysis, Word
from zabar.evaluation.gold import Example

Counts = dict[str, float]


class Outcome(NamedTuple):
    """A gold word and what was written for it, both in standard code points.

    `word` is the model's analysis, with offsets into the example's own line. It is None for a file
    of predictions, and where the model passed over the word, as it does in an address.
    """

    gold: str
    predicted: str
    right: bool
    word: Word | None


class Verdict(NamedTuple):
    """`counts` add up over examples, and every score is computed from their sums."""

    example: Example
    output: Analysis
    counts: Counts
    outcomes: list[Outcome]
