"""What the context network is told about a word and its candidates, packed once for each distinct token."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from zabar.engine.lattice import Proposal, Source
from zabar.text.lines import LINE_BREAKS

# A token's numbers: how many forms it has (0 for a line break), the hashes of its first two forms, then
# rows of an embedding table. A candidate's numbers: the hash of its form, then rows of another table.
TOKEN_HEADER, TOKEN_WIDTH = 3, 11
NAME_COLUMN, ENDING_COLUMN, CLASS_COLUMN = 3, 5, 9
CANDIDATE_WIDTH = 6
OWN_FORM_COLUMN, OWN_ENDING_COLUMN = 1, 3
GAP_ROWS = 512
REACH = 5
"""The most tokens that the network reads on each side of a word."""
NAMELESS = 7
"""The first row of a token too rare to have its own: an empty text hashes to the seed."""

_pack_token = struct.Struct("<5i").pack
_pack_three = struct.Struct("<3i").pack
_SPACES, _DIGITS, _LETTERS = re.compile(r"\s+"), re.compile(r"\d+"), re.compile(r"[^\W\d]+")
_HASH_MASK = (1 << 30) - 1
# A longer ending would all but name a rare word, and the network would learn its examples by heart.
_RARE_ENDING = 3


def form_hash(form: str) -> int:
    return crc32(form.encode()) & _HASH_MASK


@dataclass(slots=True)
class Described(Proposal):
    token_features: bytes = b""
    candidate_features: bytes = b""
    """Empty where there is nothing to choose."""
    may_be_abbreviation: bool = False
    """It is in capitals, and marks would make it an ordinary word. It is then among its own forms."""


Identity = tuple[str, str, tuple[int, ...]]
"""A frequent word's name, its family, and its shape: its case and how well it is known."""


class Candidate(NamedTuple):
    text: str
    """As it would be written."""
    form: str
    """In lower case and standard code points."""
    source: Source
    frequent: bool
    """Only frequent forms have a row of their own: a rare one would only pick up another's."""
    word_class: str
    measures: bytes
    """Count levels and costs, a byte each. The first is never 0, which marks padding."""


def cost_level(log_probability: float) -> int:
    return min(int(-6 * log_probability), 120)


class _GapRows(dict[str, int]):
    def __missing__(self, gap: str) -> int:
        shape = _SPACES.sub(" ", _DIGITS.sub("0", _LETTERS.sub("x", gap)))
        shape = shape[:2] + shape[2:][-2:]
        row = crc32(shape.encode(errors="replace")) % GAP_ROWS
        if len(gap) <= 8 and len(self) < 1 << 14:
            self[gap] = row
        return row


_gap_row = _GapRows().__getitem__


def gap_rows(gaps: Sequence[str]) -> NDArray[np.int32]:
    return np.fromiter(map(_gap_row, gaps), np.int32, len(gaps))


class Features:
    """`rows` is the size of each embedding table, and `most` the most candidates that a word has."""

    def __init__(self, rows: int, most: int, measures: int) -> None:
        self.rows, self.most, self.measures = rows, most, measures
        self._endings = lru_cache(1 << 15)(self._pack_endings)
        self._kinds = lru_cache(1 << 14)(self._pack_kinds)
        self.candidate_type = np.dtype([("ids", "<i4", CANDIDATE_WIDTH), ("measures", "u1", measures)])
        self._padded_size = most * self.candidate_type.itemsize

    def _pack_endings(self, ending: str) -> bytes:
        return _pack_three(*[crc32(ending[-size:].encode(), size) % self.rows for size in (2, 3, 4)])

    def _pack_kinds(self, shape: tuple[int, ...], first: str, second: str) -> bytes:
        seeded = (bytes(shape), 5), (first.encode(), 6), ((first + second).encode(), 9)
        return _pack_three(*[crc32(data, seed) % self.rows for data, seed in seeded])

    def _token(self, count: int, first: str, second: str, identity: Identity, *classes: str) -> bytes:
        name, kin, shape = identity
        hashed = form_hash(first)
        rows = crc32(name.encode(), NAMELESS) % self.rows, crc32(kin.encode(), 8) % self.rows
        header = _pack_token(count, hashed, form_hash(second) if second else hashed, *rows)
        return (
            header
            + self._endings(first[-4:] if name else first[-_RARE_ENDING:])
            + self._kinds(shape, *classes)
        )

    def describe_sole(
        self, identity: Identity, text: str, form: str, source: Source, word_class: str, group: str
    ) -> Described:
        """A word with one candidate, which needs no measures."""
        token = self._token(1, form, "", identity, word_class, "")
        return Described((text,), (source,), f"{group} sole", token)

    def describe(self, identity: Identity, candidates: Sequence[Candidate], group: str) -> Described:
        texts, forms, sources, _, classes, _ = zip(*candidates, strict=True)
        if len(forms) == 1:
            return self.describe_sole(identity, texts[0], forms[0], sources[0], classes[0], group)
        token = self._token(len(forms), forms[0], forms[1], identity, classes[0], classes[1])
        rows, endings = self.rows, self._endings
        packed: list[bytes] = []
        for _, form, _, frequent, kind, measures in candidates:
            hashed = form_hash(form)
            ids = _pack_three(hashed, hashed % rows if frequent else 0, crc32(kind.encode(), 6) % rows)
            packed += ids, endings(form[-4:] if frequent else form[-_RARE_ENDING:]), measures
        return Described(texts, sources, group, token, b"".join(packed).ljust(self._padded_size, b"\0"))

    def describe_other(self, token: str) -> Described:
        """A line break, a protected span, or a run of letters too long for a word."""
        forms = 0 if token in LINE_BREAKS else 1
        return Described((token,), token_features=struct.pack("<i", forms).ljust(4 * TOKEN_WIDTH, b"\0"))

    def token_table(self, proposals: Sequence[Described]) -> NDArray[np.int32]:
        packed = b"".join([proposal.token_features for proposal in proposals])
        return np.frombuffer(packed, "<i4").reshape(-1, TOKEN_WIDTH)

    def candidate_table(self, proposals: Sequence[Described]) -> NDArray[Any]:
        """A row of `most` candidates for each proposal that has several."""
        packed = b"".join([proposal.candidate_features for proposal in proposals])
        return np.frombuffer(packed, self.candidate_type).reshape(-1, self.most)
