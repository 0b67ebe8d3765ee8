"""Proposes marked forms for a word: those in the lexicon and the spelling dictionary, then the network's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from zabar.engine.features import Candidate, Described, Features, cost_level
from zabar.engine.lattice import Floats
from zabar.engine.lexicon import Entries, level_count
from zabar.engine.patterns import key_and_pattern, marks_at, pattern_of, written
from zabar.engine.speller import Speller
from zabar.text.orthography import Orthography

LOWER, TITLE, UPPER = range(3)
OWN_MEASURES = 7
"""How many measures a candidate has besides its counts."""

_FLIPPED_LETTERS = 3
_WORST_MARGIN = 5.0


@dataclass(frozen=True)
class Thresholds:
    """`trusted` counts the lexicon's first columns. The rest are levels of a form's best trusted count."""

    columns: int
    trusted: int
    frequent: int
    """From here on, a word has a row of its own in the context network."""
    attested: int
    """From here on, the character network is not asked."""
    certain: int
    """From here on, the word as typed is no candidate unless the lexicon has it."""


def case_of(word: str) -> int:
    return LOWER if not word[0].isupper() else UPPER if len(word) > 1 and word.isupper() else TITLE


@dataclass(slots=True)
class _Word:
    token: str
    key: str
    typed: str
    """The pattern of the typed marks, in the house style."""
    required: str
    """The same without the marks that are only a matter of style."""
    counts: dict[str, str]
    classes: dict[str, str]
    level: int = 0
    patterns: list[str] = field(default_factory=list)
    costs: dict[str, int] = field(default_factory=dict)


@lru_cache(1 << 14)
def _agrees(required: str, pattern: str) -> bool:
    marks = marks_at(pattern)
    return all(set(typed) <= set(marks.get(position, "")) for position, typed in marks_at(required).items())


def _guesses(best: list[list[int]], margins: list[float], labels: Sequence[str]) -> Iterator[str]:
    """The likeliest pattern, then those with the least sure letters changed to their second label."""
    first = [labels[two[0]] for two in best]
    yield pattern_of(first)
    unsure = sorted([(margin, at) for at, margin in enumerate(margins) if margin < _WORST_MARGIN])
    flips = [(margin, [at]) for margin, at in unsure[:_FLIPPED_LETTERS]]
    if len(unsure) > 1 and (both := unsure[0][0] + unsure[1][0]) < _WORST_MARGIN:
        flips.append((both, [unsure[0][1], unsure[1][1]]))
    for _, positions in sorted(flips):
        marks = first.copy()
        for at in positions:
            marks[at] = labels[best[at][1]]
        yield pattern_of(marks)


@dataclass
class MarkProposer:
    orthography: Orthography
    features: Features
    thresholds: Thresholds
    lexicon: Entries
    dictionary: Entries | None
    """Hunspell's forms. The one column is the word class, an odd number for a name."""
    speller: Speller

    def __post_init__(self) -> None:
        self._no_counts = "\0" * self.thresholds.columns
        self._weight = lru_cache(1 << 16)(self._weigh)

    def attested(self, word: str) -> dict[str, float]:
        """The word's known forms, the likeliest first, each with about its count in trusted sources."""
        found = self._look_up(word)
        columns = (found.counts.get(pattern, "")[: self.thresholds.trusted] for pattern in found.patterns)
        counts = (sum(level_count(ord(level)) for level in levels) for levels in columns)
        return {self._text(found, p): count for p, count in zip(found.patterns, counts, strict=True)}

    def propose(self, tokens: Sequence[str]) -> list[Described]:
        words = [self._look_up(token) for token in tokens]
        attested = self.thresholds.attested
        unsure = [word for word in words if word.level < attested and not word.classes and word.key]
        if unsure:
            self._ask_speller(unsure)
        return [self._describe(word) for word in words]

    def _weigh(self, counts: str) -> tuple[float, int]:
        """A rough rank for a form, and the level of its highest trusted count."""
        levels = counts.encode()
        trusted = levels[: self.thresholds.trusted]
        return sum(trusted) + sum(levels) / 8, max(trusted)

    def _look_up(self, token: str) -> _Word:
        orthography = self.orthography
        if orthography.is_plain(token) and len(key := token.lower()) == len(token):
            typed = required = ""
        elif orthography.has_styles:
            key, typed = key_and_pattern(orthography, orthography.in_house_style(token))
            required = typed and key_and_pattern(orthography, orthography.without_style(token))[1]
        else:
            key, typed = key_and_pattern(orthography, token)
            required = typed
        counts = dict(self.lexicon.entries(key))
        classes = dict(self.dictionary.entries(key)) if self.dictionary else {}
        if required:
            counts = {pattern: levels for pattern, levels in counts.items() if _agrees(required, pattern)}
            classes = {pattern: kind for pattern, kind in classes.items() if _agrees(required, pattern)}
        weight, none = self._weight, self._no_counts
        patterns = list(counts | classes)
        if len(patterns) > 1:
            patterns.sort(key=lambda p: (-weight(counts.get(p, none))[0] - 4 * (p in classes), p))
        level = weight(counts.get(patterns[0], none))[1] if patterns else 0
        return _Word(token, key, typed, required, counts, classes, level, patterns)

    def _ask_speller(self, words: list[_Word]) -> None:
        keys, cases = [word.key for word in words], [min(case_of(word.token), TITLE) for word in words]
        for spelled in self.speller.spell(keys, cases, [marks_at(word.typed) for word in words]):
            best = spelled.best_log_probabilities
            margins, labels = (best[..., 0] - best[..., 1]).tolist(), spelled.best_labels.tolist()
            for row, index in enumerate(spelled.indices):
                guesses = _guesses(labels[row], margins[row], self.speller.labels)
                self._add_guesses(words[index], list(guesses), spelled.log_probabilities[row])

    def _add_guesses(self, word: _Word, guesses: list[str], log_probabilities: Floats) -> None:
        known, room = word.patterns, self.features.most - 1
        # A form that only untrusted lists have does not go before the network's best.
        first = known[: room // 2] if word.level else []
        patterns = dict.fromkeys([*first, guesses[0], *known[: room - 1], *guesses[1:]])
        word.patterns = list(patterns)[: room + (word.typed in list(patterns)[: room + 1])]
        numbers, typed = self.speller.label_numbers, marks_at(word.typed)
        letters = range(len(word.key))
        for pattern in (*word.patterns, word.typed):
            marks = marks_at(pattern) | typed if typed else marks_at(pattern)
            total = sum([log_probabilities.item(at, numbers.get(marks.get(at, ""), 0)) for at in letters])
            word.costs[pattern] = 1 + cost_level(total)

    def _text(self, word: _Word, pattern: str) -> str:
        if not word.typed and self.orthography.is_plain(word.token):
            return written(self.orthography, word.token, pattern)
        typed, added = marks_at(word.typed), [""] * len(word.key)
        for position, marks in marks_at(pattern).items():
            present = typed.get(position, "")
            if marks != present and set(present) <= set(marks):
                added[position] = "".join([mark for mark in marks if mark not in present])
        return self.orthography.add_marks(word.token, added) if any(added) else word.token

    def _describe(self, word: _Word) -> Described:
        limits, most, key, level = self.thresholds, self.features.most, word.key, word.level
        patterns = word.patterns[:most]
        if word.typed not in patterns and (level < limits.certain or word.typed):
            patterns[most - 1 :] = [word.typed]
        case, lower = case_of(word.token), word.token == key
        candidates: dict[str, Candidate] = {}
        for rank, pattern in enumerate(patterns):
            form = written(self.orthography, key, pattern)
            text = form if lower else self._text(word, pattern)
            counts, kind = word.counts.get(pattern, self._no_counts), word.classes.get(pattern, "")
            listed = 12 + 12 * (ord(kind) & 1) if kind else 0
            as_typed, cost = 12 * (text == word.token), word.costs.get(pattern, 0)
            own = (
                1 + 3 * rank,
                listed,
                as_typed,
                3 * len(marks_at(pattern)),
                12 * (case == TITLE),
                12 * (case == UPPER),
                cost,
            )
            known = bool(kind) or pattern in word.counts or not word.costs
            frequent = self._weight(counts)[1] >= limits.frequent
            if text not in candidates:
                source = "lexicon" if known else "network"
                candidates[text] = Candidate(text, form, source, frequent, kind, bytes(own) + counts.encode())
        shape = case, min(level // 4, 3), bool(word.classes), bool(word.counts), patterns[0] == ""
        group = "unknown" if word.costs else "rare" if level < limits.frequent else "common"
        name = key if level >= limits.frequent else ""
        single = "" if len(candidates) > 1 else " sole"
        return self.features.describe(name, key[:4], shape, list(candidates.values()), group + single)
