"""From starting the command to its first sentence and exit, beside the imports that it cannot do without."""

import sys
from collections.abc import Iterator

from benchmarks.harness import Bench, Row, converter, run_command

_RUNS = 5


def _least_time(*command: str) -> float:
    return 1000 * min(run_command(*command).cpu_seconds for _ in range(_RUNS))


def run(bench: Bench) -> Iterator[Row]:
    imports = "import numpy, onnxruntime"
    yield (baseline := Row(imports, _least_time(sys.executable, "-c", imports), "ms"))
    for language in bench.languages:
        sentence = bench.lines(language, 1)[0]
        time = _least_time(*converter(language), f"--text={sentence}")
        yield Row(f"{language}: start to first sentence", time, "ms", baseline)
