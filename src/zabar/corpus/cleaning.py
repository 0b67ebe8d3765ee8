"""The standard form of a line of a corpus, and the counts that describe it."""

import hashlib
import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import regex

from zabar.text.orthography import Orthography

# Colour codes, soft hyphens, zero-width spaces and direction marks. Joiners stay, as part of a spelling.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|"
    "[\x00-\x08\x0e-\x1b\x7f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_NOT_LETTERS_OR_DIGITS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


class Pair(NamedTuple):
    bare: str
    marked: str
    key: bytes
    """A hash that ignores marks, case, spacing and punctuation: equal for all spellings of one sentence."""
    letters: int
    marks: int
    """The number of characters that stripping changes or removes."""


def tidy(text: str) -> str:
    """NFC, without invisible characters, and with single spaces."""
    text = _HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


class Word(NamedTuple):
    marked: str
    bare: str
    marks: int


@lru_cache(1 << 15)
def _standard_word(word: str, orthography: Orthography) -> Word:
    marked = orthography.normalize(word).strip()
    bare = orthography.strip(marked)
    if len(marked) == len(bare):
        return Word(marked, bare, sum(map(str.__ne__, marked, bare)))
    return Word(marked, bare, (Counter(marked) - Counter(bare)).total())


def standard_words(text: str, orthography: Orthography) -> list[Word]:
    return list(map(_standard_word, text.split(), repeat(orthography)))


def standardize(text: str, orthography: Orthography) -> str:
    words = standard_words(tidy(text), orthography)
    return " ".join([word.marked for word in words if word.bare])


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=12).digest()


def make_pair(marked: str, orthography: Orthography) -> Pair:
    """The pair for a line in standard form."""
    words = standard_words(marked, orthography)
    bare = " ".join([word.bare for word in words])
    # Stripping leaves signs that are no part of a spelling, such as honorifics.
    skeleton = bare if orthography.is_plain(bare) else orthography.skeleton(bare)
    kept = _NOT_LETTERS_OR_DIGITS.sub("", skeleton)
    letters = len(kept) if kept.isalpha() else sum(map(str.isalpha, kept))
    return Pair(bare, marked, digest(kept.casefold()), letters, sum([word.marks for word in words]))
