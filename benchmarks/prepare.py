"""`zabar prepare wikipedia`: megabytes of XML a second on one core, and memory at ten times the input."""

import bz2
import random
from collections.abc import Iterator
from pathlib import Path

import regex

from benchmarks.harness import ZABAR, Bench, Row, run_command
from zabar.files import read_lines

# A plain word between spaces. Replacing these leaves the markup as it is.
_WORD = regex.compile(r"(?<= )\p{Ll}{5,}(?= )")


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


def run(bench: Bench) -> Iterator[Row]:
    english = bench.data / "dumps/enwiki-206pages.xml.bz2"
    first_peak = None
    for label, dump in (
        ("Slovak, 3 MB", _slovak_dump(bench, 3)),
        ("Slovak, 30 MB", _slovak_dump(bench, 30)),
        ("English as Slovak, bz2", english),
    ):
        size = len(bz2.decompress(dump.read_bytes())) if dump.suffix == ".bz2" else dump.stat().st_size
        usage = run_command(*ZABAR, "prepare", "wikipedia", dump, "-l", "sk", "-o", bench.scratch / "corpus")
        yield Row(f"{label}: speed", size / 1e6 / usage.cpu_seconds, "MB of XML/s")
        peak = Row(f"{label}: peak memory", usage.peak_megabytes, "MB", first_peak)
        first_peak = first_peak or peak
        yield peak
