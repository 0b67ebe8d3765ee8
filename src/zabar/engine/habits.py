"""A writer's habits: which spellings they use where, and which letters they mark their own way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat, starmap
from typing import NamedTuple

from zabar.engine.lexicon import Entries, level_count
from zabar.engine.patterns import completed, key_and_pattern, marks_at, pattern_of
from zabar.engine.transliterating import roman_key
from zabar.text.orthography import Orthography

CACHED_WORDS = 12_000
"""An adapted model keeps about 10 kB for each Kashmiri word, and must stay under 400 MB."""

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


class _Letter(NamedTuple):
    """How the writer marks a letter that the base model marks in some way."""

    chances: dict[str, float]
    likeliest: str
    runner_up: str | None = None


class Habits:
    def __init__(self, orthography: Orthography, lexicon: Entries) -> None:
        self.orthography, self._lexicon = orthography, lexicon
        self.levels = lru_cache(2 * CACHED_WORDS)(self._levels)
        self.options = lru_cache(CACHED_WORDS)(self._options)
        self._letter = lru_cache(2 * CACHED_WORDS)(self._weigh_letter)

    def _levels(self, context: str) -> dict[str, int]:
        return {form: ord(level) for form, level in self._lexicon.entries(context)}

    def _weigh_letter(self, base: str, views: tuple[str, ...]) -> _Letter:
        """The last view refines what the narrower ones say, which many words share."""
        narrower = self._letter(base, views[:-1]) if len(views) > 1 else _Letter({base: 1.0}, base)
        if not (entries := self._lexicon.entries(views[-1])):
            return narrower
        counts, before = {marks: level_count(ord(level)) for marks, level in entries}, narrower.chances
        prior = 1.5 * len(counts)
        total = sum(counts.values()) + prior
        chances = {m: (counts.get(m, 0) + prior * before.get(m, 0)) / total for m in before | counts}
        (_, likeliest), *others = sorted([(-chance, marks) for marks, chance in chances.items()])
        return _Letter(chances, likeliest, others[0][1] if others and -others[0][0] > _RUNNER_UP else None)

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
        words = []
        if self.orthography.task == "restore":
            words = [list(starmap(self._letter, letter_contexts(key, spellings[text].form))) for text in base]
            forms += [form for letters in words[:3] for form in _likely_patterns(letters)]
        offered = {spelling.form for spelling in spellings.values()}
        for form in dict.fromkeys(forms):
            if form not in offered and (text := self._text(typed, form)) and text not in spellings:
                spellings[text] = spelling_of(self.orthography, typed, text)
        chances = [[letter.chances for letter in letters] for letters in words]
        options = []
        for text, spelling in spellings.items():
            marks = list(map(marks_at(spelling.form).get, range(len(key)), repeat(""))) if words else []
            given = [math.prod(map(dict.get, word, marks, repeat(_SURPRISE))) for word in chances]
            options.append(Option(text, spelling, used.get(spelling.form, 0), given))
        return options


def _likely_patterns(letters: list[_Letter]) -> Iterator[str]:
    """The likeliest marks for each letter; then the same, with one unsure letter marked its other way."""
    best = [letter.likeliest for letter in letters]
    yield pattern_of(best)
    for at, letter in enumerate(letters):
        if letter.runner_up is not None:
            yield pattern_of([*best[:at], letter.runner_up, *best[at + 1 :]])
