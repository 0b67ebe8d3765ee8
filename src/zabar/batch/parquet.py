"""Parquet shards. Only the text travels to the workers; every other column is written back as it was read."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from zabar.batch.pieces import PIECE_SIZE, Converted, Piece
from zabar.documents.tables import column_key, listing
from zabar.engine.model import Model
from zabar.errors import InputError

_MOST_ROWS_IN_PIECE = 4096
_LARGEST_ROW_GROUP = 1 << 25
"""In bytes, since a row group is held in memory until it is written."""


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read {path} as Parquet: {' '.join(str(error).split())}") from error


def open_parquet(path: Path) -> Any:
    """Reads page by page, so that a huge row group needs no more memory than a small one."""
    # Spark's dates in the years 1 and 9999 would overflow as nanoseconds.
    return pq.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us")


def _index_of(name: str, names: list[str]) -> int | None:
    keys = list(map(column_key, names))
    return (
        names.index(name)
        if name in names
        else keys.index(column_key(name))
        if column_key(name) in keys
        else None
    )


def _with_texts(array: Any, field: str, change: Callable[[Any], Any]) -> Any:
    """`array` with `change` applied to the strings at a dotted path; a LookupError if there are none."""
    kind = array.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        array = pa.concat_arrays([array])  # a slice would still hold the values of its neighbours
        values = _with_texts(array.values, field, change)
        return type(array).from_arrays(array.offsets, values, type=kind, mask=array.is_null())
    if pa.types.is_struct(kind):
        names = [child.name for child in kind]
        name, _, rest = (field, "", "") if field in names else field.partition(".")
        if (index := _index_of(name, names)) is None:
            raise LookupError(f"it has {listing(names)}")
        children = [array.field(number) for number in range(len(names))]
        children[index] = _with_texts(children[index], rest, change)
        return pa.StructArray.from_arrays(children, fields=list(kind), mask=array.is_null())
    values = kind.value_type if pa.types.is_dictionary(kind) else kind
    if field or values not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        raise LookupError(f"that holds {values}")
    return change(array)


def _convert(texts: list[bytes | None], rows: range, model: Model) -> Converted:
    """The output is a JSON list, with null for each text that is to stay as it is."""
    decoded: dict[int, str] = {}
    bad = []
    for index, text in enumerate(texts):
        try:
            if text is not None:
                decoded[index] = text.decode()
        except UnicodeDecodeError:
            place = f"row {rows[index]}" if len(rows) == len(texts) else f"rows {rows[0]} to {rows[-1]}"
            bad.append(f"{place}: not UTF-8 text")
    converted = dict(zip(decoded, model.stream(decoded.values()), strict=True))
    output = json.dumps([converted.get(index) for index in range(len(texts))], ensure_ascii=False)
    return Converted(output.encode(), tuple(bad))


def _as_bytes(array: Any) -> list[bytes | None]:
    texts: list[bytes | None] = array.cast(pa.large_string()).view(pa.large_binary()).to_pylist()
    return texts


@dataclass(frozen=True)
class ParquetShard:
    path: Path
    fields: Sequence[str]

    def _changed(self, batch: Any, change: Callable[[Any], Any]) -> Any:
        rows = batch.to_struct_array()
        for field in self.fields:
            try:
                rows = _with_texts(rows, field, change)
            except LookupError as error:
                raise InputError(
                    f"{self.path} has no text in {field!r} ({error}): name it with --field"
                ) from None
        return pa.RecordBatch.from_arrays(rows.flatten(), schema=batch.schema)

    def _texts(self, batch: Any) -> list[bytes | None]:
        texts: list[bytes | None] = []

        def collect(array: Any) -> Any:
            texts.extend(_as_bytes(array))
            return array

        self._changed(batch, collect)
        return texts

    def _batches(self, file: Any) -> Iterator[tuple[int, Any]]:
        """Each with the number of its row group. A file without rows gives one that is empty."""
        if not file.metadata.num_rows:
            yield 0, pa.RecordBatch.from_pylist([], file.schema_arrow)
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            rows = min(PIECE_SIZE * group.num_rows // max(group.total_byte_size, 1) + 1, _MOST_ROWS_IN_PIECE)
            for batch in file.iter_batches(rows, [number], use_threads=False):
                yield number, batch

    def pieces(self) -> Iterator[Piece]:
        with naming_errors(self.path), open_parquet(self.path) as file:
            bytes_per_row = self.path.stat().st_size / max(file.metadata.num_rows, 1)
            rows = range(1, 1)
            for group, batch in self._batches(file):
                rows = range(rows.stop, rows.stop + len(batch))
                convert = partial(_convert, self._texts(batch), rows)
                yield Piece(convert, round(bytes_per_row * len(batch)), (group, batch))

    def _filled(self, batch: Any, output: bytes) -> Any:
        converted = iter(json.loads(output))

        def fill(array: Any) -> Any:
            pairs = zip(_as_bytes(array), islice(converted, len(array)), strict=True)
            texts = [old if new is None else new.encode() for old, new in pairs]
            strings = pa.array(texts, pa.large_binary()).view(pa.large_string())
            if pa.types.is_dictionary(array.type):
                return strings.cast(array.type.value_type).dictionary_encode().cast(array.type)
            return array if pa.types.is_null(array.type) else strings.cast(array.type)

        return self._changed(batch, fill)

    def _writer(self, file: IO[bytes]) -> Any:
        with naming_errors(self.path), open_parquet(self.path) as source:
            codec = source.metadata.row_group(0).column(0).compression if source.num_row_groups else "SNAPPY"
            return pq.ParquetWriter(
                file,
                source.schema_arrow,
                compression={"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec),
                use_deprecated_int96_timestamps=any(
                    column.physical_type == "INT96" for column in source.schema
                ),
            )

    def write(self, results: Iterable[tuple[Piece, bytes]], file: IO[bytes]) -> None:
        with self._writer(file) as writer:
            for _, group in groupby(results, lambda result: result[0].kept[0]):
                batches: list[Any] = []
                size = 0
                for piece, output in group:
                    if size > _LARGEST_ROW_GROUP:
                        writer.write_table(pa.Table.from_batches(batches))
                        batches, size = [], 0
                    batches.append(self._filled(piece.kept[1], output))
                    size += batches[-1].nbytes
                writer.write_table(pa.Table.from_batches(batches))
