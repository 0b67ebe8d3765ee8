"""Reads a writer's sample as sentences to learn from: as they would be typed, and as the writer has them."""

import random
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from zabar.corpus.readers import marked_lines
from zabar.engine.lexicon import Lexicon, level_count
from zabar.engine.transliterating import PAIRS
from zabar.errors import InputError
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage, is_word, split_passage
from zabar.training.roman_text import romanized

_LONGEST_LINE = 60
_FEWEST_WORDS = 50
_MOST_WORDS = 1_000_000
_FEWEST_MARKED = 0.02


class Sentence(NamedTuple):
    typed: Passage
    written: list[str]
    """The writer's form of each token; empty for one that is no word."""
    original: Passage
    """In the writer's own code points."""


def _pieces(parts: list[str], written: list[str], original: list[str]) -> Iterator[Sentence]:
    """A long paragraph is cut up, so that a sample saved as one line can still be split into folds."""
    for start in range(0, len(written), _LONGEST_LINE):
        end = start + _LONGEST_LINE
        piece = slice(2 * start, 2 * end + 1)
        yield Sentence(Passage(parts[piece]), written[start:end], Passage(original[piece]))


@lru_cache(1 << 15)
def _typed_and_written(orthography: Orthography, token: str) -> tuple[str, str]:
    """The second is spelled as zabar would give it back: the typed letters, with standard marks."""
    if not is_word(token, orthography.word_pattern) or not (letters := orthography.letters(token)):
        return token, ""
    typed = orthography.strip(token)
    return typed, orthography.add_marks(typed, [marks for _, marks in letters])


def _marked(orthography: Orthography, lines: Iterable[str]) -> Iterator[Sentence]:
    for line in lines:
        parts = split_passage(line, orthography.word_pattern).parts
        original = parts.copy()
        pairs = [_typed_and_written(orthography, token) for token in parts[1::2]]
        parts[1::2] = [typed for typed, _ in pairs]
        yield from _pieces(parts, [written for _, written in pairs], original)


def _native(orthography: Orthography, lines: list[str], pairs: Lexicon) -> Iterator[Sentence]:
    """A Roman sentence before a tab is the writer's own typing. Other text is typed as the model has seen."""
    uses = {
        (key, form): 4 * level_count(ord(n[0])) + sum(map(ord, n[2:])) / 8 for key, (form, n) in pairs.rows()
    }
    natives = [line.rpartition("\t")[2] for line in lines]
    made_up = romanized(orthography, natives, {pair: n for pair, n in uses.items() if n}, random.Random(0))
    for line, (tokens, gaps) in zip(lines, made_up, strict=True):
        own = split_passage(line.rpartition("\t")[0], orthography.word_pattern).tokens
        typed = own if len(own) == len(tokens) else [roman for roman, _ in tokens]
        parts = [part for pair in zip(gaps, typed, strict=False) for part in pair] + gaps[-1:]
        written = [native for _, native in tokens]
        yield from _pieces(parts, written, parts)


def read_sample(
    paths: Iterable[Path], orthography: Orthography, folder: Path, pair_columns: int
) -> list[Sentence]:
    lines, size = [], 0
    for line in (line for path in paths for line in marked_lines(path)):
        lines.append(line)
        if (size := size + line.count(" ") + 1) > _MOST_WORDS:
            raise InputError(f"the sample has over {_MOST_WORDS:,} words: give fewer, or use `zabar train`")
    lines = list(dict.fromkeys(lines))
    if orthography.task == "restore":
        sentences = list(_marked(orthography, lines))
    else:
        sentences = list(_native(orthography, lines, Lexicon.open(folder / PAIRS, pair_columns)))
    pairs = [pair for s in sentences for pair in zip(s.typed.tokens, s.written, strict=True) if pair[1]]
    if (
        pairs
        and orthography.task == "restore"
        and sum(a != b for a, b in pairs) < _FEWEST_MARKED * len(pairs)
    ):
        raise InputError(
            f"the sample has no {orthography.name} marks to speak of, so it shows nothing of the writer's "
            "spelling: give text with its marks"
        )
    if len(pairs) < _FEWEST_WORDS:
        raise InputError(
            f"the sample has {len(pairs)} words of {orthography.name} text: give at least "
            f"{_FEWEST_WORDS}, and better a few hundred sentences"
        )
    return sentences
