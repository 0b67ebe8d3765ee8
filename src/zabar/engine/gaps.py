"""What transliteration does between words: punctuation, digits, and spaces inside a compound."""

from collections.abc import Container
from functools import lru_cache

import regex

from zabar.engine.lattice import Proposal
from zabar.text.lines import LINE_BREAKS
from zabar.text.orthography import Orthography

# Not a decimal point, an ellipsis or a wink; and nothing after a word that is already in another script.
_PUNCTUATION = regex.compile(r"(?s)\p{L}.*|\d[.,](?=\d)|\.{2,}|;-?[()]|[.,?;]")


@lru_cache(4096)
def _punctuated(orthography: Orthography, gap: str) -> str:
    return _PUNCTUATION.sub(lambda mark: orthography.punctuation.get(mark[0], mark[0]), gap)


def rewrite_gaps(
    orthography: Orthography,
    typed: list[str],
    parts: list[str],
    proposals: list[Proposal],
    joins: Container[str],
    *,
    punctuation: bool,
    digits: bool,
) -> None:
    """Change the gaps of `parts`, whose words are already converted from those of `typed`."""
    for index in range(2, len(parts), 2):
        gap, word = parts[index], parts[index - 1]
        if word == typed[index - 1] or word in LINE_BREAKS:
            continue
        if gap != " ":
            parts[index] = _punctuated(orthography, gap) if punctuation else gap
        elif index + 1 < len(parts) and f"{word} {parts[index + 1]}" in joins:
            pair = proposals[index // 2 - 1 : index // 2 + 1]
            parts[index] = gap if any("user" in proposal.sources for proposal in pair) else ""
    if digits and orthography.digits:
        native = str.maketrans("0123456789", orthography.digits)
        parts[::2] = [gap.translate(native) for gap in parts[::2]]
