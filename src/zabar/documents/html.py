"""HTML: text, and `alt` and `title`; not scripts, styles, code, or elements in another language.

`html.parser` gives no positions for attributes, and on some releases of Python takes quadratic time over
broken markup. So the tokens are found here, after the HTML standard's tokenizer.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple

from zabar.documents.job import Job
from zabar.documents.prose import (
    BREAK,
    DEEPEST_NESTING,
    ENTITIES,
    ENTITY,
    OPAQUE,
    Escapes,
    Prose,
    is_other_language,
    read_whole,
    too_deep,
)
from zabar.text.edits import Edit, splice


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_INLINE = _names(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q ruby s samp small span "
    "strike strong sub sup time tt u var wbr math svg"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_CODE = _names("code kbd math pre samp tt var")
_TABLE_CELLS = _names("td th")
_CLOSED_BY = {
    "li": _names("li"),
    "dt": _names("dt dd"),
    "dd": _names("dt dd"),
    "option": _names("option"),
    "td": _TABLE_CELLS,
    "th": _TABLE_CELLS,
    "tr": _TABLE_CELLS | {"tr"},
    "body": _names("head"),
}
_WITHIN_PARAGRAPH = _INLINE | _VOID - {"hr"} | _names("audio button iframe object picture rp rt select video")

_ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+"""
# What is never closed runs to the end of the file, as in a browser, so nothing is read twice.
_MARKUP = re.compile(
    rf"""<(?:
        (?P<raw>script|style|xmp|textarea)(?=[\s/>]){_ATTRIBUTES}(?:(?<=/)>|.*?(?:</(?P=raw)\s*+>|\Z))
      | (?P<closing>/?)(?P<name>[a-z][^\s/>]*+)(?P<attributes>{_ATTRIBUTES})>?
      | !--(?:-?>|.*?(?:--!?>|\Z)) | !\[CDATA\[.*?(?:]]>|\Z) | \?(?:php|=).*?(?:\?>|\Z) | %.*?(?:%>|\Z)
      | [!?/][^>]*+>?
    )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""", re.ASCII)
_MATTERS = re.compile(r"(?i)alt|title|lang|translate")
_CHARSET = re.compile(r"""(?i)(?:charset|encoding)\s*+=\s*+["']?\s*+([\w:.-]++)""")


def _attribute_escapes(special: str) -> Escapes:
    table = {ord(c): f"&#{ord(c)};" for c in special} | {ord("&"): "&amp;"}
    return Escapes(re.compile(f"({ENTITY}|[{special}])"), unescape, lambda text: text.translate(table))


_ESCAPES_OF_GROUP = {2: _attribute_escapes('"'), 3: _attribute_escapes("'"), 4: _attribute_escapes(" >")}


class _Open(NamedTuple):
    name: str
    is_code: bool
    is_foreign: bool
    block: int
    """Where the nearest element that is not inline stands among the open ones."""


class Elements:
    """Follows which elements are open, and so whether text is prose."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._open = [_Open("", False, False, 0)]
        self._counts: Counter[str] = Counter()
        self.in_prose = True
        self.labels: list[tuple[str, int, Escapes]] = []
        """The `alt` and `title` values that are prose."""
        self.page_language: tuple[str, int] | None = None
        """If the whole page is said to be in another language, that and where it is said."""

    def read_tag(self, tag: str) -> str:
        return self.read(markup) if (markup := _MARKUP.match(tag)) else ""

    def read(self, markup: re.Match[str]) -> str:
        """Take note of a piece of markup. Returns the gap that it makes in the text."""
        if not (name := markup["name"]):
            return OPAQUE if markup[0][1:2] in "?%" else BREAK if markup["raw"] else ""
        name = name.lower()
        if not markup["closing"]:
            self._start(name, markup)
        elif self._counts[name]:
            while self._pop() != name:
                pass
        self.in_prose = not (self._open[-1].is_code or self._open[-1].is_foreign)
        return "" if name in _INLINE else " " if name == "img" else BREAK

    def _pop(self) -> str:
        name = self._open.pop().name
        self._counts[name] -= 1
        return name

    def _start(self, name: str, markup: re.Match[str]) -> None:
        if name not in _WITHIN_PARAGRAPH:
            while (block := self._open[self._open[-1].block].name) == "p" or block in _CLOSED_BY.get(
                name, ()
            ):
                while self._pop() != block:
                    pass
        _, is_code, is_foreign, block_at = self._open[-1]
        attributes = markup["attributes"]
        if attributes and _MATTERS.search(attributes):
            is_code, is_foreign = self._read_attributes(name, markup, is_code, is_foreign)
        if name not in _VOID and not attributes.endswith(('"/', "'/", " /")) and attributes != "/":
            block_at = block_at if name in _INLINE else len(self._open)
            self._open.append(_Open(name, is_code or name in _CODE, is_foreign, block_at))
            self._counts[name] += 1
            if len(self._open) > DEEPEST_NESTING:
                raise too_deep(self._job.name)

    def _read_attributes(
        self, name: str, markup: re.Match[str], is_code: bool, is_foreign: bool
    ) -> tuple[bool, bool]:
        labels = []
        for attribute in _ATTRIBUTE.finditer(markup.string, *markup.span("attributes")):
            key, group = attribute[1].lower(), attribute.lastindex or 1
            value = attribute[group] if group > 1 else ""
            if key in ("lang", "xml:lang"):
                is_foreign = is_other_language(self._job.editor, value)
                if name in ("html", "body"):
                    self.page_language = (value, markup.start()) if is_foreign else None
            elif key == "translate":
                is_code |= value.lower() == "no"
            elif key in ("alt", "title") and value:
                labels.append((value, attribute.start(group), _ESCAPES_OF_GROUP[group]))
        if not (is_code or is_foreign):
            self.labels += labels
        return is_code, is_foreign


def _for_declared_encoding(
    job: Job, text: str, edits: list[Edit], declared: list[re.Match[str]]
) -> list[Edit]:
    """A browser believes the encoding that the page declares, so the output has to agree with it."""
    legacy = [label for label in declared if not label[1].lower().startswith("utf")]
    if legacy and job.reencoded:
        return edits + [Edit(*label.span(1), "utf-8") for label in legacy]
    if legacy and text.isascii():
        return [Edit(a, b, new.encode("ascii", "xmlcharrefreplace").decode()) for a, b, new in edits]
    return edits


def convert(job: Job, chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    text = read_whole(chunks, job.name)
    prose, elements = Prose(job.editor), Elements(job)
    declared = []
    position = 0
    for markup in _MARKUP.finditer(text):
        start, end = markup.span()
        if position < start:
            if elements.in_prose:
                prose.add(text[position:start], position, ENTITIES, flowing=True)
            else:
                prose.gap(OPAQUE)
        if gap := elements.read(markup):
            prose.gap(gap)
        if text[start : start + 5].lower() in ("<meta", "<?xml") and (
            label := _CHARSET.search(text, start, end)
        ):
            declared.append(label)
        position = end
    if elements.in_prose:
        prose.add(text[position:], position, ENTITIES, flowing=True)
    for value in elements.labels:
        prose.gap()
        prose.add(*value, flowing=True)
    if elements.page_language:
        language, start = elements.page_language
        reason = f"the page has lang={language!r}: correct that if it is in {job.editor.orthography.name}"
        job.report.skip(text.count("\n", 0, start) + 1, reason)
    yield text, splice(text, sorted(_for_declared_encoding(job, text, prose.edits(), declared)))
