"""Markdown: all text but code, link targets and labels, mathematics, HTML and front matter."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyromark
from pyromark import Options

from zabar.documents.html import Elements
from zabar.documents.job import Job
from zabar.documents.prose import DEEPEST_NESTING, ENTITIES, OPAQUE, Prose, read_whole, splice_bytes, too_deep

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
    | Options.ENABLE_WIKILINKS
)
# The parser's own option would also take text between two rules, anywhere in the file, for front matter.
_FRONT_MATTER = re.compile(r"(?ms)\s*+(---|\+\+\+)[ \t]*+\r?\n(?!\s*\n).*?^(?:\1|\.\.\.)[ \t\r]*+$")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_INLINE = frozenset({"Emphasis", "Strong", "Strikethrough", "Link"})
_GAPS = {"SoftBreak": " ", "FootnoteReference": " ", "Code": OPAQUE, "InlineMath": OPAQUE}


def _named(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _hides_text(tag: str, details: Any) -> bool:
    """A link's text is not prose where it is also the address, or the label that finds the address."""
    if tag in ("Link", "Image"):
        return details["link_type"] not in ("Inline", "Reference", {"WikiLink": {"has_pothole": True}})
    return tag == "CodeBlock"


def convert(job: Job, chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    text = read_whole(chunks, job.name)
    parsed = _LONE_RETURN.sub("\n", text)
    head = front.end() if (front := _FRONT_MATTER.match(parsed)) else 0
    data = text[head:].encode()
    prose, elements = Prose(job.editor, in_bytes=True), Elements(job)
    hidden = [False]
    for event, span in pyromark.events_with_range(parsed[head:], options=_OPTIONS):
        kind, value = _named(event)
        if kind == "Text":
            if hidden[-1] or not elements.in_prose:
                prose.gap(OPAQUE)
                continue
            start = span["start"]
            written = data[start : span["end"]].decode()
            if data[start - 1 : start] == b"\\" and not written[:1].isalnum() and written[:1].isascii():
                prose.gap(written[:1])  # the backslash would show before any other character
                written, start = written[1:], start + 1
            prose.add(written, start, ENTITIES if written.startswith("&") and written != value else None)
        elif kind in ("Start", "End"):
            tag, details = _named(value)
            hidden.append(hidden[-1] or _hides_text(tag, details)) if kind == "Start" else hidden.pop()
            if len(hidden) > DEEPEST_NESTING:
                raise too_deep(job.name)
            if tag not in _INLINE:
                prose.gap()
                if tag != "Image" and not elements.in_prose:  # a tag left open ends with its paragraph
                    elements = Elements(job)
        elif kind == "InlineHtml":
            if gap := elements.read_tag(value):
                prose.gap(gap)
        else:
            prose.gap(_GAPS.get(kind, "\n"))
    yield text, text[:head] + splice_bytes(data, prose.edits()).decode()
