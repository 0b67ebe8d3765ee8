"""`zabar batch` on one file: two cores against one, by the clock. Run it on an idle machine."""

import filecmp
from collections.abc import Iterator

from benchmarks.harness import ZABAR, Bench, Row, characters, cores, run_command

_CHARACTERS = 20_000_000


def run(bench: Bench) -> Iterator[Row]:
    lines = bench.lines("sk", _CHARACTERS)
    shard = bench.file("corpus.txt", lines)
    one_core = None
    for count in (1, 2):
        with cores(count):
            usage = run_command(*ZABAR, "batch", "-l", "sk", shard, "-o", bench.scratch / f"batch-{count}")
        row = Row(f"{count} core(s)", characters(lines) / usage.wall_seconds, "characters/s", one_core)
        one_core = one_core or row
        yield row
        yield Row(f"{count} core(s): peak memory of a process", usage.peak_megabytes, "MB")
    if not filecmp.cmp(*(bench.scratch / f"batch-{count}" / shard.name for count in (1, 2)), shallow=False):
        raise RuntimeError("two cores wrote other bytes than one")
