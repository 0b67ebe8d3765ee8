"""A writer's habits: which spellings they use where, and which letters they mark their own way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from zabar.engine.lexicon import Entries, level_count
from zabar.engine.patterns import completed, key_and_pattern, marks_at, pattern_of
from zabar.engine.transliterating import roman_key
from zabar.text.orthography import Orthography

_ENDING = 2
_MOST_OWN = 5
_SURPRISE = 1e-3
_RUNNER_UP = 0.15

Window = tuple[str, str, str, str, str]


class Spelling(NamedTuple):
    """A form apart from how its word was typed: a pattern of marks, or a native word."""

    key: str
    form: str
    ending: str


def spelling_of(orthography: Orthography, typed: str, text: str) -> Spelling:
    if orthography.task == "transliterate":
        return Spelling(roman_key(typed), text, text)
    key, pattern = key_and_pattern(orthography, text)
    marks = marks_at(pattern)
    return Spelling(key, pattern, pattern_of(marks.get(at, "") for at in range(len(key) - _ENDING, len(key))))


def windows(keys: Sequence[str]) -> Iterator[Window]:
    """Each key with two on either side, within its line. An empty key is a line break or no word."""
    padded = ["", "", *keys, "", ""]
    for at in range(len(keys)):
        far_before, before, key, after, far_after = padded[at : at + 5]
        yield before and far_before, before, key, after, after and far_after


def word_contexts(window: Window) -> tuple[str, ...]:
    """The lexicon keys under which a word's form is counted."""
    far_before, before, key, after, far_after = window
    return (
        f"| {before} {key} {after}",
        f"« {far_before} {before} {key}",
        f"» {key} {after} {far_after}",
        f"{{ {key} {far_after[-_ENDING:]}",
        f"< {before} {key}",
        f"> {key} {after}",
        f"( {before[-_ENDING:]} {key}",
        f") {key} {after[-_ENDING:]}",
    )


def ending_contexts(orthography: Orthography, window: Window) -> tuple[str, ...]:
    """The same for its ending, which carries over to other words, as a native word does to any typing."""
    _, before, key, after, _ = window
    if orthography.task == "transliterate":
        return "= ", f"[ {before}", f"] {after}"
    return f"= {key[-_ENDING - 1 :]}", f"[ {before} {key[-_ENDING:]}", f"] {key[-_ENDING:]} {after}"


def letter_contexts(key: str, pattern: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """For each letter, the base model's marks and ever wider views of its surroundings."""
    marks = marks_at(pattern)
    letters = ["^", "^", *(letter + marks.get(at, "") for at, letter in enumerate(key)), "$", "$"]
    for at in range(len(key)):
        far_left, left, own, right, far_right = letters[at : at + 5]
        views = f"1 {own}", f"2 {own} {right}", f"3 {left} {own}", f"4 {left} {own} {right}"
        yield marks.get(at, ""), (*views, f"5 {far_left} {left} {own} {right} {far_right}")


@dataclass(slots=True)
class Option:
    text: str
    spelling: Spelling
    level: int
    """Of the writer's uses of this form."""
    given_base: list[float]
    """The chance that the writer spells it so, given each of the base model's forms."""


class Habits:
    def __init__(self, orthography: Orthography, lexicon: Entries) -> None:
        self.orthography, self._lexicon = orthography, lexicon
        self.levels = lru_cache(1 << 16)(self._levels)
        self.options = lru_cache(1 << 15)(self._options)
        self._letter_chances = lru_cache(1 << 15)(self._weigh_letter)

    def _levels(self, context: str) -> dict[str, int]:
        return {form: ord(level) for form, level in self._lexicon.entries(context)}

    def _weigh_letter(self, base: str, views: tuple[str, ...]) -> dict[str, float]:
        chances = {base: 1.0}
        for view in views:
            if counts := {marks: level_count(level) for marks, level in self.levels(view).items()}:
                prior = 1.5 * len(counts)
                total = sum(counts.values()) + prior
                chances = {
                    m: (counts.get(m, 0) + prior * chances.get(m, 0)) / total for m in chances | counts
                }
        return chances

    def _text(self, typed: str, form: str) -> str | None:
        """The typed word in this form, unless a typed mark says otherwise."""
        if self.orthography.task == "transliterate":
            return form
        return completed(self.orthography, typed, marks_at(form))

    def _options(self, typed: str, base: Sequence[str]) -> list[Option]:
        """The base model's forms, the writer's own, then the former as the writer would mark them."""
        spellings = {text: spelling_of(self.orthography, typed, text) for text in base}
        key = spellings[base[0]].key
        used = self.levels(key)
        forms = sorted(used, key=lambda form: (-used[form], form))[:_MOST_OWN]
        letters = []
        if self.orthography.task == "restore":
            letters = [
                [self._letter_chances(*letter) for letter in letter_contexts(key, spellings[text].form)]
                for text in base
            ]
            forms += [form for chances in letters[:3] for form in _likely_patterns(chances)]
        for form in dict.fromkeys(forms):
            if (text := self._text(typed, form)) and text not in spellings:
                spellings[text] = spelling_of(self.orthography, typed, text)
        options = []
        for text, spelling in spellings.items():
            marks = marks_at(spelling.form) if letters else {}
            given = [
                math.prod([c.get(marks.get(at, ""), _SURPRISE) for at, c in enumerate(word)])
                for word in letters
            ]
            options.append(Option(text, spelling, used.get(spelling.form, 0), given))
        return options


def _likely_patterns(letters: list[dict[str, float]]) -> Iterator[str]:
    """The likeliest marks for each letter; then the same, with one unsure letter marked its other way."""
    ranked = [sorted(chances, key=lambda marks: (-chances[marks], marks)) for chances in letters]
    best = [marks[0] for marks in ranked]
    yield pattern_of(best)
    for at, marks in enumerate(ranked):
        if len(marks) > 1 and letters[at][marks[1]] > _RUNNER_UP:
            yield pattern_of([*best[:at], marks[1], *best[at + 1 :]])
