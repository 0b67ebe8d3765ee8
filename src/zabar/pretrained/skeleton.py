"""Keeps a decoder to the letters of its input: it may only choose their marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from zabar.pretrained.hub import Tokenizer
from zabar.pretrained.lines import Window, agrees, as_input, select
from zabar.text.orthography import Letter, Orthography

_MOST_ADDED_MARKS = 2


@dataclass(slots=True)
class Node:
    """A place in the tree of a letter's spellings, as token ids. `marks` is set where a spelling ends."""

    children: dict[int, "Node"] = field(default_factory=dict)
    marks: str | None = None

    def add(self, ids: Sequence[int], marks: str) -> None:
        node = self
        for token in ids:
            node = node.children.setdefault(token, Node())
        if node.marks is None:
            node.marks = marks


class _Place(NamedTuple):
    letter: int
    node: Node
    chosen: Any
    """The marks of the letters before, as nested pairs (last, earlier), which beams can share."""


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far an output has come. A byte may start a mark or the next letter, so there may be two places."""

    trees: list[Node]
    places: list[_Place]

    @classmethod
    def start(cls, trees: list[Node]) -> "Cursor":
        return cls(trees, [_Place(0, trees[0], None)])

    def allowed(self) -> list[int]:
        return [token for place in self.places for token in place.node.children]

    def after(self, token: int) -> "Cursor":
        places = []
        for letter, node, chosen in self.places:
            if child := node.children.get(token):
                places.append(_Place(letter, child, chosen))
                if child.marks is not None and letter + 1 < len(self.trees):
                    places.append(_Place(letter + 1, self.trees[letter + 1], (child.marks, chosen)))
        return Cursor(self.trees, places)

    def marks(self) -> list[str]:
        """Those of every letter, once the end token is written."""
        marks, chosen = [], self.places[0].chosen
        while chosen:
            last, chosen = chosen
            marks.append(last)
        return marks[::-1]


def writes_characters(tokenizer: Tokenizer) -> bool:
    """Whether its tokens are characters or bytes, so that a text's ids are those of its letters in turn."""
    return len(tokenizer("in the end", add_special_tokens=False)["input_ids"]) == len("in the end")


class Spellings:
    """The ways in which a tokenizer of characters or bytes may write each letter."""

    def __init__(self, orthography: Orthography, tokenizer: Tokenizer, learned: frozenset[str]) -> None:
        self._orthography, self._learned = orthography, learned
        self._unknown = tokenizer.unk_token_id
        self._ids = lru_cache(1 << 14)(lambda c: tokenizer(c, add_special_tokens=False)["input_ids"])
        self._tree = lru_cache(1 << 12)(self._grow)
        self._end = Node({tokenizer.eos_token_id: Node()})

    def encode(self, text: str) -> list[int]:
        return [token for character in text for token in self._ids(character)]

    def cursor(self, window: Window) -> Cursor:
        in_word = {position for word in window.words for position in range(word.start, word.end)}
        trees = [self._tree(letter, position in in_word) for position, letter in enumerate(window.letters)]
        return Cursor.start([*trees, self._end])

    def _grow(self, letter: Letter, in_word: bool) -> Node:
        tree = Node()
        typed = self._orthography.write(*letter) if letter.marks else letter.base
        tree.add(self.encode(typed) or self.encode(" "), "")
        for spelling, marks in self._with_more_marks(letter) if in_word else ():
            if self._unknown not in (ids := self.encode(spelling)):
                tree.add(ids, marks)
        return tree

    def _with_more_marks(self, letter: Letter) -> Iterator[tuple[str, str]]:
        orthography = self._orthography
        [bare] = as_input(orthography, [letter], self._learned)
        missing = sorted(self._learned.difference(letter.marks))
        for count in range(1, _MOST_ADDED_MARKS + 1):
            for added in map("".join, combinations(missing, count)):
                spelling = orthography.add_marks(bare, [select(letter.marks, self._learned) + added])
                written = orthography.letters(spelling)
                if len(written) == 1 and agrees(letter.marks + added, written[0].marks):
                    yield spelling, added
