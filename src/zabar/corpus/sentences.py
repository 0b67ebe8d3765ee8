"""Cuts paragraphs into sentences, and tells why a sentence is unfit for a corpus."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files

import py3langid
import regex
import sentencex

from zabar.corpus.cleaning import Pair
from zabar.corpus.wikitext import HOLE
from zabar.text.orthography import Orthography

_CONTINUES = regex.compile(r"[\p{Ll},;:)\]–—-]")
# An initial, a short abbreviation such as "Kr.", an ordinal, or question marks that stand for lost letters.
_FALSE_END = regex.compile(r"(?:^|[\s(.])(?:\p{L}|\p{Lu}\p{Ll})\. ?$|(?:^|[\s(])\d\d?\. ?$|\?\? ?$")
_LAST_WORD = regex.compile(r"(?r)(\p{L}+)\. ?")
_ABBREVIATIONS = {
    code: frozenset(words.split())
    for code, words in tomllib.loads((files(__package__) / "abbreviations.toml").read_text("utf-8")).items()
}
_WHOLE = regex.compile(r"[\"„“‚‘«»]?[\p{Lu}\p{Lo}\p{Lt}\d].*[^\s.,;:(]\p{STerm}[\"“”‘’«»]?")
_MARKUP = regex.compile(r"[\[\]{}<>|=\\_*#^~]|&\w+;|://|www\.")
_DAMAGED = regex.compile(r"\ufffd|\?\?|\?\p{L}|[\x80-\x9f]")
_EMPTIED = regex.compile(r"\([\s),;:]|\s[),]|[,;:]\s*[),;]|„\s*“|\"\"")
_QUOTATION = regex.compile(r"[„“\"«»]([^„“”\"«»]{25,})[“”\"«»]")
_FOREIGN_LATIN = regex.compile(r"[\p{Latin}--\p{ASCII}]", regex.V1)
_LONGEST_WITHOUT_MARKS = 100
_LOW_DENSITY = 0.06
_TELLING_START = 100
# In py3langid's log likelihood. Names alone tip a sentence of the language towards a neighbour by less.
_FOREIGN_MARGIN = 5.0


def _may_go_on(sentence: str, orthography: Orthography) -> bool:
    if _FALSE_END.search(sentence[-6:]):
        return True
    last = _LAST_WORD.match(sentence)
    return bool(last and last[1].lower() in _ABBREVIATIONS.get(orthography.code, ()))


def split_sentences(paragraph: str, orthography: Orthography) -> Iterator[str]:
    """sentencex's sentences, joined again where it may have cut at an abbreviation or inside brackets.

    Two sentences on a line do a corpus no harm, and half a sentence does.
    """
    pieces = sentencex.segment(orthography.code, paragraph)
    last_bracket = max((index for index, piece in enumerate(pieces) if ")" in piece), default=0)
    sentence, depth = "", 0
    for index, piece in enumerate(pieces):
        inside_brackets = depth > 0 and index <= last_bracket
        if sentence and not (inside_brackets or _CONTINUES.match(piece) or _may_go_on(sentence, orthography)):
            yield sentence.strip()
            sentence = ""
        sentence += piece
        depth = max(0, depth + piece.count("(") - piece.count(")"))
    if sentence.strip():
        yield sentence.strip()


def _is_balanced(text: str) -> bool:
    quotes = sum(map(text.count, '„“”"«»'))
    return quotes % 2 == 0 and text.count("(") == text.count(")")


@lru_cache(16)
def _is_foreign(text: str, orthography: Orthography) -> bool:
    # The usual case, and much quicker than ranking the whole text.
    if py3langid.classify(text[:_TELLING_START])[0] == orthography.code:
        return False
    scores = dict(py3langid.rank(text))
    if orthography.code not in scores:
        return not orthography.has_marks(text)
    return bool(max(scores.values()) - scores[orthography.code] > _FOREIGN_MARGIN)


@dataclass(frozen=True)
class SentenceFilter:
    orthography: Orthography
    min_chars: int
    max_chars: int

    @cached_property
    def _other_script(self) -> regex.Pattern[str]:
        script = self.orthography.script
        return regex.compile(rf"[\p{{L}}--\p{{scx={script}}}--\p{{Lm}}]{{2}}", regex.V1)

    def fault_of_form(self, text: str) -> str | None:
        if HOLE in text or _EMPTIED.search(text):
            return "hole"
        if _MARKUP.search(text):
            return "markup"
        if _DAMAGED.search(text):
            return "damaged_characters"
        if not _WHOLE.fullmatch(text) or not _is_balanced(text):
            return "fragment"
        if len(text) < self.min_chars:
            return "too_short"
        return "too_long" if len(text) > self.max_chars else None

    def fault_of_language(self, pair: Pair, paragraph: str) -> str | None:
        if pair.letters < len(pair.bare) / 2:
            return "mostly_numbers"
        if self._other_script.search(pair.bare):
            return "foreign_language"
        if self.orthography.task == "transliterate":
            return None
        if self._lacks_marks(pair, paragraph):
            # Dropped either way, so one look at the paragraph will do to tell why.
            return (
                "foreign_language"
                if _is_foreign(paragraph[:_TELLING_START], self.orthography)
                else "unmarked"
            )
        if any(_is_foreign(text, self.orthography) for text in self._suspects(pair)):
            return "foreign_language"
        return None

    def _lacks_marks(self, pair: Pair, paragraph: str) -> bool:
        if self.orthography.markable is None:  # a neighbour that shares the script shares a few marks too
            return pair.marks < _LOW_DENSITY * pair.letters
        if pair.marks:
            return False
        return len(pair.bare) > _LONGEST_WITHOUT_MARKS or not self.orthography.has_marks(paragraph)

    def _suspects(self, pair: Pair) -> Iterator[str]:
        """The sentence, and each quotation in it that has no marks or has foreign letters."""
        yield pair.marked
        for quotation in _QUOTATION.findall(pair.marked):
            bare = self.orthography.strip(quotation)
            if bare == quotation or _FOREIGN_LATIN.search(bare):
                yield quotation
