from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import zabar

BARE, MARKED = "Dakujem, uz som doma.", "Ďakujem, už som doma."


@pytest.fixture
def convert(batch, tmp_path):
    """Writes a table, converts it, and gives the result with the file that was written."""

    def run(table, *options, **writing):
        pq.write_table(table, tmp_path / "a.parquet", **writing)
        result = batch(tmp_path / "a.parquet", *options)
        return result, pq.ParquetFile(tmp_path / "out/a.parquet") if result.exit_code == 0 else None

    return run


def test_every_other_column_and_the_layout_stay(convert, lines):
    def table(texts):
        rows = len(texts)
        columns = {
            "id": pa.array(range(rows), pa.uint32()),
            "text": texts,
            "note": pa.array(["uz"] * rows).dictionary_encode(),
            "time": pa.array(range(rows), pa.timestamp("ns", "UTC")),
            "price": [Decimal("1.10")] * rows,
            "tags": [[{"k": b"\xff"}], None] * (rows // 2),
        }
        return pa.table(columns, metadata={"origin": "test"})

    texts = [*lines[:9997], None, "", f"{BARE}\r\n{BARE}\n"]
    _, written = convert(table(texts), row_group_size=6000, compression="zstd")
    expected = table([text and zabar.restore(text, "sk") for text in texts[-3:] + texts[:1]])
    assert written.read()["text"][-3:].to_pylist() == expected["text"][:3].to_pylist()
    assert written.read().equals(
        table([*zabar.load("sk").stream(texts[:-3]), *expected["text"][:3].to_pylist()])
    )
    assert written.schema_arrow.metadata == {b"origin": b"test"}
    groups = map(written.metadata.row_group, range(written.num_row_groups))
    assert [(group.num_rows, group.column(0).compression) for group in groups] == [
        (6000, "ZSTD"),
        (4000, "ZSTD"),
    ]


@pytest.mark.parametrize(
    ("field", "column"),
    [
        ("Text", lambda text: pa.array([text, None], pa.large_string())),
        ("text", lambda text: pa.array([text, None], pa.string_view())),
        ("text", lambda text: pa.array([text, None, text], pa.dictionary(pa.int8(), pa.string()))),
        ("text", lambda text: pa.array([[text, None], None, [], [text]])),
        ("text", lambda text: pa.nulls(2)),
        ("text", lambda text: pa.array([], pa.string())),
        ("text.sk", lambda text: pa.array([{"sk": text, "en": "uz"}, None] * 3000)),
        ("text.content", lambda text: pa.array([[{"role": "uz", "content": text}], None] * 3000)),
    ],
)
def test_every_way_to_hold_text(convert, field, column):
    _, written = convert(pa.table({"text": column(BARE)}), "--field", field)
    assert written.read()["text"].to_pylist() == column(MARKED).to_pylist()
    assert written.schema_arrow.field("text").type == column(BARE).type


def test_sparks_timestamps_stay(convert, tmp_path):
    table = pa.table({"text": [BARE], "until": [datetime(9999, 12, 31)]})
    convert(table, use_deprecated_int96_timestamps=True, store_schema=False)
    written = pq.read_table(tmp_path / "out/a.parquet", coerce_int96_timestamp_unit="us")
    assert written.to_pylist() == [{"text": MARKED, "until": datetime(9999, 12, 31)}]


def test_a_text_that_is_not_utf8_passes_through(convert):
    result, written = convert(pa.table({"text": pa.array([BARE.encode(), b"uz \xff"]).view(pa.string())}))
    assert "a.parquet, row 2: not UTF-8" in result.output
    assert written.read()["text"].cast(pa.binary()).to_pylist() == [MARKED.encode(), b"uz \xff"]


@pytest.mark.parametrize(
    ("columns", "cause"), [({"body": ["uz"]}, "it has 'body'"), ({"text": [1]}, "int64")]
)
def test_a_missing_column_is_named(convert, columns, cause):
    result, _ = convert(pa.table(columns))
    assert result.exit_code == 1
    assert cause in result.output
