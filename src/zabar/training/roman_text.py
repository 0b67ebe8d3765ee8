"""Makes lines of Roman words with native spellings: from sentence pairs, native text and chat typing."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from zabar.engine.transliterating import roman_key
from zabar.text.orthography import Orthography
from zabar.text.passage import is_word, split_passage
from zabar.training.alignment import LetterAligner, Pair

_VOWELS = "aeiou"
_LONGEST_SENTENCE = 200
_AFTER_DIGIT = re.compile(r"(?<=\d)[^\W\d](?!\w)")


class Line(NamedTuple):
    tokens: list[Pair]
    """Each as typed, and its native spelling if it has a known one."""
    gaps: list[str]


def chat_spelling(roman: str, chance: random.Random) -> str:
    """Vowels inside the word dropped, now and then the last one too, or the last letter doubled."""
    if not roman.isalpha():
        return roman
    rate = chance.choice((0.35, 0.5, 0.8))
    inner = "".join([c for c in roman[1:-1] if c not in _VOWELS or chance.random() > rate])
    last, habit = roman[1:][-1:], chance.random()
    return roman[0] + inner + ("" if habit < 0.08 and last in "ae" else last * (1 + (habit > 0.97)))


def as_chat(lines: Iterable[Line], chance: random.Random) -> list[Line]:
    """People who type so leave out the punctuation too."""
    return [
        Line(
            [(chat_spelling(roman, chance) if native else roman, native) for roman, native in line.tokens],
            line.gaps
            if chance.random() < 0.6
            else ["", *[" "] * (len(line.tokens) - 1), ""][: len(line.gaps)],
        )
        for line in lines
    ]


class SentenceAligner:
    """Also notes which pairs of Roman words were written as one native word."""

    def __init__(self, orthography: Orthography, letters: LetterAligner) -> None:
        self._orthography, self._letters = orthography, letters
        self.joined: Counter[str] = Counter()

    def line(self, roman: str, native: str) -> Line:
        orthography = self._orthography
        passage = split_passage(roman, orthography.word_pattern)
        words = [at for at, token in enumerate(passage.tokens) if is_word(token, orthography.word_pattern)]
        tokens = [(token, "") for token in passage.tokens]
        keys = [roman_key(tokens[at][0]) for at in words]
        for at, key in zip(words, keys, strict=True):
            tokens[at] = key or tokens[at][0], ""
        # A sign written onto a number, as after a year, is no word and has no Roman side.
        spellings = orthography.native_word_pattern.findall(
            _AFTER_DIGIT.sub("", orthography.normalize(native))
        )
        if all(keys) and max(len(keys), len(spellings)) < _LONGEST_SENTENCE:
            for typed, written in self._letters.words(keys, spellings):
                parts, whole = (
                    keys[typed.start : typed.stop],
                    " ".join(spellings[written.start : written.stop]),
                )
                if self._letters.distance("".join(parts), whole.replace(" ", "")) <= 1 + 0.4 * len(whole):
                    for at, spelling in zip(typed, self._split(parts, whole), strict=False):
                        tokens[words[at]] = keys[at], spelling
        return Line(tokens, passage.gaps)

    def _split(self, parts: list[str], whole: str) -> list[str]:
        if len(parts) == 1:
            return [whole]
        cuts = [cut for cut in range(2, len(whole) - 1) if whole[cut].isalpha()]
        if not cuts:
            return []
        distance = self._letters.distance
        cut = min(cuts, key=lambda cut: distance(parts[0], whole[:cut]) + distance(parts[1], whole[cut:]))
        self.joined[f"{whole[:cut]} {whole[cut:]}"] += 1
        return [whole[:cut], whole[cut:]]


def romanized(
    orthography: Orthography, texts: Iterable[str], pairs: Mapping[Pair, float], chance: random.Random
) -> Iterator[Line]:
    """Native text with each word typed in one of its attested ways. A word that has none stays as it is."""
    ways: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for (roman, native), count in pairs.items():
        ways[native][roman] = count
    choices = {native: ([*counts], [*accumulate(counts.values())]) for native, counts in ways.items()}
    typed_punctuation = str.maketrans({native: typed for typed, native in orthography.punctuation.items()})
    for text in texts:
        passage = split_passage(orthography.normalize(text), orthography.native_word_pattern)
        words = (word if word in choices else orthography.skeleton(word) for word in passage.tokens)
        tokens = [
            (
                chance.choices(choices[word][0], cum_weights=choices[word][1])[0]
                if word in choices
                else word,
                word,
            )
            for word in words
        ]
        native_only = [
            (roman, word) if is_word(word, orthography.native_word_pattern) else ("_", "")
            for roman, word in tokens
        ]
        yield Line(native_only, [gap.translate(typed_punctuation) for gap in passage.gaps])
