"""Other views of a conversion than its result: a diff, the analysis as JSON, and several readings."""

import heapq
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

import click

from zabar.engine.analysis import Analysis
from zabar.engine.model import Model
from zabar.files import split_lines, whole_lines
from zabar.text.edits import Edit, splice


class Diff:
    """Prints a unified diff, as the text passes. Conversion keeps every line end, so lines pair off."""

    def __init__(self, name: str, output: IO[bytes]) -> None:
        self._heading, self._output = f"--- {name}\n+++ {name}\n", output
        self._old: list[str] = []
        self._new: list[str] = []
        self._line = 0

    def __call__(self, old: str, new: str) -> None:
        self._old.append(old)
        self._new.append(new)
        if "\n" in old:
            self._print_lines()

    def close(self) -> None:
        if any(self._old):
            self._old.append("\n")
            self._new.append("\n")
            self._print_lines("\\ No newline at end of file\n")

    def _print_lines(self, note: str = "") -> None:
        *old_lines, old_rest = "".join(self._old).split("\n")
        *new_lines, new_rest = "".join(self._new).split("\n")
        self._old, self._new = [old_rest], [new_rest]
        for old, new in zip(old_lines, new_lines, strict=True):
            self._line += 1
            if old != new:
                removed, added = self._coloured(f"-{old}", "red"), self._coloured(f"+{new}", "green")
                hunk = f"{self._heading}@@ -{self._line} +{self._line} @@\n{removed}\n{note}{added}\n{note}"
                self._output.write(hunk.encode("utf-8", "surrogateescape"))
                self._heading = ""
        self._output.flush()

    def _coloured(self, line: str, colour: str) -> str:
        return click.style(line, fg=colour) if self._output.isatty() else line


def _by_line(model: Model, block: str) -> Iterator[Analysis]:
    """The analysis of each line, without its end, from one call."""
    analysis = model.analyze(block)
    start = output_start = first = 0
    for typed, text in zip(split_lines(block), split_lines(analysis.text), strict=True):
        words = []
        while first < len(analysis.words) and (word := analysis.words[first]).start < start + len(typed):
            offsets = {"start": word.start - start, "end": word.end - start}
            offsets |= {
                "output_start": word.output_start - output_start,
                "output_end": word.output_end - output_start,
            }
            words.append(replace(word, **offsets))  # type: ignore[arg-type]
            first += 1
        yield Analysis(text.rstrip("\r\n"), tuple(words))
        start, output_start = start + len(typed), output_start + len(text)


def _readings(analysis: Analysis, count: int) -> list[str]:
    """The likeliest ways to write the line, taking its words as independent."""
    choices = []
    for word in analysis.words:
        top = max(word.alternatives[0].confidence, 1e-9)
        others = [
            (p / top, Edit(word.output_start, word.output_end, text))
            for text, p in word.alternatives
            if text != word.text
        ]
        if others:
            choices.append(others[: count - 1])
    best: list[tuple[float, tuple[Edit, ...]]] = [(1.0, ())]
    for others in heapq.nlargest(count - 1, choices, key=lambda others: others[0][0]):
        changed = [(odds * ratio, (*edits, edit)) for odds, edits in best for ratio, edit in others]
        best = heapq.nlargest(count, best + changed, key=lambda reading: reading[0])
    return [splice(analysis.text, sorted(edits)) for _, edits in best]


def _as_json(analysis: Analysis, count: int | None) -> str:
    record = analysis.to_dict()
    for word in record["words"] if count else ():
        del word["alternatives"][count:]
    line = json.dumps(record, ensure_ascii=False)
    # Some readers of JSON Lines would end a line at these.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def write_analyses(
    model: Model, chunks: Iterable[str], output: IO[bytes], as_json: bool, nbest: int | None
) -> None:
    """One line for each line of the input: a JSON object, or its `nbest` readings with tabs between."""
    for block in whole_lines(chunks):
        for analysis in _by_line(model, block):
            line = _as_json(analysis, nbest) if as_json else "\t".join(_readings(analysis, nbest or 1))
            output.write(f"{line}\n".encode())
        output.flush()
