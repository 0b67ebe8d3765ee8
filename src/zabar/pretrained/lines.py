"""A passage as the networks read it: lines of normalized letters, cut into windows between words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from zabar.engine.lattice import Lattice, Proposal, Source
from zabar.errors import ModelError
from zabar.text.lines import LINE_BREAKS
from zabar.text.orthography import Letter, Orthography
from zabar.text.passage import Passage, is_word, split_passage

_LONGEST_OTHER_PART = 16
_SPACE = Letter(" ", "")


class Span(NamedTuple):
    """A word: its number among the passage's tokens, and where its letters are."""

    token: int
    start: int
    end: int


@dataclass(slots=True)
class Window:
    """Letters to read together, and the words among them that this reading decides."""

    line: int
    letters: list[Letter] = field(default_factory=list)
    words: list[Span] = field(default_factory=list)

    def part(self, words: Sequence[Span], start: int, end: int) -> "Window":
        moved = [Span(word.token, word.start - start, word.end - start) for word in words]
        return Window(self.line, self.letters[start:end], moved)


@lru_cache(1 << 15)
def letters_of(orthography: Orthography, text: str) -> tuple[Letter, ...]:
    return tuple(orthography.letters(text))


def _as_context(orthography: Orthography, part: str) -> list[Letter]:
    """What is no word only informs its neighbours, so its ends are enough, with single spaces."""
    if len(part) > _LONGEST_OTHER_PART:
        part = part[: _LONGEST_OTHER_PART // 2] + part[-_LONGEST_OTHER_PART // 2 :]
    letters = letters_of(orthography, part)
    return [Letter(base, marks) if base.isprintable() else _SPACE for base, marks in letters]


def read_lines(orthography: Orthography, passage: Passage) -> list[Window]:
    """One window for each line that has words."""
    lines = [Window(0)]
    for position, part in enumerate(passage.parts):
        line, is_token = lines[-1], position % 2
        if is_token and part in LINE_BREAKS:
            lines.append(Window(len(lines)))
        elif is_token and is_word(part, orthography.word_pattern):
            if letters := letters_of(orthography, part):
                line.words.append(Span(position // 2, len(line.letters), len(line.letters) + len(letters)))
                line.letters += letters
        else:
            for letter in _as_context(orthography, part):
                if letter != _SPACE or line.letters[-1:] not in ([], [_SPACE]):
                    line.letters.append(letter)
    for line in lines:
        if line.letters[-1:] == [_SPACE]:
            line.letters.pop()
    return [line for line in lines if line.words]


def read_text(orthography: Orthography, text: str) -> list[Window]:
    return read_lines(orthography, split_passage(text, orthography.word_pattern))


def _widened(line: Window, first: int, last: int, margin: int) -> Window:
    """The words from `first` to `last`, with the whole neighbours that lie within `margin` letters."""
    words, left, right = line.words, first, last
    while left and words[first].start - words[left - 1].start <= margin:
        left -= 1
    while right + 1 < len(words) and words[right + 1].end - words[last].end <= margin:
        right += 1
    start, end = words[left].start, words[right].end
    following = words[right + 1].start if right + 1 < len(words) else len(line.letters)
    end = min(following, end + _LONGEST_OTHER_PART)
    if line.letters[end - 1] == _SPACE:
        end -= 1
    return line.part(words[first : last + 1], 0 if not left and start <= _LONGEST_OTHER_PART else start, end)


def around(line: Window, index: int, margin: int, fits: Callable[[Window], bool]) -> Window:
    """One word, with as much of `margin` on each side as fits."""
    while not fits(window := _widened(line, index, index, margin)):
        if not margin:
            raise ModelError("the model's window is too short for one long word: choose another model")
        margin //= 2
    return window


def windows(
    line: Window, size: int, margin: int = 0, fits: Callable[[Window], bool] = lambda window: True
) -> Iterator[Window]:
    """Every word of the line once, in windows of about `size` letters, margins included."""
    words, first = line.words, 0
    room = size if len(line.letters) <= size else size - 2 * margin
    while first < len(words):
        last = first
        while last + 1 < len(words) and words[last + 1].end - words[first].start <= room:
            last += 1
        while last > first and not fits(window := _widened(line, first, last, margin)):
            last = (first + last) // 2
        yield window if last > first else around(line, first, margin, fits)
        first = last + 1


def select(marks: str, wanted: frozenset[str]) -> str:
    return "".join([mark for mark in marks if mark in wanted])


def agrees(typed: str, marks: str) -> bool:
    return all(mark in marks for mark in typed)


def as_input(orthography: Orthography, letters: Sequence[Letter], learned: frozenset[str]) -> list[str]:
    """Each letter as a network is given it: without the marks that it has learned to add."""
    return [
        orthography.write(base, "".join([mark for mark in marks if mark not in learned])) if marks else base
        for base, marks in letters
    ]


def or_as_typed(word: str, forms: Mapping[str, float]) -> dict[str, float]:
    """With the word itself, at no weight, so that a line that is carefully marked can still keep it."""
    return {**forms, word: forms.get(word, 0.0) if forms else 1.0}


def lattice_of(tokens: list[str], weights: Mapping[int, Mapping[str, float]], source: Source) -> Lattice:
    """From the weight of each form of each word, by token number. Other tokens stay as they are."""
    proposals, rows = [], []
    for index, token in enumerate(tokens):
        forms = weights.get(index) or {}
        proposals.append(
            Proposal(tuple(forms), (source,) * len(forms), source) if forms else Proposal((token,))
        )
        rows.append(list(forms.values()))
    return Lattice.from_rows(proposals, rows)
