"""Word documents: the body with its tables and text boxes, headers, footers and notes. Runs stay."""

import re

from zabar.documents.job import Job
from zabar.documents.package import XML_ESCAPES, End, Package, Start, content
from zabar.documents.prose import BREAK, OPAQUE, Prose, splice_bytes
from zabar.text.edits import Edit

_PARTS_WITH_PROSE = ("header", "footer", "footnotes", "endnotes")
_CODE_STYLE = re.compile(r"(?i)code(?:char|block)?$|verbatim|preformatted|sourcetext")
_GAPS = {
    "br": BREAK,
    "cr": BREAK,
    "tab": "\t",
    "ptab": "\t",
    "noBreakHyphen": "-",
    "sym": OPAQUE,
    "drawing": " ",
    "pict": " ",
    "footnoteReference": " ",
    "endnoteReference": " ",
    "moveFrom": " ",
}


def _edits(job: Job, package: Package, xml: bytes) -> list[Edit]:
    prose = Prose(job.editor, in_bytes=True)
    text_start = 0
    code: set[str] = set()  # "p" and "r", while the paragraph or run has a style for code

    def start_text(_: dict[str, str], offset: int) -> None:
        nonlocal text_start
        text_start = offset

    def end_text(offset: int) -> None:
        written, start = content(xml, text_start, offset)
        prose.gap(OPAQUE) if code or "<" in written else prose.add(written, start, XML_ESCAPES, flowing=True)

    def edge_of_paragraph(*_: object) -> None:
        code.clear()
        prose.gap()

    def style(scope: str) -> Start:
        return lambda attributes, _: code.update(
            scope for name in attributes.values() if _CODE_STYLE.search(name)
        )

    def gap(text: str) -> Start:
        return lambda *_: prose.gap(text)

    starts = {name: gap(text) for name, text in _GAPS.items()}
    starts |= {"t": start_text, "p": edge_of_paragraph, "pStyle": style("p"), "rStyle": style("r")}
    starts["r"] = lambda *_: code.discard("r")
    ends: dict[str, End] = {"t": end_text, "p": edge_of_paragraph}
    package.scan(xml, "wordprocessingml", starts, ends)
    return prose.edits()


def convert(job: Job, package: Package) -> dict[str, bytes]:
    body = package.main_part("word")
    others = (name for _, kind, name in package.related(body) if kind in _PARTS_WITH_PROSE)
    changed = {}
    for part in dict.fromkeys([body, *others]):
        xml = package.read(part)
        if edits := _edits(job, package, xml):
            changed[part] = splice_bytes(xml, edits)
    return changed
