"""Proposes marked forms for a word: those in the lexicon and the spelling dictionary, then the network's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from zabar.engine.abbreviations import looks_abbreviated
from zabar.engine.features import Candidate, Described, Features, cost_level
from zabar.engine.lattice import Floats, Source
from zabar.engine.lexicon import Lexicon, level_count
from zabar.engine.patterns import key_and_pattern, marks_at, pattern_of, written
from zabar.engine.relatives import NO_RELATIVE, Relative, Relatives
from zabar.engine.speller import Speller
from zabar.text.orthography import Orthography

LOWER, TITLE, UPPER = range(3)
OWN_MEASURES = 13
"""How many measures a candidate has besides its counts."""
MARKED_LETTERS = 3
"""Which of them counts the marked letters, in threes."""

_FLIPPED_LETTERS = 3
_WORST_MARGIN = 5.0
_NO_LIKENESS = bytes(6)
# In levels. A form a thousand times rarer than the commonest is not worth the time that choosing takes.
_HOPELESS_GAP = 20
_NAME_DOUBT, _ABBREVIATION_DOUBT = 8, 127
_RELATIVES_BELOW = 4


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


def is_name(word_class: str) -> bool:
    return bool(ord(word_class) & 1)


@dataclass(slots=True)
class _Word:
    token: str
    case: int
    key: str
    typed: str
    """The pattern of the typed marks, in the house style."""
    required: str
    """The same without the marks that are only a matter of style."""
    counts: dict[str, str]
    classes: dict[str, str]
    level: int
    patterns: list[str]
    costs: dict[str, int]
    stem: Relative = NO_RELATIVE
    tails: Sequence[Relative] = ()


@lru_cache(1 << 14)
def _agrees(required: str, pattern: str) -> bool:
    marks = marks_at(pattern)
    return all(set(typed) <= set(marks.get(position, "")) for position, typed in marks_at(required).items())


def _guesses(
    word: _Word, best: list[list[int]], margins: list[float], labels: Sequence[str]
) -> Iterator[str]:
    """The likeliest pattern; the same with its relatives' marks; then with its least sure letters changed."""
    first = [labels[two[0]] for two in best]
    yield pattern_of(first)
    for relative in (word.stem, *word.tails[:1]):
        if relative.shared and _agrees(word.required, lent := pattern_of(relative.lent_to(first))):
            yield lent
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
    lexicon: Lexicon
    dictionary: Lexicon | None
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

    def _rank(self, counts: str | None) -> int:
        return self._weight(counts)[1] if counts else 0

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
            ranks = [(-weight(counts.get(p, none))[0] - 4 * (p in classes), p) for p in patterns]
            patterns = [pattern for _, pattern in sorted(ranks)]
        level = self._rank(counts.get(patterns[0])) if patterns else 0
        case = LOWER if token == key else case_of(token)
        return _Word(token, case, key, typed, required, counts, classes, level, patterns, {})

    def _ask_speller(self, words: list[_Word]) -> None:
        relatives = Relatives(self.lexicon, self.dictionary, self._rank)
        for word in words:
            if word.level < _RELATIVES_BELOW:
                word.stem, word.tails = relatives.by_stem(word.key), relatives.by_tail(word.key)
        keys, cases = [word.key for word in words], [min(word.case, TITLE) for word in words]
        for spelled in self.speller.spell(keys, cases, [marks_at(word.typed) for word in words]):
            best = spelled.best_log_probabilities
            margins, labels = (best[..., 0] - best[..., 1]).tolist(), spelled.best_labels.tolist()
            for row, index in enumerate(spelled.indices):
                guesses = _guesses(words[index], labels[row], margins[row], self.speller.labels)
                self._add_guesses(words[index], list(guesses), spelled.log_probabilities[row])

    def _add_guesses(self, word: _Word, guesses: list[str], log_probabilities: Floats) -> None:
        known, room = word.patterns, self.features.most - 1
        # A form that only untrusted lists have does not go before the network's best.
        first = known[: room // 2] if word.level else []
        patterns = dict.fromkeys([*first, guesses[0], *known[: room - 1], *guesses[1:]])
        word.patterns = list(patterns)[: room + (word.typed in list(patterns)[: room + 1])]
        numbers, typed = self.speller.label_numbers, marks_at(word.typed)
        bare = log_probabilities[:, 0].tolist()
        all_bare = sum(bare)
        for pattern in (*word.patterns, word.typed):
            total = all_bare
            for at, marks in (marks_at(pattern) | typed if typed else marks_at(pattern)).items():
                total += log_probabilities.item(at, numbers.get(marks, 0)) - bare[at]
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

    def _offered(self, word: _Word) -> list[str]:
        """The patterns to choose from. The word as typed is one, unless the evidence all but rules it out."""
        limits, most, level = self.thresholds, self.features.most, word.level
        patterns = word.patterns[:most]
        if word.case == LOWER:
            certain = limits.attested if word.classes else limits.certain
            if level > _HOPELESS_GAP:
                floor = level - _HOPELESS_GAP
                patterns = [p for p in patterns if p in word.costs or self._rank(word.counts.get(p)) >= floor]
        else:
            certain = limits.certain + (_NAME_DOUBT if word.case == TITLE else _ABBREVIATION_DOUBT)
        if word.typed not in patterns and (level < certain or word.typed):
            patterns[most - 1 :] = [word.typed]
        return patterns

    def _describe(self, word: _Word) -> Described:
        key, level, frequent = word.key, word.level, self.thresholds.frequent
        patterns = self._offered(word)
        shape = word.case, min(level // 4, 3), bool(word.classes), bool(word.counts), patterns[0] == ""
        identity = (
            key if level >= frequent else "",
            key[:4] if word.classes or level >= frequent else "",
            shape,
        )
        group = "unknown" if word.costs else "rare" if level < frequent else "common"
        candidates: dict[str, Candidate] = {}
        for rank, pattern in enumerate(patterns):
            form = written(self.orthography, key, pattern)
            text = form if word.token == key else self._text(word, pattern)
            counts, kind = word.counts.get(pattern), word.classes.get(pattern, "")
            source: Source = "lexicon" if kind or counts or not word.costs else "network"
            if len(patterns) == 1:
                return self.features.describe_sole(identity, text, form, source, kind, group)
            marks = marks_at(pattern)
            own = (
                1 + 3 * rank,
                12 + 12 * is_name(kind) if kind else 0,
                12 * (text == word.token),
                3 * len(marks),
                12 * (word.case == TITLE),
                12 * (word.case == UPPER),
                word.costs.get(pattern, 0),
            )
            likeness = _NO_LIKENESS
            if word.tails:
                likeness, kind = _likeness(word, marks)
            measures = bytes(own) + likeness + (counts or self._no_counts).encode()
            candidate = Candidate(text, form, source, self._rank(counts) >= frequent, kind, measures)
            candidates.setdefault(text, candidate)
        described = self.features.describe(identity, list(candidates.values()), group)
        if word.case != LOWER and looks_abbreviated(word.token) and word.token in candidates:
            kinds = (kind for pattern, kind in word.classes.items() if pattern != word.typed)
            described.may_be_abbreviation = any(not is_name(kind) for kind in kinds)
        return described


def _likeness(word: _Word, marks: dict[int, str]) -> tuple[bytes, str]:
    """Measures of how a candidate agrees with the word's relatives, and the word class that it takes."""
    stem, tail = word.stem, min(word.tails, key=lambda tail: tail.disagreements(marks))
    off_stem, off_tail = stem.disagreements(marks), tail.disagreements(marks)
    measures = (
        2 * len(stem.shared),
        3 * (len(word.key) - len(stem.shared)),
        stem.rank,
        12 * min(off_stem, 2),
        2 * len(tail.shared),
        12 * min(off_tail, 2),
    )
    return bytes(measures), "" if off_tail else tail.word_class
