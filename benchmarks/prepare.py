"""`zabar prepare wikipedia`: megabytes of XML a second on one core, and memory at ten times the input."""

import bz2
import random
from collections.abc import Iterator
from pathlib import Path

import regex

from benchmarks.harness import ZABAR, Bench, Row, run_command
from zabar.files import open_bytes, read_lines

# A plain word between spaces. Replacing these leaves the markup as it is.
_WORD = regex.compile(r"(?<= )\p{Ll}{5,}(?= )")
_ENGLISH = [
    'code = "en"',
    'name = "English"',
    'script = "Latin"',
    'marked_letters = "á é í ó ú"',
    'marks = { acute = "\\u0301" }',
]


def _slovak_dump(bench: Bench, megabytes: int) -> Path:
    """Copies of a real dump's pages, with words swapped for others, so that sentences and vocabulary grow."""
    xml = bz2.decompress((bench.data / "dumps/skwiki-42pages.xml.bz2").read_bytes()).decode()
    start, end = xml.index("<page>"), xml.rindex("</mediawiki>")
    words = _WORD.findall("\n".join(read_lines(bench.data / "sk/train/parliament.txt.xz")))
    choose = random.Random(0).choice
    path = bench.scratch / f"skwiki-{megabytes}.xml"
    with path.open("wb") as file:
        file.write(xml[:start].encode())
        while file.tell() < megabytes * 1e6:
            file.write(_WORD.sub(lambda _: choose(words), xml[start:end]).encode())
        file.write(xml[end:].encode())
    return path


def _measure(bench: Bench, dump: Path, language: str | Path) -> tuple[float, float]:
    """Megabytes of XML a second, and peak memory."""
    with open_bytes(dump) as file:
        size = len(file.read())
    usage = run_command(*ZABAR, "prepare", "wikipedia", dump, "-l", language, "-o", bench.scratch / "corpus")
    return size / 1e6 / usage.cpu_seconds, usage.peak_megabytes


def run(bench: Bench) -> Iterator[Row]:
    memory = None
    for megabytes in 3, 30:
        speed, peak = _measure(bench, _slovak_dump(bench, megabytes), "sk")
        yield Row(f"Slovak, {megabytes} MB: speed", speed, "MB of XML/s")
        yield (memory := Row(f"Slovak, {megabytes} MB: peak memory", peak, "MB", memory))
    # An unchanged dump, packed, with far more markup than the Slovak one.
    english = bench.file("en.toml", _ENGLISH)
    speed, _ = _measure(bench, bench.data / "dumps/enwiki-206pages.xml.bz2", english)
    yield Row("English, bz2: speed", speed, "MB of XML/s")
