"""Pairs the letters or words of a prediction with those of its reference."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest

from rapidfuzz.distance import Levenshtein

from zabar.text.orthography import Letter, Orthography


def aligned(
    gold: Sequence[Hashable], predicted: Sequence[Hashable]
) -> Iterator[tuple[int | None, int | None]]:
    """The index pairs of an alignment with the fewest edits. None stands opposite an item with no partner."""
    for block in Levenshtein.opcodes(gold, predicted):
        yield from zip_longest(range(block.src_start, block.src_end), range(block.dest_start, block.dest_end))


def letter_pairs(
    gold: Sequence[Letter], predicted: Sequence[Letter]
) -> Iterator[tuple[Letter | None, Letter | None]]:
    """Letters are aligned by their bases, so that a wrong mark never shifts its neighbours."""
    for left, right in aligned([letter.base for letter in gold], [letter.base for letter in predicted]):
        yield None if left is None else gold[left], None if right is None else predicted[right]


def standard(orthography: Orthography, text: str) -> str:
    """The one spelling that scores compare: standard code points, single spaces and no honorific signs."""
    return " ".join((text if text.isascii() else orthography.spell(orthography.letters(text))).split())
