"""Encodings, compression, and output that is whole or not there."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import tracemalloc

import pytest

import zabar
from zabar.documents import convert_bytes, convert_file, convert_stream
from zabar.files import atomic_write, read_lines

STRIP = zabar.stripper("sk")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
@pytest.mark.parametrize(
    ("text", "bare"), [("", ""), ("ž", "z"), ("🙂 kôň\r\n" * 9000, "🙂 kon\r\n" * 9000)], ids=range(3)
)
def test_a_file_is_written_as_it_was_read(mark, encoding, text, bare):
    assert convert_bytes(STRIP, mark + text.encode(encoding), "a.txt")[0] == mark + bare.encode(encoding)


def test_a_named_encoding_is_written_as_utf8():
    converted, report = convert_bytes(
        zabar.load("sk"), "žiadost".encode("cp1250"), "a.txt", encoding="Windows-1250"
    )
    assert (converted.decode(), report.changed) == ("žiadosť", True)


@pytest.mark.parametrize(
    ("saved", "named"), [("utf-16", "utf-16"), ("utf-16-le", "utf-16-le"), ("utf-16", "cp1250")]
)
def test_a_file_changes_if_only_its_encoding_does(saved, named):
    converted, report = convert_bytes(STRIP, "pes".encode(saved), "a.txt", encoding=named)
    assert (converted, report.changed) == (b"pes", True)


def test_a_stray_zero_byte_is_text():
    text = "A line from a database export\0 with a {} in it.\n"
    assert convert_bytes(STRIP, text.format("kôň").encode(), "a.txt")[0] == text.format("kon").encode()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"a\r\n" * 30_000 + b"b\n\x9eiadost", {}, "a.txt, line 30002: byte 0x9E .* --encoding"),
        ("a\nž".encode()[:-1], {}, "line 2: byte 0xC5"),
        ("dakujem".encode("utf-16-le"), {}, "line 1: byte 0x00 .* --encoding"),
        ("a\nb".encode("utf-16") + b"\x00\xdca\x00", {}, "line 2: .* not UTF-16"),
        (b"a\0b\0", {"encoding": "utf-16"}, "such as utf-16-le"),
        (b"a", {"encoding": "hex"}, "unknown encoding 'hex'"),
    ],
    ids=["cp1250", "cut short", "no mark", "half a pair", "no byte order", "no encoding"],
)
def test_other_bytes_are_refused_with_their_place(data, options, message):
    with pytest.raises(zabar.InputError, match=message):
        convert_bytes(STRIP, data, "a.txt", **options)


@pytest.mark.parametrize(("ending", "library"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files(tmp_path, ending, library):
    path = tmp_path / f"a.csv.{ending}"
    path.write_bytes(library.compress("id,text\r\nž,ž\rž,\u2028\n\n".encode()))
    convert_file(STRIP, path, path)
    assert list(read_lines(path)) == ["id,text", "ž,z", "ž,\u2028", ""]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(zabar.InputError, match=r"cannot read .*a\.csv"):
        list(read_lines(path))


def test_a_failure_midway_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(data := "kôň\n".encode() * 50_000 + b"\xff")
    with pytest.raises(zabar.InputError):
        convert_file(STRIP, path, path)
    assert path.read_bytes() == data
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_mode_and_links_and_an_unchanged_one_its_date(tmp_path):
    path, link = tmp_path / "a.txt", tmp_path / "link.txt"
    path.write_bytes("kôň".encode())
    path.chmod(0o640)
    link.symlink_to(path)
    assert convert_file(STRIP, link, link).changed
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"kon", 0o640)
    os.utime(path, (1, 1))
    assert not convert_file(STRIP, path, path).changed
    assert path.stat().st_mtime == 1


def test_a_missing_folder_is_named(tmp_path):
    with (
        pytest.raises(zabar.InputError, match=r"cannot write .*a\.txt: No such"),
        atomic_write(tmp_path / "no/a.txt"),
    ):
        pass


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("a.txt", "", "{0} "), ("a.csv", "id,text\n", '1,"{0}"\n'), ("a.jsonl", "", '{{"text": "{0}"}}\n')],
)
def test_streaming_formats_hold_only_a_little_at_a_time(name, head, row):
    data = (head + row.format("slovo " * 100) * 5000).encode()
    convert_bytes(STRIP, (head + row.format("imports")).encode(), name)
    tracemalloc.start()
    convert_stream(STRIP, io.BytesIO(data), None, name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 2
