"""Decides which cells of a table are prose."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from zabar.documents.tables import Row, column_key, find_header, listing
from zabar.errors import InputError

_USUAL_NAMES = ("text", "id")


class Selection(NamedTuple):
    """The cells at `indices`, in the rows below `header_line`."""

    header_line: int
    indices: frozenset[int]
    width: int | None = None


def _are_positions(columns: Sequence[str]) -> bool:
    return bool(columns) and all(c.isdecimal() and len(c) < 4 and int(c) > 0 for c in columns)


def likely_names(columns: Sequence[str]) -> Collection[str]:
    """What the header can be expected to hold, when the user asked for `columns`."""
    return () if _are_positions(columns) else columns or _USUAL_NAMES


def _header(sample: Sequence[Row], columns: Sequence[str]) -> Row:
    return sample[find_header(sample, likely_names(columns), sure=bool(columns))]


def _select(sample: Sequence[Row], columns: Sequence[str]) -> Selection | None:
    if _are_positions(columns):  # for tables with no header
        return Selection(0, frozenset(int(column) - 1 for column in columns))
    line, cells = _header(sample, columns)
    keys = [column_key(cell) for cell in cells]
    wanted = set(map(column_key, columns))
    if not wanted:
        named = set(filter(None, keys))
        wanted = named - {"id"} if len(named) == 2 and "id" in named else {"text"}
    indices = frozenset(index for index, key in enumerate(keys) if key in wanted)
    return Selection(line, indices, len(cells)) if indices else None


def select_columns(
    name: str, samples: Sequence[Sequence[Row]], columns: Sequence[str]
) -> list[Selection | None]:
    """For the first rows of each sheet, its prose, if it has any. Each column must be in some sheet."""
    selections = [_select(sample, columns) if sample else None for sample in samples]
    if not (headers := [_header(sample, columns).cells for sample in samples if sample]):
        return selections
    present = list(dict.fromkeys(cell for header in headers for cell in header))
    if _are_positions(columns):
        width = max(len(row.cells) for sample in samples for row in sample)
        if (last := max(map(int, columns))) > width:
            raise InputError(f"{name} has no column {last}: give a number up to {width}")
        return selections
    missing = [column for column in columns if column_key(column) not in map(column_key, present)]
    if missing or not any(selections):
        cause = f"{name} has no column {missing[0]!r}" if missing else f"{name}: which columns are prose?"
        raise InputError(
            f"{cause}{':' if missing else ''} choose with --column from {listing(present)} "
            "(or by number, if it has no header)"
        )
    return selections
