"""What a format is given, and what a conversion reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from zabar.text.edits import Edit, Editor, splice
from zabar.text.orthography import Orthography

Watcher = Callable[[str, str], object]
"""Is shown text in order, piece by piece, before and after its conversion."""

_MOST_SKIPS_KEPT = 100


class DocumentOptions(TypedDict, total=False):
    """Keyword options of the functions that convert documents."""

    format: str | None
    """A name from `FORMATS`; by default, the one for the file's ending."""
    encoding: str | None
    """For text that is not UTF-8 and has no byte-order mark."""
    columns: str | Sequence[str]
    fields: str | Sequence[str]


class Skipped(NamedTuple):
    """A record that was passed through as it is."""

    line: int
    reason: str


@dataclass
class Report:
    """What became of one document."""

    changed: bool = False
    skipped: list[Skipped] = field(default_factory=list)
    """The first hundred of `skipped_count`."""
    skipped_count: int = 0

    def skip(self, line: int, reason: str) -> None:
        self.skipped_count += 1
        if len(self.skipped) < _MOST_SKIPS_KEPT:
            self.skipped.append(Skipped(line, reason))


@dataclass(frozen=True)
class Job:
    """One document's conversion, as its format sees it."""

    editor: Editor
    name: str
    columns: Sequence[str] = ()
    fields: Sequence[str] = ()
    format: str = "text"
    reencoded: bool = False
    """The text was read in another encoding, and will be written as UTF-8."""
    report: Report = field(default_factory=Report)


@dataclass(frozen=True)
class Observed:
    """An editor whose work is shown to a watcher."""

    editor: Editor
    watch: Watcher

    @property
    def orthography(self) -> Orthography:
        return self.editor.orthography

    def __call__(self, text: str) -> str:
        converted = self.editor(text)
        self.watch(text, converted)
        return converted

    def edits(self, text: str) -> list[Edit]:
        edits = self.editor.edits(text)
        self.watch(text, splice(text, edits))
        return edits
