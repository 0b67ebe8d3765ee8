"""Reads the rows of a table of pairs, and finds the marked column and its bare twin."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice, permutations
from pathlib import Path

from zabar.batch.shards import known_format
from zabar.corpus.cleaning import make_pair, standardize
from zabar.corpus.prepared import open_table
from zabar.documents.formats import ending_of
from zabar.documents.tables import column_key, listing
from zabar.errors import InputError, needs_extra
from zabar.files import read_lines
from zabar.text.orthography import Orthography

_SAMPLE = 1000
# A table of one column has nothing else to tell its header from a title.
_USUAL_NAMES = ("text", "sentence", "input", "target")

Record = Mapping[str, object]


def _flattened(record: Record, prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in record.items():
        flat |= _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def _json_records(path: Path, encoding: str | None) -> Iterator[Record]:
    for line in filter(str.strip, read_lines(path, encoding)):
        try:
            record = json.loads(line)
            yield _flattened(record) if isinstance(record, dict) else {}
        except (ValueError, RecursionError):
            yield {}


def _parquet_records(path: Path) -> Iterator[Record]:
    with needs_extra("train"):
        from zabar.batch.parquet import naming_errors, open_parquet
    with naming_errors(path), open_parquet(path) as file:
        texts = [column.path for column in file.schema if column.logical_type.type == "STRING"]
        for batch in file.iter_batches(_SAMPLE, columns=texts):
            yield from map(_flattened, batch.to_pylist())


def _table_records(
    path: Path, names: list[str], encoding: str | None, orthography: Orthography
) -> Iterator[Record]:
    table = open_table(path, names or _USUAL_NAMES, encoding)
    is_data = _is_data(table.header, orthography)
    header = [
        str(number) if is_data or not name.strip() or name in table.header[: number - 1] else name
        for number, name in enumerate(table.header, 1)
    ]
    for row in table.all_rows() if is_data else table.rows:
        # Spare cells mean that a separator within the text has shifted the columns.
        yield (
            {}
            if any(map(str.strip, row.cells[len(header) :]))
            else dict(zip(header, row.cells, strict=False))
        )


def _is_data(row: list[str], orthography: Orthography) -> bool:
    """A first row that holds a pair or a whole sentence is no header."""
    cells = {standardize(cell, orthography) for cell in row}
    has_pair = any(lines_up(one, other, orthography) for one, other in permutations(cells, 2))
    return has_pair or any(" " in cell and cell[-1] in ".!?۔؟।" for cell in cells)


def _is_json(path: Path) -> bool:
    return known_format(path) == "jsonl" or ending_of(path.name) == ".json"


def is_table(path: Path) -> bool:
    return _is_json(path) or known_format(path) in ("csv", "tsv", "xlsx", "parquet")


def _records(
    path: Path, names: list[str], encoding: str | None, orthography: Orthography
) -> Iterator[Record]:
    if known_format(path) == "parquet":
        return _parquet_records(path)
    return (
        _json_records(path, encoding)
        if _is_json(path)
        else _table_records(path, names, encoding, orthography)
    )


def every_text(path: Path, orthography: Orthography) -> Iterator[str]:
    """Each line of a text file, or each cell of a table."""
    if is_table(path):
        yield from (
            cell
            for row in _records(path, [], None, orthography)
            for cell in row.values()
            if isinstance(cell, str)
        )
    # The lines as well, lest the only row of a table be taken for its header.
    if not is_table(path) or known_format(path) in ("csv", "tsv"):
        yield from (cell for line in read_lines(path) for cell in line.split("\t"))


def _marked_column(sample: list[dict[str, str]], orthography: Orthography) -> str | None:
    """The one with most marks or, for a language that is typed in Roman letters, with most native words."""
    scores: Counter[str] = Counter()
    for record in sample:
        for name, text in record.items():
            if orthography.task == "transliterate":
                scores[name] += len(orthography.native_word_pattern.findall(text))
            else:
                scores[name] += make_pair(text, orthography).marks
    return next((name for name, score in scores.most_common(1) if score), None)


def _bare_column(sample: list[dict[str, str]], marked: str, orthography: Orthography) -> str | None:
    """The one that most often lines up with the marked one."""
    scores = Counter(
        name
        for record in sample
        for name, text in record.items()
        if name != marked and text and lines_up(text, record.get(marked, ""), orthography)
    )
    return next((name for name, _ in scores.most_common(1)), None)


def lines_up(bare: str, marked: str, orthography: Orthography) -> bool:
    """Whether two texts in standard form can be what was typed and what was meant."""
    if orthography.task == "restore":
        return make_pair(bare, orthography).bare == make_pair(marked, orthography).bare
    is_roman, is_native = orthography.word_pattern.search, orthography.native_word_pattern.search
    return bool(is_roman(bare) and is_native(marked) and not is_native(bare))


def _named(wanted: str, names: list[str], path: Path) -> str:
    found = [name for name in names if name == wanted] or [
        n for n in names if column_key(n) == column_key(wanted)
    ]
    if not found:
        raise InputError(f"{path.name} has no column {wanted!r}: its columns are {listing(names)}")
    return found[0]


def read_columns(
    path: Path,
    orthography: Orthography,
    *,
    paired: bool,
    marked: str | None,
    bare: str | None,
    encoding: str | None,
) -> tuple[dict[str, str], Iterator[list[object]]]:
    """The names of the `target` and, if `paired`, the `input` column; then each row's values for them."""
    records = _records(path, [name for name in (marked, bare) if name], encoding, orthography)
    first = list(islice(records, _SAMPLE))
    if not first:
        return {}, iter(())
    if not (names := list(dict.fromkeys(chain.from_iterable(first)))):
        cure = (
            "write one JSON object on each line" if _is_json(path) else "give each row the header's columns"
        )
        raise InputError(f"{path.name} has no row that can be read: {cure}")
    sample = [
        {n: standardize(v, orthography) for n, v in record.items() if isinstance(v, str)} for record in first
    ]
    marked = _named(marked, names, path) if marked else _marked_column(sample, orthography)
    if marked is None:
        raise InputError(
            f"{path.name} has no column of marked {orthography.name} among {listing(names)}: "
            "check the file and -l, or give --target-column"
        )
    columns = {"target": marked}
    if paired:
        if (bare := _named(bare, names, path) if bare else _bare_column(sample, marked, orthography)) is None:
            raise InputError(
                f"no column of {path.name} lines up with {marked!r}: give --input-column, "
                "or use zabar prepare text, which needs only the marked text"
            )
        columns["input"] = bare
    return columns, ([record.get(name) for name in columns.values()] for record in chain(first, records))
