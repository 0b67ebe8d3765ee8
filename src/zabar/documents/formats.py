"""The table of formats. Each is a module with a `convert` function, imported when it is needed."""

from pathlib import PurePath
from typing import NamedTuple

from zabar.errors import InputError
from zabar.files import COMPRESSIONS


class Format(NamedTuple):
    """A text format has `convert(job, chunks)`, which yields the text in pieces, each as (old, new).

    A zipped format has `convert(job, package)`, which returns the new bytes of the parts that change.
    """

    module: str
    endings: tuple[str, ...]
    zipped: bool = False


FORMATS = {
    "text": Format("plain", (".txt", ".text")),
    "srt": Format("subtitles", (".srt",)),
    "vtt": Format("subtitles", (".vtt",)),
    "markdown": Format("markdown", (".md", ".markdown")),
    "html": Format("html", (".html", ".htm", ".xhtml")),
    "csv": Format("csv", (".csv",)),
    "tsv": Format("csv", (".tsv", ".tab")),
    "jsonl": Format("jsonl", (".jsonl", ".ndjson")),
    "xlsx": Format("xlsx", (".xlsx", ".xlsm"), zipped=True),
    "docx": Format("docx", (".docx", ".docm", ".dotx"), zipped=True),
}
ENDINGS = {ending: name for name, spec in FORMATS.items() for ending in spec.endings}

# Read as plain text, these would have their keys, tags or code taken for prose.
_STRUCTURED = (
    "json xml yaml yml toml ini po xlf xliff tmx ass ssa ttml rtf tex svg py js ts css sh sql "
    "doc xls ppt pptx odt ods odp pdf epub parquet zip"
)


def ending_of(name: str) -> str:
    """The file's ending in lower case; for a compressed file, that of what it holds."""
    path = PurePath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSIONS else path).suffix


def format_of(name: str, chosen: str | None = None) -> str:
    """The format that was chosen, or the one for the file's ending. Unknown endings are plain text."""
    known = ", ".join(FORMATS)
    if chosen:
        if (found := ENDINGS.get(f".{chosen.lower()}", chosen.lower())) not in FORMATS:
            raise InputError(f"unknown format {chosen!r}: choose from {known}")
        return found
    ending = ending_of(name)
    if ending[1:] in _STRUCTURED.split():
        raise InputError(
            f"{name}: zabar does not know which parts of a {ending} file are prose: "
            f"save it in another format, or name one with --format ({known})"
        )
    return ENDINGS.get(ending, "text")
