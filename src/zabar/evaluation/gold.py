"""Reference data: what a system is given, and the right answers."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from zabar.corpus.readers import sentence_pairs, word_pairs
from zabar.errors import InputError
from zabar.evaluation.rows import Row, read_rows, read_sentence_table
from zabar.text.orthography import Orthography

Kind = Literal["marked", "lexicon", "sentences"]
Typing = Literal["bare", "as-is", "half-marked", "chat"]

_INNER_VOWEL = re.compile(r"(?i)(?<=[a-z])[aeiou](?=[a-z])")


class Example(NamedTuple):
    """An input and its right answers. Only the words of a lexicon have more than one."""

    typed: str
    references: tuple[str, ...]
    id: str | None = None
    line: int = 0
    """Where it stands in its file, if at one place."""


@dataclass(frozen=True)
class Gold:
    kind: Kind
    examples: tuple[Example, ...]
    name: str = "the gold text"

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "Gold":
        """From text with its marks."""
        return cls.from_rows(Row(number, line) for number, line in enumerate(lines, 1))

    @classmethod
    def from_rows(cls, rows: Iterable[Row]) -> "Gold":
        return cls(
            "marked", tuple(Example(text, (text,), id, line) for line, text, id in rows if text.strip())
        )

    @classmethod
    def from_words(cls, pairs: Iterable[tuple[str, str]]) -> "Gold":
        """From (Roman, native) words. A Roman word that recurs is one input with several right spellings."""
        spellings: dict[str, dict[str, None]] = {}
        for roman, native in pairs:
            spellings.setdefault(roman, {})[native] = None
        return cls(
            "lexicon", tuple(Example(roman, tuple(forms), roman) for roman, forms in spellings.items())
        )

    @classmethod
    def from_sentences(cls, pairs: Iterable[tuple[str, str]]) -> "Gold":
        """From (Roman, native) sentences."""
        examples = (Example(roman, (native,)) for roman, native in pairs if native.strip())
        return cls("sentences", tuple(examples))

    def first(self, limit: int | None) -> "Gold":
        return replace(self, examples=self.examples[:limit])

    def given(self, inputs: Iterable[str]) -> "Gold":
        """The same answers to other inputs."""
        pairs = zip(self.examples, inputs, strict=True)
        return replace(self, examples=tuple(example._replace(typed=typed) for example, typed in pairs))

    def as_typed(
        self, orthography: Orthography, typing: Typing, only: frozenset[str] | None = None, seed: int = 0
    ) -> "Gold":
        """With inputs as someone would type them who leaves out every mark, none, or some."""
        allowed = ("bare", "as-is", "half-marked") if self.kind == "marked" else ("bare", "chat")
        if typing not in allowed:
            raise InputError(f"{orthography.name} is not typed {typing!r}: choose from {', '.join(allowed)}")
        texts = [example.typed for example in self.examples]
        if typing == "chat":
            chance = random.Random(seed).random
            return self.given(_INNER_VOWEL.sub(lambda vowel: vowel[0] * (chance() < 0.5), t) for t in texts)
        if typing == "half-marked":
            return self.given(_half_marked(orthography, text, only) for text in texts)
        if typing == "bare" and self.kind == "marked":
            return self.given(orthography.strip(text, only) for text in texts)
        return self


def _half_marked(orthography: Orthography, text: str, only: frozenset[str] | None) -> str:
    position = count()
    return orthography.word_pattern.sub(
        lambda word: orthography.strip(word[0], only) if next(position) % 2 else word[0], text
    )


def read_gold(path: str | Path, orthography: Orthography) -> Gold:
    """Marked text for a language that is restored; word or sentence pairs for one that is transliterated."""
    path = Path(path)
    if orthography.task == "restore":
        gold = Gold.from_rows(read_rows(path))
    elif ".roman." in path.name:
        raise InputError(f"{path} is the Roman side: give the .native. file beside it")
    elif ".native." in path.name:
        gold = Gold.from_sentences(sentence_pairs(path))
    elif sentences := read_sentence_table(path, orthography):
        gold = Gold.from_sentences(sentences)
    else:
        gold = Gold.from_words(pair[:2] for pair in word_pairs(path, orthography))
    references = [example.references[0] for example in gold.examples]
    if not any(map(orthography.native_word_pattern.search, references)):
        raise InputError(f"{path} holds no {orthography.name} text: give a gold file of that language")
    if gold.kind == "marked" and all(orthography.strip(text) == text for text in references):
        raise InputError(
            f"{path} has no {orthography.name} marks: the gold file is the one with the right marks"
        )
    return replace(gold, name=str(path))


def read_inputs(path: Path, orthography: Orthography) -> Gold:
    """A gold file, or lines with no right answers, each of which then stands as its own."""
    if orthography.task == "transliterate" and (".native." in path.name or ".tsv" in path.suffixes):
        return read_gold(path, orthography)
    kind: Kind = "marked" if orthography.task == "restore" else "sentences"
    return Gold(kind, Gold.from_rows(read_rows(path)).examples, str(path))
