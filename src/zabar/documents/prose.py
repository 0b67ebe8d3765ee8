"""Gathers prose from between a document's markup, and turns an editor's changes into edits of the source."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from zabar.errors import InputError
from zabar.text.edits import Edit, Editor, splice
from zabar.text.lines import BLOCK_SIZE

LONGEST_DOCUMENT = 32_000_000
"""Characters, for the text formats that are read whole."""
DEEPEST_NESTING = 1000

BREAK = "\n"
OPAQUE = "{_}"
"""Stands in a sentence for what is not prose. Editors protect it, as they would code."""

_CLUSTER = regex.compile(r"(?s).\p{M}*")


class Escapes(NamedTuple):
    """How a format writes special characters. `pattern` finds, in one group, all that is special."""

    pattern: re.Pattern[str]
    decode: Callable[[str], str]
    encode: Callable[[str], str]


ENTITY = r"&(?:#[0-9]{1,8};?|#[xX][0-9A-Fa-f]{1,8};?|[A-Za-z][A-Za-z0-9]{1,31};|nbsp)?"
ENTITIES = Escapes(
    re.compile(f"({ENTITY}|<)"), html.unescape, lambda text: text.replace("&", "&amp;").replace("<", "&lt;")
)


def read_whole(chunks: Iterable[str], name: str) -> str:
    pieces, size = [], 0
    for chunk in chunks:
        pieces.append(chunk)
        if (size := size + len(chunk)) > LONGEST_DOCUMENT:
            raise InputError(
                f"{name} has over {LONGEST_DOCUMENT:,} characters, this format's limit: split it"
            )
    return "".join(pieces)


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested over {DEEPEST_NESTING:,} levels deep: look for unclosed elements")


def convert_texts(editor: Editor, texts: Sequence[str]) -> list[str]:
    """Each text as the editor writes it, for the cost of one call."""
    lines = editor("\n".join(texts)).split("\n")
    if len(lines) == len(texts):
        return lines
    ends = accumulate((text.count("\n") + 1 for text in texts), initial=0)
    return ["\n".join(lines[start:end]) for start, end in pairwise(ends)]


def _carried_cut(old: str, new: str, cut: int) -> int:
    """Where to cut `new`, given that markup cuts `old` at `cut`: after the same letter, or in proportion."""
    before, after = (list(accumulate(map(len, _CLUSTER.findall(word)), initial=0)) for word in (old, new))
    if len(before) == len(after) and old.count(" ") == new.count(" "):
        index = sum(start <= cut for start in before) - 1
        return min(after[index] + cut - before[index], after[index + 1])
    # Formats treat spaces next to markup, and markup around nothing, in ways of their own.
    places = [place for place in after[1:-1] if " " not in new[place - 1 : place + 1]]
    return min(places, key=lambda place: abs(place / len(new) - cut / len(old)), default=len(new))


def _convert_pieces(editor: Editor, pieces: Sequence[str]) -> list[str]:
    """Convert consecutive pieces as one text, and cut the result into the same pieces."""
    text = "".join(pieces)
    edits = editor.edits(text)
    converted = splice(text, edits)
    remaining = iter(edits)
    last = Edit(len(text) + 1, len(text) + 1, "")
    start, end, replacement = next(remaining, last)
    growth, cuts = 0, [0]
    for cut in accumulate(map(len, pieces)):
        while end <= cut:
            growth += len(replacement) - end + start
            start, end, replacement = next(remaining, last)
        if start < cut:
            cut = start + _carried_cut(text[start:end], replacement, cut - start)
        cuts.append(cut + growth)
    return [converted[a:b] for a, b in pairwise(cuts)]


class Prose:
    """Pieces added one after another are read as one text, so a word that markup splits is still one word."""

    def __init__(self, editor: Editor, *, in_bytes: bool = False) -> None:
        """With `in_bytes`, offsets in the source count UTF-8 bytes."""
        self._editor, self._in_bytes = editor, in_bytes
        self._texts: list[str] = []
        self._places: list[tuple[int, str, Escapes | None] | None] = []
        self._edits: list[Edit] = []
        self._size = 0

    def add(self, written: str, start: int, escapes: Escapes | None = None, *, flowing: bool = False) -> None:
        """Add what is `written` at `start` in the source. In `flowing` text a line end is only a space."""
        self._size += len(written)
        if flowing and ("\n" in written or "\r" in written):
            for index, part in enumerate(re.split(r"([\r\n]\s*)", written)):
                self.gap(" ") if index % 2 else self.add(part, start, escapes)
                start += self._length(part)
        elif escapes and escapes.pattern.search(written):
            for index, part in enumerate(escapes.pattern.split(written)):
                self._texts.append(escapes.decode(part) if index % 2 else part)
                self._places.append((start, part, escapes))
                start += self._length(part)
        else:
            self._texts.append(written)
            self._places.append((start, written, escapes))

    def gap(self, text: str = BREAK) -> None:
        """Add what the markup means for reading: a break, a space, or something opaque."""
        if text != BREAK or (self._texts and self._texts[-1] != BREAK):
            self._texts.append(text)
            self._places.append(None)
        if text == BREAK and self._size > BLOCK_SIZE // 2:
            self._convert()

    def edits(self) -> list[Edit]:
        """The edits of the source, in the order in which its pieces were added."""
        self.gap()
        self._convert()
        return self._edits

    def _length(self, text: str) -> int:
        return len(text.encode()) if self._in_bytes else len(text)

    def _convert(self) -> None:
        converted = _convert_pieces(self._editor, self._texts)
        for old, new, place in zip(self._texts, converted, self._places, strict=True):
            if place and old != new:
                start, written, escapes = place
                if escapes:
                    kept = new.startswith(old)  # an escaped letter that only gains a mark stays escaped
                    new = written + escapes.encode(new[len(old) :]) if kept else escapes.encode(new)
                self._edits.append(Edit(start, start + self._length(written), new))
        self._texts, self._places, self._size = [], [], 0


def splice_bytes(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Like `splice`, for offsets that count UTF-8 bytes."""

    def pieces() -> Iterator[bytes]:
        position = 0
        for start, end, replacement in edits:
            yield data[position:start] + replacement.encode()
            position = end
        yield data[position:]

    return b"".join(pieces())


def is_other_language(editor: Editor, tag: str) -> bool:
    """Whether a language tag such as `en-GB` names a language that is not the editor's."""
    language = re.split("[-_]", tag.strip().lower())[0]
    return language.isalpha() and language not in ("und", "mul", editor.orthography.code.lower())
