"""Splits text into words and the gaps between them."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import regex

from zabar.text.lines import LINE_BREAKS
from zabar.text.protected import protected_spans

LONGEST_WORD = 48
"""Longer runs of letters are no real words, and pass through."""


@dataclass(frozen=True, slots=True)
class Passage:
    """Text as alternating parts: a gap, a token, a gap, and so on, ending with a gap.

    A token is a word, a protected span or one line break. Gaps may be empty.
    """

    parts: list[str]

    @property
    def tokens(self) -> list[str]:
        return self.parts[1::2]

    @property
    def gaps(self) -> list[str]:
        return self.parts[::2]

    def offsets(self) -> list[int]:
        """Where each part starts, then where the text ends."""
        return [0, *accumulate(map(len, self.parts))]


@lru_cache
def _splitter(word: regex.Pattern[str]) -> regex.Pattern[str]:
    return regex.compile(f"({word.pattern}|[{LINE_BREAKS}])", regex.V1)


def split_passage(text: str, word: regex.Pattern[str]) -> Passage:
    split = _splitter(word).split
    parts: list[str] = []
    position = 0
    for start, end in protected_spans(text):
        parts += split(text[position:start])
        parts.append(text[start:end])
        position = end
    return Passage(parts + split(text[position:]))


def is_word(token: str, word: regex.Pattern[str]) -> bool:
    return len(token) <= LONGEST_WORD and word.fullmatch(token) is not None
