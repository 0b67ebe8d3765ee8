"""Turns wikitext into paragraphs of prose, with a marker wherever something unreadable stood."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import regex
from mwparserfromhell.parser import CTokenizer, ParserError, tokens  # type: ignore[attr-defined]
from mwparserfromhell.parser.tokenizer import Tokenizer

HOLE = "\N{OBJECT REPLACEMENT CHARACTER}"
"""Stands for a template, formula or the like: a sentence that holds one has lost some words."""

# Noncharacters, which no text holds: a template that may be a mere footnote, and the start of a list item.
_TEMPLATE, _ITEM = "\ufdd0", "\ufdd1"
_BREAK = "\n\n"

_END_OF = {
    tokens.TemplateOpen: tokens.TemplateClose,
    tokens.ArgumentOpen: tokens.ArgumentClose,
    tokens.WikilinkOpen: tokens.WikilinkClose,
    tokens.ExternalLinkOpen: tokens.ExternalLinkClose,
    tokens.HTMLEntityStart: tokens.HTMLEntityEnd,
    tokens.HeadingStart: tokens.HeadingEnd,
    tokens.CommentStart: tokens.CommentEnd,
    tokens.TagOpenOpen: tokens.TagCloseClose,
}
_DEPTH_CHANGE = dict.fromkeys(_END_OF, 1) | dict.fromkeys([*_END_OF.values(), tokens.TagCloseSelfclose], -1)

_STYLE_TAGS = ("a", "abbr", "b", "big", "cite", "em", "font", "i", "nowiki", "small", "span", "strong", "u")
_PARAGRAPH_TAGS = frozenset(["center", "div", "noinclude", "onlyinclude", "p", "section"])
_BLOCK_TAGS = {
    "table": "table",
    **dict.fromkeys(["ul", "ol", "dl", "li", "dt", "dd", "references"], "list"),
    **dict.fromkeys(["blockquote", "poem"], "block_quotation"),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], "heading"),
    **dict.fromkeys(["gallery", "imagemap", "timeline", "graph", "pre", "hr", "includeonly"], "figure"),
}
_SCRIPT_DIGITS = {
    "sup": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"),
    "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}

_MEDIA_FILE = re.compile(r":.+\.(?:jpe?g|png|gif|svg|tiff?|webp|webm|og[gva]|mp3|wav|pdf)\s*$", re.IGNORECASE)
_OTHER_WIKI = re.compile(r"[a-z][a-z-]*:")
_STYLE_AND_SWITCHES = regex.compile(r"'{2,}|__[\p{Lu}_]+__")
# A template that clings to the end of a clause is a footnote or a request for one, and hides no words.
_FOOTNOTE = regex.compile(
    rf"(?<=\p{{STerm}}[\"“”»)]?){_TEMPLATE}++(?=\s*$|\s+[^\p{{Ll}}\d\s])"
    rf"|(?<=[,;،]){_TEMPLATE}++(?=\s)"
    rf"|(?<=[\p{{L}}\p{{M}})\"“”»]){_TEMPLATE}++(?=[\p{{STerm}},;](?:\s|$))"
)
_CLOSED = regex.compile(r"\p{STerm}[\"“”»)]*$")


class _Renderer:
    """Works on the parser's tokens, since building its tree would take seven times as long."""

    def __init__(self, stream: list[Any], hidden: frozenset[str], dropped: Counter[str]) -> None:
        self.stream, self.hidden, self.dropped = stream, hidden, dropped
        self.kinds = list(map(type, stream))
        self.ends: dict[int, int] = {}
        opened: list[int] = []
        for index, change in enumerate(map(_DEPTH_CHANGE.get, self.kinds)):
            if change == 1:
                opened.append(index)
            elif change:
                self.ends[opened.pop()] = index

    def render(self, start: int, end: int) -> str:
        pieces = []
        while start < end:
            if start in self.ends:
                pieces.append(self._element(start, self.ends[start]))
                start = self.ends[start]
            else:
                pieces.append(self.stream[start].get("text", ""))
            start += 1
        return "".join(pieces)

    def _find(self, kind: type, start: int, end: int) -> int:
        """The first token of this kind that belongs to the element at `start`, or else `end`."""
        index = start + 1
        while index < end and self.kinds[index] is not kind:
            index = self.ends.get(index, index) + 1
        return index

    def _element(self, start: int, end: int) -> str:
        kind = self.kinds[start]
        if kind is tokens.WikilinkOpen:
            return self._link(start, end)
        if kind is tokens.TagOpenOpen:
            return self._tag(start, end)
        if kind is tokens.HTMLEntityStart:
            prefix = ("", "#", "#x")[end - start - 2]
            return html.unescape(f"&{prefix}{self.stream[end - 1].text};")
        if kind is tokens.ExternalLinkOpen:
            return self.render(self._find(tokens.ExternalLinkSeparator, start, end), end) or HOLE
        if kind is tokens.CommentStart:
            return ""
        if kind is tokens.HeadingStart:
            return self._drop("heading", _BREAK)
        # An infobox ends on a line of its own, and the article may start right after it.
        is_box = self.stream[end - 1].get("text", "").rstrip(" ").endswith("\n")
        starts_line = start == 0 or self.stream[start - 1].get("text", "\n").endswith("\n")
        return self._drop("template", _BREAK if is_box and starts_line else _TEMPLATE)

    def _drop(self, reason: str, replacement: str) -> str:
        self.dropped[reason] += 1
        return replacement

    def _link(self, start: int, end: int) -> str:
        separator = self._find(tokens.WikilinkSeparator, start, end)
        target = self.render(start + 1, separator).strip()
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            if prefix.strip().lower() in self.hidden or _MEDIA_FILE.search(target):
                return self._drop("figure_or_category", "\u200b")  # keeps the next space from indenting
            if separator == end and _OTHER_WIKI.match(target):
                return HOLE
        return self.render(separator, end) or (HOLE if "#" in target else target.lstrip(":"))

    def _tag(self, start: int, end: int) -> str:
        name = self.stream[start + 1].get("text", "").strip().lower()
        if name == "ref":
            return self._drop("reference", "")
        if name in ("li", "dt", "dd") and self.stream[start].wiki_markup:
            return _ITEM
        if name in _BLOCK_TAGS:
            return self._drop(_BLOCK_TAGS[name], _BREAK)
        if name == "br":
            return "\n\u200b"
        if name not in _STYLE_TAGS and name not in _PARAGRAPH_TAGS and name not in _SCRIPT_DIGITS:
            return self._drop("formula_or_code", HOLE)
        inside = self.render(
            self._find(tokens.TagCloseOpen, start, end), self._find(tokens.TagOpenClose, start, end)
        )
        if name in _SCRIPT_DIGITS:
            return inside.translate(_SCRIPT_DIGITS[name]) if inside.isdecimal() else inside and HOLE
        return inside if name in _STYLE_TAGS else _BREAK + inside + _BREAK


def _prose_lines(text: str, dropped: Counter[str]) -> Iterator[str]:
    """Each line, or an empty one in place of a line that is not prose."""
    for line in _STYLE_AND_SWITCHES.sub("", text).split("\n"):
        content = line.replace("\u200b", "").strip()
        if not content.strip(f"{_TEMPLATE}{HOLE} "):
            yield ""
        elif _ITEM in content or content[0] in "|!" or content.startswith("{|") or line[0] == " ":
            dropped["list" if _ITEM in content else "figure" if line[0] == " " else "table"] += 1
            yield ""
        else:
            yield (_FOOTNOTE.sub("", content) if _TEMPLATE in content else content).replace(_TEMPLATE, HOLE)


def paragraphs(wikitext: str, hidden_namespaces: frozenset[str], dropped: Counter[str]) -> Iterator[str]:
    """The prose of an article. What is left out is counted in `dropped`."""
    try:
        stream = (CTokenizer or Tokenizer)().tokenize(wikitext, 0, True)
        text = _Renderer(stream, hidden_namespaces, dropped).render(0, len(stream))
    except (ParserError, RecursionError):
        dropped["unparsable_page"] += 1
        return
    paragraph = ""
    for line in (*_prose_lines(text, dropped), ""):
        if not line or _CLOSED.search(paragraph[-8:]):
            if paragraph:
                yield paragraph
            paragraph = line
        elif paragraph:
            # A capital after an unfinished line may follow a makeshift heading, so neither line is trusted.
            paragraph += (f" {HOLE} " if line[0].isupper() else " ") + line
        else:
            paragraph = line
