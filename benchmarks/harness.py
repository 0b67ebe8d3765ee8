"""What every section uses: real text, timers, and the rows that it reports."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import zabar
from zabar.files import read_lines
from zabar.loading import installed_models

ZABAR = (sys.executable, "-m", "zabar")

_ALL_CORES = os.sched_getaffinity(0)

# A child's peak memory starts at its parent's, so a small process stands between the two.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[
    (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Row(NamedTuple):
    """One figure. With `against`, its ratio to that other row's value is printed too."""

    label: str
    value: float
    unit: str
    against: "Row | None" = None


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    """Removed after the run."""
    cache: Path
    """Kept between runs."""
    languages: Sequence[str]

    def lines(self, language: str, characters: int) -> list[str]:
        """Distinct real lines as people type them, up to this many characters or as many as there are.

        Test text comes first, then dev text, then training text; the files of each take turns.
        """
        folder = self.data / language
        roman = (folder / "dakshina").is_dir()
        as_typed = str if roman else _stripper(language)
        patterns = [f"dakshina/romanized/*.{split}.roman.txt" for split in ("test", "dev")]
        chosen: dict[str, None] = {}
        size = 0
        for pattern in patterns if roman else ("test/*", "dev/*", "train/*"):
            turns = zip_longest(*map(read_lines, sorted(folder.glob(pattern))))
            for line in map(as_typed, filter(None, chain.from_iterable(turns))):
                if line not in chosen:
                    chosen[line] = None
                    size += len(line) + 1
                    if size >= characters:
                        return list(chosen)
        if not chosen:
            raise FileNotFoundError(f"{folder} holds no text")
        return list(chosen)

    def file(self, name: str, lines: Sequence[str]) -> Path:
        path = self.scratch / name
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path


def _stripper(language: str) -> Callable[[str], str]:
    if language == "pl":
        import ogonki

        strip: Callable[[str], str] = ogonki.strip
        return strip
    return zabar.stripper(language)


def characters(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)


def speed(label: str, lines: Sequence[str], seconds: float, against: Row | None = None) -> Row:
    return Row(label, characters(lines) / seconds, "characters/s", against)


def converter(language: str) -> tuple[str, ...]:
    """The command that restores or transliterates a language."""
    return (*ZABAR, installed_models()[language].task, "-l", language)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Processor time, which other programs disturb far less than they do the clock."""
    start = time.process_time()
    work()
    return time.process_time() - start


def run_command(*command: str | Path, piped: bytes = b"") -> Usage:
    """Run a command with `piped` on its standard input, and discard its output."""
    launch = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *map(str, command)]
    result = subprocess.run(launch, input=piped, capture_output=True)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed: {result.stderr.decode()[-2000:]}")
    return Usage(*map(float, result.stdout.split()))


def use_one_core() -> None:
    """Pin this process, and the commands that it starts, to one core."""
    os.sched_setaffinity(0, {max(_ALL_CORES)})


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Lift the pin to `count` cores, for a section that measures how work is shared out."""
    os.sched_setaffinity(0, sorted(_ALL_CORES)[-count:])
    try:
        yield
    finally:
        use_one_core()
