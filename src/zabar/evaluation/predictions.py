"""Reads a file with a line for each gold example, and refuses one that does not line up with them."""

from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from zabar.errors import InputError
from zabar.evaluation.gold import Example, Gold
from zabar.evaluation.rows import Row, read_rows
from zabar.text.orthography import Orthography

_LEAST_SIMILARITY = 0.5
"""Unrelated sentences of one language share about a quarter of their letters, in order."""
_TELLING_RUN = 20
"""A transliteration may miss badly, but not on this many lines in a row."""


def read_predictions(
    path: Path, gold: Gold, orthography: Orthography, *, translated: bool = False
) -> list[str]:
    """One text for each example: matched by id where both files have ids, and otherwise by order.

    A `translated` text has words of its own, so only its length is checked.
    """
    examples, rows = gold.examples, read_rows(path)
    if rows and not any(row.text.strip() for row in rows):
        raise InputError(f"{path} has only empty texts: give one line for each line of {gold.name}")
    if rows and rows[0].id is not None and examples[0].id is not None:
        rows = _by_id(path, rows, gold)
    elif len(filled := [row for row in rows if row.text.strip()]) == len(examples) or len(rows) != len(
        examples
    ):
        rows = filled
    stray = None if translated else _first_stray(examples, rows, gold.kind == "marked", orthography)
    if stray is not None:
        raise InputError(
            f"{path}, line {rows[stray].line} ({_start(rows[stray].text)}) does not line up with "
            f"{gold.name}, {_place(examples, stray)}: "
            "give one line for each gold line, in the same order"
        )
    if len(rows) != len(examples):
        odd = (
            f"line {rows[len(examples)].line} ({_start(rows[len(examples)].text)}) has no gold line"
            if len(rows) > len(examples)
            else f"nothing stands for gold {_place(examples, len(rows))}"
        )
        raise InputError(
            f"{path} has {len(rows):,} lines for the {len(examples):,} of {gold.name}, and {odd}: "
            "give one line for each"
        )
    return [row.text for row in rows]


def _start(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:30] + "…")


def _place(examples: Sequence[Example], index: int) -> str:
    example = examples[index]
    place = f"line {example.line}" if example.line else f"entry {index + 1}"
    return f"{place} ({_start(example.references[0])})"


def _by_id(path: Path, rows: Sequence[Row], gold: Gold) -> list[Row]:
    ids = [example.id for example in gold.examples]
    if [row.id for row in rows] == ids:
        return list(rows)
    known = set(ids)
    found: dict[str | None, Row] = {}
    for row in rows:
        if row.id in found or (row.id not in known and row.text.strip()):
            problem = "stands twice" if row.id in found else f"is not in {gold.name}"
            raise InputError(
                f"{path}, line {row.line}: the id {row.id!r} {problem}: give one row for each gold id"
            )
        found[row.id] = row
    if missing := [id for id in ids if id not in found]:
        raise InputError(
            f"{path} has no row with the id {missing[0]!r}: give one row for each id of {gold.name}"
        )
    return [found[id] for id in ids]


def _first_stray(
    examples: Sequence[Example], rows: Sequence[Row], restored: bool, orthography: Orthography
) -> int | None:
    """The index of the first prediction that belongs to another input."""

    def letters(text: str) -> str:
        return "".join(orthography.skeleton(text).lower().split())

    def resembles(text: str, target: str) -> bool:
        # A system with a limit on its output cuts a line short, which is an error but no misalignment.
        written, wanted = letters(text), letters(target)
        return any(
            Levenshtein.normalized_similarity(written, part, score_cutoff=_LEAST_SIMILARITY)
            for part in (wanted, wanted[: len(written)])
        )

    pairs = list(zip(examples, rows, strict=False))
    if restored:
        return next(
            (i for i, (example, row) in enumerate(pairs) if not resembles(row.text, example.typed)), None
        )
    is_native = orthography.native_word_pattern.search
    sentences = {example.references[0] for example in examples if " " in example.references[0]}
    run = 0
    for index, (example, row) in enumerate(pairs):
        comparable = is_native(row.text) and is_native(example.references[0])
        run = (
            run + 1 if comparable and not any(resembles(row.text, text) for text in example.references) else 0
        )
        if run == _TELLING_RUN or (run and row.text in sentences):
            return index + 1 - run
    return len(pairs) - run if run and len(rows) != len(examples) else None
