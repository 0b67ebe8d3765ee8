"""Time and memory at one and ten times the input. Time should grow tenfold at most, and memory level off."""

from collections.abc import Iterator
from functools import partial

import zabar
from benchmarks.harness import Bench, Row, characters, converter, cpu_seconds, run_command

_LARGEST = {"sk": 20_000_000, "ks": 3_000_000}
_USUAL = 900_000
_ONE_LINE = 500_000


def _commands(bench: Bench, language: str) -> Iterator[Row]:
    large = bench.lines(language, _LARGEST.get(language, _USUAL))
    small = bench.lines(language, characters(large) // 10)
    time = memory = None
    for lines in small, large:
        usage = run_command(*converter(language), bench.file("text.txt", lines))
        label = f"{language}: command, {characters(lines):,} characters"
        yield (time := Row(label, usage.cpu_seconds, "s", time))
        yield (memory := Row(label, usage.peak_megabytes, "MB", memory))


def _calls(language: str, label: str, text: str) -> Iterator[Row]:
    row = None
    for part in text[: len(text) // 10], text:
        seconds = cpu_seconds(partial(zabar.load(language), part))
        yield (row := Row(f"{language}: {label}, {len(part):,} characters", seconds, "s", row))


def run(bench: Bench) -> Iterator[Row]:
    for language in bench.languages:
        yield from _commands(bench, language)
        yield from _calls(language, "one long line", " ".join(bench.lines(language, _ONE_LINE)))
    if "sk" in bench.languages:
        # The only repeated text in the benchmark: it shows the growth of time, and no speed.
        yield from _calls("sk", "one phrase, no full stop", "cas su peniaze " * 100_000)
