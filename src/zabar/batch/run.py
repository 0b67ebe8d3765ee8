"""Converts shards into matching shards.

This process reads and writes every file, and workers see only pieces of text. So a cluster needs no shared
disk, compressed files split like any other, and a worker that dies can leave nothing half written.
"""

import hashlib
import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from zabar.batch.journal import FOLDER, Journal, open_journal
from zabar.batch.pieces import Converted, Piece
from zabar.batch.shards import Reading
from zabar.batch.workers import cluster_workers, local_workers
from zabar.engine.model import Model
from zabar.errors import InputError, MissingExtraError
from zabar.files import atomic_write

_SHARD_FAULTS = (InputError, MissingExtraError, OSError)
_MOST_DOUBTFUL_PIECES = 40
_LOADING = threading.Lock()


@dataclass
class Report:
    """Shards go by their name below the output folder."""

    written: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    """Finished by an earlier run."""
    failed: dict[Path, str] = field(default_factory=dict)
    """The reason for each."""
    bad_records: int = 0
    bad_records_file: Path | None = None
    """Names each record that was passed through unchanged, a line each."""


class _Step(NamedTuple):
    """A piece of a shard, or the fault that ended its reading."""

    name: Path
    number: int
    piece: Piece | Exception


@lru_cache(2)
def _unpickled(model: bytes) -> Model:
    loaded: Model = pickle.loads(model)
    return loaded


def _convert(model: bytes, convert: Callable[[Model], Converted]) -> Converted | InputError:
    with _LOADING:  # a Dask worker may have several threads
        loaded = _unpickled(model)
    try:
        return convert(loaded)
    except InputError as error:
        return error  # raised, it would stop the other shards too


def _settings(model: Model, reading: Reading) -> dict[str, Any]:
    """All that decides the output, under the names that an error message shows."""
    options = vars(model.settings)
    entries = sorted(model.settings.dictionary.entries.items()) if model.settings.dictionary else []
    return {
        "model": model.fingerprint,
        "version of zabar": version("zabar"),
        "--field": sorted(reading.fields),
        "--format": reading.format,
        "--encoding": reading.encoding,
        **{f"--{name.replace('_', '-')}": value for name, value in options.items()},
        "--only": sorted(model.settings.only or ()),
        "--dictionary": hashlib.sha256(repr(entries).encode()).hexdigest(),
    }


@dataclass
class _Run:
    shards: Mapping[Path, Path]
    output: Path
    reading: Reading
    journal: Journal
    progress: Callable[[int], object]
    report: Report = field(default_factory=Report)

    def plan(self) -> list[Path]:
        """The shards that are still to do."""
        missing = []
        for name, source in self.shards.items():
            if self.journal.is_finished(name, source):
                self.report.skipped.append(name)
                self.progress(source.stat().st_size)
            elif (self.output / name).exists() and not self.journal.knows(name):
                raise InputError(
                    f"{self.output / name} exists, and is no result of a run: give another folder"
                )
            else:
                missing.append(name)
        return missing

    def jobs(
        self, names: list[Path], model: bytes
    ) -> Iterator[tuple[_Step, Callable[[], Converted | InputError] | None]]:
        for name in names:
            try:
                done = self.journal.start(name, self.shards[name])
                for number, piece in enumerate(self.reading.open(self.shards[name]).pieces()):
                    if name in self.report.failed:
                        break
                    yield (
                        _Step(name, number, piece),
                        partial(_convert, model, piece.convert) if number >= done else None,
                    )
            except _SHARD_FAULTS as error:
                yield _Step(name, 0, error), None

    def _outputs(
        self, results: Iterator[tuple[_Step, Converted | InputError | None]]
    ) -> Iterator[tuple[Piece, bytes]]:
        doubt = None
        for (name, number, piece), converted in results:
            if isinstance(piece, Exception):
                raise piece
            if isinstance(converted, Exception):
                raise converted
            if converted:
                self.journal.save(name, number, converted)
            else:
                converted = self.journal.saved(name, number)
            doubt = converted.doubt if doubt is None else converted.doubt and doubt
            if doubt and number >= _MOST_DOUBTFUL_PIECES:
                break
            yield piece, converted.output
            self.progress(piece.size)
        if doubt:
            raise InputError(doubt)

    def write(self, name: Path, results: Iterator[tuple[_Step, Converted | InputError | None]]) -> None:
        # The draft is kept apart, since one that a killed run left behind could be taken for a shard.
        draft, target = self.journal.drafts / name.name, self.output / name
        try:
            with atomic_write(draft) as file:
                self.reading.open(self.shards[name]).write(self._outputs(results), file)
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        except _SHARD_FAULTS as error:
            self.journal.fail(name)
            self.report.failed[name] = str(error)
        else:
            self.journal.finish(name)
            self.report.written.append(name)

    def list_bad_records(self) -> None:
        path = self.output / FOLDER / "bad-records.txt"
        with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
            for name, source in self.shards.items():
                for line in () if name in self.report.failed else self.journal.bad_records(name):
                    file.write(f"{source}, {line}\n")
                    self.report.bad_records += 1
        self.report.bad_records_file = path


def run_batch(
    model: Model,
    shards: Mapping[Path, Path],
    output: Path,
    reading: Reading | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], object] = lambda size: None,
) -> Report:
    """Convert the shards that `find_shards` gave, unless an earlier run into `output` has done them."""
    reading = reading or Reading()
    with (
        cluster_workers(scheduler) if scheduler else local_workers(workers) as pool,
        open_journal(output) as journal,
    ):
        journal.check_settings(_settings(model, reading))
        run = _Run(shards, output, reading, journal, progress)
        results = pool.run(run.jobs(run.plan(), pickle.dumps(model)))
        for name, group in groupby(results, lambda result: result[0].name):
            run.write(name, group)
        run.list_bad_records()
    return run.report
